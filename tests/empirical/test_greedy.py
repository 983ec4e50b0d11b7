import numpy as np
import pytest

from boundcalc.empirical import greedy
from boundcalc.empirical.greedy import power_greedy
from boundcalc.empirical.interpolation.interpolant import power_function
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.kernels.scaled import Scaled
from boundcalc.errors import InputError, UndecidedError

random = np.random.default_rng(0)


def test_each_point_maximises_the_power_function():
    kernel, candidates = Matern(1.5, 0.3), random.random((3000, 2))
    chosen = power_greedy(kernel, candidates, 120)
    for count in (1, 2, 7, 30, 75, 119):
        X = candidates[chosen[:count]]
        columns = kernel(X, candidates)
        explained = (columns * np.linalg.solve(kernel(X), columns)).sum(axis=0)
        assert explained.argmin() == chosen[count]


def test_it_goes_on_below_the_rounding_of_float64():
    candidates = random.random(150)
    chosen = power_greedy(Gaussian(), candidates, 30)
    power = power_function(Gaussian(), candidates[chosen[:-1]], candidates)
    assert power.argmax() == chosen[-1]
    assert power.max() < 1e-25


def test_ties_and_orbits():
    assert power_greedy(Gaussian(1e-6), np.linspace(0, 1, 2000), 3).tolist() == [0, 1, 2]
    candidates = [[0.1, 0.9], [0.9, 0.1], [0.5, 0.5]]
    assert power_greedy(Sorted(Gaussian()), candidates, 2).tolist() == [0, 2]
    with pytest.raises(InputError, match="2 distinct candidates"):
        power_greedy(Sorted(Gaussian()), candidates, 3)


def test_refusal_past_the_limit_on_precision():
    with pytest.raises(UndecidedError, match="too small to rank"):
        power_greedy(Gaussian(), random.random(20_000), 1000)


@pytest.mark.parametrize(
    ("kernel", "shape", "n"),
    [
        (Gaussian(), (300, 1), 70),
        (Gaussian(0.1), (300, 1), 70),
        (Scaled(Gaussian(), (2, 7), amplitude=30), (300, 2), 60),
        (Gaussian(20), (300, 3), 60),
        (Sorted(Gaussian(3)), (300, 2), 60),
    ],
)
def test_gaussian_features_choose_as_balls_do(kernel, shape, n, monkeypatch):
    candidates = np.random.default_rng(1).random(shape)
    with monkeypatch.context() as patch:
        patch.setattr(greedy, "NewtonBasis", None)
        quick = power_greedy(kernel, candidates, n)
    monkeypatch.setattr(greedy, "gaussian_features", lambda *_: None)
    assert quick.tolist() == power_greedy(kernel, candidates, n).tolist()


def test_candidates_on_a_curve_are_left_to_balls(monkeypatch):
    t = np.random.default_rng(2).random(200)
    candidates = np.column_stack([t, t * t])
    chosen = power_greedy(Gaussian(), candidates, 40)
    monkeypatch.setattr(greedy, "gaussian_features", lambda *_: None)
    assert chosen.tolist() == power_greedy(Gaussian(), candidates, 40).tolist()
