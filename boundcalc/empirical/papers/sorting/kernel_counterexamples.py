"""Counterexamples to the Sorting paper's statements on power functions and eigenvalues."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.audit.errata import Evidence, EvidenceBasis
from boundcalc.empirical.audit.facts import Value, compared, excluded, formula_value, upheld
from boundcalc.empirical.domain import CUBE
from boundcalc.empirical.interpolation.bounds import power_bounds
from boundcalc.empirical.interpolation.eigenvalues import operator_eigenvalues
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.language.prose import prose
from boundcalc.numeric.evaluation import evaluate

# ∫∫ exp(−(x − y)²/2t²) over the unit square.
_GAUSSIAN_MEAN = "t*sqrt(2*pi)*erf(1/(t*sqrt(2))) - 2*t^2*(1 - exp(-1/(2*t^2)))"


def diameter_power(catalogue: Catalogue) -> list[Evidence]:
    """For Matérn 3/2 the squared power function falls like D³, and the printed bound like D⁴."""
    name, kernel, count, diameter = "pointwise_error_local", Matern(), 64, Fraction(1, 2**30)
    at: dict[str, Any] = {"kernel": kernel, "nu": 2, "d": 1, "f_norm": 1}
    at |= {"diameter": diameter, "h": diameter / (2 * count)}
    result = evaluate(name, catalogue=catalogue, cone_angle="pi/3", cone_radius=diameter / 2, **at)
    power = power_bounds(kernel, CUBE.grid(count, 1) * float(diameter), [0.0], ratio=1.001)
    least, most = (
        Value("the squared power function", Fraction(end) ** 2)
        for end in (power.lower, power.upper)
    )
    printed = formula_value("8*binomial(nu + 2*d, 2*d)*C_K*diameter^(2*nu)", **at)
    above = compared(least, ">", Value("the printed bound", printed))
    bound = Value(f"{name} squared", formula_value(f"{name}^2", catalogue, **at))
    repaired, applies = compared(most, "<=", bound), result.status is Status.VALID
    where = prose(
        f"$nu = 2$, $d = 1$, Matérn 3/2, $x = 0$, a grid of {count} points in [0, D], $D = 2^-30$"
    )
    return [Evidence(where, (above,), (replace(repaired, is_true=repaired.is_true and applies),))]


def _first_eigenvalue(name: str, catalogue: Catalogue, length_scale: int, nu: int) -> Evidence:
    """λ₁ is at least the mean of the kernel, which is the Rayleigh quotient of a constant."""
    kernel, at = Gaussian(length_scale), {"nu": nu, "d": 1}
    first = {"kernel": kernel, "j": 1, "rho_min": 1, **at}
    printed = Value("the printed bound", formula_value(name, **first))
    least = Value("a lower bound on the eigenvalue", formula_value(_GAUSSIAN_MEAN, t=length_scale))
    estimate = float(operator_eigenvalues(kernel, 1, 1).values[0])
    nystrom = Value("its value by Nyström's method", estimate)
    against = (
        compared(least, ">", printed),
        compared(nystrom, ">", printed, EvidenceBasis.ESTIMATED),
    )
    repaired = (
        excluded(name, catalogue, **first),
        upheld("eigenvalue_trace", catalogue, kernel=kernel, j=1, d=1),
    )
    where = prose(
        f"$nu = {nu}$, $d = 1$, $j = 1$, the Gaussian kernel of length scale {length_scale}"
    )
    return Evidence(where, against, repaired)


def eigenvalue_rate_small_j(catalogue: Catalogue) -> list[Evidence]:
    """At j = 500, the design of the proof meets (7)."""
    at = {"nu": 2, "d": 1, "j": 500, "C_K": 1, "C_K0": 1}
    proved = formula_value("eigenvalue_fill(h = fill_design(n = j - 1))", **at)
    printed = Value("the printed bound", formula_value("eigenvalue_rate", **at))
    weaker = compared(Value("the proof's bound", proved), ">", printed)
    sharp = Value.of("eigenvalue_rate_sharp", catalogue, **at)
    encoded = Value.of("eigenvalue_rate", catalogue, **at)
    where = prose("$nu = 2$, $d = 1$, $j = 500$, unit constants")
    return [
        Evidence(where, (weaker,), (compared(sharp, "<=", encoded),)),
        _first_eigenvalue("eigenvalue_rate", catalogue, length_scale=1000, nu=2),
    ]


def weyl_small_j(catalogue: Catalogue) -> list[Evidence]:
    return [_first_eigenvalue("eigenvalue_weyl", catalogue, length_scale=1, nu=1)]
