"""Finding the mathematics in a text, each piece with the words and the statement around it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from boundcalc.language.latex_input.macros import MAX_EXPANSION, Macros, replacement
from boundcalc.language.latex_input.tokens import (
    RefusalError,
    TexToken,
    TokenStream,
    text_of,
    tokens_of,
)
from boundcalc.symbolic.proofreading.manuscript import Manuscript

_DISPLAY = re.compile(
    r"\\begin\{((?:equation|(?:fl|x)?align(?:at)?|gather|multline|(?:IEEE)?eqnarray|dmath"
    r"|(?:display)?math)\*?)\}"
)
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_STATEMENT = re.compile(
    r"\\(begin|end)\{(theo|thm|lem|prop|cor|claim|fact|def|rem|exa|exer|prob|sol|proof|pf)\w*\*?\}",
    re.IGNORECASE,
)
_HEADINGS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection")
_MARKDOWN_HEADING = re.compile(
    r"#+ |\d+(\.\d+)* [A-Z]|[*_> ]*(Theorem|Lemma|Proposition|Corollary|Example|Remark)"
    r"( [\dA-Z.]+)?[*_ ]*([.:(\n]|$)"
)
_BLANK_LINE = re.compile(r"[ \t]*\n[ \t]*\n")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")


@dataclass
class MathPassage:
    tokens: list[TexToken]
    before: str  # the words since the last passage, or the start of the sentence
    scope: tuple[int, ...]  # the section, and the statements and proofs that it lies in
    is_display: bool
    is_closed: bool = True


@dataclass
class Sentence:
    passages: list[MathPassage] = field(default_factory=list)
    words: str = ""
    follows_break: bool = False  # a heading, or the edge of a statement or a proof
    starts_paragraph: bool = False  # or an item of a list
    is_in_statement: bool = False  # and not in its proof

    def after(self, at: int) -> str:
        """The words between a passage and the next."""
        is_last = at + 1 == len(self.passages)
        return self.words.rpartition("$")[2].strip() if is_last else self.passages[at + 1].before


def spelt(tokens: list[TexToken]) -> str:
    return "".join(
        " " * bool(token.gap or (last.text[1:].isalpha() and token.text.isalpha())) + token.text
        for last, token in zip([*tokens[:1], *tokens], tokens, strict=False)
    ).strip()


def with_environments(tokens: list[TexToken]) -> list[TexToken]:
    r"""With each \begin{name} and \end{name} as one token."""
    joined, at = [], 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        is_end = token.text in (r"\begin", r"\end")
        if is_end and (found := re.match(r"\{[A-Za-z*]+\}", text_of(tokens[at : at + 30]))):
            token, at = token._replace(text=token.text + found[0]), at + len(found[0])
        joined.append(token)
    return joined


def _wrappers(macros: Macros) -> Macros:
    """The macros that open or close a display, perhaps through others."""
    bodies = {key: with_environments([*macro.body]) for key, macro in macros.items()}
    found = {}
    for _ in range(3):
        for key, body in bodies.items():
            if not _STATEMENT.fullmatch(key) and any(
                text in found
                or text in (r"\[", r"\]", "$$")
                or _DISPLAY.fullmatch(text.replace(r"\end", r"\begin"))
                for text, *_ in body
            ):
                found[key] = macros[key]._replace(body=tuple(body))
    for key in [key for key in found if key.startswith(r"\begin{")]:
        if (end := key.replace(r"\begin", r"\end")) in macros:
            found[end] = macros[end]._replace(body=tuple(bodies[end]))
    return found


def _unwrapped(manuscript: Manuscript) -> list[TexToken]:
    wrappers, tokens = _wrappers(manuscript.macros), []
    stream = TokenStream(with_environments(tokens_of(manuscript.text)))
    room = 2 * len(manuscript.text) + MAX_EXPANSION  # A macro may call itself.
    while stream:
        token = stream.take()
        if token.text not in wrappers or token.is_final or room < 0:
            tokens.append(token)
            continue
        with suppress(RefusalError):
            stream.put_back(produced := replacement(token, wrappers[token.text], stream))
            room -= len(produced) + 1
    return tokens


def _mathematics(stream: TokenStream, closer: str, text: str) -> tuple[list[TexToken], bool]:
    """Up to the closer. One that is missing costs only its paragraph."""
    tokens: list[TexToken] = []
    depth = 0
    while stream:
        token = stream.take()
        if token.text == closer and (depth <= 0 or closer != "$"):
            return tokens, True
        if closer == "$" and token.text == "$$" and depth <= 0:
            stream.put_back([token._replace(text="$")])
            return tokens, True
        is_apart = (
            closer == "$" and tokens and _PARAGRAPH.search(text, tokens[-1].place, token.place)
        )
        if is_apart or token.text in _HEADINGS or _STATEMENT.fullmatch(token.text):
            stream.put_back([token])
            break
        depth += (token.text == "{") - (token.text == "}")
        tokens.append(token)
    return tokens, False


def sentences_of(manuscript: Manuscript) -> list[Sentence]:
    stream, text = TokenStream(_unwrapped(manuscript)), manuscript.text
    sentences, words = [Sentence()], list[TexToken]()
    scope: tuple[int, ...] = (0,)
    last_statement, is_in_statement = 0, False

    def end_sentence(at_break: bool = False) -> None:
        last = sentences[-1]
        last.words += " " + spelt(words)
        last.is_in_statement = is_in_statement
        words.clear()
        is_empty = not last.words.strip()
        is_apart = token.text == r"\item" or bool(_BLANK_LINE.match(text, token.place + 1))
        follows_break = at_break or (is_empty and last.follows_break)
        sentences.append(
            Sentence([], "", follows_break, is_apart or (is_empty and last.starts_paragraph))
        )

    while stream:
        token = stream.take()
        starts_line = manuscript.is_markdown and text[token.place - 1 : token.place] in ("\n", "")
        if token.text in _HEADINGS or (starts_line and _MARKDOWN_HEADING.match(text, token.place)):
            end_sentence(at_break=True)
            scope, last_statement = (token.place,), 0
        elif found := _STATEMENT.fullmatch(token.text):
            end_sentence(at_break=True)
            is_proof = found[2].lower() in ("proof", "pf")
            is_in_statement = found[1] == "begin" and not is_proof
            if found[1] == "end":
                scope, last_statement = scope[:-1] or scope, scope[-1]
                continue
            # A proof shares the scope of the statement before it, unless it names another.
            is_its_proof = is_proof and stream.peek() != "["
            scope = (*scope, last_statement if is_its_proof and last_statement else token.place + 1)
        elif token.text in _CLOSERS or (found := _DISPLAY.fullmatch(token.text)):
            closer = _CLOSERS.get(token.text) or token.text.replace(r"\begin", r"\end")
            with suppress(RefusalError):
                if "alignat" in closer or "IEEE" in closer:
                    stream.argument()
            tokens, is_closed = _mathematics(stream, closer, text)
            is_display = closer not in ("$", r"\)")
            if not tokens:
                continue
            sentences[-1].passages.append(
                MathPassage(tokens, spelt(words), scope, is_display, is_closed)
            )
            sentences[-1].words += f" {spelt(words)} $"
            words.clear()
            if re.search(r"(?<!\\right)\.(\\label\{.*\}|\\nonumber|\\\\)*$", text_of(tokens[-40:])):
                end_sentence()
        elif token.text == r"\item" or (
            token.text in ".?" and text[token.place + 1 : token.place + 2].isspace()
            and not text_of(words[-3:]).endswith(("i.e", "e.g", "s.t", "i.d", "Eq", "r.t"))
        ):  # fmt: skip
            end_sentence()
        else:
            words.append(token)
    sentences[-1].words += " " + spelt(words)
    return [sentence for sentence in sentences if sentence.words.strip()]
