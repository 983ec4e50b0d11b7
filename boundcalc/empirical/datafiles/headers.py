"""The rows above a table's numbers, and the labels beside them. None may hide any data."""

import re
from itertools import islice

from boundcalc.empirical.datafiles.columns import (
    INDEX,
    NUMERAL,
    are_familiar,
    foreign_names,
    is_name,
    may_be_title,
    plain,
    value_columns,
)
from boundcalc.errors import InputError, excerpt

Cells = dict[int, list[str]]  # By the number of their row.

_EMPTY, _WHOLE, _WORD = "an empty cell", "a row number", "a row name"


class HeaderInDoubt(InputError):
    """A row may be a header or data, and `header=` would settle it."""


def in_doubt(row: int, text: str, readings: str = "data or a header") -> HeaderInDoubt:
    fix = "give --header or --no-header (in Python, header=True or False)"
    return HeaderInDoubt(f"row {row}: {excerpt(text)} may be {readings}; {fix}")


def take_header(
    above: Cells,
    body: Cells,
    preamble: list[str],
    *,
    spaced: bool,
    quoted: bool,
    in_cube: bool,
    header: bool | None,
) -> list[str]:
    """The columns' names, if any. A header that consists of numbers is taken out of `body`.

    `preamble` is the text before the body, comments included. `quoted` is said of rows' labels.
    """
    start = min(body)
    names = _named(above, body, spaced, quoted, header) if above else []
    names = names or _commented(preamble, len(body[start]))
    if not names and _starts_with_header(body, in_cube, header, titled=bool(above)):
        names = over_labels(body.pop(start), body, quoted)
    return names


def label_kinds(names: list[str], body: Cells) -> list[str]:
    """What each of the first columns holds, as far as they are margins or labels."""
    kinds = []
    for k, column in enumerate([*zip(*body.values(), strict=False)][:-1]):
        kind, name = label_kind(column[0]), plain(names[k]) if k < len(names) else None
        # Repeated zeros and ones are coordinates, whatever their name.
        are_vertices = {*column} <= {"0", "1"} and len({*column}) < len(column)
        are_labels = name is not None and INDEX.fullmatch(name) and not are_vertices
        if not (not name and not any(column) if kind == _EMPTY else kind and are_labels):
            break
        kinds.append(kind)
    return kinds


def label_kind(cell: str) -> str:
    return _WHOLE if cell.isdigit() else _WORD if cell[:1].isalpha() else "" if cell else _EMPTY


def _named(above: Cells, body: Cells, spaced: bool, quoted: bool, header: bool | None) -> list[str]:
    """The names among the rows `above`. Only a title over them may hold a number, and not first."""
    widths = [len(cells) for cells in islice(body.values(), 2)]
    names = {row: over_labels([*map(plain, above[row])], body, quoted) for row in above}
    fitting = {row for row in above if len(names[row]) in widths}
    clean = {row for row in fitting if all(map(is_name, names[row]))}
    chosen = max(clean or above, key=lambda row: (row in clean and are_familiar(names[row]), row))
    if spaced and chosen in clean and not header and may_be_title(words := names[chosen]):
        if header is None and (value_columns(words) or foreign_names(words)):
            raise in_doubt(chosen, " ".join(above[chosen]), "a title or the columns' names")
        if header is False:
            fitting, names[chosen] = fitting - {chosen}, []
    for row, cells in above.items():
        doubts = [cell for cell in cells if not is_name(plain(cell))]
        if row < chosen and chosen in fitting:
            doubts = doubts if row in fitting and NUMERAL.fullmatch(cells[0]) else []
        elif row == chosen and header is not None:
            doubts = [] if header else cells if row in fitting else doubts
        if doubts:
            cell = min([*doubts, *cells], key=lambda cell: bool(NUMERAL.fullmatch(cell)))
            fixes = "correct it, or start it with # if it is a title"
            raise HeaderInDoubt(
                f"row {row}: {excerpt(cell)} is not a number, but the row may be data; "
                + (f"{fixes}, or give --header" if row == chosen else fixes)
            )
    if chosen in fitting:
        return over_labels(above[chosen], body, quoted)
    if len(names[chosen]) > 1 and (not spaced or are_familiar(names[chosen])):
        raise InputError(
            f"row {chosen}: {len(names[chosen])} names stand over {widths[0]} column(s) "
            "of numbers; give each column a name and values, or start a title with #"
        )
    return []


def _commented(preamble: list[str], width: int) -> list[str]:
    """Names in a comment, as numpy writes them, or with a separator of their own."""
    for line in reversed(preamble):
        text = re.sub(r'^\s*[#%/]+(?:\s*\w+:)?|(?<=\w)\s?\([^()]*\)|"', "", line[:10_000])
        cells, words = ([*map(plain, part)] for part in (re.split(r"[,;|\t]", text), text.split()))
        for names in cells, [] if may_be_title(words) else words:
            are_words = len(names) > 1 and all(map(str.isidentifier, names))
            if len(names) == width and (are_words or are_familiar(names)):
                return names
    return []


def _starts_with_header(body: Cells, in_cube: bool, header: bool | None, titled: bool) -> bool:
    """Whether the first row of numbers is a header. pandas names columns 0, 1, 2, …"""
    (row, first), *others = islice(body.items(), 2)
    names = [cell for cell in first if cell]
    is_range = names == [str(k) for k in range(len(names))]
    if not (is_range or _stands_out(names, body, in_cube)):
        return bool(header) and not titled
    if header is not None or not others:
        return bool(header)
    # No point has a coordinate 2, and a column of labels has no name.
    is_long = len(names) > (2 if in_cube else 3)
    if is_range and (is_long or len(names) < sum(map(bool, others[0][1]))):
        return True
    raise in_doubt(row, ",".join(names), "data or a header, as pandas writes one")


def _stands_out(first: list[str], body: Cells, in_cube: bool) -> bool:
    """Whether the first row alone has bare integers, as pandas' 0,1,0 over joined tables has.

    Designs often start at the origin, and lists of eigenvalues at 1, so those are data.
    """
    is_usual = {*first} == {"0"} if in_cube else len(first) == 1
    later = (cell for cells in islice(body.values(), 1, None) for cell in cells)
    return all(map(str.isdigit, first)) and not (is_usual or any(map(str.isdigit, later)))


def over_labels(names: list[str], body: Cells, quoted: bool = False) -> list[str]:
    """R writes no name over its rows' labels, which are quoted, or words, or count the rows."""
    rows = list(islice(body.values(), 3))
    labels = [row[0] for row in rows]
    counted = labels in (["1", "2"], ["1", "2", "3"], ["0", "1", "2"])
    counted &= not all(re.fullmatch(r"\d{3}(?:\.\d*)?", row[-1]) for row in rows)  # or is 1,200.5
    labelled = quoted or counted or {*map(label_kind, labels)} == {_WORD}
    return ["", *names] if rows and labelled and 0 < len(names) == len(rows[0]) - 1 else names
