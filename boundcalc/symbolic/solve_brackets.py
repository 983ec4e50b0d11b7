"""Searches in which a parameter, such as a kernel's C_K, is known only by a bracket.

The search is made at each corner of the brackets. What is monotone in each such parameter, and
holds at every corner, holds for the true values too.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import joined
from boundcalc.errors import UndecidedError, excerpt
from boundcalc.numeric.brackets import cancels, is_monotone
from boundcalc.symbolic.search.problem import Problem
from boundcalc.symbolic.solve_results import Run


def at_corners(problem: Problem, is_test: bool = True) -> list[Problem]:
    """The problem at each corner that matters, the upper ends first; itself, if it has no bracket.

    `is_test` says whether its expression must hold, as its conditions must, or is an objective.
    """
    bindings, statement = problem.bindings, problem.statement
    if not (keys := bindings.unsure(statement.parameters)):
        return [problem]
    symbols, numbers = problem.catalogue.symbols, problem.numbers
    conditions = [condition.obligation for condition in problem.conditions]
    parts = [[statement.tree, *conditions]] if is_test else [[statement.tree], conditions]
    wholes = [joined("and", part) for part in parts if part]
    for key in keys:
        if not all(is_monotone(whole, key, numbers, symbols, problem.brackets) for whole in wholes):
            raise UndecidedError(
                f"only two bounds on {key} are known, and {excerpt(to_text(problem.written))} "
                "is not shown to be monotone in it"
            )
    positive = (key for key in keys if symbols[key].is_positive)
    idle = [key for key in positive if all(cancels(whole, key, numbers) for whole in wholes)]
    corners = bindings.corners(idle)[0].corners([key for key in keys if key not in idle])
    return [problem.under(corner) for corner in corners]


def common_runs(lists: Sequence[tuple[Run, ...]]) -> tuple[Run, ...]:
    """The values that are in some run of every list."""

    def common(these: tuple[Run, ...], those: tuple[Run, ...]) -> tuple[Run, ...]:
        return tuple(filter(None, (_overlap(a, b) for a in these for b in those)))

    return reduce(common, lists)


def _overlap(a: Run, b: Run) -> Run | None:
    start = max(a, b, key=lambda r: (-math.inf if r.first is None else r.first, r.first_open))
    end = min(a, b, key=lambda r: (math.inf if r.last is None else r.last, not r.last_open))
    run = replace(start, last=end.last, last_open=end.last_open)
    if run.first is None or run.last is None or run.first < run.last:
        return run
    return run if run.first == run.last and not (run.first_open or run.last_open) else None
