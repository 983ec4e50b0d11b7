"""The options that commands share, in groups. Nothing heavy is imported until one is given."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from boundcalc.catalogue.loading import builtin_contents
from boundcalc.catalogue.records import bare
from boundcalc.cli import kernel_flags
from boundcalc.cli.options import PARAMETER_PREFIX, assignments, flag
from boundcalc.language.letters import is_letter
from boundcalc.publish.rendering import FORMATS

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context


def _option(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, show_default=settings.get("default") is not None, **settings)


def output_format() -> click.Option:
    choice = click.Choice(FORMATS, case_sensitive=False)
    return _option(
        "--format", "output_format", type=choice, default="table", help="The form of the output."
    )


@cache
def _flagged() -> tuple[str, ...]:
    """Every letter has a flag already. A scope's longer names get theirs without the scope."""
    keys = builtin_contents().symbols
    return tuple(dict.fromkeys([*keys, *(bare(key) for key in keys if not is_letter(bare(key)))]))


def _macros() -> list[click.Option]:
    words = "Your own macros, for formulas in LaTeX."
    file = click.Path(path_type=Path)
    return [_option("--macros", multiple=True, metavar="FILE", type=file, help=words)]


def _parameters() -> list[click.Option]:
    own = [
        _option(
            "--set",
            "settings",
            multiple=True,
            metavar="NAME=VALUE",
            help="Set any symbol or letter.",
        ),
        _option("--unit", is_flag=True, help="Set the unset scale constants to 1."),
        *_macros(),
    ]
    for position, symbol in enumerate(_flagged()):
        spellings = dict.fromkeys([flag(symbol), f"--{symbol}", flag(symbol).lower()])
        own.append(_option(*spellings, f"{PARAMETER_PREFIX}{position}", multiple=True, hidden=True))
    return own


def take_parameters(keys: dict[str, Any]) -> dict[str, str]:
    flagged = [
        f"{symbol}={value}"
        for position, symbol in enumerate(_flagged())
        for value in keys.pop(f"{PARAMETER_PREFIX}{position}", ())
    ]
    return assignments((*flagged, *keys.pop("settings")), "--set")


def _jobs() -> click.Option:
    words = "Processes; -1 for one a core.  [default: all cores, once a run proves long]"
    return _option("--jobs", type=int, help=words)


def _digits(default: int) -> Callable[[], list[click.Option]]:
    return lambda: [_option("--digits", type=int, default=default, help="Significant digits.")]


GROUPS: dict[str, Callable[[], list[click.Option]]] = {
    "formulas": lambda: [
        _option(
            "--formulas",
            multiple=True,
            metavar="FILE",
            type=click.Path(),
            help="Add or replace entries, from a TOML file.",
        )
    ],
    "parameters": _parameters,  # with the macros, which then go into the context
    "macros": _macros,
    "box": kernel_flags.box,
    "kernel": kernel_flags.kernel,
    "symmetry": kernel_flags.symmetry,
    "spectrum": kernel_flags.spectrum,
    "format": list,
    "digits": _digits(15),
    "few_digits": _digits(6),
    "assume": lambda: [
        _option(
            "--assume",
            multiple=True,
            metavar="COMPARISON",
            help='Narrow the domains, as in "d >= 3". May be repeated.',
        )
    ],
    "time_limit": lambda: [
        _option(
            "--time-limit",
            "--timeout",
            "time_limit",
            type=float,
            default=10.0,
            metavar="SECONDS",
            help="When to stop and say undecided.",
        )
    ],
    "plot": lambda: [
        _option("--plot", metavar="FILE", type=click.Path(), help="Draw it: .pdf, .png or .svg.")
    ],
    "header": lambda: [
        _option(
            "--header/--no-header",
            default=None,
            help="Whether a file's first row, such as 0,1, names its columns. "
            "Needed only in doubt.",
        ),
        _option(
            "--columns",
            metavar="A,B:Y",
            help="Inputs, then :output. Each is a name, a number from 1, or a range like 2-5.",
        ),
    ],
    "premises": lambda: [
        _option(
            "--norm",
            type=float,
            metavar="B",
            help="A bound on the function's norm, for errors in the data's units.",
        ),
        _option(
            "--noise-bound", type=float, metavar="E", help="No value is off by more than this."
        ),
        _option(
            "--noise", type=float, metavar="SD", help="The standard deviation of Gaussian noise."
        ),
        _option(
            "--confidence",
            type=float,
            help="With --noise, the chance that the bound holds.  [default: 0.95]",
        ),
    ],
    "seed": lambda: [
        _option(
            "--seed",
            type=click.IntRange(min=0),
            default=0,
            help="One seed gives one result, whatever the workers.",
        )
    ],
    "jobs": lambda: [_jobs()],
    "trials": lambda: [
        _option("--trials", type=click.IntRange(min=1), help="Random designs for each row."),
        _jobs(),
        _option("--scheduler", metavar="ADDRESS", help="Run the trials on a dask cluster."),
    ],
}

# In this order, each takes its group's values out of the options and puts them into the context.
CONTEXT_STEPS: dict[str, Callable[["Context", dict[str, Any]], "Context"]] = {
    "box": kernel_flags.with_box,
    "kernel": kernel_flags.with_kernel,
    "symmetry": kernel_flags.with_symmetry,
    "spectrum": kernel_flags.with_spectrum,
}
