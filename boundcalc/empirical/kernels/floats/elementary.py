"""The matrix of an elementary φ(|x − y|) in one compiled pass, for large jobs."""

import math

import numpy as np

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.jit.compiled import compiled
from boundcalc.empirical.kernels.capabilities import GAUSSIAN, MATERN, Elementary

# The Taylor series of 2^f in pairs of terms, highest first. It is exact to float64 for |f| ≤ 1/2.
_POWER_OF_TWO = tuple(
    (math.log(2) ** k / math.factorial(k), math.log(2) ** (k + 1) / math.factorial(k + 1))
    for k in range(12, -1, -2)
)
_VECTORISE = {"contract", "nnan", "ninf", "nsz"}


def elementary_matrix(profile: Elementary, X: Array, Y: Array) -> Array:
    matrix = np.empty((len(X), len(Y)))
    _fill(X.copy(), Y.T.copy(), *profile, matrix)
    return matrix


@compiled(fastmath=_VECTORISE)
def _decay(z: float) -> float:
    """exp(−z) for z ≥ 0, in operations that vectorise, which the C library's exp does not."""
    t = -min(z, 600.0) * (1 / math.log(2))
    whole = np.rint(t)
    f, series = t - whole, 0.0
    for even, odd in _POWER_OF_TWO:
        series = series * (f * f) + (even + odd * f)
    value = series * np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)
    return value if z < 600 else 0.0


@compiled(fastmath=_VECTORISE)
def _fill(X: Array, columns: Array, form: int, factor: float, c: tuple, matrix: Array) -> None:
    for start in range(0, matrix.shape[1], 512):  # As many as stay in the nearest cache.
        for i in range(len(X)):
            row = matrix[i, start : start + 512]
            for j in range(len(row)):
                row[j] = 0.0
            for k in range(len(columns)):
                x, y = X[i, k], columns[k, start:]
                for j in range(len(row)):
                    row[j] += (x - y[j]) * (x - y[j])
            if form == GAUSSIAN:
                for j in range(len(row)):
                    row[j] = _decay(factor * row[j])
            elif form == MATERN:
                for j in range(len(row)):
                    z = math.sqrt(factor * row[j])
                    row[j] = _decay(z) * (1 + z * (c[0] + z * (c[1] + z * c[2])))
            else:
                for j in range(len(row)):
                    row[j] = 1 / math.sqrt(1 + factor * row[j])
