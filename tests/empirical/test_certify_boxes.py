"""Brackets in the user's units, against dense samples and a power function in mpmath."""

import itertools
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

import boundcalc as bc
from boundcalc.empirical import Averaged, Matern, Sorted, make_kernel, max_power
from boundcalc.empirical.certification.curvature import residual_curvatures
from boundcalc.empirical.domain import Box
from boundcalc.errors import InputError
from boundcalc.runtime.precision import working_precision

PROFILES = {
    "matern12": lambda r, m: m.exp(-r),
    "matern32": lambda r, m: (1 + m.sqrt(3) * r) * m.exp(-m.sqrt(3) * r),
    "matern52": lambda r, m: (1 + m.sqrt(5) * r + 5 * r**2 / 3) * m.exp(-m.sqrt(5) * r),
    "gaussian": lambda r, m: m.exp(-(r**2) / 2),
}
LOW, HIGH, SCALES = np.array([-5, 1e6, 1e-3]), np.array([10, 1e6 + 3, 2e-3]), [9.0, 7.0, 0.02]


def design(n, d, seed=0):
    """With the corners, so that the largest value is inside."""
    corners = list(itertools.product([0, 1], repeat=d))
    shares = np.vstack([corners, np.random.default_rng(seed).random((n, d))])
    return np.minimum(LOW[:d] + shares * (HIGH - LOW)[:d], HIGH[:d])


def kernel_on(d, name):
    return make_kernel(name, length_scale=SCALES[:d], amplitude=30, box=(LOW[:d], HIGH[:d]))


def gram(name, X, Y):
    r = np.linalg.norm((X[:, None] - Y) / SCALES[: X.shape[1]], axis=2)
    return 900 * PROFILES[name](r, np)


def power(name, X, Z, ridge):
    k = gram(name, X, Z)
    weights = np.linalg.solve(gram(name, X, X) + np.eye(len(X)) * ridge, k)
    return np.sqrt(np.maximum(900 - (k * weights).sum(axis=0), 0))


@mp.workdps(80)
def exact_power(name, X, z, ridge):
    def entry(x, y):
        r = mp.norm(
            [(mp.mpf(a) - b) / mp.mpf(str(s)) for a, b, s in zip(x, y, SCALES, strict=False)]
        )
        return 900 * PROFILES[name](r, mp)

    A = mp.matrix([[entry(x, y) for y in X.tolist()] for x in X.tolist()])
    k = mp.matrix([entry(x, z) for x in X.tolist()])
    ridges = mp.diag(np.broadcast_to(ridge, len(X)).tolist())
    return mp.sqrt(900 - (k.T * mp.lu_solve(A + ridges, k))[0])


@pytest.mark.parametrize("name", PROFILES)
@pytest.mark.parametrize(("d", "ridge"), [(1, 0), (2, 0), (3, 1e-3), (2, np.linspace(0, 4, 16))])
def test_the_bracket_on_a_box(name, d, ridge):
    X = design(4 if d == 1 else 12, d)
    found = max_power(kernel_on(d, name), X, ridge=ridge, budget=5)
    sampled = power(name, X, design(20_000, d, seed=1), ridge).max()
    assert found.lower <= exact_power(name, X, found.point, ridge) <= found.upper
    assert 0.9 * sampled <= found.lower and sampled <= found.upper <= 1.75 * found.lower


def test_entries_far_from_the_origin_are_within_their_allowance():
    kernel, X = kernel_on(3, "matern52"), design(10, 3)
    with working_precision(128):
        exact = np.array(kernel.ball_matrix(X).entries(), dtype=float)
    assert np.abs(kernel(X).ravel() - exact).max() <= 900 * kernel.entry_error(3) / 2
    assert kernel(X) == pytest.approx(gram("matern52", X, X), rel=1e-13)


def test_the_curvature_of_the_residual():
    """Against the Gaussian's own second derivative, whose squared norm is 3/ℓ⁴."""
    X, Z = design(25, 2), design(3000, 2, seed=1)
    found = residual_curvatures(kernel_on(2, "gaussian"), X, np.full(len(X), 1e-6), 4000)
    for axis, side in enumerate((HIGH - LOW)[:2]):
        k = gram("gaussian", X, Z) * (((X[:, None] - Z)[..., axis] / SCALES[axis]) ** 2 - 1)
        weights = np.linalg.solve(gram("gaussian", X, X) + 1e-6 * np.eye(len(X)), k)
        largest = np.sqrt(2700 - (k * weights).sum(axis=0).min()) * (side / SCALES[axis]) ** 2
        assert largest <= found[axis] <= 2 * largest


def test_a_power_function_below_float64_on_a_box():
    X = np.linspace(LOW[0], HIGH[0], 22)[:, None]
    found = max_power(kernel_on(1, "gaussian"), X, budget=5)
    assert found.lower <= exact_power("gaussian", X, found.point, 0) <= found.upper < 1e-7
    assert exact_power("gaussian", X, [-4.85], 0) <= found.upper <= 2 * found.lower


