"""The results of simplify, asymptotic and prove, as passages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from boundcalc.language.prose import join, prose
from boundcalc.language.tree import Node, as_fraction, call, name
from boundcalc.publish.passages.chains import Chain, chain_of, linked, relation
from boundcalc.publish.passages.evaluations import refusal
from boundcalc.publish.passages.passage import Item, Passage
from boundcalc.publish.passages.unfolding import Unfolding
from boundcalc.publish.passages.values import given
from boundcalc.publish.passages.wording import caveats, sentence
from boundcalc.symbolic.algebra.answer import SymbolicAnswer
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.algebra.simplified import Simplified
from boundcalc.symbolic.asymptotics.results import Asymptotic
from boundcalc.symbolic.proving.results import Proof, ProofVerdict, Step


def premises(
    answer: SymbolicAnswer, expand: Iterable[str], *moving: str
) -> tuple[Passage, Unfolding]:
    """What any symbolic result starts from: its parameters, and the notes that go with it."""
    trees = {key: tree for key, tree in answer.parameters.items() if tree is not name(key)}
    bound = {key: tree for key, tree in trees.items() if as_fraction(tree) is None}
    free = answer.statement.parameters - answer.statement.defaults.keys()
    unfold = Unfolding(
        answer.catalogue, answer.written, free.union(answer.parameters, moving), bound, expand
    )
    used = answer.statement.parameters | bound.keys()
    values = given({key: tree for key, tree in trees.items() if key in used}, unfold)
    remarks = caveats(answer.statement, answer.notes)
    return Passage(answer.catalogue, answer.statement, given=values, remarks=remarks), unfold


def algebra_passage(answer: SymbolicAnswer, expand: Iterable[str], steps: bool) -> Passage:
    passage, unfold = premises(answer, expand)
    match answer:
        case Proof():
            return _proof(answer, passage, unfold, steps)
        case Simplified(tree=Node() as tree, short=short):
            keeps_defaults = unfold.defaults.keys() >= answer.statement.defaults.keys()
            right = short if short and keeps_defaults else tree
            claim = relation(unfold(answer.written), "=", unfold(right))
            return _claiming(claim, answer, _provisos(answer), passage, unfold)
        case Asymptotic() if answer.tree or answer.bound:
            return _asymptotic(answer, passage, unfold)
    passage = refusal(passage, answer.conditions, unfold, "formula")
    impossible = ["No values of the unset symbols meet its conditions."] * (not passage.items)
    return replace(passage, remarks=[*impossible, *passage.remarks])


def _provisos(answer: Simplified | Asymptotic, *moving: str) -> list[Node]:
    """With the ranges that a paper gives to the letters written, which the result may need."""
    ranges = BorrowedRanges(answer.catalogue, [answer.written], {*answer.parameters, *moving})
    return [*ranges.limits, *answer.provisos]


def _claiming(
    claim: Chain,
    answer: SymbolicAnswer,
    provisos: Iterable[Node],
    passage: Passage,
    unfold: Unfolding,
) -> Passage:
    """The claim, under the answer's open conditions and the user's assumptions."""
    conditions = unfold.open_conditions(answer.conditions)
    conditions += [chain_of(unfold(test)) for test in (*answer.assumptions, *provisos)]
    return replace(passage, claims=[claim], conditions=[*dict.fromkeys(conditions)]).defined(unfold)


def _asymptotic(answer: Asymptotic, passage: Passage, unfold: Unfolding) -> Passage:
    left, right = unfold(answer.written), unfold(answer.tree or answer.bound or answer.written)
    claim = relation(left, r"\sim", right)
    if answer.tree is None:
        claim = relation(call("abs", left), r"\lesssim", call("abs", right))
    near = {condition for condition, holds in answer.eventually if holds is not None}
    answer = replace(
        answer, conditions=tuple(c for c in answer.conditions if c.condition not in near)
    )
    remarks: list[str] = []
    if failing := [
        prose("{} fails", c.sentence) for c, holds in answer.eventually if holds is False
    ]:
        words = "This is the formula only, and no bound in that limit: {}"
        remarks.append(sentence(words, join(", ", failing)))
    if answer.has_limit is False:
        remarks.append("There is no limit, since those from above and from below differ.")
    return replace(
        _claiming(claim, answer, _provisos(answer, answer.variable), passage, unfold),
        qualifier=answer.where,
        remarks=[*remarks, *passage.remarks],
        outcome=answer.outcome,
    )


def _numbered(steps: Sequence[Step], unfold: Unfolding) -> list[Item]:
    """An outline as a flat list, in which each step names the later ones that it rests on."""
    items = []
    for position, step in enumerate(steps, 1):
        under = []
        for later, other in enumerate(steps[position:], position + 1):
            if other.depth <= step.depth:
                break
            under += [str(later)] * (other.depth == step.depth + 1)
        rests = f" (step{'s' * (len(under) > 1)} {', '.join(under)})" if under else ""
        chain = chain_of(unfold(step.tree)) if step.tree else None
        items.append(Item(chain, sentence("{}{}{}", "— " * bool(chain), step.text, rests)))
    return items


def _proof(proof: Proof, passage: Passage, unfold: Unfolding, steps: bool) -> Passage:
    items = _numbered(proof.steps, unfold) if steps else []
    first, *others = linked([proof.written], through_numbers=True)
    claim = chain_of(proof.written) if others else first
    claim = Chain(unfold(claim.first), tuple((sign, unfold(node)) for sign, node in claim.links))
    passage = replace(passage, heading="Proof." if proof else "The steps:", items=items)
    passage = _claiming(claim, proof, (), passage, unfold)
    remarks = [
        sentence("Precisely, {}; the constant is {}", bound.sentence, bound.remark)
        for bound in proof.bounds
    ]
    if not proof:
        numbered = enumerate(proof.links, 1)
        remarks += [sentence("Link {} is {}", k, link.verdict) for k, link in numbered]
    if proof.needs:
        remarks.append(sentence("It is proved where {}", join(" and ", proof.needs)))
    passage = replace(passage, qualifier=proof.where, remarks=[*remarks, *passage.remarks])
    if proof:
        return replace(passage, states_domains=True)
    if proof.verdict is ProofVerdict.UNDECIDED:
        return passage.unasserted("It is undecided whether", proof.outcome)
    if witness := given(proof.witness or {}, unfold):
        passage = replace(
            passage, given=list(dict.fromkeys([*passage.given, *witness])), conditions=()
        )
    return passage.unasserted("It is false that")
