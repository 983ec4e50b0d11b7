import numpy as np
import pytest
from numpy.polynomial import legendre

from boundcalc.catalogue.catalogue import builtin
from boundcalc.empirical.checks import check, checkable
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.papers.inconsistency.reproductions.inconsistency import (
    inconsistency_rates,
    legendre_variances,
)
from boundcalc.empirical.spectral.brownian import Brownian
from boundcalc.empirical.spectral.neural_tangent import NeuralTangent
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.errors import InputError

SMALL = {"n": [16, 32, 64], "trials": 16}


def test_the_slopes_on_the_circle_are_the_theorems():
    result = check("inconsistency_exponent", beta=2, gamma=[0, "1/4", "1/2"], **SMALL)
    assert [float(row.bound) for row in result.rows] == [0, 0.5, 1]
    for row in result.rows:
        assert row.observed.lower <= row.observed.value <= row.observed.upper
        assert row.observed.value == pytest.approx(float(row.bound), abs=0.05)
        assert row.verdict == "holds" and "eps_rate = 0.05" in row.reason
    panels = result.as_plot().panels  # The last labelled curve of each is that of gamma = 1/2.
    interpolation, ridge = ([t.y for t in panel.traces if t.band][-1] for panel in panels)
    assert interpolation[-1] > 3 * interpolation[0] and ridge[-1] < ridge[0] < interpolation[0]


@pytest.mark.parametrize("name", ["inconsistency_exponent", "inconsistency_exponent_sharp"])
def test_a_tight_exponent_holds_and_a_larger_one_does_not(name):
    options = {"beta": 2, "gamma": [0, "1/4", "1/2"], **SMALL}
    assert check(name, **options).verdict == "holds"
    assert check(name, eps_rate="1e-3", **options).verdict == "inconclusive"
    wrong = builtin().replace(name, "gamma*beta + 0.15")
    assert {row.verdict for row in check(name, catalogue=wrong, **options).rows} == {"inconclusive"}


def test_the_figure_sets_measured_rates_beside_both_theorems():
    figure = inconsistency_rates([16, 32, 64], trials=24)
    for rate in figure:
        gamma = float(rate.growth.gamma)
        if rate.kernel.startswith("Legendre"):
            assert (rate.printed, rate.sharp) == pytest.approx((gamma - 3 / 4, 2 * gamma - 1 / 2))
            assert rate.growth.interval[0] > rate.sharp
        else:
            assert rate.printed == rate.sharp == pytest.approx(2 * gamma)
            assert rate.growth.slope == pytest.approx(2 * gamma, abs=0.2)
    assert len(figure.as_plot().panels) == 2 and len(figure.as_table().rows) == 10


def test_the_legendre_variance_is_the_integral_of_the_squared_cardinal_functions():
    x, k = np.random.default_rng(3).uniform(-1, 1, 6), np.arange(3000)
    z, weights = legendre.leggauss(200)
    features = legendre.legvander(np.r_[x, z], k[-1]) * np.sqrt(2 * k + 1) / (k + 1) ** 2
    sections = features[:6] @ features.T
    truth = (np.linalg.solve(sections[:, :6], sections[:, 6:]) ** 2).sum(axis=0) @ weights / 2
    assert legendre_variances([0], 6, np.random.default_rng(3)) == pytest.approx([truth], rel=0.02)


def test_a_smoother_kernel_outgrows_the_theorem():
    result = check("inconsistency_exponent", beta=4, gamma="1/4", n=[8, 64], trials=60)
    assert result.verdict == "holds" and result.rate.theorem == 1 < result.rate.fitted


def test_a_slope_below_the_theorems_is_inconclusive():
    result = check("inconsistency_exponent", kernel=NeuralTangent(2), gamma=0, n=[8, 32], trials=8)
    assert result.verdict == "inconclusive" and result.gravest.observed.upper < result.bound
    too_steep = builtin().replace("inconsistency_exponent", "7")
    result = check("inconsistency_exponent", catalogue=too_steep, gamma=0, **SMALL)
    assert result.verdict == "inconclusive"


def test_the_bound_itself_has_its_slack_in_the_exponent():
    result = check("inconsistency_bound", gamma="1/2", eps_rate="1/5", **SMALL)
    assert result.verdict == "holds" and result.bound == pytest.approx(0.8)
    assert check("inconsistency_bound_log", gamma=0, **SMALL).verdict == "not applicable"


