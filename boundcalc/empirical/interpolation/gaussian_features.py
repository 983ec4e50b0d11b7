"""The Gaussian's power function far below float64's rounding, though computed in float64.

The kernel is a product over the axes, so K(x, y) = Σ w_α²·b_α(x)·b_α(y), where each b_α is a
product of Newton basis functions on a line. These have size 1, and only the weights w_α are tiny.
P(x) is the length left of the vector w·b(x) once those of the chosen points are projected out.
Householder's reflections with row pivoting do that with an error that is small in each row, however
light it is (Cox and Higham, 1998).
"""

import itertools
import math

import numpy as np
from numpy.polynomial import chebyshev
from scipy.linalg import blas

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.interpolation.newton import NewtonBasis, newton_work
from boundcalc.empirical.interpolation.precise import MAX_WORK
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.runtime.precision import working_precision

_FEATURES_PER_POINT = 6
_MAX_ENTRIES = 2**26
# A power is trusted if it is this share of the heaviest row, and this many times any left out.
_ABOVE_ROUNDING, _ABOVE_OMITTED = 1e-8, 1e3


class GaussianFeatures:
    """The b_α at each point, one a row, with log w_α, and the log of the largest w left out."""

    def __init__(self, rows: Array, logs: Array, omitted: float) -> None:
        self._rows, self._logs, self._omitted = rows, logs, omitted
        self._measure()

    def _measure(self) -> None:
        self._log_unit = self._logs.max()
        self._weights = np.exp(self._logs - self._log_unit)
        self._weights[self._weights < 1e-30] = 0  # Subnormal squares would be slow.
        self._squares = np.einsum("i,ij,ij->j", self._weights**2, self._rows, self._rows)
        self.squared_power = self._squares * np.exp(2 * self._log_unit)  # It may underflow.

    def best(self, among: int | None = None) -> int:
        """The point where the power function is largest, of all or of the first few."""
        return int(self._squares[:among].argmax())

    def add(self, index: int) -> bool:
        """Project out that point, unless its power is lost in the rounding or the truncation."""
        own, power = self._rows[:, index].copy(), math.sqrt(self._squares[index])
        if power < max(_ABOVE_ROUNDING, _ABOVE_OMITTED * np.exp(self._omitted - self._log_unit)):
            return False
        mirror = self._weights * own
        pivot = np.abs(mirror).argmax()
        mirror[pivot] += math.copysign(power, mirror[pivot])
        shares = blas.dgemv(2 / (mirror @ mirror), self._rows.T, self._weights * mirror)
        blas.dger(-1, shares, own, a=self._rows.T, overwrite_a=1)
        self._logs[pivot] = -np.inf
        self._measure()
        return True


def gaussian_features(kernel: Kernel, points: Array, size: int) -> GaussianFeatures | None:
    """Enough of them to choose `size` points, if the kernel is a Gaussian and that is quick."""
    form, count = kernel.plain.stretched(d := points.shape[1]), _FEATURES_PER_POINT * size + 50
    is_quick = count * len(points) <= min(_MAX_ENTRIES, 5e8 * MAX_WORK / size)
    if not (form and isinstance(form.radial, Gaussian) and is_quick):
        return None
    degree = next(k for k in itertools.count(1) if math.comb(k + d, d) > count or k > size + 12)
    rows, logs, omitted = (
        np.ones((1, len(points))),
        np.full(1, math.log(form.variance) / 2),
        -np.inf,
    )
    for x, scale in zip(points.T, form.scales, strict=True):
        if not (axis := _on_a_line(x, float(scale * form.radial.scale), degree + 1)):
            return None
        sums = np.add.outer(logs, axis[1])
        i, j = np.unravel_index(np.argsort(-sums, axis=None)[:count], sums.shape)
        omitted = max(omitted, sums[0, -1], sums[i[-1], j[-1]])
        rows, logs = rows[i] * axis[0][j], sums[i, j]
    return GaussianFeatures(rows, logs, omitted)


def _on_a_line(x: Array, scale: float, count: int) -> tuple[Array, Array] | None:
    """Newton's basis and its log weights, found precisely at Chebyshev nodes and interpolated."""
    reach = np.ptp(x) / 2 / scale
    if not 1e-9 < reach < 30:
        return None
    count += math.ceil(2 * reach)
    nodes, kernel = chebyshev.chebpts1(count + 24 + math.ceil(9 * reach)), Gaussian(1 / reach)
    # The k-th pivot is about (reach²/4)^k/k!, or more.
    bits = 160 + math.ceil(sum(max(0, math.log2(4 * k / reach**2)) for k in range(1, count)))
    if newton_work(kernel, nodes[:, None], count, bits) > MAX_WORK:
        return None
    with working_precision(bits):
        basis = NewtonBasis(kernel, nodes[:, None], count)
        if not all(basis.add(basis.best()) for _ in range(count)):
            return None
        functions = list(zip(*basis.table(), strict=True))
    with working_precision(64):
        weights = [max(abs(value.mid()) for value in row) for row in functions]
        table = [[float(v / w) for v in row] for row, w in zip(functions, weights, strict=True)]
        logs = np.array([float(weight.log()) for weight in weights])
    series = chebyshev.chebfit(nodes, np.transpose(table), len(nodes) - 1)
    return (
        chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, len(nodes) - 1) @ series
    ).T, logs
