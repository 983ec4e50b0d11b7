from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand


@subcommand(
    "fill-distance",
    example="boundcalc fill-distance points.csv --sorted",
    takes="header box formulas progress",
)
@click.argument("file", type=click.Path())
@click.option("--sorted", is_flag=True, help="Of the sorted points, in the simplex.")
@click.option(
    "--length-scale", metavar="NUMBER,...", help="Divide each axis by its own, or all by one."
)
@click.option("--width", default=1e-6, show_default=True, help="The bracket's relative width.")
@click.option(
    "--budget", default=100.0, show_default=True, help="The most work, in billions of operations."
)
def command(
    file: str, header: bool | None, columns: str | None, context: object, **options: Any
) -> Answer:
    """Bracket the fill distance of the points in FILE, and show the farthest point found.

    FILE is CSV, TSV, whitespace-separated or .npy, with one point of the box a row. If the budget
    runs out, the bracket is wider but still guaranteed, and the exit status is 3.
    """
    from boundcalc.empirical.fill import fill_distance
    from boundcalc.empirical.pointfiles import read_points

    points = read_points(file, header=header, columns=columns, box=options["box"])
    return fill_distance(points, **options)
