"""Exact forms in sympy. It proposes them, and each is kept only if it is proved to be equal."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

import sympy

from boundcalc.errors import BoundcalcError, InputError
from boundcalc.language.signs import is_evident
from boundcalc.language.symbols import Symbol
from boundcalc.language.to_sympy import MAX_EXACT_BITS, TooLargeError, from_sympy, to_sympy
from boundcalc.language.tree import Node, call, difference, infinite_sign, number, rewrite, subtrees
from boundcalc.numeric.balls import is_finite
from boundcalc.numeric.diagnosis import WHERE_DEFINED
from boundcalc.numeric.digits import binary_exponent
from boundcalc.numeric.enclosures import folded, proves_equal, subtree_values
from boundcalc.numeric.exact_trees import domains, only_restates
from boundcalc.numeric.normal_form.region import Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.numeric.normal_form.trees import instance, with_indices_apart
from boundcalc.runtime.precision import working_precision

MAX_READABLE_LENGTH = 600


def confirmed_sympy(
    tree: Node, symbols: Mapping[str, Symbol], is_wanted: Callable[[sympy.Expr], bool] | None = None
) -> sympy.Expr:
    """The tree in sympy, left unevaluated wherever sympy's evaluation is not proved right.

    Raises `TooLargeError`, also if `is_wanted` says no.
    """

    def is_right(node: Node, expr: sympy.Basic) -> bool:
        try:
            other = from_sympy(expr)
            return proves_equal(node, other, symbols) and _keeps_gaps(node, other, symbols)
        except BoundcalcError:
            return False

    def wanted(expr: sympy.Expr) -> sympy.Expr:
        if is_wanted and not is_wanted(expr):
            raise TooLargeError("the exact form is too long to read")
        return expr

    tree = with_indices_apart(tree, _misleading_indices(tree, symbols))
    tree = rewrite(tree, lambda node: _never_reversed(node, symbols))
    proposal = wanted(to_sympy(tree, symbols))
    return proposal if is_right(tree, proposal) else wanted(to_sympy(tree, symbols, is_right))


def _never_reversed(node: Node, symbols: Mapping[str, Symbol]) -> Node:
    """A sum or product that ends before it starts is empty. sympy would count it backwards."""
    if not node.binds_integer or node.args[2].op == "oo":
        return node
    term, first, last = node.args
    empty, region = instance("x - 1", first), domains(call("add", first, last), symbols)
    with working_precision(128), suppress(Unsure):
        empty = form_of(empty, region).expanded.tree
        if region.shows(form_of(difference(last, empty), region)):
            return node
    return node.with_args([term, first, call("max", last, empty)])


def _keeps_gaps(tree: Node, other: Node, symbols: Mapping[str, Symbol]) -> bool:
    """Whether no name that can leave the tree undefined has lost that power, as in x/x = 1."""
    kept = set().union(*(part.names for part in _partial_parts(other, symbols)))
    try:
        for part in _partial_parts(tree, symbols):
            if not (part.names & tree.names) <= kept:
                with working_precision(128):
                    form_of(part, domains(part, symbols))
    except Unsure:
        return False
    return True


def _partial_parts(tree: Node, symbols: Mapping[str, Symbol]) -> Iterator[Node]:
    """Those that are not plainly defined everywhere."""
    for node in subtrees(tree):
        if node.names and node.op in WHERE_DEFINED:
            doubted = node.args[node.op == "div"]
            last = node.args[-1]
            is_polynomial = node.op == "pow" and last.op == "number" and last.value.denominator == 1
            is_safe = node.op in ("div", "pow", "sqrt", "log") and (
                not doubted.names or is_evident(call("gt", doubted, number(0)), symbols)
            )
            if not (is_polynomial or is_safe):
                yield node


def _misleading_indices(tree: Node, symbols: Mapping[str, Symbol]) -> set[str]:
    """Indices that would pass to sympy as a symbol whose domain they may leave."""
    return {
        node.value
        for node in subtrees(tree)
        if node.binds in symbols
        if not node.binds_integer
        or not (node.args[1].op == "number" and symbols[node.value].admits(node.args[1].value))
    }


def _refuse_extreme_terms(tree: Node) -> None:
    """sympy estimates such numbers to find their signs, with as many bits as they have."""
    known: dict[Node, object] = {}
    with working_precision(256):
        for node in reversed(subtrees(tree)):
            if not (node.op == "number" or infinite_sign(node) or node.names or node in known):
                known |= subtree_values(node, {})
    for node, value in known.items():
        if node is tree and node.op not in ("floor", "ceil"):
            continue
        is_ball = hasattr(value, "mid") and is_finite(value)
        if is_ball and abs(binary_exponent(value)) > MAX_EXACT_BITS:
            raise TooLargeError("a term is too large or too small for an exact form")


def exact_form(
    tree: Node, symbols: Mapping[str, Symbol], is_wanted: Callable[[sympy.Expr], bool] | None = None
) -> sympy.Expr:
    """`confirmed_sympy`, for a tree whose parameters have been set."""
    _refuse_extreme_terms(tree := folded(tree))
    expr = confirmed_sympy(tree, symbols, is_wanted)
    if any(power.args == (0, -1) for power in expr.atoms(sympy.Pow)):
        raise InputError("the expression is undefined at these parameters: it divides by zero")
    return expr


def _is_readable(expr: sympy.Expr) -> bool:
    largest = max((max(abs(r.p), r.q) for r in expr.atoms(sympy.Rational)), default=0)
    return largest <= 10**MAX_READABLE_LENGTH and len(str(expr)) <= MAX_READABLE_LENGTH


def readable_form(tree: Node, symbols: Mapping[str, Symbol]) -> sympy.Expr | None:
    """The exact form, or None where it is too long to read or would only restate a series."""
    try:
        return None if only_restates(tree) else exact_form(tree, symbols, _is_readable)
    except TooLargeError:
        return None
