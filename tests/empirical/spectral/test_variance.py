from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, arb_mat
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcalc.empirical.spectral.brownian import Brownian
from boundcalc.empirical.spectral.neural_tangent import NeuralTangent
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.regression import traces
from boundcalc.empirical.spectral.regression.equispaced import equispaced_variance
from boundcalc.empirical.spectral.regression.survey import variance_survey
from boundcalc.empirical.spectral.regression.targets import Expansion, Sections
from boundcalc.empirical.spectral.sphere import DotProduct, SphereSobolev
from boundcalc.empirical.spectral.variance import checked_cases, gamma_error, gamma_errors, variance
from boundcalc.errors import InputError, UndecidedError
from boundcalc.runtime.precision import working_precision


def points(kernel, n, seed=0):
    return kernel.sample(n, np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("beta", "gamma", "expected"),
    [(2, 0, 0.654802468979), (2, "1/2", 1.21624250263), (4, "1/4", 1.69725589341)],
)
def test_eight_equispaced_points(beta, gamma, expected):
    dense = variance(PeriodicSobolev(beta), np.arange(8) / 8, gamma, digits=12)
    assert dense.value == pytest.approx(expected, rel=3e-12)
    assert equispaced_variance(beta, 8, gamma).value == pytest.approx(expected, rel=3e-12)


@pytest.mark.parametrize("n", [1, 2, 7, 32])
@pytest.mark.parametrize(
    ("beta", "gamma", "lam"), [(1.05, 0.9, 0), (3, 0.3, 1e-4), (12.5, 0.5, 0), (40, 0.1, 1e-30)]
)
def test_equispaced_points_match_hurwitz_sums(n, beta, gamma, lam):
    with mpmath.workdps(30):
        b, g, ridge = (mpmath.mpf(str(number)) for number in (beta, gamma, lam))

        def S(s, r):
            if r == 0:
                return 1 + 2 * mpmath.zeta(s) * n**-s
            x = mpmath.mpf(r) / n
            return n**-s * (mpmath.zeta(s, x) + mpmath.zeta(s, 1 - x))

        truth = sum(S(b * (2 - g), r) / (S(b, r) + ridge) ** 2 for r in range(n)) / n
    found = equispaced_variance(beta, n, gamma, lam)
    assert abs(found.value - truth) <= found.uncertainty < 1e-12 * found.value


def test_a_million_equispaced_points_give_the_linear_spline():
    # With β = 2 the interpolant tends to the broken line, whose variance is 2/3.
    assert equispaced_variance(2, 10**6).value == pytest.approx(2 / 3, rel=1e-10)


def test_an_ill_conditioned_grid_matches_the_circulant_formula():
    found = variance(PeriodicSobolev("9.5"), np.arange(64) / 64, "1/4", digits=13)
    assert found.certified and found.bits > 53
    assert found.value == pytest.approx(equispaced_variance("9.5", 64, "1/4").value, rel=1e-13)


@settings(max_examples=25)
@given(st.sets(st.floats(1e-6, 1), min_size=1, max_size=12))
def test_the_brownian_closed_form(places):
    found = variance(Brownian(), list(places), digits=10)
    assert found.value == pytest.approx(1 - (min(places) + max(places)) / 3, rel=1e-10)


def test_beta_four_at_128_points_matches_exact_bernoulli_polynomials():
    x = points(PeriodicSobolev(4), 128, seed=3)[:, 0]
    with working_precision(400):

        def gram(s):
            factor = -((2 * arb.pi()) ** s) / arb.fac_ui(s)
            return arb_mat([[1 + factor * abs(arb(a) - b).bernoulli_poly(s) for b in x] for a in x])

        K, G = gram(4), gram(8)
        A = K.inv()
        truth = float((A * G * A).trace())
    inverse = np.linalg.inv(np.array(K.tolist(), dtype=float))
    plain = np.trace(np.array(G.tolist(), dtype=float) @ inverse @ inverse)
    assert abs(plain / truth - 1) > 1e-2
    found = variance(PeriodicSobolev(4), x)
    assert abs(found.value - truth) <= found.uncertainty <= 1e-6 * truth


@pytest.mark.parametrize(
    "kernel",
    [
        PeriodicSobolev("1.2"),
        PeriodicSobolev(3),
        PeriodicSobolev("5/2", d=2),
        Brownian(),
        SphereSobolev(2, d=2),
        NeuralTangent(1),
        NeuralTangent(9),
    ],
    ids=str,
)
def test_the_uncertainty_of_floats_covers_their_error(kernel):
    X, cases = points(kernel, 14), checked_cases([0, "1/3"], [0, 1e-3])
    both = ([e.variance for e in gamma_errors(kernel, X, cases, digits)] for digits in (1, 14))
    for rough, precise in zip(*both, strict=True):
        assert rough.bits == 53 < precise.bits
        assert abs(rough.value - precise.value) <= rough.uncertainty


