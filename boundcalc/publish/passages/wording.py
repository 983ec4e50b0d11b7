"""The sentences around a paper's formulas: domains, caveats and notes."""

from collections.abc import Iterable, Sequence

from boundcalc.answers.notes import NoteKind, kind_of, without
from boundcalc.catalogue.statement import Statement, probability_note
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import Prose, join, marked, maths, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node

# A passage says these in its own way, or is no place for them.
_UNWANTED = (
    NoteKind.DEFAULT,
    NoteKind.REPLACED,
    NoteKind.ASYMPTOTIC,
    NoteKind.PROBABILITY,
    NoteKind.READING,
    NoteKind.SHARPER,
    NoteKind.ADVICE,
    NoteKind.UNSET,
)


def trimmed(text: str, punctuation: str) -> Prose:
    return Prose.from_marked(marked(text).rstrip(punctuation))


def sentence(template: str, *values: object) -> Prose:
    """As `prose`, with one full stop at the end."""
    return prose("{}.", trimmed(prose(template, *values), "."))


def listed(texts: Sequence[str]) -> Prose:
    """a, b and c. A comma before the "and" keeps an "or" inside its own item."""
    last = ", and " if any(r"\text{ or }" in text for text in texts) else " and "
    return join(last, filter(None, [join(", ", texts[:-1]), texts[-1]]))


def _range(symbol: Symbol) -> Prose:
    """Such as 0 < rho_min <= 1."""
    if symbol.lower is None or symbol.upper is None:
        return maths("".join(symbol.limits) or symbol.name)
    below, above = ("<" if end else "<=" for end in (symbol.lower_open, symbol.upper_open))
    return maths(f"{symbol.lower} {below} {symbol.name} {above} {symbol.upper}")


def _tie(test: Node) -> Prose:
    """Brackets keep an "or" apart from the "and" of the list around it."""
    return prose("({})", join(" or ", test.args)) if test.op == "or" else maths(test)


def domains(symbols: Sequence[Symbol]) -> str:
    """A sentence that gives these parameters their domains."""
    free = {symbol.name for symbol in symbols}
    whole = [_range(symbol) for symbol in symbols if symbol.integer]
    real = [_range(symbol) for symbol in symbols if symbol.limits and not symbol.integer]
    ties = (parse_test(text) for symbol in symbols for text in symbol.requires)
    real += [_tie(test) for test in ties if test.names <= free]
    kind = "integers" if whole[1:] else "an integer"
    clauses = [prose("{} be {}", listed(whole), kind)] if whole else []
    clauses += [listed(real)] if real else []
    return sentence("Let {}", join(", and let ", clauses)) if clauses else ""


def is_probability(remark: str) -> bool:
    """Such a remark is a phrase, which can follow a claim or be made a sentence."""
    return kind_of(remark) is NoteKind.PROBABILITY


def in_sentences(remarks: Iterable[str]) -> list[str]:
    return [sentence("This holds {}", text) if is_probability(text) else text for text in remarks]


def caveats(statement: Statement, notes: Iterable[str] = (), has_sign: bool = False) -> list[str]:
    """What must go wherever the statement goes. A bound's own sign shows a hidden constant."""
    said: list[str] = []
    notes = list(notes)
    if (probability := statement.probability) is not None:
        said += [t for t in notes if is_probability(t)][:1] or [probability_note(probability)]
    if statement.replaced:
        said.append(f"This rests on a replaced entry: {', '.join(statement.replaced)}.")
    if statement.asymptotic and not has_sign:
        said.append("This is an asymptotic rate, with a hidden constant.")
    return [*said, *stated_notes(notes)]


def stated_notes(notes: Iterable[str]) -> list[str]:
    return [sentence("Note: {}", note) for note in without(notes, *_UNWANTED)]
