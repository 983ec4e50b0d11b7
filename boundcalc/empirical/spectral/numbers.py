"""Exact parameters, and arrays that hold either floats or Arb balls.

The kernels' formulas are written once, on numpy arrays. An array of dtype object holds balls, and
is used inside `working_precision`.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from boundcalc.errors import InputError, excerpt

Numbers = NDArray[Any]
Real = int | float | str | Fraction

FLOAT_BITS = 56
_MAX_EXPONENT_DIGITS = 3

to_balls = np.frompyfunc(arb, 1, 1)


def exact(value: Real, name: str) -> Fraction:
    """A parameter as written: both "0.1" and the float 0.1 are 1/10."""
    if isinstance(value, Fraction):
        return value
    try:
        text = str(value)
        if len(text.lower().partition("e")[2].lstrip("+-0")) <= _MAX_EXPONENT_DIGITS:
            return Fraction(text)
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(
        f"{name} must be a number such as 2, 1e-6 or 1/4, with an exponent below 1000, "
        f"not {excerpt(value)}"
    )


def whole(value: Real, name: str, least: int, most: int) -> int:
    """A parameter that must be a whole number in a range."""
    number = exact(value, name)
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(
            f"{name} must be a whole number from {least} to {most:,}, not {excerpt(value)}"
        )
    return int(number)


def holds_balls(array: Numbers) -> bool:
    return array.dtype == object


def bits_of(array: Numbers) -> int:
    """The precision to aim for when computing with this array."""
    return int(ctx.prec) if holds_balls(array) else FLOAT_BITS


def like(array: Numbers, constants: Sequence[arb]) -> Numbers:
    """The constants, as the kind of number that the array holds."""
    if holds_balls(array):
        return np.array(constants, dtype=object)
    return np.array([float(constant) for constant in constants])
