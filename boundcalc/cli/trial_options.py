"""The options of commands that run seeded trials."""

from collections.abc import Callable
from typing import Any

import click

from boundcalc.errors import InputError, excerpt

Callback = Callable[..., Any]

_MAX_VALUES = 2000

seed_option = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="One seed gives one result, whatever the workers.",
)


def trial_options(callback: Callback) -> Callback:
    """Passes `trials` (None if not given), `seed`, `jobs` and `scheduler`."""
    flags = (
        click.option("--trials", type=click.IntRange(min=1), help="Random designs for each row."),
        seed_option,
        click.option(
            "--jobs", type=int, default=1, show_default=True, help="Processes; -1 for one a core."
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run the trials on a dask cluster."),
    )
    for flag in reversed(flags):
        callback = flag(callback)
    return callback


def listed_values(key: str, text: str) -> list[Any]:
    """The values of "1,2,4" or "1..20"."""
    values: list[Any] = []
    for part in text.split(","):
        first, dots, last = part.partition("..")
        values += (
            range(whole(key, first), whole(key, last) + 1)[: _MAX_VALUES + 1] if dots else [part]
        )
    if not 1 <= len(values) <= _MAX_VALUES:
        raise InputError(f"{key} needs from 1 to {_MAX_VALUES:,} values")
    return values


def whole(key: str, value: Any) -> int:
    """A whole number, which may be written as 1e4 or 2^10."""
    from boundcalc.numeric.parameters import read_value

    if type(number := read_value(value)) is not int:
        raise InputError(f"{key} must be a whole number, not {excerpt(value)}")
    return number
