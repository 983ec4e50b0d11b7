"""Comparisons that hold by their form alone, such as 1 + P*h >= 1. They need no evaluation."""

from collections.abc import Container, Mapping

from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, number

_ZERO, _ONE = number(0), number(1)


def _is_positive(node: Node, symbols: Mapping[str, Symbol]) -> bool:
    match node.op:
        case "number":
            return node.value > 0
        case "name":
            symbol = symbols.get(node.value)
            return symbol is not None and symbol.is_positive
        case "pi" | "e" | "exp":
            return True
        case "pow" | "sqrt" | "gamma" | "factorial":
            return _is_positive(node.args[0], symbols)
        case "add" | "mul" | "div" | "min":
            return all(_is_positive(arg, symbols) for arg in node.args)
        case "max":
            return any(_is_positive(arg, symbols) for arg in node.args)
    return False


def _is_at_least_one(node: Node, symbols: Mapping[str, Symbol]) -> bool:
    if node.op == "sqrt":
        return _is_at_least_one(node.args[0], symbols)
    return node.op == "add" and _ONE in node.args and _is_positive(node, symbols)


def is_whole(node: Node, integers: Container[str] = ()) -> bool:
    """Whether its form shows a tree to be an integer, given the names that are."""
    if node.op in ("add", "neg", "mul", "min", "max", "abs", "factorial", "binomial", "cases"):
        values = (*node.args[1::2], node.args[-1]) if node.op == "cases" else node.args
        return all(is_whole(arg, integers) for arg in values)
    if node.op in ("name", "number"):
        return node.value in integers if node.op == "name" else node.value.denominator == 1
    return node.op in ("floor", "ceil")


def is_evident(test: Node, symbols: Mapping[str, Symbol]) -> bool:
    if test.op == "eq" and test.args[0] is call("floor", test.args[1]):
        integers = {key for key in test.names if key in symbols and symbols[key].integer}
        return is_whole(test.args[1], integers)
    if test.op in ("gt", "ge") and test.args[1] is _ZERO:
        return _is_positive(test.args[0], symbols)
    return test.op == "ge" and test.args[1] is _ONE and _is_at_least_one(test.args[0], symbols)
