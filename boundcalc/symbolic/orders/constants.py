"""Proposing a constant and a range for |A| <= C*B. Only a proof of that inequality accepts one."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from flint import arb, fmpq

from boundcalc.errors import BoundcalcError
from boundcalc.language.tree import Node, call, name, number
from boundcalc.numeric.balls import fraction, is_finite
from boundcalc.numeric.digits import round_ball
from boundcalc.numeric.enclosures import decide
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Atom, constant, total, variable
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.powers import inverse, power
from boundcalc.numeric.normal_form.presentation import shortest
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, known_truth
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.points import Point, evaluator, points, size_limit
from boundcalc.symbolic.algebra.question import BITS, Question
from boundcalc.symbolic.asymptotics.approach import NOUGHT, Approach
from boundcalc.symbolic.asymptotics.growth import SeriesArithmetic
from boundcalc.symbolic.proving.search import ProofSearch

DIGITS = 4
_STARTS = (1, 2, 3, 16, 1000)  # of the large number that the symbol stands for
_GRID = sorted({*range(1, 12), *(round(10 ** (k / 8)) for k in range(8, 100)), 10**20, 10**60})
_REFINEMENTS = 40
_BLOW_UP = 1000  # a ratio this many times what it is on the next range is taken as unbounded


class Proposal(NamedTuple):
    size: Node  # A, or |A| where it may be negative
    constant: Node
    start: Node | None  # the range, where the hypotheses alone are too wide
    claim: Question
    is_best: bool = False  # one unit less in its last digit certainly fails


def proposals(question: Question, way: Approach, limit: Node | None) -> list[Proposal]:
    """The likeliest first. The question's tree is A <= B, and A/B tends to `limit`."""
    found: list[Proposal] = []
    with working_precision(BITS):
        whole = question.region(ProofSearch())
        ratio = call("div", *question.tree.args)
        ranges = [None, *(_range(way, start) for start in _STARTS)]
        regions = [given(whole, filter(None, [start])) for start in ranges]
        peaks = [_peak(question, ratio, way, region) for region in regions]
        for start, region, peak, later in zip(
            ranges, regions, peaks, [*peaks[1:], None], strict=True
        ):
            if peak is None or (later and peak.value > _BLOW_UP * later.value):
                continue
            small, large = question.tree.args
            is_plain = not peak.is_negative and known_truth(call("ge", small, NOUGHT), region)
            size = small if is_plain else call("abs", small)
            tests = (*question.hypotheses, *filter(None, [start]))
            for factor, is_best in dict.fromkeys(_constants(ratio, way, region, peak, limit)):
                bound = large if factor is number(1) else call("mul", factor, large)
                claim = call("le", size if peak.is_negative else small, bound)
                if not (peak.is_negative or is_plain):
                    claim = call("and", claim, call("le", call("neg", small), bound))
                asked = replace(question, tree=claim, hypotheses=tests)
                found.append(Proposal(size, factor, start, asked, is_best))
            if len(found) > 3:
                break
    return found


def _range(way: Approach, start: int) -> Node:
    symbol = name(way.key)
    if not way.is_finite:
        return call("le" if way.side > 0 else "ge", symbol, number(-way.side * start))
    step = number(Fraction(way.side, start))
    ends = way.place, step if way.place is NOUGHT else call("add", way.place, step)
    near, far = ("lt", "le") if way.side > 0 else ("gt", "ge")
    return call("and", call(near, ends[0], symbol), call(far, symbol, ends[1]))


class _Peak(NamedTuple):
    value: Any  # a ball: the largest size that was seen
    point: Point
    is_negative: bool  # somewhere


