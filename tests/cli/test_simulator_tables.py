import math
from pathlib import Path

import pytest

FIT = "interpolate runs.csv --box=300:400,0:1e6 --kernel matern12 --length-scale 100,1 --mean 70"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs.csv").write_text("run,p (Pa),T,state,out,cost\n1,5,300,ok,71,3\n2,5,400,ok,69,4\n")


@pytest.mark.parametrize("columns", ["T,p:out", "3,2,5"])
@pytest.mark.parametrize(
    "queries", ["325,5", "p (Pa),T\n5,325", "label,T,p (Pa)\nfirst,325,5", "p,T\n5,325"]
)
def test_a_fit_and_its_bound_in_closed_form(run, columns, queries):
    """On a line, Matérn 1/2 has exponential splines."""
    Path("at.csv").write_text(queries)
    found = run(f"{FIT} --columns {columns} --at at.csv --amplitude 2 --norm 3 --format json").json
    power = 2 * math.sqrt(2 * math.sinh(0.25) * math.sinh(0.75) / math.sinh(1))
    square = 2 / (1 - math.exp(-1)) / 4
    assert float(found["values"][0]) == pytest.approx(70 + math.sinh(0.25) / math.sinh(0.5))
    assert float(found["bounds"][0]) == pytest.approx(power * math.sqrt(9 - square))
    assert float(found["leave_one_out"]["error"]) == pytest.approx(1 + math.exp(-1), rel=1e-2)


def test_random_noise_adds_two_columns(run):
    options = "--columns T,p:out --point 325,5 --norm 3 --ridge 0.1 --noise 0.1 --format csv"
    header, row = run(f"{FIT} {options}").out.split()
    together, alone = map(float, row.split(",")[-2:])
    assert header.endswith(",bound,bound_alone") and together > 0 and alone > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--point 325,5", "--columns"),
        ("--columns T,p:out --point 5,325", "in the box 300:400,0:1000000"),
        ("--columns T,p:out --point 325,5 --norm 1", "contradict the norm 1"),
        ("--columns T,p:out --point 325,5 --noise 1", "needs --norm"),
        ("--columns T,p:out --point 325,5 --norm 9 --no-power", "needs the power function"),
    ],
)
def test_refusals(run, options, message):
    outcome = run(f"{FIT} {options}")
    assert outcome.status == 2 and message in outcome.err


def test_only_commands_that_read_points_take_columns(run):
    assert "--columns" not in run("eval --help").out


def test_certify_fits_the_points_unsorted_to_judge_the_symmetry(run):
    rows = [(a, b) for a in (0.1, 0.4, 0.7, 0.9) for b in (0.15, 0.45, 0.6, 0.95)]
    Path("runs.csv").write_text("x1,x2,y\n" + "".join(f"{a},{b},{a - b}\n" for a, b in rows))
    notes = run("certify runs.csv --kernel matern52 --sorted --norm 1e4 --format json").json[
        "notes"
    ]
    assert any("the data do not seem to have it" in note for note in notes)


def test_certify_doubts_thousands_among_the_values(refused):
    Path("runs.csv").write_text("x1;y\n0;1.200\n1;2.500\n")
    assert "decimals or thousands" in refused("certify runs.csv --kernel matern52 --norm 1e4")
