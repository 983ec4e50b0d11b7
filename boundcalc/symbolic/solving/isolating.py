"""Isolating the unknown of a comparison, by undoing one monotone operation after another."""

from typing import NamedTuple

from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.like_terms import cancelled_difference
from boundcalc.language.signs import is_whole
from boundcalc.language.tree import (
    COMPARISONS,
    MIRRORED,
    Node,
    as_fraction,
    call,
    difference,
    joined,
    name,
    number,
)
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.solving.collecting import Collector, turned
from boundcalc.symbolic.solving.signs import NoClosedForm, Signs, monotone_interval

_ZERO, _ONE = number(0), number(1)
_MAX_COLLECTIONS = 24


class Limit(NamedTuple):
    """The unknown compared by `op` with `tree`."""

    op: str
    tree: Node

    @property
    def is_lower(self) -> bool:
        return self.op in ("gt", "ge")

    @property
    def is_strict(self) -> bool:
        return self.op in ("lt", "gt")


def _reciprocal(x: Node) -> Node:
    if x.op == "neg":
        return call("neg", _reciprocal(x.args[0]))
    return _quotient(*x.args[::-1]) if x.op == "div" else _quotient(_ONE, x)


def _product(*factors: Node) -> Node:
    flat = [part for f in factors for part in (f.args if f.op == "mul" else (f,))]
    return joined("mul", [part for part in flat if part is not _ONE] or [_ONE])


def _quotient(x: Node, y: Node) -> Node:
    (a, b), (c, d) = (z.args if z.op == "div" else (z, _ONE) for z in (x, y))
    top, bottom = _product(a, d), _product(b, c)
    return top if bottom is _ONE else call("div", top, bottom)


def _negated(x: Node) -> Node:
    if x.op == "div" and x.args[0].op == "neg":
        return call("div", x.args[0].args[0], x.args[1])
    return x.args[0] if x.op == "neg" else x if x is _ZERO else call("neg", x)


def _power(x: Node, y: Node) -> Node:
    if y is _ONE:
        return x
    return call("sqrt", x) if as_fraction(y) == 0.5 else call("pow", x, y)


Limits = list[Limit] | bool  # all of which must hold


