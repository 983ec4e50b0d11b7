"""What `prove` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any

from boundcalc.answers.answer import Record
from boundcalc.answers.document import Detail, Document, Headline, Paragraph, Table, Tone
from boundcalc.answers.notes import NoteKind, without
from boundcalc.answers.statuses import Outcome, Status, Word
from boundcalc.language.prose import Prose, join, maths, prose
from boundcalc.language.tree import Node, as_fraction, call, name, number
from boundcalc.numeric.normal_form.region import narrowed
from boundcalc.symbolic.algebra.answer import SymbolicAnswer, equations

_DEEPEST_INDENT = 15


class ProofVerdict(Word):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


_MEANINGS = {
    ProofVerdict.PROVED: (Outcome.ANSWERED, Tone.GOOD),
    ProofVerdict.REFUTED: (Outcome.NEGATIVE, Tone.BAD),
    ProofVerdict.UNDECIDED: (Outcome.UNDECIDED, Tone.OPEN),
}


@dataclass(frozen=True)
class Step:
    """One comparison, and in `text` the reason why it holds, given the deeper steps after it."""

    text: str
    tree: Node | None = None
    depth: int = 0  # its level in the outline

    @property
    def sentence(self) -> Prose:
        return join(": ", filter(None, [self.tree, self.text]))

    def __str__(self) -> str:
        return str(self.sentence)


@dataclass(frozen=True)
class OrderBound(Record):
    """0 <= small <= constant*large, under the hypotheses and `holds_for`.

    With no `constant`, one exists near enough to the limit, and any above |`limit`| serves.
    """

    small: Node
    large: Node
    variable: str
    constant: Node | None
    holds_for: Node | None  # None if the hypotheses are enough
    depends_on: tuple[str, ...]
    is_best: bool = False  # it is the least constant on that range, rounded up
    limit: Node | None = None

    json_keys = "small large constant holds_for depends_on best=is_best limit"

    @property
    def range(self) -> Prose:
        if self.constant is None:
            return prose("for ${}$ near enough to its limit", self.variable)
        if self.holds_for is None:
            return prose("for every admitted ${}$", self.variable)
        return prose("for {}", self.holds_for)

    @property
    def inequality(self) -> Node:
        """With a letter for a constant that is not known."""
        factor, large = self.constant or self._letter, self.large
        if large is number(1):
            large = factor
        elif large.op == "div" and large.args[0] is number(1):
            large = call("div", factor, large.args[1])
        elif factor.op == "div" and factor.args[0] is number(1):
            large = call("div", large, factor.args[1])
        elif factor is not number(1):
            large = call("mul", factor, *(large.args if large.op == "mul" else [large]))
        return call("le", self.small, large)

    @property
    def _letter(self) -> Node:
        taken = self.small.names | self.large.names
        return name(next(key for k in count() if (key := f"C_{k}" if k else "C") not in taken))

    @property
    def sentence(self) -> Prose:
        return prose("{} {}", self.inequality, self.range)

    @property
    def remark(self) -> Prose:
        """What the constant is, and what it depends on."""
        on = join(", ", map(maths, self.depends_on))
        if self.constant and on:
            return prose("{}, which depends on {}", self.constant, on)
        if self.constant:
            what = "the best on that range, rounded up" if self.is_best else "absolute"
            return prose("{}, which is {}", self.constant, what)
        if self.limit is None:
            return prose("some {}{}", self._letter, on and prose(", which may depend on {}", on))
        value = as_fraction(self.limit)
        size = call("abs", self.limit) if value is None else number(abs(value))
        others = join(
            ", ", map(maths, sorted((self.small.names | self.large.names) - {self.variable}))
        )
        near = others and prose("; how near may depend on {}", others)
        return prose("any ${} > {}${}", self._letter, size, near)


@dataclass(frozen=True)
class Ruling:
    """What was decided about one comparison, or about several together."""

    verdict: ProofVerdict
    steps: tuple[Step, ...]
    witness: Mapping[str, Fraction | int] | None = None
    notes: tuple[str, ...] = ()
    needs: tuple[Node, ...] = ()  # it is proved with these, and somewhere has no value without
    bounds: tuple[OrderBound, ...] = ()
    where: str = ""  # of an order, such as "as n -> oo"


def conjunction(parts: Sequence[Ruling]) -> Ruling:
    """One refuted part refutes it, and it is proved only if all are."""
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    where = next((part.where for part in parts if part.where), "")
    if refuted := [part for part in parts if part.verdict is ProofVerdict.REFUTED]:
        return replace(refuted[0], notes=notes)
    steps = tuple(step for part in parts for step in part.steps)
    if unproved := [part for part in parts if part.verdict is not ProofVerdict.PROVED]:
        needs = [test for part in unproved for test in part.needs]
        is_enough = all(part.needs for part in unproved)
        missing = tuple(dict.fromkeys(needs)) if is_enough else ()
        return Ruling(ProofVerdict.UNDECIDED, steps, None, notes, missing, where=where)
    bounds = tuple(bound for part in parts for bound in part.bounds)
    return Ruling(ProofVerdict.PROVED, steps, None, notes, (), bounds, where)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Proof(SymbolicAnswer):
    """A verdict on a claim: proved, refuted or undecided. `written` is a comparison."""

    claim: str  # in the user's terms, such as "C_tilde increasing in d"
    verdict: ProofVerdict
    steps: tuple[Step, ...] = ()  # an outline: a step rests on the deeper ones that follow it
    witness: Mapping[str, Fraction | int] | None = None
    domains: tuple[str, ...] = ()  # of the symbols that it speaks of, in words
    links: tuple["Proof", ...] = ()  # of a chain
    needs: tuple[Node, ...] = ()  # assumptions that give an undecided claim a value, and prove it
    bounds: tuple[OrderBound, ...] = ()  # what a proved order comes to
    where: str = ""  # the limit of an order, such as "as n -> oo"
    ranges: tuple[str, ...] = ()  # those that a paper gave to the letters

    json_keys = (
        "claim verdict steps=_outline witness=_witness_trees domains links=_links needs "
        "constant holds_for bounds ranges"
    )

    @property
    def constant(self) -> Node | None:
        """That of A <~ B, or of the first direction of an order with two."""
        return self.bounds[0].constant if self.bounds else None

    @property
    def holds_for(self) -> Node | None:
        return self.bounds[0].holds_for if self.bounds else None

    @property
    def _links(self) -> list[dict[str, Any]]:
        keys = ("claim", "verdict", "steps", "witness", "needs", "bounds")
        return [{key: found[key] for key in keys} for found in map(Proof.as_dict, self.links)]

    @property
    def tree(self) -> Node:
        """The comparison, in parameters only."""
        return self.statement.tree

    def __bool__(self) -> bool:
        """True only when proved, so that `if prove(...)` is safe."""
        return self.verdict is ProofVerdict.PROVED

    @property
    def outcome(self) -> Outcome:
        return Outcome.NEGATIVE if self.status is Status.INVALID else _MEANINGS[self.verdict][0]

    @property
    def _outline(self) -> list[str]:
        return ["  " * step.depth + str(step) for step in self.steps]

    @property
    def _witness_trees(self) -> dict[str, Node] | None:
        return None if self.witness is None else {k: number(v) for k, v in self.witness.items()}

    @property
    def sentence(self) -> Prose:
        if self.status is Status.INVALID:
            return self.refusal(self.claim)
        point = equations(self._witness_trees or {})
        parts = [
            join(" ", filter(None, [prose("{}: {}", self.verdict, self.claim), self.where])),
            point and prose("at {}", point),
            self.needs and prose("which needs the assumption {}", join(" and ", self.needs)),
            *self.ranges,
        ]
        return join(", ", filter(None, parts))

    def _details(self) -> list[Detail]:
        links = (
            Detail(f"link {place}", link.sentence, _MEANINGS[link.verdict][1])
            for place, link in enumerate(self.links, 1)
        )
        bounds = (
            detail
            for bound in self.bounds
            for detail in (Detail("that is", bound.sentence), Detail("constant", bound.remark))
        )
        where = (Detail("where", domain) for domain in self.domains)
        further = tuple(test for test in self.assumptions if not self._is_in_domains(test))
        # The claim and the hypotheses are shown as they were read.
        rest = replace(
            self, assumptions=further, notes=tuple(without(self.notes, NoteKind.READING))
        )
        return [*links, *bounds, *where, *rest.premise_details()]

    def _is_in_domains(self, test: Node) -> bool:
        """Whether the lines that give the symbols' domains say it already."""
        if not self.domains or test.op not in ("and", "lt", "le", "ge", "gt"):
            return False
        if test.op == "and":
            return all(map(self._is_in_domains, test.args))
        small, large = test.args if test.op in ("lt", "le") else test.args[::-1]
        letter, end, side = (small, large, 1) if small.op == "name" else (large, small, -1)
        is_free = letter.op == "name" and letter.value not in self.parameters
        symbol, value = is_free and self.catalogue.symbols.get(letter.value), as_fraction(end)
        if not symbol or value is None:
            return False
        return narrowed(symbol, side, value, test.op in ("lt", "gt")) is symbol

    def as_document(self) -> Document:
        steps = [Paragraph(s.sentence, min(s.depth, _DEEPEST_INDENT)) for s in self.steps]
        headline = Headline(self.sentence, _MEANINGS[self.verdict][1])
        return [headline, *self._details(), *([Paragraph(), *steps] if steps else [])]

    def as_table(self) -> Table:
        details = [(detail.label, detail.text) for detail in self._details()]
        steps = [(f"step {step.depth}", step.sentence) for step in self.steps]
        return Table(("item", "text"), [("verdict", self.sentence), *details, *steps])
