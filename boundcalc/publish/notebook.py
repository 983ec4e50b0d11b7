"""Formulas and results as Jupyter shows them: mathematics, a table, and a plot beside it."""

import base64
import io
import re
from dataclasses import replace
from typing import Any

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Table
from boundcalc.catalogue.catalogue import Formula
from boundcalc.catalogue.loading import builtin_contents
from boundcalc.errors import BoundcalcError
from boundcalc.numeric.context import Context
from boundcalc.numeric.sweeps.sweep import Sweep
from boundcalc.publish.latex.tables import booktabs, cell_text, table_prose
from boundcalc.publish.latex.typesetter import Typesetter
from boundcalc.publish.passages.subjects import content
from boundcalc.publish.plots.figures import draw
from boundcalc.publish.tables import markdown_text, to_markdown

_MOST_ROWS = 40
_MOST_POINTS = 20_000  # a larger sweep is only plotted
_SWEEP_DIGITS, _MOST_DIGITS = 6, 15
_CELL_WIDTH = 50.0  # em


def _markdown_table(table: Table) -> str:
    prose = table_prose(table, builtin_contents(), {}, markdown_text)

    def set_text(text: str) -> str:
        parts = enumerate(re.split(r"(?<!\\)\$", cell_text(text, prose)))
        return "$".join(_without_bars(part) if position % 2 else part for position, part in parts)

    return "\n\n".join(filter(None, [prose(table.title), to_markdown(table, set_text)]))


def _without_bars(formula: str) -> str:
    """A bar would end the cell, even in a formula."""
    return formula.replace(r"\|", r"\Vert ").replace("|", r"\vert ")


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_ROWS:
        return table
    half, gap = _MOST_ROWS // 2, ["…"] * len(table.columns)
    rows = [*table.rows[:half], gap, *table.rows[-half:]]
    return replace(table, rows=rows, notes=[f"{len(table.rows):,} rows in all", *table.notes])


def _picture(answer: Answer) -> str:
    """A PNG in base 64, or nothing where the answer has no plot or nothing to draw."""
    try:
        draw(answer.as_plot(), buffer := io.BytesIO(), format="png", dpi=150)
    except BoundcalcError:
        return ""
    return base64.b64encode(buffer.getvalue()).decode()


def mime_bundle(result: Any) -> dict[str, Any]:
    """Markdown is what a notebook draws, and LaTeX what its PDF export uses."""
    picture = _picture(result) if isinstance(result, Answer) else ""
    bundle = {"image/png": picture} if picture else {}
    is_sweep = isinstance(result, Sweep)
    if is_sweep and result.valid.size > _MOST_POINTS:
        return bundle
    context = Context(result.catalogue) if isinstance(result, Formula) else None
    digits = _SWEEP_DIGITS if is_sweep else min(getattr(result, "digits", 0) or 0, _MOST_DIGITS)
    said = content(result, context, digits=digits or None)
    if isinstance(said, Table):
        table = _shortened(said)
        # A notebook shows one form only, so the plot goes inside the table's.
        image = f"![plot](data:image/png;base64,{picture})\n\n" if picture else ""
        return bundle | {
            "text/markdown": image + _markdown_table(table),
            "text/latex": booktabs(table),
        }
    return {
        "text/markdown": Typesetter(said, width=_CELL_WIDTH).markdown(),
        "text/latex": Typesetter(said).aligned(),
    }
