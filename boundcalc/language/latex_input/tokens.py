"""TeX's tokens, each with its place in the text and the space before it."""

from enum import IntEnum
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb


class Gap(IntEnum):
    NONE = 0
    TYPED = 1  # a blank, which TeX does not show
    THIN = 2
    WIDE = 3


class TexToken(NamedTuple):
    text: str
    place: int
    gap: Gap = Gap.NONE
    is_final: bool = False  # \let took it before any macro had its name


class RefusalError(Exception):
    """What cannot be read, and where. The reader turns it into an `InputError`."""

    def __init__(self, place: int, problem: str) -> None:
        super().__init__(problem)
        self.place = place


def ambiguity(place: int, text: str, one: str, other: str) -> RefusalError:
    text, one, other = (s if len(s) <= 70 else f"{s[:33]}...{s[-33:]}" for s in (text, one, other))
    return RefusalError(place, f"{text} could mean {one} or {other}")


def tokens_of(text: str) -> list[TexToken]:
    """Without comments and blanks."""
    walker = LatexWalker(text + " ", latex_context=LatexContextDb())
    tokens: list[TexToken] = []
    place, gap = 0, Gap.NONE
    while True:
        try:
            found = walker.get_token(place, environments=False)
        except LatexWalkerEndOfStream:
            return tokens
        place = found.pos + found.len
        written = walker.s[found.pos : place]
        if found.tok == "comment" or not written.strip():
            gap = Gap.TYPED
            continue
        word = "\\ " if written.strip() == "\\" else written.strip()
        tokens.append(TexToken(word, found.pos, Gap.TYPED if found.pre_space else gap))
        gap = Gap.TYPED if written[-1].isspace() else Gap.NONE


class TokenStream:
    """Tokens to take from the front, where a macro's expansion can be put back."""

    def __init__(self, tokens: list[TexToken]) -> None:
        self._rest = tokens[::-1]
        self._place = 0

    def __bool__(self) -> bool:
        return bool(self._rest)

    def peek(self) -> str:
        return self._rest[-1].text if self._rest else ""

    def take(self) -> TexToken:
        if not self._rest:
            raise RefusalError(self._place, "it ends too early")
        self._place = self._rest[-1].place
        return self._rest.pop()

    def skip(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def put_back(self, tokens: list[TexToken]) -> None:
        self._rest += tokens[::-1]

    def until(self, end: str) -> list[TexToken]:
        """Up to an `end` that is outside braces, which is dropped."""
        taken, depth = [], 0
        while (token := self.take()).text != end or depth:
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[TexToken]:
        return self.until("}") if self.skip("{") else [self.take()]

    def option(self) -> list[TexToken] | None:
        return self.until("]") if self.skip("[") else None


def text_of(tokens: list[TexToken]) -> str:
    return "".join(token.text for token in tokens)
