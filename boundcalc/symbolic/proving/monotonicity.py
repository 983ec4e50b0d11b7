"""Moving one symbol to an end of its range, along which the difference only falls.

The symbol is freed of every bound but the one that it moves to and those behind it, since the
path may cross the others. Building the form again there proves it continuous along the path.
"""

from contextlib import suppress
from functools import partial

from boundcalc.language.prose import Prose, prose
from boundcalc.language.tree import Node
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Form, linear_in, total, variable
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.powers import inverse
from boundcalc.numeric.normal_form.region import End, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import at, form_of
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.function_facts import is_removed_by_derivative
from boundcalc.symbolic.asymptotics.approach import Approach, far_out
from boundcalc.symbolic.asymptotics.expansion import SeriesExpander, with_enough_terms
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck

_MAX_LIMIT_SIZE = 120  # series of larger trees take too long for one attempt among many


def _slope(goal: Goal, key: str, ends: list[End]) -> tuple[Form, Region]:
    """The derivative, and the open path on which it exists."""
    form_of(goal.form.tree, goal.region.along(key, ends))
    inside = goal.region.along(key, [end._replace(strict=True) for end in ends])
    return form_of(derivative(goal.form.tree, key), inside).expanded, inside


def by_derivative(goal: Goal) -> Attempts:
    for key in sorted(goal.form.names):
        for side in (-1, 1):
            ends = goal.region.ends_of(key, side)
            for end in ends:
                yield partial(_from_end, goal, end)
            if not ends or ends[-1].form.rational is None or ends[-1].strict:
                yield partial(_from_limit, goal, key, side)


def _by_its_slope(key: str, side: int) -> Prose:
    verb = "increases" if side < 0 else "decreases"
    return prose("the difference {} in ${}$ by its derivative", verb, key)


def _from_end(goal: Goal, end: End) -> Lemma:
    key, side = end.key, end.side
    value = at(goal.form, key, end.form, goal.region)
    goal.expect(value)
    behind = goal.region.ends_of(key, -side)
    slope, inside = _slope(goal, key, [end._replace(strict=False), *behind])
    goal.expect(slope * -side, False, inside)
    # A strict goal has its margin at the end, or else gains one on the way from it.
    gains = goal.strict and end.strict and not goal.region.shows(value, True)
    lemmas = (
        goal.need_at(end, value, goal.strict and not gains),
        goal.need(slope * -side, gains, inside),
    )
    return goal.by(_by_its_slope(key, side), *lemmas)


def limit_lemma(goal: Goal, tree: Node, key: str) -> Lemma:
    """That the limit as `key` grows is not negative."""

    def limit(expansion: SeriesExpander) -> Form | None:
        series = expansion.of(tree)
        return None if expansion.grows(series) else expansion.split(series)[1]

    if tree.size > _MAX_LIMIT_SIZE:
        raise Stuck
    memo = ("limit", tree, key)
    if memo not in goal.region.memory:
        goal.region.memory[memo] = None
        with suppress(Unsure):
            goal.region.memory[memo] = with_enough_terms(key, far_out(key, goal.region), limit)
    if (value := goal.region.memory[memo]) is None:
        raise Stuck
    premises = () if value is ZERO else (goal.need(value, False),)
    return Lemma(prose("the limit is {}", value.tree), premises)


def _from_limit(goal: Goal, key: str, side: int) -> Lemma:
    """Towards infinity, or towards an open end where the form is not defined."""
    own = [end for end in goal.region.ends_of(key, side) if end.form.rational is not None]
    if own:
        tree = Approach(key, own[0].form.tree, -side).growing(goal.form.tree)
        place = repr(own[0].form)
    else:
        tree = at(goal.form, key, variable(key) * side, far_out(key, goal.region)).tree
        place = "oo" if side > 0 else "-oo"
    slope, inside = _slope(goal, key, [*own, *goal.region.ends_of(key, -side)])
    goal.expect(slope * -side, goal.strict, inside)
    lemmas = limit_lemma(goal, tree, key), goal.need(slope * -side, None, inside)
    reason = prose("{}, so let ${}$ tend to ${}$", _by_its_slope(key, side), key, place)
    return goal.by(reason, *lemmas)


def by_isolating(goal: Goal) -> Attempts:
    """Divide by the coefficient of a logarithm or the like, so that a derivative removes it."""
    form, seen = goal.form.expanded, set()
    for atom in form.atoms:
        if is_removed_by_derivative(atom.op) and (split := linear_in(form, atom)):
            divisor = factored(split[0], goal.region.ranges)
            divisor = divisor * (1 / divisor.as_product[0]) if divisor.terms else ONE
            if divisor.names & atom.tree.names and divisor not in seen:
                seen.add(divisor)
                yield partial(_divide, goal, form, divisor)


def _divide(goal: Goal, form: Form, divisor: Form) -> Lemma:
    region = goal.region
    if not (sign := region.sign(divisor, True)):
        raise Unsure(None)
    reciprocal, parts = inverse(divisor * sign, region), []
    for atom in form.atoms:
        if is_removed_by_derivative(atom.op) and (split := linear_in(form, atom)):
            slope, form = split
            parts.append(factored(slope, region.ranges) * reciprocal * atom.form)
    quotient = total([*parts, *(part * reciprocal for part in form.parts)])
    return goal.by(prose("divide by ${}$", divisor * sign), goal.need(quotient))
