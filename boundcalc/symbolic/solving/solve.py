"""Solving a target for one parameter, within the conditions of everything that it names."""

import time
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from boundcalc.answers.notes import NoteKind, note, without
from boundcalc.catalogue.catalogue import Expression
from boundcalc.catalogue.roles import Role
from boundcalc.catalogue.statement import Condition
from boundcalc.errors import BoundcalcError, InputError, UndecidedError
from boundcalc.language.prose import join, maths, prose
from boundcalc.language.tree import Node, name, substitute
from boundcalc.numeric.balls import exact
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.numeric.digits import round_rational
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, decide
from boundcalc.runtime.timelimit import DEFAULT_SECONDS, OutOfTimeError, run_limited
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.search.extremes import STEPS_TO_DESCRIBE, Extreme, find_extreme
from boundcalc.symbolic.search.regions import RegionSearch
from boundcalc.symbolic.solving.closed_form import (
    ClosedForm,
    closed_form,
    closed_form_at,
    in_scale_constants,
)
from boundcalc.symbolic.solving.confidence import tail_target
from boundcalc.symbolic.solving.corners import Corners
from boundcalc.symbolic.solving.problem import Problem
from boundcalc.symbolic.solving.runs import (
    describe,
    equation,
    runs_of,
    typed,
    whole_line,
    why_undecided,
)
from boundcalc.symbolic.solving.solutions import Solution, SolutionStatus
from boundcalc.symbolic.solving.targets import bound_of, read_target, wrong_side_notes
from boundcalc.symbolic.solving.unknowns import SearchSpace, only_unset

_SHARPER_SECONDS = 2.0


@dataclass(frozen=True)
class Request:
    """Everything about a `solve` but its target. With `brief`, only the value is wanted."""

    space: SearchSpace
    extreme: str | None = None
    confidence: Any = None
    brief: bool = False
    assumptions: tuple[Node, ...] = ()
    sufficient: bool = False


def solve(
    target: Expression,
    /,
    unknown: str | None = None,
    *,
    extreme: str | None = None,
    confidence: Any = None,
    assume: Assumptions = (),
    sufficient: bool = False,
    digits: int = DEFAULT_DIGITS,
    time_limit: float = DEFAULT_SECONDS,
    **context: Any,
) -> Solution:
    """The least integer at which a target such as "l2_rate <= 1e-3" and its conditions hold.

    For a real unknown it is the boundary, rounded to `digits` on the side where they hold.
    `extreme` asks for the "least" or the "greatest". `confidence` asks for random designs. A range
    such as nu="1..20", given to the unknown itself, limits the search. With other parameters unset
    the answer is a closed form under `assume`, and with `sufficient` a simpler one that is enough.
    The other keywords are those of `evaluate`.
    """
    started, given = time.monotonic(), Context.of(context)
    if extreme not in (None, "least", "greatest"):
        raise InputError('extreme must be "least" or "greatest"')
    is_random = confidence is not None
    given, written = read_target(target, given, may_be_bare=is_random)
    known, given = given.catalogue, given.about(written, assume=assume)
    if is_random and not any(key in known for key in written.names):
        # A tail bound speaks of the catalogue's own symbols, not of the user's letters.
        own = tuple(known.symbols[key] for key in sorted(written.names) if key in known.symbols)
        given = replace(given, catalogue=given.catalogue.declaring(own))
    if unknown is None:
        unknown = (
            given.catalogue.named(Role.SAMPLE_SIZE) if is_random else only_unset(written, given)
        )
    space = SearchSpace.of(given, given.letter(unknown, written), digits)
    request = Request(space, extreme, confidence, False, given.assumptions, sufficient)
    solution = replace(solve_request(written, request, time_limit), assumptions=given.assumptions)
    return _with_sharper(solution, written, request, started + time_limit)


def solve_request(target: Node, request: Request, seconds: float) -> Solution:
    """`solve`, for a target and parameters that are already read, and with no sharper bound."""
    if request.confidence is not None:
        return _with_confidence(target, request, seconds)
    if target.op == "eq" and not request.space.line.integer:
        raise InputError("an equation has no safe side: write <= or >= for a real unknown")
    problem = Problem(target, *request.space, assumed=request.assumptions)
    for assumption in problem.assumptions:
        test = assumption.test
        if test.names <= problem.numbers.keys() and not decide(test, problem.numbers):
            raise InputError(f"{assumption} is false at these parameters")
    if (problem.unset or request.sufficient) and not request.brief:
        return _formula(problem, request, seconds)
    corners = Corners(problem)
    solutions = [_solved(p, request, seconds / len(corners.problems)) for p in corners.problems]
    return _throughout(problem, corners, solutions) if corners.keys else solutions[0]


