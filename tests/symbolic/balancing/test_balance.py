"""Balanced choices and compared rates, against numerical optimisation at seeded parameters."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog, minimize, minimize_scalar

import boundcalc as bc
from boundcalc.errors import InputError
from boundcalc.language.grammar import parse, parse_test
from boundcalc.numeric.enclosures import decide, enclose

RIDGE = "lam^c + lam^(-1/b)/n + 1/(n^2*lam)"
RATES = ("n^(-2*s/(2*s+d))", "n^(-p/(p+1))")


def value(text, **numbers):
    return float(enclose(parse(text), {key: Fraction(x) for key, x in numbers.items()}))


def drawn(random, names):
    return {key: Fraction(int(random.integers(2, 40)), 10) for key in names}


@pytest.mark.parametrize(
    ("bound", "letters"),
    [
        ("lam + 1/(n*lam)", ""),
        ("a*lam^p + b/(n*lam^q)", "abpq"),
        ("sqrt(a*lam + b/lam) + 1/n", "ab"),
        ("exp(a*lam^2/2 - lam*b/n)", "ab"),
        ("exp(lam) - (a + 1)*lam + n", "a"),
        ("a*lam - b*log(lam) + n", "ab"),
        ("max(a*lam^p, 1/(n*lam^2))", "ap"),
    ],
)
def test_exact_optimum(bound, letters):
    found = bc.optimize(bound, "lam", assume=[f"{key} > 0" for key in letters])
    assert found.status == "formula" and not found.provisos
    at = {**drawn(np.random.default_rng(1), letters), "n": 7}
    peer = minimize_scalar(
        lambda u: value(bound, lam=math.exp(u), **at),
        bounds=(-6, 2),
        method="bounded",
        options={"xatol": 1e-10},
    )
    assert value(found.closed_form, **at) == pytest.approx(math.exp(peer.x), rel=1e-5)
    assert value(found.best, **at) == pytest.approx(peer.fun, rel=1e-6)


def test_several_unknowns_in_turn():
    found = bc.optimize("lam + eps^2 + 1/(n*lam*eps)", ["lam", "eps"])
    peer = minimize(lambda u: np.exp([u[0], 2 * u[1], -u[0] - u[1] - math.log(50)]).sum(), [0, 0])
    assert value(found.best, n=50) == pytest.approx(peer.fun)
    choice = [value(found.closed_form[key], n=50) for key in ("lam", "eps")]
    assert choice == pytest.approx(np.exp(peer.x), rel=1e-3)


def test_an_integer_unknown_is_a_neighbour_of_the_real_optimum():
    found = bc.optimize("m/n + 1/m^2", "m", assume="m >= 1")
    for n in (1, 5, 17, 1000):
        best = min(range(1, 50), key=lambda m: Fraction(m, n) + Fraction(1, m * m))
        assert value(found.closed_form, n=n) == best


def test_an_end_of_the_range_is_used_or_stated():
    assert bc.optimize("lam + n/lam", "lam", assume="lam <= 1/2").closed_form == "1/2"
    (proviso,) = bc.optimize("lam + n/lam", "lam", assume="lam <= 3").provisos
    assert [decide(proviso, {"n": n}) for n in (9, 10)] == [True, False]


def test_what_is_not_answered():
    missing = bc.optimize("lam + b/lam", "lam")
    assert missing.status == "undecided" and "b > 0" in missing.reason and missing.best is None
    assert bc.optimize("lam/n", "lam").status == "unattained"
    assert bc.optimize("lam + 1/(n*lam)", "lam", goal="maximum").closed_form is None
    assert bc.optimize("lam/n", "lam", rate_in="n").status == "unattained"
    assert bc.optimize("1/lam + lam - 1/n - 2", "lam", rate_in="n").status == "undecided"


def test_numbers_have_a_closed_form_too():
    found = bc.optimize("lam + 1/(n*lam)", "lam", n=3)
    assert value(found.closed_form) == pytest.approx(3**-0.5)
    assert value(found.best) == pytest.approx(2 * 3**-0.5)
    assert bc.optimize("lam + 1/lam", "lam", assume="lam >= 2").value == 2


def exponent(text, **at):
    return math.log2(value(text, n=2**64, **at)) / 64


def test_the_ridge_rate(run):
    line = f'optimize "{RIDGE}" --over lam --rate-in n --assume "b > 1" --assume "1 <= c <= 2"'
    found = json.loads(run(f"{line} --format json").out)
    assert exponent(found["closed_form"], b=3, c=2) == pytest.approx(-3 / 7)
    assert exponent(found["best"], b=3, c=2) == pytest.approx(-6 / 7)
    assert [len(case["balanced"]) for case in found["cases"]] == [2]


def test_cases_agree_with_a_linear_program():
    bound = f"{RIDGE} + eps^2/lam^b + 1/(n*eps)"
    found = bc.optimize(bound, ["lam", "eps"], rate_in="n", assume=["b > 0", "c > 0"])
    assert len(found.cases) > 1
    random = np.random.default_rng(2)
    for at in (drawn(random, "bc") for _ in range(25)):
        b, c = float(at["b"]), float(at["c"])
        slopes = np.array([[c, 0], [-1 / b, 0], [-1, 0], [-b, 2], [0, -1]])
        levels = np.array([0, -1, -2, 0, -1])
        peer = linprog([0, 0, 1], np.c_[slopes, -np.ones(5)], -levels, bounds=(None, None))
        assert sum(decide(case.when, at) for case in found.cases) == 1
        assert exponent(found.best, **at) == pytest.approx(peer.fun)
        choice = [exponent(found.closed_form[key], **at) for key in ("lam", "eps")]
        assert max(slopes @ choice + levels) == pytest.approx(peer.fun)


@pytest.mark.parametrize(
    ("bound", "logarithm"),
    [
        ("lam^2 + log(n)/(n*lam)", lambda u, N: max(2 * u, math.log(N) - N - u)),
        ("lam + log(1/lam)^2/(n*lam)", lambda u, N: max(u, 2 * math.log(-u) - N - u)),
        ("max(lam, sqrt(log(1 + 1/lam)/(n*lam)))", lambda u, N: max(u, (math.log(-u) - N - u) / 2)),
    ],
)
def test_logarithms(bound, logarithm):
    found, gaps = bc.optimize(bound, "lam", rate_in="n"), []
    for N in (60, 600):
        peer = minimize_scalar(logarithm, bounds=(-N, -1), args=(N,), method="bounded")
        gaps.append(math.log(value(found.best, n=round(math.exp(N)))) - peer.fun)
    assert gaps[0] == pytest.approx(gaps[1], abs=0.15)


def test_conditions_bind_hold_or_fail(tmp_path):
    def under(condition):
        path = tmp_path / "mine.toml"
        path.write_text(f'[risk]\nexpr = "lam + 1/(n*lam)"\nrequires = ["{condition}"]')
        return bc.optimize("risk", "lam", rate_in="n", catalogue=bc.load(path))

    assert [v for _, v in under("lam >= 1/n").cases[0].verdicts] == ["holds eventually"]
    bound = under("lam >= 2/n^(1/4)")
    assert exponent(bound.best) == pytest.approx(-1 / 4) and bound.cases[0].binding
    assert "constant" in bound.cases[0].verdicts[0][1]
    assert under("n <= 100").outcome == 1
    assert under("lam >= 1/log(log(log(n)))").outcome == 3


def test_joint_optimum():
    found = bc.optimize("lam + eps^2 + 1/(lam*eps) + lam*eps + 1/lam", ["lam", "eps"])
    powers = np.array([[1, 0], [0, 2], [-1, -1], [1, 1], [-1, 0]])
    peer = minimize(lambda u: np.exp(powers @ u).sum(), [0, 0], tol=1e-12)
    assert float(str(found.limit)) <= peer.fun <= float(found.best) <= peer.fun * (1 + 2e-9)


def test_joint_optimum_of_integers():
    found = bc.optimize("m*(k + 1)/100 + 7/m + 5/(k + 1) + 1/(m + k)", ["m", "k"])
    pairs = [(m, k) for m in range(1, 60) for k in range(60)]
    m, k = min(
        pairs, key=lambda p: p[0] * (p[1] + 1) / 100 + 7 / p[0] + 5 / (p[1] + 1) + 1 / sum(p)
    )
    assert found.values == {"m": str(m), "k": str(k)}


def test_wins_if():
    found = bc.compare(*RATES, rate_in="n", assume=["s > 0", "p > 0"])
    random = np.random.default_rng(3)
    for at in [*({**drawn(random, "sp"), "d": 3} for _ in range(20)), {"s": 1, "p": 1, "d": 2}]:
        s, p, d = map(Fraction, at.values())
        assert decide(parse_test(found.wins_if), at) == (2 * s / (2 * s + d) > p / (p + 1))
    assert not found.provisos and bc.compare(*RATES, rate_in="n").provisos


def test_a_logarithm_breaks_a_tie():
    found = bc.compare("n^(-a)", "log(n)/sqrt(n)", rate_in="n")
    truths = [decide(parse_test(found.wins_if), {"a": Fraction(k, 4)}) for k in (1, 2, 3)]
    assert truths == [False, True, True]
    assert bc.compare("1/sqrt(n)", "log(n)^2/n", rate_in="n").winner == "log(n)^2/n"


def test_the_regions_are_drawn(run, tmp_path):
    panel = bc.compare(*RATES, rate_in="n", d=3).as_plot().panels[0]
    p, s = np.meshgrid(panel.areas.x, panel.areas.y)
    assert np.array_equal(np.array(panel.areas.cells) == 0, 2 * s > 3 * p + 1e-9)
    path = tmp_path / "regions.svg"
    assert run(f'compare "n^(-a)" "1/n" --rate-in n --plot {path.as_posix()}').status == 0
    assert path.stat().st_size


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"over": "n", "rate_in": "n"}, "different"),
        ({"over": "lam", "rate_in": "n", "n": 5}, "cannot also be set"),
        ({"over": "lam", "rate_in": "d"}, "does not depend on d"),
        ({"over": "lam", "rate_in": "n", "goal": "maximum"}, "least order"),
    ],
)
def test_bad_input(keys, message):
    with pytest.raises(InputError, match=message):
        bc.optimize("lam + 1/(n*lam)", **keys)


@pytest.mark.parametrize(
    ("bound", "assumed", "sign", "ends"),
    [
        ("x + a/x", ["x < 0"], -1, (-9, -0.01)),
        ("x^2 - a/x", ["x < 0"], 1, (-9, -0.01)),
        ("x^2 + a/x^2", ["x < 0"], 1, (-9, -0.01)),
        ("x^4 - a*x", [], 1, (-9, 9)),
    ],
)
def test_an_unknown_that_may_be_negative(bound, assumed, sign, ends):
    goal = "minimum" if sign > 0 else "maximum"
    found = bc.optimize(bound, "x", goal=goal, assume=["a > 0", *assumed])
    peer = minimize_scalar(lambda x: sign * value(bound, x=x, a=3), bounds=ends, method="bounded")
    assert value(found.closed_form, a=3) == pytest.approx(peer.x, rel=1e-4)
    assert value(found.best, a=3) == pytest.approx(sign * peer.fun)


def test_an_integer_stays_in_its_range():
    found = bc.optimize("n + a/n", "n", assume="a > 0", n="3..10")
    assert not found.provisos
    for a in (1, 13, 50, 95, 400):
        assert value(found.closed_form, a=a) == min(range(3, 11), key=lambda n, a=a: n + a / n)


def test_a_term_with_only_the_logarithm_of_the_unknown():
    # The first is least at lam = 1/n, with (1 + log n)/n. The second is of order 1/n at lam = 1/2.
    assert bc.optimize("lam + log(1/lam)/n", "lam", rate_in="n").best == "log(n)/n"
    assert bc.optimize("log(m)/n + 1/m", "m", rate_in="n").best == "log(n)/n"
    assert bc.optimize("lam/n + log(1/lam)/n", "lam", rate_in="n").best in (None, "1/n")


def test_a_parameter_that_is_kept_free_gets_no_definition_in_latex():
    balanced = bc.optimize("l2_error_sort + 1/(n*h_sort)", "h_sort", rate_in="n", alpha="alpha")
    solved = bc.solve("l2_error_sort <= tol", "f_norm", alpha="alpha")
    for text in map(bc.latex, (balanced, solved)):
        assert r"\alpha \geq" in text and r"\alpha &=" not in text


@pytest.mark.parametrize("bound", ["lam/n + log(1/lam)/n", "1/n + log(lam)^2/(n*sqrt(lam))"])
def test_a_constant_may_be_the_best_choice(bound):
    found = bc.optimize(bound, "lam", rate_in="n", assume="lam < 1")
    grid = np.geomspace(1e-30, 0.5, 40)
    least = [min(value(bound, lam=lam, n=n) for lam in grid) for n in (10**3, 10**12)]
    assert found.closed_form == "1"
    assert least[0] / least[1] == pytest.approx(value(found.best, n=10**3) / 1e-12)


def test_an_integer_above_zero_is_never_small(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('[symbols]\nmm = {integer = true, above = 0}\n[risk]\nexpr = "mm + 1/(n*mm)"')
    assert bc.optimize("risk", "mm", rate_in="n", catalogue=bc.load(path)).best == "1"


def test_an_unknown_under_a_power_is_positive_and_the_answer_says_so():
    found = bc.optimize("u + 1/(n*u^(1/b))", "u", rate_in="n", assume="b > 1")
    assert exponent(found.best, b=3) == pytest.approx(-3 / 4)
    assert parse_test("u > 0") in found.assumptions
    assert bc.optimize("u + 1/(n*u)", "u").status == "undecided"  # It has no lower bound.


def test_a_logarithm_stays_as_it_was_written():
    found = bc.optimize("u + log(2/p)/(n*u)", "u", assume=["u > 0", "0 < p < 1"])
    assert found.best == "2*sqrt(log(2/p)/n)"
