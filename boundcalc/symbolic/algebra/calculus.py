"""Derivatives of trees. `form_of` then proves that one is defined, and so that it is right."""

from boundcalc.catalogue.grammar import parse
from boundcalc.catalogue.tree import Node, call, joined, number, substitute
from boundcalc.symbolic.algebra.region import Unsure

DERIVATIVES = {
    "neg": "-1",
    "sqrt": "1/(2*sqrt(x))",
    "exp": "exp(x)",
    "log": "1/x",
    "sin": "cos(x)",
    "cos": "-sin(x)",
    "tan": "1 + tan(x)^2",
    "asin": "1/sqrt(1 - x^2)",
    "acos": "-1/sqrt(1 - x^2)",
    "atan": "1/(1 + x^2)",
    "sinh": "cosh(x)",
    "cosh": "sinh(x)",
    "tanh": "1 - tanh(x)^2",
    "asinh": "1/sqrt(x^2 + 1)",
    "acosh": "1/sqrt(x^2 - 1)",
    "atanh": "1/(1 - x^2)",
    "erf": "2*exp(-x^2)/sqrt(pi)",
    "erfc": "-2*exp(-x^2)/sqrt(pi)",
    "lambertw": "exp(-lambertw(x))/(1 + lambertw(x))",
    "gamma": "gamma(x)*digamma(x)",
    "loggamma": "digamma(x)",
    "digamma": "zeta(2, x)",
}
# The partial derivatives of an operation on (x, y).
_PARTIALS = {
    "div": ("1/y", "-x/y^2"),
    "pow": ("y*x^(y - 1)", "x^y*log(x)"),
    "zeta": (None, "-x*zeta(x + 1, y)"),
}


def derivative(tree: Node, key: str) -> Node:
    """Raises `Unsure` where the symbol is under a floor or another function that is not smooth."""
    if tree.op == "name" or key not in tree.names:
        return number(int(key in tree.names))
    terms = [
        call("mul", _partial(tree, position), derivative(arg, key))
        for position, arg in enumerate(tree.args)
        if key in arg.names
    ]
    return joined("add", terms)


def _partial(tree: Node, position: int) -> Node:
    args = tree.args
    if tree.op in ("add", "mul"):
        others = [arg for i, arg in enumerate(args) if i != position]
        return joined("mul", others) if tree.op == "mul" else number(1)
    pair = _PARTIALS.get(tree.op, (None, None))
    template = pair[position] if len(args) == 2 else DERIVATIVES.get(tree.op)
    if template is None:
        raise Unsure(None, tree)
    return substitute(parse(template), dict(zip("xy", args, strict=False)))
