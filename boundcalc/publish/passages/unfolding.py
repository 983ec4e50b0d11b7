"""Which names a paper keeps and which it writes out, and the definitions of those that it keeps."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.records import Entry
from boundcalc.catalogue.roles import Role
from boundcalc.catalogue.spellings import left_side, spellings
from boundcalc.catalogue.statement import Condition
from boundcalc.errors import unknown
from boundcalc.language.signs import is_evident
from boundcalc.language.spelling import mentions, spelling_of
from boundcalc.language.tree import (
    Node,
    as_fraction,
    call,
    name,
    negated,
    number,
    rewrite,
    subtrees,
)
from boundcalc.publish.passages.chains import Chain, chain_of, relation

if TYPE_CHECKING:
    from boundcalc.numeric.conditions import CheckedCondition
    from boundcalc.numeric.parameters import Bindings


def _is_weaker(test: Node, others: set[Node], catalogue: Catalogue) -> bool:
    """Whether it is x/c <= r, with x >= 0 and c >= 1, where x <= r is required too."""
    if test.op != "le" or test.args[0].op != "div":
        return False
    (x, c), r = test.args[0].args, test.args[1]
    if call("le", x, r) not in others or (as_fraction(c) or 0) < 1:
        return False
    return is_evident(call("ge", x, number(0)), catalogue.symbols)


def nontrivial_conditions(conditions: Iterable[Condition], catalogue: Catalogue) -> list[Condition]:
    """Without a kept domain, the condition that a default is chosen to meet, or an implied one."""
    kept = [c for c in conditions if not (c.domain or c.is_tautology)]
    required = {condition.obligation for condition in kept}
    return [c for c in kept if not _is_weaker(c.obligation, required, catalogue)]


@dataclass
class Unfolding:
    """Turns expressions as they are written into trees to print.

    An entry with a symbol keeps its name unless it is in `expand`, and any other is written out.
    A default such as alpha keeps its name too, if it has one value throughout.
    """

    catalogue: Catalogue
    written: Node
    given: frozenset[str] = frozenset()
    bound: Mapping[str, Node] = field(default_factory=dict)
    expand: Iterable[str] = ()

    def __post_init__(self) -> None:
        catalogue = self.catalogue
        self.statement = catalogue.statement(self.written, self.given, self.bound)
        known = {*catalogue.entries, *self.statement.defaults}
        self._expand = known if "all" in self.expand else set(self.expand)
        for key in sorted(self._expand - known - catalogue.symbols.keys()):
            raise unknown("formula to expand", key, known)
        self.defaults = {
            key: tree
            for key, tree in self.statement.defaults.items()
            if catalogue.symbols[key].fallback
            or (
                key not in {*self._expand, *self.statement.parameters}
                and self._in_parameters(self.written, {key: tree}) is self.statement.tree
            )
        }

    @classmethod
    def under(cls, written: Node, bindings: "Bindings", expand: Iterable[str] = ()) -> "Unfolding":
        return cls(bindings.catalogue, written, bindings.given, bindings.trees, expand)

    def _in_parameters(self, written: Node, defaults: Mapping[str, Node]) -> Node:
        return self.catalogue.statement(written, self.given, {**self.bound, **defaults}).tree

    def __call__(self, node: Node) -> Node:
        entry = self.catalogue.entry_of(node)
        if entry is None:
            return node.with_args([self(arg) for arg in node.args])
        is_lettered = entry.latex or (entry.custom and entry.kind == "constant")
        has_symbol = is_lettered and _names_its_value(entry)
        if node.op == "name" and has_symbol and entry.name not in self._expand:
            return node
        return self.body(node)

    def right(self) -> Node:
        """What is written; of an entry, its formula."""
        return (self.body if self.catalogue.entry_of(self.written) else self)(self.written)

    def body(self, node: Node) -> Node:
        """The right side of an entry, with any substitution made."""
        key, names = (
            node.value[0] if node.op == "at" else node.value,
            self.catalogue.values_in(node),
        )
        settled = {*self.given, *self.bound, *self.defaults, *names}
        tree = self.catalogue[key].written
        chosen = self.catalogue.statement(key, settled).defaults
        used = tree.names | self.catalogue.entries[key].defaults.keys()
        own = {word for word in used & chosen.keys() if not self.catalogue.symbols[word].fallback}
        for values in (
            {parameter: value for parameter, value in chosen.items() if parameter in own},
            names,
        ):
            tree = self.catalogue.substitute_written(tree, values) if values else tree
        return self._tidied(self(tree)) if names else self(tree)

    def _tidied(self, tree: Node) -> Node:
        """A substitution's powers of powers, as an author would print them."""
        if tree.op in ("add", "neg"):  # Each term has a meaning of its own.
            return tree.with_args([self._tidied(term) for term in tree.args])
        if not any(_is_untidy(node) for node in subtrees(tree)):
            return tree  # The order of its factors is the author's.
        from boundcalc.numeric.normal_form.presentation import presentable

        return presentable(rewrite(tree, self._one_power), self.catalogue.symbols)

    def _one_power(self, node: Node) -> Node:
        """(a^p)^q = a^(p*q) and 1/a^(-p) = a^p, for a > 0."""
        is_reciprocal = node.op == "div" and node.args[0] is number(1)
        power, outer = (node.args[1], None) if is_reciprocal else (*node.args, None, None)[:2]
        if not (power and power.op == "pow" and (is_reciprocal or node.op == "pow")):
            return node
        base, inner = power.args
        if not is_evident(call("gt", base, number(0)), self.catalogue.symbols):
            return node
        if outer is None:
            return call("pow", base, inner.args[0]) if inner.op == "neg" else node
        return call("pow", base, call("mul", inner, outer))

    def condition(self, condition: Condition) -> Node:
        """With the names of entries, unless they would be read with the wrong default."""
        written = condition.written
        if self._in_parameters(written, self.defaults) is not condition.test:
            written = condition.test
        if condition.guard:
            written = call("or", _negation(condition.guard), written)
        return self(written)

    def conditions(self, conditions: Iterable[Condition]) -> list[Chain]:
        tests = map(self.condition, nontrivial_conditions(conditions, self.catalogue))
        return [chain_of(test) for test in dict.fromkeys(tests)]

    def open_conditions(self, conditions: Iterable["CheckedCondition"]) -> list[Chain]:
        return self.conditions(c.condition for c in conditions if c.holds is None)

    def meaning(self, key: str) -> Node | None:
        if key in self.defaults:
            return self(self.defaults[key])
        entry = self.catalogue.entries.get(key)
        return self.body(name(key)) if entry and _names_its_value(entry) else None

    def definitions(self, chains: Iterable[Chain], defined: Iterable[str] = ()) -> list[Chain]:
        """Of each name in the chains and in its own definition, in the order of appearance."""
        pending = [node for chain in chains for node in chain.nodes]
        seen, found = set(defined), []
        for node in pending:
            for key in names_in_order(node):
                if key not in seen and (meaning := self.meaning(key)) is not None:
                    entry = self.catalogue.entries.get(key)
                    rate = entry and entry.asymptotic and entry.kind == "constant"
                    found.append(relation(name(key), r"\asymp" if rate else "=", meaning))
                    pending.append(meaning)
                seen.add(key)
        return found

    def left(self) -> tuple[Node, str] | None:
        """For an entry, what it bounds or defines, and the sign that follows."""
        entry, statement = self.catalogue.entry_of(self.written), self.statement
        if entry is None:
            return None
        key, sign = entry.name, r"\asymp" if entry.asymptotic else "="
        if entry.kind != "constant":
            variant = "sorted" if statement.setting["domain"] == "simplex" else ""
            variant = "group" if statement.uses(Role.GROUP_FILL_DISTANCE) else variant
            key = left_side(entry.quantity, variant) if entry.quantity else key
            signs = (r"\lesssim", r"\gtrsim") if statement.asymptotic else (r"\leq", r"\geq")
            sign = signs[entry.kind == "lower"]
        if self.written.op == "at":
            # After a substitution, a left side that shows the old parameter would be wrong.
            spelled = spellings(self.catalogue.contents)
            changed = (
                spelled.get(k) or spelling_of(k) for k in self.catalogue.values_in(self.written)
            )
            if key == entry.name or any(mentions(spelled[key], old) for old in changed):
                return None
        return name(key), sign


def _is_untidy(node: Node) -> bool:
    """Whether it is a power of a power, divides by a negative one, or has one base twice."""
    if node.op in ("pow", "sqrt"):
        return node.args[0].op == "pow"
    if node.op == "div" and node.args[1].op == "pow" and node.args[1].args[1].op == "neg":
        return True
    factors = [f for arg in node.args for f in (arg.args if arg.op == "mul" else [arg])]
    bases = [f.args[0] if f.op == "pow" else f for f in factors if f.names]
    return node.op in ("mul", "div") and len(set(bases)) < len(bases)


def _names_its_value(entry: Entry) -> bool:
    """With no quantity, a bound's symbol stands for what it bounds."""
    return entry.kind == "constant" or bool(entry.quantity)


def _negation(test: Node) -> Node:
    if test.op in ("and", "or"):
        return call("or" if test.op == "and" else "and", *map(_negation, test.args))
    return test.args[0] if test.op == "not" else negated(test)


def names_in_order(node: Node) -> Iterator[str]:
    return (leaf.value for leaf in subtrees(node) if leaf.op == "name")
