"""The probability with which a statement holds, at given parameters."""

from contextlib import suppress
from dataclasses import dataclass

from boundcalc.answers.answer import Record
from boundcalc.answers.notes import Note
from boundcalc.catalogue.statement import Statement, probability_note
from boundcalc.errors import BoundcalcError
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call, number
from boundcalc.numeric.brackets import Brackets, decide_within, enclose_within
from boundcalc.numeric.digits import Rounded
from boundcalc.numeric.enclosures import Numbers

_DIGITS = 6


@dataclass(frozen=True)
class Probability(Record):
    """The union bound. While it has no value, `at_least` and `vacuous` are None."""

    formula: Node
    at_least: Rounded | None = None  # rounded down
    vacuous: bool | None = None  # it is not positive

    json_keys = "formula at_least vacuous"

    @property
    def note(self) -> Note:
        value = self.at_least
        is_new = value is not None and str(value) != to_text(self.formula)
        shown = f" {'=' if value.is_exact else '≥'} {value}" if value and is_new else ""
        return probability_note(self.formula, shown, bool(self.vacuous))


def probability_of(
    statement: Statement, numbers: Numbers, brackets: Brackets
) -> Probability | None:
    """None if the statement always holds."""
    if (formula := statement.probability) is None:
        return None
    if formula.names <= numbers.keys() | brackets.keys():
        with suppress(BoundcalcError):  # The formula alone is still true.
            # Only a failed condition gives a value above 1, and that is not quoted.
            if decide_within(call("le", formula, number(1)), numbers, brackets):
                value = enclose_within(formula, numbers, brackets, _DIGITS, "down").rounded("down")
                is_positive = decide_within(call("gt", formula, number(0)), numbers, brackets)
                return Probability(formula, value, not is_positive)
    return Probability(formula)
