"""A fitted scikit-learn Gaussian process, in our terms. scikit-learn itself is never imported."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from boundcalc.empirical.arrays import Array, point_rows
from boundcalc.empirical.domain import Box, BoxLike
from boundcalc.empirical.kernels.classical import Gaussian
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.kernels.scaled import Scaled
from boundcalc.errors import InputError

_KNOWN = "a constant times one RBF or Matern kernel, plus a WhiteKernel"


@dataclass(frozen=True, eq=False)
class FittedModel:
    """The model predicts mean + k(z)ᵀ(K + diag(ridge))⁻¹(y − mean), with K from `kernel`.

    Its predicted standard deviation is √(P(z)² + white), where P is the power function with that
    ridge. All are in the units of y, whatever `normalize_y` did.
    """

    X: Array
    y: Array  # with a column for each output
    kernel: Scaled
    ridge: Array  # alpha plus the white noise: one entry, or one for each point
    white: float
    mean: float  # of the first output
    is_tuned: bool  # whether the kernel, ridge or mean was chosen by looking at y


@dataclass(frozen=True)
class _Term:
    """A constant, times white noise if `white`, times each of `shapes`."""

    constant: Fraction = Fraction(1)
    white: bool = False
    shapes: tuple[Any, ...] = ()


def is_model(candidate: object) -> bool:
    """Whether it is an estimator, and so no array of points."""
    return hasattr(candidate, "fit") and hasattr(candidate, "get_params")


def read_model(model: Any, box: BoxLike = None) -> FittedModel:
    """A fitted `GaussianProcessRegressor`. Without a box, the kernel gets the data's own."""
    if not any(kind.__name__ == "GaussianProcessRegressor" for kind in type(model).__mro__):
        raise InputError(
            f"expected a fitted GaussianProcessRegressor, not a {type(model).__name__}"
            + "; give its last step, and the box in that step's units" * hasattr(model, "steps")
        )
    if not hasattr(model, "X_train_"):
        raise InputError("the GaussianProcessRegressor is not fitted: call its fit(X, y) first")
    terms = [term for term in _terms(model.kernel_) if term.constant]
    white = float(sum(term.constant for term in terms if term.white))
    smoothness, length_scales, variance = _signal([term for term in terms if not term.white])
    X = np.array(point_rows(model.X_train_))
    if box is None and not np.ptp(X, axis=0).all():
        raise InputError("an input is the same at every training point, so give its range in box=")
    box = Box.of((X.min(axis=0), X.max(axis=0)) if box is None else box)
    base = Gaussian() if smoothness == math.inf else Matern(smoothness)
    scale, *others = {*np.ravel(model._y_train_std).tolist()}
    if others:
        raise InputError("normalize_y gives each output its own scale: fit one output at a time")
    amplitude = Fraction(math.sqrt(variance)) * Fraction(scale)
    return FittedModel(
        X,
        np.reshape(model.y_train_ * scale + model._y_train_mean, (len(X), -1)),
        Scaled(base, list(map(Fraction, length_scales)), amplitude, box),
        (np.ravel(model.alpha) + white) * scale**2,
        white * scale**2,
        float(np.ravel(model._y_train_mean)[0]),
        bool(model.normalize_y or (model.optimizer is not None and model.kernel_.n_dims)),
    )


def _terms(kernel: Any) -> list[_Term]:
    """The kernel multiplied out. A subclass may compute anything, so classes must match exactly."""
    kind = type(kernel)
    name = kind.__name__ if kind.__module__.startswith("sklearn.") else ""
    if name == "Sum":
        return _terms(kernel.k1) + _terms(kernel.k2)
    if name == "Product":
        return [
            _Term(a.constant * b.constant, a.white or b.white, a.shapes + b.shapes)
            for a in _terms(kernel.k1)
            for b in _terms(kernel.k2)
        ]
    if name == "ConstantKernel":
        return [_Term(Fraction(float(kernel.constant_value)))]
    if name == "WhiteKernel":
        return [_Term(Fraction(float(kernel.noise_level)), white=True)]
    if name in ("RBF", "Matern"):
        return [_Term(shapes=(kernel,))]
    raise InputError(f"the kernel {kind.__name__} cannot be bounded; use {_KNOWN}")


def _signal(terms: list[_Term]) -> tuple[float, tuple[float, ...], Fraction]:
    """The smoothness, length scales and variance of terms that differ only by their constants."""
    if not any(term.shapes for term in terms):
        raise InputError(f"the model has no RBF or Matern kernel; use {_KNOWN}")
    if not all(term.shapes for term in terms):
        raise InputError(
            f"an added ConstantKernel cannot be bounded; use normalize_y=True, and {_KNOWN}"
        )
    shapes = {_product(term.shapes) for term in terms}
    if len(shapes) > 1:
        names = " and ".join(type(term.shapes[0]).__name__ for term in terms)
        raise InputError(f"a sum of {names} kernels cannot be bounded; use {_KNOWN}")
    return *shapes.pop(), sum((term.constant for term in terms), Fraction(0))


def _product(shapes: tuple[Any, ...]) -> tuple[float, tuple[float, ...]]:
    """A product of Gaussians is a Gaussian, whose inverse squared length scales add."""
    orders = [float(getattr(shape, "nu", math.inf)) for shape in shapes]
    scales = [np.ravel(shape.length_scale).astype(float) for shape in shapes]
    if len(shapes) == 1:
        return orders[0], tuple(scales[0].tolist())
    if min(orders) < math.inf:
        names = " and ".join(type(shape).__name__ for shape in shapes)
        raise InputError(f"a product of {names} kernels cannot be bounded; use {_KNOWN}")
    return math.inf, tuple(np.ravel(sum(scale**-2 for scale in scales) ** -0.5).tolist())
