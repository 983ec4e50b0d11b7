"""Any answer in any format."""

import json
from dataclasses import dataclass
from typing import Any

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Document, Table, Verbatim
from boundcalc.answers.statuses import Outcome
from boundcalc.catalogue.records import Contents
from boundcalc.publish.tables import to_csv, to_markdown
from boundcalc.publish.terminal import printable, to_terminal

FORMATS = ("table", "json", "csv", "markdown", "latex")


@dataclass(frozen=True)
class Markup(Answer):
    """Text in its final form, such as LaTeX. Only JSON and CSV wrap it, under the name `key`."""

    key: str
    text: str
    outcome: Outcome = Outcome.ANSWERED

    def as_dict(self) -> dict[str, Any]:
        return {self.key: self.text}

    def as_document(self) -> Document:
        return [Verbatim(self.text)]

    def as_table(self) -> Table:
        return Table([self.key], [[self.text]])


def render(answer: Answer, output_format: str, contents: Contents | None = None) -> str:
    """`contents` has the LaTeX spellings of the names."""
    match output_format:
        case "table":
            return to_terminal(answer.as_document())
        case "json":
            return json.dumps(answer.as_dict(), indent=2)
        case "csv":
            return printable(to_csv(answer.as_records()))
        case _ if isinstance(answer, Markup):
            return printable(answer.text)
        case "markdown":
            return printable(to_markdown(answer.as_table()))
    from boundcalc.publish.latex.tables import booktabs

    return printable(booktabs(answer.as_table(), contents))
