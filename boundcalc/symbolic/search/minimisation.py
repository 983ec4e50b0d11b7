"""Minimising along a line. A range is dropped once it is proved to hold nothing better."""

import heapq
import itertools
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

from flint import arb

from boundcalc.language.tree import Node, call
from boundcalc.numeric.balls import OPERATIONS, Value, is_finite, less
from boundcalc.numeric.enclosures import with_numbers
from boundcalc.numeric.intervals import Undefined, Unenclosed
from boundcalc.numeric.parameters import Number
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.calculus import Trend
from boundcalc.symbolic.search.curves import curve
from boundcalc.symbolic.search.line import End, Piece
from boundcalc.symbolic.search.range_enclosure import RangeEnclosure
from boundcalc.symbolic.search.regions import RegionSearch, Stopped
from boundcalc.symbolic.search.reshaping import by_residues, range_form
from boundcalc.symbolic.search.tails import TailEnclosure

_UNBOUNDED, _BOUNDED, _TAIL = range(3)
_NOWHERE = arb.pos_inf()  # the lower bound on a range where the objective is undefined


@dataclass(frozen=True)
class Candidate:
    """A value of the objective; or, with no `tree`, its limit at the open end x."""

    x: Any
    value: Value
    tree: Node | None = None

    @property
    def attained(self) -> bool:
        return self.tree is not None


class _Waiting(NamedTuple):
    """Ranges with no bound go first, from the left; then the most promising; tails last."""

    rank: int
    priority: Any
    serial: int
    low: End
    high: End
    floor: Value | None


def _floor(enclosure: RangeEnclosure, form: Node) -> Value | None:
    try:
        return enclosure.value(form).low
    except Unenclosed as error:
        return _NOWHERE if isinstance(error, Undefined) else None


def _lowest(floors: list[Value | None]) -> Value | None:
    if any(floor is None for floor in floors):
        return None
    finite = [floor for floor in floors if floor is not _NOWHERE]
    return reduce(OPERATIONS["min"], finite) if finite else _NOWHERE


