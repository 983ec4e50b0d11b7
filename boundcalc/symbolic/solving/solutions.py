"""What `solve` and `optimize` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boundcalc.answers.answer import Answer, jsonable
from boundcalc.answers.document import Detail, Document, Headline, Paragraph, Table, Tone
from boundcalc.answers.statuses import Outcome, Word
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.language.prose import join, maths, prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node
from boundcalc.numeric.conditions import CheckedCondition, hypothesis_details
from boundcalc.numeric.digits import Rounded, short_text
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.parameters import Number
from boundcalc.numeric.results import Result
from boundcalc.symbolic.proving.results import Step
from boundcalc.symbolic.solving.runs import Runs, describe, equation, in_full

_LONGEST_CLOSED_FORM = 400

# Reasons, each with a test that is tidied only on request: that takes longer than finding it.
Derivation = tuple[tuple[str, Callable[[], Node]], ...]


class SolutionStatus(Word):
    SOLVED = "solved"
    FORMULA = "formula"  # parameters are unset, so the closed form is the whole answer
    UNBOUNDED = "unbounded"  # the solutions go up to an open end, so none is the extreme one
    UNATTAINED = "unattained"  # every value is beaten by another
    NONE = "none"
    UNDECIDED = "undecided"


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchAnswer(Answer):
    """A value of one parameter. `result` is the bound there, with its hypotheses."""

    unknown: str
    status: SolutionStatus
    catalogue: Catalogue
    value: Number | None = None  # an int for an integer parameter, else an exact Fraction
    result: Result | None = None
    conditions: tuple[CheckedCondition, ...] = ()
    assumptions: tuple[Node, ...] = ()  # the user's own
    binding: tuple[str, ...] = ()  # what stops the value from going further
    undecided: Runs = ()  # the values that the search did not cover
    parameters: dict[str, str] = field(default_factory=dict)
    symbolic: frozenset[str] = frozenset()  # the parameters that were kept from their defaults
    reason: str = ""  # why there is no value
    notes: tuple[str, ...] = ()
    # False where a parameter is known only by a bracket, and its true value may allow a better one.
    is_sharp: bool = True

    json_keys = (
        "unknown status value=text sharp=is_sharp binding conditions assumes vacuous undecided "
        "parameters assumptions notes"
    )

    @property
    def text(self) -> str | None:
        """The value, with every digit."""
        return in_full(self.value)

    @property
    def vacuous(self) -> bool | None:
        return self.result.vacuous if self.result else None

    @property
    def assumes(self) -> tuple[str, ...]:
        return self.result.statement.assumes if self.result else ()

    @property
    def outcome(self) -> Outcome:
        if self.status in (SolutionStatus.NONE, SolutionStatus.UNATTAINED):
            return Outcome.NEGATIVE
        return Outcome.UNDECIDED if self.status is SolutionStatus.UNDECIDED else Outcome.ANSWERED

    def as_dict(self) -> dict[str, Any]:
        bound = str(self.result.quoted()) if self.result else None
        return {**super().as_dict(), "bound": bound, "reason": str(self.reason) or None}

    def _details(self, *findings: Detail) -> list[Detail]:
        """The bound at the value, the findings that say something, and the hypotheses."""
        result, there = self.result, ""
        if result and result.name != self.unknown and result.quoted():
            there = prose("${} {}$", result.name, result.quoted())
        # Where no value was found, only a condition that fails outright has anything to say.
        is_formula = self.status is SolutionStatus.FORMULA
        shown = (c for c in self.conditions if c.holds is not None or is_formula)
        said = [detail for detail in (Detail("there", there), *findings) if detail.text]
        return said + hypothesis_details(shown, self.assumes, self.notes)

    def _document(self, meaning: str, details: list[Detail]) -> Document:
        explained = [Paragraph(meaning, 1)] if self.status is SolutionStatus.SOLVED else []
        return [Headline(str(self)), *explained, *details]

    def _table(self, heading: str, asked: Node, value: str | None, details: list[Detail]) -> Table:
        binds = join("; ", self.binding)
        notes = join("; ", filter(None, (self.reason, *self.notes)))
        row = (maths(asked), maths(self.unknown), maths(value or ""), self.status, binds, notes)
        rest = [
            prose("{}: {}", d.label, d.text) for d in details if d.label not in ("note", "binds")
        ]
        return Table((heading, "unknown", "value", "status", "binds", "notes"), [row], notes=rest)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Solution(SearchAnswer):
    """Where a target and the conditions hold.

    `status` is solved, unbounded, formula, none or undecided.
    """

    target: Node  # the comparison that was solved, as written
    extreme: str = "least"  # or greatest; or edge, of a real unknown that has neither
    holds: Runs = ()  # proved to meet the target and the conditions
    neighbour: Number | None = None  # the next value, proved to fail
    failing: tuple[CheckedCondition, ...] = ()  # what fails there
    tree: Node | None = None  # the closed form of the value, in parameters and entries
    is_excluded: bool = False  # whether the closed form is only the edge of the solutions
    sharper: tuple["Solution", ...] = ()  # the same question, of sharper bounds that do better
    tail: str | None = None  # with a confidence, the tail bound that was solved
    gain: Rounded | None = None  # of a sharper solution: the factor between the two values
    provisos: tuple[Node, ...] = ()  # of a formula: what was not proved, and must hold there too
    derivation: Derivation = ()  # where the unknown occurs more than once

    json_keys = (
        "target tail extreme holds failing closed_form closed_form_excluded=is_excluded "
        "provisos steps"
    )

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(Step(reason, test()) for reason, test in self.derivation)

    @property
    def sign(self) -> str:
        """What stands between the unknown and its closed form."""
        beyond = ">" if self.extreme == "least" else "<"
        is_range = self.status is SolutionStatus.FORMULA and not self.is_sharp
        return beyond if self.is_excluded else beyond + "=" if is_range else "="

    @property
    def closed_form(self) -> str | None:
        return to_text(self.tree) if self.tree else None

    def as_dict(self) -> dict[str, Any]:
        sharper = [
            {"target": to_text(s.target), "value": s.text, "gain": s.gain and str(s.gain)}
            for s in self.sharper
        ]
        return {**super().as_dict(), "neighbour": in_full(self.neighbour), "sharper": sharper}

    def as_document(self) -> Document:
        which = "an edge of the" if self.extreme == "edge" else f"the {self.extreme}"
        meets = "meets" if self.is_sharp else "is sure to meet"
        words = "{} ${}$ that {} {} and the conditions"
        return self._document(prose(words, which, self.unknown, meets, self.target), self._facts())

    def as_table(self) -> Table:
        return self._table("target", self.target, self.text or self.closed_form, self._facts())

    def _facts(self) -> list[Detail]:
        key, facts = self.unknown, [Detail("binds", join("; ", self.binding))]
        if self.status is not SolutionStatus.SOLVED:  # which lists them among its conditions
            facts += [Detail("given", maths(test)) for test in self.assumptions]
        if self.neighbour is not None and self.value is not None:
            step = f"{key} {'+-'[self.neighbour < self.value]} 1"
            beside = step if type(self.value) is int else short_text(self.neighbour)
            facts += [
                Detail("beyond", prose("at ${}$, {}", beside, c.sentence)) for c in self.failing
            ]
        if self.holds and self.status is not SolutionStatus.UNBOUNDED:
            where = describe(self.holds, key)
            facts.append(Detail("proved", prose("target and conditions hold for {}", where)))
        if self.undecided and self.status is not SolutionStatus.UNDECIDED:
            where = describe(self.undecided, key)
            facts.append(Detail("open", prose("nothing is proved for {}", where), Tone.OPEN))
        is_short = 0 < len(self.closed_form or "") <= _LONGEST_CLOSED_FORM
        if self.status is SolutionStatus.SOLVED and is_short:
            formula = maths(f"{key} {self.sign} {self.closed_form}")
            if self.is_excluded and self.holds[1:]:  # It would read as true in the gaps too.
                formula = prose("the solutions' outer edge is at ${} = {}$", key, self.closed_form)
            facts.append(Detail("formula", formula))
        return self._details(*facts) + [other._as_sharper() for other in self.sharper]

    def _as_sharper(self) -> Detail:
        assert self.value is not None
        gain = prose(", better by a factor of ${}$", self.gain) if self.gain else ""
        where, vacuous = equation(self.unknown, self.value), " (vacuous)" if self.vacuous else ""
        return Detail("sharper", prose("{} at {}{}{}", self.target, where, gain, vacuous))

    def __str__(self) -> str:
        match self.status:
            case SolutionStatus.SOLVED | SolutionStatus.FORMULA:
                value = f"= {self.text}" if self.text else f"{self.sign} {self.closed_form}"
                return f"{self.unknown} {value}{'' if self.is_sharp else ' suffices'}"
            case SolutionStatus.UNBOUNDED:
                return f"no {self.extreme} {self.unknown}: {self.reason}"
            case SolutionStatus.NONE:
                return f"no solution: {self.reason}"
        return f"undecided: {self.reason}"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Optimum(SearchAnswer):
    """The best admissible value of a parameter.

    `status` is solved, none (no value is admissible), unattained or undecided. Then `best_found`
    is the best value in the part that was covered.
    """

    written: Node
    goal: str = "minimum"  # or maximum
    digits: int = DEFAULT_DIGITS  # of the decimals among which a real value is the best
    admissible: Runs = ()
    best_found: Number | None = None
    find_exact: Callable[[], tuple[str, str] | None]  # It is slow, so it waits to be wanted.

    json_keys = "closed_form best name=written goal admissible"

    @cached_property
    def _exact(self) -> tuple[str, str] | None:
        return self.find_exact() if self.status is SolutionStatus.SOLVED else None

    @property
    def closed_form(self) -> str | None:
        return self._exact[0] if self._exact else None

    @property
    def best(self) -> str | None:
        """The bound at the closed form; with none, its decimal at the value, rounded safely."""
        return self._exact[1] if self._exact else jsonable(self.result and self.result.safe())

    def as_dict(self) -> dict[str, Any]:
        return {**super().as_dict(), "best_found": in_full(self.best_found)}

    def as_document(self) -> Document:
        side = "upper" if self.goal == "minimum" else "lower"
        end = "" if self.is_sharp else f"the {side} end of "
        among = "" if type(self.value) is int else f" of {self.digits} digits"
        words = "the {} of {}{} over every admissible ${}$" + among
        meaning = prose(words, self.goal, end, self.written, self.unknown)
        return self._document(meaning, self._facts())

    def as_table(self) -> Table:
        return self._table("bound", self.written, self.text, self._facts())

    def _facts(self) -> list[Detail]:
        where = describe(self.admissible, self.unknown)
        applies = Detail("applies", where and prose("for {}", where))
        given = (Detail("given", maths(test)) for test in self.assumptions)
        return self._details(applies, Detail("binds", join("; ", self.binding)), *given)

    def __str__(self) -> str:
        if self.status is SolutionStatus.SOLVED:
            guarantee = "" if self.is_sharp else " gives the best guarantee"
            return f"{self.unknown} = {self.text}{guarantee}"
        verdict = "undecided" if self.status is SolutionStatus.UNDECIDED else "no optimum"
        return f"{verdict}: {self.reason}"
