"""A ridge as part of the kernel, so that every bound on the power function covers noisy data."""

from dataclasses import dataclass

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.base import (
    EPSILON,
    BallFunction,
    BallPoint,
    Kernel,
    WrappingKernel,
)
from boundcalc.empirical.kernels.capabilities import Floor
from boundcalc.errors import InputError


@dataclass(frozen=True, eq=False)
class Ridged(WrappingKernel):
    """K(x, y) + ρ_i·[i = j], on points (x, i) and (y, j), where i numbers the data from 1.

    A query has i = 0 and ρ_0 = 0. There the squared power function is K(x, x) − kᵀ(A + diag ρ)⁻¹k,
    a Gaussian process's posterior variance.
    """

    ridges: Array

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def description(self) -> str:
        return self.base.description

    def check_domain(self, X: Array) -> None:
        self.base.check_domain(X[:, :-1])

    def search_coordinates(self, X: Array) -> Array:
        return self.base.search_coordinates(X[:, :-1])

    def matrix(self, X: Array, Y: Array) -> Array:
        matrix = self.base.matrix(X[:, :-1], Y[:, :-1])
        if X[:, -1].any() and Y[:, -1].any():
            rows, columns = np.nonzero(np.equal.outer(X[:, -1], Y[:, -1]))
            matrix[rows, columns] += self._ridges_at(X)[rows]
        return matrix

    def variances(self, X: Array) -> Array:
        return self.base.variances(X[:, :-1]) + self._ridges_at(X)

    def ball_function(self, d: int) -> BallFunction:
        plain, ridges = self.base.ball_function(d - 1), self.ridges.tolist()

        def entry(x: BallPoint, y: BallPoint) -> arb:
            value = plain(x[:-1], y[:-1])
            return value + ridges[int(float(x[-1]))] if x[-1] == y[-1] else value

        return entry

    @property
    def floor(self) -> Floor | None:
        least = float(self.ridges[1:].min())
        return (lambda X: arb(least)) if least else None

    def ball_cost(self, d: int) -> int:
        return self.base.ball_cost(d - 1)

    def entry_error(self, d: int) -> float:
        return self.base.entry_error(d - 1) + EPSILON

    def _ridges_at(self, X: Array) -> Array:
        return self.ridges[X[:, -1].astype(np.intp)]


def read_ridges(ridge: ArrayLike, n: int) -> Array:
    """One for each of n points."""
    try:
        ridges = np.broadcast_to(np.asarray(ridge, dtype=float), n)
    except (TypeError, ValueError):
        raise InputError("the ridge must be one number, or one for each point") from None
    if not ((ridges >= 0) & (ridges <= 1e100)).all():
        raise InputError("the ridge must be from 0 to 1e100")
    return ridges


def with_ridges(kernel: Kernel, X: Array, ridges: Array) -> tuple[Kernel, Array]:
    """The kernel and the points whose power function is that of the fit with these ridges."""
    if not ridges.any():
        return kernel, X
    return Ridged(kernel, np.append(0.0, ridges)), np.column_stack([X, 1 + np.arange(len(X))])


def as_queries(Z: Array, points: Array) -> Array:
    """Z, to go with the points that `with_ridges` returned."""
    return Z if Z.shape[1] == points.shape[1] else np.column_stack([Z, np.zeros(len(Z))])
