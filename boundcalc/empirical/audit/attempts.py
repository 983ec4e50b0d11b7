"""The cases that a search has tried, and what they come to."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from boundcalc.answers.answer import Record
from boundcalc.catalogue.loading import builtin_contents
from boundcalc.empirical.audit.verdicts import AuditVerdict
from boundcalc.empirical.checks.exact_values import Real
from boundcalc.empirical.checks.observations import Measured
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict
from boundcalc.numeric.digits import estimate_text

KERNEL_OPTIONS = ("kernel", "smoothness", "length_scale")
RUN_OPTIONS = (*KERNEL_OPTIONS, "design", "trials", "seed")


@dataclass(frozen=True)
class Attempt(Record):
    """One run of a check, and its gravest row. `options` are what the search chose for it."""

    options: Mapping[str, str]
    row: CheckRow

    @property
    def ratio(self) -> Real | None:
        """Truth over bound, or its inverse for a lower bound. Of a violation, the sure part."""
        row, seen = self.row, self.row.observed
        if row.verdict is CheckVerdict.VIOLATED and seen and row.bound is not None:
            above = seen.lower >= row.bound
            large, small = (seen.lower, row.bound) if above else (row.bound, seen.upper)
            return large / small if small > 0 else None
        return 1 / row.slack if row.slack is not None and row.slack > 0 else None

    @property
    def flags(self) -> list[str]:
        """The options of `boundcalc check` that run this case again."""
        flagged, words = {*builtin_contents().symbols, *RUN_OPTIONS}, []
        for key, value in self.options.items():
            flag = f"--{key.replace('_', '-')}"
            words += [flag, value] if key in flagged else ["--set", f"{key}={value}"]
        return words

    def as_dict(self) -> dict[str, Any]:
        own = {"options": dict(self.options), "ratio": estimate_text(self.ratio)}
        return own | self.row.as_dict()


def _casts_doubt(row: CheckRow, allowance: float) -> bool:
    """An upper estimate casts doubt only on a lower bound, which lies above it."""
    seen, slack = row.observed, row.slack
    if row.verdict is not CheckVerdict.INCONCLUSIVE or seen is None or slack is None:
        return False
    is_telling = seen.kind in (Measured.ESTIMATE, Measured.EXACT)
    is_telling |= seen.kind is Measured.UPPER_ESTIMATE and seen.value < row.bound
    return is_telling and slack * allowance < 1 and abs(seen.value - row.bound) > seen.error


@dataclass(frozen=True)
class SearchReport(Record):
    """The attempts to refute one entry. Finding no counterexample proves nothing.

    An estimate casts doubt on the entry only if its ratio is above `allowance`.
    """

    name: str
    attempts: tuple[Attempt, ...]
    notes: tuple[str, ...] = ()
    allowance: float = 1

    json_keys = "name verdict counterexample suspect tightest notes"

    @property
    def counts(self) -> dict[CheckVerdict, int]:
        counted = Counter(attempt.row.verdict for attempt in self.attempts)
        order = dict.fromkeys([CheckVerdict.VIOLATED, CheckVerdict.HOLDS, *CheckVerdict])
        return {verdict: counted[verdict] for verdict in order}

    def _closest(self, verdict: CheckVerdict) -> Attempt | None:
        found = (attempt for attempt in self.attempts if attempt.row.verdict == verdict)
        return max(found, key=lambda attempt: attempt.ratio or 0, default=None)

    @property
    def counterexample(self) -> Attempt | None:
        return self._closest(CheckVerdict.VIOLATED)

    @property
    def tightest(self) -> Attempt | None:
        """The case in which the bound held with the least to spare."""
        return self._closest(CheckVerdict.HOLDS)

    @property
    def suspect(self) -> Attempt | None:
        """A case in which the truth itself, as estimated, passes the bound without refuting it."""
        suspects = (each for each in self.attempts if _casts_doubt(each.row, self.allowance))
        return max(suspects, key=lambda attempt: attempt.ratio or 0, default=None)

    @property
    def verdict(self) -> AuditVerdict:
        if self.counterexample:
            return AuditVerdict.REFUTED
        return (
            AuditVerdict.UNDECIDED if self.suspect or not self.tightest else AuditVerdict.NONE_FOUND
        )

    @property
    def shown(self) -> Attempt | None:
        """The attempt that the verdict rests on."""
        first = self.attempts[0] if self.attempts else None
        decisive = self.counterexample or self.suspect or self.tightest
        return decisive or self._closest(CheckVerdict.INCONCLUSIVE) or first

    @property
    def ratio_text(self) -> str:
        return (self.shown and estimate_text(self.shown.ratio, 3)) or ""

    @property
    def cases_text(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items() if count)

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The case that the verdict rests on."""
        lines = [("cases", self.cases_text)]
        if row := self.shown and self.shown.row:
            lines += [
                ("because", row.reason),
                ("bound", "" if row.bound is None else row.bound_text),
                ("observed", row.observed_text),
                ("ratio", self.ratio_text),
            ]
        return [line for line in lines if line[1]] + [("note", note) for note in self.notes]

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"cases": {str(k): str(v) for k, v in self.counts.items()}}
