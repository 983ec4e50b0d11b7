import io
import itertools
import math

import numpy as np
import pytest
from matplotlib.image import imread

import boundcalc as bc
from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Shading, Stroke, Trace
from boundcalc.catalogue.captions import legend
from boundcalc.catalogue.catalogue import builtin
from boundcalc.language.prose import maths, prose
from boundcalc.publish.plots.figures import draw, save_plot

X = [1, 2, 4]


def drawn(*panels, **options):
    """Rendered too, since matplotlib reads the labels only then."""
    figure = draw(Plot(panels, **options))
    figure.savefig(io.BytesIO(), format="png", dpi=20)
    return figure


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_only_marked_mathematics_that_matplotlib_can_set_is_mathematics():
    x, y = Axis(prose("${} = 1/2$ for {}", "gamma", r"$\bad$")), Axis(maths("mine"))
    panel = Panel(x, y, [Trace(X, X)], maths("other"))
    [axes] = drawn(panel, spelled={"mine": r"\hat{m}", "other": r"\myMacro"}).axes
    assert axes.get_xlabel() == r"$\gamma = 1/2$ for \$\bad\$"
    assert (axes.get_ylabel(), axes.get_title()) == (r"$\hat{m}$", "other")


def test_ticks_at_the_data_and_powers_beyond_the_float_range():
    panel = Panel(Axis("", Scale.LOG, X), Axis("", Scale.EXPONENTS), [Trace(X, [0, 500, 1000])])
    [axes] = drawn(panel).axes
    assert texts(axes.get_xticklabels()) == ["1", "2", "4"]
    assert "$10^{1000}$" in texts(axes.get_yticklabels())


def test_a_gap_is_hatched_and_explained():
    traces = [Trace(X, [1, math.nan, 3], "broken"), Trace(X, X, "whole", Stroke.DASHED)]
    [axes] = drawn(Panel(Axis(), Axis(), traces, gap_label="does not apply")).axes
    assert texts(axes.figure.legends[0].texts) == ["broken", "whole", "does not apply"]
    across = axes.collections[0].get_paths()[0].vertices[:, 0]
    assert (across.min(), across.max()) == (1.5, 3)


def test_panels_share_a_legend_and_a_vertical_axis():
    panels = [Panel(Axis(), Axis("y"), [Trace(X, [k, k, 2 * k], "same")]) for k in (1, 100)]
    figure = drawn(*panels, columns=2, caption="Words", shares_y=True, shares_legend=True)
    left, right = figure.axes
    assert left.get_ylim() == right.get_ylim() and not right.get_ylabel()
    [legend] = figure.legends
    assert (texts(legend.texts), legend.get_title().get_text()) == (["same"], "Words")


def test_shadings_share_one_colour_bar():
    shadings = (Shading(X, X, np.outer(X, X) / k) for k in (1, 4))
    left, right, _bar = drawn(*(Panel(Axis(), Axis(), [], shading=s) for s in shadings)).axes
    assert list(left.collections[0].levels) == list(right.collections[0].levels)


def test_curves_differ_in_grey_and_a_lone_point_is_marked():
    long = np.where(np.arange(200) % 197 == 2, 1.0, math.nan)
    traces = [Trace(range(200), long + k, group=k) for k in range(4)]
    [axes] = drawn(Panel(Axis(), Axis(), traces)).axes
    assert len({line.get_marker() for line in axes.lines}) == 4
    assert {2, 199} <= set(axes.lines[0].get_markevery())


@pytest.mark.parametrize("scale", [Scale.LOG, Scale.EXPONENTS])
def test_a_short_logarithmic_axis_has_round_numbers_in_their_places(scale):
    y = [0.31, 0.5, 0.9] if scale is Scale.LOG else np.log10([0.31, 0.5, 0.9])
    [axes] = drawn(Panel(Axis(), Axis("", scale), [Trace(X, y)])).axes
    places = axes.get_yticks() if scale is Scale.LOG else 10 ** axes.get_yticks()
    assert len(places) > 2
    assert [float(text) for text in texts(axes.get_yticklabels())] == pytest.approx(places)


def test_a_file_has_truetype_text_and_clear_edges(tmp_path):
    title = prose("{} with $lam = 1$", "a very long title " * 8)
    traces = [Trace(X, X, maths("+".join(f"x_{k}" for k in range(30))))]
    plot = Plot([Panel(Axis(), Axis("height"), traces, title)])
    assert r"\lambda" in draw(plot).axes[0].get_title()
    for suffix in ("pdf", "png"):
        save_plot(plot, tmp_path / f"plot.{suffix}")
    pdf, image = (tmp_path / "plot.pdf").read_bytes(), imread(tmp_path / "plot.png")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert image[[0, 9, -10, -1]].min() == image[:, [0, 9, -10, -1]].min() == 1


def test_a_legend_tells_entries_apart_without_their_names():
    formulas = [*builtin().values()]
    for pair in itertools.pairwise(formulas):
        assert len(set(legend(pair).values())) == 2
    rates = legend([f for f in formulas if f.name.startswith("l2_rate")]).values()
    assert len(set(rates)) == 4 and not any("l2_" in label for label in rates)


def test_a_logarithmic_plot_says_that_it_leaves_out_zeros():
    assert "0 is not drawn" in bc.check("sampling_gap", beta=2, n=[8, 16]).as_plot().caption
