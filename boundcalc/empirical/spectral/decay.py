"""Estimating β, the power with which a kernel's eigenvalues fall."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.answers.answer import Record
from boundcalc.empirical.arguments import Real, exact
from boundcalc.empirical.arrays import Array
from boundcalc.errors import InputError
from boundcalc.language.prose import prose

LEAST_RANKS = 8
USUAL_DIMENSION = 3
_BOUNDARY = 0.7  # measured on Matérn kernels, in up to 8 dimensions
_SOLVER_NOISE = 1e-13  # of the largest eigenvalue
_LARGEST_LIFT = 0.25  # of an eigenvalue that is fitted
_STRAIGHT = 0.01  # in log μ; the late eigenvalues of a Gram matrix bend far more


class NoFitError(InputError):
    """The eigenvalues are in order, but they support no estimate of β."""


@dataclass(frozen=True)
class DecayFit(Record):
    """A least-squares estimate of β over the ranks `first` to `last`. It proves nothing.

    The eigenvalues are not noisy but curved, so a standard error alone would be far too small. The
    uncertainty is two standard errors, plus twice the gap between the fits to the range's `halves`,
    plus β|ζ|/(log i)², which is what reading log i as 1 + log i would do to the slope.
    For what may be a Gram matrix's eigenvalues, it adds twice the effect of taking out their lift,
    β/i for counting these early ranks from 0, and βi/2n for the gaps between random points.
    In d > 1 dimensions it adds 0.7β·i^(-1/d): by Weyl's law the boundary shifts the i-th frequency
    by a share of that order, and the ranks span too few frequencies to show it.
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

    @property
    def sentence(self) -> str:
        ranks = f"ranks {self.first} to {self.last}"
        if not self.is_power_law:
            early, late = self.halves
            return f"no power law in {ranks}: the slope moves from {early:.3g} to {late:.3g}"
        beta, zeta = f"{self.beta:.3f} ± {self.uncertainty:.2g}", f"{self.zeta:g}"
        return prose("estimated $beta$: ${}$, from {} with $zeta = {}$", beta, ranks, zeta)

    def curve(self, eigenvalues: Array) -> tuple[Array, Array]:
        """The fitted ranks, and the power law through these eigenvalues there."""
        ranks = np.arange(self.first, self.last + 1)
        shape = -self.beta * _abscissae(ranks, self.zeta)
        level = np.average(np.log(eigenvalues[ranks - 1]) - shape, weights=1 / ranks)
        return ranks.astype(float), np.exp(shape + level)

    def as_dict(self) -> dict[str, Any]:
        fitted = {key: f"{getattr(self, key):.6g}" for key in ("beta", "uncertainty", "zeta")}
        ranks = {"first": str(self.first), "last": str(self.last)}
        return {**fitted, **ranks, "is_power_law": bool(self.is_power_law)}


def estimate_beta(
    eigenvalues: ArrayLike,
    zeta: Real = 0,
    first: int | None = None,
    last: int | None = None,
    *,
    of_operator: bool = False,
    d: int | None = None,
) -> DecayFit:
    """Fit log μ_i = c - β log(i (log i)^ζ), by default over the ranks that can be relied on.

    Those are the ranks that a Gram matrix gets right, unless the values are known to be the
    operator's own or follow a power law to their end. `NoFitError` says that β > 1 was not found.
    `d` is the dimension of the points. For what may be a Gram matrix, it is 3 unless it is given.
    """
    values = np.sort(np.asarray(eigenvalues, dtype=float).ravel())[::-1]
    if not np.isfinite(values).all():
        raise InputError("the eigenvalues must be finite")
    values, log_power = values[values > 0], float(exact(zeta, "zeta"))
    if last is None and not (of_operator or _is_straight(values, log_power)):
        fit, d = _gram_fit(values, log_power, first), d or USUAL_DIMENSION
    else:
        fit = _fit(values, log_power, first, len(values) if last is None else last)
    if fit.beta <= 1 + 1e-9:  # A slope of 1 may come out a rounding error above it.
        raise NoFitError(f"ranks {fit.first} to {fit.last} fall too slowly to have a finite sum")
    boundary = _BOUNDARY * (fit.first * fit.last) ** (-1 / (2 * d)) if d and d > 1 else 0
    return replace(fit, uncertainty=fit.uncertainty + boundary * fit.beta)


def _abscissae(ranks: ArrayLike, log_power: float) -> Array:
    return np.log(ranks) + log_power * np.log(np.log(ranks))


def _is_straight(values: Array, log_power: float) -> bool:
    fit = _fit(values, log_power, None, len(values))
    ranks = np.arange(fit.first, fit.last + 1)
    levels = np.log(values[ranks - 1]) + fit.beta * _abscissae(ranks, log_power)
    return bool(np.ptp(levels) < _STRAIGHT)


def _gram_fit(values: Array, log_power: float, first: int | None) -> DecayFit:
    """On n points, the eigenvalues after μ_i act as a ridge, and lift it by their sum over n.

    Past rank n/4 the spacing of the points matters more than the kernel.
    """
    n = len(values)
    lift = (np.cumsum(values[::-1])[::-1] - values) / n
    is_reliable = (lift <= _LARGEST_LIFT * values) & (values > _SOLVER_NOISE * values[0])
    last = min(int(np.logical_and.accumulate(is_reliable).sum()), n // 4)
    first = max(2, last // 8) if first is None else first
    if last < first + LEAST_RANKS - 1:
        raise NoFitError(f"a Gram matrix with these {n:,} eigenvalues has too few reliable ranks")
    fit, lowered = (_fit(each[:last], log_power, first, last) for each in (values, values - lift))
    middle = (first * last) ** 0.5
    doubt = 2 * abs(lowered.beta - fit.beta) + fit.beta * (1 / middle + middle / (2 * n))
    return replace(fit, uncertainty=fit.uncertainty + doubt)


def _fit(values: Array, log_power: float, first: int | None, last: int) -> DecayFit:
    first = max(2, last // 16) if first is None else first
    if not (first >= 2 and first + LEAST_RANKS - 1 <= last <= len(values)):
        raise InputError(
            f"the fit needs {LEAST_RANKS} or more ranks, from 2 to the number of positive "
            f"eigenvalues ({len(values):,}), not {first} to {last}"
        )
    ranks = np.arange(first, last + 1)
    x = _abscissae(ranks, log_power)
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
