"""The fit in float64, with an estimate of what rounding did to each answer.

Rounding acts like a random change E of the kernel's values, of size δ an entry. With α = K⁻¹y
and u = K⁻¹k(z), to first order it moves s(z) by uᵀEα, P(z)² by uᵀEu and ‖s‖² by αᵀEα. The length
of u comes from random probes g, since k(z)·K⁻¹g = u·g has variance |u|².
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.interpolation.cholesky import PanelCholesky
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.sampling.trials import Progress, reported
from boundcalc.errors import InputError

_PROBES = 7
_QUERY_BLOCK = 1024


@dataclass(frozen=True)
class RoundedFit:
    """`solutions` holds α in its first column and K⁻¹g for each probe g in the others."""

    kernel: Kernel
    X: Array
    factor: PanelCholesky
    solutions: Array
    noise: float
    inverse_size: float  # An estimate of ‖K⁻¹‖ in the Frobenius norm.

    @property
    def weights(self) -> Array:
        return self.solutions[:, 0]

    @property
    def _weight_noise(self) -> float:
        # numpy's norm squares the weights, which underflows for a kernel of large amplitude.
        return self.noise * blas.dnrm2(self.weights)

    def values(
        self, Z: Array, enough: float, progress: Progress | None = None
    ) -> tuple[Array, Array]:
        """s(z) and its estimated error. If |u|² ≤ ‖K⁻¹‖·K(z, z) shows `enough`, no probes run."""
        longest = np.sqrt(1 + self.inverse_size * self.kernel.variances(Z).max(initial=0))
        if (error := self._weight_noise * longest) <= enough:
            return self.kernel.apply(Z, self.X, self.weights.copy()), np.full(len(Z), error)
        products = np.empty((len(Z), 1 + _PROBES))
        for rows in reported(slices(len(Z), 2**27 // len(self.X)), progress):
            products[rows] = self.kernel.apply(Z[rows], self.X, self.solutions)
        return products[:, 0].copy(), self._weight_noise * _amplification(products)

    def values_and_power(
        self, Z: Array, progress: Progress | None = None
    ) -> tuple[Array, Array, Array, Array]:
        """s(z), its error, P(z) and its error, from P² = K(z, z) − |L⁻¹k(z)|²."""
        squares = self.kernel.variances(Z)
        products = np.empty((len(Z), 1 + _PROBES))
        matrix = self.kernel.matrix_for(len(self.X) * len(Z))
        for rows in reported(slices(len(Z), max(_QUERY_BLOCK, 2**16 // len(self.X))), progress):
            columns = matrix(self.X, Z[rows])
            products[rows] = blas.dgemm(1, columns.T, self.solutions)
            newton = self.factor.forward(columns)
            squares[rows] -= np.einsum("ij,ij->j", newton, newton)
        power, amplification = np.sqrt(np.maximum(squares, 0)), _amplification(products)
        doubt = self.noise * amplification**2
        power_errors = doubt / np.maximum(power, np.sqrt(doubt))
        return products[:, 0].copy(), self._weight_noise * amplification, power, power_errors

    @property
    def weight_error(self) -> float:
        """An estimate of the relative error of a solve."""
        return self.noise * self.inverse_size

    def cardinal(self, Z: Array) -> Array:
        """The weights u of each point, in a column."""
        return self.factor.solve(self.kernel.matrix(self.X, Z))

    def leave_one_out(self) -> Array:
        """Each value less the fit of all the others: α_i/(K⁻¹)_ii (Rippa, 1999)."""
        n = len(self.X)
        parts = (
            self.factor.forward(np.eye(n, r.stop - r.start, -r.start))
            for r in slices(n, _QUERY_BLOCK)
        )
        return self.weights / np.concatenate([np.einsum("ij,ij->j", part, part) for part in parts])


def _amplification(products: Array) -> Array:
    """An estimate of √(1 + |u|²), the length of the error functional's weights."""
    return np.sqrt(1 + np.vecdot(products[:, 1:], products[:, 1:]) / _PROBES)


def rounded_fit(
    kernel: Kernel, X: Array, y: Array, ridge: float, progress: Progress | None = None
) -> RoundedFit | None:
    """The fit, or None where rounding is as large as the matrix's smallest eigenvalues."""
    n, d = X.shape
    noise = kernel.entry_error(d) * (kernel.variances(X).max() + ridge)
    factor = PanelCholesky.of(kernel, X, ridge, progress)
    if factor is None:
        if noise < 0 or (
            noise > 0 and PanelCholesky.of(kernel, X, ridge + 100 * n * noise) is None
        ):
            raise InputError(f"the {kernel} is not positive definite on these points")
        return None
    probes = np.random.default_rng(0).standard_normal((n, _PROBES))
    solutions = factor.solve(np.column_stack([y, probes]))
    inverse_size = blas.dnrm2(solutions[:, 1:].ravel()) / np.sqrt(_PROBES)
    if not noise * inverse_size < 1:
        return None
    return RoundedFit(kernel, X, factor, solutions, noise, inverse_size)
