"""A claim that fails only where it has no value: which assumptions are missing."""

from contextlib import suppress
from itertools import islice

from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.tree import COMPARISONS, Node, call, name, subtrees
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.enclosures import decide
from boundcalc.numeric.normal_form.hypotheses import fact_of, given, solved
from boundcalc.numeric.normal_form.presentation import shortest
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, known_truth
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.points import evaluator, points, size_limit
from boundcalc.symbolic.algebra.question import BITS, Question
from boundcalc.symbolic.proving.search import ProofSearch

_MOST_ASSUMPTIONS = 8


def missing_assumptions(question: Question) -> tuple[Node, ...]:
    """Tests that give the claim a value. Without them it has none at some admitted point."""
    found: list[Node] = []
    with working_precision(BITS):
        whole = question.region(ProofSearch())
        sides = [s for t in subtrees(question.tree) if t.op in COMPARISONS for s in t.args]
        while len(found) < _MOST_ASSUMPTIONS:
            region = given(whole, found)
            try:
                for side in sides:
                    if side.names <= question.symbols.keys():
                        form_of(side, region)
                break
            except Unsure as unsure:
                test = unsure.test
                if not (test and test.names and test.names <= question.symbols.keys()):
                    break
                if (test := _plainest(test, region)) in found:
                    break
                found.append(test)
        for test in list(found):
            if known_truth(test, given(whole, (other for other in found if other is not test))):
                found.remove(test)
        return tuple(found) if found and _has_gap(question, whole) else ()


def _plainest(test: Node, region: Region) -> Node:
    """x > -1 for 1 + x > 0."""
    if test.op in ("lt", "le", "ge", "gt") and len(test.names) == 1:
        (key,) = test.names
        with suppress(Unsure):
            if end := solved(fact_of(test, region), key, region):
                op = (("le", "lt") if end.side > 0 else ("ge", "gt"))[end.strict]
                return call(op, name(key), shortest(end.form, region))
    return test


def _has_gap(question: Question, region: Region) -> bool:
    unclear = (
        point
        for point in points(region, 60, size_limit(question.tree) or 100)
        if all(evaluator(test)(point) for test in question.hypotheses)
        and evaluator(question.tree)(point) is None
    )
    for point in islice(unclear, 10):
        try:
            decide(question.tree, {key: fraction(value) for key, value in point.items()})
        except InputError:
            return True
        except UndecidedError:
            continue
    return False
