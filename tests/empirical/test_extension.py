"""Further points, against the power function by a plain solve."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from boundcalc.empirical.designs import design
from boundcalc.empirical.extension import extend_design
from boundcalc.empirical.greedy import further_points, power_greedy
from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.empirical.pointfiles import read_points

BOX = ([-5, 0], [10, 15])


def largest_power(X, scales, box, ridge=0):
    def gram(A, B):
        r = 5**0.5 * cdist(A / scales, B / scales)
        return (1 + r + r * r / 3) * np.exp(-r)

    cross = gram(X, design("vertex-grid", 10_000, 2, box=box))
    matrix = gram(X, X) + ridge * np.eye(len(X))
    return np.sqrt(1 - (cross * np.linalg.solve(matrix, cross)).sum(axis=0).min())


@pytest.mark.parametrize(
    ("name", "split", "n"), [("matern32", 7, 30), ("gaussian", 3, 16), ("gaussian", 12, 16)]
)
def test_going_on_from_a_greedy_start_is_the_same_choice(name, split, n):
    kernel, candidates = make_kernel(name), design("uniform", 100, 1)
    chosen = candidates[power_greedy(kernel, candidates, n)]
    assert (further_points(kernel, chosen[:split], candidates, n - split) == chosen[split:]).all()


def test_the_error_is_reached_with_few_points_to_spare():
    kernel, X = (
        make_kernel("matern52", length_scale=[8, 20], box=BOX),
        design("uniform", 10, 2, box=BOX),
    )
    found = extend_design(X, kernel, until=0.02)
    assert (
        found.reached and (found.points[:10] == X).all() and found.added == len(found.points) - 10
    )
    assert largest_power(found.points, [8, 20], BOX) <= found.power.upper <= 0.02
    assert largest_power(found.points[: len(found.points) * 3 // 4], [8, 20], BOX) > 0.02
    assert extend_design(found.points, kernel, until=0.03).added == 0


def test_farthest_fills_the_hole():
    assert extend_design([0, 0.2, 1], n=1, name="farthest").new_points == pytest.approx(
        0.6, abs=1e-3
    )


def test_the_command_stops_at_its_limit(run, refused, tmp_path):
    file = tmp_path / "runs.csv"
    file.write_text("note,a,b,cost\nfirst,1,2,7\nsecond,3,9,8\n")
    line = f"design power-greedy --extend {file} --columns a,b --box 0:10 --kernel matern52"
    outcome = run(f"{line} --length-scale 9 --until 1e-6 --n 5 --new-only --format json")
    record = json.loads(outcome.out)
    assert (outcome.status, record["reached"], len(record["points"])) == (3, False, 5)
    assert "limit of 5 more points" in outcome.err
    assert run(f"{line} --n 2").out.splitlines()[1:3] == ["1.0,2.0", "3.0,9.0"]
    assert "another file" in refused(f"{line} --n 2 -o {file}")


def test_noisy_runs_get_below_the_noise_of_one():
    kernel, X = make_kernel("matern52", length_scale=[8, 20], box=BOX), [[0, 5], [0, 5]]
    found = extend_design(X, kernel, until=0.08, ridge=0.01)
    assert largest_power(found.points, [8, 20], BOX, 0.01) <= found.power.upper <= 0.08
    assert largest_power(found.points[: len(found.points) * 2 // 3], [8, 20], BOX, 0.01) > 0.08
    assert "posterior sd" in found.sentence


@pytest.mark.parametrize("ending", ["csv", "txt"])
@pytest.mark.parametrize(
    ("names", "is_kept"),
    [
        ("temp,pressure", True),
        ('"T (K, dry)",Flow rate', True),
        ("f,T", False),
        ("y,x", False),
        ("rank,b", False),
        ("=A1,b", False),
    ],
)
def test_new_points_keep_the_names_that_read_back(run, tmp_path, names, is_kept, ending):
    file, new = tmp_path / "runs.csv", tmp_path / f"new.{ending}"
    file.write_text(f"{names},note\n0.1,0.7,first\n0.3,0.9,second\n")
    line = f"design farthest --extend {file} --columns 1,2 --n 2"
    assert run(line).out.splitlines()[0] == (names if is_kept else "x1,x2")
    run(f"{line} -o {new}")
    assert read_points(new)[:2].tolist() == [[0.1, 0.7], [0.3, 0.9]]
