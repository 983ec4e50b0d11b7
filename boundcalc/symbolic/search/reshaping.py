"""Rewriting a tree into the form that is best for enclosing it over a range."""

import math
from collections.abc import Container, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq_poly

from boundcalc.language.functions import FUNCTIONS, function
from boundcalc.language.grammar import parse_test
from boundcalc.language.like_terms import cancelled_difference
from boundcalc.language.signs import is_whole
from boundcalc.language.tree import (
    Node,
    as_fraction,
    call,
    joined,
    number,
    ordered_sides,
    rewrite,
    substitute,
    subtrees,
)
from boundcalc.language.tree import name as variable
from boundcalc.numeric.balls import exact, fraction
from boundcalc.numeric.normal_form.region import narrowed
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.search.line import NumberLine

_MAX_WRITTEN_TERMS = 50
_MAX_DEGREE = 200
_MAX_RESIDUES = 4


def without_idle_rounding(tree: Node, integers: Container[str]) -> Node:
    """floor(x) as x where x is an integer. No enclosure could show the two to be equal."""

    def rule(node: Node) -> Node:
        idle = node.op in ("floor", "ceil") and is_whole(node.args[0], integers)
        return node.args[0] if idle else node

    return rewrite(tree, rule)


def _written_out(node: Node) -> Node:
    term, *limits = node.args
    first, last = map(as_fraction, limits)
    if first is None or last is None or (first.denominator, last.denominator) != (1, 1):
        return node
    indices = range(int(first), int(last) + 1)
    if not 0 < last - first + 1 <= _MAX_WRITTEN_TERMS or len(indices) * term.size > 2000:
        return node
    return joined("add", [substitute(term, {node.value: number(i)}) for i in indices])


def _polynomial(node: Node, name: str) -> fmpq_poly | None:
    """A tree as a polynomial with rational coefficients, if it is one of a modest degree."""
    if (value := as_fraction(node)) is not None:
        return fmpq_poly([exact(value)])
    if node.op == "name":
        return fmpq_poly([0, 1]) if node.value == name else None
    if node.op not in ("add", "neg", "mul", "div", "pow", "choose"):
        return None
    args = [part for arg in node.args if (part := _polynomial(arg, name)) is not None]
    if len(args) < len(node.args):
        return None
    if node.op in ("add", "neg", "mul"):
        found: Any = (
            sum(args) if node.op == "add" else -args[0] if node.op == "neg" else math.prod(args)
        )
    else:
        x, y = args[::-1] if node.op == "choose" and args[1].degree() > 0 else args
        k = y[0]
        if y.degree() > 0 or (node.op == "div" and not k):
            return None
        if node.op == "div":
            return x / k
        if k.q != 1 or not 0 <= k * max(x.degree(), 1) <= _MAX_DEGREE:
            return None
        factors = [x if node.op == "pow" else (x + i) / i for i in range(1, int(k.p) + 1)]
        found = math.prod(factors, start=fmpq_poly([1]))
    return found if found.degree() <= _MAX_DEGREE else None


@lru_cache(maxsize=256)
def rational_poles(tree: Node, name: str) -> frozenset[Fraction]:
    """The rational zeros of the polynomials that a tree divides by, or takes the logarithm of."""
    suspects = [
        node.args[node.op == "div"]
        for node in subtrees(tree)
        if node.op in ("div", "log") or (node.op == "pow" and (as_fraction(node.args[1]) or 0) < 0)
    ]
    parts = (_polynomial(part, name) for part in subtrees(*suspects) if part.names)
    roots = (root for part in parts if part and part.degree() > 0 for root, _ in part.roots())
    return frozenset(Fraction(fraction(root)) for root in roots)


