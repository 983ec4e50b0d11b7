"""An integrand on the real axis, and in the complex plane where it is proved to be analytic."""

import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from flint import acb, arb, fmpq, fmpq_poly

from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.tree import COMPARISONS, TRUTH_OPS, Node, name
from boundcalc.numeric import balls, intervals
from boundcalc.numeric.balls import OPERATIONS, UNDEFINED, Truth, Value
from boundcalc.numeric.intervals import Interval, Unenclosed
from boundcalc.numeric.program import Operations, Program
from boundcalc.numeric.sums.periods import Constants

_NOT_ANALYTIC = acb(UNDEFINED, UNDEFINED)
_MAX_DEGREE = 500


def _where(is_clear: Callable[[acb], bool], method: str) -> Callable[[acb], acb]:
    """A function on balls that stay clear of its cuts."""
    return lambda z: getattr(z, method)() if is_clear(z := acb(z)) else _NOT_ANALYTIC


def _right_of(edge: float) -> Callable[[acb], bool]:
    return lambda z: z.real > edge


def _power(z: Any, p: Any) -> acb:
    if type(p) is fmpq and p.q == 1:
        return acb(z) ** p.p if acb(z).is_finite() else _NOT_ANALYTIC
    return acb(z) ** acb(p) if acb(z).real > 0 else _NOT_ANALYTIC


def _step(op: str) -> Callable[[acb], acb]:
    return lambda z: acb(n) if (n := getattr(acb(z).real, op)()).is_exact() else _NOT_ANALYTIC


def _on_real_parts(op: str) -> Callable[[Any, Any], Truth]:
    """A comparison that holds throughout a ball picks one analytic branch for all of it."""

    def test(*sides: Any) -> Truth:
        if not all(map(balls.is_finite, sides)):
            return None
        return OPERATIONS[op](*(z.real if type(z) is acb else z for z in sides))

    return test


def _extreme(op: str) -> Callable[[Any, Any], Any]:
    test = _on_real_parts(op)
    return lambda z, w: _NOT_ANALYTIC if (first := test(z, w)) is None else z if first else w


def _bessel(op: str) -> Callable[[Any, Any], acb]:
    def bessel(order: Any, z: Any) -> acb:
        order, z = acb(order), acb(z)
        is_clear = z.real > 0 or (op[-1] in "ji" and order.is_exact() and order.contains_integer())
        is_quick = not balls.limit_passed(op, abs(order))
        return getattr(z, f"bessel_{op[-1]}")(order) if is_clear and is_quick else _NOT_ANALYTIC

    return bessel


def _zeta(s: Any, a: Any = 1) -> acb:
    is_clear = acb(a).real > 0 and abs(acb(s)) < 1000
    return acb(s).zeta(acb(a)) if is_clear else _NOT_ANALYTIC


def _gamma(z: Any) -> acb:
    return acb(z).gamma()


_LOGIC = {op: OPERATIONS[op] for op in ("and", "or", "not", "defined", "number", "pi")}
_MEROMORPHIC = (
    *("exp", "expm1", "erf", "erfc", "gamma", "digamma"),
    *("sin", "cos", "tan", "cot", "sinh", "cosh", "tanh"),
)
ANALYTIC: Operations = {
    **dict.fromkeys(FUNCTIONS, lambda *_: _NOT_ANALYTIC),
    **_LOGIC,
    **{op: _on_real_parts(op) for op in COMPARISONS},
    **{op: _where(acb.is_finite, op) for op in _MEROMORPHIC},
    **{op: _where(_right_of(0), op) for op in ("sqrt", "log")},
    **{op: _where(lambda z: abs(z.real) < 1, op) for op in ("asin", "acos", "atanh")},
    **{op: _where(lambda z: abs(z.imag) < 1 or z.real != 0, op) for op in ("atan", "asinh")},
    **{op: _bessel(op) for op in FUNCTIONS if op.startswith("bessel")},
    **{op: getattr(operator, op) for op in ("add", "mul", "neg")},
    **{op: _step(op) for op in ("floor", "ceil")},
    "div": lambda z, w: acb(z) / acb(w),
    "pow": _power,
    "acosh": _where(_right_of(1), "acosh"),
    "loggamma": _where(_right_of(0), "lgamma"),
    "lambertw": _where(lambda z: z.real > -arb(-1).exp(), "lambertw"),
    "zeta": _zeta,
    "factorial": lambda z: _gamma(z + 1),
    "binomial": lambda z, w: _gamma(z + 1) * acb(w + 1).rgamma() * acb(z - w + 1).rgamma(),
    "beta": lambda z, w: _gamma(z) * _gamma(w) * acb(z + w).rgamma(),
    "min": _extreme("le"),
    "max": _extreme("ge"),
    "abs": lambda z: _extreme("ge")(z, -z),
    "undecided": lambda *_: _NOT_ANALYTIC,
}


