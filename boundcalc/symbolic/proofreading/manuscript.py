"""A paper's files as one text, with its macros and the author's comments to us. No TeX is run."""

import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from boundcalc.errors import InputError, excerpt
from boundcalc.files import PathLike, read_bytes
from boundcalc.language.latex_input.macros import Macro, Macros, read_macros
from boundcalc.language.latex_input.tokens import text_of

MAX_BYTES = 5_000_000
MAX_FILES = 1000

_MARKDOWN = (".md", ".markdown", ".txt", ".qmd", ".rmd")
_DIRECTIVE = re.compile(r"(?:%+|<!--)\s*boundcalc:\s*(\w*)(.*?)(?:-->|$)")
_COMMENT = re.compile(r"(\\.)|%.*")
_UNSET = re.compile(
    r"\\begin\{(verbatim|Verbatim|lstlisting|minted|comment|tikzpicture|tikzcd|picture|pspicture"
    r"|algorithmic)(\*?)\}.*?(?:\\end\{\1\2\}|\Z)|\\verb\*?([^a-zA-Z\s])[^\n]*?\3|\\url\{[^}\n]*\}"
    r"|^[ \t]*\\iffalse\b.*?(?:\\(?:fi|else)\b|\Z)",
    re.DOTALL | re.MULTILINE,
)
_MATH_FENCE = re.compile(r"^```math\b(.*?)^```", re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|(?<!\\)%", re.DOTALL)
_INPUT = re.compile(
    r"\\(input|include|subfile|usepackage|RequirePackage)\b\s*(?:\[[^\]]*\])?"
    r"(?:\{([^{}#]*)\}|(?<=\s)([\w./-]+))"
)
_DEFINER = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|Declare(?:MathOperator|PairedDelimiter|RobustCommand)"
    r"|(?:New|Renew|Declare)DocumentCommand|[gex]?def|(let)|((?:re)?newenvironment))(?![A-Za-z])\*?"
)
_NAME = re.compile(r"\s*(?:\{\s*(\\?[^{}\s]+)\s*\}|(\\[A-Za-z@]+|\\.))")
_LET_VALUE = re.compile(r"\s*=?\s*(?:\\[A-Za-z@]+|\\?.)")
_BODY_START = re.compile(r"(?:\s*\[[^\]]*\])*[^{}\n]{0,40}?\s*\{")
_BRACE = re.compile(r"\\.|[{}]")


class Directive(NamedTuple):
    """A comment such as `% boundcalc: assume n >= 3`. `line` counts through the whole text."""

    line: int
    verb: str
    text: str


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _group_end(text: str, start: int) -> int:
    """The place after the next group in braces, or `start` if none follows."""
    depth = 1
    if opening := _BODY_START.match(text, start):
        for brace in _BRACE.finditer(text, opening.end(), opening.end() + 10_000):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                return brace.end()
    return start


