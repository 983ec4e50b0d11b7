import decimal
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.language.functions import FUNCTIONS
from boundcalc.numeric.context import Context

AT = {"nu": 2, "d": 5}


@pytest.mark.parametrize(
    ("expression", "parameters", "digits", "value"),
    [
        ("P", AT, 22, "4472135.954999579392818"),
        ("theta_cube", AT, 19, "0.4636476090008061162"),
        ("theta_sort", AT, 19, "0.08956240743944489324"),
        ("h_max", AT, 19, "0.004828390537108553502"),
        ("h_max_sort", AT, 19, "0.0002138008208900148791"),
        ("C_tilde", {"nu": 6, "d": 5}, 30, "36556867783492632576000000"),
        ("omega", {"d": 10**6}, 12, "8.44414485323e-2383767"),
        ("fill_tail", {"d": 1, "eps": 1e-6, "n": 1e8}, 11, "5.7861772162e-16"),
        ("inconsistency_exponent", {"alpha_star": 0.6, "beta": 2, "gamma": 0.5}, 15, "0.25"),
        ("inconsistency_exponent", {"alpha_star": 0.6, "beta": 2, "gamma": 0.3}, 15, "0"),
        ("harmonic_dimension", {"d": 1, "k": 0}, 15, "1"),
        ("log(1 + 10^-30)", {}, 1, "1e-30"),
        ("log(1 + exp(-10^9))*exp(10^9)", {}, 3, "1.00"),
        ("(exp(10^-99999) - 1)*10^99999", {}, 3, "1.00"),
        ("floor(log(8)/log(2))", {}, 15, "3"),
        ("ceil(sqrt(2)*sqrt(8))", {}, 15, "4"),
        ("floor(3 - exp(-5000))", {}, 15, "2"),
        ("sqrt(3 + 2*sqrt(2)) - sqrt(2) - 1", {}, 15, "0"),
        ("sin(1)^2 + cos(1)^2 - 1", {}, 15, "0"),
        ("floor(exp(-10^30) - exp(-10^30 + 1)/e)", {}, 15, "0"),
        ("ceil(exp(-10^30))", {}, 15, "1"),
        ("sqrt(2)^2/8", {}, 1, "0.2"),
        ("2^d+1", AT, 15, "33"),
        ("-2^2 + 2^3^2 + 3! + 2**-1", {}, 15, "514.5"),
        ("gamma(gamma + 4)", {"gamma": 1}, 15, "24"),
        ("factorial(2000)", {}, 10, "3.316275092e5735"),
        ("1.3^6472416997", {}, 12, "1.46530983419e737488890"),
        ("(-1)^(10^100 + 1)", {}, 15, "-1"),
        ("binomial(-1, 3) + binomial(1/2, 3) + binomial(3, 5)", {}, 15, "-0.9375"),
        ("sum(sum(i*m, i, 1, m), m, 1, 3)", {}, 15, "25"),
        ("cases(d > 9: 1/0, d > 4: 7, log(-1))", AT, 15, "7"),
    ],
)
def test_digits(expression, parameters, digits, value):
    assert (
        bc.evaluate(expression, digits=digits, unit=True, **parameters).as_dict()["value"] == value
    )


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_function_agrees_with_sympy(function):
    first = {"acosh": "13/10", "lambertwm1": "-3/10"}.get(function, "3/10")
    arguments, record = [first, "7/4"][: FUNCTIONS[function].least], FUNCTIONS[function]
    result = bc.evaluate(f"{function}({', '.join(arguments)})", digits=30)
    truth = getattr(sympy, record.sympy)(
        *map(sympy.Rational, arguments), *filter(None, [record.branch])
    )
    truth = (truth.rewrite(sympy.erfinv) if function == "erfcinv" else truth).evalf(60)
    with mpmath.workdps(60):
        assert abs(result.value - mpmath.mpf(str(truth))) <= 1e-30 * abs(result.value)


