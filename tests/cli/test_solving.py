import csv
import io
import math
from importlib import import_module

import pytest

RATE = '"l2_rate <= 1e-3" --for n --nu 2 --d 5 --unit'
RATES = "compare l2_rate_sort l2_rate --nu 2 --n 1e30 --unit"


def test_solve_as_json(run):
    found = run(f"solve {RATE} --format json").json
    assert found["value"] == "31379245590245963736564731809"
    assert [(c["label"], c["status"]) for c in found["conditions"]] == [("(7)", "holds")]
    assert found["sharper"][0]["value"] == "3276800000"


@pytest.mark.parametrize("form", ["table", "csv", "markdown", "latex"])
def test_every_format_has_every_digit(run, form):
    assert "31379245590245963736564731809" in run(f"solve {RATE} --format {form}").out
    best = run(f"optimize l2_rate --over nu --d 2 --n 1e12 --unit --format {form}")
    assert "48" in best.out
    assert "held fixed" in best.out


@pytest.mark.parametrize(
    ("line", "status", "value"),
    [
        ("optimize l2_rate --over nu --d 2 --n 1e12 --unit", 0, "48"),
        ("optimize l2_rate --over nu --d 2 --n 1e12 --unit --kernel matern52", 0, "4"),
        ("optimize omega --maximize", 0, "5"),
        ("optimize l2_rate --over nu --d 5 --n 1e6 --unit", 1, None),
        ('solve "l2_rate <= 1e-37" --for nu --d 2 --n 1e12 --unit --greatest', 0, "50"),
        ('solve "l2_rate <= 1e-38" --for nu --d 2 --n 1e12 --unit', 1, None),
        ('solve "fill_design <= 0.1" --confidence 0.99 --d 2 --unit', 0, "5928"),
        ('solve "sin(n) > 1 - 1e-30" --time-limit 0.2', 3, None),
    ],
)
def test_exit_statuses(run, line, status, value):
    outcome = run(f"{line} --format json")
    assert (outcome.status, outcome.json["value"]) == (status, value)
    assert isinstance(outcome.json["conditions"], list)


def test_a_formula_file_is_followed(run, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('format = 1\n[mine]\nexpr = "d/n^2"\nrequires = ["n >= 10*d"]\n')
    outcome = run('solve "mine <= 0.01" --d 4 --formulas', path)
    assert outcome.out.startswith("n = 40\n")
    assert "binds    n >= 10*d" in outcome.out


def test_compare(run, tmp_path):
    records = list(csv.DictReader(io.StringIO(run(f"{RATES} --d 4..8 --format csv").out)))
    assert [record["winner"] for record in records] == ["l2_rate_sort"] * 2 + ["l2_rate"] * 3
    assert (records[-1]["l2_rate_sort"], records[-1]["l2_rate_sort status"]) == ("", "invalid")
    assert run(f"{RATES} --d 1..7 --format json").json["crossovers"][1]["at"] == "6"
    assert run(f"{RATES} --d 30").status == 1
    assert "only l2_rate" in run(f"{RATES} --d 1..9 --plot", tmp_path / "rates.svg").out
    assert "<svg" in (tmp_path / "rates.svg").read_text()


def test_refusals(refused):
    assert "did you mean 'n'" in refused('solve "l2_rate <= 1" --for N')
    assert "unknown parameter" in refused('solve "n > 1" --set digits=3')
    assert "two or more" in refused("compare l2_rate")
    assert "--target" in refused(f"{RATES} --d 2 --target 1 --plot rates.png")


def test_a_spectrum_stands_in_for_the_power_law(run):
    # The sum of 1/(1 + lam*i^2) is (z*coth(z) - 1)/2, with z = pi/sqrt(lam).
    def dimension(lam):
        z = math.pi / math.sqrt(lam)
        return (z / math.tanh(z) - 1) / 2

    flags = '--spectrum "i^(-2)" --digits 4 --format json'
    lam = float(run(f'solve "effective_dimension <= 1" --for lam {flags}').json["value"])
    assert dimension(lam) <= 1 < dimension(lam - 0.001)
    best = run(f'optimize "effective_dimension(lam = 1/m) + 9/m" --m 1..9 --over m {flags}')
    assert int(best.json["value"]) == min(range(1, 10), key=lambda m: dimension(1 / m) + 9 / m)
    rows = run(f"compare effective_dimension 1/lam --lam 1 {flags}").json["rows"]
    assert rows[0]["winner"] == ("1/lam" if dimension(1) > 1 else "effective_dimension")


@pytest.mark.parametrize(
    "line", ['solve "effective_dimension <= 1"', "optimize effective_dimension"]
)
def test_a_listed_spectrum_cannot_follow_a_real_unknown(refused, tmp_path, line):
    (tmp_path / "mu.txt").write_text("1\n0.25\n")
    flag = "--for" if line.startswith("solve") else "--over"
    assert "only at single values" in refused(f"{line} {flag} lam --spectrum", tmp_path / "mu.txt")


@pytest.mark.parametrize(
    "command", ["simplify", "prove", "asymptotic", "solve", "optimize", "compare"]
)
def test_the_shell_completes_the_name_of_a_formula(command):
    argument = import_module(f"boundcalc.cli.commands.{command}").command.params[0]
    assert "l2_rate_sort" in [item.value for item in argument.shell_complete(None, "l2_rate_s")]
