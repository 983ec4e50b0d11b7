"""What a plot shows, apart from how `publish.plots` draws it. Any label may be `Prose`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

Values = Any  # a sequence or an array of floats; NaN leaves a gap


class Stroke(Enum):
    LINE = auto()
    POINTS = auto()
    DASHED = auto()  # a bound, or what theory predicts
    DASH_DOTTED = auto()
    DOTTED = auto()
    LEVEL = auto()  # dashed, across the whole panel at the height y[0]
    STAR = auto()  # a point to be noticed


class Scale(Enum):
    LINEAR = auto()
    LOG = auto()
    EXPONENTS = auto()  # logarithmic, and the values are given as their log10, so none is too large


@dataclass(frozen=True)
class Axis:
    label: str = ""
    scale: Scale = Scale.LINEAR
    ticks: Sequence[float] = ()  # the places of the data, which are labelled if there are few
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Trace:
    """One curve. Those of one `group` share a colour and a marker, and those of none are black.

    One with no points is only a line of the legend.
    """

    x: Values
    y: Values
    label: str = ""
    stroke: Stroke = Stroke.LINE
    group: int | None = 0
    errors: Values = None  # the half-heights of error bars
    band: tuple[Values, Values] | None = None  # the lower and upper edges of a shaded region


@dataclass(frozen=True)
class Shading:
    """A function of two variables, with a row of `values` for each y.

    The shadings of one plot share a colour bar, whose range is that of the first.
    """

    x: Values
    y: Values
    values: Values


@dataclass(frozen=True)
class Areas:
    """Cells in a row for each y. Each has the position of its label, or -1 to stay blank."""

    x: Values
    y: Values
    cells: Values
    labels: Sequence[str]


@dataclass(frozen=True)
class Panel:
    """With a `gap_label`, a hatched strip shows where each curve has a gap, and that says why."""

    x: Axis
    y: Axis
    traces: Sequence[Trace]
    title: str = ""
    shading: Shading | None = None
    gap_label: str = ""
    areas: Areas | None = None


@dataclass(frozen=True)
class Plot:
    """Panels in rows of `columns`. `caption` goes under them all.

    `spelled` has the LaTeX of names that the labels mark as mathematics, where it is not plain.
    """

    panels: Sequence[Panel]
    columns: int = 1
    caption: str = ""
    shares_y: bool = False  # the panels of a row have one vertical axis
    shares_legend: bool = False  # one legend under all the panels, with each label once
    spelled: Mapping[str, str] = field(default_factory=dict)
