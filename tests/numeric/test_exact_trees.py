"""The exact forms that are printed, against sympy's values and an interpreter in mpmath."""

import random
from fractions import Fraction

import mpmath
import pytest

import boundcalc as bc
from boundcalc.language.grammar import parse
from tests.interpreter import interpret


def printed(text, **values):
    return bc.evaluate(text, **values).exact_text(600)


@pytest.mark.parametrize(
    "text", ["sqrt(8)", "atan(1)", "zeta(4)", "gamma(-1/2)", "tan(pi/3)", "49/36e6", "1e-7*pi"]
)
def test_known_values_are_written_as_sympy_writes_them(text):
    assert printed(text) == str(bc.evaluate(text).exact).replace("**", "^")


@pytest.mark.parametrize(
    "text", ["a/a", "log(a) - log(a)", "0*sqrt(a - 1)", "ceil(-1/2)*sum(k/a, k, 1, 3)"]
)
def test_a_form_is_undefined_where_its_question_is(text):
    form = printed(text)
    with pytest.raises(bc.InputError, match=r"undefined|divides by zero"):
        bc.evaluate(form, a=0)


def test_a_divisor_that_cancels_is_refused():
    with pytest.raises(bc.InputError, match="divides by zero"):
        printed("a/(a - a)")


def test_random_forms_keep_their_values():
    generator = random.Random(0)
    shapes = ["({} + {})", "({} - {})^2", "{}*{}", "{}/{}", "sqrt({})", "{}^(2/3)", "log(1 + {})"]
    leaves = ["a", "a", "2", "8", "12", "(1/3)", "pi", "gamma(7/2)", "atan(1)"]

    def formula(depth):
        if not depth:
            return generator.choice(leaves)
        return f"({generator.choice(shapes).format(formula(depth - 1), formula(depth - 1))})"

    with mpmath.workdps(60):
        at = {"a": Fraction(17, 7)}
        for text in (formula(3) for _ in range(60)):
            if "- " not in text or not text.count("/"):  # A difference may be a zero divisor.
                truth = interpret(parse(text), at)
                assert mpmath.almosteq(interpret(parse(printed(text)), at), truth, 1e-40), text
