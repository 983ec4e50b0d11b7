"""Passing between users' numbers, exact fractions and balls."""

from fractions import Fraction

from flint import arb, fmpq

from boundcalc.errors import InputError, excerpt

Number = Fraction | int | float | str


def exact_option(name: str, value: Number, least: float, most: float) -> Fraction:
    """The number as it is written, so that 0.1 is 1/10, checked against its range."""
    text = str(value).strip()
    try:
        # The float comes first, since the exact value of 1e999999999 would take minutes to build.
        rough = float(Fraction(text) if "/" in text else text)
        if least <= rough <= most:
            return Fraction(text)
    except (ValueError, ArithmeticError):
        raise InputError(f"the {name} must be a number, not {excerpt(value)}") from None
    raise InputError(f"the {name} must lie between {least:g} and {most:g}, not {excerpt(value)}")


def ball_of(number: Fraction) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def fraction_above(ball: arb) -> Fraction:
    """A decimal of about ten digits that is at least every number in the nonnegative ball."""
    mantissa, exponent = (int(part) for part in ball.upper().man_exp())
    unit = Fraction(10) ** (int((mantissa.bit_length() + exponent) * 0.30103) - 10)
    return -(-mantissa * Fraction(2) ** exponent // unit) * unit


def written(number: Fraction) -> str:
    """The number as people write it: 0.3, or 1/3 where no short decimal is exact."""
    decimal = repr(float(number)).removesuffix(".0")
    return decimal if Fraction(decimal) == number else str(number)
