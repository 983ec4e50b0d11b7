"""The ways in which a check's trial becomes its rows."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from boundcalc.catalogue.roles import Role
from boundcalc.empirical.checks.exact_values import as_float
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.failures import failure_frequency, failure_row
from boundcalc.empirical.checks.measured_design import (
    NOT_RANDOM,
    distinct_designs,
    has_random_design,
    trial_count,
)
from boundcalc.empirical.checks.observations import Observation
from boundcalc.empirical.checks.record import Chosen, Rows
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict, gravest
from boundcalc.empirical.sampling.confidence import RISK
from boundcalc.empirical.sampling.trials import Workers, run_trials
from boundcalc.language.prose import prose

Found = TypeVar("Found")
Trial = Callable[[Experiment, Case, Generator], Found]

_TOO_SMALL = f"it takes {-math.log(RISK / 2):.1f}/bound trials to confirm so small a bound"


def repeat(
    experiment: Experiment, trial: Trial[Found], cases: Sequence[Case], trials: int
) -> list[list[Found]]:
    """The outcomes of each case's trials. A trial's stream is set by its size and dimension."""
    n, j, d = map(experiment.formula.catalogue.named, (Role.SAMPLE_SIZE, Role.RANK, Role.DIMENSION))
    keyed, earlier = dict[tuple[int, ...], Case](), Counter[tuple[int, int]]()
    for case in cases:
        size = case.get(n) or case.get(j) or 0, case.get(d, 0)
        keyed[*size, earlier[size]] = case
        earlier[size] += 1
    portable = replace(experiment, workers=Workers())

    def run(key: tuple[int, ...], rng: Generator) -> Found:
        return trial(portable, keyed[key], rng)

    return run_trials(run, [*keyed], trials, seed=experiment.seed, workers=experiment.workers)


def worst_rows(
    experiment: Experiment, trial: Trial[CheckRow], cases: Sequence[Case], trials: int
) -> list[CheckRow]:
    """The gravest trial of each case or, for a bound with a probability, how often it fails."""
    outcomes = repeat(experiment, trial, cases, trials)
    if experiment.formula.statement.probability is None:
        return [gravest(*rows) for rows in outcomes]
    return [_by_frequency(experiment, *each) for each in zip(cases, outcomes, strict=True)]


def _by_frequency(experiment: Experiment, case: Case, rows: list[CheckRow]) -> CheckRow:
    """A trial outside the conditions is no failure."""
    counts = Counter(row.verdict for row in rows)
    if not has_random_design(experiment):
        return CheckRow.not_applicable(case, NOT_RANDOM)
    if counts[CheckVerdict.NOT_APPLICABLE] == len(rows):
        return rows[0]
    surely = counts[CheckVerdict.VIOLATED]
    possibly = surely + counts[CheckVerdict.INCONCLUSIVE]
    return failure_row(experiment, case, failure_frequency(surely, possibly, len(rows)))


def each_case(row: Callable[[Chosen, Case], CheckRow]) -> Rows[Chosen]:
    """For a check that runs the trials of a row by itself."""
    return lambda experiment, cases: map(partial(row, experiment), cases)


def without_trials(observe: Callable[[Experiment, Case], Observation]) -> Rows[Experiment]:
    """For a truth that takes no random design."""

    def trial(experiment: Experiment, case: Case, _: Generator) -> CheckRow:
        return experiment.judge(case, observe(experiment, case))

    return lambda experiment, cases: [rows[0] for rows in repeat(experiment, trial, cases, 1)]


def worst_design(trial: Trial[CheckRow]) -> Rows[Experiment]:
    """For a bound on every design: the gravest row among those that are drawn."""
    return lambda experiment, cases: worst_rows(
        experiment, trial, distinct_designs(experiment, cases), trial_count(experiment)
    )


def frequency_above(
    threshold: str, trial: Trial[tuple[float, float]], trials: int, of: Sequence[str] = ()
) -> Rows[Experiment]:
    """For a tail. Each trial brackets a quantity, so it exceeds `threshold` surely, or possibly.

    If the quantity is a function `of` some parameters only, cases that agree in those share trials.
    """

    def rows(experiment: Experiment, cases: list[Case]) -> Iterator[CheckRow]:
        if not has_random_design(experiment):
            yield from (CheckRow.not_applicable(case, NOT_RANDOM) for case in cases)
            return
        samples = [{key: case[key] for key in of or case} for case in cases]
        distinct = [sample for i, sample in enumerate(samples) if sample not in samples[:i]]
        outcomes = repeat(experiment, trial, distinct, experiment.trials or trials)
        for case, sample in zip(cases, samples, strict=True):
            exceeds = np.greater(outcomes[distinct.index(sample)], as_float(case[threshold]))
            surely, possibly = map(int, exceeds.sum(axis=0))
            seen = failure_frequency(surely, possibly, len(exceeds), "trials")
            row = experiment.judge(case, seen)
            if row.verdict is CheckVerdict.INCONCLUSIVE and not seen.value and experiment.is_upper:
                reason = prose("no trial exceeded ${}$, but {}", threshold, _TOO_SMALL)
                row = replace(row, reason=reason)
            yield row

    return rows
