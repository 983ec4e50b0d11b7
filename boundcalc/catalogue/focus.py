"""The bare names and the roles go to the symbols that one question is about."""

from collections.abc import Set
from dataclasses import replace

from boundcalc.catalogue.expansion import Expander
from boundcalc.catalogue.records import Contents, bare
from boundcalc.catalogue.scopes import claiming, mentioned, renamed
from boundcalc.errors import InputError


def focus(contents: Contents, expander: Expander, written: Set[str], also: Set[str]) -> Contents:
    """`written` are the names in the question, and `also` those in what goes with it.

    A bare name means the symbol on which the entries depend, or else the user's own.
    """
    every = written | also
    entries = [key for key in sorted(every) if key in contents.entries]
    free = {key for entry in entries for key in expander.settable(entry)}
    own = {key for key in written & contents.symbols.keys() if contents.is_users(key)}
    spelt_out = {word: contents.key(word) for word in every if word != bare(word)}
    keys = {key: word for word, key in spelt_out.items() if key in contents.symbols and key != word}
    chosen: dict[str, list[str]] = {}
    for used in (mentioned(contents, entries), own, free):  # The later decides.
        symbols = used & contents.symbols.keys() - set(spelt_out.values())
        chosen |= {
            word: [key for key in symbols if bare(key) == word] for word in map(bare, symbols)
        }
    wanted = {
        found[0]: word
        for word, found in chosen.items()
        if len(found) == 1 and word not in every & contents.entries.keys()
    }
    for key in sorted(keys.keys() & every - set(wanted.values())):
        raise InputError(f"{key} and {keys[key]} are one parameter: write it in one way")
    asked = [contents.symbols[key] for key in contents.symbols if key in free | own]
    stand_ins = {symbol.role: symbol.name for symbol in reversed(asked) if symbol.role}
    declared = contents.declared_roles
    stand_ins = {role: key for role, key in stand_ins.items() if key != declared[role]}
    if (entries or own) and stand_ins != contents.stand_ins:
        contents = replace(contents, stand_ins=stand_ins)
    return renamed(contents, claiming(contents, wanted | keys))
