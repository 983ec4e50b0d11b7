"""Deciding one link within a time limit, and sharing a limit between the links of a chain."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from boundcalc.errors import UndecidedError
from boundcalc.language.prose import join, prose
from boundcalc.language.tree import ORDER_RELATIONS, Node
from boundcalc.runtime.timelimit import OutOfTimeError, check_time_limit, run_limited
from boundcalc.symbolic.algebra.question import NoPointError, Question
from boundcalc.symbolic.orders.deciding import decide_order
from boundcalc.symbolic.proving.claims import Claim
from boundcalc.symbolic.proving.decision import decide_claim
from boundcalc.symbolic.proving.gaps import missing_assumptions
from boundcalc.symbolic.proving.results import ProofVerdict, Ruling, Step

_GLANCE_SECONDS = 1.0
_LEAST_SECONDS = 0.01


def decide_links(claim: Claim, seconds: float) -> list[Ruling]:
    """A glance at each link, and then equal shares of the time for those that need more."""
    check_time_limit(seconds)
    whole = claim.reading.question
    if not claim.links:
        return [_in_time(whole, claim, seconds)[0]]
    links: Sequence[Question] = [replace(whole, tree=tree) for tree in whole.tree.args]
    deadline, glance = time.monotonic() + seconds, min(_GLANCE_SECONDS, seconds / len(links) / 4)
    found: dict[int, Ruling] = {}
    for place, link in enumerate(links):
        if link.tree.op not in ORDER_RELATIONS:  # One would settle for a worse constant.
            finding, is_final = _in_time(link, claim, glance)
            found |= {place: finding} if is_final else {}
    for place, link in enumerate(links):
        if place not in found:
            share = (deadline - time.monotonic()) / (len(links) - len(found))
            found[place] = _in_time(link, claim, max(round(share, 2), _LEAST_SECONDS))[0]
    return [found[place] for place in range(len(links))]


def _in_time(link: Question, claim: Claim, seconds: float) -> tuple[Ruling, bool]:
    """The finding, and whether more time would leave it as it is."""
    try:
        if link.tree.op in ORDER_RELATIONS:
            return decide_order(link, claim.variable, claim.to, seconds), True
        return run_limited(_comparison, link, claim.moving, claim.function, seconds=seconds), True
    except UndecidedError as error:
        is_final = not isinstance(error, OutOfTimeError)
        return Ruling(ProofVerdict.UNDECIDED, (Step(str(error)),)), is_final


def _comparison(link: Question, moving: str, function: Question | None) -> Ruling:
    found = decide_claim(link, moving, function)
    if found.verdict is ProofVerdict.UNDECIDED and function is None:
        with suppress(UndecidedError, NoPointError):
            if needs := missing_assumptions(link):
                return _where_defined(link, needs, found)
    return found


def _where_defined(link: Question, needs: tuple[Node, ...], found: Ruling) -> Ruling:
    there = decide_claim(replace(link, hypotheses=(*link.hypotheses, *needs)))
    if there.verdict is ProofVerdict.REFUTED:
        return there
    if there.verdict is ProofVerdict.UNDECIDED:
        words = "assuming {} gives it a value, but no proof was found there either"
        return replace(found, steps=(*found.steps, Step(prose(words, join(" and ", needs)))))
    head = Step(prose("it is proved where {}", join(" and ", needs)))
    below = (replace(step, depth=step.depth + 1) for step in there.steps)
    return replace(found, steps=(head, *below, *found.steps), needs=needs)
