"""The variance V(λ) and the whole error of ridge regression and interpolation, in the γ-norm.

Nothing is sampled: with noise of variance σ², E‖f̂ - f*‖²_γ = σ² V(λ) + ‖E f̂ - f*‖²_γ.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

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
from boundcalc.runtime.precision import working_precision

MAX_POINTS = 4096
MAX_DIGITS = 14

Case = tuple[Fraction, Fraction]
Result = TypeVar("Result")
Traces = FloatTraces | BallTraces


@dataclass(frozen=True)
class GammaError:
    """E‖f̂ - f*‖²_γ given the points: total = σ²·variance + squared_bias."""

    variance: Estimate
    squared_bias: Estimate
    total: Estimate


def variance(
    kernel: SpectralKernel, X: ArrayLike, gamma: Real = 0, lam: Real = 0, digits: int = 6
) -> Estimate:
    """V(λ) at the points X, to at least `digits` digits. λ = 0 is interpolation."""
    return next(iter(variance_table(kernel, X, [gamma], [lam], digits).values()))


def variance_table(
    kernel: SpectralKernel,
    X: ArrayLike,
    gammas: Iterable[Real],
    lams: Iterable[Real],
    digits: int = 6,
) -> dict[Case, Estimate]:
    """V(λ) for each (γ, λ), sharing the work between them."""
    cases = checked_cases(gammas, lams)
    tolerance = 10.0 ** -whole(digits, "digits", 1, MAX_DIGITS)

    def attempt(traces: Traces, gamma: Fraction) -> Estimate | None:
        found = traces.variance(gamma, tolerance)
        return found if found.uncertainty <= tolerance * found.value else None

    return _with_enough_precision(
        kernel, _checked_points(kernel, X, cases), cases, attempt, tolerance
    )


def gamma_error(
    kernel: SpectralKernel,
    X: ArrayLike,
    target: Target | Callable[[Array], ArrayLike],
    gamma: Real = 0,
    lam: Real = 0,
    sigma: Real = 1,
    digits: int = 6,
) -> GammaError:
    """The expected squared error for the regression function `target`, with noise of size σ."""
    table = gamma_error_table(kernel, X, target, [gamma], [lam], sigma, digits)
    return next(iter(table.values()))


def gamma_error_table(
    kernel: SpectralKernel,
    X: ArrayLike,
    target: Target | Callable[[Array], ArrayLike],
    gammas: Iterable[Real],
    lams: Iterable[Real],
    sigma: Real = 1,
    digits: int = 6,
) -> dict[Case, GammaError]:
    """`gamma_error` for each (γ, λ), sharing the work between them.

    The variance has `digits` digits. The target is known in floats only, and perhaps by a truncated
    expansion, which limits the bias; its uncertainty includes both.
    """
    cases = checked_cases(gammas, lams)
    tolerance = 10.0 ** -whole(digits, "digits", 1, MAX_DIGITS)
    points, noise = _checked_points(kernel, X, cases), noise_variance(sigma)
    if not isinstance(target, Target):
        target = Expansion.of(kernel, target, max(gamma for gamma, _ in cases))
    if target.kernel != kernel:
        raise InputError(f"the target belongs to another kernel, the {target.kernel}")
    versions = [f for f in (target, target.coarser()) if f is not None]
    samples = {
        gamma: [
            Sampled(f(points), f.smoothed(points, 1 - gamma), f.squared_norm(gamma))
            for f in versions
        ]
        for gamma in {gamma for gamma, _ in cases}
    }

    def attempt(traces: Traces, gamma: Fraction) -> GammaError | None:
        V = traces.variance(gamma, tolerance)
        if not V.uncertainty <= tolerance * V.value:
            return None
        bias, *coarser = (traces.squared_bias(gamma, f, V.value) for f in samples[gamma])
        total = noise * V.value + bias.value
        if isinstance(traces, FloatTraces) and not bias.uncertainty <= tolerance * total:
            return None
        truncation = sum(abs(other.value - bias.value) for other in coarser)
        bias = replace(bias, uncertainty=bias.uncertainty + truncation)
        uncertainty = noise * V.uncertainty + bias.uncertainty
        return GammaError(V, bias, Estimate(total, uncertainty, False, V.bits))

    return _with_enough_precision(kernel, points, cases, attempt, tolerance**2)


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


def _checked_points(kernel: SpectralKernel, X: ArrayLike, cases: Sequence[Case]) -> Array:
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


def _with_enough_precision(
    kernel: SpectralKernel,
    X: Array,
    cases: Sequence[Case],
    attempt: Callable[[Traces, Fraction], Result | None],
    tolerance: float,
) -> dict[Case, Result]:
    """Each case's result from floats where `attempt` accepts it, and from balls elsewhere."""
    results: dict[Case, Result] = {}

    def settle(traces: Traces) -> bool:
        waiting = [case for case in cases if case not in results]
        for lam in dict.fromkeys(lam for _, lam in waiting):
            if traces.regularize(lam):
                for gamma in (gamma for gamma, other in waiting if other == lam):
                    if (result := attempt(traces, gamma)) is not None:
                        results[gamma, lam] = result
        return len(results) == len(cases)

    if not settle(FloatTraces(kernel, X)):
        if len(X) > kernel.max_ball_points:
            raise UndecidedError(
                f"float64 cannot give the variance at these {len(X):,} points, and high precision "
                f"is limited to {kernel.max_ball_points:,}: use fewer digits or a larger lam"
            )
        for bits in kernel.ball_bits:
            with working_precision(bits):
                if settle(BallTraces(kernel, X, bits, tolerance)):
                    break
        else:
            raise UndecidedError(
                f"K(X, X) is singular, or too nearly so for {bits} bits: use a larger lam"
            )
    return {case: results[case] for case in cases}
