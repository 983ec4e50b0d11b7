import pickle

import mpmath
import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from boundcalc.empirical.interpolation.interpolant import Interpolant, power_function
from boundcalc.empirical.interpolation.precise import PreciseFit
from boundcalc.empirical.interpolation.rounded import rounded_fit
from boundcalc.empirical.kernels.classical import Gaussian, InverseMultiquadric, Wendland
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.invariant import Averaged, Canonicalised, Sorted
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError, UndecidedError

MIDPOINTS = (np.arange(64) + 0.5) / 64


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("kernel", "value"), [(Gaussian(), 5.62692787561e-73), (Matern(1.5), 0.00295304567331)]
)
def test_reference_power_values(kernel, value):
    assert power_function(kernel, MIDPOINTS, [0])[0] == pytest.approx(value, rel=1e-9, abs=0)


def test_power_of_the_exponential_kernel_in_closed_form(random):
    """It is Markov, so only the two neighbours matter."""
    X, Z = np.linspace(0, 1, 501), random.random(2000)
    left, gap = Z % 0.002, 0.002
    expected = np.sqrt(2 * np.sinh(left) * np.sinh(gap - left) / np.sinh(gap))
    np.testing.assert_allclose(power_function(Matern(0.5), X, Z), expected, rtol=1e-6)


def test_values_match_scipy(random):
    X, Z, y = random.random((300, 3)), random.random((500, 3)), random.normal(size=300)
    theirs = RBFInterpolator(X, y, kernel="inverse_multiquadric", epsilon=5, degree=-1)
    s = Interpolant(X, y, kernel=InverseMultiquadric(0.2))
    np.testing.assert_allclose(s(Z), theirs(Z), atol=1e-9)
    assert not s.raised_precision


@pytest.mark.parametrize("ridge", [0, 1e-25, 0.1])
def test_an_ill_conditioned_fit_matches_mpmath(ridge, random):
    mp = mpmath.mp.clone()
    mp.dps = 120
    X, y, Z = random.random(20), random.normal(size=20), random.random(3)

    def gram(A, B):
        return mp.matrix([[mp.exp(-((mp.mpf(a) - b) ** 2) / 2) for b in B] for a in A])

    inverse, columns = (gram(X, X) + ridge * mp.eye(20)) ** -1, gram(X, Z)
    weights, explained = inverse * mp.matrix(y.tolist()), columns.T * inverse * columns
    s = pickle.loads(pickle.dumps(Interpolant(X, y, Gaussian(), ridge=ridge)))
    prediction = s.predict(Z)
    np.testing.assert_allclose(prediction.values, [float(v) for v in columns.T * weights], 1e-9)
    np.testing.assert_allclose(
        prediction.power, [float(mp.sqrt(1 - explained[i, i])) for i in range(3)], 1e-9
    )
    assert s.norm == pytest.approx(float(mp.sqrt((weights.T * gram(X, X) * weights)[0])))
    assert (prediction.bits > 53) == (ridge < 0.1)
    for ball, weight in zip(s.certified_weights(30), weights, strict=True):
        assert abs(mp.mpf(ball.mid()) - weight) <= mp.mpf(ball.rad()) < 1e-30 * mp.norm(weights)


@pytest.mark.parametrize(
    ("kernel", "n", "d"),
    [(Matern(2.5), 60, 1), (Gaussian(0.3), 100, 2), (Matern(2.5, 3), 150, 2), (Wendland(2), 99, 3)],
)
def test_float64_error_estimates_cover_the_true_errors(kernel, n, d, random):
    X, y, Z = random.random((n, d)), random.normal(size=n), random.random((200, d))
    X = np.linspace(0, 1, n)[:, None] if d == 1 else X
    values, value_errors, power, power_errors = rounded_fit(kernel, X, y, 0).values_and_power(Z)
    exact = PreciseFit(kernel, X, y)
    assert (abs(values - [float(v) for v in exact.values(Z, 1e-17)]) <= value_errors).all()
    assert (abs(power - [float(p) for p in exact.power(Z, 1e-17)]) <= power_errors).all()


