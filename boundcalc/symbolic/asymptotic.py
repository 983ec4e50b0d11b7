"""The leading term of an expression as one symbol grows, or tends to 0, with the rest held fixed."""

from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from flint import arb

from boundcalc.catalogue.catalogue import Catalogue, Expression, as_tree, builtin
from boundcalc.catalogue.records import Symbol
from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import Node, call, name, number, substitute
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, excerpt
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.certify import Numbers, enclose, with_numbers
from boundcalc.numeric.parameters import Bindings, ParameterSource, bind
from boundcalc.precision import working_precision
from boundcalc.symbolic.algebra.expansion import Expansion, far_out, with_enough_terms
from boundcalc.symbolic.algebra.forms import ZERO, Form, constant, times, total
from boundcalc.symbolic.algebra.growth import Series, reciprocal
from boundcalc.symbolic.algebra.hypotheses import given
from boundcalc.symbolic.algebra.points import points
from boundcalc.symbolic.algebra.presentation import shortest
from boundcalc.symbolic.algebra.question import (
    BITS,
    Assumptions,
    Question,
    freeing,
    held_fixed,
    read,
    read_assumptions,
    with_equalities_used,
)
from boundcalc.symbolic.algebra.region import End, Region, Unsure
from boundcalc.symbolic.algebra.rewriting import form_of
from boundcalc.symbolic.asymptotic_result import Asymptotic
from boundcalc.symbolic.proving.logic import refuse_contradiction
from boundcalc.symbolic.proving.search import Search
from boundcalc.timelimit import DEFAULT_SECONDS, run_limited

_INFINITY, _NOUGHT = Node("oo"), number(0)
_PLACES = {**dict.fromkeys(("oo", "inf", "infinity", "+oo", "∞"), _INFINITY), "0": _NOUGHT}
# Powers of ten at which a result is checked: the first pair at which it can be evaluated.
_CHECKS = ((20, 100), (3, 12), (1, 3))
_SETTLED = 1e-9
_TINY = constant(Fraction(1, 10**7))


class Leading(NamedTuple):
    tree: Node
    limit: Node | None
    relative_error: Node | None


def asymptotic(
    expression: Expression,
    variable: Any,
    /,
    *,
    to: Any = None,
    assume: Assumptions = (),
    time_limit: float = DEFAULT_SECONDS,
    unit: bool = False,
    kernel: ParameterSource | None = None,
    catalogue: Catalogue | None = None,
    **parameters: Any,
) -> Asymptotic:
    """The leading term and the limit as `variable` tends `to` "oo" or 0.

    By default a symbol that is merely positive, such as h, tends to 0, and any other to infinity.
    Raises `UndecidedError` where no leading term is found in `time_limit` seconds.
    """
    bindings = bind(catalogue or builtin(), parameters, unit=unit, kernel=kernel)
    return asymptotic_bound(expression, str(variable), bindings, to, assume, time_limit)


def asymptotic_bound(
    expression: Expression,
    key: str,
    bindings: Bindings,
    to: Any = None,
    assume: Assumptions = (),
    seconds: float = DEFAULT_SECONDS,
) -> Asymptotic:
    """`asymptotic`, for parameters that are already read and checked."""
    place = _place(bindings.catalogue.symbol(key), to)
    reading = read(as_tree(expression), freeing(key, bindings), read_assumptions(assume))
    shown, question = reading.shown, reading.question
    if reading.failing:
        return Asymptotic(**shown, tree=None, status="invalid", variable=key, towards=place)
    if key not in shown["statement"].tree.names:
        raise InputError(f"{excerpt(to_text(shown['written']))} does not depend on {key}")
    moving = [c.condition for c in shown["conditions"] if key in c.condition.obligation.names]
    tests = [with_numbers(condition.obligation, reading.numbers) for condition in moving]
    leading, verdicts, check = run_limited(_study, question, key, place, tests, seconds=seconds)
    status = reading.status
    unsettled = [c for c in shown["conditions"] if not c.holds and c.condition not in moving]
    if False in verdicts:
        status = "invalid"
    elif status == "conditional" and all(verdicts) and not unsettled:
        status = "valid"
    return Asymptotic(
        **{**shown, "notes": (*shown["notes"], *held_fixed(key, shown["statement"]))},
        tree=leading.tree,
        status=status,
        variable=key,
        towards=place,
        limit_tree=leading.limit,
        relative_error=leading.relative_error,
        eventually=tuple(zip(moving, verdicts, strict=True)),
        check=check,
    )


def _place(symbol: Symbol, to: Any) -> Node:
    is_small = symbol.lower == 0 and symbol.lower_open and not symbol.integer
    place = (
        _PLACES.get(str(to).strip().lower())
        if to is not None
        else _NOUGHT
        if is_small
        else _INFINITY
    )
    if place is None:
        raise InputError(f"a symbol can tend to oo or to 0, not to {excerpt(to)}")
    if not symbol.admits(Fraction(10) ** (100 if place is _INFINITY else -100)):
        raise InputError(f"{symbol.name} cannot tend to {to_text(place)}: it is {symbol.domain}")
    return place


