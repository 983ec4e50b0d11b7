"""What a piece of a paper says, apart from its form: claims, hypotheses and definitions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from boundcalc.answers.statuses import Outcome
from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.records import Entry
from boundcalc.catalogue.statement import Statement
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import join, prose
from boundcalc.language.tree import bound_names, subtrees
from boundcalc.publish.passages.chains import Chain, chain_of, relation
from boundcalc.publish.passages.unfolding import Unfolding
from boundcalc.publish.passages.wording import caveats, domains, in_sentences, is_probability

DIGITS = 3  # of a quoted value, unless more are asked for


class Item(NamedTuple):
    """One point of a list: a condition and its verdict, or a step of a proof and its reason."""

    chain: Chain | None
    words: str


@dataclass(frozen=True)
class Passage:
    """Any text here may be `Prose`, and is escaped when it is set."""

    catalogue: Catalogue
    statement: Statement
    claims: Sequence[Chain] = ()
    entry: Entry | None = None  # the entry that it states, for a title and a citation
    opening: str = ""  # the words before the claims
    states_domains: bool = False  # the parameters' domains come first, as in any theorem
    is_asserted: bool = True  # False where the opening denies the claims, or asks about them
    qualifier: str = ""  # the words after them, such as "as d -> oo"
    consequences: Sequence[Chain] = ()  # what a solution gives
    given: Sequence[Chain] = ()  # the values of parameters
    conditions: Sequence[Chain] = ()
    definitions: Sequence[Chain] = ()
    heading: str = ""  # of the items
    items: Sequence[Item] = ()
    remarks: Sequence[str] = ()
    outcome: Outcome = Outcome.ANSWERED

    @property
    def chains(self) -> list[Chain]:
        """All but the definitions, in the order in which they are read."""
        listed = (item.chain for item in self.items if item.chain)
        return [*self.claims, *self.consequences, *self.given, *self.conditions, *listed]

    @property
    def names(self) -> set[str]:
        nodes = [node for chain in (*self.chains, *self.definitions) for node in chain.nodes]
        nodes += filter(None, [self.statement.probability])
        return {node.value for node in subtrees(*nodes) if node.op == "name"} | bound_names(*nodes)

    def defined(self, unfold: Unfolding, but: Iterable[str] = ()) -> "Passage":
        """With the definition of each name that it shows."""
        return replace(self, definitions=unfold.definitions(self.chains, but))

    def with_domains(self) -> tuple[str, "Passage"]:
        """A sentence on the domains, and the passage without the conditions that repeat it."""
        free = self.statement.parameters - {chain.first.value for chain in self.given}
        symbols = [symbol for key, symbol in self.catalogue.symbols.items() if key in free]
        said = {chain_of(parse_test(limit)) for symbol in symbols for limit in symbol.limits}
        others = [chain for chain in self.conditions if chain not in said]
        return domains(symbols), replace(self, conditions=others, states_domains=False)

    def worded(self) -> "Passage":
        """With its probability straight after the claim, where that reads well."""
        if self.states_domains:
            let, rest = self.with_domains()
            return replace(rest, opening=let and prose("{} Then", let)).worded()
        chances = [text for text in self.remarks if is_probability(text)]
        if len(chances) == 1 and self.claims and self.is_asserted and not self.consequences:
            qualifier = join(", ", filter(None, [self.qualifier, *chances]))
            remarks = [text for text in self.remarks if not is_probability(text)]
            return replace(self, qualifier=qualifier, remarks=remarks)
        return replace(self, remarks=in_sentences(self.remarks))

    def unasserted(self, opening: str, outcome: Outcome = Outcome.NEGATIVE) -> "Passage":
        return replace(self, opening=opening, is_asserted=False, outcome=outcome)


def formula_passage(unfold: Unfolding) -> Passage:
    """An entry's statement, or any expression or comparison, with its hypotheses."""
    statement, left, right = unfold.statement, unfold.left(), unfold.right()
    return Passage(
        unfold.catalogue,
        statement,
        [relation(*left, right) if left else chain_of(right)],
        unfold.catalogue.entry_of(unfold.written),
        conditions=unfold.conditions(statement.conditions),
        remarks=caveats(statement, has_sign=left is not None and left[1] != "="),
    ).defined(unfold, but=[left[0].value] if left else [])
