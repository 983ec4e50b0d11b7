from typing import Any

import click

from boundcalc.cli import options
from boundcalc.cli.file_options import header_option
from boundcalc.cli.output import ANSWERED, UNDECIDED, emit, say


@options.command("fill-distance", example="boundcalc fill-distance points.csv --sorted")
@click.argument("file", type=click.Path())
@header_option
@click.option("--sorted", "sort", is_flag=True, help="Of the sorted points, in the simplex.")
@click.option("--width", default=1e-6, show_default=True, help="The bracket's relative width.")
@click.option(
    "--budget", default=100.0, show_default=True, help="The most work, in billions of operations."
)
@options.format_option
@options.catalogue_option
def command(
    file: str,
    header: bool | None,
    sort: bool,
    width: float,
    budget: float,
    output_format: str,
    catalogue: Any,
) -> int:
    """Bracket the fill distance of the points in FILE, and show the farthest point found.

    FILE is CSV, TSV, whitespace-separated or .npy, with one point of the unit cube a row. If the
    budget runs out, the bracket is wider but still guaranteed, and the exit status is 3.
    """
    from boundcalc.cli.progress import progress_bar
    from boundcalc.empirical.fill import fill_distance
    from boundcalc.empirical.pointfiles import read_points
    from boundcalc.publish.experiment_tables import fill_table

    with progress_bar("budget") as progress:
        points = read_points(file, header=header)
        fill = fill_distance(points, sort, width=width, budget=budget, progress=progress)
    n, d = map(str, points.shape)
    record = fill.as_dict() | {"domain": "simplex" if sort else "cube", "n": n, "d": d}
    table = fill_table(record)

    def view() -> None:
        say(f"{record['lower']} ≤ {'h_sort' if sort else 'h'} ≤ {record['upper']}", bold=True)
        say(table.title, indent=2)
        say(f"farthest point found ({', '.join(f'{x:.7g}' for x in fill.point)})", indent=2)
        for note in table.notes:
            say(note, indent=2)

    emit(output_format, lambda: record, lambda: table, view)
    return ANSWERED if fill.converged else UNDECIDED
