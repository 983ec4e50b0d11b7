"""Closed forms and their provisos at seeded parameters, against mpmath's values of the target."""

import random
from fractions import Fraction

import mpmath
import pytest

import boundcalc as bc
from boundcalc.language.grammar import parse_test
from boundcalc.language.text import to_text
from boundcalc.numeric.normal_form.presentation import presentable

NAMES = {key: getattr(mpmath, key) for key in ("exp", "log", "sqrt", "atanh", "tanh", "cosh", "e")}
NAMES |= {
    "ceil": mpmath.ceil,
    "floor": mpmath.floor,
    "lambertw": mpmath.lambertw,
    "lambertwm1": lambda x: mpmath.lambertw(x, -1),
}
TARGETS = [
    ("2*exp(-a*eps^2/(2*b^2 + 2*c*eps/3)) <= y", "eps"),
    ("2*exp(-a*t^2/(2*b + 2*c*t/3)) <= y", "t"),
    ("a/sqrt(n) + b/n <= c", "n"),
    ("n*log(n) >= 100*a", "n"),
    ("u + exp(u) >= a", "u"),
    ("u*exp(u) <= a", "u"),
    ("eps^c <= a*eps^(-1/b)", "eps"),
    ("a*2^u <= b*3^u", "u"),
    ("u^2 + a*u + b <= 0", "u"),
    ("a*u^2 >= b*u + c", "u"),
    ("eps/(eps + a) >= b", "eps"),
    ("atanh(n/10) >= a", "n"),
    ("tanh(u) >= a", "u"),
    ("a/n <= b", "n"),
]
LOWER_BRANCH = [
    ("log(n)/n <= a", "n"),
    ("log(n)^2/n <= a", "n"),
    ("log(n + 1)/(n + 1) <= a", "n"),
    ("u >= a*log(u) + b", "u"),
    ("n^2*exp(-a*n) <= b", "n"),
    ("eps*log(1/eps) <= a", "eps"),
]
CASES = [(*t, sufficient) for t in TARGETS + LOWER_BRANCH for sufficient in (False, True)]


def holds(text, point):
    """Python reads the plain language, but for ^. What is not real fails."""
    try:
        return bool(eval(text.replace("^", "**"), {**NAMES, **point}))
    except (TypeError, ZeroDivisionError):
        return False


@pytest.mark.parametrize(("target", "unknown", "sufficient"), CASES)
def test_a_formula_is_the_edge_or_suffices_wherever_its_provisos_hold(target, unknown, sufficient):
    found = bc.solve(target, unknown, sufficient=sufficient).as_dict()
    rng, inwards, checked = random.Random(1), 1 if found["extreme"] == "least" else -1, 0
    for _ in range(60):
        keys = parse_test(target).names - {unknown}
        exact = {
            key: Fraction(rng.choice((3, 30, 300)) * rng.randint(-9, 99), 9973)
            for key in sorted(keys)
        }
        point = {key: mpmath.mpf(v.numerator) / v.denominator for key, v in exact.items()}
        if not all(
            holds(p, point) for p in found["provisos"] if unknown not in parse_test(p).names
        ):
            continue
        try:
            edge = mpmath.mpf(float(bc.evaluate(found["closed_form"], **exact).value))
        except bc.InputError:
            continue
        is_whole = unknown == "n"
        step = inwards * (1 if is_whole else (abs(edge) or 1) * 1e-8)
        inside = max(mpmath.ceil(edge), 1) if is_whole else edge + step
        further = [] if found["sharp"] else [inside + step * 10**k for k in (0, 3, 7)]
        for x in (inside, *further):
            there = {**point, unknown: x}
            if all(holds(p, there) for p in found["provisos"]) and (unknown == "u" or x > 0):
                checked += 1
                assert holds(target, there), (found["closed_form"], there)
                if found["sharp"] and (unknown == "u" or edge - step > 0):
                    assert not holds(target, {**point, unknown: edge - step})
    assert checked


def test_the_form_that_papers_print():
    found = bc.solve("log(n)/n <= eps", "n", sufficient=True)
    assert str(found) == "n >= 2*log(1/eps)/eps suffices"


def test_an_assumption_settles_the_branch_and_the_provisos():
    found = bc.solve("u^2 >= a", "u", assume=["u >= 0", "a > 0"])
    assert found.is_sharp and not found.provisos and found.closed_form == "sqrt(a)"
    least = next(n for n in range(3, 999) if mpmath.log(n) / n <= 0.01)
    assert bc.solve("log(n)/n <= 0.01", assume="n >= 3").value == least


@pytest.mark.parametrize(
    ("target", "unknown", "proviso"),
    [
        ("t*x >= 0", "x", "t > 0"),
        ("gamma/k <= 1/2", "k", "gamma > 0"),
        ("tanh(x) >= t", "x", "t < 1"),
        ("atanh(n/10) >= y", "n", "n/10 < 1"),
        ("cosh(t+3) <= 2+eps", "t", "t >= 0"),
        ("sinh(t) <= y", "t", "t >= 0"),
    ],
)
def test_a_proviso_is_in_every_output(target, unknown, proviso):
    found = bc.solve(target, unknown)
    assert proviso in found.as_dict()["provisos"] and proviso in " ".join(found.notes)
    assert "provided that" in bc.latex(found)


