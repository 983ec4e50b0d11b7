import decimal
from typing import TYPE_CHECKING, Any

import click

from boundcalc.cli import options
from boundcalc.cli.kernel_options import kernel_options
from boundcalc.cli.output import emit
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.empirical.certification.ladder import Certificate
    from boundcalc.numeric.results import Result
    from boundcalc.publish.tables import Table

_DIGITS = 4


@options.command("certify", example="boundcalc certify points.csv --kernel matern52 --sorted")
@click.argument("file", type=click.Path())
@kernel_options
@click.option("--sorted", "sort", is_flag=True, help="For the sorted kernel.")
@click.option("--nu", type=int, help="The smoothness that the theorems use.  [default: the best]")
@click.option(
    "--budget", default=120.0, show_default=True, help="The most work, in roughly seconds."
)
@options.format_option
@options.catalogue_option
def command(
    file: str,
    kernel: Any,
    sort: bool,
    nu: int | None,
    budget: float,
    output_format: str,
    catalogue: Any,
) -> None:
    """Bound the worst-case error of interpolation on the points in FILE.

    It shows the paper's bound, the sharper bound, a guaranteed bound on the power function over
    the whole cube, and the largest value found. Each is for functions of norm at most 1.
    """
    if kernel is None:
        raise InputError("name a kernel, such as --kernel matern52")
    from boundcalc.cli.progress import progress_bar
    from boundcalc.empirical.certification.ladder import certify
    from boundcalc.empirical.pointfiles import read_points

    points = read_points(file, distinct=True, sorted=sort)
    with progress_bar("certify") as progress:
        certificate = certify(
            points,
            kernel,
            sorted=sort,
            nu=nu,
            budget=budget,
            catalogue=catalogue,
            progress=progress,
        )
    emit(output_format, lambda: _record(certificate), lambda: _table(certificate))


def _outward(value: float, rounding: str, digits: int = _DIGITS) -> str:
    return str(decimal.Context(digits, rounding).create_decimal(value)).lower()


def _bracket(lower: float, upper: float, digits: int = 12) -> dict[str, str]:
    """Rounded outwards, so that the decimals are a bracket too."""
    return {
        "lower": _outward(lower, decimal.ROUND_FLOOR, digits),
        "upper": _outward(upper, decimal.ROUND_CEILING, digits),
    }


def _record(certificate: "Certificate") -> dict[str, Any]:
    power = certificate.power
    return {
        "kernel": str(certificate.kernel),
        "n": str(certificate.n),
        "d": str(certificate.d),
        "fill_distance": _bracket(certificate.fill.lower, certificate.fill.upper),
        "paper": certificate.paper and certificate.paper.as_dict(),
        "sharp": certificate.sharp and certificate.sharp.as_dict(),
        **_bracket(power.lower, power.upper),
        "point": list(map(repr, power.point)),
        "ratio": _outward(power.ratio, decimal.ROUND_CEILING) if power.lower else None,
        "notes": _notes(certificate),
    }


def _table(certificate: "Certificate") -> "Table":
    from boundcalc.publish.tables import Table

    power = certificate.power
    ends, point = _bracket(power.lower, power.upper, _DIGITS), (f"{x:.6g}" for x in power.point)
    rows = [
        _theorem_row("paper's bound", certificate.paper),
        _theorem_row("sharper bound", certificate.sharp),
        ["power function", f"≤ {ends['upper']}", "guaranteed over the whole cube"],
        ["largest found", f"≥ {ends['lower']}", f"guaranteed, at ({', '.join(point)})"],
    ]
    title = f"Worst-case error for ‖f‖ ≤ 1: {certificate.kernel}"
    return Table(["bound", "error", "from"], rows, title, _notes(certificate))


def _theorem_row(label: str, result: "Result | None") -> list[str]:
    if result is None:
        return [label, "does not apply", "it needs a kernel with nu ≥ 1"]
    source = f"{result.name}, nu = {result.numbers['nu']}"
    if result.status != "valid" or result.upper is None:
        return [label, "does not apply" if result.status == "invalid" else "unknown", source]
    return [label, f"≤ {result.safe(_DIGITS)}", source + (", vacuous" if result.vacuous else "")]


def _notes(certificate: "Certificate") -> list[str]:
    fill, power = certificate.fill, certificate.power
    notes = [
        f"n = {certificate.n}, d = {certificate.d}, "
        f"fill distance ≤ {_outward(fill.upper, decimal.ROUND_CEILING)}"
    ]
    for result in filter(None, (certificate.paper, certificate.sharp)):
        notes += [f"{result.name}: {c}" for c in result.conditions if c.holds is not True][:1]
        if result.statement.replaced:
            notes.append(f"{result.name} rests on replaced {', '.join(result.statement.replaced)}")
        if result.status == "valid" and result.upper is not None and result.upper < power.lower:
            notes.append(f"{result.name} is violated: it is below a value that was found")
    if certificate.sharp:
        notes.append("the sharper bound is this project's own, model-written and unrefereed")
    if not power.lower:
        notes.append(
            "no value could be certified from below: the points are too many for the budget"
        )
    elif power.ratio > 2:
        notes.append("the budget did not bring the last two within a factor 2; both still hold")
    return notes
