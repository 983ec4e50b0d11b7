"""Taylor models: a function of one real symbol, piece by piece.

On each piece it is its Taylor polynomial plus Lagrange's remainder, which Arb encloses. Where the
sides touch, the first coefficients are proved to be exactly 0, and the rest give the sign. Far
out, one term must outweigh all the negative ones.
"""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial

from flint import arb

from boundcalc.language.prose import prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, name, number, rewrite, substitute
from boundcalc.numeric.balls import exact
from boundcalc.numeric.intervals import of_symbol
from boundcalc.numeric.normal_form.forms import Atom, Form, constant, product, total, variable
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.powers import inverse, power
from boundcalc.numeric.normal_form.ranges import Ranges
from boundcalc.numeric.normal_form.region import End, Region, Unsure, narrowed
from boundcalc.numeric.normal_form.rewriting import at, form_of, is_zero
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.taylor_series import TERMS, has_series, taylor_series
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck
from boundcalc.symbolic.proving.monotone_functions import written_out

_STARTS = (2, 8, 50)
_MAX_TERMS = 16
_MAX_PIECES = 300
_MAX_HALVINGS = 14


def by_taylor(goal: Goal) -> Attempts:
    region = goal.region
    if len(goal.form.names) != 1 or region.symbols[key := min(goal.form.names)].integer:
        return
    lows, highs = ([e for e in region.ends_of(key, side) if not e.form.names] for side in (-1, 1))
    memo = ("taylor", goal.form, goal.strict)
    if memo in region.memory or not has_series(goal.form.tree):
        return
    region.memory[memo] = True
    lows, highs = lows or proved_tail(goal, key, -1), highs or proved_tail(goal, key, 1)
    if not (lows and highs):
        return
    low = max(lows, key=lambda end: region.ranges(end.form).low)
    high = min(highs, key=lambda end: region.ranges(end.form).high)
    tree, a, b = goal.form.tree, low.form.rational, high.form.rational
    if a is None or b is None:
        # The sides may touch at an irrational end, which is then moved to a rational place.
        if not region.shows(high.form - low.form, True):
            return
        place = instance("x + (y - x)*z", low.form.tree, high.form.tree, name(key))
        tree, a, b = substitute(tree, {key: place}), Fraction(0), Fraction(1)
    symbol = Symbol(key, lower=a, upper=b, lower_open=low.strict, upper_open=high.strict)
    if a < b:
        yield partial(_cover, goal, tree, symbol, a, b)


class _Model:
    def __init__(self, goal: Goal, tree: Node, symbol: Symbol) -> None:
        self.tree, self.symbol, self.strict = tree, symbol, goal.strict
        self.region = Region({symbol.name: symbol}, goal.region.oracle)
        self.form = form_of(tree, self.region)
        self.forms = {self.form, with_gamma_unshifted(self.form, self.region)}
        self.touches = False
        self.series = cache(self._series)

    def _series(self, centre: Fraction) -> list[arb]:
        """The coefficients, with the first ones exactly 0 where that is proved."""
        key = self.symbol.name
        found, form = taylor_series(self.tree, key, arb(exact(centre))), self.form
        with suppress(Unsure):
            for order, coefficient in enumerate(found[:-1]):
                if not coefficient.contains(0):
                    break
                if order:
                    form = form_of(derivative(form.tree, key), self.region).expanded
                if not (coefficient.is_zero() or self._vanishes(form, centre)):
                    break
                found[order] = arb(0)
        return found

    def _vanishes(self, form: Form, centre: Fraction) -> bool:
        there = substitute(form.tree, {self.symbol.name: number(centre)})
        return is_zero(form_of(there, self.region), self.region)

    def holds(self, low: Fraction, high: Fraction, centres: list[Fraction]) -> bool:
        key = self.symbol.name
        piece = narrowed(narrowed(self.symbol, -1, low, False), 1, high, False)
        ranges = Ranges({variable(key).atoms[0]: of_symbol(piece)})
        if any(ranges(form).is_above_zero(self.strict) for form in self.forms):
            return True
        if not (over := taylor_series(self.tree, key, arb(exact(low)).union(exact(high)))):
            return False
        for centre in centres:
            found = self.series(centre)[:-1]
            order = next((k for k, c in enumerate(found) if not c.is_zero()), TERMS)
            if order == TERMS or (order and centre not in (low, high)):
                continue
            if not (order and self.strict and self.symbol.admits(centre)):
                step, value = arb(exact(low - centre)).union(exact(high - centre)), over[-1]
                for coefficient in found[order:][::-1]:
                    value = value * step + coefficient
                if value * (-1 if centre == high else 1) ** order > 0:
                    self.touches |= order > 0
                    return True
        return False


