"""The commands design, fill-distance, check and reproduce."""

import csv
import io
import math
import os
import signal
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction

import pytest

EXAMPLE = "check pointwise_error --kernel matern32 --nu 2 --d 1 --design grid"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_written_design_and_its_fill_distance(run, tmp_path):
    assert run("design grid --n 17 --d 2 -o grid.csv").err.endswith("has 16 points\n")
    assert run("design grid --n 16 --d 2").out == (tmp_path / "grid.csv").read_text()
    found = run("fill-distance grid.csv --format json").json
    assert Fraction(found["lower"]) ** 2 < Fraction(1, 32) < Fraction(found["upper"]) ** 2
    assert (found["exact_square"], found["point"]) == ("1/32", ["0.0", "0.0"])


def test_sorting_shrinks_the_fill_distance(run, tmp_path):
    (tmp_path / "points.csv").write_text("Two points\nx;y\n0;1\n0,5;0,5\n")
    cube, simplex = (
        run(f"fill-distance points.csv --format json {flag}").json for flag in ("", "--sorted")
    )
    assert float(cube["lower"]) == pytest.approx(math.sqrt(0.5)) == float(simplex["lower"])
    assert simplex["domain"] == "simplex"


def test_a_spent_budget_is_reported(run):
    run("design sobol --n 500 --d 6 -o points.npy")
    outcome = run("fill-distance points.npy --budget 1e-6")
    assert outcome.status == 3 and "budget ran out" in outcome.out


def test_the_verdicts_and_their_exit_statuses(run, tmp_path):
    (tmp_path / "small.toml").write_text('[C_tilde]\nexpr = "1e-9*C_K"\n')
    holds = run(f"{EXAMPLE} --n 64 --unit --format json")
    assert (holds.status, holds.json["verdict"], holds.json["vacuous"]) == (0, "holds", True)
    assert [float(holds.json[key]) for key in ("bound", "observed", "slack")] == pytest.approx(
        [6, 0.002953, 2032], rel=2e-4
    )
    for line, status, verdict in [
        (f"{EXAMPLE} --n 63", 1, "not applicable"),
        (f"{EXAMPLE} --n 64 --formulas small.toml", 1, "violated"),
        ("check fill_tail --d 1 --n 200 --eps 1/2 --trials 9", 3, "inconclusive"),
    ]:
        outcome = run(line)
        assert outcome.status == status and outcome.out.splitlines()[0].endswith(verdict)


def test_a_range_gives_rows_a_rate_and_a_plot(run, tmp_path):
    outcome = run(f"{EXAMPLE} --n 32..128:*2 --plot rate.svg --format json")
    assert float(outcome.json["rate"]["fitted"]) == pytest.approx(-1.5, abs=0.05)
    assert "<svg" in (tmp_path / "rate.svg").read_text()
    rows = list(
        csv.DictReader(io.StringIO(run("check covering --d 1..3 --eps 0.1 --format csv").out))
    )
    assert [(row["d"], row["observed"]) for row in rows] == [("1", "5"), ("2", "64"), ("3", "729")]


def test_the_slopes_are_drawn_beside_ridge_regression(run, tmp_path):
    run("check inconsistency_exponent --n 8,16 --trials 8 --plot slopes.svg")
    drawn = (tmp_path / "slopes.svg").read_text()
    assert "tuned ridge regression" in drawn and "s slope" in drawn


def test_a_file_of_points_is_checked_and_its_rows_are_named(run, refused, tmp_path):
    run("design grid --n 64 --d 1 -o grid.tsv")
    line = "check pointwise_error_sort --kernel matern32 --nu 1 --points"
    assert run(line, "grid.tsv").status == 0
    (tmp_path / "orbit.csv").write_text("x,y\n0.1,0.2\n0.2,0.1\n")
    assert "row 3: the point is a permutation of the one in row 2" in refused(line, "orbit.csv")


def test_reproduce(run, refused, tmp_path):
    cube, simplex = run("reproduce table1 --d 3 --n 50 --trials 5 --format json").json["rows"]
    assert (cube["printed"], simplex["printed"]) == ("0.4768", "0.3783")
    assert run("reproduce figure1").status == 0
    assert "figure1.pdf exists" in refused("reproduce figure1")
    run("reproduce figure2 --d 2 --n 20 --trials 2 --plot tails.svg")
    run("reproduce kernels --d 2 --n 5,9 --trials 2 --plot kernels.svg")
    assert sorted(os.listdir(tmp_path)) == ["figure1.pdf", "kernels.svg", "tails.svg"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("design --n 4 --d 2", "name one design"),
        ("design grid --n 4.5 --d 2", "whole number"),
        ("design grid --n 4 --d 2 -o points.xlsx", "must end in"),
        ("fill-distance missing.csv", "cannot read"),
        (f"{EXAMPLE} --n 64 --plot rate.pdf", "needs a range"),
        (f"{EXAMPLE} --n 1e30", "at most"),
        (f"{EXAMPLE} --n 64 --jobs 0", "jobs"),
        ("check l2_error --sorted", "_sort in its name"),
        ("check l2_eror", "did you mean 'l2_error'"),
        ("reproduce figure1 --trials 3", "takes no --trials"),
        ("reproduce table1 --d 0", "dimension"),
    ],
)
def test_bad_input(refused, line, message):
    assert message in refused(line)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(tmp_path):
    screen, terminal = os.openpty()
    line = "check fill_tail --d 1 --n 1000 --eps 0.1 --trials 20000 --jobs 2"
    process = subprocess.Popen(
        [sys.executable, "-m", "boundcalc", *line.split()],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as display:
        while b"%" not in shown:
            shown += display.read(4096)
        os.killpg(process.pid, signal.SIGINT)
        with suppress(OSError):  # The terminal closes when the last worker has gone.
            while more := display.read(4096):
                shown += more
    assert (process.communicate()[0], process.returncode) == (b"", 130)
    assert b"interrupted" in shown and b"Traceback" not in shown
