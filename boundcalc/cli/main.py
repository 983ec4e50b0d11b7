"""The `boundcalc` command: finding subcommands, and turning errors into exit statuses."""

import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from boundcalc.answers.statuses import Outcome
from boundcalc.cli import commands, supervisor
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, unknown
from boundcalc.publish.terminal import printable

BAD_INPUT = 2
_BROKEN_PIPE = 141  # as a shell reports it
_JOBS = {
    "Evaluate a bound": "eval sweep show list diff inconsistency",
    "Derive and prove": "prove simplify asymptotic solve optimize compare proofread",
    "Work with your data": "points design certify interpolate fill-distance spectrum variance",
    "Test a theorem": "check audit reproduce",
    "Put it in a paper": "latex export",
}


class _Commands(click.Group):
    """Imports a subcommand's module only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(" ".join(_JOBS.values()).split())

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in self.list_commands(ctx):
            return importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}").command
        if ctx.resilient_parsing:
            return None
        raise unknown("command", name, self.list_commands(ctx))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, names in _JOBS.items():
            found = ((name, self.get_command(ctx, name)) for name in names.split())
            rows = [(f"{name:<13}", c.get_short_help_str(200)) for name, c in found if c]
            with formatter.section(job):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        """Left to click, these would print an empty line, or exit with another's status."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise click.Abort from None
        except BrokenPipeError:  # The reader, such as head, has all that it wants.
            _discard_output()
            return _BROKEN_PIPE
        except EOFError as error:
            raise InputError(f"a file or a pipe ended too early: {error}".rstrip(": ")) from None


@click.group(
    "boundcalc",
    cls=_Commands,
    context_settings={"help_option_names": ["--help"]},
    epilog="\b\nExample:\n  boundcalc eval --nu 2 --d 5\n\n"
    "Exit status: 0 an answer, 1 a negative answer, 2 bad input, 3 undecided.",
)
@click.version_option(package_name="boundcalc")
def cli() -> None:
    """Certified constants and bounds for kernel interpolation, each with its hypotheses."""


def _discard_output() -> None:
    """Python would try the output again on its way out, and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> int:
    click.echo(f"boundcalc: {printable(' '.join(message.split()))}", err=True)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        # On Windows click would take 2*5 for a pattern of file names.
        status = cli.main(arguments, "boundcalc", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
        return status or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.ClickException as error:
        return _fail(error.format_message(), BAD_INPUT)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except UndecidedError as error:
        return _fail(f"undecided: {error}", Outcome.UNDECIDED)
    except BoundcalcError as error:
        return _fail(str(error), Outcome.NEGATIVE)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", supervisor.INTERRUPTED)
    except MemoryError:
        return _fail("there is not enough memory for this job", BAD_INPUT)
    except RecursionError:
        return _fail("the expression is nested too deeply", BAD_INPUT)
    except OSError as error:
        _discard_output()
        return _fail(str(error.strerror or error), BAD_INPUT)


def run() -> None:
    sys.exit(supervisor.supervised(_run, sys.argv[1:]))


def _run(arguments: list[str]) -> int:
    if sys.stdout is None:
        return _fail("the standard output is closed", BAD_INPUT)
    if arguments[:1] in (["eval"], ["show"], ["list"], ["--help"]):
        # Starting makes many objects and no garbage. Other commands may hold arrays in cycles.
        gc.set_threshold(100_000)
    # On Windows a pipe or a file would get a code page that has no ν or ≤.
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    status = main(arguments)
    gc.freeze()  # spares a last collection on the way out
    return status
