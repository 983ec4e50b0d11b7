"""Equality by normal form. What is left is a polynomial, whose coefficients must each be 0."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

from boundcalc.errors import InputError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import (
    COMPARISONS,
    TRUTH_OPS,
    Node,
    as_fraction,
    call,
    difference,
    joined,
    number,
    replaced,
    substitute,
)
from boundcalc.numeric.equality.algebraic import is_algebraic, is_algebraic_zero
from boundcalc.numeric.equality.identities import gauss_product, simpler
from boundcalc.numeric.equality.signs import ball_at, sign_of, suggested_rational
from boundcalc.numeric.equality.sums import NoRule, closed_form
from boundcalc.numeric.normal_form.forms import (
    HALF,
    MAX_TERMS,
    ONE,
    ZERO,
    Atom,
    Form,
    Monomial,
    common_divisor,
    constant,
    linear_in,
    product,
    total,
)
from boundcalc.numeric.normal_form.polynomials import factored, without_denominators
from boundcalc.numeric.normal_form.powers import power
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, known_truth, operation
from boundcalc.numeric.normal_form.trees import instance, plain
from boundcalc.runtime.precision import working_precision

_BITS = 128
_MAX_STEPS = 40_000
_MAX_WRITTEN_TERMS = 1000
_MAX_INVERSIONS = 3
_INVERSES = {op: f.inverse for op, f in FUNCTIONS.items() if f.is_one_to_one}
_PRODUCTS = {
    ("sin", "sin"): "(cos(x - y) - cos(x + y))/2",
    ("cos", "cos"): "(cos(x - y) + cos(x + y))/2",
    ("cos", "sin"): "(sin(x + y) - sin(x - y))/2",
}


class _OutOfSteps(Exception):
    pass


@dataclass(frozen=True, eq=False)
class _WhereDefined(Region):
    """Only those points count at which the expression has a value, so no divisor is 0."""

    def require_nonzero(self, form: Form) -> None:
        if form is ZERO:
            raise Unsure(None)


def _is_positive(fact: Fact, region: Region) -> bool:
    """A constant by its ball; else a sum of positive terms, or a product of positive atoms."""
    form = fact.form
    if not form.names:
        return sign_of(form.tree) > 0
    parts = form.parts if len(form.terms) > 1 else [atom.form for atom in form.atoms]
    is_plain = min(form.terms.values()) > 0 and form not in parts
    return is_plain and all(region.shows(part, True) for part in parts)


class Equality:
    """Proves trees, or tests, equal wherever both are defined. Any other name is a real number."""

    def __init__(self, symbols: Mapping[str, Symbol]) -> None:
        self._region = _WhereDefined(symbols, _is_positive)
        self._forms: dict[Node, Form] = {}
        self._arguments: dict[Form, Form] = {}
        self._sums: dict[tuple[object, ...], Node] = {}
        self._vanishing: dict[Form, bool] = {}
        self._steps = self._inversions = 0

    def holds(self, left: Node, right: Node) -> bool:
        """True only with a proof."""
        if left is right:
            return True
        with working_precision(_BITS), suppress(_OutOfSteps, Unsure, InputError, RecursionError):
            if left.op in TRUTH_OPS:
                return self._test(left) is self._test(right)
            with suppress(Unsure):
                if form_of(difference(left, right), self._region).expanded is ZERO:
                    return True
            return self._vanishes(self._form(left) - self._form(right))
        return False

    def _form(self, node: Node) -> Form:
        if node not in self._forms:
            if (steps := self._steps + 1) > _MAX_STEPS:
                raise _OutOfSteps
            self._steps, form = steps, self._rewritten(node)
            if form.rational is None and not form.names and node.op not in ("mul", "neg", "div"):
                guess = suggested_rational(form.tree)
                if guess is not None and self._vanishes(form - guess):
                    form = constant(guess)
            self._forms[node] = form
        return self._forms[node]

    def _rewritten(self, node: Node) -> Form:
        if node.op in ("number", "name", "pi", "e"):
            return form_of(node, self._region)
        if node.op in ("sum", "cases"):
            return self._sum(node) if node.op == "sum" else self._cases(list(node.args))
        if node.binds:
            return self._opaque(node)
        is_undone = _INVERSES.get(node.args[0].op) == node.op
        # Of names, the normal form undoes the others itself, where their domain is proved.
        if is_undone and (FUNCTIONS[node.op].identity or not node.names):
            return self._form(node.args[0].args[0])
        args = [self._form(arg) for arg in node.args]
        if node.op not in ("add", "mul", "neg", "div"):
            args = [self._representative(arg) for arg in args]
        if node.op in ("min", "max"):
            args.sort(key=repr)
        self._forms |= {arg.tree: arg for arg in args}
        if (tree := simpler(node.op, args)) is not None:
            return self._form(tree)
        if node.op == "pow" and args[1].names and sign_of(args[0].tree) < 0:
            return self._alternating(*args)
        try:
            return operation(node.op, args, self._region)
        except Unsure:
            if node.op in ("pow", "sqrt"):
                return self._power(args[0], args[1] if node.op == "pow" else HALF)
            return self._opaque(call(node.op, *(arg.tree for arg in args)))

    def _power(self, base: Form, exponent: Form) -> Form:
        """Of a base of unknown sign: (a b)^p = a^p b^p for a > 0, and b^(−p) = 1/b^p for p > 0."""
        coefficient, monomial = base.as_product
        known = [pair for pair in monomial if self._region.shows(pair[0].form, True)]
        rest = product(-1 if coefficient < 0 else 1, (p for p in monomial if p not in known))
        if not coefficient or rest is ONE:
            return self._opaque(call("pow", base.tree, exponent.tree))
        side = -1 if self._region.shows(-(exponent := exponent.expanded), True) else 1
        whole = self._opaque(call("pow", rest.tree, (exponent * side).tree))
        outside = power(product(abs(coefficient), known), exponent, self._region)
        return outside * power(whole, constant(side), self._region)

    def _opaque(self, tree: Node) -> Form:
        """A function of which nothing is used but that equal arguments give equal values."""
        self._forms[tree] = self._region.memory[tree] = Atom("opaque", value=tree).form
        return self._forms[tree]

    def _representative(self, form: Form) -> Form:
        """The first argument met that is proved to be equal to this one."""
        if form.rational is not None:
            return form
        if (key := form.expanded) not in self._arguments:
            constants = [] if form.names else [f for f in self._arguments.values() if not f.names]
            near = (f for f in constants if ball_at(f.tree).overlaps(ball_at(form.tree)))
            if not form.names and (guess := suggested_rational(form.tree)) is not None:
                near = (f for f in (constant(guess), *near))
            self._arguments[key] = next((f for f in near if self._vanishes(form - f)), form)
        return self._arguments[key]

    def _alternating(self, base: Form, exponent: Form) -> Form:
        """A negative number to an integer power, with one factor (−1)^m for each odd term."""
        if not self._region.is_integer(exponent := exponent.expanded):
            return self._opaque(call("pow", base.tree, exponent.tree))
        odd = [Form([(m, 1)]) for m, c in exponent.terms.items() if c % 2]
        signs = (-ONE if m is ONE else self._opaque(call("pow", number(-1), m.tree)) for m in odd)
        return math.prod(signs, start=self._form(call("pow", (-base).tree, exponent.tree)))

    def _test(self, test: Node) -> Node:
        """One spelling of a test: its parts in order, and each comparison with 0."""
        if (test := plain(test)).op not in COMPARISONS:
            return joined(test.op, sorted(set(map(self._test, test.args)), key=repr))
        gap = self._form(difference(*test.args)).expanded
        if test.op in ("lt", "le") or (test.op in ("eq", "ne") and gap.as_product[0] < 0):
            gap = -gap
        gap *= 1 / gap.content
        return call({"lt": "gt", "le": "ge"}.get(test.op, test.op), gap.tree, number(0))

    def _cases(self, parts: list[Node]) -> Form:
        if len(parts) == 1:
            return self._form(parts[0])
        test = self._test(parts[0])
        if (taken := known_truth(test, self._region)) is not None:
            return self._cases(parts[1:2] if taken else parts[2:])
        value, rest = map(self._representative, (self._form(parts[1]), self._cases(parts[2:])))
        return value if value is rest else self._opaque(call("cases", test, value.tree, rest.tree))

    def _sum(self, node: Node) -> Form:
        term, index, infinite = node.args[0], node.value, node.args[2].op == "oo"
        limits = [self._form(end).expanded.tree for end in node.args[1 : 3 - infinite]]
        first, last = (*map(as_fraction, limits), None)[:2]
        if first is not None and last is not None and last - first < _MAX_WRITTEN_TERMS:
            places = ({index: number(k)} for k in range(int(first), int(last) + 1))
            return total(self._form(substitute(term, place)) for place in places)
        symbol = Symbol(index, integer=True, lower=first)
        inside = Equality({**self._region.symbols, index: symbol})._form(term)
        if not node.names and first is not None and (infinite or last is not None):
            with suppress(NoRule):
                end = None if last is None else int(last)
                return self._form(closed_form(inside, index, int(first), end, self._region))
        # The first spelling is kept, since terms that are multiplied out may cancel in a ball.
        return self._opaque(self._sums.setdefault((inside.expanded, index, *limits), node))

    def _vanishes(self, form: Form) -> bool:
        if form.rational is not None:
            return form.rational == 0
        if form not in self._vanishing:
            self._vanishing[form] = False  # no proof may rest on itself
            may_vanish = bool(form.names) or ball_at(form.tree).contains(0)
            self._vanishing[form] = may_vanish and self._is_zero(form)
        return self._vanishing[form]

    def _is_zero(self, form: Form) -> bool:
        if form.expanded is ZERO or is_algebraic_zero(form.tree):
            return True
        if not form.names and ball_at(form.tree).is_zero():
            return True
        polynomial = self._linear_in_waves(without_denominators(form)[1])
        if all(is_algebraic_zero(c.tree) for c in _algebraic_coefficients(polynomial)):
            return True
        powers = factored(form, self._region.ranges).as_product[1]
        factors = [atom.form for atom, p in powers if (p.rational or 0) > 0]
        if len(factors) > 1 or (factors and len(factors[0].terms) < len(form.terms)):
            return any(len(factor.terms) > 1 and self._vanishes(factor) for factor in factors)
        if form.names or self._inversions >= _MAX_INVERSIONS:
            return False
        self._inversions += 1
        try:
            trees = chain(_equivalents(polynomial), self._with_fewer_gammas(polynomial))
            return any(self._vanishes(self._form(tree)) for tree in trees)
        finally:
            self._inversions -= 1

    def _with_fewer_gammas(self, form: Form) -> Iterator[Node]:
        """With one gamma as a product of the others, by Gauss's multiplication formula."""
        gammas = [atom for atom in form.atoms if atom.op == "gamma"]
        for atom in gammas if len(gammas) > 1 else ():
            for count in range(2, 2 * len(gammas) + 1):
                whole = self._form(gauss_product(atom.args[0], count))
                if all(a in gammas and a is not atom for a in whole.atoms if a.op == "gamma"):
                    yield replaced(form.tree, atom.tree, whole.tree)

    def _linear_in_waves(self, form: Form) -> Form:
        """With products of sines and cosines as sums, which makes their identities plain."""
        while len(form.terms) <= MAX_TERMS:
            terms = [self._one_product_fewer(m, c) for m, c in form.terms.items()]
            if (changed := total(terms).expanded) is form:
                break
            form = changed
        return form

    def _one_product_fewer(self, monomial: Monomial, coefficient: Fraction) -> Form:
        waves = [
            atom
            for atom, p in monomial
            if atom.op in ("sin", "cos") and not is_algebraic(atom.tree) and (p.integer or 0) > 0
            for _ in range(min(p.integer or 0, 2))
        ]
        if len(waves) < 2 or max(p.offset for a, p in monomial if a in waves) > MAX_TERMS:
            return Form([(monomial, coefficient)])
        x, y = sorted(waves[:2], key=lambda atom: atom.op)
        both = self._form(instance(_PRODUCTS[x.op, y.op], x.args[0].tree, y.args[0].tree))
        return product(coefficient, [*monomial, (x, -ONE), (y, -ONE)]) * both


