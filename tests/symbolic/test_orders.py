"""Chains, orders, and what a verdict's own line says."""

import math
import random

import pytest

import boundcalc as bc
from boundcalc.language.text import to_text
from boundcalc.language.tree import as_fraction


def test_each_link_has_its_verdict(run):
    outcome = run('prove "0 <= x^2 <= x^2 + 1 < 3" --format json')
    assert (outcome.status, outcome.json["verdict"]) == (1, "refuted")
    assert [link["verdict"] for link in outcome.json["links"]] == ["proved", "proved", "refuted"]
    assert int(outcome.json["witness"]["x"]) ** 2 + 1 >= 3
    assert bc.prove("x^2 >= 0").links == ()


def test_a_hard_link_hides_no_other():
    hard = "sin(x*y)^2 + sin(x + y)^2 + cos(x^3*y)^2 + zeta(2 + x^2)*besselj(1, x*y)^2"
    proof = bc.prove(f"10^-40 < {hard} <= {hard} < {hard} - 1", time_limit=1.5)
    assert (proof.verdict, proof.links[0].verdict) == ("refuted", "undecided")
    assert proof.links[2].verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "ratio", "first"),
    [
        ("log(n)^2/n <~ 1/sqrt(n)", lambda n: math.log(n) ** 2 / math.sqrt(n), 1),
        ("n*log(n) = O(n^2)", lambda n: math.log(n) / n, 1),
        ("n*log(n) >~ n", lambda n: 1 / math.log(n), 2),
        ("n^3 ≲ 2^n", lambda n: n**3 / 2**n, 1),
        ("5 - n <~ n", lambda n: abs(5 - n) / n, 1),
    ],
)
def test_the_best_constant(claim, ratio, first):
    (bound,) = bc.prove(claim, "n", time_limit=60).bounds
    best = max(map(ratio, range(first, 500)))
    assert bound.is_best and best <= as_fraction(bound.constant) < best * 1.001
    assert (bound.holds_for and to_text(bound.holds_for)) == (
        f"n >= {first}" if first > 1 else None
    )


def test_orders_of_powers_and_logarithms_compare_as_their_exponents():
    rng = random.Random(3)
    for _ in range(8):
        a, b = ((rng.randint(-1, 1), rng.randint(-1, 1)) for _ in range(2))
        claim = "n^({})*log(n + 1)^({}) <~ n^({})*log(n + 1)^({})".format(*a, *b)
        assert bc.prove(claim, "n", time_limit=1.5).verdict == ("proved" if a <= b else "refuted")


def test_what_the_constant_depends_on():
    assert bc.prove("a*n + b <~ n", "n", assume="a, b > 0").bounds[0].depends_on == ("a", "b")
    assert bc.prove("n^a <~ n", "n", assume="0 < a <= 1").bounds[0].depends_on == ()
    assert bc.prove("n^a <~ n", "n", assume="a > 0").witness["a"] > 1


@pytest.mark.parametrize("claim", ["-n^2 <~ n", "n <~ -n", "n*sin(n) <~ 1", "1 <~ sin(n)"])
def test_signs_and_oscillation_prove_no_order(claim):
    assert not bc.prove(claim, "n", time_limit=2)


def test_a_symbol_that_follows_the_variable_is_no_constant():
    assert bc.prove("d*n <~ n", "n", assume="d == n").verdict == "refuted"
    with pytest.raises(bc.InputError, match="other symbols are fixed"):
        bc.prove("a*n <~ n", "n", assume="a^3 + a == n")


def test_entries_keep_their_names():
    (bound,) = bc.prove("theta_sort <~ theta_cube").bounds
    assert to_text(bound.large) == "theta_cube"


def test_both_directions():
    proof = bc.prove("n^2 + 3*n ≍ n^2")
    assert [as_fraction(bound.constant) for bound in proof.bounds] == [4, 1]
    assert bc.prove("n ≍ n^2").verdict == "refuted"


def test_latex():
    text = bc.latex(bc.prove("n <~ n*log(n)"))
    assert r"\lesssim" in text and "1.443" in text and r"n \geq 2" in text
    assert r"\lesssim" in bc.latex(bc.asymptotic("sin(x)/x", "x"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('"a*n <~ n"', "--in"),
        ('"n <= n^2" --in n', "go with an order"),
        ('"n <~ n^2" --in x', "does not depend on x"),
        ('"x <~ x^2" --to 0', "two sides"),
        ('"x <~ x^2" --assume "1 < x < 2"', "cannot tend to oo"),
        ('"n < n + 1 < n + 2" --time-limit 0', "time limit"),
    ],
)
def test_bad_input(refused, line, cause):
    assert cause in refused(f"prove {line}")


@pytest.mark.parametrize(
    ("claim", "needs"), [("log(1 + x) <= x", ["x > -1"]), ("x/x == 1", ["x != 0"])]
)
def test_a_missing_assumption_is_named(claim, needs):
    proof = bc.prove(claim)
    assert (proof.verdict, proof.as_dict()["needs"]) == ("undecided", needs)
    assert needs[0] in str(proof) and bc.prove(claim, assume=needs)


def test_the_verdict_says_where_a_range_is_a_papers():
    assert "kappa <= 1 as in the" in str(bc.prove("kappa^2 <= kappa"))
    assert "paper" not in str(bc.prove("kappa^2 >= kappa", assume="kappa >= 1"))


def test_an_assumption_is_not_laid_at_the_catalogues_door():
    assert "catalogue" not in str(bc.prove("a*q <= q", assume=["0 < a < 1", "q positive integer"]))
    assert "with t >= 0 as in the" in str(bc.prove("t^2 <= t", assume="t <= 1"))


@pytest.mark.parametrize("eta", ["η", r"\eta", r"$\eta$"])
def test_an_unknown_may_be_written_as_in_the_formula(eta):
    given = {"assume": "eta > 0"}
    assert bc.optimize(r"\eta + 4/\eta", eta, **given).value == 2
    assert bc.solve(r"4/\eta \le 1", eta, **given).value == 4
    assert bc.asymptotic(r"2 + 1/\eta", eta, to="oo", **given).limit == 2
    assert bc.prove(r"\eta \lesssim \eta^2", eta, to="oo", assume="eta > 1")
    assert bc.prove(rf"\eta^3 increasing in {eta}", **given)
