"""Deciding A <~ B: a limit says whether a constant exists, and a proof says which one serves."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.prose import prose
from boundcalc.language.tree import call
from boundcalc.runtime.timelimit import run_limited
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.orders.constants import proposals
from boundcalc.symbolic.orders.ratio import Ratio, ratio_near_limit
from boundcalc.symbolic.proving.decision import decide_claim
from boundcalc.symbolic.proving.results import OrderBound, ProofVerdict, Ruling, Step, conjunction

_FIRST_SHARE, _LATER_SHARE = 0.4, 0.1  # of the time, for the proof of each proposed constant


def decide_order(question: Question, key: str, to: Any, seconds: float) -> Ruling:
    """The question's tree is one of `ORDER_RELATIONS`, and the symbol `key` tends `to` a limit."""
    sides = question.tree.args
    pairs = {"lesssim": [sides], "gtrsim": [sides[::-1]], "asymp": [sides, sides[::-1]]}
    deadline, found = time.monotonic() + seconds, []
    for place, pair in enumerate(asked := pairs[question.tree.op]):
        share = max(deadline - time.monotonic(), 0.01) / (len(asked) - place)
        found.append(_at_most(replace(question, tree=call("le", *pair)), key, to, share))
    return conjunction(found)


def _at_most(question: Question, key: str, to: Any, seconds: float) -> Ruling:
    deadline = time.monotonic() + seconds
    ratio = run_limited(ratio_near_limit, question, key, to, seconds=seconds)
    quotient, where = call("div", *question.tree.args), ratio.way.where
    if ratio.witness is not None:
        like = "" if ratio.leading is quotient else prose(" like {}", ratio.leading)
        step = Step(prose("{} tends to $oo${} {}, so no constant serves", quotient, like, where))
        return Ruling(ProofVerdict.REFUTED, (step,), ratio.witness, where=where)
    with suppress(UndecidedError):
        if found := _with_constant(question, ratio, deadline):
            return found
    if not ratio.is_bounded:
        return Ruling(ProofVerdict.UNDECIDED, (Step(ratio.doubt),), where=where)
    small, large = question.tree.args
    depends = tuple(sorted((ratio.limit or quotient).names - {key}))
    bound = OrderBound(call("abs", small), large, key, None, None, depends, limit=ratio.limit)
    fate = prose("tends to {}", ratio.limit) if ratio.limit else "stays bounded"
    step = Step(prose("by its series, {} {} {}", quotient, fate, where))
    return Ruling(ProofVerdict.PROVED, (step,), bounds=(bound,), where=where)


def _with_constant(question: Question, ratio: Ratio, deadline: float) -> Ruling | None:
    def left(most: float) -> float:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise UndecidedError("no time is left")
        return min(seconds, most)

    if not ratio.may_be_bounded:
        return None
    way, whole = ratio.way, deadline - time.monotonic()
    most = whole * _FIRST_SHARE
    for proposal in run_limited(proposals, question, way, ratio.limit, seconds=left(most)):
        if not proposal.constant.names <= ratio.fixed:
            continue
        seconds, most = left(most), whole * _LATER_SHARE
        with suppress(UndecidedError, InputError):  # The range may hold no point.
            decision = run_limited(decide_claim, proposal.claim, seconds=seconds)
            if decision.verdict is ProofVerdict.PROVED:
                factor = proposal.constant
                small, large = proposal.size, question.tree.args[1]
                depends = tuple(sorted(factor.names))
                bound = OrderBound(
                    small, large, way.key, factor, proposal.start, depends, proposal.is_best
                )
                return replace(decision, bounds=(bound,), where=way.where)
    return None
