"""A link under what the text has said: its definitions put in, and the hypotheses that matter."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from boundcalc.errors import BoundcalcError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import (
    Node,
    as_fraction,
    call,
    infinite_sign,
    name,
    number,
    replaced,
    substitute,
    subtrees,
)
from boundcalc.numeric.enclosures import proves_equal
from boundcalc.numeric.normal_form.region import narrowed
from boundcalc.numeric.normal_form.trees import with_indices_apart
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.proofreading.links import Link
from boundcalc.symbolic.proofreading.premises import Ground, Premise
from boundcalc.symbolic.proofreading.trials import (
    Trial,
    natural_letters,
    trials,
    whole_letters,
)
from boundcalc.symbolic.proving.decision import decide_claim
from boundcalc.symbolic.proving.results import ProofVerdict

_MOST_HYPOTHESES = 12
_TRIALS = 150


@dataclass(frozen=True)
class Instance:
    """A link with some definitions put in, and the hypotheses that bear on it."""

    test: Node
    symbols: Mapping[str, Symbol]
    hypotheses: tuple[Node, ...]
    used: tuple[Premise, ...]
    put_in: tuple[tuple[Node, Node], ...]  # what was replaced by what, in order

    def rewritten(self, tree: Node) -> Node:
        for old, new in self.put_in:
            tree = (
                substitute(tree, {old.value: new}) if old.op == "name" else replaced(tree, old, new)
            )
        return tree

    @property
    def uses(self) -> tuple[str, ...]:
        whole = (f"{key} integer" for key, symbol in self.symbols.items() if symbol.integer)
        natural = (f"{key} >= 0" for key in natural_letters(self.test))
        return tuple(dict.fromkeys([*map(str, self.used), *whole, *natural]))

    @cached_property
    def tried(self) -> list[Trial]:
        return self.tried_where()

    @cached_property
    def tried_signed(self) -> list[Trial]:
        return self.tried_where(signed=True)

    def tried_where(self, also: Sequence[Node] = (), signed: bool = False) -> list[Trial]:
        """Where the hypotheses hold, or else all but their equations, and where `also` do."""
        is_slow = any(
            n.binds and (n.op == "integral" or infinite_sign(n.args[2]))
            for n in subtrees(self.test)
        )
        inequalities = tuple(test for test in self.hypotheses if test.op != "eq")
        for tests in dict.fromkeys([self.hypotheses, inequalities]):
            count = 8 if is_slow else _TRIALS
            if found := trials(self.test, self.symbols, [*tests, *also], count, signed):
                return found
        return []

    def verdict(self, conditions: Sequence[Node] = ()) -> ProofVerdict:
        symbols, tests = as_ranges(self.symbols, [*self.hypotheses, *conditions])
        left, right = self.test.args
        if self.test.op in ("eq", "le", "ge") and proves_equal(left, right, symbols):
            return ProofVerdict.PROVED
        with suppress(BoundcalcError):
            tree = with_indices_apart(self.test, frozenset(symbols))
            return decide_claim(Question(tree, tests, symbols)).verdict
        return ProofVerdict.UNDECIDED


def as_ranges(
    symbols: Mapping[str, Symbol], tests: Sequence[Node]
) -> tuple[dict[str, Symbol], tuple[Node, ...]]:
    """The symbols narrowed by the tests that compare one with a number, and the other tests."""
    ranged, others = dict(symbols), []
    for test in tests:
        side = {"lt": 1, "le": 1, "gt": -1, "ge": -1}.get(test.op)
        for (letter, end), way in ((test.args, 1), (test.args[::-1], -1)) if side else ():
            if side and letter.op == "name" and (value := as_fraction(end)) is not None:
                is_strict = test.op in ("lt", "gt")
                ranged[letter.value] = narrowed(ranged[letter.value], side * way, value, is_strict)
                break
        else:
            others.append(test)
    return ranged, tuple(others)


def _instance(
    test: Node, premises: Sequence[Premise], ranges: Mapping[str, Symbol], depth: int
) -> Instance:
    """With definitions put in up to `depth` times."""
    definitions = {premise.defined: premise for premise in premises if premise.defined}
    tests = {premise: premise.test for premise in premises if not premise.defined}
    used: list[Premise] = []
    for _ in range(depth):
        for key in sorted(test.names & definitions.keys()):
            used.append(premise := definitions.pop(key))
            value = {key: premise.test.args[1]}
            test = substitute(test, value)
            tests = {p: t if t.op == "name" else substitute(t, value) for p, t in tests.items()}
    for premise, said in reversed(tests.items()) if depth else ():
        if said.op == "eq" and said.args[0].op in FUNCTIONS:  # sin(t) = 1/d
            rewritten = replaced(test, *said.args)
            if rewritten is not test and rewritten.names.isdisjoint(said.args[0].names):
                test, used = rewritten, [*used, premise]
    near = [(p, t) for p, t in tests.items() if t.names & test.names and t.op != "name"]
    near = [(p, t) for p, t in near if t.names <= test.names or (t.op != "eq" and t.size < 8)]
    names = test.names.union(*(t.names for _, t in near))
    bounds = {p for p, t in tests.items() if len(t.names) == 1 and t.op not in ("name", "eq")}
    near = [
        (p, t) for p, t in tests.items() if (p, t) in near or (p in bounds and t.names <= names)
    ]
    whole = whole_letters(test) | {t.value for t in tests.values() if t.op == "name"}
    near = near[-_MOST_HYPOTHESES:]
    put_in = tuple((premise.test.args[0], premise.test.args[1]) for premise in used)
    natural = [call("ge", name(key), number(0)) for key in natural_letters(test)]
    while True:
        names = test.names.union(*(t.names for _, t in near))
        plain = {k: replace(ranges.get(k) or Symbol(k), integer=k in whole) for k in sorted(names)}
        symbols, hypotheses = as_ranges(plain, [*natural, *(t for _, t in near)])
        case = Instance(test, symbols, hypotheses, (*used, *(p for p, _ in near)), put_in)
        stale = [pair for pair in near if pair[0].ground is not Ground.GIVEN]
        possible = [t for t in hypotheses if t.op != "eq"]
        if not stale or trials(call("eq", number(0), number(0)), symbols, possible, 40, True):
            return case
        near.remove(stale[0])  # The cases of a proof contradict each other, and the last one holds.


def instances_of(link: Link, ranges: Mapping[str, Symbol]) -> list[Instance]:
    """The link as it stands, and with ever more definitions put in."""
    assert link.test
    premises = [p for p in link.premises if p.ground is not Ground.ASSERTED]
    cases = [_instance(link.test, [p for p in premises if p.test.op == "name"], ranges, 0)]
    for depth in (0, 1, 5):
        if (case := _instance(link.test, premises, ranges, depth)) != cases[-1]:
            cases.append(case)
    return cases
