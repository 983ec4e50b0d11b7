import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from boundcalc.empirical.kernels.classical import Gaussian, InverseMultiquadric, Wendland
from boundcalc.empirical.kernels.floats.elementary import elementary_matrix
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.errors import InputError
from boundcalc.runtime.precision import working_precision

mp = mpmath.mp.clone()
mp.dps = 40
random = np.random.default_rng(0)


def matern(s):
    s = mp.mpf(s)

    def profile(r):
        z = mp.sqrt(2 * s) * r
        return 2 ** (1 - s) / mp.gamma(s) * z**s * mp.besselk(s, z) if r else mp.one

    return profile


# The Wendland functions are those of Wendland's Scattered Data Approximation, Table 9.1.
PROFILES = [
    (Gaussian(0.3), 3, lambda r: mp.exp(-r * r / 2)),
    (InverseMultiquadric(0.3), 3, lambda r: 1 / mp.sqrt(1 + r * r)),
    (Wendland(0, 0.3), 2, lambda r: max(1 - r, 0) ** 2),
    (Wendland(1, 0.3), 1, lambda r: max(1 - r, 0) ** 4 * (4 * r + 1)),
    (Wendland(2, 0.3), 3, lambda r: max(1 - r, 0) ** 6 * (35 * r * r + 18 * r + 3) / 3),
    (Wendland(1, 0.3), 5, lambda r: max(1 - r, 0) ** 5 * (5 * r + 1)),
    *[(Matern(s, 0.3), 2, matern(s)) for s in ("0.2", "0.5", "1.5", "2.5", "3.3", "19.5", "20.1")],
    (Matern("300.25", 0.3), 2, matern("300.25")),
]


@pytest.mark.parametrize(("kernel", "d", "profile"), PROFILES, ids=lambda case: str(case)[:20])
def test_floats_and_balls_match_the_definition(kernel, d, profile):
    x = np.full((1, d), 0.25)
    Y = x + np.outer([0, 1e-15, 1e-8, 1e-3, 0.1, 0.2, 0.7], random.random(d))
    with working_precision(100):
        balls = kernel.ball_matrix(x, Y).entries()
    for y, value, ball in zip(Y, kernel(x, Y)[0], balls, strict=True):
        exact = profile(mp.norm([mp.mpf(a) - 0.25 for a in y]) / mp.mpf("0.3"))
        assert abs(value - exact) <= kernel.entry_error(d)
        assert abs(mp.mpf(ball.mid()) - exact) <= mp.mpf(ball.rad()) + 1e-38 < 1e-25


def test_matern_tends_to_the_gaussian():
    X = random.random((20, 2))
    np.testing.assert_allclose(Matern(1e8, 0.5)(X), Gaussian(0.5)(X), rtol=1e-6)


@pytest.mark.parametrize("kernel", [Gaussian(0.02), Matern(1.5, 0.02), Matern(0.5), Wendland(3)])
def test_large_matrices_keep_their_digits_at_close_pairs(kernel):
    X = random.random((200, 3)) * 0.9
    Y = X + 10 ** random.uniform(-12, -1, (200, 1))
    with working_precision(100):
        exact = [float(kernel.ball_matrix(X[[i]], Y[[i]])[0, 0]) for i in range(200)]
    assert np.abs(kernel(X, Y).diagonal() - exact).max() <= kernel.entry_error(3)


@pytest.mark.parametrize(
    "kernel", [Gaussian(0.01), InverseMultiquadric(0.2), *(Matern(s, 0.3) for s in (0.5, 2.5, 3.5))]
)
def test_compiled_sums_match_the_matrix(kernel):
    X, Y, weights = random.random((50, 3)), random.random((1100, 3)), random.normal(size=1100)
    X[0] = Y[5]
    expected = kernel(X, Y) @ weights
    compiled = elementary_matrix(kernel.elementary, X, Y)
    np.testing.assert_allclose(compiled @ weights, expected, atol=1e-12)
    with working_precision(100):
        exact = np.array(kernel.ball_matrix(X[:2], Y).tolist(), dtype=float)
    assert np.abs(compiled[:2] - exact).max() <= kernel.entry_error(3) / 2
    np.testing.assert_allclose(kernel.apply(X, Y, weights), expected, atol=1e-12)


@given(st.integers(1, 8), st.integers(0, 3), st.integers(0, 1000))
def test_wendland_is_positive_definite_in_every_dimension(d, k, seed):
    X = np.random.default_rng(seed).random((30, d))
    assert np.linalg.eigvalsh(Wendland(k, 0.8)(X))[0] > -1e-13


@pytest.mark.parametrize("s", [0.5, 1, 2.5])
def test_matern_eigenvalue_floor_is_a_lower_bound(s):
    X, kernel = random.random((30, 2)), Matern(s, 0.2)
    with working_precision(64):
        assert 0 < kernel.floor(X) < np.linalg.eigvalsh(kernel(X))[0]


def test_kernels_are_exact_values():
    kernel = Matern(2.5, length_scale=0.1)
    assert kernel.length_scale == Fraction(1, 10)
    assert pickle.loads(pickle.dumps(kernel)) == make_kernel("Matérn 5/2", length_scale="1/10")
    assert make_kernel("matern", smoothness="inf") == make_kernel("RBF") == Gaussian()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Gaussian(0), "length scale must be a number between"),
        (lambda: Gaussian("1e999999999"), "length scale must be a number of moderate size"),
        (lambda: Matern("soft"), "smoothness must be a number"),
        (lambda: Matern(float("nan")), "smoothness: .nan. is not a finite"),
        (lambda: Wendland(1.5), "whole number"),
        (lambda: make_kernel("gausian"), "did you mean 'gaussian'"),
        (lambda: make_kernel("matern"), "needs a smoothness"),
        (lambda: make_kernel("matern32", smoothness=2), "takes no smoothness"),
        (lambda: Gaussian()([[0.1], [1.5]]), "row 2 lies outside"),
        (lambda: Gaussian()([[0.1], [np.nan]]), "row 2 is not finite"),
        (lambda: Gaussian()([[0.1], [0.2, 0.3]]), "one length"),
        (lambda: Gaussian()([[0.1, 0.2]], [[0.3]]), "2 coordinates"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("r", [1e-3, 1, 6, 14])
def test_balls_at_a_huge_smoothness_match_the_gamma_mixture(r):
    mp, s = mpmath.mp.clone(), 2000
    mp.dps = 50

    def weighted(t):
        return mp.exp((s - 1) * mp.log(t) - t - mp.loggamma(s) - s * mp.mpf(r) ** 2 / (2 * t))

    truth = mp.quad(weighted, range(1250, 3100, 150), method="gauss-legendre")
    with working_precision(100):
        ball = Matern(s).ball_profile(1)(arb(r) ** 2)
    assert abs(mp.mpf(ball.mid()) - truth) <= mp.mpf(ball.rad()) < 1e-24
