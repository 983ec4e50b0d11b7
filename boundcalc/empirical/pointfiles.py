"""Points and values in CSV, TSV, whitespace-separated and .npy files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.cube import MAX_COORDINATES, Array, cube_points, sort_points
from boundcalc.empirical.numberfiles import Table, read_table
from boundcalc.errors import InputError
from boundcalc.files import PathLike, replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " "}


def read_points(path: PathLike, *, distinct: bool = False, sorted: bool = False) -> Array:
    """Points of the unit cube, one a row, with their coordinates in order if `sorted`.

    `distinct` refuses a repeated point, and with `sorted` also two points of one orbit.
    """
    table = read_numbers(path, in_cube=True)
    return _points(table, table.values, distinct, sorted)


def read_values(path: PathLike) -> Array:
    """One column, or one row, of finite numbers."""
    table = read_numbers(path, in_cube=False)
    if min(table.values.shape) > 1:
        raise InputError(
            f"{path}: expected one column of values, but found {table.values.shape[1]}; "
            "if its commas mark decimals, put a name above the column"
        )
    return _finite(table).ravel()


def read_samples(
    path: PathLike, *, distinct: bool = True, sorted: bool = False
) -> tuple[Array, Array]:
    """Points as `read_points` gives them, and the values in the last column."""
    table = read_numbers(path, in_cube=False)
    if table.values.shape[1] < 2:
        raise InputError(f"{path}: expected columns of coordinates, and then one of values")
    return _points(table, table.values[:, :-1], distinct, sorted), _finite(table)[:, -1].copy()


def check_points_path(path: PathLike) -> str:
    """The file's ending, which must name a format."""
    ending = Path(path).suffix.lower()
    if ending != ".npy" and ending not in _SEPARATORS:
        raise InputError(f"cannot write {path}: its name must end in .csv, .tsv, .txt or .npy")
    return ending


def write_points(path: PathLike, X: ArrayLike) -> None:
    """Write every digit, in the format that the file's ending names."""
    points, ending = cube_points(X), check_points_path(path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        if ending == ".npy":
            np.save(file, points)
        else:
            file.writelines(line.encode() for line in point_lines(points, _SEPARATORS[ending]))


def point_lines(points: Array, separator: str = ",") -> Iterator[str]:
    """A header x1, x2, … and then the points, in blocks of whole lines."""
    yield separator.join(f"x{k + 1}" for k in range(points.shape[1])) + "\n"
    for start in range(0, len(points), 4096):
        block = points[start : start + 4096].tolist()
        yield "".join(separator.join(map(repr, point)) + "\n" for point in block)


def read_numbers(path: PathLike, *, in_cube: bool = False) -> Table:
    """The table in a text or .npy file. `in_cube` says that the numbers should be in [0, 1]."""
    if Path(path).suffix.lower() != ".npy":
        return read_table(path, in_cube=in_cube)
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except Exception:  # A damaged header raises whatever numpy's parser happens to meet.
        raise InputError(f"{path}: the file is not a .npy array of numbers") from None
    if stored.dtype.kind not in "biuf" or stored.ndim not in (1, 2):
        raise InputError(f"{path}: expected real numbers in an array of shape (n, d)")
    if not 0 < stored.size <= MAX_COORDINATES:
        raise InputError(f"{path}: expected from 1 to {MAX_COORDINATES:,} numbers")
    values = np.array(stored, np.float64).reshape(len(stored), -1)
    return Table(path, values, range(1, len(values) + 1))


def _finite(table: Table) -> Array:
    bad = ~np.isfinite(table.values).all(axis=1)
    if bad.any():
        raise InputError(f"{table.row_name(int(bad.argmax()))}: a value is not finite")
    return table.values


def _points(table: Table, coordinates: Array, distinct: bool, sorted: bool) -> Array:
    given = cube_points(coordinates, table.row_name)
    points = sort_points(given) if sorted else given
    if distinct:
        _, firsts, labels = np.unique(points, axis=0, return_index=True, return_inverse=True)
        earliest = firsts[labels.ravel()]
        for row in np.flatnonzero(earliest != np.arange(len(points)))[:1]:
            same = (given[row] == given[earliest[row]]).all()
            raise InputError(
                f"{table.row_name(row)}: the point {'repeats' if same else 'is a permutation of'} "
                f"the one in row {table.rows[earliest[row]]}"
            )
    return points
