"""What `evaluate` returns: a value with all that must be said of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from boundcalc.answers.answer import Answer, jsonable
from boundcalc.answers.document import Block, Detail, Document, Headline, Paragraph, Table, Tone
from boundcalc.answers.notes import NoteKind, note, without
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.catalogue.roles import Role
from boundcalc.language.prose import join, maths, prose
from boundcalc.numeric.conditions import hypothesis_details
from boundcalc.numeric.evaluated import Evaluation
from boundcalc.numeric.probability import Probability, probability_of
from boundcalc.numeric.sharper import Sharper, sharper_than

_RECORD = ("name", "exact", "value", "lower", "upper", "status", "source")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Evaluation):
    """One expression at given parameters, with its hypotheses and the bounds that beat it."""

    json_keys = (
        "source parameters unset defaults=statement.defaults conditions "
        "assumes=statement.assumes probability vacuous replaced=statement.replaced sharper notes"
    )

    @cached_property
    def sharper(self) -> tuple[Sharper, ...]:
        return sharper_than(self)

    @cached_property
    def probability(self) -> Probability | None:
        """With which it holds, by the union bound; None if it always does, or does not apply."""
        if self.status is Status.INVALID:
            return None
        return probability_of(self.statement, self.numbers, self.brackets)

    @property
    def source(self) -> str | None:
        return self.bindings.catalogue[self.entry.name].source if self.entry else None

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know beside the value and the conditions."""
        better = (note(NoteKind.SHARPER, "sharper: {}", other.sentence) for other in self.sharper)
        return (*self.own_notes, *better)

    @property
    def own_notes(self) -> list[str]:
        """Those that need no other bound to be evaluated."""
        notes = self.bindings.notes(self.statement)
        if self.status is Status.INVALID:
            notes = without(notes, NoteKind.PROBABILITY)
        if self.vacuous and self.entry:
            trivial = self.bindings.catalogue.quantities[self.entry.quantity].trivial
            words = "vacuous: no better than the trivial bound ${}$"
            notes.append(note(NoteKind.VACUOUS, words, trivial))
        if self.bindings.advice and self.statement.uses(Role.SAMPLE_SIZE):
            notes.append(note(NoteKind.ADVICE, "{}", self.bindings.advice))
        return notes

    @property
    def outcome(self) -> Outcome:
        return Outcome.NEGATIVE if self.status is Status.INVALID else Outcome.ANSWERED

    @property
    def verdict(self) -> str:
        """The decimal to quote, or why there is none."""
        if self.status is Status.INVALID:
            return "does not apply"
        quoted = self.quoted() or prose("needs {}", join(", ", map(maths, self.unset)))
        return prose("{}{}", quoted, self._status_label)

    @property
    def _status_label(self) -> str:
        return "" if self.status is Status.VALID else f" ({self.status})"

    def as_dict(self) -> dict[str, Any]:
        enclosure, decimals = self.enclosure, {"lower": "down", "upper": "up"}
        return {
            "name": self.name,
            "exact": jsonable(self.exact),
            "value": str(enclosure) if enclosure and enclosure.has_digits else None,
            **{key: enclosure and str(enclosure.rounded(way)) for key, way in decimals.items()},
            "quoted": str(self.quoted()) or None,
            "status": str(self.status),
            "kind": self.entry.kind if self.entry else "expression",
            **super().as_dict(),
        }

    def as_document(self) -> Document:
        exact, quoted, enclosure = self.exact_text(200), self.quoted(), self.enclosure
        said = f"= {exact}{self._status_label}" if exact and not quoted else self.verdict
        tone = Tone.BAD if self.status is Status.INVALID else Tone.PLAIN
        blocks: list[Block] = [Headline(f"{self.name} {said}", tone)]
        if self.entry:
            blocks.append(Paragraph(f"{self.entry.title} ({self.source})", 1))
        if exact and quoted and quoted != f"= {exact}":
            blocks.append(Detail("exact", exact))
        if enclosure and (quoted.startswith("≈") or self.is_wide):
            ends = f"[{enclosure.rounded('down')}, {enclosure.rounded('up')}]"
            blocks.append(Detail("within", ends))
        return blocks + hypothesis_details(self.conditions, self.statement.assumes, self.notes)

    def as_table(self) -> Table:
        return Results([self]).as_table()

    def __str__(self) -> str:
        if self.status is Status.INVALID:
            failing = next(c for c in self.conditions if c.holds is False)
            return f"{self.name} does not apply: {failing}"
        shown = self.quoted() or ((exact := self.exact_text(600)) and f"= {exact}")
        said = f"{self.name} {shown or 'needs ' + ', '.join(self.unset)}{self._status_label}"
        return f"{said} {self.probability.note}" if self.probability else said

    def __repr__(self) -> str:
        return f"<Result {self}>"


@dataclass(frozen=True)
class Results(Answer):
    """Several evaluations, as one answer."""

    results: Sequence[Result]

    json_keys = "results"

    @property
    def outcome(self) -> Outcome:
        return max(result.outcome for result in self.results)

    def as_document(self) -> Document:
        return [block for r in self.results for block in (Paragraph(), *r.as_document())][1:]

    def as_table(self) -> Table:
        """Each number at its safe end."""
        rows, notes = [], []
        for result in self.results:
            name, assumes = maths(result.name), result.statement.assumes
            rows.append((name, result.exact_text(40), result.verdict, result.source or ""))
            trusted = [prose("assumes that {}", join("; ", assumes))] if assumes else []
            said = (*(checked.sentence for checked in result.conditions), *trusted, *result.notes)
            notes += [prose("{}: {}", name, text) for text in said]
        return Table(("name", "exact", "value", "source"), rows, notes=notes)

    def as_records(self) -> Table:
        rows = []
        for result in self.results:
            record, conditions = result.as_dict(), "; ".join(map(str, result.conditions))
            cells = [record[key] or "" for key in _RECORD]
            rows.append([*cells, conditions, "; ".join(result.notes)])
        return Table((*_RECORD, "conditions", "notes"), rows)
