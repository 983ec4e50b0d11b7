"""The events on which entries hold, and the union bound on all of them together."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from boundcalc.errors import InputError
from boundcalc.language.like_terms import cancelled_difference, collected
from boundcalc.language.signs import is_evident
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, number

_ZERO, _ONE = number(0), number(1)


@dataclass(frozen=True)
class Event:
    """That an entry holds at some values. Two are one event only if all of this is equal."""

    entry: str
    failure: Node  # an upper bound on the probability that it does not
    at: tuple[Node, ...]  # the values of the entry's parameters

    def mapped(self, change: Callable[[Node], Node]) -> "Event":
        return Event(self.entry, change(self.failure), tuple(map(change, self.at)))

    def where(self, guard: Node) -> "Event":
        """It is needed only where the guard holds."""
        return replace(self, failure=call("cases", guard, self.failure, _ZERO))

    def for_all(self, binder: Node, symbols: Mapping[str, Symbol]) -> "Event":
        """At every value of the name that `binder` binds.

        Each term of a finite sum counts, even one that does not show the index: a sum over K arms
        of one bound speaks of K events.
        """
        index, (first, last) = binder.value, binder.outer_args
        varies = any(index in node.names for node in (self.failure, *self.at))
        if not varies and (last.op == "oo" or not binder.binds_integer):
            return self
        if not binder.binds_integer:
            raise InputError(
                f"{self.entry} holds with a probability for one {index} at a time, "
                "so no union bound covers an integral over it"
            )
        at = tuple(Node("sum", (node, first, last), index) for node in (_ONE, *self.at))
        if index in self.failure.names or last.op == "oo":
            return Event(self.entry, Node("sum", (self.failure, first, last), index), at)
        count = collected([last, call("neg", first), _ONE])
        if not is_evident(call("gt", count, _ZERO), symbols):
            count = call("max", count, _ZERO)
        is_shared = self.failure.op == "div" and self.failure.args[1] is count
        total = self.failure.args[0] if is_shared else call("mul", count, self.failure)
        return Event(self.entry, total, at)


def failure_of(probability: Node) -> Node:
    return cancelled_difference(_ONE, probability)


def union_bound(events: Iterable[Event]) -> Node:
    """P[all hold] >= 1 - sum of P[one fails], however the events depend on each other."""
    return collected([_ONE, *(call("neg", event.failure) for event in events)])
