"""The variance V(λ) and the whole error of ridge regression and interpolation, in the γ-norm.

Nothing is sampled: with noise of variance σ², E‖f̂ - f*‖²_γ = σ² V(λ) + ‖E f̂ - f*‖²_γ.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.arguments import Real, exact, whole
from boundcalc.empirical.arrays import Array, refuse_rows
from boundcalc.empirical.spectral.base import SpectralKernel, spectral_kernel
from boundcalc.empirical.spectral.regression.targets import Expansion, Target
from boundcalc.empirical.spectral.regression.traces import (
    BallTraces,
    Estimate,
    FloatTraces,
    Sampled,
)
from boundcalc.errors import InputError, UndecidedError

MAX_POINTS = 4096
MAX_DIGITS = 14

Case = tuple[Fraction, Fraction]
Regression = Target | Callable[[Array], ArrayLike]


@dataclass(frozen=True)
class GammaError:
    """E‖f̂ - f*‖²_γ given the points: total = σ²·variance + squared_bias."""

    variance: Estimate
    squared_bias: Estimate
    total: Estimate

    @classmethod
    def of(cls, V: Estimate, bias: Estimate, noise: float) -> "GammaError":
        uncertainty = noise * V.uncertainty + bias.uncertainty
        return cls(V, bias, Estimate(noise * V.value + bias.value, uncertainty, False, V.bits))


def variance(
    kernel: SpectralKernel, X: ArrayLike, gamma: Real = 0, lam: Real = 0, digits: int = 6
) -> Estimate:
    """V(λ) at the points X, to at least `digits` digits. λ = 0 is interpolation."""
    return gamma_error(kernel, X, None, gamma, lam, digits=digits).variance


def gamma_error(
    kernel: SpectralKernel,
    X: ArrayLike,
    target: Regression | None,
    gamma: Real = 0,
    lam: Real = 0,
    sigma: Real = 1,
    digits: int = 6,
) -> GammaError:
    """The expected squared error for the regression function `target`, with noise of size σ."""
    return gamma_errors(kernel, X, checked_cases([gamma], [lam]), digits, target, sigma)[0]


def gamma_errors(
    kernel: SpectralKernel,
    X: ArrayLike,
    cases: list[Case],
    digits: int,
    target: Regression | None = None,
    sigma: Real = 1,
) -> list[GammaError]:
    """`gamma_error` for each (γ, λ), from floats where they suffice and from balls elsewhere.

    The variance has `digits` digits. The target, which is 0 unless it is given, is known in floats
    only, and perhaps by a truncated expansion; the uncertainty of the bias includes both.
    """
    digits = whole(digits, "digits", 1, MAX_DIGITS)
    points, noise, tolerance = _checked_points(kernel, X, cases), noise_variance(sigma), 10**-digits
    samples = {} if target is None else _samples(kernel, points, target, cases)

    def attempt(traces: FloatTraces | BallTraces, gamma: Fraction) -> GammaError | None:
        if not (V := traces.variance(gamma, tolerance)).settles(digits):
            return None
        if not samples:
            return GammaError.of(V, Estimate(0.0, 0.0), noise)
        bias, *coarser = (traces.squared_bias(gamma, f, V.value) for f in samples[gamma])
        is_blurred = not bias.uncertainty <= tolerance * (noise * V.value + bias.value)
        if is_blurred and isinstance(traces, FloatTraces):
            return None
        truncation = sum(abs(other.value - bias.value) for other in coarser)
        return GammaError.of(V, replace(bias, uncertainty=bias.uncertainty + truncation), noise)

    found: dict[Case, GammaError] = {}
    methods = _rising_precision(kernel, points, 0 if samples else tolerance)
    while waiting := [case for case in cases if case not in found]:
        traces = next(methods)
        for lam in filter(traces.regularize, dict.fromkeys(lam for _, lam in waiting)):
            for gamma in (gamma for gamma, other in waiting if other == lam):
                if error := attempt(traces, gamma):
                    found[gamma, lam] = error
    return [found[case] for case in cases]


def _rising_precision(
    kernel: SpectralKernel, X: Array, tolerance: float
) -> Iterator[FloatTraces | BallTraces]:
    yield FloatTraces(kernel, X)
    if len(X) > kernel.max_ball_points:
        raise UndecidedError(
            f"float64 cannot give the variance at these {len(X):,} points, and high precision "
            f"is limited to {kernel.max_ball_points:,}: use fewer digits or a larger lam"
        )
    for rung, bits in enumerate(kernel.ball_bits):
        yield BallTraces(kernel, X, bits, tolerance / 256 ** (1 + rung))
    raise UndecidedError(f"K(X, X) is singular, or too nearly so for {bits} bits: use a larger lam")


def expanded(kernel: SpectralKernel, target: Regression, cases: list[Case]) -> Target:
    """The function, in a form that has a norm for each of these γ."""
    if not isinstance(target, Target):
        return Expansion.of(kernel, target, max(gamma for gamma, _ in cases))
    if target.kernel != kernel:
        raise InputError(f"the target belongs to another kernel, the {target.kernel}")
    return target


def _samples(
    kernel: SpectralKernel, X: Array, target: Regression, cases: list[Case]
) -> dict[Fraction, list[Sampled]]:
    versions = expanded(kernel, target, cases).versions()
    return {
        gamma: [Sampled(f(X), f.smoothed(X, 1 - gamma), f.squared_norm(gamma)) for f in versions]
        for gamma in {gamma for gamma, _ in cases}
    }


def checked_cases(gammas: Iterable[Real], lams: Iterable[Real]) -> list[Case]:
    """Each (γ, λ), exactly and validated."""
    smoothness = list(dict.fromkeys(exact(gamma, "gamma") for gamma in gammas))
    ridges = list(dict.fromkeys(exact(lam, "lam") for lam in lams))
    if not smoothness or not ridges:
        raise InputError("give at least one gamma and one lam")
    for gamma in smoothness:
        if not 0 <= gamma < 1:
            raise InputError(f"gamma must be at least 0 and below 1, not {gamma}")
    if not all(0 <= lam <= 10**50 for lam in ridges):
        raise InputError("lam must be from 0 to 1e50")
    return [(gamma, lam) for gamma in smoothness for lam in ridges]


def noise_variance(sigma: Real) -> float:
    """σ², validated."""
    size = exact(sigma, "sigma")
    if not 0 <= size <= 10**50:
        raise InputError("sigma must be from 0 to 1e50")
    return float(size) ** 2


def _checked_points(kernel: SpectralKernel, X: ArrayLike, cases: list[Case]) -> Array:
    points = spectral_kernel(kernel).own_points(X)
    if not 1 <= len(points) <= MAX_POINTS:
        raise InputError(f"the variance needs from 1 to {MAX_POINTS:,} points, not {len(points):,}")
    if any(lam == 0 for _, lam in cases):
        repeated = np.ones(len(points), dtype=bool)
        repeated[np.unique(kernel.orbit_labels(points), axis=0, return_index=True)[1]] = False
        refuse_rows(repeated, "repeats an earlier one, so interpolation is not possible")
        refuse_rows(kernel.variances(points) == 0, "has K(x, x) = 0, so it cannot be interpolated")
        if kernel.decay is None and (rank := len(kernel.eigenvalues(len(points)))) < len(points):
            raise InputError(f"a kernel of rank {rank} cannot interpolate {len(points)} points")
    return points
