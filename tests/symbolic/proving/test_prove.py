from fractions import Fraction

import pytest

import boundcalc as bc
from boundcalc.catalogue.text import to_text


def test_a_proof_is_an_outline_of_comparisons():
    proof = bc.prove("theta_sort <= theta_cube")
    assert proof
    assert [(to_text(step.tree), step.depth) for step in proof.steps] == [
        ("asin(1/d^(3/2)) <= asin(1/sqrt(d))", 0),
        ("1/d^(3/2) <= 1/sqrt(d)", 1),
    ]


def test_the_volume_of_the_ball_first_falls_from_five_to_six():
    proof = bc.prove("omega increasing in d")
    assert (bool(proof), proof.verdict, proof.witness) == (False, "refuted", {"d": 5})


@pytest.mark.parametrize(
    ("claim", "keys", "verdict"),
    [
        ("C_tilde(d = d + 1) >= C_tilde", {}, "proved"),
        ("C_tilde is strictly increasing in nu", {"d": 3, "unit": True}, "proved"),
        ("C_tilde increasing in C_K", {"unit": True}, "proved"),
        ("h_max non-increasing in d", {}, "proved"),
        ("h_max nondecreasing in d", {}, "refuted"),
        ("floor(t) strictly increasing in t", {}, "refuted"),
        ("l2_rate_sort <= l2_rate", {"nu": 2, "d": 3, "n": "1e30", "unit": True}, "proved"),
        ("l2_rate_sort <= l2_rate", {"nu": 2, "d": 6, "n": "1e30", "unit": True}, "refuted"),
        ("nu <= 2*d", {"assume": "nu == d + 1"}, "proved"),
        ("x^2 >= 1", {"assume": "x <= -1 or x >= 1"}, "proved"),
        ("x < 0 or sqrt(x) >= 0", {}, "proved"),
        ("x/x == 1", {"assume": ["x != 0"]}, "proved"),
        ("alpha_star >= 1/2", {"beta": 2}, "proved"),
        ("log(8)/log(2) < 3", {}, "refuted"),
        ("not (x^2 < 0 or not exp(x) > 0)", {}, "proved"),
        ("floor(x)^2 >= floor(x)", {}, "proved"),
        ("binomial(n, k) <= 2^n", {}, "proved"),
        ("binomial(n, j) >= (n/j)^j", {"assume": "j <= n"}, "proved"),
        ("effective_dimension decreasing in lam", {}, "proved"),
        ("sqrt(effective_dimension) > 0", {}, "proved"),
        ("-1/sum(t/i^2 + 1/i^3, i, 1, oo) increasing in t", {}, "proved"),
    ],
)
def test_verdicts(claim, keys, verdict):
    assert bc.prove(claim, **keys).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("x/x == 1", []),
        ("sqrt(x)^2 >= x", []),
        ("log(x) <= x", []),
        ("log(x^2) == 2*log(x)", ["x != 0"]),
        ("t^(gamma - 1) >= 0", []),
        # Each of these fails only where no trial point falls.
        ("(x - 1000*pi)^2 > 0", []),
        ("n != 123456789123", []),
        ("log(log(log(n))) <= 100", ["n >= 3"]),
        ("binomial(n, k) <= 1.999^n", []),
        # The terms are monotone, but the sums diverge, or are empty, somewhere.
        ("sum(1/(i + lam), i, 1, oo) decreasing in lam", []),
        ("sum((lam/1e40)^i, i, 1, oo) increasing in lam", []),
        ("1/sum(lam + i, i, 1, abs(n - 123456)) decreasing in lam", []),
        # Every step within the two stretches rises, but the jump between them falls.
        ("cases(n < 5: n, n - 100) increasing in n", ["n != 4", "n != 5"]),
    ],
)
def test_what_is_false_or_undefined_somewhere_is_never_proved(claim, assume):
    assert bc.prove(claim, assume=assume, time_limit=0.7).verdict != "proved"


@pytest.mark.parametrize("claim", ["(n - 37)^2 > 0", "1/(2*n - 75) decreasing in n"])
def test_a_claim_that_fails_at_one_small_integer_is_refuted(claim):
    assert bc.prove(claim).witness == {"n": 37}


