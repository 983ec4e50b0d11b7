"""The few kinds of fact that evidence is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.empirical.audit.errata import Evidence, EvidenceBasis, EvidenceItem
from boundcalc.empirical.checks import check
from boundcalc.empirical.checks.exact_values import Exact, as_float, tree_of
from boundcalc.empirical.checks.observations import Measured
from boundcalc.empirical.checks.rows import CheckVerdict
from boundcalc.language.prose import maths, prose
from boundcalc.language.tree import COMPARISONS, Node, call, number
from boundcalc.numeric.brackets import enclose_within
from boundcalc.numeric.digits import estimate_text
from boundcalc.numeric.enclosures import decide, enclose, with_numbers
from boundcalc.numeric.evaluation import evaluate

Recomputation = Callable[[Catalogue], list[Evidence]]

_DIGITS = 4
_OPERATORS = {sign: op for op, sign in COMPARISONS.items()}
# Each relation in words, and the roundings of its two sides that can only understate it.
_RELATIONS = {
    ">": ("is above", "down", "up"),
    ">=": ("is at least", "down", "up"),
    "<": ("is below", "up", "down"),
    "<=": ("is at most", "up", "down"),
    "==": ("equals", "nearest", "nearest"),
    "!=": ("differs from", "nearest", "nearest"),
}


@dataclass(frozen=True)
class Value:
    """An exact number, and what it is."""

    label: str
    number: Exact

    @classmethod
    def of(cls, expression: str, catalogue: Catalogue, /, **parameters: Any) -> "Value":
        return cls(expression, formula_value(expression, catalogue, **parameters))

    def __float__(self) -> float:
        return as_float(self.number)

    def shown(self, rounding: str = "nearest") -> str:
        """Such as "the printed bound (0.7724)". A short fraction is shown as it is."""
        value = enclose(tree_of(self.number), {}, _DIGITS)
        exact = value.rational
        is_short = exact is not None and len(str(exact)) <= _DIGITS + 1
        return prose("{} (${}$)", self.label, exact if is_short else value.rounded(rounding))


def formula_value(
    expression: str, catalogue: Catalogue | None = None, /, **parameters: Any
) -> Node:
    """The value of an expression whatever its conditions; by default, as the paper prints it.

    Where C_K is a bracket it is the upper end, so that what exceeds it exceeds the true value.
    """
    result = evaluate(expression, catalogue=catalogue or builtin(), **parameters)
    tree = with_numbers(result.statement.tree, result.numbers)
    if tree.names and result.brackets:
        return number(enclose_within(tree, {}, result.brackets).rounded("up").fraction())
    return tree


def compared(
    left: Value, sign: str, right: Value, basis: EvidenceBasis = EvidenceBasis.CERTIFIED
) -> EvidenceItem:
    test = call(_OPERATORS[sign], tree_of(left.number), tree_of(right.number))
    words, first, second = _RELATIONS[sign]
    text = prose("{} {} {}", left.shown(first), words, right.shown(second))
    return EvidenceItem(text, decide(test, {}), basis)


def excluded(name: str, catalogue: Catalogue, **parameters: Any) -> EvidenceItem:
    """That the entry, as the catalogue has it, makes no claim at these parameters."""
    result = evaluate(name, catalogue=catalogue, digits=_DIGITS, **parameters)
    if result.status is Status.ASYMPTOTIC:
        return EvidenceItem(f"{name} is marked as asymptotic, and claims nothing here", True)
    return EvidenceItem(str(result), result.status is Status.INVALID)


def upheld(name: str, catalogue: Catalogue, **experiment: Any) -> EvidenceItem:
    """That the entry's own check finds it true."""
    row = check(name, catalogue=catalogue, **experiment).gravest
    if (seen := row.observed) is None or row.bound is None:
        return EvidenceItem(f"{name} is {row.verdict}: {row.reason}", False)
    truth = maths(estimate_text(seen.value, _DIGITS))
    if seen.kind is Measured.BRACKET:
        truth = prose("in $[{}, {}]$", *seen.limits(_DIGITS))
    elif seen.kind is Measured.UPPER_ESTIMATE:
        truth = prose("at most {}", truth)
    text = prose("{} ({}) {}: the truth is {}", name, row.bound_text, row.verdict, truth)
    basis = EvidenceBasis.ESTIMATED if seen.is_estimate else EvidenceBasis.CERTIFIED
    return EvidenceItem(text, row.verdict is CheckVerdict.HOLDS, basis)
