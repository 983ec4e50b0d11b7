"""A formula over arrays of parameters: in floats, and certified where they are in doubt."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from flint import arb

from boundcalc.catalogue.catalogue import Expression
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.statement import Statement
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, subtrees
from boundcalc.numeric.brackets import is_monotone
from boundcalc.numeric.context import Context
from boundcalc.numeric.enclosures import decide, with_numbers
from boundcalc.numeric.evaluated import Evaluated
from boundcalc.numeric.parameters import Bindings, Number
from boundcalc.numeric.results import Result
from boundcalc.numeric.sweeps import floats
from boundcalc.numeric.sweeps.grids import SweptValues, read_axis, run_in_blocks
from boundcalc.numeric.value_lists import is_range, read_values
from boundcalc.runtime.precision import working_precision

Progress = Callable[[int, int], None] | None

MAX_POINTS = 50_000_000
MAX_CERTIFIED_POINTS = 1_000_000

# The natural logarithm of a result is kept within ABSOLUTE + RELATIVE * |logarithm|.
ABSOLUTE_ERROR, RELATIVE_ERROR = 2e-10, 1e-12
ACCURACY = (
    "estimated in floating point: the relative error is below 1e-9 within the float range, "
    "and beyond it log10 has 11 right digits"
)


@dataclass(frozen=True, eq=False)
class GridEvaluation(Evaluated):
    """The values of an expression at every point of a grid."""

    axes: Mapping[str, SweptValues] = field(repr=False)
    valid: np.ndarray  # every condition holds, and the expression is defined
    sign: np.ndarray = field(repr=False)
    unmasked_log10: np.ndarray = field(repr=False)  # meaningless where it is not valid
    certified_points: int  # how many were too delicate for floats
    undecided: np.ndarray = field(repr=False)  # not valid, but not shown to fail either
    is_wide: bool = False  # a parameter is known only by a bracket, so the values are safe ends
    kernel: str = ""  # its name, for a plot
    progress: Progress = field(default=None, repr=False)

    accuracy = ACCURACY

    @classmethod
    def of(
        cls,
        expression: Expression,
        context: Context,
        max_points: int = MAX_POINTS,
        progress: Progress = None,
    ) -> Self:
        context, (written,) = context.asking(expression)
        ranges, catalogue = _ranges(context.parameters), context.catalogue
        # A swept parameter is bound to itself, so that neither `unit` nor the kernel sets it.
        bindings = context.with_values({key: key for key in ranges}).bind()
        axes = {key: read_axis(catalogue.symbol(key), values) for key, values in ranges.items()}
        shape, statement = _common_shape(axes, max_points), bindings.statement(written)
        _require_values(statement.parameters, bindings)
        tests = [condition.obligation for condition in statement.conditions]
        fixed = bindings.values(statement.parameters - axes.keys())
        tests += catalogue.constraints({*fixed, *axes})
        keys, nowhere = _wide_parameters(bindings, statement, axes), np.zeros(shape, bool)
        blank = cls(written, statement, bindings, axes, nowhere, nowhere, nowhere, 0, nowhere)
        blank = replace(
            blank, is_wide=bool(keys), kernel=str(context.kernel or ""), progress=progress
        )
        valid, sign, log10, doubtful = _at_safe_ends(blank, tests, keys)
        delicate = np.flatnonzero(doubtful)
        if len(delicate) > MAX_CERTIFIED_POINTS:
            raise InputError(f"over {MAX_CERTIFIED_POINTS:,} points need certified arithmetic")
        for position in blank.counted(delicate, len(delicate)):
            index = np.unravel_index(position, shape)
            try:
                valid[index], sign[index], log10[index] = _certified_point(blank, index)
            except UndecidedError:
                valid[index], blank.undecided[index] = False, True
        return replace(
            blank, valid=valid, sign=sign, unmasked_log10=log10, certified_points=len(delicate)
        )

    def counted(self, points: Iterable[Any], total: int) -> Iterator[Any]:
        for done, point in enumerate(points):
            if self.progress and done % 64 == 0:
                self.progress(done, total)
            yield point

    @property
    def safe_end(self) -> str:
        """Which end of a bracket the values are, if `is_wide`."""
        return "upper" if self.rounding == "up" else "lower"

    @property
    def rounding(self) -> str:
        way = super().rounding
        return "up" if self.is_wide and way == "nearest" else way

    @property
    def shape(self) -> tuple[int, ...]:
        return self.valid.shape

    @cached_property
    def log10(self) -> np.ndarray:
        """Of the absolute value. It is finite far beyond the float range."""
        return self._masked(self.unmasked_log10)

    @cached_property
    def values(self) -> np.ndarray:
        """As floats: inf or 0 beyond their range, where `log10` still has the answer."""
        with np.errstate(over="ignore"):
            return self._masked(self.sign * 10**self.unmasked_log10)

    def _masked(self, array: np.ndarray) -> np.ndarray:
        return array if self.valid.all() else np.ma.masked_array(array, ~self.valid)

    def point(self, index: tuple[int, ...]) -> dict[str, Number]:
        """The swept parameters at one point, exactly."""
        return {key: axis.exact(index, self.shape) for key, axis in self.axes.items()}

    def at(self, *index: int, digits: int = 15) -> Result:
        """One point, certified and with its conditions."""
        bindings = self.bindings.with_numbers(**self.point(index))
        for test in bindings.catalogue.constraints(bindings.numbers):
            if not decide(test, bindings.numbers):
                raise InputError(f"{to_text(test)} fails")
        return Result.of(self.written, bindings, digits)


def _derived_axes(
    bindings: Bindings, statement: Statement, axes: Mapping[str, SweptValues]
) -> dict[str, SweptValues]:
    """Parameters such as a kernel's constant, computed once for each value of what they follow."""
    derived = {}
    for key in statement.parameters & bindings.derived.keys():
        swept = [need for need in bindings.derived[key].needs if need in axes]
        if not swept:
            continue
        distinct = [np.unique(axes[need].given, return_inverse=True) for need in swept]
        codes = np.ravel_multi_index([code for _, code in distinct], [len(v) for v, _ in distinct])
        used, inverse = np.unique(codes, return_inverse=True)
        table = []
        for where in zip(*np.unravel_index(used, [len(v) for v, _ in distinct]), strict=True):
            point = [read_values(v[i])[0] for (v, _), i in zip(distinct, where, strict=True)]
            at = bindings.with_numbers(**dict(zip(swept, point, strict=True)))
            table.append(at.values(frozenset({key}))[key])
        axis = read_axis(bindings.catalogue.symbols[key], table)
        derived[key] = axis.taken(inverse, (len(table),))
    return derived


