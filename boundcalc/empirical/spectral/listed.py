"""A spectrum given as a list of eigenvalues."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import arb, ctx
from numpy.typing import ArrayLike

from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.records import Requirement, Symbol
from boundcalc.empirical.kernels.base import Array
from boundcalc.empirical.pointfiles import read_numbers, read_values
from boundcalc.empirical.spectral.spectra import Spectrum
from boundcalc.errors import InputError
from boundcalc.files import PathLike
from boundcalc.numeric.parameters import Derived

MAX_EIGENVALUES = 200_000
_ROUNDING = 1e-10
# A list comes from an eigensolver, and K(x, x) = 1 must still allow M_alpha = 1.
_POSSIBLE_UP_TO_ROUNDING = Requirement(f"M_alpha >= (1 - {_ROUNDING})*M_min")


def read_eigenvalues(path: PathLike, *, header: bool | None = None) -> Array:
    """The positive eigenvalues in a file of one column or one row, from the largest down.

    A column of ranks may come first.
    """
    table = read_numbers(path, header=header)
    ranks, values = table.values[:, 0], table.values[:, -1]
    numbered = table.values.shape[1] == 2 and len(ranks) > 1 and (np.diff(ranks) == 1).all()
    # With no header, whole numbers in the second column could be the decimals of "1,5" and "2,25".
    if not (numbered and (table.header or (values % 1 != 0).any())):
        values = read_values(path, header=header)
    with located(str(path)):
        return positive_eigenvalues(values)


def positive_eigenvalues(eigenvalues: ArrayLike) -> Array:
    """Validate and sort. Zeros are dropped, as are the tiny negatives of an eigensolver."""
    try:
        values = np.asarray(eigenvalues).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError("the eigenvalues must be real numbers") from None
    if values.ndim != 1 or not 1 <= len(values) <= MAX_EIGENVALUES:
        raise InputError(f"expected a list of 1 to {MAX_EIGENVALUES:,} eigenvalues")
    if not np.isfinite(values).all() or values.max() <= 0:
        raise InputError("the eigenvalues must be finite, and one at least must be positive")
    for place in np.flatnonzero(values < -_ROUNDING * values.max())[:1]:
        raise InputError(f"eigenvalue number {place + 1} is negative: {values[place]}")
    return np.sort(values[values > 0])[::-1]


def listed_spectrum(eigenvalues: ArrayLike, catalogue: Catalogue | None = None) -> Spectrum:
    """The spectrum that is these decimals and nothing more: no tail is added to the list."""
    decimals = list(map(repr, positive_eigenvalues(eigenvalues).tolist()))

    @lru_cache(maxsize=2)
    def balls(bits: int) -> list[arb]:
        return list(map(arb, decimals))

    def moment(p: arb, q: int, lam: arb) -> arb:
        return sum(mu**p / (mu + lam) ** q for mu in balls(ctx.prec))

    def eigenvalue(i: int) -> Fraction:
        return Fraction(decimals[i - 1] if i <= len(decimals) else 0)

    summed = Symbol("M_summed", "Σ μ^α", r"\sum_{i}\mu_{i}^{\alpha}")
    return (
        Spectrum(f"list of {len(decimals):,} positive eigenvalues", catalogue or builtin())
        .with_computed_eigenvalues(Derived(("i",), eigenvalue))
        .with_entry("operator_norm", decimals[0])
        .with_computed_sums(moment)
        .with_sum(summed, ("alpha_embed",), lambda alpha: moment(alpha, 0, arb(1)))
        .with_entry("M_min", f"sqrt({summed.name})")
        .with_embedding_test(_POSSIBLE_UP_TO_ROUNDING)
    )
