from typing import TYPE_CHECKING, Any

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand
from boundcalc.cli.options import assignments, flag, formula_names
from boundcalc.errors import InputError
from boundcalc.publish.rendering import Markup

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context

_QUESTIONS = ("simplify", "prove", "solve_for", "optimize_over", "asymptotic_in")
_GOES_WITH = {
    "to": ("asymptotic_in", "prove"),
    "in": ("prove",),
    "rate_in": ("optimize_over",),
    "sufficient": ("solve_for",),
}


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
@click.option("--in", metavar="NAME", help="What grows in a claim such as A <~ B.")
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
    assume: tuple[str, ...],
    output_format: str,
    context: "Context",
    **keys: Any,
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

    asked = [key for key in (*_QUESTIONS, "bibtex") if keys[key]]
    if len(asked) > 1:
        raise InputError(f"{' and '.join(map(flag, asked))} cannot be combined")
    question = next(iter(asked), "")
    if expression is None and question != "bibtex":
        raise InputError("name a formula or give an expression, such as l2_rate_sort")
    if assume and question not in _QUESTIONS:
        raise InputError("--assume goes with a question, such as --prove or --optimize-over")
    options = {key: keys[key] for key in _GOES_WITH if keys[key]}
    for key in options:
        if question not in _GOES_WITH[key]:
            raise InputError(f"{flag(key)} goes with {' or '.join(map(flag, _GOES_WITH[key]))}")
    if question == "bibtex":
        named = [context.reading(expression, test=None)[1]] if expression else []
        return Markup("bibtex", bibliography.bibtex(*named, catalogue=context.catalogue))
    subject: Any = expression
    if question:
        kind, variable = question.partition("_")[0], options.pop("in", keys[question])
        subject = ask(
            kind, [subject], variable, context, assume, time_limit=keys["time_limit"], **options
        )
    shaping = {"digits": keys["digits"], "expand": " ".join(keys["expand"]), "steps": keys["steps"]}
    said = content(subject, None if question else context, **shaping)
    assert isinstance(said, Passage)
    spell = assignments(keys["spell"], "--spell")
    layout = {key: keys[key] for key in ("form", "width", "label", "document")}
    text = typeset(said, where=not keys["no_where"], spell=spell, **layout)
    if output_format == "markdown":
        text = Typesetter(said, spell, keys["width"]).markdown()
    return Markup("latex", text, said.outcome)
