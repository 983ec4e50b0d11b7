"""What a check returns, and how it shows itself."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import mpmath

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Detail, Document, Headline, Table, Tone
from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.answers.statuses import Outcome
from boundcalc.catalogue.captions import caption
from boundcalc.catalogue.catalogue import Formula
from boundcalc.catalogue.spellings import spellings
from boundcalc.empirical.checks.exact_values import Real
from boundcalc.empirical.checks.observations import Measured
from boundcalc.empirical.checks.rates import Rate
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict, counts_failures, gravest
from boundcalc.errors import InputError
from boundcalc.language.prose import join, maths, prose
from boundcalc.numeric.digits import estimate_text

_OUTCOMES = {CheckVerdict.HOLDS: Outcome.ANSWERED, CheckVerdict.INCONCLUSIVE: Outcome.UNDECIDED}
TONES = {Outcome.ANSWERED: Tone.GOOD, Outcome.NEGATIVE: Tone.BAD, Outcome.UNDECIDED: Tone.OPEN}


def details(lines: Iterable[tuple[str, str | None]]) -> list[Detail]:
    """The lines that say something, with the labels as wide as in every other report."""
    return [Detail(label.ljust(9), text) for label, text in lines if text]


@dataclass(frozen=True)
class CheckResult(Answer):
    """The rows of a check. Its verdict, bound, observed value and slack are the gravest row's."""

    name: str
    quantity: str
    rows: tuple[CheckRow, ...]
    rate: Rate | None = None
    notes: tuple[str, ...] = ()
    varying: tuple[str, ...] = field(default=(), repr=False)  # The first is the plot's x.
    formula: Formula | None = field(default=None, repr=False, compare=False)
    kernel: object = field(default=None, repr=False, compare=False)
    # For a check whose plot shows more than its rows, and may run further trials.
    own_plot: Callable[[], Plot] | None = field(default=None, repr=False, compare=False)

    json_keys = "name quantity rate notes rows"

    @property
    def gravest(self) -> CheckRow:
        return gravest(*self.rows)

    @property
    def verdict(self) -> CheckVerdict:
        return self.gravest.verdict

    @property
    def bound(self) -> Real | None:
        return self.gravest.bound

    @property
    def observed(self) -> Real | None:
        return self.gravest.observed.value if self.gravest.observed else None

    @property
    def slack(self) -> Real | None:
        return self.gravest.slack

    @property
    def vacuous(self) -> bool | None:
        return self.gravest.vacuous

    @property
    def outcome(self) -> Outcome:
        return _OUTCOMES.get(self.verdict, Outcome.NEGATIVE)

    def as_dict(self) -> dict[str, Any]:
        named = {"name": self.name, "quantity": self.quantity}
        return named | self.gravest.as_dict() | super().as_dict()

    def as_document(self) -> Document:
        """One row in full, or several as a table."""
        holding = (row for row in self.rows if row.verdict is CheckVerdict.HOLDS)
        is_vacuous = self.verdict is CheckVerdict.HOLDS and all(row.vacuous for row in holding)
        said = f"{self.name}: {self.verdict}{', but is vacuous' * is_vacuous}"
        headline = Headline(said, TONES[self.outcome])
        if len(self.rows) > 1:
            return [headline, replace(self.as_table(), title="")]
        return [headline, *details(self._lines(self.rows[0]))]

    def _lines(self, row: CheckRow) -> Iterator[tuple[str, str | None]]:
        trivial = " (vacuous: no better than the trivial bound)" if row.vacuous else ""
        yield "because", row.reason
        yield "at", ", ".join(f"{key} = {estimate_text(v, 7)}" for key, v in row.inputs.items())
        yield "bound", row.bound_text + trivial
        yield "observed", row.observed_text
        yield "method", row.observed.method if row.observed else ""
        yield "slack", estimate_text(row.slack, 4)
        for each in row.conditions:
            yield each["status"], "{label} {condition}: {detail}".format(**each).strip(": ")
        yield from (("note", note) for note in self.notes)

    def as_table(self) -> Table:
        """Inputs that every row shares go in a note."""
        rows = self.rows
        inputs = {
            key: [estimate_text(row.inputs.get(key), 7) or "" for row in rows]
            for key in dict.fromkeys(key for row in rows for key in row.inputs)
        }
        varying = [key for key, texts in inputs.items() if len(set(texts)) > 1 or len(rows) == 1]
        cells = [
            [
                *(inputs[key][i] for key in varying),
                row.bound_text,
                row.observed.text if row.observed else "",
                estimate_text(row.slack, 4) or "",
                row.verdict + ", vacuous" * bool(row.vacuous),
            ]
            for i, row in enumerate(rows)
        ]
        shared = [maths(f"{key} = {inputs[key][0]}") for key in inputs if key not in varying]
        reasons = {row.verdict: row.reason for row in reversed(rows) if row.reason}
        methods = {row.observed.method: row.observed.kind for row in rows if row.observed}
        notes = [
            self.rate.sentence if self.rate else "",
            prose("at {}", join(", ", shared)) if shared else "",
            *(prose("{}: {}", verdict, reason) for verdict, reason in reasons.items()),
            *(prose("observed ({}): {}", kind, method) for method, kind in methods.items()),
            *self.notes,
        ]
        columns = [*map(maths, varying), "bound", "observed", "slack", "verdict"]
        title = prose("${}$: {}", self.name, self.verdict)
        return Table(columns, cells, title, list(filter(None, notes)))

    def as_records(self) -> Table:
        flat = [{**record["inputs"], **record} for record in map(CheckRow.as_dict, self.rows)]
        keys = dict.fromkeys(key for record in flat for key in record)
        columns = [key for key in keys if key not in ("inputs", "conditions")]
        cells = [["" if row.get(key) is None else str(row[key]) for key in columns] for row in flat]
        return Table(columns, cells)

    def as_plot(self) -> Plot:
        """The observed values and the bounds that apply, on logarithmic axes if all can be."""
        if self.own_plot:
            return self.own_plot()
        is_signed = any(row.observed and row.observed.value < 0 for row in self.rows)
        if not (self.formula and self.varying and (traces := list(self._traces(is_signed)))):
            raise InputError("a plot needs a range of values, such as --n 64,128,256")
        places = sorted({x for trace in traces for x in trace.x})
        x = Axis(maths(self.varying[0]), Scale.LOG if places[0] > 0 else Scale.LINEAR, places)
        fails = self.formula.statement.probability and counts_failures(self.rows)
        label = "probability that the bound fails" if fails else self.quantity
        y = Axis(label, Scale.LINEAR if is_signed else Scale.EXPONENTS)
        fixed = (
            maths(f"{key} = {estimate_text(value, 4)}")
            for key, value in self.rows[0].inputs.items()
            if all(row.inputs.get(key) == value for row in self.rows)
        )
        setting = join(", ", filter(None, [getattr(self.kernel, "description", None), *fixed]))
        title = prose("{}: {}\n{}", caption(self.formula), self.verdict, setting)
        spelled = spellings(self.formula.catalogue.contents)
        rate = self.rate.sentence if self.rate else ""
        is_cut = not is_signed and any(row.observed and not row.observed.value for row in self.rows)
        said = join("; ", filter(None, [rate, "an observed value of 0 is not drawn" * is_cut]))
        return Plot([Panel(x, y, traces, title)], caption=said, spelled=spelled)

    def _traces(self, is_signed: bool) -> Iterator[Trace]:
        """A group of curves for each combination of the other varying parameters."""
        variable, *others = self.varying
        groups: dict[str, dict[Real, CheckRow]] = {}
        for row in sorted(self.rows, key=lambda row: row.inputs[variable]):
            at = (prose(", ${} = {}$", key, estimate_text(row.inputs[key], 7)) for key in others)
            groups.setdefault(join("", at), {})[row.inputs[variable]] = row
        for group, (setting, rows) in enumerate(groups.items()):
            for name, (stroke, height) in _CURVES.items():
                y = [_plotted(height(row), is_signed) for row in rows.values()]
                if not all(map(math.isnan, y)):
                    yield Trace([*map(float, rows)], y, join("", [name, setting]), stroke, group)


def _plotted(value: Real | None, is_signed: bool) -> float:
    if value is None or not (is_signed or value > 0):
        return math.nan
    return float(value if is_signed else mpmath.log10(value))


def _upper_limit(row: CheckRow) -> Real | None:
    return row.observed.upper if row.observed and row.observed.kind is Measured.FREQUENCY else None


_CURVES: dict[str, tuple[Stroke, Callable[[CheckRow], Real | None]]] = {
    "observed": (Stroke.LINE, lambda row: row.observed and row.observed.value),
    "upper limit": (Stroke.DOTTED, _upper_limit),
    "bound": (Stroke.DASHED, lambda row: row.bound),
}
