import pytest
import sympy

import boundcalc as bc
from boundcalc.language.grammar import parse
from boundcalc.language.text import to_text
from tests.symbolic.proving.corpus import value

POINT = {"nu": 3, "d": 2, "n": 10**30, "j": 50, "k": 4, "h": "1e-6", "h_sort": "1e-7"}
POINT |= {"eps": "1/10", "gamma": "1/3", "beta": 2, "alpha_star": "3/4", "zeta": 1}
POINT |= {"C_K": 3, "C_K0": 2, "f_norm": 5, "rho_min": "1/2", "rho_max": 2}


def test_sorting_gains_a_power_of_the_factorial():
    alpha, d, nu = bc.symbols("alpha d nu")
    gain = sympy.factorial(d) ** (-nu / d)
    assert bc.simplify("l2_rate_sort / l2_rate", alpha="alpha").expr == alpha * gain
    assert bc.simplify("l2_rate_sort / l2_rate", alpha=2).expr == 2 * gain


def test_a_default_is_stated_and_put_in():
    result = bc.simplify("l2_rate_sort / l2_rate")
    assert str(result).endswith("alpha/factorial(d)^(nu/d), with alpha = 1 + P*fill_design_sort")
    assert "alpha" not in result.tree.names
    assert {"(7)", "(9)"} <= {c.condition.label for c in result.conditions}


def test_two_different_defaults_are_not_shown_as_one_symbol():
    assert bc.simplify("l2_rate_sort / l2_error_sort", nu=1, d=1).short is None


@pytest.mark.parametrize(
    "text",
    [
        *["l2_rate", "l2_rate_sort / l2_rate", "fill_tail_sort", "eigenvalue_rate_sort"],
        *["eigenvalue_weyl_sort", "harmonic_dimension", "inconsistency_log_exponent"],
        *["P*h_max_sort", "pointwise_error_boundary", "boundary_fraction", "cos(theta_sort)"],
    ],
)
def test_the_value_is_kept(text):
    expected = bc.evaluate(text, digits=30, **POINT).value
    assert abs(value(bc.simplify(text).tree, POINT) / expected - 1) < 1e-25


@pytest.mark.parametrize(
    ("text", "keys", "expected", "provisos"),
    [
        ("C_tilde", {"nu": 2, "d": 5}, "54067200*C_K", []),
        ("omega", {"d": 5}, "8*pi^2/15", []),
        ("omega", {"d": 10**5}, "pi^50000/factorial(50000)", []),
        ("omega(d = d + 2)/omega", {}, "2*pi/(d + 2)", []),
        ("pointwise_error^2/l2_error", {}, "1", []),
        ("harmonic_dimension", {"d": 2, "assume": "k >= 2"}, "2*k + 1", []),
        ("sum(2*i - 1, i, 1, d)", {}, "d^2", []),
        ("sin(x)^2 + cos(x)^2", {}, "1", []),
        ("sqrt(x^2)", {}, "abs(x)", []),
        ("sqrt(x^2)", {"assume": "x <= 0"}, "-x", []),
        ("max(gamma, 1)", {}, "1", []),
        ("(x^2 - 1)/(x - 1)", {}, "x + 1", ["x != 1"]),
        ("exp(log(x))", {}, "x", ["x > 0"]),
        ("9^9^9", {}, "3^774840978", []),
    ],
)
def test_forms(text, keys, expected, provisos):
    result = bc.simplify(text, **keys)
    assert (to_text(result.tree), list(map(to_text, result.provisos))) == (expected, provisos)


@pytest.mark.parametrize(
    ("text", "assume", "point"),
    [
        ("sum(sum(1, i, 1, k), k, -3, n) + k", [], {"n": 4, "k": 1}),
        ("t^(-x)*lam^x*h^x*eps^x", ["x < 0"], {"t": 0, "x": -1, "lam": 2, "h": 3, "eps": 4}),
    ],
)
def test_what_is_known_of_a_symbol_is_not_taken_too_far(text, assume, point):
    assert value(bc.simplify(text, assume=assume).tree, point) == value(parse(text), point)


def test_outside_a_condition_there_is_no_formula(run):
    outcome = run('simplify "l2_rate_sort/l2_rate" --nu 2 --d 5 --n 1000 --format json')
    assert (outcome.status, outcome.json["status"], outcome.json["result"]) == (1, "invalid", None)
    assert "does not apply" in run("simplify l2_error --nu 1 --d 1 --h 1").out
    assert bc.simplify("l2_error", h=1).status == "invalid"


def test_bad_input_and_the_time_limit(run, refused):
    assert "undefined" in refused('simplify "1/(d - d)"')
    assert "comparison" in refused('simplify "d <= 2"')
    assert "no point meets" in refused('simplify d --assume "d < 0"')
    assert run("simplify error_tail_sort --time-limit 0.001").status == 3


def test_a_range_that_a_result_needs_is_stated():
    result = bc.simplify("sqrt(t^2)")
    assert str(result.expr) == "t" and any("t >= 0" in note for note in result.notes)
