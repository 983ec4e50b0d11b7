"""A passage in each of its forms: inline, equation, aligned, bare mathematics and Markdown."""

import re
from collections.abc import Mapping, Sequence

from boundcalc.catalogue.records import bare
from boundcalc.catalogue.spellings import spellings
from boundcalc.errors import InputError, excerpt
from boundcalc.language.latex import concatenate
from boundcalc.language.letters import is_letter
from boundcalc.language.prose import join
from boundcalc.language.spelling import spelling_of
from boundcalc.publish.latex.lines import Breaker
from boundcalc.publish.latex.prose import ProseSetter
from boundcalc.publish.latex.widths import LINE_WIDTH, math_width, text_width, wrapped
from boundcalc.publish.passages.chains import Chain
from boundcalc.publish.passages.passage import Item, Passage
from boundcalc.publish.passages.wording import listed
from boundcalc.publish.tables import markdown_text

_NUMBER_WIDTH = 2.0  # em, for an equation's number
_LIST_INDENT = 2.5
_RUNS_ON = " "  # ends a row that takes no comma, as does the space in \text{where }
_ROWS_KEPT_TOGETHER = 12
# Lets a line end short here, but only if TeX finds no better place.
_LAST_RESORT = r"\hfil\penalty9999\hfilneg "


def environment(name: str, lines: Sequence[str], option: str = "") -> str:
    body = [f"  {line}" for text in lines for line in text.split("\n")]
    return "\n".join([rf"\begin{{{name}}}{option}", *body, rf"\end{{{name}}}"])


def _stacked(groups: Sequence[Sequence[str]], end: str, may_part: bool = False) -> list[str]:
    """Rows with their line ends: a comma after each group of rows, and `end` after the last."""
    is_long = may_part and sum(map(len, groups)) > _ROWS_KEPT_TOGETHER
    rows = []
    for group in groups:
        for position, row in enumerate(group, 1):
            is_last = position == len(group) and not row.endswith((" }", _RUNS_ON))
            parts = is_long and (is_last or position % _ROWS_KEPT_TOGETHER == 0)
            rows.append(row.rstrip() + "," * is_last + r" \displaybreak[0]" * parts + r" \\")
    return [*rows[:-1], groups[-1][-1] + end]


def _role_spellings(passage: Passage, spell: Mapping[str, str]) -> dict[str, str]:
    """Where an author's N is the sample size, what the catalogue writes with n has N too."""
    contents, found = passage.catalogue.contents, {}
    for role, key in contents.stand_ins.items():
        usual = contents.declared_roles[role]
        if key in contents.symbols and usual not in passage.statement.parameters:
            found[usual] = found[key] = (
                spell.get(key) or contents.symbols[key].latex or spelling_of(key)
            )
    return found


