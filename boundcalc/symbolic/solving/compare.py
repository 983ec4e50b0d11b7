"""Bounds side by side: by their values, or by what each needs to reach a target."""

import itertools
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from boundcalc.answers.notes import NoteKind, without
from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Catalogue, Expression, as_tree
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.roles import Role
from boundcalc.catalogue.statement import Condition
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.prose import join, maths, prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call
from boundcalc.numeric.balls import exact, less
from boundcalc.numeric.brackets import decide_within, enclose_within
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.numeric.digits import Rounded, number_text, round_rational, short_text
from boundcalc.numeric.enclosures import GUARD_BITS, Enclosure, bits_for
from boundcalc.numeric.parameters import Bindings, Number, read_value
from boundcalc.numeric.results import Result
from boundcalc.numeric.value_lists import is_range, read_values
from boundcalc.runtime.precision import working_precision
from boundcalc.runtime.timelimit import DEFAULT_SECONDS, run_limited
from boundcalc.symbolic.algebra.question import held_fixed
from boundcalc.symbolic.search.extremes import STEPS_TO_DESCRIBE, find_extreme
from boundcalc.symbolic.solving.comparisons import (
    Comparison,
    ComparisonCell,
    ComparisonRow,
    Crossover,
    best_of,
    lines_along,
)
from boundcalc.symbolic.solving.corners import Corners
from boundcalc.symbolic.solving.problem import Problem
from boundcalc.symbolic.solving.solutions import Solution, SolutionStatus
from boundcalc.symbolic.solving.solve import Request, solve_request
from boundcalc.symbolic.solving.targets import is_larger_better
from boundcalc.symbolic.solving.unknowns import (
    SearchSpace,
    needing_values,
    past_smoothness,
    smoothness_limit,
)

if TYPE_CHECKING:
    from boundcalc.symbolic.balancing.rates import RateComparison

MAX_POINTS = 10_000
DEFAULT_DIGITS = 6
_MAX_LOCATED = 50  # crossovers past this many are only bracketed
_MAX_ROW_NOTES = 3


def compare(
    *expressions: Expression,
    target: Any = None,
    unknown: str | None = None,
    confidence: Any = None,
    rate_in: str | None = None,
    assume: Assumptions = (),
    digits: int = DEFAULT_DIGITS,
    time_limit: float = DEFAULT_SECONDS,
    **context: Any,
) -> "Comparison | RateComparison":
    """Two or more bounds at a point, or at every combination of ranges such as d="1..30".

    With a `target`, they are compared by the `unknown` (n unless named) that each needs to reach
    it; `confidence` asks that for random designs. With `rate_in`, they are compared by their orders
    as that parameter grows, under `assume`. The other keywords are those of `evaluate`.
    """
    given, written = Context.of(context).asking(*expressions, assume=assume)
    catalogue = given.catalogue
    if len(set(written)) < max(2, len(written)):
        raise InputError("give two or more different bounds to compare")
    if target is None and (unknown or confidence is not None):
        raise InputError("an unknown or a confidence needs a target")
    bits_for(digits)
    unknown = unknown and given.letter(unknown, *written)
    if rate_in:
        from boundcalc.symbolic.balancing.rates import compare_rates  # It loads the prover.

        if target is not None:
            raise InputError("--rate-in and --target cannot be combined")
        notes = [*filter(None, [_unlikeness(written, catalogue)])]
        if is_larger_better(catalogue, *written):
            notes.append("of lower bounds, the one with the smaller order is the weaker")
        return compare_rates(written, given, given.letter(rate_in, *written), notes, time_limit)
    if given.assumptions:
        raise InputError("--assume goes with --rate-in; values are compared where they are given")
    unknown = None if target is None else unknown or catalogue.named(Role.SAMPLE_SIZE)
    for tree in written:
        catalogue.statement(tree, catalogue.symbols.keys() & {*given.parameters, unknown or ""})
    if target is not None:
        with located("the target"):
            level = read_value(target)
            target = level if isinstance(level, Node) else as_tree(number_text(level))
    ranges = _ranges(given.without(unknown or "").parameters)
    job = _Comparer(tuple(written), given, ranges, digits, target, unknown, confidence)
    return replace(run_limited(job.run, time_limit, seconds=time_limit), context=given)


