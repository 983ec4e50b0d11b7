from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.empirical.kernels.registry import WITH_EXPANSIONS
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context

_PARAMETERS = ("n", "gamma", "lam", "sigma", "beta", "d")


@subcommand(
    "variance",
    example="boundcalc variance --kernel periodic-sobolev --beta 4 --n 128 --gamma 0,1/4\n"
    'boundcalc variance --kernel ntk --d 2 --n 200 --gamma 1/4 --lam 0,0.01 --function "x1*x2"',
    takes="header box seed plot few_digits parameters formulas kernel progress",
)
@click.option("--design", metavar="NAME", help="uniform or grid.  [default: uniform]")
@click.option("--points", type=click.Path(), metavar="FILE", help="Your own points.")
@click.option(
    "--function",
    metavar="EXPRESSION",
    help="The regression function, in x or x1, x2, ... It adds the bias and the whole error.",
)
def command(
    design: str | None,
    points: str | None,
    header: bool | None,
    columns: str | None,
    box: Any,
    function: str | None,
    context: "Context",
    **settings: Any,
) -> Answer:
    """The variance and error of interpolation and ridge regression in the gamma-norm.

    --n, --gamma and --lam may be lists. --lam 0, or none, is interpolation, and --gamma 0, or none,
    is the L2 norm. --sigma is the size of the noise. Each value has at least --digits digits.
    With no kernel, --beta chooses the circle's. A kernel whose eigenvalues are not known needs
    --points and --gamma 0, and its values are estimates with the digits that they have.
    """
    from boundcalc.empirical.arrays import MAX_DIMENSION
    from boundcalc.empirical.spectral.own_points import read_kernel_points
    from boundcalc.empirical.spectral.periodic import PeriodicSobolev
    from boundcalc.empirical.spectral.regression.survey import variance_survey
    from boundcalc.empirical.spectral.regression.targets import formula_function
    from boundcalc.numeric.value_lists import read_values

    given = context.parameters
    if context.kernel is None and "beta" not in given:
        raise InputError(f"name a kernel: {WITH_EXPANSIONS}")
    kernel: Any = context.kernel or PeriodicSobolev(given["beta"])
    if context.kernel is None and box != kernel.domain.box:
        raise InputError("--box needs --kernel")
    if points is None and columns is not None:
        raise InputError("--columns needs --points")
    for key, value in given.items():
        if key not in _PARAMETERS or (key == "beta" and not kernel.expansion):
            raise InputError(f"the variance does not depend on {key}")
        if kernel.expansion:
            kernel.spectrum().require_agreement(key, value)
    if design is not None and points is not None:
        raise InputError("give a design or your own points, not both")
    if function is not None and "sigma" not in given and not context.unit:
        raise InputError("the whole error needs the size of the noise: give --sigma, or --unit")
    own = None if points is None else read_kernel_points(points, kernel, header, columns)
    d = own.shape[1] if own is not None else getattr(kernel, "coordinates", MAX_DIMENSION)
    if not kernel.expansion and own is not None and read_values(given.get("d", str(d))) != [d]:
        raise InputError(f"the points have {d} coordinates, not {given['d']}")
    survey = variance_survey(
        kernel,
        sizes=read_values(given["n"]) if "n" in given else (),
        design=design or "uniform",
        points=own,
        gammas=read_values(given.get("gamma", "0")),
        lams=read_values(given.get("lam", "0")),
        target=None if function is None else formula_function(function, d),
        sigma=given.get("sigma", "1"),
        catalogue=context.catalogue,
        **settings,
    )
    return replace(survey, origin=points or survey.origin)
