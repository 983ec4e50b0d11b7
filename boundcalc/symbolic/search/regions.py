"""Cutting a parameter's domain into the pieces where a test holds and where it fails.

A piece is settled in one of three ways: the two sides have separate ranges on it; they are proved
to cross at most once, and both ends are evaluated; or it is a single value. Otherwise it is cut.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from boundcalc.errors import BoundcalcError
from boundcalc.language.prose import prose
from boundcalc.language.tree import Node, difference, ordered_sides, subtrees
from boundcalc.numeric.balls import Truth, exact, is_finite
from boundcalc.numeric.enclosures import Numbers, refine
from boundcalc.numeric.intervals import Interval, Undefined, Unenclosed, of_symbol
from boundcalc.numeric.normal_form.region import Region
from boundcalc.numeric.normal_form.trees import positive_form
from boundcalc.numeric.parameters import Number
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.calculus import Trend
from boundcalc.symbolic.algebra.question import BITS
from boundcalc.symbolic.search.bisection import Bracket, Probe
from boundcalc.symbolic.search.curves import curve
from boundcalc.symbolic.search.line import MAX_BITS, End, NumberLine, Piece, magnitude
from boundcalc.symbolic.search.range_enclosure import RangeEnclosure, constant_truth, truth_by_image
from boundcalc.symbolic.search.reshaping import by_residues, range_form, rational_poles
from boundcalc.symbolic.search.tails import TailEnclosure

_LEAST_BITS = 96
_CHEAP_BITS = 256
_HASTY_BITS = 8192


class Stopped(Exception):
    """The search can go no further. `RegionSearch.obstacle` says why."""


class TooHard(Exception):
    """A hasty search has met work that only a separate process could interrupt."""


@lru_cache(maxsize=256)
def _traits(tree: Node) -> tuple[int, bool]:
    """The bits of the longest number in a tree, and whether its name is only ever a base."""
    nodes = subtrees(tree)
    sizes = (abs(magnitude(node.value)) for node in nodes if node.op == "number")
    exponents = (
        node.args[1:] if node.op == "pow" else node.args
        for node in nodes
        if node.op in ("pow", "exp", "gamma", "factorial")
    )
    return min(max(sizes, default=0), 4096), not any(a.names for args in exponents for a in args)


class RegionSearch:
    """Proofs along one line. `numbers(x)` gives the parameter, and those that follow it.

    A name that follows the parameter is known at single values only, so it forces a scan. A
    `hasty` search raises `TooHard` at its deadline, at a high precision, and at any near tie.
    """

    def __init__(
        self,
        line: NumberLine,
        numbers: Callable[[Number], Numbers],
        deadline: float,
        hasty: bool = False,
    ) -> None:
        self.line, self._numbers, self._deadline, self._hasty = line, numbers, deadline, hasty
        self._budget: float | None = None
        self._bits = self._usual_bits = _CHEAP_BITS
        self._last_step = time.monotonic()
        self._directions: dict[Node, Trend] = {}
        self.obstacle = ""

    def resume(self, steps: int | None = None) -> None:
        """Begin another question, with at most this many steps."""
        self._budget, self._usual_bits, self.obstacle = steps, _CHEAP_BITS, ""

    def wind_down(self, steps: int) -> None:
        """Allow only this many more steps, of about the present precision."""
        if self._budget is None:
            self._budget, self._usual_bits = steps, max(self._bits, _CHEAP_BITS)

    def step(self, bits: int = 0, cost: int = 1) -> None:
        """Raise `Stopped` rather than begin a step that the budget or the time does not cover."""
        growth, self._bits = max(1, bits / self._bits), bits or self._bits
        if self._budget is not None:
            self._budget -= cost * max(1, bits / self._usual_bits) ** 2
            if self._budget < 0:
                self.obstacle = self.obstacle or "the search was not taken further"
        now = time.monotonic()
        if self._hasty and (now > self._deadline or bits > _HASTY_BITS) and not self.obstacle:
            raise TooHard
        expected = (now - self._last_step) * min(growth, 2) ** 3 * (bits > _CHEAP_BITS)
        if now + expected > self._deadline and not self._hasty:
            self.obstacle = self.obstacle or "the time limit ran out"
        if self.obstacle:
            raise Stopped
        self._last_step = now if cost else self._last_step

    def bits(self, tree: Node, *ends: End) -> int:
        """Enough to tell the ends apart twice over, since a minimum is flat to second order."""
        finite = [end for end in ends if end is not None]
        size = max((abs(magnitude(end)) for end in finite), default=0)
        if len(finite) == 2 and finite[0] != finite[1]:
            largest = max(map(magnitude, finite))
            fineness = 2 * max(0, largest - magnitude(finite[1] - finite[0]))
        else:
            # In (1 - p)^n a rounding error grows n times, and one more n changes it by only p.
            fineness = size * (2 - _traits(tree)[1]) if self.line.integer else 4 * self.line.digits
        needed = _LEAST_BITS + _traits(tree)[0] + max(size, fineness)
        grain = 1 << max(6, needed.bit_length() - 2)  # so that constants can be kept
        return -(-needed // grain) * grain

    def enclosure(self, tree: Node, low: End, high: End) -> RangeEnclosure | TailEnclosure:
        """The enclosures over a range. Use it under `working_precision`."""
        if low is None or high is None or self.line.is_tail(low, high):
            return TailEnclosure(self.line, low, high)
        return RangeEnclosure(self.line.name, Interval(exact(low), exact(high)), _traits(tree)[1])

    def numbers(self, tree: Node, x: Number) -> Numbers:
        if tree.names <= {self.line.name}:
            return {self.line.name: x}
        self.step(cost=10)
        try:
            return self._numbers(x)
        except BoundcalcError as error:
            self.obstacle = str(error)
            raise Stopped from None

    def probe(self, test: Node, x: Number) -> Probe:
        """A comparison at one value, for certain. It fails where it is undefined."""
        self.step(cost=0)
        numbers, bits, compiled = self.numbers(test, x), self.bits(test, x), curve(test)
        with working_precision(bits):
            values = compiled.trace(numbers)
            if (holds := values[compiled.tree]) is not None:
                return Probe(x, holds, values)
            undefined = not all(is_finite(values[side]) for side in compiled.tree.args)
            if undefined and self._enclosed_truth(test, x, x)[0] is False:
                return Probe(x, False, values)
        return Probe(x, self.refined(test, numbers, 2 * bits, lambda t: t is not None), values)

    def refined(
        self, tree: Node, numbers: Numbers, bits: int, accept: Callable[[Any], bool]
    ) -> Any:
        """What the usual precision left open. If it stays open, the search stops."""
        if self._hasty:
            raise TooHard
        try:
            return refine(tree, numbers, bits, accept)
        except BoundcalcError as error:
            self.obstacle = str(error)
            raise Stopped from None

    def _enclosed_truth(self, test: Node, low: End, high: End) -> tuple[Truth, bool]:
        """The truth throughout a range, and whether the two sides cross at most once on it."""
        form = range_form(test, self.line.name)
        try:
            enclosure = self.enclosure(test, low, high)
            if (truth := enclosure.truth(form)) is not None or isinstance(enclosure, TailEnclosure):
                return truth, False
            return None, enclosure.gap_trend(*form.args) is not None
        except Undefined:
            return False, False
        except Unenclosed:
            return None, False

    def pieces(self, test: Node, backwards: bool = False) -> Iterator[Piece]:
        """The whole line in order. Once the search has stopped, what is left is undecided."""
        return self._within(positive_form(test), self.line.lower, self.line.upper, backwards)

    def _within(self, test: Node, low: End, high: End, backwards: bool) -> Iterator[Piece]:
        if test.op not in ("and", "or"):
            variants = by_residues(test, self.line.name) if self.line.integer else (test,)
            yield from self._agreed(test, variants, low, high, backwards)
            return
        first, *others = test.args
        rest, decisive = others[0] if len(others) == 1 else test.with_args(others), test.op == "or"
        for piece in self._within(first, low, high, backwards):
            if piece.truth is decisive:
                yield piece
                continue
            for part in self._within(rest, piece.low, piece.high, backwards):
                unsure = piece.truth is None and part.truth is not decisive
                yield part._replace(truth=None) if unsure else part

    def _agreed(
        self, test: Node, variants: tuple[Node, ...], low: End, high: End, backwards: bool
    ) -> Iterator[Piece]:
        """A comparison equals one of its variants at each value, so it holds where they all do."""
        if len(variants) == 1 or test.names != {self.line.name}:
            yield from self._comparison(test, low, high, backwards)
            return
        for piece in self._comparison(variants[0], low, high, backwards):
            for part in self._matching(variants[1:], piece, backwards):
                if part.truth is None:
                    yield from self._comparison(test, part.low, part.high, backwards)
                else:
                    yield part

    def _matching(self, others: tuple[Node, ...], piece: Piece, backwards: bool) -> Iterator[Piece]:
        """A piece, with its truth kept only where the other tests share it."""
        if not others or piece.truth is None:
            yield piece
            return
        for part in self._comparison(others[0], piece.low, piece.high, backwards):
            kept = part if part.truth is piece.truth else part._replace(truth=None)
            yield from self._matching(others[1:], kept, backwards)

    def _comparison(self, test: Node, low: End, high: End, backwards: bool) -> Iterator[Piece]:
        if test.args[0] is test.args[1]:
            yield Piece(low, high, test.op in ("le", "ge"))
            return
        if not test.names:
            yield Piece(low, high, constant_truth(test))
            return
        way = -1 if backwards else 1
        waiting = [(low, high)]
        while waiting:
            start, end = waiting.pop()
            try:
                self.step(self.bits(test, start, end))
                settled = self._settled(test, start, end)
                if settled is None and (halves := self._halves(test, start, end)):
                    waiting += halves[::-way]
                    continue
                settled = settled or self._sliver(test, start, end)
            except Stopped:
                yield Piece(low, end, None) if backwards else Piece(start, high, None)
                return
            yield from settled[::way]

    def _poles(self, test: Node) -> list[Number]:
        """The decimals at which a comparison may have a pole, 0 among them."""
        found = set() if self.line.integer else {Fraction(0), *rational_poles(test, self.line.name)}
        return sorted(x for x in found if self.line.snap(x) == x)

    def _halves(self, test: Node, low: End, high: End) -> list[tuple[End, End]] | None:
        if low is not None and high is not None:
            for pole in self._poles(test):
                if low < pole < high:
                    return [(low, pole), (pole, high)]
        return self.line.halves(low, high)

    def _part(self, low: End, high: End, *, without: Number | None = None) -> NumberLine:
        """A range as a line of its own, perhaps without one of its ends."""
        below, above = self.line.open_below(low), self.line.open_above(high)
        below, above = below or low == without, above or high == without
        return replace(self.line, lower=low, upper=high, lower_open=below, upper_open=above)

    def _truth_towards(self, end: Number, test: Node, low: Number, high: Number) -> Truth:
        """Throughout a range without this one of its ends."""
        line = self._part(low, high, without=end)
        with working_precision(self.bits(test, low, high)):
            try:
                return TailEnclosure(line, low, high).truth(range_form(test, line.name))
            except Unenclosed as error:
                return False if isinstance(error, Undefined) else None

    def _beside_pole(self, test: Node, low: Number, high: Number) -> list[Piece] | None:
        """A range that ends at a pole is a tail, and the pole itself."""
        pole = next((x for x in self._poles(test) if x in (low, high)), None)
        if pole is None or self.line.is_tail(low, high):
            return None
        if (truth := self._truth_towards(pole, test, low, high)) is None:
            return None
        there = Piece(pole, pole, self.probe(test, pole).holds)
        if there.truth == truth:
            return [Piece(low, high, truth)]
        tiny = self.line.beside_zero if pole == low else -self.line.beside_zero
        beside = self.line.inside(pole, low, high) if pole else tiny
        if beside is None or not low < beside < high:
            return None
        if pole == low:
            return [there, Piece(pole, beside, None), Piece(beside, high, truth)]
        return [Piece(low, beside, truth), Piece(beside, pole, None), there]

    def _settled(self, test: Node, low: End, high: End) -> list[Piece] | None:
        if low is not None and low == high:
            return [Piece(low, low, self.probe(test, low).holds)]
        with working_precision(self.bits(test, low, high)):
            truth, monotone = self._enclosed_truth(test, low, high)
            if truth is None and self.line.is_tail(low, high):
                truth = truth_by_image(test, self.line.name, of_symbol(self._part(low, high)))
        if truth is not None:
            return [Piece(low, high, truth)]
        if not monotone and (way := self._series_direction(test)) is not None:
            if self.line.is_tail(low, high):
                return self._monotone_tail(test, way, low, high)
            monotone = True
        if low is None or high is None:
            return None
        if not monotone:
            return self._beside_pole(test, low, high)
        first, last = self.probe(test, low), self.probe(test, high)
        if first.holds == last.holds:
            return [Piece(low, high, first.holds)]
        before, after = self._change_at_zero(test, first, last) or self._change(test, first, last)
        gap = [] if self.line.integer else [Piece(before, after, None)]
        return [Piece(low, before, first.holds), *gap, Piece(after, high, last.holds)]

    def _change(self, test: Node, first: Probe, last: Probe) -> tuple[Number, Number]:
        with working_precision(max(self.bits(test, first.x), self.bits(test, last.x))):
            return Bracket(self.line, test, partial(self.probe, test), first, last).closed()

    def _change_at_zero(
        self, test: Node, first: Probe, last: Probe
    ) -> tuple[Number, Number] | None:
        """The gap beside 0, if 0 is an end and every other value differs from it."""
        tiny = self.line.beside_zero
        if self.line.integer or first.x * last.x != 0 or last.x - first.x <= tiny:
            return None
        gap, other = ((0, tiny), last) if first.x == 0 else ((-tiny, 0), first)
        return gap if self._truth_towards(0, test, *gap) is other.holds else None

    def _series_direction(self, test: Node) -> Trend:
        """For a comparison with a long sum in it: 1 if it can only turn true along the line."""
        if test not in self._directions:
            self._directions[test], key = None, self.line.name
            form = range_form(test, key)
            if test.names == {key} and any(n.binds and n.names for n in subtrees(form)):
                from boundcalc.symbolic.proving import search, series  # seldom needed

                gap = difference(*ordered_sides(test)[::-1])
                region = Region({key: self.line}, search.ProofSearch())
                with working_precision(BITS):
                    self._directions[test] = series.trend(gap, key, region)
                if self._directions[test] is None and not self.line.integer:
                    self.obstacle = prose("a sum is not proved monotone in ${}$", key)
                    raise Stopped
        return self._directions[test]

    def _monotone_tail(self, test: Node, way: int, low: End, high: End) -> list[Piece] | None:
        """Towards an open end, a truth that can only be strengthened stays as it is."""
        upwards = self.line.open_above(high)
        near = low if upwards else high
        if near is None or (upwards and self.line.open_below(low)):
            return None
        holds = self.probe(test, near).holds
        return [Piece(low, high, holds)] if not way or holds == ((way > 0) == upwards) else None

    def _sliver(self, test: Node, low: End, high: End) -> list[Piece]:
        """A range that cannot be cut: only its closed ends can be settled."""
        if low is None or high is None or abs(magnitude(Fraction(high - low))) > MAX_BITS:
            return [Piece(low, high, None)]
        first, last = (
            [] if is_open else [Piece(x, x, self.probe(test, x).holds)]
            for x, is_open in ((low, self.line.open_below(low)), (high, self.line.open_above(high)))
        )
        truths: set[Truth] = set()
        with working_precision(self.bits(test, low, high)):
            for side in self.sides(test, low, high):
                try:
                    truths.add(side.truth(range_form(test, self.line.name)))
                except Unenclosed as error:
                    truths.add(False if isinstance(error, Undefined) else None)
            truth = truths.pop() if len(truths) == 1 else None
            if truth is None:
                truth = truth_by_image(test, self.line.name, of_symbol(self._part(low, high)))
        return [*first, Piece(low, high, truth), *last]

    def sides(self, tree: Node, low: Number, high: Number) -> list[RangeEnclosure]:
        """A narrow range, on each side of any jump in it. Use it under `working_precision`."""
        whole = RangeEnclosure(self.line.name, Interval(exact(low), exact(high)))
        return whole.either_side(range_form(tree, self.line.name))
