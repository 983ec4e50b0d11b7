"""Arb's precision is one global, so every use of Arb goes through `working_precision`."""

import os
import threading

from flint import ctx

_lock = threading.RLock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    # A forked child would otherwise wait for a thread that it does not have.
    os.register_at_fork(after_in_child=_renew_lock)


class working_precision:
    """Compute with Arb at `bits`, one thread at a time, then restore the caller's precision."""

    __slots__ = ("_bits", "_held", "_previous")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        self._held = _lock
        self._held.acquire()
        self._previous = ctx.prec
        ctx.prec = self._bits

    def __exit__(self, *exception: object) -> None:
        ctx.prec = self._previous
        self._held.release()
