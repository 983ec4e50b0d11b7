"""Checks of the Inconsistency paper's explicit statements: Lemmas 3.2, 3.3, 3.4 and A.5."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from boundcalc.answers.statuses import Status
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.checks.exact_values import as_float, as_inputs
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.loops import each_case
from boundcalc.empirical.checks.observations import Measured, Observation
from boundcalc.empirical.checks.record import Check
from boundcalc.empirical.checks.rows import CheckRow, gravest
from boundcalc.empirical.checks.verdicts import unjudged
from boundcalc.empirical.papers.inconsistency.spectral_experiment import (
    Measure,
    SpectralExperiment,
    kernel_space,
)
from boundcalc.empirical.sampling.confidence import RISK, quantile_limits
from boundcalc.empirical.spectral.base import SpectralKernel
from boundcalc.empirical.spectral.brownian import Brownian
from boundcalc.empirical.spectral.lower_bound import best_lower_bound
from boundcalc.empirical.spectral.regression.growth import ridge_grid, sample_target
from boundcalc.empirical.spectral.regression.operators import (
    operator_deviation,
    operator_gap,
    sampling_gap,
)
from boundcalc.empirical.spectral.regression.traces import Estimate
from boundcalc.empirical.spectral.variance import checked_cases, gamma_error, gamma_errors, variance
from boundcalc.errors import InputError
from boundcalc.language.prose import prose

MAX_POINTS = 10**7
_DENSE_POINTS = 1024
_MARGIN = 4
_QUARTER = Fraction(1, 4)
_TRIVIAL_GAP = prose("$V1 = V2$ for this kernel; try --kernel brownian")


def _quantile_row(
    experiment: SpectralExperiment,
    case: Case,
    measure: Measure[Estimate],
    confidence: str = "lemma_confidence",
    from_below: bool = False,
) -> CheckRow:
    """A bound that holds with probability p is a bound on the quantile at p."""
    if case["n"] > MAX_POINTS:
        raise InputError(f"this check is limited to {MAX_POINTS:,} points")
    if (bound := experiment.evaluate(case)).status is Status.INVALID:
        return unjudged(bound, as_inputs(case), None)
    if (level := float(experiment.evaluate(case, confidence).value or 0)) <= 0:
        return CheckRow.not_applicable(case, prose("at this $tau$ it claims no probability"))
    enough = math.ceil(math.log(RISK / 2) / math.log(min(level, 0.999)))
    found = experiment.sample(measure, case, min(max(enough, 50), 1000))
    sign = 1 if experiment.is_upper else -1
    noise = as_float(case["sigma"]) ** 2 if "sigma" in experiment.needs else 1.0
    values, margins = noise * np.array([(sign * e.value, _MARGIN * e.uncertainty) for e in found]).T
    limits = quantile_limits(values - margins, values + margins, level, RISK)
    lower, upper = sorted(sign * limit for limit in limits)
    share = level if sign > 0 else 1 - level
    method = f"the {share:.1%} quantile of {len(found):,} trials, with {1 - RISK:.1%} limits"
    if from_below:
        method, upper = prose("{}, of $V(lam)$, which is below $V(0)$", method), math.inf
    quantile = sign * float(np.quantile(values, level))
    observed = Observation(quantile, Measured.QUANTILE, method, max(0.0, lower), upper)
    return experiment.judge(case, observed)


def _in_probability(asked: Experiment, **lam: Any) -> SpectralExperiment:
    return SpectralExperiment.on_kernel(asked, Brownian()).choosing(
        n=[4000], **lam, gamma=[_QUARTER], tau=[3], alpha_embed=[1], sigma=[1]
    )


def _gap(gap: Any, kernel: SpectralKernel, X: Array, case: Case) -> Estimate:
    signed: Estimate = gap(kernel, X, case["gamma"], case["lam"])
    return replace(signed, value=abs(signed.value))


def _deviation(kernel: SpectralKernel, X: Array, case: Case) -> Estimate:
    return operator_deviation(kernel, X, case["lam"])


def _lemma(measure: Measure[Estimate], needs: str) -> Check[SpectralExperiment]:
    return Check(
        needs=needs,
        choose=partial(_in_probability, lam=[Fraction(2, 5)]),
        rows=each_case(partial(_quantile_row, measure=measure)),
        space=_IN_PROBABILITY,
    )


def _choose_for_variance(asked: Experiment) -> SpectralExperiment:
    """Unless λ is given, each row takes the best one."""
    return _in_probability(replace(asked, apart=frozenset({"lam"}).difference(asked.parameters)))


def _variance_row(experiment: SpectralExperiment, case: Case) -> CheckRow:
    """V(0), or σ² V(0). Past 1,024 points V(λ) ≤ V(0) stands in, and can only confirm the bound."""
    formula = experiment.formula
    lemmas = {"operator_gap", "sampling_gap", "operator_deviation"} & {*formula.rests_on}
    confidence = "lemma_confidence" if len(lemmas) == 1 else "variance_confidence"
    if "lam" not in case and "lam" in experiment.evaluate(case).statement.parameters:
        best = best_lower_bound(formula.name, **(experiment.spectrum.arguments | case))
        case = case | {"lam": best.numbers["lam"]}
    if case["n"] <= _DENSE_POINTS:
        row = _quantile_row(experiment, case, _interpolation, confidence)
    elif "lam" not in case:
        raise InputError(f"a bound that has no lam is checked up to n = {_DENSE_POINTS:,}")
    elif (V2 := experiment.evaluate(case, "V2")).value is None:
        row = CheckRow.not_applicable(case, str(V2))
    else:
        measure = partial(_ridge, float(V2.value))
        row = _quantile_row(experiment, case, measure, confidence, from_below=True)
    return replace(row, vacuous=None if row.bound is None else bool(row.bound <= 0))


def _interpolation(kernel: SpectralKernel, X: Array, case: Case) -> Estimate:
    return variance(kernel, X, case["gamma"], 0, digits=3)


def _ridge(V2: float, kernel: SpectralKernel, X: Array, case: Case) -> Estimate:
    gaps = [gap(kernel, X, case["gamma"], case["lam"]) for gap in (operator_gap, sampling_gap)]
    return Estimate(V2 + sum(map(float, gaps)), sum(gap.uncertainty for gap in gaps))


def _judged(
    experiment: SpectralExperiment, case: Case, V: Estimate, found: Estimate, method: str
) -> CheckRow:
    """Against a bound in V_lam. The margin also covers V_lam, which is known to ten digits."""
    margin = _MARGIN * (found.uncertainty + 1e-10 * found.value)
    limits = found.value - margin, found.value + margin
    observed = Observation(found.value, Measured.ESTIMATE, method, *limits, margin)
    return experiment.judge(case | {"V_lam": Fraction(V.value)}, observed)


def _choose_for_ridge(asked: Experiment) -> SpectralExperiment:
    asked = replace(asked, needs=asked.needs | asked.parameters.keys() & {"lam"})
    return SpectralExperiment.on_kernel(asked).choosing(n=[32], gamma=[_QUARTER], sigma=[1])


def _ridge_error_row(experiment: SpectralExperiment, case: Case) -> CheckRow:
    """Lemma 3.2 holds for every set of points, so each row is the worst of its trials."""
    errors, method = experiment.sample(_error, case, 10), "variance plus bias, from the expansion"
    return gravest(*(_judged(experiment, case, e.variance, e.total, method) for e in errors))


def _error(kernel: SpectralKernel, X: Array, case: Case) -> Any:
    target = sample_target(kernel)
    return gamma_error(kernel, X, target, case["gamma"], case.get("lam", 0), case["sigma"], 10)


def _ridge_notes(experiment: SpectralExperiment) -> list[str]:
    subject = "ridge regression" if "lam" in experiment.parameters else "interpolation"
    return [f"{subject} of a sum of three kernel sections, with L² norm 1"]


def _later_variance_row(experiment: SpectralExperiment, case: Case) -> CheckRow:
    """V at each λ of a grid from 0 up, against its largest value at the later ones."""
    given = sorted(experiment.parameters.get("lam", ()))
    lams = [0, *given] if given else ridge_grid(experiment.sampled_kernel, case["n"])
    method = prose("the largest $V$ at a larger $lam$, among {} values from 0 up", len(lams))
    rows = (
        _judged(experiment, case, V[k], max(V[k + 1 :], key=float), method)
        for V in experiment.sample(partial(_variances, lams), case, 10)
        for k in range(len(V) - 1)
    )
    return gravest(*rows)


def _variances(lams: list[Any], kernel: SpectralKernel, X: Array, case: Case) -> list[Estimate]:
    return [e.variance for e in gamma_errors(kernel, X, checked_cases([case["gamma"]], lams), 10)]


_IN_PROBABILITY = kernel_space(n="4000 4000 200", lam="2/5 1/10", tau="2", trials="40")
VARIANCE = Check(
    needs="n gamma tau",
    choose=_choose_for_variance,
    rows=each_case(_variance_row),
    space=_IN_PROBABILITY,
)
CHECKS = {
    "operator_gap": _lemma(partial(_gap, operator_gap), "n tau gamma lam"),
    "sampling_gap": replace(
        _lemma(partial(_gap, sampling_gap), "n tau gamma lam"),
        notes=lambda experiment: [_TRIVIAL_GAP] if experiment.sampled_kernel.homogeneous else [],
    ),
    "operator_deviation": _lemma(_deviation, "n tau lam"),
    "variance": VARIANCE,
    "ridge_error": Check(
        needs="n gamma sigma",
        apart="V_lam",
        choose=_choose_for_ridge,
        rows=each_case(_ridge_error_row),
        notes=_ridge_notes,
        space=kernel_space(n="2 8 32"),
    ),
    "later_variance": Check(
        needs="n gamma",
        apart="V_lam lam",
        choose=lambda asked: SpectralExperiment.on_kernel(asked).choosing(
            n=[32], gamma=[0, Fraction(1, 2)]
        ),
        rows=each_case(_later_variance_row),
        space=kernel_space(n="2 8 32"),
    ),
}
