"""The leading term of an expression as one symbol nears a limit, and the rest stay fixed."""

from typing import Any, NamedTuple

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Expression
from boundcalc.errors import InputError, excerpt
from boundcalc.language.prose import prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, substitute
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.numeric.enclosures import with_numbers
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.region import Region
from boundcalc.runtime.precision import working_precision
from boundcalc.runtime.timelimit import DEFAULT_SECONDS
from boundcalc.symbolic.algebra.question import (
    BITS,
    Question,
    held_fixed,
    read,
    with_equalities_used,
    with_varying,
)
from boundcalc.symbolic.asymptotics.approach import Approach, approaches, sides_of, usual_limit
from boundcalc.symbolic.asymptotics.near_limit import holds_near_limit, open_sides
from boundcalc.symbolic.asymptotics.results import Asymptotic, Side
from boundcalc.symbolic.asymptotics.sides import both_sides, one_side
from boundcalc.symbolic.proving.possibility import refuse_contradiction
from boundcalc.symbolic.proving.search import ProofSearch


class Behaviour(NamedTuple):
    """`whole` speaks for all the sides. `verdicts` say which conditions hold near the limit."""

    whole: Side
    has_limit: bool | None
    sides: tuple[Side, ...]
    verdicts: list[bool | None]
    provisos: tuple[Node, ...]
    notes: tuple[str, ...]


def asymptotic(
    expression: Expression,
    variable: Any,
    /,
    *,
    to: Any = None,
    assume: Assumptions = (),
    time_limit: float = DEFAULT_SECONDS,
    **context: Any,
) -> Asymptotic:
    """The leading term and the limit as `variable` tends `to` "oo", "-oo" or a number.

    A number is approached from each side that the domain has; "0+" and "0-" take one side.
    By default a symbol that is merely positive, such as h, tends to 0, and any other to infinity.
    Raises `UndecidedError` where no leading term is found in `time_limit` seconds.
    """
    given, written = Context.of(context).reading(expression)
    key = given.letter(variable, written)
    declared = given.catalogue.symbols.get(key) or Symbol(key)
    given = given.about(written, assume=assume)
    bindings = given.bind()
    symbol = bindings.catalogue.symbol(key)
    ways = approaches(symbol, usual_limit(declared, symbol) if to is None else to)
    reading = read(written, with_varying(key, bindings), given.assumptions)
    premises, place = reading.premises, ways[0].place
    if key not in premises.statement.tree.names and not premises.failing:
        raise InputError(f"{excerpt(to_text(premises.written))} does not depend on {key}")
    moving = [c.condition for c in premises.conditions if key in c.condition.obligation.names]
    tests = [with_numbers(condition.obligation, reading.numbers) for condition in moving]
    if not (found := reading.if_it_applies(_behaviour, ways, tests, seconds=time_limit)):
        return Asymptotic(
            **vars(premises), tree=None, status=Status.INVALID, variable=key, towards=place
        )
    whole, verdicts, status = found.whole, found.verdicts, reading.status
    unsettled = [c for c in premises.conditions if not c.holds and c.condition not in moving]
    if False in verdicts:
        status = Status.INVALID
    elif status is not Status.ASYMPTOTIC:
        is_valid = all(verdicts) and not (unsettled or found.provisos)
        status = Status.VALID if is_valid else Status.CONDITIONAL
    caution = held_fixed(premises.statement.parameters, bindings, [key])
    leaves_a_side_out = len(found.sides) < 2 == sides_of(declared, place)
    return Asymptotic(
        **vars(reading.with_notes(*caution, *found.notes)),
        tree=whole.tree,
        status=status,
        variable=key,
        towards=place,
        side=found.sides[0].way.sign if leaves_a_side_out else "",
        sides=found.sides,
        limit_tree=whole.limit,
        has_limit=found.has_limit,
        relative_error=whole.relative_error,
        eventually=tuple(zip(moving, verdicts, strict=True)),
        check=whole.check,
        bound=whole.bound,
        provisos=found.provisos,
    )


def _behaviour(question: Question, ways: list[Approach], tests: list[Node]) -> Behaviour:
    key = ways[0].key
    with working_precision(BITS):
        search = ProofSearch()
        refuse_contradiction(question, question.region(search))
        # A tie such as nu == d lets another symbol follow this one.
        tied, values = with_equalities_used(question, keep=key)
        tree, tests = tied.tree, [substitute(test, values) for test in tests]
        fixed = [test for test in tied.hypotheses if key not in test.names]
        assumed = [test for test in tied.hypotheses if test not in (*fixed, *tests)]
        others = given(Region(tied.symbols, search), fixed)
        ways, notes = open_sides(tree, ways, tests, assumed, others)
        sides: list[Side] = []
        provisos: list[Node] = []
        for way in ways:
            side, others = one_side(tree, way, others, provisos)
            sides.append(side)
        verdicts = [holds_near_limit(test, ways, others) for test in tests]
        whole, has_limit = (
            both_sides(sides[0], sides[1], others)
            if sides[1:]
            else (sides[0], True if sides[0].limit else None)
        )
        met = {test: holds_near_limit(test, ways, others) for test in assumed}
        doubtful = [test for test in assumed if met[test] is None]
        provisos += doubtful
        notes += tuple(
            prose("it is not shown that {} can hold near the limit", t) for t in doubtful
        )
        # A side that the hypotheses may leave out cannot show that there is no limit.
        if not (has_limit or all((*verdicts, *met.values()))):
            has_limit = None
        return Behaviour(whole, has_limit, tuple(sides), verdicts, tuple(provisos), notes)
