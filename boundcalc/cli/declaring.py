"""The one decorator that declares a command. Importing it must stay cheap, for `--help`."""

import functools
import inspect
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.catalogue.catalogue import load
from boundcalc.cli import flags
from boundcalc.cli.options import Command
from boundcalc.cli.progress import progress_bar
from boundcalc.numeric.context import Context
from boundcalc.publish.rendering import render

Callback = Callable[..., Answer | int | None]


def subcommand(name: str, example: str, takes: str = "") -> Callable[[Callback], click.Command]:
    """Declare a command. `takes` names groups of `flags.GROUPS`.

    The function gets its own options and those of the groups. What describes the question (the
    formulas, parameters and kernel) comes as one `context`. It returns an `Answer`, which is
    printed, plotted and turned into the exit status; or prints for itself and returns that status.
    """
    groups = takes.split()

    def declare(callback: Callback) -> click.Command:
        @functools.wraps(callback)
        def run(output_format: str, plot: str | None = None, **keys: Any) -> int:
            context = _context(keys, groups)
            keys |= {"context": context} if "formulas" in groups else {}
            keys |= {"output_format": output_format} if "format" in groups else {}
            if plot is not None:
                from boundcalc.publish.plots.figures import check_plot_path

                check_plot_path(plot)
            has_bar = "progress" in groups or "pulse" in groups
            with progress_bar(name) if has_bar else nullcontext() as progress:
                keys |= {"progress": progress} if "progress" in groups else {}
                answer = callback(**keys)
                if not isinstance(answer, Answer):
                    return answer or 0
                text = render(answer, output_format, context.catalogue.contents)
                if plot is not None:
                    from boundcalc.publish.plots.figures import save_plot

                    save_plot(answer.as_plot(), plot)
            click.echo(text)
            return answer.outcome

        command = click.command(name, cls=Command, example=example)(run)
        assert isinstance(command, Command)
        shared = [flag for group in groups for flag in flags.GROUPS[group]]
        if "columns" not in inspect.signature(callback).parameters:  # It reads no points.
            shared = [flag for flag in shared if flag.name != "columns"]
        command.add_options([*shared, flags.FORMAT])
        return command

    return declare


def _context(keys: dict[str, Any], groups: Sequence[str]) -> Context:
    """Take the options that describe the question out of `keys`."""
    context = Context(load(*keys.pop("formulas", ())), unit=keys.pop("unit", False))
    if "parameters" in groups:
        context = context.with_macros(keys.pop("macros")).with_values(flags.take_parameters(keys))
    for group, apply in flags.CONTEXT_STEPS.items():
        context = apply(context, keys) if group in groups else context
    return context
