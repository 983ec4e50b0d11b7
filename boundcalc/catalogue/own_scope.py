"""A file of format 2: its names are its own, and another paper's need a qualifier."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from boundcalc.catalogue.reading import SECTIONS, check_name, located, place, read_entry, tables
from boundcalc.catalogue.records import COMMON, Contents, Entry, bare, qualified
from boundcalc.catalogue.scopes import (
    claiming,
    mentioned,
    renamed,
    renamed_text,
    texts_of,
    with_sentences,
    with_texts,
    words,
)
from boundcalc.errors import InputError, excerpt, unknown
from boundcalc.language.functions import RESERVED
from boundcalc.language.grammar import parse, parse_any, parse_test, without_orders
from boundcalc.language.latex_input import is_latex
from boundcalc.language.letters import is_letter
from boundcalc.language.prose import Prose, join, latex_maths, maths
from boundcalc.language.spelling import checked_spelling
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text

_NAME_KEYS = ("sharpens", "tail_for", "once_set", "fallback", "follows", "symbol", "threshold")


def _scope(document: dict[str, Any], file: str, earlier: Contents, custom: bool) -> str:
    papers = document.get("papers")
    only = [*papers] if isinstance(papers, dict) and len(papers) == 1 else []
    stem = re.sub(r"[^A-Za-z0-9_]", "_", only[0] if only else PurePath(file).stem)
    scope = document.pop("scope", stem if stem[:1].isalpha() else f"file_{stem}")
    with located("scope"):
        if not isinstance(scope, str):
            raise InputError("it must be text")
        check_name(scope)
        others = {COMMON, *(record.scope for record in earlier.named.values())}
        if scope in others and earlier.scopes.get(scope) is not custom:
            raise InputError(f'{scope} is taken; give this file another, as in scope = "mine"')
    return scope


class ScopedFile:
    """Reads one file on top of `earlier`. Its records are made under qualified keys."""

    def __init__(
        self, document: dict[str, Any], file: str, earlier: Contents, custom: bool
    ) -> None:
        self._file, self._earlier, self._custom = file, earlier, custom
        self._scope = _scope(document, file, earlier, custom)
        self._macros = self._read_macros(document.pop("macros", ""))
        self._tables = {(part, name): keys for part, name, keys in tables(document)}
        self._paper = ""
        if len(papers := [name for part, name in self._tables if part == "papers"]) == 1:
            self._paper = papers[0]
        elif self._scope in earlier.papers:
            self._paper = self._scope
        # The key of each name of its own, which an earlier file of the same scope may have begun.
        self._own = {bare(k): k for k, r in earlier.named.items() if r.scope == self._scope}
        self._spelled = {word: earlier.named[key].latex for word, key in self._own.items()}
        self._letters: dict[str, Symbol] = {}
        self._borrowed: set[str] = set()  # what the other papers' entries that it uses depend on

    @staticmethod
    def _read_macros(text: object) -> Mapping[str, Any]:
        if not isinstance(text, str):
            raise InputError("macros must be text: the definitions, as in a preamble")
        if not text:
            return {}
        from boundcalc.language.latex_input.macros import read_macros

        with located("macros"):
            return read_macros(text)

    def contents(self) -> Contents:
        earlier = self._earlier
        records = [
            (part, name, self._record(part, name, keys))
            for (part, name), keys in self._tables.items()
        ]
        if self._custom:
            spelled = self._common_spellings() | self._spelled
            known = {*spelled, *earlier.namesakes}
            records = [(*r[:2], self._plain(place(*r[:2]), r[2], spelled, known)) for r in records]
        used = (word for *_, record in records for text in texts_of(record) for word in words(text))
        foreign = {earlier.key(word) for word in used if word != bare(word)}
        foreign |= {record.name for *_, record in records if getattr(record, "replaces", False)}
        self._borrowed = mentioned(earlier, foreign & earlier.entries.keys())
        merged = {part: dict(getattr(earlier, part)) for part in (*SECTIONS, "entries")}
        linked = [(part, name, self._linked(part, name, record)) for part, name, record in records]
        for part, name, record in linked:
            with located(place(part, name)):
                record = record if part == "papers" else with_sentences(record, self._sentence)
            merged[part][record.name] = self._inheriting(name, record)
        merged["symbols"] |= self._letters
        contents = replace(earlier, **merged, scopes={**earlier.scopes, self._scope: self._custom})
        contents = replace(contents, macros={**earlier.macros, **self._macros})
        wanted = {key: word for word, key in self._own.items()} if self._custom else {}
        return renamed(contents, claiming(contents, wanted))

    def _record(self, part: str, name: str, keys: Any) -> Any:
        """As it is written, under its key."""
        with located(place(part, name)):
            key = name if part == "papers" else f"{self._scope}.{name}"
            if isinstance(keys, dict) and isinstance(keys.get("latex"), str):
                # Formulas are matched to spellings once their macros are expanded.
                keys = keys | {"latex": self._without_macros(keys["latex"])}
            if part == "entries" and isinstance(keys, dict) and "replaces" in keys:
                return self._replacement(name, keys)
            if part == "entries":
                record = read_entry(name, keys, self._file, None, self._custom)
                record = replace(record, paper=record.paper or self._paper)
                is_free = name not in self._earlier.named and not is_letter(name)
                key = name if is_free and not self._custom else key
            else:
                record = SECTIONS[part](name, keys)
            if part in ("entries", "symbols"):
                self._declare(name, key, record.latex)
                return replace(record, name=key, scope=self._scope)
            if key in getattr(self._earlier, part):
                raise InputError("it is declared already")
            return replace(record, name=key)

    def _declare(self, name: str, key: str, latex: str) -> None:
        if name in self._own:
            raise InputError(f"{name} is declared already, in the scope {self._scope}")
        self._own[name], self._spelled[name] = key, latex

    def _replacement(self, name: str, keys: dict[str, Any]) -> Entry:
        """What the table restates. `_inheriting` adds the rest, which is in keys already."""
        earlier, target = self._earlier, str(keys["replaces"])
        if (old := earlier.entries.get(earlier.key(target))) is None:
            raise unknown("formula in replaces", target, map(qualified, earlier.entries.values()))
        if not self._custom or target != qualified(old) or name != bare(target):
            table = f'[{bare(target)}] with replaces = "{qualified(old)}"'
            raise InputError(f"only a user's table {table} can replace that entry")
        stated = {key: value for key, value in keys.items() if key != "replaces"}
        self._declare(name, old.name, stated.get("latex", old.latex))
        return read_entry(name, stated, self._file, Entry(old.name, ""), True)

    def _inheriting(self, name: str, record: Any) -> Any:
        if not getattr(record, "replaces", False):
            return record
        stated = {key.lower() for key in self._tables["entries", name]} | {"file", "custom"}
        stated |= {"display", "note"} if "expr" in stated else set()
        stated |= {"paper", "at"} if "source" in stated else set()
        fields = {key: getattr(record, key) for key in stated - {"source"}}
        return replace(self._earlier.entries[record.name], **fields)

    def _plain(self, where: str, record: Any, spelled: Mapping[str, str], known: set[str]) -> Any:
        """With its formulas in the plain language."""

        def plain(key: str, text: str) -> str:
            if key in _NAME_KEYS or (text.isascii() and not is_latex(text, known)):
                return text
            with located(key):
                if not is_latex(text, known):
                    return to_text(parse_test(text) if key == "requires" else parse(text))
                from boundcalc.language.latex_input.reader import read_tree

                return to_text(read_tree(text, self._macros, spelled, test=key == "requires"))

        with located(where):
            return with_texts(record, plain)

    def _common_spellings(self) -> dict[str, str]:
        """Without those that the file gives to a name of its own."""
        common = (symbol for symbol in self._earlier.symbols.values() if not symbol.scope)
        taken = set(self._spelled.values()) - {""}
        return {bare(symbol.name): symbol.latex for symbol in common if symbol.latex not in taken}

    def _linked(self, part: str, name: str, record: Any) -> Any:
        """With a key for each name."""

        def linked(key: str, text: str) -> str:
            with located(key):
                # A substitution's keyword may be the entry's own name, which expansion finds.
                names = set(words(text, keywords=False))
                return renamed_text(
                    text,
                    lambda word: self._key(word) if word in names else self._own.get(word, word),
                )

        with located(place(part, name)):
            record = with_texts(record, linked)
        if isinstance(record, Entry):
            errata = tuple(self._own_or_shared("errata", word) for word in record.errata)
            quantity = self._own_or_shared("quantities", record.quantity)
            return replace(record, quantity=quantity, errata=errata)
        if part == "quantities":
            return replace(record, tail_of=self._own_or_shared(part, record.tail_of))
        return record

    def _own_or_shared(self, part: str, name: str) -> str:
        key = f"{self._scope}.{name}"
        return key if (part, name) in self._tables or key in getattr(self._earlier, part) else name

    def _known(self, word: str) -> str | None:
        """The key of a name that the file may use as it stands."""
        earlier = self._earlier
        scope, _, short = word.rpartition(".")
        if scope in ("", self._scope) and short in self._own:
            return self._own[short]
        if scope:
            return earlier.key(word) if earlier.key(word) in earlier.named else None
        namesakes = earlier.namesakes.get(word, ())
        borrowed = [r for r in namesakes if isinstance(r, Symbol) and r.name in self._borrowed]
        found = [record for record in namesakes if not record.scope] or borrowed
        if found[1:]:
            raise InputError(f"{word} could be {' or '.join(map(qualified, found))}: write which")
        return found[0].name if found else None

    def _key(self, word: str) -> str:
        earlier = self._earlier
        if word in RESERVED and word not in self._own:
            return word
        if key := self._known(word):
            return key
        # A later release's or another user's letters must not change what this file means.
        for other in earlier.namesakes.get(word, ()):
            if other.scope not in earlier.scopes or not is_letter(word):
                table = f"symbols.{word}" if isinstance(other, Symbol) or is_letter(word) else word
                raise InputError(
                    f"{word} is another paper's: write {qualified(other)} for that one, "
                    f"or declare your own as [{table}]"
                )
        if word != bare(word) or not is_letter(word):
            raise unknown("name", word, [*self._own, *map(qualified, earlier.named.values())])
        key = f"{self._scope}.{word}"
        self._declare(word, key, "")
        self._letters[key] = Symbol(key, scope=self._scope)
        return key

    def _sentence(self, key: str, text: str) -> Prose:
        """What stands between $ signs is mathematics, and nothing else is."""
        runs = re.split(r"(?<!\\)\$", text)
        with located(key):
            if len(runs) % 2 == 0:
                raise InputError(rf"a $ in {excerpt(text)} is not closed; write \$ for a dollar")
            said = (
                self._mathematics(run) if position % 2 else run.replace(r"\$", "$")
                for position, run in enumerate(runs)
            )
            return join("", said)

    def _mathematics(self, text: str) -> str:
        """In the formula language if it can be, so that it is spelt as the formulas are."""
        if not text.strip():
            return ""
        if not re.search(r"[\\{]", text) and (not self._custom or _is_formula(text)):
            keys = {word: self._known(word) for word in words(text) if word not in RESERVED}
            if all(keys.values()) or re.search("[A-Za-z]{3}", text):
                return maths(renamed_text(text, lambda word: keys.get(word) or word))
        return latex_maths(checked_spelling("a formula", self._without_macros(text)))

    def _without_macros(self, text: str) -> str:
        is_used = self._macros.keys() & re.findall(r"\\(?:[A-Za-z]+|.)", text)
        return _expanded(text, self._macros) if is_used else text


def _expanded(text: str, macros: Mapping[str, Any]) -> str:
    """Without the file's macros, which the paper that takes the theorem may not have."""
    from boundcalc.language.latex_input.macros import expanded
    from boundcalc.language.latex_input.tokens import RefusalError, tokens_of

    try:
        tokens = expanded(tokens_of(text), macros)
    except RefusalError as refusal:
        raise InputError(str(refusal)) from None
    spaced = (
        " " * bool(token.gap) + token.text + "\0" * token.text[1:].isalpha() for token in tokens
    )
    return re.sub(r"\0(?=[A-Za-z])", " ", "".join(spaced)).replace("\0", "")


def _is_formula(text: str) -> bool:
    with suppress(InputError):
        return bool(without_orders(parse_any(text)))
    return False
