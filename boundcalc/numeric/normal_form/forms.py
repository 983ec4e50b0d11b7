"""A normal form: a sum of rational multiples of products of powers of atoms.

A form stands for a function that is defined on the whole region where it was built. So an atom
under a negative power is not 0 there, and one under any power but a constant integer is not
negative. The operations here keep that true with no further check; those that need one are in
`rewriting.py`.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call, joined, name, number

MAX_BITS = 4000  # a larger power of a number stays a power
MAX_TERMS = 400  # a product with more terms stays a product

Monomial: TypeAlias = tuple[tuple["Atom", "Form"], ...]
Rational: TypeAlias = Fraction | int

_interned: WeakValueDictionary[Any, Any] = WeakValueDictionary()


class Atom:
    """A name, a prime, pi, e, a function of forms, a bracketed `group`, or an `opaque` tree."""

    op: str
    args: tuple["Form", ...]
    value: Any
    tree: Node
    key: tuple[int, str]  # the order of display

    def __new__(cls, op: str, args: tuple["Form", ...] = (), value: Any = None) -> "Atom":
        if (known := _interned.get((op, args, value))) is not None:
            return known
        self = super().__new__(cls)
        self.op, self.args, self.value = op, args, value
        if op in ("group", "opaque"):
            self.tree = value or args[0].tree
        elif op in ("name", "prime"):
            self.tree = name(value) if op == "name" else number(value)
        else:
            self.tree = call(op, *(arg.tree for arg in args))
        self.key = ({"prime": 0, "pi": 1, "e": 2, "name": 3}.get(op, 4), to_text(self.tree))
        return _interned.setdefault((op, args, value), self)

    @cached_property
    def form(self) -> "Form":
        return product(1, [(self, ONE)])


class Form:
    """Equal forms are one object. `terms` maps each monomial to its coefficient."""

    terms: dict[Monomial, Fraction]
    rational: Fraction | None  # its value, if it is a rational number

    def __new__(cls, pairs: Iterable[tuple[Monomial, Rational]] = ()) -> "Form":
        terms: dict[Monomial, Any] = {}
        for monomial, factor in pairs:
            if len(monomial) == 1 and monomial[0][0].op == "group" and monomial[0][1] is ONE:
                for inner, coefficient in monomial[0][0].args[0].terms.items():
                    terms[inner] = terms.get(inner, 0) + factor * coefficient
            else:
                terms[monomial] = terms[monomial] + factor if monomial in terms else factor
        key = frozenset((m, c.numerator, c.denominator) for m, c in terms.items() if c)
        if (known := _interned.get(key)) is not None:
            return known
        self = super().__new__(cls)
        order = sorted(terms, key=_display_order) if len(terms) > 1 else terms
        self.terms = {m: Fraction(terms[m]) for m in order if terms[m]}
        self.rational = None if any(self.terms) else self.offset
        return _interned.setdefault(key, self)

    def __add__(self, other: "Form | Rational") -> "Form":
        return total([self, other if isinstance(other, Form) else constant(other)])

    def __neg__(self) -> "Form":
        return self._opposite

    @cached_property
    def _opposite(self) -> "Form":
        return self * -1

    def __sub__(self, other: "Form | Rational") -> "Form":
        return self + -other

    def __mul__(self, other: "Form | Rational") -> "Form":
        if not isinstance(other, Form):
            return self if other == 1 else Form((m, c * other) for m, c in self.terms.items())
        if other.rational is not None:
            return self * other.rational
        if self.rational is not None:
            return other * self.rational
        (a, left), (b, right) = self.as_product, other.as_product
        return product(a * b, [*left, *right])

    def __repr__(self) -> str:
        return to_text(self.tree)

    @cached_property
    def offset(self) -> Fraction:
        """The constant term."""
        return self.terms.get((), Fraction(0))

    @property
    def integer(self) -> int | None:
        """Its value, if it is an integer."""
        value = self.rational
        return value.numerator if value is not None and value.denominator == 1 else None

    @property
    def names(self) -> frozenset[str]:
        return self.tree.names

    @property
    def parts(self) -> list["Form"]:
        """Each term as a form."""
        return [Form([pair]) for pair in self.terms.items()]

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The bases of its terms."""
        return tuple(dict.fromkeys(atom for monomial in self.terms for atom, _ in monomial))

    @cached_property
    def content(self) -> Fraction:
        """The greatest common divisor of the coefficients; 1 if there are none."""
        return common_divisor(self.terms.values()) or Fraction(1)

    @cached_property
    def as_product(self) -> tuple[Fraction, Monomial]:
        """The form as one term, with a sum in brackets."""
        if len(self.terms) <= 1:
            return next(((c, m) for m, c in self.terms.items()), (Fraction(0), ()))
        scale = self.content if max(self.terms.values()) > 0 else -self.content
        return scale, ((Atom("group", (self * (1 / scale),)), ONE),)

    @property
    def sides(self) -> tuple["Form", "Form"]:
        """(a, b) with positive coefficients, such that this is a - b."""
        pairs = self.terms.items()
        return Form(p for p in pairs if p[1] > 0), Form((m, -c) for m, c in pairs if c < 0)

    @cached_property
    def tree(self) -> Node:
        pairs = sorted(self.terms.items(), key=lambda pair: pair[1] < 0)
        return joined("add", [_term_tree(c, m) for m, c in pairs] or [number(0)])

    @cached_property
    def expanded(self) -> "Form":
        """The form with its brackets multiplied out."""
        return total(_distributed(c, m) for m, c in self.terms.items())


