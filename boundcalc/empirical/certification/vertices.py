"""Upper bounds on the power function at many points, each no sharper than it needs to be."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.domain import Box
from boundcalc.empirical.interpolation.bounds import MAX_POINTS_FOR_LOWER_BOUND
from boundcalc.empirical.interpolation.upper_bounds import (
    BallUpperBound,
    FloatUpperBound,
    rounding_share,
)
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.ridged import as_queries, with_ridges

# A bound within this factor of the largest value so far is left as it is.
SLACK = 1.03

_MAX_FLOAT_POINTS = 3000
_MAX_BALL_POINTS = 300
_MAX_KEPT_ENTRIES = 2**24


@dataclass(eq=False)
class _Stage:
    """Bounds P on each patch of the box from the `size` points nearest to its centre."""

    kernel: Kernel
    points: Array
    box: Box
    tree: KDTree
    size: int
    patches: np.ndarray  # How many along each axis.
    precise: bool
    _bits: int = 192  # The most that a patch has needed.
    _refused: bool = False
    _solvers: dict[bytes, FloatUpperBound | BallUpperBound] = field(default_factory=dict)

    def work(self, count: int) -> float:
        """The cost of that many points, in the units of `precise.MAX_WORK`."""
        k = self.size
        total, cost = math.prod(self.patches.tolist()), self.kernel.ball_cost(self.points.shape[1])
        patches = min(count, total)
        fresh = min(patches, max(0, total - len(self._solvers)))
        if self.precise:
            entry = 3e-6 * cost
            products = (fresh * k + count) * k * (entry + 2e-8 * k) * (self._bits / 192) ** 1.2
            return products + 2e-4 * patches + 3e-5 * count
        entry = 4e-9 * cost
        return (fresh * k / 4 + count) * k * (entry + 1e-10 * k) + 1e-4 * patches + 1e-6 * count

    def __call__(self, Z: Array) -> tuple[Array, float]:
        """The bounds, and the largest share of a square that only allows for rounding."""
        patches = np.minimum(self.box.to_unit(Z) * self.patches, self.patches - 1).astype(np.int64)
        order = np.lexsort(patches.T)
        starts = np.flatnonzero(np.diff(patches[order], axis=0).any(axis=1)) + 1
        upper, rounding = np.full(len(Z), np.inf), np.zeros(len(Z))
        for rows in np.split(order, starts):
            if self._refused:
                break
            solver = self._solver(patches[rows[0]])
            upper[rows], rounding[rows] = solver(as_queries(Z[rows], self.points))
            if isinstance(solver, BallUpperBound):
                self._bits = max(self._bits, solver.fit.bits)
                self._refused = bool(np.isinf(upper[rows]).any())
        return upper, rounding[upper.argmax()]

    def _solver(self, patch: np.ndarray) -> FloatUpperBound | BallUpperBound:
        if (key := patch.tobytes()) not in self._solvers:
            if len(self._solvers) * self.size**2 * (8 if self.precise else 1) > _MAX_KEPT_ENTRIES:
                self._solvers.clear()
            centre = as_queries(self.box.from_unit((patch[None] + 0.5) / self.patches), self.points)
            nearest = self.tree.query(self.kernel.search_coordinates(centre), k=self.size)[1]
            points = self.points[nearest.ravel()]
            self._solvers[key] = (
                BallUpperBound(self.kernel, points, max_work=60)
                if self.precise
                else FloatUpperBound(self.kernel, points)
            )
        return self._solvers[key]


class VertexBounds:
    """Bounds P from few points in float64, then from more points, then in ball arithmetic.

    Only a bound above `largest`, the best estimate so far of the maximum, goes on to the next
    stage. The points fill that `share` of the box, whose sides are `spans` length scales long.
    """

    def __init__(
        self, kernel: Kernel, points: Array, ridges: Array, spans: Array, share: float
    ) -> None:
        (n, d), box = points.shape, kernel.domain.box
        self.largest, self.point = 0.0, box.clip(points[0])
        kernel, points = with_ridges(kernel, points, ridges)
        self.points = points
        tree = self.tree = KDTree(kernel.search_coordinates(points))

        def stages(first: int, most: int, precise: bool) -> list[_Stage]:
            sizes = sorted({min(first * 4**step, most, n) for step in range(5)})
            # A patch holds a share of its points that leaves a margin on every side.
            counts = (1 if k == n else n / max(share, 1e-12) * (1 + d * d) / k for k in sizes)
            return [
                _Stage(kernel, points, box, tree, k, _patches(spans, count), precise)
                for k, count in zip(sizes, counts, strict=True)
            ]

        most = _MAX_FLOAT_POINTS if n <= MAX_POINTS_FOR_LOWER_BOUND else _MAX_FLOAT_POINTS // 4
        first = {1: 16, 2: 40}.get(d, 80)
        self._rounded = [] if kernel.entry_error_is_sampled else stages(first, most, False)
        self._precise = stages(first // 2, _MAX_BALL_POINTS, True)
        self._floor = 2 * np.sqrt(
            rounding_share(kernel, min(first, n), points.shape[1]) * kernel.variances(points[:1])[0]
        )
        self.insists_on_precision = not self._rounded
        self._blurred = False  # Whether float64's rounding spoils the bound at the best point.
        self.work = 0.0

    def least_work(self, count: int, enough: float) -> float:
        """What that many points cost if the first stage settles them all."""
        return self._stages(enough)[0].work(count)

    def __call__(self, Z: Array, inside: np.ndarray, enough: float, max_work: float) -> Array:
        """Bounds at Z, refined while above `enough`. Only a point `inside` can be the best."""
        upper = np.full(len(Z), np.inf)
        doubtful = np.arange(len(Z))
        done: list[_Stage] = []
        while len(doubtful) and (waiting := [s for s in self._stages(enough) if s not in done]):
            done.append(stage := waiting[0])
            if len(done) > 1 and self.work + stage.work(len(doubtful)) > max_work:
                continue
            self.work += stage.work(len(doubtful))
            upper[doubtful] = np.minimum(upper[doubtful], stage(Z[doubtful])[0])
            top = np.where(inside, upper, 0).argmax()
            if inside[top] and upper[top] > self.largest:
                upper[top] = min(upper[top], self.examine(Z[top]))
            doubtful = np.flatnonzero(upper > max(SLACK * self.largest, enough))
        return upper

    def examine(self, z: Array) -> float:
        """The sharpest quick bound at a point of the domain, which is taken to be P there."""
        best, blurred = np.inf, True
        if self._rounded:
            upper, rounding = self._rounded[-1](z[None])
            best, blurred = upper[0], rounding > 0.1
            self.work += self._rounded[-1].work(1)
        for stage in self._precise if blurred or self.insists_on_precision else ():
            if best > self.largest and stage.work(1) < (3 if stage.patches.max() == 1 else 0.1):
                self.work += stage.work(1)
                best = min(best, stage(z[None])[0][0])
        if self.largest < best < np.inf:
            self.largest, self.point, self._blurred = float(best), z.copy(), blurred
        return float(best)

    def _stages(self, enough: float) -> list[_Stage]:
        if not (self._blurred or self.insists_on_precision):
            return self._rounded
        hopeless = self._floor > max(self.largest, enough) / 2
        return self._precise if hopeless else self._rounded[:2] + self._precise


def _patches(spans: Array, count: float) -> np.ndarray:
    """How many along each axis make about that many, as near to cubes as they can be."""
    logs = np.sort(np.log(spans))[::-1]
    width = np.max((np.cumsum(logs) - math.log(count)) / np.arange(1, len(logs) + 1))
    return np.maximum(1, np.rint(spans / math.exp(width))).astype(np.int64)
