"""Certified arithmetic: an exact rational while that stays small, and an Arb ball otherwise.

A test is True, False or None for undecided. An undefined value is a ball that is not finite, never
an exception, because it may lie in a branch that is not taken. All of it runs under
`working_precision`. Sums, products and integrals are in `binders`.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from boundcalc.language.functions import FUNCTIONS

Value = Any  # fmpq or arb
Truth = bool | None

UNDEFINED = arb("nan")
_ZERO = arb(0)


def exact(value: Fraction | int) -> Value:
    return fmpq(value) if type(value) is int else fmpq(value.numerator, value.denominator)


def fraction(value: Value) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def is_finite(value: Value) -> bool:
    return type(value) is fmpq or value.is_finite()


def is_small(bits: Any) -> bool:
    """Whether an exact result is worth its size. The allowance grows with the precision."""
    return bits <= 2048 or bits <= 8 * ctx.prec


def divide(x: Value, y: Value) -> Value:
    try:
        return x / y
    except ZeroDivisionError:
        return UNDEFINED


def _exact_root(x: Value, degree: int) -> Value | None:
    """The root of a positive rational, if that is rational."""
    if degree >= x.height_bits():
        return x if x == 1 else None
    top, bottom = x.p, x.q
    if (top_root := top.root(degree)) ** degree != top:
        return None
    bottom_root = bottom.root(degree)
    return fmpq(top_root, bottom_root) if bottom_root**degree == bottom else None


def _integer_power(x: Value, n: int) -> Value:
    if type(x) is fmpq:
        if is_small(x.height_bits() * abs(n)):
            return x**n if n >= 0 or x else UNDEFINED
        x = arb(x)
    if x > _ZERO:
        return x**n
    if not x.is_finite():
        return UNDEFINED
    # Arb takes a logarithm, which fails on a ball around 0, and on a negative one at a huge n.
    if x < 0:
        return (-x) ** n if n % 2 == 0 else -((-x) ** n)
    if n <= 0:
        return UNDEFINED if n else fmpq(1)
    top = x.abs_upper() ** n
    return top.union(-top if n % 2 else 0)


def power(x: Value, y: Value) -> Value:
    if type(y) is not fmpq:
        return arb(x) ** y if is_finite(x) and y.is_finite() else UNDEFINED
    top, bottom = int(y.p), int(y.q)
    if bottom == 2:
        x, bottom = sqrt(x), 1
    if bottom == 1:
        return _integer_power(x, top)
    if type(x) is fmpq:
        if x > 0 and (root := _exact_root(x, bottom)) is not None:
            return _integer_power(root, top)
        x = arb(x)
    return x.root(bottom) ** top if bottom <= 64 and x > 0 else x**y


def sqrt(x: Value) -> Value:
    if type(x) is fmpq:
        if x.p.is_square() and x.q.is_square():
            return x.sqrt()
        x = arb(x)
    return x.sqrt()


def gamma(x: Value) -> Value:
    if type(x) is not fmpq:
        return x.gamma()
    size = x.height_bits()
    if x.q == 1 and (whole := int(x.p)) > 0 and is_small(whole * size):
        return fmpq(fmpz.fac_ui(whole - 1))
    return arb.gamma_fmpq(x) if size < 24 else arb(x).gamma()


def binomial(n: Value, k: Value) -> Value:
    """At an integer k it is a polynomial in n, and 0 for k < 0. Elsewhere it is gamma's."""
    if type(k) is fmpq and k.q == 1 and is_finite(n):
        count = int(k.p)
        top = int(n.p) if type(n) is fmpq and n.q == 1 else None
        if top is not None and count >= 0:
            if top < 0:
                return (-1 if count % 2 else 1) * binomial(k - n - 1, k)
            count = min(count, top - count)
        if count < 0:
            return fmpq(0)
        if type(n) is fmpq and is_small(count * n.height_bits()):
            if top is not None:
                return fmpq(math.comb(top, count))
            return math.prod(((n - i) / (i + 1) for i in range(count)), start=fmpq(1))
        if count <= 1000:
            return arb(n).bin(count)
    return gamma(n + 1) * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def limit_passed(op: str, *args: Value) -> str:
    """Arb's time for these grows with the first argument, and it cannot be interrupted."""
    if op.startswith("bessel") and not abs(args[0]) <= 10**5:
        return "a Bessel function's order is limited to 100,000"
    if op == "zeta" and len(args) == 2 and not -1000 <= args[0] <= 10**6:
        return "zeta(s, a) is limited to s from -1,000 to 1,000,000"
    if op == "zeta" and not args[0] >= -(10**6):
        return "zeta(s) is limited to s >= -1,000,000"
    return ""


