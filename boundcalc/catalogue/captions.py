"""What a figure calls an entry, for a reader who has never seen its name."""

from collections.abc import Sequence

from boundcalc.catalogue.catalogue import Formula
from boundcalc.catalogue.records import bare
from boundcalc.catalogue.spellings import declared_spellings, left_side
from boundcalc.language.letters import is_letter
from boundcalc.language.prose import latex_maths, maths, prose
from boundcalc.language.spelling import checked_spelling


def caption(formula: Formula) -> str:
    """Its symbol or, if it has none, its title and source."""
    entry = formula.entry
    if entry.latex and entry.kind != "constant" and not entry.quantity:
        return prose("{} bound on ${}$", entry.kind, entry.name)  # The symbol is what it bounds.
    if entry.latex or (not entry.title and is_letter(bare(entry.name))):
        return maths(entry.name)
    words = entry.title or bare(entry.name).replace("_", " ")
    return prose("{} [{}]", words, formula.source) if entry.at and not entry.replaces else words


def _by_source(formula: Formula) -> str:
    entry = formula.entry
    if entry.latex or entry.custom or entry.kind == "constant" or not entry.quantity:
        return caption(formula)
    variant = "sorted" if formula.statement.setting["domain"] == "simplex" else ""
    bounded = declared_spellings(formula.catalogue.contents)[left_side(entry.quantity, variant)]
    return prose("{} by {}", latex_maths(checked_spelling(entry.quantity, bounded)), formula.source)


def legend(formulas: Sequence[Formula]) -> dict[str, str]:
    """A label for each name: what it bounds and its source, if those tell all of them apart."""
    for label in (_by_source, caption):
        if len(set((labels := {each.name: label(each) for each in formulas}).values())) == len(
            labels
        ):
            return labels
    return {key: prose("{} ({})", text, key) for key, text in labels.items()}
