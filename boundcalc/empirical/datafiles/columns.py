"""What the names in a header say: which columns hold coordinates, values or the rows' labels."""

import re
import unicodedata
from collections.abc import Sequence

NUMERAL = re.compile(r"'?[-−+]?[.,]?\d[-+\d.,/eEdD]*")
INDEX = re.compile(r"|#|i|id|idx|index|no\.?|name|rank|row|unnamed: 0(?:\.\d)?")
SUMMARY = re.compile(r"(?i)(?:grand )?(?:totals?|sum|mean|average|avg|median|std|min|max|count):?")
CHOOSE = "choose the columns with --columns, as in a,b:y"
_COORDINATE = re.compile(r"(?:x|coord(?:inate)?|dim(?:ension)?|feature|input)[\W_]*\d+\W*")
_VALUE = re.compile(
    r"(?:function |observed |measured )?(?:val(?:ue)?|output|response|result|target)s?"
    r"|f|f_?x|observations?|measurements?"
)
_NUMBERED = re.compile(r"(?:col(?:umn)?|var(?:iable)?|unnamed)\W*\d+")
_UNIT = re.compile(r"(?<=\w)\s*[\[(](?!\d+[])]).*[])]$")
# A number that is not part of a word, a mark for a missing value, or no letter at all.
_LIKE_DATA = re.compile(r"(?<![\w^{])(?<!\w[\[(])\d|^(?:nan|inf|infinity|n/?a|null|none|#.+|\W+)$")


def plain(cell: str) -> str:
    """The name in lower case, without a unit or arguments: "f" for "F(x, y)"."""
    return _UNIT.sub("", unicodedata.normalize("NFKC", cell.strip(" \t'$,;")[:200]).lower())


def is_name(name: str) -> bool:
    """Whether the cell cannot be a damaged or missing number."""
    known = any(pattern.fullmatch(name) for pattern in (INDEX, _COORDINATE, _NUMBERED))
    return known or not (_LIKE_DATA.search(name) or name.isnumeric())


def are_familiar(names: Sequence[str]) -> bool:
    """Whether these are a header's names beyond doubt, and not the words of a title."""
    return any(name in ("x", "value") or _COORDINATE.fullmatch(name) for name in names)


def may_be_title(words: Sequence[str]) -> bool:
    """Whether words between spaces may be prose, as "Output data" is and "a b value" is not."""
    if len(words) < 2 or any(map(_COORDINATE.fullmatch, words)):
        return False
    others = [word for word in words if not (_VALUE.fullmatch(word) or INDEX.fullmatch(word))]
    return not others or any(len(word) > 1 and not word[-1].isdigit() for word in others)


def value_columns(names: Sequence[str]) -> list[int]:
    """y is a value beside x1 and x2, but not beside x. f is none in a, b, c, d, e, f."""
    numbered = any(map(_COORDINATE.fullmatch, names))
    return [
        k
        for k, name in enumerate(names)
        if (name == "y" and numbered) or (_VALUE.fullmatch(name) and "e" not in names[k - 1 : k])
    ]


def foreign_names(names: Sequence[str]) -> list[str]:
    """The names that stand among those of coordinates, and are not of their kind."""
    if any(map(_COORDINATE.fullmatch, names)):
        return [name for name in names if not re.search(r"\d\W*$", name)]
    return [name for name in names if len(name) > 1] if {"x", "y", "z"} & {*names} else []


def cannot_be_value(names: Sequence[str], column: int) -> bool:
    """R names a lone column x, whatever it holds."""
    name = names[column]
    is_index = name and INDEX.fullmatch(name)
    return bool(is_index or _COORDINATE.fullmatch(name)) or (name == "x" and len(names) > 1)


def coordinate_order(names: Sequence[str]) -> list[int]:
    """x1 comes before x2, and x before y, wherever they stand."""
    ordered = all(re.fullmatch(r"x_?\d+|[xyz]", name) for name in names)
    return sorted(range(len(names)), key=lambda k: (len(names[k]), names[k]) if ordered else ())


def read_back(titles: Sequence[str]) -> bool:
    """Whether, as a header, they would give the same coordinates again with no `--columns`."""
    names = [*map(plain, titles)]
    return (
        all(re.fullmatch(r'[^\W\d_][^"]*', title) and title.isprintable() for title in titles)
        and all(is_name(name) and not INDEX.fullmatch(name) for name in names)
        and not (value_columns(names) or foreign_names(names))
        and coordinate_order(names) == [*range(len(names))]
    )
