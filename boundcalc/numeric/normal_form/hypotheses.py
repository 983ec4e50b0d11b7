"""Narrowing a region by a hypothesis. One that cannot be used is left out, which is safe."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from boundcalc.language.tree import COMPARISONS, Node, call, difference, number, subtrees
from boundcalc.numeric.normal_form.forms import Form, linear_in, product, total, variable
from boundcalc.numeric.normal_form.powers import exponential, inverse, power
from boundcalc.numeric.normal_form.region import End, Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, truth
from boundcalc.numeric.normal_form.trees import plain, positive_form

_DEFINED_IF = {"log": "gt", "sqrt": "ge", "div": "ne"}


def as_fact(op: str, gap: Form) -> Fact:
    """The inequality `gap op 0`."""
    return Fact(-gap if op in ("lt", "le") else gap, op in ("lt", "gt"))


def fact_of(test: Node, region: Region) -> Fact:
    return as_fact(test.op, form_of(difference(*test.args), region))


def given(region: Region, tests: Iterable[Node]) -> Region:
    """The part of the region where the tests hold, or a superset of it."""
    pending = sorted(tests, key=lambda test: (len(test.names), test.size))
    # One hypothesis may be what makes another defined, so those that fail get a second turn.
    for turn in range(3):
        if turn == 2:  # A hypothesis that holds is defined.
            pending[:0] = [need for test in pending for need in _needs(plain(test))]
        waiting, pending = pending, []
        for test in waiting:
            try:
                region = _given(region, plain(test))
            except Unsure:
                pending.append(test)
    return region


def _needs(test: Node) -> Iterator[Node]:
    nodes = subtrees(test) if test.op in COMPARISONS else []
    if not any(node.binds or node.op == "cases" for node in nodes):
        for node in nodes:
            if node.op in _DEFINED_IF and node.args[-1].names:
                yield call(_DEFINED_IF[node.op], node.args[-1], number(0))


def as_alternatives(test: Node) -> Node | None:
    """A hypothesis as an `or` that follows from it, if it is of more use case by case."""
    test = plain(test)
    if test.op in ("lt", "le", "ge", "gt"):
        small, large = test.args if test.op in ("lt", "le") else test.args[::-1]
        if large.op == "abs":
            op, (x,) = "gt" if test.op in ("lt", "gt") else "ge", large.args
            return call("or", call(op, x, small), call(op, call("neg", x), small))
    return positive_form(test) if test.op == "ne" else test if test.op == "or" else None


def _given(region: Region, test: Node) -> Region:
    if test.op == "and":
        return given(region, test.args)
    if test.op == "or":
        possible = [arg for arg in test.args if truth(arg, region) is not False]
        if len(possible) > 1:
            raise Unsure(test)
        return _given(region, (possible or test.args)[0])
    gap = form_of(difference(*test.args), region)
    if test.op == "eq":
        return with_fact(with_fact(region, Fact(gap)), Fact(-gap))
    if test.op != "ne":
        return with_fact(region, as_fact(test.op, gap))
    if sign := region.sign(gap):
        return with_fact(region, Fact(gap * sign, True))
    factors = [atom.form for atom, p in gap.as_product[1] if (p.rational or 0) > 0]
    return replace(region, nonzero=region.nonzero | {gap, *factors})


def with_fact(region: Region, fact: Fact) -> Region:
    """The region with one more fact, solved for each symbol where that can be done."""
    if fact in region.facts:
        return region
    if (memo := ("with", fact)) not in region.memory:
        region.memory[memo] = reduce(with_fact, _consequences(fact), _with_fact(region, fact))
    return region.memory[memo]


def _consequences(fact: Fact) -> Iterator[Fact]:
    """A bound on an absolute value, a rounding or a lone logarithm, passed to its argument."""
    for atom in fact.form.atoms:
        split = linear_in(fact.form, atom) if atom.tree.names else None
        if split and (slope := split[0].rational):
            rest, x = split[1], atom.args[0] if atom.args else atom.form
            if (atom.op, slope < 0) in (("abs", True), ("ceil", True), ("floor", False)):
                yield Fact(rest + x * slope, fact.strict)
            if atom.op == "abs" and slope < 0:
                yield Fact(rest - x * slope, fact.strict)
            if (
                atom.op == "log"
                and not any(a.op in ("log", "loggamma") for a in rest.atoms)
                and not rest.names & x.names
            ):
                yield Fact((x - exponential(rest * (-1 / slope))) * slope, fact.strict)


def _with_fact(region: Region, fact: Fact) -> Region:
    if region.ranges(fact.form).is_above_zero(fact.strict) and len(fact.form.names) < 2:
        return region
    if fact.strict and region.is_integer(fact.form):
        fact = Fact(fact.form - 1)
    ends = [end for key in sorted(fact.form.names) if (end := solved(fact, key, region))]
    if len(ends) == len(fact.form.names) == 1 and ends[0].form.rational is not None:
        return region.within(ends[0])
    symbolic = [end for end in ends if end.form.rational is None]
    narrower = replace(region, facts=(*region.facts, fact), ends=(*region.ends, *symbolic))
    for end in ends:
        if end not in symbolic:
            narrower = narrower.within(end)
        elif region.symbols[end.key].integer:
            narrower = _rounded_in(narrower, end)
    return narrower


def _rounded_in(region: Region, end: End) -> Region:
    """An integer's own range, brought in to the furthest that an end can be."""
    furthest = region.ranges(end.form * end.side).high
    if not abs(furthest) < 2**100:
        return region
    whole = int(furthest.floor().unique_fmpz()) * end.side
    return region.within(End(end.key, end.side, product(whole, [])))


def solved(fact: Fact, key: str, region: Region) -> End | None:
    """The fact as an equivalent bound on one symbol v, if it reads a*v^p + b >= 0."""
    for form in (fact.form, fact.form.expanded):
        with suppress(Unsure):
            if end := _solved(form, key, region):
                return end._replace(strict=fact.strict)
    return None


def _solved(form: Form, key: str, region: Region) -> End | None:
    atom = variable(key).atoms[0]
    rest = total(part for part in form.parts if key not in part.names)
    exponents = {dict(monomial).get(atom) for monomial in (form - rest).terms}
    if len(exponents) != 1 or (exponent := exponents.pop()) is None or key in exponent.names:
        return None
    slope = total(product(c, [*m, (atom, -exponent)]) for m, c in (form - rest).terms.items())
    if key in slope.names or not (sign := region.sign(slope, True)):
        return None
    value = -rest * inverse(slope, region)
    if exponent.integer == 1:
        return End(key, -sign, value)
    direction = region.sign(exponent, True)
    if not (direction and region.shows(atom.form, direction < 0)):
        return None
    if not region.ranges(value).is_above_zero():
        return None
    return End(key, -sign * direction, power(value, inverse(exponent, region), region))
