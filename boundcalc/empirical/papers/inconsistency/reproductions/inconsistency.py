"""Measured rates of the variance, beside the exponents of Theorem 3.7 and of our Theorem 8."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import legendre_p_all

from boundcalc.answers.document import Table
from boundcalc.answers.plots import Axis, Panel, Plot, Stroke, Trace
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.arguments import whole
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.papers.reproduction import Recipe, ReproducedRows
from boundcalc.empirical.sampling.trials import Workers
from boundcalc.empirical.spectral.base import decaying_kernel
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.regression.growth import (
    MedianGrowth,
    median_growth,
    random_variances,
)
from boundcalc.language.prose import maths, prose
from boundcalc.numeric.digits import number_text
from boundcalc.numeric.evaluation import evaluate

_GAMMAS = [Fraction(k, 5) for k in range(5)]
_EXPONENTS = ("inconsistency_exponent", "inconsistency_exponent_sharp")
_MODES_PER_POINT, _MOST_POINTS = 48, 512
_LEGENDRE = prose("Legendre kernel to degree ${}*n$, $beta = 4$", _MODES_PER_POINT)
_QUANTITY, _SPELLED = prose("exponent of $n$ in $V(0)$"), {"alpha_star": r"\alpha^{*}"}
_NOTE = prose(
    "Both theorems bound the exponent from below, for large $n$, and they agree where "
    "$alpha_star = 1/beta$. Theorem 8 is ours, model-written and unrefereed."
)


class MeasuredRate(NamedTuple):
    kernel: str
    growth: MedianGrowth
    printed: float
    sharp: float


class InconsistencyRates(ReproducedRows[MeasuredRate]):
    name = "inconsistency"

    @property
    def _kernels(self) -> dict[str, str]:
        """Each kernel's letter."""
        return dict(zip(dict.fromkeys(rate.kernel for rate in self), "ab", strict=False))

    @property
    def _method(self) -> str:
        words = "Medians of {} random designs, from $n = {}$ to ${}$, with 95% bootstrap intervals."
        growth = self[0].growth
        return prose(words, growth.trials, growth.sizes[0], growth.sizes[-1])

    def as_table(self) -> Table:
        rows = []
        for kernel, growth, printed, sharp in self:
            slopes = (f"{x:z.2f}" for x in (growth.slope, *growth.interval, printed, sharp))
            rows.append([self._kernels[kernel], *map(maths, (number_text(growth.gamma), *slopes))])
        columns = ("kernel", maths("gamma"), "measured", "from", "to", "Theorem 3.7", "Theorem 8")
        key = (prose("({}) {}.", letter, kernel) for kernel, letter in self._kernels.items())
        return Table(columns, rows, _QUANTITY, [*key, self._method, _NOTE])

    def as_plot(self) -> Plot:
        panels = []
        for kernel in self._kernels:
            own = [(g.gamma, g.slope, *g.interval, *rest) for k, g, *rest in self if k == kernel]
            gammas, slopes, low, high, printed, sharp = np.array(own, float).T
            traces = [
                Trace(gammas, slopes, "measured", Stroke.LINE, band=(low, high)),
                Trace(gammas, sharp, "Theorem 8 (ours)", Stroke.DASHED, None),
                Trace(gammas, printed, "Theorem 3.7", Stroke.DOTTED, None),
            ]
            panels.append(Panel(Axis(maths("gamma")), Axis(_QUANTITY), traces, kernel))
        return Plot(panels, len(panels), self._method, shares_legend=True, spelled=_SPELLED)


def legendre_variances(gammas: Sequence[Fraction], n: int, rng: np.random.Generator) -> list[float]:
    """V(0) for Σ (k + 1)^-4 (2k + 1) P_k(x) P_k(y), at uniform points of [-1, 1].

    Its eigenfunctions grow like √k at the ends, so Σ μ^α e² is bounded only for α > 1/2 = 2/β.
    With the features Φ = (√μ_k e_k(x_j)), V(0) is Σ μ_k^(1-γ) |row k of Φ(ΦᵀΦ)^-1|². Cutting the
    sum at a multiple of n moves V by a few percent at every n, which leaves the slope.
    """
    k = np.arange(_MODES_PER_POINT * n)
    mu, [polynomials] = (k + 1.0) ** -4, legendre_p_all(k[-1], rng.uniform(-1, 1, n))
    Q, R = np.linalg.qr(np.sqrt(mu * (2 * k + 1))[:, None] * polynomials)
    energies = ((Q @ np.linalg.inv(R).T) ** 2).sum(axis=1)
    return [float(mu ** float(1 - gamma) @ energies) for gamma in gammas]


def inconsistency_rates(
    n: Sequence[int] = (8, 16, 32, 64, 128),
    *,
    kernel: Kernel | None = None,
    trials: int = 100,
    seed: int = 0,
    workers: Workers | None = None,
    catalogue: Catalogue | None = None,
) -> InconsistencyRates:
    """For this kernel; or else on the circle, where both theorems are tight, and for Legendre's."""
    chosen = decaying_kernel(kernel or PeriodicSobolev(2))
    examples: list[tuple[str, Any, Any]] = [
        (chosen.description, chosen.spectrum().indices, partial(random_variances, chosen))
    ]
    if kernel is None:
        whole(max(n), "n", 1, _MOST_POINTS)
        examples.append((_LEGENDRE, {"beta": 4, "alpha_star": Fraction(1, 2)}, legendre_variances))
    rates = []
    for name, indices, variances in examples:
        title = prose("{}, $alpha_star = {}$", name, indices["alpha_star"])
        for growth in median_growth(variances, n, _GAMMAS, trials, seed, workers):
            at = {**indices, "gamma": growth.gamma, "catalogue": catalogue}
            values = (evaluate(key, **at).value for key in _EXPONENTS)
            exponents = (np.nan if value is None else float(value) for value in values)
            rates.append(MeasuredRate(title, growth, *exponents))
    return InconsistencyRates(rates)


REPRODUCTION = Recipe(inconsistency_rates, is_figure=True)
