"""What people leave unsaid when they type: which bar opens, and where a product has no sign."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

from boundcalc.errors import InputError, excerpt
from boundcalc.language.functions import FUNCTIONS, SPELLINGS
from boundcalc.language.letters import is_letter
from boundcalc.language.tree import MAX_DEPTH

# The values of a product's sign where none was typed. TIGHT follows a bare exponent or radicand.
IMPLIED, TIGHT = "implied", "tight"

_ENDS_OPERAND = frozenset({"NUMBER", "NAME", "RPAR", "_CLOSING", "BANG", "SUPERSCRIPT"})
_STARTS_FACTOR = frozenset({"NAME", "LPAR", "_OPENING", "ROOT"})
_STARTS_OPERAND = _STARTS_FACTOR | {"NUMBER", "BAR", "PLUS", "MINUS"}


def ambiguous(first: str, second: str) -> InputError:
    return InputError(f"it may mean {excerpt(first)} or {excerpt(second)}; write the one you mean")


class TypedNotation(PostLex):
    """Stands between the lexer and the parser, and says those things in tokens."""

    always_accept = ("BAR",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        tokens = list(stream)
        for bars in _bars_by_bracket(tokens):
            for place, opens in zip(bars, _pairing(tokens, bars), strict=True):
                tokens[place] = tokens[place].update("_OPENING" if opens else "_CLOSING")
        for place, token in enumerate(tokens):
            if place and (sign := _sign_before(tokens, place)):
                yield Token.new_borrow_pos("TIMES", sign, token)
            yield token


def _touch(first: Token, second: Token) -> bool:
    return first.end_pos == second.start_pos


def _sign_before(tokens: list[Token], place: int) -> str:
    last, token = tokens[place - 1 : place + 1]
    if last.type not in _ENDS_OPERAND:
        return ""
    earlier = [t.type for t in tokens[max(place - 4, 0) : place - 1] if t.type != "MINUS"]
    under = earlier[-1] if earlier and last.type in ("NUMBER", "NAME") else ""
    if under == "ROOT" and token.type in ("_POWER", "SUPERSCRIPT", "BANG"):
        rest = f"{token}..." if token.type == "_POWER" else token
        raise ambiguous(f"√({last}{rest})", f"(√{last}){rest}")
    if token.type not in _STARTS_FACTOR or (last.type, token.type) == ("NAME", "LPAR"):
        return ""
    _refuse_doubtful_factor(last, token, tokens[place + 1 : place + 2])
    is_tight = _touch(last, token) if under == "_POWER" else under == "ROOT"
    return TIGHT if is_tight and token.type != "ROOT" else IMPLIED


def _refuse_doubtful_factor(last: Token, token: Token, following: list[Token]) -> None:
    is_function = SPELLINGS.get(last, last) in FUNCTIONS
    if is_function and not is_letter(last):
        raise InputError(f"{last} needs brackets round its argument, as in {last}(x)")
    if token.type != "NAME" or not _touch(last, token):
        return
    if last == "Δ":
        raise ambiguous(f"Delta*{token}", f"Delta_{token}")
    if last.type != "NUMBER":
        return
    if signed := re.fullmatch(r"(.*[eE])([-+].*)", last):
        raise ambiguous(f"{last}*{token}", f"{signed[1][:-1]}*e {signed[2]}*{token}")
    if re.fullmatch(r"x[0-9]+", token):
        raise ambiguous(f"{last}*{token}", f"{last}*{token[1:]}")
    if token == "e" and following and following[0].type == "MINUS" and _touch(token, following[0]):
        raise ambiguous(f"{last}*e - ...", f"{last}*e^(-...)")


def _bars_by_bracket(tokens: list[Token]) -> list[list[int]]:
    """The places of the bars, apart for each pair of brackets."""
    found, inside = defaultdict(list), [-1]
    for place, token in enumerate(tokens):
        if token.type == "LPAR":
            inside.append(place)
        elif token.type == "RPAR" and inside[1:]:
            inside.pop()
        elif token.type == "BAR":
            found[inside[-1]].append(place)
    return list(found.values())


def _pairing(tokens: list[Token], bars: list[int]) -> tuple[bool, ...]:
    """Whether each bar opens, if they pair up in only one way."""
    if len(bars) > 2 * MAX_DEPTH:
        raise InputError(f"there are more than {2 * MAX_DEPTH} bars; write abs(...)")
    # Two readings for each depth and last bar are enough to tell one from several.
    readings: dict[tuple[int, bool], list[tuple[bool, ...]]] = {(0, True): [()]}
    for place in bars:
        before = tokens[place - 1].type if place else ""
        after = tokens[place + 1] if place + 1 < len(tokens) else None
        may_open = after is not None and after.type in _STARTS_OPERAND
        # As in |x| y and |x|-2|y|, where nobody means a bar within a bar.
        looks_closing = after is not None and (
            after.type in ("PLUS", "MINUS", "BAR") or not _touch(tokens[place], after)
        )
        longer = defaultdict[tuple[int, bool], list[tuple[bool, ...]]](list)
        for (depth, opened), ways in readings.items():
            may_close = depth > 0 and (not opened if before == "BAR" else before in _ENDS_OPERAND)
            if may_close:
                longer[depth - 1, False] += [(*way, False) for way in ways]
            if may_open and not (may_close and looks_closing):
                longer[depth + 1, True] += [(*way, True) for way in ways]
        readings = {state: ways[:2] for state, ways in longer.items()}
    if not (whole := readings.get((0, False))):
        raise InputError("its bars do not pair up; write abs(...)")
    if whole[1:]:
        raise ambiguous(*(_with_abs(tokens, dict(zip(bars, way, strict=True))) for way in whole))
    return whole[0]


def _with_abs(tokens: list[Token], opens: dict[int, bool]) -> str:
    places = range(min(opens), max(opens) + 1)
    text = "".join(("abs(" if opens[p] else ")") if p in opens else tokens[p] for p in places)
    return re.sub(r"(?<=[\w)])(?=abs\()|(?<=\))(?=[\w(])", "*", text)
