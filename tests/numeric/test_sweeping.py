import math
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import boundcalc as bc
from boundcalc.numeric.context import Context
from boundcalc.numeric.sweeps.sweep import Sweeps
from boundcalc.numeric.sweeps.tables import cells
from boundcalc.numeric.value_lists import read_values
from tests import papers

WITHOUT_SERIES = [n for n, f in bc.load().items() if "mu" not in (n, *f.rests_on) and f.parameters]


def assert_agrees_with_certified(sweep):
    for index in np.ndindex(sweep.shape):
        try:
            enclosure = sweep.at(*index).enclosure
        except bc.InputError:
            enclosure = None
        assert bool(sweep.valid[index]) == (enclosure is not None), sweep.point(index)
        if enclosure is not None and enclosure.value == 0:
            assert sweep.values[index] == 0
        elif enclosure is not None:
            log10 = float(mpmath.log10(abs(enclosure.value)))
            assert sweep.log10[index] == pytest.approx(log10, rel=1e-11, abs=2e-10), sweep.point(
                index
            )
            assert sweep.sign[index] == mpmath.sign(enclosure.value)


@pytest.mark.parametrize("name", WITHOUT_SERIES)
def test_floats_keep_their_stated_accuracy_and_verdicts(name):
    generator = random.Random(name)
    for extreme in (False, True):
        points = [papers.draw(generator, extreme) for _ in range(30)]
        keys = bc.formula(name).statement.parameters
        assert_agrees_with_certified(bc.sweep(name, **{k: [p[k] for p in points] for k in keys}))


@pytest.mark.parametrize(
    "expression",
    [
        "x - 1/10",
        "(x + 1e10) - 1e10",
        "x^3 + x",
        "floor(10*x)",
        "1/x",
        "log(x)",
        "sin(1e8*x)",
        "max(x, 1/10) - x",
        "exp(1000*x) - exp(1000*x - 1)",
        "gamma(x)",
        "cases(x <= 3/10: 1, 2)",
        "zeta(x)",
        "abs(x)^x",
        "binomial(x, 2)",
        "sqrt(x - 1/10)*1e-200*1e-200",
    ],
)
def test_cancellation_zeros_and_poles(expression):
    assert_agrees_with_certified(bc.sweep(expression, x=np.arange(-12, 13) / 10))


def test_integer_arrays_do_not_overflow():
    nu, d = np.arange(1, 9, dtype=np.int8)[:, None], np.tile(np.arange(1, 60, dtype=np.uint8), 5)
    sweep = bc.sweep("C_tilde", nu=nu, d=d, C_K=1)
    for (row, column), value in np.ndenumerate(sweep.values):
        a, b = int(nu[row, 0]), int(d[column])
        assert value == pytest.approx(
            8 * math.comb(a + 2 * b, a) * (16 * a * a * b) ** a, rel=1e-12
        )
    assert sweep.certified_points == 0


@pytest.mark.parametrize(
    "expression",
    ["floor((nu - 1)/2)", "ceil(d/nu)", "floor(d/binomial(nu + 2, 2))", "binomial(d, nu)"],
)
def test_integer_arithmetic_stays_exact_in_floats(expression):
    sweep = bc.sweep(expression, nu="1..8", d="1..20")
    assert_agrees_with_certified(sweep)
    assert sweep.certified_points == 0


def test_beyond_the_float_range():
    assert bc.sweep("d!^(2/d)", d=[10**5]).values[0] == pytest.approx(1353533527.9148, abs=1e-4)
    assert bc.sweep("omega", d=[10**6]).log10[0] == pytest.approx(
        math.log10(8.44414485323) - 2383767, abs=1e-6
    )
    assert bc.sweep("1/n", n=[10**400, 2]).log10 == pytest.approx([-400, -math.log10(2)])


def test_the_edge_of_a_condition_is_decided_exactly():
    edge = 17591215533552
    sweep = bc.sweep("l2_rate", nu=2, d=5, n=np.arange(edge - 2, edge + 2), unit=True)
    assert sweep.valid.tolist() == [False, False, True, True]
    assert sweep.values.mask.tolist() == [True, True, False, False]


def test_a_kernel_follows_the_swept_parameters():
    follows = bc.Derived(("nu", "d"), lambda nu, d: Fraction(nu, d))
    assert bc.sweep("C_K", nu="1..2", d="1,4", C_K=follows).values == pytest.approx(
        np.array([[1, 0.25], [2, 0.5]])
    )


def test_long_tables_have_the_certified_digits():
    sweep = bc.sweep("l2_error", nu="1..3", d="1..700", h=1e-4, unit=True)
    for index, cell in zip(np.ndindex(sweep.shape), cells(sweep, 6), strict=True):
        assert cell.value == sweep.at(*index, digits=6).safe()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1..3", [1, 2, 3]),
        ("1,2,4", [1, 2, 4]),
        ("0..1:0.5, max(2, 3)", [0, Fraction(1, 2), 1, 3]),
        ("1e3..1e5:*10", [1000, 10000, 100000]),
    ],
)
def test_ranges(text, values):
    assert read_values(text) == values


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"d": [0, 1]}, "d must be"),
        ({"d": np.array([1, 1.5, 2])}, "d must be"),
        ({"d": np.array([1, np.nan])}, "not a finite number"),
        ({"d": []}, "no value"),
        ({"d": "5..1"}, "is empty"),
        ({"d": "1..1e30"}, "more than 1,000,000"),
        ({"d": [1, 2], "nu": [1, 2, 3]}, "do not broadcast"),
        ({"d": [1, 2], "nu": 1}, "needs a value for C_K"),
        ({"d": "1..1e4", "nu": "1..1e4"}, "at most 50,000,000"),
    ],
)
def test_bad_input(parameters, cause):
    with pytest.raises(bc.InputError, match=cause):
        bc.sweep("C_tilde", **parameters)


@pytest.mark.parametrize("text", ["a/0^(1/2)", "0^(-1)*a", "a + (-2)^pi"])
def test_an_undefined_constant_part_leaves_no_point_valid(text):
    assert not bc.sweep(text, a=[1, 2]).valid.any()


def test_a_long_table_reports_its_progress():
    heard = []
    context = Context.of({"a": "1..3000"})
    Sweeps.of(["sqrt(a)"], context, progress=lambda *told: heard.append(told)).as_records()
    assert heard == sorted(heard) and heard[-1][1] == 3000 and heard[-1][0] > 2900
