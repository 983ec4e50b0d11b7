"""A paper's folder is all that the engine needs."""

import sys

import boundcalc as bc
from boundcalc.empirical import papers
from boundcalc.empirical.checks import registry

FORMULAS = """
[quantities.edges]
check = "cube_edges"

[few_edges]
kind = "upper"
quantity = "edges"
expr = "2^d"
"""
CHECKS = """
from boundcalc.empirical.checks.loops import without_trials
from boundcalc.empirical.checks.observations import bracket
from boundcalc.empirical.checks.record import Check
from boundcalc.empirical.checks.spaces import CaseSpace

def edges(experiment, case):
    count = case["d"] * 2 ** (case["d"] - 1)
    return bracket(count, count, "counting")

CHECKS = {
    "cube_edges": Check(
        needs="d",
        choose=lambda asked: asked.choosing(d=[1, 2]),
        rows=without_trials(edges),
        space=CaseSpace({"d": "1 2 3"}),
    )
}
"""


def test_one_record_in_a_new_folder_is_checked_and_searched(tmp_path, monkeypatch, request):
    request.addfinalizer(registry._offer.cache_clear)  # It would keep the real papers as missing.
    (tmp_path / "cubes").mkdir()
    (tmp_path / "cubes" / "checks.py").write_text(CHECKS)
    (tmp_path / "cubes.toml").write_text(FORMULAS)
    monkeypatch.setattr(papers, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(papers, "__path__", [str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    catalogue = bc.load(tmp_path / "cubes.toml")
    rows = bc.check("few_edges", catalogue=catalogue).rows
    assert [(row.observed.value, row.verdict) for row in rows] == [(1, "holds"), (4, "holds")]
    (search,) = bc.audit("few_edges", catalogue=catalogue).searches
    assert search.counterexample.options == {"d": "3"}  # A cube has 12 edges and 8 vertices.
