"""An integrand as a function of log x, where x = ∞ stands for an end of the integral.

Sectors bound it on ranges too wide for a ball. They cannot see 1 - (1 - 1/x)^2 cancel, so each
value is kept as a constant and a sector for the rest.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from flint import acb, arb, fmpq

from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.grammar import parse
from boundcalc.language.tree import Node, call, name, substitute
from boundcalc.numeric.balls import Value
from boundcalc.numeric.integrals.integrand import ANALYTIC, Integrand
from boundcalc.numeric.intervals import Unenclosed
from boundcalc.numeric.program import Program
from boundcalc.numeric.sums import sectors
from boundcalc.numeric.sums.arithmetics import SECTORS
from boundcalc.numeric.sums.coefficients import applied, plain, traced
from boundcalc.numeric.sums.periods import Constants
from boundcalc.numeric.sums.sectors import Sector
from boundcalc.numeric.sums.terms import Arithmetic, Function, Summand, unsupported


class _Anchored(NamedTuple):
    anchor: Value
    rest: Sector = sectors.ZERO

    @property
    def whole(self) -> Sector:
        return sectors.add(SECTORS.constant(self.anchor), self.rest)


def _multiply(f: _Anchored, g: _Anchored) -> _Anchored:
    f, g = (g, f) if g.anchor == 0 else (f, g)
    cross = sectors.multiply(SECTORS.constant(f.anchor), g.rest)
    return _Anchored(f.anchor * g.anchor, sectors.add(sectors.multiply(f.rest, g.whole), cross))


def _arithmetic(is_zero: Callable[[Value], bool]) -> Arithmetic:
    def anchored(value: Value, rest: Sector) -> _Anchored:
        return _Anchored(fmpq(0) if is_zero(value) else value, rest)

    def add(f: _Anchored, g: _Anchored) -> _Anchored:
        return anchored(f.anchor + g.anchor, sectors.add(f.rest, g.rest))

    def plainly(operation: Function) -> Function:
        return lambda f: _Anchored(fmpq(0), operation(f.whole))

    def smooth(op: str, slope: str, coarse: Function, *exponent: Value) -> Function:
        """F(c + d) = F(c) + d times a mean of F', which is in any box that holds F' around c."""
        program = Program([parse(slope)], "xy"[: 1 + len(exponent)], ANALYTIC)

        def apply(f: _Anchored) -> _Anchored:
            if f.rest.high < 0 and not (exponent and f.anchor == 0):
                reach = arb(0, arb(max(f.rest.high, -1e15)).exp())
                args = acb(plain(f.anchor) + reach, reach), *map(plain, exponent)
                if ANALYTIC[op](*args).is_finite():
                    with suppress(Unenclosed):
                        rest = sectors.multiply(f.rest, _around(acb(program(*args)[0])))
                        return anchored(applied(op, f.anchor, *exponent), rest)
            return plainly(coarse)(f)

        return apply

    def function(op: str) -> Function:
        slopes = FUNCTIONS[op].derivatives if op in FUNCTIONS else ()
        coarse = SECTORS.operations.get(op, unsupported)
        return smooth(op, slopes[0], coarse) if len(slopes) == 1 and slopes[0] else unsupported

    def even(op: str, sign: int) -> Function:
        """Around 0, where its slope has no sign, cos z is 1 - 2 sin(z/2)^2. So for cosh."""
        direct, sine = function(op), function(op.replace("cos", "sin"))

        def apply(f: _Anchored) -> _Anchored:
            if f.anchor == 0:
                half = sine(_multiply(f, _Anchored(fmpq(1, 2))))
                change = _multiply(_multiply(half, half), _Anchored(fmpq(2 * sign)))
                return _Anchored(fmpq(1), change.rest)
            return direct(f)

        return apply

    exp, log, own = function("exp"), function("log"), SECTORS.operations
    operations: dict[str, Callable[..., object]] = {
        "add": add,
        "mul": _multiply,
        "raise": lambda f, g: exp(_multiply(log(f), g)),
        "power": lambda k: smooth("pow", "y*x^(y - 1)", own["power"](plain(k)), k),
        "rising": lambda k: plainly(own["rising"](plain(k))),
        "cos": even("cos", -1),
        "cosh": even("cosh", 1),
        "log1p": lambda f: log(add(_Anchored(fmpq(1)), f)),
    }
    return Arithmetic(_Anchored, operations, lambda f: SECTORS.sign(f.whole), other=function)


def _around(box: acb) -> Sector:
    size = sectors.constant(box.abs_upper()).high if box.is_finite() else math.inf
    if box.real.contains(0):
        return sectors.sector(0, size, size, 0)
    least = box.real.abs_lower()
    angle = float((box.imag.abs_upper() / least).atan().upper()) + 1e-300
    return sectors.sector(1 if box.real > 0 else -1, sectors.constant(least).low, size, angle)


class LogarithmicIntegrand(Integrand):
    def __init__(
        self, body: Node, variable: str, constants: Constants, is_zero: Callable[[Value], bool]
    ) -> None:
        in_log = substitute(body, {variable: call("exp", name(variable))})
        super().__init__(in_log, variable, constants)
        summand = Summand(body, variable, lambda part: traced(constants(part), part))
        self._anchored = summand.compiled(_arithmetic(is_zero))

    def analytic(self, z: acb) -> acb:
        if (value := super().analytic(z)).is_finite():
            return value
        low, high, height = map(float, (z.real.lower(), z.real.upper(), z.imag.abs_upper()))
        margin = 1e-12 * (1 + abs(low) + abs(high) + height)
        x = _Anchored(fmpq(0), Sector(1, low - margin, high + margin, height + margin))
        try:
            bound = self._anchored(x).whole.high
        except Unenclosed:
            return value
        return acb(size := arb(0, arb(max(bound, -1e15)).exp()), size)
