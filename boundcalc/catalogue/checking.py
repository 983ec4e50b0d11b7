"""What is checked when formulas are loaded. Each error names the file, the entry and the key."""

from collections.abc import Iterable, Iterator

from boundcalc.catalogue.expansion import Expander
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.records import Contents, Entry, bare
from boundcalc.errors import InputError, unknown
from boundcalc.language.grammar import parse, parse_test
from boundcalc.language.spelling import checked_spelling
from boundcalc.language.tree import Node, as_fraction


def _require_known(what: str, names: Iterable[str], known: Iterable[str]) -> None:
    known = set(known)
    for name in sorted(set(names) - known):
        raise unknown(what, name, known)


def _expressions(entry: Entry) -> Iterator[tuple[str, str]]:
    yield "expr", entry.expr
    if entry.display:
        yield "display", entry.display
    if entry.probability:
        yield "probability", entry.probability
    yield from (("requires", requirement.test) for requirement in entry.requires)
    yield from (("defaults", text) for text in entry.defaults.values())


def _check_entry(entry: Entry, contents: Contents, names: set[str]) -> None:
    for key, text in _expressions(entry):
        with located(key):
            tree: Node = parse_test(text) if key == "requires" else parse(text)
            if not tree.names <= names:
                _require_known("name", tree.names, names)
    if entry.probability and not 0 <= (as_fraction(parse(entry.probability)) or 0) <= 1:
        raise InputError("probability: it must be between 0 and 1")
    if entry.custom and entry.latex:
        checked_spelling(entry.name, entry.latex)
    _require_known("parameter in defaults", entry.defaults, contents.symbols)
    for requirement in entry.requires:
        _require_known("parameter in once_set", requirement.once_set, contents.symbols)
    _require_known("quantity", filter(None, [entry.quantity]), contents.quantities)
    _require_known("erratum", entry.errata, contents.errata)
    if entry.sharpens:
        _require_known("formula in sharpens", entry.sharpens, contents.entries)
    if entry.tail_for:
        _require_known("formula in tail_for", entry.tail_for, contents.entries)
        if not (entry.quantity and contents.quantities[entry.quantity].tail_of):
            raise InputError("tail_for needs a quantity that has tail_of")


def check_contents(contents: Contents, expander: Expander) -> None:
    def expand(text: str) -> None:
        expander.statement(parse(text), frozenset(), {})

    for symbol in contents.symbols.values():
        with located(f"[symbols.{symbol.name}]"):
            used = [key for text in symbol.requires for key in parse_test(text).names]
            named = filter(None, [*used, *symbol.follows, symbol.fallback])
            _require_known("parameter", named, contents.symbols)
    # Users' entries go first, so that an error is laid at their door and not downstream.
    entries = sorted(contents.entries.values(), key=lambda entry: not entry.custom)
    names = {*contents.entries, *contents.symbols}
    for entry in entries:
        with located(f"{entry.file}: [{bare(entry.name)}]"):
            _check_entry(entry, contents, names)
    for entry in entries:
        with located(f"{entry.file}: [{bare(entry.name)}]"):
            expand(entry.name)
            if entry.display:
                expand(entry.display)
    for quantity in contents.quantities.values():
        with located(f"[quantities.{quantity.name}]"):
            named = filter(None, [quantity.symbol, quantity.threshold])
            _require_known("parameter", named, contents.symbols)
            _require_known("quantity", filter(None, [quantity.tail_of]), contents.quantities)
            if quantity.trivial:
                expand(quantity.trivial)
