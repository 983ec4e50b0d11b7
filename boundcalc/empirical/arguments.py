"""The numbers that kernels and experiments are given, read as exactly as parameters are."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from boundcalc.catalogue.reading import located
from boundcalc.errors import InputError, excerpt
from boundcalc.language.tree import Node
from boundcalc.numeric.parameters import read_value

Real = Fraction | int | float | str


def exact(value: Real, name: str) -> Fraction:
    """The number as it is written: both "0.1" and the float 0.1 are 1/10."""
    if isinstance(value, Fraction):
        return value
    with located(name):
        number = read_value(value)
    if isinstance(number, Node):
        raise InputError(
            f"{name} must be a number of moderate size, such as 1e-6 or 1/4, not {excerpt(value)}"
        )
    return Fraction(number)


def between(value: Real, name: str, least: float, most: float) -> Fraction:
    number = exact(value, name)
    if not Fraction(str(least)) <= number <= most:
        raise InputError(
            f"{name} must be a number between {least:g} and {most:g}, not {excerpt(value)}"
        )
    return number


def whole(value: Real, name: str, least: int, most: int) -> int:
    number = exact(value, name)
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(
            f"{name} must be a whole number from {least} to {most:,}, not {excerpt(value)}"
        )
    return int(number)


def length_scales(given: Real | Sequence[Real]) -> list[Fraction]:
    """One, several, or text such as "8,20"."""
    listed = given.split(",") if isinstance(given, str) else np.ravel(np.array(given, object))
    return [between(scale, "a length scale", 1e-50, 1e50) for scale in listed]


def root_bounds(square: Fraction) -> tuple[float, float]:
    """The nearest floats around its root."""
    lower = upper = math.sqrt(square)
    while Fraction(lower) ** 2 > square:
        lower = math.nextafter(lower, 0)
    while Fraction(upper) ** 2 < square:
        upper = math.nextafter(upper, math.inf)
    return lower, upper
