"""The base of every result: its JSON, its document, and what it comes to."""

from collections.abc import Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

from boundcalc.answers.display import Displayed
from boundcalc.answers.document import Document, Table, tabulated
from boundcalc.answers.statuses import Outcome
from boundcalc.errors import InputError
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node

if TYPE_CHECKING:
    from boundcalc.answers.plots import Plot


def jsonable(value: Any) -> Any:
    """Trees become text in the formula language, and so does any number but an int or a float."""
    if value is None or type(value) in (bool, int, float):
        return value
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return to_text(value) if isinstance(value, Node) else str(value)


class Record:
    """Something with a JSON form.

    `json_keys` lists attributes, as in "status input=written assumes=statement.assumes". A class's
    own keys come before those of its bases.
    """

    json_keys: ClassVar[str] = ""

    def as_dict(self) -> dict[str, Any]:
        """The JSON form."""
        found: dict[str, Any] = {}
        for owner in type(self).__mro__:
            for item in vars(owner).get("json_keys", "").split():
                key, _, path = item.partition("=")
                if key not in found:
                    found[key] = jsonable(attrgetter(path or key)(self))
        return found


class Answer(Record, Displayed):
    """What a command prints and its function returns. Define `as_document` or `as_table`."""

    @property
    def outcome(self) -> Outcome:
        return Outcome.ANSWERED

    def as_document(self) -> Document:
        """For a terminal."""
        return [self.as_table()]

    def as_table(self) -> Table:
        """For a reader, in Markdown, LaTeX or a notebook."""
        return tabulated(self.as_document())

    def as_records(self) -> Table:
        """For a program, in CSV."""
        return self.as_table()

    def as_plot(self) -> "Plot":
        raise InputError("this answer has no plot")