def _solution(problem: Problem, status: SolutionStatus, **found: Any) -> Solution:
    """What a search found, with the bound at its value and all that must be said of that."""
    result = problem.bound_at(found.get("value"))
    # Sharper bounds are solved too, so their values at this one point are left out.
    notes = without(result.notes, NoteKind.SHARPER)
    known = {
        "unknown": problem.unknown,
        "catalogue": problem.catalogue,
        "target": problem.written,
        "parameters": problem.parameters,
        "symbolic": frozenset(problem.bindings.symbolic),
        "result": None if found.get("value") is None else result,
        "conditions": result.conditions,
        "notes": (*problem.notes, *wrong_side_notes(problem.written, problem.catalogue), *notes),
    }
    return Solution(status=status, **{**known, **found})


def _solved(problem: Problem, request: Request, seconds: float) -> Solution:
    line = problem.line
    try:
        found, reason, form = problem.limited(_search, request, seconds=seconds)
    except OutOfTimeError as error:
        # Nothing more is evaluated here, since that may be what takes so long.
        return Solution(
            unknown=problem.unknown,
            status=SolutionStatus.UNDECIDED,
            catalogue=problem.catalogue,
            target=problem.written,
            parameters=problem.parameters,
            undecided=whole_line(line),
            reason=str(error),
        )
    solution = _solution(
        problem,
        SolutionStatus(found.status),
        value=None if found.value is None else typed(line, found.value),
        extreme=found.extreme,
        holds=runs_of(line, found.pieces, True),
        undecided=runs_of(line, found.pieces, None),
        reason=reason,
        tree=form and form.tree,
        is_excluded=bool(form and form.is_excluded),
    )
    if found.value is None or request.brief:
        return solution
    solution = replace(solution, conditions=problem.met(typed(line, found.value)))
    if found.neighbour is None:
        return replace(solution, binding=(problem.end_label(found.value),))
    target = Condition(problem.statement.tree, problem.written, label="the target")
    failing = problem.failing(found.neighbour, target)
    binding = tuple(
        target.label if c.condition is target else c.condition.sentence for c in failing
    )
    return replace(
        solution, neighbour=typed(line, found.neighbour), failing=failing, binding=binding
    )


def _search(
    problem: Problem, search: RegionSearch, request: Request
) -> tuple[Extreme, str, ClosedForm | None]:
    """The search, why it found no value, and the closed form of the one that it found."""
    test = problem.admissible(problem.statement.tree)
    steps = 0 if request.brief else STEPS_TO_DESCRIBE
    found = find_extreme(search, test, request.extreme, steps)
    if request.extreme is None and not problem.line.integer and _starts_with_range(problem, found):
        search.resume()
        greatest = find_extreme(search, test, "greatest", steps)
        found = found if greatest.value is None else greatest
    if found.value is None:
        return found, _why_unsolved(problem, search, found), None
    if request.brief:
        return found, "", None
    return found, "", closed_form_at(problem, found.extreme, found.value, found.neighbour)


def _starts_with_range(problem: Problem, found: Extreme) -> bool:
    """Whether the least solution is only the least value that the unknown can have."""
    if found.extreme != "least" or found.neighbour is None:
        return False
    return any(checked.condition.is_range for checked in problem.failing(found.neighbour))


def _why_unsolved(problem: Problem, search: RegionSearch, found: Extreme) -> str:
    key, line = problem.unknown, problem.line
    if found.status == SolutionStatus.UNBOUNDED:
        return prose("the target holds for {}", describe(runs_of(line, found.pieces, True), key))
    if found.status == SolutionStatus.UNDECIDED:
        return why_undecided(runs_of(line, found.pieces, None), key, found.obstacle)
    search.resume(STEPS_TO_DESCRIBE)
    pieces = problem.admissible_pieces(search)
    if all(piece.truth is False for piece in pieces):
        return problem.why_inadmissible(search)
    fails = "the target fails wherever the conditions hold"
    if runs_of(line, pieces, None):
        return fails
    return prose("{}, that is for {}", fails, describe(runs_of(line, pieces, True), key))


