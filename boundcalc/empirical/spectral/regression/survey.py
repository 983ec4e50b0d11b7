"""V, V₁, V₂ and the error side by side, over designs, norms and ridge parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.answers.answer import Answer, Record
from boundcalc.answers.document import Table
from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.arguments import Real, whole
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.base import EPSILON, Kernel, require_kernel
from boundcalc.empirical.kernels.registry import WITH_EXPANSIONS
from boundcalc.empirical.sampling.trials import Progress, generator
from boundcalc.empirical.spectral.base import SpectralKernel, spectral_kernel
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.regression.equispaced import equispaced_variance
from boundcalc.empirical.spectral.regression.operators import sampling_gap
from boundcalc.empirical.spectral.regression.traces import Estimate
from boundcalc.empirical.spectral.spectra import Spectrum
from boundcalc.empirical.spectral.variance import (
    MAX_DIGITS,
    MAX_POINTS,
    Case,
    GammaError,
    Regression,
    checked_cases,
    expanded,
    gamma_errors,
    noise_variance,
)
from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.language.prose import maths, prose
from boundcalc.numeric.digits import number_text
from boundcalc.numeric.evaluation import evaluate

DESIGNS = ("uniform", "grid")
MAX_ROWS = 2000
_QUANTITIES = ("V", "V1", "V2", "squared_bias", "error")


@dataclass(frozen=True)
class VarianceRow(Record):
    """V₁ and V₂ need λ > 0. The bias and the error need a regression function."""

    n: int
    gamma: Fraction
    lam: Fraction
    V: Estimate
    V1: Estimate | None = None
    V2: Estimate | None = None
    squared_bias: Estimate | None = None
    error: Estimate | None = None

    json_keys = " ".join(_QUANTITIES)

    @property
    def inputs(self) -> dict[str, str]:
        return {"n": str(self.n), "gamma": number_text(self.gamma), "lam": number_text(self.lam)}

    def as_dict(self) -> dict[str, Any]:
        return {**self.inputs, **super().as_dict()}


@dataclass(frozen=True)
class VarianceSurvey(Answer, Sequence[VarianceRow]):
    """The rows, which it is also a sequence of."""

    kernel: Kernel
    rows: tuple[VarianceRow, ...]
    origin: str  # of the points
    sigma: Real
    digits: int

    json_keys = "kernel rows notes"

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    @property
    def notes(self) -> list[str]:
        error = prose("$error = sigma^2 V + squared_bias$, with $sigma = {}$", self.sigma)
        notes = [f"points: {self.origin}", *[error] * any(row.error for row in self.rows)]
        if self.kernel.expansion is None:
            box = self.kernel.domain.box
            notes.append(f"means over the {box} by Sobol points, with the digits that they leave")
        return notes

    def as_table(self) -> Table:
        return self._table(self.digits)

    def as_records(self) -> Table:
        return self._table()

    def _table(self, digits: int = 15) -> Table:
        shown = [key for key in _QUANTITIES if any(getattr(row, key) for row in self.rows)]
        cells = []
        for row in self.rows:
            found = (getattr(row, key) for key in shown)
            values = (maths(value.text(digits)) if value else "" for value in found)
            cells.append([*map(maths, row.inputs.values()), *values, row.V.kind])
        symbols = [maths(key) if len(key) < 3 else key for key in shown]
        columns = (*map(maths, ("n", "gamma", "lam")), *symbols, prose("$V$ is"))
        return Table(columns, cells, self.kernel.description, self.notes)

    def as_plot(self) -> Plot:
        """The error, or else V: against n if that varies, and otherwise against λ."""
        by_size = len({row.n for row in self.rows}) > 1
        lines: dict[tuple[Fraction, Fraction | None], list[tuple[float, float]]] = {}
        for row in self.rows:
            key = row.gamma, row.lam if by_size or row.lam == 0 else None
            place = row.n if by_size else float(row.lam)
            lines.setdefault(key, []).append((place, (row.error or row.V).value))
        if all(len(line) == 1 for line in lines.values()):
            raise InputError("a plot needs several values of n, or of lam above 0")
        gammas, traces = list(dict.fromkeys(gamma for gamma, _ in lines)), list[Trace]()
        for (gamma, lam), line in lines.items():
            ridge = (
                prose(", $lam = {}$", number_text(lam)) if lam else ", interpolation" * (lam == 0)
            )
            stroke = Stroke.LINE if lam != 0 else Stroke.DASHED if by_size else Stroke.LEVEL
            group = len(traces) if by_size else gammas.index(gamma)
            label, (x, y) = prose("$gamma = {}${}", gamma, ridge), np.transpose(sorted(line))
            traces.append(Trace(x, y, label, stroke, group))
        places = [place for line in lines.values() for place, _ in line if place > 0]
        quantity = "expected squared error" if self.rows[0].error else prose("variance $V$")
        across = Axis(maths("n" if by_size else "lam"), Scale.LOG, places)
        up = Axis(prose("{} in the $gamma$-norm", quantity), Scale.LOG)
        return Plot([Panel(across, up, traces, self.kernel.description)])


def variance_survey(
    kernel: Kernel,
    *,
    sizes: Sequence[Real] = (),
    design: str = "uniform",
    points: ArrayLike | None = None,
    gammas: Sequence[Real] = (0,),
    lams: Sequence[Real] = (0,),
    target: Regression | None = None,
    sigma: Real = 1,
    digits: int = 6,
    seed: int = 0,
    progress: Progress | None = None,
    catalogue: Catalogue | None = None,
) -> VarianceSurvey:
    """A row for each γ and λ, at your own `points` or at one design of each size.

    A kernel with no known expansion needs `points` and γ = 0, and its values are estimates.
    """
    require_kernel(kernel)
    cases, digits = checked_cases(gammas, lams), whole(digits, "digits", 1, MAX_DIGITS)
    if kernel.expansion is None and (points is None or sizes or any(gamma for gamma, _ in cases)):
        raise InputError(
            f"the eigenvalues of the {kernel} are not known in closed form, so its variance "
            f"needs --points, no --n, and gamma = 0; or use {WITH_EXPANSIONS}"
        )
    if design not in DESIGNS:
        raise InputError(f"the design must be uniform or grid, not {excerpt(design)}")
    if (points is None) == (not sizes):
        raise InputError("give either the number of points, n, or points of your own")
    if (total := max(len(sizes), 1) * len(cases)) > MAX_ROWS:
        raise InputError(f"the table is limited to {MAX_ROWS:,} rows")
    rows: list[VarianceRow] = []

    def add(n: int, case: Case, error: GammaError, V1_V2: Any = None) -> None:
        biased = () if target is None else (error.squared_bias, error.total)
        rows.append(VarianceRow(n, *case, error.variance, *V1_V2 or (None, None), *biased))
        if progress:
            progress(len(rows), total)

    if points is not None and kernel.expansion is None:
        from boundcalc.empirical.spectral.regression.integrated import integrated_error

        X, noise = kernel.points(points), noise_variance(sigma)
        n = whole(len(X), "the number of points", 1, MAX_POINTS)
        for case in cases:
            add(n, case, GammaError.of(*integrated_error(kernel, X, case[1], target, seed), noise))
        return VarianceSurvey(kernel, tuple(rows), "your own", sigma, digits)
    known = spectral_kernel(kernel)
    spectrum, own = known.spectrum(catalogue), None if points is None else known.own_points(points)
    is_circle = isinstance(known, PeriodicSobolev) and known.d == 1
    circulant = is_circle and design == "grid" and own is None and target is None
    most = 10**8 if circulant else MAX_POINTS
    counts = [whole(n, "n", 1, most) for n in (sizes if own is None else [len(own)])]
    target = None if target is None else expanded(known, target, cases)
    for n in counts:
        if circulant:
            X = np.zeros((1, 1))  # V₁ is the same at any points of the circle.
            errors = [_circulant(known, n, *case, digits) for case in cases]
        else:
            X = own if own is not None else _design(known, design, n, seed)
            errors = gamma_errors(known, X, cases, digits, target, sigma)
        for case, error in zip(cases, errors, strict=True):
            add(n, case, error, _population(known, spectrum, X, n, *case) if case[1] else None)
    drawn = "a grid" if design == "grid" else f"uniform, seed {seed}"
    return VarianceSurvey(kernel, tuple(rows), drawn if own is None else "your own", sigma, digits)


def variance_v1(kernel: SpectralKernel, X: ArrayLike, gamma: Real, lam: Real) -> Estimate:
    """V₁(λ): the variance with the population operator C in the place of the empirical one."""
    [(smoothness, ridge)] = checked_cases([gamma], [lam])
    points = spectral_kernel(kernel).own_points(X)
    return _population(kernel, kernel.spectrum(), points, len(points), smoothness, ridge)[0]


def _population(
    kernel: SpectralKernel, spectrum: Spectrum, X: Array, n: int, gamma: Fraction, lam: Fraction
) -> tuple[Estimate, Estimate]:
    result = evaluate("V2", **spectrum.arguments, n=n, gamma=gamma, lam=lam, digits=17)
    if result.value is None:
        raise InputError(str(result))
    V2, gap = float(result.value), sampling_gap(kernel, X, gamma, lam)
    V1 = Estimate(V2 + gap.value, EPSILON * V2 + gap.uncertainty, gap.certified)
    return V1, Estimate(V2, EPSILON * V2, certified=True)


def _circulant(kernel: Any, n: int, gamma: Fraction, lam: Fraction, digits: int) -> GammaError:
    found = equispaced_variance(kernel.beta, n, gamma, lam)
    if found.digits < digits:
        raise UndecidedError(f"the formula for equispaced points gives {found.digits} digits here")
    return GammaError.of(found, Estimate(0.0, 0.0), 1)


def _design(kernel: SpectralKernel, design: str, n: int, seed: int) -> Array:
    return kernel.grid(n) if design == "grid" else kernel.sample(n, generator(seed, n))
