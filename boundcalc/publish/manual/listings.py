"""The catalogue's formulas and parameters, a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Document, Table
from boundcalc.catalogue.catalogue import Catalogue, Formula
from boundcalc.errors import unknown
from boundcalc.language.prose import maths, prose


@dataclass(frozen=True)
class Listing(Answer):
    of: str  # formula or parameter
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def mentioning(self, *words: str) -> "Listing":
        found = [row for row in self.rows if all(w.lower() in " ".join(row).lower() for w in words)]
        if words and not found:
            raise unknown(self.of, " ".join(words), (row[0] for row in self.rows))
        return Listing(self.of, self.columns, found)

    def as_dict(self) -> dict[str, Any]:
        return {f"{self.of}s": [dict(zip(self.columns, row, strict=True)) for row in self.rows]}

    def as_document(self) -> Document:
        """A terminal has room for a name and one column of words."""
        if self.of != "formula":
            return [self.as_table()]
        rows = [(name, f"{title} ({kind}; {source})") for name, kind, title, source in self.rows]
        return [Table(("name", "title (kind; source)"), rows)]

    def as_table(self) -> Table:
        return Table(self.columns, self.rows)


def kind_text(formula: Formula) -> str:
    return f"{formula.kind}, asymptotic" if formula.entry.asymptotic else formula.kind


def formula_listing(catalogue: Catalogue) -> Listing:
    rows = [(maths(f.name), kind_text(f), f.title, f.source) for f in catalogue.values()]
    return Listing("formula", ("name", "kind", "title", "source"), rows)


def parameter_listing(catalogue: Catalogue) -> Listing:
    rows = [
        (maths(s.name), prose("{}{}", s.meaning, " (a scale constant)" * s.scale), s.domain)
        for s in catalogue.symbols.values()
    ]
    return Listing("parameter", ("name", "meaning", "domain"), rows)
