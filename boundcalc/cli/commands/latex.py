from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import assignments, flag, formula_names
from boundcalc.errors import InputError
from boundcalc.publish.rendering import Markup

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context


@subcommand(
    "latex",
    example="boundcalc latex l2_rate_sort --expand P --form theorem\n"
    "boundcalc latex P --nu 2 --d 5 --unit --steps\n"
    'boundcalc latex "l2_rate <= 1e-3" --solve-for n --nu 2 --d 5 --unit',
    takes="assume time_limit parameters formulas kernel spectrum header format",
)
@click.argument(
    "expression", required=False, metavar="NAME-OR-EXPRESSION", shell_complete=formula_names
)
@click.option(
    "--form",
    type=click.Choice(("equation", "aligned", "inline", "theorem", "math"), case_sensitive=False),
    default="equation",
    help="math is the formula alone, for your own display.  [default: equation]",
)
@click.option("--expand", multiple=True, metavar="NAME", help="Write this constant out, or all.")
@click.option("--no-where", is_flag=True, help="Leave out definitions, conditions and parameters.")
@click.option("--spell", multiple=True, metavar="NAME=LATEX", help="Spell a symbol your own way.")
@click.option("--steps", is_flag=True, help="Show the working of a value or a proof.")
@click.option("--simplify", is_flag=True, help="Simplify the expression.")
@click.option("--prove", is_flag=True, help="Prove or refute the comparison.")
@click.option("--in", "growing", metavar="NAME", help="What grows in a claim such as A <~ B.")
@click.option("--solve-for", metavar="NAME", help="Solve the comparison for this parameter.")
@click.option("--sufficient", is_flag=True, help="Give a simple solution that is proved enough.")
@click.option(
    "--optimize-over", multiple=True, metavar="NAME", help="Find the best value of this parameter."
)
@click.option("--rate-in", metavar="NAME", help="Optimise by order, as this parameter grows.")
@click.option("--asymptotic-in", metavar="NAME", help="The leading term in this parameter.")
@click.option("--to", metavar="PLACE", help="Where that parameter tends, as for asymptotic.")
@click.option("--digits", type=int, help="Significant digits.  [default: 3; all of a solution]")
@click.option("--width", type=float, default=32.0, help="Of a line, in em.  [default: 32]")
@click.option("--label", default="", metavar="KEY", help="Label the equation.")
@click.option("--document", is_flag=True, help="Print a document that compiles by itself.")
@click.option("--bibtex", is_flag=True, help="Print the sources instead: with no name, all.")
def command(
    expression: str | None,
    form: str,
    expand: tuple[str, ...],
    no_where: bool,
    spell: tuple[str, ...],
    steps: bool,
    to: str | None,
    rate_in: str | None,
    sufficient: bool,
    growing: str | None,
    assume: tuple[str, ...],
    digits: int | None,
    width: float,
    label: str,
    document: bool,
    bibtex: bool,
    time_limit: float,
    output_format: str,
    context: "Context",
    **questions: Any,
) -> Answer:
    """Print a formula, a value or a derived result as LaTeX.

    With parameters it gives the value, rounded to the safe side and with the matching sign.
    """
    from boundcalc.publish.latex import bibliography
    from boundcalc.publish.latex.documents import typeset
    from boundcalc.publish.latex.typesetter import Typesetter
    from boundcalc.publish.passages.passage import Passage
    from boundcalc.publish.passages.subjects import content
    from boundcalc.publish.questions import ask

    if expression is None and not bibtex:
        raise InputError("name a formula or give an expression, such as l2_rate_sort")
    asked = {key: value for key, value in questions.items() if value}
    if len(asked) > 1:
        raise InputError(f"{' and '.join(map(flag, asked))} cannot be combined")
    if assume and not asked:
        raise InputError("--assume goes with a question, such as --prove or --optimize-over")
    if to and not asked.keys() & {"asymptotic_in", "prove"}:
        raise InputError("--to goes with --asymptotic-in or --prove")
    if growing and "prove" not in asked:
        raise InputError("--in goes with --prove")
    if rate_in and "optimize_over" not in asked:
        raise InputError("--rate-in goes with --optimize-over")
    if sufficient and "solve_for" not in asked:
        raise InputError("--sufficient goes with --solve-for")
    if bibtex and asked:
        raise InputError(f"--bibtex and {flag(min(asked))} cannot be combined")
    if bibtex:
        named = [context.reading(expression, test=None)[1]] if expression else []
        return Markup("bibtex", bibliography.bibtex(*named, catalogue=context.catalogue))
    subject: Any = expression
    for key, variable in asked.items():
        options = {"time_limit": time_limit, **({"to": to} if to else {})}
        options |= {"rate_in": rate_in} if rate_in else {}
        options |= {"sufficient": True} if sufficient else {}
        subject = ask(
            key.partition("_")[0], [subject], growing or variable, context, assume, **options
        )
    said = content(
        subject, None if asked else context, digits=digits, expand=" ".join(expand), steps=steps
    )
    assert isinstance(said, Passage)
    spelling = assignments(spell, "--spell")
    text = typeset(
        said, form, where=not no_where, spell=spelling, width=width, label=label, document=document
    )
    if output_format == "markdown":
        text = Typesetter(said, spelling, width).markdown()
    return Markup("latex", text, said.outcome)
