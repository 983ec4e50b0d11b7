"""One formula file on top of others, and the built-in ones in their order."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from boundcalc.catalogue.own_scope import ScopedFile
from boundcalc.catalogue.reading import SECTIONS, located, parse_toml, place, read_entry, tables
from boundcalc.catalogue.records import Contents, bare, qualified
from boundcalc.catalogue.scopes import claiming, released_names, renamed, with_sentences
from boundcalc.errors import InputError, excerpt
from boundcalc.language.prose import with_marks


def read_file(text: str, file: str, earlier: Contents, custom: bool) -> Contents:
    """`earlier` with one more file. Only a user's file may replace an entry."""
    with located(file):
        document = parse_toml(text)
        version = str(document.pop("format", 1))
        if version == "2":
            return ScopedFile(document, file, earlier, custom).contents()
        if version != "1":
            raise InputError(
                f"format {excerpt(version)} is unknown; this release reads formats 1 and 2"
            )
        if not earlier.scopes:
            return _shared(document, file, earlier, custom)
        # It sees the names of format 1, and takes its own from any file of format 2.
        declared = {name for part, name, _ in tables(document) if part in ("entries", "symbols")}
        scoped = [r for r in earlier.named.values() if r.scope in earlier.scopes]
        aside = {record.name: qualified(record) for record in scoped if record.name in declared}
        keys = claiming(earlier, released_names(earlier) | aside)
        contents = _shared(document, file, renamed(earlier, keys), custom)
        back = {new: old for old, new in keys.items() if old == bare(old) and old not in declared}
        return renamed(contents, claiming(contents, back))


def _shared(document: dict[str, Any], file: str, earlier: Contents, custom: bool) -> Contents:
    """Format 1, in which all files share their names."""
    merged = {part: dict(getattr(earlier, part)) for part in (*SECTIONS, "entries")}
    for part, name, keys in tables(document):
        with located(place(part, name)):
            previous = merged[part].get(name)
            if previous and part != "entries":
                raise InputError("it is declared already")
            if previous and not custom:
                raise InputError(f"it is declared already, in {previous.file}")
            if part == "entries":
                record = read_entry(name, keys, file, previous, custom)
            else:
                record = SECTIONS[part](name, keys)
            if not custom:
                record = with_sentences(record, lambda _, sentence: with_marks(sentence))
                record = replace(record, scope=record.paper) if part == "entries" else record
            elif part == "symbols" and record.scope:
                raise InputError("a symbol gets its scope from a file with format = 2")
            merged[part][name] = record
    if shared := merged["entries"].keys() & merged["symbols"].keys():
        raise InputError(f"{min(shared)} is both an entry and a symbol")
    return replace(earlier, **merged)


@cache
def builtin_contents() -> Contents:
    """Declarations, then the papers, then this project's own results.

    Files of format 2 come last, so that they get only the bare names that are left.
    """
    root = Path(import_module("boundcalc.formulas").__path__[0])
    texts = {path.relative_to(root): path.read_text("utf-8") for path in root.rglob("*.toml")}

    def order(path: Path) -> tuple[Any, ...]:
        is_scoped = "format = 2" in texts[path].splitlines()
        return is_scoped, path.parent.name == "sharper", path.parent.parts, path.name

    contents = Contents()
    for path in sorted(texts, key=order):
        contents = read_file(texts[path], f"formulas/{path.as_posix()}", contents, custom=False)
    return contents
