"""The values of one parameter: the integers of an interval, or its reals to so many digits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from boundcalc.language.symbols import Symbol
from boundcalc.numeric.balls import Truth, exact
from boundcalc.numeric.digits import round_rational
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.parameters import Number

End = Number | None  # None is infinite

MAX_BITS = 1 << 17  # the search goes no nearer to 0 or to infinity than 2 to this power
TAIL_START = 16


class Piece(NamedTuple):
    """The values from `low` to `high`, at all of which a test is `truth`; None is undecided."""

    low: End
    high: End
    truth: Truth


def merged(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Consecutive pieces, with neighbours of one truth joined."""
    last = None
    for piece in pieces:
        if last and last.truth is not piece.truth:
            yield last
            last = None
        last = Piece(last.low, piece.high, piece.truth) if last else piece
    if last:
        yield last


def magnitude(x: Number) -> int:
    """About log2 |x|."""
    return x.numerator.bit_length() - x.denominator.bit_length()


@dataclass(frozen=True)
class NumberLine(Symbol):
    """Pieces of the integers are disjoint; pieces of the reals share their ends."""

    digits: int = DEFAULT_DIGITS
    lacks_zero: bool = False  # so a range that ends there is open

    def _is_hole(self, x: Number) -> bool:
        return self.lacks_zero and x == 0

    def open_below(self, low: End) -> bool:
        return low is None or (self.lower_open and low == self.lower) or self._is_hole(low)

    def open_above(self, high: End) -> bool:
        return high is None or (self.upper_open and high == self.upper) or self._is_hole(high)

    def is_tail(self, low: End, high: End) -> bool:
        return self.open_below(low) or self.open_above(high)

    def snap(self, x: Number) -> Number:
        """The nearest integer, or the nearest decimal with our number of digits."""
        if self.integer:
            return round(x)
        return round_rational(exact(x), self.digits, "nearest").fraction()

    def inside(self, x: Number, low: Number, high: Number) -> Number | None:
        """A value strictly between `low` and `high`: `x` snapped, or the nearest that is."""
        if self.integer:
            return min(max(round(x), low + 1), high - 1) if high - low > 1 else None
        for end, inwards in ((low, "up"), (high, "down")):
            if end and (self.snap(x) <= low if inwards == "up" else self.snap(x) >= high):
                nudge = abs(Fraction(end)) / 10 ** (self.digits + 2)
                beside = exact(end + nudge if inwards == "up" else end - nudge)
                x = round_rational(beside, self.digits, inwards).fraction()
        return x if low < (x := self.snap(x)) < high else None

    def middle(self, low: End, high: End) -> Number | None:
        """Where to cut a range, or None if it is as narrow, or as far out, as the search goes."""
        if (low is None or low < 0) and (high is None or high > 0):
            return self.snap(0)
        if low is None or high is None:
            near = low or high or 0
            if magnitude(near) >= MAX_BITS - 2:
                return None
            reach = min(max(TAIL_START, near**2), 1 << MAX_BITS)
            return self.snap(reach if high is None else -reach)
        width = Fraction(high - low)
        if not self.integer and magnitude(width) < -MAX_BITS:
            return None
        # Near 0 and near an open end, the distance to it is squared at each cut.
        step = min(width / 2, width**2, Fraction(1, TAIL_START))
        if not self.integer and (self.open_below(low) or low == 0):
            return self.inside(low + step, low, high)
        if not self.integer and (self.open_above(high) or high == 0):
            return self.inside(high - step, low, high)
        near, far = sorted((magnitude(low), magnitude(high)))
        if far - near > 2:
            return self.inside(
                (1 if high > 0 else -1) * Fraction(2) ** ((near + far) // 2), low, high
            )
        return self.inside(low + width / 2, low, high)

    def halves(self, low: End, high: End) -> list[tuple[End, End]] | None:
        if self.integer and low is not None and high == low + 1:
            return [(low, low), (high, high)]
        if (cut := self.middle(low, high)) is None:
            return None
        return [(low, cut), (cut + 1 if self.integer else cut, high)]

    @property
    def beside_zero(self) -> Fraction:
        """Decimals come arbitrarily near 0, so a boundary that is exactly 0 is rounded to this."""
        return Fraction(1, 10**self.digits)

    def is_edge(self, piece: Piece) -> bool:
        """Whether a piece is only the gap between two neighbouring decimals."""
        if self.integer or self.is_tail(piece.low, piece.high):
            return False
        if piece[:2] in ((0, self.beside_zero), (-self.beside_zero, 0)):
            return True
        return piece.low != piece.high and self.middle(piece.low, piece.high) is None
