"""Formulas with signs between them, as a paper displays them."""

from collections.abc import Iterable
from typing import NamedTuple

from boundcalc.catalogue.statement import conjuncts
from boundcalc.language.latex import RELATIONS
from boundcalc.language.tree import ORDER_RELATIONS, Node

_SIGNS = RELATIONS | {op: "\\" + op for op in ORDER_RELATIONS}


class Chain(NamedTuple):
    """first R second R third ..., each link a relation's LaTeX and its right side."""

    first: Node
    links: tuple[tuple[str, Node], ...] = ()

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.first, *(node for _, node in self.links)


def relation(left: Node, sign: str, right: Node) -> Chain:
    return Chain(left, ((sign, right),))


def chain_of(node: Node) -> Chain:
    return (
        relation(node.args[0], _SIGNS[node.op], node.args[1]) if node.op in _SIGNS else Chain(node)
    )


def linked(tests: Iterable[Node], through_numbers: bool = False) -> list[Chain]:
    """The tests' parts, with such as 1 <= c and c <= 2 as one chain."""
    chains: list[Chain] = []
    for chain in (chain_of(part) for test in tests for part in conjuncts(test)):
        goes_on = (
            chains and chains[-1].links and chain.links and chains[-1].nodes[-1] is chain.first
        )
        if goes_on and (through_numbers or chain.first.names):
            chain = Chain(chains[-1].first, (*chains.pop().links, *chain.links))
        chains.append(chain)
    return chains