def _algebraic_coefficients(form: Form) -> Iterator[Form]:
    """Of the form as a polynomial in everything that is not plainly algebraic."""
    groups: dict[Monomial, list[tuple[Monomial, Fraction]]] = {}
    for monomial, coefficient in form.terms.items():
        inner = tuple(
            (a, p) for a, p in monomial if p.rational is not None and is_algebraic(a.tree)
        )
        outer = tuple(pair for pair in monomial if pair not in inner)
        groups.setdefault(outer, []).append((inner, coefficient))
    return map(Form, groups.values())


def _equivalents(form: Form) -> Iterator[Node]:
    """Constants that are 0 only if this one is, and in which a function has met its inverse."""
    for op, template in (("log", "exp(x) - 1"), ("atan", "sin(x)")):
        atoms = [atom for atom in form.atoms if atom.op == op]
        slopes = [line[0].rational for atom in atoms if (line := linear_in(form, atom))]
        if atoms and len(slopes) == len(atoms) and None not in slopes:
            whole = form * (1 / common_divisor(filter(None, slopes)))
            if abs(ball_at(whole.tree)) < 3:  # sin has no other zero there
                yield instance(template, whole.tree)
    for atom in form.atoms:
        if atom.op == "lambertw" and (line := linear_in(form, atom)) and sign_of(line[0].tree):
            w = instance("-y/x", line[0].tree, line[1].tree)
            if sign_of(call("add", w, number(1))) > 0:
                yield instance("x*exp(x) - y", w, atom.args[0].tree)
    if roots := [pair for monomial in form.terms for pair in monomial if _is_root(*pair)]:
        outermost = max(roots, key=lambda pair: pair[0].tree.size)
        part = Form((m, c) for m, c in form.terms.items() if outermost in m)
        if (side := sign_of(part.tree)) and sign_of((part - form).tree) == side:
            yield instance("log(x) - log(y)", (part * side).tree, ((part - form) * side).tree)


def _is_root(atom: Atom, exponent: Form) -> bool:
    """Whether it is a power that a logarithm takes apart, and that no polynomial can."""
    return exponent.rational is None or (atom.op == "group" and exponent.integer is None)
