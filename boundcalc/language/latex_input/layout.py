"""A formula as TeX would set it: rows of symbols, brackets and fractions, with their scripts.

Nothing here knows what a symbol means, so a norm or an expectation has a layout too.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, TypeAlias

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.lexer import Lexer

from boundcalc.language.latex import concatenate
from boundcalc.language.latex_input.macros import NO_MACROS, Macros, expanded, read_macros
from boundcalc.language.latex_input.tokens import (
    Gap,
    RefusalError,
    TexToken,
    TokenStream,
    ambiguity,
    text_of,
    tokens_of,
)
from boundcalc.language.latex_text import MATHEMATICS

MAX_NESTING = 50

_GRAMMAR = r"""
row: item*
item: (argument | fence) script*
script: (SUB | SUP) argument | PRIME
?argument: SYMBOL                                     -> symbol
         | WORD                                       -> word
         | LBRACE row RBRACE                          -> group
         | (UNARY | ROOT) argument                    -> command
         | BINARY argument argument                   -> command
         | ROOT DEGREE row CLOSE argument             -> root
fence: OPEN row CLOSE
%declare SYMBOL WORD LBRACE RBRACE UNARY BINARY ROOT DEGREE OPEN CLOSE SUB SUP PRIME
"""

Row: TypeAlias = tuple["TexItem", ...]


@dataclass(frozen=True)
class TexItem:
    """Two items are equal if they look alike, wherever they stand."""

    kind: str  # symbol, number, word, group, command or fence
    text: str  # of a fence, its two brackets with a blank between
    rows: tuple[Row, ...] = ()
    sub: Row = ()
    sup: Row = ()
    place: int = field(default=0, compare=False)
    gap: Gap = field(default=Gap.NONE, compare=False)
    is_braced: bool = field(default=False, compare=False)

    @property
    def sign(self) -> str:
        """The text of a symbol without scripts."""
        return self.text if self.kind == "symbol" and not (self.sub or self.sup) else ""

    @property
    def bare(self) -> "TexItem":
        return replace(self, sub=(), sup=())


def _commands(words: str) -> list[str]:
    return [f"\\{word}" for word in words.split()]


ACCENTS = _commands("tilde hat bar underline check breve acute grave mathring dot ddot vec")
FONTS = _commands("mathcal mathscr mathfrak mathbb mathbf")
_WORDS = _commands(
    "mathrm operatorname text textrm textnormal textup textit textsf textsc texttt mbox hbox"
    " mathsf mathtt mathit"
)
_SWITCHES = {r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\bf": r"\mathbf", r"\sf": r"\mathsf"}
_ALIASES = {
    other: words.split()[0]
    for words in re.split(
        ";",
        r"""\frac \dfrac \tfrac \cfrac \nicefrac \sfrac; \binom \dbinom \tbinom;
    \tilde \widetilde; \hat \widehat; \bar \overline; \mathbf \bm \boldsymbol \pmb \textbf;
    \mathbb \Bbb \mathbbm \mathds; \leq \le \leqslant \leqq; \geq \ge \geqslant \geqq; \neq \ne;
    < \lt; > \gt; = \coloneqq \coloneq \eqqcolon \triangleq; | \vert; \| \Vert; \{ \lbrace;
    \} \rbrace; [ \lbrack; ] \rbrack; ( \lparen; ) \rparen; * \ast; / \slash; \sqrt \surd;
    \cdot \cdotp""",
    )
    for other in words.split()[1:]
}
_TYPED_SIGNS = {"<=": r"\leq", ">=": r"\geq", "==": "=", "!=": r"\neq"}
_GAPS = dict.fromkeys([*_commands(", : ; > thinspace medspace enspace"), "\\ ", "~"], Gap.THIN)
_GAPS |= dict.fromkeys(_commands("quad qquad hfill"), Gap.WIDE)
_UNSEEN = _commands(
    "! displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak relax xspace"
    " protect mathstrut strut qedhere negthinspace"
)
_DECORATIONS = r"""
\def\label#1{} \def\tag#1{} \def\vphantom#1{} \def\phantom#1{} \def\hphantom#1{} \def\color#1{}
\def\hspace#1{\quad} \def\ensuremath#1{#1} \def\boxed#1{{#1}} \def\smash#1{{#1}} \def\mathop#1{#1}
\def\mathrel#1{#1} \def\mathbin#1{#1} \def\mathopen#1{#1} \def\mathclose#1{#1} \def\lefteqn#1{#1}
\def\textcolor#1#2{{#2}} \def\mleft{\left} \def\mright{\right}
"""
_OPENING = ["(", "[", *_commands("{ lfloor lceil langle lvert lVert")]
_CLOSING = [")", "]", *_commands("} rfloor rceil rangle rvert rVert")]
_BARS = {"|": "|", r"\lvert": "|", r"\rvert": "|", r"\|": r"\|", r"\lVert": r"\|", r"\rVert": r"\|"}
_SIZE = re.compile(r"\\(?:(l)eft|(r)ight|(m)iddle|[bB]igg?([lrm]?))")
_DISPLAYS = re.compile(r"(?:equation|align|aligned|split|multline|gather|gathered|eqnarray)\*?")
RELATION_SIGNS = frozenset(["=", "<", ">", *_commands("leq geq neq lesssim gtrsim asymp")])
_OPERATORS = RELATION_SIGNS | {"+", "-", "/", ",", r"\cdot", r"\times"}
_TYPES = {"{": "LBRACE", "}": "RBRACE", "_": "SUB", "^": "SUP", "'": "PRIME", r"\sqrt": "ROOT"}
_TYPES |= dict.fromkeys([*ACCENTS, *FONTS, r"\underbrace", r"\overbrace"], "UNARY")
_TYPES |= dict.fromkeys(_commands("frac binom stackrel overset underset"), "BINARY")
_TYPES |= dict.fromkeys(_OPENING, "OPEN") | dict.fromkeys(_CLOSING, "CLOSE")

_Typed: TypeAlias = tuple[str, TexToken]


@cache
def _standard_macros() -> Macros:
    return read_macros(_DECORATIONS)


def _with_typed_signs(tokens: list[TexToken]) -> list[TexToken]:
    """With <=, >=, == and != as one sign each."""
    joined: list[TexToken] = []
    for token in tokens:
        if joined and not token.gap and (sign := _TYPED_SIGNS.get(joined[-1].text + token.text)):
            if joined[-1].text == "!" and not joined[-1].gap:
                raise ambiguity(joined[-1].place, "!=", sign, "a factorial (write ! =)")
            joined[-1] = joined[-1]._replace(text=sign)
        else:
            joined.append(token)
    return joined


def _standard(tokens: list[TexToken]) -> Iterator[TexToken]:
    """One spelling for each symbol, with spacing moved into the token that follows."""
    gap = Gap.NONE
    for token in expanded(_with_typed_signs(tokens), _standard_macros()):
        gap = max(gap, token.gap, _GAPS.get(token.text, Gap.NONE))
        if token.text in _GAPS or token.text in _UNSEEN:
            continue
        texts = [token.text]
        if not token.text.isascii() and token.text in MATHEMATICS:
            if token.text == "√":
                raise RefusalError(token.place, r"√ does not show its reach; write \sqrt{...}")
            texts = [part.text for part in tokens_of(MATHEMATICS[token.text])]
            texts = [text.replace("var", "") for text in texts]  # as in the plain language
        for text in texts:
            yield TexToken(_ALIASES.get(text, text), token.place, gap)
            gap = Gap.NONE


def _word(token: TexToken, stream: TokenStream) -> _Typed:
    stream.skip("*")
    inner = TokenStream(stream.argument())
    letters = []
    while inner and inner.peek() != "$":
        letters.append(inner.take())
    if inner.skip("$"):  # \text{if $x > 0$}
        formula, rest = inner.until("$"), []
        while inner:
            rest.append(inner.take())
        braces = [token._replace(text=brace) for brace in "{}"]
        stream.put_back([*formula, *([token, braces[0], *rest, braces[1]] if rest else [])])
    kept = [part for part in letters if part.text not in ("{", "}", *_WORDS, *_SWITCHES)]
    text = "".join(" " * bool(part.gap) + part.text for part in kept)
    text = text.strip().replace(r"\_", "_")
    # In braces, a sign that is set as text cannot be taken for the operator.
    is_word = re.fullmatch(r"|\w.*|\\psi|\\zeta", text)
    return "WORD", token._replace(text=text if is_word else f"{{{text}}}")


def _typed(stream: TokenStream) -> Iterator[_Typed]:
    """The grammar's terminals, but for bars that do not say which way they face."""
    while stream:
        token = stream.take()
        text = token.text
        if size := _SIZE.fullmatch(text):
            side, bracket = size[size.lastindex or 4], stream.take().text
            token = token._replace(text={"<": r"\langle", ">": r"\rangle"}.get(bracket, bracket))
            if side in ("l", "r") or not (side or bracket in _BARS):
                yield {"l": "OPEN", "r": "CLOSE"}.get(side) or _TYPES.get(bracket, "SYMBOL"), token
            else:
                yield "SYMBOL" if side else "BAR", token._replace(text=bracket)
        elif text == "{" and stream.peek() in _SWITCHES:
            font, inner = token._replace(text=_SWITCHES[stream.take().text]), stream.until("}")
            stream.put_back([font, token, *inner, token._replace(text="}")])
        elif text in _WORDS:
            if (word := _word(token, stream))[1].text:
                yield word
        elif text in (r"\begin", r"\end"):
            environment = text_of(stream.argument())
            if not _DISPLAYS.fullmatch(environment):
                named = token._replace(text=f"{text}{{{environment.replace('dcases', 'cases')}}}")
                yield "OPEN" if text == r"\begin" else "CLOSE", named
        elif text in (":", r"\not") and stream.skip("="):
            yield "SYMBOL", token._replace(text="=" if text == ":" else r"\neq")
        elif text == "=" and stream.skip(":"):
            yield "SYMBOL", token
        elif text == r"\sqrt" and stream.peek() == "[":
            yield from [("ROOT", token), ("DEGREE", stream.take())]
        else:
            if text == "\\\\" and stream.peek() == "[":
                option = stream.take(), *stream.until("]")
                if not re.fullmatch(r"\[-?[\d.]+[a-z]{2}", text_of([*option])):
                    raise RefusalError(token.place, r"[ after \\ starts a length; put {} between")
            yield "BAR" if text in ("|", r"\|") else _TYPES.get(text, "SYMBOL"), token


