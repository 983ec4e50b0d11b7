import numpy as np
import pytest

from boundcalc.empirical.certification.cells import max_power
from boundcalc.empirical.interpolation.interpolant import power_function
from boundcalc.empirical.interpolation.precise import PreciseFit
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.errors import InputError
from boundcalc.numeric.evaluation import evaluate

# An amplitude, and a factor on the distance.
SCALINGS = [("1", "1"), ("1e-30", "0.01"), ("1e100", "3.7e40"), ("7", "1e-200")]


def scaled(text, amplitude, factor):
    return expression_kernel(f"{amplitude}*({text.replace('S', factor)})")


@pytest.mark.parametrize("length_scale", [1e-9, 0.01, 1, 100, 1e9])
def test_no_length_scale_hides_an_indefinite_kernel(length_scale):
    kernel = expression_kernel("exp(-r^4)", length_scale)
    for use in (
        lambda: evaluate("pointwise_error", kernel=kernel, nu=2, d=1, h=0.001, f_norm=1),
        lambda: power_function(kernel, [0, 0.5, 1], [0.2]),
        lambda: max_power(Sorted(kernel), [[0.5, 0]]),
    ):
        with pytest.raises(InputError, match="not positive definite"):
            use()


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(
    ("text", "d"),
    [
        ("exp(-(S*r)^4)", 1),  # Schoenberg: the power may be at most 2.
        ("exp(-(S*r)^2.01)", 1),
        ("1 + 1e-40*exp(-(S*r)^4)", 1),
        ("exp(-(S*r)^2) + exp(-(1e6*S*r)^4)", 1),
        ("cases(S*r < 1: 1, 0)", 1),  # Its Fourier transform is sin(ω)/ω.
        ("1 - S*r", 1),  # It is unbounded.
        ("max(1 - S*r, 0)", 2),  # Askey: the power must be at least (d + 1)/2.
        ("cos(S*r)", 2),
        ("exp(-(S*(x - y))^4)", 1),
        ("exp(-abs(S*x - S*y)^2.5)", 1),
        ("exp(-(x1 - y1)^2 - (S*(x2 - y2))^4)", 2),
        ("1 - S*x*y", 1),
        ("max(S*x, S*y)", 1),
    ],
)
def test_no_number_in_the_formula_hides_an_indefinite_kernel(text, d, scaling):
    with pytest.raises(InputError, match="not positive definite"):
        scaled(text, *scaling).constant(0, d)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(
    ("text", "d"),
    [
        ("exp(-(S*r)^2)", 5),
        ("exp(-(S*r)^1.99)", 2),
        ("max(1 - S*r, 0)", 1),
        ("max(1 - S*r, 0)^1.5", 2),
        ("cos(S*r)", 1),
        ("cases(r == 0: 1, sin(S*r)/(S*r))", 3),
        ("min(S*x, S*y)", 1),
        ("(1 + S*x*y)^2", 1),
        ("exp(-(S*(x1 - y1))^2 - abs(x2 - y2))", 2),
    ],
)
def test_kernels_at_the_edge_of_definiteness_pass_as_a_hypothesis(text, d, scaling):
    kernel = scaled(text, *scaling)
    assert kernel(np.full((1, d), 0.5))[0, 0] > 0
    assert "not proved" in kernel.assumption


@pytest.mark.parametrize("scaling", SCALINGS)
def test_no_number_hides_asymmetry(scaling):
    with pytest.raises(InputError, match="not symmetric"):
        scaled("1 + S*x*y^2", *scaling)


def test_a_derivative_of_the_wrong_sign_refutes_what_no_design_did():
    # The coefficient of r^60 is 1/30! − 1e-20 < 0, and the rest is too small to show.
    kernel = expression_kernel("exp(-r^2) - 1e-20*r^60*exp(-100*r^2)")
    assert kernel.constant(2, 1).upper == 2
    with pytest.raises(InputError, match="derivative of order 60 at r = 0 would be positive"):
        kernel.constant(60, 1)


def test_a_negative_squared_power_is_not_taken_for_zero():
    fit = PreciseFit(expression_kernel("1 + r"), np.zeros((1, 1)), np.zeros(1))
    with pytest.raises(InputError, match="not positive definite on these points"):
        fit.power(np.ones((1, 1)), 1e-6)


def test_a_result_shows_the_hypothesis():
    result = evaluate("C_tilde", kernel=expression_kernel("exp(-r^2)"), nu=2, d=1)
    assert any("positive definite" in note and "yours to check" in note for note in result.notes)
