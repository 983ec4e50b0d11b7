import random
from fractions import Fraction

import pytest

import boundcalc as bc
from boundcalc.language.text import to_text
from boundcalc.numeric.context import Context
from boundcalc.numeric.normal_form.region import Unsure
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.question import BITS
from boundcalc.symbolic.proving import search
from boundcalc.symbolic.proving.claims import read_claim
from boundcalc.symbolic.proving.goal import Stuck
from boundcalc.symbolic.proving.prover import Prover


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
        ("integral(exp(-u^2), u, 0, x) increasing in x", {}, "proved"),
        ("integral(1/u, u, t + 1, 1) decreasing in t", {}, "proved"),
        ("integral(exp(-t*(u^2 + 1)), u, 0, 1) decreasing in t", {}, "proved"),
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
        ("(1 + 1/n)^n < e - 10^-600", []),
        ("n^(1 + 10^-600) <= 2*n", []),
        ("t*loggamma(1 + exp(-3000)) == 0", []),
        # The terms are monotone, but the sums diverge, or are empty, somewhere.
        ("sum(1/(i + lam), i, 1, oo) decreasing in lam", []),
        ("sum((lam/1e40)^i, i, 1, oo) increasing in lam", []),
        ("1/sum(lam + i, i, 1, abs(n - 123456)) decreasing in lam", []),
        ("integral(1, u, x, oo) decreasing in x", []),
        ("integral(10^40 - u, u, 0, t) increasing in t", []),
        # A false order, and one that has no value between the integers.
        ("sum(i, i, 1, floor(x)) - x^2/2 - x/2 <~ 1", ["x >= 1"]),
        ("sum(1/i, i, 1, x) <~ log(x)", ["x >= 2"]),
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


@pytest.mark.parametrize(
    "assume",
    [
        "x^2 + y^2 <= 1 and x*y >= 1/2",  # two points, at x = y = +-1/sqrt(2)
        "x + y == pi",
        "pi < x < pi + 10^-600",
        "x^2 == 2 and y^3 == x",
        "n*m == 391 and n > 1 and m > 1",  # 17 and 23
        "2^n == 1024",
        "h == h_max",
        "cos(x) == x",
        "2^x == 3 and 3^y == 2",
        "exp(x) + exp(y) == 1",
        "sin(x) == 1",
        "x == pi or x == e",
        "log(log(n)) > 5",
        "l2_rate <= 1e-3",
    ],
)
def test_hypotheses_that_few_points_meet_still_give_a_proof(assume):
    proof = bc.prove("t + 1 > 0", assume=assume, time_limit=60)
    assert (proof.verdict, proof.notes) == ("proved", ())


@pytest.mark.parametrize(
    "assume",
    [
        "x^2 + y^2 <= 1 and x*y >= 0.6",  # 2xy <= x^2 + y^2
        "x^2 + y^2 <= 1 and x*y >= 1/2 + 10^-600",
        "x^2 + y^2 <= 1 and x*y >= pi/5",
        "2*n == 2*m + 1",
        "2^n == 1000",
        "floor(x) == 1/2",
        "exp(x) < x",
        "sqrt(-1 - x^2) >= 0",
        "1/(x - x) <= 1/(x - x)",
    ],
)
def test_contradictory_hypotheses_are_refused(assume):
    for ask in (
        lambda: bc.prove("t + 1 > 0", assume=assume),
        lambda: bc.simplify("t + t", assume=assume),
        lambda: bc.asymptotic("t + 1", "t", assume=assume),
    ):
        with pytest.raises(bc.InputError, match="no point meets"):
            ask()


def test_hypotheses_that_may_be_empty_give_no_proof(run):
    assume = "sin(x) + cos(x) > 3/2"  # the largest value is sqrt(2)
    proof = bc.prove("t + 1 > 0", assume=assume, time_limit=60)
    assert (bool(proof), proof.verdict) == (False, "undecided")
    assert "It is undecided whether" in bc.latex(proof)
    outcome = run(f'prove "t + 1 > 0" --assume "{assume}" --time-limit 60 --format json')
    assert (outcome.status, outcome.json["verdict"]) == (3, "undecided")
    assert "if they can hold" in outcome.json["steps"][0]
    with pytest.raises(bc.UndecidedError, match="no point was shown"):
        bc.simplify("t + t", assume=assume, time_limit=60)


