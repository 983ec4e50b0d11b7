"""Expression trees that keep the author's order and compute nothing when they are built.

sympy evaluates as it builds, which reorders terms, hides 0/0 and hangs on 9^9^9. So formulas are
kept as these trees, and become sympy only on request.
"""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from boundcalc.errors import InputError

MAX_DEPTH = 100
MAX_SIZE = 20_000

COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}
OPPOSITES = {"lt": "ge", "le": "gt", "eq": "ne", "ne": "eq", "ge": "lt", "gt": "le"}
MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}  # with the sides exchanged
# Comparisons up to a constant factor. Only `prove` takes them, so they are not among the truths.
ORDER_RELATIONS = {"lesssim": "<~", "gtrsim": ">~", "asymp": "≍"}
TRUTH_OPS = frozenset({*COMPARISONS, "and", "or", "not"})


class Binder(NamedTuple):
    """How an op is written that binds a name within its body, between two limits."""

    arguments: str  # as a user writes them: the body, the name and the limits
    sympy: str
    latex: str
    is_discrete: bool = True  # the name takes whole values only


BINDER_NOTATION = {
    "sum": Binder("term, index, first, last", "Sum", r"\sum_{{{name} = {0}}}^{{{1}}} {body}"),
    "prod": Binder("term, index, first, last", "Product", r"\prod_{{{name} = {0}}}^{{{1}}} {body}"),
    "integral": Binder(
        "integrand, variable, from, to",
        "Integral",
        r"\int_{{{0}}}^{{{1}}} {body}\,\mathrm{{d}}{name}",
        is_discrete=False,
    ),
}
BINDERS = frozenset(BINDER_NOTATION)


class Node:
    """One operation and its arguments. Equal trees are one object, so `is` compares them.

    | op | args | value |
    |---|---|---|
    | number | | a Fraction >= 0 with a finite decimal form |
    | name | | the name |
    | pi, e, oo | | |
    | add, mul, and, or | two or more; `a - b` is add(a, neg(b)) | |
    | neg, not, div, pow, a comparison, a function | its operands | |
    | cases | test, value, test, value, ..., otherwise | |
    | sum, prod, integral: the binders | body, first, last | the name that it binds |
    | at | the substituted values | (entry's name, substituted names) |

    `last` may be oo. Either end of an integral may be oo or neg(oo), and it changes sign when they
    are exchanged. A sum that ends before it starts is 0, and such a product is 1.
    """

    __slots__ = ("__weakref__", "args", "depth", "names", "op", "size", "value")

    op: str
    args: tuple["Node", ...]
    value: Any
    names: frozenset[str]  # the free names
    depth: int
    size: int  # counts a shared subtree each time that it occurs

    def __new__(cls, op: str, args: tuple["Node", ...] = (), value: Any = None) -> "Node":
        # Integers hash faster than a Fraction, and still compare while Python shuts down.
        key = (op, args, value.as_integer_ratio() if op == "number" else value)
        if (known := _interned.get(key)) is not None:
            return known
        self = super().__new__(cls)
        self.op, self.args, self.value = op, args, value
        self.depth = 1 + max((arg.depth for arg in args), default=0)
        self.size = 1 + sum(arg.size for arg in args)
        if self.depth > MAX_DEPTH:
            raise InputError(f"the expression is nested more than {MAX_DEPTH} levels deep")
        if self.size > MAX_SIZE:
            raise InputError(f"the expression has more than {MAX_SIZE:,} terms once expanded")
        self.names = _free_names(self)
        return _interned.setdefault(key, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        return str(self.value) if self.op in ("name", "number") else f"{self.op}{self.args}"

    @property
    def binds(self) -> str | None:
        """The name that a binder binds, such as a sum's index."""
        return self.value if self.op in BINDERS else None

    @property
    def binds_integer(self) -> bool:
        """Whether it binds an index, as a sum or a product does, and not a real variable."""
        return self.op in BINDERS and BINDER_NOTATION[self.op].is_discrete

    @property
    def outer_args(self) -> tuple["Node", ...]:
        """The arguments in which every name means what it does outside: all but a binder's body."""
        return self.args[1:] if self.op in BINDERS else self.args

    @property
    def body_names(self) -> frozenset[str]:
        """The free names of a binder's body."""
        return self.args[0].names - {self.value}

    def with_args(self, args: Iterator["Node"] | list["Node"]) -> "Node":
        return Node(self.op, tuple(args), self.value)


_interned: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def _free_names(node: Node) -> frozenset[str]:
    if node.op == "name":
        return frozenset({node.value})
    if node.binds:
        return node.body_names.union(*(limit.names for limit in node.outer_args))
    own = frozenset({node.value[0]} if node.op == "at" else ())
    return own.union(*(arg.names for arg in node.args))


def call(op: str, *args: Node) -> Node:
    return Node(op, args)


def name(text: str) -> Node:
    return Node("name", value=text)


def number(value: Fraction | int) -> Node:
    """The tree of a rational number, as a person would write it: -3, 1/2."""
    if value < 0:
        return call("neg", number(-value))
    if value.denominator != 1:
        return call("div", number(value.numerator), number(value.denominator))
    return Node("number", value=Fraction(value))


def difference(left: Node, right: Node) -> Node:
    return call("add", left, call("neg", right))


def negated(test: Node) -> Node:
    return call(OPPOSITES[test.op], *test.args) if test.op in OPPOSITES else call("not", test)


def ordered_sides(test: Node) -> tuple[Node, ...]:
    """The smaller and the larger side of an inequality; nothing for any other tree."""
    return test.args[:: 1 if test.op[0] == "l" else -1] if test.op in MIRRORED else ()


def joined(op: str, parts: list[Node]) -> Node:
    """`parts` under an operation that takes any number of them; one part stands alone."""
    return parts[0] if len(parts) == 1 else call(op, *parts)


def as_fraction(node: Node) -> Fraction | None:
    """The value of a signed number or a quotient of two, else None."""
    if node.op == "number":
        return node.value
    if node.op == "neg" and (inner := as_fraction(node.args[0])) is not None:
        return -inner
    if node.op == "div":
        top, bottom = map(as_fraction, node.args)
        return top / bottom if top is not None and bottom else None
    return None


def infinite_sign(end: Node) -> int:
    """1 for oo, -1 for -oo, and 0 for a finite end of a binder."""
    return -infinite_sign(end.args[0]) if end.op == "neg" else int(end.op == "oo")


def is_decimal(value: Fraction | int) -> bool:
    """Whether its decimal digits end."""
    return 10 ** value.denominator.bit_length() % value.denominator == 0


def decimal_text(value: Fraction | int) -> str:
    """Every digit of a finite decimal. `str` refuses an integer of more than 4,300 digits."""
    if value.denominator == 1:
        return f"{Decimal(value.numerator):f}"
    places = value.denominator.bit_length()
    sign, digits, _ = Decimal(int(value * 10**places)).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}".rstrip("0")


