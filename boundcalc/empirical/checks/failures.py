"""A bound that holds with probability 1 − δ is judged by how often it fails, against δ."""

import math
from dataclasses import replace

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.events import failure_of
from boundcalc.empirical.checks.exact_values import as_inputs
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.observations import Measured, Observation
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict
from boundcalc.empirical.checks.verdicts import judge, unjudged
from boundcalc.empirical.sampling.confidence import RISK, binomial_limits
from boundcalc.errors import InputError
from boundcalc.language.tree import number
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.results import Result

ALLOWED = "the bound shown is the probability of failure that the entry allows"


def _allowed(bound: Result) -> Result:
    failure = failure_of(bound.statement.probability or number(1))
    if (allowed := Result.of(failure, bound.bindings, DEFAULT_DIGITS)).value is None:
        raise InputError(f"the probability of {bound.name} must not depend on what is measured")
    return allowed


def enough_trials(experiment: Experiment, case: Case, least: int, most: int) -> int:
    """Unless the user says, about three times as many as could just confirm the probability."""
    if experiment.trials:
        return experiment.trials
    allowed = float(_allowed(experiment.evaluate(case)).value or 0)
    wanted = -3 * math.log(RISK / 2) / allowed if allowed > 0 else 0
    return math.ceil(min(max(wanted, least), most))


def failure_frequency(
    surely: int, possibly: int, trials: int, which: str = "trials that fail"
) -> Observation:
    method = f"the share of {trials:,} {which}, with {1 - RISK:.1%} Clopper–Pearson limits"
    if surely < possibly:
        method += "; an unsettled trial counts, except towards the lower limit"
    limits = binomial_limits(surely, possibly, trials, RISK)
    return Observation(possibly / trials, Measured.FREQUENCY, method, *limits)


def failure_row(experiment: Experiment, case: Case, failing: Observation) -> CheckRow:
    """The verdict on the probability of failure. An entry that states none allows none."""
    bound = experiment.evaluate(case)
    silent = unjudged(bound, as_inputs(case), None)
    if bound.status is Status.INVALID:
        return silent
    row = judge([_allowed(bound)], True, failing, silent.inputs)
    if row.verdict is CheckVerdict.VIOLATED and bound.statement.asymptotic:
        reason = "it fails too often at these values, but is only asymptotic"
        row = replace(row, verdict=CheckVerdict.INCONCLUSIVE, reason=reason)
    is_vacuous = row.bound is not None and bool(row.bound >= 1)
    return replace(row, conditions=silent.conditions, vacuous=is_vacuous)
