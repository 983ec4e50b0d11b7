"""The admissible value of one parameter at which a bound is best, by branch and bound."""

import heapq
import itertools
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from flint import arb

from boundcalc.catalogue.catalogue import Catalogue, Expression, as_tree, builtin
from boundcalc.catalogue.tree import Node, call, number
from boundcalc.errors import BoundcalcError, InputError
from boundcalc.numeric.balls import Value, fraction, is_finite, less
from boundcalc.numeric.certify import DEFAULT_DIGITS, refine, with_numbers
from boundcalc.numeric.evaluation import evaluate_bound
from boundcalc.numeric.parameters import Number, ParameterSource
from boundcalc.precision import working_precision
from boundcalc.symbolic.search.extremes import inadmissible_text, why_inadmissible
from boundcalc.symbolic.search.forms import range_form
from boundcalc.symbolic.search.line import End, Piece, merged
from boundcalc.symbolic.search.points import curve
from boundcalc.symbolic.search.problem import Problem, free_one, only_unset
from boundcalc.symbolic.search.regions import Search, Stopped
from boundcalc.symbolic.search.spans import Undefined, Unenclosed
from boundcalc.symbolic.search.stretch import Stretch, Trend
from boundcalc.symbolic.search.tails import Tail
from boundcalc.symbolic.solve_results import Optimum, short_text, undecided_text
from boundcalc.timelimit import DEFAULT_SECONDS, OutOfTimeError


def optimize(
    expression: Expression,
    /,
    over: str | None = None,
    *,
    goal: str | None = None,
    digits: int = DEFAULT_DIGITS,
    time_limit: float = DEFAULT_SECONDS,
    unit: bool = False,
    kernel: ParameterSource | None = None,
    catalogue: Catalogue | None = None,
    **parameters: Any,
) -> Optimum:
    """The value of `over` that makes a bound best, among all that meet its conditions.

    `goal` is "minimum" or "maximum"; by default a lower bound is maximised, and anything else that
    is not rounded down is minimised. A real value is the best decimal with `digits` digits. A range
    such as nu="1..20", given to the parameter itself, limits the search.
    """
    catalogue, written = catalogue or builtin(), as_tree(expression)
    if goal not in (None, "minimum", "maximum"):
        raise InputError('goal must be "minimum" or "maximum"')
    entry = catalogue.entry_of(written)
    goal = goal or (
        "maximum" if entry and (entry.kind == "lower" or entry.safe == "down") else "minimum"
    )
    over = over or only_unset(written, catalogue, parameters)
    problem = Problem(written, *free_one(catalogue, over, parameters, digits, unit, kernel), kernel)
    blank = Optimum(unknown=over, status="undecided", written=written, goal=goal)
    try:
        optimum = problem.limited(_search, blank, seconds=time_limit)
    except OutOfTimeError as error:
        whole = Piece(problem.line.lower, problem.line.upper, None)
        optimum = replace(blank, undecided=problem.runs([whole], None), reason=str(error))
    bindings = problem.bindings if optimum.value is None else problem.at(optimum.value)
    result = evaluate_bound(written, bindings)
    return replace(
        optimum,
        result=None if optimum.value is None else result,
        conditions=result.conditions,
        parameters=problem.parameters,
        notes=(*problem.notes, *result.notes),
    )


