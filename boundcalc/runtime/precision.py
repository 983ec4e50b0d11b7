"""Arb's precision is one global, so every use of Arb goes through `working_precision`."""

from flint import ctx

from boundcalc.runtime.processes import fork_safe_lock

_lock = fork_safe_lock()


class working_precision:
    """Compute with Arb at `bits`, one thread at a time, then restore the caller's precision."""

    __slots__ = ("_bits", "_previous")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _lock.acquire()
        self._previous = ctx.prec
        ctx.prec = self._bits

    def __exit__(self, *exception: object) -> None:
        ctx.prec = self._previous
        _lock.release()
