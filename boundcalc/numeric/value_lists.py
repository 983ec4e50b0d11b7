"""Several values for one parameter: `1..20`, `1,2,4`, `0..1:0.25` and `1e3..1e30:*10`."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from boundcalc.errors import InputError, excerpt
from boundcalc.language.tree import Node
from boundcalc.numeric.parameters import Derived, Number, as_number, read_value

MAX_VALUES = 1_000_000
_MAX_GEOMETRIC_VALUES = 10_000


def is_range(value: Any) -> bool:
    """Whether a parameter is given several values, in text or as a collection."""
    if isinstance(value, str):
        return ".." in value or len(_items(value)) > 1
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


def _items(text: str) -> list[str]:
    """Split at commas, except those between the arguments of a function."""
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items


def _rational(value: Any) -> Number:
    found = read_value(value)
    if isinstance(found, Node):
        raise InputError(f"the values of a range must be rational numbers, not {excerpt(value)}")
    return found


def _progression(text: str) -> list[Number]:
    ends, _, stride = (part.strip() for part in text.partition(":"))
    first, last = map(_rational, ends.split("..", 1))
    if first > last:
        raise InputError(f"the range {excerpt(text)} is empty: its smaller end comes first")
    if stride.startswith("*"):
        return _geometric(first, last, _rational(stride[1:]))
    if not stride and (first.denominator, last.denominator) != (1, 1):
        raise InputError(f"the range {excerpt(text)} needs a step, as in 0..1:0.1 or 1e-6..1:*10")
    step = _rational(stride or 1)
    if step <= 0:
        raise InputError(f"the step of {excerpt(text)} must be positive")
    count = (last - first) // step + 1
    if count > MAX_VALUES:
        raise InputError(
            f"the range {excerpt(text)} has more than {MAX_VALUES:,} values; "
            "give a step, as in 1e3..1e30:*10"
        )
    scale = first.denominator * step.denominator  # Integers add much faster than fractions.
    start, stride_length = int(first * scale), int(step * scale)
    tops = range(start, start + count * stride_length, stride_length)
    return list(tops) if scale == 1 else [as_number(Fraction(top, scale)) for top in tops]


def _geometric(first: Number, last: Number, factor: Number) -> list[Number]:
    if first <= 0 or factor <= 1:
        raise InputError("a range with a factor must start above 0, and the factor must exceed 1")
    values: list[Number] = []
    value = Fraction(first)
    while value <= last:
        if len(values) == _MAX_GEOMETRIC_VALUES or value.denominator.bit_length() > 20_000:
            raise InputError("the range has too many values; give a larger factor")
        values.append(_rational(value))
        value *= factor
    return values


def read_values(values: Any) -> list[Number]:
    """The exact numbers of a range, a list, a collection or a single value. Ends are included."""
    if not isinstance(values, str):
        found = [_rational(value) for value in (values if is_range(values) else [values])]
    else:
        found = []
        for item in _items(values):
            found += _progression(item) if ".." in item else [_rational(item)]
            if len(found) > MAX_VALUES:
                raise InputError(f"a parameter may take at most {MAX_VALUES:,} values")
    if not found:
        raise InputError("a parameter is given no value at all")
    return found


def telling_values(values: Any) -> list[Number | Node]:
    """Enough of a parameter's values to tell their extent, and whether all are integers.

    What cannot be read tells nothing here, and is refused where the values are used.
    """
    try:
        if not is_range(values):
            return [] if isinstance(values, Derived) else [read_value(values)]
        if isinstance(values, str):
            return [value for item in _items(values) for value in _telling_ends(item)]
        if isinstance(values, Iterator):
            return []
        import numpy as np

        array = np.asarray(values if hasattr(values, "__array__") else list(values))
        if array.dtype.kind not in "iuf":
            return [read_value(value) for value in array.flat]
        broken = array[array != np.floor(array)][:1] if array.dtype.kind == "f" else []
        return [read_value(value) for value in (array.min(), array.max(), *broken)]
    except ValueError:
        return []


def _telling_ends(item: str) -> list[Number | Node]:
    ends, _, stride = item.partition(":")
    found = [read_value(end) for end in ends.split("..") if not re.fullmatch(r"\s*(-?oo)?\s*", end)]
    if stride.strip() and found and not isinstance(first := found[0], Node):
        is_factor, step = stride.strip().startswith("*"), _rational(stride.strip().lstrip("*"))
        second = first * step if is_factor else first + step
        found += [second] if second.denominator != 1 and second <= _rational(found[-1]) else []
    return found


def whole_numbers(key: str, text: str) -> list[int]:
    """A number, a list or a range, such as 1e4 or 16..1024:*2."""
    values = read_values(text)
    if any(value.denominator != 1 for value in values):
        raise InputError(f"{key} must be a whole number, not {excerpt(text)}")
    return [int(value) for value in values]
