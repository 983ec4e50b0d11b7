"""Checks of the error of ridge regression at a point, for the worst function of a given norm."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.failures import (
    ALLOWED,
    enough_trials,
    failure_frequency,
    failure_row,
)
from boundcalc.empirical.checks.loops import each_case, worst_design
from boundcalc.empirical.checks.measured_design import MeasuredDesign, design_note
from boundcalc.empirical.checks.observations import Measured, Observation
from boundcalc.empirical.checks.rows import CheckRow
from boundcalc.empirical.kernels.base import EPSILON
from boundcalc.empirical.papers.noise.scoped import NamedCase, ScopedCheck, key_of, uses
from boundcalc.empirical.sampling.trials import MAX_TRIALS, generator
from boundcalc.errors import InputError
from boundcalc.language.prose import prose
from boundcalc.numeric.sweeps.estimation import GridEvaluation

MAX_POINTS, MAX_STEPS = 1024, 64
_PROBES = 128
_MARGIN = 1e-9
_BLOCK = 2**21  # numbers held at once
_NEVER_APPLIES = "the entry's conditions fail at every point that was tried"


def kernel_notes(experiment: Experiment) -> list[str]:
    return [prose("kernel: {}", experiment.interpolating_kernel().description)]


def draw_points(case: NamedCase, most: int, rng: Generator) -> Array:
    return MeasuredDesign.draw(case.experiment, case.size(most), int(case.exact("d")), rng).points


class _Predictions(NamedTuple):
    """At some points x: the worst bias for ‖f‖ = 1, ‖K_x − Σ u_i K_{x_i}‖, and what entries use."""

    bias: Array
    least_bias: Array  # with an allowance for rounding
    most_bias: Array
    measured: dict[str, Array]


def _predictions(case: NamedCase, X: Array, rng: Generator) -> _Predictions:
    kernel, (n, d) = case.experiment.interpolating_kernel(), X.shape
    probes = np.vstack([np.zeros(d), X[:_PROBES], rng.random((_PROBES, d))])
    gram, sections, prior = kernel(X), kernel(X, probes), kernel.diagonal(probes)
    u = np.linalg.solve(gram + case.real("noise.rho") * np.eye(n), sections)
    explained, sizes = (u * sections).sum(axis=0), np.abs(u).sum(axis=0)
    square = prior - 2 * explained + (u * (gram @ u)).sum(axis=0)
    rounding = (kernel.entry_error(d) + 8 * n * EPSILON) * prior.max() * (1 + sizes) ** 2
    # Rounded to the safe side, or a bound that is attained could never be seen to hold.
    measured = {
        "noise.v": (prior - explained + 4 * rounding) * (1 + _MARGIN),
        "noise.u_l1": sizes * (1 + _MARGIN),
        "noise.u_l2": np.linalg.norm(u, axis=0),
    }
    bias, least, most = (np.sqrt(np.maximum(square + k * rounding, 0)) for k in (0, -1, 1))
    return _Predictions(bias, least, most, measured)


def _bounds(case: NamedCase, measured: Mapping[str, Array]) -> Array:
    """The entry at many measured values, in floats. It is infinite where it claims nothing."""
    experiment, formula = case.experiment, case.experiment.formula
    arrays = np.broadcast_arrays(*measured.values())
    swept: dict[str, Any] = {
        key_of(formula, name): values.ravel()
        for name, values in zip(measured, arrays, strict=True)
        if uses(formula, name)
    }
    if not swept:
        value = experiment.evaluate(case.values).value
        return np.full(arrays[0].shape, np.inf if value is None else float(value))
    found = GridEvaluation.of(formula.name, experiment.context.with_values(case.values | swept))
    return np.ma.filled(found.values, np.inf).reshape(arrays[0].shape)


def _at(case: NamedCase, found: _Predictions, probe: np.intp) -> Case:
    return case.measured({name: float(values[probe]) for name, values in found.measured.items()})


def _with_size(case: NamedCase, n: int) -> NamedCase:
    return replace(case, values=case.measured({"n": n}))


def _bounded_trial(experiment: Experiment, values: Case, rng: Generator) -> CheckRow:
    X = draw_points(case := NamedCase(experiment, values), MAX_POINTS, rng)
    case, found = _with_size(case, len(X)), _predictions(case, X, rng)
    noise = case.real("noise.noise_max") * found.measured["noise.u_l1"]
    errors = case.real("f_norm") * np.array(found[:3]) + noise * (1 - _MARGIN * np.c_[[1, 2, 0]])
    probe = np.argmin(_bounds(case, found.measured) / np.maximum(errors[0], 1e-100))
    error, least, most = map(float, errors[:, probe])
    method = "the worst function and the worst noise, at the point of least slack"
    observed = Observation(error, Measured.ESTIMATE, method, least, most)
    return experiment.judge(_at(case, found, probe), observed)


def _trials(case: NamedCase, most: int) -> int:
    if (trials := enough_trials(case.experiment, case.values, 500, most)) > MAX_TRIALS:
        raise InputError(f"trials must be at most {MAX_TRIALS:,}")
    return trials


def _independent_row(experiment: Experiment, values: Case) -> CheckRow:
    """The point is the likeliest to fail, and is chosen before any noise is drawn."""
    rng = generator(experiment.seed)
    X = draw_points(case := NamedCase(experiment, values), MAX_POINTS, rng)
    case, found = _with_size(case, len(X)), _predictions(case, X, rng)
    bounds, bias = _bounds(case, found.measured), case.real("f_norm") * found.least_bias
    scale = case.real("noise.sigma_max") * found.measured["noise.u_l2"]
    probe = np.argmin((bounds - bias) / np.maximum(scale, 1e-100))
    trials = _trials(case, MAX_TRIALS)
    errors = bias[probe] + scale[probe] * rng.standard_normal(trials)  # u·e is Gaussian.
    failures = int((np.abs(errors) > bounds[probe]).sum())
    failing = failure_frequency(failures, failures, trials)
    return failure_row(experiment, _at(case, found, probe), failing)


def _sequential_runs(case: NamedCase, gram: Array, runs: int, rng: Generator) -> tuple[int, bool]:
    """How many runs fail at some point and step, and whether the entry claimed anything.

    Each step observes the point whose error is least for its variance, so that the design depends
    on the past noise, and no lucky observation is left alone.
    """
    n, each = len(gram), np.arange(runs)
    rho, sigma = case.real("noise.rho"), case.real("noise.sigma_max")
    error = np.tile(case.real("f_norm") * gram[0] / np.sqrt(gram[0, 0]), (runs, 1))  # f − m
    covariance, gain = np.tile(gram, (runs, 1, 1)), np.zeros(runs)
    v = covariance.diagonal(axis1=1, axis2=2)  # a view, which follows the updates
    failed, applies = np.zeros(runs, bool), False
    for step in range(1, n + 1):
        chosen = np.argmin(error**2 / v, axis=1)
        column, spread = covariance[each, chosen], v[each, chosen] + rho
        surprise = error[each, chosen] + sigma * rng.standard_normal(runs)
        error -= column * (surprise / spread)[:, None]
        covariance -= column[:, :, None] * (column / spread[:, None])[:, None, :]
        gain += np.log(spread / rho) / 2
        bounds = _bounds(_with_size(case, step), {"noise.v": v, "noise.gain": gain[:, None]})
        failed |= (np.abs(error) > bounds * (1 + 1e-6)).any(axis=1)
        applies |= bool(np.isfinite(bounds).any())
    return int(failed.sum()), applies


def _sequential_row(experiment: Experiment, values: Case) -> CheckRow:
    rng = generator(experiment.seed)
    X = draw_points(case := NamedCase(experiment, values), MAX_STEPS, rng)
    case, gram = _with_size(case, len(X)), experiment.interpolating_kernel()(X)
    if not 0 < gram.diagonal().min() <= gram.max() <= 1e7 * case.real("noise.rho"):
        raise InputError("this check needs K(x, x) above 0 and at most 1e7 times rho")
    trials = _trials(case, 20 * _BLOCK // len(X) ** 3)
    blocks = (len(range(trials)[part]) for part in slices(trials, _BLOCK // gram.size))
    counts, applies = zip(
        *(_sequential_runs(case, gram, runs, rng) for runs in blocks), strict=True
    )
    if not any(applies):
        return CheckRow.not_applicable(case.values, _NEVER_APPLIES)
    return failure_row(experiment, case.values, failure_frequency(sum(counts), sum(counts), trials))


def _random_notes(experiment: Experiment, how: str) -> list[str]:
    design = design_note(replace(experiment, trials=None))  # The trials share one design.
    return [ALLOWED, f"Gaussian noise, {how}", *kernel_notes(experiment), design]


_DESIGN = {"d": "1 2 3", "n": "16 1 4 9", "noise.rho": "1/100 1e-4 1 10", "f_norm": "1 1/100 10"}
_RANDOM = _DESIGN | {"noise.sigma_max": "1/10 1/100 1 10"}
_DELTA = {"noise.delta": "1/20 1/5 1/2 9/10"}
_WEIGHTS = "noise.v noise.u_l1 noise.u_l2"

CHECKS = {
    "bounded_noise": ScopedCheck(
        needs=_DESIGN | {"noise.noise_max": "1/10 1/100 1 10"},
        measures=_WEIGHTS,
        rows=worst_design(_bounded_trial),
        notes=lambda experiment: [*kernel_notes(experiment), design_note(experiment)],
        has_kernel=True,
    ),
    "independent_noise": ScopedCheck(
        needs=_RANDOM,
        optional=_DELTA,
        measures=_WEIGHTS,
        rows=each_case(_independent_row),
        notes=lambda asked: _random_notes(asked, "with the worst function, at the worst point"),
        has_kernel=True,
    ),
    "sequential_noise": ScopedCheck(
        needs=_RANDOM,
        optional=_DELTA,
        measures="noise.v noise.gain",
        rows=each_case(_sequential_row),
        notes=lambda asked: _random_notes(
            asked, "in n adaptive steps among the design's points; a run fails if any step does"
        ),
        has_kernel=True,
    ),
}
