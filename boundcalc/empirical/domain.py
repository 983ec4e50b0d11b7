"""Where points live: a box, less whatever a group of symmetries makes the same."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc.empirical.arguments import between
from boundcalc.empirical.arrays import Array, index_grid, point_rows, require_size
from boundcalc.empirical.groups import Group, Permutations
from boundcalc.errors import InputError, excerpt

_FAR = 1e50


@dataclass(frozen=True)
class Box:
    """Its least and greatest corner. A single number stands for every coordinate."""

    lower: tuple[float, ...] = (0.0,)
    upper: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, box: "BoxLike") -> "Box":
        """From a user's `box=`: (lo, hi), text such as "-5:10,0:15", or None for the unit cube."""
        if box is None or isinstance(box, Box):
            return box or cls()
        if isinstance(box, str):
            sides = [side.split(":") for side in box.split(",")]
            if any(len(side) != 2 for side in sides):
                raise InputError(f"a box is LO:HI for each axis, as -5:10,0:15, not {excerpt(box)}")
            ends = [[between(end, "an end of the box", -_FAR, _FAR) for end in s] for s in sides]
            box = np.array(ends, dtype=float).T
        try:
            lower, upper = np.broadcast_arrays(*(np.array(end, float, ndmin=1) for end in box))
            if lower.ndim != 1 or not len(lower):
                raise ValueError
        except (TypeError, ValueError):
            raise InputError("a box is (lo, hi): its least corner, then its greatest") from None
        for k in np.flatnonzero(~((lower >= -_FAR) & (lower < upper) & (upper <= _FAR)))[:1]:
            raise InputError(
                f"side {k + 1} of the box must rise, between {-_FAR:g} and {_FAR:g}, "
                f"but it runs from {lower[k]:g} to {upper[k]:g}"
            )
        return cls(tuple(lower.tolist()), tuple(upper.tolist()))

    def __str__(self) -> str:
        return "unit cube" if self == Box() else "box"

    @property
    def text(self) -> str:
        """As `--box` takes it."""
        sides = zip(*np.broadcast_arrays(self.lower, self.upper), strict=True)
        return ",".join(":".join(repr(float(x)).removesuffix(".0") for x in s) for s in sides)

    def require_dimension(self, d: int) -> None:
        if (count := max(len(self.lower), len(self.upper))) not in (1, d):
            raise InputError(f"the box has {count} sides, but the points have {d} coordinates")

    def corners(self, d: int) -> tuple[Array, Array]:
        self.require_dimension(d)
        return np.full(d, self.lower), np.full(d, self.upper)

    def sides(self, d: int) -> tuple[Fraction, ...]:
        """Their lengths, exactly."""
        return tuple(Fraction(b) - Fraction(a) for a, b in zip(*self.corners(d), strict=True))

    def remoteness(self, d: int) -> Array:
        """For each axis, its end that is farther from 0, in units of its side."""
        low, high = self.corners(d)
        return np.maximum(np.abs(low), np.abs(high)) / (high - low)

    def formats(self, d: int, digits: int) -> list[str]:
        """For each coordinate: that many digits, after those that all of its side shares."""
        return [f".{min(digits + int(shared), 17)}g" for shared in np.log10(self.remoteness(d))]

    def from_unit(self, U: Array) -> Array:
        """The points of the box at these shares of its sides, within 3ε of its largest end."""
        low, high = self.corners(U.shape[-1])
        return U if self == Box() else self.clip(low * (1 - U) + high * U)

    def to_unit(self, X: Array) -> Array:
        low, high = self.corners(X.shape[-1])
        return X if self == Box() else (X - low) / (high - low)

    def contains(self, X: Array) -> NDArray[np.bool_]:
        """For each coordinate of each point."""
        self.require_dimension(X.shape[-1])
        return np.greater_equal(X, self.lower) & np.less_equal(X, self.upper)

    def offer(self, X: Array) -> str:
        """To end a complaint about points outside the unit cube: the option that holds them."""
        if self != Box() or not np.isfinite(X).all():
            return ""
        low, high = X.min(axis=0), X.max(axis=0)
        margin = np.where(low < high, 0, np.maximum(1, np.abs(low)))
        own = Box(tuple(low - margin), tuple(high + margin))
        return f"; for the data's own box, give --box={own.text}"

    def clip(self, X: Array) -> Array:
        """The nearest points of the box."""
        return np.clip(X, self.lower, self.upper)

    def points(
        self, X: ArrayLike, row_name: Callable[[int], str] = lambda i: f"row {i + 1}"
    ) -> Array:
        """A user's design, checked to lie in the box, as a C-ordered array of shape (n, d)."""
        points = np.ascontiguousarray(point_rows(X))
        require_size(*points.shape)
        self.require_dimension(points.shape[1])
        if not (max(self.lower) <= points.min() and points.max() <= min(self.upper)):
            for row, column in np.argwhere(~self.contains(points))[:1]:
                value = float(points[row, column])
                fault = f"lies outside the {self}" if np.isfinite(value) else "is not finite"
                raise InputError(
                    f"{row_name(row)}: the point {fault}: coordinate {column + 1} is {value}"
                    + self.offer(points)
                )
        return points


