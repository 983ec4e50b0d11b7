"""How the variance and the error grow with n, over random points.

V is heavy-tailed there: one close pair can multiply it, and for β ≥ 5/2 on the circle its mean
appears to be infinite. So every summary is a median.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.empirical.arguments import Real, whole
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.sampling.trials import Workers, generator, run_trials
from boundcalc.empirical.spectral.base import SpectralKernel
from boundcalc.empirical.spectral.regression.targets import Sections, Target
from boundcalc.empirical.spectral.variance import MAX_POINTS, checked_cases, gamma_errors
from boundcalc.errors import InputError
from boundcalc.language.prose import maths, prose

CONFIDENCE = 0.95
LEAST_TRIALS = 8
_DIGITS = 3
_RESAMPLES = 2000
_RIDGES = 14


@dataclass(frozen=True)
class MedianGrowth:
    """Medians against n, and the slope of their logarithms with a 95% bootstrap interval."""

    gamma: Fraction
    sizes: tuple[int, ...]
    medians: tuple[float, ...]
    quartiles: tuple[tuple[float, float], ...]
    slope: float
    interval: tuple[float, float]
    trials: int


@dataclass(frozen=True)
class ErrorGrowth:
    """The error of interpolation, and of ridge regression at `ridges`, each n's best λ."""

    interpolation: MedianGrowth
    ridge: MedianGrowth
    ridges: tuple[float, ...]


def variance_growth(
    kernel: SpectralKernel,
    sizes: Sequence[int],
    gammas: Sequence[Real],
    *,
    trials: int = 64,
    seed: int = 0,
    workers: Workers | None = None,
) -> list[MedianGrowth]:
    """For each γ, the growth of the median of V(0)."""
    return median_growth(partial(random_variances, kernel), sizes, gammas, trials, seed, workers)


def median_growth(
    variances: Callable[[list[Fraction], int, np.random.Generator], list[float]],
    sizes: Sequence[int],
    gammas: Sequence[Real],
    trials: int,
    seed: int,
    workers: Workers | None,
) -> list[MedianGrowth]:
    """The same for any `variances(gammas, n, rng)`."""
    sizes, smoothness = _checked(sizes, gammas, trials)
    trial = partial(variances, smoothness)
    outcomes = np.array(run_trials(trial, sizes, trials, seed=seed, workers=workers))
    return [_growth(gamma, sizes, outcomes[..., k], seed) for k, gamma in enumerate(smoothness)]


def error_growth(
    kernel: SpectralKernel,
    sizes: Sequence[int],
    gammas: Sequence[Real],
    *,
    target: Target | None = None,
    sigma: Real = 1,
    trials: int = 64,
    seed: int = 0,
    workers: Workers | None = None,
) -> list[ErrorGrowth]:
    """For each γ, the growth of the median error, bias included."""
    sizes, smoothness = _checked(sizes, gammas, trials)
    trial = partial(_errors, kernel, target or sample_target(kernel), smoothness, sigma)
    outcomes = np.array(run_trials(trial, sizes, trials, seed=seed, workers=workers))
    results = []
    for k, gamma in enumerate(smoothness):
        errors = outcomes[:, :, k]  # By n, by trial and by λ, of which the first is 0.
        best = 1 + np.median(errors[..., 1:], axis=1).argmin(axis=1)
        results.append(
            ErrorGrowth(
                _growth(gamma, sizes, errors[..., 0], seed),
                _growth(gamma, sizes, errors[np.arange(len(sizes)), :, best], seed),
                tuple(ridge_grid(kernel, n)[place] for n, place in zip(sizes, best, strict=True)),
            )
        )
    return results


