import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb
from scipy.special import eval_gegenbauer, roots_jacobi

from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.empirical.spectral.brownian import Brownian
from boundcalc.empirical.spectral.neural_tangent import NeuralTangent
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.series.clausen import clausen
from boundcalc.empirical.spectral.series.mixed_arrays import to_balls
from boundcalc.empirical.spectral.series.zonal import harmonic_dimension
from boundcalc.empirical.spectral.sphere import DotProduct, SphereSobolev
from boundcalc.errors import InputError
from boundcalc.runtime.precision import working_precision

KERNELS = [
    PeriodicSobolev(2),
    PeriodicSobolev("5/2"),
    PeriodicSobolev(3, d=2),
    Brownian(),
    SphereSobolev(2, d=1),
    SphereSobolev("5/2", d=2),
    SphereSobolev(2, d=3),
    NeuralTangent(1),
    NeuralTangent(2),
    DotProduct([1, 0, "1/2", 2], d=3),
]


def points(kernel, n):
    return kernel.sample(n, np.random.default_rng(1))


@pytest.mark.parametrize("s", ["1.01", "1.5", "2", "2.5", "3", "3.000000001", "4", "7", "25.5"])
def test_clausen_matches_mpmath(s):
    t = np.array([0, 1e-9, 0.125, 0.5, 0.45])
    order = Fraction(s)
    with mpmath.workdps(60), working_precision(130):
        balls = clausen(order, to_balls(t))
        for place, value, enclosure in zip(t, clausen(order, t), balls, strict=True):
            angle = 2 * mpmath.pi * place
            truth = mpmath.clcos(mpmath.mpf(s), angle) if place else mpmath.zeta(mpmath.mpf(s))
            assert abs(value - truth) < 4e-15 * mpmath.zeta(mpmath.mpf(s))
            assert enclosure.overlaps(arb(str(truth.real))) and enclosure.rad() < 1e-33


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
def test_a_high_power_is_the_sum_of_its_expansion(kernel):
    X, power = points(kernel, 6), Fraction(7, 2)
    functions = kernel.eigenfunctions(X, 400)
    series = functions * kernel.eigenvalues(400) ** 3.5 @ functions.T
    assert np.allclose(kernel.matrix(X, X, power), series, rtol=0, atol=2e-11)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize("power", [Fraction(1), Fraction(5, 4), Fraction(2)])
def test_floats_are_within_their_allowance_of_the_balls(kernel, power):
    X = points(kernel, 4)
    X[1] = X[0] + 1e-7 * X[2]
    floats = kernel.matrix(X, X, power)
    with working_precision(100):
        balls = kernel.ball_matrix(X, None, power).entries()
    assert max(entry.rad() for entry in balls) < 1e-20
    errors = floats.ravel() - [float(entry) for entry in balls]
    assert abs(errors).max() <= kernel.entry_error(kernel.coordinates) * max(floats.max(), 1)
    assert np.allclose(kernel.matrix(X[:3], X, power), floats[:3], rtol=0, atol=1e-13)


@pytest.mark.parametrize("d", [1, 2, 3, 9, 20])
def test_the_neural_tangent_series_sums_to_the_closed_form(d):
    kernel = NeuralTangent(d)
    X = points(kernel, 5)
    X[1] = -X[0]
    t = (X @ X.T).clip(-1, 1)
    closed = 2 / np.pi * t * (np.pi - np.arccos(t)) + np.sqrt(1 - t * t) / np.pi
    assert np.allclose(kernel(X), closed, rtol=0, atol=1e-7)
    nearly_one = 1 + Fraction(1, 10**40)
    assert np.allclose(kernel.matrix(X, X, nearly_one), kernel(X), rtol=0, atol=2e-14)
    with working_precision(120):
        difference = kernel.ball_matrix(X, None, nearly_one) - kernel.ball_matrix(X)
        assert all(entry.contains(0) and abs(entry) < 1e-28 for entry in difference.entries())


