from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names
from boundcalc.errors import InputError


@subcommand(
    "compare",
    example="boundcalc compare l2_rate_sort l2_rate --nu 2 --d 1..30 --n 1e30 --unit\n"
    "boundcalc compare l2_rate_sort l2_rate --target 1e-3 --nu 2 --d 1..8 --unit",
    takes="assume plot few_digits time_limit parameters formulas kernel spectrum header pulse",
)
@click.argument(
    "expressions", nargs=-1, metavar="NAME-OR-EXPRESSION...", shell_complete=formula_names
)
@click.option("--target", metavar="NUMBER", help="Compare by what each needs to reach this.")
@click.option("--for", "unknown", metavar="NAME", help="What a target is solved for.  [default: n]")
@click.option("--confidence", metavar="NUMBER", help="Reach the target at random points.")
@click.option("--rate-in", metavar="NAME", help="Compare their orders as this parameter grows.")
def command(expressions: tuple[str, ...], **keys: Any) -> Answer:
    """Compare bounds: ratio, winner, crossovers, and where each applies.

    A parameter may take a range such as 1..30 or 1e6..1e30:*1000, or a list such as 1,2,4. The
    ratio is the first bound over each of the others. With --rate-in the answer is the condition on
    the exponents under which each has the smaller order, and --plot draws those regions.
    """
    from boundcalc.symbolic.solving.compare import compare

    if click.get_current_context().params["plot"] and keys["target"] is not None:
        raise InputError("--plot draws the bounds' values, so it cannot go with --target")
    return compare(*expressions, **keys)
