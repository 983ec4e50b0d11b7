"""`sweep`, and what it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Table
from boundcalc.answers.plots import Plot
from boundcalc.answers.statuses import Outcome
from boundcalc.catalogue.catalogue import Expression
from boundcalc.numeric.context import Context
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.sweeps.curves import sweep_plot
from boundcalc.numeric.sweeps.estimation import MAX_POINTS, GridEvaluation, Progress
from boundcalc.numeric.sweeps.tables import CERTIFIED_ROWS, sweep_record, sweep_table

_READING_DIGITS = 6


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(GridEvaluation):
    """An expression over a grid. Where it does not apply, `log10` and `values` are masked."""

    @property
    def outcome(self) -> Outcome:
        return Sweeps([self]).outcome

    def as_dict(self) -> dict[str, Any]:
        return Sweeps([self]).as_dict()

    def as_table(self) -> Table:
        return Sweeps([self]).as_table()

    def as_records(self) -> Table:
        return Sweeps([self]).as_records()

    def as_plot(self) -> Plot:
        return sweep_plot([self])

    def __repr__(self) -> str:
        applies = f"{np.count_nonzero(self.valid)} of {self.valid.size} points"
        return f"<Sweep of {self.name} over {', '.join(self.axes)}: it applies at {applies}>"


@dataclass(frozen=True)
class Sweeps(Answer):
    """Sweeps over one grid, as one answer.

    Unless `digits` is given, a reader gets 6, and a program 15 if all the rows are certified.
    """

    sweeps: Sequence[Sweep]
    digits: int | None = None

    @classmethod
    def of(
        cls,
        expressions: Iterable[Expression],
        context: Context,
        digits: int | None = None,
        max_points: int = MAX_POINTS,
        progress: Progress = None,
    ) -> Self:
        context, written = context.asking(*expressions)
        return cls([Sweep.of(tree, context, max_points, progress) for tree in written], digits)

    def _digits(self, for_program: bool) -> int:
        if self.digits is not None:
            return self.digits
        is_short = self.sweeps[0].valid.size <= CERTIFIED_ROWS
        return DEFAULT_DIGITS if for_program and is_short else _READING_DIGITS

    @property
    def outcome(self) -> Outcome:
        if any(one.undecided.any() for one in self.sweeps):
            return Outcome.UNDECIDED
        return Outcome.ANSWERED if any(one.valid.any() for one in self.sweeps) else Outcome.NEGATIVE

    def as_dict(self) -> dict[str, Any]:
        return sweep_record(self.sweeps, self._digits(for_program=True))

    def as_table(self) -> Table:
        return sweep_table(self.sweeps, self._digits(for_program=False), signs=True)

    def as_records(self) -> Table:
        return sweep_table(self.sweeps, self._digits(for_program=True), signs=False)

    def as_plot(self) -> Plot:
        return sweep_plot(self.sweeps)


def sweep(expression: Expression, /, **context: Any) -> Sweep:
    """An expression over arrays, which broadcast, or over ranges such as "1..50".

    The keywords are those of `evaluate`.
    """
    return Sweep.of(expression, Context.of(context))
