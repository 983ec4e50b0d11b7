"""An expression in parameters only, with the hypotheses of everything that it rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from boundcalc.answers.notes import Note, NoteKind, note
from boundcalc.catalogue.events import Event, union_bound
from boundcalc.catalogue.records import Entry
from boundcalc.catalogue.roles import Role
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import Prose, join
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, is_reflexive


@dataclass(frozen=True)
class Condition:
    """A hypothesis that can be checked."""

    test: Node  # in parameters only
    written: Node  # with the names of entries kept
    entry: str = ""  # the entry that requires it
    label: str = ""  # what its paper calls it, such as (7)
    guard: Node | None = None  # it is required only in the branch of `cases` where this holds
    where: Node | None = None  # the guard, with the names of entries kept
    domain: bool = False  # it only keeps a substituted value inside its symbol's domain
    is_range: bool = False  # it only says which values a parameter can have

    @property
    def obligation(self) -> Node:
        """What must be true, guard included."""
        return call("or", call("not", self.guard), self.test) if self.guard else self.test

    @property
    def is_tautology(self) -> bool:
        """Whether it compares a quantity with itself, as a default's own condition does."""
        return is_reflexive(self.test)

    @property
    def sentence(self) -> Prose:
        stated = join(" ", filter(None, [self.label, self.written]))
        return join(", where ", filter(None, [stated, self.where]))

    def __str__(self) -> str:
        return str(self.sentence)


@dataclass(frozen=True)
class Statement:
    """An expression in parameters only, with its own hypotheses and the inherited ones."""

    tree: Node
    conditions: tuple[Condition, ...] = ()
    rests_on: tuple[Entry, ...] = ()  # every entry used, each after those that it uses
    defaults: Mapping[str, Node] = field(default_factory=dict)  # choices for unset parameters
    roles: Mapping[str, str] = field(default_factory=dict)  # the catalogue's name for each role
    events: tuple[Event, ...] = ()  # it holds where all of these happen

    def uses(self, role: Role) -> bool:
        return self.roles.get(role) in self.parameters

    @property
    def parameters(self) -> frozenset[str]:
        """The parameters of the value, of the conditions and of the probability."""
        failures = (event.failure.names for event in self.events)
        return self.tree.names.union(*(c.obligation.names for c in self.conditions), *failures)

    @property
    def probability(self) -> Node | None:
        """It holds with at least this probability; None if it always does."""
        return union_bound(self.events) if self.events else None

    @property
    def assumes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for entry in self.rests_on for text in entry.assumes))

    @property
    def asymptotic(self) -> bool:
        return any(entry.asymptotic for entry in self.rests_on)

    @property
    def replaced(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.rests_on if entry.replaces)

    @property
    def setting(self) -> dict[str, str]:
        """The domain, cells and design that it speaks of; the outermost entry decides."""
        domain = "simplex" if self.uses(Role.SORTED_FILL_DISTANCE) else "cube"
        setting = {"domain": domain, "cells": "all", "design": "any"}
        for entry in self.rests_on:
            setting |= entry.setting
        return setting


def probability_note(formula: Node, value: str = "", is_vacuous: bool = False) -> Note:
    """`value` continues the formula, as " = 0.9" does."""
    words = "with probability at least ${}{}${}"
    return note(NoteKind.PROBABILITY, words, formula, value, ", which is vacuous" * is_vacuous)


def domain_tests(symbol: Symbol) -> list[Node]:
    """A symbol's whole domain, as comparisons."""
    whole = [f"floor({symbol.name}) == {symbol.name}"] if symbol.integer else []
    return [parse_test(text) for text in (*symbol.limits, *whole, *symbol.requires)]


def conjuncts(test: Node) -> list[Node]:
    return [part for arg in test.args for part in conjuncts(arg)] if test.op == "and" else [test]
