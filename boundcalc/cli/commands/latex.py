from typing import Any

import click

from boundcalc.cli import options
from boundcalc.cli.output import printable


@options.command("latex", example="boundcalc latex l2_rate_sort --expand P")
@click.argument("expression", metavar="NAME-OR-EXPRESSION")
@click.option("--expand", multiple=True, metavar="NAME", help="Write this constant out.")
@options.catalogue_option
def command(expression: str, expand: tuple[str, ...], catalogue: Any) -> None:
    """Print a formula as LaTeX."""
    from boundcalc.publish.formulas import latex

    click.echo(printable(latex(expression, expand=expand, catalogue=catalogue)))
