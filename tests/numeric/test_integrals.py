import math
import random

import mpmath
import pytest
import sympy
from flint import arb, fmpq

import boundcalc as bc
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.functions import FUNCTIONS, ends
from boundcalc.language.grammar import parse
from boundcalc.language.text import to_text
from boundcalc.language.to_sympy import from_sympy, to_sympy
from boundcalc.numeric.binders import BallEvaluator
from boundcalc.numeric.enclosures import enclose
from boundcalc.numeric.evaluation import evaluate
from boundcalc.numeric.integrals.integration import DivergentIntegral
from boundcalc.runtime.precision import working_precision


def ball(text, digits=20):
    return arb(enclose(parse(text), {}, digits).ball)


@pytest.mark.parametrize(
    ("text", "closed_form"),
    [
        ("integral(sqrt(log(1/u)), u, 0, 1)", "sqrt(pi)/2"),
        ("integral(exp(-u^2), u, oo, -oo)", "-sqrt(pi)"),
        ("integral(exp(u), u, -oo, -3)", "exp(-3)"),
        ("integral(1/sqrt(1 - u^2), u, -1, 1)", "pi"),
        ("integral(log(sin(u)), u, 0, pi)", "-pi*log(2)"),
        ("integral(sqrt(tan(u)), u, 0, pi/2)", "pi/sqrt(2)"),
        ("integral(u^(-0.99)*(1 - u)^(-0.9), u, 0, 1)", "beta(0.01, 0.1)"),
        ("integral(1/(u*log(u)^2), u, 0, 1/2)", "1/log(2)"),
        ("integral(u^3/(exp(u) - 1), u, 0, oo)", "pi^4/15"),
        ("integral(exp(-(u - 1000)^2), u, -oo, oo)", "sqrt(pi)"),
        ("integral(erfc(u), u, 0, oo)", "1/sqrt(pi)"),
        ("integral(1/u, u, 1, 1e100)", "100*log(10)"),
        ("integral(abs(u)^(-1/2), u, -1, 2)", "2 + 2*sqrt(2)"),
        ("integral(sqrt(max(0, 2 - u^2)), u, -3, 3)", "pi"),
        ("integral(min(1, 3/u^2), u, 0, oo)", "2*sqrt(3)"),
        ("integral(cases(u < 1/3: 1, exp(u)), u, 0, 1)", "1/3 + e - exp(1/3)"),
        ("integral(floor(u), u, 0, pi)", "3*pi - 6"),
        ("integral(log(u)*log(1 - u), u, 0, 1)", "2 - pi^2/6"),
        ("integral(1/sqrt(sin(u)), u, 0, pi)", "beta(1/4, 1/2)"),
        ("integral(1/(1 - cos(u))^(1/4), u, 0, pi)", "beta(1/4, 1/2)/2^(1/4)"),
        ("integral(sqrt(cosh(u) - 1), u, 0, 2)", "2*sqrt(2)*(cosh(1) - 1)"),
        ("integral(asin(u), u, 0, 1)", "pi/2 - 1"),
        ("integral(sum(exp(-i*u), i, 1, 3), u, 0, oo)", "11/6"),
        ("prod(4*i^2/(4*i^2 - 1), i, 1, oo)", "pi/2"),
        ("prod(cos(1/2^i), i, 1, oo)", "sin(1)"),
        ("prod(1 - 1000/i^2, i, 1, oo)", "sin(pi*sqrt(1000))/(pi*sqrt(1000))"),
        ("prod(1 + (-1)^i/(2*i + 1), i, 1, oo)", "1/sqrt(2)"),
        ("sum((4*i)!/(4*i + 4)!, i, 1, oo)", "log(2)/4 - pi/24 - 1/24"),
        ("sum(1/i - 3/(3*i + 2), i, 1, oo)", "digamma(5/3) - digamma(1)"),
        ("sum(1/i - log(1 + 1/i), i, 1, oo)", "-digamma(1)"),
        ("sum(1/i - 1/(i + 1e9), i, 1, oo)", "digamma(1e9 + 1) - digamma(1)"),
        ("sum(pi/i - pi/(i + 1), i, 1, oo)", "pi"),
        ("sum(2*log(2*i) - log(2*i - 1) - log(2*i + 1), i, 1, oo)", "log(pi/2)"),
        ("sum((-1)^i/i, i, 1, oo)", "-log(2)"),
        ("sum((-1)^i/sqrt(i), i, 1, oo)", "(sqrt(2) - 1)*zeta(1/2)"),
        ("sum(binomial(2*i, i)/(4^i*i), i, 1, oo)", "2*log(2)"),
        ("sum(i!^2/(2*i)!, i, 0, oo)", "4/3 + 2*pi/(9*sqrt(3))"),
        ("sum(i^(i - 1)/(i!*3^i), i, 1, oo)", "-lambertw(-1/3)"),
    ],
)
def test_closed_forms(text, closed_form):
    with working_precision(400):
        assert ball(text).overlaps(ball(closed_form, 60))


