"""The options that commands share, in groups. Nothing heavy is imported until one is given."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from boundcalc.catalogue.loading import builtin_contents
from boundcalc.catalogue.records import bare
from boundcalc.cli import kernel_flags
from boundcalc.cli.options import PARAMETER_PREFIX, assignments, flag
from boundcalc.language.letters import is_letter
from boundcalc.numeric.context import Context
from boundcalc.publish.rendering import FORMATS


def _option(usage: str, words: str, name: str = "", **settings: Any) -> click.Option:
    """`usage` is the spellings and then what the help calls the value, as in "--set NAME=VALUE"."""
    spellings = [word for word in usage.split() if word.startswith("--")]
    metavar = None if usage.endswith(spellings[-1]) else usage.split()[-1]
    settings["show_default"] = settings.get("default") is not None
    return click.Option(
        [*spellings, *filter(None, [name])], metavar=metavar, help=words, **settings
    )


def _parameter(position: int, symbol: str) -> click.Option:
    spellings = dict.fromkeys([flag(symbol), f"--{symbol}", flag(symbol).lower()])
    return click.Option([*spellings, f"{PARAMETER_PREFIX}{position}"], multiple=True, hidden=True)


def take_parameters(keys: dict[str, Any]) -> dict[str, str]:
    flagged = [
        f"{symbol}={value}"
        for position, symbol in enumerate(_FLAGGED)
        for value in keys.pop(f"{PARAMETER_PREFIX}{position}", ())
    ]
    return assignments((*flagged, *keys.pop("settings")), "--set")


def _time_limit(seconds: float, words: str) -> click.Option:
    return _option("--time-limit --timeout SECONDS", words, type=float, default=seconds)


_SYMBOLS = builtin_contents().symbols
# Every letter has a flag already. A scope's longer names get theirs without the scope.
_FLAGGED = dict.fromkeys(
    [*_SYMBOLS, *(word for word in map(bare, _SYMBOLS) if not is_letter(word))]
)
_PATH = click.Path(path_type=Path)
_MACROS = _option("--macros FILE", "Your own macros, for LaTeX input.", multiple=True, type=_PATH)
_ALL_CORES = "[default: all cores, once a run proves long]"
_JOBS = _option("--jobs", f"Processes; -1 for one a core.  {_ALL_CORES}", type=int)
_FORMS = click.Choice(FORMATS, case_sensitive=False)
FORMAT = _option(
    "--format", "The form of the output.", "output_format", type=_FORMS, default="table"
)

GROUPS: dict[str, list[click.Option]] = {
    "formulas": [
        _option(
            "--formulas FILE",
            "Add or replace entries, from a TOML file.",
            multiple=True,
            type=click.Path(),
        )
    ],
    "parameters": [
        _option("--set NAME=VALUE", "Set any symbol or letter.", "settings", multiple=True),
        _option("--unit", "Set the unset scale constants to 1.", is_flag=True),
        _MACROS,  # which here go into the context
        *(_parameter(*flagged) for flagged in enumerate(_FLAGGED)),
    ],
    "macros": [_MACROS],
    "box": kernel_flags.box(),
    "kernel": kernel_flags.kernel(),
    "symmetry": kernel_flags.symmetry(),
    "spectrum": kernel_flags.spectrum(),
    "format": [],
    "progress": [],
    "pulse": [],  # a bar with no `progress` to call, for a search of unknown length
    "digits": [_option("--digits", "Significant digits.", type=int, default=15)],
    "few_digits": [_option("--digits", "Significant digits.", type=int, default=6)],
    "assume": [
        _option(
            "--assume COMPARISON",
            'Narrow the domains, as in "d >= 3". May be repeated.',
            multiple=True,
        )
    ],
    "time_limit": [_time_limit(10.0, "When to stop and say undecided.")],
    "step_limit": [_time_limit(2.0, "When to call one link undecided.")],
    "plot": [_option("--plot FILE", "Draw it: .pdf, .png or .svg.", type=click.Path())],
    "header": [
        _option(
            "--header/--no-header",
            "Whether a file's first row, such as 0,1, names its columns. Needed only in doubt.",
            default=None,
        ),
        _option(
            "--columns A,B:Y",
            "Inputs, then :output. Each is a name, a number from 1, or a range like 2-5.",
        ),
    ],
    "premises": [
        _option(
            "--norm B",
            "A bound on the function's norm, for errors in the data's units.",
            type=float,
        ),
        _option("--noise-bound E", "No value is off by more than this.", type=float),
        _option("--noise SD", "The standard deviation of Gaussian noise.", type=float),
        _option(
            "--confidence",
            "With --noise, the chance that the bound holds.  [default: 0.95]",
            type=float,
        ),
    ],
    "seed": [
        _option(
            "--seed",
            "One seed gives one result, whatever the workers.",
            type=click.IntRange(min=0),
            default=0,
        )
    ],
    "jobs": [_JOBS],
    "trials": [
        _option("--trials", "Random designs for each row.", type=click.IntRange(min=1)),
        _JOBS,
        _option("--scheduler ADDRESS", "Run the trials on a dask cluster."),
    ],
}

# In this order, each takes its group's values out of the options and puts them into the context.
CONTEXT_STEPS: dict[str, Callable[[Context, dict[str, Any]], Context]] = {
    "box": kernel_flags.with_box,
    "kernel": kernel_flags.with_kernel,
    "symmetry": kernel_flags.with_symmetry,
    "spectrum": kernel_flags.with_spectrum,
}
