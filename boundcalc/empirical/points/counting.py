"""`points`: the least number of points for a worst error, bracketed from both sides."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Detail, Document, Headline, Paragraph, Table
from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.answers.statuses import Outcome
from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.empirical.arguments import Real, between, whole
from boundcalc.empirical.arrays import Array, require_size
from boundcalc.empirical.domain import BoxLike
from boundcalc.empirical.interpolation.data_points import on_box
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.empirical.points.building import Builder, Built
from boundcalc.empirical.points.lower import Need, points_needed
from boundcalc.empirical.points.problem import DesignProblem
from boundcalc.empirical.points.upper import Grid, smallest_grid
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import InputError
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import number_text, round_rational, short_text

MAX_DIMENSION = 1000
DEFAULT_BUDGET = 10.0
_LONGEST = 10**12  # A larger count is shown to four digits, rounded outwards.


@dataclass(frozen=True, eq=False)
class PointCount(Answer):
    """How many exact values it takes to know every f of norm at most 1 within `error` everywhere.

    No method does it with fewer than `at_least`, and interpolation on `design` does it with
    `at_most`, which is None if no design is known to.
    """

    kernel: Kernel
    error: Fraction
    problem: DesignProblem
    need: Need
    enough: Grid | Built | None

    @property
    def at_least(self) -> int:
        return self.need.size

    @cached_property
    def at_most(self) -> int | None:
        return None if self.enough is None else self.enough.size

    @cached_property
    def design(self) -> Array:
        """The points, in the kernel's box, one a row."""
        if self.enough is None or self.at_most is None:
            raise InputError("no design is known to reach this error")
        if self.at_most > _LONGEST:
            raise InputError(f"a design of {_shown(self.at_most, 'up')} points is too large")
        require_size(max(self.at_most, 1), self.problem.d)
        box = self.kernel.domain.box
        if isinstance(self.enough, Built):
            return box.from_unit(self.enough.make())
        gaps = max(self.enough.sides) ** (2 if any(self.enough.chebyshev) else 1)
        if EPSILON * box.remoteness(self.problem.d).max() * gaps > 1e-4:
            raise InputError("float64 cannot hold this grid: shift the box nearer to 0")
        return box.from_unit(self.enough.unit_points())

    @cached_property
    def invariant(self) -> tuple[int, int | None] | None:
        """With sorting: both ends for the invariant f of norm at most 1 for the plain kernel.

        Their values on the sorted grid are those on the whole grid.
        """
        if not self.problem.is_sorted or not self.at_most:
            return None
        plain, tolerance = replace(self.problem, is_sorted=False), self._tolerance(self.error)
        grid = smallest_grid(plain, tolerance)
        most = min(self.at_most, grid._replace(is_sorted=True).size if grid else self.at_most)
        return points_needed(plain, tolerance, invariant=True).size, most

    @property
    def outcome(self) -> Outcome:
        return Outcome.UNDECIDED if self.enough is None else Outcome.ANSWERED

    def _tolerance(self, error: Fraction) -> Fraction:
        return error**2 / self.problem.variance

    @property
    def notes(self) -> list[str]:
        notes: list[str] = []
        if self.invariant:
            words = "the norm is the sorted kernel's; for invariant $f$ in the plain kernel's, {}"
            notes.append(prose(words, _ends(*self.invariant)))
        if self.kernel.assumption:
            notes.append(prose("assumes that {}", self.kernel.assumption))
        statements = self.problem.statements.values()
        if replaced := sorted({name for each in statements for name in each.replaced}):
            notes.append(f"rests on a replaced entry: {', '.join(replaced)}")
        return [*notes, "the formulas are this project's own, model-written and unrefereed"]

    @property
    def _reasons(self) -> tuple[str, str]:
        unknown = "the guess 0 will do" if self.at_most == 0 else "no better lower bound is known"
        lower = f"for every design, by {self.need.source}" if self.need.source else unknown
        if not isinstance(enough := self.enough, Grid):
            built = enough and (f"{enough.source}, certified" if enough.size else enough.source)
            return lower, built or "no formula applies, and no design could be certified"
        shape = "Chebyshev grid" if any(enough.chebyshev) else "vertex grid"
        if len(set(enough.sides)) == 1:
            shape += f" with {_shown(enough.sides[0], 'up')} on each axis"
        else:
            shape += f" of {' × '.join(_shown(q, 'up') for q in enough.sides)}"
        return lower, f"the {'sorted ' * enough.is_sorted}{shape}, by {enough.source}"

    @property
    def _title(self) -> str:
        words = "points for an error of ${}$ everywhere in the {}, for $‖f‖ ≤ 1$: {}, $d = {}$"
        box, kernel = self.kernel.domain.box, self.kernel.description
        return prose(words, short_text(self.error), box, kernel, self.problem.d)

    def as_document(self) -> Document:
        return [
            Headline(_ends(self.at_least, self.at_most)),
            Paragraph(self._title, 1),
            *map(Detail, ("at least", "at most"), self._reasons),
            *(Detail("note", note) for note in self.notes),
        ]

    def as_table(self) -> Table:
        counts = _shown(self.at_least, "down"), _shown(self.at_most, "up")
        rows = list(zip(("at least", "at most"), counts, self._reasons, strict=True))
        return Table(("end", "points", "from"), rows, prose("The {}", self._title), self.notes)

    def as_records(self) -> Table:
        record, columns = self.as_dict(), ("at_least", "at_most", "at_least_from", "at_most_from")
        return Table(columns, [[record[key] or "" for key in columns]])

    def as_dict(self) -> dict[str, Any]:
        def ends(least: int, most: int | None) -> dict[str, str | None]:
            exact = None if most is None else number_text(most)
            return {"at_least": number_text(least), "at_most": exact}

        return {
            **ends(self.at_least, self.at_most),
            **dict(zip(("at_least_from", "at_most_from"), self._reasons, strict=True)),
            "kernel": str(self.kernel),
            "d": str(self.problem.d),
            "error": number_text(self.error),
            "invariant": self.invariant and ends(*self.invariant),
            "notes": self.notes,
        }

    def as_plot(self) -> Plot:
        """The formulas alone, for errors up to 100 times larger and smaller."""
        errors = [self.error * Fraction(10 ** (k / 4)) for k in range(-8, 9)]
        tolerances = list(map(self._tolerance, errors))
        grids = (smallest_grid(self.problem, t) if t < 1 else None for t in tolerances)
        most = [_log10(grid and grid.size) for grid in grids]
        least = [_log10(points_needed(self.problem, t).size) for t in tolerances]
        x, asked = list(map(float, errors)), [_log10(self.at_least), _log10(self.at_most)]
        traces = [
            Trace(x, most, "at most, by the formulas"),
            Trace(x, least, "at least", Stroke.DASHED, 1),
            Trace([float(self.error)] * 2, asked, "this answer", Stroke.STAR, None),
        ]
        axes = Axis("worst error", Scale.LOG), Axis("number of points", Scale.EXPONENTS)
        return Plot([Panel(*axes, traces, prose("{}, $d = {}$", self.kernel, self.problem.d))])

    def __repr__(self) -> str:
        return f"<PointCount {_ends(self.at_least, self.at_most)}>"


