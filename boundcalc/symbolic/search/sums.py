"""The direction of an expression with a long or infinite sum in it, found term by term."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce

from boundcalc.catalogue.tree import Node, as_fraction, call, difference, number
from boundcalc.symbolic.search.line import Line
from boundcalc.symbolic.search.stretch import Trend, arithmetic_trend, common, times

HoldsThroughout = Callable[[Node, Line], bool]

_FOLLOWED = ("add", "neg", "mul", "div", "pow", "exp", "sqrt", "log", "min", "max")


class _Termwise:
    """Signs and directions that hold at every value of the parameter and of each index."""

    def __init__(self, key: str, lines: Mapping[str, Line], holds: HoldsThroughout) -> None:
        self._key, self._lines, self._holds = key, lines, holds

    def _inside(self, node: Node) -> "_Termwise | None":
        """The same, for the term of a sum whose limits are fixed."""
        first, last = map(as_fraction, node.args[1:])
        if first is None or node.args[2].names or node.value in self._lines:
            return None
        whole = replace(self._lines[self._key], lower_open=False, upper_open=False, integer=True)
        index = replace(whole, name=node.value, lower=int(first), upper=last and int(last))
        return _Termwise(self._key, {**self._lines, node.value: index}, self._holds)

    def sign(self, node: Node) -> Trend:
        """A strict sign, which also shows the node to be defined."""
        if node.op == "sum":
            inside = self._inside(node)
            return inside.sign(node.args[0]) if inside else None
        if len(node.names) <= 1 and not _has_sum(node):
            line = self._lines.get(min(node.names, default=self._key))
            for sign, op in ((1, "gt"), (-1, "lt")):
                if line and self._holds(call(op, node, number(0)), line):
                    return sign
            return None
        if node.op not in _FOLLOWED:
            return None
        if node.op == "exp":
            return None if self.trend(node.args[0]) is None else 1
        signs = [self.sign(arg) for arg in node.args[: 1 if node.op == "pow" else None]]
        if node.op in ("mul", "div", "neg"):
            return times(reduce(times, signs), -1 if node.op == "neg" else 1)
        if node.op in ("pow", "sqrt"):
            return 1 if signs == [1] else None
        return common(signs) if node.op in ("add", "min", "max") else None

    def trend(self, node: Node) -> Trend:
        op, args = node.op, node.args
        if self._key not in node.names:
            return 0
        if op == "name":
            return 1
        if op == "sum":
            inside = self._inside(node)
            return inside.trend(args[0]) if inside and inside.sign(args[0]) else None
        if op not in _FOLLOWED:
            return None
        trends = [self.trend(arg) for arg in args]
        if op in ("add", "neg"):
            return arithmetic_trend(op, trends, [])
        if op in ("exp", "min", "max"):
            return common(trends)
        signs = [self.sign(arg) for arg in args]
        if op in ("mul", "div"):
            return arithmetic_trend(op, trends, signs) if op == "mul" or signs[1] else None
        if signs[0] != 1 or (op == "pow" and trends[1] != 0):
            return None
        return times(trends[0], signs[1] if op == "pow" else 1)


def _has_sum(node: Node) -> bool:
    return bool(node.names) and (node.op == "sum" or any(map(_has_sum, node.args)))


def termwise_direction(test: Node, line: Line, holds: HoldsThroughout) -> Trend:
    """1 if an inequality can only turn true along the line, -1 if only false, else None."""
    large, small = test.args if test.op in ("gt", "ge") else test.args[::-1]
    return _Termwise(line.name, {line.name: line}, holds).trend(difference(large, small))