def _zeta(*args: Value) -> Value:
    s, a = (*args, None)[:2]
    if limit_passed("zeta", *args):
        return UNDEFINED
    if a is not None:
        return arb(s).zeta(arb(a))
    # Arb takes long to find that 1 < zeta(s) < 1 + 2^(1 - s).
    return arb(1).union(1 + arb(2) ** -ctx.prec) if s > ctx.prec + 3 else arb(s).zeta()


def _rounding(method: str) -> Callable[[Value], Value]:
    def rounded(x: Value) -> Value:
        whole = getattr(x, method)()
        if type(x) is fmpq:
            return fmpq(whole)
        if whole.is_exact() and whole.is_finite() and abs(whole) < arb(2) ** ctx.prec:
            return fmpq(whole.unique_fmpz())
        return whole

    return rounded


def less(x: Value, y: Value) -> Truth:
    # An undecidable comparison of balls is False both ways.
    return True if x < y else False if x >= y else None


def at_most(x: Value, y: Value) -> Truth:
    return True if x <= y else False if x > y else None


def equal(x: Value, y: Value) -> Truth:
    return True if x == y else False if x < y or x > y else None


def negation(p: Truth) -> Truth:
    return None if p is None else not p


def both(p: Truth, q: Truth) -> Truth:
    return False if p is False or q is False else p and q


def either(p: Truth, q: Truth) -> Truth:
    return True if p or q else None if p is None or q is None else False


def _extreme(method: str, first_wins: Callable[[Value, Value], Any]) -> Callable[..., Value]:
    def extreme(x: Value, y: Value) -> Value:
        if not (is_finite(x) and is_finite(y)):
            return UNDEFINED
        return x if first_wins(x, y) else y if first_wins(y, x) else getattr(arb(x), method)(y)

    return extreme


def _choose(test: Truth, value: Value, otherwise: Value) -> Value:
    # An undecided test may be an undefined one, so neither branch can be trusted.
    return UNDEFINED if test is None else value if test else otherwise


def _method(method: str, branch: int = 0) -> Callable[[Value], Value]:
    function = getattr(arb, method)
    return (lambda x: function(arb(x), branch)) if branch else lambda x: function(arb(x))


def _bessel(method: str) -> Callable[[Value, Value], Value]:
    return lambda order, x: (
        UNDEFINED if limit_passed("bessel", order) else getattr(arb(x), method)(arb(order))
    )


def _log(x: Value) -> Value:
    if type(x) is fmpq and 1 < 2 * x < 4:
        return arb(x - 1).log1p()
    return arb(x).log()


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: _method(f.arb, f.branch) for op, f in FUNCTIONS.items() if f.arb},
    **{op: _method(op) for op in ("log1p", "expm1")},
    **{op: _bessel(f"bessel_{op[-1]}") for op in FUNCTIONS if op.startswith("bessel")},
    "number": exact,
    "pi": arb.pi,
    "e": arb.const_e,
    "oo": arb.pos_inf,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "div": divide,
    "pow": power,
    "square": lambda x: x * x,
    "sqrt": sqrt,
    "log": _log,
    "floor": _rounding("floor"),
    "ceil": _rounding("ceil"),
    "min": _extreme("min", operator.le),
    "max": _extreme("max", operator.ge),
    "gamma": gamma,
    "factorial": lambda x: gamma(x + 1),
    "binomial": binomial,
    "beta": lambda a, b: gamma(a) * gamma(b) * arb(a + b).rgamma(),
    "zeta": _zeta,
    "defined": lambda x: is_finite(x) or None,
    "lt": less,
    "gt": lambda x, y: less(y, x),
    "le": at_most,
    "ge": lambda x, y: at_most(y, x),
    "eq": equal,
    "ne": lambda x, y: negation(equal(x, y)),
    "and": both,
    "or": either,
    "not": negation,
    "cases": _choose,
}


def _finite_or_undefined(function: Callable[..., Value]) -> Callable[..., Value]:
    """At some poles Arb gives ±∞, which would compare and divide like a number."""
    return lambda *args: value if is_finite(value := function(*args)) else UNDEFINED


OPERATIONS |= {
    op: _finite_or_undefined(OPERATIONS[op])
    for op in ("log1p", *(op for op, function in FUNCTIONS.items() if function.where_defined))
}
