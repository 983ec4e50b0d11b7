"""Sums and integrals, term by term: their signs, their directions and their convergence."""

from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from boundcalc.language.functions import FUNCTIONS, POSITIVE, REALS
from boundcalc.language.symbols import Symbol
from boundcalc.language.tree import Node, call, difference, infinite_sign, number, subtrees
from boundcalc.numeric.normal_form.forms import variable
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.region import End, Region, Unsure
from boundcalc.numeric.normal_form.rewriting import applied, form_of, over_index
from boundcalc.numeric.normal_form.trees import has_binder
from boundcalc.symbolic.algebra.calculus import Trend, arithmetic_trend, common, times
from boundcalc.symbolic.asymptotics.approach import Approach, far_out
from boundcalc.symbolic.asymptotics.expansion import SeriesExpander, with_enough_terms
from boundcalc.symbolic.proving.goal import Stuck
from boundcalc.symbolic.proving.logic import Argument
from boundcalc.symbolic.proving.search import ProofSearch

_SIGNED = ("add", "neg", "mul", "div", "pow", "sqrt", "min", "max")


def _holds(test: Node, region: Region) -> bool:
    with suppress(Stuck, Unsure):
        return bool(Argument(ProofSearch(), 1, ()).of(test, region))
    return False


def sign(node: Node, region: Region) -> Trend:
    """A strict sign, if one is proved."""
    op, args = node.op, node.args
    if not has_binder(node):
        tests = {1: call("gt", node, number(0)), -1: call("lt", node, number(0))}
        return next((way for way, test in tests.items() if _holds(test, region)), None)
    if op == "sum" and (args[2].op == "oo" or _holds(call("le", *args[1:]), region)):
        with suppress(Unsure):
            return sign(*over_index(node, region)[::2])
    if op not in _SIGNED:
        is_positive = op in FUNCTIONS and FUNCTIONS[op].image == POSITIVE
        return 1 if is_positive and not FUNCTIONS[op].defined else None
    signs = [sign(arg, region) for arg in args[: 1 if op == "pow" else None]]
    if op in ("mul", "div", "neg"):
        return times(reduce(times, signs), -1 if op == "neg" else 1)
    return common(signs) if op not in ("pow", "sqrt") or signs == [1] else None


def _may_jump(tree: Node) -> bool:
    return any(node.binds or node.op in ("cases", "floor", "ceil") for node in subtrees(tree))


def _integrand_region(node: Node, region: Region, may_be_infinite: bool = False) -> Region:
    """It holds an integral's whole path. Raises `Unsure` if the integrand may have no value."""
    (f, a, b), u = node.args, node.value
    infinite = infinite_sign(b) or -infinite_sign(a)
    if _may_jump(f) or u in region.symbols or (infinite and not may_be_infinite):
        raise Unsure(None)
    inside = replace(region, symbols={**region.symbols, u: Symbol(u)})
    if way := infinite or region.sign(form_of(b, region) - form_of(a, region)):
        for side, end in ((-way, a), (way, b)):
            if not infinite_sign(end):
                inside = inside.within(End(u, side, form_of(end, region)))
    form_of(f, inside)
    return inside


def _integral_trend(node: Node, key: str, region: Region) -> Trend:
    """By its ends, where the integrand has one sign; or by the integrand, between fixed ends."""
    f, a, b = node.args
    inside = _integrand_region(node, region, may_be_infinite=key not in f.names)
    if key in f.names and key in a.names | b.names:
        return None  # The path at one value of `key` says nothing of the integrand at another.
    if key in f.names:
        return times(trend(f, key, inside), region.sign(form_of(difference(b, a), region)) or None)
    side = inside.sign(form_of(f, inside)) or None
    return times(common([times(trend(a, key, region), -1), trend(b, key, region)]), side)


def trend(node: Node, key: str, region: Region) -> Trend:
    """The direction in `key`, by the rules for monotone functions. A sum follows its terms."""
    op, args = node.op, node.args
    if op == "name" or key not in node.names:
        return int(key in node.names)
    if op == "sum" and key not in args[1].names | args[2].names:
        with suppress(Unsure):
            term, _, inside = over_index(node, region)
            return trend(term, key, inside) if sign(term, inside) else None
    if op == "integral":
        with suppress(Unsure):
            return _integral_trend(node, key, region)
    if op in FUNCTIONS and len(args) == 1:
        return _through_function(op, args[0], key, region)
    if op not in _SIGNED:
        return None
    trends = [trend(arg, key, region) for arg in args]
    if op in ("min", "max"):
        return common(trends)
    signs = [] if op in ("add", "neg") else [sign(arg, region) for arg in args]
    if op in ("add", "neg", "mul", "div"):
        return arithmetic_trend(op, trends, signs) if op != "div" or signs[1] else None
    return times(trends[0], signs[1]) if signs[0] == 1 and trends[1] == 0 else None  # a power


def _through_function(op: str, x: Node, key: str, region: Region) -> Trend:
    """For a function that is monotone everywhere, or on the positive numbers, where x then is."""
    for way, intervals in ((1, FUNCTIONS[op].rises), (-1, FUNCTIONS[op].falls)):
        on_positives = POSITIVE in intervals or "[0, oo)" in intervals
        if REALS in intervals or (on_positives and sign(x, region) == 1):
            return times(trend(x, key, region), way)
    return None


def with_convergent_parts(tree: Node, region: Region) -> Region:
    """The region, told of each infinite sum and each integral that converges throughout it."""
    for node in subtrees(tree):
        is_series = node.op == "sum" and node.args[2].op == "oo"
        if (is_series or node.op == "integral") and node.names <= region.symbols.keys():
            with suppress(Unsure):
                if _converges(node, region):
                    way = is_series and sign(node, region)
                    region = replace(region, opaque=region.opaque | {node})
                    if way:
                        region = given(region, [call("gt" if way > 0 else "lt", node, number(0))])
    return region


def _converges(node: Node, region: Region) -> bool:
    """If it is proper, or is O(1/(x log(x)^2)) once each end is carried to x = oo."""
    if node.op == "integral":
        with suppress(Unsure):
            return bool(_integrand_region(node, region))
    term, key, inside = over_index(node, region)
    if has_binder(term) or (node.op == "integral" and _may_jump(term)):
        return False
    if node.op == "integral" or not sign(term, inside):  # A sign shows it to be defined.
        form_of(term, inside)

    def is_small(way: Approach, expansion: SeriesExpander) -> bool:
        weight = "log(x)^2/x" if way.is_finite else "x*log(x)^2"
        scale = applied(weight, variable(key), expansion.region)
        return expansion.is_bounded(expansion.of(way.growing(term)), scale)

    ways = [Approach(key, node.args[2], -1), Approach(key, node.args[1], 1)]
    questions = (partial(is_small, way) for way in ways[: 1 if node.op == "sum" else 2])
    return all(with_enough_terms(key, far_out(key, inside), one) for one in questions)
