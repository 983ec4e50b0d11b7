"""From a question about the best choice to its `Balance`, by the method that suits it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.language.prose import prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, as_fraction, call, name, number, ordered_sides, subtrees
from boundcalc.numeric.context import Context
from boundcalc.numeric.enclosures import with_numbers
from boundcalc.numeric.normal_form.region import Unsure
from boundcalc.numeric.value_lists import is_range
from boundcalc.runtime.precision import working_precision
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.algebra.question import BITS, Question, Reading, read, with_varying
from boundcalc.symbolic.balancing.by_order import balance_orders
from boundcalc.symbolic.balancing.exactly import NoClosedFormError, UnattainedError, balance_exactly
from boundcalc.symbolic.balancing.jointly import optimize_jointly
from boundcalc.symbolic.balancing.results import Balance, BestChoices, Eventually
from boundcalc.symbolic.solving.solutions import SolutionStatus
from boundcalc.symbolic.solving.unknowns import line_of, needing_values

MAX_UNKNOWNS = 6


def read_varying(written: Node, context: Context, keys: Sequence[str]) -> Reading:
    """With `keys` free. A range that one was given, such as 1..20, becomes assumptions."""
    for key, value in context.parameters.items():
        if is_range(value):
            if key not in keys:
                raise InputError(f"{key} takes one value here, or none")
            line = line_of(context.catalogue.symbol(key), value, 1)
            context = context.without(key).about(assume=line.limits)
    bindings = reduce(lambda so_far, key: with_varying(key, so_far), keys, context.bind())
    reading = read(written, bindings, context.assumptions)
    if brackets := reading.question.brackets:
        raise InputError(f"{min(brackets)} is known only by a bracket; leave it as a symbol here")
    for key in keys:
        if key not in reading.question.tree.names:
            raise InputError(f"{excerpt(to_text(written))} does not depend on {key}")
    borrowed = BorrowedRanges(context.catalogue, [written], reading.premises.parameters)
    return replace(reading, premises=reading.with_notes(*borrowed.notes))


def balance(
    written: Node,
    context: Context,
    unknowns: Sequence[str],
    rate_in: str | None,
    goal: str,
    digits: int,
    seconds: float,
) -> Balance:
    keys = [*unknowns, *filter(None, [rate_in])]
    if len(set(keys)) < len(keys):
        raise InputError("--over and --rate-in must name different parameters, each once")
    if len(unknowns) > MAX_UNKNOWNS:
        raise InputError(f"at most {MAX_UNKNOWNS} parameters can be chosen at once")
    if rate_in and goal != "minimum":
        raise InputError("--rate-in finds the least order; to maximise, give the reciprocal")
    reading = read_varying(written, context, keys)
    if meant := [key for key in unknowns if _is_meant_positive(reading.question, key, rate_in)]:
        signs = [call("gt", name(key), number(0)) for key in meant]
        context = context.about(written, assume=signs)
        reading = read_varying(written, context, keys)
    symbols = reading.question.symbols
    unset, found, reason = symbols.keys() - set(unknowns), BestChoices(), ""
    status = SolutionStatus.FORMULA if unset else SolutionStatus.SOLVED
    job = unknowns, rate_in, 1 if goal == "minimum" else -1, digits, seconds
    try:
        if (answered := reading.if_it_applies(_find, *job, seconds=seconds)) is None:
            failing = reading.premises.failing
            reason = prose("{} fails", failing.condition.sentence) if failing else ""
            status, reason = SolutionStatus.NONE, reason or "no values meet the conditions"
        found = answered or found
    except UnattainedError as error:
        status, reason = SolutionStatus.UNATTAINED, error.args[0]
    except UndecidedError as error:
        if unset and all(symbols[key].scale for key in unset):
            raise needing_values(unset, context.catalogue) from None
        status, reason = SolutionStatus.UNDECIDED, error.args[0]
    if found.cases and not any(case.best for case in found.cases):
        status = SolutionStatus.UNATTAINED
    notes = list(found.notes)
    if rate_in and found.cases:
        words = "${}$ is an integer: round it up, which changes no order"
        notes += [prose(words, key) for key in unknowns if symbols[key].integer]
    # A domain or an assumption that holds goes without saying.
    required = [c.condition.obligation for c in reading.premises.conditions]
    shown = {part for test in required for part in conjuncts(with_numbers(test, reading.numbers))}
    cases = []
    for case in found.cases:
        said = (v for v in case.verdicts if v[0] in shown or v[1] is not Eventually.HOLDS)
        cases.append(replace(case, verdicts=tuple(said)))
    return Balance(
        **vars(reading.with_notes(*notes)),
        status=status,
        unknowns=tuple(unknowns),
        rate_in=rate_in,
        goal=goal,
        cases=tuple(cases),
        provisos=found.provisos,
        limit=found.limit,
        digits=digits,
        reason=reason,
    )


def _is_meant_positive(question: Question, key: str, rate_in: str | None) -> bool:
    """An unknown with no lower end is, if it has an order or the bound needs that to be defined."""
    symbol, x = question.symbols[key], name(key)
    is_limited = any(x in ordered_sides(test)[1:] for test in question.hypotheses)
    if is_limited or symbol.lower is not None or (symbol.upper is not None and symbol.upper <= 0):
        return False
    no_negative = no_zero = bool(rate_in)
    for node in subtrees(question.tree) if len(question.symbols) > 1 else ():
        inside = subtrees(node.args[node.op == "div"]) if node.args else []
        if x in inside and {part.op for part in inside} <= {"name", "number", "mul", "div"}:
            exponent = as_fraction(node.args[1]) if node.op == "pow" else None
            is_whole = exponent is not None and exponent.denominator == 1
            no_negative |= node.op in ("log", "sqrt", "pow") and not is_whole
            no_zero |= node.op in ("log", "div", "pow") and (exponent or 0) <= 0
    return no_negative and no_zero


def _find(
    question: Question,
    unknowns: Sequence[str],
    rate_in: str | None,
    sign: int,
    digits: int,
    seconds: float,
) -> BestChoices:
    deadline = time.monotonic() + 0.8 * seconds
    with working_precision(BITS):
        try:
            if rate_in:
                return balance_orders(question, unknowns, rate_in)
            try:
                return balance_exactly(question, unknowns, sign)
            except (Unsure, NoClosedFormError) as failure:
                if unknowns[1:] and question.symbols.keys() == set(unknowns):
                    return optimize_jointly(question, unknowns, sign, digits, deadline)
                if isinstance(failure, Unsure) and failure.test:
                    raise
                why = failure.explained("it") if isinstance(failure, Unsure) else failure.args[0]
                order = "--rate-in may give its order, and " if sign > 0 else ""
                words = "{}; {}values for the rest give a number"
                raise UndecidedError(prose(words, why, order)) from None
        except Unsure as unsure:
            test = unsure.test
            if test and test.op == "ne" and test.args[1] is number(0):
                test = call("gt", *test.args)  # A sign is what is needed next.
            raise UndecidedError(Unsure(test, unsure.node).explained("the bound")) from None
