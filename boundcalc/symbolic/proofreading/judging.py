"""One link's verdict. Proofs and witnesses are rigorous; which failures are slips is a judgement.

A link that is false for free letters is refuted only if it looks like algebra and no simple
condition saves it. Otherwise it rests on something that we cannot see, and is skipped.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from boundcalc.errors import BoundcalcError
from boundcalc.language.grammar import parse_test
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import (
    Node,
    call,
    name,
    negated,
    number,
)
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.enclosures import decide, enclose, proves_equal
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.points import evaluator
from boundcalc.symbolic.algebra.question import BITS
from boundcalc.symbolic.proofreading.instances import Instance, as_ranges, instances_of
from boundcalc.symbolic.proofreading.links import A_DEFINITION, Link
from boundcalc.symbolic.proofreading.premises import Ground, Premise
from boundcalc.symbolic.proofreading.report import StepVerdict
from boundcalc.symbolic.proofreading.slips import is_slip
from boundcalc.symbolic.proofreading.trials import (
    is_count,
    simple_conditions,
    suffices,
)
from boundcalc.symbolic.proving.results import ProofVerdict

DIFFERENT_THINGS = "its sides speak of different things"
_MOST_CLAIMS = 6
_RECENT = 3  # premises. A value that was claimed before them, as x = 0, was for something else.
_CUSTOMARY_TIES = ("q == 1 - p", "q == p/(p - 1)")


class Judgement(NamedTuple):
    verdict: StepVerdict
    reason: str = ""
    uses: tuple[str, ...] = ()
    needs: tuple[Node, ...] = ()
    witness: Mapping[str, Node] | None = None


def _shown(tests: Sequence[Node]) -> str:
    return " and ".join(map(to_text, tests))


def _proved_with(case: Instance, extra: Sequence[Node] = ()) -> Judgement | None:
    """Under `extra`, and those signs of its letters that it needs. None if that is refuted."""
    symbols = as_ranges(case.symbols, extra)[0]
    signs = {
        key: call("gt", name(key), number(0))
        for key in sorted(case.test.names)
        if not symbols[key].is_positive and ((upper := symbols[key].upper) is None or upper > 0)
    }
    every = [*case.tried, *case.tried_signed]
    failed = [trial.point for trial in every if not trial.holds]
    failed = [point for point in failed if all(evaluator(test)(point) for test in extra)]
    needed = dict(signs)
    for key in signs:
        for weaker in ([], [call("ge", name(key), number(0))]):
            others = [*weaker, *(test for other, test in needed.items() if other != key)]
            if not any(all(evaluator(test)(point) for test in others) for point in failed):
                del needed[key]
                needed |= {key: weaker[0]} if weaker else {}
                break
    verdict = ProofVerdict.REFUTED
    for needs in dict.fromkeys([(*extra, *needed.values()), (*extra, *signs.values())]):
        if (verdict := case.verdict(needs)) is ProofVerdict.PROVED:
            if not needs:
                return Judgement(StepVerdict.PROVED, "", case.uses)
            return Judgement(StepVerdict.NEEDS, f"true if {_shown(needs)}", case.uses, needs)
    if verdict is ProofVerdict.REFUTED:
        return None
    is_false = any(trial.holds is False for trial in case.tried)
    where = f" with {_shown(extra)}" if is_false else ""
    return Judgement(
        StepVerdict.UNDECIDED, f"no proof was found; it held at each trial{where}", case.uses
    )


def _refutation(case: Instance, link: Link) -> Judgement:
    """At a point where counts are whole, and that agrees with what the paper last claimed."""
    stale = [p for p in link.premises[:-_RECENT] if p.test.op == "eq" and len(p.test.names) == 1]
    claims = (p for p in link.premises if p.ground is Ground.ASSERTED and p not in stale)
    said = [case.rewritten(p.test) for p in claims if p.test is not link.test and not link.required]
    said = [test for test in dict.fromkeys(said[::-1]) if test.names <= case.symbols.keys()]
    counts = {key: replace(one, integer=True) for key, one in case.symbols.items() if is_count(key)}
    whole = replace(case, symbols={**case.symbols, **counts}) if counts else case
    agreed, tried = list[Node](), whole.tried
    for test in said[:_MOST_CLAIMS]:
        # One that contradicts the later ones, or leaves a single point, was said of something else.
        if len(found := whole.tried_where([*agreed, test])) > 2:
            agreed, tried = [*agreed, test], found
            if all(trial.holds for trial in tried):
                return Judgement(StepVerdict.SKIPPED, "it may rest on an earlier claim")
    for point in (trial.point for trial in tried if trial.holds is False):
        numbers = {key: fraction(value) for key, value in point.items()}
        with suppress(BoundcalcError):
            if all(decide(t, numbers) for t in (*case.hypotheses, negated(case.test))):
                witness = {key: number(value) for key, value in numbers.items()}
                at = ", ".join(f"{key} = {value}" for key, value in numbers.items())
                left, right = (enclose(side, numbers, 6) for side in case.test.args)
                sides = f"the left is {left} and the right is {right}"
                reason = f"at {at}, {sides}" if at else sides
                return Judgement(StepVerdict.REFUTED, reason, case.uses, witness=witness)
    unsettled = "no proof was found, and no witness that agrees with the text"
    return Judgement(StepVerdict.UNDECIDED, unsettled, case.uses)


def _saved(case: Instance, link: Link, opaque: frozenset[str], is_last: bool) -> Judgement | None:
    """Under a simple condition. Before the last case, only if its sides have the same letters."""
    left, right = case.test.args
    is_alike = left.names == right.names
    is_nested = left.names <= right.names or right.names <= left.names
    is_plain = left.names and right.names and "name" not in (left.op, right.op)
    is_meant = not link.doubt or (is_alike and case.test.op != "eq")
    if not (link.required or (is_meant and (is_alike or (is_last and is_nested and is_plain)))):
        return None
    letters = sorted(case.test.names - opaque)[:6]
    proposed = (
        extra for extra in simple_conditions(letters) if extra and suffices(extra, case.tried)
    )
    return next(filter(None, (_proved_with(case, e) for e in islice(proposed, 4))), None)


def _by_custom(link: Link, ranges: Mapping[str, Symbol]) -> Judgement | None:
    """Under a tie between p and q that authors leave unsaid, or say chapters before."""
    assert link.test
    for tie in map(parse_test, _CUSTOMARY_TIES):
        if tie.names <= link.test.names:
            premises = (*link.premises, Premise(tie, Ground.GIVEN))
            case = instances_of(replace(link, premises=premises), ranges)[-1]
            is_likely = all(trial.holds is not False for trial in case.tried)
            if is_likely and case.verdict() is ProofVerdict.PROVED:
                uses = tuple(said for said in case.uses if said != str(premises[-1]))
                return Judgement(StepVerdict.NEEDS, f"true if {premises[-1]}", uses, (tie,))
    return None


def judge_link(link: Link, ranges: Mapping[str, Symbol]) -> Judgement:
    """With no limit on time. `ranges` are those of the opaque quantities."""
    with working_precision(BITS):
        try:
            return _judged(link, ranges)
        except BoundcalcError as error:
            return Judgement(StepVerdict.SKIPPED, f"not computed: {error}")


def _judged(link: Link, ranges: Mapping[str, Symbol]) -> Judgement:
    cases = instances_of(link, ranges)
    found: Judgement | None = None
    is_related = all(side.names for side in cases[0].test.args)
    for case in cases:
        truths = {trial.holds for trial in case.tried}
        left, right = case.test.args
        is_identity = case.test.op == "eq" and truths - {None} == {True}
        if is_identity and proves_equal(left, right, case.symbols):
            return Judgement(StepVerdict.PROVED, "", case.uses)
        # To say that x > 0 needs x > 0 helps nobody.
        is_apart = not left.names & right.names
        if truths == {True} and is_apart and not (case.used or link.required):
            always = all(trial.holds for trial in case.tried_signed)
            if always and case.verdict() is ProofVerdict.PROVED:
                return Judgement(StepVerdict.PROVED, "", case.uses)
        elif truths == {True}:
            if (one := _proved_with(case)) and one.verdict is StepVerdict.PROVED:
                return one
            if one and is_apart and not (link.required or (link.in_chain and is_related)):
                continue
            found = found if found and found.needs and not (one and one.needs) else one or found
    if found:
        return found
    stated = cases[1] if cases[1:] and cases[1].test is link.test else cases[0]
    case = cases[-1]
    left, right = case.test.args
    if case.used and all(p.ground is Ground.GIVEN for p in case.used) and not case.tried_signed:
        return Judgement(StepVerdict.UNDECIDED, "no point was found for what is given", case.uses)
    is_tied = any(test.op == "eq" for test in case.hypotheses)
    if is_tied and left.names & right.names and case.verdict() is ProofVerdict.PROVED:
        return Judgement(StepVerdict.PROVED, "", case.uses)
    opaque = frozenset(ranges)
    for each in [stated, case][stated is case :]:
        found = _saved(each, link, opaque, is_last=each is case)
        if found and (found.needs or each is case):
            return found
    if link.required or (not link.doubt and is_slip(link, stated, case, opaque)):
        return _by_custom(link, ranges) or _refutation(case, link)
    left, right = stated.test.args
    if left.names != right.names:
        is_naming = case.test.op == "eq" and left.op == "name"
        return Judgement(StepVerdict.SKIPPED, A_DEFINITION if is_naming else DIFFERENT_THINGS)
    return Judgement(StepVerdict.SKIPPED, link.doubt or "it rests on more than algebra")
