"""One formula as a function, for many certified evaluations."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from boundcalc.catalogue.catalogue import Expression
from boundcalc.errors import InputError, NotApplicableError
from boundcalc.language.letters import plain_name
from boundcalc.language.tree import Node, name
from boundcalc.numeric.context import Context
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, Enclosure, bits_for
from boundcalc.numeric.parameters import Bindings, bind
from boundcalc.numeric.plan import plan_for
from boundcalc.numeric.results import Result


class CompiledFormula:
    """A formula as a function of numbers, returning an `Enclosure`. See `compile`."""

    def __init__(
        self, written: Node, arguments: Sequence[str], bindings: Bindings, digits: int
    ) -> None:
        catalogue = bindings.catalogue
        self._written, self._bindings = written, bindings
        self._digits, self._bits = digits, bits_for(digits)
        self._symbols = [catalogue.symbol(key) for key in arguments]
        known = bindings.with_numbers(**dict.fromkeys(arguments, 1))
        self._plan = plan_for(written, known)
        if not self._plan.has_value or self._plan.open:
            needs = (need for source in bindings.derived.values() for need in source.needs)
            unset = self._plan.statement.parameters.union(needs) - known.given
            raise InputError(f"these need a value: {', '.join(sorted(unset))}")
        self._is_plain = not (bindings.derived or catalogue.constraints(known.numbers))

    def __reduce__(self) -> tuple[Any, ...]:
        """Its program holds closures, so a copy compiles itself again."""
        arguments = [symbol.name for symbol in self._symbols]
        return CompiledFormula, (self._written, arguments, self._bindings, self._digits)

    def __call__(self, *values: Any) -> Enclosure:
        if len(values) != len(self._symbols):
            names = ", ".join(symbol.name for symbol in self._symbols)
            raise InputError(f"expected values for {names or 'nothing'}")
        numbers, is_plain = dict(self._bindings.numbers), self._is_plain
        for symbol, value in zip(self._symbols, values, strict=True):
            numbers[symbol.name] = value
            is_plain = is_plain and type(value) in (int, Fraction) and symbol.admits(value)
        # The usual case needs no reading of values, and no result to explain.
        if is_plain and (enclosure := self._plan.run(numbers, self._digits, self._bits)[1]):
            return enclosure
        fixed = self._bindings
        bindings = bind(fixed.catalogue, {**fixed.derived, **fixed.trees, **numbers})
        result = Result.of(self._written, bindings, self._digits)
        if result.enclosure is None:
            raise NotApplicableError(str(result))
        return result.enclosure


def compile(
    expression: Expression,
    arguments: str | Sequence[str],
    /,
    *,
    digits: int = DEFAULT_DIGITS,
    **context: Any,
) -> CompiledFormula:
    """A function of `arguments`, such as "nu d", for many certified evaluations of one formula.

    Each call checks the domains and the conditions, and raises `NotApplicableError` if one fails.
    """
    names = arguments.replace(",", " ").split() if isinstance(arguments, str) else arguments
    names = list(map(plain_name, names))
    given, written = Context.of(context).reading(expression)
    # An argument may take any value, so with no entry it is the user's own real number.
    anything = dict.fromkeys(names, Node("pi"))
    asked = given.with_values(anything).about(written, *map(name, names)).without(*names)
    return CompiledFormula(written, names, asked.bind(), digits)
