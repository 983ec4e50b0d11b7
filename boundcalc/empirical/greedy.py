"""Power-greedy points: each is the candidate where the power function of the others is largest."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import blas

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.interpolation.data_points import data_points, first_of_each
from boundcalc.empirical.interpolation.gaussian_features import (
    GaussianFeatures,
    gaussian_features,
)
from boundcalc.empirical.interpolation.newton import NewtonBasis, newton_work
from boundcalc.empirical.interpolation.precise import MAX_BITS, MAX_WORK
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import InputError, UndecidedError
from boundcalc.runtime.precision import working_precision

Indices = NDArray[np.intp]

MAX_BASIS_ENTRIES = 2**29
_SHORTLIST = 1024
# A squared power this many times its rounding error still ranks the candidates.
_RESOLVED = 1000


def power_greedy(
    kernel: Kernel,
    candidates: ArrayLike,
    n: int,
    progress: Progress | None = None,
) -> Indices:
    """The rows of `candidates` that power-greedy selection picks, in order. Ties go to the first.

    Once the power function sinks into float64's rounding, the choice goes on at higher precision.
    `progress(done, total)` hears how many points are chosen.
    """
    points = data_points(kernel, candidates)
    distinct = first_of_each(kernel, points)
    if not isinstance(n, int | np.integer) or not 0 <= n <= len(distinct):
        raise InputError(f"cannot choose {n} points from {len(distinct):,} distinct candidates")
    return distinct[_Selection(kernel, points[distinct], 0, n, 0.0, progress).run()]


def further_points(
    kernel: Kernel,
    given: Array,
    candidates: Array,
    n: int,
    until: float = 0.0,
    progress: Progress | None = None,
) -> Array:
    """Up to n candidates to follow the `given` points: fewer once P ≤ `until` at all the others."""
    points = data_points(kernel, np.vstack([given, candidates]))
    distinct = first_of_each(kernel, points)
    known, points = int((distinct < len(given)).sum()), points[distinct]
    n = min(n, len(points) - known)
    return points[_Selection(kernel, points, known, n, until**2, progress).run()]


@dataclass
class _Selection:
    """Of n points after the first `known`, or of fewer if P² falls to `enough` at all of them."""

    kernel: Kernel
    points: Array
    known: int
    n: int
    enough: float
    progress: Progress | None
    chosen: list[int] = field(default_factory=list)

    def run(self) -> list[int]:
        kernel, points, size = self.kernel, self.points, self.known + self.n
        if size * len(points) > MAX_BASIS_ENTRIES:
            raise InputError(
                f"{size:,} points times {len(points):,} candidates is past the limit of "
                f"{MAX_BASIS_ENTRIES:,}"
            )
        bits, is_done = 256, self._in_float()
        if not is_done and (features := gaussian_features(kernel, points, size)):
            knows_all = all(features.add(features.best(self.known)) for _ in range(self.known))
            is_done = knows_all and self._go_on(features)
        while not is_done:
            if bits > MAX_BITS or newton_work(kernel, points, size, bits) > MAX_WORK:
                raise UndecidedError(
                    f"after {self.known + len(self.chosen):,} points the power function of the "
                    f"{kernel} is too small to rank the candidates, and more precision is past the "
                    "limit on work; use fewer points or candidates, a shorter length scale or a "
                    "rougher kernel"
                )
            with working_precision(bits):
                basis = NewtonBasis(kernel, points, size)
                while self.known and basis.add(basis.best(self.known)):
                    pass
                is_done = self._go_on(basis)
            bits *= 2
        return self.chosen

    def _take(self, indices: list[int]) -> None:
        self.chosen += indices
        if self.progress and indices:
            self.progress(len(self.chosen), self.n)

    def _in_float(self) -> bool:
        """Pivoted Cholesky factorisation, in rounds. False if this precision is spent too soon.

        The power function only falls. So while the best of a shortlist stays above what the others
        had at the start of the round, it is the best of all, and they can wait for one product.
        """
        kernel, points = self.kernel, self.points
        squares = kernel.variances(points)
        noise = _RESOLVED * kernel.entry_error(points.shape[1]) * squares.max()
        # Row j holds Newton basis function j at every candidate.
        basis, done = np.empty((self.known + self.n, len(points))), 0
        while len(self.chosen) < self.n:
            is_known = squares[: self.known].max(initial=0) > noise
            least = noise if is_known else max(noise, self.enough)
            if not squares.max() > least:
                return self.enough >= noise
            shortlist, bar = _shortlist(squares[: self.known] if is_known else squares)
            picks, factor = _choose_from(
                kernel, points[shortlist], basis[:done, shortlist], squares[shortlist],
                max(bar, least), self.known if is_known else self.n - len(self.chosen),
            )  # fmt: skip
            new = shortlist[picks]
            rows = basis[done : done + len(new)]
            rows[:] = kernel.matrix(points[new], points)
            if done:
                blas.dgemm(-1, basis[:done].T, basis[:done, new], 1, rows.T, overwrite_c=1)
            blas.dtrsm(1, factor, rows.T, side=1, overwrite_b=1)
            squares -= np.einsum("ij,ij->j", rows, rows)
            squares[new], done = -np.inf, done + len(new)
            self._take([] if is_known else new.tolist())
        return True

    def _go_on(self, basis: NewtonBasis | GaussianFeatures) -> bool:
        """Go on from the points that are chosen. False if this precision too is spent."""
        if not all(basis.add(index) for index in self.chosen):
            return False
        while len(self.chosen) < self.n:
            best = basis.best()
            if self.enough and basis.squared_power[best] <= self.enough:
                break
            if not basis.add(best):
                return False
            self._take([best])
        return True


def _shortlist(squares: Array) -> tuple[Indices, float]:
    """The best candidates, and a value that none of the others exceeds."""
    if len(squares) <= _SHORTLIST:
        return np.arange(len(squares)), -np.inf
    bar = np.partition(squares, -_SHORTLIST)[-_SHORTLIST]
    listed = squares > bar
    listed[squares.argmax()] = True
    return np.flatnonzero(listed), bar


def _choose_from(
    kernel: Kernel, points: Array, earlier: Array, squares: Array, bar: float, most: int
) -> tuple[list[int], Array]:
    """Greedy picks while they stay above the bar, and their upper triangular factor."""
    most = min(most, len(points))
    earlier = np.ascontiguousarray(earlier)
    basis = np.empty((most, len(points)))
    picks: list[int] = []
    for j in range(most):
        best = int(squares.argmax())
        if picks and not squares[best] > bar:
            break
        row = kernel.matrix(points[best : best + 1], points)[0]
        row -= earlier[:, best] @ earlier + basis[:j, best] @ basis[:j]
        basis[j] = row / np.sqrt(squares[best])
        squares -= basis[j] ** 2
        squares[best] = -np.inf
        picks.append(best)
    return picks, basis[: len(picks), picks]
