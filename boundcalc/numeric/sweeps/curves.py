"""Sweeps as curves, given by their logarithms so that no value is too large to plot."""

import math
from collections.abc import Sequence

import numpy as np

from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.catalogue.captions import legend
from boundcalc.catalogue.spellings import spellings
from boundcalc.errors import InputError
from boundcalc.language.prose import join, maths, prose
from boundcalc.numeric.sweeps import floats
from boundcalc.numeric.sweeps.estimation import GridEvaluation
from boundcalc.numeric.sweeps.grids import SweptValues
from boundcalc.numeric.sweeps.tables import DOES_NOT_APPLY, parameter_text

MAX_CURVES = 40
_STROKES = (Stroke.LINE, Stroke.DASHED, Stroke.DASH_DOTTED, Stroke.DOTTED)


def _positions(axis: SweptValues) -> tuple[np.ndarray, Scale]:
    given = axis.given
    if not (0 < 100 * given.min() <= given.max() or isinstance(axis.approximate, floats.Log)):
        return given.astype(float), Scale.LINEAR
    if given.dtype != object:
        return np.log10(given), Scale.EXPONENTS
    logs = [math.log10(v.numerator) - math.log10(v.denominator) for v in given.flat]
    return np.reshape(logs, given.shape), Scale.EXPONENTS


def _labels(sweeps: Sequence[GridEvaluation]) -> list[str]:
    catalogue = sweeps[0].bindings.catalogue
    named = legend([catalogue[s.name] for s in sweeps if s.entry and s.written.op == "name"])
    return [named.get(sweep.name) or maths(sweep.name) for sweep in sweeps]


def _setting(sweeps: Sequence[GridEvaluation]) -> str:
    """The kernel, and the parameters that have one value throughout."""
    first, used = sweeps[0], {key for sweep in sweeps for key in sweep.statement.parameters}
    point = first.point((0,) * len(first.shape))
    values = {
        **first.bindings.numbers,
        **{k: point[k] for k in point if first.axes[k].given.size == 1},
    }
    fixed = (prose("${} = {}$", key, parameter_text(values[key])) for key in values if key in used)
    return join(", ", filter(None, [first.kernel, *fixed]))


def _height_label(sweeps: Sequence[GridEvaluation]) -> str:
    names = {sweep.entry.quantity if sweep.entry else "" for sweep in sweeps}
    quantity = sweeps[0].bindings.catalogue.quantities.get(min(names))
    words = [quantity.title if quantity and len(names) == 1 else "value"]
    words = words if sweeps[1:] else _labels(sweeps)
    words += ["(asymptotic)"] * any(sweep.statement.asymptotic for sweep in sweeps)
    if sides := {sweep.safe_end for sweep in sweeps if sweep.is_wide}:
        words.append(f"({' or '.join(sorted(sides))} end)")
    return join(" ", words)


def sweep_plot(sweeps: Sequence[GridEvaluation]) -> Plot:
    """The parameter with the most values runs along the x-axis, and the others make the curves."""
    axes, shape = sweeps[0].axes, sweeps[0].shape
    if not axes:
        raise InputError("a plot needs a parameter with several values, such as --d 1..50")
    along = max(list(axes)[::-1], key=lambda key: axes[key].given.size)
    dimension = int(np.argmax(np.broadcast_shapes(axes[along].given.shape, (1,) * len(shape))))
    others = shape[:dimension] + shape[dimension + 1 :]
    if math.prod(others) * len(sweeps) > MAX_CURVES:
        raise InputError(f"a plot may have at most {MAX_CURVES} curves")
    positions, x_scale = _positions(axes[along])
    is_positive = all(np.all(sweep.sign[sweep.valid] > 0) for sweep in sweeps)
    named = [key for key in axes if axes[key].given.size > 1 and key != along and others]
    traces, labels = [], _labels(sweeps)
    for which, sweep in enumerate(sweeps):
        heights = np.where(sweep.valid, sweep.log10 if is_positive else sweep.values, np.nan)
        for curve, rest in enumerate(np.ndindex(others)):
            line = (*rest[:dimension], slice(None), *rest[dimension:])
            point = sweep.point((*rest[:dimension], 0, *rest[dimension:]))
            words = [labels[which]] * (len(sweeps) > 1)
            words += [prose("${} = {}$", key, parameter_text(point[key])) for key in named]
            x = np.broadcast_to(positions, shape)[line]
            order = np.argsort(x)
            style = _STROKES[which % len(_STROKES)], curve if others else which
            y, label = heights[line][order], join(", ", words)
            traces.append(Trace(x[order], y, label, *style))
    y_axis = Axis(_height_label(sweeps), Scale.EXPONENTS if is_positive else Scale.LINEAR)
    why = DOES_NOT_APPLY + " or undecided" * any(sweep.undecided.any() for sweep in sweeps)
    panel = Panel(Axis(maths(along), x_scale), y_axis, traces, _setting(sweeps), gap_label=why)
    return Plot([panel], spelled=spellings(sweeps[0].bindings.catalogue.contents))
