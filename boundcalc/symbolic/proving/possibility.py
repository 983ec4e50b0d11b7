"""Whether any point meets a question's hypotheses. Anything is true of no point."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, is_reflexive, joined, number, rewrite, subtrees
from boundcalc.numeric.brackets import is_monotone
from boundcalc.numeric.enclosures import with_numbers
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.region import Region
from boundcalc.numeric.normal_form.rewriting import known_truth
from boundcalc.numeric.normal_form.trees import instance, plain
from boundcalc.symbolic.algebra.question import NoPointError, Question
from boundcalc.symbolic.proving.simple_points import (
    has_simple_point,
    has_value,
    meets,
    meets_a_line,
    truth_along,
)

_SECONDS = 4.0


def is_possible(question: Question, region: Region) -> bool:
    """True if a point is proved to exist, and False if that stays open. Raises if none does."""
    if not any(test.names & question.brackets.keys() for test in question.hypotheses):
        return _has_point(question, region)
    # The true constants are not known, so one point must serve at every corner of their brackets.
    if _has_point(question, region) and (strict := _at_every_corner(question)):
        with suppress(NoPointError):
            return _has_point(strict, strict.region(region.oracle))
    return False


def refuse_contradiction(question: Question, region: Region) -> None:
    """Raise unless the hypotheses are shown to be possible."""
    if not is_possible(question, region):
        raise UndecidedError("no point was shown to meet the assumptions and the conditions")


def _at_every_corner(question: Question) -> Question | None:
    tests = question.hypotheses
    for key, between in question.brackets.items():
        if not all(is_monotone(test, key, {}, question.symbols, {}) for test in tests):
            return None
        tests = tuple(with_numbers(test, {key: end}) for test in tests for end in between[:2])
    return replace(question, hypotheses=tuple(dict.fromkeys(tests)))


def _has_point(question: Question, region: Region) -> bool:
    question = _tidied(question)
    if has_simple_point(question, region):
        return True
    found = [_settled(part, part.region(region.oracle)) for part in _independent_parts(question)]
    if False in found:
        raise NoPointError("no point meets the domains, the assumptions and the conditions")
    return all(found)


def _tidied(question: Question) -> Question:
    def spelled_out(node: Node) -> Node:
        # The evaluator takes a <= a as true, whether or not a has a value.
        return has_value(node.args[0]) if is_reflexive(node) else node

    tests = (rewrite(plain(test), spelled_out) for test in question.hypotheses)
    return replace(question, hypotheses=tuple(dict.fromkeys(chain(*map(conjuncts, tests)))))


def _independent_parts(question: Question) -> Iterator[Question]:
    """Groups of hypotheses that share no symbol. What is asked under them does not matter."""
    groups = [frozenset({key}) for key in question.symbols] or [frozenset[str]()]
    for test in question.hypotheses:
        if linked := [group for group in groups if group & test.names]:
            groups = [*(g for g in groups if g not in linked), test.names.union(*linked)]
    for group in groups:
        tests = tuple(test for test in question.hypotheses if test.names <= group)
        yield Question(number(0), tests, {key: question.symbols[key] for key in sorted(group)})


def _settled(question: Question, region: Region) -> bool | None:
    if has_simple_point(question, region):
        return True
    if region.is_plainly_empty:
        return False
    from boundcalc.symbolic.proving.real_algebra import find_point  # z3 is seldom needed

    known, guess = find_point(question, region)
    if known is not None:
        return known
    if guess is not None and meets(question, guess):
        return True
    deadline = time.monotonic() + _SECONDS
    for case, inside in _cases(question, region):
        if time.monotonic() > deadline:
            break
        if has_simple_point(case, inside) or meets_a_line(case, inside, deadline):
            return True
    return False if _is_contradictory(question, region, deadline) else None


def _is_contradictory(question: Question, region: Region, deadline: float) -> bool:
    tests, start = list(question.hypotheses), Region(question.symbols, region.oracle)
    if len(question.symbols) == 1 and tests:
        pieces = truth_along(joined("and", tests), next(iter(question.symbols.values())), deadline)
        if pieces and all(piece.truth is False for piece in pieces):
            return True
    return False in (known_truth(t, given(start, [u for u in tests if u is not t])) for t in tests)


def _cases(question: Question, region: Region) -> Iterator[tuple[Question, Region]]:
    """The question, then ever narrower ones: a point of any of them gives a point of the first."""
    waiting = [question]
    for case in waiting:
        with suppress(InputError):  # a substitution may divide by 0
            inside = region if case is question else case.region(region.oracle)
            yield case, inside
            waiting += (new for new in map(_tidied, _narrower(case, inside)) if new not in waiting)


def _narrower(question: Question, region: Region) -> Iterator[Question]:
    """One side of an `or`, or one symbol at a bound, which may be irrational, or between two."""
    tests = question.hypotheses
    if either := next((test for test in tests if test.op == "or"), None):
        rest = [test for test in tests if test is not either]
        yield from (replace(question, hypotheses=(*rest, side)) for side in either.args)
        return
    angles = {key for node in subtrees(*tests) if node.op in ("sin", "cos") for key in node.names}
    for key, symbol in question.symbols.items():
        lows, highs = (region.ends_of(key, side) for side in (-1, 1))
        closed = (end for end in (*lows, *highs) if not end.strict)
        values = [end.form.tree for end in closed if end.form.rational is None]
        values += [instance("(x + y)/2", a.form.tree, b.form.tree) for a in lows for b in highs]
        values += map(instance, ("pi/2", "-pi/2", "pi") if key in angles else ())
        if symbol.integer:
            values = [call(way, value) for value in values for way in ("ceil", "floor")]
        values += _far_values(tests, symbol)
        for value in dict.fromkeys(values):
            there = question.with_value(key, value, is_whole=True)
            yield replace(there, hypotheses=(has_value(value), *there.hypotheses))


def _far_values(tests: Sequence[Node], symbol: Symbol) -> Iterator[Node]:
    """Powers of 2 whose logarithm passes a number that a logarithm of the symbol is set against."""
    for test in tests:
        if any(node.op == "log" and symbol.name in node.names for node in subtrees(test)):
            for side in (side for side in test.args if not side.names):
                far = instance("4^ceil(abs(x))", side)
                yield from [far] if symbol.integer else [far, instance("1/x", far)]
