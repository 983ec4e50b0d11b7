"""Sums with their like terms together. The terms themselves are left as they are written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction

from boundcalc.language.tree import Node, as_fraction, call, joined, number

_ZERO, _ONE = number(0), number(1)


def _terms(node: Node, factor: Fraction) -> Iterator[tuple[Node, Fraction]]:
    """The terms of factor*node, each apart from its rational coefficient."""
    if (value := as_fraction(node)) is not None:
        yield _ONE, factor * value
    elif node.op in ("add", "neg"):
        for arg in node.args:
            yield from _terms(arg, -factor if node.op == "neg" else factor)
    elif node.op == "div" and (value := as_fraction(node.args[1])):
        yield from _terms(node.args[0], factor / value)
    elif node.op == "mul" and (value := as_fraction(node.args[0])) is not None:
        yield from _terms(joined("mul", list(node.args[1:])), factor * value)
    elif node.op == "div" and (value := as_fraction(node.args[0])) is not None:
        yield call("div", _ONE, node.args[1]), factor * value
    else:
        yield node, factor


def _multiple(term: Node, factor: Fraction) -> Node:
    if term is _ONE:
        is_short = 10**6 % factor.denominator == 0
        return Node("number", value=factor) if is_short else number(factor)
    top, *bottom = term.args if term.op == "div" else (term,)
    above = [number(factor.numerator), *(top.args if top.op == "mul" else [top])]
    below = [node for node in (number(factor.denominator), *bottom) if node is not _ONE]
    product = joined("mul", [node for node in above if node is not _ONE] or [_ONE])
    return call("div", product, joined("mul", below)) if below else product


def collected(terms: Iterable[Node]) -> Node:
    """Their sum, with like terms together: delta/2 + delta/2 is delta."""
    total: dict[Node, Fraction] = defaultdict(Fraction)
    for term, factor in (pair for node in terms for pair in _terms(node, Fraction(1))):
        total[term] += factor
    sizes = ((_multiple(term, abs(factor)), factor) for term, factor in total.items() if factor)
    return joined("add", [size if f > 0 else call("neg", size) for size, f in sizes] or [_ZERO])


def cancelled_difference(left: Node, right: Node) -> Node:
    """left - right with like terms cancelled, which interval arithmetic cannot do."""
    return collected([left, call("neg", right)])
