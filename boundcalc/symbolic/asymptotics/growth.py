"""Orders of growth as one symbol v tends to infinity, and series with an error term.

A scale is a product of powers of v, log v, log log v, ... and of exponentials of unbounded sums of
scales. Any two are compared exactly, or `Unsure` names the sign that the answer depends on.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from boundcalc.errors import BoundcalcError
from boundcalc.numeric.enclosures import enclose, proves_equal
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Atom, Form, product, times, total
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.powers import logarithm
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import is_zero


class TooFewTerms(Exception):
    """The terms that were computed cancel, or do not reach as far as is needed."""


class Series(NamedTuple):
    """main + O(each scale of `errors`)."""

    main: Form
    errors: tuple[Form, ...] = ()


class SeriesArithmetic:
    """Comparisons and arithmetic of series in `key`, which is large throughout `region`."""

    def __init__(self, key: str, region: Region) -> None:
        self.key, self.region = key, region
        self._orders: dict[Form, int | Unsure] = {}
        self._exponents: dict[Form, Form] = {}

    def by_scale(self, form: Form) -> dict[Form, Form]:
        """The coefficient of each scale. None of them is plainly zero."""
        found: dict[Form, Form] = {}
        for monomial, coefficient in form.terms.items():
            moving: list[tuple[Atom, Form]] = []
            fixed: list[tuple[Atom, Form]] = []
            for atom, exponent in monomial:
                for part in exponent.parts:
                    varies = self.key in atom.tree.names or self.key in part.names
                    (moving if varies else fixed).append((atom, part))
            whole = product(1, moving).as_product[1]
            scale = product(1, [(atom, self._standard(p)) for atom, p in whole])
            found[scale] = found.get(scale, ZERO) + product(coefficient, fixed)
        return {s: c for s, c in found.items() if len(c.terms) == 1 or not self._vanishes(c)}

    def _standard(self, exponent: Form) -> Form:
        """One form for equal exponents, such as 1/(b + 1) - 1 and -b/(b + 1)."""
        if exponent.rational is not None:
            return exponent
        if exponent not in self._exponents:
            found = factored(exponent, self.region.ranges) if _has_bracket(exponent) else exponent
            if found.rational is None:
                rivals = (p for p in self._exponents.values() if _has_bracket(p - exponent))
                found = next((p for p in rivals if is_zero(p - exponent, self.region)), exponent)
            self._exponents[exponent] = found
        return self._exponents[exponent]

    def _vanishes(self, coefficient: Form) -> bool:
        if is_zero(coefficient, self.region):
            return True
        if coefficient.names:
            return False
        span = self.region.ranges(coefficient)
        return span.low <= 0 <= span.high and proves_equal(coefficient.tree, ZERO.tree)

    def sign(self, coefficient: Form) -> int:
        if sign := sign_of_number(coefficient) or self.region.sign(coefficient, True):
            return sign
        raise Unsure(Fact(coefficient, True).tree)

    def order(self, scale: Form) -> int:
        """1 if the scale tends to infinity, -1 if to 0, and 0 if it is 1."""
        if scale not in self._orders:
            try:
                self._orders[scale] = self._order(scale)
            except Unsure as unsure:
                self._orders[scale] = unsure
        if isinstance(found := self._orders[scale], Unsure):
            raise found
        return found

    def _order(self, scale: Form) -> int:
        monomial = scale.as_product[1]
        if any(self.key in exponent.names for _, exponent in monomial):
            exponent = logarithm(scale, self.region).expanded
            return self.sign(self.leading(Series(exponent))[1]) if self.by_scale(exponent) else 0
        # A power of v beats any power of log v, and so on down.
        for _, exponent in sorted(monomial, key=lambda pair: _height(pair[0])):
            if not is_zero(exponent, self.region):
                return self.sign(exponent)
        return 0

    def compare(self, a: Form, b: Form) -> int:
        return self.order(a * reciprocal(b))

    def _is_within(self, a: Form, b: Form) -> bool:
        """Whether a = O(b) is proved."""
        with suppress(Unsure):
            return self.compare(a, b) <= 0
        return False

    def largest(self, scales: Iterable[Form]) -> list[Form]:
        """The scales that no other one is proved to dominate."""
        kept: list[Form] = []
        for scale in scales:
            if not any(self._is_within(scale, other) for other in kept):
                kept = [*(other for other in kept if not self._is_within(other, scale)), scale]
        return kept

    def leading(self, series: Series) -> tuple[Form, Form]:
        """The scale that dominates all the rest, and its coefficient."""
        terms = self.by_scale(series.main)
        if not terms:
            raise TooFewTerms
        first, *rivals = self.largest(terms)
        for other in (*rivals, *(s for s in terms if s is not first), *series.errors):
            if self.compare(first, other) <= 0:
                raise TooFewTerms
        return first, terms[first]

    def peeled(self, series: Series) -> tuple[Form, Form, Series]:
        """As `leading`, and the rest of the series."""
        scale, coefficient = self.leading(series)
        return scale, coefficient, Series(series.main - times(scale, coefficient), series.errors)

    def grows(self, series: Series) -> bool:
        return series.main is not ZERO and self.order(self.leading(series)[0]) > 0

    def is_bounded(self, series: Series, weight: Form = ONE) -> bool:
        return all(self.order(size * weight) <= 0 for size in self.sizes(series))

    def trimmed(self, main: Form, errors: Iterable[Form]) -> Series:
        kept = self.largest(dict.fromkeys(errors))
        terms = self.by_scale(main).items()
        visible = [(s, c) for s, c in terms if not any(self._is_within(s, e) for e in kept)]
        return Series(total(times(s, c) for s, c in visible), tuple(kept))

    def add(self, *parts: Series) -> Series:
        return self.trimmed(total(p.main for p in parts), (e for p in parts for e in p.errors))

    def multiply(self, a: Series, b: Series) -> Series:
        errors = [e * s for e in a.errors for s in self.sizes(b)]
        errors += [e * s for e in b.errors for s in self.sizes(a)]
        return self.trimmed(times(a.main, b.main), errors)

    def sizes(self, series: Series) -> list[Form]:
        return self.largest([*self.by_scale(series.main), *series.errors])

    def split(self, series: Series) -> tuple[Form, Form, Series]:
        """The unbounded part, the constant, and the part that tends to 0."""
        if any(self.order(error) >= 0 for error in series.errors):
            raise TooFewTerms
        parts = {1: ZERO, 0: ZERO, -1: ZERO}
        for scale, coefficient in self.by_scale(series.main).items():
            if self.order(scale) == 0 and scale is not ONE:
                raise Unsure(None, scale.tree)
            parts[self.order(scale)] += times(scale, coefficient)
        return parts[1], parts[0], Series(parts[-1], series.errors)


def sign_of_number(form: Form) -> int:
    """By evaluation, of a number that has no range, such as an infinite sum; else 0."""
    if not form.names and any(atom.op == "opaque" for atom in form.atoms):
        with suppress(BoundcalcError):
            value = enclose(form.tree, {}, 3).ball
            return int(value > 0) - int(value < 0)
    return 0


def _has_bracket(form: Form) -> bool:
    return any(atom.op == "group" for atom in form.atoms)


def reciprocal(scale: Form) -> Form:
    return product(1, [(atom, -exponent) for atom, exponent in scale.as_product[1]])


def _height(atom: Atom) -> int:
    """How many logarithms are taken of the variable."""
    if atom.op == "name":
        return 0
    if atom.op == "log" and len(inner := atom.args[0].atoms) == 1 and inner[0].form is atom.args[0]:
        return 1 + _height(inner[0])
    raise Unsure(None, atom.tree)
