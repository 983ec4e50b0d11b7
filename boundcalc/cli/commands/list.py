import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.errors import InputError
from boundcalc.numeric.context import Context
from boundcalc.publish.rendering import Markup


@subcommand(
    "list",
    example="boundcalc list eigenvalue\nboundcalc list --parameters",
    takes="formulas format",
)
@click.argument("words", nargs=-1)
@click.option("--parameters", "of_parameters", is_flag=True, help="List the parameters instead.")
@click.option("--reference", is_flag=True, help="Describe every entry in full, as Markdown.")
def command(
    words: tuple[str, ...],
    of_parameters: bool,
    reference: bool,
    output_format: str,
    context: Context,
) -> Answer:
    """List the formulas, or those that mention all the WORDS."""
    from boundcalc.publish.manual.listings import formula_listing, parameter_listing

    if not reference:
        listing = parameter_listing if of_parameters else formula_listing
        return listing(context.catalogue).mentioning(*words)
    if words or of_parameters or output_format not in ("table", "markdown"):
        raise InputError(
            "--reference is every entry, as Markdown: give no word, --parameters or --format"
        )
    from boundcalc.publish.manual.reference import reference_page

    return Markup("reference", reference_page(context.catalogue))
