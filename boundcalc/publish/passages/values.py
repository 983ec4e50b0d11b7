"""Values for a paper: rounded in the safe direction, with the sign that stays true."""

from collections.abc import Mapping
from fractions import Fraction

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.errors import InputError
from boundcalc.language.latex import RELATIONS, quoted
from boundcalc.language.tree import (
    TRUTH_OPS,
    Node,
    as_fraction,
    call,
    is_decimal,
    joined,
    name,
    number,
)
from boundcalc.numeric.digits import Rounded
from boundcalc.numeric.enclosures import enclose, folded, with_numbers
from boundcalc.numeric.parameters import Bindings, Number
from boundcalc.numeric.results import Result
from boundcalc.publish.passages.chains import Chain, relation
from boundcalc.publish.passages.unfolding import Unfolding

_SIGNS = {"up": r"\leq", "down": r"\geq", "nearest": r"\approx"}
_LONGEST_GIVEN = 15  # digits


def as_typed(value: Number) -> Node:
    """A number as a decimal if it is a short one, but 1/2 and 1/3 as fractions."""
    if value < 0 or value.denominator < 10 or not is_decimal(value):
        return call("neg", as_typed(-value)) if value < 0 else number(value)
    return Node("number", value=Fraction(value))


def times(rounded: Rounded, factor: Node | None = None) -> Node:
    plain = rounded.is_exact and 0 <= rounded.exponent <= 2  # 1200, not 1.2e3
    digits = number(rounded.fraction()) if plain else quoted(str(rounded))
    if factor is None:
        return digits
    return factor if rounded.is_exact and str(rounded) == "1" else call("mul", digits, factor)


def safe_value(result: Result, digits: int | None, way: str = "") -> tuple[str, Node] | None:
    """The sign and the decimal, times any scale constants that are unset."""
    if result.scaled is None:
        return None
    enclosure, factor = result.scaled
    rounded = enclosure.rounded(way := way or result.rounding, digits)
    return "=" if rounded.is_exact else _SIGNS[way], times(rounded, factor)


def exact_value(tree: Node, catalogue: Catalogue) -> Node | None:
    from boundcalc.language.to_sympy import from_sympy
    from boundcalc.numeric.exact import readable_form

    try:
        if (exact := readable_form(tree, catalogue.symbols)) is None:
            return None
        is_short = exact.is_Rational and len(str(exact.p)) <= 3 and exact.q % 10 == 0
        return as_typed(Fraction(exact.p, exact.q)) if is_short else from_sympy(exact)
    except InputError:
        return None


def worked_out(tree: Node, catalogue: Catalogue) -> Node:
    """The constant parts in their exact form, and all else in the author's order."""
    scale = {key for key, symbol in catalogue.symbols.items() if symbol.scale}

    def factors(node: Node) -> list[Node]:
        return [f for arg in node.args for f in factors(arg)] if node.op == "mul" else [node]

    def work(node: Node) -> Node:
        if not node.args:
            return node
        if node.names <= scale and node.op not in TRUTH_OPS:
            return exact_value(node, catalogue) or node
        if node.op == "mul":
            fixed = [factor for factor in factors(node) if factor.names <= scale]
            others = [work(factor) for factor in factors(node) if not factor.names <= scale]
            first = work(joined("mul", fixed or [number(1)]))
            return joined("mul", others if first is number(1) else [*factors(first), *others])
        node = node.with_args([work(arg) for arg in node.args])
        if node.op == "add":
            return joined(
                "add", [term for term in node.args if term is not number(0)] or [number(0)]
            )
        return node.args[0] if node.op in ("pow", "div") and node.args[1] is number(1) else node

    try:
        return work(folded(tree))
    except InputError:  # a part has no exact form that is short enough
        return tree


def sufficient(test: Node, bindings: Bindings, digits: int) -> Chain:
    """A comparison with its numbers put in, and its threshold rounded so that it implies `test`."""

    def side(node: Node, way: str) -> Node:
        result = Result.of(node, bindings, digits)
        is_threshold = way and (result.enclosure or node.op != "name" or result.entry)
        if is_threshold and (value := safe_value(result, digits, way)):
            return value[1]
        return worked_out(with_numbers(result.statement.tree, result.numbers), bindings.catalogue)

    if test.op not in RELATIONS:
        numbers = bindings.values(test.names)
        return Chain(worked_out(with_numbers(test, numbers), bindings.catalogue))
    ways = {"lt": ("up", "down"), "le": ("up", "down"), "gt": ("down", "up"), "ge": ("down", "up")}
    left, right = map(side, test.args, ways.get(test.op, ("", "")))
    return relation(left, RELATIONS[test.op], right)


def given(values: Mapping[str, Number | Node], unfold: Unfolding) -> list[Chain]:
    """The parameters' values, in the catalogue's order."""
    chains = []
    for key in filter(values.__contains__, unfold.catalogue.symbols):
        value = values[key]
        if isinstance(value, Node):
            value = as_fraction(value) or value
        if isinstance(value, Node):
            is_entry = unfold.catalogue.entry_of(value)  # whose symbol may be this very one
            chains.append(relation(name(key), "=", (unfold.body if is_entry else unfold)(value)))
        elif value.denominator < 10**_LONGEST_GIVEN or value.numerator < 10**_LONGEST_GIVEN:
            chains.append(relation(name(key), "=", as_typed(value)))
        else:
            rounded = enclose(number(value), {}, _LONGEST_GIVEN).rounded()
            chains.append(
                relation(name(key), "=" if rounded.is_exact else r"\approx", times(rounded))
            )
    return chains
