"""Reading a question: its parameters, the user's assumptions and the entries' conditions."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from boundcalc.answers.notes import NoteKind, note
from boundcalc.answers.statuses import Status
from boundcalc.catalogue.statement import Statement, conjuncts, domain_tests
from boundcalc.errors import InputError
from boundcalc.language.prose import join, maths
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, number, substitute
from boundcalc.numeric.brackets import Between, Brackets, decide_within
from boundcalc.numeric.conditions import CheckedCondition, status_under
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, Numbers, bits_for, with_numbers
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.region import Fact, Region, narrowed
from boundcalc.numeric.normal_form.rewriting import known_truth
from boundcalc.numeric.normal_form.trees import with_indices_apart
from boundcalc.numeric.parameters import Bindings
from boundcalc.numeric.plan import Plan
from boundcalc.runtime.precision import working_precision
from boundcalc.runtime.timelimit import OutOfTimeError, run_limited
from boundcalc.symbolic.algebra.answer import Premises

T = TypeVar("T")

BITS = 128  # the precision of every range and trial point
_GLANCE_SECONDS = 0.5


class NoPointError(InputError):
    """The hypotheses contradict each other."""


@dataclass(frozen=True)
class Question:
    """A tree and its hypotheses with the numbers put in, and the symbols that are left."""

    tree: Node
    hypotheses: tuple[Node, ...]
    symbols: Mapping[str, Symbol]
    # Those symbols that have one true value, somewhere in their range, as a kernel's constant has.
    brackets: Brackets = field(default_factory=dict)

    def region(self, oracle: Callable[[Fact, Region], bool]) -> Region:
        return given(Region(self.symbols, oracle), self.hypotheses)

    def with_value(self, key: str, value: Node, is_whole: bool = False) -> "Question":
        """With a formula in the place of a symbol, whose domain becomes hypotheses on it.

        `is_whole` says that the formula is known to be an integer.
        """
        symbol = self.symbols[key]
        domain = domain_tests(replace(symbol, requires=(), integer=symbol.integer and not is_whole))
        tree, *tests = (substitute(t, {key: value}) for t in (self.tree, *self.hypotheses, *domain))
        others = {other: s for other, s in self.symbols.items() if other != key}
        return Question(tree, tuple(tests), others, self.brackets)


@dataclass(frozen=True)
class Reading:
    """A `Question`, with what its answer must show."""

    question: Question
    numbers: Numbers
    premises: Premises

    @property
    def status(self) -> Status:
        return status_under(self.premises.statement, self.premises.conditions)

    def with_notes(self, *notes: str) -> Premises:
        return replace(self.premises, notes=(*self.premises.notes, *notes))

    def if_it_applies(self, work: Callable[..., T], *args: Any, seconds: float) -> T | None:
        """The result of `work` on the question; None if the entries' conditions cannot be met."""
        return self.unless_impossible(
            lambda: run_limited(work, self.question, *args, seconds=seconds)
        )

    def unless_impossible(self, work: Callable[[], T]) -> T | None:
        """As `if_it_applies`, for work that keeps its own time."""
        if self.premises.failing:
            return None
        try:
            return work()
        except NoPointError:
            if self.premises.assumptions:
                raise
            return None


def read(written: Node, bindings: Bindings, assumptions: tuple[Node, ...]) -> Reading:
    """Expand an expression or a comparison. An entry in an assumption brings its conditions."""
    catalogue, statement = bindings.catalogue, bindings.statement(written)
    assumed = [bindings.statement(test) for test in assumptions]
    every = [*statement.conditions, *(c for part in assumed for c in part.conditions)]
    statement = replace(
        statement, conditions=tuple({c.obligation: c for c in every[::-1]}.values())[::-1]
    )
    names = statement.parameters.union(*(part.tree.names for part in assumed))
    numbers = bindings.values(names)
    brackets = bindings.brackets(names)
    for key in sorted((names & bindings.derived.keys()) - numbers.keys() - brackets.keys()):
        needs = " and ".join(bindings.derived[key].needs)
        raise InputError(f"{key} follows {needs} with this kernel, so give values for those")
    known = numbers.keys() | brackets.keys()
    tests = [part for one in assumed for part in conjuncts(one.tree)]
    for test in tests:
        if test.names <= known and not decide_within(test, numbers, brackets):
            raise InputError(f"the assumption {to_text(test)} is false at these parameters")
    tests += [c.obligation for c in statement.conditions if not c.is_tautology]
    tests += _joint_domains(names, bindings)
    free = sorted(names - numbers.keys())
    hypotheses = (with_numbers(test, numbers) for test in tests if test.names - numbers.keys())
    question = Question(
        with_indices_apart(with_numbers(statement.tree, numbers), names),
        tuple(dict.fromkeys(hypotheses)),
        {key: _within(catalogue.symbols[key], brackets.get(key)) for key in free},
        brackets,
    )
    parameters = {key: number(numbers[key]) for key in sorted(names & numbers.keys())}
    premises = Premises(
        written=written,
        statement=statement,
        catalogue=catalogue,
        parameters={**parameters, **bindings.trees},
        conditions=(*_checked(statement, numbers), *_narrowing(statement, question, numbers)),
        assumptions=assumptions,
        notes=tuple(bindings.notes(statement)),
    )
    return Reading(question, numbers, premises)


