from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.grammar import parse
from boundcalc.language.text import to_text
from boundcalc.language.to_sympy import from_sympy, to_sympy
from boundcalc.language.tree import call, name, number, substitute

LEAVES = st.one_of(st.sampled_from("xy").map(name), st.integers(0, 4).map(number))
TREES = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds(call, st.sampled_from(["add", "mul", "div"]), inner, inner),
        st.builds(call, st.sampled_from(["add", "mul"]), inner, inner, inner),
        st.builds(call, st.just("neg"), inner),
        st.builds(call, st.just("pow"), inner, st.integers(-2, 2).map(number)),
    ),
    max_leaves=10,
)
POINT = {"x": Fraction(7, 3), "y": Fraction(-11, 5)}


def python_value(tree):
    """Straight from the tree, with Python's fractions."""
    if not tree.args:
        return POINT.get(tree.value, tree.value)
    first, *rest = map(python_value, tree.args)
    for value in rest:
        first = getattr(first, {"div": "__truediv__"}.get(tree.op, f"__{tree.op}__"))(value)
    return -first if tree.op == "neg" else first


@settings(max_examples=300)
@given(TREES)
def test_text_sympy_and_evaluation_keep_the_meaning(tree):
    try:
        truth = python_value(tree)
    except ZeroDivisionError:
        with pytest.raises(bc.InputError):
            bc.evaluate(to_text(tree), **POINT)
        return
    assert python_value(parse(to_text(tree))) == truth
    assert bc.evaluate(to_text(tree), **POINT).enclosure.rational == truth
    assert bc.evaluate(from_sympy(to_sympy(tree, {})), **POINT).enclosure.rational == truth


ATOMS = st.sampled_from(
    ["0", "1", "-1", "2.5", "1/3", "1e40", "1e-40", "pi", "d", "C_K", "omega", "9^9^9"]
)
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("({}){}({})".format, inner, st.sampled_from("+-*/^"), inner),
        st.builds(
            "{}({})".format,
            st.sampled_from([f for f in FUNCTIONS if FUNCTIONS[f].least == 1]),
            inner,
        ),
        st.builds(
            "{}({}, {})".format,
            st.sampled_from([f for f in FUNCTIONS if FUNCTIONS[f].most > 1]),
            inner,
            inner,
        ),
        st.builds("cases({} < {}: {}, 1)".format, inner, inner, inner),
    ),
    max_leaves=5,
)
TOKENS = [*"()+-*/^!,:=<>. 0129", "d", "sum", "cases", "oo", "and", "not", "omega", "sqrt", "1e9"]


@settings(max_examples=300)
@given(
    st.one_of(
        EXPRESSIONS,
        st.text(max_size=20),
        st.lists(st.sampled_from(TOKENS), max_size=12).map("".join),
    )
)
def test_any_text_gets_an_answer_or_a_one_line_error(text):
    try:
        record = bc.evaluate(text, d=3).as_dict()
    except bc.BoundcalcError as error:
        assert "\n" not in str(error)
    else:
        assert record["value"] or record["unset"] or record["status"] == "invalid"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('__import__("os")', "unexpected '_' at column 1"),
        ("(" * 10_000 + "1" + ")" * 10_000, "longer than the limit"),
        ("(" * 200 + "1" + ")" * 200, "nested more than 100"),
        ("-" * 200 + "1", "nested more than 100"),
        ("d 2", r"unexpected '2' at column 3 \(write \*\)"),
        ("sqr(2)", "did you mean 'sqrt'"),
        ("sqrt(1, 2)", "does not take 2"),
        ("1 +", "ends too early"),
        ("3!!", "unexpected '!'"),
        ("1 + (d < 2)", "a comparison stands"),
        ("oo", "upper limit of a sum"),
        ("omega(d = 1, d = 2)", "twice"),
    ],
    ids=range(12),
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(bc.InputError, match=cause):
        parse(text)


def test_substitution_does_not_capture_an_index():
    total = substitute(parse("sum(i*m, i, 1, 3)"), {"m": name("i")})
    assert to_sympy(total, {}).doit() == 6 * sympy.Symbol("i", real=True)


@pytest.mark.parametrize("text", ["-" * 5000 + "x", "2^" * 3000 + "2", "not " * 2000 + "x < 1"])
def test_a_long_run_of_signs_is_refused_in_one_line(text):
    with pytest.raises(bc.InputError, match="nested more than"):
        parse(text)