def test_the_sphere_of_dimension_one_has_a_lerch_series():
    kernel = SphereSobolev("1.1", d=1)
    with mpmath.workdps(40), working_precision(100):
        z = mpmath.mpc(3, 4) / 5
        truth = 2 * (mpmath.polylog(mpmath.mpf("1.1"), z) / z).real - 1
        enclosure = kernel.ball_function(2)([arb(1), arb(0)], [arb(3), arb(4)])
        assert enclosure.overlaps(arb(str(truth))) and enclosure.rad() < 1e-24
        assert kernel.diagonal([[0, 1]])[0] == pytest.approx(2 * mpmath.zeta(1.1) - 1, rel=1e-14)


def test_neural_tangent_eigenvalues_on_the_two_sphere():
    with working_precision(64):
        values = [float(NeuralTangent(2).coefficient(k)) for k in range(5)]
    assert values == pytest.approx([1 / 2, 1 / 3, 5 / 64, 0, 1 / 192], abs=1e-16)


@pytest.mark.parametrize("d", [2, 5, 9])
def test_neural_tangent_eigenvalues_match_quadrature(d):
    t, weights = roots_jacobi(1000, d / 2 - 1, d / 2 - 1)
    g = 2 / np.pi * t * (np.pi - np.arccos(t)) + np.sqrt(1 - t * t) / np.pi
    with working_precision(64):
        for k in range(9):
            P = eval_gegenbauer(k, (d - 1) / 2, t) / eval_gegenbauer(k, (d - 1) / 2, 1)
            integral = weights @ (g * P) / weights.sum()
            assert float(NeuralTangent(d).coefficient(k)) == pytest.approx(integral, abs=1e-8)


def test_harmonic_dimensions():
    assert [harmonic_dimension(1, k) for k in range(4)] == [1, 2, 2, 2]
    assert [harmonic_dimension(2, k) for k in range(4)] == [1, 3, 5, 7]
    assert harmonic_dimension(9, 6) == math.comb(15, 6) - math.comb(13, 4)


def test_torus_eigenvalues_are_the_largest_products():
    line = np.maximum(1, abs(np.arange(-40, 41.0))) ** -2.0
    products = np.sort(np.einsum("i,j,k->ijk", line, line, line).ravel())[::-1]
    assert np.allclose(PeriodicSobolev(2, d=3).eigenvalues(1500), products[:1500], rtol=1e-14)


@pytest.mark.parametrize("kernel", [*KERNELS, NeuralTangent(32)], ids=str)
def test_eigenvalues_are_sorted_and_kernels_pickle(kernel):
    assert (np.diff(kernel.eigenvalues(700)) <= 0).all()
    assert pickle.loads(pickle.dumps(kernel)) == kernel


def test_named_kernels_take_an_order_or_beta():
    assert make_kernel("periodic-sobolev", order=1.25) == PeriodicSobolev("5/2")
    assert make_kernel("sphere", order=3, d=4) == SphereSobolev("3/2", d=4)
    assert make_kernel("torus", beta=2, d=3).decay == (2, -2)
    assert make_kernel("ntk", d=9).decay == (Fraction(10, 9), 0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: PeriodicSobolev(1), "beta must be above 1"),
        (lambda: PeriodicSobolev("1e999999999"), "must be a number"),
        (lambda: NeuralTangent(2.5), "whole number"),
        (lambda: make_kernel("torus"), "needs --beta"),
        (lambda: make_kernel("torus", order=1, beta=3), "give only one"),
        (lambda: make_kernel("brownian", d=2), "has d = 1"),
        (lambda: NeuralTangent(1)([[1, 0], [1, 1]]), "row 2 does not lie on the unit sphere"),
        (lambda: NeuralTangent(2)([[1, 0]]), "3 coordinates, not 2"),
        (lambda: DotProduct([1, -1]), "0 or more"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("kernel", [PeriodicSobolev(3), Brownian(), SphereSobolev(3)], ids=str)
def test_a_table_encloses_the_values_that_are_computed_one_by_one(kernel):
    near = points(kernel, 2)
    X = near[0] + 1e-2 * near[1] * np.random.default_rng(0).random((300, 1))
    X, Y, power = to_balls(X), to_balls(np.tile(near[1], (300, 1))), Fraction(13, 10)
    with working_precision(112):
        many = kernel.pairs(X, Y, power)
    with working_precision(160):
        few = kernel.pairs(X[:8], Y[:8], power)
        assert all(map(arb.contains, many, few)) and max(map(arb.rad, many)) < 1e-29
