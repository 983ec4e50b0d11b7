import math
from fractions import Fraction

import mpmath
import pytest

import boundcalc as bc
from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.errors import InputError
from boundcalc.symbolic.solving.optimize import optimize
from boundcalc.symbolic.solving.runs import Run


def scanned(name, last, **parameters):
    values = {nu: bc.evaluate(name, nu=nu, unit=True, **parameters).value for nu in range(1, last)}
    return min((nu for nu, value in values.items() if value is not None), key=values.get)


def test_the_best_order():
    best = optimize("l2_rate", "nu", d=2, n=1e12, unit=True)
    assert (best.status, best.value, best.admissible) == ("solved", 48, (Run(1, 123),))
    assert best.result.value < 1e-37
    assert any("held fixed" in note for note in best.notes)


@pytest.mark.parametrize(
    ("name", "d", "n"),
    [("l2_rate_sort", 2, 1e14), ("l2_rate_sharp", 2, 1e7), ("l2_rate_sort_sharp", 3, 1e12)],
)
def test_against_a_scan(name, d, n):
    best = optimize(name, "nu", d=d, n=n, unit=True)
    assert best.admissible[-1].last < 600
    assert best.value == scanned(name, 600, d=d, n=n)


def test_a_range_far_too_long_to_scan():
    mp = mpmath.mp.clone()
    mp.dps = 120

    def log_rate(nu):
        return mp.log(math.comb(nu + 4, 4)) + nu * mp.log(96 * nu**2 / mp.sqrt(mp.pi * 10**100))

    nu = optimize("l2_rate", "nu", d=2, n=10**100, unit=True).value
    assert log_rate(nu - 1) > log_rate(nu) < log_rate(nu + 1)


def test_none_is_admissible():
    best = optimize("l2_rate", "nu", d=5, n=1e6, unit=True)
    assert (best.status, best.value, best.reason) == (
        "none",
        None,
        "no nu meets (7) fill_design <= h_max",
    )


def test_a_kernel_moves_and_stops_the_order():
    best = optimize("l2_rate", "nu", d=2, n=1e12, unit=True, kernel=make_kernel("matern52"))
    assert (best.value, best.binding) == (4, ("the kernel's smoothness, nu <= 4",))
    gaussian = make_kernel("gaussian")
    best = optimize("l2_rate", "nu", d=2, n=1e9, unit=True, kernel=gaussian)
    assert best.value == scanned("l2_rate", 25, d=2, n=1e9, kernel=gaussian)
    assert best.value != optimize("l2_rate", "nu", d=2, n=1e9, unit=True).value


@pytest.mark.parametrize(
    ("expression", "keys", "value"),
    [
        ("omega", {"goal": "maximum"}, 5),
        ("theta_sort", {}, 1),  # rounded down, so larger is better
        ("n + 100/n", {}, 10),
        ("n + 110/n", {}, 10),  # 11 is as good
        ("min((n - 3)^2 + 1, abs(n - 1e40))", {}, 10**40),
        ("x^2 - 2*pi*x", {}, Fraction("3.14159265358979")),
        ("x*exp(-x)", {"goal": "maximum"}, 1),
        ("h*log(h)", {"digits": 5}, Fraction("0.36788")),
        ("l2_rate", {"over": "nu", "nu": "1..20", "d": 2, "n": 1e12}, 20),
    ],
)
def test_optima(expression, keys, value):
    assert optimize(expression, unit=True, **keys).value == value


def test_a_condition_that_binds():
    best = optimize("l2_error", "h", goal="maximum", nu=1, d=4, unit=True, digits=4)
    assert (best.text, best.binding, best.vacuous) == ("0.02083", ("(7) h <= h_max",), True)


@pytest.mark.parametrize(
    ("expression", "keys", "limit"),
    [
        ("l2_rate", {"nu": 2, "d": 5}, "0 as n tends to infinity"),
        ("l2_error", {"nu": 2, "d": 5}, "0 as h tends to 0"),
        ("pi + 1/n", {}, "about 3.14159 as n"),
        ("log(n)", {"goal": "maximum"}, "infinity as n"),
    ],
)
def test_a_limit_is_no_optimum(expression, keys, limit):
    best = optimize(expression, unit=True, **keys)
    assert (best.status, best.value) == ("unattained", None)
    assert f"tends to {limit}" in best.reason


def test_what_cannot_be_ruled_out_is_named(brief_search):
    pole = optimize("1/(x - pi)")
    assert (pole.status, pole.value) == ("undecided", None)
    assert pole.undecided[0].first < math.pi < pole.undecided[0].last
    wave = optimize("sin(n)", time_limit=brief_search)
    assert (wave.status, wave.undecided[-1].last) == ("undecided", None)


def test_bad_input():
    with pytest.raises(InputError, match="these need a value: C_K, f_norm"):
        optimize("l2_rate", "nu", d=2, n=1e12)
    with pytest.raises(InputError, match="goal"):
        optimize("omega", goal="best")


def test_a_value_that_only_tends_to_its_best_beside_zero_has_no_best_decimal(brief_search):
    best = optimize("floor(x) + x^2", digits=3, time_limit=brief_search)
    assert (best.status, best.value) == ("undecided", None)


@pytest.mark.parametrize(
    ("bound", "best"),
    [
        ("sqrt(x) + 1/x", 4 ** (1 / 3)),
        ("x + log(1/x)", 1),
        ("x - sqrt(x)", 1 / 4),
        ("x - log(1 + x)", 0),
        ("x*log(x) + (1 - x)*log(1 - x)", 1 / 2),
        ("(x - 1)^2 + 4/x^2 - x", 2),
    ],
)
def test_a_free_letter_ranges_over_the_values_where_the_bound_is_defined(bound, best):
    assert float(bc.optimize(bound, "x").value) == pytest.approx(best)
