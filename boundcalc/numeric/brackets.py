"""Parameters that are known only to lie between two numbers, as a kernel's C_K often is.

What is monotone in each of them is extreme at a corner of their box. Anything else gets one ball
for each, which is as rigorous and less tight.
"""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb

from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.signs import is_evident
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import (
    COMPARISONS,
    TRUTH_OPS,
    Node,
    call,
    infinite_sign,
    is_reflexive,
    number,
)
from boundcalc.numeric.balls import exact, fraction, is_finite
from boundcalc.numeric.digits import Rounded, rational_ends, round_rational
from boundcalc.numeric.enclosures import (
    DEFAULT_DIGITS,
    GUARD_BITS,
    Enclosure,
    Numbers,
    ball_program,
    bits_for,
    decide,
    enclose,
    with_numbers,
)
from boundcalc.numeric.intervals import direction_on_domain
from boundcalc.numeric.scaling import homogeneity
from boundcalc.runtime.precision import working_precision

if TYPE_CHECKING:
    import mpmath

_SHOWN_DIGITS = 8
_EITHER_WAY = 0  # monotone, in a direction that may depend on the other names


class Between(NamedTuple):
    """lower ≤ value ≤ upper. A positive parameter may still have the lower end 0."""

    lower: Fraction | int
    upper: Fraction | int
    is_positive: bool = False

    def __str__(self) -> str:
        low = round_rational(exact(self.lower), _SHOWN_DIGITS, "down")
        return f"[{low}, {round_rational(exact(self.upper), _SHOWN_DIGITS, 'up')}]"


Brackets = Mapping[str, Between]


def too_wide(tree: Node, brackets: Brackets) -> UndecidedError:
    keys = sorted(tree.names & brackets.keys())
    known = " and ".join(f"{key} lies in {brackets[key]}" for key in keys)
    return UndecidedError(f"it is known only that {known}: too little for {excerpt(to_text(tree))}")


def cancels(tree: Node, key: str, numbers: Numbers) -> bool:
    """Whether a value, or the truth of a comparison, is the same at every positive value of key."""
    if tree.op in ("and", "or", "not"):
        return all(cancels(arg, key, numbers) for arg in tree.args)
    sides = tree.args if tree.op in COMPARISONS else (tree, number(1))
    powers = [homogeneity(side, numbers, {key}) for side in sides if side is not number(0)]
    return None not in powers and all(power == powers[0] for power in powers)


def is_monotone(
    tree: Node, key: str, numbers: Numbers, symbols: Mapping[str, Symbol], brackets: Brackets
) -> bool:
    """In `key`, within any `brackets`, at fixed values of the rest. A test changes once at most."""

    def is_positive(node: Node) -> bool:
        signs = _with_signs(with_numbers(node, numbers), brackets)
        return is_evident(call("gt", signs, number(0)), symbols)

    def is_power(node: Node) -> bool:
        return symbols[key].is_positive and homogeneity(node, numbers, {key}) is not None

    def moves(node: Node) -> bool:
        """Not so a test that always holds, as those that a default brings along do."""
        if is_reflexive(node):
            return False
        is_sign = node.op in ("gt", "ge") and node.args[1] is number(0)
        return key in node.names and not (is_sign and is_positive(node.args[0]))

    def direction(node: Node) -> int | None:
        if node.op == "name":
            return 1
        effects = zip(node.args, _effects(node, list(map(is_positive, node.args))), strict=True)
        ways = [(direction(arg), effect) for arg, effect in effects if moves(arg)]
        found = {None if a is None or b is None else a * b for a, b in ways}
        if None not in found and (len(ways) == 1 or found in ({1}, {-1}, set())):
            return found.pop() if found else _EITHER_WAY
        if node.op == "cases" and None not in found:
            return _EITHER_WAY
        is_ordering = node.op in ("lt", "le", "gt", "ge")
        return _EITHER_WAY if all(map(is_power, node.args if is_ordering else [node])) else None

    return not moves(tree) or direction(tree) is not None


def _with_signs(node: Node, brackets: Brackets) -> Node:
    """With 1 for each part that a ball shows to be positive, for `is_evident` to read."""
    if node.op in TRUTH_OPS or infinite_sign(node):
        return node
    if node.names <= brackets.keys() and _in_balls(node, {}, brackets, DEFAULT_DIGITS) > 0:
        return number(1)
    return node if node.binds else node.with_args(_with_signs(a, brackets) for a in node.args)


def _effects(node: Node, positive: list[bool]) -> list[int | None]:
    """How a node moves as each argument rises: 1, -1, `_EITHER_WAY`, or None if it may turn."""
    count = len(node.args)
    if node.op in FUNCTIONS and count == 1 and not FUNCTIONS[node.op].defined:
        return [direction_on_domain(node.op)]
    match node.op:
        case "add" | "min" | "max" | "and" | "or":
            return [1] * count
        case "neg" | "not":
            return [-1]
        case "lt" | "le" | "gt" | "ge":
            return [-1, 1] if node.op[0] == "l" else [1, -1]
        case "mul":
            return [1 if all(positive[:i] + positive[i + 1 :]) else 0 for i in range(count)]
        case "div":
            return [int(positive[1]), -int(positive[0]) if positive[1] else None]
        case "pow" if positive[0]:
            return [int(positive[1]), _EITHER_WAY]
        case "cases":
            return [1 if i % 2 or i == count - 1 else None for i in range(count)]
    return [None] * count