def _cut(low: Fraction, high: Fraction) -> Fraction:
    """The simplest number near the middle, or 0 or 1: where sides touch, it is at such a place."""
    margin, middle = (high - low) / 4, (low + high) / 2
    simple = (middle.limit_denominator(2**k) for k in range(12))
    central = next((x for x in simple if low + margin <= x <= high - margin), middle)
    return next((Fraction(x) for x in (0, 1) if low < x < high), central)


def _cover(goal: Goal, tree: Node, symbol: Symbol, start: Fraction, stop: Fraction) -> Lemma:
    model, pending, count = _Model(goal, tree, symbol), [(start, stop, 0)], 0
    for _ in range(_MAX_PIECES):
        low, high, halvings = pending.pop()
        middle = _cut(low, high)
        if model.holds(low, high, [middle, low, high]):
            count += 1
        elif halvings > _MAX_HALVINGS or any(value < 0 for value in model.series(middle)[:1]):
            break
        else:
            pending += [(middle, high, halvings + 1), (low, middle, halvings + 1)]
        if not pending:
            pieces = "one piece" if count == 1 else f"{count} pieces"
            where = ", expanded where the sides touch" * model.touches
            if not all(goal.region.ends_of(symbol.name, side) for side in (-1, 1)):
                where += ", and far out by the sizes of its terms"
            words = "by Taylor's theorem in ${}$ with a certified remainder, in {}{}"
            return goal.by(prose(words, symbol.name, pieces, where))
    raise Stuck


def with_gamma_unshifted(form: Form, region: Region) -> Form:
    """With u gamma(u) for gamma(u + 1), since the range of u/gamma(u + 1) is lost far out."""

    def factor(atom: Atom, p: Form) -> Form:
        if atom.op == "gamma" and region.ranges(u := atom.args[0] - 1).is_above_zero():
            return product(1, [(Atom("gamma", (u,)), p)]) * power(u, p, region)
        return product(1, [(atom, p)])

    terms = form.terms.items()
    return total(math.prod((factor(*pair) for pair in m), start=constant(c)) for m, c in terms)


def proved_tail(goal: Goal, key: str, side: int) -> list[End]:
    """The end of what is left to prove, if the goal holds from some simple place outwards."""
    for distance in _STARTS:
        start = End(key, -side, constant(side * distance))
        far = goal.region.within(start)
        with suppress(Unsure):
            form = with_gamma_unshifted(goal.form, far)
            if far.ranges(form).is_above_zero(goal.strict) or _is_dominated(goal.form, start, far):
                return [start._replace(side=side)]
    return []


def _is_dominated(form: Form, start: End, far: Region) -> bool:
    def largest(ratio: Form) -> arb:
        slope = factored(form_of(derivative(ratio.tree, start.key), far), far.ranges)
        is_falling = far.ranges(slope * start.side).is_above_zero(False)
        return far.ranges(at(ratio, start.key, start.form, far) if is_falling else ratio).high

    # A hypothesis on the symbol could leave gaps, across which a slope says nothing.
    far = far.along(start.key, [start])
    parts = form_of(rewrite(form.tree, written_out), far).expanded.parts
    positive = [part for part in parts if far.ranges(part).is_above_zero()]
    others = [part for part in parts if not far.ranges(part).is_above_zero(False)]
    return len(parts) <= _MAX_TERMS and any(
        sum(arb(0).max(largest(-part * inverse(main, far))) for part in others) < 1
        for main in positive
    )
