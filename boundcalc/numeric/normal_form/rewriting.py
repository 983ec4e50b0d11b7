"""From a tree to its normal form, proving on the way that it is defined on the whole region."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from flint import arb

from boundcalc.language.functions import FUNCTIONS, ends, function
from boundcalc.language.grammar import parse
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, difference, infinite_sign, name, substitute
from boundcalc.numeric.balls import OPERATIONS, exact
from boundcalc.numeric.intervals import direction_on_domain
from boundcalc.numeric.normal_form import powers
from boundcalc.numeric.normal_form.forms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Form,
    constant,
    total,
    variable,
)
from boundcalc.numeric.normal_form.polynomials import factored, without_cosine_squares
from boundcalc.numeric.normal_form.region import End, Region, Unsure
from boundcalc.numeric.normal_form.trees import instance, plain

MAX_WRITTEN_TERMS = 100  # a sum with no more terms than this is written out

# These have no atoms of their own, and are defined wherever their identities are.
_WRITTEN_OUT = frozenset({"factorial", "beta", "cot"})
_PYTHAGOREAN = frozenset({("cos", "asin"), ("sin", "acos")})


def form_of(tree: Node, region: Region) -> Form:
    """The normal form. Raises `Unsure` unless the tree is proved to be defined throughout."""
    if tree not in region.memory:
        try:
            opaque = tree in region.opaque
            region.memory[tree] = Atom("opaque", value=tree).form if opaque else _form(tree, region)
        except Unsure as unsure:
            raise Unsure(unsure.test, unsure.node or tree) from None
    return region.memory[tree]


def applied(template: str, x: Form, region: Region) -> Form:
    """One of our own formulas in x, at a form."""
    return form_of(instance(template, x.tree), region)


def at(form: Form, key: str, value: Form, region: Region) -> Form:
    """The form with a symbol replaced."""
    return form_of(substitute(form.tree, {key: value.tree}), region)


def is_zero(form: Form, region: Region) -> bool:
    return form.expanded is ZERO or factored(without_cosine_squares(form), region.ranges) is ZERO


def _form(node: Node, region: Region) -> Form:
    match node.op:
        case "number":
            return constant(node.value)
        case "name":
            low, high = region.symbols[node.value].lower, region.symbols[node.value].upper
            return constant(low) if low is not None and low == high else variable(node.value)
        case "pi" | "e":
            return Atom(node.op).form
        case "cases":
            return form_of(_branch(node, region), region)
        case "sum":
            return _sum(node, region)
    if node.binds:
        raise Unsure(None)
    if node.op in _WRITTEN_OUT:
        return form_of(instance(function(node.op).identity, *node.args), region)
    return operation(node.op, [form_of(arg, region) for arg in node.args], region)


def operation(op: str, args: list[Form], region: Region) -> Form:
    """One operation or function, at forms. Raises `Unsure` as `form_of` does."""
    x, last = args[0], args[-1]
    match op:
        case "add":
            return total(args)
        case "neg":
            return -x
        case "mul":
            return math.prod(args, start=ONE)
        case "div":
            return x * powers.inverse(last, region)
        case "pow" | "sqrt":
            return powers.power(x, last if op == "pow" else HALF, region)
        case "exp":
            return powers.exponential(x)
        case "log":
            return powers.logarithm(x, region)
        case "gamma":
            return powers.gamma(x, region)
        case "loggamma":
            region.require(x, True)  # Gamma is positive at some negative numbers too.
            return applied(function(op).identity, x, region)
        case "binomial":
            return powers.binomial(x, last, region)
        case "abs":
            return x * sign if (sign := region.sign(x)) else Atom(op, (x,)).form
        case "min" | "max":
            return _extreme(op, args, region)
        case "floor" | "ceil":
            return _rounded(op, x.expanded, region)
        case "zeta":
            region.require(x - 1, True)
            region.require(last, True)
            return Atom(op, tuple(args)).form
    if op not in FUNCTIONS or op in _WRITTEN_OUT or len(args) > 1:
        raise Unsure(None)
    return _function(op, x, region)


def _function(op: str, x: Form, region: Region) -> Form:
    """By the table of functions. The argument of such an atom lies in the function's `domain`."""
    record = function(op)
    if len(x.atoms) == 1 and (inner := x.atoms[0]).form is x and len(inner.args) == 1:
        if _undoes(op, inner.op):
            return inner.args[0]
        if (op, inner.op) in _PYTHAGOREAN:
            return applied("sqrt(1 - x^2)", inner.args[0], region)
    domain = ends(record.domain)
    if domain.high:
        region.require(applied(f"{domain.high} - x", x, region), domain.high_open)
    if domain.low:
        region.require(applied(f"x - ({domain.low})", x, region), domain.low_open)
    if x is ZERO and (value := arb(OPERATIONS[op](exact(0)))).is_integer():
        return constant(int(value.unique_fmpz()))
    if not x.names and repr(x) in record.values:
        return form_of(parse(record.values[repr(x)]), region)
    if record.parity and x.as_product[0] < 0:
        return _function(op, -x, region) * record.parity
    return Atom(op, (x,)).form


