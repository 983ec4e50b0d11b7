"""Finite groups of symmetries of the unit cube: they permute coordinates and reflect them.

An element is a row of signed positions, counted from 1. (2, 3, 1) sends x to (x₂, x₃, x₁), and
(−1, 2) sends it to (1 − x₁, x₂): a sign flip is a reflection about the centre of the cube.
"""

import itertools
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from boundcalc.empirical.arrays import Array, slices
from boundcalc.errors import InputError, excerpt, unknown

Elements = NDArray[np.int64]

MAX_ORDER = 400_000
# 1 − x is rounded, so images that agree to this many decimals are taken as one point.
_DECIMALS = 13


@dataclass(frozen=True)
class Group(ABC):
    """A group for each dimension d, or for the one dimension of its generators."""

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def order(self, d: int) -> int: ...

    @abstractmethod
    def _enumerate(self, d: int) -> Iterable[Sequence[int]]: ...

    def elements(self, d: int) -> Elements:
        """Every element, one a row."""
        return _elements(self, d)

    def canonical(self, X: Array) -> Array:
        """One point of each point's orbit: the last in dictionary order."""
        elements = self.elements(X.shape[1])
        chosen = np.empty_like(X)
        for rows in slices(len(X), 2**20 // elements.size):
            orbits = images(X[rows], elements)
            keys = self.rounded(orbits)
            leading = np.ones(orbits.shape[:2], dtype=bool)
            for coordinate in np.moveaxis(keys, 2, 0):
                coordinate = np.where(leading, coordinate, -1)
                leading = coordinate == coordinate.max(axis=1, keepdims=True)
            chosen[rows] = orbits[np.arange(len(orbits)), leading.argmax(axis=1)]
        return chosen

    @property
    def reflects(self) -> bool:
        return False

    def rounded(self, X: Array) -> Array:
        """The points, less the digits that a reflection may have changed."""
        return X.round(_DECIMALS) if self.reflects else X

    def fixes(self, values: Array) -> bool:
        """Whether no element moves these values, one for each axis. Reflections are left aside."""
        if self.reflects:
            return bool((values[abs(self.elements(len(values))) - 1] == values).all())
        # The last point of an orbit in dictionary order is also its first only if it is alone.
        ranks = np.unique(values, return_inverse=True)[1].astype(float)
        both = np.array([ranks, len(ranks) - ranks])
        return bool((self.canonical(both) == both).all())


@lru_cache(maxsize=8)
def _elements(group: Group, d: int) -> Elements:
    if group.order(d) > MAX_ORDER:
        raise InputError(
            f"in dimension {d} the group of {group.description} has more elements "
            f"than the limit of {MAX_ORDER:,}"
        )
    elements = np.array(list(group._enumerate(d)), dtype=np.int64)
    elements.flags.writeable = False
    return elements


def images(X: Array, elements: Elements) -> Array:
    """The image of each point under each element, of shape (points, elements, d)."""
    positions = np.where(elements > 0, elements - 1, X.shape[1] - elements - 1)
    return np.hstack([X, 1 - X])[:, positions]


@dataclass(frozen=True)
class Particles(Group):
    """The permutations of particles, each of which is `size` consecutive coordinates.

    The canonical point has its particles in falling dictionary order.
    """

    size: int

    def __post_init__(self) -> None:
        if not (isinstance(self.size, int) and self.size >= 1):
            raise InputError("a particle has a whole number of coordinates, 1 or more")

    @property
    def description(self) -> str:
        return f"permutations of particles of {self.size} coordinates"

    def order(self, d: int) -> int:
        return math.factorial(self._count(d))

    def _count(self, d: int) -> int:
        if d % self.size:
            raise InputError(f"{d} coordinates do not divide into particles of {self.size}")
        return d // self.size

    def _enumerate(self, d: int) -> Iterable[Sequence[int]]:
        blocks = [range(k + 1, k + 1 + self.size) for k in range(0, d, self.size)]
        return ([*itertools.chain(*order)] for order in itertools.permutations(blocks))

    def canonical(self, X: Array) -> Array:
        particles = X.reshape(len(X), self._count(X.shape[1]), self.size)
        order = np.lexsort(np.moveaxis(-particles, 2, 0)[::-1])
        return np.take_along_axis(particles, order[..., None], axis=1).reshape(X.shape)


@dataclass(frozen=True)
class Permutations(Particles):
    """All d! permutations. The canonical point is the sorted one, x₁ ≥ … ≥ x_d."""

    size: int = field(default=1, init=False, repr=False)
    description = "permutations"

    def canonical(self, X: Array) -> Array:
        return np.sort(X, axis=1)[:, ::-1]


@dataclass(frozen=True)
class CyclicShifts(Group):
    """The d rotations of the list of coordinates."""

    description = "cyclic shifts"

    def order(self, d: int) -> int:
        return d

    def _enumerate(self, d: int) -> Iterable[Sequence[int]]:
        return ([(k + shift) % d + 1 for k in range(d)] for shift in range(d))


@dataclass(frozen=True)
class SignFlips(Group):
    """The 2^d maps that replace some x_k by 1 − x_k. The canonical point lies in [0, 1/2]^d."""

    description = "sign flips"
    reflects = True

    def order(self, d: int) -> int:
        return 2**d

    def _enumerate(self, d: int) -> Iterable[Sequence[int]]:
        return itertools.product(*((k, -k) for k in range(1, d + 1)))

    def canonical(self, X: Array) -> Array:
        return np.minimum(X, 1 - X)

    def fixes(self, values: Array) -> bool:
        return True


@dataclass(frozen=True)
class GeneratedGroup(Group):
    """The group that the given elements generate, such as [(2, 1, 3), (−1, 2, 3)]."""

    generators: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        try:
            generators = tuple(tuple(generator) for generator in self.generators)
            positions = [sorted(abs(k) for k in generator) for generator in generators]
        except TypeError:
            raise InputError("generators must be lists of whole numbers") from None
        if not generators or not generators[0]:
            raise InputError("a group needs at least one generator")
        d = len(generators[0])
        for generator, used in zip(generators, positions, strict=True):
            if used != list(range(1, d + 1)):
                raise InputError(
                    f"the generator {excerpt(_typed(generator))} must name each of the "
                    f"coordinates 1 to {d} once, with a minus sign to reflect it"
                )
        object.__setattr__(self, "generators", tuple(tuple(map(int, g)) for g in generators))

    @property
    def description(self) -> str:
        return "symmetries generated by " + "; ".join(map(_typed, self.generators))

    def order(self, d: int) -> int:
        return len(self._enumerate(d))

    def _enumerate(self, d: int) -> list[tuple[int, ...]]:
        if d != len(self.generators[0]):
            raise InputError(
                f"the generators act on {len(self.generators[0])} coordinates, "
                f"but the points have {d}"
            )
        return self._closure

    @cached_property
    def _closure(self) -> list[tuple[int, ...]]:
        found = [tuple(range(1, len(self.generators[0]) + 1))]
        seen = set(found)
        for element in found:
            for generator in self.generators:
                product = tuple(element[k - 1] if k > 0 else -element[-k - 1] for k in generator)
                if product not in seen:
                    seen.add(product)
                    found.append(product)
            if len(found) > MAX_ORDER:
                raise InputError(f"the generators give more than {MAX_ORDER:,} elements, the limit")
        return found

    @property
    def reflects(self) -> bool:
        return any(k < 0 for generator in self.generators for k in generator)


def _typed(generator: Sequence[int]) -> str:
    return ",".join(map(str, generator))


NAMED_GROUPS = {"permutations": Permutations(), "cyclic": CyclicShifts(), "flips": SignFlips()}


def make_group(group: Group | str | Sequence[Sequence[int]]) -> Group:
    """A group from its name, such as "particles:3", its generators, or those as text."""
    if isinstance(group, Group):
        return group
    if not isinstance(group, str):
        return GeneratedGroup(group)
    text = group.strip().lower()
    if text in NAMED_GROUPS:
        return NAMED_GROUPS[text]
    if text.startswith("particle"):
        if not (named := re.fullmatch(r"particles\s*:\s*([0-9]{1,3})", text)):
            raise InputError("say how many coordinates a particle has, as in particles:3")
        return Permutations() if int(named[1]) == 1 else Particles(int(named[1]))
    if not re.search(r"\d", text):
        raise unknown("group", group, [*NAMED_GROUPS, "particles:3"])
    try:
        parts = [part.replace(",", " ").split() for part in text.split(";")]
        generators = [[int(k) for k in part] for part in parts if part]
    except ValueError:
        raise InputError(
            f"cannot read the generators {excerpt(group)}; write them as in '2,3,1; -1,2,3'"
        ) from None
    return GeneratedGroup(generators)
