"""Kernels made invariant under a group: by canonicalising their inputs, or by averaging."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from flint import arb
from numpy.typing import NDArray

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.domain import Domain
from boundcalc.empirical.groups import Group, Permutations, images, make_group
from boundcalc.empirical.kernels.base import (
    EPSILON,
    BallFunction,
    BallPoint,
    Constant,
    Kernel,
    MatrixFunction,
    WrappingKernel,
    require_kernel,
)
from boundcalc.empirical.kernels.capabilities import Floor, RadialProfile
from boundcalc.empirical.kernels.floats import permanent
from boundcalc.errors import InputError
from boundcalc.language.prose import prose

MAX_TERMS = 2_000_000
# Below this many kernel values the plain sum ends before compiled code would have loaded.
_PERMANENT_PAYS = 2**22


@dataclass(frozen=True)
class InvariantKernel(WrappingKernel):
    """What both constructions share. The bounds on them use the constants of the base kernel."""

    group: Group | str | Sequence[Sequence[int]] = field(default_factory=Permutations)

    def __post_init__(self) -> None:
        require_kernel(self.base)
        if self.base.symmetry is not None:
            raise InputError(f"the {self.base} cannot be made invariant: use a plain kernel")
        object.__setattr__(self, "group", make_group(self.group))

    @cached_property
    def symmetry(self) -> Group:
        return make_group(self.group)

    @cached_property
    def domain(self) -> Domain:
        return self.base.domain

    def check_domain(self, X: Array) -> None:
        self.base.check_domain(X)
        super().check_domain(X)
        self.base.require_symmetry(self.symmetry, X.shape[1])

    def orbit_labels(self, X: Array) -> Array:
        return self.base.orbit_labels(self.symmetry.rounded(self.symmetry.canonical(X)))

    def search_coordinates(self, X: Array) -> Array:
        return self.base.search_coordinates(self.symmetry.canonical(X))

    def are_alike(self, X: Array, Y: Array) -> NDArray[np.bool_]:
        # No symmetry changes the distances to the cube's faces, and floats hold them exactly.
        first, second = (np.sort(np.minimum(points, 1 - points)) for points in (X, Y))
        return np.all(first == second, axis=1)

    def _constant(self, nu: int, d: int) -> Constant:
        return self.base.constant(nu, d)


@dataclass(frozen=True)
class Canonicalised(InvariantKernel):
    """K(πx, πy), where π picks one point of each orbit of the group."""

    @property
    def description(self) -> str:
        return prose("{}, canonicalised under {}", self.base.description, self.symmetry.description)

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.base.domain.box, self.symmetry)

    @property
    def plain(self) -> Kernel:
        return self.base

    def matrix(self, X: Array, Y: Array) -> Array:
        return self.base.matrix(X, Y)

    def matrix_for(self, entries: int) -> MatrixFunction:
        return self.base.matrix_for(entries)

    def variances(self, X: Array) -> Array:
        return self.base.variances(X)

    def ball_function(self, d: int) -> BallFunction:
        return self.base.ball_function(d)

    def entry_error(self, d: int) -> float:
        return self.base.entry_error(d)

    @property
    def floor(self) -> Floor | None:
        return self.base.floor


@dataclass(frozen=True)
class Sorted(Canonicalised):
    """K(sort x, sort y), with the coordinates in falling order: Sorting's (3)."""

    group: Group = field(default_factory=Permutations, init=False, repr=False)

    @property
    def description(self) -> str:
        return prose("sorted {}", self.base.description)