@pytest.mark.parametrize("group", ["permutations", "cyclic", "flips", None])
def test_invariant_kernels(group):
    box = (0, 1) if group == "flips" else (2, 5)
    base = make_kernel("matern52", length_scale=box[1] - box[0], amplitude=2, box=box)
    kernel = Averaged(base, group) if group else Sorted(base)
    X, Z = (np.random.default_rng(n).uniform(*box, (n, 3)) for n in (12, 3000))
    found, k = bc.certify(X, kernel, budget=5), kernel(X, Z)
    sampled = np.sqrt((kernel.diagonal(Z) - (k * np.linalg.solve(kernel(X), k)).sum(axis=0)).max())
    assert sampled <= found.upper <= 1.75 * found.lower and found.paper is None


@pytest.mark.parametrize("alpha", [1e-6, np.linspace(1e-4, 1e-2, 24)])
def test_a_model_from_scikit_learn(alpha):
    gp = pytest.importorskip("sklearn.gaussian_process")
    X = design(20, 2)
    kernel = 2.0 * gp.kernels.Matern(SCALES[:2], nu=2.5) + gp.kernels.WhiteKernel(1e-3)
    model = gp.GaussianProcessRegressor(kernel, alpha=alpha, normalize_y=True, optimizer=None)
    model.fit(X, 40 * np.sin(X[:, 0] / 3))
    found = bc.certify(model, box=(LOW[:2], HIGH[:2]))
    deviations = model.predict([found.power.point, *design(5000, 2, 1)], return_std=True)[1]
    assert deviations[0] == pytest.approx(found.lower, rel=1e-8)
    assert deviations.max() <= found.upper <= 1.25 * found.lower


@pytest.mark.parametrize(
    ("ridge", "noise"), [(0, {}), (0.1, {"noise_bound": 0.2}), (0.1, {"noise": 0.2})]
)
def test_the_error_in_the_data_s_units(ridge, noise):
    """f is 7 plus a kernel function of norm 2, centred in the largest gap."""
    X, Z, kernel = design(12, 2), design(5000, 2, 1), kernel_on(2, "matern52")
    centre = np.array([max_power(kernel, X).point])
    y, truth = (7 + gram("matern52", P, centre)[:, 0] / 15 for P in (X, Z))
    y += np.random.default_rng(0).uniform(-0.2, 0.2, len(X)) * bool(noise)
    weights = np.linalg.solve(gram("matern52", X, X) + ridge * np.eye(len(X)), y - 7)
    error = np.abs(7 + gram("matern52", Z, X) @ weights - truth).max()
    found = bc.certify(X, kernel, y=y, mean=7, norm=2, ridge=ridge, **noise)
    assert (
        error
        <= found.error
        <= (10 if noise else 1.1) * found.upper * (1 if noise else error / found.lower)
    )
    with pytest.raises(InputError, match="contradict"):
        bc.certify(X, kernel, y=100 * y, norm=2, ridge=ridge, **noise)


def test_the_trivial_bound_is_marked_and_never_exceeded():
    X = np.random.default_rng(0).random((100, 9))
    found = bc.certify(X, make_kernel("matern52", amplitude=3, length_scale=0.5))
    assert found.upper == 3 and found.as_dict()["vacuous"] and "vacuous" in str(found.as_table())


def test_a_target_ends_the_search():
    kernel, X = kernel_on(2, "matern52"), design(12, 2)
    largest = power("matern52", X, design(20_000, 2, 1), 0).max()
    assert largest <= max_power(kernel, X, target=1.02 * largest).upper <= 1.02 * largest
    assert max_power(kernel, X, target=0.9 * largest).lower > 0.9 * largest


def test_the_offered_box_can_be_pasted():
    X = design(3, 3)
    with pytest.raises(InputError, match="outside the unit cube") as caught:
        bc.certify(X, Matern(2.5))
    assert Box.of(str(caught.value).split("--box=")[1]) == Box.of((LOW, HIGH))


def test_the_constants_of_a_scaled_kernel():
    scaled = make_kernel("matern52", length_scale="0.3", amplitude=2)
    assert scaled.derivative_bound(2, 3) == 4 * Fraction(500, 27)
    with pytest.raises(InputError, match="for the unit cube and one length scale"):
        kernel_on(2, "matern52").constant(2, 2)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"box": "0:1,2"}, "LO:HI"),
        ({"box": ([0, 3], [1, 2])}, "side 2"),
        ({"box": ([0] * 3, [1] * 3)}, "3 sides"),
        ({"box": ([0, 0], [1, 2]), "sorted": True}, "same range"),
        ({"ridge": -1}, "ridge must be"),
        ({"ridge": [1, 2, 3]}, "one for each point"),
        ({"norm": 1, "noise": 0.1}, "needs a ridge"),
        ({"norm": 1, "y": [1]}, "one value for each of the 2 points"),
        ({"y": [1, 2]}, "norm"),
    ],
)
def test_refusals(options, complaint):
    with pytest.raises(InputError, match=complaint):
        bc.certify([[0.1, 0.2], [0.5, 0.9]], Matern(2.5), **options)


def test_a_large_design_has_the_spectral_bound_as_its_lower_end():
    """For the exponential kernel on a line, P² = tanh(gap/2) in the middle of a gap."""
    found = max_power(Matern(0.5), np.linspace(0, 1, 6501))
    largest = np.tanh(0.5 / 6500) ** 0.5
    assert found.is_spectral and largest / 3 < found.lower <= largest <= found.upper < 3 * largest
