"""Running batches of work here, in processes or on a dask cluster, and stopping them cleanly."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from boundcalc.errors import InputError, excerpt
from boundcalc.runtime.processes import watch_parent

_CONNECT_SECONDS = 10
# Processes take a second or two to start. They pay if this much work has shown that more is left.
_SECONDS_SEEN, _SECONDS_LEFT = 0.3, 5.0

Task = Callable[..., Any]
Batches = list[tuple[Any, ...]]


def outcomes(
    task: Task, batches: Batches, jobs: int | None, scheduler: str | None
) -> Generator[Any, None, None]:
    """The batches' outcomes, in order. Closing the generator stops the work that remains."""
    if scheduler is not None:
        with _client(scheduler) as client:
            futures = [client.submit(task, *batch, pure=False) for batch in batches]
            yield from (future.result() for future in futures)
    elif jobs is None:
        yield from _here_until_long(task, batches)
    elif jobs == 1 or len(batches) == 1:
        yield from (task(*batch) for batch in batches)
    else:
        yield from _in_processes(task, batches, jobs)


def _here_until_long(task: Task, batches: Batches) -> Iterator[Any]:
    done, spent, longest = 0, 0.0, 0.0
    while (left := len(batches) - done) > 0:
        usual = spent - longest  # The longest batch may have loaded or compiled something.
        if left > 1 and usual > _SECONDS_SEEN and usual * left > _SECONDS_LEFT * (done - 1):
            break
        start = time.process_time()
        outcome = task(*batches[done])
        seconds = time.process_time() - start
        done, spent, longest = done + 1, spent + seconds, max(longest, seconds)
        yield outcome
    if left and (jobs := min(left, _spare_processes())) > 1:
        # Nobody asked for processes, so they may not fail, say on a task that cannot be pickled.
        # A fault of the task itself is raised again below.
        with suppress(Exception), closing(_in_processes(task, batches[done:], jobs)) as rest:
            for outcome in rest:
                done += 1
                yield outcome
    yield from (task(*batch) for batch in batches[done:])


def _spare_processes() -> int:
    """One a core, as far as half the memory holds copies of this one. A worker starts none."""
    from multiprocessing import parent_process

    from joblib import cpu_count

    if parent_process() or threading.current_thread() is not threading.main_thread():
        return 1
    if sys.platform == "win32":
        return min(cpu_count(), 8)
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return min(cpu_count(), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 // peak)


def _in_processes(task: Task, batches: Batches, jobs: int) -> Generator[Any, None, None]:
    """joblib's workers never run the user's script, so it needs no `__main__` guard."""
    from joblib import Parallel, delayed

    start = {"initializer": _start_worker, "initargs": (os.getpid(),)}
    parallel = Parallel(n_jobs=jobs, return_as="generator", **start)
    results = None
    try:
        with _ctrl_c_held():
            results = parallel(delayed(task)(*batch) for batch in batches)
        for result in results:  # noqa: UP028 - `yield from` would close it, and joblib then warns
            yield result
    except BaseException:
        if results is not None:
            with _quiet_shutdown(), suppress(KeyboardInterrupt):
                results.throw(KeyboardInterrupt())  # joblib ends its workers.
        raise


@contextmanager
def _quiet_shutdown() -> Iterator[None]:
    """Having killed its workers, joblib's thread may still look up a batch that it has dropped."""
    previous = threading.excepthook

    def report(failure: Any) -> None:
        if failure.exc_type is not KeyError or failure.thread.name != "ExecutorManagerThread":
            previous(failure)

    threading.excepthook = report
    try:
        yield
    finally:
        threading.excepthook = previous


def _start_worker(parent: int) -> None:
    if os.getpid() != parent:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Only the parent reports Ctrl-C.
        watch_parent(parent)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Put off Ctrl-C to the end of the block, since joblib cannot stop half-started workers."""
    previous = signal.getsignal(signal.SIGINT)
    if previous is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    heard: list[object] = []
    with ExitStack() as undo:
        signal.signal(signal.SIGINT, lambda *received: heard.append(received))
        undo.callback(signal.signal, signal.SIGINT, previous)
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            from joblib.externals.loky.backend import resource_tracker as joblib_tracker

            for tracker in (resource_tracker, joblib_tracker):
                tracker.ensure_running()  # Starting one unblocks the signal.
            # Workers inherit a blocked signal, which covers the time before `_start_worker`.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if heard:
        signal.raise_signal(signal.SIGINT)


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs dask: install boundcalc[dask]") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a dask scheduler at {excerpt(address)}: {error}") from None
