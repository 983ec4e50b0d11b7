"""Raising the precision until digits, or the truth of a comparison, are sure.

A sum's terms need ties broken, and a tie needs values. That recursion is tied here, and the
modules below are handed the functions that they call back.
"""

import math
import time
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from boundcalc.errors import BoundcalcError, InputError, UndecidedError, excerpt
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, number, substitute
from boundcalc.numeric import ties
from boundcalc.numeric.balls import Value, exact, fraction
from boundcalc.numeric.binders import BallEvaluator
from boundcalc.numeric.diagnosis import check_range, raise_if_undefined
from boundcalc.numeric.digits import Rounded, round_ball
from boundcalc.numeric.folding import fold_constants
from boundcalc.runtime.precision import working_precision

if TYPE_CHECKING:
    import mpmath

Numbers = Mapping[str, Fraction | int]

DEFAULT_DIGITS = 15
MAX_DIGITS = 100_000
GUARD_BITS = 48
_MAX_EXTRA_BITS = 1 << 17
_TIE_BITS = 1024  # a ball that still holds a tie at this precision is worth exact algebra
_SLOW_PASS_SECONDS = 0.25
_TINY, _HUGE = arb((1, -(10**9))), arb((1, 10**9))  # between them, the range needs no check


def bits_for(digits: int) -> int:
    if type(digits) is not int or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be an integer from 1 to {MAX_DIGITS:,}")
    return math.ceil(digits * math.log2(10)) + 4


def is_accurate(value: Value, bits: int) -> bool:
    return type(value) is fmpq or (value.is_finite() and value.rel_accuracy_bits() >= bits)


def with_numbers(tree: Node, numbers: Numbers) -> Node:
    return substitute(tree, {key: number(numbers[key]) for key in tree.names if key in numbers})


def subtree_values(tree: Node, numbers: Numbers) -> dict[Node, Any]:
    """The value of each subtree, at the working precision."""
    program = ball_program(tree)
    try:
        registers = program.trace([exact(numbers[key]) for key in program.inputs])
    except KeyError as missing:
        raise InputError(f"{missing.args[0]} needs a value") from None
    return {node: registers[slot] for node, slot in program.slots.items()}


def _input_bits(tree: Node, numbers: Numbers) -> int:
    """Long inputs can bring a value this close to a tie with no equality behind it."""
    sizes = (max(abs(numbers[key].numerator), numbers[key].denominator) for key in tree.names)
    return 2 * max(sizes, default=0).bit_length()


def refine(tree: Node, numbers: Numbers, bits: int, accept: Callable[[Any], bool]) -> Any:
    """The tree's value, at the first precision from `bits` up at which `accept` takes it."""
    asked, precision = tree, bits + GUARD_BITS
    ceiling, tie = 2 * bits + _MAX_EXTRA_BITS, ""
    while True:
        started = time.process_time()
        with working_precision(precision):
            values = subtree_values(tree, numbers)
            if accept(values[tree]):
                return values[tree]
            try:
                raise_if_undefined(tree, values, _evaluator)
            except UndecidedError as error:  # An infinite sum has reached its own limit.
                raise UndecidedError(tie) if tie else error from None
        slow = time.process_time() - started > _SLOW_PASS_SECONDS and precision > 2 * bits + 8192
        if precision >= min(_TIE_BITS + _input_bits(tree, numbers), ceiling):
            if (simpler := ties.break_tie(tree, values, partial(_equal_at, numbers))) is not None:
                tree, tie = simpler, ""
                continue
            tie = ties.open_tie(tree, values, precision)
        if slow or precision >= ceiling:
            too_few = f"{precision:,} bits are too few to settle {excerpt(to_text(asked))}"
            raise UndecidedError(tie or too_few)
        precision = min(precision * (4 if precision < 8192 else 2), ceiling)


_evaluator = BallEvaluator(refine, lambda left, right: proves_equal(left, right))
CERTIFIED = _evaluator.operations  # all of the language, for a `Program`
ball_program = _evaluator.program


def folded(tree: Node) -> Node:
    """The tree with its rational parts worked out, and its constant choices made.

    Raises `InputError` if a constant part is undefined.
    """
    return fold_constants(tree, refine, subtree_values)


def proves_equal(left: Node, right: Node, symbols: Mapping[str, Symbol] | None = None) -> bool:
    """Whether two trees are proved to be equal, wherever both have a value."""
    names = sorted(left.names | right.names)
    return _proves_equal(left, right, *((symbols or {}).get(key) or Symbol(key) for key in names))


