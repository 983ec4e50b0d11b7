"""Other questions whose proofs prove this one. Each is a list of cases, with words for each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import islice

from flint import arb, fmpq

from boundcalc.errors import BoundcalcError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.prose import join, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import (
    COMPARISONS,
    Node,
    as_fraction,
    bound_names,
    call,
    difference,
    joined,
    name,
    number,
    replaced,
    substitute,
    subtrees,
)
from boundcalc.numeric.equality.sums import NoRule, closed_form
from boundcalc.numeric.normal_form.forms import Form, variable
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.presentation import shortest
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, known_truth, over_index
from boundcalc.numeric.normal_form.trees import has_binder, instance
from boundcalc.symbolic.algebra.points import evaluator, points
from boundcalc.symbolic.algebra.question import Question, with_equalities_used
from boundcalc.symbolic.proving.witnesses import WitnessSearch

Cases = list[tuple[str, Question]]

_MAX_MODULUS = 4
_MAX_WIDER = 2


def changes_of_variable(question: Question, region: Region) -> Iterator[Cases]:
    if question.brackets or any(map(has_binder, (question.tree, *question.hypotheses))):
        return
    for change in (_homogenised, _solved, _scaled):
        with suppress(Unsure, BoundcalcError):
            yield from islice(change(question, region), 1)


def _unused(key: str, question: Question) -> str:
    return _unused(key + "_", question) if key in question.symbols else key


def _without(question: Question, test: Node) -> Question:
    return replace(question, hypotheses=tuple(t for t in question.hypotheses if t is not test))


def _degree(form: Form) -> int | None:
    """That of a homogeneous polynomial in the symbols."""
    powers = [pair for monomial in form.terms for pair in monomial]
    if all(atom.op == "name" and (p.integer or 0) > 0 for atom, p in powers):
        degrees = {sum(p.integer or 0 for _, p in monomial) for monomial in form.terms}
        return degrees.pop() if len(degrees) == 1 else None
    return None


def _homogenised(question: Question, region: Region) -> Iterator[Cases]:
    """Under h = c, with h homogeneous of degree m, a symbol times (c/h)^(1/m) is unchanged."""
    for test in question.hypotheses:
        if test.op == "eq" and len(test.names) > 2:
            gap = form_of(difference(*test.args), region).expanded
            gap = -gap if gap.offset > 0 else gap
            if gap.offset and (degree := _degree(h := gap - gap.offset)):
                scale = instance("(x/y)^(1/z)", number(-gap.offset), h.tree, number(degree))
                values = {key: call("mul", name(key), scale) for key in h.names}
                case = replace(_without(question, test), tree=substitute(question.tree, values))
                yield [(prose("each symbol is multiplied by {}, which is 1", scale), case)]


def _solved(question: Question, region: Region) -> Iterator[Cases]:
    for test in question.hypotheses:
        for key in sorted(test.names, reverse=True) if test.op == "eq" else ():
            value = _isolated(difference(*test.args), number(0), key, region)
            if value is not None and not question.symbols[key].integer:
                case, _ = with_equalities_used(_without(question, test).with_value(key, value))
                if [t for t in case.hypotheses if t.op == "eq"]:
                    inner = next(_solved(case, case.region(region.oracle)), None)
                    if inner:
                        ((words, case),) = inner
                        yield [(prose("${} = {}$ and {}", key, value, words), case)]
                yield [(prose("${} = {}$", key, value), _pruned(case, region))]


def _pruned(question: Question, region: Region) -> Question:
    """Without the hypotheses that follow from the others, which would only widen the search."""
    for test in question.hypotheses[::-1]:
        fewer = _without(question, test)
        if known_truth(test, fewer.region(region.oracle)):
            question = fewer
    return question


def _isolated(side: Node, value: Node, key: str, region: Region) -> Node | None:
    """What `key` is wherever side == value, if it occurs once and each step can be undone."""

    def holds(op: str, tree: Node) -> bool:
        return bool(known_truth(call(op, tree, number(0)), region))

    while side.op != "name":
        inner, *more = [arg for arg in side.args if key in arg.names]
        others = [arg for arg in side.args if key not in arg.names]
        p = as_fraction(side.args[1]) if side.op == "pow" else None
        if more:
            return None
        if side.op == "add":
            value = difference(value, joined("add", others))
        elif side.op == "neg":
            value = call("neg", value)
        elif side.op == "mul" and (holds("ne", joined("mul", others)) or holds("ne", value)):
            value = call("div", value, joined("mul", others))
        elif side.op == "div" and inner is side.args[0]:
            value = call("mul", value, others[0])
        elif side.op == "div" and holds("ne", others[0]):
            value = call("div", others[0], value)
        elif p and holds("ge", inner):
            value = call("pow", value, number(1 / p))
        elif side.op in FUNCTIONS and (f := FUNCTIONS[side.op]).is_one_to_one and f.inverse:
            value = call(f.inverse, value)
        else:
            return None
        side = inner
    with suppress(Unsure):
        return factored(form_of(value, region), region.ranges).tree
    return value


def _scaled(question: Question, region: Region) -> Iterator[Cases]:
    """A claim that seems homogeneous in x and y depends only on x/y."""
    if question.tree.op not in COMPARISONS:
        return
    real = [key for key in sorted(question.tree.names) if not question.symbols[key].integer]
    for x, y in ((x, y) for x in real for y in real if x < y):
        if region.ranges(variable(y)).low >= 0 and _seems_homogeneous(question, x, y):
            ratio = _unused("r", question)
            positive = call("gt", name(y), number(0))
            case = question.with_value(x, call("mul", name(ratio), name(y)))
            symbols = {**case.symbols, ratio: Symbol(ratio)}
            case = Question(case.tree, (positive, *case.hypotheses), symbols)
            cases: Cases = [(prose("${} = {}*{}$", x, ratio, y), case)]
            if not region.shows(variable(y), True):
                cases.append((prose("${} = 0$", y), question.with_value(y, number(0))))
            yield cases


def _seems_homogeneous(question: Question, x: str, y: str) -> bool:
    gap, ratios = evaluator(difference(*question.tree.args)), []
    others = {key: fmpq(7 + k, 5) for k, key in enumerate(question.symbols)}
    for a, b in ((fmpq(3, 7), fmpq(5, 7)), (fmpq(13, 7), fmpq(2, 7))):
        values = [arb(gap({**others, x: a * scale, y: b * scale})) for scale in (1, 2)]
        ratios.append(values[1] / values[0])
    return all(r.is_finite() for r in ratios) and bool(abs(ratios[0] - ratios[1]) < 1e-20)


def wider_questions(question: Question, region: Region) -> Iterator[Cases]:
    """Without hypotheses that the claim seems not to need: more of them can mislead the search."""

    def seems_true(wider: Question) -> bool:
        inside = wider.region(region.oracle)
        hunt = WitnessSearch(wider, inside)
        return any(points(inside, 5, 100)) and not (hunt.seek(30) or hunt.undefined)

    groups = [question.hypotheses, *((test,) for test in question.hypotheses)]
    wider = (reduce(_released, group, question) for group in dict.fromkeys(groups) if group)
    for case in islice(filter(seems_true, wider), _MAX_WIDER):
        dropped = joined("and", [t for t in question.hypotheses if t not in case.hypotheses])
        yield [(prose("{} need not hold", dropped), case)]


def _released(question: Question, test: Node) -> Question:
    """Without a hypothesis. If that is an end of a symbol's range, the range is widened too."""
    symbols = dict(question.symbols)
    if test.op in ("lt", "le", "ge", "gt"):
        small, large = test.args if test.op in ("lt", "le") else test.args[::-1]
        if small.op == "name" and as_fraction(large) == (old := symbols[small.value]).upper:
            symbols[small.value] = replace(old, upper=None, upper_open=False)
        if large.op == "name" and (low := as_fraction(small)) is not None and low > 0:
            old = symbols[large.value]  # Most claims about a positive symbol need it positive.
            if low == old.lower:
                symbols[large.value] = replace(old, lower=Fraction(0), lower_open=True)
    return replace(_without(question, test), symbols=symbols)


