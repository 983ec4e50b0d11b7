"""Leading terms by expanding in the most rapidly varying scale first (Gruntz's thesis, 1996).

A form is written in w = exp(L), the fastest of its exponentials, with coefficients that vary more
slowly than any power of w. They stay exact, so what cancels below every power of the variable is
still seen. A coefficient is dropped only if it is proved to be 0, and leads only if its own
leading term is found.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, joined, name, number
from boundcalc.numeric.normal_form import powers
from boundcalc.numeric.normal_form.forms import (
    ONE,
    ZERO,
    Atom,
    E,
    Form,
    Monomial,
    linear_in,
    product,
    times,
    total,
    variable,
)
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, is_zero, operation
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.algebra.function_facts import by_identity
from boundcalc.symbolic.asymptotics.expansion import LENGTHS, SeriesExpander
from boundcalc.symbolic.asymptotics.growth import Series, TooFewTerms

_W = "w'"
_FAST = variable(_W).atoms[0]
_DEEPEST = 25
_WRITTEN_OUT = {op for op, f in FUNCTIONS.items() if f.identity}
_WRITTEN_OUT -= {"sqrt", "abs", "ceil", "erfc", "loggamma"}
# Their derivatives are bounded by powers of the argument and of its distance from a singular
# point, so Taylor's remainder at a slowly varying centre varies slowly too.
_TAME = ("log", "sin", "cos", "asin", "atan", "erf", "erfc", "gamma", "loggamma", "digamma", "zeta")


class Lead(NamedTuple):
    """The form is asymptotic to coefficient*scale, which tends to oo, 1 or 0 by `order`."""

    coefficient: Form
    scale: Form = ONE
    order: int = 0
    # In the slowest scale that leaves any: its L, the terms left out, and the one that is kept.
    rest: tuple[Form, Series, Form, Form] | None = None


class Scales:
    """Leading terms as `key` tends to infinity. In `region`, a sign is that of all large values."""

    def __init__(self, key: str, others: Region) -> None:
        self.key, self._oracle = key, others.oracle
        symbols = {**others.symbols, _W: Symbol(_W, lower=Fraction(1))}
        self.region = replace(others, symbols=symbols, oracle=self._shows)
        self._others = others
        self._leads: dict[Form, Lead | None] = {}
        self._scaled_erfcs: dict[Atom, Form] = {}
        self._depth = 0

    def _shows(self, fact: Fact, region: Region) -> bool:
        form = fact.form
        if not form.names <= self.region.symbols.keys():
            return False  # A sum's index is not fixed while `key` grows.
        if _W in form.names:
            coefficient, monomial = form.as_product
            form = product(coefficient, (pair for pair in monomial if pair[0] is not _FAST))
            return _W not in form.names and region.shows(form, fact.strict)
        if self.key not in form.names:
            return self._oracle(fact, self._others)
        with suppress(Unsure):
            return region.shows(self.lead(form).coefficient, True)
        return False

    def vanishes(self, form: Form) -> bool:
        return is_zero(form, self.region)

    def form(self, tree: Node) -> Form:
        """The normal form, with every exponential growth written as one."""
        if self.key not in tree.names or tree.op in ("name", "cases") or tree.binds:
            return form_of(tree, self.region)
        if tree.op in _WRITTEN_OUT and (identity := by_identity(tree)):
            return self.form(identity)
        args = [self.form(arg) for arg in tree.args]
        if tree.op in ("erf", "erfc") and (lead := self.lead(args[0])).order > 0:
            sign = self._sign(lead)
            tail = powers.exponential(-args[0] * args[0]) * self.scaled_erfc(args[0] * sign)
            erf = (ONE - tail) * sign
            return erf if tree.op == "erf" else ONE - erf
        return operation(tree.op, args, self.region)

    def scaled_erfc(self, x: Form) -> Form:
        atom = Atom("opaque", value=instance("exp(x^2)*erfc(x)", x.tree))
        self._scaled_erfcs[atom], self.region.memory[atom.tree] = x, atom.form
        return atom.form

    def _sign(self, lead: Lead) -> int:
        if sign := self.region.sign(lead.coefficient, True):
            return sign
        raise Unsure(None)

    def lead(self, form: Form) -> Lead:
        """Raises `Unsure` unless the form is proved to have a leading term, which is not 0."""
        if form not in self._leads:
            if self._depth > _DEEPEST:
                raise Unsure(None)
            self._leads[form] = None
            self._depth += 1
            try:
                self._leads[form] = self._lead(form)
            finally:
                self._depth -= 1
        if (found := self._leads[form]) is None:
            raise Unsure(None)
        return found

    def _lead(self, form: Form) -> Lead:
        if self.key not in form.names:
            self.region.require_nonzero(form)
            return Lead(form)
        fastest, rates = self._fastest(form)
        tree = self._rewritten(form, fastest, rates)
        for length in LENGTHS:
            expansion = _FastExpander(self, fastest, length)
            with suppress(TooFewTerms):
                series = expansion.series(tree)
                scale, coefficient = expansion.leading(series)
                inner = self.lead(coefficient)
                terms = expansion.by_scale(series.main)
                left = [times(s, c) for s, c in terms.items() if s is not scale]
                rest = Series(total(left), series.errors)
                return Lead(
                    inner.coefficient,
                    powers.exponential(_exponent(scale) * fastest) * inner.scale,
                    expansion.order(scale) or inner.order,
                    inner.rest
                    or (None if rest == Series(ZERO) else (fastest, rest, scale, coefficient)),
                )
        raise Unsure(None)

    def relative_error(self, lead: Lead) -> Form | None:
        """A scale that bounds form/(its leading term) - 1; None if the two are equal."""
        if lead.rest is None:
            return None
        fastest, rest, scale, coefficient = lead.rest
        expansion = _FastExpander(self, fastest, LENGTHS[0])
        with suppress(Unsure, TooFewTerms):
            second, factor = expansion.leading(rest)
            slower = self.lead(factor * powers.inverse(coefficient, self.region)).scale
            return powers.exponential((_exponent(second) - _exponent(scale)) * fastest) * slower
        # Half of the gap is room for any slower factor.
        gaps = (
            (_exponent(size) - _exponent(scale)) * Fraction(1, 2) for size in expansion.sizes(rest)
        )
        return sum((powers.exponential(gap * fastest) for gap in gaps), ZERO)

    def _is_iterated_log(self, atom: Atom) -> bool:
        if atom.op == "log" and len(inner := atom.args[0].atoms) == 1:
            return inner[0].form is atom.args[0] and self._is_iterated_log(inner[0])
        return atom.op == "name" and atom.value == self.key

    def _logarithm(self, atom: Atom, exponent: Form) -> Form | None:
        """That of a factor which counts as an exponential, as the variable itself does."""
        if self.key in exponent.names:
            base = ONE if atom is E else powers.logarithm(atom.form, self.region)
            return (exponent * base).expanded
        return None

    def _factors(self, monomial: Monomial) -> list[tuple[Atom, Form]]:
        """With its large gammas as one exponential, since their quotient may be slow."""
        large = [
            (atom, p)
            for atom, p in monomial
            if atom.op == "gamma"
            and self.key in atom.tree.names
            and self.lead(*atom.args).order > 0
        ]
        log = total(p * Atom("loggamma", atom.args).form for atom, p in large)
        return [pair for pair in monomial if pair not in large] + [(E, log)] * bool(large)

    def _arguments(self, atom: Atom) -> tuple[Form, ...]:
        if atom in self._scaled_erfcs:
            return (self._scaled_erfcs[atom],)
        if atom.op != "group" and atom.op not in _TAME:
            raise Unsure(None)
        if atom.op == "zeta" and (len(atom.args) < 2 or self.key in atom.args[0].names):
            raise Unsure(None)
        return atom.args

    def _logarithms(self, form: Form) -> dict[Form, int | None]:
        """The unbounded logarithms of its exponentials. An iterated one comes with its depth."""
        found: dict[Form, int | None] = {}
        for atom, exponent in dict.fromkeys(
            pair for monomial in form.terms for pair in self._factors(monomial)
        ):
            if (log := self._logarithm(atom, exponent)) is not None:
                found |= self._logarithms(log)
                if self.key in log.names and not self.vanishes(log) and self.lead(log).order > 0:
                    found.setdefault(log, None)
            elif self._is_iterated_log(atom):
                found[Atom("log", (atom.form,)).form] = atom.tree.depth
            elif self.key in atom.tree.names:
                for arg in self._arguments(atom):
                    found |= self._logarithms(arg)
        return found

    def _ratio(self, a: Form, b: Form) -> Lead:
        return self.lead(a * powers.inverse(b, self.region))

    def _fastest(self, form: Form) -> tuple[Form, dict[Form, Form]]:
        """L, which tends to oo, and the limit of g/L for each logarithm g of the same order."""
        logs = self._logarithms(form)
        own = sorted((log for log in logs if logs[log]), key=lambda log: logs[log] or 0)[:1]
        # The smallest comes first, so that L holds no other of its own order.
        rivals = sorted((log for log in logs if not logs[log]), key=lambda log: log.tree.size)
        if not own:
            raise Unsure(None)
        best, rates = own[0], {own[0]: ONE}
        for log in rivals:
            ratio = self._ratio(log, best)
            if ratio.order > 0:
                best, rates = log, {log: ONE}
            elif ratio.order == 0:
                rates[log] = ratio.coefficient
        if not rates.keys().isdisjoint(self._logarithms(best)):
            raise Unsure(None)
        sign = 1 if best in own else self._sign(self.lead(best))
        return best * sign, {log: rate * sign for log, rate in rates.items()}

    def _rewritten(self, form: Form, fastest: Form, rates: dict[Form, Form]) -> Node:
        """With exp(g) as w^c exp(g - c L), for each g that is c L + o(L)."""

        def tree(part: Form) -> Node:
            if rates.keys().isdisjoint(self._logarithms(part)):
                self.region.memory[part.tree] = part
                return part.tree
            terms = [
                joined("mul", [number(c), *(factor(*pair) for pair in self._factors(monomial))])
                for monomial, c in part.terms.items()
            ]
            return joined("add", terms)

        def exponential(log: Form) -> Node:
            if log not in rates:
                return call("exp", tree(log))
            slower = (log - rates[log] * fastest).expanded
            return instance("x^y*exp(z)", name(_W), rates[log].tree, tree(slower))

        def factor(atom: Atom, exponent: Form) -> Node:
            if rates.keys().isdisjoint(self._logarithms(whole := product(1, [(atom, exponent)]))):
                return tree(whole)
            if (log := self._logarithm(atom, exponent)) is not None:
                return exponential(log)
            if self._is_iterated_log(atom):
                base = exponential(Atom("log", (atom.form,)).form)
            else:
                args = [tree(arg) for arg in self._arguments(atom)]
                op = "scaled_erfc" if atom.op == "opaque" else atom.op
                base = args[0] if op == "group" else call(op, *args)
            return call("pow", base, exponent.tree)

        return tree(form)


def _exponent(scale: Form) -> Form:
    return dict(scale.as_product[1]).get(_FAST, ZERO)


class _FastExpander(SeriesExpander):
    """Series in powers of w. An error's constant may vary, but more slowly than any of them."""

    def __init__(self, scales: Scales, fastest: Form, length: int) -> None:
        super().__init__(_W, scales.region, length)
        self.scales, self.fastest = scales, fastest

    def _log(self, x: Series) -> Series:
        series = super()._log(x)
        if (split := linear_in(series.main, Atom("log", (_FAST.form,)))) is None:
            raise Unsure(None)
        return Series((split[0] * self.fastest).expanded + split[1], series.errors)

    def _exp(self, x: Series) -> Series:
        if self.split(x)[0] is not ZERO:
            raise Unsure(None)
        return super()._exp(x)

    def _function(self, node: Node) -> Series:
        if node.op != "scaled_erfc":
            return super()._function(node)
        if self._is_large(node.args[0]):
            return self._scaled_erfc(node.args[0])
        _, centre, small = self.split(self.series(node.args[0]))
        # Its derivative is 2 x y - 2/sqrt(pi).
        values = [self.scales.scaled_erfc(centre)]
        values.append(centre * values[0] * 2 - form_of(instance("2/sqrt(pi)"), self.region))
        for k in range(1, self.length - 1):
            values.append((centre * values[k] + values[k - 1]) * Fraction(2, k + 1))
        return self._taylor([value.expanded for value in values], small)
