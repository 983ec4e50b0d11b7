"""Evaluating an expression together with its conditions."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from boundcalc.catalogue.catalogue import Catalogue, Expression, builtin
from boundcalc.language.tree import Node
from boundcalc.numeric.context import Context
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.parameters import bind
from boundcalc.numeric.results import Result

_PLAIN_NUMBERS = frozenset({int, float, Fraction})


def evaluate(expression: Expression, /, *, digits: int = DEFAULT_DIGITS, **context: Any) -> Result:
    """A name or an expression, to `digits` certified digits.

    The other keywords are parameters, and an unset one stays a symbol. `unit=True` sets the unset
    scale constants to 1, `kernel=` supplies its constants, and `catalogue=` the formulas.
    """
    values = dict(context)
    catalogue, unit = values.pop("catalogue", None) or builtin(), values.pop("unit", False)
    is_plain = type(expression) is str and type(catalogue) is Catalogue
    are_numbers = _PLAIN_NUMBERS.issuperset(map(type, values.values()))
    if is_plain and are_numbers and (known := _about_entries(expression, catalogue, *values)):
        return Result.of(known[1], bind(known[0], values, unit=unit), digits)
    asked, (written,) = Context.of(context).asking(expression)
    return Result.of(written, asked.bind(), digits)


@lru_cache(maxsize=1024)
def _about_entries(text: str, catalogue: Catalogue, *keys: str) -> tuple[Catalogue, Node] | None:
    """The catalogue and the tree of a question whose reading is the same for all numbers.

    Without an entry in it, the values decide whether a letter is the catalogue's or the user's.
    """
    if not catalogue.symbols.keys() >= set(keys):
        return None
    asked, (written,) = Context(catalogue, dict.fromkeys(keys, 1)).asking(text)
    is_as_given = tuple(asked.parameters) == keys and not (asked.remarks or asked.read_as_latex)
    has_entry = not written.names.isdisjoint(asked.catalogue.entries)
    return (asked.catalogue, written) if is_as_given and has_entry else None
