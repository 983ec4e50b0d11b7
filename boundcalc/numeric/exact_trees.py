"""An exact value as it is printed. It is our own normal form, so it needs no sympy and no check."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal

from boundcalc.errors import InputError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, as_fraction, call, number, rewrite, subtrees
from boundcalc.numeric.enclosures import folded
from boundcalc.numeric.equality.identities import simpler
from boundcalc.numeric.normal_form.presentation import shortened, tidy
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.numeric.normal_form.trees import has_binder
from boundcalc.runtime.precision import working_precision

_LARGEST_SHORTENED = 150  # nodes; a longer formula would not be read anyway


def domains(tree: Node, symbols: Mapping[str, Symbol]) -> Region:
    """The region of the tree's names, in which only their ranges prove a sign."""
    return Region({key: symbols.get(key) or Symbol(key) for key in tree.names}, lambda *_: False)


def only_restates(tree: Node) -> bool:
    """Whether it is a number whose exact form would still be a series or an integral."""
    return not tree.names and any(node.op in ("oo", "integral") for node in subtrees(folded(tree)))


def exact_tree(tree: Node, symbols: Mapping[str, Symbol]) -> Node:
    """A short tree with the same values. A part that may be undefined is never cancelled."""
    tree = folded(tree)
    # Written out, nested sums could have a million terms.
    is_nested = any(node.binds and has_binder(node.args[0]) for node in subtrees(tree))
    if tree.size <= _LARGEST_SHORTENED and not is_nested:
        region = domains(tree, symbols)
        with working_precision(128), suppress(InputError):  # A normal form may be too large.
            tree = shortened(rewrite(tree, lambda node: _known_value(node, region)), region)
            tree = rewrite(tree, lambda node: _in_usual_order(node, region))
    for node in subtrees(tree):
        is_inverse = node.op == "pow" and (as_fraction(node.args[1]) or 0) < 0
        if (is_inverse or node.op == "div") and node.args[node.op == "div"] is number(0):
            raise InputError("the expression is undefined at these parameters: it divides by zero")
    return tree


def _known_value(node: Node, region: Region) -> Node:
    """A function's value in roots and pi, such as pi/4 for atan(1), even if that is longer."""
    if node.op in FUNCTIONS and not node.names:
        with suppress(Unsure):
            rewritten = simpler(node.op, [form_of(arg, region) for arg in node.args]) or node
            value = tidy(form_of(rewritten, region), region)
            if all(part.op == "sqrt" or part.op not in FUNCTIONS for part in subtrees(value)):
                return value
    return node


def _in_usual_order(node: Node, region: Region) -> Node:
    """Numbers before letters in a product, and a number as 2 + 2*sqrt(5)."""
    if node.op == "mul" and not node.names and [a.op for a in node.args] == ["number", "add"]:
        with suppress(Unsure):
            node = tidy(form_of(node, region), region)
    if node.op == "mul":
        return call("mul", *sorted(node.args, key=lambda factor: bool(factor.names)))
    if node.op == "add" and not node.names:
        return call("add", *sorted(node.args, key=lambda term: (as_fraction(term) or 0) <= 0))
    return node


def exact_text(tree: Node) -> str:
    """With whole numbers in full, since 49/3.6e7 looks rounded."""
    return re.sub(r"\b\d(\.\d+)?e\d+", lambda found: f"{Decimal(found[0]):f}", to_text(tree))
