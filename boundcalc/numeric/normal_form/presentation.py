"""A form as a person would write it: factorials, and powers with one exponent in one bracket."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement

from boundcalc.errors import BoundcalcError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import (
    TRUTH_OPS,
    Node,
    as_fraction,
    call,
    joined,
    negated,
    number,
    rewrite,
    subtrees,
)
from boundcalc.numeric.normal_form.forms import (
    HALF,
    ONE,
    Atom,
    Form,
    Monomial,
    common_divisor,
    constant,
    power_tree,
    product,
    quotient_tree,
    total,
)
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.polynomials import factored, without_cosine_squares
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, known_truth
from boundcalc.numeric.normal_form.trees import has_binder
from boundcalc.runtime.precision import working_precision

_BITS = 128
_LARGEST_PRESENTED = 400  # nodes; a longer formula is left alone, so no time limit is needed
_MOST_JOINED = 8
_UNIT = number(1)


def presentable(tree: Node, symbols: Mapping[str, Symbol], hypotheses: Iterable[Node] = ()) -> Node:
    """A formula or a comparison as an author would print it.

    It equals the tree wherever that is defined and the hypotheses hold. A name that is not among
    the symbols stands for any real number.
    """
    tests = list(hypotheses)
    if tree.size > _LARGEST_PRESENTED or any(node.op == "at" for node in subtrees(tree, *tests)):
        return tree
    names = sorted(tree.names.union(*(test.names for test in tests)))
    known = {key: symbols.get(key) or Symbol(key) for key in names}
    with working_precision(_BITS), suppress(BoundcalcError):
        region = given(Region(known, lambda fact, region: False), tests)
        regions = dict.fromkeys([region, _past_functions(tree, region)])
        return min((presented(tree, one) for one in regions), key=lambda way: way.size)
    return tree


def _past_functions(tree: Node, region: Region) -> Region:
    """With each call that is not seen to be defined left whole, so that the rest can be tidied."""
    while tree.op not in TRUTH_OPS:
        try:
            form_of(tree, region)
            break
        except Unsure as unsure:
            node = unsure.node
        if node is None or node.op not in FUNCTIONS or node in region.opaque:
            break
        region = replace(region, opaque=region.opaque | {node})
    return region


def presented(tree: Node, region: Region) -> Node:
    """`shortened`, with its logarithms left whole if that is shorter, and no needless minus."""
    ways = [shortened(tree, region)]

    def upright(node: Node) -> Node:
        return call("neg", _opposite(node)) if _is_negative_log(node, region) else node

    for way in dict.fromkeys([tree, *ways]):
        way = way if has_binder(way) else rewrite(way, upright)
        if logs := {node for node in subtrees(way) if node.op == "log"}:
            ways.append(shortened(way, replace(region, opaque=region.opaque | logs)))
    return min((_signs_absorbed(way, region) for way in ways), key=lambda way: way.size)


def _signs_absorbed(node: Node, region: Region, is_term: bool = False) -> Node:
    """log(a/b)/(-c) as log(b/a)/c, and -(a - b)/c as (b - a)/c."""
    if node.binds:
        return node
    if node.op == "pow" and (as_fraction(node.args[1]) or 1) % 2 == 0:
        base = node.args[0]
        if _is_negative_log(base, region):
            return call("pow", _opposite(_signs_absorbed(base, region)), node.args[1])
    if node.op not in ("neg", "mul", "div"):
        return node.with_args([_signs_absorbed(arg, region, node.op == "add") for arg in node.args])
    sign, *lines = _factors(node)
    above, below = ([_signs_absorbed(factor, region) for factor in line] for line in lines)
    if sign > 0 and not any(part.op == "neg" for part in subtrees(node)):
        return node.with_args([_signs_absorbed(arg, region) for arg in node.args])
    is_alone = len(above) + len(below) == 1
    for line, place in [(side, i) for side in (above, below) for i in range(len(side))]:
        factor = line[place]
        is_turned = (factor.op == "add" and any(term.op == "neg" for term in factor.args)) or (
            factor.op == "log" and (factor.args[0].op == "div" or not is_alone)
        )
        if sign < 0 and (_is_negative_log(factor, region) or (is_turned and not is_term)):
            sign, line[place] = 1, _opposite(factor)
    if sign < 0 and node.op == "neg":
        return call("neg", _signs_absorbed(node.args[0], region))
    return quotient_tree(Fraction(sign), above, below)


def _factors(node: Node) -> tuple[int, list[Node], list[Node]]:
    """A product's sign, and its factors above and below the line."""
    if node.op not in ("neg", "mul", "div"):
        return 1, [node] * (node is not _UNIT), []
    sign, above, below = -1 if node.op == "neg" else 1, list[Node](), list[Node]()
    for place, (own, top, bottom) in enumerate(map(_factors, node.args)):
        top, bottom = (bottom, top) if node.op == "div" and place else (top, bottom)
        sign, above, below = sign * own, [*above, *top], [*below, *bottom]
    return sign, above, below


