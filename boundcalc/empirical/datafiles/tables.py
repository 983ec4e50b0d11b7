"""Tables of numbers in text files, as spreadsheets, scripts and people write them.

The separator is the one that the rows of numbers use, and `headers` judges the rows above them.
Where two readings remain, the file is refused. A message starts with its row, if it has one.
"""

import csv
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np
from charset_normalizer import from_bytes

from boundcalc.empirical.datafiles.choice import Choice, finders, take_names
from boundcalc.empirical.datafiles.columns import CHOOSE, NUMERAL, SUMMARY
from boundcalc.empirical.datafiles.headers import Cells, label_kind, label_kinds, take_header
from boundcalc.empirical.datafiles.number_table import NumberTable
from boundcalc.errors import InputError, excerpt
from boundcalc.files import PathLike, read_bytes

MAX_BYTES = 256 * 2**20

_BLOCK_ROWS = 8192
# A table is no prose: judged as prose, valid UTF-8 loses to a code page. So nothing is sampled.
_DECODING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "cp1252"],
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
}

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_QUOTED = re.compile(r'(?<![^,;|\t\r\n])"(?:[^"]++|"")*+"(?![^,;|\t\r\n])')
_LONG_ROW = re.compile(rf'(?:[^"\r\n]++|{_QUOTED.pattern}|")*+')
_CONTENT = re.compile(r"""[^\s,;|"']|^""$""")  # A lone "" is how pandas writes a missing value.
_COMMENT = re.compile(
    r"""\s*"?(?:
        \#(?![^\sa-z,;]+[A-Z!?](?![^\s,;|"]) | \#+"?[,;\t]\s*"?-?\d)  # no #N/A or #### in a cell
        | % | // | [-=:|]{3}[-=:|\s]*$
    )""",
    re.VERBOSE,
)
_MATRIX_NAME = re.compile(r"\s*[A-Za-z]\w* =\s*")  # as MATLAB prints it
_DATE = r"\s*\d+([-./])\d+\1\d+[\s,;]*$"
_NUMBERS = re.compile(rf"""(?!{_DATE})(?=\D*\d)(?:[-−+\d.,;|/\s"']|(?<=[\d.])[eEdD])*+""")
_LABEL = re.compile(r'^\s*(?:"[^"]*"|[^,;|\t]+(?=[,;|\t])|\S+)')
_ONE_NUMBER = re.compile(r"\s*[-−+]?(?:\d*+[.,])?\d++(?:[eE][-+]?\d+)?\s*")
_THOUSANDS = re.compile(r"[-−+]?[1-9]\d{0,2}[.,]\d{3}")
_RESPELLED = str.maketrans(",−d_", ".-e?")

Lines = dict[int, str]
RowCell = tuple[int, str]  # A cell, after the number of its row.


@dataclass(frozen=True)
class _Layout:
    separator: str
    start: int  # the first row of data
    names: list[str]
    width: int
    positions: Sequence[int]  # of the columns that are read
    kinds: Sequence[str] = ()  # of the labels that start each row

    def entries(self, lines: Lines) -> list[RowCell]:
        """The cells to read, from rows that must have the layout."""
        rows, width = _split(lines, self.separator, trim=False), self.width
        labels = Counter(cells[0] for cells in rows.values())
        for row, cells in rows.items():
            if len(cells) < width or any(cells[width:]):  # The cells may have shifted.
                model = "the header" if self.names else f"row {self.start}"
                fault = f"expected {width} column(s), as in {model}, but found {len(cells)}"
                raise InputError(f"row {row}: {fault}")
            for cell, kind in zip(cells, self.kinds, strict=False):
                if label_kind(cell) != kind:
                    raise InputError(f"row {row}: expected {kind}, but found {excerpt(cell)}")
            # A word that starts many rows of a wider table is a setting, and no summary.
            is_label = 0 not in self.positions and labels[cells[0]] == 1
            for cell in filter(SUMMARY.fullmatch, cells[: len(self.kinds) or is_label]):
                raise InputError(f"row {row}: {excerpt(cell)} may be no data; remove or rename it")
        return [(row, cells[k]) for row, cells in rows.items() for k in self.positions]


