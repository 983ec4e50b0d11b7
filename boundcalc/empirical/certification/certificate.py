"""The best guaranteed worst-case error for a given design: by the theorems, and as it really is."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.arguments import Real, between
from boundcalc.empirical.arrays import every_digit, value_column
from boundcalc.empirical.certification.cells import (
    DEFAULT_BUDGET,
    PowerBracket,
    max_power,
    require_certifiable,
)
from boundcalc.empirical.domain import Box, BoxLike
from boundcalc.empirical.fill.distance import FillDistance, fill_distance
from boundcalc.empirical.fitted_models import is_model, read_model
from boundcalc.empirical.interpolation.bounds import MAX_POINTS_FOR_LOWER_BOUND
from boundcalc.empirical.interpolation.data_points import (
    data_points,
    distinct_rows,
    on_box,
    on_part,
)
from boundcalc.empirical.interpolation.error_bounds import ErrorPremises, error_factor
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.interpolation.validation import LeaveOneOut
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.empirical.kernels.invariant import Averaged, Sorted
from boundcalc.empirical.kernels.ridged import read_ridges
from boundcalc.empirical.kernels.scaled import Scaled
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import BoundcalcError, InputError, UndecidedError
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import estimate_text, float_text, outward
from boundcalc.numeric.evaluation import evaluate
from boundcalc.numeric.results import Result

# Higher odd orders have dearer constants, and gain little on their even neighbours.
_ORDERS = (1, 2, 3, 4, 5, *range(6, 41, 2))
_DIGITS = 4
_QUICK_FIT = 3000
_SORTED_NORM = (
    "$‖f‖$ is the sorted kernel's norm; for invariant $f$ of norm 1 in the plain kernel's space, "
    "the upper bounds hold, but the worst case may be below the largest found"
)


@dataclass(frozen=True, eq=False)
class Certificate(Answer):
    """Bounds on the largest |f(x) − s(x)| over the box, for exact values of any f of norm ≤ 1.

    `power` brackets that worst case. With a ridge it brackets the largest posterior standard
    deviation, and `white` is the variance that a fitted model adds to its square. `error` is the
    bound in the data's units, if a norm was given.

    `paper` and `sharp` are the catalogue's bounds at the upper end of the fill distance, each at
    its best nu, or None for a kernel with no nu ≥ 1. They are about interpolation on the unit cube
    by a plain or sorted kernel; for anything else they and `fill` are None.

    For a sorted kernel the norm is that kernel's own. Its unit ball holds every invariant f of
    norm at most 1 for the plain kernel, and more: the upper bounds hold for those f, but their
    worst case may be below `lower`.
    """

    kernel: Kernel
    n: int
    d: int
    fill: FillDistance | None
    paper: Result | None
    sharp: Result | None
    power: PowerBracket
    has_ridge: bool = False
    white: float | None = None
    factor: float | None = None  # |f − s| ≤ factor·P everywhere at once
    error_notes: Sequence[str] = ()  # the premises of that, and the leave-one-out error

    def __repr__(self) -> str:
        ends = outward(self, _DIGITS)
        name = "standard deviation" if self.has_ridge or self.white is not None else "power"
        error = "" if self.error is None else f", error ≤ {float_text(self.error, _DIGITS, 'up')}"
        return f"<Certificate {ends['lower']} ≤ largest {name} ≤ {ends['upper']}{error}>"

    @property
    def lower(self) -> float:
        """The worst case over `kernel`'s unit ball, or the largest deviation, is at least this."""
        return self._with_white(self.power.lower, -1)

    @property
    def upper(self) -> float:
        """The guaranteed bound on the power function, which rests on no theorem's constants."""
        return self._with_white(self.power.upper, 1)

    def _with_white(self, power: float, side: int) -> float:
        if self.white is None:
            return power
        # P² changes by no larger a share than the model's variances did, when they were rounded.
        return math.hypot(power, math.sqrt(self.white)) * (1 + side * 16 * EPSILON)

    @property
    def error(self) -> float | None:
        """The guaranteed bound on |f − s| over the box, in the data's units."""
        return None if self.factor is None else self.power.upper * self.factor * (1 + 2 * EPSILON)

    @property
    def converged(self) -> bool:
        """Whether the ends are within a factor 2."""
        return self.upper <= 2 * self.lower

    @property
    def outcome(self) -> Outcome:
        return Outcome.ANSWERED if self.converged else Outcome.UNDECIDED

    @property
    def notes(self) -> list[str]:
        sorts, box = self.kernel.domain.is_sorted and self.d > 1, self.kernel.domain.box
        notes: list[str] = [prose("$n = {}$, $d = {}$", self.n, self.d)]
        if self.fill:
            h = outward(self.fill, _DIGITS)["upper"]
            notes[0] = prose("{}, fill distance $≤ {}$", notes[0], h)
        elif box != Box():
            notes[0] = prose("{}, box {}", notes[0], box.text)
        notes += self.error_notes
        if self.has_ridge and self.factor is None:
            notes.append("this bounds no error of noisy data: give the norm and the noise for that")
        for result in filter(None, (self.paper, self.sharp)):
            unmet = [c.sentence for c in result.conditions if c.holds is not True]
            notes += [prose("{}: {}", result.name, sentence) for sentence in unmet[:1]]
            if replaced := result.statement.replaced:
                notes.append(f"{result.name} rests on replaced {', '.join(replaced)}")
            if _bound(result) < self.lower:
                # A theorem about invariant f is not refuted by a function from the larger ball.
                verdict = "fails for the sorted kernel's unit ball" if sorts else "is violated"
                notes.append(f"{result.name} {verdict}: it is below a value that was found")
        if sorts:
            notes.append(prose(_SORTED_NORM))
        if self.sharp:
            notes.append("the sharper bound is this project's own, model-written and unrefereed")
        if self.kernel.assumption:
            notes.append(prose("every bound assumes that {}", self.kernel.assumption))
        if self.power.vacuous:
            notes.append("the upper end is vacuous: it holds with no points at all")
        if self.n > MAX_POINTS_FOR_LOWER_BOUND:
            most = f"{MAX_POINTS_FOR_LOWER_BOUND:,}"
            notes.append(f"past {most} points, no value at a point is certified from below")
        elif not self.power.lower or self.power.is_spectral:
            notes.append("no value could be certified from below within the budget")
        elif not self.converged:
            notes.append("the budget did not bring the last two within a factor 2; both still hold")
        return notes

    def as_table(self) -> Table:
        ends, box = outward(self, _DIGITS), self.kernel.domain.box
        point = map(format, self.power.point, box.formats(self.d, 6))
        everywhere = f"guaranteed over the whole {'cube' if box == Box() else 'box'}"
        name, title = "power function", prose("Worst-case error for $‖f‖ ≤ 1$")
        if self.has_ridge or self.white is not None:
            name = "posterior sd" if self.white is None else "predicted sd"
            title = prose("Largest standard deviation")
        rows = [
            [name, f"≤ {ends['upper']}", everywhere + ", vacuous" * self.power.vacuous],
            ["largest found", f"≥ {ends['lower']}", f"guaranteed, near ({', '.join(point)})"],
        ]
        if self.power.is_spectral:
            rows[1] = ["spectral bound", rows[1][1], f"guaranteed for any {self.n:,} points"]
        if self.fill:
            theorems = {"paper's bound": self.paper, "sharper bound": self.sharp}
            rows[:0] = ([label, *_theorem_cells(result)] for label, result in theorems.items())
        if self.error is not None:
            error = f"≤ {float_text(self.error, _DIGITS, 'up')}"
            rows.append(["error of the fit", error, "over the whole box, for the norm given"])
        columns = ["bound", "error" if name == "power function" else "value", "from"]
        return Table(columns, rows, prose("{}: {}", title, self.kernel.description), self.notes)

    def as_dict(self) -> dict[str, Any]:
        return {
            "kernel": str(self.kernel),
            "n": str(self.n),
            "d": str(self.d),
            "box": self.kernel.domain.box.text,
            "fill_distance": self.fill and outward(self.fill),
            "paper": self.paper and self.paper.as_dict(),
            "sharp": self.sharp and self.sharp.as_dict(),
            **outward(self),
            "error": None if self.error is None else float_text(self.error, 12, "up"),
            "point": every_digit(self.power.point),
            "ratio": estimate_text(self.upper / self.lower, 4) if self.lower else None,
            "converged": self.converged,
            "vacuous": self.power.vacuous,
            "spectral": self.power.is_spectral,
            "notes": self.notes,
        }


