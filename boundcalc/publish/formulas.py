"""Entries and expressions as LaTeX."""

from collections.abc import Iterable

from boundcalc.catalogue.catalogue import Catalogue, Expression, as_tree, builtin
from boundcalc.catalogue.latex import spellings, to_latex


def latex(
    expression: Expression, /, *, expand: Iterable[str] = (), catalogue: Catalogue | None = None
) -> str:
    """An entry's statement, or an expression, with the entries in `expand` written out."""
    catalogue, written = catalogue or builtin(), as_tree(expression)
    catalogue.statement(written)
    spelled = spellings(catalogue.contents)
    if written.op != "name" or written.value not in catalogue:
        return to_latex(catalogue.inline(written, expand), spelled)
    formula = catalogue[written.value]
    right = to_latex(catalogue.inline(formula.written, expand), spelled)
    if formula.kind == "constant" or not formula.quantity:
        return f"{to_latex(written, spelled)} = {right}"
    signs = (r"\lesssim", r"\gtrsim") if formula.statement.asymptotic else (r"\leq", r"\geq")
    return f"{formula.quantity.latex} {signs[formula.kind == 'lower']} {right}"
