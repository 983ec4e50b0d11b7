import pytest
import sympy

import boundcalc as bc
from boundcalc.catalogue.grammar import parse
from boundcalc.catalogue.text import to_text
from boundcalc.symbolic.algebra import expansion
from tests.symbolic.proving.corpus import value

POINT = {"nu": 3, "d": 7, "n": 11, "h": "1/9", "x": "-3/2", "C_K": 2, "rho_max": 3, "alpha": 5}


# The leading terms come from Stirling's formula and Taylor series.
@pytest.mark.parametrize(
    ("text", "key", "leading", "limit"),
    [
        ("d!^(nu/d)", "d", "(d/e)^nu", "oo"),
        ("omega", "d", "(2*pi*e/d)^(d/2)/sqrt(pi*d)", "0"),
        ("C_tilde", "d", "8*C_K*(2*d)^nu/nu!*(16*nu^2*d)^nu", "oo"),
        ("C_tilde", "nu", "8*C_K*nu^(2*d)/(2*d)!*(16*nu^2*d)^nu", "oo"),
        ("fill_design", "d", "3*sqrt(d/(2*pi*e))", "oo"),
        ("theta_sort", "d", "d^(-3/2)", "0"),
        ("l2_rate_sort/l2_rate", "n", "d!^(-nu/d)", "1/factorial(d)^(nu/d)"),
        ("floor(1/side_length)", "h", "1/(8*nu^2*(sqrt(d) + 1)*h)", "oo"),
        ("binomial(2*n, n)", "n", "4^n/sqrt(pi*n)", "oo"),
        ("(1 + x/n)^n", "n", "exp(x)", "exp(x)"),
        ("(1 + 1/n)^n - e", "n", "-e/(2*n)", "0"),
        ("n!/(sqrt(2*pi*n)*(n/e)^n) - 1 - 1/(12*n)", "n", "1/(288*n^2)", "0"),
        ("log(n)^2 - sqrt(n)", "n", "-sqrt(n)", "-oo"),
        ("sin(h) - h", "h", "-h^3/6", "0"),
        ("sin(h) - tan(h)", "h", "-h^3/2", "0"),
        ("theta_cube - 1/sqrt(d)", "d", "1/(6*d^(3/2))", "0"),
        ("digamma(n) - log(n)", "n", "-1/(2*n)", "0"),
    ],
)
def test_leading_terms(text, key, leading, limit):
    result = bc.asymptotic(text, key)
    assert abs(value(result.tree, POINT) / value(parse(leading), POINT) - 1) < 1e-50
    assert to_text(result.limit_tree) == limit


def test_sympy_views():
    d, nu = bc.symbols("d nu")
    result = bc.asymptotic("d!^(nu/d)", d)
    assert (sympy.simplify(result.expr / (d / sympy.E) ** nu), result.limit) == (1, sympy.oo)


def test_a_condition_that_fails_in_the_limit(run):
    outcome = run("asymptotic l2_rate --in d --nu 2 --n 1e30 --unit --format json")
    assert (outcome.status, outcome.json["status"]) == (1, "invalid")
    assert [(c["condition"][:3], c["status"]) for c in outcome.json["eventually"]] == [
        ("(7)", "fails")
    ]
    assert bc.asymptotic("l2_rate", "n", nu=2, d=5, unit=True).status == "valid"
    assert bc.asymptotic("l2_error", "nu", h="1e-9", d=1).status == "invalid"
    assert bc.asymptotic("l2_error", "C_K", nu=1, h=1, d=1).tree is None


def test_an_answer_that_depends_on_another_symbol_needs_an_assumption():
    with pytest.raises(bc.UndecidedError, match="x < 1"):
        bc.asymptotic("n^x + n", "n")
    assert to_text(bc.asymptotic("n^x + n", "n", assume="x > 1").tree) == "n^x"
    assert to_text(bc.asymptotic("nu + d", "d", assume="nu == d").tree) == "2*d"


@pytest.mark.parametrize("text", ["sin(n)", "(-1)^n", "n*sin(pi*n) + 1", "n - floor(n/2)*2"])
def test_what_oscillates_has_no_leading_term(text):
    with pytest.raises(bc.UndecidedError):
        bc.asymptotic(text, "n")


def test_evaluation_catches_a_wrong_series(monkeypatch):
    monkeypatch.setitem(expansion.IDENTITIES, "sinh", "exp(x)")
    with pytest.raises(bc.UndecidedError, match="does not bear it out"):
        bc.asymptotic("sinh(n)", "n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("omega", "--in"),
        ("omega --in nu", "does not depend on nu"),
        ("omega --in d --d 2", "cannot also be set"),
        ("omega --in d --to 0", "cannot tend to 0"),
        ("omega --in d --to 5", "oo or to 0"),
        ('omega --in d --assume "d <= 9"', "fails as d -> oo"),
    ],
)
def test_bad_input(refused, line, cause):
    assert cause in refused(f"asymptotic {line}")
