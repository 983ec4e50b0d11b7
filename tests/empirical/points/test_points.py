"""Both ends of `points`, against numpy, scipy and mpmath."""

import math
from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import pytest
from flint import arb, arb_mat
from scipy.spatial.distance import cdist
from scipy.special import betainc, gammaincc

import boundcalc as bc
from boundcalc.empirical import Matern, Sorted, make_kernel
from boundcalc.empirical.points.counting import points
from boundcalc.empirical.points.lower import least_error
from boundcalc.runtime.precision import working_precision

PROFILES = {
    "matern12": lambda r: np.exp(-r),
    "matern32": lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r),
    "matern52": lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * np.exp(-(5**0.5) * r),
    "gaussian": lambda r: np.exp(-r * r / 2),
    "imq": lambda r: (1 + r * r) ** -0.5,
}


def squared_power(name, X, Z):
    columns = PROFILES[name](cdist(X, Z))
    gram = PROFILES[name](cdist(X, X)) + 1e-13 * np.eye(len(X))
    return 1 - (columns * np.linalg.solve(gram, columns)).sum(axis=0)


def samples(d, count=3000):
    return np.clip(1.1 * np.random.default_rng(1).random((count, d)) - 0.05, 0, 1)


@pytest.mark.parametrize("budget", [0, 4])
@pytest.mark.parametrize(
    ("name", "scales", "error", "sort"),
    [
        ("matern12", [1], 0.1, False),
        ("matern32", [1, 3], 0.02, False),
        ("matern52", [1, 1], 0.005, True),
        ("matern52", [0.8, 4, 300], 0.02, False),
        ("gaussian", [0.3, 2], 0.003, False),
        ("gaussian", [0.02], 0.01, False),
        ("imq", [1, 1], 0.01, False),
    ],
)
def test_the_design_reaches_the_error_and_the_eigenvalues_confirm_the_need(
    name, scales, error, sort, budget
):
    low, d = -3.0, len(scales)
    found = points(
        name, box=(low, low + 2), length_scale=[2 * s for s in scales], amplitude=5, d=d,
        error=5 * error, sorted=sort, budget=budget,
    )  # fmt: skip
    Z = (-np.sort(-samples(d)) if sort else samples(d)) / scales
    X = (found.design - low) / 2 / scales
    assert 1 < found.at_least <= found.at_most == len(X)
    assert error**2 / 400 < squared_power(name, X, Z).max() <= error**2
    values = np.linalg.eigvalsh(PROFILES[name](cdist(Z[:700], Z[:700])))[::-1] / 700
    assert values[found.at_least - 1 :].sum() > error**2 / 2


@pytest.mark.parametrize(("d", "n"), [(1, 7), (2, 289), (3, 1000), (8, 10**6)])
def test_the_tails_are_the_incomplete_beta_and_gamma_functions(d, n):
    square = (2 * math.pi) ** 2 * (n * math.gamma(d / 2 + 1) / math.pi ** (d / 2)) ** (2 / d)
    matern = bc.evaluate("matern_least_error", s=1.5, ell=0.5, d=d, n=n, unit=True)
    assert float(matern.value) ** 2 == pytest.approx(betainc(1.5, d / 2, 12 / (12 + square)))
    assert least_error(Matern(1.5, 0.5), n, d) >= float(matern.value) * (1 - 1e-9)
    gaussian = bc.evaluate("gaussian_least_error", ell=0.1, d=d, n=n, unit=True)
    assert float(gaussian.value) ** 2 == pytest.approx(
        gammaincc(d / 2, square / 200), rel=1e-9, abs=0
    )


def test_sorting_gains_at_most_d_factorial():
    assert least_error(Sorted(Matern(2.5)), 50, 3) == pytest.approx(
        least_error(Matern(2.5), 300, 3)
    )


@pytest.mark.parametrize(("name", "s"), [("matern32", "3/2"), ("matern52", "5/2")])
@pytest.mark.parametrize(("d", "q"), [(1, 33), (2, 17), (3, 9)])
def test_the_matern_bound_is_within_one_and_a_half(name, s, d, q):
    X = np.indices([q] * d).reshape(d, -1).T / (q - 1)
    truth = squared_power(name, X, samples(d, 300) / (q - 1)).max()
    bound = float(bc.evaluate("matern_grid_error", s=s, ell=1, d=d, q=q, unit=True).value) ** 2
    assert truth <= bound <= 1.5 * truth


