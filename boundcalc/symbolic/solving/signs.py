"""The signs that a closed form rests on: proved from values, domains and assumptions, or stated."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, suppress
from functools import cache, partial, reduce
from math import prod
from operator import or_

from boundcalc.errors import InputError
from boundcalc.language.functions import FUNCTIONS, ends
from boundcalc.language.grammar import parse
from boundcalc.language.like_terms import cancelled_difference
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import (
    Node,
    as_fraction,
    call,
    joined,
    number,
    ordered_sides,
    substitute,
    subtrees,
)
from boundcalc.numeric.balls import exact
from boundcalc.numeric.enclosures import decide, with_numbers
from boundcalc.numeric.intervals import POSITIVE, REALS, Interval, image, of_symbol, point
from boundcalc.numeric.normal_form.forms import Form
from boundcalc.numeric.normal_form.presentation import presentable
from boundcalc.numeric.normal_form.region import Fact, Region, Unsure, narrowed
from boundcalc.numeric.normal_form.rewriting import form_of, truth
from boundcalc.numeric.normal_form.trees import instance
from boundcalc.symbolic.algebra.question import Question
from boundcalc.symbolic.search.line import NumberLine
from boundcalc.symbolic.solving.problem import Problem

_ARITHMETIC = ("add", "neg", "mul", "div", "pow", "sqrt", "exp")
_ZERO = number(0)


class NoClosedForm(Exception):
    """`missing` is a fact about the unknown that would have let the work go on."""

    def __init__(self, missing: Node | None = None) -> None:
        super().__init__(missing)
        self.missing = missing


def beyond_by(side: int, strictly: bool) -> str:
    """The comparison that puts its left side above the right, or for side -1 below."""
    return (("le", "lt"), ("ge", "gt"))[side > 0][strictly]


def _gap(test: Node) -> Node:
    larger, smaller = ordered_sides(test)[::-1] or test.args
    return larger if smaller is _ZERO else cancelled_difference(larger, smaller)


def _has_sign(x: Node, sign: int) -> Node:
    """x > 0 or x < 0, with each term on the side where it is added."""
    terms = x.args if x.op == "add" else (x,)
    added = [term for term in terms if term.op != "neg"]
    taken = [term.args[0] for term in terms if term.op == "neg"]
    left, right = (joined("add", side or [_ZERO]) for side in (added, taken))
    if not left.names:
        left, right, sign = right, left, -sign
    return call("gt" if sign > 0 else "lt", left, right)


def monotone_interval(op: str) -> str | None:
    """The interval on which a function is strictly monotone and has its recorded inverse."""
    record = FUNCTIONS[op]
    return next(iter(record.rises + record.falls), None) if record.is_continuous else None


class Signs:
    """What is known of a problem, while its unknown is on `line` and its target is defined.

    `constants` are the entries that do not depend on the unknown, and keep their names. `provisos`
    are the facts about the parameters that were needed and not proved. Only with `proves` is the
    prover asked, which takes a time limit. Use it under `working_precision`.
    """

    def __init__(self, problem: Problem, line: NumberLine, proves: bool) -> None:
        self._numbers, self._line, self._proves = problem.numbers, line, proves
        self._symbols = {**problem.catalogue.symbols, line.name: line}
        self._names = problem.statement.parameters
        self.hypotheses = [c.obligation for c in problem.assumptions]
        self.defined: list[Node] = []  # what the unknown meets where the target has a value
        self.provisos: list[Node] = []
        self._recorded: dict[Node, int] = {}
        self._region = cache(self._region_under)
        self.constants: dict[str, Node] = {}
        for entry in problem.statement.rests_on:
            tree = problem.bindings.statement(entry.name, (problem.unknown,)).tree
            if entry.kind == "constant" and tree.names and problem.unknown not in tree.names:
                self.constants[entry.name] = tree
        self._range = cache(self._enclosed)

    def truth(self, test: Node) -> bool | None:
        """A test at the parameters, or None if it needs one that is unset."""
        test = substitute(test, self.constants)
        return decide(test, self._numbers) if test.names <= self._numbers.keys() else None

    def _in_unset(self, tree: Node) -> Node:
        return with_numbers(substitute(tree, self.constants), self._numbers)

    def question(self, *tests: Node) -> Question:
        """These hypotheses, on the parameters that have no value."""
        symbols = {key: self._symbols[key] for key in sorted(self._names - self._numbers.keys())}
        trees = (tree for test in tests if (tree := self._in_unset(test)).names)
        return Question(_ZERO, tuple(trees), symbols)

    def _region_under(self, *tests: Node) -> Region:
        if not self._proves:
            return self.question(*tests).region(lambda fact, region: False)
        from boundcalc.symbolic.proving.search import ProofSearch  # only a formula needs it

        return self.question(*tests).region(ProofSearch())

    @property
    def region(self) -> Region:
        return self._region(*self.hypotheses, *self.defined, *self.provisos)

    def holds(self, test: Node, *more: Node) -> bool | None:
        """True or False if that is proved from the hypotheses, the provisos and `more`."""
        if (known := self.truth(test)) is not None:
            return known
        # a*n > 0 would give a > 0, which the answer must state as a proviso.
        defined = self.defined if self._line.name in test.names else ()
        if test in (tests := (*self.hypotheses, *defined, *self.provisos, *more)):
            return True
        with suppress(Unsure, InputError):
            return truth(self._in_unset(test), self._region(*tests))
        return None

    def require(self, test: Node) -> None:
        """Go on only where a test holds: it is proved, or becomes a proviso."""
        if (known := self.holds(test)) is False:
            raise NoClosedForm
        if known is None and self._line.name in test.names:
            raise NoClosedForm(test)
        self.provisos += [] if known else [test]

    def require_positive(self, *trees: Node) -> None:
        """Or zero, where only that is known."""
        if any(self.needed(tree, 1, False) != 1 for tree in trees):
            raise NoClosedForm

    def record(self, sign: int, *trees: Node) -> None:
        """A strict sign that the caller has proved."""
        self._recorded |= dict.fromkeys(trees, sign)
        self._range.cache_clear()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """What an attempt that fails has taken for granted is forgotten."""
        before = list(self.provisos), dict(self._recorded)
        try:
            yield
        except NoClosedForm:
            self.provisos, self._recorded = before
            self._range.cache_clear()
            raise

    def sign(self, x: Node, strictly: bool = True) -> int:
        """`of`, and failing that what can be proved."""
        if (sign := self.of(x, strictly)) or self.truth(call("gt", x, _ZERO)) is not None:
            return sign
        for sign, op in zip((1, -1), ("gt", "lt") if strictly else ("ge", "le"), strict=True):
            if self.holds(call(op, x, _ZERO)):
                return sign
        return 0

    def needed(self, x: Node, hoped: int = 0, strictly: bool = True) -> int:
        """The sign of x, with provisos if need be. They make letters positive, and x as `hoped`."""
        if sign := self.sign(x, strictly):
            return sign
        if x.op == "neg":
            return -self.needed(x.args[0], -hoped, strictly)
        if x.op in ("mul", "div"):
            factors = sorted(x.args, key=lambda f: (not self.sign(f), self._is_signed(f)))
            sign = prod(self.needed(factor, 0, strictly) for factor in factors[:-1])
            return sign * self.needed(factors[-1], hoped * sign, strictly)
        if x.op in ("pow", "sqrt"):
            exponent = as_fraction(x.args[1]) if x.op == "pow" else None
            is_whole = exponent is not None and exponent.denominator == 1
            is_odd = exponent is not None and exponent % 2 == 1
            sign = self.needed(x.args[0], hoped if is_odd else 1)
            if sign < 0 and not is_whole:
                raise NoClosedForm
            sign = sign if is_odd else 1
        elif self._line.name in x.names:
            signs = {self.needed(term, 0, False) for term in x.args} if x.op == "add" else {0}
            if len(signs) > 1 or not (sign := self.sign(x, strictly)):
                raise NoClosedForm(_has_sign(x, self.sign(x, False) or hoped or 1))
            if not strictly:
                return sign
        elif x.op == "log" and x.args[0].op == "div":
            sign, (top, bottom) = self.sign(x, False) or hoped or 1, x.args[0].args
            way = sign * self.needed(bottom)
            self.needed(top)
            self.require(call("gt" if way > 0 else "lt", top, bottom))
        elif x.op == "log":
            sign = self.sign(x, False) or hoped or 1
            self.require(call("gt" if sign > 0 else "lt", x.args[0], number(1)))
        else:
            self.require(_has_sign(x, sign := self.sign(x, False) or hoped or 1))
        self.record(sign, x)
        return sign

    @staticmethod
    def _is_signed(x: Node) -> bool:
        """Whether one expects it to have either sign, as a logarithm or a difference may."""
        return any(part.op in ("log", "neg") for part in subtrees(x))

    def form(self, tree: Node, opaque: Set[Node]) -> Form:
        """The normal form in the parameters' names, with functions of them left as written."""

        def shows(fact: Fact, region: Region) -> bool:
            return self.sign(fact.form.tree, fact.strict) == 1

        key, asked = self._line.name, set()
        calls = (n for n in subtrees(tree) if n.args and n.op not in _ARITHMETIC)
        kept = frozenset({*opaque, *(node for node in calls if key not in node.names)})
        while True:
            try:
                form = form_of(tree, Region(self._plain_symbols(tree), shows, opaque=kept))
                break
            except Unsure as unsure:
                test = unsure.test
            if test is None or test in asked or test.op not in ("lt", "le", "gt", "ge", "ne"):
                raise NoClosedForm
            asked.add(test)
            self.needed(_gap(test), test.op != "ne", test.op not in ("le", "ge"))
        for part in subtrees(form.tree):  # log(a*n) leaves a log(a), which tidying may hide
            if part.op == "log" and key not in part.names and part not in kept:
                self.require_positive(part.args[0])
        return form

    def _plain_symbols(self, *trees: Node) -> dict[str, Symbol]:
        """Of a parameter that is set, and of a constant, only the sign is used."""
        found = {}
        for node in subtrees(*trees):
            if node.op == "name":
                symbol = self._symbols.get(node.value) or Symbol(node.value)
                if sign := self.of(node, True) or self.of(node):
                    symbol = narrowed(symbol, -sign, 0, bool(self.of(node, True)))
                found[node.value] = symbol
        return found

    def shown(self, tree: Node, *, is_proviso: bool = False) -> Node:
        """As an author would print it. A rounding stays, lest a formula become a bare number."""
        parts = tree.args if tree.op == "add" else ()
        if tree.op in ("min", "max"):
            return joined(tree.op, list(dict.fromkeys(map(self.shown, tree.args))))
        if not tree.names and any(part.op in ("floor", "ceil") for part in (tree, *parts)):
            return tree.with_args([self.shown(arg) for arg in tree.args])
        return self.presenter(tree, is_proviso)()

    def presenter(self, tree: Node, is_proviso: bool = False) -> Callable[[], Node]:
        """`presentable`, put off until it is wanted."""
        tests = [] if is_proviso else [*self.hypotheses, *self.provisos]
        tests = [test for test in tests if self._line.name not in test.names]
        return partial(presentable, tree, self._plain_symbols(tree, *tests), tests)

    def of(self, x: Node, strictly: bool = False) -> int:
        """By its range: 1 if it is never negative where it is defined, -1 if never positive."""
        span = self._range(x)
        return span.is_above_zero(strictly) - (-span).is_above_zero(strictly)

    def _enclosed(self, x: Node) -> Interval:
        if (value := as_fraction(x)) is not None:
            return point(exact(value))
        if x in self._recorded:
            return POSITIVE * point(self._recorded[x])
        if (positive := self.truth(call("gt", x, _ZERO))) is not None:
            return POSITIVE * point(1 if positive else -bool(self.truth(call("lt", x, _ZERO))))
        if x.op == "name":
            constant = self.constants.get(x.value)
            return self._range(constant) if constant else of_symbol(self._symbols[x.value])
        if x.op == "cases":
            return reduce(or_, map(self._range, (*x.args[1::2], x.args[-1])))
        if x.op == "factorial":
            return self._range(instance(FUNCTIONS[x.op].identity, *x.args))
        if x.op == "binomial":
            parts = x.args[1], cancelled_difference(*x.args)
            return POSITIVE if all(self._range(p).is_above_zero(False) for p in parts) else REALS
        return REALS if x.binds else image(x.op, [self._range(arg) for arg in x.args])

    def confine(self, x: Node, interval: str, may_touch: bool) -> None:
        """Require x to lie in an interval; with `may_touch`, an open end does no harm."""
        low, high, low_open, high_open = ends(interval)
        for end, side, is_open in ((low, 1, low_open), (high, -1, high_open)):
            if end is None:
                continue
            gap = x if end == "0" else cancelled_difference(x, parse(end))
            if (may_touch or not is_open) and self.of(gap) == side:
                continue
            if end != "0" or self._line.name in x.names:
                self.require(call(beyond_by(side, is_open), x, parse(end)))
            elif self.needed(x, side, is_open) != side:
                raise NoClosedForm
