"""What every benchmark shares: timing the product beside its peer, and printing the ratio.

A benchmark is a module `bench_*.py` whose `rows()` yields `Row`s, or lines of a table under its
own `COLUMNS`.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

COLUMNS = ("Work", "Peer", "boundcalc", "Peer's time", "Ratio", "Target", "Note")

# A child inherits the peak memory of the process that starts it, so a small one does that.
_MEASURE = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
"""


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


def process_usage(*command: str) -> tuple[float, int]:
    """The processor time and the peak bytes of a command that gives an answer, on Linux."""
    status, used, peak = subprocess.check_output([sys.executable, "-c", _MEASURE, *command]).split()
    assert int(status) in (0, 1, 3), command
    return float(used), int(peak)
