"""Reading a claim: a comparison, a chain, an order, or `EXPRESSION increasing in SYMBOL`."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from boundcalc.catalogue.catalogue import Expression
from boundcalc.catalogue.statement import domain_tests
from boundcalc.errors import InputError
from boundcalc.language.prose import Prose, maths, prose
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.language.tree import (
    COMPARISONS,
    ORDER_RELATIONS,
    Node,
    call,
    joined,
    name,
    number,
    substitute,
    subtrees,
)
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.numeric.parameters import Bindings
from boundcalc.symbolic.algebra.question import Question, Reading, held_fixed, read, with_varying
from boundcalc.symbolic.asymptotics.approach import usual_limit

_MONOTONE = re.compile(
    r"(?:\sis)?\s(?P<strictly>strictly )?(?P<non>non-?)?(?P<way>in|de)creasing in "
    r"(?P<key>[\w\\{}$]+)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Claim:
    """`moving` is the symbol of a claim of monotonicity, and `later` its second value."""

    text: Prose
    reading: Reading
    moving: str = ""
    later: Node | None = None
    function: Question | None = None  # what is claimed to be monotone
    links: tuple[Node, ...] = ()  # of a chain, as they were written
    variable: str = ""  # of an order, and `to` is where it tends
    to: Any = None


def read_claim(
    claim: Expression, context: Context, assume: Assumptions, variable: Any = None, to: Any = None
) -> Claim:
    text = " ".join(claim.split()) if isinstance(claim, str) else ""
    match = _MONOTONE.search(text)
    stated = text[: match.start()] if match else claim
    context, written = context.reading(stated, test=not match, orders=not match)
    declared = context.catalogue.symbols
    context = context.about(written, assume=assume)
    bindings, assumptions = context.bind(), context.assumptions
    if any(node.op in ORDER_RELATIONS for node in subtrees(written)):
        variable = None if variable is None else context.letter(variable, written)
        order = _order(written, bindings, assumptions, variable)
        key, symbols = order.variable, order.reading.question.symbols
        usual = usual_limit(declared.get(key) or Symbol(key), symbols[key])
        return replace(order, to=usual if to is None else to)
    if variable is not None or to is not None:
        raise InputError("--in and --to go with an order, such as A <~ B")
    if not match:
        links = written.args if _is_chain(written) else ()
        return Claim(maths(written), read(written, bindings, assumptions), links=links)
    key, expression = context.letter(match["key"], written), written
    symbol = bindings.catalogue.symbol(key)
    reading = read(expression, with_varying(key, bindings), assumptions)
    question = reading.question
    if key not in question.tree.names:
        raise InputError(f"{to_text(expression)} does not depend on {key}")
    rises = (match["way"].lower() == "in") != bool(match["non"])
    weak, strict = ("ge", "gt") if rises else ("le", "lt")
    op = strict if match["strictly"] else weak

    symbols, tests = dict(question.symbols), list(question.hypotheses)
    if symbol.integer:
        later = call("add", name(key), number(1))
        tests += [
            substitute(t, {key: later})
            for t in domain_tests(symbol)
            if t.op in ("lt", "le") and t.names == {key}
        ]
    else:
        later = name(_unused(f"{key}_2", bindings))
        symbols[later.value] = replace(symbol, name=later.value, requires=(), latex="")
        tests.append(call("gt", later, name(key)))
    tests += [substitute(test, {key: later}) for test in question.hypotheses]

    def compared(tree: Node) -> Node:
        return call(op, substitute(tree, {key: later}), tree)

    statement = reading.premises.statement
    is_entry = expression.op == "name" and expression.value in bindings.catalogue
    at_later = Node("at", (later,), (expression.value, (key,)))
    premises = replace(
        reading.with_notes(*held_fixed(statement.parameters, bindings, [key])),
        written=call(op, at_later, expression) if is_entry else compared(statement.tree),
        catalogue=bindings.catalogue.declaring(
            tuple(s for k, s in symbols.items() if k not in bindings.catalogue.symbols)
        ),
        statement=replace(statement, tree=compared(statement.tree)),
    )
    both = Question(
        compared(question.tree), tuple(dict.fromkeys(tests)), symbols, question.brackets
    )
    words = prose("${}${}${}$", stated, text[match.start() : match.start("key")], key)
    return Claim(words, Reading(both, reading.numbers, premises), key, later, question)


def _is_chain(test: Node) -> bool:
    if test.op != "and" or any(link.op not in COMPARISONS | ORDER_RELATIONS for link in test.args):
        return False
    return all(a.args[1] is b.args[0] for a, b in pairwise(test.args))


def _order(
    written: Node, bindings: Bindings, assumptions: tuple[Node, ...], variable: Any
) -> Claim:
    links = written.args if written.op == "and" else (written,)
    is_nested = any(n.op in ORDER_RELATIONS for link in links for n in subtrees(*link.args))
    if is_nested or not (written.op in ORDER_RELATIONS or _is_chain(written)):
        raise InputError("an order, such as A <~ B, stands alone or in a chain")

    def signed(test: Node, ops: list[str]) -> Node:
        parts = test.args if links[1:] else (test,)
        return joined("and", [call(op, *part.args) for op, part in zip(ops, parts, strict=True)])

    # Only `prove` knows orders, so they are expanded as plain comparisons.
    ops = [link.op for link in links]
    plain = signed(written, ["le" if op in ORDER_RELATIONS else op for op in ops])
    if variable is None:
        free = sorted(read(plain, bindings, assumptions).question.tree.names)
        if len(free) != 1:
            raise InputError("an order needs the symbol that varies, such as --in n")
        variable = free[0]
    key = str(variable)
    reading = read(plain, with_varying(key, bindings), assumptions)
    question, statement = reading.question, reading.premises.statement
    if key not in question.tree.names:
        raise InputError(f"{to_text(written)} does not depend on {key}")
    premises = replace(
        reading.with_notes(*held_fixed(statement.parameters, bindings, [key])),
        written=written,
        statement=replace(statement, tree=signed(statement.tree, ops)),
    )
    asked = Reading(replace(question, tree=signed(question.tree, ops)), reading.numbers, premises)
    return Claim(maths(written), asked, links=links if links[1:] else (), variable=key)


def _unused(key: str, bindings: Bindings) -> str:
    taken = key in bindings.catalogue or key in bindings.catalogue.symbols
    return _unused(key + "_", bindings) if taken else key
