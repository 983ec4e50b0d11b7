"""A map of the exponents, coloured by which test holds at the centre of each cell."""

from collections.abc import Sequence
from fractions import Fraction

from boundcalc.answers.plots import Areas, Axis, Panel, Plot
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.spellings import spellings
from boundcalc.errors import InputError
from boundcalc.language.prose import maths, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, joined, number
from boundcalc.numeric.balls import OPERATIONS, exact
from boundcalc.numeric.program import Program
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.balancing.terms import by_ranges_alone

_CELLS, _SPAN = 120, 5


def _ends(symbol: Symbol) -> tuple[Fraction, Fraction]:
    low, high = symbol.lower, symbol.upper
    if low is None:
        low = 0 if high is None or high > 0 else high - _SPAN
    return Fraction(low), Fraction(low + _SPAN if high is None else high)


def _centres(symbol: Symbol) -> list[Fraction]:
    low, high = _ends(symbol)
    if symbol.integer and high - low <= _CELLS:
        return [low + step for step in range(int(high - low) + 1)]
    return [low + (high - low) * Fraction(2 * i + 1, 2 * _CELLS) for i in range(_CELLS)]


def _samples(symbol: Symbol) -> list[Fraction]:
    low, high = _ends(symbol)
    usual = [Fraction(x) for x in (1, 2, 4) if symbol.admits(x)]
    return usual or [x for x in dict.fromkeys((low, (low + high) / 2, high)) if symbol.admits(x)]


def region_plot(regions: Sequence[tuple[Node, str]], fixed: Question, catalogue: Catalogue) -> Plot:
    """Two symbols are the axes, and a third has a panel for each of a few values."""
    used = {key for test, _ in regions for key in test.names}
    narrowed = fixed.region(by_ranges_alone).symbols
    symbols = sorted((narrowed[key] for key in used), key=lambda s: (s.integer, s.name))
    if len(symbols) > 3:
        raise InputError(f"a plot shows three of {', '.join(sorted(used))}; give the others values")
    admitted = [test for test in fixed.hypotheses if test.names <= used]
    tests = [joined("and", [test, *admitted]) for test, _ in regions]
    program = Program(tests, [symbol.name for symbol in symbols], OPERATIONS)

    def holding(*point: Fraction) -> int:
        try:
            truths = program(*map(exact, point[: len(symbols)]))
        except (ArithmeticError, ValueError):
            return -1
        return truths.index(True) if True in truths else -1

    xs, ys = _centres(symbols[0]), _centres(symbols[1]) if symbols[1:] else [Fraction(0)]
    axes = Axis(maths(symbols[0].name)), Axis(maths(symbols[1].name) if symbols[1:] else "")
    labels, panels = [label for _, label in regions], []
    for z in _samples(symbols[2]) if symbols[2:] else [Fraction(0)]:
        cells = [[holding(x, y, z) for x in xs] for y in ys]
        areas = Areas([*map(float, xs)], [*map(float, ys)], cells, labels)
        title = prose("${} = {}$", symbols[2].name, number(z)) if symbols[2:] else ""
        panels.append(Panel(*axes, (), title, areas=areas))
    spelled = spellings(catalogue.contents)
    return Plot(panels, len(panels), shares_y=True, shares_legend=True, spelled=spelled)