def test_an_undefined_point_is_named():
    assert "at x = 0" in bc.prove("x/x == 1").steps[-1].text


def test_a_witness_meets_the_conditions_of_the_entries():
    proof = bc.prove("l2_error <= 1", nu=2, d=1, unit=True)
    assert 0 < proof.witness["h"] <= Fraction(1, 128)
    assert bc.evaluate("l2_error", nu=2, d=1, unit=True, **proof.witness).lower > 1


def test_a_proof_may_rest_on_a_condition_which_it_lists():
    proof = bc.prove("l2_error <= 12", nu=1, d=1, unit=True)
    assert (proof.verdict, [c.condition.label for c in proof.conditions]) == ("proved", ["(7)"])
    assert bc.prove("384*h <= 12").verdict == "refuted"


def test_a_substitution_that_narrows_a_domain_says_so():
    narrowed = bc.prove("omega(d = d - 1)*(d - 1) > 0")
    assert narrowed
    assert [str(c.condition) for c in narrowed.conditions] == ["the domain of d: d - 1 >= 1"]
    assert bc.prove("omega(d = d + 1) > 0").conditions == ()


def test_parameters_outside_a_condition():
    with pytest.raises(bc.NotApplicableError, match=r"\(7\)"):
        bc.prove("l2_error >= 0", nu=2, d=1, h=1)


def test_a_claim_that_does_not_apply_is_neither_proved_nor_refuted(run):
    line = 'prove "l2_error >= 0" --nu 2 --d 1 --h 1'
    outcome = run(f"{line} --format json")
    assert (outcome.status, outcome.json["status"]) == (1, "invalid")
    assert (outcome.json["verdict"], outcome.json["witness"]) == ("undecided", None)
    assert [condition["status"] for condition in outcome.json["conditions"]] == ["fails"]
    assert run(line).out.startswith("l2_error >= 0 does not apply: (7)")


def test_sympy_input_and_a_replaced_entry():
    d = bc.symbols("d")
    assert bc.prove(d**2 >= 3 * d, assume=d >= 3)
    mine = bc.load().replace("theta_sort", "asin(1/d^(1/4))")
    proof = bc.prove("theta_sort <= theta_cube", catalogue=mine)
    assert (proof.verdict, proof.as_dict()["replaced"]) == ("refuted", ["theta_sort"])


def test_the_time_limit_leaves_nothing_running(new_processes):
    proof = bc.prove("zeta(2*n)*sin(n)^2 + gamma(n/7) >= cos(n)^2/n^9", time_limit=1e-3)
    assert (proof.verdict, new_processes()) == ("undecided", [])
    assert "time limit" in proof.steps[0].text


@pytest.mark.parametrize(
    ("line", "status", "verdict", "witness"),
    [
        ('"omega decreasing in d" --assume "d >= 100"', 0, "proved", None),
        ('"2^n >= n^2"', 1, "refuted", {"n": "3"}),
        ('"besselk(1, lam) > 0"', 3, "undecided", None),
    ],
)
def test_command(run, line, status, verdict, witness):
    outcome = run(f"prove {line} --format json")
    assert (outcome.status, outcome.json["verdict"]) == (status, verdict)
    assert outcome.json["witness"] == witness
    assert outcome.json["steps"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("omega", "comparison"),
        ('"omga <= 6"', "omega"),
        ('"omega increasing in nu"', "does not depend on nu"),
        ('"omega increasing in d" --d 3', "cannot also be set"),
        ('"d >= 9" --assume "d >= 3" --assume "d < 2"', "no point meets"),
        ('"d >= 9" --assume "d >= 3" --d 2', "is false"),
        ('"1/0 <= 1/0"', "divides by zero"),
        ('"1/0 <= 1/0 or 1 > 2"', "divides by zero"),
        ('"d >= 1" --time-limit 0', "time limit"),
    ],
)
def test_bad_input(refused, line, cause):
    assert cause in refused(f"prove {line}")
