"""Sums Σ_k c_k N(d,k) P_k(⟨x,y⟩) on the sphere S^d, for coefficients that decay like a power.

Such a series converges too slowly to be summed. But z^-s = ∫ u^(s-1) e^(-zu) du / Γ(s), and for
c_k = r^k the sum is the Poisson kernel (1 - r²) / |x - ry|^(d+1). So the trapezoidal rule in log u
turns the tail into a sum of Poisson kernels, and a polynomial corrects the first degrees.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpq_poly

from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers, bits_of, holds_balls, like
from boundcalc.empirical.spectral.series.tabulation import tabulated
from boundcalc.runtime.precision import working_precision


def harmonic_dimension(d: int, k: int) -> int:
    """N(d, k), the dimension of the spherical harmonics of degree k on S^d."""
    return math.comb(k + d - 1, k) + (math.comb(k + d - 2, k - 1) if k else 0)


def gegenbauer_sum(d: int, weights: Any, cosines: Any) -> Any:
    """Σ_k weights[k] P_k(t), where P_k is the Gegenbauer polynomial of S^d with P_k(1) = 1."""
    before, current = cosines * 0 + 1, cosines
    total = before * weights[0]
    for k in range(1, len(weights)):
        if weights[k] != 0:
            total = total + current * weights[k]
        before, current = current, (cosines * current * (2 * k + d - 1) - before * k) / (k + d - 1)
    return total


@dataclass(frozen=True)
class ZonalSeries:
    """Coefficients c_k ~ Σ_j b_j (k + shift)^(-s-2j), with s > d; if `even`, for even k only.

    `coefficient(k)` is c_k, and `expansion(count)` lists the first b_j.
    """

    d: int
    s: Fraction
    shift: Fraction
    even: bool
    coefficient: Callable[[int], arb]
    expansion: Callable[[int], list[arb]]


@dataclass(frozen=True, eq=False)
class _Rule:
    """Weights are divided by u^(d+1), and gaps (1 - r)² and radii r by u², against overflow."""

    head: list[arb]
    poisson: list[tuple[arb, arb, arb]]  # the weight, gap and radius of each kernel
    exponent: arb
    at_pole: arb
    error: arb

    def tail(self, chord: Any) -> Any:
        """On one ball."""
        if chord == 0:
            return self.at_pole
        return sum((chord * r + gap) ** self.exponent * weight for weight, gap, r in self.poisson)


def zonal_sum(series: ZonalSeries, near: Numbers, far: Numbers) -> Numbers:
    """The series at the pairs of points with |x - y|² = near and |x + y|² = far.

    On balls the result is an enclosure if the expansion of c_k is exact.
    """
    chords = np.stack([near, far]) if series.even else near[None]
    apart = ~(chords == 0)
    shortest = float(chords[apart].min()) if apart.any() else 1.0
    scale = max(10, 2 * math.ceil(-math.log2(max(shortest, 1e-200)) / 4) + 1)
    rule, cosines = _rule(series, bits_of(near), scale), 1 - near / 2
    if holds_balls(near):
        tail = tabulated(rule.tail, chords.ravel()).reshape(chords.shape).sum(axis=0) / len(chords)
        return tail + _head_on_balls(series.d, rule, cosines) + arb(0, rule.error)
    tails = np.zeros(chords.shape)
    for weight, gap, radius in like(near, rule.poisson):
        tails += (chords * radius + gap) ** float(rule.exponent) * weight
    tails[~apart] = float(rule.at_pole)
    return tails.mean(axis=0) + gegenbauer_sum(series.d, like(near, rule.head), cosines)


def _head_on_balls(d: int, rule: _Rule, cosines: Numbers) -> Numbers:
    """Radii explode in a long polynomial, so it takes midpoints; |P_k'| ≤ k² covers the rest."""
    steepest = sum(abs(weight) * k * k for k, weight in enumerate(rule.head))
    blur = sum(map(arb.rad, rule.head))
    with working_precision(bits_of(cosines) + 2 * len(rule.head)):
        head = arb_poly(_head_polynomial(d, rule))
        return np.array([head(t.mid()) + arb(0, blur + steepest * t.rad()) for t in cosines])


