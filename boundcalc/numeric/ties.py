"""Exact algebra for what no precision settles: floor(log(8)/log(2)), or a condition's very edge.

A ball suggests an equality, and sympy must prove it. A failed proof changes nothing.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from flint import arb, fmpq

from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import COMPARISONS, Node, call, difference, number, rewrite, subtrees
from boundcalc.errors import BoundcalcError, InputError, excerpt
from boundcalc.numeric.balls import Value, exact, is_finite
from boundcalc.numeric.certify import Numbers, with_numbers
from boundcalc.numeric.diagnosis import origin
from boundcalc.numeric.rounding import round_ball
from boundcalc.precision import working_precision
from boundcalc.timelimit import run_limited

_PROOF_SECONDS = 3.0
_MAX_TRIES = 4
_MAX_DECIMAL_EXPONENT = 3000


def _simplifies_to_zero(expr: Any) -> bool:
    import sympy

    expanded = sympy.expand(sympy.expand_log(expr, factor=True), func=True)
    if expanded == 0 or sympy.simplify(expanded) == 0:
        return True
    try:
        return sympy.minimal_polynomial(expr).is_Symbol
    except (sympy.polys.polyerrors.BasePolynomialError, NotImplementedError):
        return False


@lru_cache(maxsize=1024)
def proves_equal(left: Node, right: Node) -> bool:
    """Whether sympy can show two trees with no names in them to be equal."""
    from boundcalc.numeric.exact import exact_form

    try:
        expr = exact_form(difference(left, right), {})
        if expr.is_Rational:
            return expr == 0
        return run_limited(_simplifies_to_zero, expr, seconds=_PROOF_SECONDS)
    except (BoundcalcError, ArithmeticError, RecursionError, ValueError):  # sympy gave up
        return False


def _integer_in(value: Any) -> Node | None:
    """The integer that a very narrow ball holds, as a tree."""
    if type(value) is not arb or not value.is_finite() or not value.rad() < arb(2) ** -256:
        return None
    if not abs(value) < arb(2) ** 12_000:
        return None
    # Not `unique_fmpz` on the ball itself: that writes its ends out, however many bits they have.
    with working_precision(12_064):
        whole = (value.mid() + 0.5).mid().floor()
    return number(int(whole.unique_fmpz())) if value.contains(whole) else None


def _suggested(tree: Node, values: Mapping[Node, Any]) -> Iterator[tuple[Node, Node]]:
    """Equalities that the balls suggest and that would matter, innermost first."""
    unsettled: set[Node] = set()  # algebra has no exact form for these, nor for what holds them
    for node in subtrees(tree):
        if node not in values or node.op == "oo":
            continue
        value = values[node]
        if not unsettled.isdisjoint(node.args):
            unsettled.add(node)
            if node.op != "cases" or not is_finite(value):
                continue
            unsettled.remove(node)
        whole = node.op in ("floor", "ceil")
        if value is None or (type(value) is arb and (whole or not value.is_finite())):
            unsettled.add(node)
        if node.op in COMPARISONS:
            if value is None and all(is_finite(values[arg]) for arg in node.args):
                yield node.args[1], node.args[0]
        elif type(value) is arb:
            if node not in unsettled and not value.is_exact() and value.contains(0):
                yield node, number(0)
            if node in unsettled:
                for arg in node.args:
                    if (integer := _integer_in(values.get(arg))) is not None:
                        yield arg, integer


def break_tie(tree: Node, numbers: Numbers, values: Mapping[Node, Any]) -> Node | None:
    """The tree with one subtree replaced by its proved equal, or None if none was found."""
    if (culprit := origin(tree, values)) is not None and culprit.op in ("tan", "cot"):
        # A pole at a multiple of pi/2 is no integer that a ball could suggest.
        zero = call("cos" if culprit.op == "tan" else "sin", *culprit.args)
        if proves_equal(with_numbers(zero, numbers), number(0)):
            raise InputError(f"{excerpt(to_text(culprit))} is undefined")
    suggestions = (pair for pair in _suggested(tree, values) if pair[0] is not pair[1])
    for _, (old, new) in zip(range(_MAX_TRIES), suggestions, strict=False):
        if old in subtrees(new):
            old, new = new, old
        if proves_equal(with_numbers(old, numbers), with_numbers(new, numbers)):
            return _swapped(tree, old, new)
    return None


def _swapped(tree: Node, old: Node, new: Node) -> Node:
    return rewrite(tree, lambda node: new if node is old else node)


def as_decimal(tree: Node, numbers: Numbers, ball: Value, digits: int) -> fmpq | None:
    """The short decimal in a narrow ball, if the tree provably equals it."""
    candidate = round_ball(ball, digits, "nearest")[0]
    if abs(candidate.exponent + digits) > _MAX_DECIMAL_EXPONENT:
        return None
    value = candidate.fraction()
    return exact(value) if proves_equal(with_numbers(tree, numbers), number(value)) else None
