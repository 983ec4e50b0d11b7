"""An expression with one parameter left free, and the tests that must hold along its line."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from boundcalc.catalogue.statement import Condition
from boundcalc.errors import InputError, excerpt
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.prose import Prose, prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import (
    BINDERS,
    TRUTH_OPS,
    Node,
    call,
    joined,
    number,
    substitute,
    subtrees,
)
from boundcalc.numeric.conditions import CheckedCondition
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, Numbers, decide, with_numbers
from boundcalc.numeric.normal_form.trees import plain, with_indices_apart
from boundcalc.numeric.parameters import Bindings, Number
from boundcalc.numeric.plan import Plan
from boundcalc.numeric.results import Result
from boundcalc.runtime.timelimit import MAX_SECONDS, run_limited
from boundcalc.symbolic.algebra.question import held_fixed
from boundcalc.symbolic.search.extremes import STEPS_TO_DESCRIBE
from boundcalc.symbolic.search.line import NumberLine, Piece, merged
from boundcalc.symbolic.search.regions import RegionSearch, TooHard
from boundcalc.symbolic.search.reshaping import on_its_domain, without_idle_rounding
from boundcalc.symbolic.solving.targets import bound_of
from boundcalc.symbolic.solving.unknowns import needing_values, past_smoothness

T = TypeVar("T")

_ALWAYS = call("le", number(0), number(0))
_SEARCH_SHARE = 0.8  # of the time limit; the rest is for saying how far the search came
_HASTY_SECONDS = 0.1
_SLOW_OPS = BINDERS | {op for op, record in FUNCTIONS.items() if record.is_slow}


class Problem:
    """`smoothness` is where the unknown must stop, if a constant of the kernel follows it here."""

    def __init__(
        self,
        written: Node,
        bindings: Bindings,
        line: NumberLine,
        smoothness: int | None = None,
        assumed: tuple[Node, ...] = (),
    ) -> None:
        self.written, self.bindings, self.catalogue = written, bindings, bindings.catalogue
        self.unknown = unknown = line.name
        self.statement = bindings.statement(written, (unknown,))
        self.assumed, own = assumed, self.statement.parameters
        self.assumptions = [
            Condition(bindings.statement(test, (unknown,)).tree, test, label="the assumption")
            for test in assumed
        ]
        if self.assumptions:
            inherited = (c for t in assumed for c in bindings.statement(t, (unknown,)).conditions)
            conditions = (*self.statement.conditions, *inherited, *self.assumptions)
            self.statement = replace(self.statement, conditions=tuple(dict.fromkeys(conditions)))
        used = self.statement.parameters
        derived = {key: bindings.derived[key].needs for key in used & bindings.derived.keys()}
        self.following = frozenset(key for key, needs in derived.items() if unknown in needs)
        if unknown not in own and not self.following:
            raise InputError(f"{excerpt(to_text(written))} does not depend on {unknown}")
        if self.following and not line.integer:
            raise InputError(
                f"{min(self.following)} is known only at single values of {unknown}, so it "
                "cannot follow a real unknown; compare and sweep take a list of values"
            )
        self.numbers, self.brackets = bindings.values(used), bindings.brackets(used)
        needed = (used - derived.keys()).union(*derived.values())
        self.unset = needed - self.numbers.keys() - {unknown}
        self.smoothness = smoothness if self.following else None
        self.line = line if self.smoothness is None else _up_to(line, self.smoothness)
        if not (line.integer or self.unset):
            tree = with_numbers(self.statement.tree, self.numbers)
            self.line = on_its_domain(line, plain(tree) if tree.op in TRUTH_OPS else tree)
        self.conditions = (*self.statement.conditions, *self._joint_domains())

    def _joint_domains(self) -> list[Condition]:
        """The parts of the parameters' domains that tie them to the unknown."""
        bindings, known = self.bindings, {self.unknown, *self.numbers}
        ties = (
            Condition(substitute(test, bindings.trees), test, label="the domain:", domain=True)
            for test in self.catalogue.constraints(
                {*bindings.numbers, *bindings.trees, self.unknown}
            )
        )
        return [c for c in ties if self.unknown in c.test.names and c.test.names <= known]

    @property
    def obligations(self) -> list[Node]:
        return [condition.obligation for condition in self.conditions]

    @property
    def parameters(self) -> dict[str, str]:
        used = self.statement.parameters
        values = {key: number(value) for key, value in self.numbers.items() if key in used}
        return {key: to_text(tree) for key, tree in {**values, **self.bindings.trees}.items()}

    @property
    def notes(self) -> list[str]:
        return held_fixed(self.statement.parameters, self.bindings, [self.unknown])

    def under(self, bindings: Bindings) -> "Problem":
        return Problem(self.written, bindings, self.line, self.smoothness, self.assumed)

    def fixed(self, tree: Node) -> Node:
        """A tree in the unknown alone, and in what follows it."""
        integers = {key for key in tree.names if self.catalogue.symbols[key].integer}
        tree = with_indices_apart(tree, {self.unknown, *integers})
        return with_numbers(without_idle_rounding(tree, integers), self.numbers)

    def admissible(self, *more: Node) -> Node:
        """The conditions, and `more`, as one test. Those that force a scan come last."""
        tests = sorted(map(self.fixed, (*self.obligations, *more)), key=lambda t: len(t.names))
        return joined("and", tests or [_ALWAYS])

    def admissible_pieces(self, search: RegionSearch) -> list[Piece]:
        return list(merged(search.pieces(self.admissible())))

    def why_inadmissible(self, search: RegionSearch) -> Prose:
        """Where no value is admissible: a condition that never holds by itself, if there is one."""
        for condition in sorted(self.conditions, key=lambda c: c.domain):
            search.resume(STEPS_TO_DESCRIBE)
            if all(p.truth is False for p in search.pieces(self.fixed(condition.obligation))):
                return prose("no ${}$ meets {}", self.unknown, condition.sentence)
        return prose("no ${}$ meets all the conditions together", self.unknown)

    def at(self, x: Number) -> Bindings:
        return self.bindings.with_numbers(**{self.unknown: x})

    def numbers_at(self, x: Number) -> Numbers:
        return self.at(x).values(self.statement.parameters)

    def bound_at(self, x: Number | None) -> Result:
        """The bound with its hypotheses: at a value, or with the unknown unset."""
        bindings = self.bindings if x is None else self.at(x)
        return Result.of(bound_of(self.written, self.catalogue), bindings, DEFAULT_DIGITS)

    def met(self, x: Number) -> tuple[CheckedCondition, ...]:
        """The conditions to show at a value where they are proved to hold."""
        numbers = self.numbers_at(x)
        plan = Plan(self.statement, frozenset(numbers))
        return plan.checked([True] * len(plan.decidable), numbers)

    def failing(self, x: Number, *more: Condition) -> tuple[CheckedCondition, ...]:
        """Those of the conditions, and of `more`, that fail or are undefined at a value."""
        numbers = self.numbers_at(x)
        return tuple(
            CheckedCondition(condition, False, numbers)
            for condition in (*more, *self.conditions)
            if not _holds(condition.obligation, numbers)
        )

    def end_label(self, x: Number) -> Prose:
        """What makes a closed end of the line its end."""
        if x == self.smoothness:
            return prose("the kernel's smoothness, ${} <= {}$", self.unknown, self.smoothness)
        return prose("the end of the range of ${}$", self.unknown)

    def search(self, seconds: float) -> RegionSearch:
        return RegionSearch(self.line, self.numbers_at, time.monotonic() + _SEARCH_SHARE * seconds)

    def limited(self, work: Callable[..., T], *args: Any, seconds: float) -> T:
        """`work(self, search, *args)`, in a process that is stopped at the time limit.

        Starting one takes longer than most searches do, so a problem in which each step is sure to
        be short gets a moment here first.
        """
        if self.unset:
            raise needing_values(self.unset, self.catalogue)
        nodes = subtrees(self.statement.tree, *self.obligations)
        is_quick = not self.following and all(node.op not in _SLOW_OPS for node in nodes)
        if is_quick and 10 * _HASTY_SECONDS <= seconds <= MAX_SECONDS:
            deadline = time.monotonic() + _HASTY_SECONDS
            with suppress(TooHard):
                return work(self, RegionSearch(self.line, self.numbers_at, deadline, True), *args)
        return run_limited(_with_search, self, seconds, work, args, seconds=seconds)


def _up_to(line: NumberLine, smoothness: int) -> NumberLine:
    if line.lower is not None and smoothness < line.lower:
        raise InputError(past_smoothness(line.name, smoothness))
    return replace(line, upper=smoothness if line.upper is None else min(line.upper, smoothness))


def _with_search(problem: Problem, seconds: float, work: Callable[..., T], args: Any) -> T:
    if problem.following and problem.line.lower is not None:
        problem.numbers_at(problem.line.lower)  # a kernel with no such constant is bad input
    return work(problem, problem.search(seconds), *args)


def _holds(test: Node, numbers: Numbers) -> bool:
    try:
        return decide(test, numbers)
    except InputError:
        return False
