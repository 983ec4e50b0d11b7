"""What a target such as "bound <= 1e-3" asks, and which way a bound is better."""

from boundcalc.catalogue.catalogue import Catalogue, Expression
from boundcalc.errors import InputError
from boundcalc.language.prose import prose
from boundcalc.language.tree import COMPARISONS, TRUTH_OPS, Node, ordered_sides, subtrees
from boundcalc.numeric.context import Context


def read_target(target: Expression, context: Context, may_be_bare: bool) -> tuple[Context, Node]:
    """A comparison; or, with `may_be_bare`, a bound by itself."""
    try:
        context, written = context.reading(target, test=True)
    except InputError:
        if not may_be_bare or (isinstance(target, str) and set(target) & set("<>=≤≥")):
            raise
        context, written = context.reading(target)
    if any(n.op in COMPARISONS and n.args[0] is n.args[1] for n in subtrees(written)):
        raise InputError("the target compares an expression with itself")
    return context, written


def bound_of(target: Node, catalogue: Catalogue) -> Node:
    """The side of a target that its reader thinks of as the bound."""
    sides = [target]
    while target.op in TRUTH_OPS:
        sides, target = list(target.args), target.args[0]
    return min(sides, key=lambda side: (side.names.isdisjoint(catalogue.entries), not side.names))


def wrong_side_notes(target: Node, catalogue: Catalogue) -> list[str]:
    """An upper bound that is large says nothing of its quantity, nor a lower one that is small."""
    entries = [catalogue.entry_of(side) for side in ordered_sides(target)]
    words = "${}$ is only {} bound, so this says nothing of what it bounds"
    return [
        prose(words, entry.name, kind)
        for entry, kind in zip(entries, ("a lower", "an upper"), strict=False)
        if entry and entry.kind == kind.split()[1] and None in entries
    ]


def is_larger_better(catalogue: Catalogue, *written: Node) -> bool:
    """Whether the entries among these are all lower bounds, or thresholds that are rounded down."""
    entries = [entry for tree in written if (entry := catalogue.entry_of(tree))]
    return bool(entries) and all(e.kind == "lower" or e.safe == "down" for e in entries)