def _corners(tree: Node, numbers: Numbers, brackets: Brackets) -> Iterator[Numbers] | None:
    """The points where the tree is extreme, upper ends first; None if there may be others."""
    positive = [key for key, between in brackets.items() if between.is_positive]
    symbols, ends = {key: Symbol(key, lower=0, lower_open=True) for key in positive}, {}
    for key in sorted(tree.names & brackets.keys()):
        if key in symbols and cancels(tree, key, numbers):
            ends[key] = [brackets[key].upper]
        elif is_monotone(tree, key, numbers, {key: Symbol(key)} | symbols, brackets):
            ends[key] = [brackets[key].upper, brackets[key].lower]
        else:
            return None
    choices = itertools.product(*ends.values())
    return ({**numbers, **dict(zip(ends, choice, strict=True))} for choice in choices)


def _in_balls(tree: Node, numbers: Numbers, brackets: Brackets, digits: int) -> Any:
    program = ball_program(tree)
    with working_precision(bits_for(digits) + 4 * GUARD_BITS):
        values = {key: arb(exact(b.lower)).union(exact(b.upper)) for key, b in brackets.items()}
        inputs = (values[key] if key in values else exact(numbers[key]) for key in program.inputs)
        return program(*inputs)[0]


def _at_corners(tree: Node, numbers: Numbers, brackets: Brackets, compute: Any) -> list[Any] | None:
    """`compute(point)` at each corner. Raises `InputError` only if it has a value at none."""
    if (corners := _corners(tree, numbers, brackets)) is None:
        return None
    found, errors = [], []
    for corner in corners:
        try:
            found.append(compute(corner))
        except InputError as error:
            errors.append(error)
    if errors:
        raise too_wide(tree, brackets) if found else errors[0]
    return found


def decide_within(test: Node, numbers: Numbers, brackets: Brackets) -> bool:
    """`decide`, where the answer is the same throughout the brackets."""
    if test.names.isdisjoint(brackets):
        return decide(test, numbers)
    truths = _at_corners(test, numbers, brackets, lambda corner: decide(test, corner))
    found = set(truths or [_in_balls(test, numbers, brackets, DEFAULT_DIGITS)])
    if len(found) > 1 or None in found:
        raise too_wide(test, brackets)
    return found.pop()


def _times_ten_to(value: Fraction | int, exponent: int) -> Node:
    return call("mul", number(value), call("pow", number(10), number(exponent)))


def enclose_within(
    tree: Node,
    numbers: Numbers,
    brackets: Brackets,
    digits: int = DEFAULT_DIGITS,
    safe: str = "nearest",
) -> Enclosure:
    """`enclose`, of every value that the tree takes within the brackets."""
    if tree.names.isdisjoint(brackets):
        return enclose(tree, numbers, digits)
    ends = _at_corners(tree, numbers, brackets, lambda corner: enclose(tree, corner, digits))
    if ends is None:
        if not is_finite(ball := _in_balls(tree, numbers, brackets, digits)):
            raise too_wide(tree, brackets)
        *rationals, shift = rational_ends(ball)
        ends = [enclose(_times_ten_to(fraction(x), shift), {}, digits) for x in rationals]
    is_one_value = ends[0].rational is not None and len({end.rational for end in ends}) == 1
    return ends[0] if len(ends) == 1 or is_one_value else WideEnclosure(ends, safe)


class WideEnclosure(Enclosure):
    """A number between the least and the greatest of some others. No precision narrows it.

    `safe` is the direction in which it may be rounded: up, down or nearest.
    """

    __slots__ = ("_ends", "_safe")

    def __init__(self, ends: list[Enclosure], safe: str = "nearest") -> None:
        self._ends, self._safe, self.digits = ends, safe, ends[0].digits
        with working_precision(bits_for(self.digits) + GUARD_BITS):
            self.ball = arb(ends[0].ball)
            for end in ends[1:]:
                self.ball = self.ball.union(end.ball)

    def __reduce__(self) -> tuple[Any, ...]:
        return WideEnclosure, (self._ends, self._safe)

    @property
    def value(self) -> "mpmath.mpf":
        """The safe end, if there is one; else the digits that are certain. Never the midpoint."""
        if self._safe != "nearest":
            return self.upper if self._safe == "up" else self.lower
        certain = self.rounded()
        tree = _times_ten_to(certain.mantissa, certain.exponent)
        return enclose(tree, {}, self.digits).value

    @property
    def lower(self) -> "mpmath.mpf":
        return min(end.lower for end in self._ends)

    @property
    def upper(self) -> "mpmath.mpf":
        return max(end.upper for end in self._ends)

    @property
    def has_digits(self) -> bool:
        return self._nearest(self.digits) is not None

    def _nearest(self, digits: int) -> Rounded | None:
        """With as many of the digits as every number in it shares."""
        known = self.ball.rel_accuracy_bits() // 3 + 2
        for count in range(min(digits, known), 0, -1):
            if len(found := {end.rounded("nearest", count) for end in self._ends}) == 1:
                return found.pop()
        return None

    def rounded(self, direction: str = "nearest", digits: int | None = None) -> Rounded:
        if direction != "nearest":
            ends = [end.rounded(direction, digits) for end in self._ends]
            outermost = (max if direction == "up" else min)(ends, key=Rounded.order)
            return replace(outermost, is_exact=False)
        if (found := self._nearest(digits or self.digits)) is None:
            raise UndecidedError(f"no digit is certain of a number in {self._interval}")
        return replace(found, is_exact=False)

    def __str__(self) -> str:
        return str(self.rounded()) if self.has_digits else self._interval

    @property
    def _interval(self) -> str:
        return f"[{self.rounded('down')}, {self.rounded('up')}]"
