"""Checks of the Inconsistency paper's rates: Theorem 3.7 and Lemma 3.6.

A rate has a hidden constant and holds only in the limit, so no experiment can violate it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath

from boundcalc.answers.plots import Plot
from boundcalc.catalogue.catalogue import Formula
from boundcalc.empirical.checks.exact_values import as_float, as_inputs
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.observations import Measured, Observation, bracket
from boundcalc.empirical.checks.rates import Rate, slope
from boundcalc.empirical.checks.record import Check
from boundcalc.empirical.checks.results import CheckResult
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict
from boundcalc.empirical.checks.spaces import CaseSpace
from boundcalc.empirical.checks.verdicts import unjudged
from boundcalc.empirical.papers.inconsistency.lemma_checks import VARIANCE
from boundcalc.empirical.papers.inconsistency.spectral_experiment import (
    GAMMAS,
    PROVIDED,
    SpectralExperiment,
    kernel_space,
)
from boundcalc.empirical.spectral.base import decaying_kernel
from boundcalc.empirical.spectral.regression.growth import (
    CONFIDENCE,
    MedianGrowth,
    error_growth,
    error_growth_plot,
    variance_growth,
)
from boundcalc.empirical.spectral.spectra import Spectrum
from boundcalc.errors import InputError
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import estimate_text

_GAMMAS = (0, Fraction(1, 4), Fraction(1, 2))
_SIZES = (8, 16, 32, 64, 128, 256)
_LAMS = [Fraction(1, 10**k) for k in (2, 4, 8, 16, 32)]
_TRIALS = 48
_PLOT_TRIALS = 12
_EPSILON = Fraction(1, 20)
_DRIFT = 0.01


def _choose_for_slopes(asked: Experiment) -> SpectralExperiment:
    if asked.is_upper:
        raise InputError(f"the check of {asked.formula.name} needs a lower bound")
    experiment = SpectralExperiment.on_kernel(asked)
    beta = decaying_kernel(experiment.kernel).spectrum().indices["beta"]
    # Where the eigenvalues fall fast, more points would need high precision in most trials.
    sizes = _SIZES[1:] if beta < 2.5 else _SIZES[:-2]
    epsilon = 2 * _EPSILON if "eps_rate" in experiment.uses else _EPSILON
    return experiment.choosing(gamma=_GAMMAS, sigma=[1], eps_rate=[epsilon], n=sizes)


def _growths(growth: Callable[..., Any], experiment: SpectralExperiment, trials: int) -> Any:
    sizes, gammas = experiment.parameters["n"], experiment.parameters["gamma"]
    running = {"trials": trials, "seed": experiment.seed, "workers": experiment.workers}
    return growth(experiment.sampled_kernel, sizes, gammas, **running)


def _slope_rows(experiment: SpectralExperiment, cases: list[Case]) -> Iterator[CheckRow]:
    trials = experiment.trials or _TRIALS
    found = _growths(variance_growth, experiment, trials)
    growths = dict(zip(experiment.parameters["gamma"], found, strict=True))
    method = f"a fit to medians of {trials:,} trials, with a {CONFIDENCE:.0%} bootstrap interval"
    for case in cases:
        growth = growths[case["gamma"]]
        low, high = growth.interval
        observed = Observation(growth.slope, Measured.ESTIMATE, method, low, high, (high - low) / 2)
        bound = experiment.evaluate(case | {"n": growth.sizes[0]})
        row = unjudged(bound, as_inputs(case), observed)
        epsilon = 0 if "eps_rate" in experiment.uses else as_float(case["eps_rate"])
        yield _against(_exponent(experiment, case), epsilon, growth, row)


def _against(theorem: Any, epsilon: float, growth: MedianGrowth, row: CheckRow) -> CheckRow:
    """The claim is n^(theorem − ε) for every ε > 0, and one ε is tested.

    With none, a tight theorem would be confirmed only by a chance error in its favour.
    """
    if theorem is None:
        return replace(row, reason=row.reason or "the bound is not positive")
    # The slack is the factor by which the variance outgrew the theorem's rate, over these n.
    slack = mpmath.power(growth.sizes[-1] / growth.sizes[0], growth.slope - theorem)
    row = replace(row, bound=theorem, slack=slack, vacuous=False)
    low, high = growth.interval
    verdict = CheckVerdict.HOLDS if low >= theorem - epsilon else CheckVerdict.INCONCLUSIVE
    where = (
        "above" if low >= theorem - epsilon else "below" if high < theorem - epsilon else "around"
    )
    less = prose(" less $eps_rate = {}$", estimate_text(epsilon)) if epsilon else ""
    reason = prose("at these $n$, the slope's interval lies {} the exponent{}", where, less)
    return replace(row, verdict=verdict, reason=reason)


def _with_growth(experiment: SpectralExperiment, result: CheckResult) -> CheckResult:
    """A single slope is the rate. The plot sets interpolation beside tuned ridge regression."""
    (row, *others), rate = result.rows, None
    if row.observed and not others:
        theorem = None if row.bound is None else float(row.bound)
        rate = Rate("n", row.observed.value, row.observed.error / 1.96, theorem)
    slopes = {float(row.inputs["gamma"]): row.bound for row in result.rows}
    return replace(result, rate=rate, own_plot=partial(_growth_plot, experiment, slopes))


def _growth_plot(experiment: SpectralExperiment, slopes: dict[float, Any]) -> Plot:
    growths = _growths(error_growth, experiment, _PLOT_TRIALS)
    return error_growth_plot(growths, slopes, experiment.sampled_kernel.description)


def _slope_notes(experiment: SpectralExperiment) -> Iterator[str]:
    yield prose(
        "slopes of the median of $V(0)$ over uniform random points, seed {}", experiment.seed
    )
    yield "the theorem is asymptotic, so a slope below it refutes nothing"


def _exponent(experiment: SpectralExperiment, case: Case) -> Any:
    """The entry itself, or the slope of a bound on the error."""
    if (quantity := experiment.formula.quantity) and quantity.check == "variance_exponent":
        return experiment.evaluate(case).value
    sizes = experiment.parameters["n"]
    bounds = [experiment.evaluate(case | {"n": n}).value for n in sizes]
    if any(bound is None or bound <= 0 for bound in bounds):
        return None
    return slope([math.log(n) for n in sizes], [float(mpmath.log(b)) for b in bounds])[0]


def _gamma_error(formula: Formula) -> Check[SpectralExperiment]:
    """The entry bounds the error, which for f* = 0 is σ² V(0)."""
    if formula.statement.asymptotic:
        return _SLOPES
    return replace(VARIANCE, needs="n gamma tau sigma", space=kernel_space(trials="24"))


def _choose_for_sum(asked: Experiment) -> SpectralExperiment:
    asked = asked.choosing(lam=_LAMS, gamma=[Fraction(1, 4)])
    if asked.kernel is not None:
        return SpectralExperiment.on_kernel(asked)
    asked = replace(asked, needs=asked.needs | {"beta", "zeta"}).choosing(beta=[2], zeta=[0])
    power_law = Spectrum("the power law mu", asked.formula.catalogue)
    return SpectralExperiment(**vars(asked), spectrum=power_law)


def _sum_rows(experiment: SpectralExperiment, cases: list[Case]) -> Iterator[CheckRow]:
    """The certified sum against the formula: their ratio must not keep falling as λ → 0."""
    for case in cases:
        group = [_sum_row(experiment, case | {"lam": lam}) for lam in experiment.parameters["lam"]]
        yield from _by_drift(group) if experiment.formula.statement.asymptotic else group


def _sum_row(experiment: SpectralExperiment, case: Case) -> CheckRow:
    total = experiment.evaluate(case | {"n": 1}, "V2")
    if total.enclosure is None:
        return CheckRow.not_applicable(case, str(total))
    low, high = (total.enclosure.rounded(way).fraction() for way in ("down", "up"))
    return experiment.judge(case, bracket(low, high, "the certified sum"))


def _by_drift(rows: list[CheckRow]) -> list[CheckRow]:
    """One verdict for all the rows, from the two with the smallest λ."""
    usable = sorted((row.inputs["lam"], row.slack) for row in rows if row.slack)[:2]
    verdict, reason = CheckVerdict.INCONCLUSIVE, prose("a rate needs two or more values of $lam$")
    if len(usable) == 2:
        (least, ratio), (next_least, next_ratio) = usable
        drift = float(mpmath.log(ratio / next_ratio) / mpmath.log(least / next_least))
        verdict = CheckVerdict.HOLDS if drift <= _DRIFT else CheckVerdict.INCONCLUSIVE
        power = f"{round(drift, 3) + 0:g}"
        reason = prose("at the smallest $lam$ the ratio moves like $lam^{}$", power)
    silent = CheckVerdict.NOT_APPLICABLE
    return [r if r.verdict is silent else replace(r, verdict=verdict, reason=reason) for r in rows]


_SLOPES = Check(
    needs="n gamma eps_rate",
    apart="n",
    choose=_choose_for_slopes,
    rows=_slope_rows,
    notes=_slope_notes,
    finish=_with_growth,
    space=kernel_space(fits_slope=True, trials="24"),
)
CHECKS = {
    "variance_exponent": _SLOPES,
    "gamma_error": _gamma_error,
    "variance_sum": Check(
        needs="lam gamma",
        apart="lam",
        choose=_choose_for_sum,
        rows=_sum_rows,
        notes=lambda _: ["the slack is the ratio to the formula: the constant that it hides"],
        space=CaseSpace({"gamma": GAMMAS, "beta": "3/2 2 4", "zeta": "0 2"}, PROVIDED),
    ),
}
