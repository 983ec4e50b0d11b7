"""A table of text, and its CSV, Markdown and LaTeX forms. In each, text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from boundcalc.catalogue.latex import escape

NUMBER = re.compile(r"([≤≥≈=] )?(-?\d+(?:\.\d*)?)(?:e([-+]?\d+))?")
_SIGNS = {"≤ ": r"\leq ", "≥ ": r"\geq ", "≈ ": r"\approx "}


@dataclass(frozen=True)
class Table:
    """`notes` are lines that a reader needs beside the rows: conditions, verdicts, caveats."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    notes: Sequence[str] = ()


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not re.fullmatch(r"-[\d./]+(e[-+]?\d+)?", cell) else cell


def to_csv(table: Table) -> str:
    buffer = io.StringIO()
    rows = ([_inert(cell) for cell in row] for row in (table.columns, *table.rows))
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().removesuffix("\n")


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def to_markdown(table: Table) -> str:
    header, *body = (
        f"| {' | '.join(map(_markdown_text, row))} |" for row in (table.columns, *table.rows)
    )
    notes = [f"- {_markdown_text(note)}" for note in table.notes]
    return "\n".join(
        [header, "|---" * len(table.columns) + "|", *body, *[""][: len(notes)], *notes]
    )


def _latex_cell(cell: str) -> str:
    if not (number := NUMBER.fullmatch(cell)):
        return escape(cell)
    sign, digits, power = number.groups()
    scale = rf"\times 10^{{{int(power)}}}" if power else ""
    return f"${_SIGNS.get(sign, '')}{digits}{scale}$"


def to_latex_table(table: Table) -> str:
    header, *body = (
        " & ".join(map(_latex_cell, row)) + r" \\" for row in (table.columns, *table.rows)
    )
    opening = rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}"
    lines = [opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([*lines, *(rf"\par {escape(note)}" for note in table.notes)])
