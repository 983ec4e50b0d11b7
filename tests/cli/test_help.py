import pkgutil
import re

import boundcalc as bc
from boundcalc.cli import commands


def test_help_lists_every_command_with_its_whole_summary(run):
    shown = run("--help").out.partition("Evaluate a bound:")[2]
    names = {module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)}
    assert set(re.findall(r"^  ([a-z-]+)  ", shown, re.MULTILINE)) == names
    assert "..." not in shown


def test_list_breaks_no_name(run):
    shown = run("list").out
    assert set(bc.load()) <= set(shown.split())
    assert max(map(len, shown.splitlines())) <= 80
