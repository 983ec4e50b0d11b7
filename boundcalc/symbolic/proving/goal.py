"""What a method of proof is given, and how it asks for the lemmas that it needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from boundcalc.language.prose import prose
from boundcalc.language.tree import Node, call
from boundcalc.numeric.normal_form.forms import Form
from boundcalc.numeric.normal_form.hypotheses import fact_of
from boundcalc.numeric.normal_form.presentation import shortest
from boundcalc.numeric.normal_form.region import End, Fact, Region
from boundcalc.symbolic.proving.results import Step


class Stuck(Exception):
    """A lemma was not proved, so the attempt that asked for it is over."""


@dataclass(frozen=True)
class Lemma:
    """A proof: the reason for a fact, and the proofs that it rests on."""

    reason: str
    premises: tuple["Lemma", ...] = ()
    fact: Fact | None = None
    region: Region | None = None

    def outline(self, depth: int = 0) -> Iterator[Step]:
        """The steps, less those that only restate the next one or compare two rationals."""
        comparison = self._comparison()
        premises = [p for p in self.premises if not p.fact or p.fact.form.rational is None]
        if comparison and len(premises) == 1 and premises[0]._comparison() is comparison:
            yield from premises[0].outline(depth)
            return
        yield Step(self.reason, comparison, depth)
        for premise in premises:
            yield from premise.outline(depth + 1)

    def _comparison(self) -> Node | None:
        if not (self.fact and self.region):
            return None
        larger, smaller = (shortest(side, self.region) for side in self.fact.form.sides)
        if smaller.names:
            return call("lt" if self.fact.strict else "le", smaller, larger)
        return call("gt" if self.fact.strict else "ge", larger, smaller)


@dataclass(frozen=True)
class Goal:
    """To show form >= 0, or form > 0 if strict, throughout the region, in `depth` levels."""

    form: Form
    strict: bool
    region: Region
    depth: int
    prove: Callable[[Fact, Region, int], Lemma | None]
    is_plausible: Callable[[Fact, Region], bool]

    def need(self, form: Form, strict: bool | None = None, region: Region | None = None) -> Lemma:
        """The proof of a lemma, by default as strict as the goal and on the same region."""
        fact = Fact(form, self.strict if strict is None else strict)
        if (step := self.prove(fact, region or self.region, self.depth - 1)) is None:
            raise Stuck
        return step

    def need_test(self, test: Node) -> Lemma:
        """The proof of an inequality between two trees."""
        return self.need(*fact_of(test, self.region))

    def expect(self, form: Form, strict: bool = False, region: Region | None = None) -> None:
        """Give up now if a lemma that will be needed fails at a trial point."""
        if not self.is_plausible(Fact(form, strict), region or self.region):
            raise Stuck

    def need_at(self, end: End, value: Form, strict: bool | None = None) -> Lemma:
        """The proof of the goal's `value` at one end of a symbol's range."""
        lemma = self.need(value, strict)
        fact = lemma.fact if value.rational is None else None
        reason = prose("the difference is {}", value.tree) if value.rational else lemma.reason
        return replace(
            lemma, reason=prose("at ${} = {}$, {}", end.key, end.form, reason), fact=fact
        )

    def by(self, reason: str, *premises: Lemma) -> Lemma:
        return Lemma(reason, premises, Fact(self.form, self.strict), self.region)


# An attempt returns a proof, or raises `Stuck` or `Unsure`. A method offers any number of them.
Attempts: TypeAlias = Iterator[Callable[[], Lemma]]
