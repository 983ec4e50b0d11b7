import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context


@subcommand(
    "design",
    example="boundcalc design sobol --n 256 --d 3 -o points.csv\n"
    "boundcalc design power-greedy --n 100 --d 2 --sorted --kernel matern52\n"
    "boundcalc design power-greedy --extend points.csv --until 0.01 --kernel matern52",
    takes="seed box kernel header formulas format",
)
@click.argument("name", required=False)
@click.option("--design", "flagged", metavar="NAME", hidden=True)
@click.option(
    "--n", metavar="COUNT", help="The number of points, or of those to add. With --until, the most."
)
@click.option("--d", type=int, help="The dimension, unless --extend or --box shows it.")
@click.option("--sorted", is_flag=True, help="Place the points in the sorted simplex.")
@click.option("--extend", type=click.Path(), metavar="FILE", help="Start from these points.")
@click.option("--until", metavar="ERROR", help="Add points until this error is certified.")
@click.option("--ridge", default=0.0, help="That of the fit, if the runs are noisy.")
@click.option("--new-only", is_flag=True, help="Leave out the points of --extend.")
@click.option(
    "--budget", default=20.0, show_default=True, help="For each certificate, in roughly seconds."
)
@click.option("-o", "--output", type=click.Path(), help="A .csv, .tsv, .txt or .npy file to write.")
def command(
    name: str | None,
    flagged: str | None,
    n: str | None,
    d: int | None,
    extend: str | None,
    until: str | None,
    ridge: float,
    new_only: bool,
    budget: float,
    header: bool | None,
    columns: str | None,
    output: str | None,
    output_format: str,
    context: "Context",
    **options: Any,
) -> Answer | int:
    """Write the points of a design, as CSV on standard output or to a file.

    \b
    Random:        uniform, tilted, bump
    Grids:         grid, sorted-grid, vertex-grid, chebyshev
    Even:          sobol, farthest, power-greedy (needs --kernel)
    Unfavourable:  corners, clusters, hole

    The error of --until is the worst case for a function of norm 1, which certify bounds; with
    --ridge it is the posterior standard deviation. If it is not reached within 2,000 more points,
    or --n, the exit status is 3. The columns keep the names that they have in --extend.
    """  # fmt: skip
    from boundcalc.cli.progress import progress_bar
    from boundcalc.empirical import pointfiles
    from boundcalc.empirical.arguments import whole
    from boundcalc.empirical.arrays import MAX_COORDINATES
    from boundcalc.empirical.designs import DESIGNS, DesignListing, design
    from boundcalc.empirical.domain import Box, Domain

    if (name is None) == (flagged is None):
        raise InputError(f"name one design: {', '.join(DESIGNS)}")
    if output is not None:
        pointfiles.check_points_path(output)
    given, box = None, options["box"]
    shown: dict[str, Any] = {}
    if extend is not None:
        table = pointfiles.read_numbers(
            extend, in_cube=box == Box(), header=header, columns=columns
        )
        given = (table := table.coordinates()).points(Domain(box))
        shown = {"heading": table.heading, "unlisted": len(given) * new_only}
        if output is not None and os.path.exists(output) and os.path.samefile(output, extend):
            raise InputError(f"writing to {output} would lose its other columns: name another file")
    elif columns is not None or new_only:
        raise InputError("--columns and --new-only need --extend")
    elif d is None and len(box.lower) > 1:
        d = len(box.lower)
    name, count = name or flagged or "", None if n is None else whole(n, "n", 1, MAX_COORDINATES)
    with progress_bar(name) as progress:
        options |= {"kernel": context.kernel, "progress": progress}
        if extend is None and until is None and not ridge:
            if count is None or d is None:
                raise InputError(f"a design needs {'--n' if count is None else '--d'}")
            listing = DesignListing(name, options["seed"], design(name, count, d, **options))
            size = len(listing.points)
            remark = f"the largest grid within n has {size:,} points" if size < count else ""
        else:
            from boundcalc.empirical.extension import extend_design

            options |= {"name": name, "n": count, "d": d, "until": until, "budget": budget}
            extended = extend_design(given, ridge=ridge, **options)
            listing, remark = replace(extended, **shown), extended.sentence
    if remark:
        click.echo(f"boundcalc: {remark}", err=True)
    if output is not None and len(listing.listed):
        pointfiles.write_points(output, listing.listed, listing.heading)
    elif output is not None:
        click.echo(f"boundcalc: there is no point to write, so {output} is unchanged", err=True)
    if output_format not in ("table", "csv"):
        return listing
    # A large design is written a block at a time, and never held as text.
    for lines in pointfiles.point_lines(listing.listed, listing.heading) if output is None else ():
        click.echo(lines, nl=False)
    return listing.outcome
