"""Tables as booktabs. A wide one wraps, shrinks or parts, and a long one goes on in another."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from math import ceil
from typing import NamedTuple

from boundcalc.answers.document import Table
from boundcalc.catalogue.loading import builtin_contents
from boundcalc.catalogue.records import Contents
from boundcalc.catalogue.spellings import spellings
from boundcalc.language.latex_text import DECIMAL, decimal, escape
from boundcalc.publish.latex.prose import ProseSetter
from boundcalc.publish.latex.widths import LINE_WIDTH, text_width, words_of

_NUMBER = re.compile(rf"([≤≥≈=<>] )?({DECIMAL})")
_SIGNS = {"≤ ": r"\leq ", "≥ ": r"\geq ", "≈ ": r"\approx ", None: ""}
_GAP = 1.2  # em, between columns
_SIZES = {"": 1.0, r"\small": 0.93, r"\footnotesize": 0.86}
_LEAST_WRAPPED = 8.0
_LINES_TO_A_PAGE = 36
_STRETCH = 1.4  # of the lines, where there are fractions
_ZEROS = str.maketrans("123456789", "0" * 9)


class Column(NamedTuple):
    cells: list[str]  # the header first
    widest: float
    least: float  # the width that wrapping could bring it to
    is_numeric: bool


def table_prose(
    table: Table, contents: Contents, spell: Mapping[str, str], text: Callable[[str], str] = escape
) -> ProseSetter:
    """A name becomes its symbol only if no other name could be meant."""
    words = set(re.findall(r"[A-Za-z]\w*", " ".join([*table.columns, *chain(*table.rows)])))
    spelled = spellings(contents, words & contents.symbols.keys(), spell, contents.symbols)
    counts = Counter(own for key, own in spelled.items() if ":" not in key)
    shared = {key for key in contents.entries if counts[spelled.get(key, "")] > 1}
    # With no quantity, a bound's symbol stands for what it bounds, and the cells hold the bound.
    shared |= {
        key for key, e in contents.entries.items() if e.kind != "constant" and not e.quantity
    }
    unique = {key: own for key, own in spelled.items() if key not in shared or key in spell}
    return ProseSetter(unique, {*contents.symbols, *contents.entries}, text)


def cell_text(cell: str, prose: ProseSetter) -> str:
    if number := _NUMBER.fullmatch(cell):
        return f"${_SIGNS.get(number[1], number[1])}{decimal(number[2])}$"
    return prose(cell)


def _with_breaks(cell: str) -> str:
    """With a space wherever TeX may break a formula: at a sign that is outside every group."""
    cell, depth = cell.replace(r"\allowbreak ", "$ $"), 0

    def mark(found: re.Match[str]) -> str:
        nonlocal depth
        depth += (found[0] in ("{", r"\left")) - (found[0] in ("}", r"\right"))
        return f"{found[0]}$ $" if found[1] and not depth else found[0]

    return re.sub(r"(\\cdot\b)|\\left\b|\\right\b|\\.|[{}]", mark, cell)


@cache
def _widths(cell: str) -> tuple[float, float]:
    """Of the whole cell, and of its widest word."""
    words = words_of(_with_breaks(cell))
    return text_width(cell.replace(r"\allowbreak ", "")), max(map(text_width, words), default=0.0)


def _column(texts: Sequence[str], prose: ProseSetter) -> Column:
    done = {text: cell_text(text, prose) for text in set(texts)}
    for text, cell in done.items():
        if _NUMBER.fullmatch(text) and len(text) > 40:
            done[text] = re.sub(r"\d{10}(?=\d)", r"\g<0>\\allowbreak ", cell)
        elif cell.startswith(("[", "*")):  # the end of the row before would take it as an option
            done[text] = "{}" + cell
    # Digits are all of one width, so a long column has few shapes to measure.
    sizes = [_widths(shape) for shape in {cell.translate(_ZEROS) for cell in done.values()}]
    widest, word = (max(values) for values in zip(*sizes, strict=True))
    numbers = sum(1 for text in texts[1:1000] if not text or _NUMBER.fullmatch(text))
    is_numeric = 2 * numbers > len(texts[1:1000])
    least = max(word, min(widest, _LEAST_WRAPPED), _widths(done[texts[0]])[1])
    return Column([done[text] for text in texts], widest, min(least, widest), is_numeric)


def _spare(columns: Sequence[Column], room: float) -> float:
    return room - _GAP * (len(columns) - 1) - sum(column.least for column in columns)


def _parted(columns: list[Column], room: float) -> Iterator[list[Column]]:
    """Groups of columns that fit, each led by the first column."""
    group = columns[:1]
    for column in columns[1:]:
        if len(group) > 1 and _spare([*group, column], room) < 0:
            yield group
            group = columns[:1]
        group = [*group, column]
    yield group


def _shares(columns: Sequence[Column], room: float) -> list[float]:
    """Each column's width. The narrower ones are served first, so that few of them wrap."""
    spare, widths = max(_spare(columns, room), 0.0), {}
    order = sorted(range(len(columns)), key=lambda i: columns[i].widest - columns[i].least)
    for served, i in enumerate(order):
        extra = min(columns[i].widest - columns[i].least, spare / (len(columns) - served))
        widths[i], spare = columns[i].least + extra, spare - extra
    return [widths[i] for i in range(len(columns))]


