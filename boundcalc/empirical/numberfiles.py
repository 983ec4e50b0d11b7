"""Tables of numbers in text files, as spreadsheets, scripts and people write them.

The separator is the one that the rows of numbers use. Lines above them are titles and a header,
unless they look like damaged data. Where two readings remain, the file is refused.
"""

import csv
import re
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from boundcalc.empirical.cube import Array
from boundcalc.errors import InputError, excerpt
from boundcalc.files import PathLike, read_text

MAX_BYTES = 256 * 2**20

_CONTENT = re.compile(r"""[^\s,;|"']""")
_COMMENT = re.compile(r'\s*"?(?:#(?![A-Z/0]+[!?]|N/A)|%|//)')  # A spreadsheet's #N/A is no comment.
_NUMBERS_ONLY = re.compile(r"""(?=\D*\d)[-−+\d.,;|/\s"'eEdD]*""")
_DECIMAL_COMMA = re.compile(r"\s*-?\d+(?:,\d+)?(?:[eE][-+]?\d+)?\s*")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_LIKE_DATA = re.compile(
    r"[-+]?(?:\d+(?:e[-+]?\d+)?%?|\S{0,2}[.,．]\d\S*|\d+/\d+|nan|inf(?:inity)?)"
    r"|n/?a|null|none|#\S+[a!?]",
    re.IGNORECASE,
)
_INDEX_NAMES = ("", "id", "index", "row", "unnamed: 0")


@dataclass(frozen=True)
class Table:
    """`rows[i]` is the row of the file, counting from 1, that holds `values[i]`."""

    path: PathLike
    values: Array
    rows: list[int] | range

    def row_name(self, i: int) -> str:
        return f"{self.path}, row {self.rows[i]}"


def read_table(path: PathLike, *, in_cube: bool) -> Table:
    """The file's numbers. `in_cube` says that they should be in [0, 1], which settles commas."""
    lines = {
        row: line
        for row, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1)
        if _CONTENT.search(line) and not _COMMENT.match(line)
    }
    numeric = (row for row, line in lines.items() if _starts_data(line))
    sample = list(islice(numeric, 100))
    if not sample:
        last = f"; row {max(lines)} is {excerpt(lines[max(lines)])}" if lines else ""
        raise InputError(f"{path}: no row holds numbers only{last}")
    above = {row: lines.pop(row) for row in range(sample[0]) if row in lines}
    last_above = above[max(above)] if above else None
    separator = _separator([lines[row] for row in sample])
    if separator == "," and _is_one_column(list(lines.values()), last_above, in_cube):
        separator = ";"
    rows, cells = list(lines), _split(path, lines, separator)
    titles = _split(path, above, separator)
    for row, title in zip(above, titles, strict=True):
        _refuse_damaged_data(f"{path}, row {row}", title, len(cells[0]))
    if len(titles) > 1 and len(titles[-1]) == 1 == len(cells[0]):
        _refuse_annotated_number(f"{path}, row {max(above)}", titles[-1][0])
    header = [name.strip().lower() for name in titles[-1]] if titles else []
    if not header and _is_numbered_header(f"{path}, row {rows[0]}", cells):
        header, rows, cells = cells[0], rows[1:], cells[1:]
    cells = _rectangle(path, rows, cells, header)
    return Table(path, _numbers(path, rows, cells, in_cube), rows)


def _starts_data(line: str) -> bool:
    """Numbers only, and not a header such as "e1,e2"."""
    return bool(_NUMBERS_ONLY.fullmatch(line)) and not re.search(r"(?<![\d.])[eEdD]", line)


def _separator(sample: list[str]) -> str:
    """The comma comes last, since it may be a decimal mark. A space stands for any blanks."""
    text = "\n".join(line.strip() for line in sample)
    if ";" in text or "|" in text:
        return ";" if ";" in text else "|"
    if re.search(r'[\d."][^\S\n\t]+[-−+\d."]', text):
        return " "
    return "\t" if re.search(r'[\d."] *\t', text) else ","


def _is_one_column(lines: list[str], header: str | None, in_cube: bool) -> bool:
    """Whether lines such as "0,25" are numbers with a decimal comma, and not pairs."""
    if not all(map(_DECIMAL_COMMA.fullmatch, lines)) or "," in (header or ""):
        return False
    if not in_cube:
        return header is not None
    return not all(re.fullmatch(r"\s*[01],[01]\s*", line) for line in lines)


