"""A kernel whose Mercer expansion Σ μ_i e_i(x) e_i(y) is known, under the uniform distribution."""

import sys
from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from flint import arb_mat
from numpy.typing import ArrayLike

from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.empirical.arguments import Real, exact
from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.kernels.base import EPSILON, BallFunction, Kernel
from boundcalc.empirical.kernels.capabilities import MercerExpansion
from boundcalc.empirical.kernels.registry import WITH_EXPANSIONS
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers, to_balls
from boundcalc.empirical.spectral.spectra import Spectrum
from boundcalc.errors import InputError
from boundcalc.numeric.parameters import Derived

ONE = Fraction(1)
MAX_BETA = 40
MAX_RANK = 1_000_000
_RANK_ERROR = Fraction(1, 10**12)
_BLOCK = 16_384


@dataclass(frozen=True)
class SpectralKernel(Kernel, MercerExpansion):
    """A kernel that also gives its powers K^p = Σ μ_i^p e_i(x) e_i(y), for p ≥ 1."""

    homogeneous: ClassVar[bool] = True
    """Whether Σ e_i(x)² over each eigenspace is constant in x."""

    encloses_powers: ClassVar[bool] = True
    """Whether `pairs` on balls is a certified enclosure for every power, and not only for 1."""

    max_ball_points: ClassVar[int] = 1024
    """The most points for which the variance is computed in high precision."""

    ball_bits: ClassVar[tuple[int, ...]] = (128, 256, 512, 1280)
    """The precisions that are tried in turn."""

    is_on_cube: ClassVar[bool] = True

    @property
    @abstractmethod
    def coordinates(self) -> int:
        """How many coordinates a point has."""

    @property
    def expansion(self) -> MercerExpansion:
        return self

    @abstractmethod
    def pairs(self, X: Numbers, Y: Numbers, power: Fraction) -> Numbers:
        """K^power(x, y) for each row x of X and the same row y of Y, on floats or on balls."""

    @abstractmethod
    def grid(self, n: int) -> Array:
        """n evenly spaced points."""

    @abstractmethod
    def spectral_facts(self) -> dict[str, Any]:
        """The fields of its `Spectrum` that only it knows."""

    def spectrum(self, catalogue: Catalogue | None = None) -> Spectrum:
        """α* = 1/β, as the eigenfunctions are bounded, or are so on average in each eigenspace."""
        facts: dict[str, Any] = {
            "eigenvalue": Derived(("i",), self._ranked_eigenvalue, is_bracket=True),
            "dimension": self.coordinates,
            "is_homogeneous": self.homogeneous,
        }
        if self.decay is not None:
            beta, zeta = self.decay
            facts["indices"] = {"beta": beta, "zeta": zeta, "alpha_star": 1 / beta}
        return Spectrum(self.description, catalogue or builtin(), **facts | self.spectral_facts())

    def _ranked_eigenvalue(self, i: int) -> tuple[Fraction, Fraction]:
        """A float's error in a power is below its logarithm in ulps, which is at most 745."""
        if i > MAX_RANK:
            raise InputError(f"this kernel's eigenvalues are ranked up to i = {MAX_RANK:,}")
        values = self.eigenvalues(i)
        if len(values) < i:
            return Fraction(0), Fraction(0)
        value = Fraction(float(values[-1]))
        error = value * _RANK_ERROR + Fraction(sys.float_info.min)
        return max(value - error, Fraction(0)), value + error

    def own_points(self, X: ArrayLike) -> Array:
        """`points`, in the one dimension that it has."""
        return self.points(X, self.coordinates)

    def from_cube(self, U: Array) -> Array:
        """Turn uniform points of the unit cube into uniform points of the kernel's domain."""
        return U

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Independent uniform points."""
        return self.from_cube(rng.random((n, self.coordinates)))

    def matrix(self, X: Array, Y: Array, power: Fraction = ONE) -> Array:
        """K^power(X, Y)."""
        result, is_square = np.empty((len(X), len(Y))), Y is X
        for rows in slices(
            len(X), min(_BLOCK // max(1, len(Y)), len(X) // 4 if is_square else _BLOCK)
        ):
            left, right = X[rows], Y[rows.start * is_square :]
            block = self.pairs(
                np.repeat(left, len(right), axis=0), np.tile(right, (len(left), 1)), power
            ).reshape(len(left), len(right))
            result[rows, len(Y) - len(right) :] = block
            if is_square:
                result[rows.start :, rows] = block.T
        return result

    def variances(self, X: Array) -> Array:
        return self.pairs(X, X, ONE)

    def ball_function(self, d: int) -> BallFunction:
        return lambda x, y: self.pairs(np.array([x], object), np.array([y], object), ONE)[0]

    def ball_matrix(self, X: Array, Y: Array | None = None, power: Fraction = ONE) -> arb_mat:
        columns = X if Y is None else Y
        entries = np.empty((len(X), len(columns)), dtype=object)
        i, j = np.triu_indices(len(X)) if Y is None else np.indices(entries.shape).reshape(2, -1)
        entries[i, j] = self.pairs(to_balls(X)[i], to_balls(columns)[j], power)
        if Y is None:
            entries[j, i] = entries[i, j]
        return arb_mat(*entries.shape, entries.ravel().tolist())

    def entry_error(self, d: int) -> float:
        return 16 * d * EPSILON

    def check_domain(self, X: Array) -> None:
        if X.shape[1] != self.coordinates:
            raise InputError(
                f"a point of the {self.description} has {self.coordinates} "
                f"coordinate{'s' * (self.coordinates > 1)}, not {X.shape[1]}"
            )
        if self.is_on_cube:
            super().check_domain(X)


def spectral_kernel(kernel: object) -> SpectralKernel:
    """The kernel, or a refusal if its expansion is not known."""
    if not isinstance(kernel, SpectralKernel):
        raise InputError(
            f"the eigenvalues of the {kernel} are not known in closed form: use {WITH_EXPANSIONS}"
        )
    return kernel


def decaying_kernel(kernel: object) -> SpectralKernel:
    """The same, and a refusal if its eigenvalues follow no power law."""
    if (known := spectral_kernel(kernel)).decay is None:
        raise InputError(f"the {kernel} has finite rank, so the theorem does not cover it")
    return known


def sobolev_beta(order: Real | None, beta: Real | None, d: int = 1) -> Fraction:
    """β = 2·order/d, from whichever is given."""
    if order is None:
        if beta is None:
            raise InputError("this kernel needs --beta, or its Sobolev order as --smoothness")
        return exact(beta, "beta")
    implied = 2 * exact(order, "order") / d
    if implied <= 1:
        raise InputError(f"the order must be above {Fraction(d, 2)}, not {order}")
    if beta is not None and exact(beta, "beta") != implied:
        raise InputError(f"order {order} means beta = {implied}, not {beta}: give only one")
    return implied


def decay_exponent(beta: Real) -> Fraction:
    """A kernel's β, validated."""
    value = exact(beta, "beta")
    if not 1 < value <= MAX_BETA:
        raise InputError(f"beta must be above 1 and at most {MAX_BETA}, not {value}")
    return value
