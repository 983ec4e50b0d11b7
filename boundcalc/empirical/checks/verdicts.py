"""From a bound and an observation to a verdict. Every comparison is decided exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import mpmath

from boundcalc.answers.statuses import Status
from boundcalc.empirical.checks.exact_values import Exact, Real, at_most
from boundcalc.empirical.checks.observations import Measured, Observation
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict
from boundcalc.errors import BoundcalcError
from boundcalc.language.prose import join, prose
from boundcalc.numeric.brackets import enclose_within
from boundcalc.numeric.results import Result

_UNSETTLED = {
    Measured.FREQUENCY: "the confidence interval holds the bound; more trials may settle it",
    Measured.QUANTILE: "the limits hold the bound; more trials may settle it",
    Measured.BRACKET: "the bound lies inside the bracket on the truth",
    Measured.EXACT: "the bound is too close to the truth to tell",
    Measured.ESTIMATE: "the estimate does not meet the bound, "
    "but no limit on the truth confirms that",
    Measured.UPPER_ESTIMATE: "only an upper estimate passes the bound, "
    "and the truth may lie far below it",
}


def unjudged(bound: Result, inputs: Mapping[str, Real], seen: Observation | None) -> CheckRow:
    """A row with the bound's conditions. It is not applicable, for the first that fails."""
    conditions = tuple(each.as_dict() for each in bound.conditions)
    reason = next((each.sentence for each in bound.conditions if each.holds is False), "")
    verdict = CheckVerdict.NOT_APPLICABLE
    return CheckRow(inputs, verdict, observed=seen, reason=reason, conditions=conditions)


def judge(
    bounds: Sequence[Result], is_upper: bool, observed: Observation, inputs: Mapping[str, Real]
) -> CheckRow:
    """Compare with a bound that was evaluated at each end of what was measured, such as h.

    To hold it must hold at every end, and to be violated it must fail at every end.
    """
    failing = [bound for bound in bounds if bound.status is Status.INVALID]
    shown = (failing or bounds)[-1]
    row = replace(unjudged(shown, inputs, observed), trend=_trend(shown))
    if len(failing) == len(bounds):
        return row
    if failing:
        changes = prose("a condition changes inside $h$'s bracket")
        return replace(row, verdict=CheckVerdict.INCONCLUSIVE, reason=changes)
    verdicts = {_verdict(bound, is_upper, observed) for bound in bounds}
    verdict, reason = verdicts.pop() if len(verdicts) == 1 else CheckVerdict.INCONCLUSIVE, ""
    if verdict is CheckVerdict.INCONCLUSIVE:
        unsure = (prose("${}$ is known only to lie in {}", *at) for at in shown.brackets.items())
        # Under a lower bound, an upper estimate says as much as any estimate.
        is_telling = observed.kind is Measured.UPPER_ESTIMATE and not is_upper
        is_telling = is_telling and observed.value < shown.lower
        reason = join(
            "; ", [_UNSETTLED[Measured.ESTIMATE if is_telling else observed.kind], *unsure]
        )
    elif verdict is CheckVerdict.VIOLATED and shown.status is Status.ASYMPTOTIC:
        verdict = CheckVerdict.INCONCLUSIVE
        reason = "it fails at these values, but is only asymptotic"
    truth = observed.lower if observed.kind is Measured.BRACKET and not is_upper else observed.value
    value = (shown.upper if is_upper else shown.lower) if shown.is_wide else shown.value
    large, small = (value, truth) if is_upper else (truth, value)
    slack = mpmath.mpf(large) / small if small and small > 0 else None
    row = replace(row, bound=value, quoted=str(shown.safe(4)), vacuous=shown.vacuous)
    return replace(row, verdict=verdict, slack=slack, reason=reason)


def _verdict(bound: Result, is_upper: bool, seen: Observation) -> CheckVerdict:
    def kept_by(truth: Exact) -> bool | None:
        tree = bound.statement.tree
        return at_most(truth, tree, bound) if is_upper else at_most(tree, truth, bound)

    lower, upper = seen.ends or (seen.lower, seen.upper)
    if kept_by(lower if is_upper else upper) is False:
        return CheckVerdict.VIOLATED
    if seen.kind is Measured.ESTIMATE or (seen.kind is Measured.UPPER_ESTIMATE and is_upper):
        lower, upper = seen.value - seen.error, seen.value + seen.error
    holds = kept_by(upper if is_upper else lower)
    return CheckVerdict.HOLDS if holds else CheckVerdict.INCONCLUSIVE


def _trend(bound: Result) -> float | None:
    try:
        tree = bound.statement.tree
        value = (bound.enclosure or enclose_within(tree, bound.numbers, bound.brackets)).upper
    except BoundcalcError:
        return None
    return float(mpmath.log(value)) if value > 0 else None
