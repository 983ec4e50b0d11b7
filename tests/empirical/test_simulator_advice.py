"""What the commands advise someone who has a table of runs in physical units."""

import numpy as np
import pytest

from boundcalc.empirical import Interpolant, Matern, certify, design, fill_distance
from boundcalc.empirical.interpolation.validation import LeaveOneOut
from boundcalc.errors import InputError

X = design("sobol", 32, 2, seed=1)
Y = np.sin(2 * X[:, 0]) + X[:, 1]


@pytest.mark.parametrize("kind", ["noise", "noise_bound"])
@pytest.mark.parametrize("level", [0.01, 0.1])
def test_the_suggested_ridge_is_near_the_best(kind, level):
    given = {"y": Y, "norm": 4, kind: level}
    with pytest.raises(InputError, match="such as --ridge") as refusal:
        certify(X, Matern(2.5), **given)
    ridge = float(str(refusal.value).split()[-1])
    own, *others = (
        certify(X, Matern(2.5), ridge=ridge * k, **given).error for k in (1, 0.01, 0.1, 10, 100)
    )
    assert own < 1.5 * min(others)


@pytest.mark.parametrize(("scale", "is_useless"), [(1, False), (0.001, True)])
def test_a_fit_worse_than_a_constant_is_pointed_out(scale, is_useless):
    notes = LeaveOneOut.of(Interpolant(X, Y, Matern(2.5, scale)), X).notes
    assert any("predicts worse" in note for note in notes) == is_useless


def test_a_certificate_prints_its_bounds():
    found = certify(X, Matern(2.5), norm=4)
    words = repr(found).strip("<>").replace(",", "").split()
    assert float(words[1]) <= found.lower <= found.upper <= float(words[6])
    assert found.error <= float(words[-1]) < 1.01 * found.error


@pytest.mark.parametrize(("side", "is_noted"), [(2, False), (100, True)])
def test_a_fill_distance_across_units_is_pointed_out(side, is_noted):
    found = fill_distance(X * [side, 1], box=([0, 0], [side, 1]))
    assert ("widest axis" in str(found.as_table())) == is_noted
