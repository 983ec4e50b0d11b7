"""Reading a formula. The text only ever becomes a tree: none of it is run."""

import unicodedata
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from importlib.util import cache_from_source
from itertools import accumulate
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from boundcalc.errors import InputError, excerpt, unknown
from boundcalc.language.functions import CONSTANTS, FUNCTIONS, SPELLINGS
from boundcalc.language.letters import TYPED_NAME, is_letter, plain_name
from boundcalc.language.text import to_text
from boundcalc.language.tree import (
    BINDER_NOTATION,
    BINDERS,
    COMPARISONS,
    MAX_DEPTH,
    ORDER_RELATIONS,
    TRUTH_OPS,
    Node,
    call,
    infinite_sign,
    joined,
    name,
    number,
    subtrees,
)
from boundcalc.language.typed_notation import IMPLIED, TIGHT, TypedNotation, ambiguous

MAX_LENGTH = 10_000
# 1e5000 is kept as a power, and never written out.
_MAX_WRITTEN_EXPONENT = 1000

_GRAMMAR = r"""
?start: both ("or" both)*                 -> either
?both: negation ("and" negation)*
?negation: "not" negation                 -> negate
         | comparison
?comparison: total ((RELATION | EQUAL) total)*
?total: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed)*
?signed: (PLUS | MINUS) signed            -> sign
       | power
?power: postfix (_POWER signed)?
?postfix: atom "!"                        -> factorial
        | atom SUPERSCRIPT                -> raised
        | ROOT atom                       -> root
        | atom
?atom: NUMBER                             -> literal
     | NAME                               -> word
     | NAME "(" argument ("," argument)* ")" -> application
     | "(" start ")"
     | _OPENING total _CLOSING            -> absolute
?argument: start
         | NAME EQUAL start               -> keyword
         | start ":" start                -> branch

RELATION.2: /<=|>=|==|!=|<~|>~|[<>≤≥⩽⩾≠≲≳≍]/
EQUAL: "="
BAR: "|"
ROOT: "√"
SUPERSCRIPT: /[⁺⁻]?[⁰¹²³⁴-⁹]+|ⁿ/
_POWER: /\^|\*\*/
TIMES: /[*·⋅×](?!\*)/
OVER: "/"
PLUS: "+"
MINUS: /[-−]/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /TYPED_NAME|∞/
%declare _OPENING _CLOSING
%ignore /\s+/
""".replace("TYPED_NAME", TYPED_NAME)

_RELATIONS = {sign: op for op, sign in (COMPARISONS | ORDER_RELATIONS).items()}
_RELATIONS |= {"≤": "le", "⩽": "le", "≥": "ge", "⩾": "ge", "≠": "ne", "=": "eq"}
_RELATIONS |= {"≲": "lesssim", "≳": "gtrsim"}
_LANDAU = {"O": "lesssim", "Omega": "gtrsim", "Theta": "asymp"}
_CLAIM_OPS = TRUTH_OPS | ORDER_RELATIONS.keys()
_ONLY_PROVE = "only prove takes a comparison up to a constant, such as A <~ B or A = O(B)"
_SHORTHANDS = {
    "log2": lambda x: _logarithm(x, number(2)),
    "log10": lambda x: _logarithm(x, number(10)),
    "cbrt": lambda x: call("pow", x, number(Fraction(1, 3))),
}


class _Keyword(NamedTuple):
    name: str
    value: Node


class _Branch(NamedTuple):
    test: Node
    value: Node


def _quantity(node: Node) -> Node:
    if node.op in ORDER_RELATIONS:
        raise InputError(_ONLY_PROVE)
    if node.op in TRUTH_OPS:
        raise InputError("a comparison stands where a number is needed")
    if node.op == "landau":
        word, inner = node.value, to_text(node.args[0])
        raise InputError(
            f"{word}(...) can only be the right side of a claim A = {word}(B); "
            f"a product is {excerpt(f'{word}*({inner})')}"
        )
    if infinite_sign(node):
        raise InputError("oo can only be the upper limit of a sum or product, or end an integral")
    return node


def _test(node: Node) -> Node:
    if node.op not in _CLAIM_OPS:
        raise InputError("a number stands where a comparison, such as d >= 2, is needed")
    return node


def without_orders(test: Node) -> Node:
    if any(node.op in ORDER_RELATIONS for node in subtrees(test)):
        raise InputError(_ONLY_PROVE)
    return test


def _arithmetic(op: str, *args: Node) -> Node:
    return call(op, *map(_quantity, args))


def _logarithm(x: Node, base: Node) -> Node:
    return call("div", _arithmetic("log", x), _arithmetic("log", base))


