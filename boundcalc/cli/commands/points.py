from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context


@subcommand(
    "points",
    example="boundcalc points --kernel matern52 --d 2 --error 1e-3 -o design.csv",
    takes="box kernel plot formulas progress",
)
@click.option("--d", type=int, help="The dimension.  [default: that of the box]")
@click.option("--error", required=True, metavar="NUMBER", help="The worst error, not its square.")
@click.option("--sorted", is_flag=True, help="For the sorted kernel.")
@click.option(
    "--budget",
    default=10.0,
    show_default=True,
    help="The most work on a smaller design, in roughly seconds; 0 for the formulas alone.",
)
@click.option("-o", "--output", type=click.Path(), help="A .csv, .tsv, .txt or .npy file to write.")
def command(output: str | None, context: "Context", **keys: Any) -> Answer:
    """How many points an error takes: at least, and at most.

    The error is the largest at any point, for exact values of any function of norm at most 1. No
    design does it with fewer points than the lower end, and -o writes one that has the upper end.
    """
    kernel: Any = context.kernel
    if kernel is None:
        raise InputError("name a kernel, such as --kernel matern52")
    from boundcalc.empirical.pointfiles import check_points_path, write_points
    from boundcalc.empirical.points.counting import points

    if output is not None:
        check_points_path(output)
    answer = points(kernel, catalogue=context.catalogue, **keys)
    if output is not None:
        if answer.at_most == 0:
            raise InputError("so large an error takes no points, so there is no design to write")
        write_points(output, answer.design)
    return answer
