from typing import TYPE_CHECKING

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context


@subcommand(
    "prove",
    example='boundcalc prove "theta_sort <= theta_cube"\n'
    'boundcalc prove "omega decreasing in d" --assume "d >= 5"\n'
    'boundcalc prove "log(n)^2/n <~ 1/sqrt(n)" --in n',
    takes="assume time_limit parameters formulas kernel pulse",
)
@click.argument("claim", shell_complete=formula_names)
@click.option("--in", "variable", metavar="SYMBOL", help="The symbol that varies in an order.")
@click.option("--to", metavar="PLACE", help="Where it tends, as for asymptotic.")
def command(
    claim: str,
    variable: str | None,
    to: str | None,
    assume: tuple[str, ...],
    time_limit: float,
    context: "Context",
) -> Answer:
    """Prove an inequality, or refute it at a point.

    CLAIM is a comparison, a chain of them, an order such as "A <~ B", or "EXPRESSION increasing in
    SYMBOL" (or decreasing, or strictly so). It is decided over the symbols' domains, under the
    assumptions and the conditions of the entries that it names.
    Exit status: 0 proved, 1 refuted or does not apply, 3 undecided.
    """
    from boundcalc.symbolic.proving.prove import judge

    return judge(claim, context, assume, time_limit, variable, to)
