"""Seeded trials, which have one result wherever they run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from boundcalc.empirical.sampling.parallel import outcomes
from boundcalc.errors import InputError, excerpt

MAX_TRIALS = 1_000_000
MAX_JOBS = 512
_BATCHES_PER_CASE = 50

Case = TypeVar("Case", bound=int | tuple[int, ...])
Outcome = TypeVar("Outcome")
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Workers:
    """Where trials run: in `jobs` processes (-1 for one a core), or on the dask `scheduler`.

    By default they start in this process, and move to all cores if the run proves long.
    `progress(done, total)` is called in the caller's process as trials finish.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1) and self.jobs not in range(1, MAX_JOBS + 1):
            raise InputError(f"jobs must be from 1 to {MAX_JOBS}, or -1 for one a core")


def reported(blocks: list[slice], progress: Progress | None) -> Iterator[slice]:
    """The consecutive blocks of a job, of which `progress` hears as each is finished."""
    for block in blocks:
        yield block
        if progress:
            progress(block.stop, blocks[-1].stop)


def generator(seed: int, *key: int) -> np.random.Generator:
    """The random stream of a seed. Different keys give independent streams."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {excerpt(seed)}")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def run_trials(
    trial: Callable[[Case, np.random.Generator], Outcome],
    cases: Sequence[Case],
    trials: int,
    *,
    seed: int = 0,
    workers: Workers | None = None,
) -> list[list[Outcome]]:
    """For each case, the outcomes of `trials` calls of `trial(case, rng)`.

    A case is a whole number, such as n, or a tuple of them. Each call's stream depends only on the
    seed, its case and its number, so neither the workers nor the other cases change an outcome.
    """
    if trials < 1 or trials * len(cases) > MAX_TRIALS:
        raise InputError(f"trials must be at least 1, and at most {MAX_TRIALS:,} in all")
    workers = workers or Workers()
    size = -(-trials // _BATCHES_PER_CASE)
    batches = [
        (place, range(trials)[start : start + size])
        for start in range(0, trials, size)  # Cases take turns, so that progress is even.
        for place in range(len(cases))
    ]
    report = workers.progress or (lambda done, total: None)
    found: list[list[Outcome]] = [[] for _ in cases]
    done, total = 0, trials * len(cases)
    tasks = [(trial, cases[place], numbers, seed) for place, numbers in batches]
    with closing(outcomes(_run_batch, tasks, workers.jobs, workers.scheduler)) as run:
        report(done, total)
        for (place, numbers), batch in zip(batches, run, strict=True):
            found[place] += batch
            done += len(numbers)
            report(done, total)
    return found


_thread_pools = cache(ThreadpoolController)


def _run_batch(
    trial: Callable[..., Outcome], case: Any, numbers: range, seed: int
) -> list[Outcome]:
    import scipy.linalg  # noqa: F401  (loads scipy's BLAS before the thread pools are listed)

    key = case if isinstance(case, tuple) else (case,)
    # BLAS rounds differently on different numbers of threads.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return [trial(case, generator(seed, *key, number)) for number in numbers]
