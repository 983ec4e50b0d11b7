"""The tutorial's paper, and every kind of balanced answer, compile as they are written."""

import re
from pathlib import Path

import boundcalc as bc
from tests.publish.test_documents import compile_all, compiled, in_every_form, needs_pdflatex

TUTORIAL = Path(__file__).parents[2] / "docs" / "deriving.md"
RIDGE = "lam^c + lam^(-1/b)/n + 1/(n^2*lam)"


@needs_pdflatex
def test_the_tutorial_paper(tmp_path):
    files = re.findall(r'```\w+ title="(.+?)"\n(.*?)```', TUTORIAL.read_text("utf-8"), re.DOTALL)
    for title, text in files:
        (tmp_path / title).write_text(text, "utf-8")
    written = bc.export(tmp_path / "results.toml", tmp_path / "results.tex").text
    assert r"n^{-\frac{b}{b + 1}}" in written
    assert "undefined" not in compiled(tmp_path)


@needs_pdflatex
def test_every_kind_of_answer(tmp_path):
    answers = [
        bc.optimize("a*lam^p + b/lam^q", "lam", assume="a, b, p, q > 0"),
        bc.optimize("m/n + 1/m^2", "m"),
        bc.optimize("lam + b/lam", "lam"),
        bc.optimize("lam + eps^2 + 1/(lam*eps) + 1/lam + lam*eps", ["lam", "eps"], digits=3),
        bc.optimize(RIDGE, "lam", rate_in="n", assume="b, c > 0"),
        bc.optimize("lam^c + 1/(n*lam)", "lam", rate_in="n"),
        bc.compare("n^(-2*s/(2*s+d))", "n^(-p/(p+1))", rate_in="n"),
        bc.compare("l2_rate_sort", "l2_rate", rate_in="n"),
    ]
    compile_all(tmp_path, [text for answer in answers for text in in_every_form(answer)])
