"""The options that name a kernel or a spectrum. Nothing heavy is imported until one is named."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from click import Option

from boundcalc.empirical.kernels.registry import family_of, listed
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.numeric.context import Context

SPECTRUM_METAVAR = "EXPRESSION-OR-FILE"
SPECTRUM_HELP = (
    "Eigenvalues in place of the power law: an expression in i, or a file that lists them."
)
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".npy")


def box() -> list[Option]:
    words = "The range of each input, or one range for all.  [default: 0:1]"
    return [Option(["--box"], metavar="LO:HI,...", help=words)]


def with_box(context: "Context", keys: dict[str, Any]) -> "Context":
    """The command gets `box` as a `Box`, and the kernel is made on it."""
    from boundcalc.empirical.domain import Box

    keys["box"] = Box.of(keys["box"])
    return context


def kernel() -> list[Option]:
    return [
        Option(
            ["--kernel"],
            metavar="NAME",
            help=f"{listed(lambda family: family.factory)}; "
            "or your own expression in r, or in x and y.",
        ),
        Option(
            ["--length-scale"],
            metavar="NUMBER,...",
            help="The kernel's length scale, or one for each axis.  [default: 1]",
        ),
        Option(["--amplitude"], metavar="NUMBER", help="Multiply the kernel by its square."),
        Option(
            ["--smoothness"],
            metavar="NUMBER",
            help="Of matern (such as 5/2), wendland (0, 1, 2, ...) "
            "or a Sobolev kernel (its order).",
        ),
    ]


def with_kernel(context: "Context", keys: dict[str, Any]) -> "Context":
    name = keys.pop("kernel")
    shape = {key: keys.pop(key) for key in ("length_scale", "smoothness", "amplitude")}
    if name is None:
        if shape.pop("amplitude") is not None:
            raise InputError("--amplitude needs --kernel")
        if any(value is not None for value in shape.values()):
            raise InputError("--length-scale and --smoothness need --kernel")
        return context
    # A command without the parameters may have a --d of its own.
    given = {"d": keys["d"]} if isinstance(keys.get("d"), int) else context.parameters
    return replace(context, kernel=family_of(name).make_for(given, **shape, box=keys.get("box")))


def symmetry() -> list[Option]:
    return [
        Option(["--sorted", "sort"], is_flag=True, help="Sort each point's coordinates first."),
        Option(
            ["--averaged"],
            is_flag=True,
            help="Average the kernel over permutations, or over --group.",
        ),
        Option(
            ["--group"],
            metavar="GROUP",
            help="Canonicalise under permutations, cyclic, flips, particles:3, "
            "or generators: '2,3,1; -1,2,3'.",
        ),
    ]


def with_symmetry(context: "Context", keys: dict[str, Any]) -> "Context":
    sort, averaged, group = (keys.pop(key) for key in ("sort", "averaged", "group"))
    if sort and (averaged or group is not None):
        raise InputError("--sorted cannot be combined with --averaged or --group")
    if context.kernel is None or not (sort or averaged or group is not None):
        return context
    from boundcalc.empirical.kernels.invariant import Averaged, Canonicalised, Sorted

    plain: Any = context.kernel
    wrapper = Averaged if averaged else Canonicalised
    named = "permutations" if group is None else group
    return replace(context, kernel=Sorted(plain) if sort else wrapper(plain, named))


def spectrum() -> list[Option]:
    return [Option(["--spectrum"], metavar=SPECTRUM_METAVAR, help=SPECTRUM_HELP)]


def with_spectrum(context: "Context", keys: dict[str, Any]) -> "Context":
    """The eigenvalues of `--spectrum`, or of a kernel that knows its own. It needs "header" too."""
    text, header = keys.pop("spectrum"), keys.pop("header")
    kernel: Any = context.kernel
    if kernel is not None and kernel.expansion:
        if text is not None:
            raise InputError(f"the {kernel} has a spectrum of its own: leave out --spectrum")
        return kernel.spectrum(context.catalogue).applied_to(context)
    if text is None:
        return context
    if isinstance(source := spectrum_source(text, header), str):
        from boundcalc.empirical.spectral.spectra import formula_spectrum

        return formula_spectrum(source, context.catalogue).applied_to(context)
    from boundcalc.empirical.spectral.listed import listed_spectrum

    return listed_spectrum(source, context.catalogue).applied_to(context)


def spectrum_source(text: str, header: bool | None) -> Any:
    """The eigenvalues in the file that `--spectrum` names, or else its expression."""
    # A folder does not count, so that one named i cannot hide the expression.
    is_there = os.path.exists(text) and not os.path.isdir(text)
    if not (is_there or text.lower().endswith(_FILE_ENDINGS)):
        return text
    from boundcalc.empirical.spectral.listed import read_eigenvalues

    return read_eigenvalues(text, header=header)
