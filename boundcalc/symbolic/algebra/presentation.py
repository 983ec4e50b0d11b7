"""A form as a person would write it: factorials, and powers with one exponent in one bracket."""

from fractions import Fraction
from itertools import combinations_with_replacement

from boundcalc.catalogue.tree import Node, call, joined, number
from boundcalc.symbolic.algebra.forms import (
    HALF,
    ONE,
    Atom,
    Form,
    Monomial,
    common_divisor,
    constant,
    power_tree,
    quotient_tree,
)
from boundcalc.symbolic.algebra.polynomials import factored
from boundcalc.symbolic.algebra.region import Region


def shortest(form: Form, region: Region) -> Node:
    """The shortest of the form as it is, factored, and multiplied out."""
    forms = dict.fromkeys([form, factored(form, region.ranges), form.expanded])
    return min((tidy(one, region) for one in forms), key=lambda tree: tree.size)


def tidy(form: Form, region: Region) -> Node:
    pairs = sorted(form.terms.items(), key=lambda pair: pair[1] < 0)
    return joined("add", [_term(c, m, region) for m, c in pairs] or [number(0)])


def _atom(atom: Atom, region: Region) -> Node:
    if not atom.args:
        return atom.tree
    x = atom.args[0]
    if atom.op in ("gamma", "loggamma") and region.is_integer(x) and x.offset >= 1:
        factorial = call("factorial", tidy(x - 1, region))
        return factorial if atom.op == "gamma" else call("log", factorial)
    args = [tidy(arg, region) for arg in atom.args]
    return args[0] if atom.op == "group" else call(atom.op, *args)


def _term(coefficient: Fraction, monomial: Monomial, region: Region) -> Node:
    """Each power under its own exponent, or else split by the terms of the exponents."""
    monomial = _with_binomial(monomial, region)
    ways = (_gathered(coefficient, monomial, region, split) for split in (True, False))
    return min(ways, key=lambda tree: tree.size)


def _with_binomial(monomial: Monomial, region: Region) -> Monomial:
    """(a + b)!/(a! b!) as a binomial."""
    powers = dict(monomial)
    factorials = [a for a in powers if a.op == "gamma" and region.is_integer(a.args[0])]
    for first, second in combinations_with_replacement(factorials, 2):
        (a,), (b,) = first.args, second.args
        top = Atom("gamma", (a + b - 1,))
        if top in powers and powers[first] is powers[second] is powers[top] * (-1 - (a is b)):
            others = [pair for pair in monomial if pair[0] not in (top, first, second)]
            whole = (Atom("binomial", (a + b - 2, a - 1)), powers[top])
            return _with_binomial((*others, whole), region)
    return monomial


def _gathered(coefficient: Fraction, monomial: Monomial, region: Region, split: bool) -> Node:
    whole: list[tuple[Atom, Fraction]] = []
    by_exponent: dict[Form, list[tuple[Atom, Fraction]]] = {}
    for atom, exponent in monomial:
        # a^p b^p = (a b)^p needs a, b >= 0, as any such power has; splitting p needs a > 0.
        can_split = split and region.ranges.power(atom, ONE).is_above_zero()
        for part in exponent.parts if can_split else [exponent]:
            if part.integer is not None:
                whole.append((atom, Fraction(part.integer)))
            elif part.rational is not None and abs(part.rational) != Fraction(1, 2):
                whole.append((atom, part.rational))
            else:
                scale = part.content if max(part.terms.values()) > 0 else -part.content
                by_exponent.setdefault(part * (1 / scale), []).append((atom, scale))
    above, below = _lines(whole, region)
    for unit, members in by_exponent.items():
        if unit is ONE and any(share < 0 for _, share in members):
            # The normal form writes 1/sqrt(2) as sqrt(2)/2. Under a shared root, undo that.
            for place, (atom, share) in enumerate(members):
                if atom.op == "prime" and share > 0 and coefficient.denominator % atom.value == 0:
                    members[place], coefficient = (atom, share - 1), coefficient * atom.value
        scale = common_divisor(share for _, share in members)
        scale *= 1 if any(share > 0 for _, share in members) else -1
        base = _bracket([(atom, share / scale) for atom, share in members], region)
        exponent = unit * abs(scale)
        power = power_tree(base, exponent)
        if exponent is not HALF and base.op != "e":
            power = call("pow", base, shortest(exponent, region))
        (above if scale > 0 else below).append(power)
    return quotient_tree(coefficient, above, below)


def _lines(factors: list[tuple[Atom, Fraction]], region: Region) -> tuple[list[Node], list[Node]]:
    """The factors above the line, and those below it."""
    trees = [(power_tree(_atom(a, region), constant(abs(p))), p) for a, p in factors]
    return [tree for tree, p in trees if p > 0], [tree for tree, p in trees if p < 0]


def _bracket(factors: list[tuple[Atom, Fraction]], region: Region) -> Node:
    """Whole powers multiplied together, with those of small primes worked out."""
    value, others = Fraction(1), []
    for atom, count in factors:
        if atom.op == "prime" and abs(count) <= 64:
            value *= Fraction(atom.value) ** int(count)
        else:
            others.append((atom, count))
    return quotient_tree(value, *_lines(others, region))
