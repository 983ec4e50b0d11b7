"""Estimating β, the power with which a kernel's eigenvalues fall."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.arguments import Real, exact
from boundcalc.empirical.kernels.base import Array
from boundcalc.errors import InputError

LEAST_RANKS = 8


@dataclass(frozen=True)
class DecayFit:
    """A least-squares estimate of β over the ranks `first` to `last`. It proves nothing.

    The eigenvalues are not noisy but curved, so a standard error alone would be far too small. The
    uncertainty is two standard errors, plus twice the gap between the fits to the range's `halves`,
    plus β|ζ|/(log i)², which is what reading log i as 1 + log i would do to the slope.
    """

    beta: float
    uncertainty: float
    first: int
    last: int
    zeta: float
    halves: tuple[float, float]

    @property
    def is_power_law(self) -> bool:
        """False if the slope still changes by a quarter across the range, as a Gaussian's does."""
        return abs(self.halves[1] - self.halves[0]) <= self.beta / 4


def estimate_beta(
    eigenvalues: ArrayLike, zeta: Real = 0, first: int | None = None, last: int | None = None
) -> DecayFit:
    """Fit log μ_i = c - β log(i (log i)^ζ), by default over the last 15/16 of the ranks."""
    values = np.sort(np.asarray(eigenvalues, dtype=float).ravel())[::-1]
    if not np.isfinite(values).all():
        raise InputError("the eigenvalues must be finite")
    count = int((values > 0).sum())
    last = count if last is None else last
    first = max(2, last // 16) if first is None else first
    if not (first >= 2 and first + LEAST_RANKS - 1 <= last <= count):
        raise InputError(
            f"the fit needs {LEAST_RANKS} or more ranks, from 2 to the number of positive "
            f"eigenvalues ({count:,}), not {first} to {last}"
        )
    ranks, log_power = np.arange(first, last + 1), float(exact(zeta, "zeta"))
    x = np.log(ranks) + log_power * np.log(np.log(ranks))
    y, weights = -np.log(values[ranks - 1]), 1 / ranks  # Each octave counts the same.
    beta, error = _slope(x, y, weights)
    middle = min(max(round(np.sqrt(first * last)) - first, 3), len(ranks) - 3)
    early, late = (_slope(x[s], y[s], weights[s])[0] for s in (slice(middle), slice(middle, None)))
    uncertainty = (
        2 * error + 2 * abs(late - early) + abs(beta * log_power) / np.log(first * last) ** 2 * 4
    )
    return DecayFit(beta, uncertainty, first, last, log_power, (early, late))


def _slope(x: Array, y: Array, weights: Array) -> tuple[float, float]:
    """The weighted slope, and its sandwich standard error."""
    x, y = x - np.average(x, weights=weights), y - np.average(y, weights=weights)
    influence = weights * x / (weights @ x**2)
    slope = float(influence @ y)
    return slope, float(np.linalg.norm(influence * (y - slope * x)))
