"""The results of simplify, asymptotic, prove, solve and optimize, as passages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.grammar import parse
from boundcalc.catalogue.latex import quoted
from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import Node, as_fraction, name, number
from boundcalc.publish import numbers
from boundcalc.publish.lines import Chain, chain_of, relation
from boundcalc.publish.passages import Item, Passage, Unfolding, caveats
from boundcalc.symbolic.algebra.answer import Answer
from boundcalc.symbolic.asymptotic_result import Asymptotic
from boundcalc.symbolic.proving.results import Proof, Step
from boundcalc.symbolic.simplify_result import Rewritten, Simplified
from boundcalc.symbolic.solve_results import Optimum, Solution


def _sentence(text: str) -> str:
    return text.rstrip(".") + "."


def _unfolding(answer: Answer, expand: Iterable[str]) -> Unfolding:
    bound = {key: tree for key, tree in answer.parameters.items() if as_fraction(tree) is None}
    bound = {key: tree for key, tree in bound.items() if tree is not name(key)}
    return Unfolding(answer.catalogue, answer.written, frozenset(answer.parameters), bound, expand)


def _passage(
    answer: Answer, unfold: Unfolding, claims: Sequence[Chain], provisos: Iterable[Node] = ()
) -> Passage:
    """The claims, under the answer's parameters, its open conditions and the user's assumptions."""
    used = answer.statement.parameters | unfold.bound.keys()
    values = {k: tree for k, tree in answer.parameters.items() if k in used and tree is not name(k)}
    given = numbers.given({k: as_fraction(tree) or tree for k, tree in values.items()}, unfold)
    conditions = unfold.conditions(c.condition for c in answer.conditions if c.holds is None)
    conditions += [chain_of(unfold(test)) for test in (*answer.assumptions, *provisos)]
    return Passage(
        answer.catalogue,
        answer.statement,
        claims,
        given=given,
        conditions=conditions,
        definitions=unfold.definitions([*claims, *given, *conditions]),
        remarks=caveats(answer.statement),
    )


def _refusal(answer: Rewritten, unfold: Unfolding) -> Passage:
    failing = numbers.verdicts((c for c in answer.conditions if c.holds is False), unfold)
    passage = _passage(answer, unfold, [])
    return replace(
        passage,
        opening="The formula does not apply",
        conditions=(),
        definitions=unfold.definitions([*passage.given, *(c for c, _ in failing if c)]),
        heading="Of its conditions:",
        items=failing,
        holds=False,
    )


def simplified_passage(answer: Simplified, expand: Iterable[str]) -> Passage:
    unfold = _unfolding(answer, expand)
    if answer.tree is None:
        return _refusal(answer, unfold)
    keeps_defaults = answer.short and unfold.defaults.keys() >= answer.statement.defaults.keys()
    right = unfold(answer.short if answer.short and keeps_defaults else answer.tree)
    claim = relation(unfold(answer.written), "=", right)
    return _passage(answer, unfold, [claim], answer.provisos)


def asymptotic_passage(answer: Asymptotic, expand: Iterable[str]) -> Passage:
    unfold = _unfolding(answer, expand)
    if answer.tree is None:
        return _refusal(answer, unfold)
    claim = relation(unfold(answer.written), r"\sim", unfold(answer.tree))
    near = {condition for condition, holds in answer.eventually if holds is not None}
    still_open = tuple(c for c in answer.conditions if c.condition not in near)
    passage = _passage(replace(answer, conditions=still_open), unfold, [claim], answer.provisos)
    failing = [f"{condition} fails" for condition, holds in answer.eventually if holds is False]
    caveat = [f"This is the formula only, and no bound in that limit: {', '.join(failing)}."]
    return replace(
        passage,
        qualifier=f"as {answer.variable} -> {to_text(answer.towards)}",
        remarks=[*caveat * bool(failing), *passage.remarks],
        holds=answer.status != "invalid",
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
        items.append(Item(chain, _sentence(f"{'— ' * bool(chain)}{step.text.rstrip('.')}{rests}")))
    return items


def proof_passage(proof: Proof, expand: Iterable[str], steps: bool) -> Passage:
    unfold = _unfolding(proof, expand)
    claim = chain_of(unfold(proof.written))
    passage = _passage(proof, unfold, [claim])
    items = _numbered(proof.steps, unfold) if steps else []
    listed = [item.chain for item in items if item.chain]
    passage = replace(
        passage,
        definitions=unfold.definitions([claim, *passage.given, *passage.conditions, *listed]),
        heading="Proof." if proof else "The steps:",
        items=items,
    )
    if proof.verdict == "proved":
        domains = [_sentence(f"Here {'; '.join(proof.domains)}")] if proof.domains else []
        return replace(passage, remarks=[*domains, *passage.remarks])
    if proof.verdict == "undecided":
        return replace(passage, opening="It is undecided whether", holds=None)
    witness = numbers.given(proof.witness or {}, unfold)
    return replace(
        passage,
        opening="It is false that",
        given=list(dict.fromkeys([*passage.given, *witness])),
        conditions=() if witness else passage.conditions,
        holds=False,
    )


def _searched(
    answer: Solution | Optimum, written: Node, catalogue: Catalogue, expand: Iterable[str]
) -> tuple[Passage, Unfolding]:
    """What a search shares: its parameters, and why it has no answer if it has none."""
    trees = {key: parse(text) for key, text in answer.parameters.items() if key != answer.unknown}
    bound = {key: tree for key, tree in trees.items() if as_fraction(tree) is None}
    catalogue = answer.result.bindings.catalogue if answer.result else catalogue
    unfold = Unfolding(catalogue, written, frozenset({*trees, answer.unknown}), bound, expand)
    used = unfold.statement.parameters | bound.keys()
    values = {key: as_fraction(tree) or tree for key, tree in trees.items() if key in used}
    remarks = numbers.remarks(answer.result) if answer.result else caveats(unfold.statement)
    given = numbers.given(values, unfold)
    return Passage(catalogue, unfold.statement, [], given=given, remarks=remarks), unfold


def _with_claims(passage: Passage, unfold: Unfolding, opening: str, *claims: Chain) -> Passage:
    definitions = unfold.definitions([*claims, *passage.given, *passage.conditions])
    return replace(passage, opening=opening, claims=claims, definitions=definitions)


def _unanswered(answer: Solution | Optimum, passage: Passage) -> Passage:
    holds = None if answer.status == "undecided" else False
    return replace(
        passage, remarks=[_sentence(f"The reason: {answer.reason}"), *passage.remarks], holds=holds
    )


def solution_value(solution: Solution, digits: int | None) -> Chain:
    """Such as n >= 4.21e30. It is rounded only if the rounded value is proved to be a solution too."""
    from boundcalc.numeric.certify import enclose

    assert solution.value is not None
    value, least = solution.value, solution.extreme == "least"
    endless = any(
        (run.first == value and run.last is None)
        if least
        else (run.last == value and run is solution.holds[0] and not run.first)
        for run in solution.holds
    )
    shown = numbers.as_typed(value) if type(value) is not int else quoted(str(solution.text))
    if endless and digits:
        shown = numbers.times(enclose(number(value), {}, digits).rounded("up" if least else "down"))
    return relation(
        name(solution.unknown), (r"\geq" if least else r"\leq") if endless else "=", shown
    )


def _target(test: Node, unfold: Unfolding) -> Chain:
    """For l2_rate <= 1e-3, the error <= the bound <= 1e-3."""
    chain = chain_of(unfold(test))
    entry = unfold.catalogue.entry_of(test.args[0])
    if entry and entry.quantity and entry.kind == {"le": "upper", "ge": "lower"}.get(test.op):
        if left := replace(unfold, written=test.args[0]).left():
            return Chain(left[0], ((left[1], chain.first), *chain.links))
    return chain


def solution_passage(
    solution: Solution, digits: int | None, catalogue: Catalogue, expand: Iterable[str]
) -> Passage:
    passage, unfold = _searched(solution, solution.target, catalogue, expand)
    target, unknown = _target(solution.target, unfold), solution.unknown
    if solution.status in ("none", "undecided"):
        verdict = "No" if solution.status == "none" else "It is undecided which"
        opening = f"{verdict} {unknown} meets the conditions and gives"
        return _unanswered(solution, _with_claims(passage, unfold, opening, target))
    still_open = (c.condition for c in solution.conditions if c.holds is None)
    conditions = unfold.conditions(still_open)
    if solution.status == "solved":
        conditions.insert(0, solution_value(solution, digits))
    elif solution.tree:
        conditions.insert(0, relation(name(unknown), "=", unfold(solution.tree)))
    return _with_claims(replace(passage, conditions=conditions), unfold, "", target)


def optimum_passage(
    optimum: Optimum, digits: int | None, catalogue: Catalogue, expand: Iterable[str]
) -> Passage:
    passage, unfold = _searched(optimum, optimum.written, catalogue, expand)
    if optimum.status != "solved" or optimum.result is None:
        verdict = "It is undecided which" if optimum.status == "undecided" else "No"
        opening = f"{verdict} {optimum.unknown} attains the {optimum.goal} of"
        claim = Chain(unfold(optimum.written))
        return _unanswered(optimum, _with_claims(passage, unfold, opening, claim))
    passage = numbers.result_passage(optimum.result, digits, expand)
    best = (
        f"Among the admissible values, {optimum.unknown} = {optimum.text} gives the {optimum.goal}."
    )
    return replace(passage, remarks=[best, *passage.remarks])
