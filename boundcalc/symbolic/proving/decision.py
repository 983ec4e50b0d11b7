"""Deciding a claim: a short hunt for a witness, a short search for a proof, then longer ones."""

from contextlib import suppress
from functools import cache, partial

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import BoundcalcError, InputError, UndecidedError
from boundcalc.language.prose import prose
from boundcalc.language.tree import (
    COMPARISONS,
    TRUTH_OPS,
    call,
    negated,
    number,
    substitute,
    subtrees,
)
from boundcalc.numeric.balls import is_finite
from boundcalc.numeric.brackets import decide_within, enclose_within, too_wide
from boundcalc.numeric.enclosures import Numbers, decide, refine
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.trees import plain
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.question import BITS, NoPointError, Question
from boundcalc.symbolic.proving.goal import Lemma, Stuck
from boundcalc.symbolic.proving.monotone_claims import without_gaps
from boundcalc.symbolic.proving.possibility import is_possible
from boundcalc.symbolic.proving.prover import Prover
from boundcalc.symbolic.proving.results import ProofVerdict, Ruling, Step
from boundcalc.symbolic.proving.search import MAX_DEPTH, ProofSearch
from boundcalc.symbolic.proving.witnesses import WitnessSearch

# (trial points, depth of proof, z3's seconds if the claim is algebraic, and if not) in each round.
_ROUNDS = (
    (30, 0, 0.3, 0),
    (0, 1, 0.3, 0),
    (0, 2, 3, 0.2),
    (0, 3, 0, 0),
    (1000, 4, 0, 0),
    (0, 5, 0, 0),
    (0, MAX_DEPTH, 60, 0),
)
_FEW_SYMBOLS = 3  # with more, z3 goes first
_ALGEBRAIC = {"name", "add", "neg", "mul", "div", "sqrt", "abs", "min", "max", "floor", "ceil"}
_MAY_BE_EMPTY = "no point was shown to meet the hypotheses, so the claim may be about nothing"
_IF_ANY = "the claim follows from the hypotheses, if they can hold at all"


def decide_claim(whole: Question, moving: str = "", function: Question | None = None) -> Ruling:
    """With no limit on time. `function` is what the claim calls monotone in `moving`."""
    if not whole.symbols:
        return _evaluated(whole)
    if whole.symbols.keys() == whole.brackets.keys() and not whole.hypotheses:
        with suppress(UndecidedError):  # Algebra may still see that the brackets do not matter.
            return _evaluated(whole)
    with working_precision(BITS):
        search = ProofSearch()
        region = whole.region(search)
        hunt, prover = WitnessSearch(whole, region), Prover(whole, region, search, moving, function)
        doubt = "no method here proves it, and it fails at no point that was tried"
        has_point = cache(partial(_has_point, whole, region, search, moving, function))
        for count, depth, *seconds in _ROUNDS:
            if witness := hunt.seek(count):
                return _refutation(whole, witness)
            notes = () if has_point() else (_MAY_BE_EMPTY,)
            if hunt.undefined:
                doubt = prose("{}; an assumption can leave that point out", hunt.undefined)
                continue
            found: Lemma | Numbers | None = None
            if not (depth or (len(whole.symbols) > _FEW_SYMBOLS and _is_algebraic(whole))):
                continue
            try:
                found = prover.proof(depth)
            except Unsure as unsure:
                doubt = unsure.explained("the claim")
            except (Stuck, InputError):
                pass
            if not found and (allowed := seconds[not _is_algebraic(whole)]):
                with suppress(InputError):
                    found = prover.by_z3(allowed, is_relaxed=allowed < 1)
            if not isinstance(found, Lemma):
                if found and (witness := hunt.confirm(found)):
                    return _refutation(whole, witness)
            else:
                steps = tuple(found.outline())
                if has_point():
                    return Ruling(ProofVerdict.PROVED, steps)
                return Ruling(ProofVerdict.UNDECIDED, (Step(_IF_ANY), *steps), notes=notes)
        return Ruling(ProofVerdict.UNDECIDED, (Step(doubt),), notes=notes)


def _is_algebraic(question: Question) -> bool:
    return all(
        node.op in _ALGEBRAIC | TRUTH_OPS or (node.op == "pow" and not node.args[1].names)
        for node in subtrees(question.tree, *question.hypotheses)
        if node.names
    )


def _has_point(
    whole: Question, region: Region, search: ProofSearch, moving: str, function: Question | None
) -> bool:
    """For monotonicity in an integer, the admitted values need not be neighbours."""
    try:
        return is_possible(whole, region)
    except NoPointError:
        if function is None:
            raise
    if not is_possible(function, function.region(search)):
        return False
    gapless = without_gaps(whole, moving, search)
    try:
        return is_possible(gapless, gapless.region(search))
    except NoPointError:
        raise NoPointError(f"the hypotheses leave no two values of {moving} to compare") from None


def _evaluated(question: Question) -> Ruling:
    """A claim with no symbol left."""
    for test in subtrees(question.tree):
        # The evaluator takes a <= a as true, whether or not a has a value.
        if test.op in COMPARISONS and test.args[0] is test.args[1] and not test.names:
            refine(test.args[0], {}, 32, is_finite)
    if decide_within(question.tree, {}, question.brackets):
        return Ruling(ProofVerdict.PROVED, (Step("by certified evaluation", question.tree),))
    return Ruling(ProofVerdict.REFUTED, _failure(question, {}), {})


def _refutation(question: Question, witness: Numbers) -> Ruling:
    """A point refutes a claim only if it does so wherever in their brackets the constants lie."""
    brackets = question.brackets
    point = {key: value for key, value in witness.items() if key not in brackets}
    for test in (*question.hypotheses, negated(question.tree)) if brackets else ():
        if not decide_within(test, point, brackets):
            raise too_wide(test, brackets)
    return Ruling(ProofVerdict.REFUTED, _failure(question, point), point)


def _failure(question: Question, witness: Numbers) -> tuple[Step, ...]:
    """The part of the claim that fails, with its sides to as many digits as tell them apart."""
    brackets = question.brackets
    test = next(t for t in conjuncts(question.tree) if not decide_within(t, witness, brackets))
    opposite = substitute(
        plain(negated(test)), {key: number(value) for key, value in witness.items()}
    )
    shown = opposite if opposite.size < 40 else None
    for digits in (6, 15, 50) if test.op in COMPARISONS else ():
        try:
            left, right = (
                str(enclose_within(side, witness, brackets, digits)) for side in test.args
            )
        except BoundcalcError:
            break
        may_tie = digits == 6 and left == right and not brackets
        if left != right or (may_tie and decide(call("eq", *test.args), witness)):
            sides = prose("the left side is ${}$ and the right side is ${}$", left, right)
            return (Step(sides, shown),)
    return (Step("by certified evaluation", shown),)