@given(st.fractions(), st.integers(-400, 400), st.integers(1, 25))
def test_rounding_agrees_with_decimal(fraction, shift, digits):
    value = fraction * Fraction(10) ** shift
    enclosure = bc.evaluate("x", x=value, digits=digits).enclosure
    modes = {
        "up": decimal.ROUND_CEILING,
        "down": decimal.ROUND_FLOOR,
        "nearest": decimal.ROUND_HALF_EVEN,
    }
    for way, mode in modes.items():
        truth = decimal.Context(digits, mode).divide(value.numerator, value.denominator)
        assert decimal.Decimal(str(enclosure.rounded(way))) == truth


def test_a_hundred_thousand_digits():
    with mpmath.workdps(100_020):
        truth = mpmath.nstr(8 * mpmath.pi**2 / 15, 100_000, strip_zeros=False)
    assert str(bc.evaluate("omega", d=5, digits=100_000).enclosure) == truth


def test_exact_forms_keep_unset_scale_constants():
    c_k, rho_max = bc.symbols("C_K rho_max")
    assert bc.evaluate("C_tilde", **AT).exact == 54067200 * c_k
    result = bc.evaluate("P", **AT)
    assert (result.exact, result.value) == (2000000 * sympy.sqrt(5) * rho_max, None)
    assert result.quoted(3) == "≤ 4.48e6*rho_max"
    assert bc.evaluate("omega", d=5).exact == 8 * sympy.pi**2 / 15
    assert bc.evaluate("factorial(2000)").exact is None


def test_a_quoted_threshold_is_its_safe_end():
    assert str(bc.evaluate("h_max", digits=3, **AT).safe()) == "0.00482"


def test_a_failed_condition_leaves_no_value_and_says_by_how_much():
    result = bc.evaluate("l2_rate", n=1e6, unit=True, **AT)
    assert (result.status, result.value, result.exact) == ("invalid", None, None)
    assert "(7)" in str(result) and "by a factor of 28.1" in str(result)
    assert bc.evaluate("2*l2_rate + 1", n=1e6, unit=True, **AT).status == "invalid"
    assert bc.evaluate("fill_tail_sort", d=8, n=1, eps=1.4, unit=True).status == "invalid"


def test_statuses():
    assert bc.evaluate("l2_error", **AT).status == "conditional"
    assert bc.evaluate("l2_error", h=0.001, **AT).status == "valid"
    assert bc.evaluate("2*eigenvalue_weyl", j=9, unit=True, **AT).status == "asymptotic"
    assert bc.evaluate("omega(d = 0)").status == "invalid"


def test_an_edge_that_only_algebra_can_see():
    assert bc.evaluate("l2_error", h="(sqrt(5) - 1)/256", unit=True, **AT).status == "valid"
    statuses = [bc.evaluate("l2_rate", nu=2, d=1, n=n, unit=True).status for n in (191, 192)]
    assert statuses == ["invalid", "valid"]


def test_alpha_has_a_default_that_is_shown_and_a_condition():
    given = {"h_sort": 1e-5, "unit": True, **AT}
    assert "with alpha = 1 + P*h_sort" in bc.evaluate("l2_error_sort", **given).notes
    assert bc.evaluate("l2_error_sort", alpha=45, **given).status == "invalid"
    assert bc.evaluate("l2_error_sort", alpha=46, **given).exact == sympy.Rational(
        46 * 54067200, 10**10
    )


def test_h_stands_in_for_h_sort_but_not_the_reverse():
    assert bc.evaluate("l2_error_sort", h=1e-5, unit=True, **AT).enclosure
    assert bc.evaluate("l2_error", h_sort=1e-5, unit=True, **AT).unset == ("h",)


def test_a_substituted_h_stands_in_too():
    halved = bc.evaluate("l2_error_sort(h = h/2)", h=2e-5, unit=True, **AT)
    assert halved.exact == bc.evaluate("l2_error_sort", h_sort=1e-5, unit=True, **AT).exact


