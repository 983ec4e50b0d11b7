"""What becomes of A/B near the limit, which decides whether A <~ B."""

from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from boundcalc.errors import InputError
from boundcalc.language.prose import prose
from boundcalc.language.tree import Node, call, number, subtrees
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.enclosures import Numbers, with_numbers
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import known_truth, whole_limits
from boundcalc.numeric.parameters import as_number
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.points import evaluator, points
from boundcalc.symbolic.algebra.question import BITS, Question, with_equalities_used
from boundcalc.symbolic.asymptotics.approach import INFINITY, MINUS_INFINITY, Approach, approaches
from boundcalc.symbolic.asymptotics.near_limit import holds_near_limit
from boundcalc.symbolic.asymptotics.sides import behaviour_of, is_bounded
from boundcalc.symbolic.proving.possibility import refuse_contradiction
from boundcalc.symbolic.proving.search import ProofSearch

_TRIED_POINTS = 12


class Ratio(NamedTuple):
    """A field that is left as it is says nothing."""

    way: Approach
    is_bounded: bool = False  # for all values of the other symbols, and B > 0 near the limit
    limit: Node | None = None
    witness: Numbers | None = None  # values of the other symbols at which it tends to oo
    leading: Node | None = None  # its leading term there
    doubt: str = ""
    may_be_bounded: bool = True  # False if a constant is not worth seeking
    fixed: frozenset[str] = frozenset()  # the symbols that can stay put, and so enter a constant


def ratio_near_limit(question: Question, key: str, to: Any) -> Ratio:
    """The question's tree is A <= B."""
    with working_precision(BITS):
        search = ProofSearch()
        refuse_contradiction(question, question.region(search))
        tied, _ = with_equalities_used(question, keep=key)
        fixed = [test for test in tied.hypotheses if key not in test.names]
        others = given(Region(tied.symbols, search), fixed)
        moving = [t for t in tied.hypotheses if key in t.names and not known_truth(t, others)]
        way = _way(tied, key, to, moving, others)
        found = _ratio(tied.tree, way, others)
        is_open = all(holds_near_limit(test, [way], others) for test in moving)
        still = frozenset(tied.symbols.keys() - {key} if is_open else ())
        if found.is_bounded and is_open:
            return found._replace(fixed=still)
        if not question.brackets:
            for point in islice(points(_without(key, others), 40, 10), _TRIED_POINTS):
                values = {k: as_number(fraction(v)) for k, v in point.items()}
                if not all(evaluator(test)(point) for test in fixed):
                    continue
                there = _ratio(with_numbers(tied.tree, values), way, others) if values else found
                tests = (with_numbers(test, values) for test in moving)
                if there.limit is INFINITY and all(
                    holds_near_limit(test, [way], others) for test in tests
                ):
                    return there._replace(witness=values)
        doubt = found.doubt or "the ratio of the sides is not shown to be bounded"
        if not is_open:
            doubt = prose("it is not shown that the hypotheses can hold {}", way.where)
        return Ratio(way, doubt=doubt, may_be_bounded=found.may_be_bounded, fixed=still)


def _way(question: Question, key: str, to: Any, tests: list[Node], others: Region) -> Approach:
    ways = approaches(question.symbols[key], to)
    ways = [w for w in ways if all(holds_near_limit(t, [w], others) is not False for t in tests)]
    if len(ways) > 1:
        raise InputError(f"{key} can come from two sides: choose {ways[0]} or {ways[1]}")
    if not ways:
        raise InputError(
            f"the hypotheses keep {key} from tending to {to} while the other symbols are fixed"
        )
    return ways[0]


def _ratio(test: Node, way: Approach, others: Region) -> Ratio:
    """Authors differ on whether <~ compares sizes, so a verdict must hold in both readings."""
    small, large = test.args
    for node in subtrees(test):
        if node.op == "sum" and node.names <= others.symbols.keys():
            try:
                whole_limits(node, others)
            except Unsure:  # Its series would speak only of the points where they are.
                return Ratio(way, doubt=prose("the limits of {} are not shown to be whole", node))
    if not holds_near_limit(call("gt", large, number(0)), [way], others):
        words = "{} is not shown to be positive {}; an assumption or abs() may settle it"
        return Ratio(way, doubt=prose(words, large, way.where))
    quotient = call("div", small, large)
    try:
        side = behaviour_of(quotient, way, others)
    except Unsure as unsure:
        if is_bounded(quotient, way, others):
            return Ratio(way, True)
        return Ratio(way, doubt=unsure.explained("the ratio of the sides"))
    if side.limit is MINUS_INFINITY:
        words = "the ratio tends to $-oo$, so it holds only as an upper bound; abs() compares sizes"
        return Ratio(way, doubt=prose(words), may_be_bounded=False)
    if side.limit is None and is_bounded(quotient, way, others):
        return Ratio(way, True)
    return Ratio(way, side.limit not in (None, INFINITY), side.limit, leading=side.tree)


def _without(key: str, others: Region) -> Region:
    return replace(others, symbols={k: s for k, s in others.symbols.items() if k != key})
