"""The choice of unknowns that gives a bound its least order as n grows.

In logarithms this is a linear program, and Fourier-Motzkin elimination solves it: for p, q > 0,
max(A x^p, B x^-q) >= (A^q B^p)^(1/(p + q)) at every x > 0, with equality where the two agree.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from boundcalc.errors import UndecidedError
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import prose
from boundcalc.language.tree import (
    MIRRORED,
    Node,
    call,
    difference,
    name,
    number,
    ordered_sides,
    substitute,
    subtrees,
)
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Form, variable
from boundcalc.numeric.normal_form.hypotheses import as_fact
from boundcalc.numeric.normal_form.region import Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.numeric.normal_form.trees import plain
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.balancing.results import BestChoices, Case, Eventually, Move
from boundcalc.symbolic.balancing.terms import LEVELS, Term, apart, eventually, terms_of
from boundcalc.symbolic.proving.search import ProofSearch

_MAX_ROWS = 400


class _Row(NamedTuple):
    """`term` is at most the rate; or at most 1, if it comes from hypotheses alone."""

    term: Term
    is_bound: bool
    sources: tuple[Term | Node, ...]  # the terms of the bound, and the hypotheses, that gave it


class _Solved(NamedTuple):
    choices: tuple[Term, ...]
    rate: Term
    verdicts: tuple[tuple[Node, Eventually], ...]
    sources: tuple[Term | Node, ...]


def balance_orders(question: Question, unknowns: Sequence[str], key: str) -> BestChoices:
    for unknown in unknowns:
        question.region(ProofSearch()).require(variable(unknown), True)
    logged = {k for node in subtrees(question.tree) if node.op == "log" for k in node.names}
    if len(unknowns) > 1 or unknowns[0] not in logged:
        return _ExponentProgram(question, key, dict.fromkeys(unknowns, 0)).finding()
    symbol, programs, failures = question.symbols[unknowns[0]], [], []
    has_small = not symbol.integer and (symbol.lower or 0) < 1
    has_large = not has_small or symbol.upper is None or symbol.upper > 2
    for side in [-1] * has_small + [1] * has_large:
        try:
            program = _ExponentProgram(question, key, {symbol.name: side})
            program.cases.split(program.has_order)
            programs.append(program)
            return program.finding()
        except Unsure as unsure:
            failures.append(unsure)
    # No power of n is best. A constant is, if it is so on each side where the bound has an order.
    if found := [program.finding(is_constant=True) for program in programs]:
        return found[0]
    raise failures[0]


class _ExponentProgram:
    def __init__(self, question: Question, key: str, sides: Mapping[str, int]) -> None:
        terms = terms_of(question, key, sides)
        self.question, self.terms, self.cases = question, terms, terms.cases
        self.form = form_of(question.tree, terms.region)
        limits = [parse_test(text) for k in sides for text in question.symbols[k].limits]
        limits += [parse_test(f"{k} >= 1") for k in sides if question.symbols[k].integer]
        self.tests = list(dict.fromkeys([*apart(question, terms.moving)[1], *limits]))

    def has_order(self) -> bool:
        return bool(self.terms.of(self.form))

    def finding(self, is_constant: bool = False) -> BestChoices:
        terms, found = self.terms, []
        for test, solved in self.cases.split(self._constant if is_constant else self._solve):
            when = test if isinstance(test, Node) else None
            if solved is None:
                found.append(Case(when, {}, None))
                continue
            choices = dict(zip(terms.sides, map(terms.tree, solved.choices), strict=True))
            balanced = tuple(terms.tree(s) for s in solved.sources if isinstance(s, tuple))
            binding = tuple(s for s in solved.sources if isinstance(s, Node))
            rate, moves = terms.tree(solved.rate), _moves(balanced, binding)
            found.append(Case(when, choices, rate, balanced, binding, solved.verdicts, moves))
        halves = (
            call("ge", name(k), number(2)) if side > 0 else parse_test(f"{k} <= 1/2")
            for k, side in terms.sides.items()
            if side
        )
        words = "the order is the least among the choices with {}, because of the logarithm"
        return BestChoices(tuple(found), notes=tuple(prose(words, test) for test in halves))

    def _limits(self, test: Node) -> list[Term] | None:
        """Terms that are at most 1 in order where the test holds; it does where they are o(1)."""
        terms, test = self.terms, plain(test)
        if test.op not in MIRRORED or test.names.isdisjoint(terms.sides):
            return None
        with suppress(Unsure):
            sides = [form_of(side, terms.region) for side in ordered_sides(test)[::-1]]
            if sides[1] is ZERO or sides[0] is ZERO:
                gap = form_of(difference(*test.args), terms.region)
                sides = list(as_fact(test.op, gap).form.sides)
            top = terms.single(terms.of(sides[0]), test)
            below = [] if sides[1] is ZERO else terms.of(sides[1])
            return [terms.times(term, top, -ONE) for term in below]
        return None

    def _solve(self) -> _Solved | None:
        """None if the bound can be made as small as one likes."""
        terms = self.terms
        limits = {test: self._limits(test) for test in self.tests}
        rows = [_Row(self._unlogged(t), True, (t,)) for t in terms.of(self.form)]
        rows += [
            _Row(self._unlogged(t), False, (test,))
            for test, found in limits.items()
            for t in found or ()
            if any(t[terms.place(k)] is not ZERO for k in terms.sides)
        ]
        stages = []
        for unknown in terms.sides:
            place = terms.place(unknown)
            signs = [self.cases.sign(row.term[place]) for row in rows]
            rising, falling, rows = (
                [row for row, sign in zip(rows, signs, strict=True) if sign == way]
                for way in (1, -1, 0)
            )
            if len(rising) * len(falling) > _MAX_ROWS:
                raise UndecidedError(f"there are more than {_MAX_ROWS} pairs of terms to balance")
            rows += [self._paired(up, down, place) for up in rising for down in falling]
            stages.append((place, rising, falling))
        rows = [row._replace(term=(*row.term[:LEVELS], *terms.one[LEVELS:])) for row in rows]
        for row in rows:
            if not (row.is_bound or self.cases.holds(terms.exceeds(terms.one, row.term, False))):
                words = "no choice meets {} and {} for large ${}$"
                raise UndecidedError(prose(words, row.sources[0], row.sources[-1], terms.key))
        if not (bounds := {row.term: row for row in reversed(rows) if row.is_bound}):
            ignored = (test for test, found in limits.items() if found is None)
            if any(terms.sides.values()) or any(t.names & terms.sides.keys() for t in ignored):
                raise Unsure(None, self.question.tree)
            return None
        rate = terms.largest(reversed(bounds))
        sources, chosen = bounds[rate].sources, dict[int, Term]()
        for place, rising, falling in reversed(stages):
            chosen[place] = self._choice(place, rising, falling, rate, chosen)
        self._confirm_logarithms(chosen, [*sources], limits, rate)
        choices = tuple(chosen[terms.place(unknown)] for unknown in terms.sides)
        return _Solved(choices, rate, self._verdicts(limits, chosen), sources)

    def _constant(self) -> _Solved:
        """The choice x ≍ 1, if one of the largest terms there only grows as x moves away."""
        terms = self.terms
        ((unknown, side),) = terms.sides.items()
        place, every = terms.place(unknown), terms.of(self.form)
        rate = terms.largest(self._at(term, {}) for term in every)
        for term in every:
            is_rising = self.cases.leads([term[place] * side, term[place + 1]], False)
            if self._at(term, {}) == rate and self.cases.holds(is_rising):
                edge = {unknown: number(Fraction(2) ** side)}
                if all(eventually(substitute(test, edge), terms) for test in self.tests):
                    verdicts = tuple((test, Eventually.HOLDS) for test in self.tests)
                    return _Solved((terms.one,), rate, verdicts, (term,))
        raise Unsure(None, self.question.tree)

    def _unlogged(self, term: Term) -> Term:
        """With log n for |log x|, which `_confirm_logarithms` justifies."""
        found = list(term)
        for place in range(LEVELS + 1, len(term), 2):
            found[1], found[place] = self.cases.reduced(found[1] + term[place]), ZERO
        return tuple(found)

    def _confirm_logarithms(
        self,
        chosen: dict[int, Term],
        sources: list[Term | Node],
        limits: dict[Node, list[Term] | None],
        rate: Term,
    ) -> None:
        """|log x| is of the order of log n at a power of n.

        And x^p |log x|^r is monotone up to a constant factor if p is not 0, so the terms that
        balance at the choice still rule out a better one. If the rate is that of a term with p = 0
        and r > 0, only |log x| = o(log n) could do better, and another term must rule that out.
        """
        for unknown, side in self.terms.sides.items():
            if not side:
                continue
            place = self.terms.place(unknown)
            used = [t for s in sources for t in ([s] if isinstance(s, tuple) else limits[s] or ())]
            is_monotone = all(t[place + 1] is ZERO or self.cases.sign(t[place]) for t in used)
            is_least = is_monotone or (
                len(sources) == 1
                and self.cases.sign(used[0][place + 1]) > 0
                and any(self.cases.sign(t[0] - rate[0]) > 0 for t in self.terms.of(self.form))
            )
            if not is_least or self.cases.sign(chosen[place][0]) != side:
                raise Unsure(None, self.question.tree)

    def _paired(self, up: _Row, down: _Row, place: int) -> _Row:
        """The product of powers of the two in which the unknown cancels."""
        terms, weights = self.terms, (-down.term[place], up.term[place])
        whole = weights[0] * int(up.is_bound) + weights[1] * int(down.is_bound)
        a, b = (w if whole is ZERO else self.cases.quotient(w, whole) for w in weights)
        term = terms.times(terms.times(terms.one, up.term, a), down.term, b)
        sources = tuple(dict.fromkeys((*up.sources, *down.sources)))
        return _Row(term, up.is_bound or down.is_bound, sources)

    def _at(self, term: Term, chosen: dict[int, Term]) -> Term:
        """In n alone. An unknown that is not chosen counts as 1."""
        found = (*term[:LEVELS], *self.terms.one[LEVELS:])
        for place, value in chosen.items():
            found = self.terms.times(found, value, term[place])
        return found

    def _choice(
        self,
        place: int,
        rising: list[_Row],
        falling: list[_Row],
        rate: Term,
        chosen: dict[int, Term],
    ) -> Term:
        """The least value that keeps each falling row in check; with none, the greatest."""
        terms, way = self.terms, ONE if falling else -ONE

        def end(row: _Row) -> Term:
            room = terms.times(
                rate if row.is_bound else terms.one, self._at(row.term, chosen), -ONE
            )
            return terms.times(terms.one, room, self.cases.quotient(way, row.term[place]))

        ends = [end(row) for row in falling or rising] or [terms.one]
        return terms.times(terms.one, terms.largest(ends), way)

    def _verdicts(
        self, limits: dict[Node, list[Term] | None], chosen: dict[int, Term]
    ) -> tuple[tuple[Node, Eventually], ...]:
        terms, values = self.terms, {}
        for unknown in terms.sides:
            tree = terms.tree(chosen[terms.place(unknown)])
            values[unknown] = call("ceil", tree) if self.question.symbols[unknown].integer else tree

        def has_room(term: Term) -> bool:
            there = self._at(self._unlogged(term), chosen)
            return self.cases.proves(terms.exceeds(terms.one, there, True))

        def is_scalable(found: list[Term] | None) -> bool:
            """Whether a constant factor on an unknown makes all the terms small."""
            slopes: list[list[Form]] = [
                [t[terms.place(k)] * way for t in found or ()] for k in values for way in (1, -1)
            ]
            return any(
                s and all(self.cases.proves(self.cases.positive(p)) for p in s) for s in slopes
            )

        close = [t for t, found in limits.items() if found is None or not all(map(has_room, found))]
        is_alone = sum(not test.names.isdisjoint(values) for test in close) == 1
        verdicts = dict.fromkeys(limits, Eventually.HOLDS)
        for test in close:
            if truth := eventually(substitute(test, values), terms):
                continue
            if test.names.isdisjoint(values):
                verdicts[test] = Eventually.of(truth)
            elif is_alone and is_scalable(limits[test]):
                verdicts[test] = Eventually.WITH_A_CONSTANT
            else:
                verdicts[test] = Eventually.OPEN
        return tuple(verdicts.items())


def _moves(balanced: tuple[Node, ...], binding: tuple[Node, ...]) -> tuple[Move, ...]:
    if len(balanced) > 1:
        words = "at this choice. No other makes all of these smaller, and no other term is larger"
    else:
        words = "is the largest term at this choice, and no admissible choice makes it smaller"
    return (
        Move(balanced, "≍", words),
        *(Move((test,), "", "limits the choice") for test in binding),
    )
