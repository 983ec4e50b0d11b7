"""A comparison in which the unknown occurs more than once, as comparisons in which it occurs once.

Its terms are collected by what they hold of the unknown. They may then be linear or quadratic in
one quantity u, or read (u + b) exp(k u), which Lambert's W inverts.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from boundcalc.language.grammar import parse
from boundcalc.language.prose import prose
from boundcalc.language.tree import (
    MIRRORED,
    Node,
    call,
    difference,
    joined,
    number,
    replaced,
    subtrees,
)
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Atom, Form, product, total
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.solving.signs import NoClosedForm, Signs

_ZERO, _ONE = number(0), number(1)
_MAX_TERMS = 3

Terms = dict[Form, Form]  # the coefficient of each product of powers that hold the unknown


def turned(op: str, sign: int) -> str:
    return op if sign > 0 else MIRRORED[op]


def _occurrences(tree: Node, key: str) -> int:
    if key not in tree.names:
        return 0
    return sum(_occurrences(arg, key) for arg in tree.args) if tree.args else 1


def _powers(term: Form) -> list[tuple[Atom, Form]]:
    return list(term.as_product[1])


def _over(top: Form, bottom: Form) -> Form:
    return product(1, [*_powers(top), *((atom, -p) for atom, p in _powers(bottom))])


def _verdict(holds: bool) -> Node:
    return call("le" if holds else "lt", _ZERO, _ZERO)


def by_unknown(form: Form, unknown: str) -> Terms:
    terms: Terms = {}
    for monomial, coefficient in sorted(form.terms.items(), key=lambda pair: pair[1] > 0):
        fixed, varying = [], []
        for atom, exponent in monomial:
            moving = total(part for part in exponent.parts if unknown in part.names)
            moving = exponent if unknown in atom.tree.names else moving
            fixed.append((atom, exponent - moving))
            varying.append((atom, moving))
        key = product(1, varying)
        terms[key] = terms.get(key, ZERO) + product(coefficient, fixed)
    return terms


class Collector:
    """With `is_rough`, what it returns may be only sufficient, where that is simpler."""

    def __init__(self, unknown: str, signs: Signs, is_rough: bool) -> None:
        self._unknown, self._signs, self._is_rough = unknown, signs, is_rough
        self._inner: set[Node] = set()
        self.steps: list[tuple[str, Node]] = []  # each test, after the reason for it

    def collected(self, op: str, left: Node, right: Node) -> Node:
        gap = difference(left, right)
        self._inner = {self._common_part(gap)}
        op, form = self._without_denominators(op, self._form(gap).expanded)
        terms, failure = by_unknown(form, self._unknown), NoClosedForm()
        if terms.keys() <= {ONE}:
            return call(op, form.tree, _ZERO)
        for attempt in self._attempts(op, terms) if len(terms) <= _MAX_TERMS else ():
            try:
                with self._signs.attempt():
                    return attempt()
            except NoClosedForm as error:
                failure = failure if failure.missing else error
        raise failure

    def _common_part(self, tree: Node) -> Node:
        """The largest part through which alone the unknown enters, as n + 1 in log(n+1)/(n+1)."""
        key = self._unknown
        parts = (part for part in subtrees(tree) if _occurrences(part, key) == 1)
        whole = (part for part in parts if key not in replaced(tree, part, _ONE).names)
        return max(whole, key=lambda part: part.size, default=_ONE)

    def _form(self, tree: Node) -> Form:
        return self._signs.form(tree, {part for part in self._inner if part.args})

    def _at(self, template: str, *args: Node | Form) -> Node:
        trees = (arg.tree if isinstance(arg, Form) else arg for arg in args)
        return self._form(instance(template, *trees)).tree

    def _without_denominators(self, op: str, form: Form) -> tuple[str, Form]:
        for atom in form.atoms:
            least = min(dict(monomial).get(atom, ZERO).rational or 0 for monomial in form.terms)
            if atom.op == "group" and self._unknown in atom.tree.names and least < 0:
                op = turned(op, self._signs.needed(atom.tree) if least % 2 else 1)
                form = total(product(c, [*m, (atom, ONE * -least)]) for m, c in form.terms.items())
        return op, form.expanded

    def _attempts(self, op: str, terms: Terms) -> Iterator[Callable[[], Node]]:
        """Each method, after dividing by 1 or by one of the terms."""
        units = sorted({ONE: ZERO} | terms, key=lambda u: any(a.op == "log" for a in u.atoms))
        for method in (self._linear, self._quadratic, self._by_lambert, self._by_logarithms):
            for unit in units:
                yield partial(self._divided, method, op, terms, unit)

    def _divided(
        self, method: Callable[[str, Terms], Node], op: str, terms: Terms, unit: Form
    ) -> Node:
        scaled = {_over(key, unit): coefficient for key, coefficient in terms.items()}
        steps = len(self.steps)
        try:
            if self._unknown in unit.names and not self._signs.sign(unit.tree):
                with self._signs.attempt():  # The sign is worth asking for only if this applies.
                    method(op, scaled)
                del self.steps[steps:]
            return method(turned(op, self._signs.needed(unit.tree)), scaled)
        except NoClosedForm:
            del self.steps[steps:]
            raise

    def _said(self, reason: str, test: Node) -> Node:
        self.steps.append((reason, test))
        return test

    def _two_terms(self, op: str, terms: Terms) -> tuple[str, Form, Node]:
        """As u op y."""
        if len(varying := terms.keys() - {ONE}) != 1:
            raise NoClosedForm
        u = varying.pop()
        op = turned(op, self._signs.needed(terms[u].tree))
        return op, u, self._at("-x/y", terms.get(ONE, ZERO), terms[u])

    def _linear(self, op: str, terms: Terms) -> Node:
        op, u, y = self._two_terms(op, terms)
        if _occurrences(u.tree, self._unknown) != 1:
            raise NoClosedForm
        return self._said("by collecting terms", call(op, u.tree, y))

    def _by_logarithms(self, op: str, terms: Terms) -> Node:
        """For an unknown in exponents, as in 2^n/3^n or n^n."""
        op, u, y = self._two_terms(op, terms)
        if not any(self._unknown in exponent.names for _, exponent in _powers(u)):
            raise NoClosedForm
        self._signs.require_positive(u.tree, y)
        return self._said("by taking logarithms", call(op, self._at("log(x)", u), call("log", y)))

    def _quadratic(self, op: str, terms: Terms) -> Node:
        """u^2 op 2 p u + q has the roots p ± sqrt(p^2 + q)."""
        u = next((u for u in terms if u is not ONE and terms.keys() - {ONE} == {u, u * u}), None)
        if u is None:
            raise NoClosedForm
        signs, lead, x = self._signs, terms[u * u], u.tree
        op = turned(op, signs.needed(lead.tree))
        p, q = self._at("-x/(2*y)", terms[u], lead), self._at("-x/y", terms.get(ONE, ZERO), lead)
        right = call("add", call("mul", self._at("2*x", p), x), q)
        self._said("by collecting terms", call(op, (u * u).tree, right))
        radicand = call("add", self._at("x^2", p), q)
        low, high = difference(p, call("sqrt", radicand)), call("add", p, call("sqrt", radicand))
        side = signs.needed(q, 1) if ONE in terms and signs.sign(x, False) == 1 else 0
        if side > 0:
            if self._is_rough and (rough := self._rough_root(op, x, p, q)):
                return rough
            signs.record(1, high)
            return self._said("since the other root is negative", call(op, x, high))
        if signs.holds(call("lt", radicand, _ZERO)):
            return _verdict(op[0] == "g")
        signs.require(call("ge", radicand, _ZERO))
        if side < 0:
            signs.record(signs.needed(p, 1), low, high)
        roots = self._about_turn(op, x, p, call(MIRRORED[op], x, low), call(op, x, high))
        return self._said("by the quadratic formula", roots)

    def _rough_root(self, op: str, u: Node, p: Node, q: Node) -> Node | None:
        """For q > 0, the positive root is at most 2 max(p, 0) + sqrt(q).

        For p < 0 it is at least the smaller of sqrt(q/2) and q/(-4 p).
        """
        is_rising = self._signs.needed(p, 1 if op[0] == "g" else -1) > 0
        if op[0] == "g":
            bound = joined("add", [call("sqrt", q), *[self._at("2*x", p)] * is_rising])
            return self._said(prose("since $sqrt(a + b) <= sqrt(a) + sqrt(b)$"), call(op, u, bound))
        if is_rising:
            return None
        halves = call("sqrt", self._at("x/2", q)), self._at("-x/(4*y)", q, p)
        tests = call("and", *(call(op, u, half) for half in halves))
        return self._said("since each term is then at most half", tests)

    def _about_turn(self, op: str, x: Node, turn: Node, below: Node, above: Node) -> Node:
        """What falls until x = turn and then rises is small only between two places."""
        for side, test in (("gt", above), ("lt", below)):
            if self._signs.holds(call(side, x, turn)):
                return test
        return call("or" if op[0] == "g" else "and", below, above)

    def _rate(self, growth: Form) -> tuple[Node, Form] | None:
        """(k, u), if this is exp(k u)."""
        with suppress(NoClosedForm):
            terms = by_unknown(self._form(call("log", growth.tree)).expanded, self._unknown)
            if len(terms) == 1 and ONE not in terms:
                ((u, k),) = terms.items()
                return k.tree, u
        return None

    def _by_lambert(self, op: str, terms: Terms) -> Node:
        if ONE not in terms:
            raise NoClosedForm
        for growth, both in permutations([key for key in terms if key is not ONE], 2):
            if (rate := self._rate(growth)) and rate[1] is _over(both, growth):
                op = turned(op, self._signs.needed(terms[both].tree))
                b = self._at("x/y", terms[growth], terms[both])
                y = self._at("-x/y", terms[ONE], terms[both])
                return self._lambert(op, rate[1].tree, b, rate[0], growth.tree, y)
        op, whole, y = self._two_terms(op, terms)
        for atom, exponent in _powers(whole):
            growth = _over(whole, product(1, [(atom, exponent)]))
            if self._unknown in exponent.names or not (rate := self._rate(growth)):
                continue
            k, u = rate
            if u.atoms != (atom,) or self._unknown in (own := _powers(u)[0][1]).names:
                continue
            if exponent is own:
                return self._lambert(op, u.tree, _ZERO, k, growth.tree, y)
            self._signs.require_positive(atom.tree, y)
            root = self._at("x/y", own, exponent)
            op, k = turned(op, self._signs.needed(root)), self._at("x*y", k, root)
            self._signs.record(1, y := call("pow", y, root))
            return self._lambert(op, u.tree, _ZERO, k, self._at("x^y", growth, root), y)
        raise NoClosedForm

    def _lambert(self, op: str, u: Node, b: Node, k: Node, growth: Node, y: Node) -> Node:
        """(u + b) growth op y, with growth = exp(k u), is w exp(w) against z for w = k (u + b).

        The rough forms use log(1 + z)/2 <= W(z) <= log(1 + z) for z >= 0. For -z = s > 0,
        w exp(w) >= z once w <= -2 log(1/s), and once exp(-w) >= 2 log(1/s)/s.
        """
        signs = self._signs
        way = signs.needed(k)
        op, side = turned(op, way), way * signs.needed(y)
        w, z = self._at("x*(y + z)", k, u, b), self._at("x*y*z", k, y, instance("exp(x*y)", k, b))
        self._said("by collecting terms", call(op, call("mul", w, call("exp", w)), z))
        is_logarithm = u.op == "log"

        def reaching(relation: str, value: Node) -> Node:
            if is_logarithm:  # exp(-w) = w/z at a root, so no exponential of W is needed
                level = call("div", value, self._at("x*y", k, y))
                return call(MIRRORED[relation], self._at("1/x", growth), level)
            level = call("div", value, k)
            return call(turned(relation, way), u, level if b is _ZERO else difference(level, b))

        principal, lower = call("lambertw", z), call("lambertwm1", z)
        signs.record(side, principal)
        signs.record(-1, lower)
        if side > 0 and self._is_rough:
            signs.record(1, size := instance("log(1 + x)", z))
            bound = size if (op[0] == "g") != is_logarithm else call("div", size, number(2))
            words = prose("since $log(1 + z)/2 <= lambertw(z) <= log(1 + z)$ for $z >= 0$")
            return self._said(words, reaching(op, bound))
        if side > 0:
            return self._said("by the principal branch of Lambert's W", reaching(op, principal))
        if self._is_rough and op[0] == "g":
            bound = instance("-2*log(x)", self._at("-1/x", z))
            words = prose("since $v >= 2*a*log(a)$ gives $v >= a*log(v)$ for positive $a$ and $v$")
            return self._said(words, reaching(MIRRORED[op], bound))
        if signs.holds(call("gt", depth := self._at("-x", z), parse("1/e"))):
            return _verdict(op[0] == "g")
        signs.require(call("le", depth, parse("1/e")))
        branches = reaching(MIRRORED[op], lower), reaching(op, principal)
        found = self._about_turn(op, w, number(-1), *branches)
        return self._said("by the real branches of Lambert's W", found)