def _search(problem: Problem, search: Search, optimum: Optimum) -> Optimum:
    test, key = problem.admissible(), problem.unknown
    pieces = list(merged(search.pieces(test)))
    optimum = replace(optimum, admissible=problem.runs(pieces, True))
    if all(piece.truth is False for piece in pieces):
        reason = inadmissible_text(key, why_inadmissible(problem, search)[1])
        return replace(optimum, status="none", reason=reason)
    objective = problem.fixed(problem.statement.tree)
    descent = _Descent(
        search, objective if optimum.goal == "minimum" else call("neg", objective), test
    )
    left_over = descent.run(pieces)
    if descent.limit is not None:
        limit, end = descent.limit
        tends = _limit_text(limit if optimum.goal == "minimum" else -limit)
        reason = f"it tends to {tends} as {key} tends to {end}, and never gets there"
        return replace(optimum, status="unattained", reason=reason)
    kind: Any = int if problem.line.integer else Fraction
    best = None if descent.best is None else kind(descent.best.x)
    if left_over:
        gaps = problem.runs(left_over, None)
        reason = undecided_text(gaps, key, search.obstacle)
        if best is not None:
            reason += f"; elsewhere the best is {key} = {short_text(best)}"
        return replace(optimum, undecided=gaps, best_found=best, reason=reason)
    if best is None:
        return replace(optimum, status="none", reason=f"it is undefined at every admissible {key}")
    return replace(optimum, status="solved", value=best, binding=_binding(problem, pieces, best))


def _limit_text(limit: Value) -> str:
    return (
        short_text(fraction(limit))
        if is_finite(limit)
        else "infinity"
        if limit > 0
        else "-infinity"
    )


def _binding(problem: Problem, pieces: list[Piece], best: Number) -> tuple[str, ...]:
    """What ends the admissible values, if the best one is at such an end."""
    line, labels = problem.line, []
    for low, high, truth in pieces:
        if truth is (False if line.integer else None):
            beside = [(low, -1), (high, 1)] if line.integer else [(low, high), (high, low)]
            for end, other in beside:
                if (
                    end is not None
                    and other is not None
                    and best == (end + other if line.integer else other)
                ):
                    labels += [str(checked.condition) for checked in problem.failing(end)]
    if best in (line.lower, line.upper):
        labels.append(problem.end_label(best))
    return tuple(dict.fromkeys(labels))


@dataclass(frozen=True)
class _Candidate:
    x: Number
    value: Value
    tree: Node = field(repr=False)


