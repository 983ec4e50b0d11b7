"""Passing between exact fractions and balls."""

import math
from fractions import Fraction

from flint import arb

from boundcalc.language.prose import maths
from boundcalc.numeric.balls import exact
from boundcalc.numeric.digits import number_text


def ball_of(number: Fraction) -> arb:
    return arb(exact(number))


def fraction_above(ball: arb) -> Fraction:
    """A decimal of about ten digits that is at least every number in the ball."""
    mantissa, exponent = (int(part) for part in ball.upper().man_exp())
    unit = Fraction(10) ** (int((mantissa.bit_length() + exponent) * 0.30103) - 10)
    return -(-mantissa * Fraction(2) ** exponent // unit) * unit


def fraction_below(ball: arb) -> Fraction:
    """The same from below, for a nonnegative number. It is 0 if that is astronomically small."""
    return -fraction_above(-ball) if ball > arb(2) ** -(2**17) else Fraction(0)


def as_prose(number: Fraction) -> str:
    """The number in a sentence: a quotient is mathematics."""
    return maths(text) if "/" in (text := number_text(number)) else text


def odd_factorial(j: int) -> int:
    """(2j − 1)!!, which is E N^(2j) for a standard normal N."""
    return math.prod(range(1, 2 * j, 2))
