"""Reading LaTeX with the catalogue's spellings. A plain letter is a paper's only in its scope."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.records import bare
from boundcalc.catalogue.spellings import declared_spellings, known_spellings
from boundcalc.errors import InputError, unknown
from boundcalc.language.latex_input.layout import Row, layout_of_spelling
from boundcalc.language.latex_input.macros import NO_MACROS, Macros
from boundcalc.language.latex_input.names import letter_name
from boundcalc.language.latex_input.reader import read_tree
from boundcalc.language.latex_input.vocabulary import Opaque
from boundcalc.language.spelling import is_one_token, spelling_of
from boundcalc.language.tree import Node

# Letters that every author uses: a star, a prime or a running index does not point to a paper.
_COMMON_LETTER = re.compile(r"[A-Za-z]+_(?:star|prime|[ijkn])")
# What `latex` prints under a bound that may fail. It is a sentence, and no part of the formula.
_PROBABILITY = re.compile(r",\s*\\\\\s*&\\text\{with probability at least \$[^$]*\$[^{}$]*\}")


@lru_cache(maxsize=16)
def _quantities(catalogue: Catalogue) -> dict[str, tuple[str, str]]:
    """Letters for the left sides that are no closed formula, each with its quantity and LaTeX."""
    spelled, letters = known_spellings(catalogue.contents), {}
    declared = declared_spellings(catalogue.contents)
    sides = {own: key for key, own in reversed(declared.items()) if ":" in key}
    for own, key in sides.items():
        try:
            read_tree(own, {}, spelled)
        except InputError:
            letter = "Q_" + key.replace(":", "_").replace(".", "_").rstrip("_")
            letters[letter] = key.partition(":")[0], own
    return letters


def _with_parts(catalogue: Catalogue, names: Iterable[str]) -> set[str]:
    """The names, and what those that are entries are made of."""
    parts = set(names)
    for formula in [catalogue[key] for key in parts if key in catalogue]:
        parts |= {*formula.parameters, *formula.rests_on, *formula.written.names}
    return parts


def _borrowed(catalogue: Catalogue, names: frozenset[str], near: set[str]) -> set[str]:
    """Common letters that were read as entries, in a formula that is in another notation."""
    entries = names & catalogue.entries.keys()
    rows = (layout_of_spelling(catalogue.entries[key].latex) for key in entries)
    letters = {(letter_name(row[0]) if len(row) == 1 else None) or "" for row in rows}
    spelled = declared_spellings(catalogue.contents).values()
    others = names - catalogue.contents.named.keys()
    is_foreign = any(spelling_of(key) not in spelled for key in others)
    if any(map(catalogue.contents.is_users, entries)) or entries & _with_parts(catalogue, near):
        return set()
    return letters if is_foreign and all(map(_COMMON_LETTER.fullmatch, letters)) else set()


def _chosen(catalogue: Catalogue, given: Collection[str], *scopes: set[str]) -> dict[str, str]:
    """Each spelling goes to its owners in the first scope that has any."""
    contents = catalogue.contents
    spelled = dict.fromkeys(contents.named, "")
    owners: dict[Row, list[str]] = defaultdict(list)
    latex = {key: r.latex or bare(key) * (len(bare(key)) == 1) for key, r in contents.named.items()}
    for key, own in latex.items():
        owners[layout_of_spelling(own)].append(key)
    users = {key for key in contents.named if contents.is_users(key)}
    for row, keys in owners.items():
        letter = letter_name(row[0]) if len(row) == 1 else None
        if letter in given and letter not in keys:
            continue  # A letter that has a value is the user's, though a paper spells a name so.
        anywhere = set() if is_one_token(latex[keys[0]]) else set(keys)
        found = (scope.intersection(keys) for scope in (users, set(given), *scopes, anywhere))
        for key in next(filter(None, found), ()):
            spelled[key] = latex[key]
    return spelled


def latex_tree(
    text: str,
    catalogue: Catalogue,
    macros: Macros = NO_MACROS,
    *,
    test: bool | None = False,
    given: Collection[str] = (),
    near: Iterable[str] = (),
    paper: str = "",
    opaque: Opaque | None = None,
) -> Node:
    r"""`given` are the names that have values, and `near` those in the rest of the question.

    \lambda is a parameter spelt so if that is among them or behind an entry among them, behind an
    entry that the text spells, or in `paper`. Otherwise it is the free letter of that name.
    """
    contents, text = catalogue.contents, _PROBABILITY.sub("", text)
    macros = {**contents.macros, **macros}
    papers = {*contents.papers, *contents.scopes}
    if paper and paper not in papers:
        raise unknown("paper", paper, papers)
    own = {key for key, e in catalogue.entries.items() if paper and paper in (e.paper, e.scope)}
    used = _with_parts(catalogue, own)
    of_paper = used & catalogue.symbols.keys(), used
    reserved = {key for key in catalogue.entries if not contents.is_users(key)}
    sides: dict[str, tuple[str, str]] = {}

    def read(names: set[str]) -> Node:
        direct = {part for key in names & catalogue.keys() for part in catalogue[key].written.names}
        free = {*given, *(names - contents.named.keys())}
        spelled = _chosen(catalogue, free, names, direct, _with_parts(catalogue, names), *of_paper)
        spelled |= {letter: latex for letter, (_, latex) in sides.items()}
        # The plain language has one name for both forms of a Greek letter.
        for key in {*given, *names} - spelled.keys():
            if rf"\var{key}" in text and rf"\{key}" not in text:
                spelled[key] = rf"\var{key}"
        return read_tree(text, macros, spelled, test=test, reserved=reserved, opaque=opaque)

    nearby, tree = set(near), None
    with suppress(InputError):
        tree = read(nearby)
    if tree is None:
        sides = _quantities(catalogue)
        tree = read(nearby)
    if not (paper or sides) and (letters := _borrowed(catalogue, tree.names, nearby)):
        return read(nearby | letters)
    bounded = {sides[letter][0] for letter in tree.names & sides.keys()}
    entries = {key for key, entry in catalogue.entries.items() if entry.quantity in bounded}
    entries |= tree.names & catalogue.entries.keys()
    return read(nearby | entries) if entries else tree
