"""Each sharper entry against a second transcription, made from the proofs rather than the files."""

import math
from fractions import Fraction
from itertools import product
from math import comb, factorial, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc


def volume(d):
    return 1 if d == 0 else 2 if d == 1 else 2 * math.pi / d * volume(d - 2)


def inradius(d, sort):
    return 1 / (2 + (d - 1) * sqrt(2)) if sort else 1 / 2


def remainder(nu, d):
    half = nu // 2
    return comb(half + d - 1, half) ** 2 * (2 * (half + d) / nu if nu % 2 else 1)


def shrink(nu, d, h, sort):
    """t, where a share s of the shrunken domain just holds a ball of radius h."""
    s = nu / (nu + 2) / (2 * ((nu - 1) // 2) ** 2)
    return h / (s * inradius(d, sort))


def power(nu, d, h, sort):
    if nu <= 2:
        return 2 * sqrt(d) * h if nu == 1 else d * h * h
    t = shrink(nu, d, h, sort)
    return (1 + (nu + 2) / 2) ** 2 * remainder(nu, d) * (t / 2) ** nu if t <= 1 else None


def cells(q, d, sort):
    return comb(q + d - 1, d) if sort else q**d


def side(n, d, sort):
    low, high = 1, n
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if cells(middle, d, sort) <= n else (low, middle - 1)
    return low


def covering(d, eps, sort):
    return cells(math.ceil(sqrt(d) / (2 * eps)), d, sort)


def tail(d, n, eps, rho, sort):
    q, radius = math.ceil(sqrt(d) / eps), min(1, eps - eps / (d + 1))
    by_cells = cells(q, d, sort) * (1 - rho * q**-d) ** n
    by_balls = covering(d, eps / (d + 1), sort) * (1 - rho * volume(d) * radius**d / 2**d) ** n
    return min(by_cells, by_balls)


def eigenvalue(nu, d, j, sort):
    rank = comb((nu - 1) // 2 + d, d)
    q = side(max(1, j * nu // ((nu + d) * rank)), d, sort)
    return remainder(nu, d) / (2 * q) ** nu / (j - rank * cells(q, d, sort)) if j > rank else None


def eigenvalue_power(nu, d, j, sort):
    count = j * nu / ((nu + d) * comb((nu - 1) // 2 + d, d)) * (factorial(d) if sort else 1)
    if count < ((d + 1) ** d if sort else 1):
        return None
    return remainder(nu, d) * count ** (-nu / d) / (j * d / (nu + d))


def assert_is(expected, stem, sort=False, **parameters):
    result = bc.evaluate(f"{stem}{'_sort' * sort}_sharp", **parameters)
    if expected is None:
        assert result.status == "invalid", parameters
    else:
        assert float(result.value) == pytest.approx(expected, rel=1e-9, abs=0), parameters


def times(factor, value):
    return None if value is None else factor * value


SHAPES = list(product((1, 2, 3, 4, 7), (1, 2, 5)))
SCALES = {"C_K": 3, "f_norm": 2}
both_domains = pytest.mark.parametrize("sort", [False, True])


@both_domains
def test_errors(sort):
    for (nu, d), h in product(SHAPES, (0.001, 0.05, 7)):
        at = {"nu": nu, "d": d, "h_sort" if sort else "h": h, **SCALES}
        square = times(3, power(nu, d, h, sort))
        assert_is(times(4, square), "l2_error", sort, **at)
        assert_is(square and 2 * sqrt(square), "pointwise_error", sort, **at)
        assert_is(square, "eigenvalue_fill", sort, **at)


@both_domains
def test_rates(sort):
    for (nu, d), n in product(SHAPES, (1, 31, 32, 10**6, 10**30)):
        h = sqrt(d) / (2 * side(n, d, sort))
        least = (1 / (factorial(d) if sort else 1) / volume(d) / n) ** (1 / d)
        assert_is(h, "fill_design", sort, d=d, n=n)
        assert_is(least, "fill_lower", sort, d=d, n=n)
        assert_is(times(12, power(nu, d, h, sort)), "l2_rate", sort, nu=nu, d=d, n=n, **SCALES)


@both_domains
def test_covering_numbers_and_tails(sort):
    for d, eps in product((1, 2, 3, 8), (0.013, 0.27, 1.4, 9)):
        size = 1 / (factorial(d) if sort else 1) / volume(d)
        packed = size * (1 + eps / 2 / inradius(d, sort)) ** d / (eps / 2) ** d
        assert_is(covering(d, eps, sort), "covering", sort, d=d, eps=eps)
        assert_is(packed, "covering_volume", sort, d=d, eps=eps)
        assert_is(size / eps**d, "covering_lower", sort, d=d, eps=eps)
        for n in (3, 200):
            expected = tail(d, n, eps, 0.7, sort)
            assert_is(expected, "fill_tail", sort, d=d, n=n, eps=eps, rho_min=0.7)


@both_domains
def test_error_tails(sort):
    for nu, d, tol in product((1, 2, 3, 4), (1, 2), (0.37, 1.1e5)):
        eps = 1e-3 * (tol / (12 * power(nu, d, 1e-3, sort))) ** (1 / nu)
        eps = eps if nu <= 2 else min(eps, 0.999999999999 / shrink(nu, d, 1, sort))
        at = {"nu": nu, "d": d, "n": 150, "tol": tol, "rho_min": 0.7, **SCALES}
        exact_radius = bc.evaluate(f"h_enough{'_sort' * sort}", **at)
        assert float(exact_radius.value) == pytest.approx(eps, rel=1e-9)
        if tol < 1:
            assert_is(tail(d, 150, eps, 0.7, sort), "error_tail", sort, **at)


@both_domains
def test_eigenvalues(sort):
    for (nu, d), j in product(SHAPES, (1, 2, 7, 100, 10**5, 10**12)):
        at = {"nu": nu, "d": d, "j": j, "C_K": 3}
        assert_is(times(3, eigenvalue(nu, d, j, sort)), "eigenvalue_rate", sort, **at)
        assert_is(times(3, eigenvalue_power(nu, d, j, sort)), "eigenvalue_power", sort, **at)


@pytest.mark.parametrize("d", [1, 2, 3, 10])
def test_cone_and_far_corner(d):
    sine = sum((1 + k * sqrt(2)) ** 2 for k in range(d)) ** -0.5
    assert_is(math.asin(sine), "theta", True, d=d)
    assert_is(inradius(d, True), "r", True, d=d)
    farthest = max(sqrt(k * (d - k) / d) for k in range(d + 1))
    assert float(bc.evaluate("far_corner_distance", d=d).value) == pytest.approx(farthest)


def test_inconsistency():
    at = {"gamma": 0.5, "beta": 4, "alpha_star": 0.3, "zeta": 2, "sigma": 3, "eps_rate": 0.25}
    assert_is(0.05, "inconsistency_threshold", **at)
    assert_is(1.5, "inconsistency_exponent", **at)
    assert_is(-4.5, "inconsistency_log_exponent", **at)
    assert_is(9 * 100**1.25, "inconsistency_bound", n=100, **at)
    assert_is(9000 * math.log(100) ** -4.5, "inconsistency_bound_log", n=100, **at)


def test_explicit_variance():
    at = {"gamma": 0.5, "beta": 2, "zeta": 0, "M_alpha": 2, "alpha_embed": 1, "tau": 3, "lam": 0.01}
    mus = [i**-2 for i in range(1, 1000)]
    total = sum((mu - 0.01) * (mu - 0.02) / (mu + 0.01) ** 3 for mu in mus if mu > 0.02)
    assert_is(2 / 3 * 0.1 * total / 10**6, "variance_lower_bound", n=10**6, **at)
    assert_is(None, "variance_lower_bound", n=100, **at)


def sorted_side(n, d):
    return bc.evaluate("grid_side_sort", n=n, d=d).enclosure.exact_rational()


@given(d=st.integers(1, 50), q=st.integers(2, 60) | st.integers(2, 10**9))
def test_sorted_side_steps_exactly_where_a_finer_grid_fits(d, q):
    n = comb(q + d - 1, d)
    assert (sorted_side(n - 1, d), sorted_side(n, d)) == (q - 1, q)


@given(d=st.integers(51, 600), n=st.integers(1, 10**60), more=st.integers(0, 10**60))
def test_sorted_side_fits_and_never_falls_in_high_dimension(d, n, more):
    q = int(sorted_side(n, d))
    assert cells(q, d, True) <= n
    assert q <= sorted_side(n + more, d)


@pytest.mark.parametrize(
    ("name", "least"), [("l2_rate_sharp", 80**5), ("l2_rate_sort_sharp", comb(84, 5))]
)
def test_points_for_a_squared_error_of_a_thousandth(run, name, least):
    outcome = run(f'solve "{name} <= 1e-3" --for n --nu 2 --d 5 --unit --format json')
    assert int(outcome.json["value"]) == least


def test_a_published_bound_names_the_sharper_one_with_its_gain():
    (better,) = bc.evaluate("l2_error", nu=2, d=5, h=0.001).sharper
    assert better.result.name == "l2_error_sharp"
    assert better.gain.exact_rational() == Fraction(54067200, 5)
