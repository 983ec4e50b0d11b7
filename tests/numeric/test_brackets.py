"""A constant that is known only by two ends is never taken for either."""

import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.empirical import Gaussian
from boundcalc.empirical.spectral.summary import spectrum_of

# The largest slope of exp(-x^2/2) is exp(-1/2), at x = 1.
AT = {"kernel": Gaussian(), "nu": 1, "d": 1}
FLAGS = "--kernel gaussian --nu 1 --d 1"
TRUTH = mpmath.exp(-0.5)


def between(lower, upper):
    return bc.Derived((), lambda: (Fraction(lower), Fraction(upper)), is_bracket=True)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("C_K > exp(-1/2)", "undecided"),
        ("C_K <= exp(-1/2)", "undecided"),
        ("C_K == exp(-1/2)", "undecided"),
        ("C_K < 0.61", "proved"),
        ("C_K > 0.61", "refuted"),
        ("C_tilde == 384*C_K", "proved"),
        ("n*C_K <= n*exp(-1/2)", "undecided"),
        ("n*C_K >= 0.6", "proved"),
        ("n*C_K <= 5", "refuted"),
    ],
)
def test_verdicts_hold_throughout_the_bracket(claim, verdict):
    proof = bc.prove(claim, **AT, time_limit=5)
    assert proof.verdict == verdict and "C_K" not in (proof.witness or {})


def test_hypotheses_must_be_possible_for_the_true_constant():
    assert (
        bc.prove("x > 0", assume="x >= 1.5 and x <= C_K", C_K=between(1, 2)).verdict == "undecided"
    )
    assert bc.prove("x > 0", assume="x >= 0.5 and x <= C_K", C_K=between(1, 2)).verdict == "proved"


def test_eval_gives_only_certain_digits_and_no_exact_form(run):
    constant, bound = run(f"eval C_K C_tilde {FLAGS} --format json").json["results"]
    assert (constant["exact"], bound["exact"], constant["value"]) == (None, None, "0.606531")
    assert float(constant["lower"]) < TRUTH < float(constant["upper"])
    assert bound["quoted"] == f"≤ {bound['upper']}" and float(bound["upper"]) > 384 * TRUTH
    assert "exact" not in run(f"eval C_K C_tilde {FLAGS}").out


def test_what_cancels_or_is_exact_stays_exact():
    assert bc.evaluate("C_tilde/C_K", **AT).exact == 384
    assert bc.evaluate("C_K", **AT | {"nu": 2}).exact == 1


def test_with_no_certain_digit_the_upper_end_is_quoted():
    result = bc.evaluate("C_K", C_K=between(0, 7), digits=2)
    assert (result.value, result.as_dict()["value"], result.quoted()) == (None, None, "≤ 7.0")
    assert pickle.loads(pickle.dumps(result.enclosure)).upper == 7
    with pytest.raises(bc.UndecidedError, match=r"C_K lies in \[0, 7\]"):
        bc.evaluate("1/C_K", C_K=between(0, 7))


def test_latex_sets_no_end_as_the_value():
    text = bc.latex(bc.evaluate("C_tilde", **AT), steps=True)
    assert r"\leq 233" in text and "= 0.606" not in text and "= 232" not in text


def test_a_condition_inside_the_bracket_is_undecided():
    with pytest.raises(bc.UndecidedError):
        bc.evaluate("cases(C_K > 1.5: 1, 2)", C_K=between(1, 2))


@st.composite
def formulas(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 4)) == 0:
        return draw(st.sampled_from(["C_K", "C_K", "C_K0", "3/2", "(-2)", "x"]))
    templates = "{}+{} {}-{} {}*{} {}/{} min({},{}) exp({}/9) {}^2 abs({}) sin({}) sqrt({}) 2^{}"
    template = draw(st.sampled_from(templates.split()))
    return f"({template.format(draw(formulas(depth - 1)), draw(formulas(depth - 1)))})"


@given(formulas(), st.integers(-3, 3))
@settings(max_examples=300)
def test_every_value_in_the_brackets_is_enclosed(text, x):
    try:
        wide = bc.evaluate(text, C_K=between(1, 2), C_K0=between("1/2", 3), x=x)
    except bc.BoundcalcError:
        return
    for share in map(Fraction, ("0", "1/3", "1/2", "4/5", "1")):
        for other in ("1/2", "3/2", "3"):
            try:
                point = bc.evaluate(text, C_K=1 + share, C_K0=other, x=x)
            except bc.InputError:
                pytest.fail(f"{text} was enclosed, but is undefined inside the brackets")
            assert wide.lower <= point.upper and point.lower <= wide.upper


def test_solve_gives_what_is_sure_and_says_so():
    rising = bc.solve("n*C_K >= 100", "n", C_K=between(1, 2))
    falling = bc.solve("C_K/n <= 1/100", "n", C_K=between(1, 2))
    assert (str(rising), str(falling)) == ("n = 100 suffices", "n = 200 suffices")
    assert (rising.holds[0].first, rising.neighbour, rising.as_dict()["sharp"]) == (
        100,
        None,
        False,
    )
    sharp = bc.solve("n*C_K >= 100", "n", **AT)
    assert (sharp.value, sharp.is_sharp, sharp.neighbour) == (mpmath.ceil(100 / TRUTH), True, 164)


