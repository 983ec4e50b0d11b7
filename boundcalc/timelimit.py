"""A time limit for symbolic work. It runs in a process, because only that can be stopped."""

import multiprocessing
import signal
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from boundcalc.errors import InputError, UndecidedError

DEFAULT_SECONDS = 10.0
MAX_SECONDS = 86_400

T = TypeVar("T")


class OutOfTimeError(UndecidedError):
    pass


def _serve(pipe: Connection, seconds: float, work: Callable[..., Any], args: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "alarm"):
        # Ends this process even if its parent is killed first.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(int(seconds) + 2)
    try:
        pipe.send((True, work(*args)))
    except Exception as error:
        pipe.send((False, error))


def run_limited(work: Callable[..., T], *args: Any, seconds: float = DEFAULT_SECONDS) -> T:
    """`work(*args)`, or `OutOfTimeError` with nothing left running.

    The result must pickle; so must `work` and `args` on a system that cannot fork.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"the time limit must be above 0 and at most {MAX_SECONDS:,} seconds")
    if multiprocessing.current_process().daemon:
        # A daemon may not start a process. Our own are already under a limit.
        return work(*args)
    forks = "fork" in multiprocessing.get_all_start_methods()
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(theirs, seconds, work, args), daemon=True)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
    theirs.close()
    try:
        if not ours.poll(seconds):
            raise OutOfTimeError(f"the time limit of {seconds:g} s ran out")
        succeeded, outcome = ours.recv()
    except EOFError:
        raise OutOfTimeError("the computation stopped early, probably for lack of memory") from None
    finally:
        process.kill()
        process.join()
        ours.close()
    if not succeeded:
        raise outcome
    return outcome
