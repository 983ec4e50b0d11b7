"""Figure 2: the tails of the fill distances of Table 1, beside the bounds of Proposition 3.9."""

import math
from dataclasses import dataclass

import numpy as np

from boundcalc.answers.document import Table
from boundcalc.answers.plots import Axis, Panel, Plot, Stroke, Trace
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.papers.reproduction import Recipe, ReproducedRows
from boundcalc.empirical.papers.sorting.reproductions.table1 import (
    CELL,
    DIMENSIONS,
    SIZES,
    TRIALS,
    Counts,
    FillSample,
    table1,
    trials_note,
)
from boundcalc.empirical.sampling.trials import Workers
from boundcalc.language.prose import maths, prose
from boundcalc.numeric.evaluation import evaluate

_LAST_COLUMN = prose(
    "The last column is the least $eps$, in steps of 0.005, at which Proposition 3.9 applies and "
    "is below 1. Where it is empty there is none."
)
_CAPTION = "Uniform random points. The bounds of Proposition 3.9 are drawn where they are below 1."
_STROKES = {  # of the observed tail and of its bound
    "cube": (Stroke.LINE, Stroke.DASHED),
    "sorted simplex": (Stroke.DASH_DOTTED, Stroke.DOTTED),
}
_SPELLED = {"eps": r"\varepsilon", "tail": r"\mathbb{P}[h > \varepsilon]"}


@dataclass(frozen=True, eq=False)
class FillTail:
    """P[h > eps] as observed in a sample, and its bound, which is nan outside its conditions."""

    sample: FillSample
    eps: Array
    observed: Array
    bound: Array

    @property
    def informative_from(self) -> float | None:
        """The least of the radii at which the bound applies and is below 1."""
        below = self.eps[self.bound < 1]
        return float(below[0]) if len(below) else None


class Figure2(ReproducedRows[FillTail]):
    name = "figure2"

    def as_table(self) -> Table:
        rows = []
        for tail in self:
            sizes = (f"{h:#.4g}" for h in (tail.sample.mean, tail.sample.values.max()))
            rows.append([*tail.sample.cell, *sizes, str(tail.informative_from or "")])
        notes = [trials_note([tail.sample for tail in self]), _LAST_COLUMN]
        columns = (*CELL, "mean", "largest", "bound informative from")
        return Table(columns, rows, "Figure 2: the tail of the fill distance", notes)

    def as_plot(self) -> Plot:
        """A panel for each dimension."""
        sizes = list(dict.fromkeys(tail.sample.n for tail in self))
        traces: dict[int, list[Trace]] = {}
        for tail in self:
            n, (seen, bound) = tail.sample.n, [*_STROKES.values()][tail.sample.sorted]
            label, group = "" if tail.sample.sorted else maths(f"n = {n}"), sizes.index(n)
            traces.setdefault(tail.sample.d, []).extend(
                [
                    Trace(tail.eps, tail.observed, label, seen, group),
                    Trace(tail.eps, tail.bound, "", bound, group),
                ]
            )
        for domain, strokes in _STROKES.items():
            for label, stroke in zip((domain, f"bound, {domain}"), strokes, strict=True):
                traces[tail.sample.d].append(Trace([], [], label, stroke, None))
        x, y = Axis(maths("eps")), Axis(maths("tail"), limits=(-0.03, 1.03))
        panels = [Panel(x, y, drawn, maths(f"d = {d}")) for d, drawn in traces.items()]
        return Plot(panels, min(2, len(panels)), _CAPTION, shares_legend=True, spelled=_SPELLED)


def figure2(
    d: Counts = DIMENSIONS,
    n: Counts = SIZES,
    *,
    trials: int = TRIALS,
    seed: int = 0,
    workers: Workers | None = None,
    catalogue: Catalogue | None = None,
) -> Figure2:
    """The tails of the fill distances of Table 1, beside the bounds of Proposition 3.9."""
    samples, tails = table1(d, n, trials=trials, seed=seed, workers=workers), []
    for sample in samples:
        largest = max(other.values.max() for other in samples if other.d == sample.d)
        eps = np.arange(1, math.ceil(210 * max(largest, 0.5))) / 200
        name = "fill_tail_sort" if sample.sorted else "fill_tail"
        values = (
            evaluate(name, eps=e, d=sample.d, n=sample.n, rho_min=1, rho_max=1, catalogue=catalogue)
            for e in eps
        )
        bound = np.array([math.nan if v.value is None else float(v.value) for v in values])
        tails.append(FillTail(sample, eps, (sample.values > eps[:, None]).mean(axis=1), bound))
    return Figure2(tails)


REPRODUCTION = Recipe(figure2, is_figure=True)
