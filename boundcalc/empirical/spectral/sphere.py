"""Dot-product kernels Σ_k a_k N(d,k) P_k(⟨x,y⟩) on the sphere S^d, the unit sphere of R^(d+1)."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count as count_from
from typing import Any

import numpy as np
from flint import arb

from boundcalc.empirical.arguments import Real, exact, whole
from boundcalc.empirical.arrays import Array, refuse_rows
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.spectral.base import ONE, SpectralKernel, decay_exponent, sobolev_beta
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers, bits_of, holds_balls, like
from boundcalc.empirical.spectral.series.zonal import (
    ZonalSeries,
    gegenbauer_sum,
    harmonic_dimension,
    zonal_sum,
)
from boundcalc.errors import InputError
from boundcalc.language.grammar import parse
from boundcalc.language.prose import prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call, joined, number, substitute
from boundcalc.runtime.precision import working_precision

MAX_DIMENSION = 32
MAX_DEGREE = 200
_OFF_SPHERE = 1e-3

Levels = tuple[list[tuple[int, Node]], tuple[str, str] | None]


@dataclass(frozen=True, init=False)
class SphereKernel(SpectralKernel):
    """The eigenvalue a_k belongs to the N(d, k) spherical harmonics of degree k.

    A point stands for its direction. Its length must be within 0.001 of 1.
    """

    max_nu = 0
    is_on_cube = False
    max_ball_points = 256
    ball_bits = (112, 224, 448)

    d: int

    def __init__(self, d: Real = 2) -> None:
        object.__setattr__(self, "d", whole(d, "d", 1, MAX_DIMENSION))

    @abstractmethod
    def coefficient(self, k: int, power: Fraction = ONE) -> arb:
        """a_k^power. Call it inside `working_precision`."""

    @abstractmethod
    def degrees(self) -> Iterator[int]:
        """The degrees k with a_k > 0, from the largest a_k down."""

    @abstractmethod
    def at_chords(self, near: Numbers, far: Numbers, power: Fraction) -> Numbers:
        """K^power(x, y), where |x - y|² = near and |x + y|² = far."""

    @abstractmethod
    def written_levels(self) -> Levels:
        """The first degrees k with their a_k, from the largest down; then k and a_k for i ≥ 1."""

    @property
    def coordinates(self) -> int:
        return self.d + 1

    def pairs(self, X: Numbers, Y: Numbers, power: Fraction) -> Numbers:
        x, y = _directions(X), _directions(Y)
        near, far = _squared_lengths(x - y), _squared_lengths(x + y)
        if holds_balls(X):  # Dividing by the length left a radius where the chord is exactly 0.
            near[(X == Y).all(axis=1)] = far[(X == -Y).all(axis=1)] = arb(0)
        return self.at_chords(near, far, power)

    def eigenvalues(self, count: int) -> Array:
        levels = self._levels(count)
        with working_precision(88):
            values = [float(self.coefficient(k)) for k, _ in levels]
        return np.repeat(values, [size for _, size in levels])

    def eigenfunctions(self, X: Array, count: int) -> Array:
        directions, columns = _directions(X), []
        for k, size in self._levels(count):
            poles, mixture = _harmonic_basis(self.d, k, size)
            columns.append(_reproducing_kernel(self.d, k, directions @ poles.T) @ mixture)
        return np.hstack(columns)

    def _levels(self, count: int) -> list[tuple[int, int]]:
        """Each degree among the first `count` eigenvalues, and how many of them it has."""
        levels = []
        for k in self.degrees():
            levels.append((k, min(count, harmonic_dimension(self.d, k))))
            count -= levels[-1][1]
            if count == 0:
                break
        return levels

    def spectral_facts(self) -> dict[str, Any]:
        largest = to_text(self.written_levels()[0][0][1])
        return {"dimension": self.d, "largest": largest, "total": self._total}

    def _total(self, term: Node) -> Node:
        """Σ_k N(d, k) · term(a_k), with N written free of cancellation."""
        d, (first, later), parts = self.d, self.written_levels(), []
        for k, eigenvalue in first:
            size, part = harmonic_dimension(d, k), substitute(term, {"mu": eigenvalue})
            parts.append(call("mul", number(size), part) if size > 1 else part)
        if later:
            degree, eigenvalue = map(parse, later)
            general = f"(2*k + {d - 1})/{d - 1}*binomial(k + {d - 2}, {d - 2})"
            sizes = substitute(parse({1: "2", 2: "2*k + 1"}.get(d, general)), {"k": degree})
            level = call("mul", sizes, substitute(term, {"mu": eigenvalue}))
            parts.append(Node("sum", (level, number(1), Node("oo")), "i"))
        return joined("add", parts)

    def grid(self, n: int) -> Array:
        if self.d != 1:
            raise InputError("a sphere has a grid only for d = 1")
        angles = 2 * np.pi * np.arange(n) / n
        X = np.column_stack([np.cos(angles), np.sin(angles)])
        # Opposite points must be exactly opposite, or rounding would hide a singular matrix.
        return X if n % 2 else np.vstack([X[: n // 2], -X[: n // 2]])

    def from_cube(self, U: Array) -> Array:
        from scipy.special import ndtri

        return _directions(ndtri(np.clip(U, 2.0**-54, None)))

    def check_domain(self, X: Array) -> None:
        super().check_domain(X)
        lengths = np.hypot.reduce(X, axis=1)
        refuse_rows(abs(lengths - 1) > _OFF_SPHERE, "does not lie on the unit sphere")

    def orbit_labels(self, X: Array) -> Array:
        return _directions(X)


@dataclass(frozen=True, init=False)
class SphereSobolev(SphereKernel):
    """a_k = (k + 1)^(-dβ), whose space has Sobolev order dβ/2."""

    beta: Fraction

    def __init__(self, beta: Real, d: Real = 2) -> None:
        super().__init__(d)
        object.__setattr__(self, "beta", decay_exponent(beta))

    @property
    def description(self) -> str:
        return prose("Sobolev kernel on the sphere $S^{}$, $beta = {}$", self.d, self.beta)

    @property
    def decay(self) -> tuple[Fraction, Fraction]:
        return self.beta, Fraction(0)

    def coefficient(self, k: int, power: Fraction = ONE) -> arb:
        return arb(k + 1) ** ball_of(-self.d * self.beta * power)

    def degrees(self) -> Iterator[int]:
        return count_from(0)

    def at_chords(self, near: Numbers, far: Numbers, power: Fraction) -> Numbers:
        return zonal_sum(_sobolev_series(self, power), near, far)

    def written_levels(self) -> Levels:
        return [(0, number(1))], ("i", f"(i + 1)^(-{self.d * self.beta})")


def sphere_kernel(order: Real | None = None, beta: Real | None = None, d: Real = 2) -> SphereKernel:
    return SphereSobolev(sobolev_beta(order, beta, whole(d, "d", 1, MAX_DIMENSION)), d)


@lru_cache(maxsize=32)
def _sobolev_series(kernel: SphereSobolev, power: Fraction) -> ZonalSeries:
    return ZonalSeries(
        d=kernel.d,
        s=kernel.d * kernel.beta * power,
        shift=ONE,
        even=False,
        coefficient=lambda k: kernel.coefficient(k, power),
        expansion=lambda count: [arb(1)],
    )


@dataclass(frozen=True, init=False)
class DotProduct(SphereKernel):
    """The polynomial kernel with the given eigenvalues a_0, a_1, ... It has finite rank."""

    coefficients: tuple[Fraction, ...]

    def __init__(self, coefficients: Iterable[Real], d: Real = 2) -> None:
        super().__init__(d)
        values = tuple(exact(value, "a coefficient") for value in coefficients)
        if len(values) > MAX_DEGREE + 1:
            raise InputError(f"a dot-product kernel has degree at most {MAX_DEGREE}")
        if not any(values) or min(values) < 0:
            raise InputError("the coefficients must be 0 or more, and not all 0")
        object.__setattr__(self, "coefficients", values)

    @property
    def description(self) -> str:
        degree = len(self.coefficients) - 1
        return prose("dot-product kernel of degree {} on the sphere $S^{}$", degree, self.d)

    @property
    def decay(self) -> None:
        return None

    def coefficient(self, k: int, power: Fraction = ONE) -> arb:
        positive = k < len(self.coefficients) and self.coefficients[k] > 0
        return ball_of(self.coefficients[k]) ** ball_of(power) if positive else arb(0)

    def degrees(self) -> Iterator[int]:
        positive = (k for k, value in enumerate(self.coefficients) if value)
        return iter(sorted(positive, key=lambda k: -self.coefficients[k]))

    def at_chords(self, near: Numbers, far: Numbers, power: Fraction) -> Numbers:
        with working_precision(bits_of(near)):
            weights = [
                harmonic_dimension(self.d, k) * self.coefficient(k, power)
                for k in range(len(self.coefficients))
            ]
        return gegenbauer_sum(self.d, like(near, weights), 1 - near / 2)

    def written_levels(self) -> Levels:
        return [(k, number(self.coefficients[k])) for k in self.degrees()], None


def _squared_lengths(X: Numbers) -> Numbers:
    return (X * X).sum(axis=1)


def _directions(X: Numbers) -> Numbers:
    return X / np.sqrt(_squared_lengths(X))[:, None]


def _reproducing_kernel(d: int, k: int, cosines: Array) -> Array:
    """N(d, k) P_k(t), which reproduces the harmonics of degree k."""
    if d == 1:
        return harmonic_dimension(d, k) * np.cos(k * np.arccos(cosines.clip(-1, 1)))
    weights = np.zeros(k + 1)
    weights[k] = harmonic_dimension(d, k)
    return gegenbauer_sum(d, weights, cosines)


@lru_cache(maxsize=2048)
def _harmonic_basis(d: int, k: int, size: int) -> tuple[Array, Array]:
    """Poles, and the combinations of the reproducing kernel at them that are orthonormal."""
    poles = _directions(np.random.default_rng(k).normal(size=(size + size // 4 + 6, d + 1)))
    values, vectors = np.linalg.eigh(_reproducing_kernel(d, k, poles @ poles.T))
    return poles, vectors[:, -size:] / np.sqrt(values[-size:])
