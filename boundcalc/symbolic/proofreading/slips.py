"""Whether a false link was meant as algebra. That is a judgement, and decides only what is said.

Most links that are false for free letters rest on a lemma or on prose. One is taken for a slip if
it is worked out in the same letters, if it can never hold, or if one small change makes it true.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from flint import arb

from boundcalc.language.tree import (
    Node,
    as_fraction,
    call,
    difference,
    name,
    number,
    ordered_sides,
    subtrees,
)
from boundcalc.numeric.balls import is_finite
from boundcalc.symbolic.algebra.points import Point, evaluator, size_limit
from boundcalc.symbolic.proofreading.instances import Instance
from boundcalc.symbolic.proofreading.links import Link
from boundcalc.symbolic.proofreading.premises import Ground, Premise
from boundcalc.symbolic.proofreading.repairs import lacks_a_term, repairs
from boundcalc.symbolic.proofreading.trials import agree
from boundcalc.symbolic.proving.results import ProofVerdict

_POINTS_OF_AN_EQUATION = 6
_RECENT = 10  # premises
_ROUNDED = 100  # A whole number from here on may have lost its decimals.
_SHORT_SIDE = 8  # nodes


def is_slip(link: Link, stated: Instance, case: Instance, opaque: frozenset[str]) -> bool:
    """`stated` is the link under its hypotheses, and `case` has the definitions put in too."""
    if stated.test.op == "ne":
        return False
    if stated.test.op == "eq":
        left = stated.test.args[0]
        if any(name(p.defined) is left for p in case.used if p.defined) and not link.in_chain:
            return False  # a new definition
        instances = [case] if case is stated else [case, stated]
        return any(_is_wrong_equation(link, each, opaque) for each in instances) or (
            _nearly_holds(link, stated.test, case, opaque)
        )
    return _is_wrong_inequality(link, stated.test, case, opaque)


def _is_plain(side: Node) -> bool:
    return side.op == "name" or as_fraction(side) is not None


def _is_distant(premise: Premise, link: Link) -> bool:
    """Whether it was said far back in the section, outside any statement or proof."""
    return len(premise.scope) == 1 and premise not in link.premises[-_RECENT:]


def _may_have_lapsed(link: Link, case: Instance) -> bool:
    """Whether it is in a case such as "if y = a", or uses a distant value."""
    values = [premise for premise in case.used if premise.defined and premise.scope]
    return any(
        (premise.ground is Ground.SUPPOSED and not premise.test.args[1].args)
        or _is_distant(premise, link)
        for premise in values
    )


def _is_wrong_arithmetic(case: Instance) -> bool:
    test = case.test
    has_decimal = any(n.op == "number" and n.value.denominator > 1 for n in subtrees(test))
    gap = arb(evaluator(difference(*test.args))({}))
    is_large = any(side.op == "number" and side.value >= _ROUNDED for side in test.args)
    is_rounded = has_decimal or (is_large and abs(gap) < 1)
    is_worked = not all(map(_is_plain, test.args)) and not case.used
    return is_worked and not (is_rounded and test.op == "eq")


def _own_points(case: Instance, signed: bool = False) -> list[Point]:
    """The trial points at which both sides have a value, the least special first."""
    tried = [*case.tried, *(case.tried_signed if signed else ())][::-1]
    points = [trial.point for trial in tried if trial.holds is not None]
    return points[:_POINTS_OF_AN_EQUATION] if case.test.op == "eq" else points


def _points(test: Node, case: Instance, signed: bool = False) -> list[Point]:
    """The same, as values of the names in `test`, whose definitions the case has put in."""
    values = {key: case.rewritten(name(key)) for key in test.names}
    if not all(value.names <= case.symbols.keys() for value in values.values()):
        return []
    return [
        {key: evaluator(value)(point) for key, value in values.items()}
        for point in _own_points(case, signed)
    ]


def _is_wrong_equation(link: Link, case: Instance, opaque: frozenset[str]) -> bool:
    test = case.test
    left, right = test.args
    if _may_have_lapsed(link, case):
        return False
    if not test.names:
        return _is_wrong_arithmetic(case)
    is_bare = not (left.names and right.names) or "name" in (left.op, right.op)
    if not (link.cites or case.put_in or test.names & opaque) and _is_rearranged(test, case):
        return True
    if is_bare and not link.in_chain:
        return False
    letters, lone = left.names & right.names, left.names ^ right.names
    is_derived = link.in_chain and not link.cites
    if link.is_worked and not link.cites and len(letters & opaque) < 2 and not case.used:
        return True
    # Letters may cancel by a choice that the text cites, and a norm may be 1.
    if letters and (is_derived or len(lone) == 1) and not lone & opaque:
        letters |= lone
    if len(points := _own_points(case)) < 3:
        return False
    # A lost term with letters of its own often vanishes by a constraint.
    if not lone and len(letters) > 1 and not size_limit(test) and lacks_a_term(test, points):
        return True
    return any(repairs(test, points, letters))


def _is_rearranged(test: Node, case: Instance) -> bool:
    """Whether it multiplies out brackets in several letters, and keeps their degree."""

    def has_bracket(side: Node) -> bool:
        return any(
            arg.op == "add" for n in subtrees(side) if n.op in ("mul", "pow") for arg in n.args
        )

    left, right = test.args
    if len(test.names) < 2 or left.names != right.names or left.op == "add" or right.op != "add":
        return False
    ratio = evaluator(call("div", left, right))
    pairs = (
        (ratio(point), ratio({key: 2 * value for key, value in point.items()}))
        for point in _own_points(case)
    )
    is_homogeneous = all(agree(*pair) for pair in pairs if is_finite(pair[0]))
    return has_bracket(left) and not has_bracket(right) and is_homogeneous


def _nearly_holds(link: Link, test: Node, case: Instance, opaque: frozenset[str]) -> bool:
    """Whether another sign, number or letter makes an equation follow from what was said."""
    left, right = test.args
    is_naming = left.op == "name" and (
        not link.in_chain or any(p.defined == left.value for p in case.used)
    )
    is_stale = any(_is_distant(premise, link) for premise in case.used)
    if is_naming or (is_stale and case.put_in) or all(map(_is_plain, test.args)) or not test.names:
        return False
    is_tied = any(len(p.test.names) > 1 or p.test.op == "eq" for p in case.used)
    is_simplified = max(left.size, right.size) > _SHORT_SIDE
    is_simplified = is_simplified and number(0) not in test.args
    if not (is_tied or is_simplified):  # P^2 = P and 2x = 1 are rather facts about P and x.
        return False
    letters = test.names - opaque if is_simplified and not is_tied else frozenset[str]()
    points = _points(test, case)
    return bool(points) and any(repairs(test, points, letters, factors=False))


def _is_wrong_inequality(link: Link, test: Node, case: Instance, opaque: frozenset[str]) -> bool:
    if not test.names:
        return _is_wrong_arithmetic(case)
    if _may_have_lapsed(link, case):
        return False
    left, right = case.test.args
    is_alike = left.names == right.names and bool(left.names)
    has_room = evaluator(call("lt", *ordered_sides(case.test)))
    every = (*case.tried, *case.tried_signed)
    roomy = [trial.point for trial in every if has_room(trial.point)]
    if every and not roomy and not link.is_hypothetical:
        # An inequality that can only be an equation may be the way to show that it is one.
        lone = opaque & (left.names ^ right.names)
        has_size = any(case.symbols[key].lower is not None for key in lone)
        may_pinch = not is_alike and (
            has_size or (not link.in_chain and any(map(_is_plain, test.args)))
        )
        if may_pinch and any(trial.holds for trial in every):
            return False
        # One letter against another is rather a hypothesis, whose wording we missed.
        return link.in_chain or not all(map(_is_plain, case.test.args))
    if is_alike:
        # Two opaque quantities may be tied by a lemma, as an inner product is to the norms.
        is_free = not link.cites and len(left.names & opaque) < 2
        is_hopeless = not any(all(point.values()) for point in roomy)
        if is_free or is_hopeless or not any(trial.holds for trial in case.tried):
            return True
    return not link.is_hypothetical and _nearly_follows(test, case, opaque)


def _nearly_follows(test: Node, case: Instance, opaque: frozenset[str]) -> bool:
    """Whether one change makes an inequality tight, and its lone letters are there for a reason.

    The hypotheses tie them to the others, or they stand twice, as in p(1 - p) <= 1/4.
    """
    left, right = test.args
    ties = [p.test.names for p in case.used if len(p.test.names) > 1 and left.names and right.names]
    twice = {
        key
        for key in test.names - opaque
        if any(sum(key in arg.names for arg in n.args) > 1 for n in subtrees(left, right))
    }
    if not (ties or left.names ^ right.names) or not left.names ^ right.names <= twice.union(*ties):
        return False
    if all(map(_is_plain, test.args)) or not (points := _points(test, case, signed=True)):
        return False
    proposed = (edited for edited in repairs(test, points) if _is_tight(edited, points))
    return any(
        replace(case, test=case.rewritten(edited)).verdict() is ProofVerdict.PROVED
        for edited in islice(proposed, 2)
    )


def _is_tight(test: Node, points: Sequence[Point]) -> bool:
    """Whether its sides come close. A minus sign or a large factor would make anything true."""
    if any(node.op == "neg" and node.args[0].op == "abs" for node in subtrees(test)):
        return False
    ratio = evaluator(call("div", *test.args))
    return any(abs(arb(ratio(point)) - 1) < 0.25 for point in points)
