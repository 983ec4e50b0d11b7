"""A hypothesis at given parameters: whether it holds, and by what margin."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boundcalc.answers.answer import Record
from boundcalc.answers.document import Detail, Tone
from boundcalc.answers.statuses import Status
from boundcalc.catalogue.statement import Condition, Statement
from boundcalc.errors import BoundcalcError
from boundcalc.language.prose import Prose, join, maths, prose
from boundcalc.language.tree import COMPARISONS, call, difference, negated
from boundcalc.numeric.enclosures import Enclosure, Numbers, enclose

_SHOWN_DIGITS = 4
_TONES = {True: Tone.GOOD, False: Tone.BAD, None: Tone.OPEN}


@dataclass(frozen=True)
class CheckedCondition(Record):
    """A condition at given parameters. `holds` is None while it depends on an unset one."""

    condition: Condition
    holds: bool | None
    numbers: Numbers = field(repr=False)

    @property
    def status(self) -> str:
        return {True: "holds", False: "fails", None: "unknown"}[self.holds]

    @cached_property
    def sides(self) -> tuple[Enclosure, Enclosure] | None:
        """The two sides of a decided comparison."""
        test = self.condition.test
        if self.holds is None or test.op not in COMPARISONS or test.names - self.numbers.keys():
            return None
        try:
            left, right = (enclose(arg, self.numbers, _SHOWN_DIGITS) for arg in test.args)
        except BoundcalcError:
            return None
        return left, right

    @property
    def detail(self) -> str:
        """The numbers, and by how much it fails; or what it still needs."""
        test = self.condition.test
        if self.holds is None:
            unset = sorted(self.condition.obligation.names - self.numbers.keys())
            return prose("needs {}", join(", ", map(maths, unset))) if unset else "not reached"
        if self.sides is None:
            return ""
        # The threshold is rounded to its safe end, and the other side so as not to cross it.
        safe = "down" if test.op in ("lt", "le") else "up"
        left, right = self.sides
        if self.holds:
            return maths(f"{left.rounded(safe)} {COMPARISONS[test.op]} {right.rounded(safe)}")
        sign, shortfall = COMPARISONS[negated(test).op], self._shortfall(left, right)
        if left.rounded() == right.rounded() and not left.rounded().is_exact:
            return prose("both sides are about ${}$, and it misses {}", right, shortfall)
        compared = maths(f"{left.rounded()} {sign} {right.rounded(safe)}")
        return join(", ", filter(None, [compared, shortfall]))

    def _shortfall(self, left: Enclosure, right: Enclosure) -> str:
        test = self.condition.test
        if test.op in ("eq", "ne"):
            return ""
        large, small = test.args if test.op in ("lt", "le") else test.args[::-1]
        if min(left.lower, right.lower) > 0:
            factor = enclose(call("div", large, small), self.numbers, 3)
            if factor.lower > 1.1:
                return prose("by a factor of ${}$", factor)
        return prose("by ${}$", enclose(difference(large, small), self.numbers, 3))

    @property
    def sentence(self) -> Prose:
        return self._with_detail(prose("{} {}", self.condition.sentence, self.status))

    def _with_detail(self, text: str) -> Prose:
        return join(": ", filter(None, [text, self.detail]))

    def as_detail(self) -> Detail:
        return Detail(self.status, self._with_detail(self.condition.sentence), _TONES[self.holds])

    def __str__(self) -> str:
        return str(self.sentence)

    json_keys = "condition=condition.written label=condition.label entry=condition.entry status"

    def as_dict(self) -> dict[str, Any]:
        left, right = map(str, self.sides) if self.sides else (None, None)
        return {**super().as_dict(), "left": left, "right": right, "detail": str(self.detail)}


def status_under(statement: Statement, conditions: Sequence[CheckedCondition]) -> Status:
    if any(checked.holds is False for checked in conditions):
        return Status.INVALID
    if statement.asymptotic:
        return Status.ASYMPTOTIC
    return Status.VALID if all(checked.holds for checked in conditions) else Status.CONDITIONAL


def hypothesis_details(
    conditions: Iterable[CheckedCondition], assumes: Iterable[str], notes: Iterable[str]
) -> list[Detail]:
    """What goes under the headline of any answer that rests on entries."""
    return [
        *(checked.as_detail() for checked in conditions),
        *(Detail("assumes", text) for text in assumes),
        *(Detail("note", text) for text in notes),
    ]
