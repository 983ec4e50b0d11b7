"""What a figure calls an entry, for a reader who has never seen its name."""

from boundcalc.catalogue.catalogue import Formula
from boundcalc.catalogue.records import bare
from boundcalc.language.letters import is_letter
from boundcalc.language.prose import maths, prose


def caption(formula: Formula) -> str:
    """Its symbol or, if it has none, its title and source."""
    entry = formula.entry
    if entry.latex and entry.kind != "constant" and not entry.quantity:
        return prose("{} bound on ${}$", entry.kind, entry.name)  # The symbol is what it bounds.
    if entry.latex or (not entry.title and is_letter(bare(entry.name))):
        return maths(entry.name)
    words = entry.title or bare(entry.name).replace("_", " ")
    return prose("{} [{}]", words, formula.source) if entry.at and not entry.replaces else words
