"""C_{K,ν} of a kernel written in coordinates, by branch and bound over pairs of points."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from flint import arb

from boundcalc.empirical.kernels.base import Constant
from boundcalc.empirical.kernels.rationals import fraction_above, fraction_below
from boundcalc.empirical.kernels.written.calculus import partial_derivatives
from boundcalc.empirical.kernels.written.programs import on_balls
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.tree import Node
from boundcalc.runtime.precision import working_precision

MAX_DERIVATIVES = 500
_MAX_SPLITS = 20_000
_TOLERANCE = 3e-7

_Box = list[tuple[float, float]]


class _WeightedDerivative:
    """|f|/weight, with the gradient of f where that is known."""

    def __init__(self, trees: list[Node], inputs: tuple[str, ...], weight: int) -> None:
        self._f, *self._gradient = (on_balls(tree, inputs) for tree in trees)
        self._weight = weight

    def examine(self, box: _Box) -> tuple[arb, arb, _Box]:
        """A value taken on the box, a bound on it, and the part of it that holds its maximum."""
        spans = [arb(low).union(arb(high)) for low, high in box]
        whole = self._f(*spans)
        slopes = [partial(*spans) for partial in self._gradient]
        centre = [(low + high) / 2 for low, high in box]
        value = self._f(*map(arb, centre))
        if slopes:
            steps = (slope * (x - c) for slope, x, c in zip(slopes, spans, centre, strict=True))
            by_slopes = value + sum(steps, arb(0))
            if by_slopes.rad() < whole.rad() or not whole.is_finite():
                whole = by_slopes
            rises = (whole * slope for slope in slopes)
            face = [
                (high, high) if rise > 0 else (low, low) if rise < 0 else (low, high)
                for (low, high), rise in zip(box, rises, strict=True)
            ]
            if face != box:
                return self.examine(face)
        least = value.abs_lower() if value.is_finite() else arb(0)
        most = whole.abs_upper() if whole.is_finite() else arb.pos_inf()
        return (least / self._weight).lower(), (most / self._weight).upper(), box


@lru_cache(maxsize=256)
def largest_derivative(
    tree: Node,
    inputs: tuple[str, ...],
    nu: int,
    weight_of: Callable[[int], int],
    smooth: bool = True,
) -> Constant:
    """A bracket on the largest |∂^γ f|/Π weight_of(γ_i) for |γ| = nu, tight within its budget."""
    if math.comb(nu + len(inputs) - 1, nu) > MAX_DERIVATIVES:
        raise InputError(
            f"C_K at nu = {nu} needs more than the limit of {MAX_DERIVATIVES} derivatives"
        )
    wanted = list(itertools.combinations_with_replacement(inputs, nu))
    trees = partial_derivatives(tree, wanted, inputs) if smooth else [[tree]]
    heap: list[tuple[arb, int, _WeightedDerivative, _Box]] = []
    lower, ticket = arb(0), itertools.count(0, -1)

    def push(term: _WeightedDerivative, box: _Box) -> None:
        nonlocal lower
        least, most, box = term.examine(box)
        lower = max(lower, least)
        heapq.heappush(heap, (-most, next(ticket), term, box))

    with working_precision(96):
        for variables, derivative in zip(wanted, trees, strict=True):
            weight = math.prod(map(weight_of, Counter(variables).values()))
            push(_WeightedDerivative(derivative, inputs, weight), [(0.0, 1.0)] * len(inputs))
        for _ in range(_MAX_SPLITS):
            bound, _, term, box = heap[0]
            i = max(range(len(box)), key=lambda i: box[i][1] - box[i][0])
            low, high = box[i]
            if -bound <= lower * (1 + _TOLERANCE) or high - low < 2**-48:
                break
            heapq.heappop(heap)
            for half in ((low, (low + high) / 2), ((low + high) / 2, high)):
                push(term, [*box[:i], half, *box[i + 1 :]])
        if not heap[0][0].is_finite():
            raise UndecidedError(f"no bound was found on the kernel's derivatives of order {nu}")
        return Constant(fraction_below(lower), fraction_above(-heap[0][0]))
