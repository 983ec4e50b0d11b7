"""A sweep's digits, as a table and as JSON."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Status
from boundcalc.catalogue.statement import probability_note
from boundcalc.errors import BoundcalcError, InputError, UndecidedError
from boundcalc.language.prose import maths, prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import decimal_text, is_decimal, number
from boundcalc.numeric.digits import Rounded, round_ball
from boundcalc.numeric.enclosures import bits_for
from boundcalc.numeric.parameters import Number
from boundcalc.numeric.sweeps.estimation import ABSOLUTE_ERROR, RELATIVE_ERROR, GridEvaluation
from boundcalc.numeric.value_lists import read_values

MAX_ROWS = 1_000_000
CERTIFIED_ROWS = 2_000  # a table this short is certified throughout
DOES_NOT_APPLY = "does not apply"
UNDECIDED = "undecided"
_SIGNS = {"up": "≤ ", "down": "≥ ", "nearest": ""}


class Cell(NamedTuple):
    value: Rounded | None  # at its safe end
    reason: str = ""  # why there is none
    is_undecided: bool = False


def _certified_cell(sweep: GridEvaluation, index: tuple[int, ...], digits: int) -> Cell:
    try:
        result = sweep.at(*index, digits=digits)
        if result.enclosure and sweep.is_wide:
            return Cell(result.enclosure.rounded(sweep.rounding))
        if result.enclosure and sweep.valid.size > CERTIFIED_ROWS and result.rounding != "nearest":
            # The ball's own safe end, since algebra at every tie would take a millisecond a row.
            low, high = round_ball(result.enclosure.ball, digits, result.rounding)
            return Cell(high if result.rounding == "up" else low)
        failing = (str(c.condition) for c in result.conditions if c.holds is False)
        return Cell(result.safe(), next((f"{condition} fails" for condition in failing), ""))
    except BoundcalcError as error:
        return Cell(None, str(error), isinstance(error, UndecidedError))


def cells(sweep: GridEvaluation, digits: int) -> Iterator[Cell]:
    """Each point's digits: from the floats where their error cannot change them, else certified."""
    bits_for(digits)
    if sweep.valid.size > MAX_ROWS:
        raise InputError(f"a table may have at most {MAX_ROWS:,} rows; plot it, or use bc.sweep")
    long = sweep.valid.size > CERTIFIED_ROWS
    log10, signs, direction = sweep.unmasked_log10.ravel(), sweep.sign.ravel(), sweep.rounding
    with np.errstate(all="ignore"):
        exponents = np.floor(log10) - (digits - 1)
        scaled = signs * 10 ** (log10 - exponents)
        size = np.abs(scaled)
        reach = 2 * size * (ABSOLUTE_ERROR + RELATIVE_ERROR * np.abs(log10) * math.log(10))
        rounded = {"up": np.ceil, "down": np.floor, "nearest": np.rint}[direction]
        mantissas = rounded(scaled - reach)
        sure = long & (mantissas == rounded(scaled + reach))
        sure &= (size - reach > 10.0 ** min(digits - 1, 15)) & (size < 10.0 ** min(digits, 15) - 2)
    columns = sweep.valid.flat, sure.tolist(), mantissas.tolist(), exponents.tolist()
    points = zip(np.ndindex(sweep.shape), *columns, strict=True)
    for index, valid, is_sure, mantissa, exponent in sweep.counted(points, sweep.valid.size):
        if long and not valid:
            yield Cell(None, is_undecided=bool(sweep.undecided[index]))
        elif is_sure:
            yield Cell(Rounded(int(mantissa), int(exponent)))
        else:
            yield _certified_cell(sweep, index, digits)


def parameter_text(value: Number) -> str:
    """Exactly, and as a decimal if it is one."""
    if not is_decimal(value):
        return maths(number(value))
    return decimal_text(value) if value % 10**6 else to_text(number(value))


def _parameter_columns(sweep: GridEvaluation) -> list[list[str]]:
    columns = []
    for axis in sweep.axes.values():
        texts = list(map(parameter_text, read_values(axis.given.ravel().tolist())))
        array = np.array(texts, object).reshape(axis.given.shape)
        columns.append(np.broadcast_to(array, sweep.shape).ravel().tolist())
    return columns


def _notes(sweeps: Sequence[GridEvaluation]) -> list[str]:
    notes: list[str] = []
    for sweep in sweeps:
        statement = sweep.statement
        shown = (c for c in statement.conditions if not (c.domain or c.is_tautology))
        said = [
            *(prose("requires {}", c.sentence) for c in shown),
            *sweep.bindings.notes(statement),
        ]
        if sweep.is_wide:
            said.append(f"a constant is known only by a bracket; this is the {sweep.safe_end} end")
        notes += [prose("${}$: {}", sweep.name, text) for text in said]
    if sweeps[0].valid.size > CERTIFIED_ROWS:
        return [*notes, f"The values are {sweeps[0].accuracy}."]
    return [*notes, "Every digit is certified. Bounds and thresholds are rounded to the safe side."]


def _end_mark(sweep: GridEvaluation, signs: bool) -> str:
    """Bare numbers would pass for values. An entry with a safe side is always quoted there."""
    has_side = sweep.entry is not None and sweep.entry.rounding != "nearest"
    mark = " (upper end)" if sweep.is_wide and not (signs or has_side) else ""
    chance = None if signs else sweep.statement.probability
    return mark if chance is None else f"{mark} ({probability_note(chance)})"


def sweep_table(sweeps: Sequence[GridEvaluation], digits: int, *, signs: bool) -> Table:
    """A row for each point. Without `signs`, cells are bare numbers, empty where there is none."""
    columns = _parameter_columns(sweeps[0])
    for sweep in sweeps:
        sign = _SIGNS[sweep.rounding] if signs else ""
        missing = {False: DOES_NOT_APPLY if signs else "", True: UNDECIDED}
        texts = (
            missing[is_undecided] if value is None else f"{sign * (not value.is_exact)}{value}"
            for value, _, is_undecided in cells(sweep, digits)
        )
        columns.append(list(texts))
    names = (prose("${}${}", sweep.name, _end_mark(sweep, signs)) for sweep in sweeps)
    header = (*map(maths, sweeps[0].axes), *names)
    return Table(header, list(zip(*columns, strict=True)), notes=_notes(sweeps))


def sweep_record(sweeps: Sequence[GridEvaluation], digits: int) -> dict[str, Any]:
    """The JSON form: a row for each expression at each point."""
    points = list(zip(*_parameter_columns(sweeps[0]), strict=True)) or [()]
    rows = []
    for sweep in sweeps:
        good = Status.ASYMPTOTIC if sweep.statement.asymptotic else Status.VALID
        logs = sweep.unmasked_log10.ravel().tolist()
        for point, cell, log10 in zip(points, cells(sweep, digits), logs, strict=True):
            value, reason, is_undecided = cell
            rows.append(
                {
                    "name": sweep.name,
                    **dict(zip(sweep.axes, point, strict=True)),
                    "value": value and str(value),
                    "log10": value and f"{log10:.11g}",
                    "status": good if value else UNDECIDED if is_undecided else Status.INVALID,
                    "reason": reason or None,
                }
            )
    rounding = {sweep.name: sweep.rounding for sweep in sweeps}
    return {"rows": rows, "rounding": rounding, "notes": list(map(str, _notes(sweeps)))}
