"""The fill distance h = max over the domain of min ‖x − x_i‖, with rounding allowed for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Document, Headline, Paragraph, Table
from boundcalc.answers.statuses import Outcome
from boundcalc.empirical.arguments import Real, length_scales, root_bounds
from boundcalc.empirical.arrays import Array, coordinate_names, every_digit
from boundcalc.empirical.domain import Box, BoxLike, Domain
from boundcalc.empirical.fill.frame import unit_frame
from boundcalc.empirical.fill.lattices import exact_fill
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import InputError
from boundcalc.language.prose import maths, prose
from boundcalc.numeric.digits import estimate_text, outward

WIDTH = 1e-6
LEAST_WIDTH = 1e-8
BUDGET = 100.0

_OPERATIONS_PER_UNIT = 1e9
# Python regains control, for progress and Ctrl-C, after this many units.
_SLICE = 0.1
# Past three quarters of its budget the search settles for each of these widths in turn.
_WIDER = (1e-4, 1e-2, 0.03, 0.1, 0.2, 0.4, 0.8, 1.6)


@dataclass(frozen=True, eq=False)
class FillDistance(Answer):
    """A guarantee that lower ≤ h ≤ upper, for n points in `domain`, and the farthest `point` found.

    `converged` is False if the budget ran out before the bracket was as narrow as asked.
    `square` is h² itself where that is known exactly. With length `scales` ℓ, the distance from x
    to y is ‖(x − y)/ℓ‖.
    """

    domain: Domain
    n: int
    lower: float
    upper: float
    point: Array
    converged: bool = True
    square: Fraction | None = None
    scales: tuple[Fraction, ...] = ()

    @classmethod
    def exactly(cls, domain: Domain, n: int, square: Fraction, point: Array) -> "FillDistance":
        return cls(domain, n, *root_bounds(square), point, square=square)

    @property
    def outcome(self) -> Outcome:
        return Outcome.ANSWERED if self.converged else Outcome.UNDECIDED

    def as_dict(self) -> dict[str, Any]:
        return {
            **outward(self),
            "point": every_digit(self.point),
            "converged": self.converged,
            "exact_square": None if self.square is None else str(self.square),
            "domain": "simplex" if self.domain.is_sorted else "box" if self._box else "cube",
            "n": str(self.n),
            "d": str(len(self.point)),
            **({"box": self._box} if self._box else {}),
            **({"length_scales": every_digit(np.array(self.scales, float))} if self.scales else {}),
        }

    @property
    def _box(self) -> str:
        return "" if self.domain.box == Box() else self.domain.box.text

    def as_table(self) -> Table:
        d = len(self.point)
        title = prose(
            "guaranteed, for $n = {}$ points in the {} of dimension {}", self.n, self.domain, d
        )
        spent = "the budget ran out, so the bracket is wider than asked; --budget allows more work"
        row = [*outward(self).values(), *every_digit(self.point)]
        notes = [f"the box is {self._box}"] if self._box else []
        if self.scales:
            scales = ", ".join(str(estimate_text(float(scale), 7)) for scale in self.scales)
            notes.append(f"in the scaled metric: the axes are divided by {scales}")
        elif np.ptp(sides := np.subtract(self.domain.box.upper, self.domain.box.lower)) > (
            0.9 * sides.max()
        ):
            notes.append("the widest axis dominates h: if the units differ, give --length-scale")
        notes += [] if self.converged else [spent]
        return Table(["lower", "upper", *coordinate_names(d)], [row], title, notes)

    def as_document(self) -> Document:
        table, (lower, upper) = self.as_table(), outward(self).values()
        point = map(format, self.point, self.domain.box.formats(len(self.point), 7))
        farthest = f"farthest point found ({', '.join(point)})"
        return [
            Headline(maths(f"{lower} ≤ {'h_sort' if self.domain.is_sorted else 'h'} ≤ {upper}")),
            *(Paragraph(text, 1) for text in (table.title, farthest, *table.notes)),
        ]


def fill_distance(
    X: ArrayLike,
    sorted: bool = False,
    *,
    box: BoxLike = None,
    length_scale: Real | Sequence[Real] | None = None,
    width: float = WIDTH,
    budget: float = BUDGET,
    progress: Progress | None = None,
) -> FillDistance:
    """Bracket the fill distance of X in the box, or of sort X in its sorted simplex.

    The box is (lo, hi), by default the unit cube. With a `length_scale` ℓ, which may have an entry
    for each axis, the distance from x to y is ‖(x − y)/ℓ‖.

    The bracket has upper ≤ (1 + width)·lower, unless that takes more than `budget` billion
    operations. `progress(done, total)` hears how much of the budget is spent.
    """
    domain = Domain.of(sorted, box)
    scales = () if length_scale is None else tuple(length_scales(length_scale))
    if not LEAST_WIDTH <= width <= 1:
        raise InputError(f"the relative width must be from {LEAST_WIDTH:g} to 1")
    if not 0 < budget <= 1e6:
        raise InputError("the budget must be above 0 and at most 1e6")
    points = domain.points(X)
    n, d = points.shape
    if len(scales) not in (0, 1, d):
        raise InputError(f"there are {len(scales)} length scales for points with {d} coordinates")
    if domain.is_sorted and len(set(scales)) > 1:
        raise InputError("sorting needs the same length scale on every axis")
    scales = () if {*scales} <= {1} else scales * (d // len(scales))
    frame = unit_frame(domain, d, scales)
    if exact := exact_fill(domain, points, frame.scales):
        return replace(FillDistance.exactly(domain, n, *exact), scales=scales)
    inner = frame.inward(points)
    found, upper_square = _search(frame.domain, inner, width, budget, progress)
    point = frame.outward(found)
    # A sum of d squared, weighted differences is within (d + 6)/2 units in its last place.
    rounding = (d + 8) * np.finfo(float).eps
    lower = _shortest(points, point, frame.weights) * (1 - rounding)
    if frame.error:  # Far from the origin, no float of the box may be near enough to `found`.
        lower = max(lower, _shortest(inner, found, np.ones(d)) * (1 - rounding) - frame.error)
    upper = (math.sqrt(upper_square) + frame.error) * (1 + rounding)
    lower, upper = float(frame.unit * lower), float(frame.unit * upper)
    return FillDistance(domain, n, lower, upper, point, upper <= (1 + width) * lower, scales=scales)


def _shortest(points: Array, point: Array, weights: Array) -> float:
    """A column at a time, since numpy is slow along short rows."""
    steps = ((x - at) * weight for x, at, weight in zip(points.T, point, weights, strict=True))
    return math.sqrt(np.min(sum(step * step for step in steps)))


def _search(
    domain: Domain, points: Array, width: float, budget: float, progress: Progress | None
) -> tuple[Array, float]:
    """The farthest point found, and an upper bound on h²."""
    from boundcalc.empirical.fill import search  # Grids are answered without loading numba.

    state = search.start_search(domain, points)
    depth, spent, closed = 1, 0.0, 0.0
    for stage_width, work in _schedule(width, budget):
        factor = (1 + 0.9 * stage_width) ** 2
        depth = search.advance(state, depth, domain.is_sorted, factor, work * _OPERATIONS_PER_UNIT)
        closed = max(closed, factor * state.largest[0])
        if depth == 0:
            break
        spent += work
        if progress:
            progress(round(1000 * spent / budget), 1000)
    return state.farthest, state.stack.bounds[:depth].max(initial=closed)


def _schedule(width: float, budget: float) -> Iterator[tuple[float, float]]:
    """Slices of the budget, each with the width to aim for."""
    stages = [(width, 0.75)] + [(max(wider, width), 0.25 / len(_WIDER)) for wider in _WIDER]
    for stage_width, share in stages:
        slices = math.ceil(share * budget / _SLICE)
        for _ in range(slices):
            yield stage_width, share * budget / slices
