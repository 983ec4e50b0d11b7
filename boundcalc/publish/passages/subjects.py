"""What there is to say of any formula or answer, before it is given a form."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Table
from boundcalc.catalogue.catalogue import Formula
from boundcalc.errors import InputError, excerpt
from boundcalc.language.tree import TRUTH_OPS, Node
from boundcalc.numeric.context import Context
from boundcalc.publish.passages.passage import DIGITS, Passage, formula_passage
from boundcalc.publish.passages.unfolding import Unfolding


@runtime_checkable
class StatesResults(Protocol):
    """An answer that a paper would display as some values, and sentences about them."""

    @property
    def stated_results(self) -> Sequence[Any]: ...

    @property
    def stated_remarks(self) -> Sequence[str]: ...


def content(
    subject: Any,
    context: Context | None = None,
    *,
    digits: int | None = None,
    expand: Iterable[str] = (),
    steps: bool = False,
) -> Passage | Table:
    """A formula is read in the context. An answer that has no passage is given as its table."""
    context = context or Context()
    expand = expand.replace(",", " ").split() if isinstance(expand, str) else tuple(expand)
    has_values = bool(context.parameters or context.unit or context.kernel)
    is_formula = isinstance(subject, str | Node | Formula) or hasattr(subject, "free_symbols")
    if is_formula:
        context, written = context.reading(subject, test=None)
        context = context.about(written)
        if not (has_values or steps) and digits is None:
            return formula_passage(Unfolding(context.catalogue, written, expand=expand))
    # Only now, since a formula with no value needs no arithmetic.
    from boundcalc.numeric.enclosures import bits_for
    from boundcalc.numeric.results import Result
    from boundcalc.publish.passages import evaluations
    from boundcalc.publish.passages.steps import derivation

    if digits is not None:
        bits_for(digits)
    if is_formula:
        if written.op in TRUTH_OPS:
            return evaluations.threshold_passage(written, context.bind(), digits or DIGITS)
        subject = Result.of(written, context.bind(), digits or DIGITS)
    elif has_values:
        raise InputError("a result has its parameters already; give them where it is computed")
    if isinstance(subject, Result):
        return (derivation if steps else evaluations.result_passage)(
            subject, digits or DIGITS, expand
        )
    if isinstance(subject, StatesResults):
        return evaluations.joint_passage(
            subject.stated_results, subject.stated_remarks, digits or DIGITS, expand
        )
    return _derived(subject, digits, expand, steps)


def _derived(
    answer: Any, digits: int | None, expand: Sequence[str], steps: bool
) -> Passage | Table:
    """Apart, since a value has no need of numpy, the prover or the solver."""
    from boundcalc.numeric.results import Result, Results
    from boundcalc.numeric.sweeps.sweep import Sweep, Sweeps
    from boundcalc.publish.passages import algebra, balances, searches

    match answer:
        case Sweep():
            return Sweeps([answer], digits or DIGITS).as_table()
        case [_, *_] if all(isinstance(item, Sweep) for item in answer):
            return Sweeps(answer, digits or DIGITS).as_table()
        case [_, *_] if all(isinstance(item, Result) for item in answer):
            return Results(answer).as_table()
        case balances.RateAnswer():
            return balances.rate_passage(answer, expand)
        case algebra.SymbolicAnswer():
            return algebra.algebra_passage(answer, expand, steps)
        case searches.Solution():
            return searches.solution_passage(answer, digits, expand)
        case searches.Optimum():
            return searches.optimum_passage(answer, digits or DIGITS, expand)
        case Answer():
            return answer.as_table()
        case Table():
            return answer
    raise InputError(f"there is no LaTeX for {excerpt(answer)}")