def _peak(question: Question, ratio: Node, way: Approach, region: Region) -> _Peak | None:
    """None if the ratio has no value, or B is not positive, at a point that was tried."""
    largest = size_limit(ratio)
    seen: list[tuple[Any, Point]] = []
    symbol, is_positive = region.symbols[way.key], evaluator(call("gt", ratio.args[1], NOUGHT))

    tests = [*question.hypotheses, *(fact.tree for fact in region.facts)]

    def look(point: Point) -> bool:
        if not symbol.admits(fraction(point[way.key])) or abs(point[way.key]) > (largest or 10**99):
            return True
        if not all(evaluator(test)(point) for test in tests):
            return True
        value = evaluator(ratio)(point)
        if is_finite(value) and arb(value).rad() <= abs(arb(value).mid()) / 10**9 + 1e-30:
            seen.append((value, point))
        # Far out, a ball may be too wide to say.
        is_extreme = any(v and not 1e-2 < abs(float(v)) < 1e2 for v in point.values())
        return bool(is_extreme or (is_finite(value) and is_positive(point)))

    def highest() -> tuple[Any, Point]:
        return max(seen, key=lambda pair: abs(arb(pair[0])).mid())

    starts = list(points(region, 40, largest))
    line = [evaluator(way.at(number(k)))({}) for k in _GRID]
    line = [x for x in line if type(x) is fmpq]
    along = [{**point, way.key: x} for point in starts[:1] for x in line]
    if not all(map(look, [*starts, *along])) or not seen:
        return None
    stride = abs(highest()[1][way.key]) / 4 or fmpq(1, 2)
    for _ in range(_REFINEMENTS):
        point = highest()[1]
        for side in (-1, 1):
            x = point[way.key] + side * stride
            look({**point, way.key: fmpq(side * (side * x).ceil()) if symbol.integer else x})
        stride /= 2 if highest()[1] is point else 1
    value, point = highest()
    return _Peak(abs(arb(value)), point, any(v < 0 for v, _ in seen))


def _decimal(ball: Any, direction: str = "up") -> Fraction:
    """A hair is forgiven, so that a peak of exactly 1 is not 1.001."""
    return Fraction(str(round_ball(arb(ball.mid()) * (1 - arb(2) ** -60), DIGITS, direction)[1]))


def _constants(
    ratio: Node, way: Approach, region: Region, peak: _Peak, limit: Node | None
) -> Iterator[tuple[Node, bool]]:
    top = peak.value
    if not 1e-50 < top < 1e50:
        top = arb(1)
    least = _decimal(top)
    decimal = Node("number", value=least)  # `number` would write a quotient
    if ratio.names <= {way.key}:
        yield decimal, _is_best(ratio, least, peak.point)
        yield number(math.ceil(2 * least)), False  # Many a proof needs room to spare.
        return
    if least <= 10:  # Past that, it probably grows with another symbol.
        yield decimal, False
    with suppress(Unsure):
        yield _termwise(ratio, way, region), False
    if limit is not None and limit.names:
        with suppress(Unsure):
            yield shortest(form_of(call("abs", limit), region) + 1, region), False


def _is_best(ratio: Node, factor: Fraction, point: Point) -> bool:
    below = _decimal(arb(factor.numerator) / factor.denominator, "down")
    with suppress(BoundcalcError):
        numbers = {key: fraction(value) for key, value in point.items()}
        return decide(call("gt", call("abs", ratio), number(below)), numbers)
    return False


def _termwise(ratio: Node, way: Approach, region: Region) -> Node:
    """The sum of each term's coefficient, times the peak of what varies in it."""
    parts, symbol = [], variable(way.key).atoms[0]
    terms = SeriesArithmetic(way.key, region).by_scale(form_of(ratio, region).expanded)
    for scale, coefficient in islice(terms.items(), 20):
        size = form_of(call("abs", coefficient.tree), region)
        powers = dict(scale.as_product[1])
        p, q = (powers.pop(atom, ZERO) for atom in (symbol, Atom("log", (symbol.form,))))
        if p.names and not powers and region.shows(-p, True) and region.shows(q, True):
            parts.append(size * power(q * inverse(-p, region), q, region))  # log(x) <= x^r/r
            continue
        alone = Question(scale.tree, (), region.symbols)
        peak = scale is not ONE and _peak(alone, call("div", scale.tree, number(1)), way, region)
        if peak and not peak.value < 1e6:
            raise Unsure(None)
        parts.append(size * (constant(math.ceil(_decimal(peak.value))) if peak else ONE))
    return shortest(total(parts), region)
