"""Adding up a series.

A sum is cut at some X, often astronomically large, beyond which the summand's germ encloses the
tail, or its expansion does where leading terms cancel.
Before X, a few terms are added one by one, and the rest is an integral with Euler–Maclaurin
corrections. The integral is taken in log x, so the cost hardly depends on where the bulk lies.
Every error is bounded by Cauchy's estimates, from the summand's sectors.
"""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from flint import arb, arb_series, ctx, fmpq

from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call
from boundcalc.numeric.balls import Value
from boundcalc.numeric.intervals import Unenclosed
from boundcalc.numeric.sums.arithmetics import BALLS, SECTORS, TAYLOR, germ_arithmetic
from boundcalc.numeric.sums.coefficients import Equal, zero_test
from boundcalc.numeric.sums.germs import ONE, Divergent, Germ, Germs
from boundcalc.numeric.sums.periods import residue_classes
from boundcalc.numeric.sums.powers import closed_integral
from boundcalc.numeric.sums.ratios import balanced
from boundcalc.numeric.sums.sectors import ZERO, Sector
from boundcalc.numeric.sums.tails import MAX_CUTOFF_BITS, Tail
from boundcalc.numeric.sums.terms import Function, Summand
from boundcalc.runtime.precision import working_precision

Evaluate = Callable[[Node, Mapping[str, Value]], Value]

MAX_BITS = 4096
_SPARE_BITS = 40
_FIRST_REGULAR = 2  # Terms before it are taken as written: they often have a case of their own.
_MAX_TERMS = 200_000
_MAX_BOUNDS = 20_000


class DivergentSum(InputError):
    """The sum provably has no finite value."""

    sign = 0