def test_vacuous_bounds_are_flagged():
    assert [bc.evaluate("l2_error", h=h, C_K=1, C_K0=1, **AT).vacuous for h in (1e-3, 1e-5)] == [
        True,
        False,
    ]
    assert bc.evaluate("l2_error", h=1e-3, C_K=1, **AT).vacuous is None


def test_only_the_branch_taken_brings_its_conditions():
    expression = "cases(nu <= 2: 1, l2_error)"
    statuses = [bc.evaluate(expression, nu=nu, d=5, h=1, unit=True).status for nu in (2, 3)]
    assert statuses == ["valid", "invalid"]


def test_a_sum_needs_its_conditions_at_every_index():
    statuses = [
        bc.evaluate(f"sum(l2_rate, n, {n}, 200)", nu=2, d=1, unit=True).status for n in (191, 192)
    ]
    assert statuses == ["invalid", "valid"]


@pytest.mark.parametrize(
    "tenth",
    [
        0.1,
        "0.1",
        "1/10",
        "1e-1",
        "10^-1",
        Fraction(1, 10),
        decimal.Decimal("0.1"),
        np.float64(0.1),
        np.float32(0.1),
        sympy.Rational(1, 10),
        sympy.Float(0.1),
    ],
)
def test_numbers_are_read_exactly(tenth):
    assert bc.evaluate("x", x=tenth).exact == sympy.Rational(1, 10)


def test_mpmath_numbers_are_read_as_they_are():
    assert bc.evaluate("x", x=mpmath.mpf(-0.375)).exact == sympy.Rational(-3, 8)


def test_a_remark_on_a_derived_parameter_reaches_latex_too():
    loose = bc.Derived(("nu",), lambda nu: 1, "an upper bound", lambda nu: f"loose at order {nu}")
    result = bc.evaluate("C_tilde", C_K=loose, **AT)
    assert "loose at order 2" in result.notes and "loose at order 2" in bc.latex(result)


def test_a_parameter_can_follow_others():
    follows = bc.Derived(("nu",), lambda nu: nu**2, "C_K is nu^2")
    result = bc.evaluate("C_tilde", C_K=follows, **AT)
    assert result.exact == 4 * 54067200 and "C_K is nu^2" in result.notes
    assert bc.evaluate("C_tilde", C_K="nu^2", **AT).exact == 4 * 54067200
    with pytest.raises(bc.InputError, match="follows nu"):
        bc.evaluate("C_tilde(nu = 3)", C_K=follows, **AT)


@pytest.mark.parametrize(
    ("expression", "parameters", "cause"),
    [
        ("omega", {"d": 0}, "d must be an integer"),
        ("omega", {"d": 2.5}, "d must be an integer"),
        ("omega", {"d": "sqrt(2)"}, "d must be an integer"),
        ("omega", {"d": float("nan")}, "not a finite number"),
        ("omega", {"d": True}, "not a finite number"),
        ("omega", {"d": [1, 2]}, "expected text"),
        ("omega", {"d": "d + 1"}, "depends on itself"),
        ("omega", {"dd": 1}, "did you mean 'd'"),
        ("omega", {"P": 1}, "is a formula"),
        ("P", {"nu": -1}, "nu must be"),
        ("mu", {"beta": 1}, "beta > 1"),
        ("mu", {"beta": 2, "alpha_star": 0.4}, "alpha_star >= 1/beta"),
        ("P", {"rho_min": 5}, "rho_min <= 1"),
        ("P", {"digits": 100_001}, "digits must be"),
        ("1/0", {}, "divides by zero"),
        ("(1/0)^0", {}, "divides by zero"),
        ("cases(1/0 <= 1/0: 1, 2)", {}, "divides by zero"),
        ("1/sin(pi)", {}, "divides by zero"),
        ("tan(pi/2)", {}, "undefined"),
        ("sqrt(-1) + log(2)", {}, "not real"),
        ("(-8)^(1/3)", {}, "not real"),
        ("gamma(-3)", {}, "undefined"),
        ("9^9^9^9^9", {}, "outside the range"),
        ("exp(-10^2000)", {}, "outside the range"),
        ("zeta(9^9^9, 2.5)", {}, "limited to"),
        ("besselj(10^6, 10^6)", {}, "limited to"),
        ("sum(i, i, 1, 10^9)", {}, "at most"),
        ("C_tild", {}, "did you mean 'C_tilde'"),
    ],
)
def test_bad_input(expression, parameters, cause):
    with pytest.raises(bc.InputError, match=cause):
        bc.evaluate(expression, **parameters)


