"""What a paper has said so far, and how long each thing that it said stays in force."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, joined, negated
from boundcalc.symbolic.proofreading import wording
from boundcalc.symbolic.proofreading.passages import Sentence
from boundcalc.symbolic.proofreading.trials import is_count

_REMEMBERED = 200  # facts


class Ground(Enum):
    """Why a fact is believed."""

    GIVEN = auto()  # by a comment, an option or :=
    SUPPOSED = auto()  # by the words before it
    ASSERTED = (
        auto()
    )  # It is claimed, or may have lapsed. That stops a refutation, and proves nothing.


class Premise(NamedTuple):
    test: Node  # A bare name says that it is an integer.
    ground: Ground
    scope: tuple[int, ...] = ()

    @property
    def defined(self) -> str:
        """The name that it gives a value, if any."""
        if self.test.op != "eq" or self.test.args[0].op != "name":
            return ""
        key = self.test.args[0].value
        return "" if key in self.test.args[1].names else key

    def __str__(self) -> str:
        return to_text(self.test).replace("==", "=") + " integer" * (self.test.op == "name")


def denial(test: Node, scope: tuple[int, ...]) -> Premise:
    is_range = test.op in ("lt", "le", "gt", "ge")
    return Premise(negated(test), Ground.SUPPOSED if is_range else Ground.ASSERTED, scope)


class StandingFacts:
    """The oldest first. They are told apart by identity, as the same may be said twice."""

    def __init__(self) -> None:
        self.said: list[Premise] = []
        self._case: list[Premise] = []  # what the last "if" or "suppose" supposed
        self._is_passing = False
        self._base_cases: list[Premise] = []  # as in "for n = 1"

    def within(self, scope: tuple[int, ...]) -> tuple[Premise, ...]:
        known = [p for p in self.said if p.scope == scope[: len(p.scope)]]
        return (*(p for p in known if not p.scope), *[p for p in known if p.scope][-_REMEMBERED:])

    def add(self, premise: Premise) -> None:
        if key := premise.defined:  # A new value ends what was said of the old one.
            self.said = [
                old
                for old in self.said
                if old.defined != key or old.scope[: len(premise.scope)] != premise.scope
                or (premise.ground is Ground.ASSERTED and old.ground is not Ground.ASSERTED)
            ]  # fmt: skip
        self.said.append(premise)

    def forget(self, ended: Sequence[Premise]) -> None:
        gone = set(map(id, ended))
        self.said = [premise for premise in self.said if id(premise) not in gone]

    def forget_letters(self, keys: Collection[str]) -> None:
        self.forget([p for p in self.said if p.scope and not p.test.names.isdisjoint(keys)])

    def _doubt_case(self) -> None:
        """It may have ended, so it proves no more."""
        doubted = {id(p): p._replace(ground=Ground.ASSERTED) for p in self._case}
        self.said = [doubted.get(id(premise), premise) for premise in self.said]
        self._case = list(doubted.values())

    def start_sentence(self, sentence: Sentence) -> None:
        if sentence.follows_break:
            self._case, self._base_cases = [], []
        goes_on = wording.DRAWS_ON.match(sentence.words) and not sentence.starts_paragraph
        if self._is_passing and not (goes_on or sentence.is_in_statement):
            self._doubt_case()

    def end_sentence(self, sentence: Sentence) -> None:
        self.end_cases(sentence.words.rpartition("$")[2])
        if wording.SETTLED.search(sentence.words) and wording.OPENS_IN_PASSING.search(
            sentence.words
        ):
            self.forget(self._case)

    def end_cases(self, words: str) -> None:
        """After "otherwise" the last case is false, and after "in general" it is unknown."""
        is_denied, is_general = wording.OTHERWISE.search(words), wording.GENERALLY.search(words)
        if is_denied or is_general or wording.INDUCTION.search(words):
            self.forget(self._base_cases)
        if self._case and (is_denied or is_general):
            self.forget(self._case)
            if is_denied and is_denied[0].lower() != "instead":
                test = joined("and", [premise.test for premise in self._case])
                self.said.append(denial(test, self._case[0].scope))
            self._case = []
        elif (turn := wording.TURNS.search(words)) and (
            self._is_passing or turn[0].lower() != "but"
        ):
            self._doubt_case()

    def note_case(self, words: str, known: Sequence[Premise]) -> None:
        """Take in what followed these words, before which only `known` had been said."""
        old = set(map(id, known))
        new = (p for p in self.said if id(p) not in old and p.test.op != "name")
        supposed = [premise for premise in new if premise.ground is Ground.SUPPOSED]
        pins = [p for p in supposed if p.defined and len(p.test.names) == 1]
        is_passing = any(is_count(pin.defined) for pin in pins)  # as in "let d = 1"
        is_passing = is_passing or bool(wording.OPENS_IN_PASSING.search(words))
        opens = is_passing or bool(wording.OPENS_CASE.search(words))
        if supposed and opens:
            self._case, self._is_passing = supposed, is_passing
        elif self._case and words in ("and", ",", ", and"):
            self._case += supposed
        if opens or wording.QUALIFIES.search(words):
            self._base_cases += pins
