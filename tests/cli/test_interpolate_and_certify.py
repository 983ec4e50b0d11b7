import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    midpoints = [(i + 0.5) / 64 for i in range(64)]
    Path("points.csv").write_text("x\n" + "".join(f"{x}\n" for x in midpoints))
    Path("sine.csv").write_text("".join(f"{x},{math.sin(x)}\n" for x in midpoints))
    Path("pair.csv").write_text("x;value\n0;1\n1;-1\n")
    Path("plane.csv").write_text("x1,x2,y\n0.1,0.8,1\n0.5,0.4,2\n\n0.8,0.1,3\n")


def test_values_power_and_norm_in_closed_form(run):
    found = run(
        "interpolate pair.csv --kernel matern12 --point 0.25 --point 0.5 --format json"
    ).json
    assert float(found["values"][0]) == pytest.approx(math.sinh(0.25) / math.sinh(0.5))
    assert float(found["power"][1]) == pytest.approx(math.tanh(0.5) ** 0.5)
    assert float(found["norm"]) == pytest.approx((2 / (1 - math.exp(-1))) ** 0.5)


def test_a_file_of_queries_as_csv(run):
    lines = run("interpolate pair.csv --kernel 'exp(-r)' --at points.csv --no-power --format csv")
    header, first, *rest = lines.out.split()
    assert (header, len(rest)) == ("x1,value,value_error", 63)
    assert float(first.split(",")[1]) == pytest.approx(math.sinh(0.5 - 1 / 128) / math.sinh(0.5))


def test_a_fit_that_magnifies_its_data_says_so(run):
    outcome = run("interpolate sine.csv --kernel gaussian --point 0")
    assert "5.626928e-73" in outcome.out
    assert "16th digits" in outcome.err


def test_every_printed_digit_is_right_where_float64_loses_some(run):
    """The exponential kernel is Markov, so two neighbours give the truth at any length scale."""
    X, y = np.linspace(0, 1, 2001), np.random.default_rng(0).normal(size=2001)
    np.savetxt("noise.csv", np.column_stack([X, y]), delimiter=",")
    line = "interpolate noise.csv --kernel matern12 --length-scale 1e5 --point 0.0001"
    gap, left = 5e-9, 1e-9
    truths = (0.8 * y[0] + 0.2 * y[1], math.sqrt(2 * left * (gap - left) / gap))
    out, found = run(line).out, run(line + " --format json").json
    assert "digits that rounding may have changed are left out" in out
    row = next(line for line in out.splitlines() if line.startswith("0.0001"))
    for shown, truth in zip(row.split()[1:], truths, strict=True):
        assert abs(float(shown) - truth) < 10.0 ** Decimal(shown).as_tuple().exponent
    assert abs(float(found["values"][0]) - truths[0]) < float(found["value_errors"][0]) < 1e-3
    assert abs(float(found["power"][0]) - truths[1]) < float(found["power_errors"][0]) < 1e-7


def test_ridge_regression_takes_repeated_points(run, refused):
    Path("twice.csv").write_text("0.5,1\n0.5,3\n")
    line = "interpolate twice.csv --kernel gaussian --point 0.5 --format json"
    assert float(run(line + " --ridge 2").json["values"][0]) == pytest.approx(1)
    assert "repeats" in refused(line)


def test_with_noise_the_power_is_a_posterior_deviation_and_the_norm_no_bound(run):
    """f = K(·, 1/2) has norm 1, and the docs' bound with the noise in it is the one that holds."""
    x, z, ridge = np.linspace(0, 1, 40), np.loadtxt("points.csv", skiprows=1), 1e-4
    noise = np.random.default_rng(0).normal(0, 0.1, 40)
    np.savetxt("noisy.csv", np.column_stack([x, np.exp(-abs(x - 0.5)) + noise]))
    line = f"interpolate noisy.csv --kernel matern12 --ridge {ridge} --at points.csv --format "
    found = run(line + "json").json
    power = np.array(found["power"], float)
    error = abs(np.array(found["values"], float) - np.exp(-abs(z - 0.5)))
    K, k = np.exp(-abs(x[:, None] - x)), np.exp(-abs(x[:, None] - z))
    assert power**2 == pytest.approx(1 - (k * np.linalg.solve(K + ridge * np.eye(40), k)).sum(0))
    assert float(found["norm"]) > 1 and (error > power).any()
    assert (error <= power * math.sqrt(1 + noise @ noise / ridge)).all()
    assert run(line + "csv").out.startswith("x1,value,posterior_sd,")
    for form in ("table", "json", "markdown", "latex"):
        out = " ".join(run(line + form).out.split())
        assert "no error bound for noisy data" in out and "only a lower bound" in out


