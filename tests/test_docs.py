"""Every example in the README and the manual runs, and prints what the page says it prints."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES += [ROOT / "tests" / "released_examples.md"]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def has_examples(page):
    return any(
        kind in ("console", "pycon") for kind, _, _ in BLOCK.findall(page.read_text("utf-8"))
    )


def check_console(block, run):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
        line = line.replace("\\\n", "")
        program, _, arguments = line.partition(" ")
        if program == "cat":
            printed = Path(arguments).read_text("utf-8")
        else:
            assert program == "boundcalc", line
            outcome = run(arguments)
            failed = expected.startswith("boundcalc: ")
            assert failed or outcome.status != 2, (line, outcome.err)
            printed = outcome.err if failed else outcome.out
        if expected.strip():
            matches = doctest.OutputChecker().check_output(expected, printed, FLAGS)
            assert matches, f"$ {line}\n{printed}"


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.stem)
def test_examples(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, title, block in BLOCK.findall(page.read_text("utf-8")):
        if title:
            Path(title).write_text(block, "utf-8")
        elif kind == "console":
            check_console(block, run)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            report = []
            runner = doctest.DocTestRunner(optionflags=FLAGS)
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(
                report
            )
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([^)]*))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


README_QUESTIONS = re.findall(r"\| `boundcalc (.+)` \|", PAGES[0].read_text("utf-8"))


@pytest.mark.parametrize("line", README_QUESTIONS)
def test_the_readme_questions_get_an_answer(line, run):
    outcome = run(line)
    assert outcome.status in (0, 1) and outcome.out
