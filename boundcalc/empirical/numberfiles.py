"""Tables of numbers in text files, as spreadsheets, scripts and people write them.

The separator is the one that the rows of numbers use. Lines above them are titles and a header,
unless they look like damaged data. Where two readings remain, the file is refused.
"""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from boundcalc.empirical.cube import Array
from boundcalc.errors import InputError, excerpt
from boundcalc.files import PathLike, read_text

MAX_BYTES = 256 * 2**20

_BLOCK_ROWS = 8192

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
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
    rows: Sequence[int]
    header: tuple[str, ...] = ()

    def row_name(self, i: int) -> str:
        return f"{self.path}, row {self.rows[i]}"


def read_table(path: PathLike, *, in_cube: bool) -> Table:
    """The file's numbers. `in_cube` says that they should be in [0, 1], which settles commas.

    The first block of rows sets the layout. Cells are held as text for one block at a time.
    """
    text = read_text(path, MAX_BYTES)
    lines = _lines(text)
    above, block = _titles_and_first_block(path, lines)
    separator = _separator(list(islice(filter(_starts_data, block.values()), 100)))
    data = (line for row, line in _lines(text) if row not in above)
    if separator == "," and _is_one_column(data, above[max(above)] if above else None, in_cube):
        separator = ";"
    rows, cells = list(block), _split(path, block, separator)
    header = _header(path, above, separator, len(cells[0]))
    if not header and _is_numbered_header(f"{path}, row {rows[0]}", cells):
        header, rows, cells = cells[0], rows[1:], cells[1:]
    body = _Body(path, rows[0], cells, header)
    body.add(rows, cells)
    while block := dict(islice(lines, _BLOCK_ROWS)):
        body.add(list(block), _split(path, block, separator))
    if body.doubt and not in_cube:
        raise InputError(body.doubt)
    return body.table()


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The rows that are neither empty nor comments, with their numbers."""
    for row, match in enumerate(_LINE.finditer(text), 1):
        if _CONTENT.search(line := match[1]) and not _COMMENT.match(line):
            yield row, line


def _titles_and_first_block(
    path: PathLike, lines: Iterator[tuple[int, str]]
) -> tuple[dict[int, str], dict[int, str]]:
    above: dict[int, str] = {}
    for row, line in islice(lines, _BLOCK_ROWS):
        if _starts_data(line):
            return above, {row: line, **dict(islice(lines, _BLOCK_ROWS))}
        above[row] = line
    last = f"; row {max(above)} is {excerpt(above[max(above)])}" if above else ""
    raise InputError(f"{path}: no row holds numbers only{last}")


def _header(path: PathLike, above: dict[int, str], separator: str, width: int) -> list[str]:
    titles = _split(path, above, separator)
    for row, title in zip(above, titles, strict=True):
        _refuse_damaged_data(f"{path}, row {row}", title, width)
    if len(titles) > 1 and len(titles[-1]) == 1 == width:
        _refuse_annotated_number(f"{path}, row {max(above)}", titles[-1][0])
    return [name.strip().lower() for name in titles[-1]] if titles else []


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


def _is_one_column(lines: Iterable[str], header: str | None, in_cube: bool) -> bool:
    """Whether lines such as "0,25" are numbers with a decimal comma, and not pairs."""
    if "," in (header or "") or (header is None and not in_cube):
        return False
    may_be_vertices = in_cube
    for line in lines:
        if not _DECIMAL_COMMA.fullmatch(line):
            return False
        may_be_vertices = may_be_vertices and bool(re.fullmatch(r"\s*[01],[01]\s*", line))
    return not may_be_vertices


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


class _Body:
    """The numbers read so far, without the empty margins that the first rows have."""

    def __init__(self, path: PathLike, row: int, cells: list[list[str]], header: list[str]) -> None:
        self._path, self._first_row = path, row
        written = len(cells[0])
        self._width = width = len(_without_empty_end(cells[0]))
        if any(header[width:written]):
            raise InputError(f"{path}, row {row}: a value is missing")
        self._margin = 0
        while self._margin < width - 1 and not self._filled(cells, self._margin):
            self._margin += 1
        self._header = header[self._margin : width] if len(header) >= width else []
        self._indexed = (
            len(self._header) > 1
            and self._header[0] in _INDEX_NAMES
            and all("".join(row[self._margin :][:1]).strip().isdigit() for row in cells)
        )
        self._rows, self._values = array("l"), array("d")
        self._has_decimal_comma = False
        self.doubt = ""  # Why the commas so far have two readings.

    @staticmethod
    def _filled(cells: list[list[str]], column: int) -> bool:
        return any(len(row) > column and row[column].strip() for row in cells)

    def add(self, rows: list[int], cells: list[list[str]]) -> None:
        margin, width = self._margin, self._width
        for number, row in zip(rows, cells, strict=True):
            spills = margin and "".join(row[:margin]).strip()
            if len(_without_empty_end(row)) != width or spills:
                raise InputError(
                    f"{self._path}, row {number}: expected {width - margin} values, as in row "
                    f"{self._first_row}, but found {len(row) - (0 if spills else margin)}"
                )
        flat = list(chain.from_iterable(row[margin:] for row in cells))

        def where(i: int) -> str:
            return f"{self._path}, row {rows[i // (width - margin)]}"

        for i in () if self._has_decimal_comma else (i for i, c in enumerate(flat) if "," in c):
            if not _THOUSANDS.fullmatch(flat[i].strip()):
                self._has_decimal_comma, self.doubt = True, ""
                break
            self.doubt = self.doubt or (
                f"{where(i)}: the comma in {excerpt(flat[i])} may mark decimals or thousands; "
                "use a decimal point, and no mark for thousands"
            )
        try:
            values = [float(cell.replace(",", ".")) for cell in flat]
        except ValueError:
            values = [_number(where(i), cell) for i, cell in enumerate(flat)]
        self._values.fromlist(values)
        self._rows.fromlist(rows)

    def table(self) -> Table:
        """A column that the header marks as an index is left out, if its labels are distinct."""
        values = np.frombuffer(self._values).reshape(len(self._rows), -1)
        skip = int(self._indexed and len(np.unique(values[:, 0])) == len(values))
        return Table(self._path, values[:, skip:], self._rows, tuple(self._header[skip:]))


def _without_empty_end(row: list[str]) -> list[str]:
    while len(row) > 1 and not row[-1].strip():
        row.pop()
    return row


def _number(where: str, cell: str) -> float:
    """Also reads 1/3, a typeset minus sign and Fortran's 1.5D-3."""
    text = cell.strip().strip("'").lower().translate(str.maketrans(",−d", ".-e"))
    numerator, slash, denominator = text.partition("/")
    try:
        return int(numerator) / int(denominator) if slash else float(text)
    except (ValueError, ArithmeticError):
        fault = f"{excerpt(cell.strip())} is not a number" if text else "a value is missing"
        raise InputError(f"{where}: {fault}") from None
