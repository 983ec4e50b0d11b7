"""Asymptotic series of trees, by Taylor's theorem and Stirling's series, with the error carried."""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import TypeVar

from flint import fmpq

from boundcalc.language.functions import FUNCTIONS, REALS, ends
from boundcalc.language.tree import Node, call, difference, name, substitute, subtrees
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.normal_form import powers
from boundcalc.numeric.normal_form.forms import ONE, PI, ZERO, Atom, Form, constant, times
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.numeric.normal_form.trees import instance, plain
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.function_facts import by_identity
from boundcalc.symbolic.asymptotics.growth import Series, SeriesArithmetic, TooFewTerms, reciprocal
from boundcalc.symbolic.asymptotics.known_series import (
    AT_INFINITY,
    AT_SINGULAR_POINTS,
    BESSEL,
    BESSEL_AT_ZERO,
    SHIFTS,
    with_error,
)
from boundcalc.symbolic.asymptotics.partial_sums import partial_sum

T = TypeVar("T")

LENGTHS = (2, 4, 6)  # even, so that the first term left out of Stirling's series is the remainder
_MOST_DERIVATIVES = 4  # each is several times as large as the one before
_MOST_SHIFTS = 30
_STIRLING_HEADS = {"loggamma": "(x - 1/2)*log(x) - x + log(2*pi)/2", "digamma": "log(x) - 1/(2*x)"}


def with_enough_terms(key: str, region: Region, question: Callable[["SeriesExpander"], T]) -> T:
    """The answer from the shortest series that gives one. `region` is `far_out`."""
    for length in LENGTHS:
        with suppress(TooFewTerms):
            return question(SeriesExpander(key, region, length))
    raise Unsure(None)


def _is_marked(tree: Node) -> bool:
    return any(node.op in ("O", "constant") for node in subtrees(tree))


