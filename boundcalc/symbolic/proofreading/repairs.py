"""The small changes that would make a false link true. One of them suggests a slip of the pen."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from boundcalc.language.tree import Node, call, difference, name, number, subtrees
from boundcalc.numeric.balls import exact, fraction, is_finite
from boundcalc.symbolic.algebra.points import Point, evaluator
from boundcalc.symbolic.proofreading.trials import agree, holds_at

_LARGEST = 150  # nodes of a link that is edited
_MOST_FACTORS = 12
_MOST_SWAPPED = 6  # letters
_MULTIPLES = [(op, number(k)) for k in (2, 3, 4, 5, 6, 8) for op in ("mul", "div")]
_POWERS = [number(power) for power in (2, 3, Fraction(1, 2), -1)]


def _signs(node: Node) -> Iterator[Node]:
    yield node.args[0] if node.op == "neg" else call("neg", node)


def _numbers(node: Node) -> Iterator[Node]:
    if node.op == "number":
        values = dict.fromkeys((node.value - 1, node.value + 1, 1, 2))
        yield from (number(value) for value in values if value and value != node.value)


def _multiples(node: Node) -> Iterator[Node]:
    for op, k in _MULTIPLES if node.op != "neg" else ():
        yield call(op, k, node) if op == "mul" else call(op, node, k)


def _powers(node: Node) -> Iterator[Node]:
    if node.op not in ("number", "neg"):
        yield from (call("pow", node, power) for power in _POWERS)


def _places(root: Node) -> Iterator[tuple[Node, tuple[int, ...]]]:
    """Each occurrence of a subtree, with the way to it."""
    for at, arg in enumerate(root.args):
        yield arg, (at,)
        yield from ((node, (at, *way)) for node, way in _places(arg))


def _with(root: Node, way: Sequence[int], new: Node) -> Node:
    if not way:
        return new
    at, *rest = way
    return root.with_args([*root.args[:at], _with(root.args[at], rest, new), *root.args[at + 1 :]])


def _edits(test: Node, letters: frozenset[str], may_lack_factor: bool) -> Iterator[Node]:
    """The link with one sign, number, exponent, factor or letter changed, the likeliest first."""
    left, right = test.args
    lone = left.names ^ right.names
    products = (node for node in subtrees(test) if node.op in ("mul", "div"))
    parts = [*map(name, sorted(letters)), *(arg for node in products for arg in node.args)]
    parts += [call("pow", name(key), number(2)) for key in sorted(lone)]
    parts = [part for part in dict.fromkeys(parts) if part.names and part.names <= letters]
    factors = sorted(parts, key=lambda part: lone.isdisjoint(part.names))[
        : _MOST_FACTORS * may_lack_factor
    ]

    def with_factor(node: Node) -> Iterator[Node]:
        yield from (call(op, node, factor) for op in ("mul", "div", "pow") for factor in factors)

    def with_other_letter(node: Node) -> Iterator[Node]:
        if node.op == "name" and node.value in letters and len(letters) <= _MOST_SWAPPED:
            yield from (name(key) for key in sorted(letters - {node.value}))

    if test.op == "eq":  # Elsewhere a 0 would wipe out both sides.
        yield from (_with(test, [at], number(0)) for at in (0, 1) if test.args[at] is number(1))
    places = [place for place in _places(test) if place[0].op != "oo"][::-1]
    for edit in (_signs, _numbers, _powers, _multiples, with_factor, with_other_letter):
        for node, way in places:
            yield from (_with(test, way, new) for new in edit(node))


def repairs(
    test: Node, points: Sequence[Point], letters: frozenset[str] = frozenset(), factors: bool = True
) -> Iterator[Node]:
    """The edits that hold at all these points. Only `letters` are swapped, or lost as `factors`."""
    order = list(points)
    for edited in _edits(test, letters, factors) if test.size <= _LARGEST else ():
        failed = next((point for point in order if not holds_at(edited, point)), None)
        if failed is None and edited.names >= test.names:
            yield edited
        elif failed:  # What spoils one edit is likely to spoil the next.
            order.sort(key=lambda point: point is not failed)


def lacks_a_term(test: Node, points: Sequence[Point]) -> bool:
    """Whether left - right is c x^a y^b ..., which is multiplicative but for c."""
    gap_at = evaluator(difference(*test.args))
    for point, other in pairwise(points):
        ones = dict.fromkeys(point, exact(Fraction(1)))
        product = {key: exact(fraction(point[key]) * fraction(other[key])) for key in point}
        a, b, unit, ab = gaps = [gap_at(each) for each in (point, other, ones, product)]
        if not (all(is_finite(g) and not agree(g, 0) for g in gaps) and agree(a * b, unit * ab)):
            return False
    return True