def _joined_lines(typed: list[_Typed]) -> Iterator[_Typed]:
    """Without the marks that align a display, whose lines must continue one formula."""
    environments, texts = 0, [token.text for _, token in typed]
    for at, (kind, token) in enumerate(typed):
        environments += token.text.startswith(r"\begin") - token.text.startswith(r"\end")
        if environments or token.text not in ("&", "\\\\"):
            yield kind, token
            continue
        if texts[at - 1 : at + 1] == ["&", "&"]:
            continue
        before = next((texts[back] for back in range(at - 1, -1, -1) if texts[back] != "&"), "")
        line = texts[at + 1 : (*texts, "\\\\").index("\\\\", at + 1)]
        head = [text for text in line if text != "&"][:1]
        if not (head and before) or before == "\\\\":
            continue
        continues = not {before, head[0]}.isdisjoint({*_OPERATORS, "and", "or", "where"})
        # A line that has a left side of its own is another formula.
        has_side = head[0] in "+-" and not RELATION_SIGNS.isdisjoint(line)
        if not continues or (has_side and token.text != "&" and line[0] != "&"):
            raise RefusalError(token.place, f"another formula may start after this {token.text}")


def _paired(typed: list[_Typed]) -> list[_Typed]:
    """A bar closes the last open one if it follows an operand. One left open is a symbol."""
    opened: list[int] = []
    for at, (kind, token) in enumerate(typed):
        if kind == "BAR":
            last = typed[opened[-1]] if opened else None
            is_open = last and last[0] in ("BAR", "OPEN") and _BARS.get(last[1].text) == token.text
            if is_open and at - 1 != opened[-1] and typed[at - 1][1].text not in _OPERATORS:
                first = opened.pop()
                typed[first], typed[at] = ("OPEN", typed[first][1]), ("CLOSE", token)
                continue
        if kind in ("BAR", "OPEN", "LBRACE", "DEGREE"):
            opened.append(at)
            if len(opened) > MAX_NESTING:
                raise RefusalError(token.place, f"it is nested more than {MAX_NESTING} levels deep")
        elif kind in ("CLOSE", "RBRACE"):
            while opened and typed[opened.pop()][0] == "BAR":
                pass
    return [("SYMBOL" if kind == "BAR" else kind, token) for kind, token in typed]


