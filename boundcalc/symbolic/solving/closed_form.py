"""The closed form of a solution, with its provisos. Constants keep their catalogue names."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from boundcalc.catalogue.statement import Condition
from boundcalc.errors import BoundcalcError
from boundcalc.language.grammar import parse_test
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, as_fraction, call, joined, name, number, substitute
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, decide
from boundcalc.numeric.evaluated import Evaluation
from boundcalc.numeric.normal_form.region import narrowed
from boundcalc.numeric.normal_form.trees import positive_form
from boundcalc.numeric.parameters import Number
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.question import BITS, NoPointError
from boundcalc.symbolic.search.reshaping import defined_if
from boundcalc.symbolic.solving.isolating import Inverter, Limit, whole_above, whole_below
from boundcalc.symbolic.solving.problem import Problem
from boundcalc.symbolic.solving.signs import NoClosedForm, Signs, beyond_by
from boundcalc.symbolic.solving.solutions import Derivation
from boundcalc.symbolic.solving.unknowns import without_closed_form

_NEVER_FALLING = ("min", "max", "ceil", "floor")  # so each argument may be rounded by itself
_ZERO = number(0)


class ClosedForm(NamedTuple):
    """The extreme solution; or, if it `suffices`, a value from which on every one is a solution.

    The provisos must hold, with such a value for the unknown, and so must the conditions.
    """

    tree: Node
    extreme: str
    is_excluded: bool  # it is the edge of the solutions, and may not be one of them
    suffices: bool = False
    provisos: tuple[Node, ...] = ()
    derivation: Derivation = ()
    elsewhere: tuple[Node, ...] = ()  # where the other solutions lie
    met: tuple[Condition, ...] = ()  # the conditions that it is made to meet


def _limits(
    problem: Problem, inverter: Inverter, target: Node
) -> tuple[list[Limit], dict[Condition, list[Limit]]]:
    """Those of the target, and those of each condition."""

    def solved(test: Node) -> list[Limit]:
        if problem.following or (found := inverter.solved(test)) is False:
            raise NoClosedForm
        return [] if found is True else found

    varying = (c for c in problem.conditions if problem.unknown in c.obligation.names)
    tests = {c: positive_form(inverter.named(c.obligation)) for c in varying if not c.domain}
    return solved(target), {condition: solved(test) for condition, test in tests.items()}


def _extreme(problem: Problem, limits: list[Limit], rounds: bool) -> Node:
    lower = limits[0].is_lower
    whole = whole_above if lower else whole_below
    is_whole = problem.line.integer and rounds
    trees = [whole(tree, op in ("lt", "gt")) if is_whole else tree for op, tree in limits]
    return joined("max" if lower else "min", list(dict.fromkeys(trees)))


def closed_form_at(
    problem: Problem, extreme: str, value: Number, beside: Number | None
) -> ClosedForm | None:
    """A formula for a value that the search has proved, which it is checked against."""
    line, lower = problem.line, extreme == "least"
    if value:  # The formula need only follow the branch on this side of 0.
        line = narrowed(line, -1 if value > 0 else 1, 0, True)
    try:
        with working_precision(BITS):
            signs = Signs(problem, line, proves=False)
            inverter = Inverter(problem.unknown, signs, lower, is_rough=False)
            target = positive_form(inverter.named(problem.statement.tree))
            own, others = _limits(problem, inverter, target)
            if not (
                limits := [
                    limit for limit in chain(own, *others.values()) if limit.is_lower == lower
                ]
            ):
                return None
            tree = signs.shown(_extreme(problem, limits, rounds=True))
    except (NoClosedForm, BoundcalcError):
        return None
    is_strict = not line.integer and any(limit.is_strict for limit in limits)
    return ClosedForm(tree, extreme, is_strict) if _agrees(problem, tree, value, beside) else None


def closed_form(problem: Problem, extreme: str | None, is_rough: bool) -> ClosedForm:
    """The solution as a formula in the unset parameters. It needs a time limit."""
    try:
        with working_precision(BITS):
            return _derived(problem, extreme, is_rough)
    except NoClosedForm as error:
        raise without_closed_form(
            problem.unknown, error.missing, problem.unset, problem.catalogue
        ) from None


def _derived(problem: Problem, extreme: str | None, is_rough: bool) -> ClosedForm:
    """It joins the limits on one side of the unknown. Those on the other side are provisos."""
    from boundcalc.symbolic.proving.possibility import is_possible, refuse_contradiction

    key, line = problem.unknown, problem.line
    signs = Signs(problem, line, proves=True)
    if signs.hypotheses:
        refuse_contradiction(signs.question(*signs.hypotheses), signs.region)
    # The least of solutions in two parts is not at the start of the upper part.
    upwards = extreme != "greatest" if is_rough or extreme is None else None
    inverter = Inverter(key, signs, upwards, is_rough)
    target = positive_form(inverter.named(problem.statement.tree))
    signs.defined += defined_if(target, key, everywhere=False)
    own, required = _limits(problem, inverter, target)
    others = list(chain(*required.values()))
    if len({limit.is_lower for limit in own}) > 1:
        own = [limit for limit in own if not signs.holds(inverter.test(limit))] or own
    if signs.provisos[1:]:
        try:
            is_possible(signs.question(*signs.provisos), signs.region)
        except NoPointError:
            raise NoClosedForm from None
    first = own or others
    lower = extreme == "least" if extreme else bool(first) and first[0].is_lower
    if not any(limit.is_lower == lower for limit in first):
        raise NoClosedForm
    end = line.lower if lower else line.upper
    if own and end is not None:  # An assumption may only repeat the end of the unknown's range.
        others = [x for x in others if x.is_strict or as_fraction(x.tree) != end]
    limits = [limit for limit in (*own, *others) if limit.is_lower == lower]
    suffices = is_rough or bool(inverter.left_out)
    is_strict = any(limit.is_strict for limit in limits) and (is_rough or not line.integer)
    tree = _extreme(problem, limits, rounds=not is_rough)
    # The end of the domain is a limit too, unless a sign puts another limit beyond it.
    strictly = end == 1 and line.integer
    beyond = (signs.of(x, strictly) for _, x in limits if lower and (strictly or not end))
    if end is not None and not suffices and 1 not in beyond:
        inside = (call("gt" if lower else "lt", x, number(end)) for _, x in limits)
        if not any(map(signs.holds, inside)):
            op = "max" if lower else "min"
            tree = call(op, *(tree.args if tree.op == op else [tree]), number(end))
            is_strict = is_strict or (line.lower_open if lower else line.upper_open)
    tree = signs.shown(tree)
    steps = tuple((text, signs.presenter(test)) for text, test in inverter.steps)
    elsewhere = tuple(signs.shown(inverter.test(limit)) for limit in inverter.left_out)

    far = [parse_test(test) for test in line.limits if ("<" in test) == lower]
    far += [inverter.test(limit) for limit in own if limit.is_lower != lower]
    tests = [*far, *defined_if(target, key, everywhere=True)]
    start = Limit(beyond_by(1 if lower else -1, is_strict), tree)
    unproved = _unproved(problem, signs, tests, start, is_point=not (suffices or is_strict))
    needed = (signs.shown(test, is_proviso=True) for test in signs.provisos)
    provisos = tuple(dict.fromkeys((*needed, *map(signs.shown, unproved))))
    way = "least" if lower else "greatest"
    met = (
        condition
        for condition, asked in required.items()
        if all(limit in limits for limit in asked)
        and not any(defined_if(condition.obligation, key, everywhere=True))
    )
    return ClosedForm(tree, way, is_strict, suffices, provisos, steps, elsewhere, tuple(met))


def _unproved(
    problem: Problem, signs: Signs, tests: list[Node], start: Limit, is_point: bool
) -> list[Node]:
    """The tests that are not shown to hold at the closed form, or else all the way beyond it."""
    key, line = problem.unknown, problem.line
    # It is no longer given that the unknown is a solution, nor that it is short of the far end.
    far = {"upper": None} if start.is_lower else {"lower": None}
    fresh = Signs(problem, replace(line, **far), proves=True)  # type: ignore[arg-type]
    fresh.hypotheses = [test for test in fresh.hypotheses if key not in test.names]
    fresh.provisos = signs.provisos
    beyond, found = call(start.op, name(key), start.tree), list[Node]()
    for test in dict.fromkeys(tests):
        if test.args[1] is _ZERO and test.op in ("gt", "ge", "ne"):
            way = (1, -1) if test.op == "ne" else (1,)
            there = signs.of(substitute(test.args[0], {key: start.tree}), True)
            is_carried = is_point or (test.args[0].op == "name" and there == start.is_lower * 2 - 1)
            if fresh.of(test.args[0], test.op != "ge") in way or (is_carried and there in way):
                continue
        holds = fresh.holds(test, *found)
        if holds is None and is_point:
            holds = fresh.holds(substitute(test, {key: start.tree}))
        elif holds is None:
            holds = fresh.holds(test, beyond)
        if holds is False:
            raise NoClosedForm
        found += [] if holds else [test]
    return found


def _agrees(problem: Problem, tree: Node, value: Number, neighbour: Number | None) -> bool:
    """Whether a closed form gives the value that the search proved."""
    expanded = problem.bindings.statement(tree).tree
    ends = (value, value) if problem.line.integer or neighbour is None else (value, neighbour)
    low, high = map(number, sorted(ends))
    try:
        return decide(
            call("and", call("le", low, expanded), call("le", expanded, high)), problem.numbers
        )
    except BoundcalcError:
        return False


def in_scale_constants(problem: Problem, tree: Node, extreme: str) -> str:
    """A closed form with its numbers worked out, to the safe side; empty if it does not factor."""
    if tree.op in _NEVER_FALLING and problem.bindings.statement(tree).tree.names & problem.unset:
        parts = [in_scale_constants(problem, arg, extreme) for arg in tree.args]
        return f"{tree.op}({', '.join(parts)})" if all(parts) else ""
    if (scaled := Evaluation.of(tree, problem.bindings, DEFAULT_DIGITS).scaled) is None:
        return ""
    coefficient, factor = scaled
    safe = coefficient.rounded("up" if extreme == "least" else "down")
    return f"{safe}*{to_text(factor)}" if factor else str(safe)
