"""The ranges that the catalogue gives to letters of the user, which an answer must show."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from boundcalc.answers.notes import Note, NoteKind, note
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import Prose, join, maths, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node


class BorrowedRanges:
    """Of the letters in `written`, but for those that were given a value."""

    def __init__(
        self, catalogue: Catalogue, written: Iterable[Node], with_values: Collection[str]
    ) -> None:
        keys = sorted({key for tree in written for key in tree.names if key not in with_values})
        self._by_paper: dict[str, list[Symbol]] = {}
        for symbol in map(_unassumed, filter(None, map(catalogue.symbols.get, keys))):
            # Readers expect the range of a dimension or a sample size, but not that t >= 0.
            is_expected = not symbol.scope and (symbol.role or symbol.scale)
            if not is_expected and (symbol.integer or symbol.limits or symbol.requires):
                self._by_paper.setdefault(symbol.scope, []).append(symbol)

    @property
    def limits(self) -> list[Node]:
        symbols = (symbol for own in self._by_paper.values() for symbol in own)
        return [parse_test(limit) for symbol in symbols for limit in symbol.limits]

    @property
    def phrases(self) -> tuple[Prose, ...]:
        return tuple(
            prose(
                "with {} as in the {}",
                join(" and ", map(_range, symbols)),
                f"{paper} paper" if paper else "catalogue",
            )
            for paper, symbols in self._by_paper.items()
        )

    @property
    def notes(self) -> list[Note]:
        return [note(NoteKind.UNSET, "{}", phrase) for phrase in self.phrases]


def _unassumed(symbol: Symbol) -> Symbol:
    """Without what the question itself says of it."""
    return replace(
        symbol,
        lower=None if "lower" in symbol.assumed else symbol.lower,
        upper=None if "upper" in symbol.assumed else symbol.upper,
        integer=symbol.integer and "integer" not in symbol.assumed,
    )


def _range(symbol: Symbol) -> Prose:
    whole = [prose("${}$ an integer", symbol.name)] * symbol.integer
    return join(" and ", [*whole, *map(maths, (*symbol.limits, *symbol.requires))])
