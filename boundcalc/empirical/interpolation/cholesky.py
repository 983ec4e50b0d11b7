"""Cholesky's factorisation of kernel matrices, in float64."""

import numpy as np
from scipy.linalg import blas, lapack

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.sampling.trials import Progress


class PanelCholesky:
    """The factor L of a kernel matrix, held as panels of rows: half the memory of a square.

    Every product is scipy's, since numpy's BLAS has threads of its own, which would compete.
    """

    def __init__(self) -> None:
        # Some rows, the transpose of their part left of the diagonal, and their triangle.
        self._panels: list[tuple[slice, Array, Array]] = []

    @classmethod
    def of(
        cls, kernel: Kernel, X: Array, shift: float | Array, progress: Progress | None = None
    ) -> "PanelCholesky | None":
        """Of K(X, X) + diag(shift), or None if it breaks down."""
        factor, shifts = cls(), np.broadcast_to(shift, len(X))
        matrix = kernel.matrix_for(len(X) ** 2 // 2)
        for rows in slices(len(X), 128 if len(X) <= 1000 else 384):
            corner, left = matrix(X[rows], X[rows]), np.empty((0, 0))
            if rows.start:
                left = factor.forward(matrix(X[: rows.start], X[rows]))
                corner = blas.dsyrk(-1, left.T, 1, corner.T, lower=1, overwrite_c=1).T
            if (triangle := cholesky(corner, shifts[rows])) is None:
                return None
            factor._panels.append((rows, left, triangle))
            if progress:
                progress(rows.stop**3, len(X) ** 3)
        return factor

    @property
    def pivots(self) -> Array:
        return np.concatenate([triangle.diagonal() for *_, triangle in self._panels])

    def forward(self, right: Array) -> Array:
        """L⁻¹·right, which may be overwritten. A computed L⁻¹ would lose digits that P needs."""
        right = np.ascontiguousarray(right)
        for rows, left, triangle in self._panels:
            part = right[rows].T
            if rows.start:
                blas.dgemm(-1, right[: rows.start].T, left.T, 1, part, trans_b=1, overwrite_c=1)
            blas.dtrsm(1, triangle, part, side=1, lower=1, trans_a=1, overwrite_b=1)
        return right

    def solve(self, right: Array) -> Array:
        """(LLᵀ)⁻¹·right, for a matrix that may be overwritten."""
        right = self.forward(right)
        for rows, left, triangle in reversed(self._panels):
            part = right[rows].T
            blas.dtrsm(1, triangle, part, side=1, lower=1, overwrite_b=1)
            if rows.start:
                blas.dgemm(-1, part, left.T, 1, right[: rows.start].T, overwrite_c=1)
        return right


def cholesky(matrix: Array, shift: float | Array = 0.0) -> Array | None:
    """The factor L of matrix + diag(shift) in a lower triangle, or None if it breaks down."""
    matrix = matrix.copy()
    matrix.flat[:: len(matrix) + 1] += shift
    factor, failed = lapack.dpotrf(matrix.T, lower=1, clean=0, overwrite_a=1)
    return None if failed or not np.isfinite(factor.diagonal()).all() else factor


def cholesky_solve(factor: Array, right: Array) -> Array:
    return lapack.dpotrs(factor, right, lower=1)[0]
