"""Beginning a proof: by a derivative, after a change of variable, or from the claim as it is."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from boundcalc.language.prose import prose
from boundcalc.numeric.enclosures import Numbers
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.symbolic.algebra.question import Question, with_equalities_used
from boundcalc.symbolic.proving.goal import Lemma, Stuck
from boundcalc.symbolic.proving.laws import with_lawful_functions
from boundcalc.symbolic.proving.logic import Argument
from boundcalc.symbolic.proving.monotone_claims import by_slope, by_termwise, without_gaps
from boundcalc.symbolic.proving.restatements import (
    Cases,
    changes_of_variable,
    substitutions,
    summed_series,
    wider_questions,
)
from boundcalc.symbolic.proving.search import ProofSearch
from boundcalc.symbolic.proving.series import with_convergent_parts

_Placed = list[tuple[str, Question, Region]]

# (what proposes them, the reason shown, the first depth, by how many levels they are behind).
# Wider questions lag, so that they cost little, and a needless hypothesis only one level.
_RESTATEMENTS = (
    (substitutions, prose("with an integer $q$"), 2, 1),
    (changes_of_variable, "by a change of variable", 0, 0),
    (summed_series, "by summing the series", 0, 0),
    (wider_questions, "", 3, 1),
)


class Prover:
    """It keeps its regions, which remember earlier rounds."""

    def __init__(
        self,
        whole: Question,
        region: Region,
        search: ProofSearch,
        moving: str,
        function: Question | None,
    ) -> None:
        self.whole, self.search = whole, search
        self.region = self._region(whole, region)
        self.moving, self.function = moving, function
        self.path = function.region(search) if function else region

    @cached_property
    def _prepared(self) -> tuple[Question, Region]:
        question, _ = with_equalities_used(without_gaps(self.whole, self.moving, self.search))
        return question, self.region if question == self.whole else self._region(question)

    def proof(self, depth: int) -> Lemma:
        if self.function:
            tree, op = self.function.tree, self.whole.tree.op
            found = by_slope(tree, self.moving, op, self.path, self.search, depth - 1)
            if found := found or by_termwise(tree, self.moving, op, self.path):
                return found
        question, region = self._prepared
        for restate, reason, first, lag in _RESTATEMENTS:
            for cases in self._placed(restate) if depth >= first else ():
                with suppress(Stuck, Unsure):
                    lemmas = self._each(cases, depth - lag)
                    return Lemma(reason, lemmas) if reason else lemmas[0]
        return self._argue(question, region, depth)

    def by_z3(self, seconds: float, is_relaxed: bool = False) -> Lemma | Numbers | None:
        """A proof, or a point that may be a witness."""
        from boundcalc.symbolic.proving.real_algebra import find_failure  # z3 is slow to import

        question, region = self._prepared
        fails, guess = find_failure(question, region, seconds, is_relaxed)
        if fails is False:
            return Lemma("decided by z3's exact procedure for polynomial inequalities")
        return guess

    def _each(self, cases: _Placed, depth: int) -> tuple[Lemma, ...]:
        return tuple(
            Lemma(prose("where {}", words), (self._argue(case, inside, depth),))
            for words, case, inside in cases
        )

    def _placed(self, restate: Callable[[Question, Region], Iterator[Cases]]) -> list[_Placed]:
        question, region = self._prepared
        if restate not in region.memory:
            region.memory[restate] = [
                [(words, case, self._region(case)) for words, case in cases]
                for cases in restate(question, region)
            ]
        return region.memory[restate]

    def _region(self, question: Question, region: Region | None = None) -> Region:
        region = with_convergent_parts(question.tree, region or question.region(self.search))
        return with_lawful_functions(question.tree, region)

    def _argue(self, question: Question, region: Region, depth: int) -> Lemma:
        return Argument(self.search, depth, question.hypotheses).of(question.tree, region)
