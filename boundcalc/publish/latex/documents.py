"""Any entry, expression or answer as LaTeX."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Outcome
from boundcalc.catalogue.catalogue import Formula
from boundcalc.catalogue.records import Contents
from boundcalc.errors import InputError, unknown
from boundcalc.numeric.context import Context
from boundcalc.publish.latex.bibliography import reference_list, sources
from boundcalc.publish.latex.tables import booktabs
from boundcalc.publish.latex.theorems import theorem
from boundcalc.publish.latex.typesetter import Typesetter
from boundcalc.publish.latex.widths import LINE_WIDTH
from boundcalc.publish.passages.passage import Passage
from boundcalc.publish.passages.subjects import content

FORMS = ("equation", "aligned", "inline", "theorem", "math")
PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,amsthm,booktabs}
\newtheorem{theorem}{Theorem}"""


def typeset(
    said: Passage | Table,
    form: str = "equation",
    *,
    where: bool = True,
    spell: Mapping[str, str] | None = None,
    width: float = LINE_WIDTH,
    label: str = "",
    document: bool = False,
    contents: Contents | None = None,
) -> str:
    if (form := str(form).lower()) not in FORMS:
        raise unknown("form", form, FORMS)
    if not (isinstance(width, int | float) and 15 <= width <= 1000):
        raise InputError("the width is a line's, in em, from 15 to 1000; an article's is 32")
    if label and form not in ("equation", "theorem"):
        raise InputError("only an equation or a theorem has a number to label")
    references: list[str] = []
    if isinstance(said, Table):
        text = booktabs(said, contents, spell or {}, width)
    else:
        if not where or form == "math":
            said = replace(said, definitions=())
            if form != "theorem":
                said = replace(said, consequences=(), given=(), conditions=())
        # What fails or is undecided is never set as a theorem.
        if form == "theorem" and said.is_asserted and said.outcome is Outcome.ANSWERED:
            text = theorem(said, spell or {}, width, label)
            references = reference_list(sources([said.statement], said.catalogue))
        else:
            setter = Typesetter(said, spell or {}, width)
            unnumbered = {"aligned": setter.aligned, "inline": setter.inline, "math": setter.math}
            text = unnumbered[form]() if form in unnumbered else setter.equation(label)
        text = f"\\[\n{text}\n\\]" if document and form == "math" else text
    if not document:
        return text
    return "\n".join([PREAMBLE, r"\begin{document}", text, *references, r"\end{document}"])


def latex(
    subject: Any,
    /,
    *,
    form: str = "equation",
    expand: Iterable[str] = (),
    where: bool = True,
    spell: Mapping[str, str] | None = None,
    digits: int | None = None,
    steps: bool = False,
    width: float = LINE_WIDTH,
    label: str = "",
    document: bool = False,
    **context: Any,
) -> str:
    """LaTeX for a name, an expression, a comparison, or any result.

    With parameters it gives the value, rounded to the safe side. `form` is equation, aligned,
    inline, theorem or math. Constants keep their names, and are defined after the formula, unless
    they are in `expand` (or that is "all"). `where=False` leaves out definitions, conditions and
    parameters. `spell` maps names to LaTeX of your own, and `width` is a line's, in em. `steps`
    adds the working of a value or a proof, and `document` makes a file that compiles alone.
    """
    if isinstance(subject, Formula) and not context.get("catalogue"):
        context["catalogue"] = subject.catalogue
    asked = Context.of(context)
    return typeset(
        content(subject, asked, digits=digits, expand=expand, steps=steps),
        form,
        where=where,
        spell=spell,
        width=width,
        label=label,
        document=document,
        contents=asked.catalogue.contents,
    )