def _undoes(op: str, inner: str) -> bool:
    return inner in FUNCTIONS and function(inner).inverse == op and bool(direction_on_domain(inner))


def _extreme(op: str, args: list[Form], region: Region) -> Form:
    best, *others = args
    for other in others:
        if sign := region.sign(best - other):
            best = best if (sign > 0) == (op == "max") else other
        else:
            best = Atom(op, (best, other)).form
    return best


def _rounded(op: str, x: Form, region: Region) -> Form:
    """Whole terms come outside, and what is left may have only one possible value."""
    if x.rational is not None:
        return constant(getattr(math, op)(x.rational))
    whole = total(part for part in x.parts if region.is_integer(part))
    if whole is x:
        return x
    rounded = Atom(op, (x - whole,)).form
    span = region.ranges(rounded)
    if span.low == span.high and abs(span.low) < 2**100:
        rounded = constant(int(span.low.unique_fmpz()))
    return whole + rounded


def truth(test: Node, region: Region) -> bool | None:
    """True or False if that is proved throughout the region."""
    test = plain(test)
    if test.op in ("and", "or"):
        truths = [truth(arg, region) for arg in test.args]
        decisive = test.op == "or"
        return decisive if decisive in truths else None if None in truths else not decisive
    gap = form_of(difference(*test.args), region)
    if test.op in ("eq", "ne"):
        if region.nonzero & {gap, -gap} or region.sign(gap, True):
            return test.op == "ne"
        return test.op == "eq" if region.shows(gap) and region.shows(-gap) else None
    gap, strictly = -gap if test.op in ("lt", "le") else gap, test.op in ("lt", "gt")
    if region.shows(gap, strictly):
        return True
    return False if region.shows(-gap, not strictly) else None


def known_truth(test: Node, region: Region) -> bool | None:
    """As `truth`, but None too where the test is not proved to be defined."""
    with suppress(Unsure):
        return truth(test, region)
    return None


def _branch(node: Node, region: Region) -> Node:
    for test, value in zip(node.args[::2], node.args[1::2], strict=False):
        if (taken := truth(test, region)) is None:
            raise Unsure(_open_comparison(test, region))
        if taken:
            return value
    return node.args[-1]


def _open_comparison(test: Node, region: Region) -> Node:
    if test.op not in ("and", "or", "not"):
        return test
    return _open_comparison(next(a for a in test.args if truth(a, region) is None), region)


def whole_limits(node: Node, region: Region) -> list[Form]:
    """Those limits of a sum that are finite. Raises `Unsure` unless they are whole throughout."""
    limits = [form_of(limit, region).expanded for limit in node.args[1:] if limit.op != "oo"]
    if not all(map(region.is_integer, limits)):
        raise Unsure(None)
    return limits


def over_index(node: Node, region: Region) -> tuple[Node, str, Region]:
    """A binder's body in a new symbol, that symbol, and the region with it between the limits.

    An integral's ends must be in order, and are left out.
    """
    if node.binds_integer:
        return between_limits(node, whole_limits(node, region), region)
    first, last = (None if infinite_sign(end) else form_of(end, region) for end in node.outer_args)
    if infinite_sign(node.args[1]) > 0 or infinite_sign(node.args[2]) < 0:
        raise Unsure(None)
    if first and last:
        region.require(last - first)
    return between_limits(node, [first, last], region)


def between_limits(
    node: Node, limits: Sequence[Form | None], region: Region
) -> tuple[Node, str, Region]:
    """As `over_index`, for the points of the region at which these limits are whole."""
    fresh, is_whole = f"{node.value}'{node.depth}", node.binds_integer
    inside = replace(region, symbols={**region.symbols, fresh: Symbol(fresh, integer=is_whole)})
    for side, limit in zip((-1, 1), limits, strict=False):
        inside = inside.within(End(fresh, side, limit, not is_whole)) if limit else inside
    return substitute(node.args[0], {node.value: name(fresh)}), fresh, inside


def _sum(node: Node, region: Region) -> Form:
    """A short sum is written out. Another is an atom, plus any terms past a standard end."""
    term, index = node.args[0], node.value
    if node.args[2].op == "oo":
        raise Unsure(None)
    first, last = whole_limits(node, region)

    def terms(start: Form, count: int) -> Form:
        places = ({index: (start + k).tree} for k in range(count))
        return total(form_of(substitute(term, place), region) for place in places)

    count, extra = (last - first + 1).integer, int(last.offset)
    if count is not None and count <= MAX_WRITTEN_TERMS:
        return terms(first, count)
    if count is None and 0 < extra <= powers.MAX_SHIFT and region.shows(last - extra - first + 1):
        shorter = node.with_args([term, first.tree, (last - extra).tree])
        return form_of(shorter, region) + terms(last - extra + 1, extra)
    try:
        form_of(*over_index(node, region)[::2])
    except Unsure:
        raise Unsure(None) from None
    return Atom("opaque", value=node.with_args([term, first.tree, last.tree])).form
