"""How each name is spelt in LaTeX: as its paper does, as a user asks, or from the name itself."""

import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

from boundcalc.catalogue.latex_text import MATHEMATICS, escape
from boundcalc.catalogue.records import Contents
from boundcalc.errors import InputError, excerpt, unknown

MAX_LENGTH = 300

_GREEK = {
    command[1:]
    for letter, command in MATHEMATICS.items()
    if letter.isalpha() and command[1:].isalpha()
}
# An upright word is one token, so that the d of \mathrm{grid} is not taken for the dimension.
_TOKEN = re.compile(
    r"\\(?:mathrm|mathcal|mathbb|operatorname|text)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|\S"
)
# Commands that reach files, define macros, or change how what follows them is read.
_REFUSED = re.compile(
    r"\\(?:[A-Za-z]*(?:[Ii]nput|[Ii]nclude|[Ff]ile|write|csname|[Cc]ommand|[Ee]nvironment|[Pp]ackage"
    r"|lua|[Ss]hell|Hook|Declare|Expl)[A-Za-z]*|[A-Za-z]*(?:def|code)|(?:future|glet|cs)?let"
    r"|(?:new|renew|provide|pdf|open(?=in|out)|close(?=in|out)|read|every|after|At|Use|Expand|load"
    r"|document|makeat|bibliograph|tableof|listof|verb|scan)[A-Za-z]*"
    r"|begin|end|special|immediate|global|font|catcode|dump|stop|shipout|lowercase|uppercase|par"
    r")(?![A-Za-z])|\^\^|\\[\\\[\]()@]"
)


def spelling_of(name: str) -> str:
    r"""For a name with no spelling of its own: x, \theta_{2}, C_{\mathrm{new}}, \mathrm{local}."""
    head, index = re.fullmatch(r"([A-Za-z]*)_?(.*)", name).groups()  # type: ignore[union-attr]
    if not (len(head) == 1 or head in _GREEK) or not re.fullmatch(r"\d*|[A-Za-z]+", index):
        return rf"\mathrm{{{escape(name)}}}"
    if name.endswith("_"):  # the renamed index of a sum
        return spelling_of(name[:-1]) + "'"
    letter = head if len(head) == 1 else f"\\{head}"
    if not index:
        return letter
    return f"{letter}_{{{index if index.isdigit() else spelling_of(index)}}}"


@lru_cache(maxsize=1024)
def checked_spelling(name: str, text: str) -> str:
    """A user's LaTeX for one symbol, if it is mathematics that cannot reach beyond itself."""

    def refusal(reason: str) -> InputError:
        return InputError(f"the LaTeX for {name}, {excerpt(text)}, {reason}")

    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise refusal(f"must be text of 1 to {MAX_LENGTH} characters")
    spelling = " ".join(text.split())
    if re.fullmatch(r"\$[^$]+\$", spelling):
        spelling = spelling[1:-1].strip()
    if found := _REFUSED.search(spelling):
        raise refusal(f"may not use {found[0]}: a spelling cannot reach files or define macros")
    bare = re.sub(r"\\.", "", spelling)
    if found := re.search(r"[%#$&\\\x00-\x1f\x7f]", bare) or re.search(r"[\x08-\x0d]\w", text):
        raise refusal(f"may not hold a bare {found[0][0]!r}")
    depth = 0
    for character in bare:
        if (depth := depth + (character == "{") - (character == "}")) < 0:
            break
    if depth:
        raise refusal("has unbalanced braces")
    if foreign := [c for c in spelling if not c.isascii() and c not in MATHEMATICS]:
        raise refusal(f"holds {foreign[0]!r}, which pdflatex cannot set in a formula")
    return "".join(c if c.isascii() else f"{MATHEMATICS[c]} " for c in spelling).strip()


def left_side(quantity: str, variant: str = "") -> str:
    """The key of a quantity among the spellings. `variant` is sorted or group."""
    return f"{quantity}:{variant}"


def _declared(contents: Contents) -> dict[str, str]:
    spelled = {name: symbol.latex for name, symbol in contents.symbols.items()}
    spelled |= {name: entry.latex for name, entry in contents.entries.items()}
    for name, quantity in contents.quantities.items():
        plain = quantity.latex or spelling_of(name)
        ordered = quantity.latex_sorted or plain
        spelled[left_side(name)], spelled[left_side(name, "sorted")] = plain, ordered
        spelled[left_side(name, "group")] = ordered.replace(r"\operatorname{sort}", r"\pi")
    return spelled


def _tokens(spelling: str) -> str:
    return "\0" + "\0".join(_TOKEN.findall(spelling)) + "\0"


def mentions(spelling: str, symbol: str) -> bool:
    return _tokens(symbol) in _tokens(spelling)


def _respelt(spelling: str, changes: Mapping[str, str]) -> str:
    """With nu spelt s, the constant P_{nu,d} is P_{s,d}."""
    starts = [found.start() for found in _TOKEN.finditer(spelling)]
    parts, done = [], 0
    for start in starts:
        for old in sorted(changes, key=len, reverse=True):
            if start >= done and _tokens(spelling[start:]).startswith(_tokens(old)):
                tokens = list(_TOKEN.finditer(spelling, start))[: len(_TOKEN.findall(old))]
                new = changes[old]
                parts += [spelling[done:start], new if len(new) == 1 else f"{{{new}}}"]
                parts[-2] += " " * bool(re.search(r"\\[A-Za-z]+$", parts[-2]))
                done = tokens[-1].end()
    return "".join(parts) + spelling[done:]


def spellings(
    contents: Contents,
    used: Iterable[str] = (),
    overrides: Mapping[str, str] = {},
    parameters: Container[str] = (),
) -> dict[str, str]:
    """The LaTeX of every name that has some. No two names in `used` are spelt alike.

    An override of one of those, or of the `parameters` behind them, holds in subscripts too.
    """
    used = set(used)
    declared = _declared(contents)
    spelled = {key: checked_spelling(key.rstrip(":"), own) for key, own in declared.items() if own}
    for name in overrides.keys() - declared.keys():
        raise unknown("name to spell", name, [*contents.symbols, *contents.entries])
    chosen = {name: checked_spelling(name, str(text)) for name, text in overrides.items()}
    before = {name: spelled.get(name) or spelling_of(name) for name in chosen}
    # A lone letter that is not in use here may mean something else, as nu does in two papers.
    changes = {
        old: chosen[name]
        for name, old in before.items()
        if name in used or name in parameters or len(_TOKEN.findall(old)) > 1
    }
    if changes:
        spelled = {
            key: own if ":" not in key and own in changes else _respelt(own, changes)
            for key, own in spelled.items()
        }
    spelled |= chosen
    taken = set(chosen.values())
    for name in declared:
        if name in used and name not in chosen and ":" not in name:
            own = spelled.get(name) or spelling_of(name)
            if own in taken:
                own = spelling_of(name)
                spelled[name] = own = rf"\mathrm{{{escape(name)}}}" if own in taken else own
            taken.add(own)
    return spelled
