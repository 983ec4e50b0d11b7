"""Pickling work for another process, with the user's own functions and classes as they are now."""

import functools
import io
import os
import pickle
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
from flint import acb, arb, ctx

from boundcalc.runtime.processes import fork_safe_lock

_CACHED = type(functools.cache(abs))
_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_INSTALLED = {"site-packages", "dist-packages"}


def _is_users(module: ModuleType) -> bool:
    """Whether a module may have been edited, reloaded or changed since it was imported."""
    package, file = module.__name__.partition(".")[0], getattr(module, "__file__", None) or ""
    return (
        package not in ("boundcalc", "__main__", *sys.stdlib_module_names)
        and sys.modules.get(module.__name__) is module
        and file.endswith(".py")
        and _INSTALLED.isdisjoint(file.split(os.sep))
    )


def _cached(function: FunctionType, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _original(place: int) -> Any:
    raise pickle.UnpicklingError("only `unpack` knows the originals")


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, by_value: bool, received: Sequence[Any]) -> None:
        super().__init__(file)
        self.by_value, self.code, self.registered = by_value, list[Any](), list[ModuleType]()
        self.places = {id(item): place for place, item in enumerate(received)}

    def reducer_override(self, item: Any) -> Any:
        kind = type(item)
        if id(item) in self.places:
            return _original, (self.places[id(item)],)
        if kind is arb and item.is_finite():
            return arb, tuple(tuple(map(int, x.man_exp())) for x in (item.mid(), item.rad()))
        if kind is acb:
            return acb, (item.real, item.imag)
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is _CACHED:  # pickle would send only its name
            local = item.__module__ == "__main__" or "<" in getattr(item, "__qualname__", "<")
            if self._copies(sys.modules.get(item.__module__)) or local:
                return _cached, (item.__wrapped__, item.cache_parameters())
        elif isinstance(item, ModuleType):
            self._copies(item)
        elif isinstance(item, FunctionType | type):
            self._copies(sys.modules.get(item.__module__))
            if (reduced := super().reducer_override(item)) is not NotImplemented:
                self.code.append(item)
                return reduced
        return NotImplemented

    def _copies(self, module: ModuleType | None) -> bool:
        """Have cloudpickle copy what a module defines, if the module is the user's."""
        if not (self.by_value and module and _is_users(module)):
            return False
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registered.append(module)
        return True


_registry = fork_safe_lock()  # cloudpickle's list of modules is one global


def _packed(value: Any, by_value: bool, received: Sequence[Any]) -> tuple[bytes, list[Any]]:
    file = io.BytesIO()
    pickler = _Pickler(file, by_value, received)
    with _registry:
        try:
            pickler.dump((value, pickler.code))  # The list is full by the time it is reached.
        finally:
            for module in pickler.registered:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue(), pickler.code


def pack(value: Any, received: Sequence[Any] = ()) -> tuple[bytes, list[Any]]:
    """The bytes, and the functions and classes that they hold copies of.

    Those `received` from the other process go back as references, since cloudpickle would
    overwrite the methods of the user's class with their copies.
    """
    try:
        return _packed(value, True, received)
    except Exception:  # An object may refuse with any error. Importing its module may still work.
        return _packed(value, False, received)


def unpack(data: bytes, sent: Sequence[Any] = ()) -> tuple[Any, list[Any]]:
    """The value, and the functions and classes that came as copies."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return sent.__getitem__ if found is _original else found

    return Unpickler(io.BytesIO(data)).load()


def surroundings() -> dict[str, Any]:
    """The settings of this process that a user's function may rely on."""
    mp = getattr(sys.modules.get("mpmath"), "mp", None)
    found = {"path": sys.path, "arb": ctx.prec, "mpmath": mp and mp.prec}
    with suppress(OSError):  # The folder may have been deleted.
        found["folder"] = os.getcwd()
    return found | {"depth": sys.getrecursionlimit(), "digits": sys.get_int_max_str_digits()}


def adopt(settings: dict[str, Any]) -> None:
    """Take on another process's `surroundings`."""
    sys.path[:], ctx.prec = settings["path"], settings["arb"]
    sys.setrecursionlimit(settings["depth"])
    sys.set_int_max_str_digits(settings["digits"])
    with suppress(KeyError, OSError):
        os.chdir(settings["folder"])
    if settings["mpmath"]:
        import mpmath

        mpmath.mp.prec = settings["mpmath"]
