"""Figure 1: a Gaussian kernel and its sorted version."""

import math
from dataclasses import dataclass

import numpy as np

from boundcalc.answers.document import Table
from boundcalc.answers.plots import Axis, Panel, Plot, Shading, Stroke, Trace
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.empirical.papers.reproduction import Recipe, Reproduction
from boundcalc.language.prose import maths, prose

_SPELLED = {
    "plain": "K(z, x)",
    "sorted": r"K(\mathrm{sort}\,z, \mathrm{sort}\,x)",
    "x1": "x_1",
    "x2": "x_2",
}


@dataclass(frozen=True, eq=False)
class Figure1(Reproduction):
    """plain[i, j] and sorted[i, j] are the kernels at the centre and (axis[j], axis[i])."""

    name = "figure1"

    centre: tuple[float, float]
    axis: Array
    plain: Array
    sorted: Array

    def as_table(self) -> Table:
        """A few values across the diagonal, where the sorted kernel has its crease."""
        last = len(self.axis) - 1
        places = [(i, last - i) for i in range(0, last + 1, max(1, last // 4))]
        rows = [
            [f"{x:.4g}" for x in (*self.axis[[j, i]], self.plain[i, j], self.sorted[i, j])]
            for j, i in places
        ]
        title = f"Figure 1: the Gaussian kernel centred at {self.centre}"
        return Table((maths("x1"), maths("x2"), "plain", "sorted"), rows, title)

    def as_plot(self) -> Plot:
        x, y = Axis(maths("x1")), Axis(maths("x2"))
        star = Trace(
            self.centre[:1], self.centre[1:], prose("$z = {}$", self.centre), Stroke.STAR, None
        )
        panels = [
            Panel(x, y, [star], maths(title), Shading(self.axis, self.axis, values))
            for title, values in (("plain", self.plain), ("sorted", self.sorted))
        ]
        caption = prose("The Gaussian kernel $K$, with length scale 1, and its sorted version")
        return Plot(panels, 2, caption, shares_y=True, shares_legend=True, spelled=_SPELLED)


def figure1(resolution: int = 101) -> Figure1:
    """exp(−‖x − y‖²/2)/√(2π) around (0, 0.2), and its sorted version, creased on the diagonal."""
    centre, axis = (0.0, 0.2), np.linspace(0, 1, resolution)
    points = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    plain, folded = (
        kernel([centre], points).reshape(resolution, resolution) / math.sqrt(2 * math.pi)
        for kernel in (Gaussian(), Sorted(Gaussian()))
    )
    return Figure1(centre, axis, plain, folded)


REPRODUCTION = Recipe(figure1, is_figure=True)