@pytest.mark.parametrize("expression", ["sin(10^10^9)", "floor(cos(exp(-10^30)))"])
def test_what_cannot_be_settled_is_undecided(expression):
    with pytest.raises(bc.UndecidedError):
        bc.evaluate(expression)


def test_a_compiled_formula_checks_domains_and_conditions():
    error = bc.compile("l2_error", "nu d h", unit=True)
    assert (
        error(2, 5, Fraction(1, 1000)).rational
        == error(2, 5, 0.001).rational
        == Fraction(540672, 10**4)
    )
    with pytest.raises(bc.NotApplicableError, match=r"\(7\)"):
        error(2, 5, 1)
    with pytest.raises(bc.InputError, match="d must be"):
        error(2, 0, 1)
    with pytest.raises(bc.InputError, match="C_K, f_norm"):
        bc.compile("l2_error", "nu d h")


def test_results_survive_pickling():
    result = bc.evaluate("l2_rate", n=1e30, unit=True, **AT)
    assert pickle.loads(pickle.dumps(result)).as_dict() == result.as_dict()


def test_threads_get_right_digits_and_leave_precisions_alone():
    before = (mpmath.mp.prec, flint.ctx.prec)
    jobs = [(d, digits) for d in range(1, 40) for digits in (5, 60, 700)]
    with ThreadPoolExecutor(6) as pool:
        found = list(
            pool.map(
                lambda job: bc.evaluate("sqrt(d)*log(d + 1)", d=job[0], digits=job[1]).as_dict(),
                jobs,
            )
        )
    assert (mpmath.mp.prec, flint.ctx.prec) == before
    with mpmath.workdps(800):
        for (d, digits), record in zip(jobs, found, strict=True):
            truth = mpmath.sqrt(d) * mpmath.log(d + 1)
            assert mpmath.mpf(record["value"]) == mpmath.mpf(mpmath.nstr(truth, digits))


def test_a_compiled_formula_can_be_pickled():
    copy = pickle.loads(pickle.dumps(bc.compile("C_tilde", "d", nu=2, unit=True)))
    assert copy(5).value == 8 * 66 * (16 * 4 * 5) ** 2


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("C_tilde", {"nu": 2, "d": 5}, {"nu": 3, "d": 2}),
        ("omega + x", {"d": 2, "x": 0.5}, {"d": 3, "x": -1}),
        ("sqrt(h^2)", {"h": 2}, {"h": -3}),  # At -3 the letter is no longer the fill distance.
    ],
)
def test_a_repeated_question_is_answered_as_a_new_one(text, first, second):
    for values in (first, second):
        as_text = {key: str(value) for key, value in values.items()}
        assert bc.evaluate(text, **values).as_dict() == bc.evaluate(text, **as_text).as_dict()


def test_a_path_is_no_catalogue():
    with pytest.raises(bc.InputError, match=r"bc\.load"):
        bc.evaluate("omega", d=2, catalogue="mine.toml")


def test_reading_leaves_its_context_as_it_was():
    context = Context()
    asked, _ = context.asking(r"\frac{P}{a}", assume=r"a \geq 1")
    assert len(asked.read_as_latex) == 2
    assert context == Context()
