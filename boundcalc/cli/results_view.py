"""Evaluations as the terminal shows them."""

from collections.abc import Iterable, Sequence

from boundcalc.cli.output import say, show_table
from boundcalc.numeric.results import CheckedCondition, Result
from boundcalc.publish.results import exact_text, remarks, source_of, verdict_text
from boundcalc.publish.tables import Table

_COLOURS = {True: "green", False: "red", None: "yellow"}


def show_conditions(conditions: Iterable[CheckedCondition]) -> None:
    for checked in conditions:
        detail = f": {checked.detail}" if checked.detail else ""
        line = f"{checked.status:<8} {checked.condition}{detail}"
        say(line, indent=2, colour=_COLOURS[checked.holds])


def show_result(result: Result) -> None:
    """One result in full."""
    exact, quoted = exact_text(result, 200), result.quoted()
    if result.status == "invalid":
        say(f"{result.name} does not apply", bold=True, colour="red")
    elif exact and not quoted:
        label = "" if result.status == "valid" else f" ({result.status})"
        say(f"{result.name} = {exact}{label}", bold=True)
    else:
        say(f"{result.name} {verdict_text(result)}", bold=True)
    if result.entry:
        say(f"{result.entry.title} ({source_of(result)})", indent=2)
    if exact and quoted and quoted != f"= {exact}":
        say(f"exact    {exact}", indent=2)
    if (enclosure := result.enclosure) and (quoted.startswith("≈") or result.is_wide):
        say(f"within   [{enclosure.rounded('down')}, {enclosure.rounded('up')}]", indent=2)
    show_conditions(result.conditions)
    for assumption in result.statement.assumes:
        say(f"assumes  {assumption}", indent=2)
    for note in result.notes:
        say(f"note     {note}", indent=2)


def _place(result: Result) -> str:
    entry = result.entry
    if entry and entry.paper == "boundcalc":
        return "ours"
    return entry.at.split(", ")[0] if entry and entry.at else source_of(result)


def show_overview(results: Sequence[Result]) -> None:
    """Many results on one screen: constants, then bounds, then what must be said of them."""
    constants = [r for r in results if r.entry and r.entry.kind == "constant"]
    bounds = [r for r in results if r not in constants]
    rows = [(r.name, exact_text(r, 24), verdict_text(r), _place(r)) for r in constants]
    show_table(Table(("constant", "exact", "decimal", "source"), rows))
    if bounds:
        say()
        show_table(
            Table(
                ("bound", "value", "source"), [(r.name, verdict_text(r), _place(r)) for r in bounds]
            )
        )
    said: dict[str, list[str]] = {}
    for result in results:
        for text in remarks(result):
            # A sharper bound has a row of its own here, and a default matters only with a value.
            if not text.startswith(
                ("sharper", "with") if result.status == "invalid" else "sharper"
            ):
                said.setdefault("vacuous" if text.startswith("vacuous") else text, []).append(
                    result.name
                )
    general = {source.note for source in results[0].bindings.derived.values()}
    for text, names in said.items():
        say(text if text in general else f"{', '.join(names)}: {text}")
    if unset := sorted({name for result in results for name in result.unset}):
        say(f"Unset: {', '.join(unset)}. Give values, or --unit for 1.")
    ours = any(_place(result) == "ours" for result in results)
    if bounds:
        own = " Ours are model-written and unrefereed." * ours
        say(f"`boundcalc show NAME` has the hypotheses.{own}")
    elif ours:
        say("Ours are model-written and unrefereed.")