def _compared(op: str, left: Interval, right: Interval) -> Truth:
    if not (left.defined and right.defined):
        raise Unenclosed
    return intervals.compared(op, left, right)


def _image(op: str, *args: Interval) -> Interval:
    return intervals.image(op, list(args))


_INTERVALS: Operations = {
    **{op: partial(_image, op) for op in (*FUNCTIONS, "add", "mul", "neg", "div", "pow")},
    **{op: partial(_compared, op) for op in COMPARISONS},
    **_LOGIC,
    "defined": lambda x: _compared("le", x, x) or True,
    "undecided": operator.or_,
}


def _polynomial_power(base: Any, p: Any) -> fmpq_poly:
    if not (type(p) is fmpq and p.q == 1 and 0 <= p * base.degree() <= _MAX_DEGREE >= p >= 0):
        raise Unenclosed
    return base ** int(p.p)


def _polynomial_quotient(top: Any, bottom: Any) -> fmpq_poly:
    if type(bottom) is not fmpq or bottom == 0:
        raise Unenclosed
    return top / bottom


_POLYNOMIALS: Operations = {
    **{op: getattr(operator, op) for op in ("add", "mul", "neg")},
    "div": _polynomial_quotient,
    "pow": lambda base, p: _polynomial_power(fmpq_poly(base), p),
}


class Integrand:
    """The parts that are free of the variable are worked out once, at the working precision."""

    def __init__(self, body: Node, variable: str, constants: Constants) -> None:
        parts: dict[Node, Node] = {}
        self._ops: set[str] = set()

        @cache
        def hoisted(node: Node) -> Node:
            if variable not in node.names and node.op not in TRUTH_OPS:
                return parts.setdefault(node, name(f"#{len(parts)}"))
            self._ops.add(node.op)
            return node.with_args([hoisted(arg) for arg in node.args])

        self._tree = hoisted(body)
        self._inputs = [variable, *(slot.value for slot in parts.values())]
        self._values = [constants(part) for part in parts]
        self.has_constants = all(map(balls.is_finite, self._values))
        self._real, self._analytic, self._interval = (
            Program([self._tree], self._inputs, table)
            for table in (OPERATIONS, ANALYTIC, _INTERVALS)
        )

    def polynomial(self) -> fmpq_poly | None:
        is_rational = all(type(value) is fmpq for value in self._values)
        if not (is_rational and self._ops <= {"name", *_POLYNOMIALS}):
            return None
        program = Program([self._tree], self._inputs, _POLYNOMIALS)
        try:
            return fmpq_poly(program(fmpq_poly([0, 1]), *self._values)[0])
        except Unenclosed:
            return None

    def analytic(self, z: acb) -> acb:
        """Finite only if the integrand continues analytically from the real axis to all of z."""
        return acb(self._analytic(z, *self._values)[0])

    def real(self, x: arb) -> arb:
        """Intervals take over at a kink, where a ball around |x| would reach below 0."""
        if (value := arb(self._real(x, *self._values)[0])).is_finite():
            return value
        found = self._over(x)
        return arb(found.low).union(found.high) if found.defined else UNDEFINED

    def is_undefined(self, x: arb) -> bool:
        """Whether it provably has a value nowhere in the ball."""
        return self._over(x).defined is False

    def _over(self, x: arb) -> Interval:
        def constant(value: Value) -> Interval:
            return intervals.point(value) if balls.is_finite(value) else Interval(defined=None)

        try:
            return self._interval(Interval(x.lower(), x.upper()), *map(constant, self._values))[0]
        except Unenclosed:
            return Interval(defined=None)