def error_growth_plot(
    growths: Sequence[ErrorGrowth], theorem: Mapping[float, Any] | None = None, kernel: str = ""
) -> Plot:
    """Interpolation beside tuned ridge regression: medians, with the quartiles shaded.

    `theorem` maps γ to a slope, which is drawn dashed from interpolation's first point.
    """
    left = [_trace(growth.interpolation, group) for group, growth in enumerate(growths)]
    right = [_trace(growth.ridge, group) for group, growth in enumerate(growths)]
    for curve in (growth.interpolation for growth in growths):
        if (slope := (theorem or {}).get(float(curve.gamma))) is not None:
            predicted = curve.medians[0] * np.divide(curve.sizes, curve.sizes[0]) ** float(slope)
            left.append(Trace(curve.sizes, predicted, stroke=Stroke.DASHED, group=None))
    left += [Trace([], [], "the theorem's slope", Stroke.DASHED, None)] * bool(theorem)
    x = Axis(maths("n"), Scale.LOG, growths[0].ridge.sizes)
    y = Axis(prose("median squared error in the $gamma$-norm"), Scale.LOG)
    panels = [
        Panel(x, y, left, "interpolation"),
        Panel(x, Axis(scale=Scale.LOG), right, "tuned ridge regression"),
    ]
    return Plot(panels, 2, kernel, shares_y=True)


def _trace(curve: MedianGrowth, group: int) -> Trace:
    label = prose("$gamma = {}$: slope ${}$", curve.gamma, f"{curve.slope:z.2f}")
    lower, upper = np.transpose(curve.quartiles)
    return Trace(curve.sizes, curve.medians, label, Stroke.LINE, group, band=(lower, upper))


def sample_target(kernel: SpectralKernel) -> Target:
    """A fixed function of the kernel's own space: three of its sections, with L² norm 1."""
    centres, weights = kernel.sample(3, generator(0)), np.array([1.0, -2.0, 1.5])
    size = np.sqrt(Sections(kernel, centres, weights).squared_norm(Fraction(0)))
    return Sections(kernel, centres, weights / size)


def _checked(
    sizes: Sequence[int], gammas: Sequence[Real], trials: int
) -> tuple[list[int], list[Fraction]]:
    distinct = sorted({whole(n, "n", 1, MAX_POINTS) for n in sizes})
    if len(distinct) < 2:
        raise InputError("a slope needs two or more values of n, such as 16,32,64,128")
    if trials < LEAST_TRIALS:
        raise InputError(f"the interval of a median needs at least {LEAST_TRIALS} trials")
    return distinct, [gamma for gamma, _ in checked_cases(gammas, [0])]


def random_variances(
    kernel: SpectralKernel, gammas: list[Fraction], n: int, rng: np.random.Generator
) -> list[float]:
    errors = gamma_errors(kernel, kernel.sample(n, rng), checked_cases(gammas, [0]), _DIGITS)
    return [error.variance.value for error in errors]


def ridge_grid(kernel: SpectralKernel, n: int) -> list[float]:
    """0, then from the n-th eigenvalue, below which a ridge does little, to past the first."""
    mu = kernel.eigenvalues(max(n, 16))
    return [0.0, *np.geomspace(mu[-1] / 4, 4 * mu[0], _RIDGES).tolist()]


def _errors(
    kernel: SpectralKernel,
    target: Target,
    gammas: list[Fraction],
    sigma: Real,
    n: int,
    rng: np.random.Generator,
) -> Array:
    cases = checked_cases(gammas, ridge_grid(kernel, n))
    errors = gamma_errors(kernel, kernel.sample(n, rng), cases, _DIGITS, target, sigma)
    return np.reshape([error.total.value for error in errors], (len(gammas), -1))


def _growth(gamma: Fraction, sizes: list[int], samples: Array, seed: int) -> MedianGrowth:
    """`samples` has one row of trials for each size."""
    x = np.log(sizes) - np.log(sizes).mean()
    weights, rng, trials = x / (x @ x), generator(seed, 0), samples.shape[1]
    logs = np.sort(np.log(np.maximum(samples, np.finfo(float).tiny)), axis=1)
    # A resample's median is the sample's quantile at a uniform median, which is beta-distributed.
    ranks = trials * rng.beta((trials + 1) / 2, (trials + 1) / 2, (len(sizes), _RESAMPLES))
    slopes = weights @ np.take_along_axis(logs, ranks.astype(int), axis=1)
    low, high = np.quantile(slopes, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    lower, medians, upper = np.exp(np.quantile(logs, [0.25, 0.5, 0.75], axis=1)).tolist()
    slope = float(weights @ np.log(medians))
    quartiles = tuple(zip(lower, upper, strict=True))
    return MedianGrowth(gamma, tuple(sizes), tuple(medians), quartiles, slope, (low, high), trials)
