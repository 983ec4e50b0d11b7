"""A guaranteed bracket on the largest value of the power function, by branch and bound.

P(x) is the distance from K(·, x) to a subspace, so it is convex in K(·, x) and 1-Lipschitz. On a
cell it is therefore at most its largest value at the vertices, plus the distance from K(·, x) to
their convex hull, which is at most the error of linear interpolation in the kernel's norm.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.arguments import root_bounds
from boundcalc.empirical.arrays import Array, index_grid
from boundcalc.empirical.certification.chebyshev import fewest_points
from boundcalc.empirical.certification.curvature import residual_curvatures
from boundcalc.empirical.certification.hull import Hull
from boundcalc.empirical.certification.vertices import VertexBounds
from boundcalc.empirical.domain import BoxLike, Domain
from boundcalc.empirical.groups import Permutations
from boundcalc.empirical.interpolation.bounds import (
    MAX_POINTS_FOR_LOWER_BOUND,
    PowerBounds,
    power_bounds,
)
from boundcalc.empirical.interpolation.data_points import data_points, first_of_each, on_part
from boundcalc.empirical.kernels.base import Kernel, require_kernel
from boundcalc.empirical.kernels.invariant import Averaged
from boundcalc.empirical.kernels.ridged import as_queries, read_ridges, with_ridges
from boundcalc.empirical.points.lower import least_error
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import InputError

DEFAULT_BUDGET = 120.0
MAX_GROUP_ORDER = 720

# The search aims at the first ratio, then at each of the others if that costs little.
_GOAL, _GOOD_GOAL, _FINE_GOAL = 1.75, 1.2, 1.05
_LITTLE_WORK = 2.0
_MAX_VERTICES = 2**24
_MAX_SPLITS = 44


@dataclass(frozen=True)
class PowerBracket(PowerBounds):
    """lower ≤ max P ≤ upper ≤ trivial, which holds with no points at all.

    Also lower ≤ P(point), unless `lower` is the spectral bound, which holds for any n points.
    """

    point: tuple[float, ...]
    trivial: float = math.inf
    is_spectral: bool = False

    @property
    def vacuous(self) -> bool:
        return self.upper >= self.trivial

    @property
    def ratio(self) -> float:
        return self.upper / self.lower if self.lower else math.inf

    @property
    def converged(self) -> bool:
        """Whether the ends are within a factor 2."""
        return self.ratio <= 2


def max_power(
    kernel: Kernel,
    X: ArrayLike,
    *,
    ridge: ArrayLike = 0.0,
    within: BoxLike = None,
    target: float | None = None,
    budget: float = DEFAULT_BUDGET,
    start: ArrayLike | None = None,
    progress: Progress | None = None,
) -> PowerBracket:
    """The worst-case error of interpolation on X, over the unit ball and the kernel's whole box.

    With a `ridge`, or one for each point, P² is K(x, x) − kᵀ(A + ridge)⁻¹k. It aims at a ratio
    below 2. Past its `budget`, in rough seconds counted from sizes and not from a clock, the
    bracket is wider. `start` is a point where P is likely to be large, and `progress(done, total)`
    hears the share of the domain that is settled. With a `target` it only tries to show that P is
    at most that, and the lower end is 0 if it succeeds. `within` is a part of the box to search
    instead of the whole; the points outside it still count.
    """
    require_certifiable(kernel, budget)
    search = _CellSearch(kernel, X, ridge, within, progress)
    search.seed(start)
    vertices = search.vertices
    if target is not None and (upper := search.reach(target, budget)) <= target:
        return PowerBracket(0.0, upper, tuple(vertices.point.tolist()), search.trivial)
    upper, found = search.run(budget)
    may_insist = not vertices.insists_on_precision and search.has_lower_bound
    if may_insist and vertices.largest > 1.1 * found.upper:
        # Points so close that float64 sees them as one still lower the power function.
        vertices.insists_on_precision, vertices.largest = True, found.upper
        again, found = search.run(budget)
        upper = min(upper, again)
    # A ridge only raises P, so the spectral bound holds with one too.
    least = 0.0 if found.lower else least_error(search.part, *search.points.shape)
    lower, point = max(float(found.lower), least), tuple(vertices.point.tolist())
    return PowerBracket(lower, float(upper), point, search.trivial, is_spectral=least > 0)


def is_within(kernel: Kernel, X: Array, target: float, budget: float) -> tuple[bool, float]:
    """Whether P ≤ target can be shown, and the work spent. A failure is not bracketed."""
    search = _CellSearch(kernel, X)
    search.seed()
    return search.reach(target, budget) <= target, search.vertices.work


def require_certifiable(kernel: Kernel, budget: float) -> None:
    require_kernel(kernel)
    if kernel.domain.group and not kernel.domain.is_sorted:
        raise InputError(
            f"only plain, sorted and averaged kernels can be certified, not the {kernel}"
        )
    if not 0 < budget < math.inf:
        raise InputError(f"the budget must be positive and finite, not {budget}")


class _CellSearch:
    """Cells are measured in shares of the box's sides, and `_at` moves them into the box.

    The box is that of `part`. `whole` is the same kernel on a box that also holds the points.
    """

    def __init__(
        self,
        kernel: Kernel,
        X: ArrayLike,
        ridge: ArrayLike = 0.0,
        within: BoxLike = None,
        progress: Progress | None = None,
    ) -> None:
        points = data_points(kernel, X)
        if not (ridges := read_ridges(ridge, len(points))).any():
            points = points[first_of_each(kernel, points)]
        self.points, self.ridges = points, ridges[: len(points)]
        self.d = d = points.shape[1]
        self.has_lower_bound = len(points) <= MAX_POINTS_FOR_LOWER_BOUND
        self.whole = with_ridges(kernel.plain, points, ridges)[0]
        self.part = kernel = on_part(kernel, within, d)
        self.progress, self.box = progress or (lambda *_: None), kernel.domain.box
        shape, group = kernel.plain, kernel.domain.group
        if isinstance(kernel, Averaged):
            # Its K(·, x) is a mean of the base's K(·, gx), so it is no further from any hull.
            shape = kernel.base
            group = kernel.symmetry if kernel.symmetry == Permutations() else None
            if kernel.symmetry.order(d) > MAX_GROUP_ORDER:
                raise InputError(
                    f"an averaged kernel can be certified for groups of up to {MAX_GROUP_ORDER} "
                    "elements; the sorted kernel has no limit"
                )
        self.domain, self.unit = Domain(self.box, group), Domain(group=group)
        self.trivial = root_bounds(kernel.derivative_bound(0, d))[1]
        self.volume, self.hull = float(self.unit.volume(d)), Hull(shape, d)
        self.vertices = VertexBounds(kernel.plain, points, ridges, self.hull.spans, self.volume)
        self._certified: dict[bytes, PowerBounds] = {}

    def seed(self, start: ArrayLike | None = None) -> None:
        """Find a large value early, since every other bound is compared with it."""
        starts = () if start is None else self.part.points(start, d=self.d)
        probes = np.random.default_rng(0).random((max(64, len(self.points) // 4), self.d))
        random, inner = probes[:64], self.domain.canonical(self.box.from_unit(probes))
        gaps = self.vertices.tree.query(self.part.plain.search_coordinates(inner))[0]
        for z in (*starts, inner[gaps.argmax()], *self.box.corners(self.d)):
            self.vertices.examine(z)
        self._try(np.vstack([random, random.round(), self.unit.vertices(self.d, 512)]))

    def reach(self, target: float, budget: float) -> float:
        """An upper bound on P everywhere, refined until it is within the target or cannot be."""
        if not 0 < self.vertices.largest < target < self.trivial:
            return self.trivial
        goal = target / self.vertices.largest
        self._sharpen_curvatures(budget)
        upper = self._chebyshev_bound(budget)
        left = budget - self.vertices.work
        return float(upper if upper <= target else self._upper_bound(goal, left, target))

    def run(self, budget: float) -> tuple[float, PowerBounds]:
        """An upper bound on P everywhere, and a bracket on it at the best point found."""
        vertices = self.vertices
        before = vertices.work
        self._sharpen_curvatures(budget)
        upper = self._chebyshev_bound(budget)
        if by_cells := upper > _GOAL * vertices.largest:
            upper = min(upper, self._upper_bound(_GOAL, budget))
        for goal, spent, allowed in ((_GOOD_GOAL, 4, 4), (_FINE_GOAL, 0.5, 1)):
            quick = vertices.work - before < spent and upper > goal * vertices.largest
            if quick and self._can_improve(upper, goal, by_cells):
                upper = min(upper, self._upper_bound(goal, min(budget, allowed)))
        self._climb()
        point = vertices.point
        if point.tobytes() not in self._certified:
            # A dear lower bound is worth having only if the bracket can then be narrow.
            work = budget if upper <= 2 * vertices.largest else min(budget, 4 * _LITTLE_WORK)
            ratio = float(np.clip(1.95 * vertices.largest / upper, 1.05, 1.12))
            z = as_queries(point[None], vertices.points)
            self._certified[point.tobytes()] = power_bounds(
                self.whole, vertices.points, z, ratio=ratio, max_work=work
            )
        return upper, self._certified[point.tobytes()]

    def _can_improve(self, upper: float, goal: float, by_cells: bool) -> bool:
        if not self.has_lower_bound:  # The lower end will be far off anyway.
            return False
        if upper >= self.trivial:
            return self._within_reach(0.5, 1)
        return (by_cells and upper <= _GOAL * self.vertices.largest) or self._within_reach(goal, 8)

    def _sharpen_curvatures(self, budget: float) -> None:
        """Where cells alone would take a while."""
        budget = min(budget, _LITTLE_WORK) / 2
        if self._within_reach(0.2, budget / 10):
            return
        each = 2 * self.d * self.vertices.least_work(10**4, self.trivial) / 10**4
        most = int(min(budget / each, budget * 2e9 / (self.d * len(self.points) ** 2), 2**15))
        found = residual_curvatures(self.part.plain, self.points, self.ridges, most)
        if found is not None and self.hull.curvatures is not None:
            self.hull.curvatures = np.fmin(found, self.hull.curvatures)

    def _upper_bound(self, goal: float, budget: float, target: float = math.inf) -> float:
        """Halve the cells, one axis at a time, until each one's bound is within the goal."""
        if 4**self.d > _MAX_VERTICES:
            return self.trivial
        enough = 0.0
        if not self._within_reach(goal, 2 * budget):  # Then much work gains no more than a little.
            budget = min(budget, 2 * _LITTLE_WORK)
            enough = min(self._levels(budget), default=0) / 4
        max_work = self.vertices.work + budget
        corners = index_grid(2, self.d)
        widths = self._first_widths(min(target, goal * self.vertices.largest), budget)
        origins = np.argwhere(np.ones((1 / widths).astype(int), dtype=bool)) * widths
        origins = origins[self._meets(origins, widths)]
        fresh, which = _vertices_of(origins, corners * widths, widths)
        values = self._at(fresh, enough, max_work)[which].reshape(-1, *[2] * self.d)
        settled, best = 0.0, self.trivial
        for _ in range(_MAX_SPLITS * self.d):
            error, axis = self._error(widths)
            bounds = self.hull.cell_bounds(values, widths, error)
            best = min(best, max(settled, bounds.max(initial=0)))
            aim = min(target, goal * self.vertices.largest)
            open_ = bounds > aim
            settled = max(settled, bounds.max(initial=0, where=~open_))
            origins, values = origins[open_], values[open_]
            self.progress(int(100 * max(0, 1 - len(origins) * widths.prod() / self.volume)), 100)
            if best <= aim or self.vertices.largest > target or error < 1e-3 * best:
                break
            widths[axis] /= 2
            if 2 * values.size > _MAX_VERTICES or widths[axis] < 2.0**-_MAX_SPLITS:
                break
            fresh, which = _vertices_of(origins, corners[corners[:, axis] == 1] * widths, widths)
            self.vertices.work += 5e-8 * values.size
            if self.vertices.work + self.vertices.least_work(len(fresh), enough) > max_work:
                break
            middles = self._at(fresh, enough, max_work)[which].reshape(
                values.take(0, axis + 1).shape
            )
            origins, values = _halves(origins, values, middles, axis, widths[axis])
            meets = self._meets(origins, widths)
            origins, values = origins[meets], values[meets]
        return best

    def _meets(self, origins: Array, widths: Array) -> np.ndarray | slice:
        """Under sorting, a cell is needed only if its interior meets x₁ ≥ … ≥ x_d."""
        if not self.domain.is_sorted:
            return slice(None)
        reach = np.minimum.accumulate(origins + widths, axis=1)
        return np.flatnonzero((origins < reach).all(axis=1))

    def _first_widths(self, aim: float, budget: float) -> Array:
        """A large design skips the levels that settle little, since each visits every patch."""
        widths = np.ones(self.d)
        while not self.has_lower_bound:
            (error, axis), cells = self._error(widths), int(2 / widths.prod())
            work = self.vertices.least_work(int(cells * self.volume), aim)
            if error < 0.6 * aim or cells << self.d > _MAX_VERTICES / 4 or work > budget / 2:
                break
            widths[axis] /= 2
        return widths

    def _error(self, widths: Array) -> tuple[float, int]:
        """How far P can rise above a cell's vertices, and the axis that is most to blame."""
        error, parts = self.hull.error(widths)
        # A rough kernel's error stops growing, so the width in length scales breaks ties.
        keys = [-self.hull.spans * widths, *[-parts] * (error < self.trivial)]
        return error, int(np.lexsort(keys)[0])

    def _chebyshev_bound(self, budget: float) -> float:
        """A bound from Chebyshev points, where cells would take long and these do not.

        They fill the whole box, on which a sorted kernel's P is not that of its plain kernel.
        """
        largest = self.vertices.largest
        if self.d > 1 and self.part.domain.is_sorted:
            return self.trivial
        if not largest or self._within_reach(_GOAL, min(budget, 4 * _LITTLE_WORK)):
            return self.trivial
        grid = fewest_points(self.hull, largest / 20)
        if not grid or grid.size > 2**21 or self.vertices.least_work(grid.size, 0) > budget / 2:
            return self.trivial
        values = self._at(grid.points(), 0.0, self.vertices.work + budget / 2)
        return min(self.trivial, grid.upper_bound(values.max()))

    def _levels(self, budget: float) -> Iterator[float]:
        """The interpolation error after each split, while splitting every cell stays affordable."""
        widths = np.ones(self.d)
        for _ in range(_MAX_SPLITS * self.d if 4**self.d <= _MAX_VERTICES else 0):
            error, axis = self._error(widths)
            count = int(self.volume * (1 / widths + 1).prod())
            if count > _MAX_VERTICES or self.vertices.least_work(count, error / 4) > budget:
                return
            yield error
            widths[axis] /= 2

    def _within_reach(self, goal: float, budget: float) -> bool:
        return any(error <= goal * self.vertices.largest for error in self._levels(budget))

    def _climb(self) -> None:
        """Polish the best point, by steps along the axes that halve whenever none is better."""
        step = 0.25 * (self.volume / len(self.points)) ** (1 / self.d) if self.volume else 0.25
        moves, limit = np.vstack([np.eye(self.d), -np.eye(self.d)]), self.vertices.work + 1
        for _ in range(24):
            before = self.vertices.largest
            self._try(self.unit.box.clip(self.box.to_unit(self.vertices.point) + step * moves))
            if self.vertices.work > limit:
                break
            step = step if self.vertices.largest > before else step / 2

    def _try(self, U: Array) -> None:
        self._at(self.unit.canonical(U), 0.0, self.vertices.work + 0.5)

    def _at(self, U: Array, enough: float, max_work: float) -> Array:
        Z = self.box.from_unit(U)
        return np.fmin(self.vertices(Z, self.domain.contains(Z), enough, max_work), self.trivial)


def _vertices_of(origins: Array, offsets: Array, widths: Array) -> tuple[Array, np.ndarray]:
    """The distinct sums of an origin and an offset, and which of them each sum is."""
    sides = [int(1 / width) + 1 for width in widths]
    if math.prod(sides) >= 2**62:
        rows = (origins[:, None] + offsets).reshape(-1, len(widths))
        return np.unique(rows, axis=0, return_inverse=True)
    first, second = (
        np.ravel_multi_index(tuple((rows / widths).astype(np.int64).T), sides)
        for rows in (origins, offsets)
    )
    keys, which = np.unique(np.add.outer(first, second).ravel(), return_inverse=True)
    return np.column_stack(np.unravel_index(keys, sides)) * widths, which


def _halves(
    origins: Array, values: Array, middles: Array, axis: int, width: float
) -> tuple[Array, Array]:
    """Both halves of each box, with the bounds at their vertices."""
    shifted = origins.copy()
    shifted[:, axis] += width
    below = np.stack([values.take(0, axis + 1), middles], axis + 1)
    above = np.stack([middles, values.take(1, axis + 1)], axis + 1)
    return np.vstack([origins, shifted]), np.concatenate([below, above])
