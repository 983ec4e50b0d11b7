from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names


@subcommand(
    "asymptotic",
    example="boundcalc asymptotic omega --in d\nboundcalc asymptotic l2_rate --in n --nu 2 --d 5",
    takes="assume time_limit parameters formulas kernel pulse",
)
@click.argument("expression", shell_complete=formula_names)
@click.option("--in", "variable", required=True, metavar="SYMBOL", help="The symbol that varies.")
@click.option(
    "--to",
    metavar="PLACE",
    help="oo, -oo or a number; 0+ or 0- takes one side.  "
    "[default: 0 for a positive real such as h, else oo]",
)
def command(expression: str, variable: str, **keys: Any) -> Answer:
    """Find a leading term and a limit.

    The other symbols are held fixed. The exit status is 1 if a bound's condition fails in the
    limit, since its formula is then no bound there.
    """
    from boundcalc.symbolic.asymptotics.leading_term import asymptotic

    return asymptotic(expression, variable, **keys)
