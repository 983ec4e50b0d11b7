"""Simplifying an expression, by rewrites that are proved valid under its hypotheses."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Expression
from boundcalc.errors import InputError, excerpt
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, as_fraction, call, rewrite, substitute, subtrees
from boundcalc.numeric.balls import is_finite
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.numeric.enclosures import refine, with_numbers
from boundcalc.numeric.normal_form.hypotheses import given
from boundcalc.numeric.normal_form.presentation import presented
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, known_truth
from boundcalc.numeric.parameters import Bindings
from boundcalc.runtime.precision import working_precision
from boundcalc.runtime.timelimit import DEFAULT_SECONDS
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.algebra.function_facts import is_real_only_on_domain
from boundcalc.symbolic.algebra.question import BITS, Question, Reading, read, with_equalities_used
from boundcalc.symbolic.algebra.simplified import Simplified
from boundcalc.symbolic.proving.goal import Stuck
from boundcalc.symbolic.proving.logic import Argument
from boundcalc.symbolic.proving.possibility import refuse_contradiction
from boundcalc.symbolic.proving.search import ProofSearch


def simplify(
    expression: Expression,
    /,
    *,
    assume: Assumptions = (),
    time_limit: float = DEFAULT_SECONDS,
    **context: Any,
) -> Simplified:
    """A short form of an expression in parameters, with the conditions under which it holds.

    Raises `UndecidedError` after `time_limit` seconds.
    """
    given, (written,) = Context.of(context).asking(expression, assume=assume)
    bindings = given.bind()
    reading = read(written, bindings, given.assumptions)
    general = None if reading.premises.failing else _in_defaults(reading, bindings)
    if not (found := reading.if_it_applies(_simplify, general, seconds=time_limit)):
        return Simplified(**vars(reading.premises), tree=None, status=Status.INVALID)
    tree, provisos, short = found
    borrowed = BorrowedRanges(given.catalogue, [written], reading.premises.parameters)
    premises = reading.with_notes(*borrowed.notes)
    return Simplified(
        **vars(premises), tree=tree, status=reading.status, provisos=provisos, short=short
    )


def _in_defaults(reading: Reading, bindings: Bindings) -> Question | None:
    """The question with its defaulted parameters as symbols, if each has one default throughout."""
    statement = reading.premises.statement
    keys = statement.defaults.keys()
    if not keys or not reading.question.tree.names:
        return None
    symbolic = replace(bindings, symbolic=bindings.symbolic.union(keys))
    tree = symbolic.statement(reading.premises.written).tree
    values = {key: bindings.statement(statement.defaults[key]).tree for key in keys}
    if substitute(tree, values) is not statement.tree:
        return None
    symbols = {**reading.question.symbols, **{key: bindings.catalogue.symbols[key] for key in keys}}
    return replace(reading.question, tree=with_numbers(tree, reading.numbers), symbols=symbols)


def _simplify(
    question: Question, general: Question | None
) -> tuple[Node, tuple[Node, ...], Node | None]:
    with working_precision(BITS):
        search = ProofSearch()
        tree, provisos = _simplified(question, search)
        short, further = _simplified(general, search) if general else (tree, provisos)
    return tree, provisos, short if short.size < tree.size and further == provisos else None


def _simplified(question: Question, search: ProofSearch) -> tuple[Node, tuple[Node, ...]]:
    refuse_contradiction(question, question.region(search))
    question, _ = with_equalities_used(question)
    region = question.region(search)
    tree = rewrite(question.tree, lambda node: _closed_form(node, question, region, search))
    return _where_defined(tree, region)


def _where_defined(tree: Node, region: Region) -> tuple[Node, tuple[Node, ...]]:
    """The shortest form, and what had to be taken for the tree to be defined."""
    provisos: list[Node] = []
    while True:
        try:
            form_of(tree, region)
            return presented(tree, region), tuple(provisos)
        except Unsure as unsure:
            node, test = unsure.node or tree, unsure.test
        if test and test not in provisos and _has_exact_domain(node):
            if known_truth(test, region) is False:
                raise InputError(f"{excerpt(to_text(node))} is undefined or not real")
            provisos.append(test)
            region = given(region, [test])
        else:
            if not node.names:
                refine(node, {}, 32, is_finite)  # raises if it has no value
            region = replace(region, opaque=region.opaque | {node})


def _has_exact_domain(node: Node) -> bool:
    """Whether what it needs to be defined is also necessary, and so can be stated."""
    if node.op == "pow":
        return as_fraction(node.args[1]) is not None
    is_limited = is_real_only_on_domain(node.op) and bool(FUNCTIONS[node.op].where_defined)
    return is_limited or node.op == "div"


def _closed_form(node: Node, question: Question, region: Region, search: ProofSearch) -> Node:
    """A finite sum in closed form, where sympy suggests one and induction proves it."""
    if node.op != "sum" or not node.args[2].names or not node.names <= question.symbols.keys():
        return node
    from boundcalc.language.to_sympy import from_sympy, to_sympy

    with suppress(InputError, Stuck, Unsure):
        guess = from_sympy(to_sympy(node, question.symbols).doit())
        if all(part.op != "sum" for part in subtrees(guess)):
            Argument(search, 2, ()).of(call("eq", node, guess), region)
            return guess
    return node
