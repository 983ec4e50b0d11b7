"""A passage as a theorem: every hypothesis first, then the claim, with its citation."""

from collections.abc import Mapping
from dataclasses import replace

from boundcalc.language.prose import Prose, marked, prose
from boundcalc.publish.latex.bibliography import citation
from boundcalc.publish.latex.typesetter import Typesetter, environment
from boundcalc.publish.latex.widths import text_width
from boundcalc.publish.passages.passage import Item, Passage

_BOLD = 1.15  # how much wider than roman type
_THEOREM_NUMBER = 7.5  # em


def _provenance(setter: Typesetter) -> list[str]:
    """Where the statement departs from its source, and what the source is worth."""
    entry, catalogue = setter.passage.entry, setter.passage.catalogue
    errata = [catalogue.errata[key] for key in entry.errata] if entry else []
    places = dict.fromkeys(erratum.at for erratum in errata if erratum.kind == "false")
    said = [f"The printed {at} does not hold in full, and is corrected here." for at in places]
    if any(catalogue[used.name].is_ours for used in setter.passage.statement.rests_on):
        said.append(
            "This rests on a result of the boundcalc project: model-written and unrefereed."
        )
    return [setter.prose(text) for text in said]


def theorem(passage: Passage, spell: Mapping[str, str], width: float, label: str) -> str:
    let, passage = passage.with_domains()
    opening = marked(passage.opening)
    then = f"Then {opening[:1].lower()}{opening[1:]}"
    setter = Typesetter(replace(passage, opening=""), spell, width)
    passage = setter.passage
    title = setter.prose(passage.entry.title) if passage.entry else ""
    cited = citation(passage.entry, passage.catalogue) if passage.entry else ""
    # Without amsthm a heading cannot be broken, so what is too long for it opens the text.
    inside, outside = list(filter(None, [title, cited])), []
    while _BOLD * text_width(heading := "; ".join(inside)) > setter.width - _THEOREM_NUMBER:
        outside.append(inside.pop(0).rstrip(".") + ".")
    lines = [r"\sloppy", " ".join(outside), setter.prose(let)]
    hypotheses = [Item(None, text) for text in passage.statement.assumes]
    hypotheses += [Item(chain, "") for chain in passage.conditions]
    if hypotheses:
        ends = [";"] * (len(hypotheses) - 1) + ["."]
        ended = [
            Item(chain, prose("{}{}", words, end))
            for (chain, words), end in zip(hypotheses, ends, strict=True)
        ]
        lines += ["Suppose that", setter.items(ended)]
    lines += [setter.prose(Prose.from_marked(then if any(lines[2:]) else opening))]
    lines += setter.displayed(label, conditions=False)
    lines += [*map(setter.prose, passage.remarks), *_provenance(setter)]
    stated = environment("theorem", list(filter(None, lines)), f"[{{{heading}}}]" * bool(heading))
    return "\n".join([stated, *setter.listing()])
