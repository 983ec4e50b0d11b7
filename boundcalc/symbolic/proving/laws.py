"""Functions of two arguments that have no normal form, by the table's laws about them."""

import itertools
from contextlib import suppress
from dataclasses import replace
from functools import partial

from boundcalc.language.functions import FUNCTIONS, Law
from boundcalc.language.grammar import parse_test
from boundcalc.language.prose import prose
from boundcalc.language.tree import Node, name, substitute, subtrees
from boundcalc.numeric.normal_form.forms import ZERO, Atom, Form, linear_in
from boundcalc.numeric.normal_form.hypotheses import fact_of
from boundcalc.numeric.normal_form.region import Region, Unsure
from boundcalc.numeric.normal_form.rewriting import form_of, truth
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck


def with_lawful_functions(tree: Node, region: Region) -> Region:
    """The region, told of each call of such a function that is defined throughout it."""
    for node in subtrees(tree):
        if node.op in FUNCTIONS and FUNCTIONS[node.op].laws and node.names <= region.symbols.keys():
            test = parse_test(FUNCTIONS[node.op].defined)
            with suppress(Unsure):
                for arg in node.args:
                    form_of(arg, region)
                if truth(substitute(test, dict(zip("xy", node.args, strict=True))), region):
                    region = replace(region, opaque=region.opaque | {node})
    return region


def by_laws(goal: Goal) -> Attempts:
    atoms = [a for a in goal.form.expanded.atoms if a.op == "opaque" and a.tree.op in FUNCTIONS]
    for atom, other in itertools.product(atoms, repeat=2):
        for law in FUNCTIONS[atom.tree.op].laws if atom.tree.op == other.tree.op else ():
            values = dict(zip("xy", atom.tree.args, strict=True))
            left, right = parse_test(law.statement).args
            if "z" in right.names:
                values["z"] = other.tree.args[right.args.index(name("z"))]
            if (other is atom) != ("z" in values) and substitute(left, values) is atom.tree:
                yield partial(_use, goal, law, atom, values)


def _use(goal: Goal, law: Law, atom: Atom, values: dict[str, Node]) -> Lemma:
    region = goal.region
    statement, where = (substitute(parse_test(text), values) for text in law[:2])
    fact = fact_of(statement, region)
    split, way = linear_in(goal.form.expanded, atom), 1 if statement.op in ("gt", "ge") else -1
    multiple: Form = split[0] * way if split else ZERO
    if multiple is ZERO or not (region.shows(multiple) and truth(where, region)):
        raise Stuck
    strict = goal.strict and not (fact.strict and region.shows(multiple, True))
    rest = goal.need((goal.form - multiple * fact.form).expanded, strict)
    return goal.by(prose("by {}: {}", law.source, statement), rest)
