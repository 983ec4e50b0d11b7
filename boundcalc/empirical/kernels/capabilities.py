"""What some kernels know besides their values. A `Kernel` gives each of these, or None."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np
from flint import arb

from boundcalc.empirical.arrays import Array

GAUSSIAN, MATERN, INVERSE_ROOT = range(3)

Floor = Callable[[Array], arb | None]
"""X ↦ a positive lower bound on the eigenvalues of K(X, X), where theory gives one cheaply."""


class Elementary(NamedTuple):
    """With z² = factor·|x − y|², the form exp(−z²), (1 + c₀z + c₁z² + c₂z³)e^−z or (1 + z²)^−½."""

    form: int
    factor: float
    c: tuple[float, ...] = (0.0, 0.0, 0.0)


class RadialProfile(ABC):
    """The φ and ℓ of K(x, y) = φ(r), where r = |x − y|/ℓ."""

    @property
    @abstractmethod
    def scale(self) -> Fraction:
        """The length scale, exactly."""

    @property
    @abstractmethod
    def max_nu(self) -> int | None:
        """The kernel's own."""

    @abstractmethod
    def profile(self, squares: Array, d: int) -> Array:
        """φ at the squared distances |x − y|², which it may overwrite."""

    @abstractmethod
    def ball_profile(self, d: int) -> Callable[[arb], arb]:
        """The function r² ↦ φ(r), on balls at the current precision."""

    @abstractmethod
    def slope(self, j: int, r: arb, d: int) -> arb:
        """(r⁻¹ d/dr)^j φ on a ball of r > 0: the j-th derivative of φ as a function of r²/2."""

    @abstractmethod
    def even_moment(self, j: int, d: int) -> Fraction:
        """|slope(j)| at r = 0, for 2j ≤ max_nu: exact if it is rational, else rounded up."""

    @property
    def searched_nu(self) -> int:
        """The largest odd nu whose constant is searched for. Past it, moments bound it."""
        return 101

    @property
    def is_steep(self) -> bool:
        """Whether φ may fall from φ(0) faster than any multiple of r does."""
        return False

    def steep_fall(self, square: float, d: int) -> float:
        """The share of φ(0) that a steep φ loses by that |x − y|², and otherwise 0.

        No step so short changes φ by more if it is convex, as Matérn's steep profiles are.
        """
        top, lower = self.profile(np.array([0.0, square]), d)
        return abs(1 - float(lower / top)) if self.is_steep else 0.0

    @property
    def elementary(self) -> Elementary | None:
        """φ in a form that compiled code knows."""
        return None

    @property
    def mixture(self) -> "GaussianMixture | None":
        """φ as a mixture of Gaussians. Such a φ only falls."""
        return None


class Stretched(NamedTuple):
    """K(x, y) = variance·R(x/scales, y/scales), for the radial kernel R of this profile."""

    radial: RadialProfile
    scales: tuple[Fraction, ...]
    variance: Fraction


class GaussianMixture(RadialProfile):
    """φ(r) = E exp(−σ²r²/2) for a random σ > 0: the profiles positive definite for every d."""

    is_gaussian: ClassVar[bool] = False
    """Whether σ = 1, so that the kernel is a product over coordinates."""

    @abstractmethod
    def moment(self, p: Fraction | int, r: arb) -> arb:
        """E σ^p exp(−σ²r²/2), for a ball of r > 0 or for r = 0. It is infinite if it diverges."""

    @abstractmethod
    def tilted_distribution(self, p: int, sigma: arb) -> arb:
        """The share of E σ^p that comes from σ ≤ sigma."""

    @property
    def mixture(self) -> "GaussianMixture":
        return self

    def slope(self, j: int, r: arb, d: int) -> arb:
        return (-1) ** j * self.moment(2 * j, r)


class MercerExpansion(ABC):
    """K(x, y) = Σ μ_i e_i(x) e_i(y), under the uniform distribution."""

    @property
    @abstractmethod
    def decay(self) -> tuple[Fraction, Fraction] | None:
        """The β and ζ of μ_i ≍ (i (log i)^ζ)^-β, or None for a kernel of finite rank."""

    @abstractmethod
    def eigenvalues(self, count: int) -> Array:
        """The largest eigenvalues, with multiplicity; fewer than `count` if the rank is lower."""

    @abstractmethod
    def eigenfunctions(self, X: Array, count: int) -> Array:
        """One column for each of `eigenvalues(count)`: orthonormal functions, at the points X."""
