import csv
import io
import shlex
from pathlib import Path

import pytest

import boundcalc as bc
from boundcalc.empirical.audit import audit
from boundcalc.empirical.audit.running import recomputations
from boundcalc.empirical.checks import checkable
from boundcalc.empirical.checks.registry import check_of
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError
from boundcalc.publish.manual.errata import errata_page

PAGE = Path(__file__).parents[3] / "docs" / "errata.md"


@pytest.fixture(scope="module")
def errata():
    return {finding.erratum.name: finding for finding in audit().errata}


def test_every_counterexample_is_confirmed(errata):
    assert {name for name, f in errata.items() if f.status == "confirmed"} == {*recomputations()}
    assert all(f.evidence for f in errata.values() if f.erratum.kind == "false")
    assert all(e.against and e.repaired for f in errata.values() for e in f.evidence)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("weyl_small_j", ["0.9243", "0.7723"]),  # by erf, and 4 exp(-1/2)/pi
        ("sorted_design_small_n", ["0.9094", "0.4502"]),
        ("tail_range", ["0.6949"]),
        ("variance_monotone", ["11/40", "1/5"]),
        ("cone_projection", ["0.3163", "0.1890"]),  # 1/sqrt(10) and 1/sqrt(28)
    ],
)
def test_the_numbers_match_their_closed_forms(errata, name, numbers):
    text = " ".join(fact.text for each in errata[name].evidence for fact in each.against)
    assert all(number in text for number in numbers)


def test_the_page_is_current(errata):
    """Write it with `boundcalc audit --format markdown > docs/errata.md`."""
    assert PAGE.read_text("utf-8") == errata_page(list(errata.values())) + "\n"


@pytest.mark.parametrize(
    ("erratum", "entry", "broken"),
    [
        ("weyl_small_j", "eigenvalue_trace", "C_K0/(2*j)"),
        ("sorted_design_small_n", "fill_design_sort_sharp", "1/(4*n)"),
        ("cone_projection", "theta_sort", "asin(1/d)"),
        ("far_corner", "far_corner_distance", "1"),
        ("diameter_power", "pointwise_error_local", "f_norm*diameter^nu"),
        ("log_exponent", "inconsistency_log_exponent_sharp", "-100"),
        ("harmonic_convention", "harmonic_dimension", "d + 1"),
        ("ntk_odd_degrees", "beta_ntk", "3"),
    ],
)
def test_repairs_come_from_the_catalogue(erratum, entry, broken):
    result = audit(erratum, catalogue=bc.load().replace(entry, broken))
    assert result.verdict == "not confirmed"
    assert all(fact.is_true for each in result.errata[0].evidence for fact in each.against)


def test_kinds_are_kept_apart(run):
    outcome = run("audit diameter_power far_corner tail_range weyl_small_j")
    order = ["False", "weyl_small_j", "Gaps", "far_corner", "Typos", "diameter_power", "Caveats"]
    places = [outcome.out.index(word) for word in order]
    assert (outcome.status, places) == (0, sorted(places))


def own(expr, quantity, **keys):
    return bc.load().replace("mine", expr, **({"kind": "upper", "quantity": quantity} | keys))


SIMPLEX = {"setting": {"domain": "simplex"}}


@pytest.mark.parametrize(
    ("expr", "quantity", "keys"),
    [
        ("f_norm*sqrt(C_K*h^(2*nu))", "pointwise_error", {}),
        ("pointwise_error_sharp*9/10", "pointwise_error", {}),
        ("l2_error_sharp/100", "squared_l2_error", {}),
        ("C_K0/(2*j)", "eigenvalue", {}),
        ("fill_tail_sharp/3", "fill_probability", {}),
        ("(3/eps)^d/(d!*omega)", "covering_number", SIMPLEX),
        ("2*fill_lower_sharp", "fill_distance", {"kind": "lower"}),
        ("asin(1/d)", "cone_angle", {"kind": "lower", **SIMPLEX}),
        ("2*sigma^2*V_lam", "ridge_error", {"kind": "lower"}),
    ],
)
def test_false_bounds_are_refuted(expr, quantity, keys):
    (search,) = audit(catalogue=own(expr, quantity, **keys), time_limit=600).searches
    assert search.verdict == "refuted"
    assert search.counterexample.ratio > 1