def _item(kind: str, token: Token, *rows: Row) -> TexItem:
    return TexItem(kind, token.value.text, rows, place=token.value.place, gap=token.value.gap)


def _content(argument: TexItem) -> Row:
    return argument.rows[0] if argument.kind == "group" else (argument,)


def _numbers(items: list[TexItem]) -> Iterator[TexItem]:
    """Digits as numbers. Thousands may be set off by a thin space or by {,}."""

    def shape(at: int, item: TexItem) -> str:
        """A digit is ~ after a thin space, ^ where it starts anew, and otherwise 0."""
        is_apart = item.gap > Gap.NONE or item.is_braced or bool(items[at - 1].sup)
        if item.kind == "number" and len(item.text) == 1:
            return "~" if item.gap == Gap.THIN else "^" if is_apart else "0"
        if item.sign == ",":
            return "," if item.is_braced else " "
        return "." if item.sign == "." else " "

    shapes = "".join(shape(at, item) for at, item in enumerate(items))
    done = 0
    for found in re.finditer(r"[~^0](?:0{0,2}(?:(?:~|,0)00(?!0))+|0*)(?:\.0+)?|\.0+", shapes):
        digits = items[found.start() : found.end()]
        if any(digit.sub or digit.sup for digit in digits[:-1]):
            raise RefusalError(digits[0].place, "a script stands inside this number")
        yield from items[done : found.start()]
        text = "".join(digit.text for digit in digits).replace(",", "")
        yield replace(digits[0], kind="number", text=text, sub=digits[-1].sub, sup=digits[-1].sup)
        done = found.end()
    yield from items[done:]


