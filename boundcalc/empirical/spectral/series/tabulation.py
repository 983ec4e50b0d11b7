"""Many enclosures of one costly analytic function, from short polynomials on narrow cells."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from flint import acb, arb, arb_poly, ctx, fmpq

from boundcalc.empirical.spectral.series.mixed_arrays import Numbers
from boundcalc.runtime.precision import working_precision

_CELLS = 32  # in an octave
_NO_CELL = -(10**6)


def tabulated(f: Callable[[Any], Any], t: Numbers) -> Numbers:
    """f on balls of t ≥ 0. It must be hashable, analytic for Re t > 0, and take complex balls."""
    if not len(t):
        return t
    mantissas, exponents = np.frexp(t.astype(float))
    cells = np.floor((mantissas - 0.5) * 2 * _CELLS).astype(int) + _CELLS * exponents
    cells[(mantissas <= 0) | (exponents < -900)] = _NO_CELL
    order, values, terms = np.argsort(cells), np.empty(len(t), object), ctx.prec // 6 + 3
    for members in np.split(order, np.flatnonzero(np.diff(cells[order])) + 1):
        places, function, cell = t[members], f, int(cells[members[0]])
        if len(members) > 2 * terms and cell != _NO_CELL:
            centre, polynomial = _interpolant(f, cell, terms, ctx.prec)
            if polynomial and places.sum().rad() < centre * 2.0**-50:
                places, function = places - centre, polynomial
        values[members] = np.frompyfunc(function, 1, 1)(places)
    return values


@lru_cache(maxsize=2048)
def _interpolant(
    f: Callable[[Any], Any], cell: int, terms: int, bits: int
) -> tuple[arb, arb_poly | None]:
    """The cell's centre c, and a polynomial in t − c that encloses f on it and just beyond.

    At N Chebyshev nodes on a cell of half-width w, the error is at most 2 (w/2)^N max|f^(N)|/N!,
    and by Cauchy's estimate |f^(N)|/N! ≤ M/r^N, if |f| ≤ M within r of the cell. The values' own
    errors grow by the Lebesgue constant, which is below 6.
    """
    exponent, step = divmod(cell, _CELLS)
    width = arb((1, exponent)) / (4 * _CELLS)
    centre, reach = width * (2 * (_CELLS + step) + 1), width * _CELLS
    around = arb(0, reach + 2 * width)
    bound = f(acb(centre + around, around)).abs_upper()
    with working_precision(3 * bits):
        nodes = [width * arb.cos_pi_fmpq(fmpq(2 * k + 1, 2 * terms)) for k in range(terms)]
    values = [f(centre + node) for node in nodes]
    error = 4 * bound * (width / (2 * reach)) ** terms + 8 * max(map(arb.rad, values))
    with working_precision(3 * bits):
        polynomial = arb_poly.interpolate(nodes, [*map(arb.mid, values)]) + arb(0, error)
    return centre, polynomial if error.is_finite() else None
