"""`prove`: from a claim as it was typed to its `Proof`."""

from dataclasses import replace
from functools import partial
from typing import Any

from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Expression
from boundcalc.catalogue.statement import conjuncts
from boundcalc.errors import NotApplicableError
from boundcalc.language.prose import maths, prose
from boundcalc.language.tree import Node, call
from boundcalc.numeric.context import Assumptions, Context
from boundcalc.runtime.timelimit import DEFAULT_SECONDS
from boundcalc.symbolic.algebra.borrowed_ranges import BorrowedRanges
from boundcalc.symbolic.algebra.question import Reading
from boundcalc.symbolic.proving.claims import Claim, read_claim
from boundcalc.symbolic.proving.links import decide_links
from boundcalc.symbolic.proving.results import (
    OrderBound,
    Proof,
    ProofVerdict,
    Ruling,
    Step,
    conjunction,
)


def prove(
    claim: Expression,
    variable: Any = None,
    /,
    *,
    to: Any = None,
    assume: Assumptions = (),
    time_limit: float = DEFAULT_SECONDS,
    **context: Any,
) -> Proof:
    """Prove a comparison, a chain, an order or "EXPRESSION increasing in SYMBOL", or refute it.

    Proved means defined and true at every point of the symbols' domains that meets `assume` and
    the conditions of the entries named, and that there is such a point. An order, such as
    "A <~ B", is about `variable` as it tends `to` a limit. After `time_limit` seconds the verdict
    is undecided.
    Raises `NotApplicableError` if the set parameters violate an entry's condition.
    """
    proof = judge(claim, Context.of(context), assume, time_limit, variable, to)
    if proof.status is Status.INVALID:
        raise NotApplicableError(str(proof))
    return proof


def judge(
    text: Expression,
    context: Context,
    assume: Assumptions,
    seconds: float,
    variable: Any = None,
    to: Any = None,
) -> Proof:
    """As `prove`, but a claim that does not apply is returned as invalid.

    `text` may be a tree that is already read, such as one link of a paper's chain.
    """
    claim = read_claim(text, context, assume, variable, to)
    reading = claim.reading
    found = reading.unless_impossible(partial(decide_links, claim, seconds))
    if found is None:
        return Proof(
            **vars(reading.premises),
            claim=claim.text,
            verdict=ProofVerdict.UNDECIDED,
            status=Status.INVALID,
        )
    whole = _proof(claim, conjunction(found))
    links = (
        replace(
            _proof(claim, finding),
            claim=maths(link),
            written=link,
            statement=replace(whole.statement, tree=tree),
            ranges=(),
        )
        for link, tree, finding in zip(claim.links, whole.tree.args, found, strict=False)
    )
    return replace(whole, links=tuple(links))


def _as_written(bound: OrderBound, reading: Reading) -> OrderBound:
    """With the names of entries, and not their expansions."""
    expanded, written = reading.question.tree, reading.premises.written
    sides: dict[Node, Node] = {}
    for link, original in zip(conjuncts(expanded), conjuncts(written), strict=True):
        for side, shown in zip(link.args, original.args, strict=True):
            sides |= {side: shown, call("abs", side): call("abs", shown)}
    return replace(bound, small=sides[bound.small], large=sides[bound.large])


def _proof(claim: Claim, found: Ruling) -> Proof:
    reading, premises = claim.reading, claim.reading.premises
    symbols, written = reading.question.symbols, [premises.written, *premises.assumptions]
    borrowed = BorrowedRanges(premises.catalogue, written, premises.parameters)
    return Proof(
        **vars(reading.with_notes(*found.notes)),
        claim=claim.text,
        verdict=found.verdict,
        status=reading.status,
        steps=(*_meaning(claim), *found.steps),
        witness=found.witness,
        domains=tuple(prose("${}$ is {}", key, symbol.domain) for key, symbol in symbols.items()),
        needs=found.needs,
        bounds=tuple(_as_written(bound, reading) for bound in found.bounds),
        where=found.where,
        ranges=() if found.verdict is ProofVerdict.REFUTED else borrowed.phrases,
    )


def _meaning(claim: Claim) -> list[Step]:
    if claim.later is None:
        return []
    order = f" > {claim.moving}" if claim.later.op == "name" else ""
    words = "the claim compares the value at ${}{}$ with that at ${}$"
    return [Step(prose(words, claim.later, order, claim.moving))]
