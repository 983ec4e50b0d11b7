"""Evaluations as tables."""

from collections.abc import Sequence

from boundcalc.numeric.results import Result
from boundcalc.publish.tables import Table

_RECORD = ("name", "exact", "value", "lower", "upper", "status", "source")


def source_of(result: Result) -> str:
    return result.bindings.catalogue[result.entry.name].source if result.entry else ""


def exact_text(result: Result, width: int) -> str:
    text = "" if result.exact is None else str(result.exact).replace("**", "^")
    return text if len(text) <= width else ""


def verdict_text(result: Result) -> str:
    """The decimal to quote, or why there is none."""
    if result.status == "invalid":
        return "does not apply"
    quoted = result.quoted() or f"needs {', '.join(result.unset)}"
    return quoted if result.status == "valid" else f"{quoted} ({result.status})"


def remarks(result: Result) -> list[str]:
    """The conditions that fail or are still open, and the notes."""
    wanted = False if result.status == "invalid" else None
    return [*(str(c) for c in result.conditions if c.holds is wanted), *result.notes]


def _assumptions(result: Result) -> list[str]:
    assumes = result.statement.assumes
    return [f"assumes that {'; '.join(assumes)}"] if assumes else []


def reading_table(results: Sequence[Result]) -> Table:
    """For a person: each number at its safe end."""
    rows = [(r.name, exact_text(r, 40), verdict_text(r), source_of(r)) for r in results]
    notes = [
        f"{result.name}: {text}"
        for result in results
        for text in (*map(str, result.conditions), *_assumptions(result), *result.notes)
    ]
    return Table(("name", "exact", "value", "source"), rows, notes=notes)


def record_table(results: Sequence[Result]) -> Table:
    """For a program: the fields of the JSON form."""
    rows = []
    for result in results:
        record = result.as_dict()
        conditions = "; ".join(map(str, result.conditions))
        rows.append([*(record[key] or "" for key in _RECORD), conditions, "; ".join(result.notes)])
    return Table((*_RECORD, "conditions", "notes"), rows)
