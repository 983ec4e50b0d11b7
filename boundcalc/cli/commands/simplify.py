from typing import Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names


@subcommand(
    "simplify",
    example='boundcalc simplify "l2_rate_sort / l2_rate"\nboundcalc simplify C_tilde --nu 2 --unit',
    takes="assume time_limit parameters formulas kernel pulse",
)
@click.argument("expression", shell_complete=formula_names)
def command(expression: str, **keys: Any) -> Answer:
    """Simplify an expression, with any parameters set.

    The result holds under the conditions that are listed with it. To keep a parameter that has a
    default as a symbol, set it to itself: --alpha alpha.
    """
    from boundcalc.symbolic.algebra.simplify import simplify

    return simplify(expression, **keys)
