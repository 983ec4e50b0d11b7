"""Which letters of a question are the user's own, and what range each then has."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import InputError, excerpt, unknown
from boundcalc.language.functions import CONSTANTS
from boundcalc.language.grammar import parse_test
from boundcalc.language.letters import OWN_SUFFIX, as_factors, is_letter, misspelt
from boundcalc.language.prose import prose
from boundcalc.language.spelling import spelling_of
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import COMPARISONS, MIRRORED, Node, call, name, number, subtrees

_MAX_END_BITS = 4000


class Asked(NamedTuple):
    """All that a user said in one question."""

    questions: Sequence[Node]
    assumptions: Sequence[Node]
    sorts: Mapping[str, str]  # "integer" or "real", for the names that were said to be so
    values: Mapping[str, Any]
    value_trees: Sequence[Node]  # those values that are formulas
    pasted: Sequence[Node]  # read from LaTeX, where a subscript is no attempt at an entry's name

    @property
    def names(self) -> set[str]:
        return _names([*self.questions, *self.assumptions, *self.value_trees])

    @property
    def bounded(self) -> set[str]:
        """The names that stand alone on one side of an assumption."""
        return {bound.key for bound in _bounds(subtrees(*self.assumptions))}


class _Relation(NamedTuple):
    key: str
    op: str  # with the letter on the left
    other: Node


def _bounds(tests: Sequence[Node]) -> Iterator[_Relation]:
    for test in (test for test in tests if test.op in COMPARISONS):
        left, right = test.args
        if left.op == "name":
            yield _Relation(left.value, test.op, right)
        if right.op == "name":
            yield _Relation(right.value, MIRRORED.get(test.op, test.op), left)


def _names(trees: Sequence[Node]) -> set[str]:
    return set().union(*(tree.names for tree in trees))


def letters_of(
    asked: Asked, catalogue: Catalogue, has_kernel: bool
) -> tuple[list[Symbol], list[str]]:
    """The symbols to declare for a question, and what its answer must say of them."""
    used = asked.names
    free = sorted(key for key in used if key not in catalogue.symbols and key not in catalogue)
    is_catalogued = has_kernel or any(key in catalogue for key in used)
    are_declared = asked.values.keys() <= catalogue.symbols.keys()
    if is_catalogued and are_declared and not (free or asked.sorts):
        return [], []
    _refuse_slips(asked, free, used, catalogue)
    _refuse_look_alikes(asked, free, catalogue)
    symbols = {key: Symbol(key) for key in free if is_letter(key)}
    if not is_catalogued:
        symbols |= _taken_over(asked, {k: catalogue.symbols[k] for k in sorted(used - set(free))})
    notes: list[str] = []
    for bound in _bounds([part for test in asked.assumptions for part in conjuncts(test)]):
        # A single value is checked against the assumption itself, which the error then names.
        if bound.key in symbols and not _is_single(asked.values.get(bound.key)):
            symbols[bound.key] = _narrowed(symbols[bound.key], bound)
    own = set(symbols)
    for key in sorted(key for key, sort in asked.sorts.items() if key in used):
        symbol = symbols.get(key) or catalogue.symbol(key)
        if asked.sorts[key] == "integer":
            symbols[key] = replace(symbol, integer=True, assumed=symbol.assumed | {"integer"})
            notes.append(prose("${}$ is an integer", key))
        elif symbol.integer:
            raise InputError(f"{key} is an integer in the entries named here; use another letter")
    for key in sorted(used & catalogue.symbols.keys() - own):
        symbol = symbols.get(key, catalogue.symbols[key])
        ties = tuple(tie for tie in symbol.requires if parse_test(tie).names.isdisjoint(own))
        symbols |= {key: replace(symbol, requires=ties)} if ties != symbol.requires else {}
    settled = list(map(_settled, symbols.values()))
    # A range has two different ends. The assumptions themselves still hold a letter to one value.
    is_point = {s.name for s in settled if s.name in own and s.lower == s.upper}
    return [replace(s, upper=None) if s.name in is_point else s for s in settled], notes


def _refuse_slips(asked: Asked, free: list[str], used: set[str], catalogue: Catalogue) -> None:
    """A free letter must not hide a misspelt name, nor a value go to no letter."""
    known = [*catalogue.entries, *catalogue.symbols] if free else []
    compared = {b.key for b in _bounds(subtrees(*asked.assumptions)) if not b.other.names}
    described = {*asked.values, *asked.sorts, *_names(asked.pasted)}
    described |= compared & _names(asked.questions)
    for key in free:
        if factors := as_factors(key):
            error = str(unknown("name", key, known))
            readings = f"the product {'*'.join(factors)}, or one letter such as {key[0]}_{key[1:]}"
            raise InputError(f"{error}{' Or' if error[-1] == '?' else ';'} write {readings}")
        if not is_letter(key):
            raise unknown("name", key, known)
        if key not in described and (meant := misspelt(key, known)):
            raise InputError(
                f"unknown name {excerpt(key)}; did you mean {meant!r}? "
                f'For a letter of your own, give it a value or assume "{key} real"'
            )
    for key in (*asked.values, *asked.sorts):
        if key not in used and key not in catalogue.symbols and key not in catalogue:
            if key in CONSTANTS:
                raise InputError(f"{key} is a constant; call your letter {key}_1, say")
            slip = unknown("parameter", key, [*catalogue.symbols, *free])
            raise InputError(f"the question has no such letter: {slip}") if is_letter(key) else slip


def _refuse_look_alikes(asked: Asked, free: list[str], catalogue: Catalogue) -> None:
    """What is said of epsilon must not be lost on a question about varepsilon."""

    def look(key: str) -> str:
        declared = key in catalogue.symbols and catalogue.symbols[key].latex
        return (declared or spelling_of(key)).replace(r"\var", "\\")

    wanted = _names([*asked.questions, *asked.value_trees])
    described = {*asked.values, *asked.sorts, *_names(asked.assumptions)}
    for key in sorted(described - wanted):
        if key + OWN_SUFFIX in wanted - described:
            raise InputError(f"{key} is an entry here, so your letter is called {key}{OWN_SUFFIX}")
    unsaid = {look(key): key for key in free if key in wanted - described}
    for key in sorted(described - wanted - catalogue.keys()) if unsaid else ():
        is_behind = any(key in catalogue[entry].parameters for entry in wanted & catalogue.keys())
        if (meant := unsaid.get(look(key))) and not is_behind:
            raise InputError(f"the question has {meant}, not {key}: write one letter in one way")


def _taken_over(asked: Asked, used: Mapping[str, Symbol]) -> dict[str, Symbol]:
    """Those of the catalogue's symbols that a question without entries makes the user's own."""
    assumed = list(_bounds(subtrees(*asked.assumptions)))
    # A value for a symbol that one is tied to shows that the question is about the paper's.
    tied = {
        key
        for key, symbol in used.items()
        if any(parse_test(tie).names & (asked.values.keys() - {key}) for tie in symbol.requires)
    }
    claimed = [bound for bound in _bounds(subtrees(*asked.questions)) if bound.key not in tied]
    compared = {bound.key for bound in (*assumed, *claimed) if not bound.other.names}
    own = {}
    for key, symbol in used.items():
        values = _values(key, asked.values[key]) if key in asked.values else []
        fits = all(not isinstance(value, Node) and symbol.admits(value) for value in values)
        is_real = asked.sorts.get(key) == "real"
        if fits and not (key in compared or is_real or (values and symbol.requires)):
            continue
        is_integer = symbol.integer and not is_real
        for value in values:
            if is_integer and not isinstance(value, Node) and value.denominator != 1:
                raise InputError(f"{key} must be an integer; for any number, use {key}_1, say")
        # A name that is no letter, such as eps, needs its spelling; a role is looked up by name.
        latex = "" if is_letter(key) else symbol.latex
        fresh = Symbol(key, "", latex, is_integer, role=symbol.role)
        if not (values or is_real) and _keeps_sign(symbol, [b for b in assumed if b.key == key]):
            fresh = replace(fresh, lower=0, lower_open=symbol.is_positive)
        own[key] = fresh
    return own


def _values(key: str, given: Any) -> list[Any]:
    from boundcalc.numeric.value_lists import telling_values

    return [value for value in telling_values(given) if value is not name(key)]


def _keeps_sign(symbol: Symbol, bounds: Collection[_Relation]) -> bool:
    """Unless the user gives a lower bound that allows more, or an upper one that leaves only 0."""
    from boundcalc.numeric.enclosures import decide

    def is_lifting(bound: _Relation) -> bool:
        is_upper = bound.op in ("lt", "le")
        if bound.op == "ne" or (is_upper and (symbol.is_positive or bound.other.names)):
            return False
        return bool(bound.other.names) or decide(call("le", bound.other, number(0)), {})

    return symbol.lower is not None and symbol.lower >= 0 and not any(map(is_lifting, bounds))


def _is_single(value: Any) -> bool:
    from boundcalc.numeric.value_lists import is_range

    return value is not None and not is_range(value)


def _narrowed(symbol: Symbol, bound: _Relation) -> Symbol:
    from boundcalc.numeric.normal_form.region import narrowed  # Only a number needs arithmetic.
    from boundcalc.numeric.parameters import read_value

    if bound.op not in MIRRORED or bound.other.names:
        return symbol
    end = read_value(bound.other)
    if isinstance(end, Node) or max(map(abs, end.as_integer_ratio())) >> _MAX_END_BITS:
        return symbol
    side, part = (-1, "lower") if bound.op in ("gt", "ge") else (1, "upper")
    symbol = narrowed(symbol, side, end, bound.op in ("lt", "gt"))
    return replace(symbol, assumed=symbol.assumed | {part})


def _settled(symbol: Symbol) -> Symbol:
    """With an integer's ends at its least and greatest values. The range must hold a point."""
    lower, upper = symbol.lower, symbol.upper
    if symbol.integer:
        if lower is not None:
            lower = math.floor(lower) + 1 if symbol.lower_open else math.ceil(lower)
        if upper is not None:
            upper = math.ceil(upper) - 1 if symbol.upper_open else math.floor(upper)
        symbol = replace(symbol, lower=lower, upper=upper, lower_open=False, upper_open=False)
    if lower is not None and upper is not None and lower >= upper and not symbol.admits(lower):
        raise InputError(f"no point meets the assumptions: {symbol.name} would be {symbol.domain}")
    return symbol
