"""Coordinates in which a box lies in the unit cube, as the search's allowances for rounding need.

They are u = (x − low)/(unit·ℓ), so the scaled distance ‖(x − y)/ℓ‖ is unit·‖u − v‖.
"""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.domain import Box, Domain
from boundcalc.errors import InputError


class UnitFrame:
    """`domain` is the user's in these coordinates, and `error` what rounding there can do to h.

    Three roundings move a coordinate, which is at most 1, by less than 2ε. Moving each point by δ
    changes h by at most δ, and so does moving the box's far corner.
    """

    def __init__(self, domain: Domain, d: int, scales: tuple[Fraction, ...]) -> None:
        self._box, self.scales = domain.box, (scales := scales or (Fraction(1),) * d)
        sides = [side / scale for side, scale in zip(self._box.sides(d), scales, strict=True)]
        if not 1e-100 <= min(sides) <= max(sides) <= 1e120:
            raise InputError("each side of the box must be from 1e-100 to 1e120 length scales long")
        self.unit = 2.0 ** math.ceil(math.log2(max(sides)))  # Multiplying by it is exact.
        self.weights = np.array([float(1 / scale) for scale in scales]) / self.unit
        self._low, high = self._box.corners(d)
        # The search judges the size of a box by its first side.
        self._order = np.argsort([-float(side) for side in sides], kind="stable")
        far = ((high - self._low) * self.weights)[self._order]
        self.domain = Domain(Box((0.0,) * d, tuple(far.tolist())), domain.group)
        is_unmoved = not self._low.any() and (self.weights == 1).all()
        self._is_identity = is_unmoved and (self._order == np.arange(d)).all()
        self.error = 0.0 if is_unmoved else 5 * math.sqrt(d) * float(np.finfo(float).eps)

    def inward(self, X: Array) -> Array:
        """Rounding is monotone, so points stay in the box, and sorted points stay sorted."""
        return X if self._is_identity else np.take((X - self._low) * self.weights, self._order, 1)

    def outward(self, u: Array) -> Array:
        """A point of the user's domain, near the one with these coordinates."""
        return self._box.clip(self._low + u[np.argsort(self._order)] / self.weights)


unit_frame = lru_cache(maxsize=16)(UnitFrame)