class Typesetter:
    """Sets one passage once. `spell` overrides symbols, and `width` is a line's, in em."""

    def __init__(
        self, passage: Passage, spell: Mapping[str, str] = {}, width: float = LINE_WIDTH
    ) -> None:
        self.passage, self.width = passage.worded(), width
        catalogue = passage.catalogue
        parameters = passage.statement.parameters
        own = _role_spellings(passage, spell)
        self.spelled = spellings(
            catalogue.contents, passage.names, own | dict(spell), {*parameters, *own}
        )
        words = (key for key in catalogue.symbols if not is_letter(bare(key)))
        self._names = {*words, *catalogue.entries}
        shown = "".join(self.spelled.get(key, "") for key in parameters)
        kernel = {"K": r"\mathcal{K}"} if r"\mathcal{K}" in shown and "K" not in parameters else {}
        self.prose = ProseSetter(kernel | self.spelled, self._names)
        self._breaker = Breaker(self.spelled, width)

    def _clauses(self) -> list[tuple[str, Sequence[Chain]]]:
        passage = self.passage
        words = ("gives", "for", "provided that")
        return [*zip(words, (passage.consequences, passage.given, passage.conditions), strict=True)]

    def _definitions(self, width: float, hanging: bool = False) -> list[Chain]:
        """The passage's own, and those of the parts that had to be named, in these too."""
        chains: list[Chain] = []
        while chains != (chains := [*self._breaker.named, *self.passage.definitions]):
            self._rows(chains, width, hanging)
        return chains

    def _rows(self, chains: Sequence[Chain], width: float, hanging: bool) -> list[list[str]]:
        self._breaker.width = width
        if hanging or not chains:
            return [self._breaker.hanging(chain) for chain in chains]
        return self._breaker.rows(chains)

    def paragraph(self, text: str) -> str:
        """Set text that may hold formulas, and so needs looser lines than TeX's own."""
        return environment("sloppypar", [text]) if text_width(text) > self.width - 2 else text

    def remarks(self) -> list[str]:
        said = " ".join(map(self.prose, self.passage.remarks))
        return [self.paragraph(said)] if said else []

    def displayed(self, label: str = "", conditions: bool = True) -> list[str]:
        """The claims as a numbered equation, and what follows them."""
        passage, width = self.passage, self.width
        if label and not re.fullmatch(r"[A-Za-z0-9:._/+-]{1,100}", label):
            raise InputError(f"a label is letters, digits and : . _ - only, not {excerpt(label)}")
        self._breaker.slack = _NUMBER_WIDTH  # TeX moves the number down if it must
        claims = self._rows(passage.claims, width - _NUMBER_WIDTH, False)
        self._breaker.slack = 0.0
        clauses = [(words, chains) for words, chains in self._clauses()[: 2 + conditions] if chains]
        for _, chains in clauses:
            self._rows(chains, width, False)
        self.listing()  # It comes later, but may name parts that are defined here.
        if definitions := self._definitions(width):
            clauses.append(("where", definitions))
        lines = [self.paragraph(self.prose(passage.opening))]
        if claims:
            runs_on = passage.qualifier or (clauses and clauses[0][0] in ("gives", "for"))
            lines.append(self._equation(claims, "" if runs_on else "," if clauses else ".", label))
        line = self.prose(passage.qualifier) + ("," if clauses else ".") * bool(passage.qualifier)
        for position, (words, chains) in enumerate(clauses, 1):
            end = "." if position == len(clauses) else ","
            line = f"{line} {words}".strip()
            short = Breaker(self._breaker.spelled, width, small=True)
            inline = f"{line} {listed([f'${short.line(chain)}$' for chain in chains])}{end}"
            if text_width(inline) < width - 6 and "\\begin" not in inline:
                line = inline
            else:
                lines += [line, self._block(chains, end, words != "where")]
                line = ""
        return list(filter(None, [*lines, line]))

    def listing(self) -> list[str]:
        items = self.passage.items
        return [self.prose(self.passage.heading), self.items(items)] if items else []

    def _equation(self, groups: list[list[str]], end: str, label: str) -> str:
        mark = rf"\label{{{label}}}" if label else ""
        if len(groups) > 1 or len(groups[0]) > _ROWS_KEPT_TOGETHER:
            rows = _stacked(groups, end, may_part=True)
            if not label:
                return environment("align*", rows)
            return environment(
                "align", [re.sub(r" \\\\$", r" \\notag\g<0>", r) for r in rows], mark
            )
        return environment("equation", [self._mathematics(groups, end)], mark)

    def _mathematics(self, groups: Sequence[Sequence[str]], end: str) -> str:
        rows = _stacked(groups, end)
        return environment("aligned", rows) if len(rows) > 1 else rows[0].replace("&", "", 1)

    def _block(self, chains: Sequence[Chain], end: str, side_by_side: bool) -> str:
        """Unnumbered. Short conditions share a line; definitions are aligned at their signs."""
        groups = self._rows(chains, self.width, False)
        if side_by_side and all(self._breaker.fits(self._breaker.line(c)) for c in chains):
            rows = self._filled([self._breaker.line(chain) for chain in chains], self.width)
            return environment("gather*", _stacked([[row] for row in rows], end, may_part=True))
        return environment("align*", _stacked(groups, end, may_part=True))

    def _filled(self, texts: list[str], room: float) -> list[str]:
        rows = texts[:1]
        for text in texts[1:]:
            if self._breaker.fits(longer := rf"{rows[-1]}, \quad {text}", room):
                rows[-1] = longer
            else:
                rows.append(text)
        return rows

    def items(self, items: Sequence[Item]) -> str:
        """A numbered list, in which a long formula is displayed."""
        lines, room = [r"\raggedright"], self.width - _LIST_INDENT
        for chain, words in items:
            said = self.prose(words)
            if chain is None:
                lines.append(rf"\item {'{}' * said.startswith('[')}{said}")
                continue
            stop, said = (said, "") if said in (";", ".") else ("", said)
            text = self._breaker.line(chain)
            if math_width(text, False) < 0.6 * room and not re.search(r"\\frac|\\begin", text):
                lines.append(rf"\item ${text}${stop} {said}".strip())
            else:
                rows = _stacked(self._rows([chain], room, False), stop)
                shown = environment("aligned", rows, "[t]")
                shown = shown if rows[1:] else rf"\displaystyle {rows[0].replace('&', '', 1)}"
                lines.append(rf"\item ${shown}$ {said}".strip())
        return environment("enumerate", lines) if items else ""

    def equation(self, label: str = "") -> str:
        return "\n".join([*self.displayed(label), *self.remarks(), *self.listing()])

    def _groups(self) -> list[list[str]]:
        """Everything in one display, flush left."""
        passage, width = self.passage, self.width
        groups = self._rows(passage.claims, width, True)
        if passage.qualifier:
            groups.append([rf"\text{{{self.prose(passage.qualifier)}}}"])
        clauses = self._clauses()
        for _, chains in clauses:
            self._rows(chains, width - 1, True)
        if groups and not passage.qualifier and (passage.consequences or passage.given):
            groups[-1][-1] += _RUNS_ON
        for words, chains in [*clauses, ("where", self._definitions(width - 1, True))]:
            rows = self._rows(chains, width - 1, True)
            if words != "where" and all(len(group) == 1 for group in rows):
                rows = [[row] for row in self._filled([group[0] for group in rows], width - 1)]
            joined = rf"\text{{{words} }} {rows[0][0]}" if sum(map(len, rows)) == 1 else ""
            if joined and self._breaker.fits(joined, width):
                groups.append([joined])
            elif rows:
                groups += [[rf"\text{{{words} }}"], *([rf"\quad {r}" for r in g] for g in rows)]
        return [[f"&{row}" for row in group] for group in groups]

    def aligned(self) -> str:
        passage = self.passage
        listing, groups = self.listing(), self._groups()
        shown = environment("align*", _stacked(groups, ".", may_part=True)) if groups else ""
        lines = [self.paragraph(self.prose(passage.opening)), shown, *self.remarks(), *listing]
        return "\n".join(filter(None, lines))

    def math(self) -> str:
        """For the inside of one's own display. The words come in it too, a few to a line."""
        passage = self.passage
        groups = self._groups()
        rows = _stacked(groups, "") if groups else []
        before, after = (self._text_rows(t) for t in (passage.opening, join(" ", passage.remarks)))
        rows = [row.removesuffix(r" \\") for row in (*before, *rows, *after)]
        return self._mathematics([rows], "")

    def _text_rows(self, words: str) -> list[str]:
        return [rf"&\text{{{row}}}" for row in wrapped(self.prose(words), self.width - 1)]

    def inline(self) -> str:
        """For a sentence. A long one gets places where a line can always end."""
        passage, room = self.passage, 0.8 * self.width
        breaker = Breaker(self.spelled, room, small=True)

        def formula(chain: Chain) -> str:
            pieces: list[str] = []
            for sign, node in [("", chain.first), *chain.links]:
                pieces[-1:] = [f"{last} {sign} " for last in pieces[-1:]]
                first, *others = breaker.segments(node, room)
                pieces.append(first.sign + first.text)
                for segment in others:
                    pieces[-1] += f" {segment.leading}"
                    pieces.append(segment.text)
            return "$" + concatenate(*(f"{piece}\0" for piece in pieces))[:-1] + "$"

        def clause(words: str, chains: Sequence[Chain]) -> str:
            return f"{words} {listed([formula(chain) for chain in chains])}" if chains else ""

        lead = [self.prose(passage.opening), ", ".join(map(formula, passage.claims))]
        clauses = [self.prose(passage.qualifier), *(clause(*pair) for pair in self._clauses())]
        steps = [
            f"({position}) {formula(chain) if chain else ''} {self.prose(words)}"
            for position, (chain, words) in enumerate(passage.items, 1)
        ]
        defined = [formula(chain) for chain in passage.definitions]
        defined += [formula(chain) for chain in breaker.named]  # which grows as it is read
        clauses = list(filter(None, [*clauses, f"where {listed(defined)}" if defined else ""]))
        comma = "," * (bool(clauses) and clauses[0].startswith(("provided", "where")))
        sentence = f"{' '.join(filter(None, lead))}{comma} {', '.join(clauses)}".strip()
        after = [
            self.prose(passage.heading) * bool(steps),
            *steps,
            *map(self.prose, passage.remarks),
        ]
        if more := " ".join(filter(None, after)):
            sentence = f"{sentence.removesuffix('.')}. {more}".removeprefix(". ")
        return self._breakable(sentence)

    def _breakable(self, sentence: str) -> str:
        if text_width(plain := sentence.replace("\0", "")) <= self.width - 2:
            return plain
        whole, since, in_formula = "", 0.0, False
        for word in re.findall(r"(?:\\.|\$(?:\\.|[^$])*\$|\S)+ *", sentence):
            for piece in word.split("\0"):
                size = text_width("$" * in_formula + piece)
                if since and since + size > self.width - 2:
                    whole, since = whole + "{}" * in_formula + _LAST_RESORT, 0.0
                whole, since = whole + piece, since + size
                in_formula ^= len(re.findall(r"(?<!\\)\$", piece)) % 2 == 1
        return whole

    def markdown(self) -> str:
        """For a notebook, which sets only the mathematics as LaTeX."""
        passage = self.passage
        words, groups = ProseSetter(self.spelled, self._names, markdown_text), self._groups()
        shown = f"$${self._mathematics(groups, '')}$$" if groups else ""
        items = "\n".join(
            f"1. {f'${self._breaker.line(chain)}$ ' if chain else ''}{words(text)}"
            for chain, text in passage.items
        )
        heading = [words(passage.heading), items] if items else []
        blocks = [words(passage.opening), shown, *heading, " ".join(map(words, passage.remarks))]
        return "\n\n".join(filter(None, blocks))
