"""Users' bounds whose truth is known by hand, and which a search could misjudge."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import boundcalc as bc
from boundcalc.empirical import Matern
from boundcalc.empirical.checks import check

# n uniform points leave a gap of about log(n)/n, so `short` fails far more often than it allows.
BOUNDS = """
format = 2
[symbols]
N = { integer = true, at_least = 1, role = "sample_size" }
[short]
kind = "upper"
quantity = "fill_distance"
expr = "1/(2*N)"
probability = "9/10"
[squared_norm]
kind = "upper"
quantity = "pointwise_error"
expr = "2*f_norm^2*sqrt(C_K0)"
[smooth]
kind = "upper"
quantity = "pointwise_error"
expr = "f_norm*h^2"
assumes = ["the kernel is analytic"]
[too_high]
kind = "lower"
quantity = "squared_l2_error"
expr = "cases(N == 1: 0, 2*C_K0)"
"""


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    (path := tmp_path_factory.mktemp("own") / "mine.toml").write_text(BOUNDS)
    return bc.load(path)


def test_a_bound_with_a_probability_is_searched_on_random_designs(mine):
    assert bc.audit("short", catalogue=mine, d=1, cases=2).verdict == "refuted"


def test_the_size_in_a_line_to_repeat_is_the_authors_own(mine):
    assert check("short", catalogue=mine, d=1, n=7, trials=20).rows[0].inputs["n"] == 7


def test_a_wrong_power_of_the_norm_is_found(mine):
    found = bc.audit("squared_norm", catalogue=mine, d=1).searches[0].counterexample
    assert found.options["f_norm"] == "1/100"


def test_a_violation_names_the_hypotheses_in_words_and_keeps_the_size_given(mine):
    result = check("smooth", catalogue=mine, kernel=Matern(1.5), d=1, N=16)
    assert result.verdict == "violated" and "the kernel is analytic" in result.notes[-1]
    assert [row.inputs["n"] for row in result.rows] == [16]
    search = bc.audit("smooth", catalogue=mine, d=1).searches[0]
    assert "the kernel is analytic" in search.notes[-1]


def test_a_lower_bound_above_an_upper_estimate_is_in_doubt(mine):
    search = bc.audit("too_high", catalogue=mine, kernel=Matern(1.5), d=1, cases=4).searches[0]
    assert search.tightest and search.verdict == "undecided"


def test_a_bound_just_under_the_largest_error_does_not_hold():
    """The oracle is a dense search of scikit-learn's posterior, polished by scipy."""
    rng, corners = np.random.default_rng(1), list(itertools.product([0.0, 1.0], repeat=4))
    for seed in range(3):
        X, Z = np.vstack([rng.random((10, 4)), corners]), rng.random((3000, 4))
        process = GaussianProcessRegressor(kernels.Matern(2.0), optimizer=None).fit(X, X[:, 0])

        def depth(z, process=process):
            return -process.predict(np.atleast_2d(z), return_std=True)[1]

        truth = -minimize(depth, Z[depth(Z).argmin()], bounds=[(0, 1)] * 4).fun
        false = bc.load().replace("pointwise_error_sharp", f"{0.9995 * truth:.9f}")
        asked = {"points": X, "kernel": Matern(1.5, length_scale=2), "nu": 2, "seed": seed}
        assert check("pointwise_error_sharp", catalogue=false, **asked).verdict == "violated"
