"""Lower bounds on the power function at one point z, which need every point of the design.

For weights u, q(u) = K(z, z) − 2u·k(z) + uᵀKu, and λ is a lower bound on the eigenvalues of K.
"""

import math
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.interpolation.ball_system import float_bounds, length_above
from boundcalc.empirical.interpolation.cholesky import PanelCholesky, cholesky, cholesky_solve
from boundcalc.empirical.interpolation.upper_bounds import LEAST_SIZE, rounding_share
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.numeric.digits import binary_exponent
from boundcalc.runtime.precision import working_precision

_WINDOW = 200


def lower_in_float(kernel: Kernel, points: Array, z: Array, goal: float) -> float:
    """The best lower bound from the kernel itself, then from Matérn kernels of shorter scale.

    K ⪰ c·K' gives P ≥ √c·P', and eigenvalues of K at least c times those of K', which is far
    better conditioned.
    """
    best, floor, shrink = 0.0, 0.0, Fraction(1)
    shorter, factor = kernel, 1.0
    while True:
        pivot, smallest = _shifted_pivot(shorter, points, z)
        lower = pivot * math.sqrt(factor) * (1 - 2 * EPSILON)
        if smallest and not floor and lower < goal:
            floor = factor * smallest
            best = _lower_by_residual(kernel, points, z, floor)
        spent = 0 < lower < best
        best, shrink = max(best, lower), 2 * shrink
        if best >= goal or spent or not (form := kernel.stretched(z.size)):
            return best
        sides = zip(kernel.domain.box.sides(z.size), form.scales, strict=True)
        span = max(side / scale for side, scale in sides)
        if form.radial.scale / span / shrink < len(points) ** (-1 / z.size) / 4:
            return best
        with working_precision(64):
            if not (minorant := kernel.minorant(shrink)):
                return best
            factor, shorter = float_bounds(minorant[0])[0], minorant[1]


def _shifted_pivot(kernel: Kernel, points: Array, z: Array) -> tuple[float, float]:
    """Lower bounds on P(z) and on the eigenvalues, from the matrix on the points and z, less 2δ.

    The computed factor has LLᵀ = K − 2δI + E, with |E_ij| ≤ γ_{n+1}·max K (Higham, Accuracy and
    Stability of Numerical Algorithms, Theorem 10.3). So K ⪰ LLᵀ + δI once δ ≥ ‖E‖, and Schur
    complements keep that order.
    """
    joined = np.vstack([points, z])
    largest = kernel.variances(joined).max(initial=LEAST_SIZE)
    delta = len(joined) * rounding_share(kernel, *joined.shape) * largest
    factor = PanelCholesky.of(kernel, joined, -2 * delta)
    return (0.0, 0.0) if factor is None else (float(factor.pivots[-1]), float(delta))


def _lower_by_residual(kernel: Kernel, points: Array, z: Array, floor: float) -> float:
    """P² ≥ q(u) − |r|²/λ, for the computed weights u and their residual r = k − Ku."""
    joined = np.vstack([points, z])
    matrix = kernel.matrix(joined, joined)
    if (factor := cholesky(matrix[:-1, :-1])) is None:
        return 0.0
    weights = np.append(-cholesky_solve(factor, matrix[:-1, -1]), 1)
    residual = np.array([math.fsum((row * weights).tolist()) for row in matrix])
    total = np.abs(weights).sum()
    doubt = (kernel.entry_error(z.size) + EPSILON) * matrix.max(initial=LEAST_SIZE) * total
    square = math.fsum(weights * residual) - 2 * doubt * total
    square -= 1.001 * np.sum(((np.abs(residual[:-1]) + doubt) / math.sqrt(floor)) ** 2)
    return math.sqrt(max(square, 0)) * (1 - 2 * EPSILON)


def lower_by_window(kernel: Kernel, points: Array, z: Array, max_work: float) -> float:
    """P² ≥ q(u) − |r|²/λ, for weights u on nearby points and their residual r on all points.

    On a line, with a Matérn kernel of half-integer smoothness, nearby points screen off the others
    so well that r is vanishingly small.
    """
    with working_precision(64):
        floor = kernel.floor(points) if kernel.floor else None
    if floor is None or kernel.ball_cost(1) > 1 or 4e-6 * _WINDOW * len(points) > max_work:
        return 0.0
    points = np.sort(points, axis=0)
    place = int(np.searchsorted(points[:, 0], z[0, 0]))
    window = slice(max(0, place - _WINDOW // 2), min(len(points), place + _WINDOW // 2))
    with working_precision(128 - binary_exponent(floor)):
        near = kernel.ball_matrix(points[window], z)
        weights = kernel.ball_matrix(points[window]).solve(near, algorithm="approx").mid()
        residual = (
            kernel.ball_matrix(points, z) - kernel.ball_matrix(points, points[window]) * weights
        )
        near += arb_mat([[entry] for entry in residual.entries()[window]])
        square: arb = (kernel.ball_matrix(z) - weights.transpose() * near)[0, 0]
        square -= length_above(residual) ** 2 / floor
        return float_bounds(square.sqrt())[0] if square > 0 else 0.0