def test_an_entry_whose_conditions_contradict_each_other_does_not_apply():
    mine = bc.load().replace("mine", "x*y", requires=["x^2 + y^2 <= 1", "x*y >= 0.6"])
    with pytest.raises(bc.NotApplicableError):
        bc.prove("mine >= 1/2", catalogue=mine)
    assert bc.simplify("mine", catalogue=mine).status == "invalid"
    assert bc.asymptotic("mine*n", "n", catalogue=mine).status == "invalid"
    with pytest.raises(bc.InputError, match="need a value"):
        bc.compare("mine", "2*mine", catalogue=mine)


def test_a_disc_meets_a_hyperbola_exactly_when_it_reaches_its_vertex():
    rng = random.Random(5)
    for _ in range(6):
        radius2, gap = (
            rng.randint(2, 50),
            rng.choice([-1, 1]) * Fraction(1, 10 ** rng.randint(1, 300)),
        )
        assume = f"x^2 + y^2 <= {radius2} and x*y >= {Fraction(radius2, 2) + gap}"
        if gap < 0:
            assert bc.prove("t + 1 > 0", assume=assume)
        else:
            with pytest.raises(bc.InputError, match="no point meets"):
                bc.prove("t + 1 > 0", assume=assume)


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
        ('"bessely(1, lam) < 1"', 3, "undecided", None),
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


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("n increasing in n", "floor(n/2) == n/2"),
        ("1/n decreasing in n", "n == 1 or n == 3"),
        ("n > 1", "n >= exp(d) and d >= 10^4"),
        ("h < 1", "log(1/h) > 10^6"),
    ],
)
def test_hypotheses_with_gaps_or_far_points_are_possible(claim, assume):
    assert bc.prove(claim, assume=assume, time_limit=60).verdict == "proved"


def test_one_value_shows_no_monotonicity():
    with pytest.raises(bc.InputError, match="no two values of n"):
        bc.prove("n strictly decreasing in n", assume="n >= 2 and n <= 2")


@pytest.mark.parametrize(
    "claim",
    [
        "sum(i^(-1/a)/(i^(-1/a) + lam), i, 1, oo) == sum(1/(1 + lam*j^(1/a)), j, 1, oo)",
        "sum((1 - a)^(2*k), k, 0, oo) == 1/(2*a - a^2)",
        "sum(k*a^k, k, 1, oo) == a/(1 - a)^2",
        "a + sum((x^2)^k/(2^k*k!), k, 1, oo) == exp(x^2/2) - 1 + a",
        "integral(sqrt(a/u), u, 0, 1) == sqrt(a)*integral(sqrt(1/u), u, 0, 1)",
        "integral(exp(-u^2 - a*u), u, 0, oo) <= integral(exp(-u^2), u, 0, oo)",
        "sum(1/(i + a), i, 1, n) <= sum(1/i, i, 1, n)",
    ],
)
def test_series_are_summed_and_compared_term_by_term(claim):
    assert bc.prove(claim, assume="0 < a < 1")


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("sum(a^k, k, 0, oo) == 1/(1 - a)", "0 < a < 1 + 1e-40"),
        ("sum(2/i^a, i, 1, oo) == 2*sum(1/i^a, i, 1, oo)", "a > 1 - 1e-40"),
        ("sum(a/i - 1/(i + 1), i, 1, oo) >= 0", "1 <= a <= 1 + 1e-40"),
        ("integral(2/u^a, u, 0, 1) == 2*integral(1/u^a, u, 0, 1)", "0 < a < 1 + 1e-40"),
        ("integral(2/u^a, u, 1, oo) == 2*integral(1/u^a, u, 1, oo)", "a > 1 - 1e-40"),
        ("integral(2/(u - a)^2, u, 0, 1) >= 0", "a > 1 - 1e-40"),
        ("integral(exp(u), u, 0, a) >= 0", "a > -1e-40"),
        ("sum(1/i, i, 1, n) > sum(1/(i + a), i, 1, n - 1) + 1", "a > 0"),
        ("lambertwm1(a) > -1", "-0.3 <= a <= -0.1"),
    ],
)
def test_what_diverges_or_fails_is_not_proved_with_no_witness_to_warn(claim, assume, monkeypatch):
    monkeypatch.setattr(search, "_TRIAL_POINTS", 0)
    monkeypatch.setattr(search, "_SIDE_DEPTHS", (0,))
    question, blind = read_claim(claim, Context(), assume).reading.question, search.ProofSearch()
    with working_precision(BITS), pytest.raises((Stuck, Unsure)):
        Prover(question, question.region(blind), blind, "", None).proof(1)


def test_a_hypothesis_is_shown_once():
    details = bc.prove(r"\frac{a}{b} \le 1", assume=["a > 0", "b > 0", "a <= b"]).as_table().rows
    assert [label for label, _ in details if label in ("where", "given", "note")] == [
        "where",
        "where",
        "given",
    ]
