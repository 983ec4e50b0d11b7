"""Few points on a line for the Gaussian: Chebyshev's, pulled towards equal spacing."""

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial

import numpy as np
from scipy.special import gammaln

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.certification.cells import is_within
from boundcalc.empirical.interpolation.worst_case import PowerAbove
from boundcalc.empirical.kernels.classical import Gaussian

_MOST_FACTORS = 4_000_000


def chebyshev_like(length: Fraction, target: float, budget: float) -> Array | None:
    """Points of [0, 1], which is `length` length scales long, certified to have P ≤ target."""
    depth = math.log(1 / target)
    window = 2 * math.ceil(2 * depth) + 8

    def nodes(q: int, pull: float) -> Array:
        alpha = 1 / math.cosh(min(pull * depth / q, 5))
        zeros = np.sin(np.pi * (2 * np.arange(q) + 1 - q) / (2 * q))
        return (1 + np.arcsin(alpha * zeros) / np.arcsin(alpha)) / 2

    def fewest(estimate: Callable[[Array], float], sizes: range) -> Array:
        @cache
        def best(q: int) -> tuple[float, float]:
            return min((estimate(nodes(q, pull)), pull) for pull in (0.6, 0.9, 1.3, 1.8))

        q = sizes[min(bisect_left(sizes, -target, key=lambda q: -best(q)[0]), len(sizes) - 1)]
        return nodes(q, best(q)[1])

    bound = partial(_by_neighbours, float(length), window)
    most = int(min(length * (3 * math.sqrt(depth) + 1) + window, _MOST_FACTORS // window))
    if bound(axis := fewest(partial(bound, cells=48), range(1, most + 1))) > target:
        return None
    # The power function itself saves a tenth of the points, but is dear where float64 loses it.
    if target < 1e-12 or length < 1e-9 or len(axis) > (330 if target >= 1e-6 else 36):
        return axis
    kernel = Gaussian(1 / length)

    def power(margin: float, x: Array) -> float:
        tried = np.append(0, nodes(3 * len(x), 0.6)[: 2 * len(x)])
        return margin * float(PowerAbove(kernel, x[:, None])(tried[:, None]).max())

    for margin in (1.1, 1.5):
        fewer = fewest(partial(power, margin), range(1 + len(axis) // 2, len(axis) + 1))
        if len(fewer) < len(axis) and is_within(kernel, fewer[:, None], target, budget / 2)[0]:
            return fewer
    return axis


def _by_neighbours(length: float, window: int, x: Array, cells: int | None = None) -> float:
    """A bound on P in every gap of the points x, or in a sample of so many `cells`.

    By U4, P ≤ |W|/√k! for any k of the points. In a gap, log|W| is concave, so it lies below its
    tangent at the middle.
    """
    q, edges = len(x), np.concatenate([[0], x, [1]])
    gaps = np.arange(q + 1) if cells is None else np.geomspace(1, q / 2 + 1, cells).astype(int) - 1
    middles, window = (edges[gaps] + edges[gaps + 1]) / 2, min(window, q)
    reach = np.maximum(middles - edges[gaps], edges[gaps + 1] - middles)[:, None]
    near = np.clip(gaps - window // 2, 0, q - window)[:, None] + np.arange(window)
    steps = middles[:, None] - x[near]
    steps = np.take_along_axis(steps, np.abs(steps).argsort(axis=1), axis=1)
    logs = np.log(length * np.abs(steps)).cumsum(axis=1) + np.abs((reach / steps).cumsum(axis=1))
    logs -= gammaln(np.arange(window) + 2) / 2
    # The last term is far more than the rounding of a thousand logarithms and their sums.
    return math.exp(min(logs.min(axis=1).max() + 1e-6, 1))
