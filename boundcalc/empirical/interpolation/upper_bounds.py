"""Upper bounds on the power function of every design that holds some given points.

For any weights u, P(z)² ≤ q(u) = K(z, z) − 2u·k(z) + uᵀKu. Both solvers answer with the bounds, and
the share of each one's square that only allows for rounding.
"""

import math

import numpy as np

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.interpolation.ball_system import float_bounds
from boundcalc.empirical.interpolation.cholesky import cholesky, cholesky_solve
from boundcalc.empirical.interpolation.precise import PreciseFit
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.errors import InputError, UndecidedError

# Rounding is allowed for as if K were at least this large, which covers underflow too.
LEAST_SIZE = 1e-280


class FloatUpperBound:
    """In float64, allowing for the worst case of its rounding."""

    def __init__(self, kernel: Kernel, points: Array) -> None:
        self._kernel, self._points = kernel, points
        self._matrix = kernel.matrix(points, points)
        self._rounding = rounding_share(kernel, *points.shape)
        # Any weights give a bound. This shift keeps them short, and so the allowance small.
        shift = self._rounding * max(self._matrix.diagonal().max(), LEAST_SIZE)
        while (factor := cholesky(self._matrix, shift)) is None:
            if not shift < math.inf:
                raise InputError(f"the {kernel} is not finite on these points")
            shift *= 16
        self._factor = factor

    def __call__(self, Z: Array) -> tuple[Array, Array]:
        squares, allowances = np.empty((2, len(Z)))
        variances = self._kernel.variances(Z)
        largest = variances.max(initial=LEAST_SIZE)
        for rows in slices(len(Z), max(256, 2**15 // len(self._points))):
            columns = self._kernel.matrix(Z[rows], self._points)
            squares[rows], allowances[rows] = self._squares(variances[rows], columns, 1, largest)
        return np.sqrt(squares) * (1 + 2 * EPSILON), allowances / squares

    def combination(self, stencils: list[Array], c: Array, own: Array, own_error: float) -> Array:
        """Bounds on the distance from Σ c_j K(·, z_j) to the span, for z_j in `stencils[j]`.

        `own` is the kernel's matrix on the z_j: cᵀ·own·c serves every row, within `own_error`.
        """
        terms = (
            c_j * self._kernel.matrix(Z, self._points) for c_j, Z in zip(c, stencils, strict=True)
        )
        mass = np.abs(c).sum()
        columns, variance = sum(terms, np.zeros(1)), c @ own @ c + own_error
        squares, allowances = self._squares(variance, columns, mass, own.max())
        # The sums over j round too, by less than the allowance itself.
        return np.sqrt(squares + allowances) * (1 + 2 * EPSILON)

    def _squares(
        self, variances: Array, columns: Array, mass: float, largest: float
    ) -> tuple[Array, Array]:
        weights = cholesky_solve(self._factor, columns.T).T
        squares = variances + np.vecdot(weights, weights @ self._matrix - 2 * columns)
        size = self._rounding * max(largest, self._matrix.diagonal().max())
        allowances = size * (mass + np.abs(weights).sum(axis=1)) ** 2
        return np.maximum(squares, 0) + allowances, allowances


class BallUpperBound:
    """In ball arithmetic. The bounds are infinite where that is past `max_work`."""

    def __init__(self, kernel: Kernel, points: Array, max_work: float) -> None:
        self.fit = PreciseFit(kernel, points, np.zeros(len(points)), max_work=max_work)

    def __call__(self, Z: Array) -> tuple[Array, Array]:
        upper, rounding = np.zeros((2, len(Z)))
        new = ~(Z[:, None] == self.fit.X).all(axis=2).any(axis=1)
        try:
            if new.any():
                upper[new] = [float_bounds(ball)[1] for ball in self.fit.power(Z[new], 1e-6)]
        except UndecidedError:
            upper[new] = np.inf
        return upper, rounding


def rounding_share(kernel: Kernel, n: int, d: int) -> float:
    """The error of q(u) on n points is at most this, times max K·(1 + Σ|u_i|)²."""
    return kernel.entry_error(d) + (n + 4) * EPSILON
