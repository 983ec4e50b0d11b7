"""A radial kernel in the user's units: on any box, with a length scale for each axis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb

from boundcalc.empirical.arguments import Real, between, length_scales
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.domain import Box, BoxLike, Domain
from boundcalc.empirical.groups import Group
from boundcalc.empirical.kernels.base import (
    EPSILON,
    BallFunction,
    Constant,
    Kernel,
    WrappingKernel,
    require_kernel,
)
from boundcalc.empirical.kernels.capabilities import RadialProfile, Stretched
from boundcalc.empirical.kernels.radial import RadialKernel, radial_ball_function, radial_matrix
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.errors import InputError
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import estimate_text


@dataclass(frozen=True)
class Scaled(WrappingKernel):
    """K(x, y) = amplitude²·base(x/ℓ, y/ℓ), where ℓ has one entry, or one for each axis.

    Points keep the user's coordinates. Differences are taken before they are scaled, so a box far
    from the origin costs no accuracy.
    """

    length_scales: Real | Sequence[Real] = 1
    amplitude: Real = 1
    box: BoxLike = None

    def __post_init__(self) -> None:
        require_kernel(self.base)
        if not isinstance(self.base, RadialKernel):
            raise InputError(
                f"the {self.base} is not radial, so it takes no box, amplitude or length scales"
            )
        scales = tuple(self.base.scale * scale for scale in length_scales(self.length_scales))
        box = Box.of(self.box)
        for name, value in (
            ("base", replace(self.base, length_scale=1)),  # type: ignore[call-arg]
            ("length_scales", scales),
            ("amplitude", between(self.amplitude, "the amplitude", 1e-50, 1e50)),
            ("box", box),
        ):
            object.__setattr__(self, name, value)
        d = max(len(scales), len(box.lower), 1)
        if not scales or (len(scales) not in (1, d) or len(box.lower) not in (1, d)):
            raise InputError(
                f"there are {len(scales)} length scales for a box with {len(box.lower)} sides"
            )
        if any(side > 10**9 * s for side, s in zip(box.sides(d), self.scales(d), strict=True)):
            raise InputError("a length scale must be at least 1e-9 of its side of the box")

    @property
    def shape(self) -> RadialProfile:
        """φ, of which `radial` says nothing, since this kernel is not a function of |x − y|."""
        assert self.base.radial is not None
        return self.base.radial

    @property
    def variance(self) -> Fraction:
        return vars(self)["amplitude"] ** 2

    def scales(self, d: int) -> tuple[Fraction, ...]:
        scales = vars(self)["length_scales"]
        if len(scales) not in (1, d):
            raise InputError(
                f"there are {len(scales)} length scales for points with {d} coordinates"
            )
        return scales * (d // len(scales))

    def stretched(self, d: int) -> Stretched:
        return Stretched(self.shape, self.scales(d), self.variance)

    @cached_property
    def description(self) -> str:
        scales = [f"{estimate_text(float(scale), 6)}" for scale in vars(self)["length_scales"]]
        words = f"length scale{'s' * (len(scales) > 1)} {', '.join(scales)}"
        if self.amplitude != 1:
            words += f", amplitude {estimate_text(float(self.amplitude), 6)}"
        return prose("{}, {}", vars(self)["base"].family, words)

    @cached_property
    def domain(self) -> Domain:
        return Domain(Box.of(self.box))

    def check_domain(self, X: Array) -> None:
        self.scales(X.shape[1])
        if self.domain.box == Box():
            self.base.check_domain(X)
        else:
            super().check_domain(X)
            self.base.check_domain(np.empty((0, X.shape[1])))

    def require_symmetry(self, group: Group, d: int) -> None:
        low, high = self.domain.box.corners(d)
        if group.reflects and (low.any() or (high != 1).any()):
            raise InputError("reflections need the unit cube")
        axes = np.column_stack([low, high, list(map(self.scales(d).index, self.scales(d)))])
        if not all(group.fixes(column) for column in axes.T):
            raise InputError("axes that a symmetry exchanges need the same range and length scale")

    def search_coordinates(self, X: Array) -> Array:
        return (X - self.domain.box.lower) * np.sqrt(self._weights)

    @cached_property
    def _weights(self) -> Array:
        return np.array([float(scale**-2) for scale in vars(self)["length_scales"]])

    def minorant(self, shrink: Fraction) -> tuple[arb, Kernel] | None:
        found = self.base.minorant(shrink)
        return found and (found[0], replace(self, base=found[1]))

    def matrix(self, X: Array, Y: Array) -> Array:
        values = radial_matrix(self.shape, X, Y, np.full(X.shape[1], self._weights))
        values *= float(self.variance)
        return values

    def variances(self, X: Array) -> Array:
        return float(self.variance) * self.base.variances(X)

    def ball_function(self, d: int) -> BallFunction:
        entry, variance = radial_ball_function(self.shape, self.scales(d)), ball_of(self.variance)
        return lambda x, y: variance * entry(x, y)

    def entry_error(self, d: int) -> float:
        """The weights add ε to the relative error of r², and the amplitude ε to that of K."""
        underflow = self.shape.steep_fall(d * 1e-307 * max(1, self._weights.max()), d)
        return self.base.entry_error(d) + 4 * EPSILON + underflow

    def _constant(self, nu: int, d: int) -> Constant:
        """C_{K,0} anywhere. The others belong to theorems about the unit cube."""
        scale, *others = set(self.scales(d))
        if nu and (others or self.domain.box != Box()):
            raise InputError(
                "the constant C_K is for the unit cube and one length scale; "
                "certify bounds the error on any box, with a length scale for each axis"
            )
        plain = replace(self.base, length_scale=scale) if nu else self.base  # type: ignore[call-arg]
        return plain.constant(nu, d) / (1 / self.variance)
