"""Counterexamples to steps and remarks of the Inconsistency paper."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement, product

import mpmath
import numpy as np

from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.empirical.audit.errata import Evidence, EvidenceBasis, EvidenceItem
from boundcalc.empirical.audit.facts import Value, compared, excluded, formula_value
from boundcalc.empirical.spectral.brownian import Brownian
from boundcalc.empirical.spectral.neural_tangent import NeuralTangent
from boundcalc.language.prose import prose

_PROVED_EXPONENT = "-(1 + 2*proof_s_min)*(gamma*beta + 1)/(alpha_embed*beta) - zeta"


def log_exponent(catalogue: Catalogue) -> list[Evidence]:
    half = Fraction(1, 2)
    at = {"gamma": half, "beta": 2, "zeta": 2, "alpha_star": half, "alpha_embed": half}

    def value(name: str, source: Catalogue | None = None) -> Value:
        return Value(name, formula_value(name, source, **at))

    printed = Value("the printed exponent", value("inconsistency_log_exponent").number)
    proved = Value("the proof's exponent", formula_value(_PROVED_EXPONENT, **at))
    repaired = (
        compared(
            value("inconsistency_exponent_sharp", catalogue), ">=", value("inconsistency_exponent")
        ),
        compared(value("inconsistency_log_exponent_sharp", catalogue), ">=", printed),
    )
    where = prose("$gamma = 1/2$, $beta = 2$, $zeta = 2$, $alpha_star = 1/2$")
    return [Evidence(where, (compared(proved, "<", printed),), repaired)]


def _variance_terms(points: tuple[Fraction, Fraction], lam: Fraction) -> list[Fraction]:
    """The terms whose sum is n² V(λ): the diagonal of R G R, in fractions.

    Here R = (K/n + λ)⁻¹, and G is the Gram matrix of the kernel's sections in L².
    """
    x, y = np.hsplit(np.array(list(product(points, repeat=2))), 2)
    K, G = (Brownian().pairs(x, y, Fraction(power)).reshape(2, 2) for power in (1, 2))
    (a, b), (_, c) = K / 2 + lam * np.eye(2, dtype=int)
    R = np.array([[c, -b], [-b, a]]) / (a * c - b * b)
    return list((R @ G @ R).diagonal())


def variance_monotone(catalogue: Catalogue) -> list[Evidence]:
    points, lam = (Fraction(1, 10), Fraction(3, 20)), Fraction(1, 40)
    before, after = _variance_terms(points, Fraction(0)), _variance_terms(points, lam)
    rises = compared(
        Value(f"the first term at lambda = {lam}", after[0]),
        ">",
        Value("its value at 0", before[0]),
    )
    bound = formula_value("variance_monotone", catalogue, V_lam=sum(before) / 4)
    repaired = compared(Value(f"V at {lam}", sum(after) / 4), "<=", Value("V at 0", bound))
    where = prose("$K = min(x, y)$, $gamma = 0$, the points 1/10 and 3/20")
    return [Evidence(where, (rises,), (repaired,))]


def besov_range(catalogue: Catalogue) -> list[Evidence]:
    at = {"d": 1, "r_besov": 1, "beta": "beta_besov", "alpha_star": "embedding_index_bounded"}
    name = "inconsistency_exponent"
    inside = Value(f"{name} at s = 1/2", formula_value(name, catalogue, gamma="1/2", **at))
    silent = excluded(name, builtin(), gamma=1, **at)
    return [
        Evidence(
            prose("$d = 1$, $r = 1$, $s = 1$"),
            (silent,),
            (compared(inside, ">", Value("zero", 0)),),
        )
    ]


def harmonic_convention(catalogue: Catalogue) -> list[Evidence]:
    """No polynomial of degree below 2 has a Laplacian, so each monomial is harmonic."""
    d, k = 1, 0
    count = Value("the true number", len(list(combinations_with_replacement(range(d + 1), k))))
    by_gamma = int(mpmath.binomial(k + d, k) - mpmath.binomial(k - 2 + d, k - 2))
    wrong = compared(Value("the formula with mpmath's binomial", by_gamma), "!=", count)
    right = Value("harmonic_dimension", formula_value("harmonic_dimension", catalogue, d=d, k=k))
    return [Evidence(prose(f"$d = {d}$, $k = {k}$"), (wrong,), (compared(right, "==", count),))]


def ntk_odd_degrees(catalogue: Catalogue) -> list[Evidence]:
    """K(X, X) is circulant, and this sum is its eigenvalue for alternating signs: degree 3."""
    n, rank = 6, 1000
    cosines = [Fraction(round(2 * math.cos(2 * math.pi * k / n)), 2) for k in range(n)]
    terms = (f"{(-1) ** k}*ntk_value(x = {cosine})" for k, cosine in enumerate(cosines))
    eigenvalue = Value("an eigenvalue of K(X, X)", formula_value(f"({') + ('.join(terms)})"))
    singular = compared(eigenvalue, "==", Value("zero", 0))
    mu = NeuralTangent(1).eigenvalues(4 * rank)
    slope = math.log(mu[rank - 1] / mu[-1], 4)
    beta = Value("beta_ntk", formula_value("beta_ntk", catalogue, d=1))
    close = math.isclose(slope, float(beta), rel_tol=0.01)
    text = f"the power at which the non-zero eigenvalues fall ({slope:.3f}) matches {beta.shown()}"
    decay = EvidenceItem(text, close, EvidenceBasis.ESTIMATED)
    return [Evidence(f"{n} equispaced points on the circle", (singular,), (decay,))]
