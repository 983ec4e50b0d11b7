"""Why a value is not finite: it is undefined, it is too large, or the precision is too low."""

from collections.abc import Mapping
from typing import Any

from flint import arb, ctx, fmpq

from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import TRUTH_OPS, Node, name
from boundcalc.errors import InputError, excerpt
from boundcalc.numeric.balls import OPERATIONS, Value, is_finite, limit_passed, total
from boundcalc.numeric.rounding import binary_exponent

# Numbers lie between about 10^(-10^1000) and 10^(10^1000) in size.
MAX_EXPONENT_BITS = 3324
_GROWING = frozenset({"pow", "exp", "sinh", "cosh", "gamma", "factorial", "binomial", "besseli"})
_SURE_BITS = 1024


def _too_large() -> InputError:
    return InputError("a number is outside the range from 10^(-10^1000) to 10^(10^1000)")


def check_range(value: Value) -> None:
    if binary_exponent(value).bit_length() > MAX_EXPONENT_BITS:
        raise _too_large()


def _is_open(node: Node, values: Mapping[Node, Any]) -> bool:
    if node not in values or node.op == "oo":
        return node.op != "oo"
    return values[node] is None if node.op in TRUTH_OPS else not is_finite(values[node])


def _live_arguments(node: Node, values: Mapping[Node, Any]) -> tuple[Node, ...]:
    if node.op == "sum":
        return node.args[1:]
    if node.op != "cases":
        return node.args
    for test, value in zip(node.args[::2], node.args[1::2], strict=False):
        if values[test] is not False:
            return (value,) if values[test] else (test,)
    return node.args[-1:]


def origin(node: Node, values: Mapping[Node, Any]) -> Node | None:
    """The innermost subtree in use that is not finite although its arguments are."""
    if not _is_open(node, values):
        return None
    for arg in _live_arguments(node, values):
        if found := origin(arg, values):
            return found
    return node if node in values and node.op not in TRUTH_OPS | {"cases"} else None


def raise_if_undefined(root: Node, values: Mapping[Node, Any]) -> None:
    """Raise when more precision cannot help. `values` holds the value of every subtree."""
    node = origin(root, values)
    if node is None:
        return
    if node.op == "sum":
        free = sorted(node.args[0].names - {node.value})
        first, last = (values[arg] for arg in node.args[1:])
        total(node, free, first, last, [values[name(key)] for key in free])
        if ctx.prec >= 4 * _SURE_BITS:
            raise InputError(f"{excerpt(to_text(node))} has an undefined term or limit")
        return
    # log(1 + x) is computed without forming 1 + x.
    args = [values[arg] for arg in node.args if arg in values]
    if len(args) < len(node.args):
        undefined = ctx.prec >= 4 * _SURE_BITS
        if undefined and node.op == "add":
            raise _too_large()
    else:
        undefined = _is_undefined(node.op, args)
    if undefined:
        reason = "divides by zero" if node.op == "div" else "is undefined or not real"
        raise InputError(f"{excerpt(to_text(node))} {reason}")


def _is_undefined(op: str, args: list[Value]) -> bool:
    if op == "div":
        return args[1] == 0
    balls = [arb(arg) for arg in args]
    if ctx.prec >= _SURE_BITS and (limit := limit_passed(op, *args)):
        raise InputError(limit)
    if op == "pow":
        base, exponent = balls
        fractional = args[1].q != 1 if type(args[1]) is fmpq else not exponent.contains_integer()
        if (base == 0 and exponent < 0) or (base < 0 and fractional):
            return True
        balls = [exponent * abs(base).log()]
    if op in _GROWING and any(abs(ball) > arb(2) ** MAX_EXPONENT_BITS for ball in balls):
        raise _too_large()
    if op == "pow" or ctx.prec < _SURE_BITS:
        return False
    if op == "log" and balls[0] <= 0:
        return True
    if op == "sqrt":
        return balls[0] < 0
    narrow = all(ball.rad() < arb(2) ** -256 for ball in balls)
    if not narrow or (op in _GROWING and all(ball > 0 for ball in balls) and op != "binomial"):
        return False
    ends = ([ball.lower() for ball in balls], [ball.upper() for ball in balls])
    return not any(is_finite(OPERATIONS[op](*end)) for end in ends)