def _tabulars(columns: list[Column], room: float, stretch: float) -> Iterator[list[str]]:
    widths = _shares(columns, room)
    wraps = [width < column.widest - 1e-9 for column, width in zip(columns, widths, strict=True)]
    kinds = [
        f"p{{{width:.1f}em}}" if wrapped else "r" if column.is_numeric else "l"
        for column, width, wrapped in zip(columns, widths, wraps, strict=True)
    ]
    end = r" \tabularnewline" if wraps[-1] else r" \\"
    texts = (
        [rf"\raggedright {cell}" for cell in column.cells] if wrapped else column.cells
        for column, wrapped in zip(columns, wraps, strict=True)
    )
    header, *rows = (" & ".join(cells) + end for cells in zip(*texts, strict=True))
    opening = [
        rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}",
        r"\toprule",
        header,
        r"\midrule",
    ]
    closing = [r"\bottomrule", r"\end{tabular}"]
    wrapping = [
        (c.cells, w) for c, w, wrapped in zip(columns, widths, wraps, strict=True) if wrapped
    ]
    first, lines = 0, 0
    for position in range(len(rows)):
        needs = (1.25 * _widths(cells[position + 1])[0] / width for cells, width in wrapping)
        height = max(1, ceil(max(needs, default=1)))
        if lines and (lines + height) * stretch > _LINES_TO_A_PAGE:
            yield [*opening, *rows[first:position], *closing]
            first, lines = position, 0
        lines += height
    yield [*opening, *rows[first:], *closing]


def booktabs(
    table: Table,
    contents: Contents | None = None,
    spell: Mapping[str, str] = {},
    width: float = LINE_WIDTH,
) -> str:
    """The title, the table and its notes. It is no float, so it can go inside one."""
    prose = table_prose(table, contents or builtin_contents(), spell)
    rows = zip(table.columns, *table.rows, strict=True)
    columns = [_column(texts, prose) for texts in rows] if table.rows else []
    lines = [
        r"\begin{center}",
        *([rf"{prose(table.title)}\par\nopagebreak\smallskip"] if table.title else []),
    ]
    if columns:
        size = next((s for s, k in _SIZES.items() if _spare(columns, width / k) >= 0), r"\small")
        lines += filter(None, [size])
        if is_tall := any(r"\frac" in cell for column in columns for cell in column.cells):
            lines.append(rf"\renewcommand{{\arraystretch}}{{{_STRETCH}}}")
        for group in _parted(columns, width / _SIZES[size]):
            for tabular in _tabulars(group, width / _SIZES[size], _STRETCH if is_tall else 1):
                lines += [*tabular, r"\par\medskip"]
        lines.pop()
    lines.append(r"\end{center}")
    if table.notes:
        notes = "\\par\n".join(map(prose, table.notes))
        lines += [r"\begin{flushleft}\footnotesize", notes, r"\end{flushleft}"]
    return "\n".join(lines[2:] if lines[1] == r"\end{center}" else lines)