def _throughout(problem: Problem, corners: Corners, solutions: list[Solution]) -> Solution:
    """The solution of that corner whose value serves throughout the brackets."""
    target, first = problem.statement.tree, solutions[0]
    serving = (s for s in solutions if s.value is not None and corners.admit(s.value, target))
    best = next(serving, None)
    holds = corners.proved((s.holds for s in solutions), best.value if best else None)
    if best is None:
        is_agreed = len({(s.status, s.reason) for s in solutions}) == 1 and corners.decide()
        if is_agreed and first.value is None:
            status, reason, undecided = first.status, first.reason, first.undecided
        else:
            status, reason = SolutionStatus.UNDECIDED, corners.doubt
            undecided = whole_line(problem.line)
        return _solution(
            problem, status, extreme=first.extreme, holds=holds, undecided=undecided, reason=reason
        )
    true = _solution(problem, best.status, value=best.value)
    best = replace(
        best, parameters=true.parameters, result=true.result, notes=true.notes, holds=holds
    )
    others = [s for s in solutions if (s.value, s.extreme) != (best.value, best.extreme)]
    if not others and corners.decide():
        return best
    other = others[0] if len(solutions) == 2 and others else None
    if other and other.value is not None and other.extreme == best.extreme:
        words = "at the other end of the bracket, {} would do"
        best = replace(best, notes=(*best.notes, prose(words, equation(best.unknown, other.value))))
    return replace(best, is_sharp=False, neighbour=None, failing=(), tree=None)


def _formula(problem: Problem, request: Request, seconds: float) -> Solution:
    solution, key = _solution(problem, SolutionStatus.FORMULA), problem.unknown
    if failed := [c for c in solution.conditions if c.holds is False]:
        return replace(solution, status=SolutionStatus.NONE, reason=failed[0].sentence)
    try:
        form = run_limited(
            closed_form, problem, request.extreme, request.sufficient, seconds=seconds
        )
    except UndecidedError as error:
        return replace(solution, status=SolutionStatus.UNDECIDED, reason=str(error))
    met = (replace(c, holds=True) if c.condition in form.met else c for c in solution.conditions)
    solution = replace(
        solution,
        tree=form.tree,
        extreme=form.extreme,
        is_excluded=form.is_excluded,
        is_sharp=not form.suffices,
        provisos=form.provisos,
        derivation=form.derivation,
        conditions=tuple(met),
    )
    what = prose("this is the {} ${}$", form.extreme, key)
    if form.suffices:
        what = prose("every such ${}$ meets the target,", key)
    elif form.is_excluded:
        side = "lower" if form.extreme == "least" else "upper"
        what = prose("this is the {} edge of the solutions,", side)
    unset = join(", ", map(maths, sorted(problem.unset)))
    provided = join(" and ", [*form.provisos, "the conditions"])
    words = "{}{} provided that {} hold there"
    notes: list[str] = [
        note(NoteKind.UNSET, words, unset and prose("with {} unset, ", unset), what, provided)
    ]
    if form.elsewhere:
        notes.append(prose("there may be other solutions, where {}", join(" or ", form.elsewhere)))
    if scaled := in_scale_constants(problem, form.tree, form.extreme):
        notes.insert(0, prose("rounded to the safe side, ${} {} {}$", key, solution.sign, scaled))
    notes += BorrowedRanges(problem.catalogue, [problem.written], problem.parameters).notes
    return replace(solution, notes=(*notes, *solution.notes))


def _with_confidence(target: Node, request: Request, seconds: float) -> Solution:
    started = time.monotonic()
    tail = tail_target(target, request.confidence, request.space.bindings, seconds)
    seconds = max(seconds - (time.monotonic() - started), seconds / 10)
    space = request.space._replace(bindings=tail.bindings)
    found = solve_request(tail.written, replace(request, space=space, confidence=None), seconds)
    if result := found.result:
        rests_on = (*tail.rests_on, *result.statement.rests_on)
        result = replace(result, statement=replace(result.statement, rests_on=rests_on))
    notes = tuple(dict.fromkeys((*tail.notes, *found.notes)))
    return replace(found, tail=tail.name, result=result, notes=notes)


def _with_sharper(solution: Solution, target: Node, request: Request, deadline: float) -> Solution:
    """Ask the same of each sharper bound, and keep the answers that are better."""
    bound = bound_of(target, solution.catalogue)
    if bound.op != "name" or solution.status not in (SolutionStatus.SOLVED, SolutionStatus.NONE):
        return solution
    extreme = solution.extreme if solution.value is not None else request.extreme
    request = replace(request, brief=True, extreme=None if extreme == "edge" else extreme)
    better = []
    for other in solution.catalogue.sharper(bound.value):
        if (seconds := min(deadline - time.monotonic(), _SHARPER_SECONDS)) <= 0:
            break
        try:
            found = solve_request(substitute(target, {bound.value: name(other)}), request, seconds)
        except BoundcalcError:  # It may need a parameter that the user's own bound does not.
            continue
        if found.value is None:
            continue
        if solution.value is None or (solution.result and solution.result.statement.asymptotic):
            better.append(found)
            continue
        small, large = (found.value, solution.value)[:: 1 if solution.extreme == "least" else -1]
        if small < large:
            gain = round_rational(exact(Fraction(large) / small), 3, "down") if small > 0 else None
            better.append(replace(found, gain=gain))
    return replace(solution, sharper=tuple(better))