BoxLike = Box | str | Sequence[ArrayLike] | Array | None


@dataclass(frozen=True)
class Domain:
    """One point of each orbit of `group` in `box`. Under permutations it is x₁ ≥ … ≥ x_d.

    Vertices and grids are known with no group and under permutations.
    """

    box: Box = Box()
    group: Group | None = None

    @classmethod
    def of(cls, sorted: bool, box: BoxLike = None) -> "Domain":
        """For the `sorted=` and `box=` of a public function."""
        return cls(Box.of(box), Permutations() if sorted else None)

    def __post_init__(self) -> None:
        if self.is_sorted and len({*self.box.lower}) * len({*self.box.upper}) > 1:
            raise InputError("sorting needs a box with the same range on every axis")

    @property
    def is_sorted(self) -> bool:
        return isinstance(self.group, Permutations)

    def __str__(self) -> str:
        return "sorted simplex" if self.is_sorted else str(self.box)

    def canonical(self, X: Array) -> Array:
        """The point of the domain that stands for each point of the box."""
        return X if self.group is None else np.ascontiguousarray(self.group.canonical(X))

    def points(self, X: ArrayLike) -> Array:
        """A user's design, checked and made canonical."""
        return self.canonical(self.box.points(X))

    def contains(self, X: Array) -> NDArray[np.bool_]:
        """For each point."""
        return (self.box.contains(X) & (self.canonical(X) == X)).all(axis=1)

    def volume(self, d: int) -> Fraction:
        share = Fraction(1, self.group.order(d) if self.group else 1)
        return math.prod(self.box.sides(d), start=share)

    def vertices(self, d: int, most: int = 4096) -> Array:
        """All of them, or a fixed selection of `most` if the box has more."""
        if self.is_sorted:
            is_upper = np.tri(d + 1, d, -1, dtype=np.int64)
        elif 2**d > most:
            is_upper = np.random.default_rng(0).integers(0, 2, (most, d))
        else:
            is_upper = index_grid(2, d)[:, ::-1]
        return np.ascontiguousarray(np.where(is_upper, self.box.upper, self.box.lower))

    def grid_size(self, q: int, d: int) -> int:
        """How many points of a lattice with q values on each axis lie in the domain."""
        return math.comb(q + d - 1, d) if self.is_sorted else q**d

    def grid_side(self, n: int, d: int) -> int:
        """The largest q whose grid has at most n points."""
        return bisect_right(range(1, n + 1), n, key=lambda q: self.grid_size(q, d))

    def grid(self, q: int, d: int) -> Array:
        """The centres of the q^d equal cells of the box, as far as they lie in the domain."""
        require_size(self.grid_size(q, d), d)
        if self.is_sorted:
            rising = chain.from_iterable(combinations_with_replacement(range(q), d))
            cells = np.fromiter(rising, np.int64).reshape(-1, d)[:, ::-1]
        else:
            cells = index_grid(q, d)
        low, high = self.box.corners(d)
        return (cells + 0.5) / q * (high - low) + low


CUBE, SIMPLEX = Domain(), Domain(group=Permutations())
