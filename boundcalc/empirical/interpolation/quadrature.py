"""L² errors on the unit cube, by randomised Sobol points, each with an estimate of its error."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.arguments import whole
from boundcalc.empirical.arrays import MAX_COORDINATES, Array
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.sampling.trials import generator
from boundcalc.errors import InputError, UndecidedError

PointFunction = Callable[[Array], ArrayLike]

REPLICATES = 8


@dataclass(frozen=True)
class IntegralEstimate:
    """An integral, and its standard error plus what rounding may have left. Neither is a bound."""

    value: float
    error: float


def squared_l2_error(
    s: Interpolant,
    f: PointFunction,
    *,
    density: PointFunction | None = None,
    nodes: int = 2**14,
    seed: int = 0,
) -> IntegralEstimate:
    """∫ (f − s)² ρ, where f and the density ρ (1 by default) map rows of points to values."""
    return _mean_square(partial(_residuals, s, f), s.X.shape[1], density, nodes, seed)


def l2_error(
    s: Interpolant,
    f: PointFunction,
    *,
    density: PointFunction | None = None,
    nodes: int = 2**14,
    seed: int = 0,
) -> IntegralEstimate:
    """‖f − s‖ in L²(ρ). The paper's bounds are on its square."""
    return _mean_square(partial(_residuals, s, f), s.X.shape[1], density, nodes, seed, root=True)


def _residuals(s: Interpolant, f: PointFunction, Z: Array) -> tuple[Array, Array]:
    values, errors = s.values_and_errors(Z)
    return values_at(f, Z) - values, errors


def mean_squared_power(
    s: Interpolant, *, density: PointFunction | None = None, nodes: int = 2**12, seed: int = 0
) -> IntegralEstimate:
    """∫ P² ρ. Times ‖f‖², it bounds the squared L² error of every f."""
    return _mean_square(s.power_and_errors, s.X.shape[1], density, nodes, seed)


def _mean_square(
    function: Callable[[Array], tuple[Array, Array]],
    d: int,
    density: PointFunction | None,
    nodes: int,
    seed: int,
    root: bool = False,
) -> IntegralEstimate:
    """The mean over independent scramblings, whose spread gives the standard error.

    `function` gives values and their rounding errors.
    """
    nodes = whole(nodes, "the number of nodes", 2 * REPLICATES, MAX_COORDINATES // d)
    Z = np.vstack(sobol_replicates(d, nodes // REPLICATES, REPLICATES, seed))
    (values, errors), weights = function(Z), density_at(density, Z)
    # In units of the largest, so that no square leaves the range of floats before its root.
    unit = float(max(np.abs(values).max(), errors.max())) or 1.0
    values, errors = values / unit, errors / unit
    mean, spread = replicate_mean(values**2 * weights)
    rounding = np.mean(errors * (2 * np.abs(values) + errors) * weights)
    error = spread + float(rounding)
    if root:
        size = math.sqrt(mean)
        return IntegralEstimate(size * unit, (math.sqrt(mean + error) - size) * unit)
    value, error = mean * unit * unit, error * unit * unit
    if not math.isfinite(value):
        raise UndecidedError("the mean square is too large for float64")
    return IntegralEstimate(value, max(error, math.ulp(0.0)) if mean else error)


def replicate_mean(values: Array) -> tuple[float, float]:
    """The mean of values at `REPLICATES` sets of nodes in turn, and its standard error."""
    means = values.reshape(REPLICATES, -1).mean(axis=1)
    mean = float(means.mean())
    return mean, math.hypot(*means - mean) / math.sqrt(REPLICATES * (REPLICATES - 1))


def sobol_replicates(d: int, nodes: int, replicates: int, seed: int) -> list[Array]:
    """Independently scrambled sets, each of the largest power of two within `nodes`."""
    from scipy.stats import qmc

    random, doublings = generator(seed), max(nodes, 2).bit_length() - 1
    return [qmc.Sobol(d, rng=random).random_base2(doublings) for _ in range(replicates)]


def values_at(function: PointFunction, Z: Array) -> Array:
    values = np.asarray(function(Z), dtype=np.float64).ravel()
    if len(values) != len(Z) or not np.isfinite(values).all():
        raise InputError("a function must give one finite value for each row of points")
    return values


def density_at(density: PointFunction | None, Z: Array) -> Array:
    values = np.ones(len(Z)) if density is None else values_at(density, Z)
    if (values < 0).any():
        raise InputError("a density cannot be negative")
    return values
