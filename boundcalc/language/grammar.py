"""Reading a formula. The text only ever becomes a tree: none of it is run.

The parser climbs by precedence. A parser generator would double the time of a short command.
"""

import unicodedata
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from boundcalc.errors import InputError, excerpt, unknown
from boundcalc.language.functions import CONSTANTS, FUNCTIONS, SPELLINGS
from boundcalc.language.letters import is_letter, plain_name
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
from boundcalc.language.typed_notation import IMPLIED, TIGHT, Token, ambiguous, tokens_of

MAX_LENGTH = 10_000
# 1e5000 is kept as a power, and never written out.
_MAX_WRITTEN_EXPONENT = 1000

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


def _sign(operator: Token, operand: Node) -> Node:
    operand = operand if operand.op == "oo" else _quantity(operand)
    return operand if operator.type == "PLUS" else call("neg", operand)


def _logical(signs: list[Token], parts: list[Node]) -> Node:
    return call(str(signs[0]), *map(_test, parts))


def _comparison(signs: list[Token], sides: list[Node]) -> Node:
    return joined("and", list(map(_link, signs, sides, sides[1:])))


def _total(signs: list[Token], terms: list[Node]) -> Node:
    return _arithmetic("add", terms[0], *map(_sign, signs, terms[1:]))


def _product(signs: list[Token], operands: list[Node]) -> Node:
    factors = [_quantity(operands[0])]
    for previous, operator, operand in zip([None, *signs], signs, operands[1:], strict=False):
        if operator == TIGHT or (operator == IMPLIED and previous == "/"):
            last, operand = factors[-1], _quantity(operand)
            apart = to_text(call("mul", last, operand))
            raise ambiguous(apart, to_text(_taking_in(last, operand)))
        if operator.type == "TIMES":
            factors.append(_quantity(operand))
        else:
            factors = [_arithmetic("div", joined("mul", factors), operand)]
    return joined("mul", factors)


def _literal(text: str) -> Node:
    digits, _, written = text.lower().partition("e")
    mantissa, exponent = Fraction(Decimal(digits)), int(Decimal(written or 0))
    if abs(exponent) <= _MAX_WRITTEN_EXPONENT:
        return Node("number", value=mantissa * Fraction(10) ** exponent)
    return call("mul", Node("number", value=mantissa), call("pow", number(10), number(exponent)))


def _application(typed: str, arguments: list[Any]) -> Node:
    word = "gamma" if typed == "Γ" else plain_name(typed)
    if word == "cases":
        return _cases(arguments)
    if all(isinstance(argument, Node) for argument in arguments):
        if typed in ("γ", "ζ", "β"):
            raise _product_or_value(word, arguments[0])
        return _function(word, arguments)
    if not all(isinstance(argument, _Keyword) for argument in arguments):
        raise InputError(f"a substitution is written {word}(name = value, ...)")
    names, values = zip(*arguments, strict=True)
    if len(set(names)) < len(names):
        raise InputError(f"{word}(...) sets one name twice")
    return Node("at", values, (word, names))


# The signs that join any number of operands: how tightly each binds, and what builds its chain.
_OR, _AND, _COMPARISON, _TOTAL, _PRODUCT = range(5)
_STRENGTH = {"OR": _OR, "AND": _AND, "RELATION": _COMPARISON, "EQUAL": _COMPARISON}
_STRENGTH |= {"PLUS": _TOTAL, "MINUS": _TOTAL, "TIMES": _PRODUCT, "OVER": _PRODUCT}
_CHAINS = (_logical, _logical, _comparison, _total, _product)


class _Parser:
    def __init__(self, text: str) -> None:
        self._rest = [*tokens_of(text)][::-1]

    def _take(self, *kinds: str) -> Token | None:
        return self._rest.pop() if self._rest[-1].type in kinds else None

    def _expect(self, *kinds: str) -> Token:
        if (token := self._rest.pop()).type in kinds:
            return token
        if token.type == "END":
            raise InputError("it ends too early")
        hints = {"NUMBER": " (write *)", "COLON": " (write == for equality in a test of cases)"}
        place = f"at column {token.start + 1}{hints.get(token.type, '')}"
        raise InputError(f"unexpected {excerpt(token, 20)} {place}")

    def until(self, end: str, least: int = _OR) -> Node:
        tree = self._chain(least)
        self._expect(end)
        return tree

    def _chain(self, least: int = _OR) -> Node:
        """As much as is joined by signs of at least this strength."""
        if least <= _COMPARISON and self._take("NOT"):
            tree = call("not", _test(self._chain(_COMPARISON)))
        else:
            tree = self._signed()
        while (strength := _STRENGTH.get(self._rest[-1].type, -1)) >= least:
            signs, operands = [], [tree]
            while _STRENGTH.get(self._rest[-1].type) == strength:
                signs.append(self._rest.pop())
                operands.append(self._chain(strength + 1))
            tree = _CHAINS[strength](signs, operands)
        return tree

    def _signed(self) -> Node:
        if sign := self._take("PLUS", "MINUS"):
            return _sign(sign, self._signed())
        if self._take("ROOT"):
            base = _arithmetic("sqrt", self._atom())
        else:
            base = self._atom()
            if self._take("BANG"):
                base = _arithmetic("factorial", base)
            elif raised := self._take("SUPERSCRIPT"):
                base = _arithmetic("pow", base, parse(unicodedata.normalize("NFKC", raised)))
        return _arithmetic("pow", base, self._signed()) if self._take("POWER") else base

    def _atom(self) -> Node:
        token = self._expect("NUMBER", "LPAR", "OPENING", "NAME")
        if token.type == "NUMBER":
            return _literal(token)
        if token.type == "LPAR":
            return self.until("RPAR")
        if token.type == "OPENING":
            return _arithmetic("abs", self.until("CLOSING", _TOTAL))
        if not self._take("LPAR"):
            word = "oo" if token == "∞" else plain_name(str(token))
            return Node(word) if word in CONSTANTS else name(word)
        arguments = [self._argument()]
        while self._expect("COMMA", "RPAR").type == "COMMA":
            arguments.append(self._argument())
        return _application(str(token), arguments)

    def _argument(self) -> Node | _Keyword | _Branch:
        if [token.type for token in self._rest[-2:]] == ["EQUAL", "NAME"]:
            word, _ = self._rest.pop(), self._rest.pop()
            return _Keyword(plain_name(str(word)), _quantity(self._chain()))
        tree = self._chain()
        if self._take("COLON"):
            return _Branch(without_orders(_test(tree)), _quantity(self._chain()))
        return tree


@lru_cache(maxsize=4096)
def _parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the expression is longer than the limit of {MAX_LENGTH:,} characters")
    depths = accumulate((character == "(") - (character == ")") for character in text)
    if text.count("(") > MAX_DEPTH and max(depths) > MAX_DEPTH:
        raise InputError(f"the brackets are nested more than {MAX_DEPTH} levels deep")
    try:
        return _Parser(text).until("END")
    except RecursionError:  # as a long run of signs or powers can cause
        problem = f"the expression is nested more than {MAX_DEPTH} levels deep"
    except InputError as error:
        problem = str(error)
    raise InputError(f"cannot read {excerpt(text)}: {problem}")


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