def _study(
    question: Question, key: str, place: Node, tests: list[Node]
) -> tuple[Leading, list[bool | None], str]:
    """A symbol that tends to 0 is handled as the reciprocal of one that grows."""
    flip = {} if place is _INFINITY else {key: call("div", number(1), name(key))}
    with working_precision(BITS):
        search = Search()
        refuse_contradiction(question, search)
        # A tie such as nu == d lets another symbol follow this one.
        tied, values = with_equalities_used(question, keep=key)
        tree, tests = tied.tree, [substitute(test, values) for test in tests]
        fixed = [test for test in tied.hypotheses if key not in test.names]
        others = given(Region(tied.symbols, search), fixed)
        region = far_out(key, others)
        verdicts = [_eventually(substitute(test, flip), key, region) for test in tests]
        for test in set(tied.hypotheses) - {*fixed, *tests} if False not in verdicts else ():
            if _eventually(substitute(test, flip), key, region) is False:
                raise InputError(f"{excerpt(to_text(test))} fails as {key} -> {to_text(place)}")
        try:
            large = substitute(tree, flip)
            leading = with_enough_terms(key, region, lambda e: _leading(e, large, flip, others))
        except Unsure as unsure:
            raise UndecidedError(unsure.explained("the leading term")) from None
        return leading, verdicts, _check(tree, leading, key, place, others)


def _eventually(test: Node, key: str, region: Region) -> bool | None:
    with suppress(Unsure):
        return with_enough_terms(key, region, lambda expansion: expansion.eventually(test))
    return None


def _leading(expansion: Expansion, tree: Node, flip: dict[str, Node], others: Region) -> Leading:
    key, region, series = expansion.key, expansion.region, expansion.of(tree)
    if series == Series(ZERO):
        return Leading(_NOUGHT, _NOUGHT, None)
    scale, coefficient = expansion.leading(series)
    region.require_nonzero(coefficient)
    rest = Series(series.main - times(scale, coefficient), series.errors)
    errors = [size * reciprocal(scale) for size in expansion.sizes(rest)]
    small = (
        region if not flip else others.along(key, [End(key, -1, ZERO, True), End(key, 1, _TINY)])
    )

    def shown(form: Form) -> Node:
        return shortest(form_of(substitute(form.tree, flip), small), small)

    limit = None
    with suppress(Unsure):
        order = expansion.order(scale)
        if order > 0:
            limit = _INFINITY if expansion.sign(coefficient) > 0 else call("neg", _INFINITY)
        else:
            limit = _NOUGHT if order else shown(coefficient)
    return Leading(shown(scale * coefficient), limit, shown(total(errors)) if errors else None)


def _check(tree: Node, leading: Leading, key: str, place: Node, others: Region) -> str:
    """Evaluate the ratio far out. It must near 1 no more slowly than the error term says."""
    names = (tree.names | leading.tree.names) - {key}
    trials = {
        tuple((k, fraction(point[k])) for k in sorted(names)): None
        for point in islice(points(others, 200), 100)
    }
    if leading.tree is _NOUGHT:
        return "it is 0 for all values near the limit"
    # Not only the simplest point: at nu = d = 1 many a wrong formula is right.
    chosen = list(trials)[:: len(trials) // 3 + 1] + list(trials)[-1:]
    reports = [_compare(tree, leading, key, place, dict(point)) for point in chosen]
    if not any(reports):
        raise UndecidedError("a leading term was found, but could not be checked by evaluation")
    return next(filter(None, reports))


def _compare(tree: Node, leading: Leading, key: str, place: Node, numbers: Numbers) -> str:
    ratio, sign = call("div", tree, leading.tree), 1 if place is _INFINITY else -1
    for exponents in _CHECKS:
        far = [{**numbers, key: Fraction(10) ** (sign * exponent)} for exponent in exponents]
        try:
            ratios = [enclose(ratio, point) for point in far]
            sizes = [enclose(leading.relative_error or _NOUGHT, point, 3) for point in far]
        except BoundcalcError:
            continue
        gaps = [abs(arb(value.ball) - 1) for value in ratios]
        if gaps[1] < _SETTLED or (
            sizes[1].ball > 0 and gaps[1] * sizes[0].ball <= 3 * gaps[0] * sizes[1].ball
        ):
            at = [f"{key} = 1e{sign * exponents[1]}", *(f"{k} = {v}" for k, v in numbers.items())]
            return f"the ratio is {ratios[1].rounded('nearest', 6)} at {', '.join(at)}"
        if gaps[0] < 0.1 or exponents == _CHECKS[0] and all(abs(v) <= 10 for v in numbers.values()):
            raise UndecidedError("a leading term was found, but evaluation does not bear it out")
        break
    return ""
