"""A user's expression as programs: on float64 arrays, and on balls."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from flint import arb, fmpq

from boundcalc.empirical.arrays import Array
from boundcalc.errors import InputError
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.tree import Node
from boundcalc.numeric import balls
from boundcalc.numeric.program import Program


def _on_arrays(name: str) -> Callable[..., Array]:
    """numpy's function, or else that of scipy.special, which is imported when it is first used."""
    return getattr(np, name, None) or (lambda *x: getattr(import_module("scipy.special"), name)(*x))


def _number(value: Fraction) -> np.float64:
    if value > 1e300:
        raise InputError("a number in the kernel is too large for float64")
    return np.float64(value)


_FLOATS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("sub", "neg", "lt", "le", "gt", "ge", "eq", "ne")},
    **{op: getattr(np, op) for op in ("add", "pow", "log1p", "expm1")},
    **{op: getattr(np, f"logical_{op}") for op in ("and", "or", "not")},
    "mul": np.multiply,
    "div": np.divide,
    "cases": np.where,
    **{op: _on_arrays(f.array) for op, f in FUNCTIONS.items() if f.array},
    "number": _number,
    "pi": lambda: np.pi,
    "e": lambda: np.e,
    "true": lambda: True,
    "false": lambda: False,
}


def _power(x: balls.Value, y: balls.Value) -> balls.Value:
    """x^y wherever it is defined. Rounding leaves |x/3 − y/3|^1.5 a base on both sides of 0."""
    value = balls.power(x, y)
    if balls.is_finite(value) or x < 0 or not y > 0 or arb(y).contains_integer():
        return value
    return arb(0).union(arb(x).abs_upper() ** arb(y))


_BALLS: dict[str, Callable[..., Any]] = balls.OPERATIONS | {
    "pow": _power,
    "sqrt": lambda x: _power(x, fmpq(1, 2)),
}


@lru_cache(maxsize=1024)
def _program(tree: Node, inputs: tuple[str, ...], on_balls: bool) -> Program:
    return Program([tree], inputs, _BALLS if on_balls else _FLOATS)


def on_floats(tree: Node, inputs: tuple[str, ...], *values: Array) -> Array:
    """The expression at the broadcast values, as a new array. Undefined is nan."""
    with np.errstate(all="ignore"):
        result = _program(tree, inputs, False)(*values)[0]
    return np.array(np.broadcast_to(result, np.broadcast(*values).shape), np.float64, order="C")


def on_balls(tree: Node, inputs: tuple[str, ...]) -> Callable[..., arb]:
    """The expression as a function of balls. Call that inside `working_precision`."""
    program = _program(tree, inputs, True)
    return lambda *values: arb(program(*values)[0])
