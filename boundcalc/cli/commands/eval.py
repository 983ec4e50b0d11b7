import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import formula_names
from boundcalc.errors import InputError
from boundcalc.numeric.context import Context


@subcommand(
    "eval",
    example="boundcalc eval --nu 2 --d 5\n"
    'boundcalc eval l2_rate "sqrt(C_tilde)" --nu 2 --d 5 --n 1e30 --unit --digits 50',
    takes="digits parameters formulas kernel spectrum header",
)
@click.argument(
    "expressions", nargs=-1, metavar="[NAME-OR-EXPRESSION]...", shell_complete=formula_names
)
def command(expressions: tuple[str, ...], digits: int, context: Context) -> Answer:
    """Evaluate constants and bounds, with certified digits.

    With no names, shows everything that the given parameters determine. A bound or a threshold is
    shown at its safe end, so that it can be quoted.
    """
    from boundcalc.numeric.overview import Overview, overview
    from boundcalc.numeric.results import Result, Results

    if expressions:
        context, written = context.asking(*expressions)
        bindings = context.bind()
        return Results([Result.of(tree, bindings, digits) for tree in written])
    if not (results := overview(context.bind(), digits)):
        raise InputError("name a formula, or give parameters that fix one, such as --nu 2 --d 5")
    return Overview(results)