def test_many_digits():
    found = evaluate("integral(sqrt(log(1/u)), u, 0, 1)", digits=120).enclosure
    with mpmath.workdps(140):
        assert str(found) == mpmath.nstr(mpmath.sqrt(mpmath.pi) / 2, 120, strip_zeros=False)


@pytest.mark.parametrize("seed", range(6))
def test_against_mpmath_with_parameters(seed):
    p, q, k = (random.Random(seed + shift).randint(1, 40) for shift in (0, 10, 20))
    text = "integral(u^(p/8 - 1)*exp(-q*u/10)*atan(abs(u - k/7)), u, 0, oo)"
    found = enclose(parse(text), {"p": p, "q": q, "k": k})
    with mpmath.workdps(30):
        kink = mpmath.mpf(k) / 7

        def smooth(t):  # at u = t^8
            return 8 * t ** (p - 1) * mpmath.exp(-q * t**8 / 10) * mpmath.atan(abs(t**8 - kink))

        truth = mpmath.quad(smooth, sorted([0, mpmath.root(kink, 8), 1.5, 2, 3]))
        assert abs(found.value / truth - 1) < 1e-15


@pytest.mark.parametrize(
    "op",
    sorted(set(FUNCTIONS) - {"erfinv", "erfcinv", "lambertwm1", "min", "max", "floor", "ceil"}),
)
def test_every_function_against_mpmath(op):
    low, high = ("1.1", "1.5") if op in ("acosh", "zeta") else ("0.1", "0.9")
    body = f"{op}(1.5, u)" if FUNCTIONS[op].least == 2 else f"{op}(u)"
    expr = to_sympy(parse(body), {})
    f = sympy.lambdify(list(expr.free_symbols), expr, "mpmath")
    truth = mpmath.quad(f, [float(low), float(high)], method="gauss-legendre")
    assert float(ball(f"integral({body}, u, {low}, {high})", 12)) == pytest.approx(truth, rel=1e-11)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("integral(u^2 - u/3, u, 1, -2)", "-7/2"),
        ("integral(1/u, u, 2, 2)", "0"),
        ("prod(1 + 1/i, i, 1, 99)", "100"),
        ("prod(i, i, 5, 2)", "1"),
        ("prod(1 - 9/i^2, i, 1, oo)", "0"),
    ],
)
def test_exact_values(text, value):
    assert str(enclose(parse(text), {}).exact_rational()) == value


@pytest.mark.parametrize(
    ("arguments", "place"),
    [
        ("1/u, u, -1, 1", "0"),
        ("1/u, u, 1, oo", "oo"),
        ("u, u, -oo, oo", "-oo"),
        ("1/(u*log(u)), u, 0, 1/2", "0"),
        ("1/(u^2 - 2), u, 0, 2", r"sqrt\(2\)"),
        ("tan(u), u, 0, 2", r"pi/2"),
        ("1/(u - 1/3)^2, u, 0, oo", "1/3"),
    ],
)
def test_divergence_names_its_place(arguments, place):
    with pytest.raises(DivergentIntegral, match=f"diverges at u = {place}$"):
        ball(f"integral({arguments})")


@pytest.mark.parametrize(
    "arguments", ["sqrt(1 - u), u, 0, 2", "log(u), u, -oo, 1", "sqrt((u - 0.5)^2 - 1e-8), u, 0, 1"]
)
def test_a_gap_inside_is_an_error(arguments):
    with pytest.raises(InputError, match="undefined or not real around u ="):
        ball(f"integral({arguments})")


