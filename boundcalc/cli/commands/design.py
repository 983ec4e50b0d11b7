from typing import Any

import click

from boundcalc.cli import options
from boundcalc.cli.kernel_options import kernel_options
from boundcalc.cli.output import emit
from boundcalc.cli.trial_options import seed_option, whole_numbers
from boundcalc.errors import InputError


@options.command(
    "design",
    example="boundcalc design sobol --n 256 --d 3 -o points.csv\n"
    "boundcalc design power-greedy --n 100 --d 2 --sorted --kernel matern52",
)
@click.argument("name", required=False)
@click.option("--design", "flagged", metavar="NAME", hidden=True)
@click.option("--n", required=True, metavar="COUNT", help="The number of points.")
@click.option("--d", required=True, type=int, help="The dimension.")
@click.option("--sorted", "sort", is_flag=True, help="Place the points in the sorted simplex.")
@seed_option
@click.option("-o", "--output", type=click.Path(), help="A .csv, .tsv, .txt or .npy file to write.")
@options.format_option
@kernel_options
@options.catalogue_option
def command(
    name: str | None,
    flagged: str | None,
    n: str,
    d: int,
    sort: bool,
    seed: int,
    output: str | None,
    output_format: str,
    kernel: Any,
    catalogue: Any,
) -> None:
    """Write the points of a design, as CSV on standard output or to a file.

    \b
    Random:        uniform, tilted, bump
    Even:          grid, sorted-grid, sobol, farthest, power-greedy (needs --kernel)
    Unfavourable:  corners, clusters, hole
    """  # fmt: skip
    from boundcalc.cli.progress import progress_bar
    from boundcalc.empirical.designs import DESIGNS, design
    from boundcalc.empirical.pointfiles import check_points_path, point_lines, write_points
    from boundcalc.publish.experiment_tables import points_table

    if (name is None) == (flagged is None):
        raise InputError(f"name one design: {', '.join(DESIGNS)}")
    if output is not None:
        check_points_path(output)
    name, (count, *more) = name or flagged or "", whole_numbers("n", n)
    if more:
        raise InputError("a design has one value of n")
    with progress_bar(name) as progress:
        points = design(name, count, d, sorted=sort, seed=seed, kernel=kernel, progress=progress)
    if len(points) < count:
        click.echo(f"boundcalc: the largest grid within n has {len(points):,} points", err=True)
    summary = {"design": name, "n": str(len(points)), "d": str(d), "seed": str(seed)}
    if output is not None:
        write_points(output, points)
    if output_format in ("table", "csv"):
        for lines in point_lines(points) if output is None else ():
            click.echo(lines, nl=False)
    else:
        table = points_table(points)
        emit(output_format, lambda: {**summary, "points": table.rows}, lambda: table)
