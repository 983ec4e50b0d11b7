"""The results of solve and optimize, as passages."""

from collections.abc import Iterable
from dataclasses import replace

from boundcalc.language.grammar import parse
from boundcalc.language.latex import quoted
from boundcalc.language.prose import maths, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, as_fraction, name, number
from boundcalc.numeric.enclosures import enclose
from boundcalc.publish.passages.chains import Chain, chain_of, linked, relation
from boundcalc.publish.passages.evaluations import result_passage
from boundcalc.publish.passages.passage import Item, Passage
from boundcalc.publish.passages.unfolding import Unfolding
from boundcalc.publish.passages.values import as_typed, given, times
from boundcalc.publish.passages.wording import (
    caveats,
    is_probability,
    listed,
    sentence,
    stated_notes,
)
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.solving.solutions import Optimum, Solution, SolutionStatus


def _searched(
    answer: Solution | Optimum, written: Node, expand: Iterable[str]
) -> tuple[Passage, Unfolding]:
    """What the two searches share: their parameters and notes."""
    trees = {key: parse(text) for key, text in answer.parameters.items() if key != answer.unknown}
    bound = {key: tree for key, tree in trees.items() if as_fraction(tree) is None}
    catalogue = answer.catalogue
    unfold = Unfolding(
        catalogue, written, answer.symbolic | {*trees, answer.unknown}, bound, expand
    )
    used = unfold.statement.parameters | bound.keys()
    values = given({key: tree for key, tree in trees.items() if key in used}, unfold)
    remarks = caveats(unfold.statement, answer.notes)
    return Passage(catalogue, unfold.statement, given=values, remarks=remarks), unfold


def _unanswered(
    answer: Solution | Optimum, passage: Passage, opening: str, claim: Chain, unfold: Unfolding
) -> Passage:
    others = (remark for remark in passage.remarks if not is_probability(remark))
    remarks = [sentence("The reason: {}", answer.reason), *others]
    assumed = linked(map(unfold, answer.assumptions))
    said = replace(passage, claims=[claim], remarks=remarks, conditions=assumed)
    return said.unasserted(opening, answer.outcome).defined(unfold)


def _solution_value(solution: Solution, symbol: Symbol, digits: int | None) -> Chain:
    """Such as n >= 4.21e30, if every value beyond is proved to be a solution; else n = it."""
    value = solution.value
    assert value is not None
    shown = quoted(str(solution.text)) if type(value) is int else as_typed(value)
    # An end that an assumption has set is no end of the parameter's domain, which a reader knows.
    lower, upper = (None, None) if solution.assumptions else (symbol.lower, symbol.upper)
    for run in solution.holds:
        upwards = run.first == value != run.last and run.last in (None, upper)
        if upwards or (run.last == value != run.first and run.first in (None, lower)):
            if digits:
                way = "up" if upwards else "down"
                shown = times(enclose(number(value), {}, digits).rounded(way))
            return relation(name(symbol.name), r"\geq" if upwards else r"\leq", shown)
    return relation(name(symbol.name), "=", shown)


def _target(test: Node, unfold: Unfolding) -> Chain:
    """For l2_rate <= 1e-3, the error <= the bound <= 1e-3."""
    chain, entry = chain_of(unfold(test)), unfold.catalogue.entry_of(test.args[0])
    kind = {"le": "upper", "lt": "upper", "ge": "lower", "gt": "lower"}.get(test.op)
    bounds = entry and entry.kind == kind
    if bounds and (left := replace(unfold, written=test.args[0]).left()):
        return Chain(left[0], ((left[1], chain.first), *chain.links))
    return chain


def solution_passage(solution: Solution, digits: int | None, expand: Iterable[str]) -> Passage:
    passage, unfold = _searched(solution, solution.target, expand)
    target, unknown = _target(solution.target, unfold), solution.unknown
    if solution.status is SolutionStatus.SOLVED:
        claim = _solution_value(solution, unfold.catalogue.symbols[unknown], digits)
    elif solution.status is SolutionStatus.FORMULA and solution.tree:
        sign = {">=": r"\geq", "<=": r"\leq"}.get(solution.sign, solution.sign)
        claim = relation(name(unknown), sign, unfold(solution.tree))
    else:
        words = {
            SolutionStatus.UNDECIDED: "It is undecided which ${0}$ meets the conditions and gives",
            SolutionStatus.UNBOUNDED: "There is no {1} ${0}$ among those that give",
        }.get(solution.status, "No ${0}$ meets the conditions and gives")
        opening = prose(words, unknown, solution.extreme)
        return _unanswered(solution, passage, opening, target, unfold)
    conditions = unfold.open_conditions(solution.conditions)
    if solution.status is SolutionStatus.FORMULA:
        fixed = {*solution.parameters, unknown}
        ranges = BorrowedRanges(solution.catalogue, [solution.target], fixed).limits
        tests = dict.fromkeys((*ranges, *solution.assumptions, *solution.provisos))
        conditions += [chain_of(unfold(test)) for test in tests]
    said = replace(passage, claims=[claim], consequences=[target], conditions=conditions)
    steps = [
        Item(chain_of(unfold(step.tree)) if step.tree else None, sentence("— {}", step.text))
        for step in solution.steps
    ]
    return replace(said, heading="It is enough to have, in turn:", items=steps).defined(unfold)


def optimum_passage(optimum: Optimum, digits: int, expand: Iterable[str]) -> Passage:
    if optimum.status is not SolutionStatus.SOLVED or optimum.result is None:
        passage, unfold = _searched(optimum, optimum.written, expand)
        verdict = "It is undecided which" if optimum.status is SolutionStatus.UNDECIDED else "No"
        opening = prose("{} ${}$ attains the {} of", verdict, optimum.unknown, optimum.goal)
        return _unanswered(optimum, passage, opening, Chain(unfold(optimum.written)), unfold)
    passage = result_passage(optimum.result, digits, expand)
    gives = optimum.goal if optimum.is_sharp else "best guarantee"
    assumed = [*map(maths, optimum.assumptions)]
    among = prose(" with {}", listed(assumed)) if assumed else ""
    words = "Among the admissible values{}, ${} = {}$ gives the {}."
    best = prose(words, among, optimum.unknown, optimum.text, gives)
    readings = stated_notes(optimum.result.bindings.remarks)  # such as that it is an integer
    return replace(passage, remarks=[best, *passage.remarks, *readings])
