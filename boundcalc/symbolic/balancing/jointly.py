"""A certified optimum over several unknowns, with numbers for the rest: branch and bound on boxes.

On a box, f(x) lies in f(c) + f'(box)(x - c), which closes in quadratically.
"""

import heapq
import itertools
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from flint import arb

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import UndecidedError
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import MIRRORED, difference, number
from boundcalc.numeric.balls import exact
from boundcalc.numeric.digits import Rounded, round_ball
from boundcalc.numeric.enclosures import with_numbers
from boundcalc.numeric.intervals import of_symbol, point
from boundcalc.numeric.normal_form.forms import Atom, Form
from boundcalc.numeric.normal_form.hypotheses import as_fact
from boundcalc.numeric.normal_form.ranges import Ranges
from boundcalc.numeric.normal_form.region import Fact, Unsure, narrowed
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.balancing.results import BestChoices, Case
from boundcalc.symbolic.proving.search import ProofSearch
from boundcalc.symbolic.proving.simple_points import meets
from boundcalc.symbolic.search.line import NumberLine, magnitude

Box = tuple[Symbol, ...]

MOST_DIGITS = 9
_FEWER_DIGITS, _PATIENCE = 3, 3000  # after so many boxes, as along a curved edge, these will do
_FARTHEST_BITS = 1000


def optimize_jointly(
    question: Question, unknowns: Sequence[str], sign: int, digits: int, deadline: float
) -> BestChoices:
    """A point, and a limit that no admissible point passes, which agrees with it to `digits`."""
    search = _Search(question, unknowns, sign)
    digits, order = min(digits, MOST_DIGITS), itertools.count()
    waiting: list[tuple[arb, int, int, Box, int | None]] = [
        (arb("-inf"), -1, 0, search.whole, None)
    ]
    for count in itertools.count():
        low = min(waiting[0][0], search.high) if waiting else search.high
        is_late = time.monotonic() > deadline
        enough = min(digits, _FEWER_DIGITS) if is_late or count >= _PATIENCE else digits
        tolerance = abs(search.high) / 10**enough
        if search.best and search.high - low <= tolerance:
            break
        if not waiting:
            raise UndecidedError("no values meet the conditions")
        _, _, depth, box, axis = heapq.heappop(waiting)
        open_axes = [i for i, side in enumerate(box) if not _is_point(side)]
        if is_late or not open_axes:
            raise UndecidedError(search.progress(low))
        axis = open_axes[depth % len(open_axes)] if axis is None else axis
        for half in _halves(box[axis]):
            part = search.best_face((*box[:axis], half, *box[axis + 1 :]))
            if (found := search.examine(part)) and found[0] <= search.high:
                heapq.heappush(
                    waiting, (max(found[0], low), next(order), depth + 1, part, found[1])
                )
    choices = {key: number(value) for key, value in search.best.items()}
    case = Case(None, choices, with_numbers(question.tree, search.best))
    return BestChoices((case,), limit=search.rounded(low, digits + 2))


def _is_point(side: Symbol) -> bool:
    return side.lower is not None and side.lower == side.upper


@lru_cache(maxsize=4096)
def _middle(side: Symbol) -> Fraction:
    """A decimal inside: midway, or midway in scale where the range is wide."""
    line = NumberLine(**vars(side))
    middle = None if _is_point(side) else line.middle(side.lower, side.upper)
    if middle is None and not side.integer and not _is_point(side):
        raise UndecidedError(f"the search cannot cut the range of {side.name} any finer")
    if middle and abs(magnitude(middle)) > _FARTHEST_BITS:
        raise UndecidedError(f"no optimum was shown to exist as {side.name} nears an end")
    return Fraction(side.lower or 0 if middle is None else middle)


def _halves(side: Symbol) -> tuple[Symbol, Symbol]:
    middle = _middle(side)
    return narrowed(side, 1, middle, False), narrowed(side, -1, middle, side.integer)


