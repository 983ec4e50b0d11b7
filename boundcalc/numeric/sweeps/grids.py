"""Running trees over many points in floats: in blocks, with integer-only terms tabulated."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from boundcalc.catalogue.reading import located
from boundcalc.errors import InputError
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, name
from boundcalc.numeric.parameters import Number, out_of_domain
from boundcalc.numeric.program import Program
from boundcalc.numeric.sweeps import floats
from boundcalc.numeric.value_lists import read_values

_BLOCK = 1 << 15  # points at a time, so that the temporaries stay in the cache
_SUBNORMAL = 1e-307  # below it a float is no longer within one part in 2^52 of its decimal


@dataclass(frozen=True)
class SweptValues:
    """One parameter's values: as given, for the certified evaluator, and as floats."""

    given: np.ndarray
    approximate: floats.Real
    integers: range | None  # the range that they lie in, if all are exact integers

    def exact(self, index: tuple[int, ...], shape: tuple[int, ...]) -> Number:
        return read_values(np.broadcast_to(self.given, shape)[index])[0]

    def taken(self, positions: Any, shape: tuple[int, ...]) -> "SweptValues":
        """These values, broadcast to `shape` and then indexed."""

        def pick(array: np.ndarray) -> np.ndarray:
            return np.broadcast_to(array, shape)[positions]

        return SweptValues(pick(self.given), _select(self.approximate, pick), self.integers)


def _exact_array(values: Any) -> np.ndarray:
    if not hasattr(values, "__array__"):
        values = list(values)
    try:
        # A list goes through objects, since numpy would round integers that it mixes with floats.
        array = np.array(values, dtype=object) if isinstance(values, list) else np.asarray(values)
    except ValueError:
        raise InputError("the values do not form an array") from None
    if array.dtype.kind in "iuf" and array.size:
        return array if array.dtype.kind != "f" else array.astype(float, copy=False)
    exact = read_values(array.ravel().tolist())
    small = all(type(value) is int and abs(value) < 2**62 for value in exact)
    return np.array(exact, dtype=np.int64 if small else object).reshape(array.shape)


def read_axis(symbol: Symbol, values: Any) -> SweptValues:
    with located(symbol.name):
        given = _exact_array(values)
        low, high = read_values([given.min(), given.max()])
    whole = given.dtype.kind != "f" or (symbol.integer and np.array_equal(np.floor(given), given))
    if given.dtype == object:
        whole = all(value.denominator == 1 for value in given.flat)
    for value in (low, high):
        if not symbol.admits(value):
            raise out_of_domain(symbol, value)
    if symbol.integer and not whole:
        raise out_of_domain(symbol, read_values(given[given % 1 != 0].flat[0])[0])
    if whole and max(-low, high) < 2**53:
        exact = floats.Plain(given, 0.0, float(max(-low, high)))
        return SweptValues(given, exact, range(int(low), int(high) + 1))
    is_float = given.dtype != object
    if is_float and not (low < _SUBNORMAL and np.any((given != 0) & (abs(given) < _SUBNORMAL))):
        return SweptValues(given, floats.Plain(given, floats.ULP, relative=True), None)
    fractions = np.array(read_values(given.flat), object).reshape(given.shape)
    return SweptValues(given, _from_fractions(fractions), None)


def _from_fractions(given: np.ndarray) -> floats.Real:
    if all(not value or Fraction(1, 10**150) < abs(value) < 10**150 for value in given.flat):
        return floats.Plain(given.astype(float), floats.ULP, relative=True)
    with np.errstate(all="ignore"):
        logs = [floats.as_log(floats.constant(value)) for value in given.flat]
    return floats.Log(*(np.reshape(part, given.shape) for part in zip(*logs, strict=True)))


def _select(value: Any, pick: Any) -> Any:
    """The same kind of value, with `pick` applied to each of its arrays."""
    return type(value)(*(pick(part) if getattr(part, "ndim", 0) else part for part in value))


def _block(value: floats.Real, block: slice) -> floats.Real:
    value = _select(value, lambda part: part[block])
    if isinstance(value, floats.Log):
        return value
    return value._replace(value=np.asarray(value.value, dtype=float))


def _tabulated_names(axes: Mapping[str, SweptValues], size: int) -> list[str]:
    chosen, cells = [], 1
    spans = {key: len(axis.integers) for key, axis in axes.items() if axis.integers}
    for key in sorted(spans, key=spans.__getitem__):
        if cells * spans[key] * 4 <= size:
            chosen.append(key)
            cells *= spans[key]
    return chosen


def _with_placeholders(tree: Node, tabulated: frozenset[str], found: dict[Node, Node]) -> Node:
    """The tree with a name in the place of each largest subtree that can be tabulated."""
    if tree.names <= tabulated:
        return found.setdefault(tree, name(f"#{len(found)}"))
    return tree.with_args([_with_placeholders(arg, tabulated, found) for arg in tree.args])


def _with_one_error(value: Any) -> Any:
    """One error, or one verdict, for a whole table saves looking it up."""
    if isinstance(value, floats.Truth):
        return value._replace(doubtful=value.doubtful if np.any(value.doubtful) else np.False_)
    return value._replace(error=floats.most(value.error))


def run_in_blocks(
    trees: Sequence[Node], axes: Mapping[str, SweptValues], shape: tuple[int, ...]
) -> Iterator[tuple[slice, list[Any]]]:
    """The trees' values at each block of the flattened points."""

    def flat(array: np.ndarray) -> np.ndarray:
        return np.broadcast_to(array, shape).reshape(-1)

    size = math.prod(shape)
    keys = _tabulated_names(axes, size)
    spans = [axes[key].integers or range(0) for key in keys]
    grids = np.meshgrid(*spans, indexing="ij")
    columns = [
        floats.Plain(grid.ravel().astype(float), 0.0, float(np.abs(grid).max())) for grid in grids
    ]
    found: dict[Node, Node] = {}
    outer = [_with_placeholders(tree, frozenset(keys), found) for tree in trees]
    with floats.pointwise_errors():
        tables = Program(list(found), keys, floats.OPERATIONS)(*columns)
    tables = list(map(_with_one_error, tables))
    others = [key for key in axes if key not in keys]
    program = Program(outer, [*(node.value for node in found.values()), *others], floats.OPERATIONS)
    inputs = [_select(axes[key].approximate, flat) for key in others]
    positions = [flat(axes[key].given) for key in keys]
    for start in range(0, size, _BLOCK):
        block = slice(start, start + _BLOCK)
        cell: Any = 0
        for position, span in zip(positions, spans, strict=True):
            cell = cell * len(span) + (position[block].astype(np.intp, copy=False) - span.start)
        looked_up = [
            _select(table, lambda part, cell=cell: part.take(cell, mode="clip")) for table in tables
        ]
        yield block, program(*looked_up, *(_block(value, block) for value in inputs))
