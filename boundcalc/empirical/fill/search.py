"""Branch and bound for the largest F(x) = min ‖x − p‖² over the cube or the sorted simplex.

The search is depth first. Each open box has a bound on F and a run of the sites that can be nearest
in it. A box is closed once its bound is within a factor of the largest F found.

In many dimensions few sites can be ruled out, so a long run keeps only those near its box. That can
only raise a bound. A record is checked against every site, and a site that was missed comes back.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.domain import Domain
from boundcalc.empirical.fill import relaxation
from boundcalc.empirical.fill.boxes import (
    SearchBox,
    best_cover,
    inner_loop,
    list_contenders,
    nearest,
    settle,
)
from boundcalc.empirical.fill.relaxation import LinearProgram
from boundcalc.empirical.jit.compiled import compiled

# A box gets its own copy of its sites only if that is shorter by this factor, so the copies along
# one branch take at most 1/(1 − factor) times the room of the design.
_WORTH_COPYING = 0.75
_DEPTH_PER_AXIS = 128
_FEW_DIMENSIONS = 4


class Stack(NamedTuple):
    lows: Array
    highs: Array
    bounds: Array
    runs: NDArray[np.int64]


class FarthestPointSearch(NamedTuple):
    sites: Array
    n: int  # The first n sites are the design.
    stack: Stack
    box: SearchBox
    program: LinearProgram
    farthest: Array
    largest: Array  # F(farthest), alone in an array.
    scratch: Array
    places: NDArray[np.int64]


def start_search(domain: Domain, points: Array) -> FarthestPointSearch:
    """A search whose one open box is the domain's, and whose farthest point is the best vertex."""
    n, d = points.shape
    guesses, (low, high) = domain.vertices(d), domain.box.corners(d)
    best, largest = _farthest_candidate(points.copy(), guesses)  # The copy is never read-only.
    depth = _DEPTH_PER_AXIS * d
    sites = np.empty((d, int((n + depth) / (1 - _WORTH_COPYING))))
    sites[:, :n] = points.T
    stack = Stack(
        np.empty((depth, d)), np.empty((depth, d)), np.empty(depth), np.empty((depth, 2), np.int64)
    )
    stack.lows[0], stack.highs[0] = low, high
    stack.bounds[0], stack.runs[0] = ((high - low) ** 2).sum(), (0, n)
    room = max(n, relaxation.RECENT_SITES) + 1
    return FarthestPointSearch(
        sites=sites,
        n=n,
        stack=stack,
        box=SearchBox(*np.empty((4, d))),
        program=relaxation.empty_program(points.T),
        farthest=guesses[best].copy(),
        largest=np.array([largest]),
        scratch=np.empty((2, room)),
        places=np.empty(room, np.int64),
    )


@inner_loop
def _record(search: FarthestPointSearch, point: Array, value: float) -> None:
    if value > search.largest[0]:
        search.largest[0] = value
        for k in range(len(point)):
            search.farthest[k] = point[k]


@inner_loop
def _move_inside(program: LinearProgram, box: SearchBox, ordered: bool) -> None:
    """Make the program's point the nearby point of the box, in order if that is required."""
    point = program.point
    for k in range(len(point)):
        point[k] = np.fmin(np.fmax(box.centre[k] + program.vertex[k], box.low[k]), box.high[k])
        if ordered and k > 0:
            point[k] = np.fmin(point[k], point[k - 1])


@inner_loop
def _choose_cut(box: SearchBox, point: Array, optimal: bool) -> tuple[int, float]:
    """Cut the axis on which the linear program errs most at its point: (x − low)(high − x).

    A cut through the point removes that error, and follows the walls of a lattice's cells.
    A point short of the optimum is not trusted so far as to cut off a sliver.
    """
    axis, worst = 0, -1.0
    for k in range(len(point)):
        error = (point[k] - box.low[k]) * (box.high[k] - point[k])
        if not optimal:
            error += 0.08 * box.radius[k] * box.radius[k]
        if error > worst:
            axis, worst = k, error
    central = abs(point[axis] - box.centre[axis]) < 0.6 * box.radius[axis]
    return axis, point[axis] if optimal or central else box.centre[axis]


@inner_loop
def _keep_nearer(gaps: Array, places: NDArray[np.int64], count: int) -> int:
    """If most of many sites lie outside the box, drop those whose gap to it is above the mean."""
    inside, total = 0, 0.0
    for i in range(count):
        inside += gaps[places[i]] == 0
        total += gaps[places[i]]
    if count <= 4 * inside + 150:
        return count
    kept, limit = 0, 1.001 * total / count
    for i in range(count):
        places[kept] = places[i]
        kept += gaps[places[i]] <= limit
    return kept