def infinite_sum(
    node: Node,
    values: Mapping[str, Value],
    first: int,
    evaluate: Evaluate,
    equal: Equal = operator.is_,
) -> arb:
    """An enclosure of a sum from `first` to infinity, whose term's free names have these values.

    It is about as precise as the working precision, less some bits that rounding may use up.
    """
    if ctx.prec > MAX_BITS:
        raise UndecidedError("an infinite sum is limited to 1,000 digits")
    term, index = node.args[0], node.value
    classes = residue_classes(term, index, lambda part: evaluate(part, values))
    summation = partial(_Summation, index, values, evaluate, equal)
    total, signs = arb(0), set()
    try:
        for r, part in enumerate(classes):
            try:
                total += summation(part).from_index(-((r - first) // len(classes)))
            except Divergent as divergence:
                signs.add(divergence.sign)
            except _UndefinedTerm as undefined:
                place = undefined.index * len(classes) + r
                raise InputError(f"{_quoted(term)} is undefined at {index} = {place}") from None
    except Unenclosed:
        signs = {-1, 1}
    if len(signs) == 2 and len(classes) > 1:
        try:
            return _by_periods(classes, first, summation)
        except Divergent as divergence:
            signs = {divergence.sign}
        except (Unenclosed, _UndefinedTerm):
            pass
    if len(signs) == 2:
        raise UndecidedError(
            f"cannot enclose the sum of {_quoted(term)}: its terms must settle to "
            "products of powers, logarithms and exponentials, with no kink or "
            "narrow peak past about the millionth"
        )
    if signs:
        error = DivergentSum(
            f"the sum of {_quoted(term)} diverges to {'-' * (-1 in signs)}infinity"
        )
        error.sign = signs.pop()
        raise error
    return total


def _by_periods(classes: list[Node], first: int, summation: Callable[..., "_Summation"]) -> arb:
    """Classes that diverge may cancel. Terms that tend to 0 can be added a period at a time."""
    if not all(summation(part).tail(6).tends_to_zero() for part in classes):
        raise Unenclosed
    start = -(-first // (period := len(classes)))
    before = sum(
        summation(classes[i % period]).exact_term(i // period) for i in range(first, start * period)
    )
    return summation(call("add", *classes), period).from_index(start) + before


def _quoted(term: Node) -> str:
    return excerpt(to_text(term), 100)


class _UndefinedTerm(ArithmeticError):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index


class _Summation:
    def __init__(
        self,
        index: str,
        values: Mapping[str, Value],
        evaluate: Evaluate,
        equal: Equal,
        term: Node,
        step: int = 1,
    ) -> None:
        def constants(part: Node) -> Value:
            return evaluate(part, values)

        self.exact_term = lambda i: evaluate(term, {**values, index: fmpq(i)})
        self._has_exact_values = all(isinstance(value, fmpq) for value in values.values())
        regrouped = balanced(term, index, constants)
        self._term = Summand(regrouped, index, constants, _FIRST_REGULAR)
        self.tail = lambda order: Tail(
            regrouped, index, constants, zero_test(equal, values), order, step
        )
        self._value, self._sector = self._term.compiled(BALLS), self._term.compiled(SECTORS)
        self._taylor: dict[int, Function] = {}
        self._bits = max(ctx.prec - _SPARE_BITS, ctx.prec // 2)
        self._head = max(24, self._bits // 2)
        self._terms_left, self._bounds_left = _MAX_TERMS, _MAX_BOUNDS

    def from_index(self, first: int) -> arb:
        start = max(first, 0) + self._head
        terms = self._terms(first, start)
        head = sum(terms, arb(0))
        if not head.is_finite():
            return head
        scale = max(sum(map(abs, terms), arb(0)).mid(), self._bulk(start))
        self._tolerance = (scale if scale > 0 else arb(2) ** -self._bits) * arb(2) ** -self._bits
        self._log_tolerance = float(self._tolerance.log())
        end, tail = self._cutoff(start)
        return head + self._between(start, end) + tail

    def _terms(self, first: int, end: int) -> list[arb]:
        """The terms one by one. Exact arithmetic takes over at a tie, such as floor(i/3) at 3."""
        self._terms_left -= end - first
        if self._terms_left < 0:
            raise Unenclosed
        terms = [self._value(arb(i)) for i in range(first, end)]
        for i, term in enumerate(terms, first):
            if i < _FIRST_REGULAR or not term.rel_accuracy_bits() > self._bits // 2:
                terms[i - first] = arb(self.exact_term(i))
                if self._has_exact_values and not terms[i - first].is_finite():
                    with working_precision(2 * MAX_BITS):
                        terms[i - first] = arb(self.exact_term(i))
                    if not terms[i - first].is_finite():
                        raise _UndefinedTerm(i)
        return terms

    def _bulk(self, start: int) -> arb:
        """Roughly the largest x·|f(x)|. It sets the tolerance, and has no part in the proof."""

        def size(u: float) -> arb:
            x = arb(u).exp().mid().floor()
            value = abs(self._value(x)) * x
            return value.abs_lower() if value.is_finite() else arb(0)

        best = math.log(start)
        most = size(best)
        while best < MAX_CUTOFF_BITS / 4 and (further := size(2 * best)) > most:
            best, most = 2 * best, further
        step = best / 2
        while step > 2:
            places = (u for u in (best - step, best + step) if u >= math.log(start))
            most, best = max((most, best), *((size(u), u) for u in places))
            step /= 2
        return most

    def _cutoff(self, start: int) -> tuple[int, arb]:
        """An X ≥ start, and an enclosure of Σ_{i ≥ X}."""
        germs = Germs(arb(3))
        germ, length = self._term.compiled(germ_arithmetic(germs)), max(8, start.bit_length())
        previous, tolerance = None, self._tolerance
        while length <= MAX_CUTOFF_BITS:
            germs.move_to(length * arb.const_log2())
            try:
                leading = germ(Germ(arb(1), ONE))
                tail = germs.tail(leading, tolerance)
            except Unenclosed:
                pass
            else:
                # The constants' own radii may keep the tail above the tolerance.
                sharp = leading.c.rel_accuracy_bits() > self._bits // 2
                stalled = sharp and previous is not None and tail.rad() > previous / 4
                if tail.is_finite() and (tail.rad() < 4 * tolerance or stalled):
                    return 1 << length, tail
                previous = tail.rad()
            length += length if length > 8 else 4
        expanded = self.tail(min(max(self._bits // 8, 12), 32))
        length, tail = expanded.enclosed(max(8, start.bit_length()), tolerance, is_sum=True)
        return 1 << length, tail

    def _between(self, first: int, end: int) -> arb:
        """Σ_{first ≤ i < end}. A range with a kink or a singularity near it is split."""
        total, ranges = arb(0), [(first, end)]
        while ranges:
            a, b = ranges.pop()
            if b - a <= 4 * self._head:
                total += sum(self._terms(a, b))
            elif (piece := self._euler_maclaurin(a, b)) is not None:
                total += piece
            else:
                middle = math.isqrt(a * b)
                ranges += [(middle, b), (a, middle)]
        return total

    def _log_bound(self, low: float, high: float, height: float) -> float:
        """The logarithm of a bound on |f| where log x is in the box, if f is analytic there."""
        self._bounds_left -= 1
        if self._bounds_left < 0:
            raise Unenclosed
        try:
            margin = 1e-12 * (1 + high)
            return self._sector(Sector(1, low - margin, high + margin, height + margin)).high
        except Unenclosed:
            return math.inf

    def _euler_maclaurin(self, a: int, b: int) -> arb | None:
        """Σ_{a ≤ i < b} f = ∫_a^b f + E(b) - E(a) + R, with |R| ≤ |B_2m|/(2m)! ∫_a^b |f^(2m)|.

        If |f| ≤ M within r·x of x, then |f^(2m)(x)| ≤ (2m)! M / (rx)^2m.
        """
        for reach in (1, 0.4, 0.1, 0.01, 0.001):
            r = -math.expm1(-reach)  # |log(1 + w)| ≤ reach for |w| ≤ r.
            if r * min(a, 1 << 50) < self._bits / 12:
                return None
            if boxes := self._cover(math.log(a), math.log(b), reach):
                break
        else:
            return None
        if all(bound == ZERO.high for _, bound in boxes):
            return arb(0)
        for m in range(2, self._bits // 2, 1 + self._bits // 100):
            # |B_2m| ≤ 3.3 (2m)!/(2π)^2m, and ∫_x^∞ t^-2m dt ≤ x^(1-2m)/3.
            factor = math.lgamma(2 * m + 1) - 2 * m * math.log(2 * math.pi * r) + 0.2
            error = factor + max(bound - (2 * m - 1) * u for u, bound in boxes)
            error += math.log(len(boxes))
            if error < self._log_tolerance:
                break
        else:
            return None
        ends = self._correction(b, m, r, reach) - self._correction(a, m, r, reach)
        return self._integral(a, b) + ends + arb(0, arb(error).exp()) if ends.is_finite() else None

    def _cover(self, low: float, high: float, reach: float) -> list[tuple[float, float]] | None:
        """Each box's start and bound. Boxes lengthen, since x^-2m makes up for looser bounds."""
        boxes, u, width = [], low, 1.0
        while u < high:
            bound = self._log_bound(u - reach, min(u + width, high) + reach, reach)
            if bound < math.inf:
                boxes.append((u, bound))
                u, width = u + width, 3 * width
            elif width > reach:
                width /= 4
            else:
                return None
        return boxes

    def _correction(self, x: int, m: int, r: float, reach: float) -> arb:
        """E(x) = -f(x)/2 + Σ_{k ≤ m} B_2k/(2k)! f^(2k-1)(x)."""
        u = math.log(x)
        bound = self._log_bound(u - reach, u + reach, reach)
        if bound < self._log_tolerance + 8 and u + math.log(r) > math.log(m):
            # By Cauchy's estimate each correction is below M/(12rx), and a quarter of the last.
            return arb(0, arb(bound - u - math.log(r)).exp()) - self._value(arb(x)) / 2
        previous, ctx.cap = ctx.cap, 2 * m
        try:
            if m not in self._taylor:  # Its constants are series of this length.
                self._taylor[m] = self._term.compiled(TAYLOR)
            taylor = self._taylor[m](arb_series([x, x], prec=2 * m))
        except (ValueError, ZeroDivisionError):  # A ball holds 0 at this precision.
            return arb.nan()
        finally:
            ctx.cap = previous
        total, step = arb(0), 1 / arb(x) ** 2
        for k in range(m, 0, -1):
            total = total * step + taylor[2 * k - 1] * _bernoulli_over(2 * k)
        return total / x - taylor[0] / 2

    def _integral(self, a: int, b: int) -> arb:
        """∫_a^b f(x) dx, in closed form or by Gauss–Legendre rules in u = log x."""
        closed = closed_integral(self._term, a, b)
        if closed is not None and closed.rad() < self._tolerance:
            return closed
        total, value, exp = arb(0), self._value, arb.exp
        panels = [(arb(a).log(), arb(b).log())]
        while panels:
            low, high = panels.pop()
            middle, half = (low + high) / 2, (high - low) / 2
            count, error = self._rule_size(float(middle), float(half))
            if count > self._bits * 0.6 + 8:
                split = (low * high).sqrt().mid()
                panels += [(low, split), (split, high)]
                continue
            part = arb(0)
            for node, weight in _gauss_legendre(count, ctx.prec):
                x = exp(middle + half * node)
                part += value(x) * x * weight
            total += part * half + arb(0, arb(error).exp())
        return total

    def _rule_size(self, middle: float, half: float) -> tuple[int, float]:
        """The fewest nodes that meet the tolerance, and the logarithm of their error.

        If |g| ≤ M in the ellipse with foci ±1 and semi-axes that add up to ρ, then the n-point
        rule is within 64M / (15 (ρ - 1) ρ^(2n-1)) of ∫ g over [-1, 1].
        """
        best = (self._bits * 4, 0.0)
        for height in (2.4 * half, 1.2 * half, 0.65 * half, 0.35 * half):
            length = math.hypot(half, height)
            rho = (length + height) / half
            size = self._log_bound(middle - length, middle + length, height) + middle + length
            if size == math.inf:
                continue
            size += math.log(4.3 * half * rho / (rho - 1))
            needed = max(1, math.ceil((size - self._log_tolerance) / (2 * math.log(rho))))
            grain = 1 << max(0, needed.bit_length() - (3 if needed < 64 else 2))
            count = -(-needed // grain) * grain  # Few sizes, so that rules are reused.
            if count >= best[0]:
                break
            best = (count, size - 2 * count * math.log(rho))
        return best


@lru_cache(maxsize=128)
def _gauss_legendre(count: int, bits: int) -> list[tuple[arb, arb]]:
    half = [arb.legendre_p_root(count, k, weight=True) for k in range((count + 1) // 2)]
    return half + [(-node, weight) for node, weight in half[: count // 2]]


@lru_cache(maxsize=4096)
def _bernoulli_over(n: int) -> fmpq:
    return fmpq.bernoulli(n) / n