def _log10(count: int | None) -> float:
    return math.log10(count) if count else math.nan


def _shown(count: int | None, direction: str) -> str:
    if count is None:
        return "unknown"
    return f"{count:,}" if count < _LONGEST else str(round_rational(fmpq(count), 4, direction))


def _ends(least: int, most: int | None) -> str:
    return f"at least {_shown(least, 'down')}, at most {_shown(most, 'up')}"


def points(
    kernel: Kernel | str,
    d: int | None = None,
    *,
    error: Real,
    sorted: bool = False,
    box: BoxLike = None,
    budget: float = DEFAULT_BUDGET,
    catalogue: Catalogue | None = None,
    progress: Progress | None = None,
    **shape: Any,
) -> PointCount:
    """Both ends of the least number of points for this worst pointwise error, at ‖f‖ ≤ 1.

    A kernel's name takes `length_scale`, `smoothness` and `amplitude`. `d` may be left to the box
    or the length scales. `budget` limits the search for a smaller design, in rough seconds; with 0
    the formulas alone answer.
    """
    if isinstance(kernel, str):
        kernel = make_kernel(kernel, box=box, **shape)
    elif shape:
        raise InputError(f"{min(shape)} goes with a kernel's name, not with a kernel")
    kernel = on_box(kernel, box)
    listed = max(len(kernel.domain.box.lower), np.size(getattr(kernel.plain, "length_scales", 1)))
    if d is None and listed == 1:
        raise InputError("give the dimension, such as --d 2")
    d = whole(listed if d is None else d, "d", 1, MAX_DIMENSION)
    kernel = Sorted(kernel) if sorted and not kernel.domain.is_sorted else kernel
    wanted = between(error, "the error", 1e-100, 1e100)
    if not 0 <= budget < math.inf:
        raise InputError(f"the budget must be finite and at least 0, not {budget}")
    if (problem := DesignProblem.of(kernel, d, catalogue or builtin())) is None:
        raise InputError(f"points needs a radial kernel, plain or sorted, not the {kernel}")
    tolerance = wanted**2 / problem.variance
    need = points_needed(problem, tolerance)
    enough: Grid | Built | None = Built(0, "no values at all", lambda: np.empty((0, d)))
    if tolerance < problem.peak()[1]:
        enough = smallest_grid(problem, tolerance)
        if budget:
            builder = Builder(kernel, problem, wanted, need.size, budget, progress)
            enough = builder.smaller_than(math.inf if enough is None else enough.size) or enough
    return PointCount(kernel, wanted, problem, need, enough)
