"""A positive formula, up to constant factors, as the largest of some products of powers.

The bases are n, log n and log log n, where n grows, and each unknown x and |log x|. The constant
factors depend on neither n nor the unknowns.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import InputError
from boundcalc.language.tree import Node, call, name, number
from boundcalc.numeric.normal_form.forms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Form,
    product,
    quotient_tree,
    variable,
)
from boundcalc.numeric.normal_form.presentation import shortest
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure, narrowed
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.asymptotics.approach import far_out
from boundcalc.symbolic.asymptotics.expansion import with_enough_terms
from boundcalc.symbolic.balancing.cases import Cases, Test
from boundcalc.symbolic.proving.possibility import refuse_contradiction
from boundcalc.symbolic.proving.search import ProofSearch

Term = tuple[Form, ...]  # the exponent of each base

LEVELS = 3  # n, log n and log log n
_LARGE = 10**30


class Terms:
    """`sides` has -1 for an unknown that is at most 1/2, 1 for one at least 2, and otherwise 0."""

    def __init__(self, key: str, sides: Mapping[str, int], region: Region, cases: Cases) -> None:
        self.key, self.sides, self.region, self.cases = key, sides, region, cases
        self.moving = {key, *sides}
        self.bases = [name(key), call("log", name(key)), call("log", call("log", name(key)))]
        for unknown, side in sides.items():
            large = name(unknown) if side > 0 else call("div", number(1), name(unknown))
            self.bases += [name(unknown), call("log", large)]
        self.one: Term = (ZERO,) * len(self.bases)

    def place(self, unknown: str) -> int:
        """Of its exponent in a term. That of its logarithm comes next."""
        return self.bases.index(name(unknown))

    def base(self, place: int) -> Term:
        return (*self.one[:place], ONE, *self.one[place + 1 :])

    def times(self, first: Term, second: Term, power: Form = ONE) -> Term:
        """first*second^power."""
        return tuple(self.cases.reduced(a + b * power) for a, b in zip(first, second, strict=True))

    def exceeds(self, first: Term, second: Term, strictly: bool) -> Test:
        """That second is o(first), or O(first), where the two differ only in n."""
        return self.cases.leads(self.times(first, second, -ONE)[:LEVELS], strictly)

    def largest(self, terms: Iterable[Term]) -> Term:
        """Of terms that differ only in n. It splits only on terms that no other one covers."""
        kept: list[Term] = []
        for term in terms:
            if not any(self.cases.proves(self.exceeds(other, term, False)) for other in kept):
                kept = [t for t in kept if not self.cases.proves(self.exceeds(term, t, False))]
                kept.append(term)
        return reduce(lambda a, b: a if self.cases.holds(self.exceeds(a, b, False)) else b, kept)

    def tree(self, term: Term) -> Node:
        """Such as n^(-1/2), or (log(n)/n)^(2/3)."""
        pairs = [(base, p) for base, p in zip(self.bases, term, strict=True) if p is not ZERO]
        if (
            len(pairs) == 2
            and term[0] is not ZERO
            and self.cases.reduced(term[0] + term[1]) is ZERO
        ):
            (top, p), (bottom, _) = sorted(pairs, key=lambda pair: pair[1].as_product[0] < 0)
            pairs = [(call("div", top, bottom), p)]
        above: list[Node] = []
        below: list[Node] = []
        for base, p in pairs:
            is_below = (p.rational or 0) < 0 and (len(pairs) > 1 or p is -ONE)
            p = -p if is_below else p
            power = base if p is ONE else call("pow", base, self._exponent(p))
            power = call("sqrt", base) if p is HALF and pairs[1:] else power
            (below if is_below else above).append(power)
        return quotient_tree(Fraction(1), above, below)

    def _exponent(self, form: Form) -> Node:
        scale, monomial = form.as_product
        is_quotient = any((p.rational or 0) < 0 for _, p in monomial)
        return product(scale, monomial).tree if is_quotient else shortest(form, self.region)

    def of(self, form: Form) -> list[Term]:
        """Raises `Unsure` unless the form is of the order of their largest, for every large n."""
        positive: list[Term] = []
        doubtful: list[tuple[Form, list[Term]]] = []
        for monomial, scale in form.terms.items():
            coefficient, terms = ONE * scale, [self.one]
            for atom, p in monomial:
                if not self.moving.isdisjoint(p.names):
                    raise Unsure(None, product(1, [(atom, p)]).tree)
                if self.moving.isdisjoint(atom.tree.names):
                    coefficient *= product(1, [(atom, p)])
                    continue
                sign, own = self._signed(atom)
                coefficient *= sign if (p.integer or 0) % 2 else 1
                if own[1:] and not self.cases.holds(self.cases.positive(p, False)):
                    own = [self.single(own, product(1, [(atom, p)]).tree)]
                terms = [self.times(term, other, p) for term in terms for other in own]
            if self.region.shows(coefficient, True) or self._is_positive(coefficient):
                positive += terms
            else:
                doubtful.append((coefficient, terms))
        for coefficient, terms in doubtful:
            if not all(self._is_negligible(term, positive) for term in terms):
                needed = Fact(coefficient, True).tree if coefficient.names else None
                raise Unsure(needed, form.tree)
        if not positive:
            raise Unsure(None, form.tree)
        return list(dict.fromkeys(positive))

    def _is_positive(self, constant: Form) -> bool:
        return self.cases.proves(self.cases.positive(constant))

    def _is_negligible(self, term: Term, beside: Sequence[Term]) -> bool:
        alike = (other for other in beside if other[LEVELS:] == term[LEVELS:])
        return any(self.cases.proves(self.exceeds(other, term, True)) for other in alike)

    def single(self, terms: Sequence[Term], whole: Node) -> Term:
        if len({term[LEVELS:] for term in terms}) > 1:
            raise Unsure(None, whole)
        return self.largest(terms)

    def _signed(self, atom: Atom) -> tuple[int, list[Term]]:
        if atom.op == "name":
            return 1, [self.base(self.bases.index(atom.tree))]
        for unknown, side in self.sides.items():
            if side and atom.op == "log" and atom.args[0] is variable(unknown):
                return side, [self.base(self.place(unknown) + 1)]
        if atom.op == "group":
            sign = -1 if self.region.shows(-atom.args[0], True) else 1
            return sign, self.of(atom.args[0] * sign)
        if atom.op not in ("max", "min", "abs", "ceil", "floor", "log"):
            raise Unsure(None, atom.tree)
        terms = [term for arg in atom.args for term in self.of(arg)]
        if atom.op == "min":
            a, b = (self.single(self.of(arg), atom.tree) for arg in atom.args)
            return 1, [b if self.single([a, b], atom.tree) == a else a]
        if atom.op == "log":
            return 1, self._logarithm(atom, terms)
        if atom.op == "floor" and not self._is_negligible(self.one, terms):
            raise Unsure(None, atom.tree)
        return 1, [*terms, self.one] if atom.op == "ceil" else terms

    def _logarithm(self, atom: Atom, terms: list[Term]) -> list[Term]:
        """Of what tends to infinity with n, of 1 + O(1), or of 1 plus powers of large bases."""
        (inside,) = atom.args
        is_past_one = inside.offset >= 1 and all(self.region.shows(p, True) for p in inside.parts)
        if is_past_one and all(self._is_large(self.times(self.one, t, -ONE)) for t in terms):
            return self.of(inside - 1)
        if is_past_one and all(map(self._is_large, terms)):
            return [self.base(i + 1) for term in terms for i, p in enumerate(term) if p is not ZERO]
        free = [term for term in terms if term[LEVELS:] == self.one[LEVELS:]]
        if all(any(self._is_large(self.times(a, b, -ONE)) for a in free) for b in terms):
            for level, p in enumerate(self.largest(free)[: LEVELS - 1]):
                if (sign := self.cases.sign(p)) > 0:
                    return [self.base(level + 1)]
                if sign:
                    break
        raise Unsure(None, atom.tree)

    def _is_large(self, term: Term) -> bool:
        """Whether it has only positive powers of n, of large unknowns and of 1 over small ones."""
        ways = {0: 1} | {self.place(key): side for key, side in self.sides.items()}
        powers = ((i, p) for i, p in enumerate(term) if p is not ZERO)
        return all(self._is_positive(p * ways.get(i, 0)) for i, p in powers)


def apart(question: Question, keys: Collection[str]) -> tuple[Question, list[Node]]:
    """The question without its hypotheses on these symbols, and those hypotheses."""
    tests = [part for test in question.hypotheses for part in conjuncts(test)]
    others = tuple(test for test in tests if test.names.isdisjoint(keys))
    return replace(question, hypotheses=others), [test for test in tests if test not in others]


def by_ranges_alone(fact: Fact, region: Region) -> bool:
    """The oracle for exponents, whose harder signs go to z3."""
    return False


def terms_of(question: Question, key: str, sides: Mapping[str, int]) -> Terms:
    """For large values of `key`, and positive unknowns."""
    if question.symbols[key].upper is not None:
        raise InputError(f"{key} cannot tend to infinity: it is {question.symbols[key].domain}")
    fixed, _ = apart(question, {key, *sides})
    search = ProofSearch()
    refuse_contradiction(fixed, fixed.region(search))
    symbols = {**fixed.symbols, key: narrowed(fixed.symbols[key], -1, _LARGE, False)}
    for unknown, side in sides.items():
        symbols[unknown] = narrowed(symbols[unknown], -1, 0, True)
        if side:
            symbols[unknown] = narrowed(symbols[unknown], -side, Fraction(2) ** side, False)
    cases = Cases(fixed, fixed.region(by_ranges_alone))
    return Terms(key, sides, replace(fixed, symbols=symbols).region(search), cases)


def eventually(test: Node, terms: Terms) -> bool | None:
    """Whether a test with no unknown holds for every large n in this case, or fails for each."""
    fixed, key = terms.cases.question, terms.key
    case = replace(fixed, hypotheses=(*fixed.hypotheses, *terms.cases.path))
    with suppress(Unsure):
        region = far_out(key, case.region(terms.region.oracle))
        return with_enough_terms(key, region, lambda expansion: expansion.eventually(test))
    return None
