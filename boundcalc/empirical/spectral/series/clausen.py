"""The Clausen function C_s(t) = Σ_{k≥1} cos(2πkt) / k^s, for any real s > 1.

For θ = 2πt in [0, π],

    C_s = A θ^(s-1) + Σ_j (-1)^j ζ(s - 2j) θ^(2j) / (2j)!,    A = π / (2 Γ(s) cos(πs/2)),

and the series converges like 4^-j. Where s is near an odd number 2m + 1, both A and the m-th
coefficient have a pole. With ε = s - 1 - 2m, they are joined as

    θ^(2m) [Aε (θ^ε - 1)/ε + (A + the m-th coefficient)],

in which every factor stays finite as ε → 0.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpq_poly

from boundcalc.empirical.kernels.floats.polynomials import horner
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers, bits_of, holds_balls
from boundcalc.empirical.spectral.series.tabulation import tabulated
from boundcalc.runtime.precision import working_precision


@dataclass(frozen=True, eq=False)
class _ClausenSeries:
    """C_s = polynomial(θ²) + singular · θ^(2m) (θ^ε - 1)/ε."""

    polynomial: arb_poly
    singular: arb
    m: int
    epsilon: arb

    def __call__(self, t: Any) -> Any:
        """On one ball."""
        if t == 0:
            return self.polynomial[0] - (self.singular / self.epsilon if self.m == 0 else 0)
        theta = 2 * arb.pi() * t
        square, log = theta * theta, theta.log()
        excess = log if self.epsilon == 0 else (self.epsilon * log).expm1() / self.epsilon
        return self.polynomial(square) + self.singular * square**self.m * excess


def clausen(s: Fraction, t: Numbers) -> Numbers:
    """C_s(t) for 0 ≤ t ≤ 1/2. On balls the result is an enclosure."""
    series = _series(s, bits_of(t))
    if holds_balls(t) and s % 2 == 0:  # It is a multiple of Bernoulli's polynomial.
        k = int(s)
        factor = (-1) ** (k // 2 + 1) * (2 * arb.pi()) ** k / (2 * arb.fac_ui(k))
        return np.frompyfunc(arb_poly(fmpq_poly.bernoulli_poly(k)) * factor, 1, 1)(t)
    if holds_balls(t):
        return tabulated(series, t.ravel()).reshape(t.shape)
    theta = 2 * np.pi * t
    squares = theta * theta
    total = horner([float(c) for c in series.polynomial.coeffs()] + [0.0], squares)
    epsilon = float(series.epsilon)
    logs = np.log(np.where(theta > 0, theta, 1))
    excess = np.expm1(epsilon * logs) / epsilon if epsilon else logs
    if series.m == 0:
        excess[theta == 0] = -1 / epsilon
    return total + float(series.singular) * squares**series.m * excess


@lru_cache(maxsize=64)
def _series(s: Fraction, bits: int) -> _ClausenSeries:
    m = round((s - 1) / 2)
    terms = m + 2 if s % 2 == 0 else m + 3 + bits * 10 // 19
    with working_precision(bits + 2 * s.denominator.bit_length() + 32):
        order, epsilon, pi = ball_of(s), ball_of(s - 1 - 2 * m), arb.pi()
        coefficients = [
            (-1) ** j * (order - 2 * j).zeta() / arb.fac_ui(2 * j) for j in range(terms)
        ]
        singular = -((-1) ** m) / (order.gamma() * (epsilon / 2).sinc_pi())
        if epsilon == 0:
            harmonic = order.digamma() + arb.const_euler()
            coefficients[m] = (-1) ** m * harmonic / arb.fac_ui(2 * m)
        else:
            coefficients[m] += singular / epsilon
        if s % 2 != 0:  # For even s the series stops, at a trivial zero of ζ.
            # By the functional equation, term j is at most 2ζ(2) (2π)^(s-1) Γ(2j+1-s)/(2j)! t^2j.
            first = (2 * pi) ** (order - 1) * (2 * terms + 1 - order).gamma()
            coefficients[0] += arb(0, 5 * first / arb.fac_ui(2 * terms) * arb(0.26) ** terms)
        return _ClausenSeries(arb_poly(coefficients), singular, m, epsilon)