class SeriesExpander(SeriesArithmetic):
    """Series of trees. Each Taylor or Stirling series in them is cut after `length` terms."""

    def __init__(self, key: str, region: Region, length: int) -> None:
        super().__init__(key, region)
        self.length = length
        self._series: dict[Node, Series] = {}

    def of(self, tree: Node) -> Series:
        """The series, after any exact cancellation: no number of terms could show that."""
        with suppress(Unsure):
            tree = form_of(tree, self.region).tree
        return self.series(tree)

    def series(self, node: Node) -> Series:
        if node not in self._series:
            try:
                self._series[node] = self._compute(node)
            except Unsure as unsure:
                raise Unsure(unsure.test, unsure.node or node) from None
        return self._series[node]

    def eventual_sign(self, series: Series) -> int:
        return 0 if series == Series(ZERO) else self.sign(self.leading(series)[1])

    def eventually(self, test: Node) -> bool:
        """Whether a test holds for all large values; else it fails for all of them."""
        test = plain(test)
        if test.op in ("and", "or"):
            return (all if test.op == "and" else any)(map(self.eventually, test.args))
        sign = self.eventual_sign(self.of(difference(*test.args)))
        return getattr(operator, test.op)(sign, 0)

    def _compute(self, node: Node) -> Series:
        op, args = node.op, node.args
        if op == "O" and self.key not in node.names:
            return Series(ZERO, (ONE,))
        if op == "constant":  # It is known to have a value, which has no normal form.
            return Series(Atom("opaque", value=args[0]).form)
        if (self.key not in node.names and not _is_marked(node)) or op == "name":
            return Series(form_of(node, self.region))
        match op:
            case "add":
                return self.add(*map(self.series, args))
            case "neg":
                return self._scaled(self.series(args[0]), -ONE)
            case "mul":
                return reduce(self.multiply, map(self.series, args))
            case "div":
                return self._identity("x*y^(-1)", *args)
            case "sqrt":
                return self._identity("x^(1/2)", *args)
            case "pow" if self.key not in args[1].names:
                return self._power(self.series(args[0]), form_of(args[1], self.region))
            case "pow":
                return self._exp(self.multiply(self.series(args[1]), self._log_of(args[0])))
            case "exp":
                return self._exp(self.series(args[0]))
            case "log":
                return self._log_of(args[0])
            case "O":
                return Series(ZERO, tuple(self.sizes(self.series(args[0]))))
            case "sum":
                whole = partial_sum(node, self.key, self.region, self._term_series, self._is_large)
                return self.series(whole)
            case "zeta" if len(args) == 2 and self.key not in args[0].names:
                return self._hurwitz(*args)
            case "min" | "max":
                ahead = "ge" if op == "max" else "le"
                best = reduce(lambda a, b: a if self.eventually(call(ahead, a, b)) else b, args)
                return self.series(best)
            case "cases":
                pairs = zip(args[::2], args[1::2], strict=False)
                return self.series(next((v for t, v in pairs if self.eventually(t)), args[-1]))
        return self._function(node)

    def _function(self, node: Node) -> Series:
        """By the function's own series, or else by its identity."""
        if node.op in BESSEL and self.key not in node.args[0].names:
            return self._bessel(node)
        identity = by_identity(node)
        if identity and (len(node.args) > 1 or not FUNCTIONS[node.op].derivatives):
            return self._compute(identity)
        if node.op not in FUNCTIONS or len(node.args) > 1:
            raise Unsure(None)
        try:
            x = self.series(node.args[0])
            if self.grows(x):
                return self._at_infinity(node.op, node.args[0], self.eventual_sign(x))
            if identity and self.length > _MOST_DERIVATIVES:
                with suppress(Unsure):  # It may reach further than the derivatives do.
                    return self._compute(identity)
            return self._at_a_point(node.op, node.args[0])
        except Unsure:
            with suppress(Unsure):  # A reader is told of the function as it was written.
                if identity:
                    return self._compute(identity)
            raise

    def _identity(self, template: str, *args: Node) -> Series:
        return self._compute(instance(template, *args))

    def _scaled(self, series: Series, factor: Form) -> Series:
        return self.multiply(series, Series(factor))

    def _taylor(self, coefficients: Sequence[Form], small: Series) -> Series:
        """The sum of c_k u^k, with the remainder O(u^length) of a smooth function."""
        remainder = [math.prod([s] * len(coefficients), start=ONE) for s in self.sizes(small)]
        result, term = Series(ZERO, tuple(remainder)), Series(ONE)
        for coefficient in coefficients:
            result = self.add(result, self._scaled(term, coefficient))
            term = self.add(self.multiply(term, small), Series(ZERO, tuple(remainder)))
        return result

    def _relative(self, series: Series) -> tuple[Form, Series]:
        """(a, u) with series = a (1 + u), where a is the leading term and u tends to 0."""
        scale, coefficient, rest = self.peeled(series)
        inverse = times(reciprocal(scale), powers.inverse(coefficient, self.region))
        return scale * coefficient, self._scaled(rest, inverse)

    def _power(self, base: Series, exponent: Form) -> Series:
        if exponent.integer is not None and 0 <= exponent.integer <= self.length:
            return reduce(self.multiply, [base] * exponent.integer, Series(ONE))
        lead, small = self._relative(base)
        binomials = [
            powers.binomial(exponent, constant(k), self.region) for k in range(self.length)
        ]
        return self._scaled(
            self._taylor(binomials, small), powers.power(lead, exponent, self.region)
        )

    def _exp(self, x: Series) -> Series:
        unbounded, fixed, small = self.split(x)
        coefficients = [constant(Fraction(1, math.factorial(k))) for k in range(self.length)]
        return self._scaled(
            self._taylor(coefficients, small), powers.exponential(unbounded + fixed)
        )

    def _log_of(self, x: Node) -> Series:
        """That of what oscillates between two positive numbers is O(1)."""
        series = self.series(x)
        if ONE in series.errors:
            with suppress(Unsure):
                span = self.region.ranges(form_of(x, self.region))
                if span.low > 0 and span.high.is_finite():
                    return Series(ZERO, (ONE,))
        return self._log(series)

    def _log(self, x: Series) -> Series:
        lead, small = self._relative(x)
        coefficients = [ZERO, *(constant(Fraction(-((-1) ** k), k)) for k in range(1, self.length))]
        main = powers.logarithm(lead, self.region).expanded
        return self.add(Series(main), self._taylor(coefficients, small))

    def _at_infinity(self, op: str, x: Node, sign: int) -> Series:
        bounded, function = Series(ZERO, (ONE,)), FUNCTIONS[op]
        if op == "floor":
            return self.add(self.series(x), bounded)
        if op == "atan":
            return self._identity(f"{sign}*pi/2 - atan(1/x)", x)
        if op in ("erf", "erfc") and (sign < 0 or op == "erf"):
            erf = "1 - erfc(x)" if sign > 0 else "erfc(-x) - 1"
            return self._identity(erf if op == "erf" else "2 - erfc(-x)", x)
        if op == "erfc":
            return self.multiply(self._identity("exp(-x^2)", x), self._scaled_erfc(x))
        if sign > 0 and op in AT_INFINITY:
            return self._compute(with_error(*AT_INFINITY[op], x))
        if sign > 0 and op == "gamma":
            return self._exp(self._stirling("loggamma", x))
        if sign > 0 and op in _STIRLING_HEADS:
            return self._stirling(op, x)
        # O(1) says too little of a monotone function, which has a limit.
        is_monotone = REALS in (*function.rises, *function.falls)
        if function.domain == REALS and all(ends(function.image)[:2]) and not is_monotone:
            return bounded
        raise Unsure(None)

    def _scaled_erfc(self, x: Node) -> Series:
        """exp(x^2) erfc(x) as x tends to infinity (DLMF 7.12.1)."""
        odd = (math.prod(range(1, 2 * k, 2)) for k in range(self.length))
        tail = self._taylor([constant(c) for c in odd], self._identity("-1/(2*x^2)", x))
        return self.multiply(self._identity("1/(sqrt(pi)*x)", x), tail)

    def _is_large(self, x: Node) -> bool:
        return self.grows(self.series(x))

    def _hurwitz(self, s: Node, x: Node) -> Series:
        """zeta(s, x) at a fixed s, by Euler and Maclaurin where x is large (DLMF 25.11.43)."""
        order = form_of(s, self.region)
        if not self._is_large(x):
            _, centre, small = self.split(self.series(x))
            values = [
                form_of(call("zeta", (order + k).tree, centre.tree), self.region)
                * powers.binomial(-order, constant(k), self.region)
                for k in range(self.length)
            ]
            return self._taylor(values, small)
        if self.eventual_sign(self.series(x)) < 0:
            raise Unsure(None)
        coefficients = [powers.inverse(order - 1, self.region), constant(Fraction(1, 2))]
        for k in range(2, self.length + 1):
            weight = fraction(fmpq.bernoulli(k)) / math.factorial(k)
            coefficients.append(powers.rising(order, k - 1) * weight)
        tail = self._taylor(coefficients, self._identity("1/x", x))
        return self.multiply(self._power(self.series(x), ONE - order), tail)

    def _bessel(self, node: Node) -> Series:
        order, x = node.args
        sign, is_first_kind = self.eventual_sign(series := self.series(x)), node.op[-1] in "ji"
        whole = form_of(order, self.region).integer
        if sign < 0 and is_first_kind and whole is not None:
            mirrored = self.series(call(node.op, order, call("neg", x)))
            return self._scaled(mirrored, -ONE if whole % 2 else ONE)
        if sign > 0:
            if self._is_large(x):
                return self._compute(with_error(*BESSEL[node.op], x, order))
            if is_first_kind and self.split(series)[1] is ZERO:
                return self._compute(with_error(*BESSEL_AT_ZERO, x, order))
        raise Unsure(None)

    def _term_series(self, term: Node, index: str, region: Region) -> tuple[Form, Form, list[Form]]:
        """A sum's term for a large index: its leading scale, its coefficient, the other sizes."""
        inner = SeriesExpander(index, region, self.length)
        scale, coefficient, rest = inner.peeled(inner.of(term))
        return scale, coefficient, inner.sizes(rest)

    def _stirling(self, op: str, x: Node) -> Series:
        """Stirling's series for loggamma, or its derivative."""
        coefficients = [ZERO] * (self.length + 1)
        for k in range(2, self.length + 1, 2):
            bernoulli = fraction(fmpq.bernoulli(k))
            if op == "loggamma":
                coefficients[k - 1] = constant(bernoulli / (k * (k - 1)))
            else:
                coefficients[k] = constant(-bernoulli / k)
        tail = self._taylor(coefficients, self._identity("1/x", x))
        return self.add(self._identity(_STIRLING_HEADS[op], x), tail)

    def _at_a_point(self, op: str, x: Node) -> Series:
        _, centre, small = self.split(self.series(x))
        if op == "floor":
            whole = form_of(call(op, centre.tree), self.region)
            if whole is centre:
                return Series(whole - int(self.eventual_sign(small) < 0))
            self.region.require(centre - whole, True)
            return Series(whole)
        if op in ("sin", "cos") and (turns := (centre * reciprocal(PI.form) * 2).integer):
            quarter = (turns + (op == "cos")) % 4
            shifted = ("sin(x - y)", "cos(x - y)", "-sin(x - y)", "-cos(x - y)")[quarter]
            return self._identity(shifted, x, centre.tree)
        if op in SHIFTS and centre.rational is not None and -_MOST_SHIFTS < centre.rational <= 0:
            return self._identity(SHIFTS[op], x)
        if (op, centre.integer) in AT_SINGULAR_POINTS:
            return self._compute(with_error(*AT_SINGULAR_POINTS[op, centre.integer], x))
        function, coefficients = call(op, name("x")), []
        # The derivative after the last one kept must exist too, for the remainder.
        for k in range(min(self.length, _MOST_DERIVATIVES) + 2):
            function = derivative(function, "x") if k else function
            value = form_of(substitute(function, {"x": centre.tree}), self.region)
            coefficients.append(value * Fraction(1, math.factorial(k)))
        return self._taylor(coefficients[:-1], small)
