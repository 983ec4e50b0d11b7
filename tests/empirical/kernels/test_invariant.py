import itertools

import numpy as np
import pytest

from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.floats.permanent import averaged_gaussian
from boundcalc.empirical.kernels.invariant import Averaged, Canonicalised, Sorted
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.kernels.scaled import Scaled
from boundcalc.errors import InputError
from boundcalc.runtime.precision import working_precision

random = np.random.default_rng(0)


def permuted(X):
    return [X[:, order] for order in itertools.permutations(range(X.shape[1]))]


def test_sorted_kernel():
    assert Sorted(Gaussian())([[0.1, 0.9]], [[0.7, 0.2]]) == pytest.approx(np.exp(-0.05 / 2))


@pytest.mark.parametrize(
    ("base", "d"),
    [(Matern(1.5), 3), (Gaussian(0.3), 4), (expression_kernel("exp(x1*y1 + 3*x2*y2)"), 2)],
)
def test_average_is_the_double_sum(base, d):
    X, Y = random.random((3, d)), random.random((4, d))
    expected = np.mean([base(A, B) for A in permuted(X) for B in permuted(Y)], axis=0)
    kernel = Averaged(base)
    np.testing.assert_allclose(kernel(X, Y), expected, rtol=1e-13)
    np.testing.assert_allclose(kernel.diagonal(X), kernel(X).diagonal(), rtol=1e-13)
    with working_precision(80):
        balls = [float(ball) for ball in kernel.ball_matrix(X, Y).entries()]
    np.testing.assert_allclose(balls, expected.ravel(), rtol=1e-13)


@pytest.mark.parametrize("scale", [1, 0.05])
def test_permanent_keeps_its_relative_accuracy(scale):
    X, Y = random.random((300, 5)), random.random((20, 5))
    expected = np.mean([Gaussian(scale)(X, B) for B in permuted(Y)], axis=0)
    np.testing.assert_allclose(averaged_gaussian(X, Y, scale**-2), expected, rtol=1e-12)


@pytest.mark.parametrize("wrapper", [Averaged, Canonicalised])
@pytest.mark.parametrize(
    ("group", "move"),
    [
        ("cyclic", lambda X: np.roll(X, 1, axis=1)),
        ("flips", lambda X: np.abs([1, 0, 1] - X)),
        ("2,1,3; 1,2,-3", lambda X: np.c_[X[:, 1], X[:, 0], 1 - X[:, 2]]),
    ],
)
def test_invariance(wrapper, group, move):
    kernel, X = wrapper(Matern(2.5, 0.5), group), random.random((10, 3))
    np.testing.assert_allclose(kernel(move(X), X), kernel(X), atol=1e-14)
    assert np.linalg.eigvalsh(kernel(X))[0] > 0
    assert np.abs(kernel(X[:, ::-1], X) - kernel(X)).max() > 1e-3


def test_limits():
    with pytest.raises(InputError, match="limit of 400,000"):
        Averaged(Matern(1.5))(random.random((2, 12)))
    with pytest.raises(InputError, match="limited to d = 20"):
        Averaged(Gaussian())(random.random((2, 21)))
    with pytest.raises(InputError, match="use a plain kernel"):
        Averaged(Sorted(Gaussian()))


def test_a_sum_of_many_equal_terms_keeps_within_its_allowance():
    base, x, Y = Matern(2.5), np.full((1, 7), 0.3), np.full((3, 7), [[0.31], [0.35], [0.42]])
    assert np.abs(Averaged(base)(x, Y) - base(x, Y)).max() <= Averaged(base).entry_error(7)


def test_reflections_in_other_units_keep_within_the_allowance():
    kernel = Averaged(Scaled(Matern(0.5), "1e-6", amplitude=2), "flips")
    Y = np.random.default_rng(0).random((40, 1)) / 3
    X = 1 - Y + 1e-7
    with working_precision(100):
        exact = np.array(kernel.ball_matrix(X, Y).tolist(), dtype=float)
    assert np.abs(kernel(X, Y) - exact).max() <= 4 * kernel.entry_error(1)


def test_in_other_units_the_single_sum_is_the_double_one():
    base, X = Scaled(Matern(1.5), 4, 3, (-2, 5)), np.random.default_rng(0).uniform(-2, 5, (5, 3))
    orders = [list(order) for order in itertools.permutations(range(3))]
    terms = [base(X[:, left], X[:, right]) for left in orders for right in orders]
    np.testing.assert_allclose(Averaged(base)(X), np.mean(terms, axis=0), rtol=1e-14)
