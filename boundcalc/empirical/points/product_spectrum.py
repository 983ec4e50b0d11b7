"""The Gaussian's eigenvalues on a box, from below: they are products of those of its axes."""

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache

from flint import acb_mat, arb, fmpz_poly

from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.points.problem import DesignProblem
from boundcalc.runtime.precision import working_precision

_MOST_AXES, _MOST_NODES, _MOST_RANKS = 24, 56, 300
_LEVELS = 4096
_DEPTH = 8  # Eigenvalues this many e-foldings below the tolerance, and 2 an axis, are left out.


def needed_by_eigenvalues(problem: DesignProblem, tolerance: Fraction) -> int:
    """A count below which the remaining eigenvalues add up to more than the tolerance."""
    is_between = any(2 < length <= 8 for length in problem.lengths)  # Either measure may be better.
    return max(_needed(problem, tolerance, longer) for longer in ((2, 8) if is_between else (8,)))


def _needed(problem: DesignProblem, tolerance: Fraction, longer: int) -> int:
    """An axis `longer` than this keeps to the extrema, though they are too few.

    Each eigenvalue is rounded down to a power of one ratio, so that multiplying polynomials counts
    the products. Leaving out an axis or an eigenvalue only lowers the sum.
    """
    lengths = sorted((a for a in problem.lengths if a > 1e-12), reverse=True)[:_MOST_AXES]
    if len(set(lengths)) > 4:  # A shorter side is an easier one, and equal sides share their work.
        lengths = [Fraction(2 ** (math.floor(4 * math.log2(a) - 1e-9) / 4)) for a in lengths]
    depth = _DEPTH + 2 * len(lengths) - float(ball_of(tolerance).log())
    step, counts = arb(depth / _LEVELS), fmpz_poly([1])
    for length, axes in Counter(lengths).items():
        levels = [0] * _LEVELS
        for value in _eigenvalues(problem, length, depth, longer):
            if value > 0 and (level := int((-value.log() / step).upper().fmpq().ceil())) < _LEVELS:
                levels[max(level, 0)] += 1
        counts = counts.mul_low(fmpz_poly(levels).pow_trunc(axes, _LEVELS), _LEVELS)
    before, missing = int(counts(1)), ball_of(tolerance)
    for level, count in reversed(list(enumerate(counts.coeffs()))):
        if count:
            value = (-level * step).exp()
            if count * value > missing:
                return before - int((missing / value).upper().fmpq().floor())
            before, missing = before - int(count), (missing - count * value).upper()
    return 0


def _eigenvalues(problem: DesignProblem, length: Fraction, depth: float, longer: int) -> list[arb]:
    """Lower bounds, for some probability measure on a line of this length."""
    a, size = float(length), 2
    while size * math.log(a * a / 16) - math.lgamma(size + 1) > -depth and size < _MOST_RANKS:
        size += 2
    size = min(size, 2 * math.ceil(a * math.sqrt(depth) / 4 + depth / 4))
    if size <= _MOST_NODES or longer < a < 30:
        return _on_extrema(length, min(size, _MOST_NODES) + 4)
    ranks = range(1, size + 1) if a < 30 else ()
    return [problem.value("gaussian_eigenvalue_floor", ell=1 / length, j=j) for j in ranks]


@lru_cache(maxsize=256)
def _on_extrema(length: Fraction, size: int) -> list[arb]:
    """For equal weights on an even number of Chebyshev extrema: the even and the odd functions'."""
    lost = math.lgamma(size) - size * math.log(float(length) ** 2 / 16)
    with working_precision(128 + int(3 * max(lost, size))):  # Less cannot isolate the small ones.
        nodes = [ball_of(length / 2) * (arb(k) / (size - 1)).cos_pi() for k in range(size // 2)]

        def entry(gap: arb) -> arb:
            return (-gap * gap / 2).exp() / size

        halves = (
            acb_mat([[entry(x - y) + sign * entry(x + y) for x in nodes] for y in nodes])
            for sign in (1, -1)
        )
        return [value.real for half in halves for value in half.eig(nonstop=True)]