@lru_cache(maxsize=16)
def _ranges(box: Box) -> Ranges:
    return Ranges({Atom("name", value=side.name): of_symbol(side) for side in box})


class _Search:
    """It minimises, and keeps the best admissible point that it has met."""

    def __init__(self, question: Question, unknowns: Sequence[str], sign: int) -> None:
        self.question, self.sign, search = question, sign, ProofSearch()
        region = question.region(search)
        self.whole = tuple(region.symbols[key] for key in unknowns)
        real = {side.name: replace(side, integer=False) for side in self.whole}
        box = replace(question, symbols=real, hypotheses=()).region(search)
        self.slopes: list[Form] = []
        try:
            self.form = form_of(question.tree, box) * sign
            with suppress(Unsure):
                self.slopes = [form_of(derivative(self.form.tree, key), box) for key in unknowns]
        except Unsure:
            self.form = form_of(question.tree, region) * sign
        self.facts: list[Fact] = []
        self.tests = [part for test in question.hypotheses for part in conjuncts(test)]
        for test in self.tests:
            with suppress(Unsure):
                if test.op in MIRRORED:
                    self.facts.append(as_fact(test.op, form_of(difference(*test.args), box)))
        self.high, self.best = arb("inf"), dict[str, Fraction]()

    def _is_admissible(self, ranges: Ranges) -> bool:
        proved = [ranges(form).is_above_zero(strict) for form, strict in self.facts]
        return sum(proved) == len(self.tests)

    def best_face(self, box: Box) -> Box:
        """An admissible box, with each side along which the bound is monotone at its best end."""
        ranges, sides = _ranges(box), list(box)
        for i, slope in enumerate(self.slopes if self._is_admissible(ranges) else ()):
            end = {1: box[i].lower, -1: box[i].upper}.get(ranges(slope).sign)
            if end is not None and box[i].admits(end):
                sides[i] = replace(box[i], lower=end, upper=end, lower_open=False, upper_open=False)
        return tuple(sides)

    def examine(self, box: Box) -> tuple[arb, int | None] | None:
        """A lower bound on the box and the side to cut next; None if it has nothing to offer."""
        ranges = _ranges(box)
        if any((-ranges(form)).is_above_zero(not strict) for form, strict in self.facts):
            return None
        if (low := arb(ranges(self.form).low)) > self.high:
            return None
        centre = {side.name: _middle(side) for side in box}
        at = tuple(Symbol(key, lower=x, upper=x) for key, x in centre.items())
        value = _ranges(at)(self.form)
        is_inside = all(side.admits(centre[side.name]) for side in box)
        if is_inside and not value.high >= self.high:
            if meets(self.question, centre):
                self.high, self.best = min(self.high, arb(value.high)), centre
            elif all(map(_is_point, box)):
                return None
        if not self.slopes or any(None in (side.lower, side.upper) for side in box):
            return low, None
        changes = [
            (ranges(slope) * (of_symbol(side) - point(exact(centre[side.name])))).outwards()
            for slope, side in zip(self.slopes, box, strict=True)
        ]
        closer = arb(sum(changes, value).outwards().low)
        widths = [float(change.high) - float(change.low) for change in changes]
        is_guide = self._is_admissible(ranges) and closer > low and max(widths) > 0
        return closer if closer > low else low, widths.index(max(widths)) if is_guide else None

    def rounded(self, low: arb, digits: int) -> Rounded:
        way = "down" if self.sign > 0 else "up"
        return round_ball(low * self.sign, digits, way)[0]

    def progress(self, low: arb) -> str:
        if not (self.best and low.is_finite()):
            return "the search found no finite bracket of the optimum"
        near, _ = round_ball(self.high * self.sign, 6, "up" if self.sign > 0 else "down")
        return (
            f"the search showed only that the optimum is between {self.rounded(low, 6)} and {near}"
        )
