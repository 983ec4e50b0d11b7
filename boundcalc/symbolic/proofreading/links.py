"""From a paper's sentences to its links, each with what the text has said by then."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import InputError
from boundcalc.language.assumptions import statements
from boundcalc.language.grammar import parse, parse_test
from boundcalc.language.latex_input import is_latex
from boundcalc.language.latex_input.macros import expanded
from boundcalc.language.latex_input.reader import read_tree
from boundcalc.language.latex_input.tokens import RefusalError, TexToken
from boundcalc.language.tree import COMPARISONS, Node, call, joined, name, number, subtrees
from boundcalc.symbolic.proofreading import wording
from boundcalc.symbolic.proofreading.chains import RELATION_OPS, WrittenChain, chains_of
from boundcalc.symbolic.proofreading.manuscript import Manuscript
from boundcalc.symbolic.proofreading.passages import MathPassage, Sentence, sentences_of, spelt
from boundcalc.symbolic.proofreading.premises import Ground, Premise, StandingFacts, denial
from boundcalc.symbolic.proofreading.quantities import AN_ORDER, Quantities

MAX_SIDE_TOKENS = 1000
_DIFFERENTIAL = re.compile("d|partial")
_WHOLE_NUMBERS = re.compile(r"\\mathbb ?\{?([NZ])\}?.*|\[[^,]*\]|\\\{ ?\d ?,[\w ,]*\\[lc]?dots.*")
_LONGEST_POSED = 20  # nodes of an equation to be solved that looks like a worked step
_LONGEST_SUBJECT = 30  # tokens
A_DEFINITION, A_HYPOTHESIS = "a definition", "a hypothesis"


@dataclass(frozen=True)
class Link:
    place: int
    passage: int  # where its passage starts
    latex: str
    test: Node | None = None
    skipped: str = ""  # why it is not to be judged
    premises: tuple[Premise, ...] = ()  # the oldest first
    doubt: str = ""  # why it may be right although it is false as algebra
    cites: bool = False  # the text gives a reason of its own for it
    in_chain: bool = False
    is_unsure: bool = False  # the text denies it, or offers it as one of several cases
    required: bool = False
    is_hypothetical: bool = False  # a contradiction is drawn nearby

    @property
    def is_worked(self) -> bool:
        """Whether it is an equation within a chain, with the same letters on both sides."""
        if not (self.in_chain and self.test and self.test.op == "eq"):
            return False
        return self.test.args[0].names == self.test.args[1].names


class LinkFinder:
    def __init__(self, manuscript: Manuscript, assume: Sequence[str]) -> None:
        self.quantities, self._manuscript = Quantities(), manuscript
        self._premises = StandingFacts()
        self._premises.said += [premise for text in assume for premise in self._assumed(text, ())]
        self._waiting = [d for d in manuscript.directives if d.verb == "assume"]
        self._has_generic_constants = bool(wording.GENERIC_CONSTANTS.search(manuscript.text))
        self._has_changing_constants = bool(wording.CHANGING_CONSTANTS.search(manuscript.text))
        self._has_other_logarithms = bool(wording.OTHER_LOGARITHMS.search(manuscript.text))
        self._section = 0
        self._extreme_letters = set[str]()  # those that are "sufficiently large"

    def links(self) -> Iterator[Link]:
        sentences = sentences_of(self._manuscript)
        absurd = wording.hypothetical(sentences)
        for count, sentence in enumerate(sentences):
            self._premises.start_sentence(sentence)
            for link in self._of_sentence(sentence) if sentence.passages else ():
                yield replace(link, is_hypothetical=count in absurd)
            self._premises.end_sentence(sentence)
        self._take_comments(len(self._manuscript.text), ())

    def _assumed(self, text: str, scope: tuple[int, ...]) -> Iterator[Premise]:
        for said, sort in statements(text.replace(":=", "=")):
            if is_latex(said) or "^*" in said:
                macros = self._manuscript.macros
                tree = read_tree(said, macros, test=not sort, opaque=self.quantities.name)
            else:
                tree = parse(said) if sort else parse_test(re.sub("(?<![<>=!])=(?!=)", "==", said))
            if sort and tree.op != "name":
                raise InputError(f"only a letter can be called {sort}")
            if sort != "real":
                yield from (Premise(test, Ground.GIVEN, scope) for test in conjuncts(tree))

    def _take_comments(self, place: int, scope: tuple[int, ...]) -> None:
        """A comment holds to the end of its statement or proof, or else of the paper."""
        while self._waiting and self._waiting[0].line <= self._manuscript.line_at(place):
            line, _, text = self._waiting.pop(0)
            is_inside = len(scope) > 1 and self._manuscript.line_at(scope[-1]) <= line
            try:
                self._premises.said += self._assumed(text, scope if is_inside else ())
            except InputError as error:
                raise InputError(
                    "{}:{}: {}".format(*self._manuscript.origin(line), error)
                ) from None

    def _enter_section(self, start: int) -> None:
        self._section = start
        self._premises.forget([premise for premise in self._premises.said if premise.scope])
        self._extreme_letters.clear()
        self.quantities.forget_sorts()

    def _of_sentence(self, sentence: Sentence) -> Iterator[Link]:
        """Its hypotheses come first, since "for all x > 0" often follows the claim."""
        scope = sentence.passages[0].scope
        if scope[0] != self._section:
            self._enter_section(scope[0])
        claims, options, subjects = list[Link](), list[Node](), list[str]()
        supposes = is_extreme = False
        for at, passage in enumerate(sentence.passages):
            before, after = passage.before, sentence.after(at)
            if wording.OTHERWISE.search(before):
                yield from self._in_context(claims, sentence)
                claims = []
            self._premises.end_cases(before)
            self._take_comments(passage.tokens[-1].place, scope)
            chains, problem = self._chains(passage)
            subjects = (subjects if before in (",", "and", ", and") else []) + self._letters(chains)
            self._note_description(subjects, sentence, at)
            known, is_denied = [*self._premises.said], wording.DENIES.search(before)
            goes_on = is_extreme and not wording.CONCLUDES.search(before)
            is_extreme = goes_on or bool(wording.EXTREME_CASE.search(before))
            is_unsure = bool(
                is_denied or is_extreme or wording.UNSURE.search(before) or wording.OR.match(after)
            ) or any(wording.EXTREME_CASE.search(chain.lead) for chain in chains)
            supposes = wording.is_supposed(before, supposes, passage.is_display)
            supposes = supposes and not wording.is_main_clause(sentence, at)
            links = list(self._of_passage(chains, passage, supposes, problem))
            yield from (link for link in links if link.skipped)
            claims += [
                replace(_posed(link), is_unsure=True) if is_unsure else link
                for link in links
                if not link.skipped
            ]
            if not is_unsure:
                self._premises.note_case(before, known)
                continue
            # It supposes nothing, and only says where a witness may lie.
            self._premises.said = known
            said = [link.test for link in links if link.test]
            options = options if wording.OR.match(before) else []
            options += [joined("and", said)] if said else []
            if options and not wording.OR.match(after) and (is_denied or options[1:]):
                test = joined("or", options)
                known.append(
                    denial(test, scope) if is_denied else Premise(test, Ground.ASSERTED, scope)
                )
        yield from self._in_context(claims, sentence)

    def _chains(self, passage: MathPassage) -> tuple[list[WrittenChain], str]:
        """With the reason why they cannot be read, if any."""
        try:
            tokens = expanded(passage.tokens, self._manuscript.macros)
        except RefusalError as refusal:
            return chains_of(passage.tokens), str(refusal)
        return chains_of(tokens), "" if passage.is_closed else "it is never closed"

    def _of_passage(
        self, chains: Sequence[WrittenChain], passage: MathPassage, is_given: bool, problem: str
    ) -> Iterator[Link]:
        leads = " ".join(chain.lead for chain in chains)
        is_posed = wording.POSES.search(leads) or wording.WISHES.search(leads) or "implies" in leads
        is_wish, listed = wording.WISHES.search(passage.before), list[list[TexToken]]()
        for chain in chains:
            self._note_membership(chain, passage)
            if not chain.signs:
                listed.append(chain.sides[0])
                continue
            is_given = wording.is_supposed(chain.lead, is_given, False) if chain.lead else is_given
            for subject in listed if chain.lead.endswith(",") and not problem else ():
                self._suppose_too(replace(chain, sides=[subject, *chain.sides[1:]]), passage)
            listed = []
            for link in self._of_chain(chain, passage, is_given, problem):
                is_doubted = (is_posed and not link.is_worked) or (is_wish and not link.in_chain)
                yield _posed(link) if is_doubted else link

    def _in_context(self, claims: Sequence[Link], sentence: Sentence) -> Iterator[Link]:
        is_posed, cites = wording.POSES.search(sentence.words), wording.CITES.search(sentence.words)
        for link in claims:
            if (is_posed and not link.in_chain) or "contradict" in sentence.words:
                link = _posed(link)
            yield self._with_premises(replace(link, cites=link.cites or bool(cites)), sentence)

    def _doubt(self, test: Node, sentence: Sentence) -> str:
        left, right = test.args
        constants = (re.fullmatch("[Cc](_.*)?", key) for key in left.names & right.names)
        is_loose = self._has_generic_constants and test.op != "eq"
        if (is_loose or self._has_changing_constants) and any(constants):
            return "its constant may change from line to line"
        if test.op == "eq" and _has_variation(test):
            return "a letter in it may be a differential or a variation"
        if test.op == "eq" and _has_determinant(test):
            return "its bars may be those of a determinant"
        is_extreme = self._extreme_letters & test.names or wording.EVENTUALLY.search(sentence.words)
        return "it is claimed only for extreme values" if is_extreme and test.op != "eq" else ""

    def _with_premises(self, link: Link, sentence: Sentence) -> Link:
        test, scope = link.test, sentence.passages[0].scope
        assert test
        known, (left, right) = self._premises.within(scope), test.args
        if left.names != right.names and not link.is_unsure:
            is_range = left.op == "name" and not right.names and test.op != "eq"
            is_new = is_range and not link.in_chain and all(p.defined != left.value for p in known)
            is_granted = is_new and not (link.doubt or wording.ANNOUNCES.search(sentence.words))
            self._premises.add(
                Premise(test, Ground.SUPPOSED if is_granted else Ground.ASSERTED, scope)
            )
            if is_new:
                return replace(link, skipped=A_HYPOTHESIS)
        return replace(link, premises=known, doubt=self._doubt(test, sentence) or link.doubt)

    def _read(self, *sides: list[TexToken]) -> list[Node]:
        if max(map(len, sides)) > MAX_SIDE_TOKENS:
            raise RefusalError(0, "it is too long")
        try:
            return self.quantities.read(*map(spelt, sides))
        except (InputError, RecursionError) as error:
            raise RefusalError(0, str(error)) from None

    def _letter(self, side: list[TexToken]) -> str:
        """The name of a side that is one letter."""
        if 0 < len(side) <= _LONGEST_SUBJECT:
            with suppress(RefusalError):
                (subject,) = self._read(side)
                return subject.value if subject.op == "name" else ""
        return ""

    def _letters(self, chains: Sequence[WrittenChain]) -> list[str]:
        """Those of a passage such as $u, v$."""
        if any(chain.signs for chain in chains):
            return []
        return list(filter(None, (self._letter(chain.sides[0]) for chain in chains)))

    def _note_description(self, keys: Sequence[str], sentence: Sentence, at: int) -> None:
        """What "let $K$ and $L$ be Gram matrices" says."""
        if wording.EVENTUALLY.search(sentence.words):
            self._extreme_letters.update(keys)
        if found := wording.DESCRIPTION.match(sentence.after(at)):
            if found[1] == "be" and not found[2].startswith("as "):
                self._premises.forget_letters(keys)
            for key in keys:
                self._note_sort(key, found[2], sentence.passages[at].scope)

    def _note_sort(self, key: str, words: str, scope: tuple[int, ...]) -> None:
        tests = []
        if wording.NO_NUMBERS.search(words):
            self.quantities.no_numbers.add(key)
        if wording.ARRAYS.search(words):
            self.quantities.arrays.add(key.partition("_")[0])
        elif wording.FUNCTIONS.search(words) and "integer" not in words:
            self.quantities.functions.add(key)
        elif found := wording.NUMBERS.search(words):
            tests += [name(key)] if found["whole"] else []
            if found["sign"]:
                op = "gt" if found["sign"] == "positive" and not found["whole"] else "ge"
                least = int(found["sign"] == "positive" and op == "ge")
                tests.append(call(op, name(key), number(least)))
        for test in tests:
            self._premises.add(Premise(test, Ground.SUPPOSED, scope))

    def _note_membership(self, chain: WrittenChain, passage: MathPassage) -> None:
        """What "the matrix $A$", "an integer $n$" and "$x \\in (0, 1)$" say."""
        words = " ".join(passage.before.split()[-2:])
        is_member = bool(chain.signs) and RELATION_OPS[chain.signs[0].text] == "in"
        is_called = wording.ARRAYS.search(words) or "integer" in words
        if not (key := (is_member or is_called) and self._letter(chain.sides[0])):
            return
        where = re.sub(r"\\left|\\right", "", spelt(chain.sides[1])) if is_member else ""
        if re.match(r"\{?\\mathbb ?\{?[RC]\}* ?\^ ?[^+]", where):
            words = "vector"
        elif not is_called and _WHOLE_NUMBERS.fullmatch(where):
            words = "positive " * (where[0] == "[") + "nonnegative " * ("{N" in where) + "integer"
        elif not is_called:
            words = ""
            with suppress(RefusalError, InputError):
                for premise in (
                    self._assumed(f"{spelt(chain.sides[0])} \\in {where}", ())
                    if where[:1] in ("(", "[")
                    else ()
                ):
                    self._premises.add(Premise(premise.test, Ground.SUPPOSED, passage.scope))
        self._note_sort(key, words, passage.scope)

    def _suppose_too(self, chain: WrittenChain, passage: MathPassage) -> None:
        """The `a` of `a, b > 0`."""
        self._note_membership(chain, passage)
        if (op := RELATION_OPS[chain.signs[0].text]) in COMPARISONS and not chain.signs[1:]:
            with suppress(RefusalError):
                left, right = self._read(*chain.sides)
                if left.op == "name" and not right.names and op != "eq":
                    self._premises.add(
                        Premise(call(op, left, right), Ground.SUPPOSED, passage.scope)
                    )

    def _of_chain(
        self, chain: WrittenChain, passage: MathPassage, is_given: bool, problem: str
    ) -> Iterator[Link]:
        """Those that are not skipped are claims."""
        in_chain = len(chain.signs) > 1
        for at, sign in enumerate(chain.signs):
            op, sides = RELATION_OPS[sign.text], chain.sides[at : at + 2]
            if op in ("in", "other"):
                continue
            latex = f"{spelt(sides[0])} {sign.text} {spelt(sides[1])}".strip()
            link = Link(sign.place, passage.tokens[0].place, latex, in_chain=in_chain)
            try:
                if problem:
                    raise RefusalError(0, problem)
                if op == "rough":
                    yield replace(link, skipped=AN_ORDER)
                    continue
                if self._has_other_logarithms and re.search(r"\\log(?! ?_)", latex):
                    raise RefusalError(0, "its logarithm has another base")
                left, right = self._read(*sides)[:: -1 if op == "names" else 1]
                test = call(op if op in COMPARISONS else "eq", left, right)
            except (RefusalError, InputError) as refusal:
                yield replace(link, skipped=f"not read: {refusal}")
                continue
            skipped = self.quantities.obstacle(test)
            if not skipped and (op not in COMPARISONS or is_given):
                ground = Ground.SUPPOSED if op in COMPARISONS else Ground.GIVEN
                self._premises.add(premise := Premise(test, ground, passage.scope))
                skipped = A_DEFINITION if premise.defined else A_HYPOTHESIS
                is_given = is_given and not premise.defined  # The rest works the value out.
            elif at == 0 and left.op in ("e", "pi") and op == "eq":
                skipped = A_DEFINITION
            cites = bool(wording.CITES.search(chain.remarks.get(at, "")))
            yield replace(link, test=test, cites=cites, skipped=skipped)


def _has_determinant(test: Node) -> bool:
    """As in |cA| = c^n |A|."""
    inside = (node.args[0] for node in subtrees(test) if node.op == "abs")
    factors = (arg for node in inside if node.op == "mul" for arg in node.args)
    return any(
        arg.op == "name" and arg.value[0].isupper() and arg.value[:2] != "Q_" for arg in factors
    )


def _has_variation(test: Node) -> bool:
    """As in d(xy) = x dy + y dx."""
    return any(
        first.op == "name"
        and second.names
        and (
            first.value in ("delta", "Delta")
            or (_DIFFERENTIAL.fullmatch(first.value) and second.names <= {*"rstuvxyz"})
        )
        for node in subtrees(test)
        if node.op == "mul"
        for first, second in pairwise(node.args)
    )


def _posed(link: Link) -> Link:
    if link.is_worked and link.test and link.test.size > _LONGEST_POSED:
        return link
    return replace(link, doubt="it may be a condition, or an equation to be solved")