class _Setter(Transformer[Token, Row]):
    def symbol(self, parts: list[Token]) -> TexItem:
        return _item("number" if re.fullmatch("[0-9]", parts[0].value.text) else "symbol", parts[0])

    def word(self, parts: list[Token]) -> TexItem:
        return _item("word", parts[0])

    def group(self, parts: list[Any]) -> TexItem:
        return _item("group", parts[0], parts[1])

    def command(self, parts: list[Any]) -> TexItem:
        item = _item("command", parts[0], *map(_content, parts[1:]))
        is_note = item.text in (r"\stackrel", r"\overset", r"\underset")
        if is_note and len(item.rows[1]) == 1 and item.rows[1][0].sign in RELATION_SIGNS:
            return item.rows[1][0]
        return item

    def root(self, parts: list[Any]) -> TexItem:
        return _item("command", parts[0], _content(parts[4]), parts[2])

    def fence(self, parts: list[Any]) -> TexItem:
        left, right = (_BARS.get(part.value.text, part.value.text) for part in parts[::2])
        return replace(_item("fence", parts[0], parts[1]), text=f"{left} {right}")

    def script(self, parts: list[Any]) -> tuple[Token, Row]:
        if parts[0].type == "PRIME":
            return parts[0], (replace(_item("symbol", parts[0]), text=r"\prime"),)
        return parts[0], _content(parts[1])

    def item(self, parts: list[Any]) -> TexItem:
        item, scripts, is_primed = parts[0], {"_": (), "^": ()}, False
        for token, row in parts[1:]:
            key = "_" if token.type == "SUB" else "^"
            if scripts[key] and not (key == "^" and is_primed):
                raise RefusalError(token.value.place, f"a second {key} needs braces")
            scripts[key] += row
            is_primed = token.type == "PRIME" or (is_primed and key == "_")
        sub, sup = scripts.values()
        if item.text in (r"\underbrace", r"\overbrace"):
            sub, sup = ((), sup) if item.text == r"\underbrace" else (sub, ())
            item = replace(item, kind="group", text="{")
        if item.kind == "group" and len(item.rows[0]) == 1:
            inner = item.rows[0][0]
            if not ((sub and inner.sub) or (sup and inner.sup)):
                item = replace(inner, gap=item.gap, is_braced=not (sub or sup))
        return replace(item, sub=sub or item.sub, sup=sup or item.sup)

    def row(self, items: list[TexItem]) -> Row:
        shown = [i for i in items if i.kind != "group" or i.rows[0] or i.sub or i.sup]
        row = tuple(_numbers(shown))
        for at, item in enumerate(row):
            if command := {r"\over": r"\frac", r"\choose": r"\binom"}.get(item.sign):
                if any(other.sign in (r"\over", r"\choose") for other in row[at + 1 :]):
                    raise RefusalError(item.place, f"this {item.sign} needs braces around it")
                return (TexItem("command", command, (row[:at], row[at + 1 :]), place=item.place),)
        return row


