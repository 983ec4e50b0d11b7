"""The leading term from one side of a limit, and one formula for both sides."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from boundcalc.errors import BoundcalcError, UndecidedError
from boundcalc.language.prose import join, prose
from boundcalc.language.tree import Node, call, name, subtrees
from boundcalc.numeric.enclosures import decide
from boundcalc.numeric.normal_form.forms import ZERO, Form, total
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.presentation import shortened, shortest
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, is_zero, truth
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.algebra.points import evaluator, points, size_limit
from boundcalc.symbolic.asymptotics.approach import (
    INFINITY,
    MINUS_INFINITY,
    NOUGHT,
    Approach,
    far_out,
)
from boundcalc.symbolic.asymptotics.expansion import SeriesExpander, with_enough_terms
from boundcalc.symbolic.asymptotics.fastest_scale import Scales
from boundcalc.symbolic.asymptotics.growth import Series, TooFewTerms, reciprocal, sign_of_number
from boundcalc.symbolic.asymptotics.guard import check_by_evaluation
from boundcalc.symbolic.asymptotics.near_limit import holds_near_limit
from boundcalc.symbolic.asymptotics.results import Side

_SIGN = "1 - 2*y + 4*floor(y/2)"  # (-1)^y


def one_side(
    tree: Node, way: Approach, others: Region, provisos: list[Node]
) -> tuple[Side, Region]:
    """A sign that is needed and not proved joins `provisos`, if trial points all bear it out."""
    if (unsigned := _unsigned(tree, way, others)) is not tree:
        powers = (node for node in subtrees(tree) if node.op == "pow")
        signs = {instance(_SIGN, *power.args) for power in powers} & {*subtrees(unsigned)}
        others = given(others, [call("ne", sign, NOUGHT) for sign in sorted(signs, key=repr)])
    while True:
        try:
            side = behaviour_of(unsigned, way, others)
            break
        except Unsure as unsure:
            test = unsure.test
            is_new = test and test.names and way.key not in test.names and test not in provisos
            if not (test and is_new and _is_borne_out(test, others)):
                with suppress(Unsure):
                    squeeze = partial(_squeezed, tree=unsigned, way=way, others=others)
                    return with_enough_terms(way.key, far_out(way.key, others), squeeze), others
                raise UndecidedError(_obstacle(unsure, way)) from None
            provisos.append(test)
            others = given(others, [test])
    leading = side.tree or NOUGHT
    if side.relative_error is None:
        shorter = tree
        with suppress(Unsure):
            shorter = shortened(tree, way.near(others))
        leading = min(leading, shorter, key=lambda t: t.size)
    check = check_by_evaluation(tree, leading, side.relative_error, way, others)
    return replace(side, tree=leading, check=check), others


def behaviour_of(tree: Node, way: Approach, others: Region) -> Side:
    """By one series; else by one scale at a time."""
    region = far_out(way.key, others)
    try:
        question = partial(_leading, tree=tree, way=way, others=others)
        return with_enough_terms(way.key, region, question)
    except Unsure:
        with suppress(Unsure):  # The normal form may have split what cancels.
            return with_enough_terms(way.key, region, partial(question, as_written=True))
        with suppress(Unsure, BoundcalcError):
            return _by_fastest_scale(tree, way, others)
        raise


def is_bounded(tree: Node, way: Approach, others: Region) -> bool:
    """Whether it is proved to be O(1), at each value of the other symbols."""
    far = way.growing(_unsigned(tree, way, others))
    with suppress(Unsure):
        return with_enough_terms(
            way.key, far_out(way.key, others), lambda e: e.is_bounded(e.of(far))
        )
    return False


def _shown(form: Form, way: Approach, others: Region) -> Node:
    near, tree = way.near(others), way.restored(form.tree)
    with suppress(Unsure):
        return shortest(form_of(tree, near), near)
    return tree


def _limit(order: int, coefficient: Form, way: Approach, others: Region) -> Node | None:
    if order <= 0:
        return NOUGHT if order else _shown(coefficient, way, others)
    return {1: INFINITY, -1: MINUS_INFINITY, 0: None}[
        sign_of_number(coefficient) or others.sign(coefficient, True)
    ]


def _by_fastest_scale(tree: Node, way: Approach, others: Region) -> Side:
    scales = Scales(way.key, far_out(way.key, others))
    form = scales.form(way.growing(tree))
    if scales.vanishes(form):
        return Side(way, NOUGHT, NOUGHT, None)
    lead = scales.lead(form)
    error = scales.relative_error(lead)
    limit = _limit(lead.order, lead.coefficient, way, others)
    term = _shown(lead.scale * lead.coefficient, way, others)
    return Side(way, term, limit, _shown(error, way, others) if error else None)


def _squeezed(expansion: SeriesExpander, tree: Node, way: Approach, others: Region) -> Side:
    """What has no leading term, as sin(x)/x, may still be within a bound that tends to 0."""
    sizes = expansion.sizes(expansion.of(way.growing(tree)))
    if not sizes or any(expansion.order(size) >= 0 for size in sizes):
        raise TooFewTerms
    return Side(way, None, NOUGHT, None, bound=_shown(total(sizes), way, others))


def _unsigned(tree: Node, way: Approach, others: Region) -> Node:
    """With the sign taken out of each negative base that has a symbolic whole exponent."""
    if way.key not in tree.names or tree.binds:
        return tree
    tree = tree.with_args([_unsigned(arg, way, others) for arg in tree.args])
    if tree.op == "pow" and tree.args[1].names:
        with suppress(Unsure):
            is_whole = others.is_integer(form_of(tree.args[1], others))
            if is_whole and holds_near_limit(call("lt", tree.args[0], NOUGHT), [way], others):
                sign = "cos(pi*y)" if way.key in tree.args[1].names else _SIGN
                return instance(f"({sign})*(-x)^y", *tree.args)
    return tree


def _obstacle(unsure: Unsure, way: Approach) -> str:
    """It quotes no part in which the symbol stands for another number."""
    if way.place is INFINITY:
        return unsure.explained("the leading term")
    test, node = (None if t and way.key in t.names else t for t in (unsure.test, unsure.node))
    return prose("{}, {}", way.where, Unsure(test, node).explained("the leading term"))


def _is_borne_out(test: Node, others: Region) -> bool:
    """It must hold somewhere, or the answer would be about nothing."""
    seen = {evaluator(test)(point) for point in points(others, 100, size_limit(test))}
    return True in seen and False not in seen


def _leading(
    expansion: SeriesExpander, tree: Node, way: Approach, others: Region, as_written: bool = False
) -> Side:
    series = (expansion.series if as_written else expansion.of)(way.growing(tree))
    if series == Series(ZERO):
        return Side(way, NOUGHT, NOUGHT, None)
    scale, coefficient, rest = expansion.peeled(series)
    if not sign_of_number(coefficient):
        expansion.region.require_nonzero(coefficient)
    errors = [size * reciprocal(scale) for size in expansion.sizes(rest)]
    limit = None
    with suppress(Unsure):
        limit = _limit(expansion.order(scale), coefficient, way, others)
    error = _shown(total(errors), way, others) if errors else None
    return Side(way, _shown(scale * coefficient, way, others), limit, error)


def both_sides(above: Side, below: Side, others: Region) -> tuple[Side, bool | None]:
    """One formula for the two sides, and whether their limits are equal."""

    def serves(tree: Node, other: Node, side: Side) -> bool:
        with suppress(Unsure):
            near = side.way.near(others)
            return is_zero(form_of(tree, near) - form_of(other, near), near)
        return tree is other

    def joined(upper: Node, lower: Node) -> Node:
        if serves(upper, lower, below) or serves(lower, upper, above):
            return upper if serves(upper, lower, below) else lower
        return call("cases", call("gt", name(above.way.key), above.way.place), upper, lower)

    has_limit = _are_equal(above.limit, below.limit, others)
    limit = above.limit if has_limit else None
    if above.tree is None or below.tree is None:
        sizes = [side.bound or side.tree for side in (above, below)]
        first, second = (size or NOUGHT for size in sizes)
        bound = first if serves(call("neg", first), second, below) else joined(first, second)
        return Side(above.way, None, limit, None, bound=bound), has_limit
    upper, lower = (side.relative_error or NOUGHT for side in (above, below))
    error = upper if serves(call("neg", upper), lower, below) else joined(upper, lower)
    whole = Side(
        above.way,
        joined(above.tree, below.tree),
        limit,
        None if error is NOUGHT else error,
        join("; ", dict.fromkeys((above.check, below.check))),
    )
    return whole, has_limit


def _are_equal(a: Node | None, b: Node | None, others: Region) -> bool | None:
    if a is None or b is None:
        return None
    if a is b or {a, b} & {INFINITY, MINUS_INFINITY}:
        return a is b
    test = call("eq", a, b)
    with suppress(Unsure, BoundcalcError):
        return truth(test, others) if test.names else decide(test, {})
    return None
