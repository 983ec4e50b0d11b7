"""Points and values in CSV, TSV, whitespace-separated and .npy files.

Each reader takes `header`: whether the first row, titles apart, names the columns. If that is not
given and the row has two readings, the file is refused. `columns` chooses inputs and an output, as
in "a,b:y" or "2-4:6", and `box` is (lower, upper), or else the unit cube.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.arrays import MAX_COORDINATES, Array, coordinate_names, slices
from boundcalc.empirical.datafiles.choice import Choice, Columns, finders
from boundcalc.empirical.datafiles.number_table import NumberTable
from boundcalc.empirical.datafiles.tables import read_table
from boundcalc.empirical.domain import Box, BoxLike, Domain
from boundcalc.errors import InputError
from boundcalc.files import PathLike, file_errors, output_path, replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " "}
_ANYWHERE = Box((-1e300,), (1e300,))


def read_points(
    path: PathLike,
    *,
    distinct: bool = False,
    sorted: bool = False,
    header: bool | None = None,
    columns: Columns | None = None,
    box: BoxLike = None,
) -> Array:
    """Points of the box, one a row, with their coordinates in order if `sorted`.

    `distinct` refuses a repeated point, and with `sorted` also two points of one orbit. A column
    that the header names as values, or that follows the colon of `columns`, is left out.
    """
    domain = Domain.of(sorted, box)
    table = read_numbers(path, in_cube=domain.box == Box(), header=header, columns=columns)
    return table.coordinates().points(domain, distinct)


def read_values(path: PathLike, *, header: bool | None = None) -> Array:
    """One column, or one row, of finite numbers."""
    return read_numbers(path, header=header).single_column()


def read_samples(
    path: PathLike,
    *,
    distinct: bool = True,
    sorted: bool = False,
    header: bool | None = None,
    columns: Columns | None = None,
    box: BoxLike = None,
) -> tuple[Array, Array]:
    """Points as `read_points` gives them, and the column named as values, or else the last."""
    coordinates, values = read_numbers(path, header=header, columns=columns).samples()
    return coordinates.points(Domain.of(sorted, box), distinct), values


def check_points_path(path: PathLike) -> str:
    """The file's ending, which must name a format, at a path that can be written."""
    ending = Path(path).suffix.lower()
    if ending != ".npy" and ending not in _SEPARATORS:
        raise InputError(f"cannot write {path}: its name must end in .csv, .tsv, .txt or .npy")
    output_path(path)
    return ending


def write_points(path: PathLike, X: ArrayLike, names: Sequence[str] = ()) -> None:
    """Write every digit, in the format that the file's ending names."""
    points, ending = _ANYWHERE.points(X), check_points_path(path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        if ending == ".npy":
            np.save(file, points)
        else:
            file.writelines(map(str.encode, point_lines(points, names, _SEPARATORS[ending])))


def point_lines(points: Array, names: Sequence[str] = (), separator: str = ",") -> Iterator[str]:
    """A header, by default x1, x2, …, and then the points, in blocks of whole lines."""
    names = names or coordinate_names(points.shape[1])
    yield separator.join(f'"{name}"' if separator in name else name for name in names) + "\n"
    for rows in slices(len(points), 4096):
        yield "".join(separator.join(map(repr, point)) + "\n" for point in points[rows].tolist())


def read_numbers(
    path: PathLike,
    *,
    in_cube: bool = False,
    header: bool | None = None,
    keep_texts: bool = False,
    columns: Columns | Choice | None = None,
) -> NumberTable:
    """The table in a text or .npy file. `in_cube` says that the numbers should be in [0, 1]."""
    choice = None if columns is None else Choice.of(columns)
    if Path(path).suffix.lower() != ".npy":
        return read_table(path, in_cube, header, keep_texts, choice)
    with file_errors("read", path):
        try:
            stored = np.lib.format.open_memmap(path, mode="r")
        except OSError:
            raise
        except Exception:  # A damaged header raises whatever numpy's parser happens to meet.
            raise InputError(f"{path}: the file is not a .npy array of numbers") from None
    if stored.dtype.kind not in "biuf" or stored.ndim not in (1, 2):
        raise InputError(f"{path}: expected real numbers in an array of shape (n, d)")
    if not 0 < stored.size <= MAX_COORDINATES:
        raise InputError(f"{path}: expected from 1 to {MAX_COORDINATES:,} numbers")
    values = np.array(stored, np.float64).reshape(len(stored), -1)
    rows = range(1, len(values) + 1)
    if choice is None:
        return NumberTable(path, values, rows)
    positions = choice.positions([], values.shape[1])
    names, has_output = finders([], positions), bool(choice.output)
    return NumberTable(path, values[:, positions], rows, names=names, has_output=has_output)
