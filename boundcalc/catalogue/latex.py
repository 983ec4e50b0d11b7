"""Printing a tree as LaTeX, in the author's order and with the papers' symbols."""

import re
from collections.abc import Mapping

from boundcalc.catalogue.functions import FUNCTIONS
from boundcalc.catalogue.records import Contents
from boundcalc.catalogue.tree import Node, decimal_text

_RELATIONS = {"lt": "<", "le": r"\leq", "eq": "=", "ne": r"\neq", "ge": r"\geq", "gt": ">"}
_CONSTANTS = {"pi": r"\pi", "e": "e", "oo": r"\infty"}
_TEXT_ESCAPES = {
    **{character: f"\\{character}" for character in "_%&#{}$"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
}


def escape(text: str) -> str:
    """Text that stays text in LaTeX."""
    return "".join(_TEXT_ESCAPES.get(character, character) for character in text)


def spellings(contents: Contents) -> dict[str, str]:
    records = (*contents.symbols.items(), *contents.entries.items())
    return {name: record.latex for name, record in records if record.latex}  # type: ignore[attr-defined]


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


def to_latex(node: Node, spelled: Mapping[str, str]) -> str:
    def show(child: Node, *bracket: str) -> str:
        text = to_latex(child, spelled)
        return _bracketed(text) if child.op in bracket else text

    def base(child: Node) -> str:
        text = show(child)
        simple = child.op in ("number", "name", "pi", "e") and not re.search(r"[\^']", text)
        return text if simple else _bracketed(text)

    op, args = node.op, node.args
    match op:
        case "number":
            return decimal_text(node.value)
        case "name":
            plain = node.value if len(node.value) == 1 else rf"\mathrm{{{escape(node.value)}}}"
            return spelled.get(node.value, plain)
        case "add":
            signed = (show(a, "add") if a.op == "neg" else "+" + show(a, "add") for a in args[1:])
            return show(args[0]) + "".join(signed)
        case "neg":
            return "-" + show(args[0], "add", "neg")
        case "mul":
            return r"\cdot ".join(show(arg, "add", "neg", "sum") for arg in args)
        case "div":
            return rf"\frac{{{show(args[0])}}}{{{show(args[1])}}}"
        case "pow":
            return f"{base(args[0])}^{{{show(args[1])}}}"
        case "factorial":
            return base(args[0]) + "!"
        case "and" | "or":
            return rf"\text{{ {op} }}".join(show(arg, "and", "or") for arg in args)
        case "not":
            return r"\text{not }" + _bracketed(show(args[0]))
        case "sum":
            limits = rf"_{{{node.value}={show(args[1])}}}^{{{show(args[2])}}}"
            return rf"\sum{limits}{show(args[0], 'add', 'neg')}"
        case "cases":
            pairs = zip(args[::2], args[1::2], strict=False)
            rows = [rf"{show(value)}&\text{{if }}{show(test)}\\" for test, value in pairs]
            return (
                rf"\begin{{cases}}{''.join(rows)}{show(args[-1])}&\text{{otherwise}}\end{{cases}}"
            )
    if op in _CONSTANTS:
        return _CONSTANTS[op]
    if op in _RELATIONS:
        return f"{show(args[0])} {_RELATIONS[op]} {show(args[1])}"
    template, parts = FUNCTIONS[op].latex, [show(arg) for arg in args]
    return template.format(*parts) if "{0}" in template else template + _bracketed(",".join(parts))
