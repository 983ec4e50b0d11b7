"""Arrays that hold either floats or Arb balls.

The kernels' formulas are written once, on numpy arrays. An array of dtype object holds balls, and
is used inside `working_precision`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

Numbers = NDArray[Any]

FLOAT_BITS = 56

to_balls = np.frompyfunc(arb, 1, 1)


def holds_balls(array: Numbers) -> bool:
    return array.dtype == object


def bits_of(array: Numbers) -> int:
    """The precision to aim for when computing with this array."""
    return int(ctx.prec) if holds_balls(array) else FLOAT_BITS


def like(array: Numbers, constants: Sequence[Any]) -> Numbers:
    """The constants, as the kind of number that the array holds."""
    return np.array(constants, dtype=object).astype(array.dtype)
