"""A passage as a theorem: every hypothesis first, then the claim, with its citation."""

from boundcalc.catalogue.grammar import parse_test
from boundcalc.catalogue.records import Symbol
from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import number
from boundcalc.publish.bibliography import citation
from boundcalc.publish.forms import Typesetter, environment, listed
from boundcalc.publish.passages import Item
from boundcalc.publish.widths import text_width


def _range(symbol: Symbol) -> str:
    """Such as 0 < rho_min <= 1, in the formula language."""
    if symbol.lower is None or symbol.upper is None:
        return "".join(symbol.limits) or symbol.name
    below, above = ("<" if end else "<=" for end in (symbol.lower_open, symbol.upper_open))
    lower, upper = (to_text(number(end)) for end in (symbol.lower, symbol.upper))
    return f"{lower} {below} {symbol.name} {above} {upper}"


def _domains(setter: Typesetter) -> str:
    passage = setter.passage
    fixed = {chain.first.value for chain in passage.given}
    free = passage.statement.parameters - fixed
    symbols = [symbol for symbol in passage.catalogue.symbols.values() if symbol.name in free]
    whole = [_range(symbol) for symbol in symbols if symbol.integer]
    real = [_range(symbol) for symbol in symbols if symbol.limits and not symbol.integer]
    real += [test for s in symbols for test in s.requires if parse_test(test).names <= free]
    clauses = [f"{listed(whole)} be {'integers' if whole[1:] else 'an integer'}"] if whole else []
    clauses += [listed(real)] if real else []
    return setter.prose(f"Let {', and let '.join(clauses)}.") if clauses else ""


def _provenance(setter: Typesetter) -> list[str]:
    """Where the statement departs from its source, and what the source is worth."""
    entry, catalogue = setter.passage.entry, setter.passage.catalogue
    errata = [catalogue.errata[key] for key in entry.errata] if entry else []
    said = [f"The source is corrected here: {e.repair}" for e in errata if e.kind == "false"]
    papers = (catalogue.papers.get(used.paper) for used in setter.passage.statement.rests_on)
    if any(paper and paper.name == "boundcalc" for paper in papers):
        said.append(
            "This rests on a result of the boundcalc project: model-written and unrefereed."
        )
    return [setter.prose(text) for text in said]


def theorem(setter: Typesetter, label: str = "") -> str:
    passage = setter.passage
    title, cited = (
        setter.title(),
        citation(passage.entry, passage.catalogue) if passage.entry else "",
    )
    # Without amsthm a heading cannot be broken, so what is too long for it opens the text.
    inside, outside = list(filter(None, [title, cited])), []
    while text_width(heading := "; ".join(inside)) > setter.width - 5:
        outside.append(inside.pop(0).rstrip(".") + ".")
    lines = [r"\sloppy", " ".join(outside), _domains(setter)]
    hypotheses = [Item(None, text) for text in passage.statement.assumes]
    hypotheses += [Item(chain, "") for chain in passage.conditions]
    if hypotheses:
        ends = [";"] * (len(hypotheses) - 1) + ["."]
        ended = [
            Item(item.chain, item.words + end) for item, end in zip(hypotheses, ends, strict=True)
        ]
        lines += ["Suppose that", setter.items(ended)]
    lines += ["Then"] if any(lines[2:]) and not passage.opening else []
    lines += setter.displayed(label, conditions=False)
    lines += [*map(setter.prose, passage.remarks), *_provenance(setter)]
    return environment("theorem", list(filter(None, lines)), f"[{{{heading}}}]" * bool(heading))
