"""The sharper bounds against the truth, and the steps of their proofs that can be computed."""

import math
from itertools import product

import numpy as np
import pytest
import sympy
from scipy.optimize import linprog

import boundcalc as bc
from boundcalc.empirical.checks import check, checkable
from boundcalc.empirical.designs import design
from boundcalc.empirical.fill import fill_distance
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.matern import Matern

DESIGNS = ("grid", "uniform", "corners", "clusters", "hole")


def value(name, **parameters):
    return float(bc.evaluate(name, unit=True, **parameters).value)


def verdicts(result):
    return {row.verdict for row in result.rows}


@pytest.mark.parametrize("name", ["pointwise_error", "l2_error"])
@pytest.mark.parametrize("domain", ["", "_sort"])
def test_errors_on_every_design(name, domain):
    entry = f"{name}{domain}_sharp"
    for points in DESIGNS:
        rough = check(entry, kernel=Matern(1.5, 0.5), nu=[1, 2], d=[1, 3], n=20, design=points)
        assert verdicts(rough) == {"holds"}, points
    for points in ("grid", "uniform", "hole"):
        smooth = check(entry, kernel=Matern(2.5, 0.05), nu=[3, 4], d=1, n=60, design=points)
        assert verdicts(smooth) == {"holds"}, points


@pytest.mark.parametrize(
    ("stem", "case"),
    [
        ("l2_rate", {"kernel": Matern(2.5, 0.2), "nu": [1, 2, 3], "d": 2, "n": 300}),
        ("covering", {"d": [1, 2, 7], "eps": [0.01, 0.3, 2]}),
        ("covering_lower", {"d": [1, 2, 7], "eps": [0.01, 0.3, 2]}),
        ("covering_volume", {"d": [1, 2, 7], "eps": [0.01, 0.3, 2]}),
        ("fill_design", {"d": [1, 2, 7], "n": [1, 9, 130]}),
        ("fill_lower", {"d": [1, 3], "n": [1, 9, 130], "design": "farthest"}),
        ("fill_tail", {"d": [1, 2], "n": 8, "eps": [0.3, 0.45], "trials": 300}),
        ("error_tail", {"kernel": Matern(), "nu": 2, "d": 1, "n": 8, "tol": 0.3, "trials": 40}),
        ("eigenvalue_rate", {"kernel": Matern(2.5), "nu": [1, 2, 3, 4], "d": 2, "j": [4, 20]}),
        ("eigenvalue_power", {"kernel": Matern(2.5), "nu": [1, 4], "d": 2, "j": 30}),
        ("eigenvalue_fill", {"kernel": Matern(), "nu": [1, 2], "d": 1, "j": [2, 9]}),
    ],
)
@pytest.mark.parametrize("domain", ["", "_sort"])
def test_other_bounds(stem, case, domain):
    assert verdicts(check(f"{stem}{domain}_sharp", **case)) == {"holds"}


def test_the_cone_is_the_best():
    assert all(row.slack == pytest.approx(1) for row in check("theta_sort_sharp", d=[2, 9]).rows)
    assert verdicts(check("r_sort_sharp", d=[1, 2, 9])) == {"holds"}


def test_explicit_variance():
    result = check("variance_lower_bound_sharp", n=2000, lam=0.1, gamma=0.25, tau=2, trials=30)
    assert (result.verdict, result.vacuous) == ("holds", False)


def test_every_sharper_bound_has_a_check():
    catalogue = bc.load()
    ours = [f for f in catalogue.values() if f.entry.paper == "boundcalc" and f.kind != "constant"]
    assert {formula.name for formula in ours} <= set(checkable())


@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_constants_for_nu_1_and_2_cannot_be_lowered(d):
    """The manual's kernels, with one point at the centre and the error taken at the origin."""
    width = 1e-6

    def triangle(w):
        bump = width * math.sqrt(2 / math.pi) * math.exp(-((w / width) ** 2) / 2)
        return 1e6 - w * math.erf(w / width / math.sqrt(2)) - bump

    for nu, profile, C_K in ((1, triangle, 1), (2, lambda w: 1e3 + math.cos(w / 100), 1e-4)):
        top, off = profile(0), profile(d / 2)
        bound = value("l2_error_sharp", nu=nu, d=d, h=math.sqrt(d) / 2, C_K=C_K)
        assert 0.999 * bound < (top - off) * (top + off) / top <= bound


