"""A plot's panels, curves and legends, at the size of a paper's column, to read in grey too."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from boundcalc.answers.plots import Areas, Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.publish.latex.widths import text_width
from boundcalc.publish.plots.labels import Labeller, logarithmic_ticks, number_label

# Inches: a column of a journal's two, and both.
_COLUMN, _PAGE, _PANEL_HEIGHT = 3.5, 7.0, 2.5
_EM = 9  # to the inch, as `text_width` counts them in this narrow type
_HOLLOW = {"markerfacecolor": "white"}
_STROKES: dict[Stroke, dict[str, Any]] = {
    Stroke.LINE: {},
    Stroke.POINTS: {"marker": "o", "linestyle": "", "markersize": 1.5, "markevery": 1},
    Stroke.DASHED: {"linestyle": "--", **_HOLLOW},
    Stroke.DASH_DOTTED: {"linestyle": "-."},
    Stroke.DOTTED: {"linestyle": ":", **_HOLLOW},
    Stroke.LEVEL: {"linestyle": "--", **_HOLLOW},
    Stroke.STAR: {"marker": "*", "linestyle": "", "markersize": 8, "clip_on": False, "zorder": 3},
}
_MARKERS = "os^DvP<X>ph"  # one more than there are colours, so that no pair comes twice
_HATCHED: dict[str, Any] = {"hatch": "////", "linewidth": 0}
_STRIP_HEIGHT = 0.035  # of the panel
_STRIP_OPACITY = 0.35
_MOST_TICKS, _MOST_MARKERS = 8, 16
_HANDLE = 5  # em, of a legend's line and the gaps around it


def _style(trace: Trace) -> dict[str, Any]:
    if trace.group is None:
        return {"color": "black", **_STROKES[trace.stroke]}
    marker = _MARKERS[trace.group % len(_MARKERS)]
    return {"color": f"C{trace.group % 10}", "marker": marker, **_STROKES[trace.stroke]}


def _draw_trace(axes: Axes, trace: Trace, label: str) -> None:
    style = _style(trace)
    if trace.stroke is Stroke.LEVEL:
        axes.axhline(trace.y[0], label=label, **style)
        return
    # A long curve has only a few markers. The ends of its runs are among them, as one may be alone.
    is_drawn = np.pad(np.isfinite(np.asarray(trace.y, float)), 1)
    marked = ~(is_drawn[:-2] & is_drawn[2:])
    marked[:: 1 + len(marked) // _MOST_MARKERS] = True
    axes.plot(trace.x, trace.y, label=label, **{"markevery": np.flatnonzero(marked), **style})
    if trace.errors is not None:
        axes.errorbar(trace.x, trace.y, trace.errors, fmt="none", color=style["color"])
    if trace.band is not None:
        axes.fill_between(trace.x, *trace.band, color=style["color"], alpha=0.2, linewidth=0)


def _draw_gaps(axes: Axes, panel: Panel, label: str) -> None:
    """A strip along the bottom for each curve that has gaps, with its colour and marker."""
    broken = [trace for trace in panel.traces if np.isnan(trace.y).any()]
    for row, trace in enumerate(broken):
        x, is_gap, style = np.asarray(trace.x), np.isnan(trace.y), _style(trace)
        edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
        along = axes.get_xaxis_transform()
        axes.fill_between(
            np.repeat(edges, 2)[1:-1],
            row * _STRIP_HEIGHT,
            (row + 1) * _STRIP_HEIGHT,
            where=np.repeat(is_gap, 2).tolist(),
            color=(style["color"], _STRIP_OPACITY),
            transform=along,
            **_HATCHED,
        )
        axes.plot(
            x[is_gap][is_gap.sum() // 2], (row + 0.5) * _STRIP_HEIGHT, transform=along, **style
        )
    if broken:
        axes.fill_between([], 0, 0, color=("grey", _STRIP_OPACITY), label=label, **_HATCHED)
        bottom, top = axes.get_ylim()
        axes.set_ylim(bottom - (top - bottom) * 1.2 * _STRIP_HEIGHT * len(broken), top)


def _draw_areas(axes: Axes, areas: Areas, labels: list[str]) -> None:
    """From light to dark, so that they differ in grey too."""
    cells = np.ma.masked_less(areas.cells, 0)
    colours = colormaps["YlGnBu"](np.linspace(0.15, 0.9, len(labels)))
    if len(y := areas.y) == 1:
        y, cells = [0, 1], cells[[0, 0]]
    mesh = axes.pcolormesh(areas.x, y, cells, cmap=ListedColormap(colours), rasterized=True)
    mesh.set_clim(-0.5, len(labels) - 0.5)
    for position in np.unique(cells.compressed()):
        axes.fill([], [], color=colours[position], label=labels[position])


def _draw_panel(axes: Axes, panel: Panel, label: Labeller, width: float, page: float) -> None:
    """`width` is the panel's and `page` the figure's, in em."""
    if panel.areas:
        _draw_areas(axes, panel.areas, [label(text, page) for text in panel.areas.labels])
    for trace in panel.traces:
        _draw_trace(axes, trace, label(trace.label, page))
    for which, axis, room in (("x", panel.x, width), ("y", panel.y, (_PANEL_HEIGHT - 0.4) * _EM)):
        scale = "log" if axis.scale is Scale.LOG else "linear"
        axes.set(**{f"{which}label": label(axis.label, room), f"{which}scale": scale})
        if axis.limits:
            axes.set(**{f"{which}lim": axis.limits})
    if panel.areas and len(panel.areas.y) == 1:
        axes.set_yticks([])
    if panel.gap_label:
        _draw_gaps(axes, panel, label(panel.gap_label, page))
    if not panel.shading:
        axes.grid(alpha=0.3, linewidth=0.5)
    axes.set_title(label(panel.title, width))


def _set_ticks(drawn: Any, axis: Axis) -> None:
    ends = drawn.get_view_interval()
    if axis.scale is Scale.EXPONENTS:
        ticks = logarithmic_ticks(*ends)
    elif 0 < len(places := set(map(float, axis.ticks))) <= _MOST_TICKS:
        ticks = {place: number_label(place) for place in sorted(places)}
    elif axis.scale is Scale.LOG:
        ticks = {10**power: text for power, text in logarithmic_ticks(*np.log10(ends)).items()}
    else:
        return
    drawn.set_ticks([*ticks], [*ticks.values()])
    drawn.set_ticks([], minor=True)


def _shade(figure: Figure, plot: Plot) -> None:
    pairs = zip(figure.axes, plot.panels, strict=True)
    shaded = {axes: panel.shading for axes, panel in pairs if panel.shading}
    levels: Any = 24
    for axes, shading in shaded.items():
        contours = axes.contourf(shading.x, shading.y, shading.values, levels, extend="both")
        levels = contours.levels
        axes.set_aspect("equal")
    if shaded:
        figure.colorbar(contours, ax=list(shaded))


def _add_legends(figure: Figure, plot: Plot, caption: str, page: float) -> None:
    """One legend goes under all, where it hides nothing, unless each panel has its own."""
    shared: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        if plot.shares_legend or len(plot.panels) == 1:
            shared |= dict(zip(labels, handles, strict=True))
        elif labels:
            axes.legend(frameon=True)
    if not (shared or caption):
        return
    widest = max((text_width(line) for text in shared for line in text.split("\n")), default=0)
    fitting = max(1, int((page + _HANDLE) / (widest + _HANDLE)))
    rows = -(-len(shared) // fitting) or 1
    columns = -(-len(shared) // rows) or 1
    legend = figure.legend(
        shared.values(), shared, title=caption, loc="outside lower center", ncols=columns
    )
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def laid_out(plot: Plot) -> Figure:
    """A figure apart from pyplot, so that it touches none of the caller's own."""
    rows, label = -(-len(plot.panels) // plot.columns), Labeller(plot.spelled)
    inches = _COLUMN if plot.columns == 1 else _PAGE
    page, width = inches * _EM, (inches - 0.7) * _EM / plot.columns
    figure = Figure(figsize=(inches, _PANEL_HEIGHT * rows), layout="constrained")
    for position, panel in enumerate(plot.panels):
        column = position % plot.columns
        leader = figure.axes[position - column] if plot.shares_y and column else None
        axes = figure.add_subplot(rows, plot.columns, position + 1, sharey=leader)
        _draw_panel(axes, panel, label, width, page)
        if leader:
            axes.set_ylabel("")
            axes.tick_params(axis="y", which="both", labelleft=False)
    for axes, panel in zip(figure.axes, plot.panels, strict=True):  # A shared range is known now.
        _set_ticks(axes.xaxis, panel.x)
        _set_ticks(axes.yaxis, panel.y)
    title_lines = max(len(axes.get_title().splitlines()) for axes in figure.axes)
    figure.set_figheight(figure.get_figheight() + title_lines * 1.35 / _EM)
    _shade(figure, plot)
    _add_legends(figure, plot, label(plot.caption, page), page)
    return figure