class _Estimates(NamedTuple):
    valid: np.ndarray
    sign: np.ndarray
    log10: np.ndarray
    doubtful: np.ndarray


def _one_pass(
    trees: list[Node], axes: Mapping[str, SweptValues], shape: tuple[int, ...]
) -> _Estimates:
    """`trees` are the expression and then its conditions."""
    size = math.prod(shape)
    valid, doubtful = np.ones(size, bool), np.zeros(size, bool)
    sign, log10 = np.ones(size, np.int8), np.empty(size)
    for block, (value, *verdicts) in run_in_blocks(trees, axes, shape):
        plain, value = value, floats.as_log(value)
        np.multiply(value.log, 1 / math.log(10), out=log10[block])
        sign[block] = np.asarray(value.sign)  # A lone NaN could not be cast. Its point is in doubt.
        if not (np.all(value.error < ABSOLUTE_ERROR) and np.isfinite(log10[block].sum())):
            finite = np.isfinite(log10[block])
            allowed = ABSOLUTE_ERROR + RELATIVE_ERROR * np.abs(value.log)
            doubtful[block] = ~(finite & (value.error < allowed))
            log10[block][~finite] = 0
            if isinstance(plain, floats.Plain):
                zero = (plain.value == 0) & (plain.error == 0) & ~finite
                doubtful[block] &= ~zero
                log10[block][zero] = -np.inf
        for holds, unsure in verdicts:
            if unsure.any():
                doubtful[block] |= unsure
                holds = holds | unsure
            if not holds.all():
                valid[block] &= holds
    doubtful &= valid
    return _Estimates(*(array.reshape(shape) for array in (valid, sign, log10, doubtful)))


def _in_floats(
    trees: list[Node], axes: Mapping[str, SweptValues], shape: tuple[int, ...]
) -> _Estimates:
    """A quick pass with one error bound a block, then a careful one where that left doubt."""
    if not shape or any(n.op != "name" and n.op not in floats.OPERATIONS for n in subtrees(*trees)):
        return _Estimates(*(np.ones(shape, kind) for kind in (bool, np.int8, float, bool)))
    with np.errstate(all="ignore"):
        estimates = _one_pass(trees, axes, shape)
        if estimates.doubtful.any():
            where = np.nonzero(estimates.doubtful)
            doubted = {key: axis.taken(where, shape) for key, axis in axes.items()}
            with floats.pointwise_errors():
                careful = _one_pass(trees, doubted, where[0].shape)
            for array, better in zip(estimates, careful, strict=True):
                array[where] = better
    return estimates