def read_table(
    path: PathLike, in_cube: bool, header: bool | None, keep_texts: bool, choice: Choice | None
) -> NumberTable:
    """The file's numbers. `in_cube` says that they should be in [0, 1], which settles commas.

    The first block of rows sets the layout. Cells are held as text for one block at a time.
    """
    decoded = from_bytes(read_bytes(path, MAX_BYTES), **_DECODING).best()
    if decoded is None:
        raise InputError(f"{path}: the file is not text; save it as CSV in UTF-8")
    lines = _lines(text := str(decoded))
    first, rows, values = dict(islice(lines, _BLOCK_ROWS)), array("l"), array("d")
    marks: dict[str, RowCell] = {}
    texts: list[str] = []
    try:
        if not first:
            raise InputError("no row holds numbers")
        if choice is None:
            layout = _whole_layout(text, first, in_cube, header)
        else:
            layout = _chosen_layout(text, first, header, choice)
        lines = chain((item for item in first.items() if item[0] >= layout.start), lines)
        while block := dict(islice(lines, _BLOCK_ROWS)):
            rows.extend(block)
            entries = layout.entries(block)
            values.fromlist(_numbers(entries, marks))
            texts += (_spelled_plainly(cell) for _, cell in entries) if keep_texts else ()
            del entries  # before the next block is split
        _refuse_thousands(marks, "" if in_cube else ",." if ";" in first[layout.start] else ",")
    except InputError as error:
        mark = "," if str(error).startswith("row ") else ":"
        raise type(error)(f"{path}{mark} {error}") from None
    table = np.frombuffer(values).reshape(len(rows), -1)
    titles = tuple(layout.names[k] for k in layout.positions if layout.names)
    chosen = finders(layout.names, layout.positions) if choice else ()
    return NumberTable(path, table, rows, titles, texts, chosen, bool(choice and choice.output))


def _whole_layout(text: str, block: Lines, in_cube: bool, header: bool | None) -> _Layout:
    """Every column holds numbers, but for the rows' labels."""
    start = _first_row_of_numbers(block)
    above = {row: s for row, s in block.items() if row < start and not _MATRIX_NAME.fullmatch(s)}
    body = {row: line for row, line in block.items() if row >= start}
    separator = _separator(list(body.values())[:100])
    data = (line for row, line in _lines(text) if row >= start)
    top = above[max(above)] if above else body[start]
    bare = in_cube and not above
    if separator == "," and (bare or "," not in top) and _is_one_column(data, bare):
        separator = ";"
    cells = _split(body, separator)
    names = take_header(
        _split(above, separator),
        cells,
        _preamble(text, start),
        spaced=separator == " ",
        quoted=bool(re.fullmatch(r'"[^"]*"[^"]+', body[max(body)])),
        in_cube=in_cube,
        header=header,
    )
    start = _first_row(cells)
    kinds, width = label_kinds(names, cells), len(names or cells[start])
    return _Layout(separator, start, names, width, range(len(kinds), width), kinds)


def _chosen_layout(text: str, block: Lines, header: bool | None, choice: Choice) -> _Layout:
    """The columns that were not chosen may hold anything."""
    separator = _separator(list(block.values())[-20:])
    cells = _split(block, separator)
    comments = (line.lstrip(" \t#%/") for line in _preamble(text, min(block)))
    closed = [line for line in comments if line and line.count('"') % 2 == 0]
    names = take_names(
        cells, [*_split(dict(enumerate(closed)), separator).values()], header, choice
    )
    start = _first_row(cells)
    cells = _split({row: block[row] for row in cells}, separator, trim=False)
    width = len(names) or mode(map(len, cells.values()))
    return _Layout(separator, start, names, width, choice.positions(names, width))


def _first_row(data: Cells) -> int:
    if not data:
        raise InputError("no row of numbers follows the header")
    return min(data)


def _preamble(text: str, start: int) -> list[str]:
    return [match[1] for match in islice(_LINE.finditer(text), max(start - 20, 0), start - 1)]


