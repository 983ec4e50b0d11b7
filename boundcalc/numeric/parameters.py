"""The values that users give to parameters: read exactly, and checked against their domains."""

import math
import numbers as abstract
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Any, Protocol

from flint import fmpq

from boundcalc.answers.notes import NoteKind, note
from boundcalc.catalogue.catalogue import Catalogue, Expression, as_tree
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.statement import Statement, domain_tests
from boundcalc.errors import InputError, excerpt
from boundcalc.language.grammar import parse
from boundcalc.language.prose import join, maths, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, as_fraction, name, number, substitute, subtrees
from boundcalc.numeric.balls import fraction, is_finite
from boundcalc.numeric.brackets import Between, Brackets
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, Numbers, decide, refine
from boundcalc.numeric.probability import probability_of

Number = Fraction | int
_SEVERAL = re.compile(r"[-\d.e/ ]*,[-\d.e/, ]*")


@dataclass(frozen=True)
class Derived:
    """A parameter that follows others, as a kernel's C_K follows nu and d.

    `compute` takes the values of `needs` in order, and `note` is shown with every result.
    `remark` takes the same values, and adds what must be said of them alone. With `is_bracket`,
    `compute` returns a lower and an upper bound, and neither is ever taken for the value.
    """

    needs: tuple[str, ...]
    compute: Callable[..., Any]
    note: str = ""
    remark: Callable[..., str] | None = None
    is_bracket: bool = False

    def at_end(self, end: int) -> "Derived":
        """As if the value were the bracket's lower end, 0, or its upper end, 1."""
        return replace(self, compute=lambda *needs: self.compute(*needs)[end], is_bracket=False)


class ParameterSource(Protocol):
    """What `kernel=` takes."""

    def parameters(self) -> Mapping[str, Any]: ...


def read_value(value: Any) -> Number | Node:
    """An exact number, or else the tree of an expression. The float 0.1 is 1/10."""
    if type(value) is int:
        return value
    if type(value) is Fraction:
        return as_number(value)
    if isinstance(value, abstract.Rational) and not isinstance(value, bool):
        return as_number(Fraction(int(value.numerator), int(value.denominator)))
    if hasattr(value, "_mpf_") and not hasattr(value, "free_symbols"):
        mantissa, exponent = value.man_exp if abs(value) < math.inf else _not_finite(value)
        sign = -1 if value < 0 else 1
        value = f"{sign}*{fmpq(abs(int(mantissa)))}*2^({exponent})"
    elif isinstance(value, abstract.Real | Decimal) and not hasattr(value, "free_symbols"):
        if isinstance(value, bool) or not Decimal(str(value)).is_finite():
            _not_finite(value)
        return _read_tree(parse(str(value)))
    elif isinstance(value, str) and (".." in value or _SEVERAL.fullmatch(value)):
        raise InputError(
            f"one value is needed, with a point for decimals, not {excerpt(value)}; "
            "boundcalc sweep takes several"
        )
    return _read_tree(as_tree(value))


def _not_finite(value: Any) -> Any:
    raise InputError(f"{excerpt(value)} is not a finite number")


def as_number(value: Fraction) -> Number:
    """An int where it is one, since that is quicker to check and to convert."""
    return value.numerator if value.denominator == 1 else value


@lru_cache(maxsize=4096)
def _read_tree(tree: Node) -> Number | Node:
    if (written := as_fraction(tree)) is not None:
        return as_number(written)
    if not tree.names and type(value := refine(tree, {}, 2048, is_finite)) is fmpq:
        return as_number(fraction(value))
    return tree


def out_of_domain(symbol: Symbol, value: Number | Node) -> InputError:
    shown = to_text(value if isinstance(value, Node) else number(value))
    return InputError(f"{symbol.name} must be {symbol.domain}, not {excerpt(shown)[1:-1]}")


