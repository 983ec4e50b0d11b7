"""How much of the second derivatives of K(·, x) the points leave unexplained.

P(x) is the length of r(x), the part of K(·, x) orthogonal to the points' functions. So linear
interpolation errs by ‖∂²r‖ and not by ‖∂²K(·, x)‖, which for a very smooth kernel is far more.
‖∂_a²r‖ is again a distance to a subspace, and so is bounded by its values on a coarse grid.
"""

import math

import numpy as np

from boundcalc.empirical.arrays import Array, slices, tensor
from boundcalc.empirical.certification.hull import Hull
from boundcalc.empirical.interpolation.upper_bounds import FloatUpperBound
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.ridged import as_queries, with_ridges
from boundcalc.empirical.kernels.scaled import Scaled

MAX_POINTS = 1000

_STEP = 1 / 64  # Of the second differences, in length scales.
_SECOND_DIFFERENCE = np.array([1.0, -2.0, 1.0])
_MARGIN = 1.0001  # Far more than the rounding of the few sums and roots below.


def residual_curvatures(kernel: Kernel, points: Array, ridges: Array, most: int) -> Array | None:
    """A bound on ‖∂_a²r‖ over the box for each axis a, with the box's sides as units.

    Each comes from a grid of about `most` points at most. It is None unless the kernel is C⁸.
    """
    n, d = points.shape
    smooth = kernel.max_nu is None or kernel.max_nu >= 8
    is_cheap = n <= MAX_POINTS and 2**d <= most
    if not (kernel.stretched(d) and smooth and is_cheap) or kernel.entry_error_is_sampled:
        return None
    scaled = kernel if isinstance(kernel, Scaled) else Scaled(kernel)  # Accurate off the box too.
    box, hull = scaled.domain.box, Hull(scaled, d)
    spans, scales = hull.spans, np.array(scaled.scales(d), dtype=float)
    # With m = E σ⁸, ‖∂_a⁴K(·, x)‖² = 105m and ‖∂_a²∂_b²K(·, x)‖² = 9m.
    fourth = math.sqrt(scaled.variance * scaled.shape.even_moment(4, d))
    fit, data = with_ridges(scaled, points, ridges)
    solver = FloatUpperBound(fit, data)

    line = np.outer([-1, 0, 1], np.eye(d)[0]) * scales * _STEP
    own = scaled.matrix(line, line)  # The same along every axis.

    def on_grid(axis: int, counts: Array) -> float:
        Z = box.from_unit(tensor(np.arange(count + 1) / count for count in counts))
        steps = np.outer([-1, 0, 1], np.eye(d)[axis]) * scales * _STEP
        largest = []
        for rows in slices(len(Z), 4096):
            stencils = [as_queries(Z[rows] + step, data) for step in steps]
            found = solver.combination(stencils, _SECOND_DIFFERENCE, own, own_error)
            largest.append(found.max())
        return float(np.max(largest)) / _STEP**2  # Unlike max, this keeps a NaN.

    # Rounding moves the second difference by 4·moved, on the line of `own` and at each stencil.
    moved = hull.rounding_error(_STEP)
    length = _STEP**2 * math.sqrt(3 * scaled.variance * scaled.shape.even_moment(2, d))
    own_error = 16 * moved * (length + 8 * moved) * _MARGIN
    bounds = []
    for axis in range(d):
        bends = fourth * np.where(np.arange(d) == axis, math.sqrt(105), 3) * spans**2 / 8
        counts = np.ones(d)
        at_corners = on_grid(axis, counts)
        while (bends / counts**2).sum() > at_corners / 3 and (counts + 1).prod() < most:
            counts[(bends / counts**2).argmax()] += 1
        truncation = fourth * math.sqrt(105) * _STEP**2 / 12
        between = (bends / counts**2).sum()
        bounds.append(on_grid(axis, counts) + between + truncation + 4 * moved / _STEP**2)
    return np.array(bounds) * spans**2 * _MARGIN