def defined_if(tree: Node, key: str, everywhere: bool) -> Iterator[Node]:
    """What the unknown must meet for a tree to be defined; with `everywhere`, in every branch."""
    if key not in tree.names or tree.binds or (tree.op in ("cases", "or") and not everywhere):
        return
    record, tests = FUNCTIONS.get(tree.op), list[Node]()
    exponent = as_fraction(tree.args[1]) if tree.op == "pow" else None
    if record and len(tree.args) == 1 and record.where_defined:
        test = substitute(parse_test(record.where_defined), {"x": tree.args[0]})
        tests += test.args if test.op == "and" else [test]
    if exponent is not None and exponent.denominator != 1:
        tests.append(call("ge" if exponent > 0 else "gt", tree.args[0], number(0)))
    elif tree.op == "div" or (exponent or 0) < 0:
        tests.append(call("ne", tree.args[tree.op == "div"], number(0)))
    for arg in tree.args:
        yield from defined_if(arg, key, everywhere)
    yield from (test for test in tests if key in test.names)


def on_its_domain(line: NumberLine, tree: Node) -> NumberLine:
    """Without the ends where a root or a logarithm, of a x + b or of its inverse, has no value."""
    found = line
    for test in defined_if(tree, line.name, everywhere=False):
        gap = cancelled_difference(*ordered_sides(test)[::-1] or (number(0), number(0)))
        is_inverse = gap.op == "div" and (as_fraction(gap.args[0]) or 0) > 0
        part = _polynomial(gap.args[1] if is_inverse else gap, line.name)
        if part is not None and part.degree() == 1:
            side, is_open = -1 if part[1] > 0 else 1, is_inverse or test.op in ("lt", "gt")
            found = narrowed(found, side, fraction(-part[0] / part[1]), is_open)
    low, high = found.lower, found.upper
    return found if low is None or high is None or low < high else line


def _cancelled_polynomial(node: Node, name: str) -> Node:
    """A sum of polynomials written out, if their leading terms cancel."""
    parts = [_polynomial(arg, name) for arg in node.args if arg.names]
    if len(parts) < 2 or (whole := _polynomial(node, name)) is None:
        return node
    if whole.degree() >= max(part.degree() for part in parts if part is not None):
        return node
    terms = [
        call("mul", number(fraction(c)), call("pow", variable(name), number(k)))
        if k
        else number(fraction(c))
        for k, c in enumerate(whole.coeffs())
        if c
    ]
    written = joined("add", terms or [number(0)])
    # binomial(k + m, k) is a polynomial in k only for k >= 0: it is 0 at the negative integers.
    choices = (part.args[0] for part in subtrees(node) if part.op == "choose")
    guards = [call("ge", k, number(0)) for k in choices if k.names]
    return call("cases", joined("and", guards), written, node) if guards else written


@lru_cache(maxsize=256)
def by_residues(tree: Node, name: str) -> tuple[Node, ...]:
    """For an integer x: trees without floor(x/2) and its kin, one for each residue of x.

    At every integer, the tree equals the one for its residue. Each is smooth where the tree jumps.
    """
    linear = {
        node: line
        for node in subtrees(tree)
        if node.op in ("floor", "ceil")
        and (line := _polynomial(node.args[0], name)) is not None
        and line.degree() == 1
        and line[1].q <= _MAX_RESIDUES
    }
    period = math.lcm(*(int(line[1].q) for line in linear.values()))
    if not linear or period > _MAX_RESIDUES:
        return (tree,)

    def for_residue(residue: int) -> Node:
        def rule(node: Node) -> Node:
            if (line := linear.get(node)) is None:
                return node
            offset = getattr(line(residue), node.op)() - line[1] * residue
            slope = call("mul", number(fraction(line[1])), variable(name))
            return call("add", slope, number(fraction(offset)))

        return rewrite(tree, rule)

    return tuple(map(for_residue, range(period)))


@lru_cache(maxsize=256)
def range_form(tree: Node, name: str) -> Node:
    """Factorials as gamma, binomials by their two parts, and short sums written out."""

    def rule(node: Node) -> Node:
        if name not in node.names:
            return node
        if node.op == "factorial":
            return instance(function(node.op).identity, *node.args)
        if node.op == "add":
            return _cancelled_polynomial(node, name)
        if node.op == "binomial":
            return call("choose", node.args[1], cancelled_difference(*node.args))
        return node

    def without_sums(node: Node) -> Node:
        return _written_out(node) if node.op == "sum" and name in node.names else node

    return rewrite(rewrite(tree, without_sums), rule)
