"""From a paper's sentences to its links, each with what the text has said by then."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import InputError
from boundcalc.language.assumptions import statements
from boundcalc.language.grammar import parse, parse_test
from boundcalc.language.latex_input import is_latex
from boundcalc.language.latex_input.macros import expanded
from boundcalc.language.latex_input.reader import read_tree
from boundcalc.language.latex_input.tokens import RefusalError, TexToken
from boundcalc.language.text import to_text
from boundcalc.language.tree import COMPARISONS, Node, call, joined, negated, number, subtrees
from boundcalc.symbolic.proofreading.chains import RELATION_OPS, WrittenChain, chains_of
from boundcalc.symbolic.proofreading.manuscript import Manuscript
from boundcalc.symbolic.proofreading.passages import MathPassage, Sentence, sentences_of, spelt
from boundcalc.symbolic.proofreading.quantities import Quantities

MAX_SIDE_TOKENS = 1000
_REMEMBERED = 200  # facts
_REACH_OF_ABSURDITY = 4  # sentences


def _cue(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w])(?:{words})(?![\w])", re.IGNORECASE)


_SUPPOSES = _cue(
    r"let(?:ting)?|suppos\w+|assum(?:e|es|ing)|if|defin\w+|denot\w+|such that|s\.t|satisf\w+|set"
    r"|setting|choos\w+|pick\w*|provided|whenever|as long as|subject to|fix"
)
_QUALIFIES = _cue(r"for|forall|with|when|where|given|take|taking|case|at|put|write|consider")
_CONCLUDES = _cue(
    r"then|thus|hence|so|therefore|have|get|obtain\w*|gives?|yields?|note|follows|implies|since"
    r"|because|see|find|conclude|shows?|holds|know|observe|recall|using|fact|becomes"
)
_POSES = _cue(
    r"solv\w+|solutions?|roots?|equat(?:e|ing)|the equation|balanc\w+|iff|only if|equivalent\w*"
    r"|conditions?|constraints?|whether|contradict\w+|false|wrong|fails?|incorrect|fixed point"
    r"|update|recurrence|recursion|modulo|until|(?:long)?(?:left)?rightarrow|stationar\w+|to zero"
    r"|impossible|exists?|for some|(?:not|never) (?:hold|true|happen|possible|be)"
)
# These are common words, and count only just before a link.
_WISHES = _cue(r"need\w*|requir\w+|want|suffic\w+|ensure|not|cannot|never|no|some")
_CITES = _cue(r"(?:eq|c|auto)?ref|cite\w*|lemma|theorem|proposition|assumptions?|hypothesis|choice")
_OPENS_CASE = _cue(r"if|when|case")
_OTHERWISE = _cue(r"otherwise|if not")
_GENERALLY = _cue(r"in general|general case|conversely|(?:either|any|both|all) cases?")
_SETTLED = _cue(r"are done|trivial|nothing to (?:prove|show)")
_INDUCTION = _cue(r"induct\w+")
_DENIES = _cue(r"(?:(?:not true|not the case|false) that|(?:can)?not have|unless)$")
# What follows these words is where a claim is tight, or what it amounts to, and no hypothesis.
_EXTREME_CASE = _cue(
    r"(?:equal(?:ity|s)?|attain\w+|achiev\w+|tight|sharp|(?:max|min)im\w+)\W(?:.*\W)?(?:if|when|at)"
    r"|iff|only (?:if|when)|(?:exactly|precisely) (?:if|when)"
)
_ABSURD = _cue(r"contradict\w+|absurd\w*|impossible|contrary|suppose not|violat\w+")
_OR = _cue(r",? ?or")
_UNSURE = _cue(r"(?:whether|or)$|^,? ?or,")
_CHANGING = _cue(r"line to line|one line to")
_GENERIC = _cue(r"(?:universal|absolute|generic|numerical) constants?")
_DIFFERENTIAL = re.compile("d|partial")
_ARRAYS = _cue(r"matrix|matrices|vectors?|operators?")
_WHOLE_NUMBERS = re.compile(r"\\mathbb ?\{?([NZ])\}?.*|\[[^,]*\]|\\\{ ?\d ?,[\w ,]*\\[lc]?dots.*")


class Ground(Enum):
    """Why a fact is believed."""

    GIVEN = auto()  # by a comment, an option or :=
    SUPPOSED = auto()  # by the words before it
    ASSERTED = auto()  # The paper says so. That can stop a refutation, and proves nothing.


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
        self._premises = [premise for text in assume for premise in self._assumed(text, ())]
        self._waiting = [d for d in manuscript.directives if d.verb == "assume"]
        self._has_generic_constants = bool(_GENERIC.search(manuscript.text))
        self._has_changing_constants = bool(_CHANGING.search(manuscript.text))
        self._section = 0
        self._is_hypothetical = False
        self._case: list[Premise] = []  # what the last "if" supposed
        self._base_cases: list[Premise] = []  # as in "for n = 1"

    def links(self) -> Iterator[Link]:
        sentences = sentences_of(self._manuscript)
        absurd = _hypothetical(sentences)
        for count, sentence in enumerate(sentences):
            self._is_hypothetical = count in absurd
            if sentence.follows_break:
                self._case, self._base_cases = [], []
            if sentence.passages:
                yield from self._of_sentence(sentence)
            self._end_cases(sentence.words.rpartition("$")[2])
            if _SETTLED.search(sentence.words) and _OPENS_CASE.search(sentence.words):
                self._forget(self._case)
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
                self._premises += self._assumed(text, scope if is_inside else ())
            except InputError as error:
                raise InputError(
                    "{}:{}: {}".format(*self._manuscript.origin(line), error)
                ) from None

    def _remember(self, premise: Premise) -> None:
        if key := premise.defined:  # A new value ends what was said of the old one.
            self._premises = [
                old
                for old in self._premises
                if old.defined != key or old.scope[: len(premise.scope)] != premise.scope
                or (premise.ground is Ground.ASSERTED and old.ground is not Ground.ASSERTED)
            ]  # fmt: skip
        self._premises.append(premise)

    def _forget(self, ended: Sequence[Premise]) -> None:
        gone = set(map(id, ended))  # The same may also have been said for good.
        self._premises = [premise for premise in self._premises if id(premise) not in gone]

    def _end_cases(self, words: str) -> None:
        """After "otherwise" the last case is false, and after "in general" it is unknown."""
        is_denied, is_general = _OTHERWISE.search(words), _GENERALLY.search(words)
        if is_denied or is_general or _INDUCTION.search(words):
            self._forget(self._base_cases)
        if self._case and (is_denied or is_general):
            self._forget(self._case)
            if is_denied:
                test = joined("and", [premise.test for premise in self._case])
                self._premises.append(_denial(test, self._case[0].scope))
            self._case = []

    def _note_case(self, words: str, new: Sequence[Premise]) -> None:
        """`new` are the premises that follow these words."""
        supposed = [p for p in new if p.ground is Ground.SUPPOSED and p.test.op != "name"]
        opens = bool(_OPENS_CASE.search(words))
        if supposed and (opens or (self._case and words in ("and", ",", ", and"))):
            self._case = supposed if opens else self._case + supposed
        if opens or _QUALIFIES.search(words):
            self._base_cases += [p for p in supposed if p.defined and len(p.test.names) == 1]

    def _of_sentence(self, sentence: Sentence) -> Iterator[Link]:
        """Its hypotheses come first, since "for all x > 0" often follows the claim."""
        scope = sentence.passages[0].scope
        if scope[0] != self._section:
            self._section = scope[0]
            self._premises = [premise for premise in self._premises if not premise.scope]
            self.quantities.arrays.clear()
            self.quantities.functions.clear()
        claims, options, supposes = list[Link](), list[Node](), False
        is_extreme = False
        passages = [passage for passage in sentence.passages if passage.tokens]
        afters = [*(passage.before for passage in passages[1:]), ""]
        for passage, after in zip(passages, afters, strict=False):
            if _OTHERWISE.search(passage.before):
                yield from self._in_context(claims, sentence)
                claims = []
            self._end_cases(passage.before)
            self._take_comments(passage.tokens[-1].place, scope)
            is_denied, known = _DENIES.search(passage.before), [*self._premises]
            goes_on = is_extreme and not _CONCLUDES.search(passage.before)
            is_extreme = goes_on or bool(_EXTREME_CASE.search(passage.before))
            is_unsure = bool(
                is_denied or is_extreme or _UNSURE.search(passage.before) or _OR.match(after)
            )
            said: list[Node] = []
            supposes = _is_supposed(passage.before, supposes, passage.is_display)
            tokens, problem = passage.tokens, "" if passage.is_closed else "it is never closed"
            try:
                tokens = expanded(tokens, self._manuscript.macros)
            except RefusalError as refusal:
                problem = str(refusal)
            chains, listed, is_given = chains_of(tokens), list[list[TexToken]](), supposes
            is_unsure = is_unsure or any(_EXTREME_CASE.search(chain.lead) for chain in chains)
            for chain in chains:
                self._note_sorts(chain, passage)
                if not chain.signs:
                    listed.append(chain.sides[0])
                    continue
                is_given = _is_supposed(chain.lead, is_given, False) if chain.lead else is_given
                for subject in listed if chain.lead.endswith(",") and not problem else ():
                    self._suppose_too(replace(chain, sides=[subject, *chain.sides[1:]]), passage)
                listed = []
                for link, is_claim in self._of_chain(chain, passage, is_given, problem):
                    said += [link.test] if link.test else []
                    if is_claim and is_unsure:
                        claims.append(replace(_posed(link), is_unsure=True))
                    elif is_claim:
                        is_wish = _WISHES.search(passage.before) and not link.in_chain
                        claims.append(_posed(link) if is_wish else link)
                    else:
                        yield link
                if any(
                    _POSES.search(other.lead)
                    or _WISHES.search(other.lead)
                    or other.lead == r"\implies"
                    for other in chains
                ):
                    start = passage.tokens[0].place
                    claims = [
                        _posed(c) if c.passage == start and not c.is_worked else c for c in claims
                    ]
            if not is_unsure:
                old = set(map(id, known))
                self._note_case(passage.before, [p for p in self._premises if id(p) not in old])
                continue
            # It supposes nothing, and only says where a witness may lie.
            self._premises = known
            options = options if _OR.match(passage.before) else []
            options += [joined("and", said)] if said else []
            if options and not _OR.match(after) and (is_denied or options[1:]):
                test = joined("or", options)
                known.append(
                    _denial(test, scope) if is_denied else Premise(test, Ground.ASSERTED, scope)
                )
        yield from self._in_context(claims, sentence)

    def _in_context(self, claims: Sequence[Link], sentence: Sentence) -> Iterator[Link]:
        scope = sentence.passages[0].scope
        for link in claims:
            link = _posed(link) if _POSES.search(sentence.words) and not link.in_chain else link
            if "contradict" in sentence.words:
                link = _posed(link)
            yield self._with_premises(link, scope, bool(_CITES.search(sentence.words)))

    def _with_premises(self, link: Link, scope: tuple[int, ...], cites: bool) -> Link:
        test = link.test
        assert test
        known = [p for p in self._premises if p.scope == scope[: len(p.scope)]]
        known = [p for p in known if not p.scope] + [p for p in known if p.scope][-_REMEMBERED:]
        left, right = test.args
        constants = (re.fullmatch("[Cc](_.*)?", key) for key in left.names & right.names)
        is_loose = self._has_generic_constants and test.op != "eq"
        if (is_loose or self._has_changing_constants) and any(constants):
            link = replace(link, doubt="its constant may change from line to line")
        if test.op == "eq" and _has_variation(test):
            link = replace(link, doubt="a letter in it may be a differential or a variation")
        if left.names != right.names and not link.is_unsure:
            is_range = left.op == "name" and not right.names and test.op != "eq"
            is_new = is_range and not link.in_chain and all(p.defined != left.value for p in known)
            if is_new and not link.required:
                self._remember(Premise(test, Ground.SUPPOSED, scope))
                return replace(link, skipped="a hypothesis")
            self._remember(Premise(test, Ground.ASSERTED, scope))
        link = replace(link, is_hypothetical=self._is_hypothetical)
        return replace(link, premises=tuple(known), cites=link.cites or cites)

    def _read(self, *sides: list[TexToken]) -> list[Node]:
        if max(map(len, sides)) > MAX_SIDE_TOKENS:
            raise RefusalError(0, "it is too long")
        try:
            return self.quantities.read(*map(spelt, sides))
        except (InputError, RecursionError) as error:
            raise RefusalError(0, str(error)) from None

    def _note_sorts(self, chain: WrittenChain, passage: MathPassage) -> None:
        """What "the matrix $A$", "an integer $n$" and "$x \\in (0, 1)$" say."""
        words = " ".join(passage.before.split()[-2:])
        is_member = bool(chain.signs) and RELATION_OPS[chain.signs[0].text] == "in"
        if (
            not (is_member or _ARRAYS.search(words) or "integer" in words)
            or len(chain.sides[0]) > 30
        ):
            return
        with suppress(RefusalError, InputError):
            (subject,) = self._read(chain.sides[0])
            if subject.op != "name":
                return
            where = re.sub(r"\\left|\\right", "", spelt(chain.sides[1])) if is_member else ""
            tests = []
            if _ARRAYS.search(words) or re.match(r"\{?\\mathbb ?\{?[RC]\}* ?\^ ?[^+]", where):
                self.quantities.arrays.add(subject.value.partition("_")[0])
            elif "integer" in words or _WHOLE_NUMBERS.fullmatch(where):
                tests = [subject]
                if "positive" in words or where[:1] == "[" or "{N" in where:
                    tests.append(call("ge", subject, number(int("{N" not in where))))
            elif where[:1] in ("(", "["):
                said = self._assumed(f"{spelt(chain.sides[0])} \\in {where}", ())
                tests = [premise.test for premise in said]
            for test in tests:
                self._remember(Premise(test, Ground.SUPPOSED, passage.scope))

    def _suppose_too(self, chain: WrittenChain, passage: MathPassage) -> None:
        """The `a` of `a, b > 0`."""
        self._note_sorts(chain, passage)
        if (op := RELATION_OPS[chain.signs[0].text]) in COMPARISONS and not chain.signs[1:]:
            with suppress(RefusalError):
                left, right = self._read(*chain.sides)
                if left.op == "name" and not right.names and op != "eq":
                    self._remember(Premise(call(op, left, right), Ground.SUPPOSED, passage.scope))

    def _of_chain(
        self, chain: WrittenChain, passage: MathPassage, is_given: bool, problem: str
    ) -> Iterator[tuple[Link, bool]]:
        """Each link, and whether it is a claim."""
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
                    yield replace(link, skipped="an approximation or an order"), False
                    continue
                left, right = self._read(*sides)[:: -1 if op == "names" else 1]
                test = call(op if op in COMPARISONS else "eq", left, right)
            except (RefusalError, InputError) as refusal:
                yield replace(link, skipped=f"not read: {refusal}"), False
                continue
            link = replace(link, test=test, cites=bool(_CITES.search(chain.remarks.get(at, ""))))
            if self.quantities.has_order(test):
                yield replace(link, skipped="an approximation or an order"), False
            elif self.quantities.multiplies_arrays(test):
                yield replace(link, skipped="it multiplies vectors or matrices"), False
            elif op not in COMPARISONS or is_given:
                premise = Premise(test, Ground.SUPPOSED if op in COMPARISONS else Ground.GIVEN)
                self._remember(premise._replace(scope=passage.scope))
                yield (
                    replace(link, skipped="a definition" if premise.defined else "a hypothesis"),
                    False,
                )
                is_given = is_given and not premise.defined  # The rest works the value out.
            elif at == 0 and left.op in ("e", "pi") and op == "eq":
                yield replace(link, skipped="a definition"), False
            else:
                yield link, True


def _hypothetical(sentences: Sequence[Sentence]) -> set[int]:
    """Those that may lie within an argument by contradiction."""
    found = set[int]()
    for at, sentence in enumerate(sentences):
        for step in (1, -1) if _ABSURD.search(sentence.words) else ():
            for other in range(at, at + step * _REACH_OF_ABSURDITY, step):
                if not 0 <= other < len(sentences):
                    break
                found.add(other)
                if sentences[other].follows_break and (step < 0 or other > at):
                    break
    return found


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


def _denial(test: Node, scope: tuple[int, ...]) -> Premise:
    is_range = test.op in ("lt", "le", "gt", "ge")
    return Premise(negated(test), Ground.SUPPOSED if is_range else Ground.ASSERTED, scope)


def _posed(link: Link) -> Link:
    return replace(link, doubt="it may be a condition, or an equation to be solved")


def _is_supposed(words: str, was_supposed: bool, is_display: bool) -> bool:
    """Whether what follows these words is a hypothesis or a definition, by the last that tells."""
    clause = re.split(r"[,;]", words)[-1]
    nearest = " ".join(clause.split()[-3:])
    last = {
        cue: max((found.end() for found in cue.finditer(clause)), default=0)
        for cue in (_SUPPOSES, _CONCLUDES)
    }
    if last[_SUPPOSES] > last[_CONCLUDES]:
        return True
    if _QUALIFIES.search(nearest) and not _CONCLUDES.search(nearest):
        return True
    is_listed = "and" in clause.split() or (not is_display and words.strip() == ",")
    return was_supposed and is_listed and not _CONCLUDES.search(words)