class _Descent:
    """Minimises an objective. A range is dropped once it is proved to hold nothing better."""

    def __init__(self, search: Search, objective: Node, admissible: Node) -> None:
        self._search, self._line = search, search.line
        self._objective, self._admissible = objective, admissible
        self._form = range_form(objective, search.line.name)
        self._waiting: list[tuple[int, Any, int, End, End]] = []
        self._order = itertools.count()
        self._tried: set[Number] = set()
        self._limits_tried: set[bool] = set()
        self._left_over: list[Piece] = []
        self.best: _Candidate | None = None
        self.limit: tuple[Value, str] | None = None  # an infimum that is never attained, and where

    def run(self, pieces: list[Piece]) -> list[Piece]:
        """Search the admissible pieces, and return the ranges that could not be ruled out."""
        for low, high, truth in pieces:
            if truth:
                self._wait(low, high)
        while self._waiting and self.limit is None:
            *_, low, high = heapq.heappop(self._waiting)
            try:
                self._search.step()
                self._examine(low, high)
            except Stopped:
                self._left_over += [
                    Piece(*w[3:], None) for w in (*self._waiting, (0, 0, 0, low, high))
                ]
                break
        unsure = [p for p in pieces if p.truth is None and not self._is_harmless_gap(p)]
        left = [p for p in (*unsure, *self._left_over) if not self._is_beaten(p.low, p.high)]
        return self._joined(left)

    def _joined(self, pieces: list[Piece]) -> list[Piece]:
        found: list[Piece] = []
        for piece in sorted(pieces, key=lambda p: (p.low is not None, p.low or 0)):
            reach = found[-1].high if found else None
            if reach is not None and piece.low == reach + self._line.integer:
                found[-1] = found[-1]._replace(high=piece.high)
            else:
                found.append(piece)
        return found

    def _is_tail(self, low: End, high: End) -> bool:
        return self._line.open_below(low) or self._line.open_above(high)

    def _enclosed(self, low: End, high: End) -> tuple[Value | None, Trend]:
        """A lower bound on a closed range, and the direction there, as far as they are known."""
        with working_precision(self._search.bits(self._objective, low, high)):
            try:
                view = self._search.view(self._objective, low, high)
                assert isinstance(view, Stretch)
                return view.value(self._form).low, view.trend(self._form)
            except Undefined:
                return arb.pos_inf(), None
            except Unenclosed:
                return None, None

    def _wait(self, low: End, high: End) -> None:
        """Ranges with no bound go first, from the left; then the most promising; tails last."""
        if self._is_tail(low, high):
            rank, key = 2, 0
        else:
            floor, trend = self._enclosed(low, high)
            if trend is not None:
                low = high = high if trend < 0 else low
            with working_precision(self._search.bits(self._objective, low, high)):
                rank, key = (0, low) if floor is None else (1, arb(floor).lower())
        heapq.heappush(self._waiting, (rank, key, next(self._order), low, high))

    def _is_beaten(self, low: End, high: End) -> bool:
        if not self._is_tail(low, high):
            floor = self._enclosed(low, high)[0]
            return floor is not None and floor >= (self.best.value if self.best else arb.pos_inf())
        with working_precision(self._search.bits(self._objective, low, high)):
            try:
                tail = Tail(self._line, low, high)
                tail.growth(self._form)
                return self.best is not None and tail.never_below(self._form, self.best.value)
            except Unenclosed as error:
                return isinstance(error, Undefined)

    def _is_harmless_gap(self, piece: Piece) -> bool:
        """Between two neighbouring decimals, only a pole could hide something far better."""
        return self._line.is_edge(piece) and self._enclosed(piece.low, piece.high)[0] is not None

    def _examine(self, low: End, high: End) -> None:
        if low is not None and low == high:
            return self._offer(low)
        if self._is_beaten(low, high) or (self._is_tail(low, high) and self._runs_away(low, high)):
            return None
        if halves := self._line.halves(low, high):
            if self._objective.names == {self._line.name} and halves[0][1] is not None:
                self._offer(halves[0][1])
            for half in halves:
                self._wait(*half)
            return None
        for end, is_open in (
            (low, self._line.open_below(low)),
            (high, self._line.open_above(high)),
        ):
            if end is not None and not is_open:
                self._offer(end)
        if not self._is_harmless_gap(Piece(low, high, None)):
            self._left_over.append(Piece(low, high, None))
        return None

    def _runs_away(self, low: End, high: End) -> bool:
        """Whether the limit at this open end lies strictly below every admissible value."""
        upwards = self._line.open_above(high)
        with working_precision(self._search.bits(self._objective, low, high)):
            try:
                limit = Tail(self._line, low, high).limit(self._form)
            except Unenclosed:
                return False
        if limit is None or upwards in self._limits_tried or not (is_finite(limit) or limit < 0):
            return False
        self._limits_tried.add(upwards)
        if is_finite(limit):
            reached = call(
                "and", self._admissible, call("le", self._objective, number(fraction(limit)))
            )
            if any(piece.truth is not False for piece in self._search.pieces(reached)):
                return False
        end = high if upwards else low
        self.limit = (
            limit,
            short_text(end) if end is not None else "infinity" if upwards else "-infinity",
        )
        return True

    def _offer(self, x: Number) -> None:
        """Keep x if it is better than the best so far, or as good and smaller."""
        if x in self._tried:
            return
        self._tried.add(x)
        search, objective = self._search, self._objective
        numbers, bits = search.numbers(objective, x), 2 * search.bits(objective, x)
        with working_precision(bits):
            value = curve(objective).trace(numbers)[curve(objective).tree]
        if not is_finite(value) and self._enclosed(x, x)[0] == arb.pos_inf():
            return
        tree = with_numbers(objective, numbers)
        try:
            value = value if is_finite(value) else refine(tree, {}, bits, is_finite)
            better = True if self.best is None else less(value, self.best.value)
            if self.best and (better is None or value == self.best.value):
                test = call("le" if x < self.best.x else "lt", tree, self.best.tree)
                better = refine(test, {}, bits, lambda truth: truth is not None)
        except BoundcalcError as error:
            search.obstacle = str(error)
            raise Stopped from None
        if better:
            self.best = _Candidate(x, value, tree)
