import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from boundcalc.cli.main import cli

COMMANDS = cli.list_commands(None)


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], text=True, stderr=subprocess.PIPE, **options
    )


@pytest.mark.parametrize("more", ["", "--n 1e30 --unit", "--h 0.0001 --unit"])
def test_the_main_job_fits_the_terminal(run, more):
    outcome = run(f"eval --nu 2 --d 5 {more}")
    lines = outcome.out.splitlines()
    assert outcome.status == 0 and max(map(len, lines)) <= 80 and len(lines) <= (36 if more else 24)
    assert any(
        "omega" in line and "8*pi^2/15" in line and "5.26378901391432" in line for line in lines
    )
    assert ("l2_" in outcome.out) == bool(more)


def test_json_has_nearest_and_outward_digits(run):
    (result,) = run("eval h_max --nu 2 --d 5 --digits 3 --format json").json["results"]
    assert (result["value"], result["lower"], result["upper"]) == ("0.00483", "0.00482", "0.00483")


@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
def test_people_see_the_safe_end(run, form):
    printed = run(f"eval h_max --nu 2 --d 5 --digits 3 --format {form}").out
    assert ("0.00482" in printed or "4.82" in printed) and "483" not in printed


def test_a_bound_that_does_not_apply(run):
    outcome = run("eval l2_rate --nu 2 --d 5 --n 1e6 --unit --format json")
    (result,) = outcome.json["results"]
    assert (outcome.status, result["status"], result["value"]) == (1, "invalid", None)
    assert [(c["label"], c["status"]) for c in result["conditions"]] == [("(7)", "fails")]


def test_a_long_number_stays_in_one_piece(run):
    assert max(map(len, run("eval pi --digits 500").out.split())) >= 501


def test_flags_and_set_agree(run):
    lines = ["--C-K 3", "--C_K 3", "--c-k 3", "--set C_K=3", "--set 'C_K = nu + 1'"]
    found = {
        run(f"eval C_tilde --nu 2 --d 5 --format json {line}").json["results"][0]["exact"]
        for line in lines
    }
    assert found == {str(3 * 54067200)}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval", "name a formula"),
        ("evl", "did you mean 'eval'"),
        ("eval --nuu 2", "--nu"),
        ("eval --nu 2 --d 0", "d must be"),
        ("eval --nu 2 --d 1..3", "boundcalc sweep"),
        ("eval --nu 2 --nu 3", "two values"),
        ("eval P --set digits=3", "unknown parameter"),
        ("eval P --set nu", "NAME=VALUE"),
        ("eval omega 1/0 --d 2", "divides by zero"),
        ("eval C_K/0", "undefined"),
        ("eval P --formulas nowhere.toml", "cannot read nowhere.toml"),
        ("show l2_rat", "did you mean 'l2_rate'"),
        ("sweep omega --d 1..3 --plot out.txt", ".pdf, .png or .svg"),
    ],
)
def test_bad_input(refused, line, cause):
    assert cause in refused(line)


def test_an_expression_may_start_with_a_minus_sign(run):
    assert run("eval -2^2 --format json").json["results"][0]["value"] == "-4"


def test_list_and_show(run):
    assert [f["name"] for f in run("list weyl --format json").json["formulas"]][:1] == [
        "eigenvalue_weyl"
    ]
    record = run("show l2_error --format json").json
    assert record["requires"] == ["(7) h <= h_max"] and record["errata"] and record["sharper"]
    assert "C_tilde" in record["rests_on"] and "l2_rate" in record["used_by"]


def test_the_formula_reference_is_current(run):
    """Write it with `boundcalc list --reference > docs/formulas.md`."""
    page = Path(__file__).parents[2] / "docs" / "formulas.md"
    assert run("list --reference").out == page.read_text("utf-8")


def test_users_text_stays_text(run, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('[mine]\nexpr = "1"\ntitle = "=SUM(A1) [red]x[/red] \\u001b[2J 100% | a"')
    rows = list(csv.reader(io.StringIO(run("list mine --format csv --formulas", path).out)))
    assert next(row for row in rows if row[0] == "mine")[2].startswith("'=SUM")
    shown = run("show mine --formulas", path).out
    assert "[red]x[/red]" in shown and "\x1b" not in shown
    assert r"100\%" in run("list mine --format latex --formulas", path).out
    assert r"\| a" in run("list mine --format markdown --formulas", path).out


def test_sweep_outputs(run, tmp_path):
    line = "sweep l2_rate --nu 2 --d 1,2 --n 191..192 --unit"
    assert run(f"{line} --format csv").out.split() == [
        "d,n,l2_rate",
        "1,191,",
        "1,192,12",
        "2,191,",
        "2,192,",
    ]
    assert [row["status"] for row in run(f"{line} --format json").json["rows"]][:2] == [
        "invalid",
        "valid",
    ]
    assert run(f"{line} --plot", tmp_path / "rate.svg").status == 0
    assert "does not apply" in (tmp_path / "rate.svg").read_text()
    assert run("sweep l2_rate --nu 2 --d 5 --n 1..3 --unit").status == 1


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_the_shared_options(run, name):
    printed = run(f"{name} --help").out
    assert f"Example:\n  boundcalc {name}" in printed
    # A paper that is proofread has letters of its own, and no catalogue.
    assert ("--formulas" in printed or name == "proofread") and "--format" in printed


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"sympy", "numpy", "flint"}),
        (["eval", "--nu=2", "--d=5"], {"numba", "scipy", "matplotlib", "numpy", "sympy", "rich"}),
        (["prove", "h_max_sort <= h_max"], {"sympy", "numpy", "z3"}),
    ],
)
def test_start_up_imports(arguments, unwanted):
    code = (
        f"import sys; from boundcalc.cli.main import main; main({arguments}); print(*sys.modules)"
    )
    modules = set(python(code, stdout=subprocess.PIPE).stdout.split())
    assert "click" in modules and not modules & unwanted


def test_module_version_and_completion():
    module = [sys.executable, "-m", "boundcalc"]
    assert "version" in subprocess.check_output([*module, "--version"], text=True)
    for words, offer in (("boundcalc ev", "eval"), ("boundcalc eval l2_ra", "l2_rate_sort")):
        shell = {
            "_BOUNDCALC_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        assert (
            f"plain,{offer}"
            in subprocess.check_output(module, text=True, env=os.environ | shell).split()
        )


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_and_a_closed_pipe_leave_no_traceback():
    code = "import sys; sys.argv[1:] = ['list']; from boundcalc.cli.main import run; run()"
    with open("/dev/full", "w") as full:
        outcome = python(code, stdout=full)
    assert (outcome.returncode, outcome.stderr) == (2, "boundcalc: No space left on device\n")
    reading, writing = os.pipe()
    os.close(reading)
    assert python(code, stdout=writing).stderr == ""
    os.close(writing)


def test_an_entry_is_found_by_its_place_in_a_paper(run, refused):
    found = run("list lemma 3.4 gap --format json").json["formulas"]
    assert [formula["name"] for formula in found] == ["sampling_gap"]
    assert "sampling_gap" in refused("show", "Lemma 3.4")
