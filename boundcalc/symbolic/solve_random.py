"""Turning a target and a confidence into a target for a tail bound on random designs."""

from dataclasses import dataclass, replace
from typing import Any

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.grammar import parse
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.records import Entry, Quantity
from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import TRUTH_OPS, Node, call, name
from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.numeric.evaluation import evaluate_bound
from boundcalc.numeric.parameters import Bindings, Number, out_of_domain, read_value
from boundcalc.symbolic.search.extremes import Extreme, find_extreme
from boundcalc.symbolic.search.problem import Problem, line_of
from boundcalc.symbolic.search.regions import Search
from boundcalc.symbolic.solve_results import number_text

_THRESHOLD_DIGITS = 10


@dataclass(frozen=True)
class TailTarget:
    written: Node
    bindings: Bindings
    notes: tuple[str, ...]


def read_confidence(confidence: Any) -> Number:
    """A probability such as 0.99, or 99%."""
    text = confidence.strip() if isinstance(confidence, str) else ""
    value = read_value(f"({text[:-1]})/100" if text.endswith("%") else confidence)
    if isinstance(value, Node) or not 0 < value < 1:
        raise InputError(
            f"the confidence must lie between 0 and 1, as 0.99 or 99% do, not {excerpt(confidence)}"
        )
    return value


def _tail_of(quantity: Quantity | None, catalogue: Catalogue) -> Quantity | None:
    """The probability that this quantity exceeds a threshold."""
    found = (q for q in catalogue.quantities.values() if quantity and q.tail_of == quantity.name)
    return next(found, None)


def _is_tail(entry: Entry | None, catalogue: Catalogue) -> bool:
    return bool(entry and entry.quantity and catalogue.quantities[entry.quantity].tail_of)


def _tail_entry(quantity: str, bound: Node, catalogue: Catalogue) -> Entry:
    """The tail bound on the same domain, from the same paper if it has one."""
    own, domain = catalogue.entry_of(bound), catalogue.statement(bound).setting["domain"]
    found = [
        entry
        for entry in catalogue.entries.values()
        if (entry.quantity, entry.kind) == (quantity, "upper")
        and catalogue.statement(entry.name).setting["domain"] == domain
    ]
    if not found:
        raise InputError(f"no tail bound goes with {excerpt(to_text(bound))}")
    return min(found, key=lambda e: (not own or e.paper != own.paper, bool(e.sharpens)))


def _greatest(problem: Problem, search: Search, *more: Node) -> Extreme:
    return find_extreme(search, problem.admissible(*more), "greatest")


def _largest(written: Node, key: str, bindings: Bindings, seconds: float) -> Extreme:
    """The greatest value of a parameter at which an expression applies, and a test holds."""
    line = line_of(bindings.catalogue.symbols[key], None, _THRESHOLD_DIGITS)
    numbers = {other: value for other, value in bindings.numbers.items() if other != key}
    if key in bindings.numbers:
        line = replace(line, upper=bindings.numbers[key])
    problem = Problem(written, replace(bindings, numbers={"n": 1, **numbers}), line)
    tests = [problem.statement.tree] if written.op in TRUTH_OPS else []
    found = problem.limited(_greatest, *tests, seconds=seconds)
    if found.status == "undecided":
        raise UndecidedError(f"the largest {key} for {excerpt(to_text(written))} was not found")
    return found


def _through_symbol(
    target: Node, bound: Node, bindings: Bindings, seconds: float
) -> tuple[Quantity, Quantity, Number, str]:
    """A bound in h meets its target at every h up to some value, which a tail bound can secure."""
    catalogue = bindings.catalogue
    unset = bindings.statement(bound).parameters - bindings.given
    for key in sorted(unset) if "n" not in unset else ():
        keys = key, catalogue.symbols[key].fallback or key
        quantity = next((q for q in catalogue.quantities.values() if q.symbol in keys), None)
        if quantity and (probability := _tail_of(quantity, catalogue)):
            found = _largest(target, key, bindings, seconds)
            if (
                found.value is None
                or not found.pieces[0].truth
                or found.pieces[0].high != found.value
            ):
                raise InputError(f"{excerpt(to_text(target))} does not hold for every small {key}")
            note = f"{to_text(target)} holds for {key} <= {number_text(found.value)}"
            return quantity, probability, found.value, note
    raise InputError(f"no tail bound goes with {excerpt(to_text(bound))}")


def tail_target(target: Node, confidence: Any, bindings: Bindings, seconds: float) -> TailTarget:
    """`tail <= 1 - confidence`, for a tail entry by itself or for a target `bound <= number`."""
    catalogue, sure = bindings.catalogue, read_confidence(confidence)
    risk = parse(number_text(1 - sure))
    if _is_tail(catalogue.entry_of(target), catalogue):
        return TailTarget(call("le", target, risk), bindings, ())
    if target.op not in ("le", "lt", "ge", "gt"):
        raise InputError(
            'with a confidence, give a target such as "l2_rate <= 1e-3", or a tail bound'
        )
    bound, level = target.args if target.op[0] == "l" else target.args[::-1]
    entry, threshold = catalogue.entry_of(bound), read_value(level)
    if _is_tail(entry, catalogue):
        raise InputError(
            f"{to_text(bound)} is a probability: give it a target or a confidence, not both"
        )
    if isinstance(threshold, Node):
        raise InputError(
            "with a confidence, the target must be a bound that is at most a rational number"
        )
    quantity = catalogue.quantities.get(entry.quantity) if entry and entry.kind == "upper" else None
    notes, probability = [], _tail_of(quantity, catalogue)
    if bound.op != "name" or not (quantity and probability):
        quantity, probability, threshold, note = _through_symbol(target, bound, bindings, seconds)
        notes += [note] if entry else []
    with located(f"[quantities.{probability.name}]: threshold"):
        key = catalogue.symbol(probability.threshold).name
    if bindings.numbers.get(key, threshold) != threshold or key in bindings.trees:
        raise InputError(f"the target sets {key}, so leave it unset")
    if not catalogue.symbols[key].admits(threshold):
        raise out_of_domain(catalogue.symbols[key], threshold)
    tail = name(_tail_entry(probability.name, bound, catalogue).name)
    bindings = bindings.with_numbers(**{key: threshold})
    notes.append(
        f"with random points, the {quantity.title} is at most {number_text(threshold)} "
        f"with probability at least {number_text(sure)}"
    )
    # A tail probability can only grow as its threshold falls, so a smaller one may stand in.
    invalid = evaluate_bound(tail, bindings).status == "invalid"
    if invalid and (smaller := _largest(tail, key, bindings, seconds).value) is not None:
        bindings = bindings.with_numbers(**{key: smaller})
        notes.append(
            f"{tail.value} does not apply there, so it is used at {key} = {number_text(smaller)}"
        )
    return TailTarget(call("le", tail, risk), bindings, tuple(notes))