def _link(sign: str, left: Node, right: Node) -> Node:
    if right.op == "landau" and sign in ("=", "=="):
        return _arithmetic(_LANDAU[right.value], left, right.args[0])
    return _arithmetic(_RELATIONS[sign], left, right)


def _taking_in(factor: Node, other: Node) -> Node:
    """With `other` as a factor of the divisor, exponent or radicand at the end of `factor`."""
    *first, last = factor.args
    inner = _taking_in(last, other) if factor.op == "neg" else call("mul", last, other)
    return factor.with_args([*first, inner])


def _cases(arguments: list[Any]) -> Node:
    *branches, otherwise = arguments
    are_branches = all(isinstance(branch, _Branch) for branch in branches)
    if not (branches and isinstance(otherwise, Node) and are_branches):
        raise InputError("cases is written cases(test: value, ..., otherwise)")
    return call("cases", *(part for branch in branches for part in branch), _quantity(otherwise))


def _binder(op: str, arguments: list[Node]) -> Node:
    if len(arguments) != 4 or arguments[1].op != "name":
        raise InputError(f"{op} is written {op}({BINDER_NOTATION[op].arguments})")
    body, bound, first, last = arguments
    is_integral = op == "integral"
    first = first if is_integral and infinite_sign(first) else _quantity(first)
    last = last if last.op == "oo" or (is_integral and infinite_sign(last)) else _quantity(last)
    return Node(op, (_quantity(body), first, last), bound.value)


def _function(word: str, arguments: list[Node]) -> Node:
    op = SPELLINGS.get(word, word)
    if op in BINDERS:
        return _binder(op, arguments)
    if op == "log" and len(arguments) == 2:
        return _logarithm(*arguments)
    if op in _SHORTHANDS and len(arguments) == 1:
        return _SHORTHANDS[op](_quantity(arguments[0]))
    if word in _LANDAU and len(arguments) == 1:
        return Node("landau", (_quantity(arguments[0]),), word)
    if op not in FUNCTIONS and op not in _SHORTHANDS:
        if is_letter(word) and len(arguments) == 1:
            raise _product_or_value(word, arguments[0])
        raise unknown("function", word, [*FUNCTIONS, *_SHORTHANDS, "cases", *BINDER_NOTATION])
    if op in _SHORTHANDS or not FUNCTIONS[op].least <= len(arguments) <= FUNCTIONS[op].most:
        hint = f"; a product is written {word}*(...)" * (is_letter(word) and not arguments[1:])
        raise InputError(f"{word} does not take {len(arguments)} argument(s){hint}")
    return _arithmetic(op, *arguments)


def _product_or_value(letter: str, argument: Node) -> InputError:
    product = excerpt(f"{letter}*({to_text(_quantity(argument))})")
    hint = f"is written {letter}(...)" if letter in FUNCTIONS else "boundcalc does not know"
    return InputError(f"it may mean the product {product} or a function {letter}, which {hint}")


