"""What holds near a limit, and so from which sides the limit can be taken."""

from contextlib import suppress

from boundcalc.errors import InputError, excerpt
from boundcalc.language.prose import maths, prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.symbolic.algebra.function_facts import undefined_where
from boundcalc.symbolic.asymptotics.approach import Approach, far_out, tending
from boundcalc.symbolic.asymptotics.expansion import with_enough_terms


def open_sides(
    tree: Node, ways: list[Approach], tests: list[Node], assumed: list[Node], others: Region
) -> tuple[list[Approach], tuple[str, ...]]:
    """The sides that are not proved to be ruled out, and why any other is left out."""

    def failing(way: Approach, among: list[Node]) -> str:
        failed = (test for test in among if holds_near_limit(test, [way], others) is False)
        return next((prose("{} fails", _quoted(test)) for test in failed), "")

    # Where a condition fails, the formula is still described, unless another side meets it.
    unmet = {way: failing(way, tests) for way in ways}
    closed = {
        way: _undefined(tree, way, others) or ("" if unmet[way] else failing(way, assumed))
        for way in ways
    }
    if all(closed.values()):
        key, place, sign = ways[0].key, ways[0].place, "" if ways[1:] else ways[0].sign
        raise InputError(f"{closed[ways[0]]} {tending(key, place, sign)}")
    left = [way for way in ways if not closed[way]]
    kept = [way for way in left if not unmet[way]] or left
    reasons = {way: closed[way] or unmet[way] for way in ways if way not in kept}
    return kept, tuple(
        prose("{} {}, so that side is left out", why, way.where) for way, why in reasons.items()
    )


def _undefined(tree: Node, way: Approach, others: Region) -> str:
    """A part that is proved to have no value near the limit."""
    if way.key not in tree.names or tree.op == "cases" or tree.binds:
        return ""
    if inner := next(filter(None, (_undefined(arg, way, others) for arg in tree.args)), ""):
        return inner
    if (test := undefined_where(tree)) and holds_near_limit(test, [way], others):
        return prose("{} has no real value", _quoted(tree))
    return ""


def _quoted(tree: Node) -> str:
    """A formula that is cut short is no longer mathematics."""
    shown = excerpt(to_text(tree))[1:-1]
    return maths(tree) if shown == to_text(tree) else shown


def holds_near_limit(test: Node, ways: list[Approach], others: Region) -> bool | None:
    """Whether a test holds near the limit on every side, or fails on some; None is undecided."""
    found = {_eventually(way.growing(test), way.key, far_out(way.key, others)) for way in ways}
    return False if False in found else None if None in found else True


def _eventually(test: Node, key: str, region: Region) -> bool | None:
    with suppress(Unsure):
        return with_enough_terms(key, region, lambda expansion: expansion.eventually(test))
    return None
