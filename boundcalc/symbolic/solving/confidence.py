"""Turning a target and a confidence into a target for a tail bound on random designs."""

import math
from dataclasses import dataclass, replace
from typing import Any

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.records import Entry
from boundcalc.catalogue.roles import Role
from boundcalc.errors import InputError, NotApplicableError, UndecidedError, excerpt
from boundcalc.language.grammar import parse
from boundcalc.language.prose import prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import TRUTH_OPS, Node, call, name, ordered_sides, subtrees
from boundcalc.numeric.digits import number_text
from boundcalc.numeric.parameters import Bindings, Number, out_of_domain, read_value
from boundcalc.numeric.results import Result
from boundcalc.symbolic.search.extremes import Extreme, find_extreme
from boundcalc.symbolic.search.regions import RegionSearch
from boundcalc.symbolic.solving.corners import Corners
from boundcalc.symbolic.solving.problem import Problem
from boundcalc.symbolic.solving.unknowns import line_of

_THRESHOLD_DIGITS = 10


@dataclass(frozen=True)
class TailTarget:
    written: Node
    bindings: Bindings
    name: str
    notes: tuple[str, ...] = ()
    rests_on: tuple[Entry, ...] = ()  # a bound in h keeps its own hypotheses, beside the tail's


def read_confidence(confidence: Any) -> Number:
    """A probability such as 0.99, or 99%."""
    text = confidence.strip() if isinstance(confidence, str) else ""
    value = read_value(f"({text[:-1]})/100" if text.endswith("%") else confidence)
    if isinstance(value, Node) or not 0 < value < 1:
        raise InputError(
            f"the confidence must lie between 0 and 1, as 0.99 or 99% do, not {excerpt(confidence)}"
        )
    return value


def _exceeding(entry: Entry | None, catalogue: Catalogue) -> str:
    """For a tail bound, the quantity whose tail it is."""
    return catalogue.quantities[entry.quantity].tail_of if entry and entry.quantity else ""


def _tails(quantity: str, catalogue: Catalogue) -> list[Entry]:
    """The upper bounds on the probability that a quantity exceeds a threshold."""
    uppers = (entry for entry in catalogue.entries.values() if entry.kind == "upper")
    return [entry for entry in uppers if quantity and _exceeding(entry, catalogue) == quantity]


def _own_tail(bound: Entry, catalogue: Catalogue) -> Entry | None:
    """The tail that names this bound. Sharing a quantity is not enough: hypotheses differ."""
    tails = _tails(bound.quantity, catalogue) if bound.kind == "upper" else []
    replaced = set(catalogue.statement(bound.name).replaced)
    for tail in sorted(tails, key=lambda tail: not tail.custom):
        # A built-in tail knows nothing of a replacement that it does not rest on itself.
        follows = tail.custom or replaced <= set(catalogue.statement(tail.name).replaced)
        if bound.name in tail.tail_for and follows:
            return tail
    alike = [
        e for e in catalogue.entries.values() if (e.quantity, e.kind) == (bound.quantity, "upper")
    ]
    is_only_pair = len(alike) == len(tails) == 1 and tails[0].file == bound.file
    return tails[0] if is_only_pair and not tails[0].tail_for else None


def _symbol_tail(key: str, bound: Entry | None, catalogue: Catalogue) -> Entry | None:
    """A tail of the quantity that a symbol stands for, from the bound's paper if it has one."""
    keys, domain = (key, catalogue.symbols[key].fallback or key), _domain(key, catalogue)
    found = [
        tail
        for quantity in catalogue.quantities.values()
        if quantity.symbol in keys
        for tail in _tails(quantity.name, catalogue)
        if _domain(tail.name, catalogue) == domain
    ]
    named = [tail for tail in found if bound and bound.name in tail.tail_for]
    cited = [tail for tail in found if bound and bound.paper and tail.paper == bound.paper]
    return min(named or cited or found, key=lambda tail: bool(tail.sharpens), default=None)


def _domain(key: str, catalogue: Catalogue) -> str:
    return catalogue.statement(key).setting["domain"]


def _greatest(problem: Problem, search: RegionSearch, *more: Node) -> Extreme:
    return find_extreme(search, problem.admissible(*more), "greatest")


def _largest(written: Node, key: str, bindings: Bindings, seconds: float) -> Extreme:
    """The greatest value of a parameter at which an expression applies, and a test holds."""
    line = line_of(bindings.catalogue.symbols[key], None, _THRESHOLD_DIGITS)
    numbers = {other: value for other, value in bindings.numbers.items() if other != key}
    if key in bindings.numbers:
        line = replace(line, upper=bindings.numbers[key])
    size = bindings.catalogue.named(Role.SAMPLE_SIZE)
    problem = Problem(written, replace(bindings, numbers={size: 1, **numbers}), line)
    tests = [problem.statement.tree] if written.op in TRUTH_OPS else []
    corners = Corners(problem)
    if tests and not corners.decide():
        raise UndecidedError(corners.doubt)
    found = corners.searched(_greatest, *tests, seconds=seconds)
    if any(extreme.status == "undecided" for extreme in found):
        raise UndecidedError(f"the largest {key} for {excerpt(to_text(written))} was not found")
    # The hardest corner: one whose solutions do not start at the bottom, or else that ends first.
    return min(found, key=lambda e: (bool(e.pieces[0].truth), e.pieces[0].high or math.inf))


