"""How many slips `proofread` finds: `python -m benchmarks.seeded_slips PAPER...`.

Each proved link gets up to two slips of different kinds, one at a time, in its LaTeX source. A
refutation of the unchanged paper is printed, to be read as a false alarm or as a real slip.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from boundcalc.language.symbols import Symbol
from boundcalc.symbolic.proofreading.links import Link, LinkFinder
from boundcalc.symbolic.proofreading.manuscript import Manuscript
from boundcalc.symbolic.proofreading.proofread import judged_in_time

SECONDS = 2
_TOKEN = re.compile(
    r"\\(?:label|text\w*|tag|math\w+|operatorname|(?:eq)?ref|begin|end)\*?\{[^}]*\}"
    r"|_\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|.)|\^(?:\d|\{\d\})|\\[a-zA-Z]+|\\.|\d+|\S",
    re.DOTALL,
)
_LETTER = re.compile(
    r"[A-Za-z]|\\(alpha|beta|gamma|delta|(var)?epsilon|eta|theta|lambda|mu|nu|rho|sigma|tau|kappa)"
)
_SIGN = re.compile(r"[=<>]|\\[lg]eq?(?![a-z])")
_EDGE = re.compile(r"\\\\|\$|\\[][()]|\\(end|begin)\{\w+\*?\}|\\q?quad|\\text|" + _SIGN.pattern)
_SECTION = re.compile(r"\\(chapter|(sub)*section)\b")
_TAKES_ONE = ("^", r"\frac", r"\sqrt", r"\hat", r"\bar", r"\tilde", r"\log", r"\sin", r"\cos")


class Slip(NamedTuple):
    kind: str
    start: int
    end: int
    text: str


def _slips(text: str, start: int, end: int) -> Iterator[Slip]:
    tokens = list(_TOKEN.finditer(text, start, end))
    words = [*(token[0] for token in tokens), "", ""]
    for at, token in enumerate(tokens):
        word, before, after = token[0], words[at - 1], at + 1
        if word in "+-":
            yield Slip("sign", *token.span(), "+-"[word == "+"])
        elif re.fullmatch(r"\^\{?\d\}?", word):
            yield Slip("lost exponent", *token.span(), "")
        elif word.isdigit():
            yield Slip("digit", *token.span(), word[:-1] + str(int(word[-1]) % 9 + 1))
        if before in _TAKES_ONE or not (word.isdigit() or _LETTER.fullmatch(word)):
            continue
        while re.fullmatch(r"_.*|\^\{?\d\}?", words[after], re.DOTALL):
            after += 1
        is_open = words[after] in ("(", r"\left")
        is_product = words[after] in (r"\sqrt", r"\frac") or _LETTER.fullmatch(words[after])
        follows = before == ")" or before.isdigit() or _LETTER.fullmatch(before)
        if word.isdigit() and (is_open or is_product):
            yield Slip("lost number", *token.span(), "")
        is_whole = words[after] not in ("^", "'") and not is_open  # The f of f(x) is no factor.
        if not word.isdigit() and (is_product or follows) and is_whole:
            yield Slip("lost letter", token.start(), tokens[after - 1].end(), "")


def _slips_in(text: str, link: Link, rng: random.Random) -> list[Slip]:
    if not (sign := _SIGN.match(text, link.place)):
        return []
    left = [edge.end() for edge in _EDGE.finditer(text, max(0, link.place - 400), link.place)]
    right = _EDGE.search(text, sign.end())
    found = [*_slips(text, sign.end(), right.start() if right else sign.end())]
    found += _slips(text, left[-1], link.place) if left else []
    if sign[0] != "=":
        found.append(
            Slip("reversed", *sign.span(), sign[0].translate(str.maketrans("<>lg", "><gl")))
        )
    kinds = sorted({slip.kind for slip in found})
    chosen = rng.sample(kinds, min(2, len(kinds)))
    return [rng.choice([slip for slip in found if slip.kind == kind]) for kind in chosen]


def spoilt(paper: Manuscript, link: Link, ranges: dict[str, Symbol]) -> Iterator[tuple]:
    """The link with each slip, as its section then reads. Slips inside a norm are left out."""
    text, known = paper.text, {symbol.latex for symbol in ranges.values()}
    start = max([0, *(h.start() for h in _SECTION.finditer(text, 0, link.place))])
    for slip in _slips_in(text, link, random.Random(link.latex)):
        edited, new = copy(paper), slip.text.ljust(slip.end - slip.start)
        edited.text = text[start : slip.start] + new + text[slip.end : link.place + 2500]
        finder = LinkFinder(edited, [])
        other = next((each for each in finder.links() if each.place == link.place - start), None)
        if other and other.test and other.latex != link.latex:
            symbols = finder.quantities.symbols
            if {symbols[key].latex for key in other.test.names & symbols.keys()} <= known:
                yield slip.kind, other, symbols


def main(paths: list[str]) -> None:
    unchanged, seeded = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for path in paths:
        finder = LinkFinder(paper := Manuscript(path, {}), [])
        for link in list(finder.links()):
            found = judged_in_time(link, finder.quantities.symbols, SECONDS)
            unchanged[str(found.verdict)] += 1
            if found.verdict == "refuted":
                print(*paper.origin(paper.line_at(link.place)), link.latex, found.reason)
            elif found.verdict == "proved":
                for kind, *other in spoilt(paper, link, finder.quantities.symbols):
                    verdict = str(judged_in_time(*other, SECONDS).verdict)
                    for group in ("all", "in =" if link.test.op == "eq" else "in <=", kind):
                        seeded[group][verdict] += 1
    for group, counts in [("unchanged", unchanged), *sorted(seeded.items())]:
        print(f"{group}: {dict(counts.most_common())}")


if __name__ == "__main__":
    main(sys.argv[1:])
