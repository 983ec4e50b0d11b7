"""Which of several bounds has the smallest order as n grows, in terms of their exponents."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from boundcalc.answers.answer import jsonable
from boundcalc.answers.document import Detail, Document, Headline, Paragraph
from boundcalc.answers.plots import Plot
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.prose import Prose, join, prose
from boundcalc.language.tree import Node, call, difference, joined, number
from boundcalc.numeric.context import Context
from boundcalc.numeric.normal_form.region import Fact, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.question import BITS, Question
from boundcalc.symbolic.balancing.balance import read_varying
from boundcalc.symbolic.balancing.region_plots import region_plot
from boundcalc.symbolic.balancing.results import Eventually, RateAnswer, outcome_under
from boundcalc.symbolic.balancing.terms import Terms, apart, eventually, terms_of
from boundcalc.symbolic.solving.comparisons import best_of

ALWAYS, NEVER = call("lt", number(0), number(1)), call("lt", number(1), number(0))

Standing = tuple[Node, tuple[int, ...]]  # a test, and the bounds of the smallest order there


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateComparison(RateAnswer):
    """`wins_if` holds exactly where the first bound has a smaller order than each of the others."""

    bounds: tuple[Node, ...]
    orders: tuple[Node, ...] = ()
    standings: tuple[Standing, ...] = ()
    verdicts: tuple[tuple[Node, Eventually], ...] = ()
    fixed: Question | None = None  # the symbols that stay put, and their hypotheses

    json_keys = "names wins_if winner orders cases eventually"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(jsonable(self.bounds))

    @property
    def wins_if(self) -> str | None:
        """A comparison: 0 < 1 if the first always wins, and 1 < 0 if it never does."""
        if not self.standings:
            return None
        return jsonable(next((test for test, best in self.standings if best == (0,)), NEVER))

    @property
    def winner(self) -> str | None:
        """The bound that has the smallest order in every case."""
        best = [i for _, found in self.standings for i in found]
        return self.names[best[0]] if len(best) == 1 else None

    @property
    def cases(self) -> list[dict[str, object]]:
        return [
            {"when": jsonable(test), "smallest": [self.names[i] for i in best]}
            for test, best in self.standings
        ]

    @property
    def eventually(self) -> list[dict[str, object]]:
        return [{"condition": jsonable(test), "verdict": said} for test, said in self.verdicts]

    @property
    def outcome(self) -> Outcome:
        if not self.standings:
            return Outcome.NEGATIVE if self.status is Status.INVALID else Outcome.UNDECIDED
        return outcome_under([verdict for _, verdict in self.verdicts])

    def _standing(self, best: Sequence[int]) -> Prose:
        degree = "smallest" if self.bounds[2:] else "smaller"
        if len(best) == len(self.bounds):
            return prose("the orders are equal")
        verb = "share" if best[1:] else "has"
        return prose(
            "{} {} the {} order", join(" and ", (self.bounds[i] for i in best)), verb, degree
        )

    @property
    def sentences(self) -> list[Prose]:
        return [
            prose("{}" if test is ALWAYS else "{} exactly when {}", self._standing(best), test)
            for test, best in self.standings
        ]

    @property
    def sentence(self) -> Prose:
        if self.status is Status.INVALID:
            return self.refusal("the comparison")
        return self.sentences[0] if self.standings else prose("undecided: {}", self.reason)

    def as_document(self) -> Document:
        pairs = zip(self.bounds, self.orders, strict=False)
        limit = prose("as ${}$ grows and the rest is fixed", self.rate_in)
        return [
            Headline(self.sentence),
            *([Paragraph(limit, 1)] if self.standings else []),
            *(Detail("else", sentence) for sentence in self.sentences[1:]),
            *(Detail("order", prose("{} ≍ {}", a, b)) for a, b in pairs if a is not b),
            *self.verdict_details(self.verdicts),
            *self.hypothesis_details(self.rate_in or ""),
        ]

    def as_plot(self) -> Plot:
        if self.fixed is None or not self.standings[1:]:
            raise InputError("there are no regions to draw: the exponents leave no cases")
        regions = [(test, self._standing(best)) for test, best in self.standings]
        return region_plot(regions, self.fixed, self.catalogue)


def compare_rates(
    bounds: Sequence[Node], context: Context, key: str, notes: Sequence[str], seconds: float
) -> RateComparison:
    reading = read_varying(call("add", *bounds), context, [key])
    asked = RateComparison(
        **vars(reading.with_notes(*notes)), status=reading.status, rate_in=key, bounds=tuple(bounds)
    )
    try:
        found = reading.if_it_applies(_compared, key, seconds=seconds)
    except UndecidedError as error:
        return replace(asked, reason=error.args[0])
    return replace(asked, **found) if found else replace(asked, status=Status.INVALID)  # type: ignore[arg-type]


def _where_defined(question: Question, key: str) -> tuple[Terms, tuple[Node, ...]]:
    """A denominator whose sign is left open is taken as positive, which the answer states."""
    provisos: list[Node] = []
    while True:
        terms = terms_of(replace(question, hypotheses=(*question.hypotheses, *provisos)), key, {})
        try:
            form_of(question.tree, terms.region)
            return terms, tuple(provisos)
        except Unsure as unsure:
            test = unsure.test
            if test is None or test.op != "ne" or key in test.names or not test.names:
                raise
            proviso = Fact(form_of(difference(*test.args), terms.region), True).tree
            if proviso in provisos or not terms.cases.is_possible(proviso):
                raise
            provisos.append(proviso)


def _is_same(first: Node, second: Node, terms: Terms) -> bool:
    with suppress(Unsure):
        return form_of(first, terms.region) is form_of(second, terms.region)
    return False


def _compared(question: Question, key: str) -> dict[str, object]:
    with working_precision(BITS):
        try:
            terms, provisos = _where_defined(question, key)
            forms = [form_of(bound, terms.region) for bound in question.tree.args]
            cases = terms.cases

            def smallest() -> tuple[int, ...]:
                orders = [terms.largest(terms.of(form)) for form in forms]

                def beats(i: int, j: int) -> bool:
                    return cases.holds(terms.exceeds(orders[j], orders[i], True))

                return tuple(best_of(range(len(orders)), beats))

            found = sorted(cases.split(smallest), key=lambda pair: (len(pair[1]), pair[1]))
            each = [cases.split(lambda f=f: terms.tree(terms.largest(terms.of(f)))) for f in forms]  # type: ignore[misc]
        except Unsure as unsure:
            raise UndecidedError(unsure.explained("a bound")) from None
        tests = apart(question, {key})[1]
        for split, bound in zip(each, question.tree.args, strict=True):
            if _is_same(split[0][1], bound, terms) and not split[1:]:
                split[0] = True, bound
        parts = ([node for pair in split for node in pair] for split in each)
        return {
            "standings": tuple((ALWAYS if test is True else test, best) for test, best in found),
            "orders": tuple(joined("cases", [*nodes[:-2], nodes[-1]]) for nodes in parts),  # type: ignore[list-item]
            "verdicts": tuple((test, Eventually.of(eventually(test, terms))) for test in tests),
            "provisos": provisos,
            "fixed": cases.question,
        }