def _common_shape(axes: Mapping[str, SweptValues], max_points: int) -> tuple[int, ...]:
    try:
        shape = np.broadcast_shapes(*(axis.given.shape for axis in axes.values()))
    except ValueError:
        shapes = ", ".join(f"{key} {axis.given.shape}" for key, axis in axes.items())
        raise InputError(f"the arrays do not broadcast: {shapes}") from None
    if math.prod(shape) > max_points:
        raise InputError(f"this sweep may have at most {max_points:,} points")
    return shape


def _require_values(used: frozenset[str], bindings: Bindings) -> None:
    needs = (source.needs for key, source in bindings.derived.items() if key in used)
    if unset := sorted(used.union(*needs) - bindings.given):
        is_scale = any(bindings.catalogue.symbols[key].scale for key in unset)
        hint = " (--unit sets scale constants to 1)" if is_scale else ""
        raise InputError(f"a sweep needs a value for {', '.join(unset)}{hint}")


def _wide_parameters(
    bindings: Bindings, statement: Statement, axes: Mapping[str, SweptValues]
) -> list[str]:
    """Those that are known only by a bracket at some point of the sweep."""
    keys = bindings.unsure(statement.parameters)
    ends = [_derived_axes(bindings.corners(keys)[end], statement, axes) for end in (0, -1) if keys]
    return [k for k in keys if k not in ends[0] or np.any(ends[0][k].given != ends[1][k].given)]


def _at_safe_ends(sweep: GridEvaluation, tests: list[Node], keys: list[str]) -> _Estimates:
    """The worst corner of the brackets. Where the worst may lie inside, all is in doubt."""
    bindings, statement, axes = sweep.bindings, sweep.statement, sweep.axes
    trees, unsure = [statement.tree, *tests], bindings.unsure(statement.parameters)
    found = []
    for corner in bindings.corners([key for key in unsure if key not in keys])[0].corners(keys):
        numbers = corner.values(statement.parameters - axes.keys())
        columns = {**_derived_axes(corner, statement, axes), **axes}
        found.append(_in_floats([with_numbers(t, numbers) for t in trees], columns, sweep.shape))
    worst, symbols = found[0], bindings.catalogue.symbols
    for other in found[1:]:
        with np.errstate(invalid="ignore"):
            is_larger = other.sign * (other.log10 - worst.log10) > 0
        is_higher = np.where(other.sign == worst.sign, is_larger, other.sign > worst.sign)
        takes = is_higher if sweep.rounding == "up" else ~is_higher
        doubtful = worst.doubtful | other.doubtful | (worst.valid != other.valid)
        sign = np.where(takes, other.sign, worst.sign)
        worst = _Estimates(worst.valid, sign, np.where(takes, other.log10, worst.log10), doubtful)
    if not all(is_monotone(t, key, bindings.numbers, symbols, {}) for t in trees for key in keys):
        worst.doubtful[...] = True
    return worst


def _certified_point(sweep: GridEvaluation, index: Any) -> tuple[bool, int, float]:
    try:
        enclosure = sweep.at(*index).enclosure
    except InputError:  # The expression has no value here, and `at` says why.
        enclosure = None
    if enclosure is None:
        return False, 1, 0.0
    if sweep.is_wide:
        end = enclosure.rounded(sweep.rounding)
        log10 = math.log10(abs(end.mantissa)) + end.exponent if end.mantissa else -math.inf
        return True, end.order()[0], log10
    with working_precision(64):
        ball = arb(enclosure.ball)
        log10 = float(abs(ball).log_base(10)) if ball != 0 else -math.inf
        return True, (ball > 0) - (ball < 0), log10


def _ranges(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The swept parameters. Ranges in text each get an axis of their own, and so form a grid."""
    ranges = {key: value for key, value in parameters.items() if is_range(value)}
    texts = [key for key, value in ranges.items() if isinstance(value, str)]
    depth = max((np.ndim(value) for value in ranges.values()), default=0) if texts else 0
    for position, key in enumerate(texts):
        with located(key):
            values = np.array(read_values(ranges[key]), object)
        ranges[key] = values.reshape(-1, *[1] * (len(texts) - position - 1 + depth))
    return ranges
