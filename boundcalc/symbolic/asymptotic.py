"""The leading term of an expression as one symbol grows or tends to 0, and the rest stay fixed."""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from flint import arb, fmpq

from boundcalc.catalogue.catalogue import Catalogue, Expression, as_tree, builtin
from boundcalc.catalogue.records import Symbol
from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import Node, call, name, number, substitute
from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.numeric.certify import with_numbers
from boundcalc.numeric.parameters import ParameterSource, bind
from boundcalc.precision import working_precision
from boundcalc.symbolic.algebra.expansion import Expansion, far_out, with_enough_terms
from boundcalc.symbolic.algebra.forms import ZERO, Form, constant, times, total
from boundcalc.symbolic.algebra.growth import Series, reciprocal
from boundcalc.symbolic.algebra.hypotheses import given
from boundcalc.symbolic.algebra.points import Point, evaluator, points, size_limit
from boundcalc.symbolic.algebra.presentation import shortened, shortest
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
from boundcalc.symbolic.proving.logic import NoPointError, refuse_contradiction
from boundcalc.symbolic.proving.search import Search
from boundcalc.timelimit import DEFAULT_SECONDS, run_limited

_INFINITY, _NOUGHT = Node("oo"), number(0)
_PLACES = {**dict.fromkeys(("oo", "inf", "infinity", "+oo", "∞"), _INFINITY), "0": _NOUGHT}
# Powers of ten at which a result is checked. A slow approach needs the second pair, and a
# tower of exponentials the last.
_CHECKS = ((20, 100), (300, 1000), (3, 12), (1, 3))
_BITS_PER_DECADE = 30  # enough for several orders of the series to cancel
_SETTLED = 1e-9


class Leading(NamedTuple):
    tree: Node
    limit: Node | None
    relative_error: Node | None
    provisos: tuple[Node, ...] = ()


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
    key = str(variable)
    place = _place(bindings.catalogue.symbol(key), to)
    reading = read(as_tree(expression), freeing(key, bindings), read_assumptions(assume))
    shown, question = reading.shown, reading.question
    refusal = Asymptotic(**shown, tree=None, status="invalid", variable=key, towards=place)
    if reading.failing:
        return refusal
    if key not in shown["statement"].tree.names:
        raise InputError(f"{excerpt(to_text(shown['written']))} does not depend on {key}")
    moving = [c.condition for c in shown["conditions"] if key in c.condition.obligation.names]
    tests = [with_numbers(condition.obligation, reading.numbers) for condition in moving]
    try:
        found = run_limited(_study, question, key, place, tests, seconds=time_limit)
    except NoPointError:
        if shown["assumptions"]:
            raise
        return refusal
    (leading, verdicts, check), status = found, reading.status
    unsettled = [c for c in shown["conditions"] if not c.holds and c.condition not in moving]
    if False in verdicts:
        status = "invalid"
    elif status != "asymptotic":
        status = "valid" if all(verdicts) and not (unsettled or leading.provisos) else "conditional"
    caution = held_fixed(shown["statement"].parameters, bindings, [key])
    return Asymptotic(
        **{**shown, "notes": (*shown["notes"], *caution)},
        tree=leading.tree,
        status=status,
        variable=key,
        towards=place,
        limit_tree=leading.limit,
        relative_error=leading.relative_error,
        eventually=tuple(zip(moving, verdicts, strict=True)),
        check=check,
        provisos=leading.provisos,
    )


def _place(symbol: Symbol, to: Any) -> Node:
    is_small = symbol.lower == 0 and symbol.lower_open and not symbol.integer
    usual = _NOUGHT if is_small else _INFINITY
    place = usual if to is None else _PLACES.get(str(to).strip().lower())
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
        refuse_contradiction(question, question.region(search))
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
        leading, others = _with_provisos(substitute(tree, flip), key, flip, others)
        if leading.relative_error is None:
            near = others.along(key, _near_zero(key)) if flip else far_out(key, others)
            leading = leading._replace(
                tree=min(leading.tree, shortened(tree, near), key=lambda t: t.size)
            )
        return leading, verdicts, _check(tree, leading, key, place, others)


def _with_provisos(
    tree: Node, key: str, flip: dict[str, Node], others: Region
) -> tuple[Leading, Region]:
    """A sign that is needed and not proved is stated as a proviso, if no trial point denies it."""
    provisos: list[Node] = []
    while True:
        try:
            question = partial(_leading, tree=tree, flip=flip, others=others)
            leading = with_enough_terms(key, far_out(key, others), question)
            return leading._replace(provisos=tuple(provisos)), others
        except Unsure as unsure:
            test = unsure.test
            is_new = test and test.names and key not in test.names and test not in provisos
            if not (test and is_new) or any(
                evaluator(test)(p) is False for p in points(others, 100, size_limit(test))
            ):
                raise UndecidedError(unsure.explained("the leading term")) from None
            provisos.append(test)
            others = given(others, [test])


def _near_zero(key: str) -> list[End]:
    return [End(key, -1, ZERO, True), End(key, 1, constant(Fraction(1, 10**7)))]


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
    small = region if not flip else others.along(key, _near_zero(key))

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
    """Evaluate the ratio far out, at several values of the other symbols."""
    if leading.tree is _NOUGHT:
        return "it is 0 for all values near the limit"
    names = sorted((tree.names | leading.tree.names) - {key})
    found = islice(points(others, 200, 10), 100)
    trials = list({tuple(p[k] for k in names): {k: p[k] for k in names} for p in found}.values())
    # Not only the simplest point: at nu = d = 1 many a wrong formula is right.
    chosen = trials[len(trials) // 4 :: len(trials) // 3 + 1] or islice(points(others, 1000), 1)
    reports = [_compare(tree, leading, key, place, point) for point in chosen]
    if not any(reports):
        raise UndecidedError("a leading term was found, but could not be checked by evaluation")
    return next(filter(None, reports))


def _compare(tree: Node, leading: Leading, key: str, place: Node, point: Point) -> str:
    """The ratio must near 1, and no more slowly than the error term says."""
    ratio, size = (
        evaluator(call("div", tree, leading.tree)),
        evaluator(leading.relative_error or _NOUGHT),
    )
    sign = 1 if place is _INFINITY else -1
    is_doubted = False
    for exponents in _CHECKS:
        if is_doubted and exponents < _CHECKS[0]:
            break
        far = [{**point, key: fmpq(10) ** (sign * exponent)} for exponent in exponents]
        with working_precision(_BITS_PER_DECADE * max(exponents[1], 100)):
            ratios, sizes = ([arb(f(p)) for p in far] for f in (ratio, size))
        if not all(value.is_finite() and value.rad() < _SETTLED**2 for value in ratios):
            continue
        first, last = (abs(value - 1) for value in ratios)
        if not (last < _SETTLED or (sizes[1] > 0 and last * sizes[0] < 3 * first * sizes[1])):
            is_doubted = True
            continue
        at = [
            f"{key} = 1e{sign * exponents[1]}",
            *(f"{k} = {v}" for k, v in point.items() if k != key),
        ]
        return f"the ratio is {float(ratios[1]):.6f} at {', '.join(at)}"
    if is_doubted:
        raise UndecidedError("a leading term was found, but evaluation does not bear it out")
    return ""
