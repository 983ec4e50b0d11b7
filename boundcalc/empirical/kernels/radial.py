"""Kernels φ(|x − y|/ℓ) that depend on the distance alone."""

from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np
from flint import arb

from boundcalc.empirical.arguments import between
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.base import (
    BallFunction,
    BallPoint,
    Constant,
    Kernel,
    MatrixFunction,
    ball_points,
)
from boundcalc.empirical.kernels.capabilities import RadialProfile
from boundcalc.empirical.kernels.floats.distances import (
    Tiles,
    has_tiny_coordinate,
    squares_by_differences,
    squares_by_products,
    underflowing_pairs,
)
from boundcalc.empirical.kernels.radial_constants.bracket import radial_constant
from boundcalc.empirical.kernels.rationals import as_prose, ball_of
from boundcalc.language.prose import prose
from boundcalc.runtime.precision import working_precision

# Below this many kernel values, numpy is done long before compiled code has loaded.
_COMPILING_PAYS = 2**25


@dataclass(frozen=True)
class RadialKernel(Kernel, RadialProfile):
    """K(x, y) = φ(r) with r = |x − y|/ℓ. A subclass has a field `length_scale`, which is ℓ."""

    def __post_init__(self) -> None:
        given = vars(self)["length_scale"]
        object.__setattr__(self, "length_scale", between(given, "the length scale", 1e-9, 1e9))

    @property
    def scale(self) -> Fraction:
        return vars(self)["length_scale"]

    @property
    @abstractmethod
    def family(self) -> str:
        """The description, less the length scale."""

    @property
    def radial(self) -> RadialProfile:
        return self

    def _constant(self, nu: int, d: int) -> Constant:
        return radial_constant(self, nu, d)

    @cached_property
    def description(self) -> str:
        return prose("{}, length scale {}", self.family, as_prose(self.scale))

    @cached_property
    def inverse_square_scale(self) -> float:
        return float(self.scale**-2)

    def matrix(self, X: Array, Y: Array) -> Array:
        matrix = np.empty((len(X), len(Y)))
        for rows, columns, squares in self._squares(X, Y):
            matrix[rows, columns] = self.profile(squares, X.shape[1])
        if self.is_steep and (has_tiny_coordinate(X) or has_tiny_coordinate(Y)):
            with working_precision(128):
                entry, left, right = self.ball_function(X.shape[1]), ball_points(X), ball_points(Y)
                for i, j in underflowing_pairs(X, Y):
                    matrix[i, j] = float(entry(left[i], right[j]))
        return matrix

    def matrix_for(self, entries: int) -> MatrixFunction:
        if not self.elementary or entries < _COMPILING_PAYS:
            return self.matrix
        from boundcalc.empirical.kernels.floats.elementary import elementary_matrix

        return partial(elementary_matrix, self.elementary)

    def variances(self, X: Array) -> Array:
        return np.full(len(X), self.profile(np.zeros(1), X.shape[1])[0])

    def _squares(self, X: Array, Y: Array) -> Tiles:
        """Products are faster on large jobs, where φ is too flat at 0 to magnify their error."""
        d = X.shape[1]
        large = d > 1 and min(len(X), len(Y)) >= 32 and len(X) * len(Y) >= 2**15
        if (
            large
            and not self.entry_error_is_sampled
            and (self.max_nu is None or self.max_nu >= 2)
            and self.scale * 200 >= d
        ):
            return squares_by_products(X, Y)
        return squares_by_differences(X, Y)

    def ball_function(self, d: int) -> BallFunction:
        profile, stretch, zero = self.ball_profile(d), ball_of(self.scale**-2), arb(0)

        def entry(x: BallPoint, y: BallPoint) -> arb:
            square = zero
            for k in range(d):
                gap = x[k] - y[k]
                square += gap * gap
            return profile(square * stretch)

        return entry


def root_in_place(squares: Array, factor: float) -> Array:
    """√(factor·squares). Rounding may have left a square just below 0."""
    squares *= factor
    np.abs(squares, out=squares)
    return np.sqrt(squares, out=squares)
