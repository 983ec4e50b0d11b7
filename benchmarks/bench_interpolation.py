"""Interpolation, the power function, greedy points, the averaged kernel and precise solves."""

import itertools
import tracemalloc
from collections.abc import Callable, Iterator

import mpmath
import numpy as np
from flint import arb_mat
from scipy.interpolate import RBFInterpolator
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from benchmarks.harness import Row, seconds
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.greedy import power_greedy
from boundcalc.empirical.interpolation.ball_system import BallSystem
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.classical import Gaussian, InverseMultiquadric
from boundcalc.empirical.kernels.invariant import Averaged
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.runtime.precision import working_precision

random = np.random.default_rng(0)
X, Z = random.random((2000, 3)), random.random((20_000, 3))
y = np.sin(3 * X.sum(axis=1))


def rows() -> Iterator[Row]:
    gaussian, matern = Gaussian(0.08), Matern(2.5, 0.3)
    yield fit_row(gaussian, "scikit-learn", lambda: regressor(kernels.RBF(0.08)).predict(Z))
    yield fit_row(matern, "scikit-learn", lambda: regressor(kernels.Matern(0.3, nu=2.5)).predict(Z))
    yield fit_row(gaussian, "RBFInterpolator", lambda: by_scipy("gaussian", 1 / (0.08 * 2**0.5)))
    yield fit_row(
        InverseMultiquadric(0.1), "RBFInterpolator", lambda: by_scipy("inverse_multiquadric", 10)
    )
    yield power_row(gaussian, kernels.RBF(0.08))
    yield power_row(matern, kernels.Matern(0.3, nu=2.5))
    yield large_row()
    yield greedy_row(matern)
    yield averaged_row()
    yield precise_row()


def regressor(kernel: kernels.Kernel) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, y)


def by_scipy(kernel: str, epsilon: float) -> Array:
    return RBFInterpolator(X, y, kernel=kernel, epsilon=epsilon, degree=-1)(Z)


def fit_row(kernel: Kernel, name: str, peer: Callable[[], Array]) -> Row:
    def ours() -> Array:
        return Interpolant(X, y, kernel)(Z)

    np.testing.assert_allclose(ours(), peer(), atol=1e-7)
    work = f"Fit 2,000 points, evaluate 20,000, d = 3: {kernel}"
    return Row(work, name, seconds(ours, 5), seconds(peer), 3)


def power_row(kernel: Kernel, theirs: kernels.Kernel) -> Row:
    def ours() -> tuple[Array, Array]:
        prediction = Interpolant(X, y, kernel).predict(Z)
        return prediction.values, prediction.power

    def peer() -> tuple[Array, Array]:
        return regressor(theirs).predict(Z, return_std=True)

    (our_answer, our_peak), (peer_answer, peer_peak) = with_peak(ours), with_peak(peer)
    np.testing.assert_allclose(our_answer, peer_answer, atol=1e-7)
    work, note = f"The same with the power function: {kernel}", f"1/{peer_peak / our_peak:.0f}"
    return Row(work, "scikit-learn", seconds(ours), seconds(peer), 1.5, f"{note} of the memory")


def large_row() -> Row:
    points = np.random.default_rng(1).random((6000, 3))
    values, theirs = np.sin(3 * points.sum(axis=1)), kernels.Matern(0.2, nu=1.5)

    def ours() -> tuple[Array, Array]:
        prediction = Interpolant(points, values, Matern(1.5, 0.2)).predict(Z[:100])
        return prediction.values, prediction.power

    def peer() -> tuple[Array, Array]:
        model = GaussianProcessRegressor(theirs, alpha=0, optimizer=None).fit(points, values)
        return model.predict(Z[:100], return_std=True)

    (our_answer, our_peak), (peer_answer, peer_peak) = with_peak(ours), with_peak(peer)
    np.testing.assert_allclose(our_answer, peer_answer, atol=1e-7)
    note = f"{our_peak / 1e6:.0f} MB against {peer_peak / 1e6:.0f}"
    return Row("Fit 6,000 points", "scikit-learn", seconds(ours, 1), seconds(peer, 1), 1, note)


def with_peak(work: Callable[[], tuple[Array, Array]]) -> tuple[tuple[Array, Array], int]:
    tracemalloc.start()
    answer = work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return answer, peak


def greedy_row(kernel: Kernel) -> Row:
    def ours() -> list[int]:
        return power_greedy(kernel, Z, 1000).tolist()

    def newton_basis() -> list[int]:
        basis, squares, chosen = np.empty((1000, len(Z))), np.ones(len(Z)), []
        for j in range(1000):
            best = int(squares.argmax())
            row = kernel.matrix(Z[[best]], Z)[0] - basis[:j, best] @ basis[:j]
            basis[j] = row / np.sqrt(squares[best])
            squares -= basis[j] ** 2
            chosen.append(best)
        return chosen

    assert ours() == newton_basis()
    work = "1,000 greedy points of 20,000"
    return Row(work, "Newton basis in numpy", seconds(ours), seconds(newton_basis, 2), 4)


def averaged_row() -> Row:
    A, B = random.random((2, 128, 8))
    permutations = np.array(list(itertools.permutations(range(8))))

    def ours() -> Array:
        return Averaged(Gaussian())(A, B)

    def full_sum() -> Array:
        sums = np.zeros((len(A), len(B)))
        for j, b in enumerate(B):
            for part in np.split(b[permutations], 80):  # Parts that fit the cache.
                products = A @ part.T
                sums[:, j] += np.exp(products, out=products).sum(axis=1)
        lengths = np.add.outer((A**2).sum(axis=1), (B**2).sum(axis=1))
        return sums * np.exp(-lengths / 2) / len(permutations)

    np.testing.assert_allclose(ours(), full_sum(), rtol=1e-12)
    work = "Averaged Gaussian kernel, d = 8, 128 × 128"
    return Row(work, "the d! sum as a matrix product", seconds(ours, 9), seconds(full_sum), 100)


def precise_row() -> Row:
    context = mpmath.mp.clone()
    context.dps = 100
    with working_precision(context.prec):
        balls, column = Gaussian().ball_matrix(X[:200]), arb_mat(200, 1, y[:200].tolist())
        matrix = context.matrix([[context.mpf(b.mid()) for b in row] for row in balls.tolist()])

        def ours() -> list:
            return BallSystem(balls).enclose_solution(column)

        def peer() -> mpmath.matrix:
            return context.cholesky_solve(matrix, context.matrix(y[:200].tolist()))

        for ball, value in zip(ours(), peer(), strict=True):
            assert ball.rel_accuracy_bits() > 130
            assert abs(context.mpf(ball.mid()) / value - 1) < 1e-40
        work = "200-point solve at 100 digits"
        return Row(work, "mpmath's Cholesky solve", seconds(ours), seconds(peer, 1), 5, "certified")
