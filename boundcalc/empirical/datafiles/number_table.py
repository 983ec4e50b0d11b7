"""A file's numbers, and which of them are coordinates and which are values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boundcalc.empirical.arrays import Array, coordinate_names
from boundcalc.empirical.datafiles.columns import (
    CHOOSE,
    cannot_be_value,
    coordinate_order,
    foreign_names,
    plain,
    read_back,
    value_columns,
)
from boundcalc.empirical.domain import Domain
from boundcalc.errors import InputError, excerpt
from boundcalc.files import PathLike


@dataclass(frozen=True)
class NumberTable:
    """`rows[i]` is the row of the file, counting from 1, that holds `values[i]`."""

    path: PathLike
    values: Array
    rows: Sequence[int]
    titles: tuple[str, ...] = ()  # the header, as it is written
    texts: Sequence[str] = ()  # each number in turn with all its digits, if they were asked for
    names: tuple[str, ...] = ()  # what finds each chosen column in another file: its name, or #N
    has_output: bool = False  # whether the last of those was chosen as the output

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(map(plain, self.titles))

    @property
    def heading(self) -> Sequence[str]:
        """To print over these coordinates: the file's own names if they are safe, or x1, x2, …"""
        is_safe = self.titles and read_back(self.titles)
        return self.titles if is_safe else coordinate_names(self.width)

    def row_name(self, i: int) -> str:
        return f"{self.path}, row {self.rows[i]}"

    def single_column(self) -> Array:
        """The one column, or the one row, of finite numbers."""
        if self.width == 1:
            return self._column(0)
        if len(self.values) > 1 or not all(map(str.isdigit, self.header)):
            raise self._error(
                f"expected one column of values, but found {self.width}"
                + "; if its commas mark decimals, put a name above the column" * (not self.header)
            )
        return self._finite().ravel()

    def samples(self) -> tuple["NumberTable", Array]:
        """The coordinates, and the column that is named as values, or else the last."""
        if self.names:
            if self.width < 2:
                raise self._error("--columns needs inputs and then an output, as in a,b:y")
            return self._with_columns([*range(self.width - 1)]), self._finite()[:, -1].copy()
        if self.width < 2:
            raise self._error("expected columns of coordinates, and then one of values")
        column, *more = value_columns(self.header) or [self.width - 1]
        if more:
            raise self._error(f"the header names {1 + len(more)} columns of values; {CHOOSE}")
        values = self._column(column)
        return self.coordinates([column]), values

    def coordinates(self, values: Sequence[int] = ()) -> "NumberTable":
        """The table without its columns of `values`: by default, those that the header names so."""
        if self.names:
            return self._with_columns([*range(self.width - self.has_output)])
        values = values or value_columns(self.header)
        if len(values) == self.width:
            raise self._error("the header names values, and no coordinates")
        columns = [k for k in range(self.width) if k not in values]
        names = [name for k, name in enumerate(self.header) if k not in values]
        for name in foreign_names(names):
            raise self._error(
                f"the column {excerpt(name)} may not be a coordinate; name the "
                f"coordinates x1, x2, ... and a column of values 'value', or {CHOOSE}"
            )
        for k in columns if len(columns) > 1 and len(self.values) > 3 else ():
            if self.values[0, k] in (0, 1) and (np.diff(self.values[:, k]) == 1).all():
                raise self._error(f"column {k + 1} counts the rows, and may be no input; {CHOOSE}")
        return self._with_columns([columns[k] for k in coordinate_order(names)] or columns)

    def in_order_of(self, names: Sequence[str]) -> "NumberTable":
        """The columns in the order of `names`. With none of those names they stay as they are."""
        if len({*names}) != len(self.header) or {*names}.isdisjoint(self.header):
            return self
        if {*names} != {*self.header}:
            own, wanted = (excerpt(", ".join(each)) for each in (self.header, names))
            raise self._error(f"its columns are {own}, and the data's {wanted}")
        return self._with_columns([*map(self.header.index, names)])

    def points(self, domain: Domain, distinct: bool = False) -> Array:
        """Canonical points, from a table that holds coordinates only."""
        given = domain.box.points(self.values, self.row_name)
        points = domain.canonical(given)
        if distinct:
            _, firsts, labels = np.unique(points, axis=0, return_index=True, return_inverse=True)
            earliest = firsts[labels.ravel()]
            for row in np.flatnonzero(earliest != np.arange(len(points)))[:1]:
                same = (given[row] == given[earliest[row]]).all()
                fault = "repeats" if same else "is a permutation of"
                first = self.rows[earliest[row]]
                raise InputError(f"{self.row_name(row)}: the point {fault} the one in row {first}")
        return points

    def _with_columns(self, columns: list[int]) -> "NumberTable":
        if columns == list(range(self.width)):  # A copy is spared.
            return self
        titles = tuple(self.titles[k] for k in columns if self.titles)
        names = tuple(self.names[k] for k in columns if self.names)
        return NumberTable(self.path, self.values[:, columns], self.rows, titles, names=names)

    def _column(self, column: int) -> Array:
        if self.header and cannot_be_value(self.header, column):
            raise self._error(
                f"the header names {excerpt(self.header[column])} as a coordinate or an index, "
                "and no column of values; add one, name it 'value', or " + CHOOSE
            )
        return self._finite()[:, column].copy()

    def _finite(self) -> Array:
        for row in np.flatnonzero(~np.isfinite(self.values).all(axis=1))[:1]:
            raise InputError(f"{self.row_name(row)}: a value is not finite")
        return self.values

    def _error(self, fault: str) -> InputError:
        return InputError(f"{self.path}: {fault}")
