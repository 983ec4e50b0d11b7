import itertools

import numpy as np
import pytest

from boundcalc.empirical.certification.cells import max_power
from boundcalc.empirical.certification.certificate import certify
from boundcalc.empirical.certification.hull import Hull
from boundcalc.empirical.interpolation.interpolant import power_function
from boundcalc.empirical.kernels.classical import Gaussian, Wendland
from boundcalc.empirical.kernels.expression import expression_kernel
from boundcalc.empirical.kernels.invariant import Averaged, Canonicalised, Sorted
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError

MIDPOINTS = (np.arange(64) + 0.5) / 64


def points(n, d):
    return np.random.default_rng(n).random((n, d))


def grid(side, d):
    return np.array(list(itertools.product(np.linspace(0, 1, side), repeat=d)))


def interpolation_error(kernel, widths):
    return Hull(kernel, len(widths)).error(np.array(widths))[0]


def with_hole(X):
    return np.vstack([X[np.linalg.norm(X - 0.43, axis=1) > 0.3], grid(2, X.shape[1])])


@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        (Matern(0.5), points(20, 1)),
        (Matern(1.5, 0.3), with_hole(points(300, 2))),
        (Matern(2.5), grid(5, 2)),
        (Matern(2.5, 0.5), points(200, 3)),
        (Matern(1.5), points(30, 2) / 100),
        (Sorted(Matern(2.5)), points(100, 2)),
        (Sorted(Matern(1.5)), points(40, 3)),
        (Matern(1e4, 0.3), points(12, 2)),
        (Wendland(1, 0.5), points(60, 2)),
        (Gaussian(0.5), grid(4, 2)),
        (expression_kernel("exp(x*y)"), np.array([[0.0], [0.4], [1.0]])),
        (expression_kernel("(1 + r)*exp(-r)"), grid(6, 1)),
    ],
    ids=lambda case: str(getattr(case, "shape", case)),
)
def test_the_bracket_holds_a_dense_sample_and_is_within_a_factor_two(kernel, X):
    bracket = max_power(kernel, X, budget=10)
    d = X.shape[1]
    sample = power_function(kernel, X, grid({1: 1001, 2: 70, 3: 20}[d], d))
    assert 0.9 * sample.max() <= bracket.lower <= bracket.upper <= 2 * bracket.lower
    assert sample.max() <= bracket.upper
    assert bracket.lower <= power_function(kernel, X, [bracket.point])[0] * (1 + 1e-8)


@pytest.mark.parametrize(
    "kernel",
    [
        Matern(0.5),
        Matern(1.5, 0.2),
        Gaussian(),
        Wendland(1, 0.1),
        expression_kernel("exp(x1*y1 + x2*y2)"),
    ],
    ids=str,
)
def test_the_error_on_a_box_bounds_the_power_function_of_its_vertices(kernel):
    """The span of the vertices' functions holds their hull, so it is at least as near."""
    widths = (0.25, 0.125)
    largest = power_function(kernel, grid(2, 2) * widths, grid(21, 2) * widths).max()
    assert largest <= interpolation_error(kernel, widths) < 10 * largest


@pytest.mark.parametrize(
    ("kernel", "curvature"),
    [(Matern(2.5, 100), 5), (Gaussian(100), 3**0.5), (Wendland(2, 100), 1680**0.5)],
    ids=str,
)
def test_the_error_on_a_tiny_box_is_of_second_order(kernel, curvature):
    """It tends to w²/8 times ‖K″(·, x)‖, which is √φ⁗(0)."""
    expected = (2**-7 / 100) ** 2 / 8 * curvature
    assert interpolation_error(kernel, (2**-7,)) == pytest.approx(expected, rel=0.02)


def test_a_power_function_below_float64():
    bracket = max_power(Matern(2.5, 100), grid(40, 1), budget=10)
    assert bracket.upper < min(1e-8, 2 * bracket.lower)
    bracket = max_power(Gaussian(), MIDPOINTS[::2], budget=10)
    assert bracket.lower <= power_function(Gaussian(), MIDPOINTS[::2], [1])[0] <= bracket.upper
    assert bracket.upper < min(1e-30, 2 * bracket.lower)


def test_past_its_budget_the_bracket_is_wider_and_still_valid():
    X = grid(6, 3)
    bracket = max_power(Matern(2.5), X, budget=1e-3)
    assert bracket.ratio > 2
    assert bracket.lower <= 1.01 * power_function(Matern(2.5), X, points(5000, 3)).max()
    assert power_function(Matern(2.5), X, points(5000, 3)).max() <= bracket.upper <= 1 + 1e-15


def test_the_ladder():
    ladder = certify(MIDPOINTS, Matern(1.5), nu=2)
    assert ladder.paper.exact == 6
    assert float(ladder.sharp.upper) == pytest.approx(3**0.5 / 128)
    assert ladder.lower == pytest.approx(0.00295304567331, rel=1e-10)
    assert ladder.lower < ladder.upper < ladder.sharp.lower


def test_refusals():
    with pytest.raises(InputError, match="only plain, sorted and averaged"):
        certify(points(5, 2), Canonicalised(Gaussian(), "cyclic"))
    with pytest.raises(InputError, match="groups of up to 720"):
        certify(points(5, 7), Averaged(Gaussian()))
    with pytest.raises(InputError, match="its largest nu is 2"):
        certify(MIDPOINTS, Matern(1.5), nu=3)
    with pytest.raises(InputError, match="one orbit"):
        certify([[0.1, 0.2], [0.2, 0.1]], Matern(1.5), sorted=True)
