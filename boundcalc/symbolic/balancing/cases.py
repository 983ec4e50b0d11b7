"""Deciding the signs of exponents, and splitting into cases where the hypotheses leave one open."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from boundcalc.errors import UndecidedError
from boundcalc.language.tree import Node, call, joined, negated
from boundcalc.numeric.normal_form.forms import Atom, Form, product
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.region import Fact, Region
from boundcalc.numeric.normal_form.trees import plain
from boundcalc.symbolic.algebra.question import Question

T = TypeVar("T", bound=Hashable)
Test = Node | bool

MAX_CASES = 200
_CLOSED = {"lt": "le", "gt": "ge"}


class _Open(Exception):
    """The test in its argument is proved neither true nor false."""


def both(first: Test, second: Test) -> Test:
    if isinstance(first, bool):
        return first and second
    return (second and first) if isinstance(second, bool) else call("and", first, second)


def either(first: Test, second: Test) -> Test:
    if isinstance(first, bool):
        return first or second
    return (second or first) if isinstance(second, bool) else call("or", first, second)


def opposite(test: Node) -> Node:
    return plain(negated(test))


class Cases:
    """The points that meet the hypotheses of `question`, and the tests of the `path` taken."""

    def __init__(self, question: Question, region: Region) -> None:
        self.question, self.region = question, region
        self.path: tuple[Node, ...] = ()
        self._possible: dict[frozenset[Node], bool] = {}

    def is_possible(self, *tests: Node) -> bool:
        """False only where it is proved that no point meets them."""
        from boundcalc.symbolic.proving.real_algebra import find_point  # z3 is seldom needed

        if (key := frozenset(tests)) not in self._possible:
            narrower = replace(self.question, hypotheses=(*self.question.hypotheses, *tests))
            self._possible[key] = find_point(narrower, self.region).is_possible is not False
        return self._possible[key]

    def reduced(self, form: Form) -> Form:
        """Factored, and with a - 1 cancelled against 1 - a."""
        scale, monomial = factored(form, self.region.ranges).as_product
        powers: list[tuple[Atom, Form]] = []
        for atom, p in monomial:
            other = next((seen for seen, _ in powers if seen.form is -atom.form), None)
            if other and p.integer:
                atom, scale = other, -scale if p.integer % 2 else scale
            powers.append((atom, p))
        return product(scale, powers)

    def quotient(self, top: Form, bottom: Form) -> Form:
        """The caller has shown that `bottom` is not 0 in this case."""
        scale, monomial = self.reduced(bottom).as_product
        return self.reduced(top * product(1 / scale, [(atom, -p) for atom, p in monomial]))

    def positive(self, form: Form, strictly: bool = True) -> Test:
        """form > 0 or form >= 0, without the factors that keep one sign."""
        scale, monomial = self.reduced(form).as_product
        kept = []
        for atom, p in monomial:
            if sign := self._constant_sign(atom.form):
                scale *= sign if (p.integer or 0) % 2 else 1
            else:
                kept.append((atom, -p if (p.integer or 0) < 0 else p))
        rest = product((scale > 0) - (scale < 0), kept)
        if self.region.shows(rest, strictly):
            return True
        return False if self.region.shows(-rest, not strictly) else Fact(rest, strictly).tree

    def _constant_sign(self, form: Form) -> int:
        if sign := self.region.sign(form, True):
            return sign
        signs = (s for s in (1, -1) if not self.is_possible(Fact(form * -s).tree))
        return next(signs, 0)

    def leads(self, gaps: Sequence[Form], strictly: bool) -> Test:
        """That the first gap which is not 0 is positive; or, unless `strictly`, that none is."""
        test: Test = not strictly
        for gap in reversed(gaps):
            if isinstance(test, bool):
                test = self.positive(gap, not test)
            else:
                test = either(self.positive(gap), both(self.positive(gap, False), test))
        return test

    def proves(self, test: Test) -> bool:
        return test if isinstance(test, bool) else not self.is_possible(*self.path, opposite(test))

    def holds(self, test: Test) -> bool:
        """Its truth in this case. If it has none, `split` starts again in two narrower ones."""
        if isinstance(test, bool):
            return test
        if (is_true := self.proves(test)) or not self.is_possible(*self.path, test):
            return is_true
        if test.op in ("and", "or"):
            return (all if test.op == "and" else any)(map(self.holds, test.args))
        raise _Open(test)

    def sign(self, form: Form) -> int:
        return 1 if self.holds(self.positive(form)) else -self.holds(self.positive(-form))

    def split(self, work: Callable[[], T]) -> list[tuple[Test, T]]:
        """Each result of `work`, and where it is the result. The cases cover every point."""
        found: dict[T, list[tuple[Node, ...]]] = {}
        waiting: list[tuple[Node, ...]] = [()]
        for _ in range(2 * MAX_CASES):
            self.path = waiting.pop()
            try:
                found.setdefault(work(), []).append(self.path)
            except _Open as open_test:
                (test,) = open_test.args
                waiting += [(*self.path, opposite(test)), (*self.path, test)]
            if not waiting:
                self.path = ()
                return [(self._union(paths), result) for result, paths in found.items()]
        raise UndecidedError(f"there are more than {MAX_CASES} cases; assume more of the exponents")

    def _union(self, paths: list[tuple[Node, ...]]) -> Test:
        """A short test that is true on exactly these paths."""
        if () in paths:
            return True
        outside = opposite(joined("or", [joined("and", list(path)) for path in paths]))
        if not self.is_possible(outside):
            return True
        # Every test met, and its closure, may describe a wider piece of the union.
        met = [test for path in paths for test in path]
        met += [call(_CLOSED.get(test.op, test.op), *test.args) for test in met]
        met += filter(None, map(_equality, list(met)))
        pieces: list[Node] = []
        for path in paths:
            if not pieces or self.is_possible(*path, *map(opposite, pieces)):
                true = [
                    t
                    for t in dict.fromkeys(met)
                    if t in path or not self.is_possible(*path, opposite(t))
                ]
                pieces.append(joined("and", self._widest(true, outside)))
        for piece in list(pieces):
            others = [other for other in pieces if other is not piece]
            if others and not self.is_possible(piece, *map(opposite, others)):
                pieces = others
        return joined("or", pieces)

    def _widest(self, tests: list[Node], outside: Node) -> list[Node]:
        """Without those that are not needed to keep clear of `outside`."""

        def turn(test: Node) -> tuple[int, int, int]:
            return -len(test.names), {"eq": 1, "lt": 0, "gt": 0}.get(test.op, 2), -test.size

        for test in sorted(tests, key=turn):
            others = [other for other in tests if other is not test]
            if others and not self.is_possible(*others, outside):
                tests = others
        for test, equal in [(test, _equality(test)) for test in tests]:
            if equal and test in tests and not self.is_possible(*tests, opposite(equal)):
                tests = [equal, *(t for t in tests if self.is_possible(equal, opposite(t)))]
        return tests


def _equality(test: Node) -> Node | None:
    return call("eq", *test.args) if test.op in ("le", "ge") else None
