"""Eigenvalues of the integral operator f ↦ ∫ K(·, y) f(y) ρ(y) dy on the kernel's box."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigvalsh, lapack
from scipy.special import roots_legendre

from boundcalc.empirical.arguments import whole
from boundcalc.empirical.arrays import MAX_DIMENSION, Array, tensor
from boundcalc.empirical.interpolation.data_points import distinct_points
from boundcalc.empirical.interpolation.newton import NewtonBasis, newton_work
from boundcalc.empirical.interpolation.quadrature import PointFunction, density_at, sobol_replicates
from boundcalc.empirical.kernels.base import Kernel, require_kernel
from boundcalc.empirical.sampling.trials import generator
from boundcalc.runtime.precision import working_precision

MAX_NODES = 8192
MAX_GRAM_POINTS = 3000

_Rule = tuple[Array, Array]
_MAX_WORK = 10.0


@dataclass(frozen=True, eq=False)
class Eigenvalues:
    """Estimates of the largest eigenvalues, in falling order, and of each one's error."""

    values: Array
    errors: Array


def operator_eigenvalues(
    kernel: Kernel,
    d: int,
    count: int,
    *,
    density: PointFunction | None = None,
    nodes: int | None = None,
    seed: int = 0,
) -> Eigenvalues:
    """The `count` largest eigenvalues, by Nyström's method with about `nodes` nodes.

    An error is twice the change from a rule with half the nodes, plus an allowance for rounding.
    The change alone falls short where the nodes are too few to resolve the length scale.
    Eigenvalues below float64's reach are recomputed at higher precision, if that is quick.
    """
    require_kernel(kernel)
    d = whole(d, "the dimension", 1, MAX_DIMENSION)
    count = whole(count, "the count", 1, MAX_NODES // 4)
    usual = min(MAX_NODES, max(256 if d == 1 else 1024, 8 * count))
    nodes = whole(nodes or usual, "the number of nodes", 4 * count, MAX_NODES)
    simplex = kernel.domain.is_sorted and density is None
    box = kernel.domain.box
    rules = [(box.from_unit(U), weights) for U, weights in _rules(d, nodes, simplex, seed)]
    (values, rounding), *rough = (
        _nystrom(kernel, kernel.points(points), weights * density_at(density, points), count)
        for points, weights in rules
    )
    change = np.max([abs(values - other) for other, _ in rough], axis=0)
    return Eigenvalues(values, 2 * change + rounding)


def gram_eigenvalues(kernel: Kernel, X: Array) -> tuple[Array, int]:
    """The positive eigenvalues of K(X, X)/n, and n: the distinct points, or a sample of them."""
    points = distinct_points(kernel, X)
    if len(points) > MAX_GRAM_POINTS:
        points = generator(0).choice(points, MAX_GRAM_POINTS, replace=False)
    values = eigvalsh(kernel.matrix(points, points), overwrite_a=True)[::-1] / len(points)
    return values[values > 0], len(points)


def _rules(d: int, nodes: int, simplex: bool, seed: int) -> list[_Rule]:
    """A rule, then coarser ones: Gauss's while a product has enough nodes a side, else Sobol's."""
    if d <= 3:
        sides = (round(size ** (1 / d)) for size in (nodes, nodes // 2))
        return [_gauss_rule(d, side, simplex) for side in sides]
    fine, *others = sobol_replicates(d, nodes, 4, seed)
    sets = [fine, *(points[: len(points) // 2] for points in others)]
    return [(points, np.full(len(points), 1 / len(points))) for points in sets]


def _gauss_rule(d: int, side: int, simplex: bool) -> _Rule:
    """On the cube, or carried by x_k = t₁⋯t_k to the simplex, where a sorted kernel is smooth."""
    roots, weights = roots_legendre(side)
    points, weights = tensor([(roots + 1) / 2] * d), tensor([weights / 2] * d).prod(axis=1)
    if not simplex:
        return points, weights
    points = points.cumprod(axis=1)
    return points, weights * points[:, :-1].prod(axis=1) * math.factorial(d)


def _nystrom(kernel: Kernel, points: Array, weights: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues of W^½ K W^½, and what rounding may have done to them."""
    roots = np.sqrt(weights)
    matrix = kernel.matrix(points, points) * roots * roots[:, None]
    noise = kernel.entry_error(points.shape[1]) * matrix.trace()
    values = np.maximum(eigvalsh(matrix, overwrite_a=True, check_finite=False)[::-1][:count], 0)
    errors = np.full(count, noise)
    bits, rank = 256, min(len(points), 2 * count + 20)
    while (errors > 1e-3 * values).any() and newton_work(kernel, points, rank, bits) < _MAX_WORK:
        finer, finer_errors, spent = _graded_eigenvalues(kernel, points, weights, rank, bits)
        better = finer_errors[:count] < errors
        values[better], errors[better] = finer[:count][better], finer_errors[:count][better]
        if not spent or bits > 1000:  # Anything smaller would underflow.
            break
        bits *= 2
    return values, errors


def _graded_eigenvalues(
    kernel: Kernel, points: Array, weights: Array, rank: int, bits: int
) -> tuple[Array, Array, bool]:
    """Eigenvalues from a precise pivoted Cholesky factor, their errors, and whether bits ran out.

    Its columns, once scaled, are well conditioned. So it can be rounded to float64, and Jacobi's
    method still finds each singular value to high relative accuracy. The trace left out bounds
    the rest of the error.
    """
    with working_precision(bits):
        basis = NewtonBasis(kernel, points, rank)
        while basis.rank < rank and basis.add(basis.best()):
            pass
        factor = np.array(basis.table(), dtype=float)
        left_out = np.abs([float(square) for square in basis.squared_power]) @ weights
    singular, _, _, scaling, *_ = lapack.dgejsv(
        factor * np.sqrt(weights)[:, None], joba=2, jobu=3, jobv=3, jobr=0
    )
    values = np.sort(singular * scaling[0] / scaling[1])[::-1] ** 2
    return values, left_out + 1e-12 * values + math.ulp(0.0), basis.rank < rank