def substitutions(question: Question, region: Region) -> Iterator[Cases]:
    """Changes of variable that remove a floor or a ceiling."""
    if bound_names(question.tree, *question.hypotheses):
        return  # A bound name could be that of a symbol in the floor, or of the new one.
    new = name(_unused("q", question))
    done = set()
    for node in subtrees(question.tree):
        if node.op in ("floor", "ceil") and node.names and node.names <= question.symbols.keys():
            with suppress(Unsure):
                inner = form_of(node.args[0], region).expanded
                modulus = inner.content.denominator
                is_rational = (
                    len(inner.names) == 1
                    and question.symbols[min(inner.names)].integer
                    and region.is_integer(inner * modulus)
                )
                if not is_rational:
                    yield [_as_any_integer(question, node, new)]
                elif (
                    1 < modulus <= _MAX_MODULUS
                    and (split := (min(inner.names), modulus)) not in done
                ):
                    done.add(split)
                    yield [_by_remainder(question, *split, r, new) for r in range(modulus)]


def _as_any_integer(question: Question, rounded: Node, new: Node) -> tuple[str, Question]:
    """What holds for every integer holds for this one, which was shown to be defined."""
    tree, *tests = (replaced(tree, rounded, new) for tree in (question.tree, *question.hypotheses))
    symbols = {**question.symbols, new.value: Symbol(new.value, integer=True)}
    return prose("{} stands for {}", new, rounded), Question(tree, tuple(tests), symbols)


def _by_remainder(
    question: Question, key: str, modulus: int, remainder: int, new: Node
) -> tuple[str, Question]:
    value = joined(
        "add", [call("mul", number(modulus), new), *[number(remainder)] * bool(remainder)]
    )
    case = question.with_value(key, value, is_whole=True)
    symbols = {**case.symbols, new.value: Symbol(new.value, integer=True)}
    return prose("${} = {}$", key, value), replace(case, symbols=symbols)


def summed_series(question: Question, region: Region) -> Iterator[Cases]:
    """With each series that has a closed form, such as a geometric one, replaced by that."""
    tree, equations = question.tree, []
    for node in subtrees(tree):
        if node.op == "sum" and node.args[2].op == "oo" and node.names <= region.symbols.keys():
            with suppress(Unsure, NoRule, BoundcalcError):
                term, index, inside = over_index(node, region)
                if (first := form_of(node.args[1], region).integer) is not None:
                    value = closed_form(form_of(term, inside), index, first, None, region)
                    # Only a harmonic part, whose tail is a digamma, may diverge.
                    if all(part.op != "digamma" for part in subtrees(value)):
                        value = shortest(form_of(value, region), region)
                        tree = replaced(tree, node, value)
                        equations.append(prose("${} = {}$", node, value))
    if equations:
        yield [(join(" and ", equations), replace(question, tree=tree))]