def _is_negative_log(node: Node, region: Region) -> bool:
    with suppress(Unsure):
        if node.op == "log" and node.names <= region.symbols.keys():
            return region.shows(ONE - form_of(node.args[0], region))
    return False


def _opposite(node: Node) -> Node:
    """Minus a logarithm or a sum, with no sign in front."""
    if node.op == "log":
        sign, above, below = _factors(node.args[0])
        return call("log", quotient_tree(Fraction(sign), below, above))
    terms = [term.args[0] if term.op == "neg" else call("neg", term) for term in node.args]
    return call("add", *sorted(terms, key=lambda term: term.op == "neg"))


def shortest(form: Form, region: Region) -> Node:
    """The shortest of the form as it is, factored, and multiplied out."""
    forms = [form, factored(form, region.ranges), form.expanded, without_cosine_squares(form)]
    forms += _like_terms_joined(form, region)
    return min((tidy(one, region) for one in dict.fromkeys(forms)), key=lambda tree: tree.size)


def _like_terms_joined(form: Form, region: Region) -> list[Form]:
    """With a common factor outside, where exponents such as a/(a + b) and -b/(a + b) differ by
    whole numbers. Each term in turn lends its own."""
    exponents = [p for monomial in form.terms for _, p in monomial if p.rational is None]
    if not (1 < len(form.terms) <= _MOST_JOINED and any(p.atoms[1:] for p in exponents)):
        return []
    found = []
    for model in form.terms:
        common = [(atom, p) for atom, p in model if p.rational is None]
        if not all(region.shows(atom.form, True) for atom, _ in common):
            continue
        rest = []
        for monomial, scale in form.terms.items():
            quotient = product(scale, [*monomial, *((a, -p) for a, p in common)])
            for over, c in quotient.terms.items():
                rest.append(product(c, [(atom, factored(p, region.ranges)) for atom, p in over]))
        if (inside := total(rest)).terms and all(
            p.rational is not None for monomial in inside.terms for _, p in monomial
        ):
            for one in (inside, factored(inside, region.ranges)):
                share, factors = one.as_product
                found.append(product(share, [*factors, *common]))
    return found


def shortened(tree: Node, region: Region) -> Node:
    """The tree in its own shape, with each part in normal form where that is no longer."""
    if (memo := ("shortened", tree)) not in region.memory:
        ways = [_shortened_inside(tree, region)]
        if tree.op not in (*TRUTH_OPS, "oo") and tree.names <= region.symbols.keys():
            with suppress(Unsure):
                ways.insert(0, shortest(form_of(tree, region), region))
        region.memory[memo] = min(ways, key=lambda way: way.size)
    return region.memory[memo]


def _shortened_inside(node: Node, region: Region) -> Node:
    """A sum's term is shortened with its index in range, and a branch where it is taken."""
    if node.op == "cases":
        return joined("cases", _live_branches(list(node.args), region))
    if not node.binds:
        return node.with_args([shortened(arg, region) for arg in node.args])
    if node.op != "sum" or node.binds in region.symbols:
        return node
    term, *limits = node.args
    index = Symbol(node.value, integer=True, lower=as_fraction(limits[0]))
    inside = replace(region, symbols={**region.symbols, index.name: index})
    return node.with_args([shortened(term, inside), *(shortened(end, region) for end in limits)])


def _live_branches(parts: list[Node], region: Region) -> list[Node]:
    if len(parts) == 1:
        return [shortened(parts[0], region)]
    test, value, *rest = parts
    if (taken := known_truth(test, region)) is not None:
        return _live_branches([value] if taken else rest, region)
    branch = shortened(value, given(region, [test]))
    return [shortened(test, region), branch, *_live_branches(rest, given(region, [negated(test)]))]


def tidy(form: Form, region: Region) -> Node:
    if (memo := ("tidy", form)) not in region.memory:
        pairs = sorted(form.terms.items(), key=lambda pair: pair[1] < 0)
        region.memory[memo] = joined("add", [_term(c, m, region) for m, c in pairs] or [number(0)])
    return region.memory[memo]


