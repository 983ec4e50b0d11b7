"""The fit of beta, on Gram matrices of kernels whose beta is known."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from boundcalc.empirical.spectral.decay import NoFitError, estimate_beta
from boundcalc.empirical.spectral.summary import spectrum


def radial(profile):
    return lambda X: profile(cdist(X, X))


# exp(-r^a) has beta = 1 + a/d, and a Matérn kernel of smoothness s has 1 + 2s/d.
KERNELS = {
    "rough": (1.1, 1, radial(lambda r: np.exp(-(r**0.1)))),
    "root": (1.5, 1, radial(lambda r: np.exp(-(r**0.5)))),
    "brownian": (2, 1, lambda X: np.minimum(X, X.T)),
    "laplace": (1.5, 2, radial(lambda r: np.exp(-r))),
    "matern32": (4, 1, radial(lambda r: (1 + 5 * r) * np.exp(-5 * r))),
    "matern52": (6, 1, radial(lambda r: (1 + r + r**2 / 3) * np.exp(-r))),
}


def gram_eigenvalues(name, n, design):
    _, d, gram = KERNELS[name]
    side = round(n ** (1 / d))
    grid = (np.indices([side] * d).reshape(d, -1).T + 0.5) / side
    X = grid if design == "grid" else np.random.default_rng(n).random((n, d))
    return np.linalg.eigvalsh(gram(X)) / len(X)


@pytest.mark.parametrize("design", ["grid", "random"])
@pytest.mark.parametrize("n", [400, 900])
@pytest.mark.parametrize("name", KERNELS)
def test_a_gram_matrix_gives_its_kernels_beta(name, n, design):
    fit, beta = spectrum(gram_eigenvalues(name, n, design)).fit, KERNELS[name][0]
    assert abs(fit.beta - beta) <= min(fit.uncertainty, 0.15 * beta)
    assert fit.beta > 1 and fit.last <= n / 4


def test_too_few_points_give_no_fit():
    summary = spectrum(gram_eigenvalues("rough", 100, "random"))
    assert summary.as_dict()["fit"] is None
    assert any("too few reliable ranks" in note for note in summary.remarks())


def test_a_slope_of_at_most_one_is_never_a_fit():
    values = gram_eigenvalues("rough", 400, "grid")
    assert spectrum(values, ranks=(25, 400)).fit is None
    for power in (0.6, 1):
        with pytest.raises(NoFitError, match="finite sum"):
            estimate_beta(np.arange(1.0, 200) ** -power)


def test_a_short_exact_power_law_is_fitted_to_its_end():
    fit = spectrum(np.arange(1.0, 21) ** -1.1).fit
    assert (fit.beta, fit.last) == (pytest.approx(1.1), 20)