class Inverter:
    """Where the solutions have two parts, it keeps the one with a lower limit if `upwards`, and
    the other if that is False. With `is_rough`, a simple sufficient limit will do."""

    def __init__(self, unknown: str, signs: Signs, upwards: bool | None, is_rough: bool) -> None:
        self._unknown, self._signs, self._upwards = unknown, signs, upwards
        self._names = {tree: name(key) for key, tree in signs.constants.items() if tree.args}
        self._collector, self._is_rough = Collector(unknown, signs, is_rough), is_rough
        self._collections = 0
        self.steps = self._collector.steps
        self.left_out: list[Limit] = []

    def named(self, tree: Node) -> Node:
        return self._names.get(tree) or tree.with_args([self.named(arg) for arg in tree.args])

    def test(self, limit: Limit) -> Node:
        return call(limit.op, name(self._unknown), limit.tree)

    def _turned(self, op: str, by: Node, strictly: bool = False) -> str:
        """Where `by` is 0, dividing by it leaves a formula undefined, unless it divides 0."""
        return turned(op, self._signs.needed(by, 0, strictly))

    def solved(self, test: Node) -> Limits:
        if self._unknown not in test.names:
            if (truth := self._signs.holds(test)) is None:
                raise NoClosedForm(test)
            return truth
        if test.op not in COMPARISONS:
            return self._joined(test)
        left, right = test.args
        if left is right:
            return test.op in ("le", "ge")
        if self._unknown not in right.names:
            return self._isolated(left, test.op, right)
        if self._unknown in left.names:
            return self._collected(test.op, left, right)
        return self._isolated(right, MIRRORED[test.op], left)

    def _collected(self, op: str, left: Node, right: Node) -> Limits:
        """Failing all else, each of k terms that is at most a kth of the other side suffices."""
        self._collections += 1
        if self._collections > _MAX_COLLECTIONS:
            raise NoClosedForm
        steps, (small, large) = len(self.steps), (left, right)[:: 1 if op[0] == "l" else -1]
        try:
            with self._signs.attempt():
                return self.solved(self._collector.collected(op, left, right))
        except NoClosedForm:
            if not self._is_rough or small.op != "add":
                raise
        terms = list(small.args)
        if self._unknown not in large.names:
            fixed = [_negated(term) for term in terms if self._unknown not in term.names]
            terms = [term for term in terms if self._unknown in term.names]
            large = joined("add", [large, *fixed])
        share = _quotient(large, number(len(terms)))
        parts = joined("and", [call("l" + op[1], term, share) for term in terms])
        self.steps[steps:] = [("by giving each term an equal share", parts)]
        return self.solved(parts)

    def _joined(self, test: Node) -> Limits:
        decisive, parts = test.op == "or", []
        for arg in sorted(test.args, key=lambda arg: self._unknown in arg.names):
            if (part := self.solved(arg)) is decisive:
                return decisive
            if isinstance(part, list):
                parts.append(part)
        if len(parts) < 2:
            return parts[0] if parts else not decisive
        limits = [limit for part in parts for limit in part]
        if decisive and len(limits) > len(parts):
            raise NoClosedForm
        if decisive and len({limit.is_lower for limit in limits}) > 1:
            limits = self._on_one_side(limits)
        if len({limit.op for limit in limits}) > 1:
            if decisive:
                raise NoClosedForm
            return sorted(limits, key=lambda limit: not limit.is_lower)
        extreme = "max" if limits[0].is_lower != decisive else "min"
        return [Limit(limits[0].op, joined(extreme, [limit.tree for limit in limits]))]

    def _on_one_side(self, limits: list[Limit]) -> list[Limit]:
        """Of alternatives: those that can hold, or else those on the side that is wanted."""
        possible = [limit for limit in limits if self._signs.holds(self.test(limit)) is not False]
        if len({limit.is_lower for limit in possible}) == 1:
            return possible
        if self._upwards is None:
            raise NoClosedForm
        self.left_out += [limit for limit in limits if limit.is_lower != self._upwards]
        return [limit for limit in limits if limit.is_lower == self._upwards]

    def _isolated(self, side: Node, op: str, y: Node) -> Limits:
        """Solve `side op y`, where only `side` has the unknown."""
        if side.op == "name":
            return [Limit(op, y)]
        if side.op in ("min", "max"):
            joiner = "or" if (side.op == "min") == (op in ("lt", "le")) else "and"
            return self.solved(call(joiner, *(call(op, arg, y) for arg in side.args)))
        if side.op == "cases":
            for test, value in zip(side.args[::2], side.args[1::2], strict=False):
                if self._unknown in test.names:
                    raise NoClosedForm
                if self.solved(test):
                    return self.solved(call(op, value, y))
            return self.solved(call(op, side.args[-1], y))
        inner = [arg for arg in side.args if self._unknown in arg.names]
        if side.binds:
            raise NoClosedForm
        if len(inner) > 1:
            return self._collected(op, side, y)
        x, signs = inner[0], self._signs
        if side.op in ("div", "pow", "sqrt", "exp") and signs.of(y, True) < 0 < signs.of(side):
            return op[0] == "g"
        if other := self._restated(side, x):
            return self._isolated(other, op, y)
        return self._isolated(x, *self._undone(side, x, op, y))

    def _restated(self, side: Node, x: Node) -> Node | None:
        """The same in operations that can be undone. What is even is a function of |x|."""
        signs, record = self._signs, FUNCTIONS.get(side.op)
        is_power = side.op == "pow" and x is side.args[0]
        is_even = (as_fraction(side.args[1]) or 1) % 2 == 0 if is_power else False
        if side.op == "abs":
            return {1: x, -1: _negated(x)}.get(signs.sign(x, False), call("max", x, _negated(x)))
        if (is_even or (record and record.parity == 1)) and signs.sign(x, False) != 1:
            return side.with_args([call("abs", x), *side.args[1:]])
        if side.op == "div" and x is side.args[1] and signs.of(side.args[0], True) < 0:
            return call("neg", call("div", _negated(side.args[0]), x))
        if record and record.is_one_to_one and record.identity and side.op != "sqrt":
            return None if _inverse_of(side.op) else instance(record.identity, x)
        return None

    def _undone(self, side: Node, x: Node, op: str, y: Node) -> tuple[str, Node]:
        """`side op y` as a comparison of its argument x."""
        rest = [arg for arg in side.args if arg is not x]
        match side.op:
            case "add":
                return op, joined("add", [*[y][y is _ZERO :], *map(_negated, rest)])
            case "neg":
                return MIRRORED[op], _negated(y)
            case "mul" | "div" if side.op == "mul" or x is side.args[0]:
                factor = _product(*rest) if side.op == "mul" else _reciprocal(rest[0])
                way = self._turned(op, factor, y is _ZERO and side.op == "mul")
                return way, y if y is _ZERO else _quotient(y, factor)
            case "div":
                self._signs.require_positive(x, y, rest[0])
                return self._turned(MIRRORED[op], rest[0], True), _quotient(rest[0], y)
            case "pow" if x is side.args[0]:
                exponent = as_fraction(rest[0]) or 0
                self._signs.require_positive(*[x] * (exponent < 0 or exponent % 2 != 1), y)
                if self._turned(op, rest[0]) == op:
                    return op, _power(y, _reciprocal(rest[0]))
                return MIRRORED[op], _power(_reciprocal(y), _reciprocal(_negated(rest[0])))
            case "pow":
                self._signs.require_positive(y, rest[0])
                way = self._turned(op, cancelled_difference(rest[0], _ONE))
                return way, call("div", call("log", y), call("log", rest[0]))
            case "sqrt":
                self._signs.require_positive(y)
                return op, _power(y, number(2))
            case "floor":
                return ("ge" if op[0] == "g" else "lt"), whole_above(y, op in ("gt", "le"))
            case "ceil":
                return ("le" if op[0] == "l" else "gt"), whole_below(y, op in ("lt", "ge"))
        return self._inverted(side, op, y)

    def _inverted(self, side: Node, op: str, y: Node) -> tuple[str, Node]:
        """f(x) op y compares x with g(y), where f and its inverse g are both strictly monotone."""
        inverse = _inverse_of(side.op) if len(side.args) == 1 else None
        if not (inverse and (interval := monotone_interval(side.op))):
            raise NoClosedForm
        if interval != FUNCTIONS[side.op].domain or FUNCTIONS[side.op].defined:
            self._signs.confine(side.args[0], interval, may_touch=False)
        image = monotone_interval(inverse) or ""
        self._signs.confine(y, image, may_touch=image == FUNCTIONS[inverse].domain)
        return op if FUNCTIONS[side.op].rises else MIRRORED[op], call(inverse, y)


def _inverse_of(op: str) -> str | None:
    """Either record may name the other, if its own values lie where the other is monotone."""
    for own, record in FUNCTIONS.items() if op in FUNCTIONS else ():
        other = record.inverse
        if other in FUNCTIONS and op in (own, other) and record.image == monotone_interval(other):
            return other if own == op else own
    return None


def _rounded(op: str, y: Node) -> Node:
    return y if is_whole(y) else call(op, y)


def whole_above(y: Node, strictly: bool) -> Node:
    return call("add", _rounded("floor", y), _ONE) if strictly else _rounded("ceil", y)


def whole_below(y: Node, strictly: bool) -> Node:
    return difference(_rounded("ceil", y), _ONE) if strictly else _rounded("floor", y)
