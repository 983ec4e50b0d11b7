"""Bounding a tiny power function of a very smooth kernel, where linear interpolation is too crude.

On each box, x ↦ K(·, x) is within `error` of a polynomial of degree p in each coordinate, with
values in the kernel's space. At N > p Chebyshev points a polynomial takes at least cos(pπ/2N) of
its largest size (Ehlich and Zeller, 1964). So P at those points bounds P everywhere.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import arb

from boundcalc.empirical.arrays import Array, tensor
from boundcalc.empirical.certification.hull import Hull
from boundcalc.empirical.interpolation.ball_system import float_bounds
from boundcalc.empirical.kernels.base import EPSILON
from boundcalc.empirical.kernels.capabilities import RadialProfile
from boundcalc.empirical.kernels.rationals import ball_of, odd_factorial
from boundcalc.errors import UndecidedError
from boundcalc.runtime.precision import working_precision

_MAX_DEGREE = 200
_NORMING_FACTOR = 1.5


@dataclass(frozen=True)
class ChebyshevGrid:
    """`boxes[a]` equal intervals on axis a, each with `nodes` Chebyshev points."""

    boxes: tuple[int, ...]
    degree: int
    error: float

    @property
    def nodes(self) -> int:
        angle = math.acos(_NORMING_FACTOR ** (-1 / len(self.boxes)))
        return math.ceil(self.degree * math.pi / (2 * angle))

    @property
    def size(self) -> int:
        return math.prod(count * self.nodes for count in self.boxes)

    def points(self) -> Array:
        """As shares of the box's sides."""
        inner = (1 - np.cos((np.arange(self.nodes) + 0.5) * np.pi / self.nodes)) / 2
        return tensor(np.add.outer(np.arange(count), inner) / count for count in self.boxes)

    def upper_bound(self, largest: float) -> float:
        """A bound on P, from one at the points. By Markov's inequality, their rounding changes
        the polynomial by far less than the last factor."""
        return ((largest + self.error) * _NORMING_FACTOR + self.error) * 1.0001


def fewest_points(hull: Hull, allowed: float) -> ChebyshevGrid | None:
    """The grid with the fewest points whose error is at most `allowed`, if there is one."""
    kernel, d, spans, grids = hull.kernel, hull.d, hull.spans.tolist(), []
    if not (form := kernel.stretched(d)):
        return None
    remoteness = kernel.domain.box.remoteness(d).max()
    top = _MAX_DEGREE if kernel.max_nu is None else min(_MAX_DEGREE, kernel.max_nu // 2 - 1)
    # A user's kernel may have derivatives too long to write. The lower degrees then serve.
    with working_precision(64), suppress(UndecidedError):
        for degree in range(2, top + 1):
            unit = _approximation_error(form.radial, d, degree) * ball_of(form.variance).sqrt()
            density = float((unit / allowed).root(degree + 1).upper())
            if density * max(spans) < 10_000:
                boxes = tuple(max(1, math.ceil(density * span)) for span in spans)
                longest = max(span / count for span, count in zip(spans, boxes, strict=True))
                error = float_bounds(unit * arb(longest * (1 + 4 * EPSILON)) ** (degree + 1))[1]
                # Markov's bound on the effect of rounding the points, as `upper_bound` allows.
                if 16 * d * degree**2 * max(boxes) * remoteness * EPSILON < 1e-5:
                    grids.append(ChebyshevGrid(boxes, degree, error))
            if density * max(spans) <= 1:
                break
    return min(grids, key=lambda grid: grid.size, default=None)


def _approximation_error(radial: RadialProfile, d: int, degree: int) -> arb:
    """Of interpolation at q = degree + 1 Chebyshev points an axis, across one length scale.

    Along one axis it is 2·4^(−q)·‖∂^q K(·, x)‖/q!, and each further axis multiplies that by the
    Lebesgue constant, which is at most 1 + (2/π) log q.
    """
    q = degree + 1
    square = radial.even_moment(q, d) * odd_factorial(q)
    lebesgue = 1 + 2 / arb.pi() * arb(q).log()
    along_one = 2 * ball_of(square).sqrt() / (4**q * math.factorial(q))
    return along_one * sum((lebesgue**k for k in range(d)), arb(0))
