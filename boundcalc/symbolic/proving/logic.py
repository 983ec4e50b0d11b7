"""From a claim to inequalities: and, or, equalities, and the cases that defining it calls for."""

import itertools

from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import Node, difference, joined, negated
from boundcalc.errors import InputError
from boundcalc.symbolic.algebra.hypotheses import given
from boundcalc.symbolic.algebra.points import evaluator, points, size_limit
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.algebra.region import Fact, Region, Unsure
from boundcalc.symbolic.algebra.rewriting import form_of, is_zero, truth
from boundcalc.symbolic.algebra.trees import plain, positive_form
from boundcalc.symbolic.proving.goal import Lemma, Stuck
from boundcalc.symbolic.proving.search import Search

_MAX_SPLITS = 5


class NoPointError(InputError):
    """The hypotheses contradict each other."""


class Argument:
    """A proof at most `depth` deep. Raises `Stuck`, or `Unsure` if the claim may be undefined."""

    def __init__(self, search: Search, depth: int, hypotheses: tuple[Node, ...]) -> None:
        self.search, self.depth = search, depth
        # Each of these is of use only within a case.
        self.alternatives = [test for test in map(plain, hypotheses) if test.op == "or"]

    def of(self, test: Node, region: Region, splits: tuple[Node, ...] = ()) -> Lemma:
        if region.is_plainly_empty:
            return Lemma("no point is in this case")
        try:
            return self._direct(plain(test), region, splits)
        except Unsure as unsure:
            if unsure.test is None or unsure.test in splits or len(splits) >= _MAX_SPLITS:
                raise
            return self._cases(test, [unsure.test, negated(unsure.test)], region, splits)
        except Stuck:
            for either in self.alternatives:
                if not set(either.args) & set(splits):
                    return self._cases(test, list(either.args), region, splits)
            raise

    def _cases(
        self, test: Node, cases: list[Node], region: Region, splits: tuple[Node, ...]
    ) -> Lemma:
        steps = []
        parts = (positive_form(case).args if case.op == "ne" else [case] for case in cases)
        for case in itertools.chain(*parts):
            if (memo := ("case", case)) not in region.memory:
                region.memory[memo] = given(region, [case, *self.alternatives])
            if not _is_excluded(case, region):
                proof = self.of(test, region.memory[memo], (*splits, *cases))
                steps.append(Lemma(f"where {to_text(case)}", (proof,)))
        return Lemma("by cases", tuple(steps))

    def _direct(self, test: Node, region: Region, splits: tuple[Node, ...]) -> Lemma:
        if test.op == "and":
            return Lemma("each part holds", tuple(self.of(t, region, splits) for t in test.args))
        if test.op == "or":
            return self._one_of(test, region, splits)
        gap = form_of(difference(*test.args), region)
        if test.op == "eq":
            if is_zero(gap, region):
                return Lemma("the two sides are equal, over a common denominator")
            both = self._inequality(Fact(gap), region), self._inequality(Fact(-gap), region)
            return Lemma("each side is at least the other", both)
        if test.op == "ne":
            is_above = self.search.is_plausible(Fact(gap, True), region)
            return self._inequality(Fact(gap if is_above else -gap, True), region)
        return self._inequality(Fact(-gap if test.op[0] == "l" else gap, test.op[1] == "t"), region)

    def _one_of(self, test: Node, region: Region, splits: tuple[Node, ...]) -> Lemma:
        first, *others = test.args
        truth(first, region)  # raises unless it is defined, as its opposite then is
        if (memo := ("case", negated(first))) not in region.memory:
            region.memory[memo] = given(region, [negated(first)])
        if _is_excluded(negated(first), region):
            return self.of(first, region, splits)
        proof = self.of(joined("or", others), region.memory[memo], splits)
        return Lemma(f"where {to_text(first)} fails", (proof,))

    def _inequality(self, fact: Fact, region: Region) -> Lemma:
        if (step := self.search.shortest(fact, region, self.depth)) is None:
            raise Stuck
        return step


def refuse_contradiction(question: Question, region: Region) -> None:
    """Anything is true of no point, so hypotheses that contradict each other are bad input."""
    tests, start = question.hypotheses, Region(question.symbols, region.oracle)
    trials = points(region, 20, size_limit(*tests)) if tests else ()
    if any(all(evaluator(test)(point) for test in tests) for point in trials):
        return
    for test in tests:
        rest = given(start, [other for other in tests if other is not test])
        if region.is_plainly_empty or _is_excluded(test, rest):
            raise NoPointError("no point meets the domains, the assumptions and the conditions")


def _is_excluded(test: Node, region: Region) -> bool:
    try:
        return truth(test, region) is False
    except Unsure:
        return False
