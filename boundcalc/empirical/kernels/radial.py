"""Kernels φ(|x − y|/ℓ) that depend on the distance alone."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np
from flint import arb

from boundcalc.empirical.arguments import between
from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.kernels.base import (
    BallFunction,
    BallPoint,
    Constant,
    Kernel,
    MatrixFunction,
    ball_points,
)
from boundcalc.empirical.kernels.capabilities import RadialProfile
from boundcalc.empirical.kernels.radial_constants.bracket import radial_constant
from boundcalc.empirical.kernels.rationals import as_prose, ball_of
from boundcalc.language.prose import prose
from boundcalc.runtime.precision import working_precision

# Below this many kernel values, numpy is done long before compiled code has loaded.
_COMPILING_PAYS = 2**25
# A square above the first stays a normal float at every length scale. Two floats that are 0 or
# above the second differ by 0, or by more than the first's root.
_SAFE_SQUARE, _TINY_COORDINATE = 1e-270, 1e-115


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
        matrix = radial_matrix(self, X, Y)
        if self.is_steep and any(((P > 0) & (P < _TINY_COORDINATE)).any() for P in (X, Y)):
            with working_precision(128):
                entry, left, right = self.ball_function(X.shape[1]), ball_points(X), ball_points(Y)
                for i, j in np.argwhere(_squares(X, Y) < _SAFE_SQUARE).tolist():
                    matrix[i, j] = float(entry(left[i], right[j]))
        return matrix

    def matrix_for(self, entries: int) -> MatrixFunction:
        if not self.elementary or entries < _COMPILING_PAYS:
            return self.matrix
        from boundcalc.empirical.kernels.floats.elementary import elementary_matrix

        return partial(elementary_matrix, self.elementary)

    def variances(self, X: Array) -> Array:
        return np.full(len(X), self.profile(np.zeros(1), X.shape[1])[0])

    def ball_function(self, d: int) -> BallFunction:
        return radial_ball_function(self, [self.scale] * d)


def radial_matrix(shape: RadialProfile, X: Array, Y: Array, weights: Array | None = None) -> Array:
    """In blocks that fit the processor's cache."""
    matrix = np.empty((len(X), len(Y)))
    for rows in slices(len(X), 2**15 // max(len(Y), 1)):
        matrix[rows] = shape.profile(_squares(X[rows], Y, weights), X.shape[1])
    return matrix


def _squares(X: Array, Y: Array, weights: Array | None = None) -> Array:
    """Σ w_k (x_k − y_k)². With no weights, within (d + 2)/2 units in the last place."""
    from scipy.spatial.distance import cdist

    return cdist(X, Y, "sqeuclidean", w=weights)


def radial_ball_function(shape: RadialProfile, scales: Sequence[Fraction]) -> BallFunction:
    profile, zero = shape.ball_profile(len(scales)), arb(0)
    weights = [(k, ball_of(scale**-2)) for k, scale in enumerate(scales)]

    def entry(x: BallPoint, y: BallPoint) -> arb:
        square = zero
        for k, weight in weights:
            gap = x[k] - y[k]
            square += gap * gap * weight
        return profile(square)

    return entry


def root_in_place(squares: Array, factor: float) -> Array:
    """√(factor·squares)."""
    squares *= factor
    return np.sqrt(squares, out=squares)
