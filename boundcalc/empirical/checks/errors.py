"""Checks of pointwise and L² errors, against the worst function of the unit ball."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.checks import choices
from boundcalc.empirical.checks.experiment import Case, Experiment, norm_of
from boundcalc.empirical.checks.loops import worst_design
from boundcalc.empirical.checks.measured_design import MeasuredDesign, design_note
from boundcalc.empirical.checks.observations import Measured, Observation
from boundcalc.empirical.checks.record import Check
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict
from boundcalc.empirical.checks.spaces import DESIGNS, KERNELS, CaseSpace
from boundcalc.empirical.domain import SIMPLEX
from boundcalc.empirical.interpolation.bounds import power_bounds
from boundcalc.empirical.interpolation.data_points import distinct_rows
from boundcalc.empirical.interpolation.worst_case import (
    WITNESS_RISK,
    PowerAbove,
    largest_value,
    least_l2_error,
    mean_square,
)
from boundcalc.empirical.pointfiles import read_points
from boundcalc.language.prose import prose
from boundcalc.numeric.evaluation import evaluate

_GUESSES = 384
# The first search may fall a little short, so a bound with little slack gets further ones.
_CLOSE_CALL, _FURTHER_STEPS = 1.05, (1, 1, 0.3, 0.1, 0.03)
_UNDERFLOW = 1e-300
_NEARBY = ", from nearby points only"


def _choose(experiment: Experiment) -> Experiment:
    """A line has no diagonal, so a sorted bound gets the plane. Given points must be distinct."""
    is_sorted = experiment.domain.is_sorted
    experiment = choices.with_kernel(experiment).choosing(d=[1 + is_sorted])
    if experiment.source is not None:
        header, columns = experiment.header, experiment.columns
        read_points(
            experiment.source, distinct=True, sorted=is_sorted, header=header, columns=columns
        )
    elif experiment.points is not None:
        kernel = experiment.interpolating_kernel()
        distinct_rows(kernel, kernel.points(experiment.points))
    return choices.with_sizes(experiment, "n", 16, 2**20, 2000)


def _pointwise_trial(experiment: Experiment, case: Case, rng: Generator) -> CheckRow:
    """sup |f(x) − s_f(x)| over ‖f‖ ≤ 1 is the power function P(x)."""
    kernel, norm = experiment.interpolating_kernel(), norm_of(case)
    design = MeasuredDesign.draw(experiment, case["n"], case["d"], rng)
    admissible = _cell_filter(design, case)
    if not len(guesses := admissible(_guesses(design, rng))):
        reason = f"there are no {experiment.setting['cells']} cells at this fill distance"
        row = design.judge(case, Observation(0.0, Measured.ESTIMATE, ""))
        verdict = CheckVerdict.NOT_APPLICABLE
        return CheckRow(row.inputs, verdict, reason=reason, conditions=row.conditions)
    power = PowerAbove(kernel, design.points)
    value, point = largest_value(power, guesses, design.fill.upper, admissible, rng)
    method = "the largest value found of the power function" + _NEARBY * power.nearby
    kind = Measured.UPPER_ESTIMATE if power.nearby else Measured.ESTIMATE
    observed = Observation(max(norm * value, math.ulp(0)), kind, method)
    row = design.judge(case, observed)
    if row.verdict is CheckVerdict.HOLDS and (row.slack or 0) < _CLOSE_CALL:
        for share in _FURTHER_STEPS:
            guesses = np.vstack([point, admissible(_guesses(design, rng))])
            value, point = largest_value(power, guesses, share * design.fill.upper, admissible, rng)
        row = design.judge(
            case, observed := replace(observed, value=max(norm * value, math.ulp(0)))
        )
    if row.verdict is not CheckVerdict.INCONCLUSIVE:
        return row
    lower = norm * power_bounds(kernel, design.points, point[None], max_work=30).lower
    if lower > 0:
        at = point.round(6).tolist()
        method = prose("{}; the lower limit is certified, at $x =$ {}", method, at)
    return design.judge(case, replace(observed, lower=lower * (1 - 1e-15), method=method))


def _guesses(design: MeasuredDesign, rng: Generator) -> Array:
    """Vertices, the deepest hole, and random points: inside, on faces and on diagonals."""
    d = design.points.shape[1]
    inside, outer, tied = rng.random((3, _GUESSES // 3, d))
    tied[np.arange(len(tied)), rng.integers(0, d, len(tied))] = tied[:, 0]
    faces = np.clip(1.5 * outer - 0.25, 0, 1)
    corners = design.experiment.domain.vertices(d, most=128)
    return np.unique(np.vstack([corners, design.fill.point, inside, faces, tied]), axis=0)


def _cell_filter(design: MeasuredDesign, case: Case) -> Callable[[Array], Array]:
    """Keeps the points of the entry's cells. A boundary cell has two equal indices."""
    experiment, cells = design.experiment, design.experiment.setting["cells"]
    if cells == "all" or case["d"] == 1:
        return experiment.domain.canonical
    nu = case.get("nu", experiment.parameters["nu"][0])
    count = evaluate("subcube_count", nu=nu, d=case["d"], h_sort=design.fill.upper)
    q = max(1, int(count.value or 1))

    def admissible(points: Array) -> Array:
        points = SIMPLEX.canonical(points)
        indices = np.minimum(np.floor(q * points), q - 1)
        return points[(np.diff(indices) == 0).any(axis=1) == (cells == "boundary")]

    return admissible


def _l2_trial(experiment: Experiment, case: Case, rng: Generator) -> CheckRow:
    """∫ (f − s_f)² ρ ≤ ‖f‖² ∫ P² ρ for every f, and one witness bounds the worst from below."""
    kernel, square = experiment.interpolating_kernel(), norm_of(case) ** 2
    design = MeasuredDesign.draw(experiment, case["n"], case["d"], rng)
    power = PowerAbove(kernel, design.points)
    mean, error, peak = mean_square(power, case["d"], experiment.density, 1024, rng)
    method = "the mean squared power function, which bounds the worst error"
    method += _NEARBY * power.nearby
    error = square * error + max(square, 1) * _UNDERFLOW
    observed = Observation(square * mean, Measured.UPPER_ESTIMATE, method, error=error)
    if (row := design.judge(case, observed)).verdict is not CheckVerdict.INCONCLUSIVE:
        return row
    lower = square * least_l2_error(kernel, design.points, peak, experiment.density, rng)
    method += f"; the lower limit is one function's error, at a risk of {WITNESS_RISK:g}"
    return design.judge(case, replace(observed, lower=lower, method=method))


def _notes(experiment: Experiment) -> list[str]:
    return [f"kernel: {experiment.interpolating_kernel()}", design_note(experiment)]


def _pointwise_notes(experiment: Experiment) -> Iterator[str]:
    yield from _notes(experiment)
    if (cells := experiment.setting["cells"]) != "all":
        yield prose(
            "searched: the {} cells, or at $d = 1$, which has no diagonal, every cell", cells
        )


_POINTWISE = Check(
    needs="n d",
    choose=_choose,
    rows=worst_design(_pointwise_trial),
    notes=_pointwise_notes,
    space=CaseSpace(KERNELS | DESIGNS | {"d": "1 1 1 2 2 3 5", "n": "1 2 5 16 64 200 800"}),
)
CHECKS = {
    "pointwise_error": _POINTWISE,
    "squared_l2_error": replace(
        _POINTWISE,
        rows=worst_design(_l2_trial),
        notes=lambda experiment: [*_notes(experiment), f"measure: {experiment.density.name}"],
    ),
}