@lru_cache(maxsize=1024)
def _proves_equal(left: Node, right: Node, *symbols: Symbol) -> bool:
    from boundcalc.numeric.equality.prover import Equality

    try:
        left, right = folded(left), folded(right)
    except BoundcalcError:  # A part is undefined, or holds a tie of its own.
        return False
    return Equality({symbol.name: symbol for symbol in symbols}).holds(left, right)


def _equal_at(numbers: Numbers, left: Node, right: Node) -> bool:
    return proves_equal(with_numbers(left, numbers), with_numbers(right, numbers))


def decide(test: Node, numbers: Numbers) -> bool:
    """Whether a comparison holds, for certain."""
    return refine(test, numbers, 32, lambda truth: truth is not None)


def enclose(tree: Node, numbers: Numbers, digits: int = DEFAULT_DIGITS) -> "Enclosure":
    bits = bits_for(digits)
    ball = refine(tree, numbers, bits, lambda value: is_accurate(value, bits))
    return Enclosure(ball, digits, tree, numbers)


class Enclosure:
    """A real number, known to lie in a ball that is narrower than its last digit."""

    __slots__ = ("_numbers", "_roundings", "_tree", "ball", "digits")

    def __init__(self, ball: Value, digits: int, tree: Node, numbers: Numbers) -> None:
        if type(ball) is arb and not _TINY < abs(ball) < _HUGE:
            check_range(ball)
        self.ball, self.digits, self._tree, self._numbers = ball, digits, tree, numbers
        self._roundings: dict[tuple[str, int], Rounded] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return enclose, (self._tree, dict(self._numbers), self.digits)

    @property
    def has_digits(self) -> bool:
        """Whether it can be rounded to nearest. Only a `WideEnclosure` may be too wide for that."""
        return True

    @property
    def rational(self) -> Fraction | None:
        """The exact value, where arithmetic alone shows it to be rational."""
        return fraction(self.ball) if type(self.ball) is fmpq else None

    def exact_rational(self) -> Fraction | None:
        """As `rational`, with the help of algebra where the ball holds a short decimal."""
        self.rounded("up")
        return self.rational

    @property
    def value(self) -> "mpmath.mpf":
        return self._mpf(arb.mid)

    @property
    def lower(self) -> "mpmath.mpf":
        return self._mpf(arb.lower)

    @property
    def upper(self) -> "mpmath.mpf":
        return self._mpf(arb.upper)

    def _mpf(self, point: Callable[[Value], Value]) -> "mpmath.mpf":
        """A point of the ball with all its bits, whatever mpmath's own precision is."""
        import mpmath

        size = self.ball.height_bits() if type(self.ball) is fmpq else self.ball.bits()
        with working_precision(max(size, bits_for(self.digits) + GUARD_BITS)):
            mantissa, exponent = point(arb(self.ball)).man_exp()
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))

    def __float__(self) -> float:
        return float(self.value)

    def __str__(self) -> str:
        return str(self.rounded())

    def __repr__(self) -> str:
        return f"<Enclosure [{self.rounded('down')}, {self.rounded('up')}]>"

    def rounded(self, direction: str = "nearest", digits: int | None = None) -> Rounded:
        """Correctly rounded to nearest; or up or down, which always stays on that side."""
        key = (direction, digits or self.digits)
        if key not in self._roundings:
            if direction == "nearest":
                self.rounded("up", digits)  # finds out whether it is exactly a short decimal
            self._roundings[key] = self._round(*key)
        return self._roundings[key]

    def _round(self, direction: str, digits: int) -> Rounded:
        bits = bits_for(digits)

        def is_sure(ball: Value) -> bool:
            return is_accurate(ball, bits) and len(set(round_ball(ball, digits, direction))) == 1

        if is_sure(self.ball):
            return round_ball(self.ball, digits, direction)[0]
        # The ball holds a rounding boundary: the number is close to it, or is exactly it.
        finer = 2 * bits + 128 + _input_bits(self._tree, self._numbers)
        ball = refine(self._tree, self._numbers, finer, lambda value: is_accurate(value, finer))
        if not is_sure(ball):
            equal = partial(_equal_at, self._numbers)
            if (decimal := ties.as_decimal(self._tree, ball, digits + 1, equal)) is not None:
                self.ball = ball = decimal
            elif direction == "nearest":
                ball = refine(self._tree, self._numbers, finer, is_sure)
        low, high = round_ball(ball, digits, direction)
        return high if direction == "up" else low