@pytest.mark.parametrize(("nu", "d"), [(1, 2), (2, 2), (3, 1), (3, 2), (4, 1), (5, 1)])
def test_the_taylor_remainder(nu, d):
    """Lemma 1, with exact Taylor polynomials of the Gaussian, at distance 1/4 from the centre."""
    x, y = sympy.symbols(f"x:{d}"), sympy.symbols(f"y:{d}")
    m, centre = (nu - 1) // 2, sympy.Rational(1, 2)
    kernel = sympy.exp(-sum((a - b) ** 2 for a, b in zip(x, y, strict=True)) / 2)
    for variables in (x, y):
        s = sympy.Dummy()
        along = kernel.subs({v: centre + s * (v - centre) for v in variables}, simultaneous=True)
        kernel -= sum(along.diff(s, k).subs(s, 0) / math.factorial(k) for k in range(m + 1))
    remainder = sympy.lambdify([*x, *y], kernel)
    largest = max(abs(remainder(*ends)) for ends in product((0.25, 0.75), repeat=2 * d))
    assert 0 < largest <= value("taylor_factor*C_K/4^nu", nu=nu, d=d, kernel=Gaussian())


@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize("points", ["grid", "uniform", "hole"])
@pytest.mark.parametrize("nu", [3, 5])
def test_short_weights_exist_in_the_shrunken_domain(nu, points, sort):
    """Step 3 of Theorem 2, by a linear program at each vertex."""
    X, m = design(points, 30000 if nu == 5 else 3000, 2, sorted=sort), (nu - 1) // 2
    h = fill_distance(X, sorted=sort).upper
    t = h / value(f"h_max{'_sort' * sort}_sharp", nu=nu, d=2)
    assert t <= 1
    powers = [(a, b) for a in range(m + 1) for b in range(m + 1 - a)]
    for x in np.array([[0, 0], [1, 0], [1, 1]]):
        z = x + (X - x) / t
        inside = ((z >= 0) & (z <= 1)).all(axis=1) & (z[:, 0] >= z[:, 1] if sort else True)
        near = (z[inside] - x)[:: max(1, inside.sum() // 500)]
        moments = np.array([near[:, 0] ** a * near[:, 1] ** b for a, b in powers])
        target = np.eye(len(powers))[0]
        best = linprog(np.ones(2 * len(near)), A_eq=np.hstack([moments, -moments]), b_eq=target)
        assert best.fun <= (nu + 2) / 2


def test_they_imply_the_printed_error_bounds():
    for nu, d in product(range(1, 9), (1, 2, 3, 10, 50)):
        at = {"nu": nu, "d": d, "unit": True}
        assert bc.evaluate("C_sort_sharp/C_tilde", **at).upper < 1
        assert bc.evaluate("C_sharp/C_sort_sharp", **at).lower <= 1
        assert bc.evaluate("l2_error_sharp(h = h_max)", **at).status == "valid"
        assert bc.evaluate("l2_error_sort_sharp(h_sort = h_max_sort)", **at).status == "valid"


def test_they_imply_corollary_4_2_past_the_taylor_rank():
    for nu, d in product((1, 2, 3, 6), (1, 2, 5, 20)):
        rank = math.comb((nu - 1) // 2 + d, d)
        for j in (rank + 1, rank * 2**d, 10**9 * rank):
            root = math.sqrt(8 * math.comb(nu + 2 * d, 2 * d) * (48 * nu**2 * d) ** nu)
            printed = root / (math.factorial(d) * value("omega", d=d) * j) ** (nu / (2 * d))
            assert math.sqrt(value("eigenvalue_rate_sharp", nu=nu, d=d, j=j)) <= printed


def test_mixed_grids_give_the_cube_its_printed_design_at_every_n():
    for d, n in product(range(1, 13), (1, 2, 3, 7, 15, 100, 1023, 4095, 10**5)):
        sides = [1] * d
        while math.prod(sides) // sides[0] * (sides[0] + 1) <= n and d > 1:
            sides = [*sides[1:], sides[0] + 1]
        h = math.hypot(*(0.5 / q for q in sides)) if d > 1 else 0.5 / n
        assert h <= value("fill_design", d=d, n=n)
