"""The variance and bias in L² for any kernel, by integration over its box. Both are estimates.

The fit is Σ y_i u_i, with u(x) = (K + nλ)^-1 K(X, x). So V(λ) = ∫ ‖u‖² and the squared bias is
∫ (u·f(X) − f)², under the uniform distribution. Neither needs the kernel's eigenvalues.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb_mat
from scipy.linalg import lapack

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.interpolation.data_points import distinct_rows
from boundcalc.empirical.interpolation.quadrature import (
    REPLICATES,
    PointFunction,
    replicate_mean,
    sobol_replicates,
    values_at,
)
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.rationals import ball_of
from boundcalc.empirical.spectral.regression.traces import Estimate
from boundcalc.errors import UndecidedError
from boundcalc.runtime.precision import working_precision

# Student's t with 7 degrees of freedom exceeds this once in 200 times.
_ERRORS = 4
_FLOAT_WORK, _BALL_WORK = 2**25, 2**18  # values of the kernel
_BALL_POINTS, _BALL_BITS = 256, (256, 1024)
_ROUNDING = 1e-3

_Weights = Callable[[Array], Array]


def integrated_error(
    kernel: Kernel, X: Array, lam: Fraction, f: PointFunction | None, seed: int
) -> tuple[Estimate, Estimate]:
    """V(λ), and the squared bias. With no f, that is 0."""
    n, d = X.shape
    if lam == 0:
        distinct_rows(kernel, X)
    weights, share, work = _in_floats(kernel, X, lam) or _in_balls(kernel, X, lam)
    nodes = min(max(work // (n * kernel.ball_cost(d)), 1024), 2**14 if f else 2**18)
    Z = kernel.domain.box.from_unit(
        np.vstack(sobol_replicates(d, nodes // REPLICATES, REPLICATES, seed))
    )
    y = values_at(f, X) if f else np.zeros(n)
    squares, fitted = np.empty((2, len(Z)))
    for rows in slices(len(Z), 2**20 // n):
        u = weights(kernel.points(Z[rows]))
        squares[rows], fitted[rows] = np.einsum("ij,ij->j", u, u), y @ u
    V, spread = replicate_mean(squares)
    bias, bias_spread = replicate_mean((fitted - (values_at(f, Z) if f else 0)) ** 2)
    slip = share * float(np.sqrt(V * (y @ y)))
    doubt = _ERRORS * bias_spread + slip * (2 * bias**0.5 + slip)
    return Estimate(V, _ERRORS * spread + share * V), Estimate(bias, doubt)


def _in_floats(kernel: Kernel, X: Array, lam: Fraction) -> tuple[_Weights, float, int] | None:
    """u, the share of it that rounding may have changed, and the work to spend."""
    gram = kernel.matrix(X, X)
    error = kernel.entry_error(X.shape[1]) * gram.diagonal().max()
    gram.flat[:: len(X) + 1] += len(X) * float(lam)
    factor, failure = lapack.dpotrf(gram, lower=True)
    if failure:
        return None
    share = float(2 * error * np.linalg.norm(lapack.dpotri(factor, lower=True)[0]))
    if not share < (_ROUNDING if len(X) <= _BALL_POINTS else 0.05):
        return None
    return lambda Z: lapack.dpotrs(factor, kernel.matrix(X, Z), lower=True)[0], share, _FLOAT_WORK


def _in_balls(kernel: Kernel, X: Array, lam: Fraction) -> tuple[_Weights, float, int]:
    n = len(X)
    for bits in _BALL_BITS if n <= _BALL_POINTS else ():
        with working_precision(bits):
            gram = kernel.ball_matrix(X)
            inverse = (gram + arb_mat(n, n, ball_of(n * lam))).inv(nonstop=True)
            if 0 < inverse.trace() * gram.trace() < 2 ** (bits - 64):
                return partial(_ball_weights, kernel, X, inverse.mid(), bits), 1e-15, _BALL_WORK
    raise UndecidedError(
        f"K(X, X) is too nearly singular, and high precision is limited to {_BALL_POINTS} points "
        f"and {_BALL_BITS[-1]:,} bits: use a larger lam"
    )


def _ball_weights(kernel: Kernel, X: Array, inverse: arb_mat, bits: int, Z: Array) -> Array:
    with working_precision(bits):
        return np.array((inverse * kernel.ball_matrix(X, Z)).tolist(), dtype=float)
