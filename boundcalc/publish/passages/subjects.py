"""What there is to say of any formula or answer, before it is given a form."""

from collections.abc import Iterable
from typing import Any

from boundcalc.answers.document import Table
from boundcalc.catalogue.catalogue import Formula
from boundcalc.errors import InputError
from boundcalc.language.tree import TRUTH_OPS, Node
from boundcalc.numeric.context import Context
from boundcalc.publish.passages.passage import DIGITS, Passage, formula_passage
from boundcalc.publish.passages.unfolding import Unfolding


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
    from boundcalc.publish.passages.answers import answer_content
    from boundcalc.publish.passages.evaluations import threshold_passage

    if digits is not None:
        bits_for(digits)
    if is_formula:
        if written.op in TRUTH_OPS:
            return threshold_passage(written, context.bind(), digits or DIGITS)
        subject = Result.of(written, context.bind(), digits or DIGITS)
    elif has_values:
        raise InputError("a result has its parameters already; give them where it is computed")
    return answer_content(subject, digits, expand, steps)
