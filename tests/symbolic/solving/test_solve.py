"""Expected values come from the papers' formulas typed again in mpmath, or from plain integers."""

import json
import math
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.errors import InputError
from boundcalc.numeric.digits import number_text
from boundcalc.symbolic.solving.runs import Run
from boundcalc.symbolic.solving.solve import solve

mp = mpmath.mp.clone()
mp.dps = 1200


def omega(d):
    return mp.pi ** (mp.mpf(d) / 2) / mp.gamma(mp.mpf(d) / 2 + 1)


def c_tilde(nu, d):
    return 8 * math.comb(nu + 2 * d, 2 * d) * (16 * nu**2 * d) ** nu


def least_points(tol, nu, d):
    h = min((mp.mpf(tol) / c_tilde(nu, d)) ** (mp.mpf(1) / nu), 1 / (16 * nu**2 * (mp.sqrt(d) + 1)))
    return int(mp.ceil((3 / h) ** d / omega(d)))


def least_draws(eps, risk, d):
    return int(
        mp.ceil(mp.log(risk * omega(d) * (eps / 6) ** d) / mp.log(1 - omega(d) * (eps / 4) ** d))
    )


@pytest.mark.parametrize(
    ("target", "parameters", "n", "binds"),
    [
        ("l2_rate <= 1e-3", {"nu": 2, "d": 5}, 31379245590245963736564731809, "the target"),
        ("l2_rate_sort <= 1e-3", {"nu": 2, "d": 5}, 45293602338706636219658995827, "the target"),
        ("l2_rate <= 1e4", {"nu": 2, "d": 5}, 17591215533552, "(7) fill_design <= h_max"),
        ("fill_tail <= 0.01", {"d": 2, "eps": 0.1}, 5928, "the target"),
        ("fill_tail_sort <= 0.01", {"d": 2, "eps": 0.1}, 5575, "the target"),
        ("l2_rate_sharp <= 1e-3", {"nu": 2, "d": 5}, 80**5, "the target"),
        ("1e-3 >= l2_rate_sort_sharp", {"nu": 2, "d": 5}, math.comb(84, 5), "the target"),
    ],
)
def test_least_points(target, parameters, n, binds):
    found = solve(target, "n", unit=True, **parameters)
    assert (found.status, found.value, found.neighbour) == ("solved", n, n - 1)
    assert (found.binding, found.holds, found.undecided) == ((binds,), (Run(n, None),), ())
    assert all(condition.holds for condition in found.conditions)


@settings(max_examples=15)
@given(st.integers(1, 6), st.integers(1, 60), st.integers(-9, 5))
def test_long_answers_and_their_closed_form(nu, d, power):
    found = solve(f"l2_rate <= 1.3e{power}", nu=nu, d=d, unit=True)
    assert found.value == least_points(f"1.3e{power}", nu, d)
    assert (
        bc.evaluate(found.tree, nu=nu, d=d, unit=True, digits=900).enclosure.rational == found.value
    )