def test_no_closed_form_is_said_so():
    with pytest.raises(bc.InputError, match="no closed form for x was found by any method"):
        bc.solve("x + sin(x) <= y", "x")


@pytest.mark.parametrize(
    ("target", "keys", "function", "root"),
    [
        ("sin(1/n) <= 0.01", {}, "asin", 100),
        ("erfc(n) <= 1e-30", {}, "inv(", 9),
        ("cos(x) >= 0.5", {"x": "-3..0"}, "acos", -mpmath.pi / 3),
    ],
)
def test_an_inverse_is_used_on_the_range_of_its_argument(target, keys, function, root):
    found = bc.solve(target, **keys)
    assert function in found.closed_form
    assert float(bc.evaluate(found.closed_form).value) == pytest.approx(float(root))


def test_the_end_of_an_open_domain_is_no_solution():
    (run,) = bc.solve("erfinv(n/10) >= 0.5", "n", n="1..10").holds
    assert (run.first, run.last) == (6, 9)
    assert bc.solve("erfinv(n/10) >= 2", "n", n="1..10").status == "none"


@pytest.mark.parametrize(
    ("target", "ends"),
    [
        ("(x^2 + 4*x - 3)/x < 2", [None, -3, 0, 1]),
        ("1/(x - 1) > 1 or 1/(x - 5) < -1", [1, 2, 4, 5]),
        ("1/(x - pi)^2 < 1", [None, mpmath.pi - 1, mpmath.pi + 1, None]),
        ("exp(1/x) < 2", [None, 0, 1 / mpmath.log(2), None]),
        ("tanh(x) >= 1/2", [mpmath.atanh(0.5), None]),
        ("atan(exp(x)) >= 1", [mpmath.log(mpmath.tan(1)), None]),
        ("erfc((sqrt(n)/2 + 1.6449)/sqrt(2))/2 >= 0.8", []),
    ],
)
def test_every_run_around_a_pole_and_along_a_bounded_tail(target, ends):
    found = bc.solve(target)
    assert not found.undecided
    ours = [end and float(end) for run in found.holds for end in (run.first, run.last)]
    assert ours == pytest.approx([end and float(end) for end in ends], abs=1e-12)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("(l^(-b/(b*c + 1)))^(-1/b)", "l^(1/(b*c + 1))"),
        ("log(a/(2*b))/(-2*c^2)", "log(2*b/a)/(2*c^2)"),
        ("l*l^b", "l^(b + 1)"),
        ("2*l^(-b/(b + 1)) + l^(1/(b + 1))/l", "3/l^(b/(b + 1))"),
    ],
)
def test_printed_as_an_author_would(written, shown):
    tests = [parse_test(f"{key} > 0") for key in "abcl"]
    assert to_text(presentable(parse_test(f"{written} > 0").args[0], {}, tests)) == shown


@pytest.mark.parametrize("sufficient", [False, True])
@pytest.mark.parametrize("target", ["n*log(a*n) > b", "log(a*n)/n^b <= c"])
def test_a_sign_that_the_target_needs_to_be_defined_is_a_proviso(target, sufficient):
    found = bc.solve(target, "n", sufficient=sufficient)
    assert "a > 0" in found.as_dict()["provisos"] and "exp(log" not in found.closed_form


def test_the_lower_branch_is_printed_plainly():
    assert bc.solve("n*exp(-n) >= a", "n").closed_form == "floor(-lambertwm1(-a))"


def test_a_range_that_a_paper_gives_to_a_letter_is_shown():
    solved = bc.solve("sigma/sqrt(n) <= eps", "n")
    balanced = bc.optimize("sigma*lam + 1/(n*lam)", "lam")
    for found in (solved, balanced, bc.simplify("sqrt(sigma^2)")):
        assert "sigma > 0" in " ".join(found.notes)
    assert all(r"\sigma > 0" in bc.latex(found) for found in (solved, balanced))
    assert r"minimum over $\lambda > 0$" in bc.latex(balanced)


def test_solving_for_an_end_of_an_integral():
    found = bc.solve("integral(exp(-u^2), u, x, oo) <= 0.01", "x")
    root = mpmath.findroot(lambda x: mpmath.sqrt(mpmath.pi) / 2 * mpmath.erfc(x) - 0.01, 2)
    assert float(found.value) == pytest.approx(float(root), rel=1e-13)


def test_a_sufficient_form_in_latex():
    text = bc.latex(bc.solve("log(n)/n <= eps", "n", sufficient=True))
    assert r"n \geq \frac{2\log(1/\varepsilon)}{\varepsilon}" in text
