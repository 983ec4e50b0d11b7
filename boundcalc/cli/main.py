"""The `boundcalc` command: finding subcommands, and turning errors into exit statuses."""

import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

import click

from boundcalc.cli import commands
from boundcalc.cli.output import BAD_INPUT, NEGATIVE, UNDECIDED, printable
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, unknown

_INTERRUPTED = 130


class _Commands(click.Group):
    """Imports a subcommand's module only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(m.name.replace("_", "-") for m in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in self.list_commands(ctx):
            return importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}").command
        if ctx.resilient_parsing:
            return None
        raise unknown("command", name, self.list_commands(ctx))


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


def _fail(message: str, status: int) -> int:
    click.echo(f"boundcalc: {printable(' '.join(message.split()))}", err=True)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        status = cli.main(arguments, "boundcalc", standalone_mode=False)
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
        return _fail(f"undecided: {error}", UNDECIDED)
    except BoundcalcError as error:
        return _fail(str(error), NEGATIVE)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", _INTERRUPTED)
    except MemoryError:
        return _fail("there is not enough memory for this job", BAD_INPUT)
    except RecursionError:
        return _fail("the expression is nested too deeply", BAD_INPUT)
    except OSError as error:
        # Python would try the output again on its way out, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(str(error.strerror or error), BAD_INPUT)


def run() -> None:
    if sys.argv[1:2] == ["eval"]:
        # Most of its time is importing sympy, which makes many objects and no garbage. Other
        # commands may hold large arrays in cycles, and need the usual collections.
        gc.set_threshold(100_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main()
    gc.freeze()  # spares a last collection on the way out
    sys.exit(status)