@lru_cache(maxsize=32)
def _head_polynomial(d: int, rule: _Rule) -> fmpq_poly:
    weights = [weight.mid().fmpq() for weight in rule.head]
    return gegenbauer_sum(d, weights, fmpq_poly([0, 1]))


@lru_cache(maxsize=32)
def _rule(series: ZonalSeries, bits: int, scale: int) -> _Rule:
    """The rule for points at least 2^-scale apart, with an error below 2^-bits of the sum at x = y.

    With step h, the rule changes each coefficient by a share of at most
    2 / (cos(φ)^s (exp(2πφ/h) - 1)), for any φ < π/2. The nodes above the highest kept one hold a
    share of at most 2^s exp(-zu/2) of each coefficient beyond the head.
    """
    d, s, wanted = series.d, float(series.s), bits + 4
    degrees = max(wanted + math.ceil(s), 8 * (d + 3))
    step = max(
        2 * math.pi * angle / ((wanted + 2) * math.log(2) - s * math.log(math.cos(angle)))
        for angle in (0.5, 1.0, 1.3, 1.5)
    )
    highest = math.log(2 * math.log(2) * (wanted + s) / degrees)
    lowest = -max(scale * math.log(2), math.log(3 * degrees)) - (wanted + d + 4) * math.log(2) / s
    with working_precision(bits + 8 * d + 32):
        order, shift = ball_of(series.s), ball_of(series.shift)
        expansion = series.expansion(bits // 6)
        density = arb_poly([b * (order + 2 * j).rgamma() for j, b in enumerate(expansion)])
        places = range(math.floor(lowest / step), math.ceil(highest / step) + 1)
        nodes = [(arb(step) * place).exp() for place in places]
        masses = [step * u**order * density(u * u) * (-shift * u).exp() for u in nodes]
        radii = [(-u).exp() for u in nodes]
        head, modelled, exact, powers = [], arb(0), arb(0), masses
        for k in range(degrees):
            dimension = harmonic_dimension(d, k)
            model, term = dimension * sum(powers), dimension * series.coefficient(k)
            head.append(term if series.even and k % 2 else term - model)
            modelled, exact = modelled + model, exact + term
            powers = [mass * r for mass, r in zip(powers, radii, strict=True)]
        tail = _tail_at_pole(series, expansion, degrees)
        return _Rule(
            head=head,
            poisson=[
                (-mass * (-2 * u).expm1() / u ** (d + 1), ((-u).expm1() / u) ** 2, r / (u * u))
                for mass, u, r in zip(masses, nodes, radii, strict=True)
            ],
            exponent=arb(-d - 1) / 2,
            at_pole=modelled + tail,
            error=(exact + tail) * arb(2) ** -bits,
        )


def _tail_at_pole(series: ZonalSeries, expansion: list[arb], start: int) -> arb:
    """Σ_{k ≥ start} N(d,k) Σ_j b_j z^(-s-2j), by Hurwitz's ζ: N is polynomial in z = k + shift."""
    d, shift = series.d, series.shift
    k = fmpq_poly([-shift.numerator, shift.denominator], shift.denominator)
    dimension = fmpq_poly([2])
    if d > 1:
        dimension = (2 * k + d - 1) * math.prod(k + i for i in range(1, d - 1))
        dimension /= math.factorial(d - 1)
    sums = [
        ball_of(series.s + i - d + 1).zeta(ball_of(start + shift))
        for i in range(d + 2 * len(expansion))
    ]
    return sum(
        b * factor * sums[2 * j + d - 1 - i]
        for j, b in enumerate(expansion)
        for i, factor in enumerate(dimension.coeffs())
    )
