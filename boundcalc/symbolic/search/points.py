"""A tree at single values of the parameter, and the crossing of a monotone comparison."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from boundcalc.catalogue.tree import COMPARISONS, TRUTH_OPS, Node, name, subtrees
from boundcalc.errors import BoundcalcError
from boundcalc.numeric.balls import OPERATIONS, UNDEFINED, Value, exact, fraction, is_finite
from boundcalc.numeric.certify import Numbers
from boundcalc.numeric.parameters import Number
from boundcalc.numeric.program import Program
from boundcalc.symbolic.search.line import Line
from boundcalc.symbolic.search.stretch import constant

_REMEMBERED = 5
_GUESSES_PER_HALVING = 3


class Curve:
    """A tree compiled so that its constant parts are computed once for each precision."""

    def __init__(self, tree: Node) -> None:
        self._constants: dict[Node, Node] = {}
        self.tree = self._hoisted(tree)
        self._names = sorted(tree.names)
        inputs = [*self._names, *(slot.value for slot in self._constants.values())]
        self._program = Program([self.tree], inputs, OPERATIONS)
        self._values: dict[int, list[Value]] = {}

    def _hoisted(self, node: Node) -> Node:
        if node.op in ("number", "sum") and (node.names or not node.args):
            return node
        if node.names or node.op in TRUTH_OPS:
            return node.with_args([self._hoisted(arg) for arg in node.args])
        return self._constants.setdefault(node, name(f"#{len(self._constants)}"))

    def trace(self, numbers: Numbers) -> dict[Node, Any]:
        """The value of each subtree of `tree`, at the working precision."""
        if ctx.prec not in self._values:
            self._values[ctx.prec] = [_constant_or_undefined(node) for node in self._constants]
        given = [exact(numbers[key]) for key in self._names]
        registers = self._program.trace([*given, *self._values[ctx.prec]])
        return {node: registers[slot] for node, slot in self._program.slots.items()}


def _constant_or_undefined(node: Node) -> Value:
    try:
        return constant(node, ctx.prec)
    except BoundcalcError:  # It may lie in a branch that is not taken.
        return UNDEFINED


@lru_cache(maxsize=256)
def curve(tree: Node) -> Curve:
    return Curve(tree)


class Probe(NamedTuple):
    x: Number
    holds: bool
    values: Mapping[Node, Any]


Guide = Callable[[Probe], tuple[Value, Value]]  # two quantities that are equal near the crossing


def _jumps(test: Node, low: Probe, high: Probe) -> Iterator[Guide | None]:
    """A guide to each jump between two probes; None for a rounding that jumps more than once."""
    for node in _switches(test):
        before, after = low.values.get(node), high.values.get(node)
        if before is None or after is None or before == after:
            continue
        if node.op in COMPARISONS:
            yield _sides(node)
        elif type(before) is type(after) is fmpq and abs(before - after) == 1:
            step = (max if node.op == "floor" else min)(before, after)
            yield lambda probe, arg=node.args[0], step=step: (probe.values[arg], step)  # type: ignore[misc]
        else:
            yield None


@lru_cache(maxsize=256)
def _switches(test: Node) -> list[Node]:
    """The outermost come first, since an inner one matters only through them."""
    ops = ("floor", "ceil", *COMPARISONS)
    return [node for node in subtrees(test)[-2::-1] if node.op in ops]


def _sides(test: Node) -> Guide:
    return lambda probe: (probe.values[test.args[0]], probe.values[test.args[1]])


def _secant(guide: Guide, probes: list[Probe], low: Number, high: Number) -> Number | None:
    """Where the line through the two nearest misses meets zero, in logarithms where it can."""
    sides = [(arb(exact(p.x)), *map(arb, guide(p))) for p in probes]
    sides = [row for row in sides if all(map(is_finite, row))]
    logs = all(value > 0 for row in sides for value in row)
    misses = [(x, (left / right).log() if logs else left - right) for x, left, right in sides]
    misses.sort(key=lambda miss: abs(miss[1].mid()))
    others = [miss for miss in misses[1:] if not (miss[1] - misses[0][1]).contains(0)]
    if not others:
        return None
    (x0, y0), (x1, y1) = misses[0], others[0]
    share = y0 / (y0 - y1)
    ends = arb(exact(low)), arb(exact(high))
    for guess in (x0 * (x1 / x0) ** share if logs else UNDEFINED, x0 + (x1 - x0) * share):
        if guess.is_finite() and not (guess < ends[0] or guess > ends[1]):
            middle = guess.mid()
            if min(abs(ends[0]), abs(ends[1])) <= 2 * abs(middle) <= 4 * max(map(abs, ends)):
                return fraction(middle.fmpq()) if low * high > 0 else None
    return None


def crossing(
    line: Line, test: Node, probe: Callable[[Number], Probe], low: Probe, high: Probe
) -> tuple[Number, Number]:
    """The neighbours between which a comparison changes, given that it changes only once.

    Guesses choose where to look and nothing more: each probe is certified and keeps the bracket.
    """
    test, recent, guesses = curve(test).tree, [low, high], 0
    while (x := line.middle(low.x, high.x)) is not None:
        if line.inside(x, low.x, high.x) is None:
            break
        guesses = (guesses + 1) % (_GUESSES_PER_HALVING + 1)
        if guesses:
            jumps = list(_jumps(test, low, high))
            guide = jumps[0] if jumps and None not in jumps else _sides(test)
            known = list({p.x: p for p in (*recent, low, high)}.values())
            if guide and (guess := _secant(guide, known, low.x, high.x)) is not None:
                x = line.inside(guess, low.x, high.x) or x
        found = probe(x)
        recent = [*recent[-_REMEMBERED:], found]
        low, high = (found, high) if found.holds == low.holds else (low, found)
    return low.x, high.x
