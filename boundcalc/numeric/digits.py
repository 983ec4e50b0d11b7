"""Every way in which a number is printed: exactly, rounded to a safe side, or as an estimate."""

import math
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR
from decimal import Context as DecimalContext
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpz

from boundcalc.language.text import to_text
from boundcalc.language.tree import decimal_text, is_decimal, number
from boundcalc.numeric.balls import Value, exact
from boundcalc.runtime.precision import working_precision

_LONGEST_PLAIN = 21
_LONGEST_IN_PROSE = 50
_LOG10_2 = math.log10(2)
_WIDEST_EXACT_SCALE = 20_000  # bits; past it a ball is first scaled by a power of ten


@dataclass(frozen=True)
class Rounded:
    """mantissa * 10^exponent, where the exponent may be far beyond any float or Decimal."""

    mantissa: int
    exponent: int
    is_exact: bool = field(default=False, compare=False)  # nothing was rounded away

    def scientific(self) -> tuple[str, int]:
        """The signed digits with their point, and the power of ten (0 if none is needed)."""
        if not self.mantissa:
            return "0", 0
        digits = str(fmpz(abs(self.mantissa)))
        leading = self.exponent + len(digits) - 1
        power = 0 if -5 <= leading < len(digits) else leading
        whole = leading - power + 1
        if whole <= 0:
            digits, whole = "0" * (1 - whole) + digits, 1
        decimals = digits[whole:].rstrip("0") if self.is_exact else digits[whole:]
        sign = "-" if self.mantissa < 0 else ""
        return f"{sign}{digits[:whole]}.{decimals}".rstrip("."), power

    def __str__(self) -> str:
        digits, power = self.scientific()
        return f"{digits}e{power}" if power else digits

    def order(self) -> tuple[int, int, int]:
        """A key that sorts numbers which were rounded to the same number of digits."""
        side = (self.mantissa > 0) - (self.mantissa < 0)
        return side, side * self.exponent, self.mantissa

    def fraction(self) -> Fraction:
        return self.mantissa * Fraction(10) ** self.exponent


def round_rational(x: Value, digits: int, direction: str, shift: int = 0) -> Rounded:
    """x * 10^shift to `digits` significant digits: up, down, or nearest with ties to even."""
    if not x:
        return Rounded(0, 0, True)
    top, bottom, ten = abs(x.p), x.q, fmpz(10)
    exponent = math.floor((top.bit_length() - bottom.bit_length() - 1) * _LOG10_2) - digits
    top, bottom = (top * ten**-exponent, bottom) if exponent < 0 else (top, bottom * ten**exponent)
    limit = ten**digits
    while top >= limit * bottom:
        bottom, exponent = bottom * 10, exponent + 1
    mantissa, rest = divmod(top, bottom)
    if direction == "nearest":
        mantissa += 2 * rest > bottom or (2 * rest == bottom and mantissa % 2 == 1)
    elif rest and (direction == "up") == (x > 0):
        mantissa += 1
    if mantissa == limit:
        mantissa, exponent = mantissa // 10, exponent + 1
    return Rounded(int(mantissa if x > 0 else -mantissa), exponent + shift, not rest)


def binary_exponent(point: Value) -> int:
    """About log2 of the size of a ball's midpoint."""
    mantissa, exponent = point.mid().man_exp()
    return int(exponent) + mantissa.bit_length()


def rational_ends(ball: Value) -> tuple[Value, Value, int]:
    """(low, high, shift) such that the ball lies in [low, high] * 10^shift."""
    if type(ball) is fmpq:
        return ball, ball, 0
    size, shift = binary_exponent(ball), 0
    bits = ball.bits() + 64
    if ball.is_exact() and abs(size) <= max(_WIDEST_EXACT_SCALE, bits):
        return ball.fmpq(), ball.fmpq(), 0
    bits = max(bits, min(ball.rel_accuracy_bits(), 1 << 22) + 64)
    with working_precision(bits + size.bit_length()):
        if abs(size) > _WIDEST_EXACT_SCALE:
            shift = int((size * arb(2).log() / arb(10).log()).mid().floor().unique_fmpz())
            ball = ball / arb(10) ** shift
        return ball.lower().fmpq(), ball.upper().fmpq(), shift


def round_ball(ball: Value, digits: int, direction: str) -> tuple[Rounded, Rounded]:
    """Both ends of a ball, rounded. If they agree, that is the rounding of every number in it."""
    low, high, shift = rational_ends(ball)
    if low == high:
        return (round_rational(low, digits, direction, shift),) * 2
    first, second = (round_rational(end, digits, direction, shift) for end in (low, high))
    return Rounded(first.mantissa, first.exponent), Rounded(second.mantissa, second.exponent)


def number_text(value: Fraction | int) -> str:
    """Every digit of an integer or a decimal; any other rational as a quotient."""
    if type(value) is int:
        return decimal_text(value)
    if not is_decimal(value):
        return to_text(number(value))
    plain = decimal_text(value)
    decimals = plain.partition(".")[2]
    if len(plain) <= _LONGEST_PLAIN and not plain.lstrip("-").startswith("0.00000"):
        return plain
    digits = plain.replace(".", "")
    zeros = len(digits) - len(digits.rstrip("0"))
    return str(Rounded(int(value * 10 ** len(decimals)) // 10**zeros, zeros - len(decimals), True))


def short_text(value: Fraction | int) -> str:
    """As `number_text`, but 1e30 for a round number, and six digits of a long integer."""
    text, rounded = number_text(value), round_rational(exact(value), 6, "nearest")
    if rounded.is_exact and len(text) > len(str(rounded)) + 4:
        return str(rounded)
    return text if len(text) <= _LONGEST_IN_PROSE or type(value) is not int else f"about {rounded}"


def estimate_text(value: Any, digits: int = 12) -> str | None:
    """A float or an mpmath number of any size, to the nearest, with no needless zeros."""
    import mpmath

    if value is None:
        return None
    text = mpmath.nstr(mpmath.mpf(value), digits, min_fixed=-5, max_fixed=max(digits, 7))
    return text.replace(".0e", "e").replace("e+", "e").removesuffix(".0").lstrip("+")


def sure_text(value: float, error: float, most: int = 7) -> str:
    """The value, down to the last place whose unit is at least twice the error."""
    if abs(value) <= 2 * error:
        return f"0 ± {1.05 * (abs(value) + error):.2g}" if error else "0"
    if error < abs(value) / 10 ** (most + 1):
        return f"{value:.{most}g}"
    digits = 1 + math.floor(math.log10(abs(value))) - math.ceil(math.log10(2 * error))
    return f"{value:.{min(digits, most)}g}" if digits > 0 else f"{value:.2g} ± {error:.1g}"


def float_text(value: float, digits: int, direction: str) -> str:
    """A float rounded up or down, so that a bound stays one."""
    rounding = ROUND_CEILING if direction == "up" else ROUND_FLOOR
    return str(DecimalContext(digits, rounding).create_decimal(value)).lower()


def outward(bracket: Any, digits: int = 12) -> dict[str, str]:
    """Its `lower` and `upper` floats around a true value, as decimals that are around it too."""
    lower, upper = bracket.lower, bracket.upper
    return {"lower": float_text(lower, digits, "down"), "upper": float_text(upper, digits, "up")}
