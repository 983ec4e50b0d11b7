from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from boundcalc.cli import options
from boundcalc.cli.kernel_options import kernel_options, symmetry_options
from boundcalc.cli.output import emit
from boundcalc.errors import InputError, excerpt

if TYPE_CHECKING:
    from boundcalc.empirical.interpolation.interpolant import Interpolant
    from boundcalc.empirical.kernels.base import Array

# Up to this many points a job ends before a progress bar would have loaded.
_SMALL = 300


@options.command(
    "interpolate",
    example="boundcalc interpolate data.csv --kernel matern52 --at queries.csv --format csv\n"
    "boundcalc interpolate data.csv --kernel gaussian --sorted --point 0.2,0.7",
)
@click.argument("file", type=click.Path())
@click.option("--values", type=click.Path(), help="A file of values, if FILE holds points only.")
@click.option("--at", type=click.Path(), help="A file of points to evaluate at.")
@click.option("--point", multiple=True, metavar="X1,X2,...", help="One point to evaluate at.")
@kernel_options
@symmetry_options
@click.option("--ridge", default=0.0, help="Add this to the matrix's diagonal: ridge regression.")
@click.option("--power/--no-power", default=True, help="Whether to compute the power function.")
@click.option("--tolerance", type=float, help="The relative error that rounding may leave.")
@options.format_option
@options.catalogue_option
def command(
    file: str,
    values: str | None,
    at: str | None,
    point: tuple[str, ...],
    kernel: Any,
    ridge: float,
    power: bool,
    tolerance: float | None,
    output_format: str,
    catalogue: Any,
) -> None:
    """Fit the data in FILE, and evaluate the fit and its power function.

    FILE is CSV, TSV, whitespace-separated or .npy. Each row holds a point of the unit cube, and
    then its value. The error at a point is at most the power function times the norm of the
    function behind the data.
    """
    if kernel is None:
        raise InputError("name a kernel, such as --kernel matern52")
    if at is None and not point:
        raise InputError("say where to evaluate, with --at FILE or --point X1,X2,...")
    from boundcalc.empirical.interpolation.interpolant import Interpolant

    X, y = _data(file, values, kernel, distinct=not ridge)
    Z = _queries(at, point, X.shape[1])
    with _progress(len(X)):
        s = Interpolant(X, y, kernel, ridge=ridge, tolerance=tolerance)
        prediction = s.predict(Z) if power else None
        columns = {"value": prediction.values, "power": prediction.power} if prediction else {}
        columns = columns or {"value": s(Z)}
        norm, warning = s.norm, _warning(s, Z)
    if warning:
        click.echo(f"boundcalc: {warning}", err=True)
    _show(output_format, s, Z, columns, norm)


def _progress(n: int) -> Any:
    if n <= _SMALL:
        return nullcontext()
    from boundcalc.cli.progress import progress_bar

    return progress_bar("interpolate")


def _data(file: str, values: str | None, kernel: Any, distinct: bool) -> tuple["Array", "Array"]:
    from boundcalc.empirical import pointfiles
    from boundcalc.empirical.groups import Permutations

    # Sorting lets the reader name the file's own rows when two points share an orbit.
    sort = getattr(kernel, "group", None) == Permutations()
    if values is None:
        return pointfiles.read_samples(file, sorted=sort)
    return pointfiles.read_points(file, distinct=distinct, sorted=sort), pointfiles.read_values(
        values
    )


def _queries(at: str | None, typed: tuple[str, ...], d: int) -> "Array":
    import numpy as np

    from boundcalc.empirical.pointfiles import read_points

    blocks = [] if at is None else [read_points(at)]
    if blocks and blocks[0].shape[1] != d:
        raise InputError(
            f"{at}: its points have {blocks[0].shape[1]} coordinates, and the data's {d}"
        )
    for text in typed:
        try:
            coordinates = [float(part) for part in text.replace(",", " ").split()]
        except ValueError:
            coordinates = []
        if len(coordinates) != d or not all(0 <= x <= 1 for x in coordinates):
            raise InputError(f"--point takes {d} number(s) from 0 to 1, not {excerpt(text)}")
        blocks.append(np.array([coordinates]))
    return np.vstack(blocks)


def _warning(s: "Interpolant", Z: "Array") -> str:
    """Where float64 sufficed, the data's own rounding is as harmless as any other."""
    if not s.raised_precision or len(s.X) > 2 * _SMALL:
        return ""
    change = s.sensitivity(Z).max()
    if change <= 1e-6 * abs(s.y).max():
        return ""
    return (
        f"the fit is exact, but the data's 16th digits move it by about {change:.1g}; "
        "a shorter length scale, a rougher kernel or --ridge would steady it"
    )


def _show(
    output_format: str, s: "Interpolant", Z: "Array", columns: dict[str, "Array"], norm: float
) -> None:
    from boundcalc.publish.tables import Table

    def table() -> Table:
        form = repr if output_format == "csv" else "{:.7g}".format
        names = [*(f"x{k + 1}" for k in range(Z.shape[1])), *columns]
        cells = (map(form, column.tolist()) for column in (*Z.T, *columns.values()))
        fit = f"ridge regression (ridge {s.ridge:g})" if s.ridge else "interpolant"
        title = f"The {fit} of {len(s.X):,} points: {s.kernel}"
        return Table(names, list(zip(*cells, strict=True)), title, [f"norm ≈ {norm:.4g}"])

    def record() -> dict[str, Any]:
        return {
            "kernel": str(s.kernel),
            "n": str(len(s.X)),
            "ridge": repr(s.ridge),
            "norm": repr(norm),
            "points": [list(map(repr, z)) for z in Z.tolist()],
            "values": list(map(repr, columns["value"].tolist())),
            "power": list(map(repr, columns["power"].tolist())) if "power" in columns else None,
        }

    emit(output_format, record, table)
