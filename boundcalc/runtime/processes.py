"""Starting a child process that runs one of our functions, and ends when its parent does.

`multiprocessing` cannot serve: it refuses children to a pool's worker, and where it does not fork
it runs the user's script again.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_PR_SET_PDEATHSIG = 1
_START = """\
import sys
sys.path[:] = {path!a}
from boundcalc.runtime.processes import end_with_parent
end_with_parent({parent})
from {function.__module__} import {function.__name__} as function
sys.exit(function(*{args!a}))
"""

_scratch_list: str | None = None


def spawn(function: Callable[..., Any], *args: Any, **options: Any) -> "subprocess.Popen[bytes]":
    """`function(*args)` in a new interpreter. The arguments are literals; `options` are Popen's."""
    path = [entry for entry in sys.path if isinstance(entry, str)]
    start = _START.format(path=path, parent=os.getpid(), function=function, args=args)
    return subprocess.Popen([sys.executable, "-c", start], **options)


def fork_safe_lock() -> Any:
    """Forking with the lock held keeps a child from waiting for a thread that it does not have."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        acquire, release = lock.acquire, lock.release
        os.register_at_fork(before=acquire, after_in_parent=release, after_in_child=release)
    return lock


def claim_process(scratch_list: str) -> None:
    """Declare that this process is the `boundcalc` command, and holds nobody else's state."""
    global _scratch_list
    _scratch_list = scratch_list


def note_scratch(folder: str) -> None:
    """Have a folder removed if the command is killed before it can do that itself."""
    if _scratch_list:
        with suppress(OSError), open(_scratch_list, "ab") as file:
            file.write(os.fsencode(os.path.abspath(folder)) + b"\0")


def can_copy() -> bool:
    """Whether a `Copy` is safe, which saves importing everything again."""
    return bool(_scratch_list) and sys.platform == "linux" and threading.active_count() == 1


class Copy:
    """A fork, with the methods of `Popen` that we use. Its `pid` is 0 in the child."""

    def __init__(self) -> None:
        parent = os.getpid()
        self.returncode: int | None = None
        self.pid = os.fork()
        if not self.pid:
            end_with_parent(parent)

    def poll(self, flags: int | None = None) -> int | None:
        if self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, os.WNOHANG if flags is None else flags)
            except ChildProcessError:  # Ctrl-C came between an earlier wait and its record.
                ended, status = self.pid, 0
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode

    def wait(self) -> int:
        return self.poll(0) or 0

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def end_with_parent(parent: int) -> None:
    """On Linux this process ends with the thread that started it, even inside a call into Arb."""
    if sys.platform != "linux":
        return watch_parent(parent)
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)
    return None


def watch_parent(parent: int) -> None:
    """End this process once `parent` has gone, and Python has control."""

    def watch() -> None:
        if sys.platform == "win32":
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
