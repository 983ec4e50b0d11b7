"""The exact optimum in symbols, one unknown after another.

On an interval, a function whose derivative has the sign of x - r is least at r, or at the end
nearest to r. So is the larger of a rising and a falling function that meet at r.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from boundcalc.errors import UndecidedError
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import prose
from boundcalc.language.tree import (
    MIRRORED,
    Node,
    call,
    difference,
    name,
    number,
    replaced,
    substitute,
    subtrees,
)
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Form, product, variable
from boundcalc.numeric.normal_form.hypotheses import as_fact, given, solved
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.powers import exponential, inverse, logarithm, power
from boundcalc.numeric.normal_form.presentation import presented, shortened, shortest, tidy
from boundcalc.numeric.normal_form.region import End, Fact, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, truth
from boundcalc.symbolic.algebra.calculus import derivative
from boundcalc.symbolic.algebra.question import NoPointError, Question
from boundcalc.symbolic.balancing.results import BestChoices, Case, Move
from boundcalc.symbolic.balancing.terms import apart
from boundcalc.symbolic.proving.possibility import is_possible, refuse_contradiction
from boundcalc.symbolic.proving.search import ProofSearch
from boundcalc.symbolic.solving.collecting import by_unknown

_LONGEST_SHOWN = 80


class NoClosedFormError(UndecidedError):
    pass


class UnattainedError(UndecidedError):
    """It is proved that every value is beaten by another."""


class _Elimination(NamedTuple):
    choice: Node
    rest: Question  # the bound at the choice
    provisos: tuple[Node, ...]
    moves: tuple[Move, ...]


def balance_exactly(question: Question, unknowns: Sequence[str], sign: int) -> BestChoices:
    """The minimum if `sign` is 1, and the maximum if it is -1."""
    search = ProofSearch()
    refuse_contradiction(question, question.region(search))
    waiting = sorted(unknowns, key=lambda key: question.symbols[key].integer)
    logs = [n for n in subtrees(question.tree) if n.op == "log" and n.names.isdisjoint(unknowns)]
    choices: dict[str, Node] = {}
    moves: list[Move] = []
    while waiting:
        key, stage = _next_stage(question, waiting, sign, search)
        waiting.remove(key)
        choices = {k: substitute(tree, {key: stage.choice}) for k, tree in choices.items()}
        choices[key], question = stage.choice, stage.rest
        moves += stage.moves
    question = replace(question, hypotheses=(*question.hypotheses, *stage.provisos))
    region = question.region(search)
    with suppress(NoPointError):
        if is_possible(question, region):
            shown = partial(_with_logarithms, logs, region)
            steps = tuple(move._replace(trees=tuple(map(shown, move.trees))) for move in moves)
            choices = {key: shown(shortened(choices[key], region)) for key in unknowns}
            case = Case(None, choices, shown(question.tree), moves=steps)
            return BestChoices((case,), stage.provisos)
    raise NoClosedFormError("the best value of the formula was not shown to meet the conditions")


def _with_logarithms(logs: list[Node], region: Region, tree: Node) -> Node:
    """With the author's log(2/delta) again, where the normal form has log(2) - log(delta)."""
    for log in logs:
        with suppress(Unsure):
            tree = replaced(tree, tidy(form_of(log, region), region), log)
    return presented(tree, region) if logs and tree.names <= region.symbols.keys() else tree


def _next_stage(
    question: Question, waiting: list[str], sign: int, search: ProofSearch
) -> tuple[str, _Elimination]:
    """Any unknown may go first, if its best value is admissible whatever the others are."""
    failures: list[Exception] = []
    for key in waiting:
        try:
            stage = _Line(question, key, sign, search).stage()
        except (Unsure, NoClosedFormError) as failure:
            failures.append(failure)
            continue
        if not (stage.provisos and waiting[1:]):
            return key, stage
        words = "the best ${}$ needs {}, which was not proved; an assumption may settle it"
        failures.append(NoClosedFormError(prose(words, key, stage.provisos[0])))
    raise failures[0]


