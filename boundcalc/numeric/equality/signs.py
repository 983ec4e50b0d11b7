"""What balls alone, with no algebra, say of a constant."""

from fractions import Fraction
from functools import lru_cache

from flint import arb

from boundcalc.language.tree import Node
from boundcalc.numeric.balls import Value, fraction
from boundcalc.numeric.binders import BallEvaluator
from boundcalc.numeric.program import Program
from boundcalc.runtime.precision import working_precision

GLANCE_BITS = 192
_OPERATIONS = BallEvaluator().operations
_SIGN_BITS = (GLANCE_BITS, 1024, 8192)
_LARGEST_SUGGESTED = 10**6  # denominator


@lru_cache(maxsize=4096)
def ball_at(tree: Node, bits: int = GLANCE_BITS) -> Value:
    with working_precision(bits):
        return arb(Program([tree], (), _OPERATIONS)()[0])


def sign_of(tree: Node) -> int:
    """1 or -1 where a ball shows that. 0 says nothing."""
    for bits in () if tree.names else _SIGN_BITS:
        if (ball := ball_at(tree, bits)) > 0 or ball < 0:
            return 1 if ball > 0 else -1
    return 0


def suggested_rational(tree: Node) -> Fraction | None:
    """The simple rational in a constant's ball, if there is one."""
    ball = ball_at(tree)
    with working_precision(GLANCE_BITS):
        if ball.contains(0):
            return Fraction(0)
        if not 2**-40 < abs(ball) < 2**100:
            return None
        guess = fraction(ball.mid().fmpq()).limit_denominator(_LARGEST_SUGGESTED)
        return guess if (ball * guess.denominator).contains(guess.numerator) else None
