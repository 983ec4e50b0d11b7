import math
import pickle

import numpy as np
import pytest

from boundcalc.empirical.interpolation.interpolant import power_function
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError

X = np.random.default_rng(0).random((12, 2))


def test_values_match_the_built_in_kernels():
    mine = expression_kernel("(1 + sqrt(3)*r)*exp(-sqrt(3)*r)", 0.4)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(mine))(X), Matern(1.5, 0.4)(X))
    mine = expression_kernel("exp(-((x1 - y1)^2 + (x2 - y2)^2)/2)")
    np.testing.assert_allclose(mine(X, X[:5]), Gaussian()(X, X[:5]))


def test_precision_is_raised_for_an_expression_too():
    power = power_function(expression_kernel("exp(-r^2/2)"), (np.arange(64) + 0.5) / 64, [0])
    assert power[0] == pytest.approx(5.62692787561e-73, rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("text", "largest"),
    [
        ("exp(-r)", 0),
        ("(1 + r)*exp(-r)", 2),
        ("(3 + 3*r + r^2)*exp(-r)", 4),
        ("max(1 - r, 0)^4*(4*r + 1)", 2),
        ("exp(-sqrt(r^2))", 0),
        ("1/(1 + r^2)", None),
        ("min(x, y)", 0),
        ("exp(-sqrt((x - y)^2))", 0),
        ("1/(2 - x*y)", None),
    ],
)
def test_smoothness(text, largest):
    assert expression_kernel(text).max_nu == largest


@pytest.mark.parametrize(
    ("text", "nu", "d", "value"),
    [
        ("exp(x*y)", 0, 1, math.e),
        ("exp(x*y)", 2, 1, 2 * math.e),
        ("(1 + x1*y1 + x2*y2)^2", 1, 2, 6),
        ("exp(-2*(x1 - y1)^2 - (x2 - y2)^2)", 2, 2, 4),
        ("exp(-(x - y)^2/2)", 1, 1, math.exp(-0.5)),
        ("min(x, y)", 0, 1, 1),
        ("exp(-abs(x/3 - y/3)^1.5)", 0, 1, 1),
    ],
)
def test_constants_of_kernels_in_coordinates(text, nu, d, value):
    assert value <= expression_kernel(text).derivative_bound(nu, d) <= value * (1 + 1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("open('x', 'w')", "cannot read"),
        ("exp(-t^2)", "'t' does not belong"),
        ("x + y^2", "not symmetric"),
        ("abs(x - y)", "not positive definite"),
        ("1 + r", "not positive definite"),
        ("1/r", "finite and positive at r = 0"),
        ("log(x - y)", "undefined or infinite"),
        ("exp(x*y)", "written for d = 1, not d = 2"),
    ],
)
def test_bad_expressions_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        expression_kernel(text).derivative_bound(0, 2)
