"""Lower bounds for every design: L1 to L3 of docs/points.md. A `tolerance` is a squared error."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from flint import arb

from boundcalc.catalogue.catalogue import builtin
from boundcalc.empirical.interpolation.ball_system import float_bounds
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.points.problem import DesignProblem, last_spacing
from boundcalc.empirical.points.product_spectrum import needed_by_eigenvalues
from boundcalc.numeric.balls import fraction
from boundcalc.runtime.precision import working_precision

_CUTS = [Fraction(k, 2) for k in (1, 2, 4, 6, 8, 12, 16, 24)]


class Need(NamedTuple):
    """No design with fewer points will do, by the entry or result `source`."""

    size: int
    source: str


def least_error(kernel: Kernel, n: int, d: int) -> float:
    """A certified lower bound on the largest power function of any n points; 0 if none is known."""
    problem = DesignProblem.of(kernel, d, builtin())
    if problem is None or problem.profile.mixture is None:
        return 0.0
    with working_precision(64):
        best, copies = arb(0), math.factorial(d) if problem.is_sorted else 1
        for face in _faces(problem):
            best = best.max(_tail(face, _spacing(face, n * copies)).lower())
        return float_bounds((best * ball_of(problem.variance)).sqrt())[0]


def points_needed(problem: DesignProblem, tolerance: Fraction, invariant: bool = False) -> Need:
    """For the kernel's unit ball, or for the permutation invariant functions in it."""
    if problem.peak()[0] <= tolerance:
        return Need(0, "")
    with working_precision(96):
        found = [Need(1, ""), *_by_tails(problem, tolerance, invariant)]
        if problem.is_gaussian:
            found += _for_gaussian(problem, tolerance, invariant)
    return max(found, key=lambda need: need.size)


def _faces(problem: DesignProblem) -> Iterator[DesignProblem]:
    """The box, and faces along its longest sides: what is hard on a face is hard on the box."""
    yield problem
    longest, d = sorted(problem.lengths, reverse=True), problem.d
    while d > 1 and not problem.is_sorted:
        d = d - 1 if d <= 12 else d // 2
        yield replace(problem, lengths=tuple(longest[:d]))


def _volume(problem: DesignProblem) -> arb:
    return math.prod(map(ball_of, problem.lengths), start=arb(1))


def _spacing(problem: DesignProblem, n: int) -> Fraction:
    """Of n points in the box, rounded down."""
    return fraction((_volume(problem) / n).root(problem.d).lower().fmpq())


def _tail(problem: DesignProblem, spacing: Fraction) -> arb:
    """Of another mixture, the Gaussians with σ above a cut have at least the cut's tail."""
    if problem.smoothness:
        return problem.value("matern_tail", spacing=spacing)
    if problem.is_gaussian:
        return _gaussian_tail(problem, spacing)
    mixture, best = problem.profile.mixture, arb(0)
    assert mixture is not None
    for cut in _CUTS:
        share = 1 - mixture.tilted_distribution(0, ball_of(cut))
        best = best.max((share * _gaussian_tail(problem, spacing * cut)).lower())
    return best


def _gaussian_tail(problem: DesignProblem, spacing: Fraction) -> arb:
    """At a close spacing it is past the range of any number."""
    return problem.value("gaussian_tail", spacing=spacing) if spacing > 0.01 else arb(0)


def _exceeds(problem: DesignProblem, level: arb, spacing: Fraction) -> bool:
    return bool(_tail(problem, spacing) > level)


def _by_tails(problem: DesignProblem, tolerance: Fraction, invariant: bool) -> Iterator[Need]:
    if problem.profile.mixture is None:
        return
    copies = math.factorial(problem.d) if problem.is_sorted or invariant else 1
    level, best = ball_of(tolerance) * (copies if invariant else 1), 1
    name = "matern_least_error" if problem.smoothness else "gaussian_least_error"
    name += "_invariant" if invariant else "_sort" * problem.is_sorted
    for face in [problem] if invariant else _faces(problem):
        if not _exceeds(face, level, _spacing(face, best * copies)):
            continue
        if spacing := last_spacing(partial(_exceeds, face, level), -1):
            too_few = _volume(face) / copies / ball_of(spacing) ** face.d
            best = max(best, int(too_few.lower().fmpq().floor()) + 1)
            yield Need(best, name if problem.smoothness or problem.is_gaussian else "L2")


def _for_gaussian(problem: DesignProblem, tolerance: Fraction, invariant: bool) -> Iterator[Need]:
    """The simplex holds the diagonal, on which averaging a function changes nothing."""
    if problem.is_sorted or invariant:
        lengths = (problem.lengths[0] * Fraction(math.isqrt(problem.d << 40), 1 << 20),)
        yield Need(needed_by_eigenvalues(replace(problem, lengths=lengths), tolerance), "L3")
        return
    ell, level = 1 / max(problem.lengths), ball_of(tolerance)
    if ell > 0.05:
        exceeds = (problem.value("Q_line_gaussian", ell=ell, n=n) > level for n in range(1, 256))
        yield Need(1 + sum(takewhile(bool, exceeds)), "gaussian_line_least_error")
    yield Need(needed_by_eigenvalues(problem, tolerance), "L3")