def test_the_sorted_lower_end_is_not_one_for_invariant_functions(run):
    """For invariant f of norm 1, the error functional's norm is taken in the averaged kernel."""
    X = np.array([[0.1, 0.1], [0.9, 0.1], [0.5, 0.2], [0.5, 0.5], [0.9, 0.5], [0.9, 0.9]])
    Z = np.array([(i, j) for i in range(201) for j in range(i + 1)]) / 200

    def plain(A, B):
        r = math.sqrt(5) * np.linalg.norm(A - B, axis=-1)
        return (1 + r + r**2 / 3) * np.exp(-r)

    def averaged(A, B):
        return (plain(A, B) + plain(A, B[..., ::-1])) / 2

    w = np.linalg.solve(plain(X[:, None], X), plain(X[:, None], Z))
    cross = averaged(X[:, None], X) @ w - 2 * averaged(X[:, None], Z)
    worst = math.sqrt((averaged(Z, Z) + (w * cross).sum(0)).max())
    np.savetxt("six.csv", X)
    found = run("certify six.csv --kernel matern52 --sorted --format json").json
    assert worst == pytest.approx(0.1151, abs=1e-4) and worst < float(found["lower"])
    assert any("may be below the largest found" in note for note in found["notes"])


@pytest.mark.parametrize("line", ["fill-distance", "certify --kernel matern32"])
def test_the_header_flags(run, refused, line):
    Path("frame.csv").write_text("0,1\n0.25,0.53\n0.12,0.9\n")
    line += " frame.csv --format json "
    assert "--header or --no-header" in refused(line)
    assert [run(line + flag).json["n"] for flag in ("--header", "--no-header")] == ["2", "3"]


def test_among_several_files_the_header_flags_settle_doubts_only(run):
    Path("at.csv").write_text("0\n0.5\n")
    line = "--kernel matern12 --at at.csv --format json"
    found = run(f"interpolate sine.csv {line} --header").json
    assert (found["n"], found["points"]) == ("64", [["0.5"]])
    assert run(f"interpolate pair.csv {line} --no-header").json["points"] == [["0.0"], ["0.5"]]


def test_a_wide_bracket_is_undecided(run):
    line = "certify points.csv --kernel matern52 --format json"
    narrow, wide = run(line), run(line + " --budget 1e-9")
    assert (narrow.status, narrow.json["converged"]) == (0, True)
    assert (wide.status, wide.json["converged"]) == (3, False)
    assert float(wide.json["upper"]) > 2 * float(narrow.json["upper"])


def test_an_invariant_kernel(run):
    line = "interpolate plane.csv --kernel matern52 --group flips --averaged --format json"
    assert float(run(line, "--point", "0.9,0.2").json["values"][0]) == pytest.approx(1)


def test_certify(run):
    found = run("certify points.csv --kernel matern32 --nu 2 --format json").json
    assert (found["paper"]["exact"], found["paper"]["vacuous"]) == ("6", True)
    assert float(found["lower"]) <= 0.002953045673315 <= float(found["upper"]) < 0.006


def test_a_bound_outside_its_conditions_is_not_shown(run):
    Path("few.csv").write_text("0.2,0.9\n0.5,0.4\n")
    out = run("certify few.csv --kernel matern52 --sorted").out
    assert "paper's bound   does not apply" in out
    assert "(9)" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("interpolate pair.csv --point 0.5", "name a kernel"),
        ("interpolate pair.csv --kernel gaussian", "where to evaluate"),
        ("interpolate pair.csv --kernel gaussian --point 0.1,0.2", "takes 1 number"),
        ("interpolate pair.csv --kernel gaussian --point 0.5 --ridge -1", "ridge must be"),
        ("interpolate plane.csv --kernel gaussian --at points.csv", "have 1 coordinates"),
        ("interpolate plane.csv --kernel gaussian --sorted --point 0,0", "row 5"),
        ("interpolate plane.csv --kernel gaussian --sorted --averaged", "cannot be combined"),
        ("certify points.csv --kernel wendland --smoothness 1e-999999999", "of moderate size"),
        ("certify points.csv --length-scale 2", "need --kernel"),
        ("certify points.csv --kernel matern32 --nu 3", "largest nu is 2"),
        ("certify points.csv --kernel matern32 --budget 0", "budget must be positive"),
        ("certify missing.csv --kernel matern32", "cannot read"),
    ],
)
def test_bad_input(refused, line, message):
    assert message in refused(line)


@pytest.mark.parametrize("header", ["b,a", "# b,a", "# b a"])
def test_the_columns_of_queries_are_matched_by_name(run, refused, tmp_path, header):
    (data := tmp_path / "data.csv").write_text("a,b,value\n0.1,0.9,1\n0.5,0.4,2\n")
    (at := tmp_path / "at.csv").write_text(f"{header}\n0.4,0.5\n")
    found = run(f"interpolate {data} --at {at} --kernel matern32 --format json").json
    assert [float(value) for value in found["values"]] == pytest.approx([2])
    at.write_text("b,c\n0.4,0.5\n")
    assert "'b, c'" in refused(f"interpolate {data} --at {at} --kernel matern32")


def test_spaced_names_are_matched_too(run, tmp_path):
    (data := tmp_path / "data.txt").write_text("heat load cost\n0.1 0.9 1\n0.5 0.4 2\n")
    (at := tmp_path / "at.txt").write_text("load heat\n0.4 0.5\n")
    found = run(f"interpolate {data} --at {at} --kernel matern32 --format json").json
    assert float(found["values"][0]) == pytest.approx(2)
