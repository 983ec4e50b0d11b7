"""Checks of information gains, effective dimensions and the excess risk of ridge regression."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.catalogue.catalogue import Formula
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.loops import each_case, worst_design
from boundcalc.empirical.checks.measured_design import design_note
from boundcalc.empirical.checks.observations import Measured, Observation, bracket
from boundcalc.empirical.checks.record import Check
from boundcalc.empirical.checks.rows import CheckRow
from boundcalc.empirical.kernels.base import EPSILON
from boundcalc.empirical.papers.noise.error_checks import MAX_POINTS, draw_points, kernel_notes
from boundcalc.empirical.papers.noise.scoped import NamedCase, ScopedCheck, uses
from boundcalc.errors import UndecidedError
from boundcalc.language.prose import prose
from boundcalc.numeric.evaluation import evaluate

MAX_SAMPLES = 20_000
_ATOMS = 256

# From a case and the eigenvalues of its Gram matrix, largest first. It rises with each of them.
Functional = Callable[[NamedCase, Array], float]


def _certified(expression: str, method: str, **values: Fraction | int) -> Observation:
    if (found := evaluate(expression, digits=9, **values).enclosure) is None:
        raise UndecidedError(f"{expression} has no certified value here")
    return bracket(found.rounded("down").fraction(), found.rounded("up").fraction(), method)


def power_law_dimension(c: Fraction, beta: Fraction, lam: Fraction) -> Observation:
    method = "the whole sum, for eigenvalues on the power law"
    return _certified("sum(1/(1 + x*i^y), i, 1, oo)", method, x=lam / c, y=beta)


def _dimension_row(experiment: Experiment, values: Case) -> CheckRow:
    case = NamedCase(experiment, values)
    return experiment.judge(
        values, power_law_dimension(*map(case.exact, ("noise.c", "beta", "lam")))
    )


def _gain_row(experiment: Experiment, values: Case) -> CheckRow:
    """The eigenfunctions are ψ times Walsh's functions, on a set of measure 1/ψ².

    On n = 2^k equispaced points they repeat with period n, and are otherwise orthogonal. So the
    Gram matrix has the eigenvalues n ψ² Σ λ_j, each summed over one residue of j modulo n.
    """
    case = NamedCase(experiment, values)
    n = 1 << case.size(4 * MAX_POINTS).bit_length() - 1
    x = n * case.exact("noise.psi") ** 2 * case.exact("noise.c") / case.exact("noise.rho")
    gain = "sum(log(1 + x*zeta(y, i/n)/n^y), i, 1, n)/2"
    method = "Walsh's functions as eigenfunctions, on the largest power of 2 of equispaced points"
    observed = _certified(gain, method, x=x, y=case.exact("beta"), n=n)
    return experiment.judge(case.measured({"n": n}), observed)


def _residual_variance(gram: Array, count: int, rounding: float) -> float:
    """The largest squared power function left by `count` greedy choices among the points."""
    residual = gram.copy()
    for _ in range(min(count, len(gram))):
        pivot = np.argmax(residual.diagonal())
        if residual[pivot, pivot] <= rounding:
            break
        residual -= np.outer(residual[pivot], residual[pivot] / residual[pivot, pivot])
    return float(residual.diagonal().max())


def _rank_trial(of: Functional, experiment: Experiment, values: Case, rng: Generator) -> CheckRow:
    """The domain is the design itself, which makes U as small as the theorem allows."""
    X = draw_points(case := NamedCase(experiment, values), MAX_POINTS, rng)
    kernel, (n, d) = experiment.interpolating_kernel(), X.shape
    gram = kernel(X)
    rounding = n * (kernel.entry_error(d) + 8 * n * EPSILON) * gram.max()
    spectrum = np.linalg.eigvalsh(gram)[::-1]
    truth, least, most = (of(case, np.maximum(spectrum + k * rounding, 0)) for k in (0, -1, 1))
    U = _residual_variance(gram, int(case.exact("noise.M")), rounding) + 2 * rounding
    method = "the Gram matrix's eigenvalues, with the design as the domain and its measure"
    observed = Observation(truth, Measured.ESTIMATE, method, least, most)
    return experiment.judge(case.measured({"n": n, "noise.U": U}), observed)


def _gain(case: NamedCase, spectrum: Array) -> float:
    return float(np.log1p(spectrum / case.real("noise.rho")).sum() / 2)


def _dimension(case: NamedCase, spectrum: Array) -> float:
    return float((spectrum / (spectrum + len(spectrum) * case.real("lam"))).sum())


def _eigenvalue(case: NamedCase, spectrum: Array) -> float:
    j = int(case.exact("j"))
    return float(spectrum[j - 1 : j].sum() / len(spectrum))


def _risk_row(experiment: Experiment, values: Case) -> CheckRow:
    """K is C_K0 times the identity on some atoms, and 0 elsewhere.

    An atom of mass p has the eigenvalue p C_K0, and a binomial number of samples. So the risk is
    a finite sum, and the worst function sits on one atom.
    """
    from scipy.stats import binom

    case = NamedCase(experiment, values)
    n, lam, height = case.size(MAX_SAMPLES), case.real("lam"), case.real("C_K0")
    mass = case.real("noise.c") / height * np.arange(1.0, _ATOMS + 1) ** -case.real("beta")
    mass = np.clip(1 - np.r_[0, np.cumsum(mass[:-1])], 0, mass)  # The masses total at most 1.
    mass, counts = mass[mass > 1e-100], np.arange(n + 1)
    weights = mass[:, None] * binom.pmf(counts, n, mass[:, None])
    squares = (height * counts + n * lam) ** 2.0
    bias = height * (case.real("f_norm") * n * lam) ** 2 * (weights @ (1 / squares)).max()
    variance = (height * case.real("noise.sigma_max")) ** 2 * (weights @ (counts / squares)).sum()
    risk, dimension = float(bias + variance), float((mass / (mass + lam / height)).sum())
    method = (
        f"binomial sums, for a diagonal kernel with up to {_ATOMS} eigenvalues on the power law"
    )
    observed = Observation(risk, Measured.ESTIMATE, method, risk * (1 - 1e-9), risk * (1 + 1e-9))
    return experiment.judge(case.measured({"noise.N_lam": dimension}), observed)


def _from_rank(of: Functional, needs: dict[str, str]) -> ScopedCheck:
    chosen = prose("the $M$ points are chosen greedily from the design")
    return ScopedCheck(
        needs={"d": "1 2 3", "n": "64 2 9 200", "noise.M": "8 1 2 4 30"} | needs,
        measures="noise.U",
        rows=worst_design(partial(_rank_trial, of)),
        notes=lambda experiment: [*kernel_notes(experiment), design_note(experiment), chosen],
        has_kernel=True,
    )


def _by_hypothesis(rank: ScopedCheck, power: ScopedCheck) -> Callable[[Formula], Check[Experiment]]:
    """An entry that has no power law is tried on a kernel."""
    return lambda formula: (power if uses(formula, "beta") else rank)(formula)


_POWER_LAW = {"noise.c": "1/2 1/100 1/10 1 10", "beta": "2 5/4 3/2 4"}
_LAM, _RHO = {"lam": "1/100 1e-4 1/1000 1/10 1"}, {"noise.rho": "1/100 1e-4 1 100"}

CHECKS = {
    "ridge_dimension": _by_hypothesis(
        _from_rank(_dimension, _LAM),
        ScopedCheck(needs=_POWER_LAW | _LAM, rows=each_case(_dimension_row)),
    ),
    "information_gain": _by_hypothesis(
        _from_rank(_gain, _RHO),
        ScopedCheck(
            needs=_POWER_LAW | _RHO | {"n": "256 1 8 64", "noise.psi": "1 2"},
            rows=each_case(_gain_row),
        ),
    ),
    "any_eigenvalue": _from_rank(_eigenvalue, {"j": "12 2 3 5 9 40"}),
    "excess_risk": ScopedCheck(
        needs={"n": "200 1 10 1000", "C_K0": "1 10", "f_norm": "1 1/100 100"}
        | {"noise.sigma_max": "1/10 1/100 1 10"}
        | _POWER_LAW
        | _LAM,
        measures="noise.N_lam",
        rows=each_case(_risk_row),
    ),
}