def test_solve_claims_nothing_that_an_end_alone_supports():
    assert bc.solve("C_K + 1/n <= 1.5", "n", C_K=between(1, 2)).status == "undecided"
    assert bc.solve("C_K + 1/n <= 0.5", "n", C_K=between(1, 2)).status == "none"
    assert bc.solve("(C_K - 1.5)^2*n >= 1", "n", C_K=between(1, 2)).status == "undecided"
    assert bc.solve("(C_K - 1.5)^2 + 1/n <= 0.1", "n", C_K=between(1, 2)).status == "undecided"
    with pytest.raises(bc.UndecidedError, match="bracket"):
        bc.optimize("(n - 3)^2 - n*(C_K - 1.5)^2", "n", C_K=between(1, 2))


def test_searches_in_a_formula_that_is_not_plainly_monotone():
    at = {"nu": 1, "d": 2, "unit": True, "tol": "0.001"}
    sure = bc.solve("error_tail <= 0.01", "n", C_K=between(1, 2), **at)
    assert (sure.value, sure.is_sharp) == (
        bc.solve("error_tail <= 0.01", "n", C_K=2, **at).value,
        False,
    )
    catalogue = bc.load().replace("mine", "C_K*n", kind="upper", requires=["n*C_K >= 100"])
    assert bc.solve("mine <= 300", "n", C_K=between(1, 2), catalogue=catalogue).value == 100
    assert bc.optimize("C_K/n", "n", C_K=between(1, 2)).status == "unattained"


def test_optimize_says_when_it_is_only_the_guarantee_that_is_best():
    factor = bc.optimize("C_K*(n + 100/n)", "n", C_K=between(1, 2))
    assert (factor.value, factor.is_sharp) == (10, True)
    term = bc.optimize("n + 100*C_K/n", "n", C_K=between(1, 4))
    assert str(term) == "n = 20 gives the best guarantee"


def test_compare_names_no_winner_inside_the_bracket():
    assert bc.compare("C_K", "1.5", C_K=between(1, 2)).rows[0].undecided
    (row,) = bc.compare("C_K", "2*C_K", C_K=between(0, 2)).rows
    assert row.winners == ("C_K",) and str(row.ratios[0]) == "0.5"


@pytest.mark.parametrize(("text", "upper"), [("n*C_K", 2), ("n/C_K", 1), ("n*(C_K - 1.5)^2", 0.25)])
def test_a_sweep_gives_the_upper_end(text, upper):
    n = np.arange(1, 6)
    found = bc.sweep(text, n=n, C_K=between(1, 2))
    assert found.rounding == "up" and np.allclose(found.values, upper * n, rtol=1e-7)


def test_python_gives_the_quoted_number_and_never_the_midpoint():
    bound = bc.compile("l2_error", "h", C_K=between(1, 2), nu=2, d=1, unit=True)("1e-3")
    assert float(bound) == pytest.approx(
        float(bc.evaluate("l2_error", h="1e-3", C_K=2, nu=2, d=1, unit=True).value)
    )
    assert float(bc.evaluate("C_K", **AT).value) == 0.606531
    with pytest.raises(bc.UndecidedError, match="no digit"):
        float(bc.compile("C_K", "", C_K=between(1, 7))())


def test_csv_marks_an_end_that_is_no_bound(run):
    header = run("sweep C_K C_tilde --kernel gaussian --nu 1,2 --d 1 --format csv").out.splitlines()
    assert header[0] == "nu,C_K (upper end),C_tilde"


def test_searches_through_a_spectrums_sums():
    mu, lam, M, tau = [1, mpmath.mpf(1) / 4, mpmath.mpf(1) / 8], mpmath.mpf(1) / 1000, 3, 3
    at = {"M_alpha": M, "alpha_embed": 0.6, "tau": tau, "lam": 0.001, "gamma": 0.5}
    at |= spectrum_of([1, 0.25, 0.125]).arguments
    B = mpmath.log(2 * mpmath.e * sum(m / (m + lam) for m in mu) * (1 + lam))
    # The bound is a/n - b/n^(3/2), which peaks at n = (3b/2a)^2.
    a = sum(m**1.5 / (m + lam) ** 2 for m in mu)
    gap = mpmath.sqrt(128 * M**2 * tau * B / lam**0.6) * M**2 / lam**1.1
    b = gap + mpmath.sqrt(tau / 2) * M**2 / lam**1.1
    least = bc.solve("operator_gap <= 1e-9", "n", **at).value
    assert least == mpmath.ceil((gap * 1e9) ** (2 / 3))
    best = bc.optimize("variance_lower_bound", "n", **at).value
    assert best == pytest.approx(float((1.5 * b / a) ** 2), rel=1e-9)


def test_an_optimum_is_admissible_throughout_the_bracket():
    catalogue = bc.load().replace("mine", "C_K/n", kind="upper", requires=["n*C_K <= 100"])
    best = bc.optimize("mine", "n", C_K=between(1, 2), catalogue=catalogue)
    assert (best.value, best.is_sharp, best.admissible[0].last) == (50, False, 50)