def _ranges(parameters: Mapping[str, Any]) -> dict[str, list[Number]]:
    """The parameters with several values, each rising. The longest comes last."""
    ranges = {}
    for key, value in parameters.items():
        if is_range(value):
            with located(key):
                ranges[key] = sorted(set(read_values(value)))
    if math.prod(map(len, ranges.values())) > MAX_POINTS:
        raise InputError(f"compare takes at most {MAX_POINTS:,} points; sweep takes more")
    return dict(sorted(ranges.items(), key=lambda item: len(item[1])))


def _unlikeness(written: Sequence[Node], catalogue: Catalogue) -> str:
    entries = [entry for tree in written if (entry := catalogue.entry_of(tree))]
    if len({entry.quantity for entry in entries}) > 1 and any(
        e.kind != "constant" or e.quantity for e in entries
    ):
        parts = (
            prose("${}$ is about the {}", e.name, catalogue.quantities[e.quantity].title)
            if e.quantity
            else prose("${}$ declares no quantity", e.name)
            for e in entries
        )
        return prose("unlike quantities: {}", join("; ", parts))
    if {"upper", "lower"} <= {entry.kind for entry in entries}:
        return "unlike bounds: one is an upper bound and another a lower bound"
    return ""


@dataclass(frozen=True)
class _Comparer:
    written: tuple[Node, ...]
    context: Context
    ranges: Mapping[str, list[Number]]
    digits: int
    target: Node | None
    unknown: str | None
    confidence: Any

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(to_text, self.written))

    @cached_property
    def rises(self) -> bool:
        return is_larger_better(self.context.catalogue, *self.written)

    def run(self, seconds: float) -> Comparison:
        deadline, notes = time.monotonic() + seconds, dict[str, None]()
        points = [
            dict(zip(self.ranges, values, strict=True))
            for values in itertools.product(*self.ranges.values())
        ]
        larger = self.rises
        if self.target is None:
            rows = [self._by_value(point, notes) for point in points]
        else:
            solved = [self._solutions(point, deadline) for point in points]
            extremes = {s.extreme for row in solved for s in row if s.value is not None}
            larger = extremes == {"greatest"}
            rows = [
                self._by_target(point, row, larger, len(extremes) == 1)
                for point, row in zip(points, solved, strict=True)
            ]
            notes |= dict.fromkeys(self._target_notes(solved))
        along = list(self.ranges)[-1] if self.ranges else None
        unlike = _unlikeness(self.written, self.context.catalogue)
        return Comparison(
            self.names,
            tuple(rows),
            along,
            tuple(self._crossovers(rows, along, deadline)) if along else (),
            "larger" if larger else "smaller",
            bool(unlike),
            to_text(self.target) if self.target else None,
            self.unknown,
            tuple(filter(None, (unlike, *self._varying_notes(points[0]), *notes))),
        )

    def _bindings(self, point: Mapping[str, Number]) -> Bindings:
        return self.context.with_values(point).without(self.unknown or "").bind()

    def _varying_notes(self, point: Mapping[str, Number]) -> list[str]:
        bindings, varying = self._bindings(point), tuple(filter(None, [self.unknown]))
        used = frozenset().union(*(bindings.statement(t, varying).parameters for t in self.written))
        return held_fixed(
            used, bindings, [key for key, values in self.ranges.items() if values[1:]]
        )

    def _by_value(self, point: dict[str, Number], notes: dict[str, None]) -> ComparisonRow:
        bindings = self._bindings(point)
        for key, value in point.items():
            limit = smoothness_limit(self.context, bindings, key)
            if limit is not None and value > limit:
                reason = past_smoothness(key, limit)
                cells = tuple(ComparisonCell(n, Status.INVALID, reason=reason) for n in self.names)
                return ComparisonRow(point, cells, (None,) * (len(cells) - 1), ())
        results = [Result.of(tree, bindings, self.digits) for tree in self.written]
        valued = [i for i, result in enumerate(results) if result.status is not Status.INVALID]
        numbers = self._common_numbers([results[i] for i in valued])
        trees = [result.statement.tree for result in results]
        brackets = {key: ends for result in results for key, ends in result.brackets.items()}
        # Only what is said of a derived parameter can differ from one row to the next.
        for result in results if bindings.derived or not notes else ():
            notes |= dict.fromkeys(
                prose("${}$: {}", result.name, note) for note in bindings.notes(result.statement)
            )

        balls: list[Any] = [result.scaled[0].ball if result.scaled else None for result in results]

        def beats(i: int, j: int) -> bool:
            i, j = (j, i) if self.rises else (i, j)
            sure = less(balls[i], balls[j])
            test = call("lt", trees[i], trees[j])
            return decide_within(test, numbers, brackets) if sure is None else sure

        def ratio(i: int) -> Rounded | None:
            if not {0, i} <= set(valued) or balls[i] == 0:
                return None
            tree = call("div", trees[0], trees[i])
            if brackets:
                with suppress(UndecidedError):
                    return enclose_within(tree, numbers, brackets, self.digits).rounded()
                return None
            with working_precision(bits_for(self.digits) + GUARD_BITS):
                quotient = balls[0] / balls[i]
            return Enclosure(quotient, self.digits, tree, numbers).rounded()

        row = ComparisonRow(
            point, tuple(map(_value_cell, results)), tuple(map(ratio, range(1, len(trees)))), ()
        )
        if any(result.status is Status.ASYMPTOTIC for result in results):
            notes["no bound wins against a rate with a hidden constant"] = None
            return row
        try:
            return replace(row, winners=tuple(self.names[i] for i in best_of(valued, beats)))
        except UndecidedError:
            return replace(row, undecided=True)

    def _common_numbers(self, results: list[Result]) -> dict[str, Number]:
        """Unset scale constants count as 1 where every bound has the same power of each."""
        numbers = {key: value for result in results for key, value in result.numbers.items()}
        used = (result.statement.parameters - result.brackets.keys() for result in results)
        unset = set().union(*used) - numbers.keys()
        factors = {result.scaled[1] if result.scaled else False for result in results}
        if unset and (
            False in factors
            or len(factors) > 1
            or any(c.holds is None for r in results for c in r.conditions)
        ):
            raise needing_values(unset, self.context.catalogue)
        return numbers | dict.fromkeys(unset, 1)

    def _solutions(self, point: Mapping[str, Number], deadline: float) -> list[Solution]:
        assert self.unknown and self.target
        space = SearchSpace.of(self.context.with_values(point), self.unknown, self.digits)
        request = Request(space, confidence=self.confidence, brief=True)
        targets = (call("ge" if self.rises else "le", tree, self.target) for tree in self.written)
        return [solve_request(target, request, _share_of(deadline)) for target in targets]

    def _by_target(
        self, point: dict[str, Number], solutions: list[Solution], larger: bool, ranked: bool
    ) -> ComparisonRow:
        cells = tuple(map(_solution_cell, self.names, solutions))
        values: list[Any] = [solution.value for solution in solutions]
        first, *others = values
        ratios = tuple(
            round_rational(exact(Fraction(first) / other), self.digits, "nearest")
            if first is not None and other
            else None
            for other in others
        )
        undecided = any(cell.status is SolutionStatus.UNDECIDED for cell in cells)
        ranked = ranked and all(
            s.status in (SolutionStatus.SOLVED, SolutionStatus.NONE) for s in solutions
        )
        if not ranked or any(cell.status is Status.ASYMPTOTIC for cell in cells):
            return ComparisonRow(point, cells, ratios, (), undecided)
        valued = [i for i, value in enumerate(values) if value is not None]
        sign = -1 if larger else 1
        best = best_of(valued, lambda i, j: sign * values[i] < sign * values[j])
        return ComparisonRow(point, cells, ratios, tuple(self.names[i] for i in best))

    def _target_notes(self, solved: list[list[Solution]]) -> Iterable[str]:
        for key, solutions in zip(self.names, zip(*solved, strict=True), strict=True):
            if self.confidence is not None:
                yield prose("${}$: by {}", key, solutions[0].target)
            needless = NoteKind.VACUOUS, NoteKind.ADVICE
            notes = dict.fromkeys(n for s in solutions for n in without(s.notes, *needless))
            yield from (
                prose("${}$: {}", key, note) for note in itertools.islice(notes, _MAX_ROW_NOTES)
            )

    def _crossovers(
        self, rows: list[ComparisonRow], along: str, deadline: float
    ) -> Iterable[Crossover]:
        count = itertools.count()
        for shared, line in lines_along(rows, along):
            # A tie lies on the way from one winner to the next.
            for low, high in itertools.pairwise(row for row in line if len(row.winners) < 2):
                before, after = (row.winner if row.contested else None for row in (low, high))
                if before and after and before != after:
                    ends = low.point[along], high.point[along]
                    found = Crossover(along, *ends, before, after, shared)
                    yield self._located(found, deadline) if next(count) < _MAX_LOCATED else found

    def _located(self, crossover: Crossover, deadline: float) -> Crossover:
        key, low, high = crossover.parameter, crossover.low, crossover.high
        if self.context.catalogue.symbols[key].integer and high == low + 1:
            return replace(crossover, at=high)
        if self.target is not None:
            return crossover
        before, after = (
            self.written[self.names.index(k)] for k in (crossover.before, crossover.after)
        )
        # Any scale constant that is unset has been seen to cancel.
        context = replace(self.context.with_values(crossover.others).without(key), unit=True)
        bindings, line, _ = SearchSpace.of(context, key, self.digits)
        line = replace(line, lower=low, upper=high, lower_open=False, upper_open=False)
        ahead, places = call("gt" if self.rises else "lt", after, before), set()
        with suppress(UndecidedError):
            corners = Corners(Problem(ahead, bindings, line))
            for corner in corners.problems if corners.decide() else ():
                search = corner.search(_share_of(deadline))
                search.resume(4 * STEPS_TO_DESCRIBE)
                test = corner.admissible(corner.statement.tree)
                places.add(find_extreme(search, test, "least").value)
        return replace(crossover, at=places.pop()) if len(places) == 1 else crossover


def _share_of(deadline: float) -> float:
    """A third of the time that is left, so that one hard question does not starve the others."""
    return max((deadline - time.monotonic()) / 3, 1e-3)


@lru_cache(maxsize=64)
def _fails(condition: Condition) -> str:
    """Many rows share one reason."""
    return prose("{} fails", condition.sentence)


def _value_cell(result: Result) -> ComparisonCell:
    if result.status is Status.INVALID:
        failing = next(checked for checked in result.conditions if checked.holds is False)
        return ComparisonCell(result.name, Status.INVALID, reason=_fails(failing.condition))
    return ComparisonCell(
        result.name, result.status, result.safe(), result.quoted(), result.vacuous
    )


def _solution_cell(key: str, solution: Solution) -> ComparisonCell:
    if solution.value is None or solution.result is None:
        return ComparisonCell(key, solution.status, reason=solution.reason)
    shown = maths(short_text(solution.value))
    return ComparisonCell(key, solution.result.status, solution.value, shown, solution.vacuous)