@inner_loop
def _keep_contenders(
    search: FarthestPointSearch, start: int, count: int, leader: int, bound: float
) -> tuple[int, int]:
    sites, places = search.sites, search.places
    kept = list_contenders(sites, start, count, search.box, leader, bound, search.scratch, places)
    if len(sites) > _FEW_DIMENSIONS:
        kept = _keep_nearer(search.scratch[0], places, kept)
    if kept > _WORTH_COPYING * count or start + count + kept > sites.shape[1]:
        return start, count
    for k in range(len(sites)):
        old, new = sites[k, start:], sites[k, start + count :]
        for i in range(kept):
            new[i] = old[places[i]]
    return start + count, kept


@compiled(fastmath=False, _nrt=False)
def advance(
    search: FarthestPointSearch, depth: int, ordered: bool, factor: float, work: float
) -> int:
    """Close or halve boxes for about `work` operations. Returns how many are still open.

    Wherever a box or a part of one was closed, F ≤ factor · largest.
    """
    sites, stack, box, program = search.sites, search.stack, search.box, search.program
    squares, d = search.scratch[0], len(sites)
    while 0 < depth < len(stack.bounds) and work > 0:
        depth -= 1
        start, count, bound = stack.runs[depth, 0], stack.runs[depth, 1], stack.bounds[depth]
        for k in range(d):
            box.low[k], box.high[k] = stack.lows[depth, k], stack.highs[depth, k]
        if bound <= factor * search.largest[0] or not settle(box, ordered):
            continue
        work -= d * (count + 30)
        cover = best_cover(sites, start, count, box, squares)
        bound = np.fmin(bound, squares[cover])
        if bound <= factor * search.largest[0]:
            continue

        optimal = False
        # In few dimensions it is cheaper to halve a crowded box, until it is small beside its hole.
        if d > _FEW_DIMENSIONS or count <= 40 or box.radius[0] * box.radius[0] < 0.01 * bound:
            work -= 4 * d * (count + 40 * d)
            enough = factor * search.largest[0]
            optimal = relaxation.solve(
                program, sites, start, count, cover, box, ordered, enough, squares
            )
            relaxed = relaxation.certified_bound(program, box)
            if relaxed <= enough:
                continue
            bound = np.fmin(bound, relaxed)
            _move_inside(program, box, ordered)
            value = squares[nearest(sites, start, count, program.point, squares)]
            if d > _FEW_DIMENSIONS and start > 0 and value > search.largest[0]:
                work -= d * search.n
                place = nearest(sites, np.int64(0), search.n, program.point, squares)
                if squares[place] < value and count < min(search.n, sites.shape[1] - start):
                    for k in range(d):
                        sites[k, start + count] = sites[k, place]
                    count += 1
                value = squares[place]
            _record(search, program.point, value)
            enough = factor * search.largest[0]
            if bound <= enough:
                continue
            if relaxed < np.inf:
                relaxation.trim(program, box, relaxed - enough)
            if not settle(box, ordered):
                continue
        else:
            for k in range(d):
                program.point[k] = box.centre[k]

        start, count = _keep_contenders(search, start, count, cover, bound)
        axis, cut = _choose_cut(box, program.point, optimal)
        if not box.low[axis] < cut < box.high[axis]:
            axis, cut = _choose_cut(box, box.centre, False)
        for half in range(depth, depth + 2):
            stack.runs[half, 0], stack.runs[half, 1], stack.bounds[half] = start, count, bound
            for k in range(d):
                stack.lows[half, k], stack.highs[half, k] = box.low[k], box.high[k]
        upper_first = program.point[axis] > box.centre[axis]
        stack.lows[depth + upper_first, axis] = stack.highs[depth + 1 - upper_first, axis] = cut
        depth += 2
    return depth


@compiled(fastmath={"reassoc", "contract"}, _nrt=False)
def _farthest_candidate(points: Array, candidates: Array) -> tuple[int, float]:
    """The candidate with the largest F, and that F. A few points rule out most candidates."""
    best, largest = 0, -1.0
    for j in range(len(candidates)):
        least = np.inf
        for i in range(len(points)):
            square = 0.0
            for k in range(points.shape[1]):
                step = points[i, k] - candidates[j, k]
                square += step * step
            if square < least:
                least = square
                if least <= largest:
                    break
        if least > largest:
            best, largest = j, least
    return best, largest
