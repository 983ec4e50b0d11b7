"""What can be proved of an expression all the way to an open end of its parameter's domain."""

import copy
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce

from flint import arb, fmpq

from boundcalc.language.functions import Bound, ends, function
from boundcalc.language.grammar import parse
from boundcalc.language.like_terms import cancelled_difference
from boundcalc.language.tree import Node
from boundcalc.numeric.balls import Value, exact
from boundcalc.numeric.intervals import (
    ONE,
    REALS,
    ZERO,
    Interval,
    Undefined,
    Unenclosed,
    on_domain,
    partial_derivative,
    point,
)
from boundcalc.numeric.parameters import Number
from boundcalc.symbolic.search.binomials import apply
from boundcalc.symbolic.search.envelopes import (
    FLAT,
    LINEAR,
    Exponential,
    Growth,
    TailArithmetic,
    flat,
)
from boundcalc.symbolic.search.line import TAIL_START, End, NumberLine
from boundcalc.symbolic.search.range_enclosure import PieceEnclosure

_HALF = point(fmpq(1, 2))
_UNIT = ZERO | ONE


@lru_cache(maxsize=256)
def _gap(bound: Bound) -> Node:
    return cancelled_difference(parse(bound.upper), parse(bound.lower))


class TailEnclosure(PieceEnclosure):
    """The parameter as t, -t or end ± 1/t, for every t from some start on."""

    def __init__(self, line: NumberLine, low: End, high: End) -> None:
        below, above = line.open_below(low), line.open_above(high)
        end, near, inwards = (low, high, 1) if below else (high, low, -1)
        if (below and above) or near is None:
            raise Unenclosed
        if end is None:
            start: Number = -inwards * near
            variable: Growth = {LINEAR: point(-inwards)}
        else:
            start = 1 / abs(Fraction(near - end))
            variable = flat(point(exact(end))) | {(-1, 0, 0): point(inwards)}
        if start < TAIL_START:
            raise Unenclosed
        self._name, self._variable, self._arithmetic = line.name, variable, TailArithmetic(start)
        self._known: dict[Node, Growth] = {}

    def _sides(self, left: Node, right: Node) -> tuple[Interval, Interval]:
        return self._arithmetic.leading(self._minus(self.growth(left), self.growth(right))), ZERO

    def stays_above(self, node: Node, value: Value, strictly: bool) -> bool:
        gap = self._arithmetic.leading(self._minus(self.growth(node), flat(point(value))))
        return gap.low > 0 if strictly else gap.low >= 0

    def approached(self, node: Node) -> Value | None:
        """The limit at the open end, if that is below every value on the tail, else None."""
        f, tail = self.growth(node), self._arithmetic
        if isinstance(f, Exponential):
            drift = tail.leading(f.exponent).sign if max(f.exponent) > FLAT else 0
            return None if drift != -f.sign else fmpq(0) if drift < 0 else arb.neg_inf()
        if not tail.is_bounded(f):
            return arb.neg_inf() if tail.leading(f).sign < 0 else None
        limit = f.get(FLAT, ZERO)
        rest = {order: c for order, c in f.items() if order != FLAT}
        return limit.low if limit.is_constant and tail.leading(rest).sign > 0 else None

    def is_constant(self, node: Node) -> bool:
        f = self.growth(node)
        return not isinstance(f, Exponential) and all(o == FLAT and f[o].is_constant for o in f)

    def growth(self, node: Node) -> Growth:
        if node not in self._known:
            self._known[node] = self._growth(node)
        return self._known[node]

    def _minus(self, f: Growth, g: Growth) -> Growth:
        return self._arithmetic.add(f, self._arithmetic.neg(g))

    def _growth(self, node: Node) -> Growth:
        op, tail = node.op, self._arithmetic
        if not node.names:
            return flat(self._constant(node))
        if op == "name" and node.value == self._name:
            return self._variable
        if op == "name" or node.binds:
            raise Unenclosed
        if op == "cases":
            return self._cases(node, self.growth, self._between)
        args = [self.growth(arg) for arg in node.args]
        match op:
            case "add" | "mul":
                return reduce(getattr(tail, op), args)
            case "neg" | "exp":
                return getattr(tail, op)(*args)
            case "div":
                return tail.mul(args[0], tail.power(args[1], -ONE))
            case "min" | "max":
                return reduce(lambda f, g: self._extreme(op, f, g), args)
            case "abs":
                return self._extreme("max", args[0], tail.neg(args[0]))
            case "sqrt" | "log" if tail.leading(args[0]).sign < 0:
                raise Undefined
            case "log":
                return tail.log(args[0])
            case "sqrt":
                return tail.power(args[0], _HALF)
            case "pow" if not node.args[1].names:
                return tail.power(args[0], self._constant(node.args[1]))
            case "pow":
                return tail.exp(tail.mul(args[1], tail.log(args[0])))
        if all(map(tail.is_bounded, args)):
            return self._bounded(op, args)
        return self._choose(*args) if op == "choose" else self._growing(op, *args)

    def _between(self, f: Growth, g: Growth) -> Growth:
        """Anything from f to g."""
        tail = self._arithmetic
        if isinstance(f, Exponential) or isinstance(g, Exponential):
            if tail.leading(f).sign == tail.leading(g).sign == 1:
                return tail.exp(self._between(tail.log(f), tail.log(g)))
            f, g = tail.terms(f), tail.terms(g)
        return {order: f.get(order, ZERO) | g.get(order, ZERO) for order in f | g}

    def _extreme(self, op: str, f: Growth, g: Growth) -> Growth:
        try:
            sign = self._arithmetic.leading(self._minus(f, g)).weak_sign
        except Unenclosed:
            sign = None
        if sign is not None:
            return f if (sign > 0) == (op == "max") else g
        if self._arithmetic.is_bounded(f) and self._arithmetic.is_bounded(g):
            return flat(apply(op, [self._arithmetic.range(f), self._arithmetic.range(g)]))
        return self._between(f, g)

    def _bounded(self, op: str, args: list[Growth]) -> Growth:
        """f(c + u) = f(c) + u f'(v), which keeps the order of u; or else the plain range of f."""
        tail = self._arithmetic
        values = [tail.range(arg) for arg in args]
        centre = tail.terms(args[0]).get(FLAT, ZERO)
        if op in ("gamma", "loggamma") and centre.weak_sign == 0:
            raise Unenclosed
        try:
            if len(args) == 1 and centre.is_constant:
                slope = flat(partial_derivative(op, [values[0] | centre]))
                rest = {order: c for order, c in tail.terms(args[0]).items() if order != FLAT}
                return tail.add(flat(apply(op, [centre])), tail.mul(rest, slope))
        except Unenclosed:
            pass
        if op == "ceil" and tail.leading(args[0]).sign == 1:
            return flat(apply("max", [apply(op, values), ONE]))
        return flat(apply(op, values))

    def _growing(self, op: str, x: Growth, *others: Growth) -> Growth:
        """A function of what is unbounded: by its bounds, its identity or its image."""
        record, tail = function(op), self._arithmetic
        if op == "gamma":
            return tail.exp(self._growing("loggamma", x))
        inner = copy.copy(self)
        inner._name, inner._variable, inner._known = "x", x, {}
        low, high, _, _ = ends(record.domain)
        margins = filter(None, (low and f"x - ({low})", high and f"{high} - x"))
        if others or not all(map(inner._is_positive, margins)):
            raise Unenclosed
        has_bounded_image = None not in ends(record.image)
        with suppress(Unenclosed):  # A formula that is undefined says nothing of the function.
            for bound in record.bounds:
                if bound.first_argument is None and inner._is_positive(bound.where):
                    found = inner._within(bound)
                    if not has_bounded_image or tail.is_bounded(found):
                        return found
            if record.identity and not has_bounded_image:
                return inner.growth(parse(record.identity))
        least, most = tail.floor(x), tail.floor(tail.neg(x))
        span = REALS if least is None else Interval(least)
        span = span if most is None else -Interval(most)
        return flat(apply(op, [on_domain(op, span)]))

    def _is_positive(self, formula: str) -> bool:
        return self._arithmetic.leading(self.growth(parse(formula))).sign > 0

    def _within(self, bound: Bound) -> Growth:
        """The lower bound and some part of the gap, so that what the two share stays exact."""
        tail, lower = self._arithmetic, self.growth(parse(bound.lower))
        if isinstance(lower, Exponential):
            return self._between(lower, self.growth(parse(bound.upper)))
        return tail.add(lower, tail.mul(flat(_UNIT), self.growth(_gap(bound))))

    def _log_gamma(self, x: Growth) -> Growth:
        if self._arithmetic.is_bounded(x):
            return flat(apply("loggamma", [self._arithmetic.range(x)]))
        return self._growing("loggamma", x)

    def _choose(self, k: Growth, rest: Growth) -> Growth:
        """For a bounded k, Γ(m + k + 1)/Γ(m + 1) = (m + c)^k with 1/2 <= c <= k + 1.

        That is the mean value theorem with log(x - 1/2) < ψ(x) < log x.
        """
        tail = self._arithmetic
        if any(tail.leading(part).weak_sign not in (0, 1) for part in (k, rest)):
            raise Unenclosed
        k, rest = (rest, k) if tail.is_bounded(rest) else (k, rest)
        below = self._log_gamma(tail.add(k, flat(ONE)))
        if tail.is_bounded(k):
            shift = flat(_HALF | (tail.range(k) + ONE))
            above = tail.mul(k, tail.log(tail.add(rest, shift)))
        else:
            whole, part = (tail.add(x, flat(ONE)) for x in (tail.add(k, rest), rest))
            above = self._minus(self._log_gamma(whole), self._log_gamma(part))
        return tail.exp(self._minus(above, below))
