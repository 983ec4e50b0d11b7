"""Everything that some parameters determine, on one screen."""

from boundcalc.answers.document import Block, Document, Paragraph, Table
from boundcalc.answers.notes import NoteKind, kind_of, without
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.catalogue.catalogue import as_tree
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.parameters import Bindings
from boundcalc.numeric.results import Result, Results


class Overview(Results):
    """Constants, then bounds, then what must be said of them."""

    @property
    def outcome(self) -> Outcome:
        return Outcome.ANSWERED  # No bound was asked for, so none is refused.

    def as_document(self) -> Document:
        constants = [r for r in self.results if r.entry and r.entry.kind == "constant"]
        bounds = [r for r in self.results if r not in constants]
        rows = [(r.name, r.exact_text(24), r.verdict, _place(r)) for r in constants]
        blocks: list[Block] = [Table(("constant", "exact", "decimal", "source"), rows)]
        if bounds:
            bound_rows = [(r.name, r.verdict, _place(r)) for r in bounds]
            blocks += [Paragraph(), Table(("bound", "value", "source"), bound_rows)]
        remarks = self._remarks()
        if unset := sorted({name for result in self.results for name in result.unset}):
            remarks.append(f"Unset: {', '.join(unset)}. Give values, or --unit for 1.")
        last = ["`boundcalc show NAME` has the hypotheses."] if bounds else []
        if any(_place(result) == "ours" for result in self.results):
            last.append("Ours are model-written and unrefereed.")
        return [*blocks, *map(Paragraph, filter(None, [*remarks, " ".join(last)]))]

    def _remarks(self) -> list[str]:
        """Each once, with the names that it concerns."""
        said: dict[str, list[str]] = {}
        for result in self.results:
            fails = result.status is Status.INVALID
            unmet = [str(c) for c in result.conditions if c.holds is (False if fails else None)]
            # A sharper bound has a row of its own here, and a default matters only with a value.
            for text in (*unmet, *without(result.own_notes, *[NoteKind.DEFAULT] * fails)):
                short = "vacuous" if kind_of(text) is NoteKind.VACUOUS else text
                said.setdefault(short, []).append(result.name)
        general = {source.note for source in self.results[0].bindings.derived.values()}
        return [t if t in general else f"{', '.join(names)}: {t}" for t, names in said.items()]


def _place(result: Result) -> str:
    entry = result.entry
    if entry and result.bindings.catalogue[entry.name].is_ours:
        return "ours"
    return entry.at.split(", ")[0] if entry and entry.at else result.source or ""


def overview(bindings: Bindings, digits: int = DEFAULT_DIGITS) -> list[Result]:
    """Every headline entry that the parameters determine, up to scale constants."""
    catalogue, given = bindings.catalogue, bindings.given
    scale = set(catalogue.scale_constants)
    results: list[Result] = []
    files = set()
    for entry in catalogue.entries.values():
        if not entry.overview:
            continue
        # What the entry names directly rules most of them out, with no need to expand them.
        direct = (as_tree(entry.expr).names & catalogue.symbols.keys()) - entry.defaults.keys()
        if any(catalogue.symbols[key].fallback not in given for key in direct - given - scale):
            continue
        statement = catalogue.statement(entry.name, given, bindings.trees)
        if bindings.objection(statement):
            continue
        needed = statement.parameters - scale
        # An entry with no parameter is shown only beside its neighbours.
        if needed <= given and (needed or entry.file in files):
            files.add(entry.file)
            results.append(Result.of(entry.name, bindings, digits))
    return results
