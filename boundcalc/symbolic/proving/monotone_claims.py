"""Proving that a function is monotone in a symbol, across all the values that are admitted."""

from contextlib import suppress
from dataclasses import replace

from boundcalc.language.prose import prose
from boundcalc.language.tree import Node, call, name, number, substitute
from boundcalc.numeric.normal_form.hypotheses import as_fact, fact_of, given, solved
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of
from boundcalc.numeric.normal_form.trees import has_binder
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.proving.goal import Lemma
from boundcalc.symbolic.proving.search import ProofSearch
from boundcalc.symbolic.proving.series import trend, with_convergent_parts


def by_slope(
    tree: Node, key: str, op: str, region: Region, search: ProofSearch, depth: int
) -> Lemma | None:
    """By the sign of the derivative between the bounds. `op` compares later with earlier."""
    ends = [*region.ends_of(key, -1), *region.ends_of(key, 1)]
    inside = region.along(key, [end._replace(strict=True) for end in ends])
    try:
        smooth = form_of(tree, region.along(key, ends)).tree
        slope = form_of(derivative(smooth, key), inside)
    except Unsure:
        return None
    step = search.shortest(as_fact(op, slope), inside, depth)
    sign = {"gt": "positive", "ge": "not negative", "lt": "negative", "le": "not positive"}[op]
    reason = prose("the derivative in ${}$ is {} between its bounds", key, sign)
    return step and Lemma(reason, (step,))


def by_termwise(tree: Node, key: str, op: str, region: Region) -> Lemma | None:
    """With sums or integrals, if it is defined between the bounds and all its parts agree."""
    path = region.along(key, [*region.ends_of(key, -1), *region.ends_of(key, 1)])
    if has_binder(tree) and (op, trend(tree, key, path)) in (("ge", 1), ("le", -1)):
        with suppress(Unsure):
            form_of(tree, with_convergent_parts(tree, path))
            words = "each sum and integral converges, and each term and factor is monotone in ${}$"
            return Lemma(prose(words, key))
    return None


def without_gaps(question: Question, key: str, search: ProofSearch) -> Question:
    """Steps from v to v + 1 show monotonicity only across a range of v that has no gaps.

    So a proof may use a hypothesis on v only if it is a bound on v.
    """
    if not key or not question.symbols[key].integer:
        return question
    others = [test for test in question.hypotheses if key not in test.names]
    endless = replace(question.symbols[key], upper=None)  # with one value it would be a constant
    region = given(Region({**question.symbols, key: endless}, search), others)
    later = {key: call("add", name(key), number(1))}
    bounds = [test for test in question.hypotheses if _is_bound(test, key, region)]
    shifted = {substitute(test, later) for test in bounds}
    kept = (t for t in question.hypotheses if t in (*others, *bounds) or t in shifted)
    return replace(question, hypotheses=tuple(kept))


def _is_bound(test: Node, key: str, region: Region) -> bool:
    with suppress(Unsure):
        is_inequality = key in test.names and test.op in ("lt", "le", "ge", "gt")
        return is_inequality and solved(fact_of(test, region), key, region) is not None
    return False