LEMMAS = [
    ("error_from_variance", {"n": 12, "trials": 2, "lam": "1e-3"}, "2*sigma^2*V_lam"),
    ("variance_monotone", {"n": 12, "trials": 2}, "V_lam/2"),
    ("operator_gap", {"n": 2000, "tau": 2}, "1e-9"),
    ("sampling_gap", {"n": 50, "tau": 2}, "1e-9"),
    ("operator_deviation", {"n": 200, "tau": 2, "kernel": NeuralTangent(2), "lam": 3}, "1e-3"),
]


@pytest.mark.parametrize(("name", "options", "false"), LEMMAS, ids=[case[0] for case in LEMMAS])
def test_each_lemma_holds_and_a_false_version_is_violated(name, options, false):
    assert name in checkable()
    assert check(name, **options).verdict == "holds"
    wrong = builtin().replace(name, false, requires=[], defaults={})
    assert check(name, catalogue=wrong, **options).verdict == "violated"


def test_the_explicit_lower_bound():
    result = check("variance_lower_bound", n=2000, tau=2, lam="0.4", trials=20)
    assert (result.verdict, result.vacuous) == ("holds", True)
    assert check("variance_lower_bound", n=100).verdict == "not applicable"
    # The Brownian V(0) at γ = 0 is about 2/3.
    for bound, verdict in ("0.6", "holds"), ("0.7", "violated"):
        mine = builtin().replace("variance_lower_bound", bound)
        assert check("variance_lower_bound", catalogue=mine, n=50, gamma=0).verdict == verdict
    # V(λ) is only below V(0), so it can refute nothing.
    mine = builtin().replace("variance_lower_bound", "lam")
    result = check("variance_lower_bound", catalogue=mine, n=1100, lam="0.4", trials=8)
    assert result.verdict == "inconclusive"


def test_the_sharper_lower_bound_rests_on_one_lemma_and_suits_a_sphere():
    options = {"n": 8000, "lam": "1/20", "tau": 2, "trials": 26, "kernel": NeuralTangent(2)}
    result = check("variance_lower_bound_sharp", **options, gamma=0, alpha_embed=1)
    assert result.verdict == "holds" and "27.1% quantile" in result.gravest.observed.method  # 2/e²
    # Only a₀ = 1/2 and the three a₁ = 1/3 are above 2λ.
    terms = [(mu - 0.05) * (mu - 0.1) / (mu + 0.05) ** 3 for mu in (1 / 2, 1 / 3, 1 / 3, 1 / 3)]
    assert float(result.bound) == pytest.approx(2 * 0.05 / (3 * 8000) * sum(terms))


def test_few_trials_or_failed_conditions_give_no_verdict():
    assert check("operator_deviation", n=100, trials=5).verdict == "inconclusive"
    assert check("operator_gap", n=100).verdict == "not applicable"


@pytest.mark.parametrize(
    "options", [{"beta": "1.5", "zeta": 2}, {"beta": 3, "zeta": -1}, {"kernel": Brownian()}]
)
def test_lemma_3_6(options):
    assert check("variance_sum_rate", **options).verdict == "holds"
    steeper = "lam^(-gamma - 1/beta - 1/10)*log(1/lam)^(-zeta)"
    for asymptotic, verdict in (True, "inconclusive"), (False, "violated"):
        mine = builtin().replace("variance_sum_rate", steeper, asymptotic=asymptotic)
        assert check("variance_sum_rate", catalogue=mine, **options).verdict == verdict


def test_one_seed_gives_one_result_whatever_the_workers():
    options = {"kernel": PeriodicSobolev(2, d=2), "n": 10, "gamma": 0, "trials": 4}
    steps = []
    alone = check("variance_monotone", progress=lambda *step: steps.append(step), **options)
    assert steps[-1] == (4, 4)
    assert check("variance_monotone", jobs=2, **options).as_dict() == alone.as_dict()
    assert check("variance_monotone", seed=1, **options).observed != alone.observed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": Gaussian()}, "not known in closed form"),
        ({"kernel": Brownian(), "beta": 3}, "has beta = 2, not 3"),
        ({"beta": [2, 4]}, "one value at a time"),
        ({"n": 64}, "two or more values of n"),
        ({"trials": 2}, "at least 8 trials"),
        ({"gamma": 1}, "below 1"),
        ({"design": "grid"}, "uniform random points"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        check("inconsistency_exponent", **options)
