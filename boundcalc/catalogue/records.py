"""What a formula file declares. Expressions stay text here, and are read when they are used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boundcalc.language.symbols import Symbol

OWN_SOURCE = "boundcalc"  # the paper of this project's own results
COMMON = "common"  # the qualifier of a name that is in no paper's scope


@dataclass(frozen=True)
class Quantity:
    """What a bound bounds."""

    name: str
    title: str = ""
    latex: str = ""
    latex_sorted: str = ""  # in its place, where a bound speaks of the sorted simplex
    trivial: str = ""  # an upper bound that needs no theorem; one above it is vacuous
    check: str = ""  # the experiment that measures it
    symbol: str = ""  # the parameter that stands for it, as h does for the fill distance
    tail_of: str = ""  # it is the probability that this other quantity exceeds `threshold`
    threshold: str = ""  # a symbol


@dataclass(frozen=True)
class Paper:
    name: str
    title: str = ""
    short: str = ""
    authors: str = ""
    year: str = ""
    note: str = ""


@dataclass(frozen=True)
class Erratum:
    """A finding about a printed statement. `kind` is false, gap (in a proof), typo or caveat."""

    name: str
    kind: str = "false"
    paper: str = ""
    at: str = ""
    claim: str = ""
    finding: str = ""
    repair: str = ""


@dataclass(frozen=True)
class Requirement:
    test: str
    label: str = ""
    once_set: tuple[str, ...] = ()  # it is checked only once these parameters are all set
    is_range: bool = False  # it only says which values a parameter can have


@dataclass(frozen=True)
class Entry:
    """A constant or a bound. docs/formula-files.md describes each field."""

    name: str
    expr: str
    title: str = ""
    kind: str = "constant"
    latex: str = ""
    display: str = ""
    quantity: str = ""
    asymptotic: bool = False
    safe: str = ""
    probability: str = ""
    requires: tuple[Requirement, ...] = ()
    assumes: tuple[str, ...] = ()
    defaults: Mapping[str, str] = field(default_factory=dict)
    setting: Mapping[str, str] = field(default_factory=dict)
    paper: str = ""
    at: str = ""
    errata: tuple[str, ...] = ()
    sharpens: tuple[str, ...] = ()
    tail_for: tuple[str, ...] = ()  # the bounds for which this tail bound speaks at random points
    role: str = ""
    note: str = ""
    overview: bool = True
    scope: str = ""
    file: str = ""  # where it was read, for messages
    custom: bool = False  # a user's own
    replaces: bool = False  # a user's own, in the place of an earlier entry

    @property
    def rounding(self) -> str:
        """The direction in which a quoted value stays true: up, down or nearest."""
        if self.asymptotic:
            return "nearest"
        return {"upper": "up", "lower": "down"}.get(self.kind) or self.safe or "nearest"


Named = Symbol | Entry


def bare(key: str) -> str:
    return key.rpartition(".")[2]


def qualified(record: Named) -> str:
    return f"{record.scope or COMMON}.{bare(record.name)}"


@dataclass(frozen=True)
class Contents:
    """Everything that some formula files declare, by key: a bare name, or `scope.name`."""

    entries: Mapping[str, Entry] = field(default_factory=dict)
    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    papers: Mapping[str, Paper] = field(default_factory=dict)
    errata: Mapping[str, Erratum] = field(default_factory=dict)
    # The scopes of format 2, and whether each is a user's.
    scopes: Mapping[str, bool] = field(default_factory=dict)
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # a question's own symbol for a role
    macros: Mapping[str, Any] = field(default_factory=dict)  # the files', for questions too

    @cached_property
    def named(self) -> dict[str, Named]:
        return {**self.symbols, **self.entries}

    @cached_property
    def namesakes(self) -> dict[str, list[Named]]:
        """The records that have each bare name."""
        found: dict[str, list[Named]] = {}
        for key, record in self.named.items():
            found.setdefault(bare(key), []).append(record)
        return found

    def key(self, name: str) -> str:
        """The key of a bare or a qualified name; an unknown one is returned as it is."""
        if name in self.named:
            return name
        others = self.namesakes.get(bare(name), ())
        if name == bare(name):
            found = [record.name for record in others if self.is_users(record.name)]
        else:
            found = [record.name for record in others if qualified(record) == name]
        return found[0] if len(found) == 1 else name

    def is_users(self, key: str) -> bool:
        """Whether a user's file of format 2 declares it."""
        return self.scopes.get(self.named[key].scope, False)

    @cached_property
    def roles(self) -> dict[str, str]:
        """The name that has each role."""
        return {**self.declared_roles, **self.stand_ins}

    @cached_property
    def declared_roles(self) -> dict[str, str]:
        """The first name that was given each role."""
        return {r.role: r.name for r in reversed(self.named.values()) if r.role}
