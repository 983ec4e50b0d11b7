"""The covariance of Brownian motion on [0, 1]."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from boundcalc.empirical.arguments import Real, exact
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.spectral.base import SpectralKernel
from boundcalc.empirical.spectral.series.clausen import clausen
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers, bits_of, like
from boundcalc.errors import InputError
from boundcalc.runtime.precision import working_precision


@dataclass(frozen=True)
class Brownian(SpectralKernel):
    """min(x, y), with μ_i = ω_i^-2 and e_i = √2 sin(ω_i x), where ω_i = (i - 1/2)π."""

    description = "Brownian kernel"
    max_nu = 0
    coordinates = 1
    decay = (Fraction(2), Fraction(0))
    homogeneous = False

    def pairs(self, X: Numbers, Y: Numbers, power: Fraction) -> Numbers:
        low, high = np.minimum(X, Y)[:, 0], np.maximum(X, Y)[:, 0]
        if power == 1:
            return low
        if power == 2:
            return low * (high * (6 - 3 * high) - low * low) / 6
        s = 2 * power
        with working_precision(bits_of(X)):
            scale, halving = like(X, [(arb.pi() / 2) ** -ball_of(s), arb(2) ** -ball_of(s)])

        def odd_harmonics(t: Numbers) -> Numbers:
            return clausen(s, t / 4) - clausen(s, np.minimum(t, 2 - t) / 2) * halving

        return (odd_harmonics(high - low) - odd_harmonics(high + low)) * scale

    def eigenvalues(self, count: int) -> Array:
        return _frequencies(count) ** -2

    def eigenfunctions(self, X: Array, count: int) -> Array:
        return np.sqrt(2) * np.sin(X * _frequencies(count))

    def grid(self, n: int) -> Array:
        return np.arange(1, n + 1)[:, None] / n

    def spectral_facts(self) -> dict[str, Any]:
        """Every e_i² is largest at x = 1, where it is 2."""
        return {
            "eigenvalue": "((i - 1/2)*pi)^(-2)",
            "largest": "4/pi^2",
            "embedding": "sqrt(2*sum(mu^alpha_embed, i, 1, oo))",
        }


def brownian_kernel(d: Real = 1) -> Brownian:
    if exact(d, "d") != 1:
        raise InputError(f"the brownian kernel has d = 1, not {d}")
    return Brownian()


def _frequencies(count: int) -> Array:
    return (np.arange(count) + 0.5) * np.pi
