"""Cutting a passage into chains of relations, across its lines and around its remarks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from boundcalc.language.latex_input.tokens import RefusalError, TexToken, TokenStream, text_of
from boundcalc.symbolic.proofreading.passages import spelt, with_environments

RELATION_OPS = {
    sign: op
    for op, signs in {
        "eq": "=",
        "le": r"\le \leq \leqslant \leqq ≤ ⩽",
        "ge": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "lt": r"< \lt",
        "gt": r"> \gt",
        "ne": r"\ne \neq ≠",
        "defines": r":= \coloneqq \coloneq \triangleq \defeq ≔",
        "names": r"=: \eqqcolon",
        "rough": r"\approx \lesssim \gtrsim \asymp \simeq \ll \gg \propto ≈ ≲",
        "in": r"\in ∈",
        "other": r"\sim \to \rightarrow \mapsto \subset \subseteq \supset \supseteq \notin \equiv"
        r" \preceq \succeq \prec \succ \leftarrow \gets \cong \longrightarrow",
    }.items()
    for sign in signs.split()
}
_OPERATORS = ("+", "-", r"\cdot", r"\times", "/")
_LOGIC = re.compile(r"\\(implies|iff|(Long)?([Ll]eft)?[Rr]ightarrow|Leftarrow|therefore)")
_TEXT = re.compile(r"\\(text(rm|it|normal|up)?|mbox|hbox|(short)?intertext|tag)")
_UNSEEN = re.compile(
    r"\\(nonumber|notag|displaystyle|qedhere|(begin|end)\{(aligned|split|gathered|multlined)\})"
)
_SPACE = (r"\,", r"\;", r"\:", r"\!", "\\ ", "~")
_OPENING = ("{", "(", "[", r"\{", r"\langle", r"\lfloor", r"\lceil")
_CLOSING = ("}", ")", "]", r"\}", r"\rangle", r"\rfloor", r"\rceil")
_CONNECTIVE = re.compile(r"and|or|if|for|where|with|when|so|then|s\.t\.|a\.s\.|\(.*")


@dataclass
class WrittenChain:
    lead: str = ""  # the remark or the sign before it, within the passage
    sides: list[list[TexToken]] = field(default_factory=lambda: [[]])
    signs: list[TexToken] = field(default_factory=list)
    remarks: dict[int, str] = field(default_factory=dict)  # by link
    is_aside: bool = False  # it follows another on its line


def _pieces(tokens: list[TexToken]) -> Iterator[tuple[str, list[TexToken]]]:
    """What stands outside all brackets, as sign, remark, break, and so on; the rest is "math"."""
    stream, depth, last = TokenStream(with_environments(tokens)), 0, ""
    while stream:
        token = stream.take()
        text, kind, taken = token.text, "math", [token]
        if text in (r"\label", r"\hspace", r"\phantom", r"\vphantom", r"\hphantom"):
            stream.skip("*")
            stream.argument()
            continue
        if _UNSEEN.fullmatch(text) or (depth and text == "&" and last == "\\\\"):
            continue
        if last in (r"\left", r"\right"):
            depth += 1 if last == r"\left" else -1
        elif text in _OPENING or text.startswith(r"\begin"):
            if text == "{" and stream.skip("}"):
                if last not in ("_", "^") and stream.peek() not in ("_", "^"):
                    continue
                stream.put_back([token._replace(text="}")])
            depth += 1
        elif text in _CLOSING or text.startswith(r"\end"):
            depth = max(0, depth - 1)
        elif depth or last in ("_", "^"):
            pass
        elif text in (r"\stackrel", r"\overset", r"\underset"):
            note, sign = stream.argument(), stream.argument()
            inner = text_of(sign).strip("{}")
            if re.search(r"def|\\triangle|\\Delta", text_of(note)) and inner == "=":
                inner = ":="
            elif re.fullmatch(r"(\\[a-z]+)?\{*(d|D|p|\?|!)\}*", text_of(note)):
                inner = r"\sim"
            if inner in RELATION_OPS:
                yield "sign", [token._replace(text=inner)]
                yield "note", note
                continue
            taken = [token._replace(text=r"\sim")]
            kind = "sign"
        elif (text, stream.peek()) in ((":", "="), ("=", ":"), ("<", "="), (">", "=")):
            both = text + stream.take().text
            kind, taken = "sign", [token._replace(text={"<=": "≤", ">=": "≥"}.get(both, both))]
        elif text == r"\not" and stream.peek() in RELATION_OPS:
            kind, taken = "sign", [stream.take()._replace(text=r"\notin")]
        elif text in RELATION_OPS:
            kind = "sign"
        elif _LOGIC.fullmatch(text) or text in (r"\forall", r"\exists", ":"):
            kind = "remark"
        elif _TEXT.fullmatch(text):
            stream.skip("*")
            inner_tokens = stream.argument()
            words = spelt(inner_tokens)
            is_apart = last in ("&", r"\quad", r"\qquad") and stream.peek() not in ("(", "_", "[")
            if (
                is_apart
                or " " in words
                or _CONNECTIVE.fullmatch(words)
                or "tag" in text
                or "inter" in text
            ):
                kind, taken = "remark", inner_tokens
            else:
                taken += [token._replace(text="{"), *inner_tokens, token._replace(text="}")]
        elif text == "\\\\":
            kind = "line"
            if stream.peek() == "[":
                stream.option()
        elif text in ("&", r"\quad", r"\qquad", ",", ";"):
            kind = {"&": "tab", ",": "comma", ";": "comma"}.get(text, "wide")
        last = text if text not in _SPACE else last
        yield kind, taken


def _lines(tokens: list[TexToken]) -> list[list[tuple[str, list[TexToken]]]]:
    lines: list[list[tuple[str, list[TexToken]]]] = [[]]
    with suppress(RefusalError):
        for kind, taken in _pieces(tokens):
            if kind == "line":
                lines.append([])
            elif lines[-1] or not taken or taken[0].text not in _SPACE:
                lines[-1].append((kind, taken))
    return lines


def chains_of(tokens: list[TexToken]) -> list[WrittenChain]:
    """With the pieces that have no relation, as the `a` of `a, b > 0`."""
    chains = [main := WrittenChain()]
    for line in _lines(tokens):
        shown = [
            p for p in line if p[0] not in ("tab", "wide") and p[1] and p[1][0].text not in _SPACE
        ]
        if [kind for kind, _ in shown[:2]] == [
            "remark",
            "sign",
        ] and main.signs:  # as after \intertext
            line[line.index(shown[0])] = ("note", shown[0][1])
            del shown[0]
        if not shown:
            continue
        is_indented = line[0][0] in ("tab", "wide")
        has_sign = any(kind == "sign" for kind, _ in shown)
        is_open = not main.sides[-1] or main.sides[-1][-1].text in _OPERATORS
        first = shown[0][1][0].text
        goes_on = first in _OPERATORS and (is_indented or not has_sign or first != "-")
        is_rest = is_indented and not has_sign and shown[0][0] == "math"
        if not (shown[0][0] == "sign" or is_open or goes_on or is_rest):
            chains.append(main := WrittenChain())
        chain, is_fresh, is_apart, previous = main, True, False, ""
        for kind, taken in line:
            side = chain.sides[-1]
            is_complete = not is_fresh and bool(side) and side[-1].text not in _OPERATORS
            if kind == "sign":
                chain.signs.append(taken[0])
                chain.sides.append([])
                is_fresh = is_apart = False
            elif kind == "math" and taken[0].text in _SPACE:
                side += taken if side and not is_apart else []
            elif kind == "math":
                if is_apart and (taken[0].text not in _OPERATORS or previous == "tab"):
                    chains.append(chain := WrittenChain(is_aside=True))
                chain.sides[-1] += taken
                is_fresh = is_apart = False
            elif kind in ("tab", "wide"):
                is_apart = is_complete and (kind == "wide" or bool(chain.signs))
            else:
                words, place = spelt(taken), len(main.signs) - 1
                main.remarks[place] = f"{main.remarks.get(place, '')} {words}"
                if kind != "note":
                    lead = f"{chain.lead} {words}" if not (side or chain.signs) else words
                    chains.append(chain := WrittenChain(lead, is_aside=not is_fresh))
                    main = chain if is_fresh or _LOGIC.fullmatch(words) else main
                    is_apart = False
            if chain.is_aside and not main.signs and chain.signs:
                main = chain
            previous = kind
    for chain in chains:
        for side in chain.sides:
            while side and side[-1].text in (".", *_SPACE) and text_of(side[-2:-1]) != r"\right":
                side.pop()
    return [chain for chain in chains if chain.signs or chain.sides[0]]