def subtrees(*roots: Node) -> list[Node]:
    """Each distinct subtree once, after its arguments."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for arg in node.args:
                visit(arg)
            seen[node] = None

    for root in roots:
        visit(root)
    return list(seen)


def bound_names(*roots: Node) -> set[str]:
    return {node.binds for node in subtrees(*roots) if node.binds}


def rewrite(root: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply `rule` to every subtree, from the leaves up."""
    done: dict[Node, Node] = {}
    for node in subtrees(root):
        done[node] = rule(node.with_args(done[arg] for arg in node.args))
    return done[root]


def is_reflexive(test: Node) -> bool:
    """Whether it is a <= a, a == a or a >= a."""
    return test.op in ("le", "eq", "ge") and test.args[0] is test.args[1]


def replaced(root: Node, old: Node, new: Node) -> Node:
    """With `new` for each `old`, except in a body whose bound name gives either another meaning."""
    if root is old or root.size <= old.size:
        return new if root is old else root
    if root.binds in old.names | new.names:
        return root.with_args([root.args[0], *(replaced(end, old, new) for end in root.outer_args)])
    return root.with_args(replaced(arg, old, new) for arg in root.args)


def substitute(root: Node, values: Mapping[str, Node]) -> Node:
    """Replace free names, all at once. A bound name is renamed rather than capture one."""
    if root.names.isdisjoint(values):
        return root
    if root.op == "name":
        return values[root.value]
    outer = [substitute(arg, values) for arg in root.outer_args]
    if not root.binds:
        return root.with_args(outer)
    inner = {key: values[key] for key in root.body_names if key in values}
    taken = root.body_names.union(*(value.names for value in inner.values()))
    index = root.binds
    while index in taken:
        index += "_"
    body = substitute(root.args[0], {**inner, root.binds: name(index)})
    return Node(root.op, (body, *outer), index)