@dataclass(frozen=True)
class Averaged(InvariantKernel):
    """The mean of K(gx, g'y) over the group: Sorting's (1).

    A radial kernel, in any units that `points` admits, has K(gx, gy) = K(x, y). That leaves the
    single sum (2).
    """

    @property
    def description(self) -> str:
        return prose("{}, averaged over {}", self.base.description, self.symmetry.description)

    def matrix_for(self, entries: int) -> MatrixFunction:
        return partial(self.matrix, entries=entries)

    def matrix(self, X: Array, Y: Array, entries: int = 0) -> Array:
        d, entries = X.shape[1], entries or len(X) * len(Y)
        if (gaussian := self._permanent_base(d)) and (
            d > 7 or math.factorial(d) * entries > _PERMANENT_PAYS
        ):
            return permanent.averaged_gaussian(X, Y, float(gaussian.scale**-2))
        left, right = self._elements(d)
        # A job with this kernel is seldom one call, so compiled code pays sooner.
        matrix, total = self.base.matrix_for(16 * entries * len(right)), np.empty((len(X), len(Y)))
        for columns in slices(len(Y), 2**12 // len(right)):
            moved = images(Y[columns], right).reshape(-1, d)
            for rows in slices(len(X), 2**18 // (len(left) * len(moved))):
                terms = matrix(images(X[rows], left).reshape(-1, d), moved)
                # numpy sums pairwise, as `entry_error` assumes, along a contiguous axis only.
                sums = terms.reshape(rows.stop - rows.start, len(left), -1, len(right)).sum(axis=3)
                total[rows, columns] = sums.swapaxes(1, 2).copy().sum(axis=2)
        return total / (len(left) * len(right))

    def ball_function(self, d: int) -> BallFunction:
        if self._permanent_base(d):
            factor = self.base.ball_function(1)

            def by_permanent(x: BallPoint, y: BallPoint) -> arb:
                entries = np.array([factor([a], [b]) for a in x for b in y], dtype=object)
                minors = np.ones((1, 1 << d, 1), dtype=object)
                permanent.permanents(entries.reshape(d, d, 1, 1), minors)
                return minors[0, -1, 0] / math.factorial(d)

            return by_permanent
        entry = self.base.ball_function(d)
        left, right = (elements.tolist() for elements in self._elements(d))

        def by_sum(x: BallPoint, y: BallPoint) -> arb:
            moved = _ball_images(y, right)
            terms = (entry(u, v) for u in _ball_images(x, left) for v in moved)
            return sum(terms, arb(0)) / (len(left) * len(right))

        return by_sum

    def entry_error(self, d: int) -> float:
        form, order = self.base.stretched(d), self.symmetry.order(d)
        # In numpy's sum of n terms, each meets at most 18 + log₂ n additions.
        additions = min(order, 18 + math.log2(order)) * (1 if form else 2)
        additions += d * d / 2 if self._permanent_base(d) else 0
        error = self.base.entry_error(d) + (d + additions / 2) * EPSILON
        if not (form and self.symmetry.reflects):
            return error
        # A reflection rounds each coordinate, which a short length scale magnifies.
        shape, step = form.radial, EPSILON / float(min(form.scales))
        return error + (d + 1) * step / float(shape.scale) + shape.steep_fall(d * step**2, d)

    def ball_cost(self, d: int) -> int:
        if self._permanent_base(d):
            return d * 2 ** (d - 2)
        left, right = self._elements(d)
        return len(left) * len(right) * self.base.ball_cost(d)

    def _permanent_base(self, d: int) -> RadialProfile | None:
        """The base's profile, if it is a product over coordinates and a permanent beats the sum."""
        mixture = self.base.radial.mixture if self.base.radial else None
        if mixture and mixture.is_gaussian and self.group == Permutations() and d >= 4:
            if d > permanent.MAX_DIMENSION:
                raise InputError(
                    f"the averaged Gaussian kernel is limited to d = {permanent.MAX_DIMENSION}; "
                    "the sorted kernel has no limit"
                )
            return mixture
        return None

    def _elements(self, d: int) -> tuple[np.ndarray, np.ndarray]:
        """The elements that act on the first argument, and on the second."""
        elements = self.symmetry.elements(d)
        if self.base.stretched(d):
            return np.arange(1, d + 1)[None], elements
        if len(elements) ** 2 > MAX_TERMS:
            raise InputError(
                f"averaging the {self.base} takes {len(elements):,}² terms for each value, "
                f"past the limit of {MAX_TERMS:,}"
            )
        return elements, elements


def _ball_images(x: BallPoint, elements: list[list[int]]) -> list[BallPoint]:
    return [[x[k - 1] if k > 0 else 1 - x[-k - 1] for k in element] for element in elements]
