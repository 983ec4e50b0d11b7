"""Grids that meet a tolerance, a squared error, by U1 to U4 of docs/points.md."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from flint import fmpz

from boundcalc.empirical.arrays import Array, tensor
from boundcalc.empirical.designs import chebyshev_grid, vertex_grid
from boundcalc.empirical.domain import SIMPLEX
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.points.problem import DesignProblem, last_spacing
from boundcalc.runtime.precision import working_precision

_STENCILS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64)
_LONGEST_CHEBYSHEV = 200


class Grid(NamedTuple):
    """The points on each axis, and the entry that bounds its error."""

    sides: tuple[int, ...]
    source: str
    is_sorted: bool = False
    chebyshev: tuple[bool, ...] = ()  # which axes have Chebyshev's points, if any do

    @property
    def size(self) -> int:
        if self.is_sorted:
            return math.comb(self.sides[0] + len(self.sides) - 1, len(self.sides))
        return int(math.prod(fmpz(q) ** axes for q, axes in Counter(self.sides).items()))

    def unit_points(self) -> Array:
        """In the unit cube. An axis with one point has it in the middle."""
        d = len(self.sides)
        if self.is_sorted and self.size > 1:
            return vertex_grid(self.sides[0], d, SIMPLEX)
        kinds = zip(self.sides, self.chebyshev or [False] * d, strict=True)
        return tensor([(chebyshev_grid if c or q == 1 else vertex_grid)(q, 1) for q, c in kinds])


def smallest_grid(problem: DesignProblem, tolerance: Fraction) -> Grid | None:
    with working_precision(96):
        found = [*_by_patches(problem, tolerance), *_by_cells(problem, tolerance)]
        if problem.is_gaussian and not problem.is_sorted:
            found.append(_by_products(problem, tolerance))
        else:
            found += _by_axes(problem, tolerance)
    return min(found, key=lambda grid: grid.size, default=None)


def _widest(
    problem: DesignProblem, name: str, level: Fraction, **values: Fraction | int
) -> Fraction:
    """The largest spacing at which the entry is at most `level`; 0 if there is none."""
    bound = ball_of(level)
    if problem.value(name, spacing=1, **values).is_nan():
        return Fraction(0)
    found = last_spacing(lambda at: bool(problem.value(name, spacing=at, **values) <= bound), 1)
    return found or Fraction(0)


def _side(length: Fraction, spacing: Fraction, least: int) -> int:
    return max(least, math.ceil(length / spacing) + 1)


def _grid(problem: DesignProblem, sides: Mapping[Fraction, int], source: str) -> Grid:
    name = source + "_sort" * problem.is_sorted
    return Grid(tuple(sides[length] for length in problem.lengths), name, problem.is_sorted)


def _by_patches(problem: DesignProblem, tolerance: Fraction) -> Iterator[Grid]:
    """Unequal spacings cost the factor Π Δ/Δ_a, where Δ is the largest."""
    name = "Q_patch" + "_sort" * problem.is_sorted
    if not problem.smoothness or not (widest := _widest(problem, name, tolerance)):
        return
    for shrink in (0, *(2.0**-k for k in range(24, 6, -1)), *(k / 64 for k in range(1, 32))):
        sides = {a: _side(a, widest * Fraction(1 - shrink), 5) for a in problem.lengths}
        if problem.is_sorted:
            sides = {a: q + (1 - q) % 4 for a, q in sides.items()}
        spacings = [a / (sides[a] - 1) for a in problem.lengths]
        loss = math.prod(max(spacings) / spacing for spacing in spacings)
        if problem.value(name, spacing=max(spacings)) <= ball_of(tolerance / loss):
            yield _grid(problem, sides, "matern_grid_error")
            return


def _by_cells(problem: DesignProblem, tolerance: Fraction) -> Iterator[Grid]:
    if problem.smoothness and (widest := _widest(problem, "Q_cell_rough", tolerance)):
        sides = {a: _side(a, widest, 2) for a in set(problem.lengths)}
        yield _grid(problem, sides, "rough_grid_error")


def _by_axes(problem: DesignProblem, tolerance: Fraction) -> Iterator[Grid]:
    """The axes get equal shares of the error, and a short one may take a smaller stencil."""
    largest, lengths, sizes = problem.profile.max_nu, set(problem.lengths), []
    most = min(2 if problem.is_sorted else _STENCILS[-1], 64 if largest is None else largest // 2)
    for k in (k for k in _STENCILS if k <= max(most, 1)):
        growth = problem.value("axis_growth", stencil=k).upper().fmpq().ceil()
        share, rules = tolerance / int(growth) ** 2, []
        for j in sorted({1, min(2, k), k}) if most else ():
            widest = _widest(problem, "Q_axis_radial", share, stencil=j, moment=problem.moment(j))
            rules += [(j, widest, "radial_grid_error")] * bool(widest)
        if problem.smoothness and not problem.is_sorted:
            widest = _widest(problem, "Q_axis_matern", share)
            rules += [(2 + (problem.smoothness > 2), widest, "matern_axes_error")] * bool(widest)
        if not rules:
            return
        best = {
            a: min((1 if j == 1 and a <= gap else _side(a, gap, j), name) for j, gap, name in rules)
            for a in lengths
        }
        yield (grid := _grid(problem, {a: best[a][0] for a in best}, best[max(lengths)][1]))
        sizes.append(grid.size)
        if k > 3 and sizes[-1] >= sizes[-2]:
            return


def _by_products(problem: DesignProblem, tolerance: Fraction) -> Grid:
    """Each axis errs by at most tolerance/d."""
    share = tolerance / problem.d
    stencil = max(2, round(-float(ball_of(share).log())) - 3)
    widest = _widest(problem, "Q_axis_gaussian", share, stencil=stencil)

    def axis(length: Fraction) -> tuple[int, bool]:
        def suffices(q: int) -> bool:
            return bool(problem.value("Q_axis_chebyshev", q=q, ell=1 / length) <= ball_of(share))

        q = _side(length, widest, stencil)
        if length <= _LONGEST_CHEBYSHEV and suffices(q):
            return bisect_left(range(q), True, 1, key=suffices), True
        return q, False

    axes = {length: axis(length) for length in set(problem.lengths)}
    sides, kinds = zip(*(axes[length] for length in problem.lengths), strict=True)
    if not any(kinds):
        return Grid(sides, "gaussian_grid_error")
    return Grid(sides, "gaussian_chebyshev_error", chebyshev=kinds)
