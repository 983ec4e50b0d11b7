"""How far K(·, x) is from the convex hull of its values at the vertices of a box."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import arb

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.domain import Box
from boundcalc.empirical.interpolation.ball_system import float_bounds
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.empirical.kernels.capabilities import RadialProfile, Stretched
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.runtime.precision import working_precision

_PIECES, _MAX_REFINEMENTS = 64, 20


class Hull:
    """For one kernel and the cells of its box, whose widths are shares of the box's sides.

    `spans` are those sides in length scales. `curvatures` bound ‖∂_a²r‖ for each axis a, with the
    sides as units, where r(x) is the part of K(·, x) that the points leave unexplained.
    """

    def __init__(self, kernel: Kernel, d: int) -> None:
        self.kernel, self.d, self._form = kernel, d, (form := kernel.stretched(d))
        self._lengths = kernel.domain.box.sides(d)
        self.curvatures: Array | None = None
        if form:
            sides = zip(self._lengths, form.scales, strict=True)
            self._lengths = tuple(side / (scale * form.radial.scale) for side, scale in sides)
        self.spans = np.array(self._lengths, dtype=float)
        if form and (kernel.max_nu is None or kernel.max_nu >= 4):
            with working_precision(64):
                root = ball_of(3 * form.radial.even_moment(2, d) * form.variance).sqrt()
                bends = [float_bounds(root * ball_of(span**2))[1] for span in self._lengths]
            self.curvatures = np.array(bends)
        self._rounding = self.rounding_error()

    def error(self, widths: Array) -> tuple[float, Array]:
        """How far P can rise above a cell's vertices, and how much each axis is to blame.

        Interpolating one axis at a time adds up the errors along the axes. For a rough kernel it
        is better to take the nearest vertex.
        """
        if not (form := self._form):
            with working_precision(64):
                return float_bounds(_error_from_constants(self.kernel, widths))[1], widths
        lengths = [span * Fraction(w) for span, w in zip(self._lengths, widths, strict=True)]
        bent = np.inf * widths if self.curvatures is None else self.curvatures * widths**2 / 8
        parts = np.array(
            [
                most if length < 0.1 and most < np.inf else min(most, _along(form, self.d, length))
                for most, length in zip(bent, lengths, strict=True)
            ]
        )
        error, nu = math.fsum(parts) * (1 + 4 * EPSILON), self.kernel.max_nu
        if (nu is not None and nu < 2) or error >= math.sqrt(form.variance) / 20:
            error = min(error, _nearest_error(form, tuple(length / 2 for length in lengths)))
        return error, parts

    def cell_bounds(self, values: Array, widths: Array, error: float) -> Array:
        """At a share t of a side, interpolation errs by at most 4t(1 − t)·e, with e = ‖∂²r‖w²/8.

        So between bounds a and b at its ends, P ≤ max(a, b) + max(0, 4e − |a − b|)²/16e. Taking
        that along each axis in turn costs nothing where P falls steeply from a vertex.
        """
        bounds = values.reshape(len(values), 2**self.d).max(axis=1) + error
        if self.curvatures is not None:
            for e in self.curvatures * widths**2 / 8 + 1e-300:
                a, b = values[:, 0], values[:, 1]
                excess = np.maximum(0, 4 * e - np.abs(a - b))
                values = np.maximum(a, b) + excess * (excess / (16 * e))
            bounds = np.minimum(bounds, values * (1 + 8 * self.d * EPSILON))
        return (bounds + self._rounding) * (1 + 2 * EPSILON)

    def rounding_error(self, margin: float = 0.0) -> float:
        """How far K(·, x) moves as `from_unit` rounds x, and a step of `margin` length scales."""
        box = self.kernel.domain.box
        if not self._form or (box == Box() and not margin):  # Only a radial kernel has another box.
            return 0.0
        sizes = box.remoteness(self.d) * self.spans + margin
        # The last term covers underflow.
        return _nearest_error(self._form, tuple(map(Fraction, 4 * EPSILON * sizes + 1e-250)))


def _bits(length: Fraction) -> int:
    """The squared error is a difference of values near φ(0), and can be as small as length⁴."""
    return 160 + 4 * max(0, length.denominator.bit_length() - length.numerator.bit_length())


@lru_cache(maxsize=1024)
def _nearest_error(form: Stretched, steps: tuple[Fraction, ...]) -> float:
    with working_precision(_bits(max(steps))):
        reach = ball_of(sum((step * step for step in steps), Fraction(0))).sqrt()
        error = _step_error(form.radial, len(steps), reach)
        return float_bounds(error * ball_of(form.variance).sqrt())[1]


def _step_error(radial: RadialProfile, d: int, reach: arb) -> arb:
    """‖K(·, x) − K(·, y)‖ = √(2φ(0) − 2φ(r)), bounded over all r ≤ reach."""
    profile, piece = radial.ball_profile(d), reach / _PIECES
    top = profile(arb(0))
    if radial.mixture:  # It only falls.
        return (2 * (top - profile(reach * reach)).abs_upper()).sqrt()
    squares = (((i * piece) ** 2).union(((i + 1) * piece) ** 2) for i in range(1, _PIECES))
    drops = [(top - profile(square)).abs_upper() for square in (arb(0).union(piece**2), *squares)]
    return (2 * max(drops)).sqrt() if all(drop.is_finite() for drop in drops) else arb.pos_inf()


@lru_cache(maxsize=1024)
def _along(form: Stretched, d: int, width: Fraction) -> float:
    """The largest error of linear interpolation across a segment, in the kernel's norm.

    It is computed exactly at 63 inner points. Between two of them it grows by no more than the
    error across a segment 64 times shorter, and in the end by no more than a step that long.
    """
    with working_precision(_bits(width)):
        profile, length, total = form.radial.ball_profile(d), ball_of(width), arb(0)
        for _ in range(_MAX_REFINEMENTS):
            length /= _PIECES
            phi = [profile((length * i) ** 2) for i in range(_PIECES + 1)]
            if not all(value.is_finite() for value in phi):
                return math.inf
            total += max(_inner_error(phi, i) for i in range(1, _PIECES // 2 + 1))
            if (step := _step_error(form.radial, d, length)) < total / 100:
                break
        return float_bounds((total + step) * ball_of(form.variance).sqrt())[1]


def _inner_error(phi: list[arb], i: int) -> arb:
    """‖K(·, x) − (1 − t)·K(·, a) − t·K(·, b)‖ at the i-th point, from φ at every gap."""
    t = arb(i) / _PIECES
    own = (1 + t * t + (1 - t) ** 2) * phi[0] + 2 * t * (1 - t) * phi[-1]
    return (own - 2 * (1 - t) * phi[i] - 2 * t * phi[_PIECES - i]).abs_upper().sqrt().upper()


def _error_from_constants(kernel: Kernel, widths: Array) -> arb:
    """From ‖∂_k²K(·, x)‖² ≤ 4·C_{K,4}, or ‖∂_k K(·, x)‖² ≤ C_{K,2}, or else from C_{K,1}."""
    sides = [arb(width) for width in widths]
    nu = max(nu for nu in (0, 1, 2, 4) if kernel.max_nu is None or nu <= kernel.max_nu)
    root = ball_of(kernel.derivative_bound(nu, len(widths))).sqrt()
    if nu == 4:
        return root * sum(side * side for side in sides) / 4
    return root * {2: sum(sides) / 2, 1: sum(sides, arb(0)).sqrt(), 0: arb(1)}[nu]