def _through_symbol(
    target: Node, bound: Node, bindings: Bindings, seconds: float
) -> tuple[Entry, Number, str]:
    """A bound meets its target at every small value of a symbol, which a tail bound can secure."""
    catalogue, statement = bindings.catalogue, bindings.statement(bound)
    entry, unset = catalogue.entry_of(bound), statement.parameters - bindings.given
    changed = {key for node in subtrees(bound) if node.op == "at" for key in node.value[1]}
    covers_random_points = (
        statement.setting["design"] in ("any", "random")
        and statement.setting["domain"] != "other"
        and not (statement.asymptotic or (entry and entry.kind == "lower"))
    )
    for key in sorted(unset) if covers_random_points else ():
        tail = _symbol_tail(key, entry, catalogue)
        if tail and changed.isdisjoint(catalogue.statement(tail.name).parameters):
            if unknowns := statement.parameters & bindings.symbolic:
                raise InputError(
                    f"with a confidence, {excerpt(to_text(bound))} must not depend on "
                    f"{min(unknowns)} as well as on {key}"
                )
            found = _largest(target, key, bindings, seconds)
            if (
                found.value is None
                or not found.pieces[0].truth
                or found.pieces[0].high != found.value
            ):
                raise InputError(f"{excerpt(to_text(target))} does not hold for every small {key}")
            note = prose("{} holds for ${} <= {}$", target, key, number_text(found.value))
            return tail, found.value, note
    raise InputError(
        f"no tail bound goes with {excerpt(to_text(bound))}: name it in a tail bound's tail_for, "
        "or solve a tail bound by itself"
    )


def _sides(target: Node, bindings: Bindings) -> tuple[Node, Number]:
    """The bound, and the number that it must not exceed."""
    catalogue = bindings.catalogue
    if not (sides := ordered_sides(target)):
        raise InputError(
            'with a confidence, give a target such as "BOUND <= 1e-3", or an upper tail bound'
        )
    bound, level = sides
    if _exceeding(catalogue.entry_of(bound), catalogue):
        raise InputError(
            f"{to_text(bound)} is a probability: give it a target or a confidence, not both"
        )
    if isinstance(threshold := read_value(level), Node):
        raise InputError(
            "with a confidence, the target must be a bound that is at most a rational number"
        )
    used = catalogue.statement(bound).parameters
    used |= {catalogue.symbols[key].fallback or key for key in used}
    for key in sorted(used & bindings.given):
        if _symbol_tail(key, None, catalogue):
            raise InputError(f"with a confidence, the random points decide {key}: leave it unset")
    return bound, threshold


def tail_target(target: Node, confidence: Any, bindings: Bindings, seconds: float) -> TailTarget:
    """`tail <= 1 - confidence`, for a tail entry by itself or for a target `bound <= number`."""
    catalogue, sure = bindings.catalogue, read_confidence(confidence)
    risk, entry = parse(number_text(1 - sure)), catalogue.entry_of(target)
    if entry and entry.kind != "lower" and _exceeding(entry, catalogue):
        return TailTarget(call("le", target, risk), bindings, entry.name)
    bound, threshold = _sides(target, bindings)
    entry, rests_on = catalogue.entry_of(bound), tuple[Entry, ...]()
    if entry and bound.op == "name" and (tail := _own_tail(entry, catalogue)):
        if target.op in ("lt", "gt"):
            raise InputError(f"{tail.name} allows the value {number_text(threshold)}, so write <=")
        if (own := Result.of(bound, bindings)).status is Status.INVALID:
            raise NotApplicableError(str(own))
        notes: list[str] = [
            prose("${}$ is the tail bound that goes with ${}$", tail.name, entry.name)
        ]
    else:
        tail, threshold, note = _through_symbol(target, bound, bindings, seconds)
        statement = bindings.statement(bound)
        notes = [note, *bindings.notes(statement)] if bound.args or entry else []
        rests_on = statement.rests_on
    probability = catalogue.quantities[tail.quantity]
    with located(f"[quantities.{probability.name}]: threshold"):
        key = catalogue.symbol(probability.threshold).name
    is_free = key not in bindings.trees and key not in bindings.symbolic
    if not is_free or bindings.numbers.get(key, threshold) != threshold:
        raise InputError(f"the target sets {key}, so it can be neither set nor the unknown")
    if not catalogue.symbols[key].admits(threshold):
        raise out_of_domain(catalogue.symbols[key], threshold)
    bindings, written = bindings.with_numbers(**{key: threshold}), name(tail.name)
    words = "with random points, the {} is at most ${}$ with probability at least ${}$, by ${}$"
    title = catalogue.quantities[probability.tail_of].title
    notes.append(prose(words, title, number_text(threshold), number_text(sure), tail.name))
    # A tail probability can only grow as its threshold falls, so a smaller one may stand in.
    invalid = Result.of(written, bindings).status is Status.INVALID
    if invalid and (smaller := _largest(written, key, bindings, seconds).value) is not None:
        bindings = bindings.with_numbers(**{key: smaller})
        words = "${}$ does not apply there, so it is used at ${} = {}$"
        notes.append(prose(words, tail.name, key, number_text(smaller)))
    return TailTarget(call("le", written, risk), bindings, tail.name, tuple(notes), rests_on)
