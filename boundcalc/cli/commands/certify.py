from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.empirical.domain import Box
    from boundcalc.numeric.context import Context


@subcommand(
    "certify",
    example="boundcalc certify points.csv --kernel matern52 --sorted\n"
    "boundcalc certify runs.csv --columns a,b:y --box=0:9 --kernel matern52 --norm 50",
    takes="header box kernel symmetry premises formulas progress",
)
@click.argument("file", type=click.Path())
@click.option("--within", metavar="LO:HI,...", help="Bound only this part of the box.")
@click.option("--ridge", default=0.0, help="Add this to the matrix's diagonal: ridge regression.")
@click.option("--mean", default=0.0, help="A constant that the fit returns to, far from the data.")
@click.option("--nu", type=int, help="The smoothness that the theorems use.  [default: the best]")
@click.option(
    "--budget", default=120.0, show_default=True, help="The most work, in roughly seconds."
)
def command(
    file: str,
    header: bool | None,
    columns: str | None,
    box: "Box",
    context: "Context",
    **options: Any,
) -> Answer:
    """Bound the worst-case error of interpolation on the points in FILE.

    It shows a guaranteed bound on the power function over the whole box and the largest value
    found, and on the unit cube the paper's bound and the sharper bound. Each is for exact values of
    a function of norm at most 1. If the last two end more than a factor 2 apart, both still hold
    and the exit status is 3.

    With --norm it also bounds the error in the data's units. Values, named by the header or by
    --columns, sharpen that bound. Noisy values need --ridge, and --noise or --noise-bound.

    With --sorted the norm is the sorted kernel's. The upper bounds then also hold for invariant
    functions of norm at most 1 for the plain kernel, whose worst case may be below the value found.
    """
    kernel: Any = context.kernel
    if kernel is None:
        raise InputError("name a kernel, such as --kernel matern52")
    from boundcalc.empirical.certification.certificate import certify
    from boundcalc.empirical.domain import CUBE, SIMPLEX, Domain
    from boundcalc.empirical.pointfiles import read_numbers

    table = read_numbers(file, in_cube=box == CUBE.box, header=header, columns=columns)
    # Sorting lets the reader name the file's own rows when two points share an orbit.
    domain, inputs = Domain.of(kernel.symmetry == SIMPLEX.group, box), table.coordinates()
    inputs.points(domain, distinct=not options["ridge"])
    if options["norm"] is not None and inputs.width < table.width:
        # Unlike coordinates in the cube, a value such as 1.200 may be in the thousands.
        options["y"] = read_numbers(file, header=header, columns=columns).samples()[1]
    return certify(inputs.values, kernel, catalogue=context.catalogue, **options)
