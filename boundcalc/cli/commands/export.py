from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.publish.rendering import Markup, render
from boundcalc.publish.terminal import printable


@subcommand(
    "export",
    example="boundcalc export numbers.toml -o numbers.tex\n"
    "boundcalc export numbers.toml -o numbers.tex --check",
    takes="macros format progress",
)
@click.argument("source", metavar="FILE", type=click.Path())
@click.option(
    "-o", "--output", type=click.Path(), help="The file of macros.  [default: print them]"
)
@click.option("--check", is_flag=True, help="Write nothing; name what is stale, and exit with 1.")
@click.option("--force", is_flag=True, help="Overwrite a file written or edited by hand.")
@click.option(
    "--formulas",
    "files",
    multiple=True,
    metavar="FILE",
    type=click.Path(),
    help="Add or replace entries, after the formula files that FILE names.",
)
def command(
    source: str, output: str | None, output_format: str, files: tuple[str, ...], **options: Any
) -> Answer:
    """Turn a file of named computations into LaTeX macros for a paper.

    \b
    This TOML file defines \\bcPenalty, \\bcPenaltyRel and \\bcPenaltyFull:
      [Penalty]
      eval = "P"
      nu = 2
      d = 5
      rho_max = 1
    """
    from boundcalc.publish.export.exporting import export

    made = export(source, output, formulas=files, **options)
    for warning in made.warnings if not made.is_check else ():
        click.echo(printable(f"note: {warning}"), err=True)
    if output_format == "latex":  # The macros are the LaTeX, and not a table of their names.
        return Markup("latex", click.unstyle(render(made, "table")), made.outcome)
    return made
