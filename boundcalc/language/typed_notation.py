"""Text as tokens, with what people leave unsaid: which bar opens, and where a product is."""

import re
from collections import defaultdict
from collections.abc import Iterator

from boundcalc.errors import InputError, excerpt
from boundcalc.language.functions import FUNCTIONS, SPELLINGS
from boundcalc.language.letters import TYPED_NAME, is_letter
from boundcalc.language.tree import MAX_DEPTH

# The values of a product's sign where none was typed. TIGHT follows a bare exponent or radicand.
IMPLIED, TIGHT = "implied", "tight"

# The first that matches is taken.
_PATTERNS = {
    "RELATION": "<=|>=|==|!=|<~|>~|[<>≤≥⩽⩾≠≲≳≍]",
    "NAME": f"{TYPED_NAME}|∞",
    "NUMBER": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "SUPERSCRIPT": "[⁺⁻]?[⁰¹²³⁴-⁹]+|ⁿ",
    "POWER": r"\^|\*\*",
    "TIMES": "[*·⋅×]",
    "OVER": "/",
    "PLUS": r"\+",
    "MINUS": "[-−]",
    "EQUAL": "=",
    "BAR": r"\|",
    "ROOT": "√",
    "BANG": "!",
    "LPAR": r"\(",
    "RPAR": r"\)",
    "COMMA": ",",
    "COLON": ":",
    "STRAY": r"\S",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))
_KEYWORDS = {"and": "AND", "or": "OR", "not": "NOT"}
_ENDS_OPERAND = frozenset({"NUMBER", "NAME", "RPAR", "CLOSING", "BANG", "SUPERSCRIPT"})
_STARTS_FACTOR = frozenset({"NAME", "LPAR", "OPENING", "ROOT"})
_STARTS_OPERAND = _STARTS_FACTOR | {"NUMBER", "BAR", "PLUS", "MINUS"}


def ambiguous(first: str, second: str) -> InputError:
    return InputError(f"it may mean {excerpt(first)} or {excerpt(second)}; write the one you mean")


class Token(str):
    type: str
    start: int

    @classmethod
    def of(cls, text: str, kind: str, start: int) -> "Token":
        token = cls(text)
        token.type, token.start = kind, start
        return token


def tokens_of(text: str) -> Iterator[Token]:
    """With each bar as OPENING or CLOSING, with the signs of products put in, and then END."""
    tokens = [
        Token.of(found[0], _KEYWORDS.get(found[0], str(found.lastgroup)), found.start())
        for found in _TOKEN.finditer(text)
    ]
    for stray in (token for token in tokens if token.type == "STRAY"):
        raise InputError(f"unexpected {stray!r} at column {stray.start + 1}")
    for bars in _bars_by_bracket(tokens):
        for place, opens in zip(bars, _pairing(tokens, bars), strict=True):
            tokens[place].type = "OPENING" if opens else "CLOSING"
    for place, token in enumerate(tokens):
        if place and (sign := _sign_before(tokens, place)):
            yield Token.of(sign, "TIMES", token.start)
        yield token
    yield Token.of("", "END", len(text))


def _touch(first: Token, second: Token) -> bool:
    return first.start + len(first) == second.start


def _sign_before(tokens: list[Token], place: int) -> str:
    last, token = tokens[place - 1 : place + 1]
    if last.type not in _ENDS_OPERAND:
        return ""
    earlier = [t.type for t in tokens[max(place - 4, 0) : place - 1] if t.type != "MINUS"]
    under = earlier[-1] if earlier and last.type in ("NUMBER", "NAME") else ""
    if under == "ROOT" and token.type in ("POWER", "SUPERSCRIPT", "BANG"):
        rest = f"{token}..." if token.type == "POWER" else token
        raise ambiguous(f"√({last}{rest})", f"(√{last}){rest}")
    if token.type not in _STARTS_FACTOR or (last.type, token.type) == ("NAME", "LPAR"):
        return ""
    _refuse_doubtful_factor(last, token, tokens[place + 1 : place + 2])
    is_tight = _touch(last, token) if under == "POWER" else under == "ROOT"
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
