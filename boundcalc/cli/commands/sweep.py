from collections.abc import Callable

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names
from boundcalc.numeric.context import Context


@subcommand(
    "sweep",
    example="boundcalc sweep C_tilde --nu 1..4 --d 1..50 --unit --plot growth.pdf\n"
    "boundcalc sweep l2_rate --nu 2 --d 5 --n '1e10..1e30:*100' --unit --format csv",
    takes="format parameters formulas kernel spectrum header progress",
)
@click.argument(
    "expressions",
    nargs=-1,
    required=True,
    metavar="NAME-OR-EXPRESSION...",
    shell_complete=formula_names,
)
@click.option(
    "--plot", "picture", metavar="FILE", type=click.Path(), help="Draw it: .pdf, .png or .svg."
)
@click.option(
    "--digits",
    type=int,
    show_default="6 for reading, and 15 in CSV and JSON of up to 2,000 rows",
    help="Significant digits.",
)
def command(
    expressions: tuple[str, ...],
    picture: str | None,
    digits: int | None,
    output_format: str,
    context: Context,
    progress: Callable[[int, int], None] | None,
) -> Answer | int:
    """Evaluate over a grid of parameters, to a table or a plot.

    A parameter takes a range 1..20, a list 1,2,4, a range with a step 0..1:0.1, or one with a
    factor 1e3..1e9:*10.
    """
    from boundcalc.numeric.sweeps.estimation import MAX_POINTS
    from boundcalc.numeric.sweeps.sweep import Sweeps
    from boundcalc.numeric.sweeps.tables import MAX_ROWS
    from boundcalc.publish.plots.figures import check_plot_path, save_plot

    if picture:
        check_plot_path(picture)
    # A plot takes the place of the terminal's table, and may have many more points.
    prints = not picture or output_format != "table"
    sweeps = Sweeps.of(expressions, context, digits, MAX_ROWS if prints else MAX_POINTS, progress)
    if not picture:
        return sweeps
    save_plot(sweeps.as_plot(), picture)
    click.echo(f"wrote {picture}", err=True)
    return sweeps if prints else sweeps.outcome