def _split(path: PathLike, lines: dict[int, str], separator: str) -> list[list[str]]:
    texts = list(lines.values())
    if separator == " ":
        return [line.replace('"', " ").split() for line in texts]
    try:
        cells = list(csv.reader(texts, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None
    if len(cells) < len(texts):
        row = next(row for row, line in lines.items() if line.count('"') % 2)
        raise InputError(f"{path}, row {row}: a quotation mark is not closed")
    return cells


def _refuse_damaged_data(where: str, title: list[str], width: int) -> None:
    """A first row with a typing error must not be passed over as a header."""
    suspects = title if len(title) == width else title[:1]
    if any(_LIKE_DATA.fullmatch(cell.strip()) for cell in suspects):
        for cell in title:
            if not np.isfinite(_number(where, cell)):
                raise InputError(f"{where}: {excerpt(cell)} is not finite")


def _refuse_annotated_number(where: str, cell: str) -> None:
    """Under the name of a lone column, "about 0.5" is likelier to be data than a second title."""
    if re.search(r"\d[.,]\d", cell):
        _number(where, cell)


def _is_numbered_header(where: str, cells: list[list[str]]) -> bool:
    """Whether the first row is 0, 1, 2, …, as pandas names unnamed columns."""
    indexed = not cells[0][0]
    names = cells[0][indexed:]
    if len(cells) < 2 or names != [str(k) for k in range(len(names))]:
        return False
    others = [cell for row in cells[1:100] for cell in row[indexed:]]
    if any(cell.isdigit() for cell in others):
        return False
    if len(names) > 2 or (indexed and cells[1][0]):
        return True
    if max(map(len, others), default=0) > 15:
        raise InputError(
            f"{where}: {excerpt(','.join(names))} may be data or a header; "
            "name the columns, or write 0 as 0.0"
        )
    return False


def _rectangle(
    path: PathLike, rows: list[int], cells: list[list[str]], header: list[str]
) -> list[list[str]]:
    """The cells without empty margins and without a column that the header marks as an index."""
    written = len(cells[0])
    for row in cells:
        while len(row) > 1 and not row[-1].strip():
            row.pop()
    width = len(cells[0])
    if any(header[width:written]):
        raise InputError(f"{path}, row {rows[0]}: a value is missing")
    for number, row in zip(rows, cells, strict=True):
        if len(row) != width:
            raise InputError(
                f"{path}, row {number}: expected {width} values, as in row {rows[0]}, "
                f"but found {len(row)}"
            )
    margin = 0
    while margin < width - 1 and not any(row[margin].strip() for row in cells):
        margin += 1
    if len(header) >= width > margin + 1 and header[margin] in _INDEX_NAMES:
        labels = {row[margin].strip() for row in cells}
        margin += len(labels) == len(cells) and all(label.isdigit() for label in labels)
    return [row[margin:] for row in cells] if margin else cells


def _numbers(path: PathLike, rows: list[int], cells: list[list[str]], in_cube: bool) -> Array:
    flat = list(chain.from_iterable(cells))
    width = len(cells[0])
    commas = [i for i, cell in enumerate(flat) if "," in cell]
    if commas and not in_cube and all(_THOUSANDS.fullmatch(flat[i].strip()) for i in commas):
        raise InputError(
            f"{path}, row {rows[commas[0] // width]}: the comma in {excerpt(flat[commas[0]])} may "
            "mark decimals or thousands; use a decimal point, and no mark for thousands"
        )
    try:
        values = [float(cell.replace(",", ".")) for cell in flat]
    except ValueError:
        values = [_number(f"{path}, row {rows[i // width]}", cell) for i, cell in enumerate(flat)]
    return np.array(values).reshape(-1, width)


def _number(where: str, cell: str) -> float:
    """Also reads 1/3, a typeset minus sign and Fortran's 1.5D-3."""
    text = cell.strip().strip("'").lower().translate(str.maketrans(",−d", ".-e"))
    numerator, slash, denominator = text.partition("/")
    try:
        return int(numerator) / int(denominator) if slash else float(text)
    except (ValueError, ArithmeticError):
        fault = f"{excerpt(cell.strip())} is not a number" if text else "a value is missing"
        raise InputError(f"{where}: {fault}") from None
