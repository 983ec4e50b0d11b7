"""The admissible value of a parameter at which a bound is best."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import arb

from boundcalc.catalogue.catalogue import Expression
from boundcalc.errors import BoundcalcError, InputError, UndecidedError
from boundcalc.language.prose import maths, prose
from boundcalc.language.tree import Node, call
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.numeric.digits import round_ball, short_text
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, bits_for, decide, with_numbers
from boundcalc.numeric.parameters import Number
from boundcalc.numeric.scaling import homogeneity
from boundcalc.runtime.timelimit import DEFAULT_SECONDS, OutOfTimeError
from boundcalc.symbolic.search.line import Piece
from boundcalc.symbolic.search.minimisation import Descent
from boundcalc.symbolic.search.regions import RegionSearch
from boundcalc.symbolic.solving.corners import Corners
from boundcalc.symbolic.solving.problem import Problem
from boundcalc.symbolic.solving.runs import (
    Runs,
    equation,
    runs_of,
    typed,
    whole_line,
    why_undecided,
)
from boundcalc.symbolic.solving.solutions import Optimum, SolutionStatus
from boundcalc.symbolic.solving.targets import is_larger_better
from boundcalc.symbolic.solving.unknowns import SearchSpace, needing_values, only_unset

if TYPE_CHECKING:
    from boundcalc.symbolic.balancing.results import Balance

_GLANCE_SECONDS = 2.0


@dataclass(frozen=True)
class _Findings:
    """Those fields of an `Optimum` that the search decides."""

    status: SolutionStatus
    admissible: Runs = ()
    reason: str = ""
    undecided: Runs = ()
    best_found: Number | None = None
    value: Number | None = None
    binding: tuple[str, ...] = ()
    is_sharp: bool = True


def optimize(
    expression: Expression,
    /,
    over: str | Sequence[str] | None = None,
    *,
    rate_in: str | None = None,
    assume: Assumptions = (),
    goal: str | None = None,
    digits: int = DEFAULT_DIGITS,
    time_limit: float = DEFAULT_SECONDS,
    **context: Any,
) -> "Optimum | Balance":
    """The value of `over` that makes a bound best, among all that meet its conditions.

    `goal` is "minimum" or "maximum"; by default a lower bound is maximised, and anything else that
    is not rounded down is minimised. A real value is the best decimal with `digits` digits. A range
    such as nu="1..20", given to the parameter itself, limits the search.

    With symbols left in, or several parameters in `over`, the answer is a `Balance`: exact where a
    closed form is found, and with `rate_in` the orders as that parameter grows. The other keywords
    are those of `evaluate`.
    """
    given, (written,) = Context.of(context).asking(expression, assume=assume)
    if goal not in (None, "minimum", "maximum"):
        raise InputError('goal must be "minimum" or "maximum"')
    goal = goal or ("maximum" if is_larger_better(given.catalogue, written) else "minimum")
    bits_for(digits)
    rate_in = rate_in and given.letter(rate_in, written)
    unknowns = [
        given.letter(key, written)
        for text in ([over] if isinstance(over, str) else over or ())
        for key in text.split(",")
    ]
    unknowns = unknowns or [only_unset(written, given.with_values({rate_in: 1} if rate_in else {}))]
    problem = None if rate_in or unknowns[1:] else _in_numbers(written, given, unknowns[0], digits)
    if problem is None:
        from boundcalc.symbolic.balancing.balance import balance  # It loads the prover.

        return balance(written, given, unknowns, rate_in, goal, digits, time_limit)
    try:
        found = _best_guarantee(problem, goal, time_limit)
    except OutOfTimeError as error:
        found = _Findings(SolutionStatus.UNDECIDED, (), str(error), whole_line(problem.line))
    result = problem.bound_at(found.value)
    return Optimum(
        find_exact=partial(_exact, written, given, problem.unknown, goal),
        assumptions=given.assumptions,
        unknown=problem.unknown,
        catalogue=given.catalogue,
        written=written,
        goal=goal,
        digits=digits,
        result=None if found.value is None else result,
        conditions=result.conditions,
        parameters=problem.parameters,
        notes=(*problem.notes, *result.notes),
        **vars(found),
    )


def _exact(written: Node, context: Context, unknown: str, goal: str) -> tuple[str, str] | None:
    """The best value and the bound there as formulas, if a short look finds them."""
    from boundcalc.symbolic.balancing.balance import balance  # It loads the prover.

    with suppress(BoundcalcError):
        found = balance(written, context, [unknown], None, goal, DEFAULT_DIGITS, _GLANCE_SECONDS)
        if found.best and not found.provisos:
            return found.choices[unknown], found.best
    return None


def _in_numbers(written: Node, context: Context, unknown: str, digits: int) -> Problem | None:
    """The search along one line, with the assumptions as conditions; None if symbols are left."""
    problem = Problem(written, *SearchSpace.of(context, unknown, digits), context.assumptions)
    if problem.unset and (problem.brackets or problem.following):
        raise needing_values(problem.unset, context.catalogue)
    return None if problem.unset else problem


def _best_guarantee(problem: Problem, goal: str, seconds: float) -> _Findings:
    """With brackets, a corner's optimum that is admissible throughout, and worst there."""
    corners = Corners(problem)
    answers = corners.searched(_search, goal, seconds=seconds)
    is_decided, runs = corners.decide(), [found.admissible for found in answers]
    if not corners.keys or (is_decided and answers[0].value is None and len(set(answers)) == 1):
        return answers[0]
    for corner, found in zip(corners.problems, answers, strict=True):
        if found.status is SolutionStatus.UNDECIDED:
            return found
        if (x := found.value) is None or not (corners.admit(x) and corners.decide_at(x)):
            continue
        if all(_is_no_worse(other, x, corner, x, goal) for other in corners.problems):
            is_alike = is_decided and len(set(runs)) == 1
            is_sharp = is_alike and _is_true_optimum(problem, corners, x, found.admissible, goal)
            return replace(found, admissible=corners.proved(runs, x), is_sharp=is_sharp)
    raise UndecidedError(corners.doubt)


