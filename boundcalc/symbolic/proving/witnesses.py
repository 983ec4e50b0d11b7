"""Looking for a point at which a claim fails. Only the certified evaluator can confirm one."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from flint import arb, fmpq

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import BoundcalcError, InputError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.prose import join, maths, prose
from boundcalc.language.tree import Node, subtrees
from boundcalc.numeric.balls import exact, fraction, is_finite, limit_passed
from boundcalc.numeric.enclosures import Numbers, decide
from boundcalc.numeric.normal_form.region import Region
from boundcalc.numeric.normal_form.trees import plain
from boundcalc.numeric.parameters import as_number
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.points import Point, evaluator, points, short, size_limit, values_of
from boundcalc.symbolic.algebra.question import Question

_FINE_BITS = 1024
_DESCENTS = 6
_MOVES = 60
_COUNTED = 300
_EXACT_TRIES = 3  # a point that balls leave open may be a tie, which costs exact algebra


class WitnessSearch:
    """The search for a witness."""

    def __init__(self, question: Question, region: Region) -> None:
        self.question, self.region = question, region
        self.admitted: list[Point] = []
        self.undefined: str = ""  # a point where the claim has no value, and why
        self._largest = size_limit(question.tree, *question.hypotheses)
        self._unclear: list[Point] = []
        self._is_hasty = False  # a short hunt among sums or integrals, each of which takes long

    def seek(self, count: int) -> Numbers | None:
        """Try about 2*count points. A long hunt also walks downhill, and settles ties."""
        is_long = count > 100
        self._is_hasty = bool(self._largest) and not is_long
        is_strict = any(node.op in ("lt", "gt", "ne") for node in subtrees(self.question.tree))
        found = self._scan(count)
        found = found or (self._settle_unclear() if is_long or is_strict else None)
        found = found or (self._count_up() or self._descend() if is_long else None)
        return found and self._simplest(found)

    def confirm(self, guess: Numbers) -> Numbers | None:
        """A point that was found elsewhere, if it is a witness."""
        is_whole = guess.keys() == self.question.symbols.keys()
        found = self._try({key: exact(value) for key, value in guess.items()}) if is_whole else None
        return found and self._simplest(found)

    def _simplest(self, witness: Numbers) -> Numbers:
        """Each coordinate in turn made the simplest at which the claim still fails."""
        for key in witness:
            for value in values_of(self.region.symbols[key]):
                if fraction(value) == witness[key]:
                    break
                point = {**{k: exact(v) for k, v in witness.items()}, key: value}
                is_cheap = abs(value) <= (self._largest or abs(value))
                if (
                    is_cheap
                    and self._admits(point)
                    and evaluator(self.question.tree)(point) is False
                ):
                    witness = self._confirmed(point) or witness
                    break
        return witness

    def _scan(self, count: int) -> Numbers | None:
        for point in points(self.region, count, self._largest):
            if found := self._try(point):
                return found
            if self._is_hasty and len(self._unclear) > _EXACT_TRIES:
                break  # The sides are probably equal.
        return None

    def _count_up(self) -> Numbers | None:
        """Each integer through its first values, from the simplest point that was admitted."""
        tries = [
            {**start, key: value + step}
            for start in self.admitted[:1]
            for key, value in start.items()
            if self.question.symbols[key].integer
            for step in range(self._largest or _COUNTED)
        ]
        return next(filter(None, map(self._try, tries)), None)

    def _admits(self, point: Point) -> bool:
        """Whether no hypothesis is certainly false."""
        if not all(self.question.symbols[k].admits(fraction(v)) for k, v in point.items()):
            return False
        return all(evaluator(test)(point) is not False for test in self.question.hypotheses)

    def _try(self, point: Point) -> Numbers | None:
        if not self._admits(point):
            return None
        if all(evaluator(test)(point) for test in self.question.hypotheses):
            self.admitted.append(point)
        holds = evaluator(self.question.tree)(point)
        if holds is None and not self._is_hasty:
            # Most often the sides are only close.
            with working_precision(_FINE_BITS):
                holds = evaluator(self.question.tree)(point)
        if holds is None:
            self._unclear.append(point)
        return self._confirmed(point) if holds is False else None

    def _confirmed(self, point: Point) -> Numbers | None:
        numbers = {key: as_number(fraction(value)) for key, value in point.items()}
        try:
            if not all(decide(test, numbers) for test in self.question.hypotheses):
                return None
        except BoundcalcError:
            return None
        try:
            return None if decide(self.question.tree, numbers) else numbers
        except InputError as error:
            if any(self._is_past_a_limit(node, point) for node in subtrees(self.question.tree)):
                return None
            place = join(", ", (maths(f"{key} = {value}") for key, value in numbers.items()))
            self.undefined = self.undefined or prose("at {}, {}", place, error)
        except BoundcalcError:
            pass
        return None

    def _is_past_a_limit(self, node: Node, point: Point) -> bool:
        """Whether it has a value, and the evaluator only declines to compute it."""
        if node.op not in FUNCTIONS or not node.names <= point.keys():
            return False
        return bool(limit_passed(node.op, *(evaluator(arg)(point) for arg in node.args)))

    def _settle_unclear(self) -> Numbers | None:
        """Decide the simplest points that balls left open: a strict claim may fail by a tie."""
        tries, self._unclear = self._unclear[:_EXACT_TRIES], []
        return next(filter(None, map(self._confirmed, tries)), None)

    def _descend(self) -> Numbers | None:
        """Walk from the points of least margin, one coordinate at a time, towards less."""
        for test in conjuncts(plain(self.question.tree)):
            if test.op in ("lt", "le", "ge", "gt"):
                starts = self.admitted[:: len(self.admitted) // _DESCENTS + 1]
                closest = sorted(self.admitted, key=partial(_margin, test))
                for start in (*closest[:_DESCENTS], *starts):
                    if found := self._walk(test, start):
                        return found
        return None

    def _walk(self, test: Node, point: Point) -> Numbers | None:
        best, stride = _margin(test, point), fmpq(1, 2)
        for _ in range(_MOVES):
            nearby = [near for near in self._neighbours(point, stride) if self._admits(near)]
            margin, place = min(
                ((_margin(test, p), i) for i, p in enumerate(nearby)), default=(best, 0)
            )
            if not margin < best:
                stride /= 2
                continue
            best, point = margin, nearby[place]
            if best < 0:
                return self._confirmed(point)
        return None

    def _neighbours(self, point: Point, stride: Any) -> Iterator[Point]:
        for key, value in point.items():
            for side in (-1, 1):
                moved = value + side * stride * (abs(value) or 1)
                if self.question.symbols[key].integer:
                    moved = fmpq(side * (side * moved).ceil())
                else:
                    moved = short(arb(moved), side, 2 + stride.height_bits() // 3)
                if moved is not None and abs(moved) <= (self._largest or abs(moved)):
                    yield {**point, key: moved}


def _margin(test: Node, point: Point) -> float:
    """By how much a comparison holds, relative to its sides: from -1 to 1, or 2 if unknown."""
    left, right = (evaluator(side)(point) for side in test.args)
    if not (is_finite(left) and is_finite(right)):
        return 2.0
    share = arb(left - right) / (abs(left) + abs(right))
    if not (share > 0 or share < 0):
        return 2.0
    return float(share) if test.op in ("ge", "gt") else -float(share)
