"""Certified Taylor coefficients of a tree in one symbol. It runs under `working_precision`."""

import math
from functools import lru_cache

from flint import arb, arb_series, ctx

from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.tree import Node, as_fraction, rewrite, subtrees
from boundcalc.numeric.normal_form.trees import has_binder, instance
from boundcalc.symbolic.algebra.function_facts import by_identity
from boundcalc.symbolic.algebra.points import evaluator

TERMS = 12

_ARITHMETIC = ("name", "add", "neg", "mul", "div", "pow")
_METHODS = {
    op: method
    for op, f in FUNCTIONS.items()
    if f.is_analytic and not f.branch and hasattr(arb_series, method := f.arb or op)
}


@lru_cache(maxsize=1024)
def _steps(tree: Node) -> list[Node]:
    """The subtrees, once each function for which Arb has no series is written in others."""

    def spelled_out(node: Node) -> Node:
        if (
            node.names
            and node.op in FUNCTIONS
            and node.op not in _METHODS
            and FUNCTIONS[node.op].is_analytic
            and (simpler := by_identity(node))
        ):
            return rewrite(simpler, spelled_out)
        if node.op == "pow" and node.names and as_fraction(node.args[1]) is None:
            return instance("exp(y*log(x))", *node.args)
        return node

    return subtrees(rewrite(tree, spelled_out))


def has_series(tree: Node) -> bool:
    is_known = (not n.names or n.op in _ARITHMETIC or n.op in _METHODS for n in _steps(tree))
    return not has_binder(tree) and all(is_known)


def taylor_series(tree: Node, key: str, ball: arb) -> list[arb]:
    """Each holds the coefficient at every point of the ball. Empty unless it is analytic there."""
    cap, ctx.cap = ctx.cap, TERMS
    values: dict[Node, arb_series] = {}
    try:
        for node in _steps(tree):
            if not node.names:
                value = arb_series([arb(evaluator(node)({}))])
            elif node.op == "name" and node.value == key:
                value = arb_series([ball, 1])
            else:
                value = _operation(node, [values[arg] for arg in node.args])
            if (
                value is None
                or value.prec < TERMS
                or not all(c.is_finite() for c in value.coeffs())
            ):
                return []
            values[node] = value
        return [value[k] for k in range(TERMS)]
    finally:
        ctx.cap = cap


def _operation(node: Node, args: list[arb_series]) -> arb_series | None:
    x, y = args[0], args[-1]
    match node.op:
        case "add":
            return sum(args[1:], x)
        case "mul":
            return math.prod(args[1:], start=x)
        case "neg":
            return -x
        case "div":
            return None if y[0].contains(0) else x / y
        case "pow" if (p := as_fraction(node.args[1])) and p.denominator == 1 and 0 < p < 100:
            return math.prod([x] * (p.numerator - 1), start=x)
        case "pow" | "log" | "sqrt" if not x[0] > 0:
            return None
        case "pow":
            return (x.log() * y).exp()
    return getattr(x, _METHODS[node.op])()