@dataclass(frozen=True)
class Bindings:
    """Set parameters: numbers, expressions, and functions of the numbers."""

    catalogue: Catalogue
    numbers: Numbers
    trees: Mapping[str, Node] = field(default_factory=dict)
    derived: Mapping[str, Derived] = field(default_factory=dict)
    symbolic: frozenset[str] = frozenset()  # given as themselves, to keep a default away
    # Entries that are not true of the kernel, unless they have been replaced; each with the reason.
    ruled_out: tuple[tuple[str, str], ...] = ()
    remarks: tuple[str, ...] = ()  # how the question was read
    advice: str = ""  # the kernel's, for any statement about a number of points

    @property
    def given(self) -> frozenset[str]:
        return self.symbolic.union(self.numbers, self.trees, self.derived)

    def with_numbers(self, **numbers: Number) -> "Bindings":
        """These bindings with more numbers, which the caller has kept inside their domains."""
        return replace(self, numbers={**self.numbers, **numbers})

    def statement(self, expression: Expression, varying: tuple[str, ...] = ()) -> Statement:
        """The expression in parameters, with expressions put in and numbers left out."""
        written = as_tree(expression)
        statement = self.catalogue.statement(written, {*self.given, *varying}, self.trees)
        if objection := self.objection(statement):
            raise InputError(objection)
        for key in statement.parameters & self.derived.keys():
            needs = {*self.derived[key].needs}
            if self.catalogue.contents.stand_ins:  # It follows d, whatever stands in for that.
                needs.update(self.catalogue.symbols[key].follows)
            self._refuse_substitution(key, needs, written, statement)
        return statement

    def objection(self, statement: Statement) -> str:
        """Why the statement is not about the kernel; empty if it may be."""
        kept = (entry.name for entry in statement.rests_on if not entry.replaces)
        return next((why for key in kept for other, why in self.ruled_out if key == other), "")

    def derived_notes(self, statement: Statement) -> list[str]:
        """What the sources of the derived parameters in use say of them."""
        said = []
        for key in sorted(statement.parameters & self.derived.keys()):
            source = self.derived[key]
            said.append(source.note)
            if source.remark and all(need in self.numbers for need in source.needs):
                said.append(source.remark(*(self.numbers[need] for need in source.needs)))
        for key, between in self.brackets(statement.parameters).items():
            if (between.upper - between.lower) * 10**DEFAULT_DIGITS > abs(between.upper):
                said.append(prose("${}$ is known only to lie in {}", key, between))
        return [note(NoteKind.DERIVED, "{}", text) for text in dict.fromkeys(said) if text]

    def notes(self, statement: Statement) -> list[str]:
        """What a reader of any result must know: defaults, derived parameters and caveats."""
        defaults = statement.defaults.items()
        notes: list[str] = [note(NoteKind.DEFAULT, "with ${} = {}$", *pair) for pair in defaults]
        notes += [*self.remarks, *self.derived_notes(statement)]
        if replaced := join(", ", map(maths, statement.replaced)):
            notes.append(note(NoteKind.REPLACED, "rests on a replaced entry: {}", replaced))
        if statement.asymptotic:
            words = "asymptotic: a rate with a hidden constant, not a bound at given values"
            notes.append(note(NoteKind.ASYMPTOTIC, words))
        if statement.events:
            used = frozenset[str]().union(*(event.failure.names for event in statement.events))
            chance = probability_of(statement, self.values(used), self.brackets(used))
            notes += [chance.note] if chance else []
        return notes + self.catalogue.namesake_notes(statement, self.given)

    def _computed(self, names: frozenset[str]) -> Iterator[tuple[str, Number, Number]]:
        """Both ends of those derived parameters among `names` that the numbers determine."""
        found = dict(self.numbers)
        for key, source in self.derived.items():
            if key in names and key not in found and all(need in found for need in source.needs):
                computed = source.compute(*(found[need] for need in source.needs))
                lower, upper = map(read_value, computed if source.is_bracket else [computed] * 2)
                if isinstance(lower, Node) or isinstance(upper, Node) or lower > upper:
                    kind = ("a rational number", "two rational numbers in order")[source.is_bracket]
                    raise InputError(f"{key} must be computed as {kind}")
                found |= {key: lower} if lower == upper else {}
                yield key, lower, upper

    def values(self, names: frozenset[str]) -> Numbers:
        """The numbers, with those derived parameters among `names` that are known exactly."""
        known = {key: lower for key, lower, upper in self._computed(names) if lower == upper}
        return {**self.numbers, **known} if known else self.numbers

    def brackets(self, names: frozenset[str]) -> Brackets:
        """The derived parameters among `names` of which only two ends are known."""
        if not any(source.is_bracket for source in self.derived.values()):
            return {}
        return {
            key: Between(lower, upper, lower > 0 or self.catalogue.symbols[key].is_positive)
            for key, lower, upper in self._computed(names)
            if lower != upper
        }

    def unsure(self, names: frozenset[str]) -> list[str]:
        """Those among `names` that are brackets, or may be once what they follow has a value."""
        keys = [key for key, source in self.derived.items() if key in names and source.is_bracket]
        return sorted(keys - self.values(names).keys()) if keys else []

    def corners(self, keys: Sequence[str]) -> list["Bindings"]:
        """These bindings with each of `keys` at an end of its bracket, the upper ends first."""
        ends = ([(key, self.derived[key].at_end(end)) for end in (1, 0)] for key in keys)
        return [replace(self, derived={**self.derived, **dict(at)}) for at in product(*ends)]

    def _refuse_substitution(
        self, key: str, needs: set[str], tree: Node, stated: Statement
    ) -> None:
        """C_K for one nu must not be used where a substitution has changed nu."""
        entries = (parse(entry.expr) for entry in stated.rests_on)
        for node in subtrees(tree, *self.trees.values(), *entries):
            changed = set(self.catalogue.values_in(node)) if node.op == "at" else {node.binds}
            for need in changed & needs if key not in changed else ():
                raise InputError(
                    f"{key} follows {need} and is computed for one {need} at a time, "
                    f"so no sum or substitution in the formula may change {need}"
                )


