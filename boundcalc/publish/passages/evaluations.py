"""A formula at given parameters, as a passage: its value, or why it does not apply."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from boundcalc.answers.statuses import Status
from boundcalc.language.prose import join, prose
from boundcalc.language.tree import TRUTH_OPS, Node, name
from boundcalc.numeric.brackets import decide_within
from boundcalc.numeric.conditions import CheckedCondition
from boundcalc.numeric.enclosures import with_numbers
from boundcalc.numeric.parameters import Bindings
from boundcalc.numeric.results import Result
from boundcalc.publish.passages.chains import Chain, chain_of, relation
from boundcalc.publish.passages.passage import Item, Passage
from boundcalc.publish.passages.unfolding import Unfolding, nontrivial_conditions
from boundcalc.publish.passages.values import given, safe_value, sufficient, worked_out
from boundcalc.publish.passages.wording import caveats, is_probability, sentence, trimmed


def verdicts(conditions: Iterable[CheckedCondition], unfold: Unfolding) -> list[Item]:
    """Each condition, and how it was settled."""
    items = []
    for checked in conditions:
        condition = checked.condition
        if condition.is_tautology:
            continue
        label = prose("{}" if condition.domain else "condition {}", trimmed(condition.label, ":"))
        verb = "is open" if checked.holds is None else checked.status
        settled = join(": ", filter(None, [verb, checked.detail]))
        words = prose("— {} {}.", label, settled) if condition.label else prose("{}.", settled)
        items.append(Item(chain_of(unfold.condition(condition)), words))
    return items


def refusal(
    passage: Passage, conditions: Iterable[CheckedCondition], unfold: Unfolding, subject: str
) -> Passage:
    """The passage's parameters and remarks, with the conditions that fail."""
    failing = verdicts((c for c in conditions if c.holds is False), unfold)
    listing = replace(passage, conditions=(), heading="Of its conditions:", items=failing)
    return listing.unasserted(f"The {subject} does not apply").defined(unfold)


def _given(bindings: Bindings, unfold: Unfolding) -> list[Chain]:
    used = unfold.statement.parameters
    numbers = {key: value for key, value in bindings.values(used).items() if key in used}
    return given({**numbers, **bindings.trees}, unfold)


def _refused(result: Result, unfold: Unfolding) -> Passage:
    values, remarks = _given(result.bindings, unfold), caveats(replace(result.statement, events=()))
    passage = Passage(unfold.catalogue, result.statement, given=values, remarks=remarks)
    is_bound = result.entry and result.entry.kind != "constant"
    return refusal(passage, result.conditions, unfold, "bound" if is_bound else "formula")


def result_passage(result: Result, digits: int, expand: Iterable[str] = ()) -> Passage:
    """Such as P <= 4.48e6 for nu = 2, with the conditions that are still open."""
    bindings, statement = result.bindings, result.statement
    unfold = Unfolding.under(result.written, bindings, expand)
    if result.status is Status.INVALID:
        return _refused(result, unfold)
    left = unfold.left()
    if (value := safe_value(result, digits)) is None:
        value = "=", worked_out(with_numbers(statement.tree, result.numbers), bindings.catalogue)
    elif result.status is Status.ASYMPTOTIC:
        left = None  # The formula has a value here, but what it bounds need not be below it.
    first, sign = left or (unfold.right(), "=")
    claim = relation(first, value[0] if sign == "=" else sign, value[1])
    still_open = (c.condition for c in result.conditions if c.holds is None)
    tests = (c.obligation for c in nontrivial_conditions(still_open, bindings.catalogue))
    notes = bindings.derived_notes(statement)
    notes += ["This bound is vacuous: no better than the trivial one"] if result.vacuous else []
    chance = [result.probability.note] if result.probability else []
    values, defaults = _given(bindings, unfold), [Chain(name(key)) for key in unfold.defaults]
    return Passage(
        unfold.catalogue,
        statement,
        [claim],
        result.entry,
        given=values,
        conditions=[sufficient(test, bindings, digits) for test in dict.fromkeys(tests)],
        definitions=unfold.definitions([claim, *values, *defaults], [first.value] if left else []),
        remarks=[*caveats(statement, chance), *(sentence("{}", note) for note in notes)],
    )


def joint_passage(
    results: Sequence[Result], remarks: Sequence[str], digits: int, expand: Iterable[str]
) -> Passage:
    """Those of several results that apply, in one display."""
    parts = [result_passage(r, digits, expand) for r in results if r.status is not Status.INVALID]
    return replace(
        parts[-1],
        entry=None,
        claims=[claim for part in parts for claim in part.claims],
        given=list(dict.fromkeys(chain for part in parts for chain in part.given)),
        remarks=[*remarks, *dict.fromkeys(remark for part in parts for remark in part.remarks)],
    )


def _sides(test: Node) -> list[Node]:
    return [side for arg in test.args for side in _sides(arg)] if test.op in TRUTH_OPS else [test]


def threshold_passage(test: Node, bindings: Bindings, digits: int) -> Passage:
    """A comparison at given parameters, such as h <= 4.82e-3 for h <= h_max."""
    unfold = Unfolding.under(test, bindings)
    results = [Result.of(side, bindings, digits) for side in _sides(test)]
    for result in results:
        if result.status is Status.INVALID:
            return _refused(result, unfold)
    statement = unfold.statement
    still_open = (c.condition.obligation for r in results for c in r.conditions if c.holds is None)
    passage = Passage(
        unfold.catalogue,
        statement,
        [sufficient(statement.tree, bindings, digits)],
        given=_given(bindings, unfold),
        conditions=[sufficient(other, bindings, digits) for other in dict.fromkeys(still_open)],
        remarks=caveats(statement, filter(is_probability, bindings.notes(statement))),
    )
    numbers = bindings.values(statement.parameters)
    brackets = bindings.brackets(statement.parameters)
    if statement.tree.names <= numbers.keys() | brackets.keys():
        passage = replace(passage, claims=[chain_of(unfold(test))])
        if not decide_within(statement.tree, numbers, brackets):
            passage = passage.unasserted("It is false that")
    return passage.defined(unfold)