def test_the_error_matches_simulated_noisy_data():
    kernel, rng, lam, sigma, gamma = PeriodicSobolev(3), np.random.default_rng(5), 1e-3, 0.5, 0.25
    X = points(kernel, 12)

    def f(Z):
        return np.exp(np.sin(2 * np.pi * Z[:, 0]))

    grid = np.arange(1024)[:, None] / 1024
    noisy = f(X)[:, None] + sigma * rng.normal(size=(12, 3000))
    fits = kernel(grid, X) @ np.linalg.solve(kernel(X) + 12 * lam * np.eye(12), noisy)
    spectrum = abs(np.fft.fft(fits - f(grid)[:, None], axis=0) / 1024) ** 2
    errors = np.maximum(1, abs(np.fft.fftfreq(1024, 1 / 1024))) ** (3 * gamma) @ spectrum
    found = gamma_error(kernel, X, f, gamma, lam, sigma)
    assert abs(found.total.value - errors.mean()) < 3 * errors.std() / np.sqrt(3000)
    assert errors.std() / np.sqrt(3000) < 0.02 * found.total.value


@pytest.mark.parametrize("digits", [6, 14])
def test_the_brownian_bias_is_that_of_the_broken_line(digits):
    x, grid = np.array([0.2, 0.5, 0.9]), (np.arange(200_000) + 0.5) / 200_000

    def f(z):
        return z * (2 - z)

    truth = np.mean((np.interp(grid, [0, *x], [0, *f(x)]) - f(grid)) ** 2)
    found = gamma_error(Brownian(), x, lambda X: f(X[:, 0]), sigma=0, digits=digits)
    assert found.total.value == pytest.approx(truth, rel=1e-6)
    assert found.total.uncertainty < 1e-4 * truth


def test_the_bias_on_the_sphere_matches_quadrature():
    kernel = NeuralTangent(2)
    X, Z = points(kernel, 10), points(kernel, 40_000, seed=1)
    for f in Sections(kernel, Z[:2], [1, -2]), Expansion.of(kernel, lambda P: P[:, 0] * P[:, 1]):
        squares = (kernel(Z, X) @ np.linalg.solve(kernel(X), f(X)) - f(Z)) ** 2
        found = gamma_error(kernel, X, f).squared_bias.value
        assert abs(found - squares.mean()) < 4 * squares.std() / 200 < 0.06 * found


def test_a_function_of_the_span_of_the_data_has_no_bias():
    kernel = PeriodicSobolev("5/2", d=2)
    X = points(kernel, 9)
    bias = gamma_error(kernel, X, Sections(kernel, X[:2], [1, 3]), gamma="1/2").squared_bias
    assert bias.value <= bias.uncertainty < 1e-10


def test_a_function_outside_the_space_is_refused():
    with pytest.raises(UndecidedError, match="has not settled"):
        Expansion.of(PeriodicSobolev(2), lambda X: X[:, 0], gamma=Fraction(1, 2))


def test_six_equispaced_points_make_the_neural_tangent_kernel_singular():
    X = np.array([[1, 0], [0.6, 0.8], [-0.6, 0.8]])
    with pytest.raises(UndecidedError, match="singular"):
        variance(NeuralTangent(1), np.vstack([X, -X]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PeriodicSobolev(2), [0, 0.5, 1]), "row 3 repeats"),
        ((Brownian(), [0.5, 0]), "row 2 has K"),
        ((Brownian(), [0.5], 1), "gamma must be"),
        ((Brownian(), [0.5], 0, -1), "lam must be"),
        ((Brownian(), []), "from 1 to"),
        ((DotProduct([1], d=1), [[1, 0], [0, 1]]), "rank 1"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        variance(*arguments)


def test_a_survey_is_a_sequence_of_rows_and_draws_them():
    survey = variance_survey(Brownian(), sizes=[2, 4], design="grid")
    expected = [1 - (1 / n + 1) / 3 for n in (2, 4)]  # Broken lines through the noise, from 0.
    assert [row.V.value for row in survey] == pytest.approx(expected)
    [trace] = survey.as_plot().panels[0].traces
    assert list(trace.x) == [2, 4] and list(trace.y) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kernel", "n", "lam"),
    [(PeriodicSobolev("6.5"), 70, 0), (PeriodicSobolev(14), 30, 0), (Brownian(), 20, "1e-9")],
    ids=str,
)
def test_the_refined_inverse_encloses_what_arb_inverts(kernel, n, lam, monkeypatch):
    monkeypatch.setattr(traces, "_CHEAP_POINTS", 25)
    X = points(kernel, n, seed=2)
    X[1] = X[0] + 1e-11
    with working_precision(400):
        A = (kernel.ball_matrix(X) + arb_mat(n, n, n * arb(lam))).inv()
        truth = (A * kernel.ball_matrix(X, None, Fraction(17, 10)) * A).trace()
        found = variance(kernel, X, "0.3", lam, digits=8)
        assert found.certified and arb(found.value, found.uncertainty).contains(truth)


@pytest.mark.parametrize("X", [[0.3, np.nextafter(0.3, 1)], [1e-30, 0.5, 1 - 1e-16]])
def test_points_that_floats_cannot_tell_apart(X):
    kernel, X = PeriodicSobolev(5), np.array(X)[:, None]
    with working_precision(400):
        A = kernel.ball_matrix(X).inv()
        truth = float((A * kernel.ball_matrix(X, None, Fraction(2)) * A).trace())
    assert variance(kernel, X, digits=14).value == pytest.approx(truth, rel=1e-14)


@pytest.mark.parametrize("kernel", [Brownian(), PeriodicSobolev(2)], ids=str)
def test_a_refinement_may_ask_for_no_entries(kernel):
    none = np.empty((0, 1), object)
    with working_precision(128):
        assert len(kernel.pairs(none, none, Fraction(7, 4))) == 0
