"""Bounds on long sums: term by term, by telescoping, by an integral, by the binomial theorem."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from boundcalc.errors import BoundcalcError
from boundcalc.language.grammar import parse
from boundcalc.language.prose import Prose, prose
from boundcalc.language.tree import Node, call, name, substitute
from boundcalc.numeric.normal_form.forms import (
    ONE,
    ZERO,
    Atom,
    Form,
    linear_in,
    product,
    total,
    variable,
)
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.powers import inverse, logarithm, power
from boundcalc.numeric.normal_form.region import End, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import at, form_of, is_zero, over_index
from boundcalc.numeric.normal_form.trees import has_binder, instance
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck
from boundcalc.symbolic.proving.monotonicity import limit_lemma

_HEADS = (0, 1, 4)  # how many terms are added as they are


def by_sums(goal: Goal) -> Attempts:
    for atom in goal.form.expanded.atoms:
        if atom.tree.op == "sum" and not has_binder(atom.tree.args[0]):
            with suppress(Unsure):
                if (split := linear_in(goal.form.expanded, atom)) and goal.region.sign(split[0]):
                    yield from _Sum(goal, atom.tree, *split).attempts()


def by_linearity(goal: Goal) -> Attempts:
    """Sums, or integrals, with the same limits are compared term by term."""
    groups: dict[tuple[object, ...], list[Atom]] = {}
    for atom in goal.form.expanded.atoms:
        if atom.tree.op in ("sum", "integral") and not has_binder(atom.tree.args[0]):
            groups.setdefault((atom.tree.op, *atom.tree.outer_args), []).append(atom)
    for atoms in groups.values():
        yield partial(_term_by_term, goal, atoms)


def _term_by_term(goal: Goal, atoms: list[Atom]) -> Lemma:
    _, key, inside = over_index(atoms[0].tree, goal.region)
    rest, terms = goal.form.expanded, ZERO
    for atom in atoms:
        if not (split := linear_in(rest, atom)):
            raise Stuck
        term = substitute(atom.tree.args[0], {atom.tree.value: name(key)})
        rest, terms = split[1], terms + split[0] * form_of(term, inside)
    lemmas = goal.need(rest), goal.need(terms, False, inside)
    return goal.by(f"compare the {atoms[0].tree.op}s term by term", *lemmas)


class _Sum:
    """The goal is factor*sum + rest. So a lower bound is wanted if `side` is 1, else an upper."""

    def __init__(self, goal: Goal, node: Node, factor: Form, rest: Form) -> None:
        self.goal, self.region, self.node = goal, goal.region, node
        self.factor, self.rest, self.side = factor, rest, goal.region.sign(factor)
        if (memo := ("index", node)) not in self.region.memory:
            self.region.memory[memo] = over_index(node, self.region)
        self.term, self.key, self.inside = self.region.memory[memo]
        self.first = form_of(node.args[1], self.region)
        self.last = None if node.args[2].op == "oo" else form_of(node.args[2], self.region)

    def attempts(self) -> Iterator[Callable[[], Lemma]]:
        yield self._binomial
        yield self._power_law
        yield self._telescoping_geometric
        for head in _HEADS:
            yield partial(self._integral, head)
        if self.goal.depth > 1:
            yield self._telescoping_by_gosper

    def _conclude(self, how: Prose | str, bound: Form, *lemmas: Lemma) -> Lemma:
        stated = call("ge" if self.side > 0 else "le", self.node, bound.tree)
        final = self.goal.need(self.factor * bound + self.rest)
        return self.goal.by(prose("{}, {}", how, stated), final, *lemmas)

    def _from(self, start: Form, strict: bool = False, integer: bool = False) -> Region:
        return self.inside.along(self.key, [End(self.key, -1, start, strict)], integer)

    def _head(self, count: int) -> Form:
        places = ({self.key: (self.first + k).tree} for k in range(count))
        return total(form_of(substitute(self.term, place), self.region) for place in places)

    def _up_to(self, primitive: Form, start: Form, shift: int) -> Form:
        """The change of a primitive, from `start` to `shift` past the last index."""
        before = at(primitive, self.key, start, self.region)
        if self.last is not None:
            self.region.require(self.last + shift - start)
            return at(primitive, self.key, self.last + shift, self.region) - before
        far = replace(self.goal, region=self._from(start))
        limit_lemma(far, (primitive * self.side).tree, self.key)  # so 0 may stand for the limit
        return -before

    def _integral(self, head: int) -> Lemma:
        """A monotone term lies between its integrals over the unit steps before and after it."""
        start = self.first + head
        term = form_of(self.term, self._from(start, integer=True))
        slope = form_of(derivative(term.tree, self.key), after := self._from(start, True))
        if not (way := after.sign(slope)):
            raise Stuck
        back = int(way * self.side > 0)
        path, open_path = self._from(start - back), self._from(start - back, True)
        form_of(term.tree, open_path if back and way < 0 else path)
        open_path.require(form_of(derivative(term.tree, self.key), open_path) * way)
        primitive = _primitive(term, self.key, open_path)
        form_of(primitive.tree, path)
        bound = self._head(head) + self._up_to(primitive, start - back, 1 - back)
        return self._conclude("by comparison with an integral", bound)

    def _telescoping(self, primitive: Form) -> Lemma:
        path = self._from(self.first, integer=True)
        now, after = (at(primitive, self.key, variable(self.key) + k, path) for k in (0, 1))
        if not is_zero(after - now - form_of(self.term, path), path):
            raise Stuck
        return self._conclude("since the sum telescopes", self._up_to(primitive, self.first, 1))

    def _telescoping_geometric(self) -> Lemma:
        path = self._from(self.first, integer=True)
        term = form_of(self.term, path)
        ratio = at(term, self.key, variable(self.key) + 1, path) * inverse(term, path)
        if self.key in ratio.names:
            raise Stuck
        return self._telescoping(term * inverse(ratio - 1, self.region))

    def _telescoping_by_gosper(self) -> Lemma:
        """sympy only proposes the primitive."""
        if (memo := ("gosper", self.node)) not in self.region.memory:
            from sympy.concrete.gosper import gosper_term

            from boundcalc.language.to_sympy import to_sympy

            self.region.memory[memo] = None
            # It raises many kinds of error on a term that it cannot handle.
            with suppress(Exception, BoundcalcError):
                term = to_sympy(self.node.args[0], self.region.symbols)
                index = next(s for s in term.free_symbols if s.name == self.node.value)
                found = parse(str((gosper_term(term, index) * term).factor()).replace("**", "^"))
                if found.names <= {*self.region.symbols, index.name}:
                    self.region.memory[memo] = substitute(found, {index.name: name(self.key)})
        if (primitive := self.region.memory[memo]) is None:
            raise Stuck
        return self._telescoping(form_of(primitive, self._from(self.first, integer=True)))

    def _binomial(self) -> Lemma:
        """The terms binomial(n, i) with i <= d sum to at most (1 + x)^n/x^d, for 0 < x <= 1."""
        n, d, term = self.term.args[:1], self.last, self.term
        if term.op != "binomial" or term.args[1] is not name(self.key) or self.key in n[0].names:
            raise Stuck
        top = form_of(n[0], self.region)
        if self.side > 0 or d is None or not self.region.is_integer(top):
            raise Stuck
        for margin in (self.first, top - d, top):
            self.region.require(margin)
        with suppress(Stuck):
            return self._conclude("by the binomial theorem", power(ONE * 2, top, self.region))
        self.region.require(d, True)
        bound = form_of(instance("(e*x/y)^y", top.tree, d.tree), self.region)
        return self._conclude(prose("by the binomial theorem at ${}/({})$", d, top), bound)

    def _power_law(self) -> Lemma:
        """For a falling term c/(a + b i^p)^m from i >= 1, by its integral over all i > 0.

        With t = (a/b)^(1/p), that is t c/a^m times beta(1/p, m - 1/p)/p. The last factor is at
        most mp/(mp - 1), since the term is below both c/a^m and c/(b i^p)^m.
        """
        region, key, path = self.region, self.key, self._from(self.first + 1, integer=True)
        term = factored(form_of(self.term, path), path.ranges)
        scale, factors = term.as_product
        moving = [(atom, p) for atom, p in factors if key in atom.tree.names | p.names]
        if self.side > 0 or len(moving) != 1 or moving[0][0].op != "group":
            raise Stuck
        (bracket, m), index = (moving[0][0].args[0], -moving[0][1]), variable(key).atoms[0]
        a = total(part for part in bracket.parts if key not in part.names)
        p = dict((bracket - a).as_product[1]).get(index, ZERO)
        b = (bracket - a) * product(1, [(index, -p)])
        c = product(scale, [pair for pair in factors if pair not in moving])
        if key in b.names | p.names | m.names:
            raise Stuck
        for positive in (a, b, c, m, m * p - 1, self.first):
            region.require(positive, True)
        # The first term may be given apart.
        region.require(at(term, key, self.first, region) - self._head(1))
        area = c * power(a, -m, region) * power(a * inverse(b, region), inverse(p, region), region)
        shapes = ["x*y/(x*y - 1)", "pi/(x*sin(pi/x))" if m is ONE else "beta(1/x, y - 1/x)/x"]
        for shape in shapes:
            with suppress(Stuck, Unsure):
                bound = area * form_of(instance(shape, p.tree, m.tree), region)
                return self._conclude("by comparison with an integral", bound)
        raise Stuck


def _primitive(term: Form, key: str, region: Region) -> Form:
    """Of a sum of multiples of u' u^p or u' exp(u), checked by its derivative."""

    def slope(form: Form) -> Form:
        return form_of(derivative(form.tree, key), region)

    def guesses(part: Form) -> Iterator[Form]:
        for atom, p in part.as_product[1]:
            if key in p.names:
                yield product(1, [(atom, p)])
            elif key in atom.tree.names:
                yield _raised(atom, p + 1, region)
        yield from (variable(key), part * variable(key) - variable(key))  # the last for a logarithm

    def of_part(part: Form) -> Form:
        for guess in guesses(part):
            with suppress(Unsure):
                ratio = factored(part * inverse(slope(guess), region), region.ranges)
                if key not in ratio.names:
                    return ratio * guess
        raise Stuck

    return total(map(of_part, term.expanded.parts))


def _raised(atom: Atom, exponent: Form, region: Region) -> Form:
    if exponent is ZERO:
        return logarithm(atom.form, region)
    return power(atom.form, exponent, region)
