"""The one decorator for inner loops, and a way to hear that one is being compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numba
from numba.core import event


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk and free of the interpreter lock.

    Write `@compiled` or `@compiled(fastmath=...)`. Division by zero gives inf or nan, as in numpy.
    Numba renews a cached function only when its own file changes, not when a callee's file does.
    """
    if function is None:
        return partial(compiled, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # No cache folder can be written, so each process compiles for itself.
        return numba.njit(function, **options)


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], object]) -> None:
        self._announce = announce
        self._announced = False

    def on_start(self, _: event.Event) -> None:
        if not self._announced:
            self._announced = True
            self._announce()

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def on_first_compilation(announce: Callable[[], object]) -> Iterator[None]:
    """Call `announce` once if the block compiles anything. Loading from the cache is silent."""
    with event.install_listener("numba:compile", _FirstCompilation(announce)):
        yield
