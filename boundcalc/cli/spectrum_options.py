"""The flag that names a spectrum. Nothing heavy is imported until one is named."""

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from boundcalc.cli.file_options import header_option
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc.empirical.spectral.spectra import Spectrum

Command = Callable[..., Any]

_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".npy")

spectrum_flag = click.option(
    "--spectrum",
    metavar="EXPRESSION-OR-FILE",
    help="Eigenvalues in place of the power law: an expression in i, or a file that lists them.",
)


def names_a_file(text: str) -> bool:
    """A folder does not count, so that one named i cannot hide the expression."""
    is_there = os.path.exists(text) and not os.path.isdir(text)
    return is_there or text.lower().endswith(_FILE_ENDINGS)


def chosen_spectrum(
    text: str | None, kernel: Any, catalogue: Any, parameters: dict[str, Any], header: bool | None
) -> "Spectrum | None":
    """The spectrum of `--spectrum`, or of a kernel that knows its own; else None."""
    if hasattr(kernel, "eigenfunctions"):
        from boundcalc.empirical.spectral.kernel_spectra import kernel_spectrum, require_agreement

        if text is not None:
            raise InputError(f"the {kernel} has a spectrum of its own: leave out --spectrum")
        for key, value in parameters.items():
            require_agreement(kernel, key, value)
        if "M_alpha" in parameters:
            raise InputError(f"the {kernel} supplies M_alpha: leave it unset")
        return kernel_spectrum(kernel, catalogue)
    if text is None:
        return None
    if names_a_file(text):
        from boundcalc.empirical.spectral.listed import listed_spectrum, read_eigenvalues

        return listed_spectrum(read_eigenvalues(text, header=header), catalogue)
    from boundcalc.empirical.spectral.spectra import formula_spectrum

    return formula_spectrum(text, catalogue)


def spectrum_options(command: Command) -> Command:
    """Add `--spectrum`, and put that spectrum or the kernel's into `catalogue` and `parameters`.

    Write it below the decorators that pass those and `kernel`. Only `catalogue` is required.
    """

    @functools.wraps(command)
    def with_spectrum(*args: Any, spectrum: str | None, header: bool | None, **keys: Any) -> Any:
        given = keys.get("parameters", {})
        if chosen := chosen_spectrum(
            spectrum, keys.get("kernel"), keys["catalogue"], given, header
        ):
            keys["catalogue"] = chosen.catalogue
            if "parameters" in keys:
                keys["parameters"] = given | {
                    key: value if hasattr(value, "compute") else str(value)
                    for key, value in chosen.parameters.items()
                }
        return command(*args, **keys)

    return spectrum_flag(header_option(with_spectrum))
