import mpmath
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq

from boundcalc.empirical.interpolation.eigenvalues import operator_eigenvalues
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.interpolation.quadrature import (
    l2_error,
    mean_squared_power,
    squared_l2_error,
)
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError

X = np.linspace(0, 1, 6)


def test_l2_error_under_a_density():
    s = Interpolant(X, np.sin(5 * X), Matern(1.5))
    exact = quad(lambda x: 2 * x * (np.sin(5 * x) - s([x])[0]) ** 2, 0, 1, points=X)[0] ** 0.5
    found = l2_error(s, lambda Z: np.sin(5 * Z), density=lambda Z: 2 * Z)
    assert abs(found.value - exact) < 4 * found.error < 1e-3 * exact


def test_mean_squared_power_of_brownian_bridges():
    found = mean_squared_power(Interpolant(X[1:], X[1:], expression_kernel("min(x, y)")))
    assert abs(found.value - 0.2 / 6) < 4 * found.error < 1e-4


def test_eigenvalues_of_the_exponential_kernel():
    """They are 2/(1 + w²), at the roots of (w² − 1) sin w = 2w cos w."""
    roots = [
        brentq(
            lambda w: (w * w - 1) * np.sin(w) - 2 * w * np.cos(w), k * np.pi + 0.01, (k + 1) * np.pi
        )
        for k in range(10)
    ]
    found = operator_eigenvalues(Matern(0.5), 1, 10)
    assert (abs(found.values - 2 / (1 + np.square(roots))) < found.errors).all()
    assert found.errors.max() < 1e-4


def test_eigenvalue_errors_cover_a_length_scale_that_the_nodes_miss():
    """The kernel's integral over all space bounds every eigenvalue."""
    found = operator_eigenvalues(Gaussian(0.05), 5, 3)
    assert (found.values - found.errors < (0.05 * (2 * np.pi) ** 0.5) ** 5).all()


def test_eigenvalues_far_below_float64():
    """exp(xy) = Σ x^k y^k/k! has the eigenvalues of the matrix 1/((j + k + 1)√(j! k!))."""
    mp = mpmath.mp.clone()
    mp.dps = 70
    roots = [mp.sqrt(mp.factorial(k)) for k in range(32)]
    matrix = mp.matrix(
        [[1 / ((j + k + 1) * a * b) for j, a in enumerate(roots)] for k, b in enumerate(roots)]
    )
    exact = sorted(map(float, mp.eigsy(matrix, eigvals_only=True)), reverse=True)[:16]
    found = operator_eigenvalues(expression_kernel("exp(x*y)"), 1, 16, nodes=64)
    assert exact[-1] < 1e-29
    np.testing.assert_allclose(found.values, exact, rtol=1e-6)


def test_a_product_kernel_has_products_of_eigenvalues():
    line = operator_eigenvalues(Gaussian(), 1, 2).values
    found = operator_eigenvalues(Gaussian(), 5, 2, nodes=512)
    assert (abs(found.values - line * line[0] ** 4) < 2 * found.errors).all()


def test_the_rule_on_the_simplex_agrees_with_that_on_the_cube():
    kernel = Sorted(Gaussian(0.5))
    on_cube = operator_eigenvalues(kernel, 2, 4, density=lambda Z: np.ones(len(Z)))
    on_simplex = operator_eigenvalues(kernel, 2, 4, nodes=200)
    np.testing.assert_allclose(on_simplex.values, on_cube.values, rtol=0.02)


def test_too_many_eigenvalues():
    with pytest.raises(InputError, match="from 1 to 2,048"):
        operator_eigenvalues(Gaussian(), 1, 5000)


def test_the_error_of_an_integral_includes_rounding():
    """f is in the span, so the value is all rounding."""
    points, kernel = np.linspace(0, 1, 400), Matern(1.5)

    def f(Z):
        return kernel(Z, points[::7]).sum(axis=1)

    found = squared_l2_error(Interpolant(points, f(points), kernel), f, nodes=2**10)
    assert 0 < found.value < found.error < 1e-20