def following(value: Any, key: Callable[[str], str]) -> Any:
    """A derived value, with the catalogue's keys for what it follows."""
    if isinstance(value, Derived):
        return replace(value, needs=tuple(map(key, value.needs)))
    return value


def bind(
    catalogue: Catalogue,
    parameters: Mapping[str, Any],
    *,
    unit: bool = False,
    kernel: ParameterSource | None = None,
) -> Bindings:
    """Read and check parameters. One set to None is unset, and one given here beats a kernel's."""
    numbers: dict[str, Number] = {}
    trees: dict[str, Node] = {}
    derived: dict[str, Derived] = {}
    symbolic: frozenset[str] = frozenset()
    if kernel is not None:
        if not hasattr(kernel, "parameters"):
            raise InputError(f"kernel must be a kernel object, not {excerpt(kernel)}")
        stated = {key: value for key, value in parameters.items() if value is not None}
        own_key, supplied = catalogue.kernel_key, kernel.parameters().items()
        parameters = {own_key(key): following(value, own_key) for key, value in supplied} | stated
    for key, value in parameters.items():
        symbol = catalogue.symbols.get(key) or catalogue.symbol(key)
        key = symbol.name
        if type(value) is not int:
            if value is None:
                continue
            if isinstance(value, Derived):
                derived[key] = following(value, catalogue.key)
                continue
            with located(key):
                value = read_value(value)
        if type(value) is not Node:
            if not symbol.admits(value):
                raise out_of_domain(symbol, value)
            numbers[key] = value
        elif value is name(key):
            symbolic |= {key}
        else:
            trees[key] = value
    for word, own in getattr(kernel, "fixed", {}).items():
        if (key := catalogue.key(word)) in trees or numbers.setdefault(key, as_number(own)) != own:
            raise InputError(f"{key} is {own} for the {kernel}: leave it unset")
    if unit:
        for key in catalogue.scale_constants:
            if not (key in numbers or key in trees or key in derived or key in symbolic):
                numbers[key] = 1
    _check_jointly(catalogue, numbers, trees)
    objections = getattr(kernel, "ruled_out", ())
    roles = catalogue.contents.roles
    ruled_out = tuple((roles.get(word) or catalogue.key(word), why) for word, why in objections)
    advice = getattr(kernel, "advice", "")
    return Bindings(catalogue, numbers, trees, derived, symbolic, ruled_out, advice=advice)


def _check_jointly(catalogue: Catalogue, numbers: Numbers, trees: Mapping[str, Node]) -> None:
    """The domains of irrational values, and those that tie parameters to each other."""
    for key, tree in trees.items():
        with located(key):
            catalogue.statement(tree)
    constants = {key: tree for key, tree in trees.items() if not tree.names}
    for key in (*constants, *numbers):
        symbol = catalogue.symbols[key]
        if key in constants or symbol.requires:
            for test in domain_tests(symbol):
                test = substitute(test, constants)
                if test.names <= numbers.keys() and not decide(test, numbers):
                    raise out_of_domain(symbol, constants.get(key) or numbers[key])
