import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as k
from sklearn.linear_model import Ridge

from boundcalc.empirical.fitted_models import is_model, read_model
from boundcalc.errors import InputError

BOX = ([-5, 0], [10, 150])
X, Z = np.random.default_rng(0).uniform(*BOX, (2, 20, 2))
Y = 40 + 9 * np.sin(X[:, 0]) + X[:, 1] / 10


def fitted(kernel, **keys):
    return GaussianProcessRegressor(kernel, optimizer=None, **keys).fit(X, Y)


@pytest.mark.parametrize("normalize_y", [False, True])
@pytest.mark.parametrize("alpha", [1e-6, np.linspace(0.01, 0.2, 20)])
@pytest.mark.parametrize(
    "kernel",
    [
        None,
        3 * k.RBF([2, 30]),
        k.Matern([3, 40], nu=2.5) * 7 + k.WhiteKernel(0.1),
        2 * (k.Matern(9, nu=0.5) + k.WhiteKernel(0.3)) * 3,
        k.Matern(9, nu=np.inf) * k.RBF([4, 50]),
        k.Matern(9, nu=1.2) + 2 * k.Matern(9, nu=1.2) + k.WhiteKernel(0.2) * k.RBF(1),
    ],
)
def test_predictions_are_those_of_scikit_learn(kernel, alpha, normalize_y):
    gp = fitted(kernel, alpha=alpha, normalize_y=normalize_y)
    model = read_model(gp, BOX)
    columns = model.kernel(model.X, Z)
    weights = np.linalg.solve(model.kernel(model.X) + model.ridge * np.eye(20), columns)
    squares = model.kernel.diagonal(Z) - (weights * columns).sum(axis=0)
    mean, deviation = gp.predict(Z, return_std=True)
    np.testing.assert_allclose(model.mean + (model.y[:, 0] - model.mean) @ weights, mean, atol=1e-7)
    np.testing.assert_allclose(np.sqrt(squares + model.white), deviation, rtol=1e-7)
    assert is_model(gp) and not is_model(X)


class Warped(k.RBF):
    pass


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (fitted(2 * k.RationalQuadratic()), "RationalQuadratic cannot"),
        (fitted(Warped()), "Warped cannot"),
        (fitted(k.RBF() ** 2), "Exponentiation cannot"),
        (fitted(k.RBF() + k.Matern()), "sum of RBF and Matern"),
        (fitted(k.RBF() * k.Matern()), "product of RBF and Matern"),
        (fitted(k.RBF() + 1), "added ConstantKernel"),
        (fitted(k.WhiteKernel()), "no RBF or Matern"),
        (GaussianProcessRegressor(), "not fitted"),
        (Ridge(), "not a Ridge"),
    ],
)
def test_refusals_name_the_cause(model, message):
    with pytest.raises(InputError, match=message):
        read_model(model)
