"""Which of several namesakes has the bare name. The others go by `scope.name`.

Every record has one key, and every formula is written in keys. Giving a bare name to another
record therefore renames throughout, and changes no meaning.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from boundcalc.catalogue.records import Contents, Entry, Named, Quantity, bare, qualified
from boundcalc.language.functions import FUNCTIONS, RESERVED, SPELLINGS
from boundcalc.language.prose import with_formulas
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import BINDERS, Node, rewrite

Renaming = Callable[[str], str]

SENTENCES = ("title", "meaning", "note", "assumes", "claim", "finding", "repair")
# The fields that hold formulas or names, alone or in a tuple.
_FORMULAS: dict[type, tuple[str, ...]] = {
    Entry: ("expr", "display", "probability", "sharpens", "tail_for"),
    Symbol: ("requires", "fallback", "follows"),
    Quantity: ("trivial", "symbol", "threshold"),
}
_SHORTHANDS = ("log2", "log10", "cbrt")
_TOKEN = re.compile(
    r"[\d.]+(?:[eE][-+]?\d+)?|(?P<name>[A-Za-z]\w*(?:\.[A-Za-z]\w*)?)"
    r"(?=(?P<call>\s*\((?!\s*[\w.]+\s*=(?!=)))|(?P<keyword>\s*=(?!=))|)"
)


def _is_name(token: re.Match[str]) -> bool:
    """beta is a name, and beta(a, b) is not."""
    word = token["name"]
    is_function = word in FUNCTIONS or word in SPELLINGS or word in RESERVED or word in _SHORTHANDS
    return bool(word) and not (token["call"] and (is_function or word in BINDERS))


def words(text: str, keywords: bool = True) -> list[str]:
    """The names in a formula, bound ones too. It is not parsed, so that starting stays quick."""
    tokens = filter(_is_name, _TOKEN.finditer(text))
    return [token["name"] for token in tokens if keywords or not token["keyword"]]


def renamed_text(text: str, new: Renaming) -> str:
    return _TOKEN.sub(lambda token: new(token[0]) if _is_name(token) else token[0], text)


def renamed_tree(tree: Node, new: Renaming) -> Node:
    def rule(node: Node) -> Node:
        if node.op == "at":
            return Node("at", node.args, (new(node.value[0]), node.value[1]))
        return (
            Node(node.op, node.args, new(node.value)) if node.op == "name" or node.binds else node
        )

    return rewrite(tree, rule)


def _each(value: str | tuple[str, ...], change: Callable[[str], str]) -> Any:
    return value and (change(value) if isinstance(value, str) else tuple(map(change, value)))


def with_texts(record: Any, change: Callable[[str, str], str]) -> Any:
    """The record with `change(key, text)` for each formula or name that it holds."""

    def changed(key: str, value: str | tuple[str, ...]) -> Any:
        return _each(value, lambda text: change(key, text))

    fields = {key: changed(key, getattr(record, key)) for key in _FORMULAS.get(type(record), ())}
    if isinstance(record, Entry):
        fields["requires"] = tuple(
            replace(r, test=change("requires", r.test), once_set=changed("once_set", r.once_set))
            for r in record.requires
        )
        fields["defaults"] = {
            change("defaults", key): change("defaults", text)
            for key, text in record.defaults.items()
        }
    return replace(record, **fields)


def with_sentences(record: Any, change: Callable[[str, str], str]) -> Any:
    """The record with `change(key, text)` for each of its sentences."""

    def changed(key: str) -> Any:
        return _each(getattr(record, key), lambda text: change(key, text))

    return replace(record, **{key: changed(key) for key in SENTENCES if hasattr(record, key)})


def texts_of(record: Any) -> list[str]:
    """Each formula or name that `with_texts` would change."""
    held = [getattr(record, key) for key in _FORMULAS.get(type(record), ())]
    if isinstance(record, Entry):
        held += [part for need in record.requires for part in (need.test, need.once_set)]
        held += record.defaults.items()
    return [text for one in held if one for text in ([one] if isinstance(one, str) else one)]


def renamed(contents: Contents, keys: Mapping[str, str]) -> Contents:
    """With these symbols and entries under new keys."""
    if not keys:
        return contents

    def formula(text: str) -> str:
        return renamed_text(text, lambda key: keys.get(key, key))

    def record(old: Any) -> Any:
        new = with_texts(old, lambda _, text: formula(text))
        return with_sentences(new, lambda _, text: with_formulas(text, formula))

    def table(records: Mapping[str, Any]) -> dict[str, Any]:
        made = (replace(record(old), name=keys.get(key, key)) for key, old in records.items())
        return {new.name: new for new in made}

    return replace(
        contents,
        symbols=table(contents.symbols),
        entries=table(contents.entries),
        quantities={key: record(old) for key, old in contents.quantities.items()},
        errata={key: record(old) for key, old in contents.errata.items()},
        stand_ins={role: keys.get(key, key) for role, key in contents.stand_ins.items()},
    )


def claiming(contents: Contents, wanted: Mapping[str, str]) -> dict[str, str]:
    """The renaming in which these keys get these names, and whatever had one is qualified."""
    keys = {old: new for old, new in wanted.items() if old != new}
    holders = (contents.named[new] for new in keys.values() if new in contents.named)
    return {holder.name: qualified(holder) for holder in holders} | keys


def released_names(contents: Contents) -> dict[str, str]:
    """The bare name of each record of format 1, by its key."""
    return {key: bare(key) for key, r in contents.named.items() if r.scope not in contents.scopes}


def mentioned(contents: Contents, keys: Iterable[str]) -> set[str]:
    """These keys, and those that their records name at any depth."""
    pending, found = list(keys), set()
    while pending:
        if (key := pending.pop()) not in found and key in contents.named:
            found.add(key)
            record = contents.named[key]
            quantity = isinstance(record, Entry) and contents.quantities.get(record.quantity)
            pending += _references(record)
            pending += _references(quantity) if quantity else ()
    return found


def _references(record: Named | Quantity) -> Iterator[str]:
    if isinstance(record, Entry):
        record = replace(record, sharpens=(), tail_for=())
    return (word for text in texts_of(record) for word in words(text))