def _bound(result: Result) -> Any:
    """Infinite if the theorem gives none."""
    return result.upper if result.status == Status.VALID and result.upper is not None else math.inf


def _theorem_cells(result: Result | None) -> tuple[str, str]:
    if result is None:
        return "does not apply", prose("it needs a kernel with $nu ≥ 1$")
    source = prose("{}, $nu = {}$", result.name, result.numbers["nu"])
    if _bound(result) == math.inf:
        return "does not apply" if result.status == Status.INVALID else "unknown", source
    return f"≤ {result.safe(_DIGITS)}", prose("{}, vacuous", source) if result.vacuous else source


def certify(
    X: Any,
    kernel: Kernel | None = None,
    *,
    box: BoxLike = None,
    within: BoxLike = None,
    y: ArrayLike | None = None,
    mean: float = 0.0,
    ridge: ArrayLike = 0.0,
    norm: Real | None = None,
    noise_bound: Real | None = None,
    noise: Real | None = None,
    confidence: Real | None = None,
    sorted: bool = False,
    nu: int | None = None,
    budget: float = DEFAULT_BUDGET,
    catalogue: Catalogue | None = None,
    progress: Progress | None = None,
) -> Certificate:
    """The certificate of the fit on the points X, by the kernel or, if `sorted`, its sorted form.

    X may instead be a fitted scikit-learn `GaussianProcessRegressor`: then `lower` and `upper`
    bracket its largest predicted standard deviation on the box, by default that of its data.
    `within` is a part of the box to bound instead of the whole; every point still counts.

    With a `norm`, which bounds ‖f − mean‖, `error` bounds |f − s|. The values `y` sharpen it, and
    may contradict the norm. Noisy values need a `ridge`, and `noise_bound` or `noise`.
    `budget` limits the work, in rough seconds; past it the bracket is wider but still valid.
    """
    premises, white = ErrorPremises.of(norm, noise_bound, noise, confidence), None
    if is_model(X):
        if kernel is not None or y is not None or mean or np.any(ridge) or sorted:
            raise InputError("a fitted model brings its own kernel, values, mean and ridge")
        model = read_model(X, box)
        if premises and model.y.shape[1] > 1:
            raise InputError("a bound on the error needs a model with one output")
        if premises and premises.noise and model.is_tuned:
            raise InputError(
                "the bound for random noise needs a kernel and a mean that were not fitted to the "
                "values: give noise_bound, or a model with optimizer=None and normalize_y=False"
            )
        X, y, kernel, mean = model.X, model.y, model.kernel, model.mean
        ridge, white = model.ridge, model.white
    elif kernel is None:
        raise InputError("give points and a kernel, or a fitted GaussianProcessRegressor")
    elif premises is None and (y is not None or mean):
        raise InputError("the values and their mean matter only with a bound on the norm, --norm")
    kernel = on_box(kernel, box)
    kernel = Sorted(kernel) if sorted and not kernel.domain.is_sorted else kernel
    points = data_points(kernel, X)
    require_certifiable(kernel, budget)
    (n, d), ridges = points.shape, read_ridges(ridge, len(points))
    part = on_part(kernel, within, d)
    if not (has_ridge := bool(ridges.any())):
        distinct_rows(kernel, points)
    # The theorems are about interpolation on the unit cube, by a plain or sorted kernel.
    is_plain = not isinstance(kernel.plain, Scaled | Averaged)
    has_theorems = is_plain and not has_ridge and within is None
    if nu is not None:
        if nu < 1:
            raise InputError(f"nu must be at least 1, not {nu}")
        if not has_theorems:
            raise InputError("nu is for the theorems, which take no box, scaling, ridge or average")
        kernel.require_nu(nu)
    kernel.derivative_bound(0, d)  # Refuses a kernel with no constants before the long part.
    factor = None
    notes: list[str] = []
    if premises:
        mean = float(between(mean, "the mean", -1e100, 1e100))
        values = None if y is None else value_column(y, n)
        factor = error_factor(premises, kernel, points, values, ridge=ridges, mean=mean)
        notes = [prose("the error bound holds {}", premises.statement(mean))]
        if values is not None and n <= _QUICK_FIT and not np.ptp(ridges):
            with suppress(UndecidedError):
                fit = Interpolant(X, values, kernel, ridge=float(ridges[0]), mean=mean)
                notes += left_out.notes if (left_out := LeaveOneOut.of(fit, X)) else []
    fill, paper, sharp = None, None, None
    if has_theorems:
        # In high dimensions a narrow bracket is dear, and would not save the theorems.
        work = min(budget / 10, 100 if d <= 4 else 0.1)
        fill = fill_distance(points, kernel.domain.is_sorted, budget=work)
        paper, sharp = _theorems(kernel, fill, d, nu, catalogue)
    start = fill.point if fill else None
    power = max_power(
        kernel, points, ridge=ridges, within=within, budget=budget, start=start, progress=progress
    )
    return Certificate(part, n, d, fill, paper, sharp, power, has_ridge, white, factor, notes)


