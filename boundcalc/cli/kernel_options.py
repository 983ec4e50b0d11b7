"""The flags that name a kernel. Nothing heavy is imported until one is named."""

import functools
from collections.abc import Callable
from typing import Any

import click

from boundcalc.errors import InputError

Command = Callable[..., Any]

_KERNEL_FLAGS = (
    click.option(
        "--kernel",
        metavar="NAME",
        help="gaussian, matern12, matern32, matern52, matern, inverse-multiquadric, wendland, "
        "a kernel with a known spectrum, or your own expression in r, or in x and y.",
    ),
    click.option(
        "--length-scale", metavar="NUMBER", help="The kernel's length scale.  [default: 1]"
    ),
    click.option(
        "--smoothness",
        metavar="NUMBER",
        help="Of matern (such as 5/2), wendland (0, 1, 2, ...) or a Sobolev kernel (its order).",
    ),
)
_SYMMETRY_FLAGS = (
    click.option("--sorted", "sort", is_flag=True, help="Sort each point's coordinates first."),
    click.option(
        "--averaged", is_flag=True, help="Average the kernel over permutations, or over --group."
    ),
    click.option(
        "--group",
        metavar="GROUP",
        help="Canonicalise under permutations, cyclic, flips, or generators: '2,3,1; -1,2,3'.",
    ),
)


def kernel_options(command: Command) -> Command:
    """Add the kernel's flags, and pass the command `kernel`: a Kernel, or None if none is named."""

    @functools.wraps(command)
    def with_kernel(
        *args: Any,
        kernel: str | None,
        length_scale: str | None,
        smoothness: str | None,
        **rest: Any,
    ) -> Any:
        if kernel is None:
            if length_scale is not None or smoothness is not None:
                raise InputError("--length-scale and --smoothness need --kernel")
            return command(*args, kernel=None, **rest)
        from boundcalc.empirical.kernels.registry import make_kernel

        # A kernel with a known spectrum is made for one d, and some take their beta.
        given, key = rest.get("parameters", {}), kernel.strip().lower()
        beta = given.get("beta") if key.startswith(("periodic", "torus", "sphere")) else None
        made = make_kernel(
            kernel, length_scale=length_scale, smoothness=smoothness, d=given.get("d"), beta=beta
        )
        return command(*args, kernel=made, **rest)

    return _with_flags(with_kernel, _KERNEL_FLAGS)


def symmetry_options(command: Command) -> Command:
    """Add the flags that make `kernel` invariant. Write it below `kernel_options`."""

    @functools.wraps(command)
    def with_symmetry(
        *args: Any, kernel: Any, sort: bool, averaged: bool, group: str | None, **rest: Any
    ) -> Any:
        if sort and (averaged or group is not None):
            raise InputError("--sorted cannot be combined with --averaged or --group")
        if kernel is not None and (sort or averaged or group is not None):
            from boundcalc.empirical.kernels.invariant import Averaged, Canonicalised, Sorted

            wrapper = Averaged if averaged else Canonicalised
            named = "permutations" if group is None else group
            kernel = Sorted(kernel) if sort else wrapper(kernel, named)
        return command(*args, kernel=kernel, **rest)

    return _with_flags(with_symmetry, _SYMMETRY_FLAGS)


def _with_flags(command: Command, flags: tuple[Callable[[Command], Command], ...]) -> Command:
    for flag in reversed(flags):
        command = flag(command)
    return command
