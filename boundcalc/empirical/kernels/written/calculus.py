"""Derivatives of a user's kernel, and where it is smooth."""

from collections.abc import Iterator
from functools import lru_cache, reduce

from flint import arb

from boundcalc.empirical.kernels.written.formal import collected, differentiated
from boundcalc.empirical.kernels.written.programs import on_balls
from boundcalc.errors import BoundcalcError, UndecidedError
from boundcalc.language.functions import FUNCTIONS, ends
from boundcalc.language.grammar import parse
from boundcalc.language.tree import (
    Node,
    as_fraction,
    call,
    difference,
    name,
    number,
    rewrite,
    substitute,
    subtrees,
)
from boundcalc.numeric.enclosures import decide
from boundcalc.numeric.normal_form.forms import Form, times
from boundcalc.runtime.precision import working_precision

# A profile with odd powers of r is examined up to this order.
MAX_EXAMINED_ORDER = 12

_ARITHMETIC = {"name", "add", "mul", "neg", "div", "pow"}
# For each analytic function that is real on one interval only, the finite ends of that interval.
_SINGULARITIES = {
    op: [parse(end) for end in ends(f.domain)[:2] if end is not None]
    for op, f in FUNCTIONS.items()
    if f.is_analytic and f.most == 1 and not f.defined and any(f.derivatives)
}
_ZERO = number(0)
_MAX_BOXES = 2000
_MAX_TERMS = 10_000


@lru_cache(maxsize=1024)
def radial_derivative(tree: Node, order: int, divided: bool = False) -> Node:
    """(d/dr)^order of an elementary expression, or (r⁻¹ d/dr)^order if `divided`."""
    form, terms = collected(tree), 0
    for _ in range(order):
        form = _radial_step(form, divided)
        if (terms := terms + len(form.terms)) > _MAX_TERMS or len(form.terms) > _MAX_TERMS // 20:
            raise UndecidedError(f"the kernel's derivative of order {order} is too long to write")
    return form.tree if order else tree


@lru_cache(maxsize=1024)
def _radial_step(form: Form, divided: bool) -> Form:
    # Multiplying out makes odd powers of r cancel exactly, and keeps the terms few.
    rate = differentiated(form, "r").expanded
    return times(rate, collected(parse("1/r"))) if divided else rate


def partial_derivatives(
    tree: Node, wanted: list[tuple[str, ...]], inputs: tuple[str, ...]
) -> list[list[Node]]:
    """For each tuple of variables, the derivative by them, followed by its gradient."""
    terms = 0

    def step(form: Form, key: str) -> Form:
        nonlocal terms
        if (terms := terms + len(form.terms)) > 10 * _MAX_TERMS:
            raise UndecidedError("the kernel's derivatives are too long to write")
        return differentiated(form, key)

    forms = (reduce(step, variables, collected(tree)) for variables in wanted)
    return [[form.tree, *(step(form, x).tree for x in inputs)] for form in forms]


def is_stationary(tree: Node, xs: tuple[str, ...], ys: tuple[str, ...]) -> bool:
    """True if an analytic K(x, y) could be shown to equal K(x − y, 0)."""
    gaps = {x: difference(name(x), name(y)) for x, y in zip(xs, ys, strict=True)}
    return _same(tree, substitute(tree, gaps | dict.fromkeys(ys, _ZERO)))


def _same(first: Node, second: Node) -> bool:
    return collected(first).expanded is collected(second).expanded


def is_elementary(tree: Node) -> bool:
    """Whether it is made of analytic functions only, with no min, max, abs or cases."""
    varying = (node.op for node in subtrees(tree) if node.names)
    return all(op in _ARITHMETIC or op in _SINGULARITIES for op in varying)


def _singular_arguments(tree: Node) -> Iterator[Node]:
    """An elementary expression is analytic wherever none of these is 0."""
    for node in (node for node in subtrees(tree) if node.names):
        if node.op == "div":
            yield node.args[1]
        elif node.op == "pow":
            exponent = as_fraction(node.args[1])
            if exponent is None or exponent.denominator != 1 or exponent < 0:
                yield node.args[0]
        for end in _SINGULARITIES.get(node.op, ()):
            yield node.args[0] if end is _ZERO else difference(node.args[0], end)


def is_analytic_on_cube(tree: Node, inputs: tuple[str, ...]) -> bool:
    """True if that could be shown, by halving boxes until no singular argument can vanish."""
    if not is_elementary(tree):
        return False
    arguments = [on_balls(argument, inputs) for argument in _singular_arguments(tree)]
    with working_precision(64):
        boxes = [[arb(0.5, 0.5)] * len(inputs)]
        for count, box in enumerate(boxes):
            if count > _MAX_BOXES:
                return False
            if not all(abs(argument(*box)) > 0 for argument in arguments):
                i = max(range(len(box)), key=lambda i: box[i].rad())
                for end in (box[i].lower(), box[i].upper()):
                    boxes.append([*box[:i], box[i].mid().union(end), *box[i + 1 :]])
    return True


def _at_zero(tree: Node) -> Node:
    return substitute(tree, {"r": _ZERO})


def derivative_at_zero(tree: Node, order: int) -> Node:
    """φ^(order)(0), tidied so that a rational value is plainly one."""
    return collected(_at_zero(radial_derivative(near_zero(tree), order))).expanded.tree


def holds_at_zero(op: str, left: Node, right: Node = _ZERO) -> bool:
    try:
        return decide(call(op, _at_zero(left), _at_zero(right)), {})
    except BoundcalcError:
        return False


@lru_cache(maxsize=64)
def near_zero(tree: Node) -> Node:
    """The profile for small r, with each min, max or abs that is not at its corner resolved."""

    def branch(node: Node) -> Node:
        if node.op == "abs":
            if node.args[0] is name("r"):
                return node.args[0]
            node = call("max", node.args[0], call("neg", node.args[0]))
        if node.op in ("min", "max"):
            for i, winner in enumerate(node.args):
                others = node.args[:i] + node.args[i + 1 :]
                if all(
                    holds_at_zero("lt" if node.op == "min" else "gt", winner, o) for o in others
                ):
                    return winner
        return node

    return rewrite(tree, branch)


@lru_cache(maxsize=64)
def radial_smoothness(tree: Node) -> int | None:
    """The largest even ν shown for φ(|x|), or None for all.

    A positive definite function with 2j derivatives at 0 has them everywhere, and φ(|x|) has them
    at 0 if φ does and its odd derivatives below 2j vanish there.
    """
    local = near_zero(tree)
    if not is_elementary(local):
        return 0
    if not all(holds_at_zero("ne", argument) for argument in _singular_arguments(local)):
        return 0
    if _same(local, substitute(local, {"r": call("neg", name("r"))})):
        return None
    for order in range(1, MAX_EXAMINED_ORDER, 2):
        if not holds_at_zero("eq", derivative_at_zero(local, order)):
            return order - 1
    return MAX_EXAMINED_ORDER
