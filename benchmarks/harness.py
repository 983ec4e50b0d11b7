"""What every benchmark shares: timing the product beside its peer, and printing the ratio.

A benchmark is a module `bench_*.py` whose `rows()` yields `Row`s.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One piece of work. `target` is the least ratio of the peer's time to ours."""

    work: str
    peer: str
    ours_seconds: float
    peer_seconds: float
    target: float = 2.0
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.ours_seconds

    def __str__(self) -> str:
        verdict = "met" if self.ratio >= self.target else "MISSED"
        return (
            f"| {self.work} | {self.peer} | {self.ours_seconds:.3g} s | {self.peer_seconds:.3g} s "
            f"| {self.ratio:.3g}x | {self.target:.3g}x, {verdict} | {self.note} |"
        )


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least processor time of `repeats` calls. Other load on the machine barely moves it."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