@pytest.mark.parametrize(("d", "power"), [(2, 300), (200, 3), (7, 40)])
def test_step_functions_with_hundreds_of_digits(d, power):
    # d^2/(4 q^2) <= 10^-power on a grid of side q. At d = 2 that is an exact tie.
    q = math.isqrt(d * d * 10**power // 4 - 1) + 1
    for name, n in (("l2_rate_sharp", q**d), ("l2_rate_sort_sharp", math.comb(q + d - 1, d))):
        assert solve(f"{name} <= 1e-{power}", nu=2, d=d, unit=True).value == n


def test_a_sawtooth_against_a_scan():
    bound = bc.compile("eigenvalue_rate_sharp", "j", nu=2, d=2, unit=True)
    least = next(j for j in range(2, 2000) if bound(j).rational < Fraction(1, 10**4))
    assert solve("eigenvalue_rate_sharp < 1e-4", "j", nu=2, d=2, unit=True).value == least


def test_a_target_that_holds_only_in_the_middle():
    found = solve("l2_rate <= 1e-37", "nu", d=2, n=1e12, unit=True)
    assert (found.value, found.holds, found.undecided) == (46, (Run(46, 50),), ())
    assert any("C_K is held fixed as nu varies" in note for note in found.notes)
    assert solve("l2_rate <= 1e-37", "nu", extreme="greatest", d=2, n=1e12, unit=True).value == 50
    assert solve("l2_rate <= 1e-38", "nu", d=2, n=1e12, unit=True).status == "none"


def test_the_whole_of_an_infinite_domain():
    found = solve("l2_rate <= 1e-3", "d", extreme="greatest", nu=2, n=1e30, unit=True)
    assert (found.value, found.holds) == (5, (Run(1, 5),))
    assert solve("omega <= 1").holds == (Run(13, None),)
    assert solve("omega <= 1", extreme="greatest").status == "unbounded"
    assert solve("omega >= 6").status == "none"
    assert solve("n^100 < 2^n and n > 1").value == next(n for n in range(2, 2000) if n**100 < 2**n)
    assert solve("harmonic_dimension >= 1e20 + 1", "k", d=2).value == 5 * 10**19


def test_a_binomial_is_zero_below_its_range():
    found = solve("binomial(n - 8, n - 10) - binomial(n - 9, n - 11) >= 0")
    assert found.holds == (Run(1, None),)


def test_a_narrow_window_far_out_is_not_missed():
    found = solve("abs(log(n) - 100) < 1e-42")
    assert found.value == int(mp.ceil(mp.exp(100 - mp.mpf(10) ** -42)))
    assert found.holds[0].last == int(mp.floor(mp.exp(100 + mp.mpf(10) ** -42)))


@pytest.mark.parametrize("digits", [1, 15, 200])
def test_a_real_boundary_is_rounded_to_its_safe_side(digits):
    found = solve("l2_error <= 1e-3", "h", nu=2, d=5, unit=True, digits=digits)
    assert found.extreme == "greatest"
    assert c_tilde(2, 5) * found.value**2 <= Fraction(1, 1000) < c_tilde(2, 5) * found.neighbour**2
    assert found.neighbour - found.value == Fraction(1, 10 ** (digits + 5))


@pytest.mark.parametrize(
    ("target", "unknown", "parameters", "text"),
    [
        ("inconsistency_exponent >= 0", "gamma", {"alpha_star": 0.6, "beta": 2}, "0.3"),
        (
            "inconsistency_exponent > 0",
            "gamma",
            {"alpha_star": 0.6, "beta": 2},
            "0.300000000000001",
        ),
        ("inconsistency_exponent > 0", "gamma", {"alpha_star": 0.5, "beta": 2}, "1e-15"),
        ("inconsistency_exponent > 0", "alpha_star", {"gamma": 0.3, "beta": 2}, "0.5"),
        ("l2_rate_sharp <= 1e-3", "C_K", {"nu": 2, "d": 2, "n": 10**4}, "10"),
        ("x^3 >= -2", "x", {}, "-1.25992104989487"),
        ("sqrt(x - 1) <= 3", "x", {}, "10"),
        ("sqrt(x - 1) <= 3", "x", {"extreme": "least"}, "1"),
        ("x >= 1/2 and x <= 1/2", "x", {}, "0.5"),
        ("floor(1/h) >= 8", "h", {}, "0.125"),
    ],
)
def test_real_unknowns(target, unknown, parameters, text):
    assert solve(target, unknown, unit=True, **parameters).text == text


def test_an_infinite_sum_is_solved_term_by_term():
    def total(lam):  # of 1/(1 + lam i^2)
        root = mp.pi / mp.sqrt(mp.mpf(lam.numerator) / lam.denominator)
        return (root * mp.coth(root) - 1) / 2

    found = solve("effective_dimension <= 100", "lam", beta=2, zeta=0)
    assert total(found.value) <= 100 < total(found.neighbour)


def test_no_solution_names_the_cause():
    assert "(7)" in solve("l2_rate <= 1", "nu", d=5, n=1e6, unit=True).reason
    assert "n ≥ 17591215533552" in solve("l2_rate <= 0", nu=2, d=5, unit=True).reason
    wide = solve("fill_tail <= 0.01", d=2, eps=0.7, unit=True)
    assert (wide.status, wide.value, wide.reason) == ("none", None, "no n meets eps <= 1/2")
    assert solve("l2_rate <= 1e-3", "n", n="1..1e20", nu=2, d=5, unit=True).status == "none"


def test_a_solution_that_may_not_be_least_is_undecided(new_processes, brief_search):
    found = solve("sin(n) > 1 - 1e-30", time_limit=brief_search)
    assert (found.status, found.value, found.undecided[-1].last) == ("undecided", None, None)
    assert found.undecided[0].first > 1
    assert solve("(x - pi)^2 <= 0 or x >= 5").status == "undecided"
    assert new_processes() == []


def test_what_must_be_said_of_an_answer():
    assert solve("l2_rate <= 1e4", nu=2, d=5, unit=True).vacuous
    found = solve("l2_rate <= 1e-3", nu=2, d=5, unit=True)
    assert (found.vacuous, found.notes) == (False, ())
    assert (found.sharper[0].value, str(found.sharper[0].gain)) == (80**5, "9.57e18")
    assert "only an upper bound" in solve("l2_rate >= 1", nu=2, d=5, unit=True).notes[0]
    assert "asymptotic" in solve("eigenvalue_weyl <= 1e-3", "j", nu=2, d=2, unit=True).notes[0]


def test_a_replaced_entry_is_followed():
    expr = "4*(binomial(nu + d - 1, nu) + binomial(nu + 2*d - 1, nu))*C_K*(16*nu^2*d)^nu"
    mine = bc.load().replace("C_tilde", expr)
    found = solve("l2_rate <= 1e-3", nu=2, d=5, unit=True, catalogue=mine)
    assert found.value == 6426178284636703660928923912
    assert any("replaced" in note for note in found.notes)


def test_a_kernel_supplies_its_constant():
    kernel = make_kernel("matern32")
    found = solve("l2_rate <= 3e-3", nu=2, d=5, unit=True, kernel=kernel)
    assert found.value == least_points("1e-3", 2, 5)  # C_K is 3
    found = solve("l2_rate <= 1e-3", "nu", d=2, n=1e12, unit=True, kernel=kernel)
    assert found.holds == (Run(2, 2),)
    assert not any("held fixed" in note for note in found.notes)


def test_unset_constants_give_a_formula():
    found = solve("l2_rate <= 1e-3", nu=2, d=5)
    assert (found.status, found.value) == ("formula", None)
    assert "3.13792455902460e28*" in found.notes[0]
    general = solve("l2_rate <= tol", "n").tree
    value = bc.evaluate(general, nu=3, d=2, tol=2e-6, C_K=2, f_norm=1, digits=40)
    assert value.exact == least_points("1e-6", 3, 2)


@pytest.mark.parametrize(
    "target",
    [
        "3*n + 1 > 100",
        "2^n >= 1000",
        "5 - log(n) < 1",
        "ceil(n/7) >= 4",
        "floor(sqrt(n)) > 6",
        "min(n, n^2/50) >= 30",
        "max(1/n, 20/n^2) <= 0.1",
        "exp(-n/3) < 0.001",
        "ceil(n/3) > pi",
    ],
)
def test_closed_forms(target):
    found = solve(target)
    assert bc.evaluate(found.tree).exact == found.value
    assert solve("n + atan(n) >= 10").tree is None


@pytest.mark.parametrize(
    ("target", "unknown", "point", "least"),
    [
        ("n >= t", "n", {"t": 0}, 1),
        ("n >= floor(lam)", "n", {"lam": "1/2"}, 1),
        ("k >= x", "k", {"x": -5}, 0),
        ("t >= x", "t", {"x": -5}, 0),
    ],
)
def test_a_closed_form_stays_in_the_domain(target, unknown, point, least):
    assert bc.evaluate(solve(target, unknown).tree, **point).exact == least


def test_an_index_with_the_name_of_the_unknown_is_not_the_unknown():
    # With the unknown's parity in place of the index's, the square would be 40000 either way.
    found = solve("n >= (2*sum(n - 2*floor(n/2), n, 1, 200) - 200)^2 + 5")
    assert found.value == (2 * sum(i % 2 for i in range(1, 201)) - 200) ** 2 + 5


def test_a_tail_bound_of_your_own_is_found_by_its_fields(tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        '[quantities.loss]\ntitle = "loss"\n'
        '[quantities.risk]\ntitle = "risk"\ntail_of = "loss"\nthreshold = "eps"\n'
        '[loss_rate]\nkind = "upper"\nquantity = "loss"\nexpr = "1/n"\n'
        '[loss_tail]\nkind = "upper"\nquantity = "risk"\nexpr = "exp(-n*eps)"\n'
    )
    found = solve("loss_rate <= 0.1", confidence=0.99, catalogue=bc.load(path))
    assert found.value == mp.ceil(10 * mp.log(100))


MINE = """
[my_rate]
kind = "upper"
quantity = "squared_l2_error"
expr = "1/n"
[my_fill]
kind = "upper"
quantity = "fill_distance"
expr = "1/n"
[my_error]
kind = "upper"
quantity = "squared_l2_error"
expr = "5*h^2"
assumes = ["f is a spline"]
[on_a_grid]
kind = "upper"
quantity = "squared_l2_error"
expr = "5*h^2"
setting = { design = "grid" }
[my_order]
kind = "upper"
expr = "h"
asymptotic = true
[my_floor]
kind = "lower"
expr = "h"
[linked]
kind = "upper"
quantity = "squared_l2_error"
expr = "2/n"
[linked_tail]
kind = "upper"
quantity = "error_probability"
expr = "exp(-n*tol)"
tail_for = ["linked"]
"""


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.toml").write_text(MINE)
    return {"catalogue": bc.load(path), "confidence": 0.99, "nu": 2, "d": 2, "unit": True}


@pytest.mark.parametrize(
    "bound", ["my_rate", "my_fill", "on_a_grid", "my_order", "my_floor", "l2_error(d = 3)"]
)
def test_a_bound_never_borrows_the_tail_of_another(mine, bound):
    with pytest.raises(InputError, match="no tail bound goes with"):
        solve(f"{bound} <= 0.05", **mine)


def test_a_tail_that_names_its_bound(mine):
    found = solve("linked <= 0.1", **mine)
    assert (found.value, found.as_dict()["tail"]) == (mp.ceil(10 * mp.log(100)), "linked_tail")
    assert "linked_tail is the tail bound that goes with linked" in found.notes
    with pytest.raises(InputError, match="tail_for needs"):
        bc.load().replace("wrong", "1/n", tail_for=["l2_rate"])


def test_a_bound_in_h_keeps_its_own_formula_and_hypotheses(mine):
    found = solve("my_error <= 0.05", **mine)
    assert (found.tail, found.value) == ("fill_tail", least_draws(mp.mpf("0.1"), mp.mpf("0.01"), 2))
    assert "f is a spline" in found.as_dict()["assumes"]


def test_a_replaced_bound_loses_the_tail_of_the_printed_one(mine):
    keys = {**mine, "catalogue": bc.load().replace("l2_error", "1e6*h^2")}
    found = solve("l2_error <= 1", **keys)
    assert found.value == least_draws(mp.mpf("0.001"), mp.mpf("0.01"), 2)
    with pytest.raises(InputError, match="no tail bound"):
        solve("l2_rate <= 1", **keys)
    keys["catalogue"] = bc.load().replace("C_tilde", "C_K")
    assert solve("l2_rate <= 1e-6", **keys).tail == "error_tail"


@pytest.mark.parametrize("function", ["sinh", "cosh"])
def test_a_hyperbolic_function_outgrows_a_power(function):
    found = solve(f"{function}(n) <= n^9", extreme="greatest")
    assert found.value == max(n for n in range(1, 99) if getattr(mp, function)(n) <= n**9)


def test_a_closed_form_states_the_end_of_the_range_that_it_may_pass():
    assert "provided that n <= 20 and" in solve("n >= t", "n", n="1..20").notes[0]
    assert "provided that n >= 1 and" in solve("n <= x", "n").notes[0]


def test_confidence():
    risk = mp.mpf("0.01")
    for target in ("fill_design <= 0.1", "h <= 0.1"):
        found = solve(target, confidence="99%", d=2, unit=True)
        assert found.value == least_draws(mp.mpf("0.1"), risk, 2) == 5928
    assert solve("fill_tail_sort", confidence=0.99, d=2, eps=0.1, unit=True).value == 5575
    assert solve("h_sort <= 0.1", confidence=0.99, d=2, unit=True).value == 5575
    eps = mp.sqrt(mp.mpf("1e-6") / c_tilde(2, 2))
    found = solve("l2_rate <= 1e-6", confidence=0.99, nu=2, d=2, unit=True)
    assert found.value == least_draws(eps, risk, 2)
    assert found.sharper[0].result.name == "error_tail_sharp"
    pointwise = solve("pointwise_error <= 1e-3", confidence=0.99, nu=2, d=2, unit=True)
    assert found.value <= pointwise.value < found.value * (1 + 1e-8)


def test_a_tolerance_too_large_for_the_tail_bound_is_lowered():
    found = solve("l2_rate <= 1e-3", confidence=0.99, nu=2, d=5, unit=True)
    eps = 1 / (64 * (mp.sqrt(5) + 1) * mp.sqrt(c_tilde(2, 5)))
    assert 1 <= mp.mpf(found.value) / least_draws(eps, mp.mpf("0.01"), 5) < 1 + 1e-8
    assert any("is used at tol" in note for note in found.notes)


@pytest.mark.parametrize(
    ("target", "keys", "message"),
    [
        ("l2_rate", {}, "not a comparison"),
        ("l2_rate <= 1", {}, "name the parameter to find; d, n, nu are unset"),
        ("l2_rate <= 1", {"unknown": "eps"}, "does not depend on eps"),
        ("l2_rate <= 1", {"unknown": "n", "n": 5}, "n is the unknown"),
        ("l2_rate <= 1", {"unknown": "n", "n": "9..2"}, "is empty"),
        ("l2_rate <= 1", {"unknown": "n", "d": "1..3"}, "d takes one value"),
        ("l2_rate_sort <= 1", {"nu": 2, "d": 2}, "no closed form .* C_K, f_norm, rho_max"),
        ("l2_rate >= tol", {"unknown": "n", "extreme": "least"}, "no closed form"),
        ("x^2 == 2", {}, "no safe side"),
        ("log(x) <= log(x)", {}, "with itself"),
        ("n > 1/0", {}, "divides by zero"),
        ("n > 1", {"time_limit": 0}, "time limit"),
        ("n > 1", {"extreme": "best"}, "least"),
        ("x > 1", {"digits": 5000}, "at most 1,000 digits"),
        ("h <= 0.1", {"confidence": 99}, "between 0 and 1"),
        ("fill_tail <= 0.1", {"confidence": 0.9}, "not both"),
        ("l2_error <= 1", {"confidence": 0.9, "h": 0.001}, "decide h"),
        ("l2_error_sort <= 1", {"confidence": 0.9, "h": 0.001}, "decide h"),
        ("l2_rate <= 1", {"confidence": 0.9, "unknown": "tol"}, "the target sets tol"),
        ("fill_design < 0.1", {"confidence": 0.9}, "write <="),
        ("covering <= 10", {"confidence": 0.9, "d": 2}, "no tail bound"),
    ],
)
def test_bad_input(target, keys, message):
    with pytest.raises(InputError, match=message):
        solve(target, **keys)


def test_text_keeps_every_digit():
    found = solve("log(n, 10) >= 5000")
    assert json.loads(json.dumps(found.as_dict()))["value"] == "1" + "0" * 5000
    texts = ["0.25", "-1.5e-9", "1/3", "1.2e30", "-40"]
    assert [number_text(Fraction(text)) for text in texts] == texts


def test_a_tail_does_not_stand_in_for_a_bound_that_does_not_apply(mine):
    mine["catalogue"] = mine["catalogue"].replace("linked", "2/n", requires=["d <= 1"])
    mine["catalogue"] = mine["catalogue"].replace("linked_tail", "exp(-n*tol)")
    with pytest.raises(bc.NotApplicableError, match="d <= 1 fails"):
        solve("linked <= 0.1", "n", **mine)


@pytest.mark.parametrize(
    ("target", "answer"),
    [
        ("floor(h) <= tol", "h < floor(tol) + 1"),
        ("floor(1/h) <= m", "h > 1/(m + 1)"),
        ("h^2 < tol", "h < sqrt(tol)"),
        ("h^2 <= tol", "h = sqrt(tol)"),
    ],
)
def test_an_edge_that_is_no_solution_is_no_equality(target, answer):
    assert str(solve(target, "h")) == answer


def test_the_edge_of_a_range_is_not_the_answer():
    least = {"test": "h >= 1/10", "range": True}
    catalogue = bc.load().replace("mine", "2*h", kind="upper", requires=[least])
    assert solve("mine <= 1", "h", catalogue=catalogue).value == 0.5
    assert solve("mine <= 1", "h", catalogue=catalogue, extreme="least").text == "0.1"


def test_an_edge_is_not_shown_as_a_range_across_a_gap(run):
    out = run('solve "(x^2+4*x-3)/x < 2" --for x').out  # It fails from -3 to 0.
    assert "formula  x < 1" not in out and "edge is at x = 1" in out


def test_an_integral_s_variable_is_real_though_an_integer_has_its_name():
    assert bc.solve("n*d*integral(floor(d), d, 0, 1/2) >= 1", "n", d=2).status == "none"


def test_a_formula_says_which_conditions_it_meets(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('[risk]\nexpr = "1/(n*lam)"\nrequires = ["n*lam >= 3", "n*lam <= 100"]')
    found = bc.solve("risk <= eps", "n", catalogue=bc.load(path))
    assert [checked.holds for checked in found.conditions] == [True, None]
    assert float(bc.evaluate(found.closed_form, lam=1, eps=1).value) == 3


def test_the_edge_of_a_function_s_domain_is_not_the_answer():
    assert float(bc.solve("log(x) <= 1").value) == pytest.approx(math.e)