def _within(symbol: Symbol, between: Between | None) -> Symbol:
    """A parameter that is known by a bracket is a symbol with that range."""
    if between is None:
        return symbol
    return narrowed(narrowed(symbol, -1, between.lower, False), 1, between.upper, False)


def _joint_domains(names: frozenset[str], bindings: Bindings) -> list[Node]:
    """Ties such as alpha_star >= 1/beta, also to a set parameter that the question does not use."""
    ties = bindings.catalogue.constraints(names | bindings.numbers.keys())
    return [with_numbers(test, bindings.numbers) for test in ties if test.names & names]


def _checked(statement: Statement, numbers: Numbers) -> tuple[CheckedCondition, ...]:
    plan = Plan(replace(statement, tree=number(0)), frozenset(numbers))
    verdicts, _ = plan.run(numbers, DEFAULT_DIGITS, bits_for(DEFAULT_DIGITS))
    return tuple(c for c in plan.checked(verdicts, numbers) if not c.condition.is_tautology)


def _narrowing(
    statement: Statement, question: Question, numbers: Numbers
) -> list[CheckedCondition]:
    """The domains of substituted values that leave points out, as omega(d = d - 1) does d = 1."""
    unsettled = [
        c for c in statement.conditions if c.domain and c.obligation.names - numbers.keys()
    ]
    tests = [with_numbers(condition.obligation, numbers) for condition in unsettled]
    implied = [False] * len(tests)
    if tests:
        with suppress(OutOfTimeError):
            implied = run_limited(_are_plainly_true, tests, question, seconds=_GLANCE_SECONDS)
    pairs = zip(unsettled, implied, strict=True)
    return [
        CheckedCondition(replace(c, written=c.test), None, numbers)
        for c, known in pairs
        if not known
    ]


def _are_plainly_true(tests: list[Node], question: Question) -> list[bool]:
    with working_precision(BITS):
        others = [test for test in question.hypotheses if test not in tests]
        region = given(Region(question.symbols, lambda fact, region: False), others)
        return [bool(known_truth(test, region)) for test in tests]


def held_fixed(used: frozenset[str], bindings: Bindings, varying: Iterable[str]) -> list[str]:
    """A note for each constant of the kernel that stays put while what it depends on varies."""
    words = (
        "${0}$ is held fixed as {1} {2}, although a kernel's ${0}$ depends on {3}; "
        "--kernel makes it follow"
    )
    notes: list[str] = []
    for key, symbol in bindings.catalogue.symbols.items():
        moving = [need for need in symbol.follows if need in varying]
        if moving and key in used and key not in bindings.derived and key not in varying:
            these, needs = (join(" and ", map(maths, keys)) for keys in (moving, symbol.follows))
            verb = "vary" if moving[1:] else "varies"
            notes.append(note(NoteKind.REMARK, words, key, these, verb, needs))
    return notes


def with_varying(key: str, bindings: Bindings) -> Bindings:
    """The bindings with one symbol free to vary: it takes no default, and `unit` spares it."""
    is_unit = bindings.catalogue.symbol(key).scale and bindings.numbers.get(key) == 1
    if key in bindings.given - bindings.symbolic and not is_unit:
        raise InputError(f"{key} varies here, so it cannot also be set")
    numbers = {other: value for other, value in bindings.numbers.items() if other != key}
    return replace(bindings, numbers=numbers, symbolic=bindings.symbolic | {key})


def with_equalities_used(question: Question, keep: str = "") -> tuple[Question, dict[str, Node]]:
    """Each hypothesis `v == expression` put in for v, and the values that were put in."""
    for test in question.hypotheses:
        for left, right in (test.args, test.args[::-1]) if test.op == "eq" else ():
            key = left.value
            if left.op == "name" and key not in (keep, *right.names, *question.brackets):
                others = tuple(other for other in question.hypotheses if other is not test)
                rewritten = replace(question, hypotheses=others).with_value(key, right)
                done, values = with_equalities_used(rewritten, keep)
                return done, {**values, key: substitute(right, values)}
    return question, {}
