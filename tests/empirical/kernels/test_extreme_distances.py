"""Distances whose squares underflow, and sizes at the ends of float64's range."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from boundcalc.empirical.certification.cells import max_power
from boundcalc.empirical.fill import fill_distance
from boundcalc.empirical.interpolation.bounds import nearby_power, power_bounds
from boundcalc.empirical.interpolation.interpolant import Interpolant, power_function
from boundcalc.empirical.interpolation.quadrature import l2_error
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.invariant import Averaged, Sorted
from boundcalc.empirical.kernels.matern import Matern

ROUGH = Matern(Fraction(1, 1000))
GAPS = [5e-324, 1e-310, 1e-170, 1e-160, 1e-150, 1e-136, 1e-134, 1e-116, 1e-100, 1e-17, 1e-8, 1]


def matern(kernel, x, y):
    s, scale = (mpmath.mpf(q.numerator) / q.denominator for q in (kernel.s, kernel.scale))
    z = mpmath.sqrt(2 * s) * mpmath.norm(mpmath.matrix(x) - mpmath.matrix(y)) / scale
    return 2 ** (1 - s) / mpmath.gamma(s) * z**s * mpmath.besselk(s, z) if z else mpmath.mpf(1)


def true_power(entry, X, z):
    with mpmath.workdps(50):
        column = mpmath.matrix([entry(x, z) for x in X])
        weights = mpmath.lu_solve(mpmath.matrix([[entry(x, y) for y in X] for x in X]), column)
        return float(mpmath.sqrt(entry(z, z) - mpmath.fdot(weights, column)))


@pytest.mark.parametrize("length_scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("s", [0.001, 0.04, 0.45, 0.5, 0.55, 1.1, 19.9])
def test_entries_keep_their_allowance(s, length_scale):
    kernel = Matern(s, length_scale)
    X, origin = np.outer(GAPS, [1, 1]), np.zeros((1, 2))
    with mpmath.workdps(30):
        expected = [float(matern(kernel, x, [0, 0])) for x in X.tolist()]
    alone = [kernel([x], origin)[0, 0] for x in X]
    for found in (alone, kernel(origin, X)[0], kernel.apply(X, origin, np.ones(1))):
        np.testing.assert_allclose(found, expected, rtol=0, atol=kernel.entry_error(2))


@pytest.mark.parametrize("gap", [5e-324, 1e-170, 1e-158])
def test_the_power_function_beside_a_point(gap):
    X, z = [[0], [0.5]], [gap]
    truth = true_power(lambda x, y: matern(ROUGH, x, y), X, z)
    for kernel in (ROUGH, Sorted(ROUGH), Averaged(ROUGH)):
        assert truth <= nearby_power(kernel, X, [z])[0] <= truth * (1 + 1e-9)
        assert power_function(kernel, X, [z])[0] == pytest.approx(truth, rel=1e-9)
    bracket = power_bounds(ROUGH, X, z, max_work=0)
    assert 0.99 * truth < bracket.lower <= truth <= bracket.upper


def test_certify_tells_close_points_apart():
    X = [[0], [1e-200], [2e-200], [0.5]]
    found = max_power(ROUGH, X, budget=0.1)
    assert found.lower <= true_power(lambda x, y: matern(ROUGH, x, y), X, found.point) * (1 + 1e-15)
    assert true_power(lambda x, y: matern(ROUGH, x, y), X, [1]) <= found.upper


def test_a_rounded_reflection_is_allowed_for():
    # In float64 1 − 0.1 is 0.9, but these two floats are 3e-17 from being each other's image.
    def entry(x, y):
        return (matern(ROUGH, x, y) + matern(ROUGH, x, [1 - mpmath.mpf(y[0])])) / 2

    truth = true_power(entry, [[0.1]], [0.9])
    assert truth <= nearby_power(Averaged(ROUGH, "flips"), [[0.1]], [[0.9]])[0] <= 1.001 * truth


@pytest.mark.parametrize(("text", "exponent"), [("exp(-1e170*r)", 1), ("exp(-r^0.002)", 10**-0.34)])
def test_an_expression_feels_a_tiny_distance(text, exponent):
    assert expression_kernel(text)([0], [1e-170])[0, 0] == pytest.approx(np.exp(-exponent))


@pytest.mark.parametrize("amplitude", ["1e-250", "1e250"])
def test_an_amplitude_does_not_change_the_fit(amplitude):
    X, Z = np.linspace(0, 1, 7), [0.03, 0.4]
    y = (-1.0) ** np.arange(7)
    with mpmath.workdps(50):
        gram = mpmath.matrix(
            [[mpmath.exp(-((mpmath.mpf(a) - b) ** 2)) for b in X] for a in [*X, *Z]]
        )
        expected = [float(v) for v in gram[7:, :] * mpmath.lu_solve(gram[:7, :], y.tolist())]
    fit = Interpolant(X, y, expression_kernel(f"{amplitude}*exp(-r^2)"), tolerance=1e-13)
    np.testing.assert_allclose(fit(Z), expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("gap", [5e-324, 1e-170, 1e-158])
def test_the_fill_distance_of_points_that_all_but_coincide(gap):
    X = [[0, 0], [gap, 0], [0, gap], [2 * gap, gap], [1, 1], [1, 0], [gap, 1]]
    found = fill_distance(X)
    assert found.lower <= 0.5**0.5 <= found.upper
    assert found.converged


def test_a_query_beside_a_data_point_is_not_that_point():
    kernel = Averaged(Matern(Fraction(1, 2), length_scale=Fraction(1, 10**9)), "flips")
    # The far image adds nothing, so K is half of exp(-r), and P^2 is (1 - exp(-2r))/2.
    power = Interpolant([0.0], [1.0], kernel).power([1e-14, 1.0])
    assert power.tolist() == pytest.approx([math.sqrt(-math.expm1(-2e-5) / 2), 0])


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_the_l2_error_at_extreme_scales(scale):
    s = Interpolant([0, 0.5], [0, 0], Matern(Fraction(3, 2)))
    assert l2_error(s, lambda X: scale * X[:, 0]).value / scale == pytest.approx(3**-0.5, 1e-4)