def _is_no_worse(first: Problem, x: Number, second: Problem, y: Number, goal: str) -> bool:
    values = (
        with_numbers(p.statement.tree, p.numbers_at(at)) for p, at in ((first, x), (second, y))
    )
    return decide(call("le" if goal == "minimum" else "ge", *values), {})


def _is_true_optimum(
    problem: Problem, corners: Corners, best: Number, admissible: Runs, goal: str
) -> bool:
    """A fixed positive factor moves no optimum. Else each rival must lose at every corner."""
    if not problem.following:
        powers = homogeneity(problem.statement.tree, problem.numbers, set(corners.keys))
        symbols = problem.catalogue.symbols
        return powers is not None and all(symbols[key].is_positive for key in corners.keys)
    spans: list[Any] = [(run.first, run.last) for run in admissible]
    if any(None in span for span in spans):
        return False
    rivals = (x for first, last in spans for x in range(first, last + 1) if x != best)
    ends = corners.problems
    return all(_is_no_worse(a, best, b, x, goal) for x in rivals for a in ends for b in ends)


def _search(problem: Problem, search: RegionSearch, goal: str) -> _Findings:
    key, line, pieces = problem.unknown, problem.line, problem.admissible_pieces(search)
    if all(piece.truth is False for piece in pieces):
        return _Findings(SolutionStatus.NONE, (), problem.why_inadmissible(search))
    objective, sign = problem.fixed(problem.statement.tree), 1 if goal == "minimum" else -1
    descent = Descent(search, objective if sign > 0 else call("neg", objective))
    left_over, best = descent.run(pieces), descent.best
    value = typed(line, best.x) if best and best.attained else None
    admissible = runs_of(line, pieces, True)
    if left_over:
        gaps = runs_of(line, left_over, None)
        reason = why_undecided(gaps, key, search.obstacle)
        if value is not None:
            reason = prose("{}; elsewhere the best is {}", reason, equation(key, value))
        return _Findings(SolutionStatus.UNDECIDED, admissible, reason, gaps, best_found=value)
    if best is None:
        reason = prose("it is undefined at every admissible ${}$", key)
        return _Findings(SolutionStatus.NONE, admissible, reason)
    if value is None:
        words = "it tends to {} as ${}$ tends to {}, and never gets there"
        reason = prose(words, _limit_text(sign * best.value), key, _limit_text(best.x))
        return _Findings(SolutionStatus.UNATTAINED, admissible, reason)
    binding = _binding(problem, pieces, value)
    return _Findings(SolutionStatus.SOLVED, admissible, value=value, binding=binding)


def _limit_text(limit: Any) -> str:
    if not isinstance(limit, arb):
        return maths(short_text(limit if isinstance(limit, int | Fraction) else fraction(limit)))
    if not limit.is_finite():
        return "infinity" if limit > 0 else "-infinity"
    rounded = round_ball(limit, 6, "nearest")[0]
    return prose("${}$" if rounded.is_exact else "about ${}$", rounded)


def _binding(problem: Problem, pieces: list[Piece], best: Number) -> tuple[str, ...]:
    """What ends the admissible values, if the best one is at such an end."""
    line = problem.line
    if line.integer:
        ends = {end for piece in pieces if piece.truth is False for end in piece[:2]}
        beside = [x for x in (best - 1, best + 1) if x in ends]
    else:
        gaps = [piece[:2] for piece in pieces if piece.truth is None and line.is_edge(piece)]
        beside = [x for gap in gaps if best in gap for x in gap if x is not None and x != best]
    labels = [checked.condition.sentence for x in beside for checked in problem.failing(x)]
    if best in (line.lower, line.upper):
        labels.append(problem.end_label(best))
    return tuple(dict.fromkeys(labels))
