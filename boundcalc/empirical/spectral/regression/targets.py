"""Regression functions f*, given in a form that makes their γ-norm computable."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from boundcalc.catalogue.catalogue import Expression, as_tree
from boundcalc.empirical.arguments import Real, exact
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.spectral.base import SpectralKernel
from boundcalc.errors import InputError, UndecidedError, excerpt
from boundcalc.language.tree import name, substitute
from boundcalc.numeric.enclosures import CERTIFIED
from boundcalc.numeric.program import Program
from boundcalc.runtime.precision import working_precision

MAX_MODES = 4096
_FIT_SIZES = (32, 128, 1024)
_FIT_TOLERANCE = 1e-4
_ROUNDING = 1e-12


class Target(ABC):
    """A regression function in the span of a kernel's eigenfunctions."""

    kernel: SpectralKernel

    @abstractmethod
    def smoothed(self, X: Array, power: Fraction) -> Array:
        """(T^power f)(X), where T is the kernel's integral operator."""

    @abstractmethod
    def squared_norm(self, gamma: Fraction) -> float:
        """‖f‖²_γ."""

    def versions(self) -> "list[Target]":
        """Itself and, if it only approximates a function, a worse approximation to compare with."""
        return [self]

    def __call__(self, X: ArrayLike) -> Array:
        return self.smoothed(self.kernel.own_points(X), Fraction(0))


class Sections(Target):
    """Σ_j weights_j K^power(·, centres_j). With power 1, a function of the kernel's own space."""

    def __init__(
        self, kernel: SpectralKernel, centres: ArrayLike, weights: ArrayLike, power: Real = 1
    ) -> None:
        self.kernel, self.centres = kernel, kernel.own_points(centres)
        self.weights, self.power = _finite_vector(weights, "weights"), exact(power, "power")
        if len(self.weights) != len(self.centres):
            raise InputError(f"{len(self.centres)} centres need as many weights")
        if not 1 <= self.power <= 4:
            raise InputError(f"the power must be from 1 to 4, not {power}")

    def smoothed(self, X: Array, power: Fraction) -> Array:
        return self.kernel.matrix(X, self.centres, self.power + power) @ self.weights

    def squared_norm(self, gamma: Fraction) -> float:
        gram = self.kernel.matrix(self.centres, self.centres, 2 * self.power - gamma)
        return float(self.weights @ gram @ self.weights)


class Expansion(Target):
    """Σ_i coefficients_i e_i, over the kernel's `eigenfunctions`; `truncated` if f has more."""

    def __init__(
        self, kernel: SpectralKernel, coefficients: ArrayLike, truncated: bool = False
    ) -> None:
        self.kernel, self.truncated = kernel, truncated
        self.coefficients = _finite_vector(coefficients, "coefficients")
        rank = len(kernel.eigenvalues(MAX_MODES))
        if len(self.coefficients) > rank:
            raise InputError(f"there can be at most {rank:,} coefficients for this kernel")

    @classmethod
    def of(
        cls, kernel: SpectralKernel, function: Callable[[Array], ArrayLike], gamma: Real = 0
    ) -> "Expansion":
        """Expand a function of the points (one a row), by least squares at Sobol points.

        More eigenfunctions are taken until the fit is exact, up to 1024. A function that has not
        settled in the γ-norm by then is refused: it may not lie in that space at all.
        """
        from scipy.linalg import solve
        from scipy.stats.qmc import Sobol

        for size in _FIT_SIZES:
            X = kernel.from_cube(Sobol(kernel.coordinates, rng=0).random(8 * size))
            values = _finite_vector(function(X), "the function's values")
            if len(values) != len(X):
                raise InputError("the function must return one value for each row of points")
            modes = kernel.eigenfunctions(X, len(kernel.eigenvalues(size)))
            fit = solve(modes.T @ modes, modes.T @ values, assume_a="pos")
            scale = np.linalg.norm(values) / np.sqrt(len(X))
            missed = np.linalg.norm(values - modes @ fit) / np.sqrt(len(X))
            # In the γ-norm, rounding noise on the high modes would pass for roughness.
            fit[abs(fit) < 0.01 * _ROUNDING * scale] = 0
            if missed <= _ROUNDING * scale:
                return cls(kernel, fit)
        energy = fit**2 * kernel.eigenvalues(size) ** -float(exact(gamma, "gamma"))
        unsettled = max(energy[size // 2 :].sum() / (energy.sum() or 1), (missed / scale) ** 2)
        if unsettled > _FIT_TOLERANCE:
            raise UndecidedError(
                f"the function's expansion has not settled in the norm of gamma = {gamma} after "
                f"{len(fit)} eigenfunctions: it may be too rough, or outside the kernel's span"
            )
        return cls(kernel, fit, truncated=True)

    def smoothed(self, X: Array, power: Fraction) -> Array:
        count = len(self.coefficients)
        weights = self.coefficients * self.kernel.eigenvalues(count) ** float(power)
        return self.kernel.eigenfunctions(X, count) @ weights

    def squared_norm(self, gamma: Fraction) -> float:
        eigenvalues = self.kernel.eigenvalues(len(self.coefficients))
        return float(self.coefficients**2 @ eigenvalues ** -float(gamma))

    def versions(self) -> list[Target]:
        is_early = np.arange(len(self.coefficients)) < len(self.coefficients) // 4
        return [self, *[Expansion(self.kernel, self.coefficients * is_early)] * self.truncated]


def _finite_vector(values: ArrayLike, what: str) -> Array:
    try:
        vector = np.asarray(values, dtype=float).ravel()
    except (TypeError, ValueError):
        raise InputError(f"{what} must be real numbers") from None
    if len(vector) == 0 or not np.isfinite(vector).all():
        raise InputError(f"{what} must be finite numbers, one at least")
    return vector


def formula_function(expression: Expression, coordinates: int) -> Callable[[Array], Array]:
    """An expression in the coordinates x1, x2, ... as a function of points. x is x1."""
    tree = substitute(as_tree(expression), {"x": name("x1")})
    names = [f"x{k + 1}" for k in range(coordinates)]
    for stranger in sorted(tree.names - {*names}):
        known = "x" if coordinates == 1 else f"x1 to {names[-1]}"
        raise InputError(f"the function may use only {known}, not {excerpt(stranger)}")
    program = Program([tree], names, CERTIFIED)

    def function(X: Array) -> Array:
        with working_precision(128):
            return np.array([float(arb(program(*map(arb, x))[0])) for x in X.tolist()])

    return function