@pytest.mark.parametrize("kernel", [Matern(2.5), Sorted(Gaussian(0.3)), Averaged(Wendland(1))])
def test_the_error_obeys_the_power_function_and_the_norm(kernel, random):
    X, centres, Z = random.random((3, 25, 2))
    a = random.normal(size=25)
    s = Interpolant(X, kernel(X, centres) @ a, kernel)
    left_over = a @ kernel(centres) @ a - s.norm**2
    assert left_over > 0
    assert (abs(kernel(Z, centres) @ a - s(Z)) <= np.sqrt(left_over) * s.power(Z)).all()
    np.testing.assert_allclose(s(X), s.y, atol=1e-9)
    assert not s.power(X).any()


@pytest.mark.parametrize("size", [0, 1e-300, 1e305])
def test_values_of_any_size(size):
    s = Interpolant([0, 1], [size, -size], Matern(0.5))
    assert s([0.25])[0] == pytest.approx(size * np.sinh(0.25) / np.sinh(0.5), rel=1e-12, abs=0)


def test_a_fit_beyond_float64s_range_is_refused(random):
    s = Interpolant(random.uniform(0.5, 1, 15), 1e305 * random.normal(size=15), Gaussian())
    for answer in (lambda: s([0.0]), lambda: s.predict([0.0]), lambda: s.norm):
        with pytest.raises(UndecidedError, match="too large for float64"):
            answer()


def test_matern_of_huge_smoothness_is_nearly_the_gaussian():
    X = np.linspace(0.1, 1, 12)
    expected = power_function(Gaussian(), X, [0])[0]
    assert power_function(Matern(1e9), X, [0])[0] == pytest.approx(expected, rel=1e-6, abs=0)


def test_shapes(random):
    s = Interpolant(random.random((5, 2)), np.arange(5), Gaussian())
    assert s([0.1, 0.2]).shape == s.power([[0.1, 0.2]]).shape == (1,)
    assert s(np.empty((0, 2))).shape == s.predict(np.empty((0, 2))).power.shape == (0,)


def test_sensitivity_to_the_data_is_reported():
    assert Interpolant(MIDPOINTS, np.sin(MIDPOINTS), Gaussian()).sensitivity([0])[0] > 0.1
    assert Interpolant(MIDPOINTS, np.sin(MIDPOINTS), Matern(1.5)).sensitivity([0])[0] < 1e-14


def test_refusal_instead_of_jitter(random):
    X = random.random((2001, 2))
    with pytest.raises(UndecidedError, match="limited to 2,000 points"):
        Interpolant(X, X[:, 0], Gaussian())([0.5, 0.5])
    with pytest.raises(UndecidedError, match="singular"):
        Interpolant([0.25, 0.5, 1], [1, 0, 1], expression_kernel("1 + x*y"))([0.75])


@pytest.mark.parametrize(
    ("X", "y", "kernel", "message"),
    [
        ([0.1, 0.2, 0.1], [1, 2, 3], Gaussian(), "rows 1 and 3 are duplicates"),
        ([[0.1, 0.2], [0.2, 0.1]], [1, 2], Averaged(Gaussian()), "one orbit"),
        ([0.3, 0.7], [1, 2], Canonicalised(Gaussian(), "flips"), "one orbit"),
        ([0.1, 0.2], [1], Gaussian(), "one value for each"),
        ([0.1, 0.2], [1, np.inf], Gaussian(), "row 2 is not finite"),
        ([], [], Gaussian(), "at least one point"),
        ([0.1, 0.9], [1, 2], expression_kernel("1 + r"), "not positive definite"),
        ([0.1], [1], "gaussian", "must be one such as"),
    ],
)
def test_bad_input(X, y, kernel, message):
    with pytest.raises(InputError, match=message):
        Interpolant(X, y, kernel)


def test_ridge_regression_takes_repeated_points():
    assert Interpolant([0.5, 0.5], [1, 3], Gaussian(), ridge=2)([0.5])[0] == pytest.approx(1)


@pytest.mark.parametrize("length_scale", [0.02, 1], ids=["float64", "balls"])
def test_progress_is_heard_without_the_power_function(length_scale):
    X, heard = np.linspace(0, 1, 30), []
    fit = Interpolant(X, np.sin(X), Gaussian(length_scale))
    fit.values_and_errors(np.linspace(0.01, 0.99, 100), lambda *counts: heard.append(counts))
    assert heard[-1] == (100, 100)
