"""Integrating between two ends.

Arb integrates a stretch on which the integrand is bounded. An end that is infinite, or near which
the integrand is not analytic, is carried to x = ∞. There its expansion encloses the tail or proves
divergence, and Arb takes what comes before in log x. A singular point inside becomes two such ends.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import acb, arb, ctx, fmpq

from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.language.text import to_text
from boundcalc.language.tree import (
    TRUTH_OPS,
    Node,
    call,
    infinite_sign,
    joined,
    name,
    number,
    substitute,
    subtrees,
)
from boundcalc.numeric.balls import UNDEFINED, Value, fraction, is_finite
from boundcalc.numeric.digits import estimate_text
from boundcalc.numeric.integrals.integrand import Integrand
from boundcalc.numeric.integrals.near_ends import LogarithmicIntegrand
from boundcalc.numeric.intervals import Unenclosed
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.numeric.sums.coefficients import Equal, zero_test
from boundcalc.numeric.sums.germs import Divergent
from boundcalc.numeric.sums.summation import MAX_BITS, Evaluate
from boundcalc.numeric.sums.tails import Tail
from boundcalc.runtime.precision import working_precision

_SPARE_BITS = 24
_SHORT_ORDER, _LONG_ORDER = 3, 12
_MAX_VALUES = 150_000
_MAX_SPLITS = 32
_MAX_WRITTEN_OUT = 200
_SAMPLES = (0.0137035999, 0.1715728753, 0.3819660113, 0.6137056389, 0.8284271247, 0.9869604401)
_X = "#x"


class DivergentIntegral(InputError):
    """The integral provably has no finite value."""


class _Unbounded(Unenclosed):
    def __init__(self, place: arb) -> None:
        super().__init__()
        self.place = place


def integral(
    node: Node,
    ends: tuple[Value, Value],
    values: Mapping[str, Value],
    evaluate: Evaluate,
    equal: Equal,
) -> Value:
    """An enclosure, about as precise as the working precision. Ends and values may be any balls.

    `equal` proves two constant trees equal.
    """
    known = dict(values)
    trees: list[Node] = []
    for tree, value in zip(node.outer_args, ends, strict=True):
        if type(value) is fmpq:
            tree = number(fraction(value))
        elif not (infinite_sign(tree) or value.is_finite()):
            return UNDEFINED
        elif tree.names:
            known[key := f"#end{len(trees)}"] = value
            tree = name(key)
        trees.append(tree)
    return _Integration(node, known, evaluate, equal).between(*trees)


class _Integration:
    """Ends are trees, so that pi can be had to more digits near a singularity."""

    def __init__(
        self, node: Node, values: Mapping[str, Value], evaluate: Evaluate, equal: Equal
    ) -> None:
        self._values, self._is_zero = values, zero_test(equal, values)
        self._value = lambda part: evaluate(part, values)
        self._variable, self._quoted = node.value, excerpt(to_text(node.args[0]), 100)
        self._body = self._written_out(node.args[0])
        self._f = Integrand(self._body, self._variable, self._value)
        self._bits = max(ctx.prec - _SPARE_BITS, ctx.prec // 2)
        self._values_left, self._splits_left = _MAX_VALUES + self._bits**2 // 4, _MAX_SPLITS

    def _written_out(self, node: Node) -> Node:
        """With each short sum or product that holds the variable as its terms."""
        if self._variable not in node.names:
            return node
        if not node.binds:
            return node.with_args([self._written_out(arg) for arg in node.args])
        if node.binds_integer and all(self._variable not in end.names for end in node.outer_args):
            first, last = map(self._value, node.outer_args)
            are_whole = all(type(end) is fmpq and end.q == 1 for end in (first, last))
            if are_whole and last - first < _MAX_WRITTEN_OUT:
                indices = range(int(first.p), int(last.p) + 1)
                terms = [substitute(node.args[0], {node.value: number(i)}) for i in indices]
                op, empty = ("add", 0) if node.op == "sum" else ("mul", 1)
                return self._written_out(joined(op, terms or [number(empty)]))
        raise self._undecided(
            f"{self._variable} is inside an integral, or a sum or product of more than "
            f"{_MAX_WRITTEN_OUT} terms or of varying length"
        )

    def _undecided(self, reason: str) -> UndecidedError:
        return UndecidedError(f"cannot enclose the integral of {self._quoted}: {reason}")

    def _place(self, where: Node | arb) -> str:
        if isinstance(where, Node) and not where.names:
            return f"{self._variable} = {excerpt(to_text(where))[1:-1]}"
        value = arb(self._value(where)) if isinstance(where, Node) else where
        return f"{self._variable} = {estimate_text(float(value), 6)}"

    def between(self, a: Node, b: Node) -> Value:
        low, high = self._value(a), self._value(b)
        if a is b and (type(low) is fmpq or not a.names):
            return fmpq(0)
        if type(low) is type(high) is fmpq and (polynomial := self._f.polynomial()) is not None:
            primitive = polynomial.integral()
            return primitive(high) - primitive(low)
        if ctx.prec > MAX_BITS:
            raise UndecidedError("an integral is limited to 1,000 digits")
        try:
            return self._split(a, b)
        except _Unbounded as trouble:
            if not self._f.has_constants:
                for part in subtrees(self._body):
                    is_constant = part.names <= self._values.keys() - {self._variable}
                    if (
                        is_constant
                        and part.op not in TRUTH_OPS
                        and not is_finite(self._value(part))
                    ):
                        raise self._undecided(f"{excerpt(to_text(part))} has no value") from None
            point, self._splits_left = _simple_point(trouble.place), self._splits_left - 1
            if point and self._splits_left > 0 and _is_inside(self._value(point), low, high):
                return self.between(a, point) + self.between(point, b)
            place = self._place(trouble.place)
            raise self._undecided(f"it may be unbounded or undefined near {place}") from None

    def _split(self, a: Node, b: Node) -> arb:
        if infinite_sign(a) and infinite_sign(b):
            return self._split(a, number(0)) + self._split(number(0), b)
        if infinite_sign(a):
            return -self._split(b, a)
        low, high = arb(self._value(a)), arb(self._value(b))
        if side := infinite_sign(b):
            far = instance("x*2^y", number(side), number(_size(abs(low) + 1)))
            return self._split(a, far) + self._to_end(far, b)
        if low.overlaps(high):
            return self._quadrature(self._f, low, high, arb(1))
        points = [(low + (high - low) * share).mid() for share in _SAMPLES]
        scale = self._scale(points, [high - low] * len(points), low, high)
        for point in points:
            if not self._f.real(point).is_finite():
                raise _Unbounded(point)
        near = arb(0, abs(high - low) / 4096)
        is_regular = [self._f.analytic(acb(end + near, near)).is_finite() for end in (low, high)]
        if all(is_regular):
            return self._quadrature(self._f, low, high, scale)
        middle = instance("(x + y)/2", a, b)
        centre = arb(self._value(middle))
        first, second = (
            self._quadrature(self._f, centre, end, scale) if regular else self._to_end(middle, tree)
            for tree, end, regular in zip((a, b), (low, high), is_regular, strict=True)
        )
        return second - first

    def _scale(self, points: list[arb], widths: list[arb], low: arb, high: arb) -> arb:
        """The integral's rough size. It sets the tolerance, and has no part in the proof."""
        sizes = [arb(0)]
        for point, width in zip(points, widths, strict=True):
            if (value := self._f.real(point)).is_finite():
                sizes.append(abs(value * width).mid())
            else:
                self._refuse_gap(point, low, high)
        return max(sizes) if max(sizes) > 0 else arb(1)

    def _refuse_gap(self, point: arb, low: arb, high: arb) -> None:
        around = point + arb(0, abs(point) / 2**60 + arb(2) ** -ctx.prec)
        if _is_inside(around, low, high) and self._f.is_undefined(around):
            raise InputError(f"{self._quoted} is undefined or not real around {self._place(point)}")

    def _to_end(self, start: Node, end: Node) -> arb:
        """∫ from `start` to an end, with x from 1 to ∞. If the end is ±∞, `start` has its sign."""
        x = name(_X)
        if infinite_sign(end):
            place, rate = call("mul", start, x), start
        else:
            place = instance("y + (x - y)/z", start, end, x)
            rate = instance("(y - x)/z^2", start, end, x)
        stretched = call("mul", substitute(self._body, {self._variable: place}), rate)

        def in_log(tree: Node) -> Integrand:
            return LogarithmicIntegrand(tree, _X, self._value, self._is_zero)

        to_place, to_width = in_log(place).real, in_log(call("mul", rate, x)).real
        logs = [arb(2) ** k * _SAMPLES[2] for k in range(-2, 8)]
        ends = arb(self._value(start)), arb(self._value(end))
        scale = self._scale([to_place(L).mid() for L in logs], list(map(to_width, logs)), *ends)
        try:
            length, beyond = self._tail(stretched, scale * arb(2) ** -self._bits)
        except Divergent:
            message = f"the integral of {self._quoted} diverges at {self._place(end)}"
            raise DivergentIntegral(message) from None
        except Unenclosed:
            if not self._f.has_constants:
                raise _Unbounded(ends[0]) from None
            raise self._undecided(
                f"towards {self._place(end)} it must settle to a product of powers, logarithms "
                "and exponentials, without oscillating"
            ) from None
        # Near a finite end the variable agrees with it in `length` bits, and more may cancel.
        # No precision sharpens a parameter that is given as a ball.
        are_exact = all(type(value) is fmpq for value in self._values.values())
        for extra in (0, length, 2 * length, 4 * length)[: 4 if are_exact else 2]:
            with working_precision(bits := min(ctx.prec + extra, 4 * MAX_BITS)):
                f, last = in_log(call("mul", stretched, x)), length * arb.const_log2()
                if f.real(last).rad() < scale * arb(2) ** -self._bits:
                    break
        with working_precision(bits):
            return beyond + self._quadrature(f, arb(0), last, scale, to_place)

    def _tail(self, term: Node, tolerance: arb) -> tuple[int, arb]:
        """A short expansion is much quicker. Deep cancellation and slow decay need a long one."""

        def enclosed(order: int) -> tuple[int, arb]:
            tail = Tail(term, _X, self._value, self._is_zero, order + self._bits // 200)
            return tail.enclosed(8, tolerance, is_sum=False)

        with suppress(Unenclosed):
            return enclosed(_SHORT_ORDER)
        return enclosed(_LONG_ORDER)

    def _quadrature(
        self,
        f: Integrand,
        low: arb,
        high: arb,
        scale: arb,
        to_place: Callable[[arb], arb] = lambda x: x,
    ) -> arb:
        """Arb would swallow an exception and work on. So it is kept, and Arb is fed zeros."""
        failures: list[BaseException] = []
        least = abs(high - low).min(1) / 2**60 + 4 * (low.rad() + high.rad())

        def value(z: acb, must_be_analytic: bool) -> Any:
            try:
                if failures:
                    return acb(0)
                self._values_left -= 1
                if self._values_left < 0:
                    raise self._undecided("it oscillates or jumps too often")
                if must_be_analytic:
                    return f.analytic(z)
                found = f.real(x := z.real)
                if not found.is_finite():
                    if _is_inside(x.mid(), low, high) and f.is_undefined(x):
                        self._refuse_gap(to_place(x.mid()), to_place(low), to_place(high))
                    if x.rad() <= least + abs(x.mid()) / 2**50:
                        raise _Unbounded(to_place(x.mid()))
                return acb(found)
            except BaseException as error:
                failures.append(error)
                return acb(0)

        share = arb(2) ** -self._bits
        depth = 4 * ctx.prec + _size(abs(high - low))
        limits = {"eval_limit": 2 * self._values_left + 1000, "depth_limit": min(depth, 10**5)}
        found = acb.integral(
            value, low, high, rel_tol=share, abs_tol=scale * share, use_heap=True, **limits
        )
        if failures:
            raise failures[0]
        return found.real


def _size(x: arb) -> int:
    """A whole k ≥ 0 with x < 2^k."""
    mantissa, exponent = x.upper().man_exp()
    return max(0, int(mantissa.bit_length() + exponent))


def _is_inside(x: Value, a: Value, b: Value) -> bool:
    return a < x < b or b < x < a


def _simple_point(place: arb) -> Node | None:
    """A number with a short formula at about this place. It is a guess: any point may split."""
    if not abs(place) < 1e12:
        return None
    x = float(place)
    root = "sqrt(x)" if x > 0 else "-sqrt(x)"
    for size, formula, most in ((x, "x", 10**4), (x / math.pi, "x*pi", 100), (x * x, root, 100)):
        guess = Fraction(size).limit_denominator(most)
        if abs(guess - size) < 1e-12 * (1 + abs(size)):
            top, bottom = guess.as_integer_ratio()
            if formula == "x*pi" and bottom > 1:
                return instance("pi/y" if top == 1 else "x*pi/y", number(top), number(bottom))
            return instance(formula, number(guess))
    return None
