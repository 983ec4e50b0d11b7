"""Random expressions: ranges, rewrites, proofs and witnesses all agree with mpmath."""

from fractions import Fraction

import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from boundcalc.catalogue.catalogue import builtin
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.grammar import parse, parse_test
from boundcalc.language.tree import call
from boundcalc.numeric.normal_form.presentation import shortened
from boundcalc.numeric.normal_form.region import Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.question import BITS, Question
from boundcalc.symbolic.algebra.taylor_series import has_series, taylor_series
from boundcalc.symbolic.proving.estimates import KNOWN_BOUNDS
from boundcalc.symbolic.proving.goal import Stuck
from boundcalc.symbolic.proving.logic import Argument
from boundcalc.symbolic.proving.search import ProofSearch
from boundcalc.symbolic.proving.witnesses import WitnessSearch
from tests.symbolic.proving.corpus import MP, admits, holds, sample, value

SHAPES = [
    *["({0} + {1})", "({0} - {1})", "({0})*({1})", "({0})/({1})"] * 3,
    *["({0})^2", "({0})^3", "({0})^(-1)", "({0})^(3/2)", "({0})^gamma", "({0})^k", "sqrt({0})"],
    *["log({0})", "exp(-atan({0}))", "abs({0})", "floor({0})", "ceil({0})", "max({0}, {1})"],
    *["sin({0})", "cos({0})", "asin({0})", "gamma({0})", "digamma({0})", "binomial(n + {0}, n)"],
]
LEAVES = st.sampled_from(["n", "k", "t", "x", "gamma", "lam"] * 2 + ["1", "2", "(1/2)", "pi"])
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda parts: st.builds(str.format, st.sampled_from(SHAPES), parts, parts),
    max_leaves=5,
).map(parse)
HYPOTHESES = st.lists(
    st.sampled_from(["x > 0", "x <= t", "t < 1", "k >= n", "lam*n >= 2", "x != 0", "k != 0"]),
    max_size=2,
).map(lambda texts: tuple(map(parse_test, texts)))


def asked(tree, hypotheses):
    names = tree.names.union(*(test.names for test in hypotheses))
    return Question(tree, hypotheses, {key: builtin().symbols[key] for key in sorted(names)})


def real(end):
    if not end.is_finite():
        return MP.inf if end > 0 else -MP.inf
    return MP.ldexp(*map(int, end.man_exp()))


@settings(max_examples=200)
@given(EXPRESSIONS, HYPOTHESES)
def test_a_normal_form_is_defined_equal_and_within_its_range(tree, hypotheses):
    question = asked(tree, hypotheses)
    with working_precision(BITS):
        region = question.region(ProofSearch())
        try:
            form = form_of(tree, region)
        except Unsure:
            return
        span = region.ranges(form)
        low, high = real(span.low), real(span.high)
        rewritten = [form.tree, form.expanded.tree, shortened(tree, region)]
    for point in sample(question, 6):
        truth = value(tree, point)
        slack = 1e-60 * (1 + abs(truth))
        assert low - slack <= truth <= high + slack
        assert all(abs(value(other, point) - truth) <= slack for other in rewritten)


@settings(max_examples=120)
@given(EXPRESSIONS, st.sampled_from(["le", "lt", "ge"]), EXPRESSIONS, HYPOTHESES)
def test_a_proof_agrees_with_sampling_and_a_witness_with_evaluation(left, op, right, hypotheses):
    assume(left is not right)
    question = asked(call(op, left, right), hypotheses)
    with working_precision(BITS):
        search = ProofSearch()
        region = question.region(search)
        hunt = WitnessSearch(question, region)
        if witness := hunt.seek(20):
            assert all(type(number) in (int, Fraction) for number in witness.values())
            assert admits(hypotheses, witness)
            assert not holds(question.tree, witness)
        try:
            Argument(search, 2, hypotheses).of(question.tree, region)
        except (Stuck, Unsure):
            return
    assert not witness
    assert all(holds(question.tree, point, ties=True) for point in sample(question, 20))


@pytest.mark.parametrize("known", KNOWN_BOUNDS, ids=lambda known: known.inequality)
def test_each_known_estimate_holds(known):
    test = parse_test(known.inequality)
    least = 1 if "zeta(x)" in known.inequality else 0
    points = [{"x": least + Fraction(k * k, 36)} for k in range(1, 32)]
    inside = [point for point in points if value(parse(known.bound.where), point) >= 0]
    assert len(inside) > 20
    # Far out, erf and its bounds agree in more digits than mpmath is given.
    assert all(holds(test, point, known.op == "erf" and point["x"] > 10) for point in inside)


@pytest.mark.parametrize("op", [op for op, f in FUNCTIONS.items() if len(f.derivatives) == 1])
def test_each_derivative_matches_a_difference_quotient(op):
    argument = "-x^2" if op == "lambertwm1" else "x^2"
    tree, x, step = (
        parse(f"{op}({argument})"),
        Fraction(3 if op == "acosh" else 1, 2),
        Fraction(1, 10**30),
    )
    quotient = (value(tree, {"x": x + step}) - value(tree, {"x": x})) * step.denominator
    assert abs(value(derivative(tree, "x"), {"x": x}) - quotient) < 1e-25


@pytest.mark.parametrize("op", [op for op, f in FUNCTIONS.items() if f.is_analytic])
def test_each_taylor_model_is_of_its_own_function(op):
    tree, x = parse(f"{op}(x)"), {"lambertwm1": -0.25, "acosh": 1.5}.get(op, 0.25)
    if has_series(tree):
        with working_precision(BITS):
            found = taylor_series(tree, "x", arb(x))
        assert float(found[0]) == pytest.approx(float(value(tree, {"x": x})))
    else:
        assert op in ("lambertwm1", "digamma", "erfinv", "erfcinv")