class Descent:
    def __init__(self, search: RegionSearch, objective: Node) -> None:
        self._search, self._line, self._objective = search, search.line, objective
        key = self._line.name
        variants = by_residues(objective, key) if self._line.integer else (objective,)
        self._whole = range_form(objective, key)
        self._forms = [range_form(variant, key) for variant in variants]
        self._waiting: list[_Waiting] = []
        self._serials = itertools.count()
        self._tried: set[Number] = set()
        self._left_over: list[Piece] = []
        self.best: Candidate | None = None
        if not self._line.integer and self._line.admits(0):
            with self._precision(0):
                self._line = replace(self._line, lacks_zero=self._enclosed(0, 0)[0] is _NOWHERE)

    def run(self, pieces: list[Piece]) -> list[Piece]:
        """Search the admissible pieces, and return the ranges that could not be ruled out."""
        for piece in pieces:
            if piece.truth:
                self._wait(piece.low, piece.high)
            elif piece.truth is None:
                self._left_over.append(piece)
        while self._waiting:
            if self.best and not is_finite(self.best.value):
                return []
            entry = heapq.heappop(self._waiting)
            try:
                self._search.step(self._search.bits(self._objective, entry.low, entry.high))
                if not self._is_beaten(entry.floor):
                    self._examine(entry.low, entry.high)
            except Stopped:
                self._waiting.append(entry)
                break
        unseen = (Piece(w.low, w.high, None) for w in self._waiting if not self._is_beaten(w.floor))
        return self._joined([*unseen, *itertools.filterfalse(self._is_harmless, self._left_over)])

    def _joined(self, pieces: list[Piece]) -> list[Piece]:
        found: list[Piece] = []
        for piece in sorted(pieces, key=lambda p: (p.low is not None, p.low or 0)):
            reach = found[-1].high if found else None
            if reach is not None and piece.low == reach + self._line.integer:
                found[-1] = found[-1]._replace(high=piece.high)
            else:
                found.append(piece)
        return found

    def _precision(self, *ends: End) -> working_precision:
        return working_precision(self._search.bits(self._objective, *ends))

    def _is_beaten(self, floor: Value | None) -> bool:
        """A range that could only equal a limit must still be searched: it would attain it."""
        if floor is None or floor is _NOWHERE or self.best is None:
            return floor is _NOWHERE
        return floor >= self.best.value if self.best.attained else floor > self.best.value

    def _enclosed(self, low: End, high: End) -> tuple[Value | None, list[Trend]]:
        """A lower bound on a closed range, and the direction of each variant there."""
        enclosure = self._search.enclosure(self._objective, low, high)
        assert isinstance(enclosure, RangeEnclosure)
        floors = [_floor(enclosure, form) for form in self._forms]
        known = (floor is not None and floor is not _NOWHERE for floor in floors)
        trends = [
            enclosure.trend(f) if ok else None for f, ok in zip(self._forms, known, strict=True)
        ]
        return _lowest(floors), trends

    def _wait(self, low: Any, high: Any) -> None:
        if self._line.is_tail(low, high):
            heapq.heappush(self._waiting, _Waiting(_TAIL, 0, next(self._serials), low, high, None))
            return
        with self._precision(low, high):
            floor, trends = self._enclosed(low, high)
            rank, priority = (_UNBOUNDED, low) if floor is None else (_BOUNDED, arb(floor).lower())
        ranges = [(low, high)]
        if None not in trends:
            # A monotone variant is least at the first or the last value with its residue.
            period = len(trends)
            ends = [
                high - (high - r) % period if trend == -1 else low + (r - low) % period
                for r, trend in enumerate(trends)
            ]
            ends = ends if period > 1 else [high if trends == [-1] else low]
            ranges = [(x, x) for x in sorted(ends) if low <= x <= high]
        for part in ranges:
            heapq.heappush(
                self._waiting, _Waiting(rank, priority, next(self._serials), *part, floor)
            )

    def _examine(self, low: End, high: End) -> None:
        if low is not None and low == high:
            self._offer(low)
        elif self._line.is_tail(low, high) and self._settles_tail(low, high):
            pass
        elif halves := self._line.halves(low, high):
            if self._objective.names <= {self._line.name} and halves[0][1] is not None:
                self._offer(halves[0][1])
            for half in halves:
                self._wait(*half)
        else:
            if low is not None and not self._line.open_below(low):
                self._offer(low)
            if high is not None and not self._line.open_above(high):
                self._offer(high)
            self._left_over.append(Piece(low, high, None))

    def _settles_tail(self, low: End, high: End) -> bool:
        """Whether a tail is constant, or falls towards a limit, or is no better than the best."""
        upwards = self._line.open_above(high)
        near, end = (low, high) if upwards else (high, low)
        with self._precision(low, high):
            try:
                tail = TailEnclosure(self._line, low, high)
                limit, is_constant = tail.approached(self._whole), tail.is_constant(self._whole)
            except Unenclosed as error:
                return isinstance(error, Undefined)
        if is_constant and near is not None:
            self._offer(near)
            return True
        if limit is None:
            return self._is_tail_beaten(low, high)
        better = self.best is None or less(limit, self.best.value)
        if better:
            infinity = arb.pos_inf() if upwards else arb.neg_inf()
            self.best = Candidate(infinity if end is None else end, limit)
        return better is not None

    def _is_tail_beaten(self, low: End, high: End) -> bool:
        with self._precision(low, high):
            try:
                tail, best = TailEnclosure(self._line, low, high), self.best
                return best is not None and tail.stays_above(
                    self._whole, best.value, not best.attained
                )
            except Unenclosed:
                return False

    def _is_harmless(self, piece: Piece) -> bool:
        """Between two neighbouring decimals, only a pole could hide something far better."""
        low, high, _ = piece
        if low is None or high is None or self._line.is_tail(low, high):
            return self._is_tail_beaten(low, high)
        with self._precision(low, high):
            if not self._line.is_edge(piece) or 0 in (low, high):  # 0 has no next decimal
                return self._is_beaten(self._enclosed(low, high)[0])
            sides = self._search.sides(self._objective, low, high)
            return _lowest([_floor(side, self._whole) for side in sides]) is not None

    def _offer(self, x: Number) -> None:
        """Keep x if it is better than the best so far, or as good and smaller."""
        if x in self._tried:
            return
        self._tried.add(x)
        search, compiled = self._search, curve(self._objective)
        numbers, bits = search.numbers(self._objective, x), 2 * search.bits(self._objective, x)
        with working_precision(bits):
            value = compiled.trace(numbers)[compiled.tree]
            if not is_finite(value) and self._enclosed(x, x)[0] is _NOWHERE:
                return
        if self.best and value > self.best.value:
            return
        tree = with_numbers(self._objective, numbers)
        value = value if is_finite(value) else search.refined(tree, {}, bits, is_finite)
        if self.best is None or self._improves(Candidate(x, value, tree), self.best, bits):
            self.best = Candidate(x, value, tree)

    def _improves(self, new: Candidate, old: Candidate, bits: int) -> bool:
        if new.value < old.value or new.value > old.value:
            return new.value < old.value
        if old.tree is None or new.tree is None:
            if new.value == old.value:
                return True
            self._search.obstacle = "a value could not be told from the limit"
            raise Stopped
        ends = sorted((new.x, old.x))
        with self._precision(*ends):
            if len(self._forms) == 1 and self._enclosed(*ends)[1] == [0]:
                return new.x < old.x
        test = call("le" if new.x < old.x else "lt", new.tree, old.tree)
        return self._search.refined(test, {}, bits, lambda truth: truth is not None)