class _ReadyLexer(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, typed: Any) -> Iterator[Token]:  # type: ignore[override]
        return (Token(kind, token) for kind, token in typed)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="row", parser="lalr", lexer=_ReadyLexer, transformer=_Setter())


# TeX takes one character for a script or a root, which is often not what was meant.
_SHORT_SCRIPT = re.compile(
    r"([_^]|\\sqrt ?)(\d\.?\d+|[-+][A-Za-z\d]+)|(_)([a-z]{3,}(?![_^a-z])|[ijk][ijkl](?![_^]))"
)


def _check_scripts(tokens: list[TexToken]) -> None:
    for at, token in enumerate(tokens):
        if token.text in ("^", "_", r"\sqrt"):
            run = tokens[at + 1 : at + 2]
            for other in tokens[at + 2 : at + 12]:
                if other.gap:
                    break
                run.append(other)
            if found := _SHORT_SCRIPT.match(token.text + text_of(run)):
                sign, rest = token.text, found[2] or found[4]
                readings = f"{sign}{{{rest}}}", f"{sign}{{{rest[0]}}} {rest[1:]}"
                raise ambiguity(token.place, found[0], *readings)


def layout(text: str, macros: Macros = NO_MACROS) -> Row:
    tokens = list(_standard(expanded(tokens_of(text), macros)))
    while tokens and tokens[-1].text in (".", ",", ";") and text_of(tokens[-2:-1]) != r"\right":
        tokens.pop()
    ends = text_of(tokens[:1] + tokens[1:][-1:])
    if ends in ("$$", "$$$$", r"\(\)", r"\[\]"):
        tokens = tokens[1:-1]
    _check_scripts(tokens)
    typed = _paired(list(_joined_lines(list(_typed(TokenStream(tokens))))))
    try:
        row: Any = _parser().parse(typed)  # type: ignore[arg-type]
    except UnexpectedToken as error:
        if error.token.type == "$END":
            problem = "it ends with a bracket open or an argument missing"
            raise RefusalError(len(text) - 1, problem) from None
        token = error.token.value
        raise RefusalError(token.place, f"unexpected {token.text}") from None
    return row[:-1] if row and row[-1].sign in (".", ",", ";") else row


@lru_cache(maxsize=2048)
def layout_of_spelling(spelling: str) -> Row:
    """Empty if it has none, and then no formula can hold it."""
    try:
        return layout(spelling)
    except RefusalError:
        return ()


def written(*items: TexItem) -> str:
    """As LaTeX again, in one standard form."""
    return concatenate(*(text for item in items for text in _parts(item)))


def _parts(item: TexItem) -> Iterator[str]:
    rows = [written(*row) for row in item.rows]
    if item.kind == "fence":
        yield from (item.text.partition(" ")[0], rows[0], item.text.partition(" ")[2])
    elif item.text == r"\sqrt" and rows[1:]:
        yield rf"\sqrt[{rows[1]}]{{{rows[0]}}}"
    elif item.kind == "word":
        yield r"\mathrm{" + item.text.replace("_", r"\_") + "}"
    else:
        yield ("" if item.kind == "group" else item.text) + "".join(f"{{{row}}}" for row in rows)
    for sign, script in (("_", item.sub), ("^", item.sup)):
        if text := written(*script):
            yield f"{sign}{{{text}}}"


def descendants(row: Row, subscripts: bool = True) -> Iterator[tuple[TexItem, TexItem | None]]:
    """Every item at any depth, with the one that follows it in its row."""
    for item, following in zip(row, (*row[1:], None), strict=False):
        yield item, following
        for inner in (*item.rows, item.sup, item.sub if subscripts else ()):
            yield from descendants(inner, subscripts)


def split(row: Row, *signs: str) -> list[Row]:
    """The parts between these symbols or words."""
    parts: list[list[TexItem]] = [[]]
    for item in row:
        if (item.text if item.kind == "word" else item.sign) in signs:
            parts.append([])
        else:
            parts[-1].append(item)
    return [tuple(part) for part in parts]
