"""Array arithmetic that cannot overflow and knows how wrong it may be.

A value is `Plain` while it is a sum or product of inputs, so that integers stay exact, and a
`Log` once a power or a factorial could take it out of the float range. Each carries a running
bound on its rounding error. The bound is first order and trusts numpy and scipy to a few units in
the last place, so it is an estimate. Whatever goes wrong shows as a large or nan error.

The bound is one number for a whole array, which is nearly free, unless `pointwise_errors` is on.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from boundcalc.language.functions import FUNCTIONS

Array = Any  # an array, or a scalar that broadcasts

ULP = 2.0**-52
_FUNCTION_ULPS = 4 * ULP
_UNDERFLOW = 1e-300
_LARGEST_EXACT = 2.0**53
_SHORT_PRODUCT = 64
_LOG_OF_SURE_INTEGERS = 25  # below it, such a product is within 1/10 of its integer


class Plain(NamedTuple):
    value: Array
    error: Array  # absolute, as a share of the value if `relative`
    largest: float = math.inf  # finite only for exact integers: a bound on their size
    relative: bool = False
    floors_exactly: bool = False  # a quotient of exact integers, which cannot round across one

    @property
    def absolute_error(self) -> Array:
        return self.error * most(self.value) if self.relative else self.error

    @property
    def relative_error(self) -> Array:
        if self.relative or self.largest < math.inf:
            return self.error
        return self.error / least(self.value)


class Log(NamedTuple):
    """sign * exp(log)."""

    sign: Array
    log: Array
    error: Array  # of the logarithm


class Truth(NamedTuple):
    holds: Array
    doubtful: Array


Real = Plain | Log

_pointwise = ContextVar("pointwise", default=False)


@contextmanager
def pointwise_errors() -> Iterator[None]:
    token = _pointwise.set(True)
    try:
        yield
    finally:
        _pointwise.reset(token)


def most(x: Array) -> Array:
    """An upper bound on |x|."""
    if _pointwise.get() or not isinstance(x, np.ndarray):
        return abs(x)
    return np.maximum(x.max(), -x.min())


def least(x: Array) -> Array:
    """A lower bound on |x|."""
    if _pointwise.get() or not isinstance(x, np.ndarray):
        return abs(x)
    return low if (low := x.min()) > 0 else np.maximum(-x.max(), 0)


def _is_positive(x: "Log") -> bool:
    return not isinstance(x.sign, np.ndarray) and x.sign > 0


def constant(value: Any) -> Real:
    """Of an int or a Fraction."""
    if value.denominator == 1 and abs(value) < _LARGEST_EXACT:
        return Plain(np.float64(value), 0.0, float(abs(value)))
    if 1e-150 < abs(value) < 1e150:
        return Plain(np.float64(value), 0.0 if float(value) == value else ULP, relative=True)
    logs = math.log(abs(value.numerator)), math.log(value.denominator)
    return Log(1.0 if value > 0 else -1.0, np.float64(logs[0] - logs[1]), 2 * ULP * sum(logs))


def _inflated(relative_error: Array) -> Array:
    """A bound on |log(1 + e)|, and on the relative error of 1/(1 + e)."""
    return relative_error / np.maximum(1 - relative_error, 0)


def as_log(x: Real) -> Log:
    if isinstance(x, Log):
        return x
    positive = x.value.min() > 0
    log = np.log(x.value if positive else np.abs(x.value))
    error = ULP * most(log) + _inflated(x.relative_error)
    return Log(1.0 if positive else np.sign(x.value), log, error)


def as_plain(x: Real) -> Plain:
    if isinstance(x, Plain):
        return x
    size = np.exp(x.log)
    value = size if _is_positive(x) else x.sign * size
    return Plain(value, most(size) * (np.expm1(x.error) + ULP) + _UNDERFLOW)


def negative(x: Real) -> Real:
    return x._replace(value=-x.value) if isinstance(x, Plain) else x._replace(sign=-x.sign)


def absolute(x: Real) -> Real:
    return x._replace(value=np.abs(x.value)) if isinstance(x, Plain) else x._replace(sign=1.0)


def add(x: Real, y: Real) -> Real:
    if isinstance(x, Plain) and isinstance(y, Plain):
        value, largest = x.value + y.value, x.largest + y.largest
        if largest < _LARGEST_EXACT:
            return Plain(value, 0.0, largest)
        return Plain(value, x.absolute_error + y.absolute_error + ULP * most(value))
    x, y = _with_exact_zeros(x), _with_exact_zeros(y)
    # log(large + small) = log(large) + log1p(small/large), which keeps the digits of 1 - tiny.
    large = np.maximum(x.log, y.log)
    gap = np.minimum(x.log, y.log) - large
    share = np.exp(gap)
    if _is_positive(x) and _is_positive(y) and not _pointwise.get():
        # Nothing cancels, so the sum is as accurate as its worse term.
        error = np.maximum(x.error, y.error) + ULP * (most(large) + 4)
        return Log(1.0, large + np.log1p(share), error)
    first = x.log >= y.log
    ratio = share * (x.sign * y.sign)
    correction = np.log1p(ratio)
    small_error = np.where(first, y.error, x.error) + ULP * (2 - np.maximum(gap, -800))
    large_error = np.where(first, x.error, y.error)
    amplified = (np.expm1(large_error) + share * np.expm1(small_error)) / (1 + ratio)
    error = _inflated(amplified) + ULP * (np.abs(large) + 2 * np.abs(correction)) + _UNDERFLOW
    sign: Array = np.where(first, x.sign, y.sign)
    return Log(1.0 if sign.min() > 0 else sign, large + correction, error)


def _with_exact_zeros(x: Real) -> Log:
    logarithm = as_log(x)
    if isinstance(x, Plain) and x.largest < math.inf and not _is_positive(logarithm):
        return logarithm._replace(error=np.where(x.value == 0, 0, logarithm.error))
    return logarithm


def _product(value: Array, first: Array, second: Array) -> Plain:
    """A product or quotient, given the relative errors of its factors."""
    error = first + second + first * second + ULP + _UNDERFLOW / least(value)
    return Plain(value, error, relative=True)


def multiply(x: Real, y: Real) -> Real:
    if isinstance(x, Plain) and isinstance(y, Plain):
        value = x.value * y.value
        if max(x.largest, 1) * max(y.largest, 1) < _LARGEST_EXACT:
            return Plain(value, 0.0, x.largest * y.largest)
        if np.all((product := _product(value, x.relative_error, y.relative_error)).error < 1e-14):
            return product
        # A factor is at or near 0, where only an absolute error means anything.
        first, second = x.absolute_error, y.absolute_error
        carried = most(x.value) * second + (most(y.value) + second) * first
        return Plain(value, carried + ULP * most(value) + _UNDERFLOW)
    x, y = as_log(x), as_log(y)
    if np.ndim(x.log) == 0:
        x, y = y, x
    if np.ndim(y.log) == 0 and y.log == 0:
        return Log(x.sign * y.sign, x.log, x.error + y.error)
    log = x.log + y.log
    return Log(x.sign * y.sign, log, x.error + y.error + ULP * most(log))


def divide(x: Real, y: Real) -> Real:
    if isinstance(x, Plain) and isinstance(y, Plain):
        if max(x.largest, y.largest) < _LARGEST_EXACT / 2 and np.all(y.value):
            return Plain(x.value / y.value, ULP, relative=True, floors_exactly=True)
        return multiply(x, _product(1 / y.value, _inflated(y.relative_error), 0))
    y = as_log(y)
    return multiply(x, y._replace(log=-y.log))


def power(x: Real, y: Real) -> Real:
    y = as_plain(y)
    if isinstance(x, Plain) and y.largest == 2 and np.ndim(y.value) == 0 and y.value == 2:
        return multiply(x, x)
    x = as_log(x)
    log = x.log * y.value
    if y.relative or y.largest < math.inf:
        size = most(y.value) if y.relative or _pointwise.get() else y.largest
        error = size * (1 + y.error) * x.error + (ULP + y.error) * most(log)
    else:
        error = (most(y.value) + y.error) * x.error + most(x.log) * y.error + ULP * most(log)
    if _is_positive(x):
        return Log(1.0, log, error)
    # A negative base needs an exponent that is certainly an integer.
    sign = x.sign**y.value if y.largest < math.inf else np.where(x.sign > 0, 1.0, np.nan)
    return Log(sign, log, error + 0 * sign)


def square_root(x: Real) -> Real:
    if isinstance(x, Log):
        return power(x, constant(Fraction(1, 2)))
    return Plain(np.sqrt(x.value), _inflated(x.relative_error) + ULP, relative=True)


def _absolute(x: Real) -> Plain:
    x = as_plain(x)
    return Plain(x.value, x.absolute_error, x.largest)


def logarithm(x: Real) -> Plain:
    x = as_log(x)
    return Plain(x.log, np.where(x.sign > 0, x.error, np.inf))


def smooth(function: Callable[[Array], Array], x: Real) -> Plain:
    """Any function that varies little across the error of its argument."""
    x = _absolute(x)
    value = function(x.value)
    error = 8 * _FUNCTION_ULPS * np.abs(value) + _UNDERFLOW
    if x.largest == math.inf:
        reach = x.error + ULP * np.abs(x.value)
        moved = (np.abs(function(x.value + step) - value) for step in (reach, -reach))
        error = np.where(reach < 1e-6, error + np.maximum(*moved), np.inf)
    return Plain(value, error)


def gamma(x: Real) -> Log:
    x = _absolute(x)
    log = special.gammaln(x.value)
    slope = np.abs(np.log(x.value)) + 1 / x.value  # bounds |digamma|, and is nan below 0
    return Log(1.0, log, _FUNCTION_ULPS * (np.abs(log) + 1) + slope * x.error)


def factorial(x: Real) -> Log:
    return gamma(add(x, constant(1)))


def binomial(n: Real, k: Real) -> Real:
    n, k = as_plain(n), as_plain(k)
    if max(n.largest, k.largest) < math.inf:
        short = np.minimum(k.value, n.value - k.value)
        if 0 <= np.max(short) <= _SHORT_PRODUCT:
            # A short product, since three log-gammas of large numbers would cancel.
            log = 0 * short
            for i in range(int(np.max(short))):
                log = log + np.log(np.where(i < short, (n.value - i) / (i + 1), 1))
            if np.max(log) < _LOG_OF_SURE_INTEGERS and np.min(n.value) >= 0:
                count = np.where(short >= 0, np.rint(np.exp(log)), 0)
                return Plain(count, 0.0, float(np.max(count)))
            return Log(1.0, log, np.where(short >= 0, 2 * ULP * short * (log + 1), np.inf))
    return divide(factorial(n), multiply(factorial(k), factorial(add(n, negative(k)))))


def whole(rounding: Callable[[Array], Array], x: Real) -> Real:
    plain = Plain(x.value, 0.0) if isinstance(x, Plain) and x.floors_exactly else _absolute(x)
    low, high = rounding(plain.value - plain.error), rounding(plain.value + plain.error)
    largest = float(np.max(np.abs(low)))
    if largest < _LARGEST_EXACT and np.all(low == high):
        return Plain(low, 0.0, largest)
    return Plain(low, high - low + np.where(np.abs(low) < _LARGEST_EXACT, 0, plain.error))


def compare(relation: Callable[[Array, Array], Array], x: Real, y: Real) -> Truth:
    if isinstance(x, Plain) and isinstance(y, Plain):
        gap, error = x.value - y.value, x.absolute_error + y.absolute_error
        exact = (error == 0) & ~np.isnan(gap) if np.any(error == 0) else False
        return Truth(relation(gap, 0), ~((np.abs(gap) > 2 * error) | exact))
    x, y = _with_exact_zeros(x), _with_exact_zeros(y)
    if _is_positive(x) and np.all(y.sign == 0) and np.all(y.error == 0):
        return Truth(relation(1, 0), ~np.less(x.error, np.inf))
    gap, error = x.log - y.log, x.error + y.error
    doubtful = ~(np.abs(gap) > 2 * error)
    if not (_is_positive(x) and _is_positive(y)):
        gap = np.where(x.sign == y.sign, x.sign * gap, x.sign - y.sign)
    return Truth(relation(gap, 0), doubtful)


def choose(test: Truth, x: Real, y: Real) -> Real:
    if isinstance(x, Plain) and isinstance(y, Plain):
        value, largest = np.where(test.holds, x.value, y.value), max(x.largest, y.largest)
        if largest < math.inf and not np.any(test.doubtful):
            return Plain(value, 0.0, largest)
        error = np.where(test.holds, x.absolute_error, y.absolute_error)
        return Plain(value, np.where(test.doubtful, np.inf, error))
    sign, log, error = map(partial(np.where, test.holds), as_log(x), as_log(y))
    positive = np.min(sign) > 0
    return Log(1.0 if positive else sign, log, np.where(test.doubtful, np.inf, error))


def extreme(relation: Callable[[Array, Array], Array], x: Real, y: Real) -> Real:
    """Where the two are too close to order, either will do, with the errors of both."""
    test = compare(relation, x, y)
    chosen = choose(Truth(test.holds, np.False_), x, y)
    if not np.any(test.doubtful):
        return chosen
    convert = _absolute if isinstance(chosen, Plain) else as_log
    widened = np.where(test.doubtful, 3 * (convert(x).error + convert(y).error), chosen.error)
    if isinstance(chosen, Plain):
        return Plain(chosen.value, widened)
    return chosen._replace(error=widened)


def _both(p: Truth, q: Truth) -> Truth:
    surely_fails = (~p.holds & ~p.doubtful) | (~q.holds & ~q.doubtful)
    return Truth(p.holds & q.holds, (p.doubtful | q.doubtful) & ~surely_fails)


def _negation(p: Truth) -> Truth:
    return Truth(~p.holds, p.doubtful)


_SMOOTH = {
    op: getattr(np, f.array, None) or getattr(special, f.array)
    for op, f in FUNCTIONS.items()
    if f.array and f.most == 1 and f.is_continuous
}
_RELATIONS = {"lt": np.less, "le": np.less_equal, "eq": np.equal}
_RELATIONS |= {"gt": np.greater, "ge": np.greater_equal, "ne": np.not_equal}

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: partial(smooth, function) for op, function in _SMOOTH.items()},
    **{op: partial(compare, relation) for op, relation in _RELATIONS.items()},
    "number": constant,
    "pi": lambda: Plain(np.float64(math.pi), ULP, relative=True),
    "e": lambda: Log(1.0, np.float64(1), 0.0),
    "add": add,
    "mul": multiply,
    "div": divide,
    "pow": power,
    "neg": negative,
    "abs": absolute,
    "sqrt": square_root,
    "exp": lambda x: Log(1.0, *_absolute(x)[:2]),
    "log": logarithm,
    "gamma": gamma,
    "loggamma": lambda x: logarithm(gamma(x)),
    "factorial": factorial,
    "binomial": binomial,
    "floor": partial(whole, np.floor),
    "ceil": partial(whole, np.ceil),
    "min": partial(extreme, np.less),
    "max": partial(extreme, np.greater),
    "cases": choose,
    "true": lambda: Truth(np.True_, np.False_),
    "false": lambda: Truth(np.False_, np.False_),
    "and": _both,
    "or": lambda p, q: _negation(_both(_negation(p), _negation(q))),
    "not": _negation,
}
