"""Cases: the branches of a maximum, two sides of a turning point, head and tail."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from boundcalc.errors import BoundcalcError
from boundcalc.language.prose import Prose, prose
from boundcalc.language.tree import Node, subtrees
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Form, constant, linear_in, variable
from boundcalc.numeric.normal_form.hypotheses import solved, with_fact
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.region import End, Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import at, form_of, is_zero
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma

_TAIL_STARTS = (1, 4, 30, 1000, 10**6)


def _case(goal: Goal, case: Node | Prose, region: Region) -> Lemma:
    if region.is_plainly_empty:
        return Lemma(prose("{} cannot occur", case))
    proof = goal.need(form_of(goal.form.tree, region), None, region)
    return Lemma(prose("where {}", case), (proof,))


def _either(goal: Goal, first: Fact) -> Lemma:
    """The case of a fact, and the case of its opposite."""
    facts = first, Fact(-first.form, not first.strict)
    cases = (_case(goal, fact.tree, with_fact(goal.region, fact)) for fact in facts)
    return goal.by("by cases", *cases)


def by_absolute_values(goal: Goal) -> Attempts:
    """a - c |u| >= 0 if both a - c u and a + c u are, since |u| is one of u and -u."""
    for atom in goal.form.atoms:
        split = linear_in(goal.form, atom) if atom.op == "abs" else None
        if split and goal.region.ranges(split[0]).high <= 0:
            yield partial(_either_sign, goal, split[0] * atom.args[0], split[1])
            return


def _either_sign(goal: Goal, term: Form, rest: Form) -> Lemma:
    lemmas = goal.need(rest + term), goal.need(rest - term)
    return goal.by("for either sign of the absolute value", *lemmas)


def by_zero_base(goal: Goal) -> Attempts:
    """Take the value 0 of a symbolic power's base by itself, so that it has a logarithm."""
    bases = [atom for monomial in goal.form.terms for atom, p in monomial if p.names]
    for atom in sorted(bases, key=lambda atom: atom.tree.size):
        span = goal.region.ranges(atom.form)
        if (
            len(atom.tree.names) == 1
            and span.low == 0
            and not span.low_open
            and not goal.region.shows(atom.form, True)
        ):
            yield partial(_either, goal, Fact(atom.form, True))
            return


def by_branches(goal: Goal) -> Attempts:
    for node in subtrees(goal.form.tree):
        if node.op in ("abs", "min", "max") and node.names <= goal.region.symbols.keys():
            yield partial(_branches, goal, node.args)
            return


def _branches(goal: Goal, args: tuple[Node, ...]) -> Lemma:
    a, b = [*(form_of(arg, goal.region) for arg in args), ZERO][:2]
    return _either(goal, Fact(a - b))


def _turning_points(goal: Goal, key: str) -> Iterator[Form]:
    region = goal.region
    yield from (ZERO, ONE)
    for other in sorted(goal.form.names) if len(goal.form.names) == 2 else ():
        with suppress(Unsure, BoundcalcError):
            if other > key and is_zero(at(goal.form, key, variable(other), region), region):
                yield variable(other)
    with suppress(Unsure):
        slope = factored(form_of(derivative(goal.form.tree, key), region), region.ranges)
        for atom in slope.atoms:
            if atom.op == "group" and (end := solved(Fact(atom.form), key, region)):
                yield end.form


def by_turning_points(goal: Goal) -> Attempts:
    """Split a symbol's range at 0, at 1, where the sides agree, or at a root of the derivative."""
    region = goal.region
    for key in sorted(goal.form.names):
        if not region.symbols[key].integer:
            for point in dict.fromkeys(_turning_points(goal, key)):
                gap = variable(key) - point
                if not any(goal.is_plausible(Fact(side), region) for side in (gap, -gap)):
                    yield partial(_both_sides, goal, End(key, -1, point))


def _both_sides(goal: Goal, end: End) -> Lemma:
    ends = end, end._replace(side=1)
    cases = (_case(goal, e.fact.tree, goal.region.within(e)) for e in ends)
    return goal.by("by cases", *cases)


def by_tail(goal: Goal) -> Attempts:
    """Prove it from some point on, and then on the bounded part that is left."""
    alone = len(goal.form.names) == 1
    for key in sorted(goal.form.names):
        symbol = goal.region.symbols[key]
        if symbol.integer or alone:
            for side, near, far in (
                (1, symbol.lower, symbol.upper),
                (-1, symbol.upper, symbol.lower),
            ):
                if far is None and ("tail", key, side) not in goal.region.memory:
                    for distance in _TAIL_STARTS if alone else _TAIL_STARTS[:2]:
                        start = Fraction((near or 0) // 1 + side * distance)
                        yield partial(_tail_and_head, goal, End(key, -side, constant(start)))


def _tail_and_head(goal: Goal, start: End) -> Lemma:
    tail = goal.region.within(start)
    tail.memory["tail", start.key, -start.side] = True  # a tail is not split again
    is_integer = tail.symbols[start.key].integer
    before = start._replace(side=-start.side, form=start.form + start.side * is_integer)
    far = _case(goal, start.fact.tree, tail)
    return goal.by("by cases", _case(goal, before.fact.tree, goal.region.within(before)), far)
