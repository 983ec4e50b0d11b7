"""The columns that a user chose, by name or by number, and where the rows under them begin."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from boundcalc.empirical.datafiles.columns import NUMERAL, plain
from boundcalc.empirical.datafiles.headers import Cells, in_doubt, over_labels
from boundcalc.errors import InputError, excerpt

Columns = str | Sequence[str | int]

# A damaged or missing number, which no unit is: 1/s is one.
_LIKE_VALUE = re.compile(r"(?i)[^\w(\[]*(?:(?!1/[a-z(])\d|(?:nan|inf|n/?a)$)")
_POSITION = re.compile(r"#?(\d{1,9})", re.ASCII)
_RANGE = re.compile(r"\.\.+|[-–]")


class NoSuchColumn(InputError):
    """A chosen column is not in the file."""


@dataclass(frozen=True)
class Choice:
    """Each entry is a name, a number from 1, or a range of either."""

    inputs: tuple[str, ...]
    output: tuple[str, ...] = ()

    @classmethod
    def of(cls, columns: "Columns | Choice") -> "Choice":
        """From "a,b,c", "a,b:y" or a list. A comma or colon within brackets is part of a name."""
        if isinstance(columns, Choice):
            return columns
        if isinstance(columns, str):
            sides = [_pieces(side, ",;") for side in _pieces(columns[:10_000], ":")]
        else:
            sides = [list(map(str, columns))] if hasattr(columns, "__iter__") else [[]]
        if len(sides) > 2 or not sides[0] or not all(map(all, sides)):
            raise InputError(f"--columns takes a,b,c or a,b:y or 2-4:6, not {excerpt(columns)}")
        return cls(*map(tuple, sides))

    def positions(self, names: Sequence[str], width: int) -> list[int]:
        """Of the inputs and then the output, counting from 0."""
        inputs, output = (
            [k for entry in side for k in _positions(entry, names, width)]
            for side in (self.inputs, self.output)
        )
        if len(output) > 1:
            raise InputError("--columns takes one output at a time, as in a,b:y")
        if len({*inputs, *output}) < len(inputs + output):
            raise InputError("--columns names a column twice")
        return inputs + output


def finders(names: Sequence[str], positions: Sequence[int]) -> tuple[str, ...]:
    """For each position its name, or #N where it has none that is a word."""
    words = [name if re.search(r"[^\W\d]", name) else "" for name in names]
    return tuple((words and words[k]) or f"#{k + 1}" for k in positions)


def _pieces(text: str, marks: str) -> list[str]:
    return [part.strip(" \"'") for part in re.split(rf"[{marks}](?![^(\[]*[)\]])", text)]


def _positions(entry: str, names: Sequence[str], width: int) -> Sequence[int]:
    if (k := _position(entry, names, width)) is not None:
        return [k]
    for mark in _RANGE.finditer(entry):
        ends = entry[: mark.start()].strip(), entry[mark.end() :].strip() or f"#{width}"
        first, last = (_position(end, names, width) if end else None for end in ends)
        if first is not None and last is not None:
            if first > last:
                raise InputError(f"the range {excerpt(entry)} of --columns runs backwards")
            return range(first, last + 1)
    known = ", ".join(map(excerpt, names[:12])) + ", ..." * (len(names) > 12)
    raise NoSuchColumn(
        f"no column is named {excerpt(entry)}; "
        + (f"the names are {known}" if names else "there is no header, so give numbers from 1")
    )


def _position(entry: str, names: Sequence[str], width: int) -> int | None:
    """A name counts as it is written, or else in any letter case, or else without its unit."""
    if number := _POSITION.fullmatch(entry):
        k = int(number[1]) - 1
        if entry in names and names.index(entry) != k:
            raise InputError(f"{entry} may be a column's name or its number; write #N for the Nth")
        if not 0 <= k < width:
            raise NoSuchColumn(f"there is no column {k + 1}: they count from 1 to {width}")
        return k
    for spelling in (str, str.casefold, plain):
        found = [k for k, name in enumerate(names) if spelling(name) in (entry, entry.casefold())]
        found = [k for k in found if names[k] == entry] or found
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {excerpt(entry)}; give the number")
        if found:
            return found[0]
    return None


def take_names(
    rows: Cells, comments: list[list[str]], header: bool | None, choice: Choice
) -> list[str]:
    """The columns' names, if any. Titles, names and units are taken out of `rows`.

    The data begin at the first row with a number in a chosen column, so none of those is hidden.
    """
    for row, cells in rows.items():
        if _names_all(cells, choice) and header is not False:
            for earlier, others in rows.items():
                numbers = sum(bool(NUMERAL.fullmatch(cell)) for cell in others)
                if earlier < row and len(others) == len(cells) and numbers > 1:
                    fault = "it may be data, but stands above the header"
                    raise InputError(f"row {earlier}: {fault}; move it, or start it with #")
            return _take_through(row, rows)
    usual = sorted(map(len, rows.values()))[len(rows) // 2]
    places: list[int] = []
    with suppress(InputError):
        places = choice.positions([], max(map(len, rows.values())))
    wide = [row for row, cells in rows.items() if len(cells) >= max(usual - 1, min(usual, 2))]
    for start, cells in rows.items():
        judged = cells if start in wide else [cells[k] for k in places if k < len(cells)]
        if any(map(NUMERAL.fullmatch, judged)):
            break
    else:
        raise InputError("no row holds numbers")
    above = [row for row in wide if row < start]
    if above and header is not False:
        has_units = len(above) > 1 and all(not cell or cell[0] in "[(-" for cell in rows[above[-1]])
        names = rows[above[-2 if has_units else -1]]
        _take_through(start - 1, rows)
        return over_labels(names, rows)
    first = [cell for cell in rows[start] if cell]
    if header is None and first == [str(k) for k in range(len(first))]:
        raise in_doubt(start, ",".join(first))
    if header:
        return _take_through(start, rows)
    _take_through(min([*above, start]) - 1, rows)
    return next((names for names in reversed(comments) if _names_all(names, choice)), [])


def _names_all(cells: list[str], choice: Choice) -> bool:
    """Whether the row holds every chosen name, of which there must be one."""
    entries = choice.inputs + choice.output
    named = [entry for entry in entries if not re.fullmatch(r"[-–.#\d\s]+", entry)]
    try:
        return bool(named) and all(_positions(entry, cells, len(cells)) for entry in named)
    except InputError as error:
        return not isinstance(error, NoSuchColumn)


def _take_through(last: int, rows: Cells) -> list[str]:
    """Drop the rows up to `last`. If that is a header, a row of units under it goes too."""
    names = rows.get(last, [])
    for row in [row for row in rows if row <= last]:
        del rows[row]
    if names and rows and not any(map(_LIKE_VALUE.match, rows[min(rows)])):
        del rows[min(rows)]
    return over_labels(names, rows)
