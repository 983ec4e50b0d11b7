"""A plot's words and numbers, as matplotlib sets them."""

import math
import re
from collections.abc import Mapping

import mpmath
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import MaxNLocator

from boundcalc.catalogue.loading import builtin_contents
from boundcalc.language.latex_text import decimal
from boundcalc.language.letters import is_letter
from boundcalc.language.prose import pieces
from boundcalc.numeric.digits import estimate_text
from boundcalc.publish.latex.prose import ProseSetter
from boundcalc.publish.latex.widths import wrapped

# What authors write, and the same in the part of LaTeX that matplotlib knows.
_SYNONYMS = {
    r"\\[td]frac": r"\\frac",
    r"\\frac\s*(\w)(\w)": r"\\frac{\1}{\2}",
    r"\\(math[a-z]+|sqrt) +(\w)": r"\\\1{\2}",
    r"\\[lr]Vert|\\(?:left|right)\\\|": r"\\|",
    r"(\\hat\{\w\}\^\{)": r"\1\\,",  # or the accent would run into the superscript
    r"\\[lr]vert": "|",
    r"\\([lg]e)(?![a-z])": r"\\\1q",
    r"\\bm(?![a-z])": r"\\boldsymbol",
    r"\\(?:[Bb]igg?[lr]?|textstyle|displaystyle|limits)(?![a-z])": "",
}


def _balanced(line: str, width: float) -> list[str]:
    """As few rows as fit, and of like lengths."""
    rows = wrapped(line, width)
    while (
        len(rows) > 1
        and len(narrower := wrapped(line, width := width - 1)) == len(rows)
        and width > 0
    ):
        rows = narrower
    return rows


class Labeller:
    """What is marked becomes mathematics, where matplotlib can set it. All else stays text."""

    def __init__(self, spelled: Mapping[str, str]) -> None:
        symbols = builtin_contents().symbols
        words = {key: s.latex for key, s in symbols.items() if s.latex and not is_letter(key)}
        self._setter, self._parser = ProseSetter(words | dict(spelled)), MathTextParser("path")

    def __call__(self, text: str, width: float) -> str:
        """In lines of at most `width` em."""
        lines = "".join(self._piece(*part) for part in pieces(text)).split("\n")
        return "\n".join(row for line in lines for row in _balanced(line, width))

    def _piece(self, text: str, is_marked: bool) -> str:
        plain = text.replace("$", r"\$")
        if not (formula := is_marked and self._setter.formula(text)):
            return plain
        for written, known in _SYNONYMS.items():
            formula = re.sub(written, known, formula)
        try:
            self._parser.parse(f"${formula}$")
        except ValueError:
            return plain
        return f"${formula}$"


def number_label(value: float, power: int = 0) -> str:
    """Of value × 10^power, which may lie beyond the floats."""
    text = str(estimate_text(value * mpmath.mpf(10) ** power, 6))
    return text if re.fullmatch(r"[\d.]+", text) else f"${decimal(text)}$"


def logarithmic_ticks(low: float, high: float) -> dict[float, str]:
    """Labels by the log10 of their places: powers of ten, or round numbers on a short axis."""
    if high - low > 2.5:
        powers = MaxNLocator(7, integer=True).tick_values(low, high)
        ticks = {float(power): f"$10^{{{power:z.0f}}}$" for power in powers}
    else:
        base = math.floor(low)
        values = [factor * 10.0**k for k in range(4) for factor in (1, 2, 5)]
        if high - low < 1:
            values = [*MaxNLocator(5).tick_values(10 ** (low - base), 10 ** (high - base))]
        ticks = {base + math.log10(v): number_label(v, base) for v in values if v > 0}
    return {place: label for place, label in ticks.items() if low <= place <= high}
