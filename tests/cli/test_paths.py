"""Every reader and writer names a path that it cannot use, and leaves nothing behind."""

import os
from pathlib import Path

import pytest

from boundcalc.empirical.pointfiles import read_points, write_points
from boundcalc.errors import InputError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege")

USES = [
    ("design grid --n 4 --d 2 -o", ".csv"),
    ("reproduce figure1 --plot", ".pdf"),
    ("export numbers.toml -o", ".tex"),
    ("fill-distance", ".csv"),
    ("fill-distance", ".npy"),
    ("spectrum --spectrum", ".csv"),
    ("eval P --formulas", ".toml"),
    ("export", ".toml"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("numbers.toml").write_text('[Two]\neval = "1+1"\n')


@pytest.mark.parametrize(("line", "ending"), USES)
@pytest.mark.parametrize(
    "stem",
    [
        "loop",
        "loop{}/a",
        "folder",
        "missing/a",
        "numbers.toml/a",
        pytest.param("a" * 300, id="long"),
    ],
)
def test_odd_paths(refused, line, ending, stem):
    Path("loop" + ending).symlink_to("loop" + ending)
    Path("folder" + ending).mkdir()
    before, path = sorted(os.listdir()), stem.format(ending) + ending
    assert path in refused(line, path)
    assert sorted(os.listdir()) == before


@pytest.mark.parametrize("path", ["a\0.csv", "a\0.npy", "a\ud800.csv"])
def test_names_that_no_file_can_have(path):
    with pytest.raises(InputError, match="cannot read"):
        read_points(path)
    with pytest.raises(InputError, match="cannot write"):
        write_points(path, [0.5])


def test_a_link_is_written_through():
    Path("link.csv").symlink_to("real.csv")
    write_points("link.csv", [0.5])
    assert Path("link.csv").is_symlink() and Path("real.csv").read_text() == "x1\n0.5\n"
