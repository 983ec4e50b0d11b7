"""Reading the sides of a link. What is no scalar formula becomes a quantity with a plain range."""

import re
from dataclasses import dataclass, field, replace

from boundcalc.language.latex_input.arithmetic import Cursor, RowReader
from boundcalc.language.latex_input.layout import (
    RELATION_SIGNS,
    Row,
    TexItem,
    descendants,
    layout,
    layout_of_spelling,
    written,
)
from boundcalc.language.latex_input.names import letter_name
from boundcalc.language.latex_input.reader import check_words
from boundcalc.language.latex_input.tokens import RefusalError
from boundcalc.language.latex_input.vocabulary import Vocabulary
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, name, subtrees

AN_ORDER = "an approximation or an order"

_TO_END_OF_SIDE = re.compile(r"\\(sup|inf|max|min|lim|limsup|liminf|arg)|arg ?m(in|ax)")
_TO_END_OF_TERM = re.compile(r"\\(sum|prod|i*nt|oint|nabla|partial|det|dim|Pr|mathbb|log|ln|exp)")
_DERIVATIVE = re.compile(r"\\frac\{(\\partial|(d|\\mathrm\{d\})(\^\{.\})?\}\{(d|\\mathrm\{d\}))")
_TRANSPOSE = re.compile(r"-?(\\top|\\intercal|\\dagger|T|\\mathrm\{T\})")
_PROBABILITY = re.compile(r"\\mathb[bf]\{(P|1)\}|\\Pr|\\mathrm\{(P|Pr|Prob)\}")
_PLAIN_PROBABILITY = re.compile(r"P|\\mathcal\{P\}")  # only of a comparison
_MEASURED = re.compile(r"d|\\mathrm\{d\}")  # P(dx)
_EXPECTATION = re.compile(r"\\(mathb[bf]|mathrm)\{E\}")
_ARRAY = re.compile(r"\\(mathbf|vec|nabla|begin)")
_ORDER = re.compile(r"(\\[a-z]+\{)*(O|o|\\Omega|\\Theta|poly\w*)\}*(_\{[^()]*\})?[(\[]")


def _is_transposed(item: TexItem) -> bool:
    return bool(item.sup and _TRANSPOSE.fullmatch(written(*item.sup)))


def _is_size(row: Row) -> bool:
    """Whether it is a norm, an absolute value or a square."""
    return len(row) == 1 and (row[0].text in ("| |", r"\| \|") or written(*row[0].sup) == "2")


def _range(key: str, row: Row) -> Symbol:
    if len(row) == 1 and row[0].text in ("| |", r"\| \|") and not row[0].sup:
        return Symbol(key, lower=0)
    if len(row) == 2 and row[1].kind == "fence" and not (row[0].sup or row[1].sup):
        head, inside = written(row[0].bare), row[1].rows[0]
        is_event = any(item.sign in RELATION_SIGNS for item in inside)
        if (_PROBABILITY.fullmatch(head) and not _MEASURED.match(written(*inside))) or (
            _PLAIN_PROBABILITY.fullmatch(head) and is_event
        ):
            return Symbol(key, lower=0, upper=1)
        if head == r"\mathrm{Var}" or (_EXPECTATION.fullmatch(head) and _is_size(inside)):
            return Symbol(key, lower=0)
    return Symbol(key)


