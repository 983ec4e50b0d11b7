"""A link's truth at trial points. It only proposes what to prove, and where to refute."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any, NamedTuple

from flint import arb, fmpq

from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, as_fraction, call, difference, name, number, subtrees
from boundcalc.numeric.balls import exact, fraction, is_finite
from boundcalc.symbolic.algebra.points import Point, evaluator, size_limit, values_of

_COUNT_LETTERS = re.compile(r"[ijkmndKMNT](_\w+)?")
_VALUES = "1 2 3 1/2 5 1/3 3/2 1/10 9/10 4 10 1/50 7 40 1/1000 300"
_POSITIVE = [Fraction(text) for text in _VALUES.split()]
_LEAST_SUPPORT = 6  # trials that a condition must leave


class Trial(NamedTuple):
    point: Point
    holds: bool | None  # None where a side has no value


def is_count(key: str) -> bool:
    """Whether readers expect a positive integer. A witness then has one; no proof relies on it."""
    return bool(_COUNT_LETTERS.fullmatch(key))


def agree(left: Any, right: Any) -> bool:
    return bool(arb(left - right).contains(0))


def holds_at(test: Node, point: Point) -> bool | None:
    left, right = (evaluator(side)(point) for side in test.args)
    if not (is_finite(left) and is_finite(right)):
        return None
    truth = evaluator(test)(point)
    return test.op in ("eq", "le", "ge") if truth is None else bool(truth)


def _move_onto(equation: Node, point: Point, symbols: Mapping[str, Symbol], held: set[str]) -> None:
    """Solve for a letter in which it is linear, and which no equation before it `held`."""
    gap_at = evaluator(difference(*equation.args))
    for key in sorted(equation.names - held):
        one, two, three = gaps = [gap_at(point | {key: fmpq(at)}) for at in (1, 2, 3)]
        if all(type(gap) is fmpq for gap in gaps) and one != two and two - one == three - two:
            root = 1 - one / (two - one)
            if symbols[key].admits(fraction(root)):
                point[key] = root
                break
    held |= equation.names


def trials(
    test: Node, symbols: Mapping[str, Symbol], hypotheses: Sequence[Node], count: int, signed: bool
) -> list[Trial]:
    """The simplest first. Unless `signed`, letters are positive where their range allows."""
    rng, found, choices = random.Random(0), list[Trial](), {}
    largest = 12 if size_limit(test) else 1000
    for key, symbol in sorted(symbols.items()):
        values = [*_POSITIVE, *map(fraction, values_of(symbol)[:8])]
        values += [-value for value in _POSITIVE] if signed else []
        values = [value for value in dict.fromkeys(values) if symbol.admits(value)]
        values = [value for value in values if abs(value) <= largest] or values
        values = values if signed else [value for value in values if value > 0] or values
        if not values:
            return []
        choices[key] = [exact(value) for value in values]
    seen = set()
    for attempt in range(6 * count):
        reach = 1 + attempt // 4 if attempt < 24 else 99
        point = {key: rng.choice(values[:reach]) for key, values in choices.items()}
        held = set[str]()
        for equation in (test for test in hypotheses if test.op == "eq"):
            _move_onto(equation, point, symbols, held)
        if (place := tuple(point.values())) not in seen:
            seen.add(place)
            if all(evaluator(hypothesis)(point) for hypothesis in hypotheses):
                found.append(Trial(point, holds_at(test, point)))
                if len(found) == count:
                    break
    return found


def suffices(conditions: Sequence[Node], tried: Sequence[Trial]) -> bool:
    """Whether the link held at each trial that meets the conditions, and those are not few."""

    def meets(trial: Trial) -> bool:
        return all(evaluator(condition)(trial.point) for condition in conditions)

    if any(meets(trial) for trial in tried if not trial.holds):
        return False
    left = [trial.point for trial in tried if trial.holds and meets(trial)]
    keys = {key for condition in conditions for key in condition.names}
    is_wide = all(len({point[key] for point in left}) > 2 for key in keys)
    strict = [call("lt", *test.args) for test in conditions if test.op == "le"]
    is_wide = is_wide and all(any(map(evaluator(test), left)) for test in strict)
    return is_wide and len(left) >= min(_LEAST_SUPPORT, len(tried) // 5)


def simple_conditions(letters: Sequence[str]) -> Iterator[tuple[Node, ...]]:
    """Ranges that an author might leave unsaid, the weakest first."""

    def bound(op: str, key: str, value: Fraction | int) -> Node:
        return call(op, name(key), number(value))

    for key in letters:
        for low in (1, 2, 3, 4, 5, 6, 7, 8, 10, 16) if is_count(key) else (1, 2, 3):
            yield (bound("ge", key, low),)
        yield (bound("gt", key, 1),)
        if not is_count(key):
            yield from ((bound(op, key, 1),) for op in ("le", "lt"))
            yield from ((bound("le", key, Fraction(1, part)),) for part in (2, 3, 4))
    for one, other in permutations(letters, 2):
        yield (call("le", name(one), name(other)),)
    for one, other in combinations(letters, 2):
        yield (call("le", call("mul", name(one), name(other)), number(1)),)
    usual = [bound("ge" if is_count(key) else "le", key, 1) for key in letters]
    yield from combinations(usual, 2)
    yield from combinations([bound("ge", key, 1) for key in letters], 2)
    yield tuple(usual)


def natural_letters(test: Node) -> list[str]:
    """Those that the notation makes at least 0: n in n!, or atop a sum from 0 or 1."""
    places = [node.args[0] for node in subtrees(test) if node.op == "factorial"]
    for node in subtrees(test):
        if node.binds_integer and as_fraction(node.outer_args[0]) in (0, 1):
            places.append(node.outer_args[1])
    return sorted({place.value for place in places if place.op == "name"} & test.names)


def whole_letters(test: Node) -> set[str]:
    """Those that the notation makes integers: in the limits of a sum, or under a factorial."""
    places = [end for node in subtrees(test) if node.binds_integer for end in node.outer_args]
    places += [
        arg for node in subtrees(test) if node.op in ("factorial", "binomial") for arg in node.args
    ]
    plain = (
        end
        for end in places
        if all(n.op in ("name", "number", "add", "neg") for n in subtrees(end))
    )
    return {key for end in plain for key in end.names} & test.names
