"""Guaranteed bounds on the power function, for designs of any size.

For any weights u, P(z)² ≤ q(u) = K(z, z) − 2u·k(z) + uᵀKu, with equality at u = K⁻¹k(z). So a
subset of the design gives an upper bound, but a lower bound needs every point. Steps in float64
allow for the worst case of their rounding, given the kernel's `entry_error`.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from scipy.spatial import KDTree

from boundcalc.empirical.interpolation import precise
from boundcalc.empirical.interpolation.interpolant import data_points, distinct_points
from boundcalc.empirical.interpolation.precise import PreciseFit, float_bounds
from boundcalc.empirical.interpolation.rounded import cholesky
from boundcalc.empirical.kernels.base import EPSILON, Array, Kernel, slices
from boundcalc.empirical.kernels.invariant import Canonicalised
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError, UndecidedError
from boundcalc.precision import working_precision

MAX_POINTS_FOR_LOWER_BOUND = 6000

_WINDOW = 200
_QUICK_WORK = 1.5


@dataclass(frozen=True)
class PowerBounds:
    """lower ≤ P(z) ≤ upper."""

    lower: float
    upper: float


class SubsetPower:
    """Upper bounds on the power function of every design that holds these points, in float64."""

    def __init__(self, kernel: Kernel, points: Array) -> None:
        self._kernel, self._points = kernel, points
        self._matrix = kernel.matrix(points, points)
        self._rounding = rounding_share(kernel, *points.shape)
        # Any weights give a bound. This shift keeps them short, and so the allowance small.
        shift = self._rounding * self._matrix.diagonal().max() or 1.0
        while (factor := cholesky(self._matrix, shift)) is None:
            if not shift < math.inf:
                raise InputError(f"the {kernel} is not finite on these points")
            shift *= 16
        self._factor = factor

    def __call__(self, Z: Array) -> tuple[Array, Array]:
        """The bounds, and the share of each one's square that only allows for rounding."""
        squares, allowances = np.empty((2, len(Z)))
        variances = self._kernel.variances(Z)
        largest = max(variances.max(initial=0), self._matrix.diagonal().max())
        for rows in slices(len(Z), max(256, 2**15 // len(self._points))):
            columns = self._kernel.matrix(Z[rows], self._points)
            weights = lapack.dpotrs(self._factor, columns.T, lower=1)[0].T
            squares[rows] = variances[rows] + np.vecdot(
                weights, weights @ self._matrix - 2 * columns
            )
            allowances[rows] = self._rounding * largest * (1 + np.abs(weights).sum(axis=1)) ** 2
        squares = np.maximum(squares, 0) + allowances + math.ulp(0.0)
        return np.sqrt(squares) * (1 + 2 * EPSILON), allowances / squares


def rounding_share(kernel: Kernel, n: int, d: int) -> float:
    """The error of q(u) on n points is at most this, times max K·(1 + Σ|u_i|)²."""
    return kernel.entry_error(d) + (n + 4) * EPSILON


def precise_upper(fit: PreciseFit, Z: Array) -> Array:
    """Upper bounds from ball arithmetic, or infinity where that is past the fit's limit on work."""
    try:
        return np.array([float_bounds(ball)[1] for ball in fit.power(Z, 1e-9)])
    except UndecidedError:
        return np.full(len(Z), np.inf)


def power_fit(kernel: Kernel, points: Array, max_work: float) -> PreciseFit:
    """A precise fit with no data, for its power function."""
    return PreciseFit(kernel, points, np.zeros(len(points)), max_work=max_work)


def nearby_power(
    kernel: Kernel, X: ArrayLike, Z: ArrayLike, neighbours: int | None = None
) -> Array:
    """An upper bound on P(z) for each row of Z, from the nearest points of a design of any size.

    Bounds that mostly allow for rounding are tightened in ball arithmetic, if that is quick.
    """
    points = distinct_points(kernel, data_points(kernel, X))
    Z = kernel.points(Z, d=points.shape[1])
    count = min(len(points), neighbours or min(100, 16 * points.shape[1]))
    tree = KDTree(kernel.orbit_labels(points))
    nearest = tree.query(kernel.orbit_labels(Z), k=count)[1].reshape(len(Z), count)
    bounds, rounding = np.empty((2, len(Z)))
    for row in slices(len(Z), 1):
        bounds[row], rounding[row] = SubsetPower(kernel, points[nearest[row.start]])(Z[row])
    blurred = np.flatnonzero(rounding > 0.01)
    for i in blurred:
        fit = power_fit(kernel, points[nearest[i]], 2 * _QUICK_WORK / len(blurred))
        bounds[i] = min(bounds[i], precise_upper(fit, Z[i : i + 1])[0])
    return bounds


def power_bounds(
    kernel: Kernel,
    X: ArrayLike,
    z: ArrayLike,
    *,
    ratio: float = 1.1,
    max_work: float = precise.MAX_WORK,
) -> PowerBounds:
    """A guaranteed bracket on P at the one point z, refined until upper ≤ ratio·lower.

    Past `max_work` (roughly seconds) it stays wider. Past 6,000 points its lower end is 0.
    """
    points = distinct_points(kernel, data_points(kernel, X))
    z = kernel.points(z, d=points.shape[1])
    if len(z) != 1:
        raise InputError(f"expected one point, not {len(z)}")
    if (points == z).all(axis=1).any():
        return PowerBounds(0.0, 0.0)
    if isinstance(kernel, Canonicalised):
        kernel = kernel.base
    with suppress(UndecidedError):
        return _by_balls(kernel, points, z, min(max_work, _QUICK_WORK / 3))
    lower, upper = 0.0, float(nearby_power(kernel, points, z, 100)[0])
    if len(points) > MAX_POINTS_FOR_LOWER_BOUND:
        return PowerBounds(lower, upper)
    upper = min(upper, float(SubsetPower(kernel, points)(z)[0][0]))
    lower = _lower_by_shift(kernel, points, z)
    if upper > ratio * lower and isinstance(kernel, Matern):
        lower = max(lower, _lower_by_minorants(kernel, points, z, upper / ratio))
    if upper > ratio * lower and points.shape[1] == 1:
        lower = max(lower, _lower_by_window(kernel, points, z, max_work))
    if upper > ratio * lower:
        with suppress(UndecidedError):
            return _by_balls(kernel, points, z, max_work)
    return PowerBounds(lower, upper)


def _by_balls(kernel: Kernel, points: Array, z: Array, max_work: float) -> PowerBounds:
    return PowerBounds(*float_bounds(power_fit(kernel, points, max_work).power(z, EPSILON)[0]))


def _lower_by_shift(kernel: Kernel, points: Array, z: Array) -> float:
    """The last pivot of the matrix on the points and z, less a shift that outweighs all rounding.

    The computed factor has LLᵀ = K − δI + E, with |E_ij| ≤ γ_{n+1}·max K (Higham, Accuracy and
    Stability of Numerical Algorithms, Theorem 10.3). So K ⪰ LLᵀ once δ ≥ ‖E‖, and Schur
    complements keep that order.
    """
    joined = np.vstack([points, z])
    shift = len(joined) * rounding_share(kernel, *joined.shape) * kernel.variances(joined).max()
    factor = cholesky(kernel.matrix(joined, joined), -shift)
    return 0.0 if factor is None else float(factor[-1, -1])


def _lower_by_minorants(kernel: Matern, points: Array, z: Array, goal: float) -> float:
    """K ⪰ c·K' gives P ≥ √c·P', and a shorter length scale makes K' far better conditioned."""
    best, shrink = 0.0, Fraction(2)
    spacing = len(points) ** (-1 / points.shape[1])
    while best < goal and kernel.scale / shrink > spacing:
        with working_precision(64):
            factor, shorter = kernel.minorant(shrink)
            lower = float_bounds(factor.sqrt() * _lower_by_shift(shorter, points, z))[0]
        if lower < best:
            break
        best, shrink = lower, 2 * shrink
    return best


def _lower_by_window(kernel: Kernel, points: Array, z: Array, max_work: float) -> float:
    """P² ≥ q(u) − |r|²/λ, for weights u on nearby points and their residual r on all points.

    On a line, nearby points screen off the others so well that r is vanishingly small.
    """
    with working_precision(64):
        floor = kernel.eigenvalue_floor(points)
    if floor is None or 4e-6 * kernel.ball_cost(1) * _WINDOW * len(points) > max_work:
        return 0.0
    points = np.sort(points, axis=0)
    place = int(np.searchsorted(points[:, 0], z[0, 0]))
    window = slice(max(0, place - _WINDOW // 2), min(len(points), place + _WINDOW // 2))
    with working_precision(128 - precise.binary_digits(floor)):
        near = kernel.ball_matrix(points[window], z)
        weights = kernel.ball_matrix(points[window]).solve(near, algorithm="approx").mid()
        residual = (
            kernel.ball_matrix(points, z) - kernel.ball_matrix(points, points[window]) * weights
        )
        near += arb_mat([[entry] for entry in residual.entries()[window]])
        square: arb = (kernel.ball_matrix(z) - weights.transpose() * near)[0, 0]
        square -= precise.length_above(residual) ** 2 / floor
        return float_bounds(square.sqrt())[0] if square > 0 else 0.0
