"""All that the catalogue says of one entry or parameter."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from boundcalc.answers.answer import Answer, jsonable
from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Catalogue, Formula
from boundcalc.catalogue.statement import probability_note
from boundcalc.errors import InputError
from boundcalc.language.prose import join, maths, prose
from boundcalc.publish.manual.listings import kind_text

if TYPE_CHECKING:
    from boundcalc.numeric.results import Result

_LISTS_OF_NAMES = ("parameters", "rests_on", "used_by")


@dataclass(frozen=True)
class Description(Answer):
    facts: Mapping[str, Any]  # each a text, or a list of texts

    def at(self, result: "Result") -> "Description":
        """With the value at given parameters."""
        return Description({**self.facts, "here": [_value_text(result), *result.notes]})

    def as_dict(self) -> dict[str, Any]:
        return jsonable(self.facts)

    def as_table(self) -> Table:
        facts, rows = self.facts, []
        for key, value in list(facts.items())[1:]:
            if key in _LISTS_OF_NAMES:
                value = join(", ", map(maths, value))
            if key == "expr" and "".join(value.split()) in "".join(facts["statement"].split()):
                continue
            lines, label = value if isinstance(value, list) else [value], key.replace("_", " ")
            rows += [("" if i else label, line) for i, line in enumerate(lines) if line]
        return Table(("name", maths(facts["name"])), rows)


def _statement_text(formula: Formula, right: object) -> str:
    is_rate = formula.statement.asymptotic
    if formula.kind == "constant":
        return prose("${} {} {}$", formula.name, "~" if is_rate else "=", right)
    left = formula.quantity.title if formula.quantity else "the quantity"
    words = "{} ${}~ {}$, asymptotically" if is_rate else "{} ${}= {}$"
    return prose(words, left, "<" if formula.kind == "upper" else ">", right)


def _value_text(result: "Result") -> str:
    """An entry at given values. A bound keeps its sign, however exact its value is."""
    formula = result.entry and result.bindings.catalogue[result.entry.name]
    applies = result.status in (Status.VALID, Status.CONDITIONAL)
    if formula and formula.kind != "constant" and applies:
        right = result.quoted().partition(" ")[2] or result.exact_text(200) or result.name
        label = " (conditional)" * (result.status is Status.CONDITIONAL)
        return prose("{}{}", _statement_text(formula, right), label)
    return maths(result) if result.status is Status.VALID and result.quoted() else str(result)


def description(catalogue: Catalogue, name: str) -> Description:
    if symbol := catalogue.symbols.get(name := catalogue.key(name)):
        users = [formula.name for formula in catalogue.values() if name in formula.parameters]
        return Description(
            {"name": name, "meaning": symbol.meaning, "domain": symbol.domain, "used_by": users}
        )
    if name not in catalogue and " " in name:
        there = [formula.name for formula in catalogue.values() if name in formula.source]
        if there:
            raise InputError(f"name one of the entries from {name}: {', '.join(there)}")
    formula = catalogue[name]
    entry, paper = formula.entry, catalogue.papers.get(formula.entry.paper)
    chance = formula.statement.probability
    facts = {
        "name": name,
        "title": formula.title,
        "kind": kind_text(formula),
        "statement": _statement_text(formula, formula.written),
        "expr": maths(" ".join(entry.expr.split())),
        **({"probability": probability_note(chance)} if chance else {}),
        "source": formula.source,
        "parameters": list(formula.parameters),
        "defaults": [prose("${} = {}$", *pair) for pair in formula.statement.defaults.items()],
        "requires": [condition.sentence for condition in formula.conditions],
        "assumes": list(formula.assumes),
        "notes": [text for text in (entry.note, paper and paper.note) if text],
        "errata": [
            prose("{} ({}). Printed: {} But: {} So: {}", e.at, e.kind, e.claim, e.finding, e.repair)
            for e in formula.errata
        ],
        "sharper": [
            prose("${}$: {}", key, catalogue[key].title) for key in catalogue.sharper(name)
        ],
        "rests_on": list(formula.rests_on),
        "used_by": list(formula.used_by),
    }
    return Description(facts)