def _display_order(monomial: Monomial) -> tuple[Any, ...]:
    return not monomial, [(a.key, -p.offset, "" if p.rational else repr(p)) for a, p in monomial]


def common_divisor(values: Iterable[Fraction]) -> Fraction:
    ratios = [value.as_integer_ratio() for value in values]
    return Fraction(math.gcd(*(top for top, _ in ratios)), math.lcm(*(q for _, q in ratios)))


@lru_cache(maxsize=1024)
def constant(value: Rational) -> Form:
    return Form([((), value)])


def total(forms: Iterable[Form]) -> Form:
    return Form(pair for form in forms for pair in form.terms.items())


def variable(key: str) -> Form:
    return Atom("name", value=key).form


def product(coefficient: Rational, factors: Iterable[tuple[Atom, Form]]) -> Form:
    """One term, by a^p a^q = a^(p + q). Whole powers of a prime join the coefficient."""
    powers: dict[Atom, Form] = {}
    for atom, exponent in factors:
        powers[atom] = powers[atom] + exponent if atom in powers else exponent
    kept = []
    for atom, exponent in powers.items():
        whole = math.floor(exponent.offset) if atom.op == "prime" else 0
        if whole and abs(whole) * atom.value.bit_length() <= MAX_BITS:
            coefficient, exponent = coefficient * Fraction(atom.value) ** whole, exponent - whole
        if exponent is not ZERO:
            kept.append((atom, exponent))
    return Form([(tuple(sorted(kept, key=lambda pair: pair[0].key)), coefficient)])


def times(left: Form, right: Form) -> Form:
    """The product, term by term."""
    pairs = right.terms.items()
    return total(product(a * b, m + n) for m, a in left.terms.items() for n, b in pairs)


def _distributed(coefficient: Fraction, monomial: Monomial) -> Form:
    brackets = [
        (atom, math.floor(p.rational))
        for atom, p in monomial
        if atom.op == "group" and p.rational is not None and p.rational >= 1
    ]
    whole = Form([(monomial, coefficient)])
    if not brackets or sum(count for _, count in brackets) > 60:
        return whole
    result = product(coefficient, [*monomial, *((a, constant(-count)) for a, count in brackets)])
    for atom, count in brackets:
        for _ in range(count):
            result = times(result, atom.args[0].expanded)
            if len(result.terms) > MAX_TERMS:
                return whole
    return result.expanded


def linear_in(form: Form, atom: Atom) -> tuple[Form, Form] | None:
    """(a, b) with form = a*atom + b, if the atom is a base only to the first power."""
    slope, rest = [], []
    for monomial, coefficient in form.terms.items():
        exponent = dict(monomial).get(atom)
        if exponent is None:
            rest.append((monomial, coefficient))
        elif exponent is ONE:
            slope.append((tuple(pair for pair in monomial if pair[0] is not atom), coefficient))
        else:
            return None
    return Form(slope), Form(rest)


def power_tree(base: Node, exponent: Form) -> Node:
    if exponent is ONE:
        return base
    if base.op == "e":
        return call("exp", exponent.tree)
    return call("sqrt", base) if exponent is HALF else call("pow", base, exponent.tree)


def quotient_tree(coefficient: Fraction, above: list[Node], below: list[Node]) -> Node:
    top, bottom = abs(coefficient.numerator), coefficient.denominator
    tree = joined("mul", above if top == 1 and above else [number(top), *above])
    if below := below if bottom == 1 else [number(bottom), *below]:
        tree = call("div", tree, joined("mul", below))
    return call("neg", tree) if coefficient < 0 else tree


def _term_tree(coefficient: Fraction, monomial: Monomial) -> Node:
    above, below = [], []
    for atom, exponent in monomial:
        if exponent.rational is not None and exponent.rational < 0:
            below.append(power_tree(atom.tree, -exponent))
        else:
            above.append(power_tree(atom.tree, exponent))
    return quotient_tree(coefficient, above, below)


ZERO, ONE, HALF = constant(0), constant(1), constant(Fraction(1, 2))
E, PI = Atom("e"), Atom("pi")
