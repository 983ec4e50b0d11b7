import json
import multiprocessing
import os
import shlex
from dataclasses import dataclass

import pytest
from hypothesis import settings

# Tests run side by side, so BLAS threads would only fight for the same cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch):
    """`run("eval P --nu 2")` runs a command line in this process, at 80 columns."""
    from boundcalc.cli.main import main

    monkeypatch.setenv("COLUMNS", "80")

    def run_command(line, *more):
        capsys.readouterr()
        status = main([*shlex.split(line), *map(str, more)])
        return Outcome(status, *capsys.readouterr())

    return run_command


@pytest.fixture
def refused(run):
    """`refused(line)` asserts a one-line error with status 2 and no output, and returns it."""

    def error_of(line, *more):
        outcome = run(line, *more)
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1), outcome
        return outcome.err

    return error_of


@pytest.fixture
def new_processes():
    """Lists the running children that this test started. joblib keeps idle ones from others."""
    before = set(multiprocessing.active_children())
    return lambda: [child for child in multiprocessing.active_children() if child not in before]


@pytest.fixture
def brief_search(monkeypatch):
    """A time limit at which a search gives up within a second, long before it would be killed."""
    monkeypatch.setattr("boundcalc.symbolic.search.problem._SEARCH_SHARE", 0.02)
    return 50