@pytest.mark.parametrize(("ell", "q", "slack"), [(1, 8, 1.5), (0.5, 24, 1.5), (0.25, 12, 50)])
def test_the_gaussian_bound_on_a_fine_grid(ell, q, slack):
    with mpmath.workdps(90):
        nodes = [mpmath.mpf(i) / (q - 1) / ell for i in range(q)]
        inverse = (
            mpmath.matrix([[mpmath.exp(-((x - y) ** 2) / 2) for x in nodes] for y in nodes]) ** -1
        )
        places = [nodes[1] * y for y in (0.2, 0.25, 0.3, 0.35, 0.4, 1.4, q // 2 - 0.5)]
        columns = (mpmath.matrix([mpmath.exp(-((x - z) ** 2) / 2) for x in nodes]) for z in places)
        truth = max(1 - (k.T * (inverse * k))[0] for k in columns)
    bound = bc.evaluate("gaussian_fine_grid_error", ell=ell, q=q, d=1, unit=True).value ** 2
    assert truth <= bound <= slack * truth


@pytest.mark.parametrize("ell", [0.3, 1, 5])
def test_the_floor_is_below_the_eigenvalues(ell):
    with mpmath.workdps(60):
        nodes = [mpmath.cospi(mpmath.mpf(2 * i + 1) / 24) / (2 * ell) for i in range(12)]
        gram = mpmath.matrix([[mpmath.exp(-((x - y) ** 2) / 2) / 12 for x in nodes] for y in nodes])
        values = sorted(mpmath.eigsy(gram, eigvals_only=True), reverse=True)
    for j, value in enumerate(values, 1):
        assert 1e-9 * value < bc.evaluate("gaussian_eigenvalue_floor", ell=ell, j=j).value < value


@pytest.mark.parametrize("name", ["matern32", "matern52", "gaussian", "matern12", "wendland"])
@pytest.mark.parametrize(("d", "error"), [(1, "1e-100"), (7, "0.999"), (1000, "1e-9")])
def test_the_formulas_answer_at_any_size(name, d, error):
    found = points(name, d, error=error, budget=0)
    assert 1 <= found.at_least <= found.at_most
    assert found.as_dict()["at_most"] and found.as_document()


def test_an_error_of_the_amplitude_needs_no_points():
    found = points(make_kernel("gaussian", amplitude=3), 2, error=3)
    assert (found.at_least, found.at_most, found.design.shape) == (0, 0, (0, 2))
    assert points(Matern(2.5), 2, error=Fraction(1, 100), box=(0, 2), budget=0).design.max() == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kernel": "brownian", "d": 1}, "radial"),
        ({"kernel": "gaussian"}, "dimension"),
        ({"kernel": "gaussian", "d": 2, "error": 0}, "the error must"),
        ({"kernel": "gaussian", "d": 2, "budget": -1}, "budget"),
        ({"kernel": "gaussian", "d": 3, "length_scale": [1, 2]}, "2 length scales"),
        ({"kernel": "gaussian", "length_scale": [1, 2], "sorted": True}, "same range"),
    ],
)
def test_bad_input_is_refused(keys, cause):
    with pytest.raises(bc.InputError, match=cause):
        points(**{"error": 0.1} | keys)


BOUNDS = [f.name for f in bc.load().values() if f.entry.scope == "designs" and f.kind != "constant"]


@pytest.mark.parametrize("name", BOUNDS)
def test_each_bound_holds_in_its_check(name):
    assert bc.check(name).verdict == "holds"


def test_a_check_refutes_a_false_constant_and_refuses_another_kernel():
    false = bc.load().replace("patch_constant", "0.03")
    assert bc.check("matern_grid_error", catalogue=false).verdict == "violated"
    assert "replaced" in points("matern32", 1, error=0.01, budget=0, catalogue=false).notes[0]
    with pytest.raises(bc.InputError, match="not about"):
        bc.check("gaussian_grid_error", kernel=Matern(1.5))


def test_the_gaussians_lower_bounds_answer_at_any_size():
    n = 10**5
    found = bc.evaluate("gaussian_line_least_error", d=1, n=n, ell=1, unit=True)
    divisor = mpmath.mpf(16) ** n * mpmath.factorial(n) * mpmath.laguerre(n, 0, -0.25)
    assert 0.1 < found.enclosure.value / mpmath.sqrt(4 * mpmath.exp(-0.25) / divisor) < 1
    for n in (1000, 10**9):
        found = bc.evaluate("gaussian_least_error", d=1, n=n, ell=1, unit=True)
        with mpmath.workdps(60):
            tail = mpmath.erfc(mpmath.pi * n / mpmath.sqrt(2))
            assert 1 - 1e-6 < found.enclosure.value / mpmath.sqrt(tail) < 1 + 1e-14


@pytest.mark.parametrize("kernel", ["gaussian", "matern52"])
def test_a_grid_that_rounding_would_distort_is_refused(kernel):
    found = bc.points(kernel, 1, error=1e-9, box=(10**15, 10**15 + 1))
    with pytest.raises(bc.InputError, match="shift the box"):
        _ = found.design


@pytest.mark.parametrize("scale", [1, 0.2])
def test_the_gaussians_ends_stay_close_at_tiny_errors(scale):
    errors = (1e-20, 1e-30, 1e-40)
    found = [bc.points("gaussian", 2, error=e, length_scale=scale, budget=0) for e in errors]
    assert found[0].at_least < found[1].at_least < found[2].at_least
    assert all(each.at_least <= each.at_most < 3 * each.at_least for each in found)


@pytest.mark.parametrize(("scale", "error"), [(0.05, 1e-10), (0.01, 1e-6), (0.04, 1e-20)])
def test_the_gaussians_ends_stay_close_at_short_length_scales(scale, error):
    found = bc.points("gaussian", 2, error=error, length_scale=scale)
    assert found.at_most == len(found.design) < 3 * found.at_least
    # A product's squared error is at least that of an axis, and at most the sum over both.
    with working_precision(500):
        x = [arb(node) / arb(str(scale)) for node in np.unique(found.design[:, 0]).tolist()]
        z = [arb(0), *((2 * a + b) / 3 for a, b in pairwise(x[:40]))]
        z += [(a + b) / 2 for a, b in pairwise(x[len(x) // 2 - 3 : len(x) // 2 + 3])]
        gram, k = (
            arb_mat([[(-(a - b) * (a - b) / 2).exp() for b in y] for a in x]) for y in (x, z)
        )
        explained = k.transpose() * gram.solve(k, algorithm="approx")
        largest = max(float(1 - explained[i, i]) for i in range(len(z)))
    assert 0 < 2 * largest <= error**2
