from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names


@subcommand(
    "optimize",
    example="boundcalc optimize l2_rate --over nu --d 2 --n 1e12 --unit\n"
    'boundcalc optimize "lam + 1/(n*lam)" --over lam\n'
    'boundcalc optimize "lam^c + 1/(n*lam)" --over lam --rate-in n --assume "c > 0"',
    takes="assume digits time_limit parameters formulas kernel spectrum header pulse",
)
@click.argument("expression", metavar="NAME-OR-EXPRESSION", shell_complete=formula_names)
@click.option(
    "--over",
    multiple=True,
    metavar="NAME",
    help="A parameter to choose. May be repeated.  [default: the one unset]",
)
@click.option("--rate-in", metavar="NAME", help="Find the best order as this parameter grows.")
@click.option("--minimize", "goal", flag_value="minimum", help="The default for an upper bound.")
@click.option("--maximize", "goal", flag_value="maximum", help="The default for a lower bound.")
def command(expression: str, **keys: Any) -> Answer:
    """Find the choice of parameters that makes a bound best: numbers, formulas or orders.

    The answer is proved over every value that meets the conditions. A range for the parameter, as
    in --nu 1..20, limits the search.
    """
    from boundcalc.symbolic.solving.optimize import optimize

    return optimize(expression, **keys)
