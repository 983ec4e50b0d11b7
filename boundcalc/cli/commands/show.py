import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names
from boundcalc.numeric.context import Context


@subcommand(
    "show",
    example="boundcalc show l2_rate_sort\nboundcalc show l2_rate --nu 2 --d 5 --n 1e30",
    takes="parameters formulas",
)
@click.argument("name", shell_complete=formula_names)
def command(name: str, context: Context) -> Answer:
    """Show a formula with its hypotheses, source and errata.

    Also what it rests on and what uses it; and with parameters, its value and any sharper bound.
    """
    from boundcalc.numeric.results import Result
    from boundcalc.publish.manual.entries import description

    if (key := context.catalogue.key(name)) in context.catalogue and key not in context.parameters:
        context, _ = context.asking(name)
    described = description(context.catalogue, name)
    if not context.parameters:
        return described
    return described.at(Result.of(name, context.bind()))
