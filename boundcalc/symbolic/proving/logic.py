"""From a claim to inequalities: and, or, equalities, and the cases that defining it calls for."""

import itertools

from boundcalc.language.prose import prose
from boundcalc.language.tree import Node, difference, joined, negated
from boundcalc.numeric.normal_form.hypotheses import as_alternatives, as_fact, given
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, is_zero, known_truth, truth
from boundcalc.numeric.normal_form.trees import plain, positive_form
from boundcalc.symbolic.proving.goal import Lemma, Stuck
from boundcalc.symbolic.proving.search import ProofSearch

_MAX_SPLITS = 5


class Argument:
    """A proof at most `depth` deep. Raises `Stuck`, or `Unsure` if the claim may be undefined."""

    def __init__(self, search: ProofSearch, depth: int, hypotheses: tuple[Node, ...]) -> None:
        self.search, self.depth = search, depth
        self.hypotheses = hypotheses  # Some are of use only within a case.
        self.alternatives = [either for test in hypotheses if (either := as_alternatives(test))]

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
                region.memory[memo] = given(region, [case, *self.hypotheses])
            if known_truth(case, region) is not False:
                proof = self.of(test, region.memory[memo], (*splits, *cases))
                steps.append(Lemma(prose("where {}", case), (proof,)))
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
        return self._inequality(as_fact(test.op, gap), region)

    def _one_of(self, test: Node, region: Region, splits: tuple[Node, ...]) -> Lemma:
        first, *others = test.args
        if truth(first, region):  # It raises unless that is defined, as its opposite then is.
            return self.of(first, region, splits)
        if (memo := ("case", negated(first))) not in region.memory:
            region.memory[memo] = given(region, [negated(first)])
        proof = self.of(joined("or", others), region.memory[memo], splits)
        return Lemma(prose("where {} fails", first), (proof,))

    def _inequality(self, fact: Fact, region: Region) -> Lemma:
        if (step := self.search.shortest(fact, region, self.depth)) is None:
            raise Stuck
        return step
