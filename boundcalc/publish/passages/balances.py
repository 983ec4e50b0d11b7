"""A balanced bound, or a comparison of rates, as a short derivation."""

from collections.abc import Iterable
from dataclasses import replace

from boundcalc.answers.statuses import Outcome
from boundcalc.language.grammar import parse, parse_test
from boundcalc.language.prose import Prose, join, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, name
from boundcalc.publish.passages.algebra import premises
from boundcalc.publish.passages.chains import Chain, chain_of, linked, relation
from boundcalc.publish.passages.passage import Item, Passage
from boundcalc.publish.passages.unfolding import Unfolding
from boundcalc.publish.passages.wording import sentence
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.balancing.rates import RateComparison
from boundcalc.symbolic.balancing.results import Balance, Eventually, Move, RateAnswer

_SIGNS = {"≍": r"\asymp"}


def rate_passage(answer: RateAnswer, expand: Iterable[str]) -> Passage:
    unknowns = answer.unknowns if isinstance(answer, Balance) else ()
    moving = (*unknowns, answer.rate_in) if answer.rate_in else ()
    passage, unfold = premises(answer, expand, *unknowns, *moving)
    judged = answer.judged(*moving)
    conditions = unfold.open_conditions(c for c in answer.conditions if c.condition not in judged)
    subjects = answer.bounds if isinstance(answer, RateComparison) else [answer.written]
    ranges = BorrowedRanges(
        answer.catalogue, subjects, {*answer.parameters, *unknowns, *moving}
    ).limits
    conditions += linked(map(unfold, (*ranges, *answer.assumptions, *answer.provisos)))
    passage = replace(passage, conditions=[*dict.fromkeys(conditions)], outcome=answer.outcome)
    if isinstance(answer, Balance) and answer.tree:
        return _balance(answer, answer.tree, passage, unfold).defined(unfold)
    if isinstance(answer, RateComparison) and answer.standings:
        return _comparison(answer, passage, unfold).defined(unfold)
    said = replace(
        passage,
        claims=[Chain(unfold(tree)) for tree in subjects],
        remarks=[sentence("The verdict: {}", answer.sentence), *passage.remarks],
    )
    return said.unasserted("No single result is stated for", answer.outcome).defined(unfold)


def _item(move: Move) -> Item:
    links = tuple((_SIGNS.get(move.sign, move.sign), tree) for tree in move.trees[1:])
    chain = (
        (Chain(move.trees[0], links) if links else chain_of(move.trees[0])) if move.trees else None
    )
    return Item(chain, sentence("{}", move.words))


def _verdicts(
    verdicts: Iterable[tuple[Node, Eventually]], answer: RateAnswer, unfold: Unfolding
) -> list[Item]:
    items = []
    for test, verdict in verdicts:
        shown = unfold.condition(own) if (own := answer.condition_of(test)) else test
        items.append(Item(chain_of(shown), sentence("{}", verdict)))
    return items


def _range(symbol: Symbol) -> Prose:
    limits = join(" with ", map(parse_test, symbol.limits)) or name(symbol.name)
    return prose("{}{}", "integers " * symbol.integer, limits)


def _balance(answer: Balance, best: Node, passage: Passage, unfold: Unfolding) -> Passage:
    sign, left = r"\asymp" if answer.rate_in else "=", unfold.left()
    choices = [relation(name(key), sign, tree) for key, tree in answer.choice_trees.items()]
    reached = relation(unfold.right(), sign, best)
    if answer.limit:
        choices = [relation(name(key), "=", parse(text)) for key, text in answer.values.items()]
        way = r"\leq" if answer.goal == "minimum" else r"\geq"
        reached = relation(unfold.right(), way, parse(answer.bound or ""))
    is_bound = answer.outcome is Outcome.ANSWERED
    if left and is_bound:
        reached = Chain(left[0], ((left[1], reached.first), *reached.links))
    items: list[Item] = []
    for case in answer.cases:
        own = [*map(_item, case.moves), *_verdicts(case.verdicts, answer, unfold)]
        items += [Item(None, sentence("Suppose that {}", case.when)), *own] if case.when else own
    over = join(" and ", map(name, answer.unknowns))
    ranges = (_range(answer.catalogue.symbols[key]) for key in answer.unknowns)
    remark = prose("This is the {} over {}.", answer.goal, join(" and ", ranges))
    if answer.limit:
        words = "No admissible choice takes it {} ${}$."
        remark = prose(words, "below" if answer.goal == "minimum" else "above", answer.limit)
    elif answer.rate_in:
        words = "As ${}$ grows with the rest fixed, no choice of {} gives a smaller order."
        remark = prose(words, answer.rate_in, over)
    doubt: list[str] = ["This is the formula only: its conditions are not shown to hold."] * (
        not is_bound
    )
    if is_bound and any(case.verdicts for case in answer.cases):
        doubt = [prose("The conditions hold once ${}$ is large enough.", answer.rate_in)]
    return replace(
        passage,
        opening="The choice",
        claims=choices,
        consequences=[reached],
        heading="Indeed:",
        items=items,
        remarks=[remark, *doubt, *passage.remarks],
    )


def _comparison(answer: RateComparison, passage: Passage, unfold: Unfolding) -> Passage:
    pairs = zip(map(unfold, answer.bounds), answer.orders, strict=True)
    claims = [Chain(a) if a is b else relation(a, r"\asymp", b) for a, b in pairs]
    items = [Item(None, sentence("{}", text)) for text in answer.sentences]
    return replace(
        passage,
        opening=prose("As ${}$ grows, compare", answer.rate_in),
        claims=claims,
        heading="By their exponents:",
        items=[*items, *_verdicts(answer.verdicts, answer, unfold)],
    )