@dataclass
class Quantities:
    """Those of one paper. Two are the same only if they are written alike."""

    symbols: dict[str, Symbol] = field(default_factory=dict)  # each with its `latex`
    functions: set[str] = field(default_factory=set)  # letters that were seen applied
    arrays: set[str] = field(default_factory=set)  # letters of vectors and matrices
    no_numbers: set[str] = field(default_factory=set)  # letters of sets, projections and so on
    _keys: dict[str, str] = field(default_factory=dict)

    def name(self, latex: str) -> str:
        key = self._keys.setdefault(latex, f"Q_opaque{len(self._keys) + 1}")
        row = layout_of_spelling(latex)
        if key not in self.symbols:
            self.symbols[key] = replace(_range(key, row), latex=latex)
        if len(row) == 2 and row[1].text == "( )" and (letter := letter_name(row[0])):
            self.functions.add(letter)
        return key

    def read(self, *sides: str) -> list[Node]:
        """Raises `RefusalError` or `InputError`."""
        rows = [layout(side) for side in sides]
        whole = tuple(item for row in rows for item in (*row, TexItem("symbol", "=")))
        check_words(whole, ())
        for item, _ in descendants(whole):
            if _is_transposed(item) and (letter := letter_name(item.bare)):
                self.arrays.add(letter.partition("_")[0])
        reader = _LenientReader(Vocabulary(whole, {}, frozenset(), self.name), self)
        return [reader.value(row, 0) for row in rows]

    def forget_sorts(self) -> None:
        self.functions, self.arrays, self.no_numbers = set(), set(), set()

    def obstacle(self, test: Node) -> str:
        """Why a link is no claim about numbers, if it is not."""
        if any(_ORDER.match(self.symbols[key].latex) for key in test.names & self.symbols.keys()):
            return AN_ORDER
        if self._multiplies_arrays(test):
            return "it multiplies vectors or matrices"
        sized = {node.args[0] for node in subtrees(test) if node.op == "abs"}
        is_alien = any(name(key) not in sized for key in test.names & self.no_numbers)
        return "a letter in it is no number" if is_alien else ""

    def _is_array(self, key: str) -> bool:
        if key not in self.symbols:
            return key.partition("_")[0] in self.arrays
        row = layout_of_spelling(latex := self.symbols[key].latex)
        is_scalar = self.symbols[key].lower is not None
        return not is_scalar and bool(_ARRAY.match(latex) or (row and _is_transposed(row[-1])))

    def _multiplies_arrays(self, tree: Node) -> bool:
        """Whether more is done to vectors or matrices than adding and scaling them."""
        arrays = set(filter(self._is_array, tree.names))
        # Nobody writes (A + c)^{-1} and (B + c)^{-1} side by side for numbers.
        inverted = [
            n.args[0]
            for n in subtrees(tree)
            if n.op == "pow" and n.args[1].op != "number" and not n.args[1].names
        ]
        capitals = {
            k for base in inverted if base.op == "add" for k in base.names if k[0].isupper()
        }
        arrays |= capitals if len(capitals - self.symbols.keys()) > 1 or "I" in capitals else set()
        for node in subtrees(tree):  # V D V^{-1}, and I - tA
            if node.op == "mul":
                bases = {arg.args[0] for arg in node.args if arg.op == "pow"} & {*inverted}
                arrays |= {
                    b.value for b in bases & {*node.args} if b.op == "name" and b.value[0].isupper()
                }
            has_identity = node.op == "add" and name("I") in node.args
            if has_identity and sum(k[0].isupper() for k in node.names - self.symbols.keys()) > 1:
                return True
        arrays |= {"I"} if arrays else set()
        for node in subtrees(tree)[:-1]:
            has = [not arrays.isdisjoint(arg.names) for arg in node.args]
            is_more = sum(has) > 1 if node.op == "mul" else any(has[node.op == "div" :])
            if is_more and node.op not in ("add", "neg"):
                return True
        return False


def _no_cases(row: Row, place: int) -> Node:
    raise RefusalError(place, "cases are not read here")


class _LenientReader(RowReader):
    """An operator that is not read becomes one quantity with all that it may reach."""

    def __init__(self, vocabulary: Vocabulary, quantities: Quantities) -> None:
        super().__init__(vocabulary, _no_cases)
        self._quantities = quantities

    def _is_applied(self, letter: TexItem, bracket: TexItem) -> bool:
        was_applied = letter_name(letter) in self._quantities.functions
        if was_applied and not self._vocabulary.is_number(letter):
            return True
        return super()._is_applied(letter, bracket)

    def _factor(self, cursor: Cursor) -> Node:
        start, item = cursor.at, cursor.peek() or cursor.take()
        is_derivative = item.text == r"\frac" and _DERIVATIVE.match(written(item))
        try:
            if is_derivative:
                raise RefusalError(item.place, "a derivative is not read")
            return super()._factor(cursor)
        except RefusalError as refusal:
            cursor.at = start + 1
            is_operator = item.kind == "word" or _TO_END_OF_TERM.fullmatch(item.text)
            if _TO_END_OF_SIDE.fullmatch(item.text):
                cursor.at = len(cursor.row)
            elif is_operator or is_derivative or _is_transposed(item):
                while cursor.peek() and cursor.sign not in ("+", "-"):
                    cursor.take()
            elif item.kind == "symbol":
                raise
            return self._vocabulary.opaque(cursor.row[start : cursor.at], refusal)
