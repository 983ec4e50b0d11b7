"""Reading a LaTeX formula as a tree. What could be read in two ways is refused."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from boundcalc.errors import InputError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.grammar import MAX_LENGTH
from boundcalc.language.latex import RELATIONS
from boundcalc.language.latex_input.arithmetic import RowReader
from boundcalc.language.latex_input.layout import (
    RELATION_SIGNS,
    Row,
    TexItem,
    layout,
    split,
    written,
)
from boundcalc.language.latex_input.macros import NO_MACROS, Macros
from boundcalc.language.latex_input.names import letter_name
from boundcalc.language.latex_input.tokens import RefusalError, ambiguity
from boundcalc.language.latex_input.vocabulary import Opaque, Vocabulary
from boundcalc.language.letters import GREEK
from boundcalc.language.tree import (
    ORDER_RELATIONS,
    TRUTH_OPS,
    Node,
    call,
    difference,
    joined,
    substitute,
)

_OPS = {sign: op for op, sign in RELATIONS.items()}
_ORDERS = {"O": "lesssim", "O_cal": "lesssim", "Omega": "gtrsim", "Theta": "asymp"}
_ORDER_SIGNS = {"lesssim": ("le", "lt"), "gtrsim": ("ge", "gt"), "asymp": ()}
_WORDS = {*FUNCTIONS, *GREEK, "ln", "sum", "frac", "Var", "Cov", "sup", "inf", "det", "dim", "Pr"}


def _is_comparison(row: Row) -> bool:
    if len(row) == 1 and row[0].text in ("( )", "{") and row[0] == row[0].bare:
        return _is_comparison(row[0].rows[0])
    logic = split(row, "and", "or", "not", r"\land", r"\lor")
    return len(logic) > 1 or any(item.sign in RELATION_SIGNS for item in row)


def _order(side: Row) -> str:
    """The relation that a side such as g + O(h) stands for."""
    if len(side) < 2 or side[-1].text != "( )" or side[-1] != side[-1].bare:
        return ""
    is_term = len(side) == 2 or side[-3].sign == "+"
    key = side[-2].text if side[-2].kind == "word" else letter_name(side[-2])
    return _ORDERS.get(key or "", "") if is_term and side[-2] == side[-2].bare else ""


def check_words(row: Row, known: Iterable[str]) -> None:
    """TeX sets log as the product of three letters, which nobody means."""
    letters = "".join(
        " " * bool(item.gap or item.is_braced)
        + (item.text if item.kind == "symbol" and len(item.text) == 1 else " ")
        + " " * bool(item.sub or item.sup)
        for item in row
    )
    for run in re.findall("[A-Za-z]{2,}", letters):
        is_word = re.fullmatch(r"(?=.*[aeiou])[A-Za-z][a-z]{3,}", run) and [*run] != sorted(run)
        if is_word or run in known or (run in _WORDS and run not in ("xi", "abs")):
            starts = (at for at in range(len(row)) if written(*row[at : at + 30]).startswith(run))
            place = row[next(starts, 0)].place
            cure = rf"\{run} or \mathrm" if run in _WORDS else rf"\mathrm{{{run}}}"
            raise ambiguity(place, run, r" \cdot ".join(run), f"a word (write {cure})")
    for item in row:
        for inner in (*item.rows, item.sup) if not letter_name(item.bare) else (item.sup,):
            check_words(inner, known)


class _StatementReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._value = RowReader(vocabulary, self._test).value

    def whole(self, row: Row) -> Node:
        """With the abbreviations that follow a `where` written out."""
        row, *notes = split(row, "where")
        parts = [part for note in notes for part in split(note, ",", "and") if part]
        row = row[:-1] if notes and row and row[-1].sign == "," else row
        tree = self._test(row, 0) if _is_comparison(row) else self._value(row, 0)
        definitions = [self._test(part, 0) for part in parts]
        for part, definition in zip(parts, definitions, strict=True):
            is_named = definition.op == "eq" and definition.args[0].op == "name"
            if not is_named or not definition.args[0].names.isdisjoint(definition.args[1].names):
                raise RefusalError(part[0].place, "only letter = value can follow where")
        values = {definition.args[0].value: definition.args[1] for definition in definitions}
        for _ in values:
            tree = substitute(tree, values)
        if len(values) < len(parts) or not tree.names.isdisjoint(values):
            raise RefusalError(parts[0][0].place, "these letters are defined twice or in a circle")
        return tree

    def _test(self, row: Row, place: int) -> Node:
        place = row[0].place if row else place
        row = row[:-1] if row and row[-1].sign == "," else row
        for op in ("or", "and"):
            if len(parts := split(row, op, rf"\l{op}")) > 1:
                return call(op, *(self._test(part, place) for part in parts))
        if row and row[0] == TexItem("word", "not"):
            return call("not", self._test(row[1:], place))
        if not _is_comparison(row):
            raise RefusalError(place, "a comparison is needed here")
        if len(row) == 1 and row[0].rows:
            return self._test(row[0].rows[0], place)
        *listed, row = split(row, ",")
        signs = [item for item in row if item.sign in RELATION_SIGNS]
        sides = split(row, *RELATION_SIGNS)
        if listed:  # a, b > 0
            is_list = all(len(part) == 1 and letter_name(part[0]) for part in (*listed, sides[0]))
            if not is_list or len(signs) != 1:
                readings = r"\text{ and }", "that a condition follows, to be assumed"
                raise ambiguity(row[0].place if row else place, "a comma", *readings)
            return call("and", *(self._link(a, signs[0], sides[1]) for a in (*listed, sides[0])))
        if not signs:
            raise RefusalError(place, "a comparison is needed here")
        links = zip(signs, pairwise(sides), strict=True)
        return joined("and", [self._link(left, sign, right) for sign, (left, right) in links])

    def _link(self, left: Row, sign: TexItem, right: Row) -> Node:
        op, order, first = _OPS[sign.text], _order(right), self._value(left, sign.place)
        if not order:
            return call(op, first, self._value(right, sign.place))
        if op not in ("eq", order, *_ORDER_SIGNS[order]):
            raise RefusalError(sign.place, f"{sign.text} {written(right[-2])}(...) has no meaning")
        if right[:-3]:
            first = difference(first, self._value(right[:-3], sign.place))
            # f = g + O(h) bounds the size of f - g, where f <= g + O(h) bounds it from above.
            first = call("abs", first) if op == "eq" and order == "lesssim" else first
        return call(order, first, self._value(right[-1].rows[0], sign.place))


def read_tree(
    text: str,
    macros: Macros = NO_MACROS,
    spelled: Mapping[str, str] = {},
    *,
    test: bool | None = False,
    reserved: Iterable[str] = (),
    opaque: Opaque | None = None,
) -> Node:
    r"""The tree of a number; with `test`, of a comparison; with `test=None`, of either.

    `spelled` has the known names, each with its LaTeX or with none. A letter that would get a
    `reserved` name without being spelt so gets the suffix _own. `opaque` is asked to name what is
    no closed formula, such as \|x\|_2 or f(x), which is otherwise refused.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"the expression is longer than the limit of {MAX_LENGTH:,} characters")
    # Not quoted as other text is, which would double every backslash.
    shown = " ".join(text.split())
    shown = shown if len(shown) <= 60 else f"{shown[:57]}..."
    try:
        row = layout(text, macros)
        check_words(row, spelled)
        tree = _StatementReader(Vocabulary(row, spelled, frozenset(reserved), opaque)).whole(row)
    except RefusalError as refusal:
        line, column = text.count("\n", 0, refusal.place), text.rfind("\n", 0, refusal.place)
        where = f"line {line + 1}, " * bool(line) + f"column {max(1, refusal.place - column)}"
        problem = f" at {where}: {refusal}"
    except RecursionError:
        problem = ": it is nested too deeply"
    else:
        is_test = tree.op in TRUTH_OPS or tree.op in ORDER_RELATIONS
        if test is None or test == is_test:
            return tree
        problem = f": it is not {'a comparison, such as d >= 2' if test else 'a number'}"
    message = f"cannot read '{shown}'{problem}"
    raise InputError("".join(c if c.isprintable() else ascii(c)[1:-1] for c in message))
