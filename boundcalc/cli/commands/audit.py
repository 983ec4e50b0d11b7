from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import flag
from boundcalc.publish.rendering import Markup

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context


@subcommand(
    "audit",
    example="boundcalc audit\n"
    "boundcalc audit pointwise_error_sharp --nu 2 --cases 200\n"
    "boundcalc audit --formulas mine.toml",
    takes="seed format parameters formulas kernel progress",
)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--cases", type=int, default=60, show_default=True, help="Cases for each entry.")
@click.option(
    "--time-limit",
    "--timeout",
    type=float,
    default=10.0,
    show_default=True,
    metavar="SECONDS",
    help="When an entry's search starts no further case.",
)
def command(
    names: tuple[str, ...], output_format: str, context: "Context", **search: Any
) -> Answer:
    """Recompute the errata, or search for counterexamples to bounds.

    With no NAME it recomputes every erratum or, with --formulas, searches each bound that the file
    adds or changes. NAME is an entry that has a check, or an erratum. A kernel or a parameter that
    you give stays fixed, and the search varies the rest. The exit status is 1 if a bound is refuted
    or an erratum is not confirmed, and 3 if a search is undecided.
    """
    from boundcalc.empirical.audit import audit
    from boundcalc.empirical.audit.attempts import KERNEL_OPTIONS
    from boundcalc.publish.manual.errata import errata_page

    # A search sets the scale constants itself, from the kernel or to 1, so --unit changes nothing.
    result = audit(*names, context=context, **search)
    if output_format == "markdown" and not result.searches:
        return Markup("markdown", errata_page(result.errata), result.outcome)
    given = click.get_current_context().params
    own = [("formulas", path) for path in given["formulas"]]
    own += [(key, given[key]) for key in KERNEL_OPTIONS if given[key]]
    return replace(result, flags=tuple(word for key, value in own for word in (flag(key), value)))
