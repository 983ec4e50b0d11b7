"""How wide pdflatex will set a formula or a text: an estimate in em that errs on the wide side."""

import re
from collections.abc import Iterator
from functools import lru_cache

# The article class has lines of 34.5 em at 10 pt, 32.8 at 11 pt and 33.2 at 12 pt.
LINE_WIDTH = 32.0

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+|\\.|\S")
_DISPLAY, _TEXT, _SCRIPT, _TINY = range(4)
_SCALES = (1.0, 1.0, 0.82, 0.73)


def _table(*groups: tuple[float, str]) -> dict[str, float]:
    return {token: size for size, tokens in groups for token in tokens.split()}


_GLYPHS = _table(
    (0.0, r"\textstyle \displaystyle \limits \!"),
    (0.17, r"\,"),
    (0.28, r". , ! ' | [ ] : ; \lvert \rvert \cdot \;"),
    (0.4, r"( ) i l t"),
    (0.5, r"0 1 2 3 4 5 6 7 8 9 / * \| \{ \} \lfloor \rfloor \lceil \rceil c e j o r s z \sharp"),
    (0.45, r"\left \right \middle"),
    (0.9, r"m w"),
    (1.1, r"M W \infty \quad"),
    (2.0, r"\qquad"),
)
_SPACES = _table(
    (0.45, r"+ - \cdot \times \pm"),
    (0.56, r"= < > \leq \geq \neq \approx \lesssim \gtrsim \asymp \sim \to \in"),
    (0.17, ","),
)
_WORDS = re.compile(r"\\(?:(?:arc)?(?:sin|cos|tan|cot)h?|log|exp|min|max|sup|inf|lim\w*)")
_DECORATIONS = re.compile(r"\\(?:math[a-z]+|(?:wide)?(?:hat|tilde)|bar|underline|overline)")
_UPRIGHT = (r"\text", r"\mathrm", r"\operatorname")


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = list(_TOKEN.finditer(text))[::-1]

    def peek(self) -> str:
        return self.tokens[-1][0] if self.tokens else "}"

    def row(self, style: int) -> float:
        total = 0.0
        while self.peek() not in ("}", "&", "\\\\") and not self.peek().startswith(r"\end"):
            is_operator = self.peek() == r"\sum" and style == _DISPLAY
            base, scripts = self.atom(style), [0.0]
            while self.peek() in ("^", "_"):
                self.tokens.pop()
                scripts.append(self.atom(min(max(style + 1, _SCRIPT), _TINY)) + 0.05)
            total += max(base, *scripts) + 0.17 if is_operator else base + max(scripts)
        return total

    def atom(self, style: int) -> float:
        if not self.tokens:
            return 0.0
        found = self.tokens.pop()
        token, scale = found[0], _SCALES[style]
        if token == "{":
            inside = self.row(style)
            self.tokens[-1:] = []
            return inside
        if token in (r"\frac", r"\binom"):
            parts = [self.atom(min(style + 1, _TINY)) for _ in range(2)]
            return max(parts) + (0.25 if token == r"\frac" else 1.5 * scale)
        if token == r"\sqrt":
            return scale + self.atom(style)
        if token.startswith(r"\begin"):
            return 1.4 + sum(max(column) + 0.5 for column in zip(*self.cases(), strict=False))
        if token in _UPRIGHT:
            self.atom(style)
            end = self.tokens[-1].start() if self.tokens else None
            return text_width(found.string[found.end() : end].strip()) * scale + 0.17
        if _DECORATIONS.fullmatch(token):
            return self.atom(style)
        return _glyph(token) * scale + (_SPACES.get(token, 0.0) if style < _SCRIPT else 0.0)

    def cases(self) -> Iterator[list[float]]:
        cells: list[float] = []
        while self.tokens:
            cells.append(self.row(_TEXT))
            separator = self.tokens.pop()[0] if self.tokens else r"\end"
            if separator != "&":
                yield cells
                cells = []
            if separator.startswith(r"\end"):
                return


def _glyph(token: str) -> float:
    if token in _GLYPHS:
        return _GLYPHS[token]
    if token in _SPACES:
        return 0.78
    if _WORDS.fullmatch(token):
        return 0.55 * len(token)
    return 1.45 if token == r"\sum" else 0.85 if token.lstrip("\\")[:1].isupper() else 0.6


@lru_cache(maxsize=8192)
def math_width(latex: str, display: bool = True) -> float:
    reader, total = _Reader(latex), 0.0
    while reader.tokens:
        total += reader.row(_DISPLAY if display else _TEXT)
        reader.tokens[-1:] = []
    return total


_LETTERS = _table((0.32, "i l j f . , : ; ! ' -"), (0.4, "r s t ( )"), (0.85, "m w M W % @"))


def text_width(latex: str) -> float:
    """Of escaped text, which may hold formulas between dollar signs."""
    total = 0.0
    for position, part in enumerate(re.split(r"(?<!\\)\$", latex)):
        if position % 2:
            total += math_width(part, False)
            continue
        for letter in re.sub(r"\\[A-Za-z]+|\\(?=.)|[{}]", lambda m: "x" * (len(m[0]) > 1), part):
            total += (
                0.34 if letter == " " else _LETTERS.get(letter, 0.78 if letter.isupper() else 0.52)
            )
    return total


def words_of(latex: str) -> list[str]:
    """What no line can end inside: a word, with any formula in it."""
    return re.findall(r"(?:\\.|\$(?:\\.|[^$])*\$|\S)+", latex)


def wrapped(latex: str, width: float) -> list[str]:
    """Text in lines that are narrower than `width`, as far as its words allow."""
    rows: list[str] = []
    for word in words_of(latex):
        if rows and text_width(f"{rows[-1]} {word}") < width:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return rows
