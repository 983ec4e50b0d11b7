"""What can be proved of an expression over one bounded range: its values and its direction."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, reduce
from typing import TypeVar

from flint import arb, ctx

from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.like_terms import cancelled_difference
from boundcalc.language.signs import is_whole
from boundcalc.language.tree import COMPARISONS, Node, as_fraction, name, subtrees
from boundcalc.numeric.balls import OPERATIONS, Truth, Value
from boundcalc.numeric.enclosures import GUARD_BITS, decide, is_accurate, refine
from boundcalc.numeric.intervals import (
    ONE,
    ZERO,
    Interval,
    Undefined,
    Unenclosed,
    compared,
    direction,
    image,
    partial_derivative,
    point,
)
from boundcalc.symbolic.algebra.calculus import Trend, arithmetic_trend, common, times
from boundcalc.symbolic.search.binomials import apply, choice_rate, is_regular_choice

T = TypeVar("T")

_MAX_SIDES = 8


@lru_cache(maxsize=4096)
def constant(tree: Node, bits: int) -> Value:
    """A tree with no names, at this working precision."""
    wanted = max(bits - GUARD_BITS, 16)
    return refine(tree, {}, wanted, lambda value: is_accurate(value, wanted))


@lru_cache(maxsize=1024)
def constant_truth(test: Node) -> bool:
    return decide(test, {})


class PieceEnclosure(ABC):
    """What is proved over one range. A method raises `Unenclosed` where it has nothing to say."""

    @abstractmethod
    def _sides(self, left: Node, right: Node) -> Iterable[Interval]:
        """Two intervals that compare as these do."""

    def truth(self, test: Node) -> Truth:
        if not test.names:
            return constant_truth(test)
        if test.op in COMPARISONS:
            return compared(test.op, *self._sides(*test.args))
        try:
            parts = [self.truth(arg) for arg in test.args]
        except Undefined:  # Another part may settle it.
            raise Unenclosed from None
        return OPERATIONS["not"](*parts) if test.op == "not" else reduce(OPERATIONS[test.op], parts)

    def _constant(self, node: Node) -> Interval:
        try:
            return point(constant(node, ctx.prec))
        except UndecidedError:
            raise Unenclosed from None

    def _branches(self, node: Node) -> list[Node]:
        """The values of `cases` that may be taken."""
        found: list[Node] = []
        for test, value in zip(node.args[::2], node.args[1::2], strict=False):
            with _unless_skipped(bool(found)):
                holds = self.truth(test)
            if holds is not False:
                found.append(value)
            if holds:
                return found
        return [*found, node.args[-1]]

    def _cases(self, node: Node, enclose: Callable[[Node], T], hull: Callable[[T, T], T]) -> T:
        branches = self._branches(node)
        with _unless_skipped(len(branches) > 1):
            return reduce(hull, map(enclose, branches))


@contextmanager
def _unless_skipped(may_be_skipped: bool) -> Iterator[None]:
    """A part of `cases` that is undefined proves nothing if it may not be reached."""
    try:
        yield
    except (Undefined, InputError):
        if may_be_skipped:
            raise Unenclosed from None
        raise


def truth_by_image(test: Node, key: str, span: Interval) -> Truth:
    """A comparison on a range that may be infinite, or hold a pole. It fails where undefined."""

    def values(node: Node) -> Interval:
        if not node.names:
            return point(constant(node, ctx.prec))
        if node.op in ("name", "cases") or node.binds:
            if node is not name(key):
                raise Unenclosed
            return span
        return image(node.op, [values(arg) for arg in node.args])

    try:
        left, right = map(values, test.args)
    except (Unenclosed, InputError, UndecidedError):
        return None
    gap = left - right if test.op in ("gt", "ge") else right - left
    is_strict = test.op in ("gt", "lt")
    if (-gap).is_above_zero(not is_strict):
        return False
    return True if left.defined and right.defined and gap.is_above_zero(is_strict) else None


class RangeEnclosure(PieceEnclosure):
    """One name over one range. `logarithmic` takes slopes in log x, where powers have one rate."""

    def __init__(self, key: str, span: Interval, logarithmic: bool = False) -> None:
        self._name, self._span = key, span
        self._logarithmic = logarithmic and span.low > 0
        self._values: dict[Node, Interval] = {}
        self._assumed: dict[Node, Interval] = {}
        self._trends: dict[Node, Trend] = {}
        self._slopes: dict[Node, Interval] = {}
        self._rates: dict[Node, Interval] = {}

    def value(self, node: Node) -> Interval:
        """Success also proves that the node is defined throughout."""
        if (known := self._values.get(node)) is None:
            known = self._values[node] = self._value(node)
        return known

    def _value(self, node: Node) -> Interval:
        if not node.names:
            return self._constant(node)
        if node.op == "name" and node.value == self._name:
            return self._span
        if node.op == "name" or node.binds:
            raise Unenclosed
        if node.op == "cases":
            return self._cases(node, self.value, operator.or_)
        return apply(node.op, [self.value(arg) for arg in node.args])

    def _sides(self, left: Node, right: Node) -> Iterable[Interval]:
        return self.value(left), self.value(right)

    def gap_trend(self, left: Node, right: Node) -> Trend:
        """The direction of left - right, or of left/right: either way, they cross at most once."""
        x, y = self.value(left), self.value(right)
        if (found := common([self.trend(left), times(self.trend(right), -1)])) is not None:
            return found
        try:
            if x.sign == y.sign == 1:
                found = (self.rate(left) - self.rate(right)).weak_sign
            return (self.slope(left) - self.slope(right)).weak_sign if found is None else found
        except Unenclosed:
            return None

    def trend(self, node: Node) -> Trend:
        """By the rules for monotone functions, and failing those by the sign of the slope."""
        if node not in self._trends:
            if not node.names or self.value(node).is_constant:
                found: Trend = 0
            elif (found := self._trend(node)) is None:
                try:
                    sign = self.value(node).sign
                    found = times((self.rate if sign else self.slope)(node).weak_sign, sign or 1)
                except Unenclosed:
                    found = None
            self._trends[node] = found
        return self._trends[node]

    def _trend(self, node: Node) -> Trend:
        op, args = node.op, node.args
        if op == "name":
            return 1
        if op == "cases":
            first, *others = self._branches(node)
            return self._staircase_trend(node) if others else self.trend(first)
        trends, values = [self.trend(arg) for arg in args], [self.value(arg) for arg in args]
        signs = [value.weak_sign for value in values]
        if op in ("min", "max"):
            return common(map(self.trend, self._contenders(node)))
        if op == "choose" and is_regular_choice(*values):
            return common(trends)
        if op in ("add", "neg", "mul", "div"):
            return arithmetic_trend(op, trends, signs)
        if op == "pow" and values[0].low >= 0:
            growth = (values[0] - ONE).weak_sign
            return common([times(trends[0], signs[1]), times(trends[1], growth)])
        if len(args) == 1:
            return times(trends[0], direction(op, values[0]))
        return 0 if common(trends) == 0 else None

    def _staircase_trend(self, node: Node) -> Trend:
        """cases(test: s + 1, s) follows a whole number s, if the test does so while s stands still.

        Where s moves it moves by at least 1, which no change of the test can undo.
        """
        if len(node.args) != 3 or node.args[0].op not in ("lt", "le", "gt", "ge"):
            return None
        test, taken, otherwise = node.args
        step = as_fraction(cancelled_difference(taken, otherwise))
        stairs = next((s for s in (otherwise, taken) if is_whole(s)), None)
        if step not in (1, -1) or stairs is None:
            return None
        still = RangeEnclosure(self._name, self._span, self._logarithmic)
        still._values, still._trends[stairs] = self._values, 0
        still._slopes[stairs] = still._rates[stairs] = ZERO
        turning_true = times(still.gap_trend(*test.args), 1 if test.op[0] == "g" else -1)
        return common([self.trend(stairs), times(turning_true, 1 if step == 1 else -1)])

    def slope(self, node: Node) -> Interval:
        """The derivative; at a corner, both of its one-sided values."""
        if node not in self._slopes:
            self._slopes[node] = self._slope(node) if node.names else ZERO
        return self._slopes[node]

    def _slope(self, node: Node) -> Interval:
        op, args, value = node.op, node.args, self.value(node)
        if value.rational is not None:
            return ZERO
        if op == "name":
            return value if self._logarithmic else ONE
        if op in ("min", "max", "cases"):
            return reduce(operator.or_, map(self.slope, self._contenders(node)))
        if op in ("add", "neg"):
            return apply(op, [self.slope(arg) for arg in args])
        values = [self.value(arg) for arg in args]
        if op == "mul":
            terms = (
                apply("mul", [*values[:i], self.slope(arg), *values[i + 1 :]])
                for i, arg in enumerate(args)
                if arg.names
            )
            return reduce(operator.add, terms)
        if op == "div":
            return (self.slope(args[0]) - value * self.slope(args[1])) / values[1]
        if op == "pow" and not args[1].names:
            return values[1] * values[0] ** (values[1] - ONE) * self.slope(args[0])
        if op in ("pow", "choose"):
            if (rate := self._own_rate(node)) is None:
                raise Unenclosed
            return value * rate
        if op == "abs":
            sign = values[0].weak_sign
            return self.slope(args[0]) * (point(sign) if sign else ONE | -ONE)
        moving = ((i, arg) for i, arg in enumerate(args) if arg.names)
        return reduce(
            operator.add, (partial_derivative(op, values, i) * self.slope(arg) for i, arg in moving)
        )

    def _contenders(self, node: Node) -> list[Node]:
        """The arguments that a continuous choice may follow."""
        if node.op == "cases":
            if len(found := self._branches(node)) > 1:
                raise Unenclosed
            return found
        beaten, chosen = "gt" if node.op == "min" else "lt", self.value(node)
        return [arg for arg in node.args if not compared(beaten, self.value(arg), chosen)]

    def rate(self, node: Node) -> Interval:
        """The slope of log |node|. Factors add here, so it stays tight where values are vast."""
        if node not in self._rates:
            if not (value := self.value(node)).sign:
                raise Unenclosed
            if not node.names or value.rational is not None:
                return ZERO
            self._rates[node] = self._own_rate(node) or self.slope(node) / value
        return self._rates[node]

    def _own_rate(self, node: Node) -> Interval | None:
        op, args = node.op, node.args
        if op == "name":
            return ONE if self._logarithmic else None
        if op in ("min", "max", "cases"):
            return reduce(operator.or_, map(self.rate, self._contenders(node)))
        values = [self.value(arg) for arg in args]
        if op in ("mul", "neg", "abs"):
            return reduce(operator.add, map(self.rate, args))
        if op == "div":
            return self.rate(args[0]) - self.rate(args[1])
        if op == "sqrt":
            return self.rate(args[0]) / point(2)
        if op == "exp":
            return self.slope(args[0])
        if op == "gamma":
            return apply("digamma", values) * self.slope(args[0])
        if op == "pow":
            rate = values[1] * self.rate(args[0])
            if args[1].names:
                rate += self.slope(args[1]) * apply("log", values[:1])
            return rate
        if op == "add" and abs(sum(value.sign for value in values)) == len(args):
            return self._mean_rate(node)
        if op == "choose" and is_regular_choice(*values):
            parts = zip(args, values, values[::-1], strict=True)
            terms = [
                self.slope(arg) * choice_rate(x, other) for arg, x, other in parts if arg.names
            ]
            return reduce(operator.add, terms, ZERO)
        return None

    def _mean_rate(self, node: Node) -> Interval:
        """The rate of a sum of one sign is the mean of its terms' rates, weighted by size."""
        largest = max(node.args, key=lambda arg: arb(abs(self.value(arg)).low).mid())
        mean = base = self.rate(largest)
        for arg in node.args:
            if arg is not largest:
                weight = (self.value(arg) / self.value(node)) & (ZERO | ONE)
                mean += weight * (self.rate(arg) - base)
        plain = self.slope(node) / self.value(node)
        return mean & plain & reduce(operator.or_, map(self.rate, node.args))

    def either_side(self, node: Node) -> list["RangeEnclosure"]:
        """This range once for each value of the first few roundings that jump just once."""
        sides = [self]
        for part in subtrees(node):
            if part.op in ("floor", "ceil") and part.names and len(sides) < _MAX_SIDES:
                sides = [new for side in sides for new in side._split_at(part)]
        return sides

    def _split_at(self, rounding: Node) -> list["RangeEnclosure"]:
        try:
            whole = self.value(rounding)
        except Unenclosed:
            return [self]
        if point(whole.high - whole.low).rational != 1:
            return [self]
        sides = [RangeEnclosure(self._name, self._span), RangeEnclosure(self._name, self._span)]
        for side, value in zip(sides, (whole.low, whole.high), strict=True):
            side._assumed = {**self._assumed, rounding: point(value)}
            side._values |= side._assumed
        return sides
