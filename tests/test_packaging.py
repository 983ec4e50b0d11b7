import tomllib
from pathlib import Path

import boundcalc
import boundcalc.empirical

ROOT = Path(__file__).parent.parent


def test_every_package_is_shipped():
    """setuptools cannot find them itself while formulas/ is mapped into the package."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [
        ".".join(p.parent.relative_to(ROOT).parts) for p in ROOT.glob("boundcalc/**/__init__.py")
    ]
    assert sorted(listed) == sorted([*found, "boundcalc.formulas"])


def test_every_public_name_is_a_function_or_a_class():
    """Importing a submodule would hide a function of the same name."""
    for package in (boundcalc, boundcalc.empirical):
        folder = Path(package.__file__).parent
        for name in package.__all__:
            assert callable(getattr(package, name)), name
            assert not (folder / f"{name}.py").exists() and not (folder / name).is_dir(), name