def _atom(atom: Atom, region: Region) -> Node:
    if atom.op == "opaque":
        return _shortened_inside(atom.tree, region)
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
    splits = dict.fromkeys([False, any(len(p.terms) > 1 for _, p in monomial)])
    ways = (_gathered(coefficient, monomial, region, split) for split in splits)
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
        is_positive = region.ranges.power(atom, ONE).is_above_zero()
        for part in exponent.parts if split and is_positive else [exponent]:
            if part.integer is not None:
                whole.append((atom, Fraction(part.integer)))
            elif part.rational is not None and abs(part.rational) != Fraction(1, 2):
                whole.append((atom, part.rational))
            else:
                # A base that may be 0 stays above the line.
                is_below = max(part.terms.values()) < 0 and (
                    is_positive or region.ranges(part).high <= 0
                )
                scale = -part.content if is_below else part.content
                by_exponent.setdefault(part * (1 / scale), []).append((atom, scale))
    coefficient, whole = _under_one_root(coefficient, whole)
    above, below = _lines(whole, region)
    for unit, members in by_exponent.items():
        if unit is ONE and any(share < 0 for _, share in members):
            # The normal form writes 1/sqrt(2) as sqrt(2)/2. Under a shared root, undo that.
            for place, (atom, share) in enumerate(members):
                if atom.op == "prime" and share > 0 and coefficient.denominator % atom.value == 0:
                    members[place], coefficient = (atom, share - 1), coefficient * atom.value
        # The exponent stays plain if it can: (48 d/sqrt(pi))^nu, not (2304 d^2/pi)^(nu/2).
        shares = [share for atom, share in members if atom.op not in ("prime", "pi")]
        is_plain = all(share.denominator == 1 and abs(share) <= 64 for share in shares)
        scale = common_divisor(share for _, share in members)
        is_plain = is_plain and (len(members) > 1 or not shares)
        if is_plain and unit is not ONE and scale <= 4 and (shares or scale.denominator == 1):
            scale = Fraction(1)
        scale *= 1 if any(share > 0 for _, share in members) else -1
        base = _bracket([(atom, share / scale) for atom, share in members], region)
        exponent = unit * abs(scale)
        power = power_tree(base, exponent)
        if exponent is not HALF and base.op != "e":
            raised = shortest(exponent, region)
            power = base if raised is _UNIT else call("pow", base, raised)
        (above if scale > 0 else below).append(power)
    return quotient_tree(coefficient, above, below)


def _under_one_root(
    coefficient: Fraction, factors: list[tuple[Atom, Fraction]]
) -> tuple[Fraction, list[tuple[Atom, Fraction]]]:
    """Roots of several primes as one power of the least integer that serves."""
    roots = {atom.value: p for atom, p in factors if atom.op == "prime" and 0 < p < 1}
    degree = math.lcm(*(p.denominator for p in roots.values()))
    if not roots or degree > 100:
        return coefficient, factors
    ways = []
    for top in (k for k in range(1 - degree, degree) if math.gcd(k, degree) == 1):
        exponent, base, outside = Fraction(top, degree), 1, coefficient
        for prime, p in roots.items():
            count = int(p * degree) * pow(top, -1, degree) % degree
            base, outside = (
                base * prime**count,
                outside * Fraction(prime) ** int(p - count * exponent),
            )
        ways.append((base * abs(outside.numerator) * outside.denominator, base, exponent, outside))
    _, base, exponent, outside = min(ways)
    others = [(atom, p) for atom, p in factors if not (atom.op == "prime" and 0 < p < 1)]
    return outside, [(Atom("prime", value=base), exponent), *others]


def _lines(factors: list[tuple[Atom, Fraction]], region: Region) -> tuple[list[Node], list[Node]]:
    """The factors above the line, and those below it."""
    trees = [(power_tree(_atom(a, region), constant(abs(p))), p) for a, p in factors]
    return [tree for tree, p in trees if p > 0], [tree for tree, p in trees if p < 0]


def _bracket(factors: list[tuple[Atom, Fraction]], region: Region) -> Node:
    """Whole powers multiplied together, with those of small primes worked out."""
    value, others = Fraction(1), []
    for atom, count in factors:
        if atom.op == "prime" and abs(count) <= 64 and count.denominator == 1:
            value *= Fraction(atom.value) ** int(count)
        else:
            others.append((atom, count))
    return quotient_tree(value, *_lines(others, region))
