from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names


@subcommand(
    "solve",
    example='boundcalc solve "l2_rate <= 1e-3" --for n --nu 2 --d 5 --unit\n'
    'boundcalc solve "fill_design <= 0.1" --confidence 0.99 --d 2 --unit',
    takes="assume digits time_limit parameters formulas kernel spectrum header pulse",
)
@click.argument("target", shell_complete=formula_names)
@click.option("--for", "unknown", metavar="NAME", help="The unknown.  [default: the one unset]")
@click.option("--least", "extreme", flag_value="least", help="Find the least solution.")
@click.option("--greatest", "--largest", "extreme", flag_value="greatest", help="Or the greatest.")
@click.option(
    "--confidence",
    metavar="NUMBER",
    help="Meet the target with this probability, at random points.",
)
@click.option("--sufficient", is_flag=True, help="Give a simple formula that is enough.")
def command(target: str, **keys: Any) -> Answer:
    """Solve a target for one parameter, within the conditions.

    An integer is the least that works, proved over its whole domain. A real number is the boundary,
    rounded to the side where the target holds. A range for the unknown, as in --nu 1..20, limits
    the search. With other parameters unset, the answer is a closed form with its provisos.
    """
    from boundcalc.symbolic.solving.solve import solve

    return solve(target, **keys)