def test_oscillation_is_undecided():
    with pytest.raises(UndecidedError, match="without oscillating"):
        ball("integral(sin(u)/u, u, 0, oo)")


@pytest.mark.parametrize(("term", "limit"), [("1 + 1/i", "infinity"), ("i/(i + 1)", "0")])
def test_a_divergent_product(term, limit):
    with pytest.raises(InputError, match=f"diverges to {limit}$"):
        ball(f"prod({term}, i, 1, oo)")


def test_wide_ends_and_parameters_are_enclosed():
    with working_precision(64):
        values = {"x": arb(1, 0.25), "c": arb(2, 0.125)}
        found = BallEvaluator().value(parse("integral(exp(-c*u), u, 0, x)"), values)
        for x, c in [(fmpq(3, 4), fmpq(17, 8)), (fmpq(5, 4), fmpq(15, 8))]:
            assert found.is_finite() and found.contains((1 - arb(-c * x).exp()) / c)


@pytest.mark.parametrize("text", ["integral(exp(u), u, -oo, x)", "prod(i + x, i, 1, 4)"])
def test_text_and_sympy_read_back(text):
    assert to_text(parse(text)) == text
    assert from_sympy(to_sympy(parse(text), {})) is parse(text)


def _open_ends():
    for op, record in FUNCTIONS.items():
        low, high, low_open, high_open = ends(record.domain)
        yield from [f"{op}({low})"] * bool(low and low_open)
        yield from [f"{op}({high})"] * bool(high and high_open)
    yield from ("bessely(0, 0)", "besselk(0, 0)", "log(1 + (-1))", "0^(-1/3)", "0^(-pi)")


@pytest.mark.parametrize("call", list(_open_ends()))
def test_a_pole_is_never_a_number(call):
    with working_precision(128):
        for text in (f"1/{call}", f"atan({call})", f"cases(abs({call}) > 1: 1, 0)"):
            assert not arb(BallEvaluator().value(parse(text), {})).is_finite()


@pytest.mark.parametrize("seed", range(12))
def test_rough_enclosures_hold_the_closed_form(seed):
    """At a low precision the error bounds make up the radius, so one that is too small shows."""
    draw = random.Random(seed)
    values = {key: fmpq(draw.randint(1, 90), draw.choice([2, 3, 7])) for key in "ab"}
    for text, closed_form in [
        ("sum(1/(i + a) - 1/(i + b), i, 0, oo)", "digamma(b) - digamma(a)"),
        ("sum((-1)^i/(i + a), i, 0, oo)", "(digamma((a + 1)/2) - digamma(a/2))/2"),
        (
            "sum(sqrt(i + a + 2) - 2*sqrt(i + a + 1) + sqrt(i + a), i, 0, oo)",
            "sqrt(a) - sqrt(a + 1)",
        ),
        ("sum(gamma(i + a)/gamma(i + a + b + 1), i, 0, oo)", "gamma(a)/(b*gamma(a + b))"),
        ("prod(i*(i + a + b)/((i + a)*(i + b)), i, 1, oo)", "a!*b!/(a + b)!"),
        ("integral(u^(a/20 - 1)/(1 + u)^(a/20 + b/20), u, 0, oo)", "beta(a/20, b/20)"),
        ("integral((exp(-a*u) - exp(-b*u))/u, u, 0, oo)", "log(b/a)"),
    ]:
        with working_precision(draw.choice([48, 64, 80])):
            found = arb(BallEvaluator().value(parse(text), values))
        with working_precision(300):
            truth = arb(BallEvaluator().value(parse(closed_form), values))
            assert found.is_finite() and found.overlaps(truth), text


def test_an_integral_in_a_formula_file(tmp_path):
    path = tmp_path / "entropy.toml"
    path.write_text(
        'format = 2\n[symbols]\nn = { meaning = "samples", integer = true, at_least = 1 }\n'
        '[chaining]\ntitle = "Dudley"\nkind = "upper"\n'
        'expr = "12*integral(sqrt(log(1/u)), u, 0, 1)/sqrt(n)"\n'
    )
    catalogue = bc.load(path)
    assert float(bc.evaluate("chaining", n=4, catalogue=catalogue).value) == pytest.approx(
        3 * math.sqrt(math.pi)
    )
    assert bc.solve("chaining <= 1", "n", catalogue=catalogue).value == math.ceil(36 * math.pi)
