"""The plain, sorted and averaged kernels side by side in error and in time."""

import math
import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from boundcalc.answers.document import Table
from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.empirical.designs import design
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.invariant import Averaged, Sorted
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.papers.reproduction import Recipe, ReproducedRows
from boundcalc.empirical.papers.sorting.reproductions.table1 import (
    Counts,
    sampled_cases,
    standard_error,
)
from boundcalc.empirical.sampling.trials import Workers, run_trials
from boundcalc.language.prose import maths, prose

DIMENSIONS = (3, 4, 5)
SIZES = (50, 100, 200, 400)
TRIALS = 10
VARIANTS = ("plain", "sorted", "averaged")
DEFAULT_KERNEL = Matern(1.5, length_scale=0.5)

_CENTRES = 10
_QUERIES = 1000


@dataclass(frozen=True)
class KernelScore:
    """The mean L² error with its standard error, and the median seconds to fit and evaluate."""

    d: int
    n: int
    variant: str
    l2_error: float
    error: float
    seconds: float

    @property
    def cell(self) -> list[str]:
        return [str(self.d), str(self.n), self.variant]

    kernel: str = ""


class KernelScores(ReproducedRows[KernelScore]):
    name = "kernels"

    def as_table(self) -> Table:
        rows = [[*s.cell, f"{s.l2_error:.3g}", f"{s.error:.2g}", f"{s.seconds:.2g}"] for s in self]
        note = (
            "Estimated L2 errors on random invariant functions of norm 1, from uniform points. "
            "The seconds are for one fit and 1,000 values."
        )
        columns = (maths("d"), maths("n"), "kernel", "error", "standard error", "seconds")
        return Table(columns, rows, "The plain, sorted and averaged kernels", [note])

    def as_plot(self) -> Plot:
        """A column for each dimension, with the errors above the times."""
        scores, above, below = sorted(self, key=lambda score: score.n), [], []
        x = Axis(maths("n"), Scale.LOG, [score.n for score in scores])
        for d in dict.fromkeys(score.d for score in self):
            errors, times = [], []
            for group, variant in enumerate(VARIANTS):
                line = [s for s in scores if (s.d, s.variant) == (d, variant)]
                n, means, bars = np.transpose([(s.n, s.l2_error, s.error) for s in line])
                errors.append(Trace(n, means, variant, Stroke.LINE, group, bars))
                times.append(Trace(n, [s.seconds for s in line], "", Stroke.LINE, group))
            above.append(Panel(x, Axis(prose("$L2$ error"), Scale.LOG), errors, maths(f"d = {d}")))
            below.append(Panel(x, Axis("seconds", Scale.LOG), times))
        return Plot(above + below, len(above), scores[0].kernel, shares_y=True, shares_legend=True)


def compare_kernels(
    d: Counts = DIMENSIONS,
    n: Counts = SIZES,
    *,
    kernel: Kernel = DEFAULT_KERNEL,
    trials: int = TRIALS,
    seed: int = 0,
    workers: Workers | None = None,
) -> KernelScores:
    """Interpolate random invariant functions of norm 1 on uniform points, with each variant."""
    cases = sampled_cases(d, n, trials)
    outcomes = run_trials(partial(_trial, kernel), cases, trials, seed=seed, workers=workers)
    found = [
        KernelScore(
            *case,
            variant,
            float(errors.mean()),
            standard_error(errors),
            float(np.median(seconds)),
            str(kernel),
        )
        for case, scores in zip(cases, outcomes, strict=True)
        for variant, (errors, seconds) in zip(
            VARIANTS, np.transpose(scores, (1, 2, 0)), strict=True
        )
    ]
    return KernelScores(found)


def _trial(kernel: Kernel, case: tuple[int, int], rng: np.random.Generator) -> list[list[float]]:
    """f = Σ a_i K^perm(·, z_i), whose squared norm is aᵀK^perm(Z, Z)a."""
    d, n = case
    averaged = Averaged(kernel)
    centres, X, queries = (design("uniform", size, d, seed=rng) for size in (_CENTRES, n, _QUERIES))
    weights = rng.standard_normal(_CENTRES)
    weights /= math.sqrt(weights @ averaged(centres) @ weights)
    y, truth = averaged(X, centres) @ weights, averaged(queries, centres) @ weights
    scores = []
    for variant in (kernel, Sorted(kernel), averaged):
        start = time.thread_time()
        values = Interpolant(X, y, variant, tolerance=1e-6)(queries)
        scores.append([math.sqrt(np.mean((values - truth) ** 2)), time.thread_time() - start])
    return scores


REPRODUCTION = Recipe(compare_kernels)
