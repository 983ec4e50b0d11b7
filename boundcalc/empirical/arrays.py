"""Arrays of points, one a row: their shape, their size, their blocks and their text."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc.errors import InputError
from boundcalc.language.prose import maths

Array = NDArray[np.float64]

MAX_DIMENSION = 100
MAX_COORDINATES = 50_000_000


def require_size(n: int, d: int) -> None:
    if not (isinstance(n, int | np.integer) and isinstance(d, int | np.integer)):
        raise InputError("a design's n and d must be whole numbers")
    if not 1 <= d <= MAX_DIMENSION:
        raise InputError(f"the dimension must be from 1 to {MAX_DIMENSION}, not {d}")
    if n < 1:
        raise InputError("a design needs at least one point")
    if int(n) * int(d) > MAX_COORDINATES:
        raise InputError(f"a design may have at most {MAX_COORDINATES:,} coordinates (n times d)")


def point_rows(X: ArrayLike, d: int | None = None) -> Array:
    """Shape (n, d). A flat array holds points on a line, or is one point if d is its length."""
    try:
        given = np.asarray(X)
        if given.dtype.kind not in "biufO":
            raise TypeError
        array = given.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError("points must be rows of real numbers, all of one length") from None
    if array.ndim < 2:
        array = array.reshape(-1, d if d and array.size in (0, d) else 1)
    if array.ndim > 2 or array.shape[1] == 0:
        raise InputError(f"points must have shape (n, d) with d >= 1, not {array.shape}")
    if d is not None and array.shape[1] != d:
        raise InputError(f"expected points with {d} coordinates, not {array.shape[1]}")
    return array


def value_column(y: ArrayLike, n: int) -> Array:
    """A copy of the values at n points, which must be real and finite."""
    try:
        if np.iscomplexobj(y):
            raise TypeError
        values = np.array(y, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise InputError("the values must be real numbers") from None
    if values.shape not in ((n,), (n, 1)):
        raise InputError(f"expected one value for each of the {n:,} points, not {values.shape}")
    if (bad := ~np.isfinite(values)).any():
        raise InputError(f"the value in row {int(bad.argmax()) + 1} is not finite")
    return values.ravel()


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` (and at least one) that cover range(length)."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def index_grid(q: int, d: int) -> NDArray[np.int64]:
    """Every row of d numbers from range(q), in dictionary order."""
    return np.arange(q**d)[:, None] // q ** np.arange(d)[::-1] % q


def tensor(axes: Iterable[Array]) -> Array:
    """Every combination of one value from each axis. Unlike a mesh, it may have 100 axes."""
    points = np.empty((1, 0))
    for values in axes:
        last = np.tile(values.ravel(), len(points))
        points = np.column_stack([np.repeat(points, values.size, axis=0), last])
    return points


def coordinate_names(d: int) -> list[str]:
    return [maths(f"x{k + 1}") for k in range(d)]


def every_digit(values: ArrayLike) -> list[str]:
    """Floats as text that reads back to the same floats."""
    return list(map(repr, np.asarray(values).tolist()))


def refuse_rows(bad: NDArray[np.bool_] | np.bool_, complaint: str) -> None:
    """Raise an error that names the first bad row, counting from 1."""
    if bad.any():
        raise InputError(f"the point in row {int(bad.argmax()) + 1} {complaint}")