def _theorems(
    kernel: Kernel, fill: FillDistance, d: int, nu: int | None, catalogue: Catalogue | None
) -> list[Result | None]:
    """The paper's bound, and the sharper one."""
    # The fill distance exactly where that is known, so that a grid can meet (7) with equality.
    h = Fraction(fill.upper) if fill.square is None else f"sqrt({fill.square})"
    names, given = ("pointwise_error", "pointwise_error_sharp"), {"h": h}
    if kernel.domain.is_sorted:
        # The paper's bound for cells on a diagonal is the one that holds everywhere.
        paper = "pointwise_error_boundary" if d > 1 else "pointwise_error_sort"
        names, given = (paper, "pointwise_error_sort_sharp"), {"h_sort": h}
    largest = kernel.max_nu
    orders = [nu] if nu else [k for k in _ORDERS if largest is None or k <= largest]
    return [_best(name, orders, kernel, catalogue, {**given, "d": d}) for name in names]


def _best(
    name: str, orders: list[int], kernel: Kernel, catalogue: Catalogue | None, given: dict
) -> Result | None:
    """The entry at the nu that makes it least; at the first nu if it applies at none."""
    results: list[Result] = []
    for nu in orders:
        entry = partial(evaluate, name, catalogue=catalogue, nu=nu, f_norm=1, **given)
        result = entry()  # The conditions come first, since they need no constants of the kernel.
        try:
            result = result if result.status == Status.INVALID else entry(kernel=kernel)
        except BoundcalcError:
            if not results:
                raise
            break  # A user's kernel may have derivatives too many or too long to bound.
        results.append(result)
        values = [value for value in map(_bound, results) if value < math.inf]
        if len(values) > 4 and min(values[-3:]) > min(values):
            break
    return min(results, key=_bound, default=None)