@pytest.mark.parametrize("name", ["pointwise_error_sort", "covering_sort", "fill_design_sharp"])
def test_true_bounds_survive_and_are_tried_inside_their_conditions(name):
    (search,) = audit(name, cases=6, time_limit=600).searches
    assert search.verdict == "no counterexample"
    assert 0 < search.tightest.ratio <= 1 + 1e-12


def test_an_asymptotic_bound_that_fails_is_undecided(run):
    outcome = run("audit eigenvalue_weyl --cases 1 --format json")
    (search,) = outcome.json["searches"]
    assert (outcome.status, search["verdict"], search["counterexample"]) == (3, "undecided", None)
    assert float(search["suspect"]["ratio"]) == pytest.approx(0.9254 / 0.7722, rel=1e-3)


def test_an_explicit_bound_on_the_error_is_not_called_asymptotic():
    catalogue = own("100*sigma^2", "gamma_error", kind="lower")
    (search,) = audit(catalogue=catalogue, n=8, tau=3, cases=1).searches
    assert (search.verdict, search.notes) == ("refuted", ())


def test_a_bound_that_never_applies_is_undecided():
    catalogue = own("1", "covering_number", requires=["eps < 0"])
    assert audit(catalogue=catalogue).verdict == "undecided"


def test_given_values_stay_fixed_and_a_seed_repeats():
    def rows(seed):
        result = audit("l2_error_sharp", kernel=Matern(), d="2", n="1e1", cases=4, seed=seed)
        return [attempt.row for attempt in result.searches[0].attempts]

    first = rows(1)
    assert all(row.inputs["d"] == 2 and row.inputs["nu"] <= 2 for row in first)
    assert first == rows(1) != rows(2)


def test_the_time_limit_is_reported():
    (search,) = audit("covering", time_limit=1e-9).searches
    assert (len(search.attempts), "time limit" in search.notes[0]) == (1, True)


MINE = """
[symbols]
share = { above = 0, below = 1 }

[mine]
kind = "upper"
quantity = "pointwise_error"
expr = "share*pointwise_error_sharp"

[unused]
expr = "2*d"
"""


def test_the_printed_command_repeats_the_counterexample(run, tmp_path):
    (path := tmp_path / "my file.toml").write_text(MINE)
    outcome = run("audit --formulas", path)
    assert outcome.status == 1
    assert "unused has no check" in outcome.out
    (line,) = (line for line in outcome.out.splitlines() if line.startswith("  repeat"))
    assert run("", *shlex.split(line)[2:], "--format", "json").json["verdict"] == "violated"


def test_a_replaced_constant_is_searched_through_the_bounds_that_use_it():
    result = audit(catalogue=bc.load().replace("covering_side", "1"), cases=1, d=1, eps=0.1)
    verdicts = {search.name: search.verdict for search in result.searches}
    assert verdicts["covering_sharp"] == "refuted"
    assert "covering" not in verdicts


def test_every_format(run):
    line = "audit far_corner covering_sharp theta_cube --cases 2 --format"
    rows = list(csv.DictReader(io.StringIO(run(line, "csv").out)))
    assert [row["verdict"] for row in rows] == ["confirmed", *["no counterexample"] * 2]
    assert all(
        "no counterexample" in run(line, form).out for form in ("table", "markdown", "latex")
    )


def test_every_check_has_a_space_to_search():
    formulas = map(bc.formula, checkable())
    assert [each.name for each in formulas if not check_of(each).space.for_entry(each)] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("weyl_smal_j", "weyl_small_j"),
        ("C_tilde", "take a bound that uses it"),
        ("--nu 2", "name an entry"),
        ("covering --cases 0", "cases"),
        ("covering --time-limit nan", "time limit"),
        ("covering --d 1/2", "integer"),
        ("l2_error --nu d", "needs a number"),
        ("covering --set seed=1", "unknown parameter"),
        ("l2_error --h 0.001", "cannot be set"),
        ("l2_error --kernel matern12", "too large"),
    ],
)
def test_bad_input(refused, arguments, cause):
    assert cause in refused(f"audit {arguments}")


def test_a_file_with_nothing_to_search_is_refused():
    with pytest.raises(InputError, match="names no quantity"):
        audit(catalogue=bc.load().replace("mine", "2*d"))


def test_a_search_says_if_the_bound_was_always_vacuous():
    for name, is_vacuous in [("pointwise_error", True), ("pointwise_error_sharp", False)]:
        (search,) = audit(name, cases=1, kernel=Matern("3/2"), nu=2, d=1, n=64).searches
        assert any("vacuous" in note for note in search.notes) == is_vacuous