def _separator(sample: list[str]) -> str:
    """The one that sets numbers apart. A comma may mark decimals, and a space be part of a text.

    A space stands for any blanks.
    """
    lines = [
        re.sub(r'"[^"]*"', lambda m: "0" if NUMERAL.fullmatch(m[0][1:-1]) else "a", line)
        for line in sample
        if re.search(r"\b\d", line)
    ]

    def numbers(separator: str) -> int:
        rows = (line.split(separator) for line in lines if separator in line.strip())
        return sum(bool(NUMERAL.fullmatch(cell.strip())) for cells in rows for cell in cells)

    for separator in ";|\t":
        if numbers(separator) and 2 * sum(separator in s.strip() for s in lines) >= len(lines):
            return separator
    if not numbers(" ") or all(", " in line for line in lines):
        return ","
    # Blanks also win over decimal commas, which would cut "0,5 0,25" into 0, "5 0" and 25.
    is_cut = all(re.search(r"\d,\d[-+\deE]* +[-−+]?\d+,\d", line) for line in lines[-2:])
    return " " if is_cut or numbers(" ") > numbers(",") else ","


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The rows that are neither empty nor comments, with their numbers."""
    end = 0  # of the last row that took several lines
    for row, match in enumerate(_LINE.finditer(text), 1):
        if match.start() >= end and _CONTENT.search(line := match[1]) and not _COMMENT.match(line):
            if line.count('"') % 2 and (whole := _long_row(text, match.start())):
                line, end = re.sub(r"[\r\n]+", " ", whole), match.start() + len(whole)
            yield row, line


def _long_row(text: str, start: int) -> str:
    """The row whose quoted cells hold line breaks, unless they could hide another row."""
    match = _LONG_ROW.match(text, start)
    assert match
    outside = _QUOTED.sub("", match[0])
    inside = "".join(cell for cell in _QUOTED.findall(match[0]) if "\n" in cell or "\r" in cell)
    fewer = [inside.count(mark) < outside.count(mark) for mark in ",;|\t" if mark in outside]
    return match[0] if fewer and all(fewer) else ""


def _first_row_of_numbers(block: Lines) -> int:
    """If no row holds numbers only, each may start with a label."""
    for labelled in (False, True):
        for row, line in block.items():
            if _NUMBERS.fullmatch(_LABEL.sub("", line) if labelled else line):
                return row
    raise InputError(
        f"no row holds numbers only, and row {max(block)} is {excerpt(block[max(block)])}; "
        f"save it as CSV, without units or columns of text, or {CHOOSE}"
    )


def _is_one_column(lines: Iterable[str], may_be_vertices: bool) -> bool:
    """Whether lines such as "0,25" are numbers with a decimal comma, and not pairs."""
    for line in lines:
        if not _ONE_NUMBER.fullmatch(line):
            return False
        may_be_vertices = may_be_vertices and bool(re.fullmatch(r"\s*[01],[01]\s*", line))
    return not may_be_vertices


def _split(lines: Lines, separator: str, trim: bool = True) -> Cells:
    """Each row's cells, without empty ones at its end if `trim`."""
    texts = (
        (" ".join(line.split()) for line in lines.values()) if separator == " " else lines.values()
    )
    reader, cells = csv.reader(texts, delimiter=separator, skipinitialspace=True), {}
    for count, row in enumerate(lines, 1):
        try:
            cells[row] = found = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise InputError(f"row {row}: {error}") from None
        if reader.line_num > count:
            raise InputError(f"row {row}: a quotation mark is not closed")
        while trim and len(found) > 1 and not found[-1]:
            found.pop()
    return cells


def _numbers(entries: list[RowCell], marks: dict[str, RowCell]) -> list[float]:
    """Also keeps in `marks` the clearest use so far of each decimal mark."""
    for mark in ",.":
        unsettled = mark not in marks or _grouped(marks[mark])
        if unsettled and (uses := [use for use in entries if mark in use[1]]):
            marks[mark] = min(uses, key=_grouped)
    try:
        return [float(cell.replace(",", ".").replace("_", "?")) for _, cell in entries]
    except ValueError:
        return [_number(row, cell) for row, cell in entries]


def _refuse_thousands(marks: dict[str, RowCell], doubted: str) -> None:
    """A file has one decimal mark. One that is `doubted` needs a number that shows it to be so."""
    for mark, use in sorted(marks.items(), key=lambda item: not _grouped(item[1])):
        if len(marks) > 1 or (mark in doubted and _grouped(use)):
            raise InputError(
                f"row {use[0]}: the {mark!r} in {excerpt(use[1])} may mark decimals or "
                "thousands; use a decimal point throughout, and no mark for thousands"
            )


def _grouped(use: RowCell) -> bool:
    return bool(_THOUSANDS.fullmatch(use[1]))


def _spelled_plainly(cell: str) -> str:
    return cell.strip("'").lower().translate(_RESPELLED)


def _number(row: int, cell: str) -> float:
    """Also reads 1/3, a typeset minus sign and Fortran's 1.5D-3, but not Python's 1_000."""
    text = _spelled_plainly(cell)
    numerator, slash, denominator = text.partition("/")
    try:
        return int(numerator) / int(denominator) if slash else float(text)
    except (ValueError, ArithmeticError):
        fault = f"{excerpt(cell)} is not a number" if text else "a value is missing"
        raise InputError(f"row {row}: {fault}") from None
