"""One comparison of a bound with an observation."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from boundcalc.answers.answer import Record
from boundcalc.answers.statuses import Word
from boundcalc.empirical.checks.exact_values import Exact, Real, as_inputs
from boundcalc.empirical.checks.observations import Measured, Observation
from boundcalc.language.prose import maths, prose
from boundcalc.numeric.digits import estimate_text


class CheckVerdict(Word):
    """The gravest comes first."""

    VIOLATED = "violated"
    INCONCLUSIVE = "inconclusive"
    HOLDS = "holds"
    NOT_APPLICABLE = "not applicable"


@dataclass(frozen=True)
class CheckRow(Record):
    """`inputs` are the parameters and measurements that the comparison was made at.

    `bound` is None outside its conditions. `slack` is the factor by which it exceeds what it needs
    to be. `trend` is the logarithm of the formula whether or not it applies, to read a rate from.
    """

    inputs: Mapping[str, Real]
    verdict: CheckVerdict
    bound: Real | None = None
    observed: Observation | None = None
    slack: Real | None = None
    vacuous: bool | None = None
    reason: str = ""
    conditions: tuple[Mapping[str, Any], ...] = ()
    trend: float | None = field(default=None, repr=False)
    quoted: str = field(default="", repr=False)  # The bound, rounded to its safe side.

    @classmethod
    def not_applicable(cls, case: Mapping[str, Exact], reason: str) -> "CheckRow":
        return cls(as_inputs(case), CheckVerdict.NOT_APPLICABLE, reason=reason)

    @property
    def bound_text(self) -> str:
        return "none" if self.bound is None else maths(self.quoted or estimate_text(self.bound, 4))

    @property
    def observed_text(self) -> str:
        return prose("{} ({})", self.observed.text, self.observed.kind) if self.observed else ""

    def as_dict(self) -> dict[str, Any]:
        seen = self.observed
        lower, upper = seen.limits(12) if seen else (None, None)
        return {
            "verdict": str(self.verdict),
            "bound": estimate_text(self.bound),
            "observed": seen and estimate_text(seen.value),
            "slack": estimate_text(self.slack),
            "vacuous": self.vacuous,
            "observed_kind": seen and str(seen.kind),
            "observed_is_estimate": seen and seen.is_estimate,
            "observed_lower": lower,
            "observed_upper": upper,
            "observed_error": estimate_text(seen.error, 3) if seen and seen.error else None,
            "method": seen and str(seen.method),
            "reason": str(self.reason),
            "inputs": {key: estimate_text(value) for key, value in self.inputs.items()},
            "conditions": list(self.conditions),
        }


def gravest(*rows: CheckRow) -> CheckRow:
    """The worst verdict, and of those the least slack."""
    order = [*CheckVerdict]
    return min(
        rows, key=lambda r: (order.index(r.verdict), math.inf if r.slack is None else r.slack)
    )


def counts_failures(rows: Iterable[CheckRow]) -> bool:
    """Whether a bound with a probability was judged by how often it fails, not by a quantile."""
    return not any(row.observed and row.observed.kind is Measured.QUANTILE for row in rows)
