"""Points of a region, to try a claim at. They only ever guide a search or refute."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, fmpq

from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node
from boundcalc.numeric.balls import exact, fraction, is_finite
from boundcalc.numeric.enclosures import CERTIFIED
from boundcalc.numeric.normal_form.forms import Atom
from boundcalc.numeric.normal_form.region import End, Region
from boundcalc.numeric.normal_form.trees import has_binder
from boundcalc.numeric.program import Program

Point = dict[str, Any]  # of fmpq

_MAX_DECADES = 4000
_WHOLE_STEPS = (0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 19, 29, 49, 99, 999, 9999, 10**6, 10**12, 10**30)
_STEPS = ("0", "1", "1/2", "2", "1/10", "3", "10", "1/100", "1/4", "3/4", "3/2", "5", "100")
_FAR_STEPS = ("1e-3", "1e3", "1e-6", "1e6", "1e-12", "1e12", "1e-30", "1e30")
_SHARES = ("0", "1", "1/2", "1/4", "3/4", "1/10", "9/10", "1/100", "99/100", "1e-6", "0.999999")


@lru_cache(maxsize=4096)
def evaluator(tree: Node) -> Callable[[Point], Any]:
    """The tree's ball, or three-valued truth, at a point. It runs under `working_precision`."""
    program = Program([tree], sorted(tree.names), CERTIFIED)
    return lambda point: program(*[point[key] for key in program.inputs])[0]


@lru_cache(maxsize=1024)
def values_of(symbol: Symbol) -> tuple[Any, ...]:
    """Values across a symbol's range, the simplest first."""
    low, high = symbol.lower, symbol.upper
    steps = [Fraction(s) for s in (_WHOLE_STEPS if symbol.integer else _STEPS + _FAR_STEPS)]
    if low is not None and high is not None:
        found = [low + (high - low) * Fraction(share) for share in _SHARES]
        found = (
            [low + s for s in steps] + [Fraction(x // 1) for x in found]
            if symbol.integer
            else found
        )
    elif low is None and high is None:
        found = [sign * step for step in steps for sign in (1, -1)]
    else:
        found = [low + s if low is not None else (high or 0) - s for s in steps]
    return tuple(exact(value) for value in dict.fromkeys(found) if symbol.admits(value))


def short(ball: Any, side: int, digits: int = 3) -> Any | None:
    """A short decimal at or above the ball if `side` is 1, and at or below it if -1."""
    if type(ball) is fmpq and ball.height_bits() < 24:
        return ball
    ball = arb(ball)
    decades = abs(ball).log_base(10)
    if not abs(decades) < _MAX_DECADES:
        return None
    unit = fmpq(10) ** (math.floor(float(decades)) + 1 - digits)
    whole = (side * ball / unit).upper().ceil().unique_fmpz()
    return None if whole is None else side * whole * unit


def _moved_inside(point: Point, end: End, symbol: Symbol, rng: random.Random) -> None:
    """Put one coordinate at or near a bound that depends on the others."""
    edge = evaluator(end.form.tree)(point)
    if is_finite(edge) and (edge := short(edge, -end.side)) is not None:
        inset = rng.choice((0, 0, fmpq(1, 100), fmpq(1, 4), fmpq(1, 2), fmpq(9, 10), 10))
        value = edge - end.side * inset * (abs(edge) or 1)
        point[end.key] = fmpq(end.side * (end.side * value).floor()) if symbol.integer else value


def _is_inside(point: Point, region: Region) -> bool:
    if not all(region.symbols[key].admits(fraction(value)) for key, value in point.items()):
        return False
    # The sign of a convergent series is a theorem, and slow to confirm.
    series = {Atom("opaque", value=node).form for node in region.opaque if node.binds}
    facts = (fact for fact in region.facts if not (series and series & {fact.form, -fact.form}))
    return all(evaluator(fact.tree)(point) for fact in facts)


def _simplest_first(choices: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    for reach in range(1, max(map(len, choices), default=1) + 1):
        for places in itertools.product(*(range(min(reach, len(c))) for c in choices)):
            if max(places, default=0) == reach - 1:
                yield tuple(c[place] for c, place in zip(choices, places, strict=True))


def points(region: Region, count: int, largest: int | None = None) -> Iterator[Point]:
    """Those of about 2*count seeded tries that land in the region: simple ones, then any."""
    keys, rng = sorted(region.symbols), random.Random(0)
    choices = [values_of(region.symbols[key]) for key in keys]
    if largest:
        choices = [tuple(v for v in values if abs(v) <= largest) for values in choices]
    if not all(choices):
        return
    simplest = [values[0] for values in choices]
    extremes = (
        (*simplest[:place], end, *simplest[place + 1 :])
        for place, values in enumerate(choices)
        for end in (min(values), max(values))
    )
    scattered = (tuple(rng.choice(values) for values in choices) for _ in range(count))
    tries = itertools.chain(itertools.islice(_simplest_first(choices), count), scattered, extremes)
    seen = set()
    bounds = [(end, evaluator(end.fact.tree)) for end in region.ends]
    for values in tries if count else ():
        start = dict(zip(keys, values, strict=True))
        for attempt in range(4 if region.ends else 1):
            point = dict(start)
            for end, holds in rng.sample(bounds, len(bounds)) if attempt else ():
                if not holds(point):
                    _moved_inside(point, end, region.symbols[end.key], rng)
            if largest and any(abs(value) > largest for value in point.values()):
                continue
            if (place := tuple(point.values())) in seen:
                break
            if _is_inside(point, region):
                seen.add(place)
                yield point
                break


def size_limit(*trees: Node) -> int | None:
    """How large a coordinate may be. A sum takes time in proportion to its length."""
    return 100 if any(map(has_binder, trees)) else None
