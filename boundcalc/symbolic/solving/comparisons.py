"""What `compare` returns."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from boundcalc.answers.answer import Answer, Record
from boundcalc.answers.document import Table
from boundcalc.answers.plots import Plot
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.errors import InputError
from boundcalc.language.prose import Prose, join, maths, prose
from boundcalc.numeric.context import Context
from boundcalc.numeric.digits import Rounded, number_text, short_text
from boundcalc.numeric.parameters import Number
from boundcalc.symbolic.solving.runs import equation, in_full
from boundcalc.symbolic.solving.solutions import SolutionStatus

Point = Mapping[str, Number]

_MAX_REASONS = 10
_ABSENT = (Status.INVALID, SolutionStatus.NONE)
_WITHOUT_VALUE: dict[str, str] = {
    Status.INVALID: "does not apply",
    SolutionStatus.NONE: "no solution",
    SolutionStatus.UNBOUNDED: "no extreme",
}


@dataclass(frozen=True)
class ComparisonCell(Record):
    """One bound at one point: its value at the safe end, or the solution for a target."""

    name: str
    status: Status | SolutionStatus
    value: Rounded | Number | None = None
    text: str = ""  # as it can be quoted, with its sign and any unset scale constants
    vacuous: bool | None = None
    reason: str = ""

    json_keys = "name status value=decimal vacuous"

    @property
    def decimal(self) -> str | None:
        return str(self.value) if isinstance(self.value, Rounded) else in_full(self.value)

    @property
    def shown(self) -> str:
        if self.value is None:
            return _WITHOUT_VALUE.get(self.status, self.status)
        marks = ["(vacuous)"] if self.vacuous else []
        marks += ["(asymptotic)"] if self.status is Status.ASYMPTOTIC else []
        return join(" ", [self.text, *marks])

    def as_dict(self) -> dict[str, Any]:
        quoted, reason = str(self.text) or None, str(self.reason) or None
        return {**super().as_dict(), "quoted": quoted, "reason": reason}


@dataclass(frozen=True)
class ComparisonRow(Record):
    """`winners` has several names at an exact tie, and none where no bound can be ranked."""

    point: Point  # the parameters that vary
    cells: tuple[ComparisonCell, ...]
    ratios: tuple[Rounded | None, ...]  # the first bound over each of the others
    winners: tuple[str, ...]
    undecided: bool = False

    json_keys = "bounds=cells ratio ratios winner winners contested undecided"

    @property
    def ratio(self) -> Rounded | None:
        return self.ratios[0]

    @property
    def winner(self) -> str | None:
        return self.winners[0] if len(self.winners) == 1 else None

    @property
    def contested(self) -> bool:
        """Whether more than one bound has a value here."""
        return sum(cell.value is not None for cell in self.cells) > 1

    @property
    def verdict(self) -> str:
        names = join(", ", map(maths, self.winners))
        if self.undecided:
            return "undecided"
        if len(self.winners) > 1:
            return "tie" if len(self.winners) == len(self.cells) else prose("tie: {}", names)
        return prose("only {}", names) if names and not self.contested else names

    def standing(self, position: int, absent: str) -> str:
        cell = self.cells[position]
        if cell.status in _ABSENT:
            return absent
        if cell.name in self.winners:
            return "stands alone" if not self.contested else "wins" if self.winner else "ties"
        return "loses" if self.winners else ""

    def as_dict(self) -> dict[str, Any]:
        return {"parameters": _in_full(self.point), **super().as_dict()}


@dataclass(frozen=True)
class Crossover(Record):
    """The lead passes from `before` to `after` between two neighbouring rows.

    `at` is the least value between them at which `after` is ahead, where that is proved.
    """

    parameter: str
    low: Number
    high: Number
    before: str
    after: str
    others: Point
    at: Number | None = None

    json_keys = "parameter before after"

    def as_dict(self) -> dict[str, Any]:
        place = {"between": [in_full(self.low), in_full(self.high)], "at": in_full(self.at)}
        return {**super().as_dict(), **place, "parameters": _in_full(self.others)}

    @property
    def sentence(self) -> Prose:
        key = self.parameter
        place = prose("between {} and ${}$", equation(key, self.low), short_text(self.high))
        if self.at is not None:
            place = prose("at {}", equation(key, self.at))
        return prose(
            "{}${}$ overtakes ${}$ {}", _prefix(self.others), self.after, self.before, place
        )

    def __str__(self) -> str:
        return str(self.sentence)


def _in_full(point: Point) -> dict[str, str]:
    return {key: number_text(value) for key, value in point.items()}


def _prefix(point: Point) -> str:
    return prose("With {}: ", join(", ", map(equation, point, point.values()))) if point else ""


def _where(key: str, standings: Sequence[tuple[str, Number]], verb: str) -> Prose:
    """Such as "k = 1, 6 to 9", which speaks only of the values compared."""
    parts: list[Prose] = []
    for standing, group in itertools.groupby(standings, lambda pair: pair[0]):
        if standing == verb:
            first, *rest = (value for _, value in group)
            shown = [maths(short_text(first)) if parts else equation(key, first)]
            shown += [maths(short_text(value)) for value in rest[-1:]]
            parts.append(join(" to " if len(rest) > 1 else ", ", shown))
    return join(", ", parts)


def best_of(among: Sequence[int], beats: Callable[[int, int], bool]) -> list[int]:
    """Those that no other one beats."""
    best = [*among[:1]]
    for other in among[1:]:
        if beats(other, best[0]):
            best = [other]
        elif not beats(best[0], other):
            best.append(other)
    return best


def lines_along(rows: Sequence[ComparisonRow], key: str) -> list[tuple[Point, list[ComparisonRow]]]:
    """The rows in groups that differ only in `key`, each with what its rows share."""

    def others(row: ComparisonRow) -> Point:
        return {other: value for other, value in row.point.items() if other != key}

    return [(shared, list(group)) for shared, group in itertools.groupby(rows, others)]


@dataclass(frozen=True, eq=False)
class Comparison(Answer):
    """Bounds side by side. `along` is the parameter that varies from one row to the next."""

    names: tuple[str, ...]
    rows: tuple[ComparisonRow, ...]
    along: str | None = None
    crossovers: tuple[Crossover, ...] = ()
    better: str = "smaller"  # or larger
    unlike: bool = False  # they do not bound one quantity from one side
    target: str | None = None  # with a target, the cells are solutions for `unknown`
    unknown: str | None = None
    notes: tuple[str, ...] = ()
    context: Context | None = None

    json_keys = "names better unlike target unknown rows crossovers summary notes"

    @property
    def summary(self) -> tuple[str, ...]:
        """Where each bound wins, loses and does not apply, among the values compared."""
        if (key := self.along) is None:
            return ()
        absent = "has no solution" if self.target else "does not apply"
        found = []
        for shared, rows in lines_along(self.rows, key):
            for i, name in enumerate(self.names):
                standings = [(row.standing(i, absent), row.point[key]) for row in rows]
                parts = [
                    prose("{} at {}", verb, where)
                    for verb in ("wins", "ties", "loses", "stands alone", absent)
                    if (where := _where(key, standings, verb))
                ]
                if parts:
                    found.append(prose("{}${}$ {}", _prefix(shared), name, join("; ", parts)))
        return tuple(found)

    @property
    def outcome(self) -> Outcome:
        if any(row.undecided for row in self.rows):
            return Outcome.UNDECIDED
        is_empty = all(cell.status in _ABSENT for row in self.rows for cell in row.cells)
        return Outcome.NEGATIVE if is_empty else Outcome.ANSWERED

    @property
    def _ratio_columns(self) -> list[str]:
        first, *others = self.names
        return ["ratio"] if len(others) == 1 else [prose("${}$ / ${}$", first, o) for o in others]

    def as_table(self) -> Table:
        """Each bound at its safe end, then who wins where."""
        names = map(maths, (*self.rows[0].point, *self.names))
        columns = [*names, *self._ratio_columns, self.better if self.unlike else "winner"]
        rows = [
            [
                *(maths(short_text(value)) for value in row.point.values()),
                *(cell.shown for cell in row.cells),
                *(str(ratio or "") for ratio in row.ratios),
                row.verdict,
            ]
            for row in self.rows
        ]
        cells = (cell for row in self.rows for cell in row.cells if cell.reason)
        reasons = list(dict.fromkeys(prose("${}$: {}", c.name, c.reason) for c in cells))
        summary = () if self.unlike else (*self.summary, *(c.sentence for c in self.crossovers))
        title = (
            prose("The ${}$ that reaches ${}$", self.unknown, self.target) if self.target else ""
        )
        return Table(columns, rows, title, [*summary, *reasons[:_MAX_REASONS], *self.notes])

    def as_records(self) -> Table:
        """Plain numbers with every digit, and each bound's status beside it."""
        rows = []
        for row in self.rows:
            pairs = ((c.decimal or "", "vacuous" if c.vacuous else c.status) for c in row.cells)
            ratios, point = (str(ratio or "") for ratio in row.ratios), _in_full(row.point).values()
            rows.append([*point, *itertools.chain(*pairs), *ratios, " ".join(row.winners)])
        bounds = [text for name in self.names for text in (name, f"{name} status")]
        return Table([*self.rows[0].point, *bounds, *self._ratio_columns, "winner"], rows)

    def as_plot(self) -> Plot:
        from boundcalc.numeric.sweeps.sweep import Sweeps

        if self.target or self.context is None:
            raise InputError("a plot draws the bounds' values, so it cannot go with a target")
        return Sweeps.of(self.names, self.context).as_plot()

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.names)} at {len(self.rows)} points>"
