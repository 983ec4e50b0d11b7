"""The data of a fit and the points to evaluate it at, from files that have to agree."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.datafiles.choice import Choice, NoSuchColumn
from boundcalc.empirical.datafiles.headers import HeaderInDoubt
from boundcalc.empirical.datafiles.number_table import NumberTable
from boundcalc.empirical.domain import Box, Domain
from boundcalc.empirical.pointfiles import read_numbers
from boundcalc.errors import InputError, excerpt


def read_inputs(
    domain: Domain,
    file: str,
    values: str | None,
    at: str | None,
    typed: Sequence[str],
    *,
    distinct: bool,
    header: bool | None,
    columns: str | None = None,
) -> tuple[NumberTable, Array, Array]:
    """The points as `file` has them, their values, and the queries: in `at`, then those `typed`."""
    box = domain.box

    def read(path: str, of_points: bool = False, choice: Choice | None = None) -> NumberTable:
        reading = partial(read_numbers, path, in_cube=of_points and box == Box(), columns=choice)
        # Among several files `header` settles doubts only, lest it cost a clear file its first row.
        if header is not None and (values, at) != (None, None):
            with suppress(HeaderInDoubt):
                return reading()
        return reading(header=header)

    def read_queries(path: str) -> NumberTable:
        """With the chosen columns' names, or with the inputs alone, or laid out as the data are."""
        if choice is None:
            return read(path, True).coordinates().in_order_of(data.header)
        if data.header:
            with suppress(NoSuchColumn, HeaderInDoubt):
                return read(path, True, Choice(data.names))
        with suppress(InputError):
            if (table := read(path, True).coordinates()).width == data.width:
                return table.in_order_of(data.header)
        return read(path, True, Choice(data.names))

    choice = None if columns is None else Choice.of(columns)
    if values is None:
        data, y = read(file, choice=choice).samples()
    elif choice and choice.output:
        raise InputError("--columns names an output, so leave out --values")
    else:
        data, y = read(file, True, choice).coordinates(), read(values).single_column()
    data.points(domain, distinct)
    d, blocks = data.width, []
    if at is not None:
        queries = read_queries(at)
        if queries.width != d:
            raise InputError(
                f"{at}: its points have {queries.width} coordinates, and the data's {d}"
            )
        blocks.append(queries.points(Domain(box)))
    blocks += [_typed_point(text, box, d) for text in typed]
    return data, y, np.vstack([np.empty((0, d)), *blocks])


def _typed_point(text: str, box: Box, d: int) -> Array:
    with suppress(ValueError):
        point = np.array([[float(part) for part in text.replace(",", " ").split()]])
        if point.size == d and box.contains(point).all():
            return point
    where = "from 0 to 1" if box == Box() else f"in the box {box.text}"
    raise InputError(f"--point takes {d} number(s) {where}, not {excerpt(text)}")
