"""The Matérn kernels, for every smoothness."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache

import numpy as np
from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

from boundcalc.empirical.arguments import Real, between
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.base import EPSILON
from boundcalc.empirical.kernels.capabilities import MATERN, Elementary, Floor, GaussianMixture
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.floats.polynomials import horner
from boundcalc.empirical.kernels.radial import RadialKernel, root_in_place
from boundcalc.empirical.kernels.rationals import as_prose, ball_of
from boundcalc.errors import InputError
from boundcalc.language.prose import maths, prose
from boundcalc.runtime.precision import working_precision

# From this smoothness on, 14 terms of Debye's expansion are exact to float64.
_LARGE = 20
_DEBYE_TERMS = 14


@dataclass(frozen=True)
class Matern(RadialKernel, GaussianMixture):
    """2^(1−s)/Γ(s) · z^s K_s(z), with z = √(2s)·|x − y|/ℓ and s = `smoothness`.

    It is of class C^ν for ν < 2s, and tends to the Gaussian as s grows.
    """

    smoothness: Real = Fraction(3, 2)
    length_scale: Real = Fraction(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        s = between(self.smoothness, "the smoothness", 1e-3, 1e9)
        object.__setattr__(self, "smoothness", s)

    @cached_property
    def s(self) -> Fraction:
        return Fraction(self.smoothness)

    @property
    def max_nu(self) -> int:
        return math.ceil(2 * self.s) - 1

    @property
    def is_steep(self) -> bool:
        return 2 * self.s < 1

    @property
    def family(self) -> str:
        return prose(
            "Matérn {} kernel", maths(self.s) if self.s.denominator == 2 else as_prose(self.s)
        )

    @property
    def elementary(self) -> Elementary | None:
        if self.s.denominator != 2 or self.s > 4:
            return None
        c = tuple(float(_polynomial(int(self.s))[i]) for i in (1, 2, 3))
        return Elementary(MATERN, 2 * float(self.s) * self.inverse_square_scale, c)

    def profile(self, squares: Array, d: int) -> Array:
        s = float(self.s)
        z = root_in_place(squares, 2 * s * self.inverse_square_scale)
        if s >= _LARGE:
            return _by_debye(s, z)
        if self.s.denominator != 2:
            return _by_bessel(s, z)
        values = horner(_float_polynomial(int(s)), z)
        values *= np.exp(np.negative(z, out=z), out=z)
        return values

    def ball_profile(self, d: int) -> Callable[[arb], arb]:
        twice = ball_of(2 * self.s)
        if self.s.denominator == 2 and self.s < _LARGE:
            polynomial = arb_poly(_polynomial(int(self.s)))

            def elementary(square: arb) -> arb:
                z = (square * twice).nonnegative_part().sqrt()
                return polynomial(z) * (-z).exp()

            return elementary

        def general(square: arb) -> arb:
            if square > 0:
                return _bessel_ball(self.s, self.s, (square * twice).sqrt())
            return arb(1) if square.is_zero() else general(square.upper()).union(arb(1))

        return general

    def moment(self, p: Fraction | int, r: arb) -> arb:
        """Here σ² = s/T, for T of the gamma distribution with shape s."""
        s, half = ball_of(self.s), ball_of(Fraction(p) / 2)
        if not r.is_zero():
            return (2 * s) ** half * _bessel_ball(
                self.s, self.s - Fraction(p) / 2, (2 * s).sqrt() * r
            )
        return s**half * (s - half).gamma() * s.rgamma() if p < 2 * self.s else arb.pos_inf()

    def tilted_distribution(self, p: int, sigma: arb) -> arb:
        s = ball_of(self.s)
        return (s / (sigma * sigma)).gamma_upper(s - p / 2, regularized=1)

    def even_moment(self, j: int, d: int) -> Fraction:
        return math.prod((self.s / (self.s - i) for i in range(1, j + 1)), start=Fraction(1))

    def entry_error(self, d: int) -> float:
        by_bessel = self.s < _LARGE and self.s.denominator != 2
        return super().entry_error(d) + (1024 if by_bessel else 4 * (self.s > 3)) * EPSILON

    def ball_cost(self, d: int) -> int:
        return 1 if self.s.denominator == 2 and self.s < _LARGE else 20

    def minorant(self, shrink: Fraction) -> tuple[arb, "Matern"]:
        """(c, K') with K − c·K' positive semidefinite, where K' has length scale ℓ/shrink ≤ ℓ.

        The spectral density is a multiple of κ^(2s)·(κ² + |ω|²)^(−s−d/2), with κ = √(2s)/ℓ, and
        the second factor falls as κ grows. So c = shrink^(−2s).
        """
        return ball_of(shrink) ** ball_of(-2 * self.s), Matern(self.s, self.scale / shrink)

    @property
    def floor(self) -> Floor | None:
        return self._floor if self.s < _LARGE else None  # Beyond that it is too small to be of use.

    def _floor(self, X: Array) -> arb | None:
        """Half the factor of a minorant so short that its matrix is diagonally dominant."""
        from scipy.spatial import KDTree

        closest = float(KDTree(X).query(X, k=2)[0][:, 1].min())
        if not 1e-145 < closest < math.inf:
            return None
        profile, reach = self.ball_profile(X.shape[1]), 1
        while not 2 * len(X) * profile(arb(reach) ** 2) < 1:
            reach *= 2
        shrink = 1.001 * reach * float(self.scale) / closest
        return arb(max(shrink, 1.0)) ** ball_of(-2 * self.s) / 2


def matern_kernel(smoothness: Real | None = None, length_scale: Real = 1) -> RadialKernel:
    """Of any smoothness, and the Gaussian at an infinite one."""
    if smoothness is None:
        raise InputError("the matern kernel needs a smoothness; matern32 and matern52 have theirs")
    if str(smoothness).strip().lower() in ("inf", "oo"):
        return Gaussian(length_scale)
    return Matern(smoothness, length_scale)


@cache
def _polynomial(p: int) -> fmpq_poly:
    """The polynomial that multiplies exp(−z) at smoothness p + 1/2."""
    return fmpq_poly([fmpq(math.comb(p, i) * 2**i, math.perm(2 * p, i)) for i in range(p + 1)])


@cache
def _float_polynomial(p: int) -> tuple[float, ...]:
    return tuple(float(_polynomial(p)[i]) for i in range(max(p, 1) + 1))


def _by_bessel(s: float, z: Array) -> Array:
    from scipy.special import kv

    with np.errstate(all="ignore"):
        values = kv(s, z) * z**s * (2 ** (1 - s) / math.gamma(s))
    # K_s overflows only where z is so small that the kernel rounds to 1.
    return np.where(np.isfinite(values), np.minimum(values, 1), z < 1)


def _by_debye(s: float, z: Array) -> Array:
    """K_s(s·t) for large s (DLMF 10.41.4), divided by its own limit at t = 0, so none overflows."""
    squares = np.square(z / s)
    root = np.sqrt(1 + squares)
    excess = squares / (1 + root)
    series = horner(_debye_coefficients(s), 1 / root) / horner(_debye_coefficients(s), np.ones(1))
    return np.exp(s * (np.log1p(excess / 2) - excess)) * series / np.sqrt(root)


@cache
def _debye_coefficients(s: float) -> tuple[float, ...]:
    """Σ (−1)^k U_k(p)/s^k as a polynomial in p, with U_k from DLMF 10.41.9."""
    p = fmpq_poly([0, 1])
    term = total = fmpq_poly([1])
    for _ in range(_DEBYE_TERMS):
        term = p**2 * (1 - p**2) * term.derivative() / 2 + ((1 - 5 * p**2) * term).integral() / 8
        term /= -fmpq(*s.as_integer_ratio())
        total += term
    return tuple(float(c) for c in total.coeffs())


def _bessel_ball(s: Fraction, order: Fraction, z: arb) -> arb:
    """2^(1−s)/Γ(s) · z^order K_order(z) for z > 0.

    It falls as z grows, at a relative rate K_{order−1}/K_order ≤ 1 + (2|order| + 1)/z.
    """
    if not z > 0:
        return arb.nan()
    if z.rel_accuracy_bits() < 40:
        return _bessel_point(s, order, z.lower()).union(_bessel_point(s, order, z.upper()))
    rate = 1 + (2 * math.ceil(abs(order)) + 1) / z
    return _bessel_point(s, order, z.mid()) * arb(0, (rate * z.rad()).abs_upper()).exp()


def _bessel_point(s: Fraction, order: Fraction, z: arb) -> arb:
    """Arb's series for K cancels about 3z bits, so it gets more until it has those asked for."""
    wanted, extra = ctx.prec, 32
    if order > 8 * wanted:
        ratio = _normaliser(s, wanted + 64) / _normaliser(order, wanted + 64)
        return ratio * _near_gaussian(order, z)
    while True:
        with working_precision(wanted + extra):
            mu = ball_of(order)
            value = _normaliser(s, wanted + extra) * z**mu * z.bessel_k(mu)
        if value.rel_accuracy_bits() >= wanted or extra > 2**16:
            return value
        extra = max(4 * extra, min(32 + 3 * int(float(z)), 8 * wanted))


def _near_gaussian(order: Fraction, z: arb) -> arb:
    """E exp(−z²/4T) for T of the gamma distribution, at a shape so large that Arb's K would stall.

    Since z²/4T + θT ≥ z√θ, it is at most (1 − θ)^(−order)·exp(−z√θ). Where that is not negligible,
    Taylor's series for exp is averaged term by term, and errs by less than the first term left out.
    """
    negligible = arb(2) ** -(ctx.prec + 16)
    with working_precision(3 * ctx.prec + 64):
        shape = ball_of(order)
        root = min((z / (2 * shape)).mid(), arb(0.5))
        if (bound := (1 - root * root) ** -shape * (-z * root).exp()) < negligible:
            return bound.union(arb(0))
        total, term, step, negligible = arb(0), arb(1), -z * z / 4, negligible * bound
        for j in range(1, math.ceil(order)):
            total += term
            term *= step / (j * (shape - j))
            if abs(term) < negligible:
                break
        return total + term.union(arb(0))


@lru_cache(maxsize=256)
def _normaliser(s: Fraction, bits: int) -> arb:
    with working_precision(bits):
        return 2 ** (1 - ball_of(s)) * ball_of(s).rgamma()