class _TreeBuilder(Transformer[Token, Node]):
    def either(self, parts: list[Node]) -> Node:
        return parts[0] if len(parts) == 1 else call("or", *map(_test, parts))

    def both(self, parts: list[Node]) -> Node:
        return call("and", *map(_test, parts))

    def negate(self, parts: list[Node]) -> Node:
        return call("not", _test(parts[0]))

    def comparison(self, parts: list[Any]) -> Node:
        links = zip(parts[1::2], parts[::2], parts[2::2], strict=False)
        return joined("and", [_link(*link) for link in links])

    def total(self, parts: list[Any]) -> Node:
        terms = [self.sign(parts[i : i + 2]) for i in range(1, len(parts), 2)]
        return _arithmetic("add", parts[0], *terms)

    def product(self, parts: list[Any]) -> Node:
        factors = [_quantity(parts[0])]
        previous = None
        for operator, operand in zip(parts[1::2], parts[2::2], strict=True):
            if operator == TIGHT or (operator == IMPLIED and previous == "/"):
                last, operand = factors[-1], _quantity(operand)
                apart = to_text(call("mul", last, operand))
                raise ambiguous(apart, to_text(_taking_in(last, operand)))
            previous = operator
            if operator.type == "TIMES":
                factors.append(_quantity(operand))
            else:
                factors = [_arithmetic("div", joined("mul", factors), operand)]
        return joined("mul", factors)

    def sign(self, parts: list[Any]) -> Node:
        operator, operand = parts
        if operand.op == "oo":
            return operand if operator.type == "PLUS" else call("neg", operand)
        return _quantity(operand) if operator.type == "PLUS" else _arithmetic("neg", operand)

    def power(self, parts: list[Node]) -> Node:
        return _arithmetic("pow", *parts)

    def factorial(self, parts: list[Node]) -> Node:
        return _arithmetic("factorial", *parts)

    def raised(self, parts: list[Any]) -> Node:
        return _arithmetic("pow", parts[0], parse(unicodedata.normalize("NFKC", parts[1])))

    def root(self, parts: list[Any]) -> Node:
        return _arithmetic("sqrt", parts[1])

    def absolute(self, parts: list[Node]) -> Node:
        return _arithmetic("abs", *parts)

    def literal(self, parts: list[Token]) -> Node:
        digits, _, written = parts[0].lower().partition("e")
        mantissa, exponent = Fraction(Decimal(digits)), int(Decimal(written or 0))
        if abs(exponent) <= _MAX_WRITTEN_EXPONENT:
            return Node("number", value=mantissa * Fraction(10) ** exponent)
        return call(
            "mul", Node("number", value=mantissa), call("pow", number(10), number(exponent))
        )

    def word(self, parts: list[Token]) -> Node:
        word = "oo" if parts[0] == "∞" else plain_name(str(parts[0]))
        return Node(word) if word in CONSTANTS else name(word)

    def keyword(self, parts: list[Any]) -> _Keyword:
        return _Keyword(plain_name(str(parts[0])), _quantity(parts[2]))

    def branch(self, parts: list[Node]) -> _Branch:
        return _Branch(without_orders(_test(parts[0])), _quantity(parts[1]))

    def application(self, parts: list[Any]) -> Node:
        word, arguments = "gamma" if parts[0] == "Γ" else plain_name(str(parts[0])), parts[1:]
        if word == "cases":
            return _cases(arguments)
        if all(isinstance(argument, Node) for argument in arguments):
            if parts[0] in ("γ", "ζ", "β"):
                raise _product_or_value(word, arguments[0])
            return _function(word, arguments)
        if not all(isinstance(argument, _Keyword) for argument in arguments):
            raise InputError(f"a substitution is written {word}(name = value, ...)")
        names, values = zip(*arguments, strict=True)
        if len(set(names)) < len(names):
            raise InputError(f"{word}(...) sets one name twice")
        return Node("at", values, (word, names))


@cache
def _parser() -> Lark:
    """Building its tables would slow each short command, so they lie beside the bytecode."""
    return Lark(
        _GRAMMAR,
        parser="lalr",
        lexer="basic",
        postlex=TypedNotation(),
        transformer=_TreeBuilder(),
        cache=f"{cache_from_source(__file__)}.lark",
    )


@lru_cache(maxsize=4096)
def _parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the expression is longer than the limit of {MAX_LENGTH:,} characters")
    depths = accumulate((character == "(") - (character == ")") for character in text)
    if text.count("(") > MAX_DEPTH and max(depths) > MAX_DEPTH:
        raise InputError(f"the brackets are nested more than {MAX_DEPTH} levels deep")
    try:
        tree: Any = _parser().parse(text)
        return tree
    except UnexpectedCharacters as error:
        problem = f"unexpected {error.char!r} at column {(error.pos_in_stream or 0) + 1}"
    except UnexpectedToken as error:
        problem = _describe(error.token)
    except InputError as error:
        problem = str(error)
    raise InputError(f"cannot read {excerpt(text)}: {problem}")


def _describe(token: Token) -> str:
    if token.type == "$END":
        return "it ends too early"
    hints = {"NUMBER": "*", "COLON": "== for equality in a test of cases"}
    hint = f" (write {hints[token.type]})" if token.type in hints else ""
    return f"unexpected {excerpt(token.value, 20)} at column {(token.start_pos or 0) + 1}{hint}"


def parse(text: str) -> Node:
    """The tree of an expression whose value is a number."""
    tree = _parse(text)
    try:
        return _quantity(tree)
    except InputError as error:
        raise InputError(f"cannot read {excerpt(text)}: {error}") from None


@lru_cache(maxsize=4096)
def parse_test(text: str) -> Node:
    """The tree of a comparison, or of several joined by and, or, not."""
    return without_orders(parse_claim(text))


def parse_claim(text: str) -> Node:
    """As `parse_test`, with comparisons up to a constant too. A chain is `and` of its links."""
    tree = _parse(text)
    if tree.op not in _CLAIM_OPS:
        raise InputError(f"{excerpt(text)} is not a comparison, such as d >= 2")
    return tree


def parse_any(text: str) -> Node:
    """The tree of an expression or of a claim."""
    return tree if (tree := _parse(text)).op in _CLAIM_OPS else parse(text)
