"""The variance and squared bias of ridge regression, from Gram matrices in floats or in balls.

With A = (K + nλ)^-1, G = K^(2-γ)(X, X) and c = A f(X),

    V(λ) = tr(G A²),    ‖E f̂ - f‖²_γ = cᵀGc - 2 cᵀ(T^(1-γ) f)(X) + ‖f‖²_γ.

An error δ in the entries of G moves V by about δ·tr(A²), and close points make that large. So each
float comes with this estimate of its error, by which the caller decides whether to turn to balls.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from operator import mul

import numpy as np
from flint import arb
from scipy.linalg import lapack

from boundcalc.answers.answer import Record
from boundcalc.answers.statuses import Word
from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.spectral.base import ONE, SpectralKernel
from boundcalc.empirical.spectral.regression.fixed_point import FixedPoint, place_below, unit
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers, to_balls
from boundcalc.numeric.digits import binary_exponent, estimate_text, float_text
from boundcalc.runtime.precision import working_precision

_REFINED_BITS = 88
_CHEAP_POINTS = 256  # Up to here, high precision gives every digit of a float.
_BLOCK = 2**17


class Assurance(Word):
    CERTIFIED = "certified"
    ESTIMATED = "estimated"


@dataclass(frozen=True)
class Estimate(Record):
    """A value and the size of its error: a bound if `certified`, and an estimate otherwise."""

    value: float
    uncertainty: float
    certified: bool = False
    bits: int = 53

    def __float__(self) -> float:
        return self.value

    def as_dict(self) -> dict[str, str]:
        return {
            "value": repr(self.value),
            "uncertainty": f"{1.05 * self.uncertainty:.2g}",
            "kind": str(self.kind),
        }

    @property
    def kind(self) -> Assurance:
        return Assurance.CERTIFIED if self.certified else Assurance.ESTIMATED

    def settles(self, digits: int) -> bool:
        """Whether it has that many digits. If they are certified, their rounding must be too."""
        ends = {estimate_text(self.value + side * self.uncertainty, digits) for side in (-1, 1)}
        is_rounded = len(ends) == 1 or self.digits > 14 or not self.certified
        return self.uncertainty <= 10.0**-digits * self.value and is_rounded

    def text(self, digits: int = 15) -> str:
        """With no more digits than the uncertainty leaves."""
        if self.digits == 0:
            most = self.value + self.uncertainty
            return f"< {float_text(most, 1, 'up')}" if most else "0"
        return f"{self.value:.{min(self.digits, digits)}g}"

    @property
    def digits(self) -> int:
        """How many leading digits the uncertainty leaves."""
        if not self.uncertainty < abs(self.value):
            return 0
        return int(-math.log10(max(self.uncertainty / abs(self.value), 1e-15)))


@dataclass(frozen=True)
class Sampled:
    """What the bias needs of f: f(X), (T^(1-γ) f)(X) and ‖f‖²_γ."""

    values: Array
    smoothed: Array
    squared_norm: float


class FloatTraces:
    """Call `regularize`, then ask for the variance and bias at any γ."""

    def __init__(self, kernel: SpectralKernel, X: Array) -> None:
        self._gram = cache(lambda power: kernel.matrix(X, X, power))
        self._kernel, self._X, self._n = kernel, X, len(X)
        self._share = kernel.entry_error(X.shape[1])
        self._error = cache(lambda p: self._share * max(1, float(self._gram(p).diagonal().max())))

    def regularize(self, lam: Fraction) -> bool:
        """Factor K + nλ. False if it is not positive definite at this precision."""
        shifted = self._gram(ONE).copy()
        shifted.flat[:: self._n + 1] += self._n * float(lam)
        self._factor, failure = lapack.dpotrf(shifted.T, lower=True, overwrite_a=True)
        if failure:
            return False
        self._inverse = lapack.dpotri(self._factor, lower=True)[0].T
        self._inverse += np.triu(self._inverse, 1).T
        with np.errstate(over="ignore", invalid="ignore"):
            self._square = self._inverse @ self._inverse.T
        self._size = float(self._square.trace())
        self._parts: tuple[Array, Array] | None = None
        return self._size < 1e100

    def variance(self, gamma: Fraction, tolerance: float) -> Estimate:
        value = float(np.vdot(self._gram(2 - gamma), self._square))
        share = 2 * self._error(ONE) * math.sqrt(self._size) + self._share
        through_G = self._error(2 - gamma) * self._size
        if through_G > (tolerance - share) * value and share < 0.8 * tolerance:
            allowed = (tolerance - share) * max(value - through_G, value / 16) / 2
            value, through_G = self._refined(2 - gamma, allowed) or (value, through_G)
        return Estimate(value, through_G + share * abs(value))

    def _refined(self, power: Fraction, allowed: float) -> tuple[float, float] | None:
        """tr(G A²) and its error, with balls for the few entries of G that meet a large one of A².

        Those belong to neighbouring points. None if too many are needed.
        """
        self._parts = self._parts or _split_square(self._inverse)
        (exact, rest), G, error = self._parts, self._gram(power), self._error(power)
        split_error = error * self._size * 2.0 ** (3 - _leading_bits(self._n))
        sizes = abs(exact)
        threshold = allowed / (4 * error)
        while split_error < allowed:
            large = sizes > threshold
            if np.count_nonzero(large) > self._kernel.max_ball_points**2 // 4:
                break
            small = np.where(large, 0, exact)
            left = error * float(2 * np.linalg.norm(small) + abs(small.sum())) + split_error
            if left <= allowed:
                i, j = np.nonzero(np.triu(large))
                with working_precision(_REFINED_BITS):
                    points = to_balls(self._X)
                    entries = self._kernel.pairs(points[i], points[j], power)
                    head = sum(map(mul, entries, (exact[i, j] * (1 + (i != j))).tolist()), arb(0))
                    return float(head + float(np.vdot(G, small + rest))), left + float(head.rad())
            threshold /= 4
        return None

    def squared_bias(self, gamma: Fraction, f: Sampled, variance: float) -> Estimate:
        c = lapack.dpotrs(self._factor, f.values, lower=True)[0]
        value = max(0.0, float(c @ self._gram(2 - gamma) @ c - 2 * c @ f.smoothed + f.squared_norm))
        total = float(abs(c).sum())
        through_K = 2 * math.sqrt(value * abs(variance)) * self._error(ONE) * total
        through_f = _error_from_samples(f, total, self._share)
        return Estimate(value, self._error(2 - gamma) * total**2 + through_K + through_f)


class BallTraces:
    """The same from entries in Arb, with A to a relative error of `goal`.

    For any R with ‖I − (K + nλ)R‖ ≤ ε < 1, the root of V = ‖G^½ A‖² is within the factors 1 ± ε
    of ‖G^½ R‖. So R is improved by floats, and only what certifies it is exact.
    """

    def __init__(self, kernel: SpectralKernel, X: Array, bits: int, goal: float) -> None:
        self._gram = cache(partial(_long_gram, kernel, X))
        self._n, self._bits, self._certified = len(X), bits, kernel.encloses_powers
        self._share = kernel.entry_error(X.shape[1])
        self._goal = arb(max(goal * (len(X) > _CHEAP_POINTS), 2.0**-58))

    def regularize(self, lam: Fraction) -> bool:
        with working_precision(64):
            return self._invert(lam)

    def _invert(self, lam: Fraction) -> bool:
        """Rump's iteration: R times the float inverse of KR gains about 13 digits each time."""
        n, identity = self._n, FixedPoint.near(np.eye(self._n))
        K, error = self._gram(ONE, self._bits, n * lam)
        size, R = K.norm(), FixedPoint.near(_loose_solve(K.floats(), np.eye(n)))
        slack = self._goal / 4
        for _ in range(self._bits // 16):
            self._size = R.norm()
            residual, doubt = K.times(R, slack) - identity, n * error * self._size
            self._defect = residual.norm() + slack + doubt
            if self._defect < self._goal or not doubt < slack:
                break
            E = residual.floats()
            step = FixedPoint.near(_loose_solve(np.eye(n) + E, E))
            R = (R - R.times(step, slack / size)).rounded(slack / (n * size))
        if not self._defect < self._goal:
            return False
        self._inverse, self._square = R, R.gram()
        # G meets the square of R. Nearby λ get one precision, and so share its entries.
        spare = self._bits // 4 + 48 * (self._goal < 1e-11)
        self._fine_bits = (spare + 2 * binary_exponent(size * self._size)) // 16 * 16
        return True

    def variance(self, gamma: Fraction, tolerance: float) -> Estimate:
        G, error = self._gram(2 - gamma, self._fine_bits)
        with working_precision(self._fine_bits + 64):
            trace = G.dot(self._square) + arb(0, self._n * error * self._size**2)
            trace /= arb(1, self._defect) ** 2
            return Estimate(float(trace), _radius(trace), self._certified, self._bits)

    def squared_bias(self, gamma: Fraction, f: Sampled, variance: float) -> Estimate:
        """c = R f(X) is the exact fit to data that differ from f(X) by at most ε‖f(X)‖."""
        G, error = self._gram(2 - gamma, self._fine_bits)
        values, smoothed = (FixedPoint.near(v[:, None], 64) for v in (f.values, f.smoothed))
        with working_precision(self._fine_bits + 64):
            c = self._inverse.times(values)
            value = c.dot(G.times(c)) - 2 * c.dot(smoothed) + f.squared_norm
            value += arb(0, self._n * error * c.norm() ** 2)
            moved = float(self._defect * values.norm()) * math.sqrt(variance)
        through_R = moved * (2 * math.sqrt(abs(float(value))) + moved)
        through_f = _error_from_samples(f, float(abs(c.floats()).sum()), self._share)
        uncertainty = _radius(value) + through_R + through_f
        return Estimate(max(0.0, float(value)), uncertainty, False, self._bits)


def _long_gram(
    kernel: SpectralKernel, X: Array, power: Fraction, bits: int, ridge: Fraction = Fraction(0)
) -> tuple[FixedPoint, arb]:
    """K^power(X, X) + ridge to about `bits` bits of its largest entry, and each entry's error."""
    with working_precision(bits):
        points, (i, j) = to_balls(X), np.triu_indices(len(X))
        largest = max(map(arb.mid, kernel.pairs(points, points, power))) + ball_of(ridge)
        place = place_below(binary_exponent(largest) - bits)
        scale, upper, radius = unit(-place), list[int](), arb(0)
        for block in slices(len(i), _BLOCK):
            entries = kernel.pairs(points[i[block]], points[j[block]], power)
            entries[i[block] == j[block]] += ball_of(ridge)
            radius = max(radius, *map(arb.rad, entries))
            upper += [int((entry * scale).mid().floor().unique_fmpz() or 0) for entry in entries]
        return FixedPoint.symmetric(len(X), upper, place), radius + abs(largest) * 2.0 ** (2 - bits)


def _loose_solve(A: Array, B: Array) -> Numbers:
    """About A^-1 B. A shift keeps the inverse so well conditioned that floats preserve its rank."""
    return np.linalg.solve(A + np.eye(len(A)) * (np.linalg.norm(A) or 1) * 2.0**-46, B)


def _radius(value: arb) -> float:
    """How far the ball reaches from the float nearest its midpoint."""
    return 0.0 if value == 0 else float(value.rad()) + math.ulp(float(value))


def _error_from_samples(f: Sampled, total_weight: float, share: float) -> float:
    return share * (2 * total_weight * float(abs(f.smoothed).max()) + f.squared_norm)


def _leading_bits(n: int) -> int:
    """A sum of n products of two numbers of this many bits is exact in float64."""
    return (52 - n.bit_length()) // 2


def _split_square(A: Array) -> tuple[Array, Array]:
    """A Aᵀ as a part without any rounding, and a rest that is smaller by about 2^-20."""
    unit = np.ldexp(1.0, np.frexp(abs(A).max(axis=1))[1] - _leading_bits(len(A)))[:, None]
    leading = np.rint(A / unit) * unit
    # The rest is not symmetric, but has the same product with every symmetric matrix.
    return leading @ leading.T, (A + leading) @ (A - leading).T