class _Line:
    """The bound as a function of one real unknown, on the interval that its hypotheses give."""

    def __init__(self, question: Question, key: str, sign: int, search: ProofSearch) -> None:
        self.tree, self.key, self.sign = question.tree, key, sign
        self.symbol = question.symbols[key]
        self.whole_range = question.region(search).symbols[key]
        self.others, tests = apart(question, {key})
        self.tests = [*tests, *map(parse_test, self.symbol.limits)]
        symbols = {**question.symbols, key: replace(self.symbol, integer=False)}
        self.outer = self.region = replace(self.others, symbols=symbols).region(search)
        self.loose = []  # the hypotheses that are no end of the interval
        for test in tests:
            if end := self._end(test):
                self.region = self.region.within(end)
            else:
                self.loose.append(test)

    def _end(self, test: Node) -> End | None:
        with suppress(Unsure):
            if test.op in MIRRORED:
                gap = form_of(difference(*test.args), self.region)
                return solved(as_fact(test.op, gap), self.key, self.region)
        return None

    def _none(self) -> NoClosedFormError:
        return NoClosedFormError(prose("no closed form was found for the best ${}$", self.key))

    def stage(self) -> _Elimination:
        key, outer = self.key, self.outer
        root, moves = self._best_real()
        candidates = [root]
        if self.symbol.integer and not outer.is_integer(form_of(root, outer)):
            candidates = [self._inside(call(way, root)) for way in ("floor", "ceil")]
            words = prose("${}$ is an integer, so the best is one of the two next to that", key)
            moves.append(Move((), "", words))
        needed = (substitute(test, {key: x}) for test in self.tests for x in candidates)
        provisos = tuple(
            dict.fromkeys(shortened(t, outer) for t in needed if not _is_proved(t, outer))
        )
        region = given(outer, provisos)
        values = [shortened(substitute(self.tree, {key: x}), region) for x in candidates]
        choice, best = candidates[0], values[0]
        if candidates[1:]:
            is_first = call("le" if self.sign > 0 else "ge", *values)
            choice = shortened(call("cases", is_first, *candidates), region)
            best = shortened(call("min" if self.sign > 0 else "max", *values), region)
        symbols = {k: symbol for k, symbol in self.others.symbols.items() if k != key}
        rest = replace(self.others, tree=best, symbols=symbols)
        return _Elimination(choice, rest, provisos, tuple(moves))

    def _inside(self, whole: Node) -> Node:
        symbol = self.whole_range
        for op, end in (("max", symbol.lower), ("min", symbol.upper)):
            whole = whole if end is None else call(op, number(end), whole)
        return shortened(whole, self.outer)

    def _best_real(self) -> tuple[Node, list[Move]]:
        key, region = self.key, self.region
        form = form_of(self.tree, region) * self.sign
        shown: tuple[Node, ...]
        if (pair := self._rising_and_falling(form)) is None:
            gap = self._slope(form)
            shown = (shortest(gap * self.sign, region),)
            said = prose("is the derivative in ${}$", key)
        else:
            gap, shown = pair[0] - pair[1], tuple(shortest(one, region) for one in pair)
            said = prose("where they meet, the first rising with ${}$ and the second falling", key)
        if max(tree.size for tree in shown) > _LONGEST_SHOWN:
            shown, said = (), prose("the direction in ${}$ is known from the derivative", key)
        if way := region.sign(gap, True):
            keeps = Move(shown, "", prose("{}, and keeps its sign", said))
            return self._at_end(-way, [] if pair else [keeps])
        root, way = self._crossing(gap)
        if way < 0:
            raise self._none()
        tree = shortest(root, self.outer)
        turn = "falls, then rises" if self.sign > 0 else "rises, then falls"
        moves = [
            Move(shown, "=", said),
            Move((name(key), tree), "=", f"is where the bound turns: it {turn}"),
        ]
        for side in (-1, 1):
            for end in region.ends_of(key, side):
                if self.outer.shows((root - end.form) * side):
                    return self._at_end(side, moves, end)
        return tree, moves

    def _at_end(
        self, side: int, moves: list[Move], end: End | None = None
    ) -> tuple[Node, list[Move]]:
        """The bound improves strictly towards that side."""
        ends = self.region.ends_of(self.key, side)
        end = end or next(iter(ends), None)
        if end is None or end.strict:
            if self.loose or ends[1:] or (end and self.symbol.integer):
                raise self._none()
            words = "it improves as ${}$ {}, and there is no last value"
            raise UnattainedError(prose(words, self.key, "grows" if side > 0 else "shrinks"))
        tree = shortest(end.form, self.outer)
        last = Move((name(self.key), tree), "=", "is the end towards which it improves")
        return tree, [*moves, last]

    def _slope(self, form: Form) -> Form:
        return form_of(derivative(form.tree, self.key), self.region)

    def _rising_and_falling(self, form: Form) -> tuple[Form, Form] | None:
        """For a positive multiple of a maximum of two, plus a constant."""
        moving = [part for part in form.parts if self.key in part.names]
        for atom in moving[0].atoms if len(moving) == 1 else ():
            factor = moving[0] * product(1, [(atom, -ONE)])
            way = {"max": 1, "min": -1}.get(atom.op, 0)
            if way and self.key not in factor.names and self.region.shows(factor * way, True):
                signs = [self.region.sign(self._slope(arg), True) for arg in atom.args]
                if sorted(signs) == [-1, 1]:
                    first, second = atom.args[:: signs[0]]
                    return first, second
        return None

    def _crossing(self, form: Form) -> tuple[Form, int]:
        """(r, s), such that the form has the sign of s*(x - r)."""
        with suppress(NoClosedFormError):
            return self._of_two_terms(form)
        scale, monomial = factored(form, self.region.ranges).as_product
        rest = ONE * scale
        for pair in monomial:
            factor = product(1, [pair])
            rest *= self.region.sign(factor, True) or factor
        return self._of_two_terms(rest)

    def _sign_of(self, form: Form) -> int:
        if sign := self.outer.sign(form, True):
            return sign
        raise Unsure(Fact(form * (1 / form.as_product[0]), True).tree, self.tree)

    def _of_two_terms(self, form: Form) -> tuple[Form, int]:
        """a u + b v has the sign of a v (u/v + b/a), and u/v is undone."""
        key, region, outer = self.key, self.region, self.outer
        groups = by_unknown(form.expanded, key)
        if len(groups) == 1:
            groups.setdefault(ONE, ZERO)
        if len(groups) != 2:
            raise self._none()
        (u, a), (v, b) = sorted(groups.items(), key=lambda pair: pair[0] is ONE)
        if v is not ONE and not outer.sign(a, True):
            (u, a), (v, b) = (v, b), (u, a)
        way = self._sign_of(a) * region.sign(v, True)
        if not way:
            raise self._none()
        level = -b * inverse(a, outer)
        monomial = (u * inverse(v, region)).as_product[1]
        if len(monomial) != 1:
            raise self._none()
        ((atom, p),) = monomial
        if key not in atom.tree.names:
            inner = p * logarithm(atom.form, outer) - logarithm(level, outer)
        elif key in p.names:
            raise self._none()
        elif p is not ONE:
            direction, base, is_odd = self._sign_of(p), atom.form, (p.integer or 0) % 2
            if p.integer and region.shows(-base, True):
                base, level, way = (-base, -level, -way) if is_odd else (-base, level, way)
            if not (is_odd and direction > 0):  # which rises along the whole line
                region.require(base, direction < 0)
            outer.require(level, True)
            inner, way = base - power(level, inverse(p, outer), outer), way * direction
        elif atom.form is variable(key):
            return level, way
        elif atom.op == "log":
            inner = atom.args[0] - exponential(level)
        else:
            raise self._none()
        root, further = self._of_two_terms(inner)
        return root, way * further


def _is_proved(test: Node, region: Region) -> bool:
    with suppress(Unsure):
        return truth(test, region) is True
    return False
