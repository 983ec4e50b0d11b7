"""Exact forms. Every choice (a floor, a maximum, a branch) is made by certified arithmetic first,
since sympy would make it from floating-point estimates."""

from collections.abc import Mapping
from functools import cache

import sympy
from flint import fmpq

from boundcalc.catalogue.records import Symbol
from boundcalc.catalogue.to_sympy import MAX_EXACT_BITS, TooLargeError, to_sympy
from boundcalc.catalogue.tree import TRUTH_OPS, Node, call, joined, number, subtrees
from boundcalc.errors import InputError
from boundcalc.numeric.balls import fraction, is_finite
from boundcalc.numeric.certify import decide, refine, subtree_values
from boundcalc.numeric.rounding import binary_exponent
from boundcalc.precision import working_precision

MAX_READABLE_LENGTH = 600


def _branch_taken(node: Node) -> Node:
    kept: list[Node] = []
    for test, value in zip(node.args[::2], node.args[1::2], strict=False):
        if test.names:
            kept += [test, value]
        elif decide(test, {}):
            return joined("cases", [*kept, value])
    return joined("cases", [*kept, node.args[-1]])


def _chosen(node: Node) -> Node:
    """What a constant minimum, maximum or absolute value comes to."""
    if node.op == "abs":
        inner = node.args[0]
        return inner if decide(call("ge", inner, number(0)), {}) else call("neg", inner)
    best, *others = node.args
    for other in others:
        if decide(call("lt" if node.op == "min" else "gt", other, best), {}):
            best = other
    return best


def folded(tree: Node) -> Node:
    """The tree with its rational parts worked out, and its constant choices made."""

    @cache
    def fold(node: Node) -> Node:
        if node.op == "cases" and (taken := _branch_taken(node)) is not node:
            return fold(taken)
        if node.names or not node.args or node.op in TRUTH_OPS:
            return node.with_args([fold(arg) for arg in node.args])
        if node not in known:
            with working_precision(256):
                known.update(subtree_values(node, {}))
        value = known[node]
        if not is_finite(value):
            value = refine(node, {}, 64, is_finite)
        if node.op in ("floor", "ceil"):
            if not abs(refine(node, {}, 64, is_finite)) < 2**MAX_EXACT_BITS:
                raise TooLargeError("an integer is too large for an exact form")
            value = refine(node, {}, 64, lambda whole: type(whole) is fmpq)
        if type(value) is fmpq:
            return number(fraction(value))
        if node is not tree and is_finite(value) and abs(binary_exponent(value)) > MAX_EXACT_BITS:
            # sympy estimates such numbers to find their signs, with as many bits as they have.
            raise TooLargeError("a term is too large or too small for an exact form")
        if node.op in ("min", "max", "abs"):
            return fold(_chosen(node))
        return node.with_args([fold(arg) for arg in node.args])

    known: dict[Node, object] = {}
    return fold(tree)


def exact_form(tree: Node, symbols: Mapping[str, Symbol]) -> sympy.Expr:
    """The sympy form of a tree whose parameters have been set. Raises `TooLargeError`."""
    expr = to_sympy(folded(tree), symbols)
    if expr.has(sympy.zoo, sympy.nan, sympy.I):
        raise InputError("the expression is undefined or not real at these parameters")
    return expr


def readable_form(tree: Node, symbols: Mapping[str, Symbol]) -> sympy.Expr | None:
    """The exact form, or None where it is too long to read or would only restate a series."""
    if not tree.names and any(node.op == "oo" for node in subtrees(tree)):
        return None
    try:
        expr = exact_form(tree, symbols)
    except TooLargeError:
        return None
    if any(max(abs(r.p), r.q) > 10**MAX_READABLE_LENGTH for r in expr.atoms(sympy.Rational)):
        return None
    return expr if len(str(expr)) <= MAX_READABLE_LENGTH else None
