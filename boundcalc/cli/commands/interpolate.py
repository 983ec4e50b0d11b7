from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.empirical.domain import Box
    from boundcalc.numeric.context import Context


@subcommand(
    "interpolate",
    example="boundcalc interpolate data.csv --kernel matern52 --at queries.csv --format csv\n"
    "boundcalc interpolate data.csv --kernel gaussian --sorted --point 0.2,0.7\n"
    "boundcalc interpolate runs.csv --columns a,b:y --box=0:9 --kernel matern52 --point 2,7",
    takes="header box kernel symmetry premises formulas",
)
@click.argument("file", type=click.Path())
@click.option("--values", type=click.Path(), help="A file of values, if FILE holds points only.")
@click.option("--at", type=click.Path(), help="A file of points to evaluate at.")
@click.option("--point", multiple=True, metavar="X1,X2,...", help="One point to evaluate at.")
@click.option("--ridge", default=0.0, help="Add this to the matrix's diagonal: ridge regression.")
@click.option("--mean", default=0.0, help="A constant that the fit returns to, far from the data.")
@click.option("--power/--no-power", default=True, help="Whether to compute the power function.")
@click.option("--tolerance", type=float, help="The relative error that rounding may leave.")
def command(
    file: str,
    values: str | None,
    at: str | None,
    point: tuple[str, ...],
    header: bool | None,
    columns: str | None,
    box: "Box",
    ridge: float,
    mean: float,
    power: bool,
    tolerance: float | None,
    context: "Context",
    **assumed: float | None,
) -> Answer:
    """Fit the data in FILE, and evaluate the fit and its power function.

    FILE is CSV, TSV, whitespace-separated or .npy. Each row holds a point of the box, and then
    its value, unless --columns chooses others.

    If the values are exactly those of f, the error at a point is at most the power function times
    the norm of f for this kernel. The data cannot bound that norm from above: the norm shown is
    the fit's, and only a lower bound on it. With noise in the values, neither statement holds.
    Give your own bound as --norm, with --noise or --noise-bound if need be, to bound the error.

    With --ridge, the power function gives way to posterior_sd, the standard deviation of a
    Gaussian process whose noise has the ridge as its variance. It is no bound on the error of
    noisy data. The errors in CSV and JSON are those of rounding only.
    """
    kernel: Any = context.kernel
    if kernel is None:
        raise InputError("name a kernel, such as --kernel matern52")
    if at is None and not point:
        raise InputError("say where to evaluate, with --at FILE or --point X1,X2,...")
    from boundcalc.cli.progress import progress_bar
    from boundcalc.empirical.domain import SIMPLEX, Domain
    from boundcalc.empirical.interpolation.error_bounds import ErrorPremises
    from boundcalc.empirical.interpolation.inputs import read_inputs
    from boundcalc.empirical.interpolation.interpolant import Interpolant
    from boundcalc.empirical.interpolation.report import FitReport
    from boundcalc.empirical.interpolation.validation import LeaveOneOut

    if (premises := ErrorPremises.of(**assumed)) and not power:
        raise InputError("--norm needs the power function: leave out --no-power")
    # Sorting lets the reader name the file's own rows when two points share an orbit.
    domain = Domain.of(kernel.symmetry == SIMPLEX.group, box)
    distinct = not ridge and not (premises and (premises.noise or premises.noise_bound))
    data, y, Z = read_inputs(
        domain, file, values, at, point, distinct=distinct, header=header, columns=columns
    )
    if premises:
        premises.require_ridge(ridge, len(y))
    with progress_bar("fit") as progress:
        fit = Interpolant(
            data.values, y, kernel, ridge=ridge, tolerance=tolerance, mean=mean, progress=progress
        )
        left_out = LeaveOneOut.of(fit, data.values)
    with progress_bar("evaluate") as progress:
        report = FitReport(
            fit,
            Z,
            power,
            premises=premises,
            left_out=left_out,
            heading=data.heading,
            progress=progress,
        )
        warning = report.instability()
    if warning:
        click.echo(f"boundcalc: {warning}", err=True)
    return report
