"""What every kernel offers: its matrix in float64 and in balls, its domain and its smoothness."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations_with_replacement
from numbers import Integral
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat
from numpy.typing import ArrayLike, NDArray

from boundcalc.empirical.arrays import Array, point_rows, refuse_rows, slices
from boundcalc.empirical.domain import CUBE, Domain
from boundcalc.empirical.groups import Group
from boundcalc.empirical.kernels import design_entries
from boundcalc.empirical.kernels.capabilities import (
    Floor,
    MercerExpansion,
    RadialProfile,
    Stretched,
)
from boundcalc.errors import InputError, excerpt
from boundcalc.language.prose import prose
from boundcalc.numeric.parameters import Derived

BallPoint = Sequence[arb]
MatrixFunction = Callable[[Array, Array], Array]
BallFunction = Callable[[BallPoint, BallPoint], arb]

EPSILON = float(np.finfo(np.float64).eps)


class Constant(NamedTuple):
    """lower ≤ C_{K,ν} ≤ upper. The lower end is 0 where no value was searched for."""

    lower: Fraction
    upper: Fraction

    def __truediv__(self, divisor: Fraction | int) -> "Constant":
        return Constant(self.lower / divisor, self.upper / divisor)

    @property
    def is_tight(self) -> bool:
        return self.upper <= self.lower * Fraction("1.000001")


@dataclass(frozen=True)
class Kernel(ABC):
    """A symmetric positive definite kernel on its `domain`.

    A subclass is a frozen dataclass that defines `description`, `max_nu`, `matrix` and
    `ball_function`. Callers ask for a capability, such as `radial`, and never for a class, so a
    kernel that wraps another decides which of them carry over.

    Calling the kernel, `diagonal` and `points` take any array of points, one a row. The other
    methods take what `points` returned, so that inner loops validate nothing twice.
    """

    _largest_nu = "its largest nu"

    @property
    @abstractmethod
    def description(self) -> str:
        """A phrase for reports, such as "Matérn 3/2 kernel, length scale 1/2"."""

    @property
    @abstractmethod
    def max_nu(self) -> int | None:
        """The largest nu for which K is of class C^nu, or None if there is no largest."""

    @abstractmethod
    def matrix(self, X: Array, Y: Array) -> Array:
        """K(x, y) for each row x of X and y of Y, as a new C-ordered array."""

    @abstractmethod
    def ball_function(self, d: int) -> BallFunction:
        """x, y ↦ an enclosure of K(x, y). Make it and call it inside one `working_precision`."""

    # Capabilities.

    @property
    def domain(self) -> Domain:
        """Where `points` puts every point. It has a group if the kernel canonicalises."""
        return CUBE

    @property
    def plain(self) -> "Kernel":
        """The kernel that this one equals on its `domain`, and that moves no point."""
        return self

    @property
    def symmetry(self) -> Group | None:
        """The group that it was made invariant under, by canonicalising or by averaging."""
        return None

    @property
    def radial(self) -> RadialProfile | None:
        return None

    def stretched(self, d: int) -> Stretched | None:
        """The kernel as a radial one in other units, if it is one."""
        return Stretched(self.radial, (Fraction(1),) * d, Fraction(1)) if self.radial else None

    @property
    def expansion(self) -> MercerExpansion | None:
        return None

    @property
    def floor(self) -> Floor | None:
        return None

    def minorant(self, shrink: Fraction) -> tuple[arb, "Kernel"] | None:
        """(c, K') with K − c·K' positive semidefinite, where K' is `shrink` ≥ 1 times shorter."""
        return None

    # Values, and their errors.

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        """The matrix K(X, Y), or K(X, X)."""
        rows = self.points(X)
        return self.matrix(rows, rows if Y is None else self.points(Y, d=rows.shape[1]))

    def __str__(self) -> str:
        return self.description

    def diagonal(self, X: ArrayLike) -> Array:
        """K(x, x) for each point."""
        return self.variances(self.points(X))

    def variances(self, X: Array) -> Array:
        """`diagonal`, on validated points. A block's whole square pays while entries are cheap."""
        blocks = (X[rows] for rows in slices(len(X), 64 // math.isqrt(self.ball_cost(X.shape[1]))))
        return np.concatenate([np.empty(0), *(self.matrix(B, B).diagonal() for B in blocks)])

    def matrix_for(self, entries: int) -> MatrixFunction:
        """`matrix`, or code as accurate that repays its loading over that many entries in all."""
        return self.matrix

    def apply(self, X: Array, Y: Array, weights: Array) -> Array:
        """K(X, Y) @ weights, without holding the whole matrix."""
        matrix, product = self.matrix_for(len(X) * len(Y)), np.empty((len(X), *weights.shape[1:]))
        for rows in slices(len(X), max(64, 2**18 // max(len(Y), 1))):
            product[rows] = matrix(X[rows], Y) @ weights
        return product

    def ball_matrix(self, X: Array, Y: Array | None = None) -> arb_mat:
        """An enclosure of K(X, Y), or K(X, X). Call it inside `working_precision`."""
        entry = self.ball_function(X.shape[1])
        rows = ball_points(X)
        if Y is not None:
            columns = ball_points(Y)
            return arb_mat(len(X), len(Y), [entry(x, y) for x in rows for y in columns])
        matrix = arb_mat(len(X), len(X))
        for i, j in combinations_with_replacement(range(len(X)), 2):
            matrix[i, j] = matrix[j, i] = entry(rows[j], rows[i])
        return matrix

    def ball_cost(self, d: int) -> int:
        """Roughly how many elementary functions an entry in balls costs, for limits on work."""
        return 1

    def entry_error(self, d: int) -> float:
        """An allowance for the error of an entry of `matrix`, as a share of the largest K(x, x)."""
        return (8 + d) * EPSILON

    @property
    def entry_error_is_sampled(self) -> bool:
        """Whether `entry_error` was only measured, so that no guarantee may rest on float64."""
        return False

    # Points.

    def points(self, X: ArrayLike, d: int | None = None) -> Array:
        """The points, validated and canonicalised, as a C-ordered array of shape (n, d)."""
        array = point_rows(X, d)
        refuse_rows(~np.isfinite(array).all(axis=1), "is not finite")
        self.check_domain(array)
        return np.ascontiguousarray(self.domain.canonical(array))

    def check_domain(self, X: Array) -> None:
        """Refuse finite points that lie outside the kernel's domain."""
        box = self.domain.box
        if not (inside := box.contains(X)).all():
            offer = box.offer(X) if self.radial else ""
            refuse_rows(~inside.all(axis=1), f"lies outside the {box}{offer}")

    def require_symmetry(self, group: Group, d: int) -> None:  # noqa: B027 - the cube has them all
        """Refuse a group that does not keep the kernel's box and length scales."""

    def search_coordinates(self, X: Array) -> Array:
        """Coordinates in which near points are strongly correlated, for choosing neighbours."""
        return self.orbit_labels(X)

    def orbit_labels(self, X: Array) -> Array:
        """One row a validated point, equal for points that the kernel cannot tell apart."""
        return X

    def are_alike(self, X: Array, Y: Array) -> NDArray[np.bool_]:
        """Of points with equal labels, row by row: whether that is more than rounding."""
        return np.ones(len(X), dtype=bool)

    # What the theorems ask of it.

    def require_nu(self, nu: int) -> None:
        """Refuse an order of smoothness that the kernel does not have."""
        if self.max_nu is not None and nu > self.max_nu:
            raise InputError(
                f"nu = {nu} is too large for the {self}: {self._largest_nu} is {self.max_nu}"
            )

    @property
    def assumption(self) -> str:
        """What the guarantees take on trust, if anything."""
        return ""

    @property
    def advice(self) -> str:
        """Where to turn for a better answer than the theorems' constants give."""
        advice = "boundcalc points brackets the number of points that this kernel needs"
        return advice if self.radial else ""

    @property
    def _plain_profile(self) -> RadialProfile | None:
        return None if self.symmetry and not self.domain.is_sorted else self.plain.radial

    @property
    def fixed(self) -> dict[str, Fraction]:
        """The parameters that describe the kernel itself, so that no other value makes sense."""
        return design_entries.shape_values(self._plain_profile)

    @cached_property
    def ruled_out(self) -> tuple[tuple[str, str], ...]:
        """The built-in entries, by role or name, that are not about it, each with the reason."""
        return tuple(
            design_entries.objections(str(self), self._plain_profile, self.domain.is_sorted)
        )

    def parameters(self) -> dict[str, Derived]:
        """C_K and C_K0 as functions of nu and d, for `evaluate(..., kernel=)` and its kin."""
        return {
            "designs.moment": Derived(("designs.stencil", "d"), self._stencil_moment),
            "C_K": Derived(("nu", "d"), self.constant, self._notes[0], is_bracket=True),
            "C_K0": Derived(("d",), partial(self.constant, 0), self._notes[1], is_bracket=True),
        }

    @cached_property
    def _notes(self) -> list[str]:
        trusted = prose(", if {}", self.assumption) if self.assumption else ""
        words = "${}$ is certified for the {}{}"
        return [prose(words, key, self.description, trusted) for key in ("C_K", "C_K0")]

    def _stencil_moment(self, k: int, d: int) -> Fraction:
        if (profile := self._plain_profile) is None:
            raise InputError(f"the {self} has no radial profile")
        self.require_nu(2 * k)
        if k > 1000:
            raise InputError("a kernel gives its moment for a stencil of at most 1,000")
        return design_entries.moment(profile, k, d)

    def derivative_bound(self, nu: int, d: int) -> Fraction:
        """A certified upper bound on C_{K,nu}: the upper end of `constant`."""
        return self.constant(nu, d).upper

    def constant(self, nu: int, d: int) -> Constant:
        """A bracket on C_{K,nu}, the largest |∂₁^α ∂₂^β K| / (α! β!) on the cube.

        The maximum is over |α| + |β| = nu, so nu = 0 gives C_{K,0}, the largest K(x, x).
        """
        if not (isinstance(nu, Integral) and isinstance(d, Integral) and nu >= 0 and d >= 1):
            raise InputError("C_K needs whole numbers nu >= 0 and d >= 1")
        self.require_nu(nu)
        return self._constant(int(nu), int(d))

    def _constant(self, nu: int, d: int) -> Constant:
        raise InputError(f"the constant C_K is not available for the {self.description}")


@dataclass(frozen=True)
class WrappingKernel(Kernel):
    """A kernel made from another, whose smoothness and caveats it keeps."""

    base: Kernel

    @property
    def max_nu(self) -> int | None:
        return self.base.max_nu

    def ball_cost(self, d: int) -> int:
        return self.base.ball_cost(d)

    @property
    def entry_error_is_sampled(self) -> bool:
        return self.base.entry_error_is_sampled

    @property
    def assumption(self) -> str:
        return self.base.assumption


def require_kernel(kernel: object) -> None:
    if not isinstance(kernel, Kernel):
        raise InputError(f"the kernel must be one such as Matern(2.5), not {excerpt(kernel)}")


def ball_points(X: Array) -> list[list[arb]]:
    """The points as exact balls."""
    return [[arb(coordinate) for coordinate in point] for point in X.tolist()]
