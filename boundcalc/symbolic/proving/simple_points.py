"""Looking for a point that meets the hypotheses among simple values, and along lines."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from boundcalc.errors import BoundcalcError
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, difference, joined, number, subtrees
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.enclosures import Numbers, decide, with_numbers
from boundcalc.numeric.normal_form.region import Region, Unsure, narrowed
from boundcalc.numeric.normal_form.rewriting import form_of, truth
from boundcalc.numeric.normal_form.trees import has_binder, instance
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.points import Point, evaluator, points, values_of
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.search import regions
from boundcalc.symbolic.search.line import NumberLine, Piece, merged

_LINES = 4  # along each symbol
# Near parts of a line come first: an oscillation would hold a search at infinity for ever.
_WINDOWS = ((1, 4), (0, 1), (-4, 0), (4, 1000), (None, None))
_LINE_STEPS = 300
_TRIAL_POINTS = 20
_TRIAL_VALUES = 1000
_LONGEST_SUM = 1000


def has_value(tree: Node) -> Node:
    return call("lt", number(-1), instance("x^2", tree))


def meets(question: Question, numbers: Numbers) -> bool:
    with suppress(BoundcalcError):
        inside = all(symbol.admits(numbers[key]) for key, symbol in question.symbols.items())
        return inside and all(decide(test, numbers) for test in question.hypotheses)
    return False


def has_simple_point(question: Question, region: Region) -> bool:
    tests = question.hypotheses
    trials = () if any(map(has_binder, tests)) else points(region, _TRIAL_POINTS)  # sums are slow
    if any(all(evaluator(test)(point) for test in tests) for point in trials):
        return True
    return any(meets(question, numbers) for numbers in islice(candidates(tests, region), 2))


def candidates(tests: Sequence[Node], region: Region, free: str = "") -> Iterator[Numbers]:
    """Points at which no test is seen to fail, found a symbol at a time. `free` gets no value."""
    summed = {key for node in subtrees(*tests) if node.binds for key in node.names}
    simplest_first = sorted(tests, key=lambda test: (len(test.names), test.size))
    named = chain(*(sorted(test.names) for test in simplest_first), region.symbols)
    keys, budget = [key for key in dict.fromkeys(named) if key != free], iter(range(_TRIAL_VALUES))

    def extended(point: Point) -> Iterator[Numbers]:
        if len(point) == len(keys):
            yield {key: fraction(value) for key, value in point.items()}
            return
        key = keys[len(point)]
        due = [test for test in simplest_first if key in test.names <= {*point, key}]
        largest = _LONGEST_SUM if key in summed else None
        for value, _ in zip(values_of(region.symbols[key]), budget, strict=False):
            further = {**point, key: value}
            if abs(value) <= (largest or abs(value)) and all(_may_hold(t, further) for t in due):
                yield from extended(further)

    return extended({})


def _may_hold(test: Node, point: Point) -> bool:
    """It holds, or its sides have values that are too close for a ball to tell apart."""
    if (holds := evaluator(test)(point)) is not None:
        return holds
    return test.op in ("le", "eq", "ge") and bool(
        evaluator(has_value(difference(*test.args)))(point)
    )


def meets_a_line(question: Question, region: Region, deadline: float) -> bool:
    """Hold all symbols but one at a simple point, and search along that one."""
    for key in question.symbols:
        moving = [test for test in question.hypotheses if key in test.names]
        fixed = tuple(test for test in question.hypotheses if test not in moving)
        others = Question(
            question.tree, fixed, {k: s for k, s in question.symbols.items() if k != key}
        )
        for held in islice(candidates(fixed, region, key), _LINES) if moving else ():
            tests = [with_numbers(test, held) for test in moving]
            if meets(others, held) and any(
                _holds_somewhere(tests, window, region, deadline)
                for window in _windows(region.symbols[key])
            ):
                return True
    return False


def _windows(symbol: Symbol) -> Iterator[Symbol]:
    for low, high in _WINDOWS:
        if low is None or high is None:
            yield symbol
        else:
            yield narrowed(narrowed(symbol, -1, low, False), 1, high, False)


def truth_along(test: Node, symbol: Symbol, deadline: float) -> list[Piece]:
    line = NumberLine(**vars(symbol))
    if line.lower is not None and line.upper is not None and line.lower >= line.upper:
        return []
    search = regions.RegionSearch(line, lambda x: {line.name: x}, deadline)
    search.resume(_LINE_STEPS)
    with suppress(BoundcalcError):
        return list(merged(search.pieces(test)))
    return []


def _holds_somewhere(tests: list[Node], symbol: Symbol, region: Region, deadline: float) -> bool:
    """An equation is met between two points at which a smooth difference has opposite signs."""
    key, equation = symbol.name, next((test for test in tests if test.op == "eq"), None)
    if equation is None or symbol.integer:
        pieces = truth_along(joined("and", tests), symbol, deadline)
        return any(
            holds and (low is None or low != high or symbol.admits(low))
            for low, high, holds in pieces
        )
    gap = difference(*equation.args)
    for low, high, holds in truth_along(call("ge", *equation.args), symbol, deadline):
        if holds is not None or low is None or high is None:
            continue
        inside = Region({key: Symbol(key, lower=low, upper=high)}, region.oracle)
        product = call("mul", *(with_numbers(gap, {key: end}) for end in (low, high)))
        with suppress(Unsure, BoundcalcError):
            form_of(gap, inside)
            form_of(derivative(gap, key), inside)
            if (
                symbol.admits(low)
                and symbol.admits(high)
                and decide(call("le", product, number(0)), {})
                and all(truth(test, inside) for test in tests if test is not equation)
            ):
                return True
    return False
