"""The search for a proof: every method in turn, shortest proofs first.

A lemma that fails at a trial point is dropped at once, which keeps the search small. Trial points
never prove anything.
"""

from collections.abc import Callable
from functools import partial

from boundcalc.errors import BoundcalcError
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure
from boundcalc.symbolic.algebra.points import Point, evaluator, points, size_limit
from boundcalc.symbolic.proving import (
    boxes,
    estimates,
    induction,
    laws,
    means,
    monotone_functions,
    monotonicity,
    ordering,
    polynomial,
    signs,
    splitting,
    subtracting,
    sums,
    taylor,
)
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck

Method = Callable[[Goal], Attempts]

# These only restate a goal or close it, so they use up no depth.
RESTATEMENTS: tuple[Method, ...] = (
    polynomial.by_polynomial,
    splitting.by_absolute_values,
    laws.by_laws,
    means.by_young,
    monotone_functions.by_cancelling,
    monotone_functions.by_exponentials,
    estimates.by_integers,
    signs.by_factors,
    monotone_functions.by_logarithms,
    splitting.by_zero_base,
)
METHODS: tuple[Method, ...] = (
    splitting.by_branches,
    subtracting.by_hypotheses,
    estimates.by_log_ratio,
    estimates.by_binomials,
    sums.by_linearity,
    sums.by_sums,
    ordering.by_ordering,
    means.by_cauchy_schwarz,
    means.by_means,
    induction.by_induction,
    monotonicity.by_derivative,
    partial(monotone_functions.by_logarithms, sums=1),
    monotone_functions.by_squares,
    polynomial.by_discriminant,
    estimates.by_estimates,
    estimates.by_tangents,
    means.by_bernoulli,
    taylor.by_taylor,
    monotonicity.by_isolating,
    signs.by_terms,
    splitting.by_turning_points,
    monotone_functions.by_identities,
    boxes.by_boxes,
    splitting.by_tail,
)
# The further depth that a method uses up, where it multiplies the work.
COSTS: dict[Method, int] = {splitting.by_tail: 1}
# Where one of these applies, its lemma is the better thing to work on, so the rest come later.
HANDICAPS: dict[Method, int] = {
    splitting.by_absolute_values: 2,
    signs.by_factors: 1,
    monotone_functions.by_logarithms: 2,
    splitting.by_zero_base: 1,
}

MAX_DEPTH = 9
# The depth allowed for a sign that a rewrite needs, by how many such questions are open.
_SIDE_DEPTHS = (4, 1, 0)
_MAX_SIDE_WORK = 3000  # the sizes of all the goals that one such sign may take
_MAX_OPEN_GOALS = 30
_MAX_SIZE = 1500
_TRIAL_POINTS = 16


class _TooLong(Exception):
    """A sign that a rewrite asked for has had its share of the work."""


class ProofSearch:
    """One search. It is also the oracle of its regions."""

    def __init__(self) -> None:
        self._open: set[tuple[Fact, Region]] = set()
        self._nesting = self._side_work = 0

    def __call__(self, fact: Fact, region: Region) -> bool:
        if self._nesting >= len(_SIDE_DEPTHS):
            return signs.at_a_glance(fact, region) is not None
        deepest = _SIDE_DEPTHS[self._nesting] if not self._open or self._nesting else 1
        if (memo := ("given up", fact, deepest)) in region.memory:
            return False
        if not self._nesting:
            self._side_work = 0
        self._nesting += 1
        try:
            return self.shortest(fact, region, deepest) is not None
        except _TooLong:
            if self._nesting > 1:
                raise
            region.memory[memo] = True
            return False
        finally:
            self._nesting -= 1

    def shortest(self, fact: Fact, region: Region, deepest: int = MAX_DEPTH) -> Lemma | None:
        proofs = (self.prove(fact, region, depth) for depth in range(deepest + 1))
        return next(filter(None, proofs), None)

    def prove(self, fact: Fact, region: Region, depth: int) -> Lemma | None:
        known = region.memory.get(fact)
        if known is None:
            known = signs.at_a_glance(fact, region) or -1
            if known == -1 and not self.is_plausible(fact, region):
                known = MAX_DEPTH
            region.memory[fact] = known
        if isinstance(known, Lemma):
            return known
        if depth <= known or (fact, region) in self._open or len(self._open) > _MAX_OPEN_GOALS:
            return None
        self._side_work += fact.tree.size
        if self._nesting and self._side_work > _MAX_SIDE_WORK:
            raise _TooLong
        self._open.add((fact, region))
        try:
            step = self._attempt(fact, region, depth)
        finally:
            self._open.remove((fact, region))
        region.memory[fact] = step or depth
        return step

    def _attempt(self, fact: Fact, region: Region, depth: int) -> Lemma | None:
        handicap = 0
        for method in RESTATEMENTS + METHODS:
            own = depth + 1 if method in RESTATEMENTS else depth - COSTS.get(method, 0)
            own -= handicap if method not in (*RESTATEMENTS, subtracting.by_hypotheses) else 0
            goal = Goal(*fact, region, own, self.prove, self.is_plausible)
            for attempt in method(goal) if own > 0 else ():
                handicap = max(handicap, HANDICAPS.get(method, 0))
                try:
                    return attempt()
                except (Stuck, Unsure, BoundcalcError):
                    continue
        return None

    def is_plausible(self, fact: Fact, region: Region) -> bool:
        """False if it is too large to work on, or is certainly false at a trial point."""
        if (memo := ("plausible", fact)) not in region.memory:
            holds = evaluator(fact.tree)
            trials = _trial_points(region, size_limit(fact.tree))
            region.memory[memo] = fact.tree.size < _MAX_SIZE and all(
                holds(point) is not False for point in trials
            )
        return region.memory[memo]


def _trial_points(region: Region, largest: int | None) -> list[Point]:
    if (memo := ("points", largest)) not in region.memory:
        region.memory[memo] = list(points(region, _TRIAL_POINTS, largest))
    return region.memory[memo]
