"""Guaranteed bounds on the power function, for designs of any size.

A subset of the design gives an upper bound, but a lower bound needs every point. Steps in float64
allow for the worst case of their rounding, given the kernel's `entry_error`.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from boundcalc.empirical.arguments import whole
from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.interpolation.ball_system import float_bounds
from boundcalc.empirical.interpolation.data_points import distinct_points
from boundcalc.empirical.interpolation.lower_bounds import lower_by_window, lower_in_float
from boundcalc.empirical.interpolation.precise import MAX_WORK, PreciseFit
from boundcalc.empirical.interpolation.upper_bounds import BallUpperBound, FloatUpperBound
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.errors import InputError, UndecidedError

MAX_POINTS_FOR_LOWER_BOUND = 6000

_QUICK_WORK = 1.5


@dataclass(frozen=True)
class PowerBounds:
    """lower ≤ P(z) ≤ upper."""

    lower: float
    upper: float


def nearby_power(
    kernel: Kernel, X: ArrayLike, Z: ArrayLike, neighbours: int | None = None
) -> Array:
    """An upper bound on P(z) for each row of Z, from the nearest points of a design of any size.

    Bounds that mostly allow for rounding are tightened in ball arithmetic, if that is quick.
    """
    points = distinct_points(kernel, X)
    Z = kernel.points(Z, d=points.shape[1])
    usual = min(100, 16 * points.shape[1])
    count = min(
        len(points),
        whole(neighbours or usual, "the number of neighbours", 1, MAX_POINTS_FOR_LOWER_BOUND),
    )
    tree = KDTree(kernel.search_coordinates(points))
    nearest = tree.query(kernel.search_coordinates(Z), k=count)[1].reshape(len(Z), count)
    bounds, rounding = np.full((2, len(Z)), np.inf)
    for row in [] if kernel.entry_error_is_sampled else slices(len(Z), 1):
        bounds[row], rounding[row] = FloatUpperBound(kernel, points[nearest[row.start]])(Z[row])
    blurred = np.flatnonzero(rounding > 0.01)
    for i in blurred:
        work = 2 * _QUICK_WORK / (len(blurred) if bounds[i] < np.inf else 1)
        upper, _ = BallUpperBound(kernel, points[nearest[i]], work)(Z[i : i + 1])
        bounds[i] = min(bounds[i], upper[0])
    return bounds


def power_bounds(
    kernel: Kernel,
    X: ArrayLike,
    z: ArrayLike,
    *,
    ratio: float = 1.1,
    max_work: float = MAX_WORK,
) -> PowerBounds:
    """A guaranteed bracket on P at the one point z, refined until upper ≤ ratio·lower.

    Past `max_work` (roughly seconds) it stays wider. Past 6,000 points its lower end is 0.
    """
    points = distinct_points(kernel, X)
    z = kernel.points(z, d=points.shape[1])
    if len(z) != 1:
        raise InputError(f"expected one point, not {len(z)}")
    if (points == z).all(axis=1).any():
        return PowerBounds(0.0, 0.0)
    kernel = kernel.plain
    with suppress(UndecidedError):
        return _by_balls(kernel, points, z, min(max_work, _QUICK_WORK / 3))
    lower, upper = 0.0, float(nearby_power(kernel, points, z, 100)[0])
    if len(points) > MAX_POINTS_FOR_LOWER_BOUND:
        return PowerBounds(lower, upper)
    close = min(ratio, 1.005)  # The next two steps are quick, so they are asked for more.
    if not kernel.entry_error_is_sampled:
        upper = min(upper, float(FloatUpperBound(kernel, points)(z)[0][0]))
        lower = lower_in_float(kernel, points, z, upper / close)
    if upper > close * lower and points.shape[1] == 1:
        lower = max(lower, lower_by_window(kernel, points, z, max_work))
    if upper > ratio * lower:
        with suppress(UndecidedError):
            return _by_balls(kernel, points, z, max_work)
    return PowerBounds(lower, upper)


def _by_balls(kernel: Kernel, points: Array, z: Array, max_work: float) -> PowerBounds:
    (ball,) = PreciseFit(kernel, points, np.zeros(len(points)), max_work=max_work).power(z, EPSILON)
    return PowerBounds(*float_bounds(ball))