class Manuscript:
    def __init__(self, path: PathLike, macros: Macros) -> None:
        main = Path(path)
        self.is_markdown = main.suffix.lower() in _MARKDOWN
        self.directives: list[Directive] = []
        self.unread: list[str] = []  # files that it names, and that were not followed
        self.macros: dict[str, Macro] = {}
        self._folder, self._files, self._room = main.parent, 0, MAX_BYTES
        self._lines: list[str] = []
        self._origins: list[tuple[str, int]] = []
        self._include(main, ())
        text = self._without_definitions("\n".join(self._lines))
        self.macros |= macros
        preamble, opening, body = text.partition(r"\begin{document}")
        self.text = _blank(preamble + opening) + body if opening else text
        self._starts = [0, *(found.end() for found in re.finditer("\n", self.text))]

    def line_at(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def origin(self, line: int) -> tuple[str, int]:
        """The file, and the line in it."""
        return self._origins[line]

    def _include(self, path: Path, parents: tuple[Path, ...]) -> None:
        content = read_bytes(path, MAX_BYTES)
        self._files, self._room = self._files + 1, self._room - len(content)
        if self._room < 0 or self._files > MAX_FILES:
            raise InputError(
                f"the paper is past the limit of {MAX_BYTES:,} bytes or {MAX_FILES} files"
            )
        is_wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
        text = re.sub(
            r"\r\n?", "\n", content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
        )
        if "\0" in text or text.startswith("%PDF"):
            raise InputError(f"{path} is not a LaTeX or Markdown source")
        if self.is_markdown:
            text = _MATH_FENCE.sub(r"$$\1$$", text)
            text = _CODE.sub(lambda found: _blank(found[0]), text)
            shown = re.sub(r"(?m)^\s*?%.*", lambda found: _blank(found[0]), text)
            shown = _HTML_COMMENT.sub(lambda found: _blank(found[0]), shown)
        else:
            shown = _COMMENT.sub(lambda found: found[1] or "", text)
            shown = _UNSET.sub(lambda found: _blank(found[0]), shown)
        if not parents:
            shown = shown.partition(r"\end{document}")[0]
        lines = zip(text.split("\n"), shown.split("\n"), strict=False)
        for count, (raw, line) in enumerate(lines, 1):
            if found := _DIRECTIVE.search(raw):
                if found[1] not in ("assume", "skip", "require", "required"):
                    problem = f"{excerpt(found[1])} is not assume, skip or require"
                    raise InputError(f"{path}:{count}: {problem}")
                self.directives.append(Directive(len(self._lines), found[1], found[2].strip()))
            start = 0
            for found in _INPUT.finditer(line):
                self._add(line[start : found.start()], path, count)
                self._follow(found[1], found[2] or found[3] or "", (*parents, path))
                start = found.end()
            self._add(line[start:], path, count)

    def _add(self, line: str, path: Path, count: int) -> None:
        self._lines.append(line)
        self._origins.append((str(path), count))

    def _follow(self, command: str, names: str, parents: tuple[Path, ...]) -> None:
        is_package = command.endswith("ackage")
        for name in map(str.strip, names.split(",") if is_package else [names]):
            endings = [".sty"] if is_package else [".tex", ""]
            folders = (self._folder, parents[-1].parent)
            paths = (folder / (name + end) for folder in folders for end in endings)
            path = next(filter(self._is_own, paths), None)
            if path and any(map(path.samefile, parents)):
                continue
            if path and len(parents) < 50:
                try:
                    self._include(path, parents)
                except InputError:
                    if self._room < 0 or self._files > MAX_FILES or path.suffix == ".tex":
                        raise
                    self.unread.append(name)
            elif not is_package:
                self.unread.append(name)

    def _is_own(self, path: Path) -> bool:
        with suppress(OSError, ValueError, RuntimeError):
            return path.is_file() and path.resolve().is_relative_to(self._folder.resolve())
        return False

    def _without_definitions(self, text: str) -> str:
        """Each is read alone, so that one which cannot be read costs no other."""
        kept, done = [], 0
        for found in _DEFINER.finditer(text):
            if found.start() < done or not (named := _NAME.match(text, found.end())):
                continue
            key, end = named[1] or named[2], _group_end(text, named.end())
            if found[1]:
                end = value.end() if (value := _LET_VALUE.match(text, named.end())) else named.end()
            elif found[2] or "Paired" in found[0] or "Document" in found[0]:
                middle, end = end, _group_end(text, end)
            source = text[found.start() : end]
            if found[2]:  # As LaTeX does, with a macro for each end.
                source = rf"\newcommand{{\a}}{text[named.end() : middle]}\def\b{text[middle:end]}"
            with suppress(InputError):
                for command, macro in read_macros(source).items():
                    if found[2]:
                        command = rf"\{'begin' if command[1] == 'a' else 'end'}{{{key}}}"
                    self._define(command, macro, found[0])
            kept += [text[done : found.start()], _blank(text[found.start() : end])]
            done = end
        return "".join(kept) + text[done:]

    def _define(self, command: str, macro: Macro, definer: str) -> None:
        old = self.macros.get(command)
        if definer == r"\let" and macro.body:
            macro = self.macros.get(macro.body[0].text, macro)
        elif old and "provide" in definer:
            return
        elif old and text_of([*old.body]) != text_of([*macro.body]):
            macro = Macro(problem="it is defined twice")
        self.macros[command] = macro
