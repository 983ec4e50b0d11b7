"""Kernels that users write in the formula language. The text is parsed, and never run."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from flint import arb

from boundcalc.empirical.arguments import Real
from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.kernels.base import (
    EPSILON,
    BallFunction,
    Constant,
    Kernel,
    ball_points,
)
from boundcalc.empirical.kernels.radial import RadialKernel, root_in_place
from boundcalc.empirical.kernels.radial_constants.derivatives import split_weight
from boundcalc.empirical.kernels.rationals import fraction_above, fraction_below, odd_factorial
from boundcalc.empirical.kernels.written.calculus import (
    derivative_at_zero,
    holds_at_zero,
    is_analytic_on_cube,
    is_elementary,
    is_stationary,
    radial_derivative,
    radial_smoothness,
)
from boundcalc.empirical.kernels.written.definiteness import (
    radial_is_refuted,
    radial_varies,
    two_point_fault,
)
from boundcalc.empirical.kernels.written.maximum import largest_derivative
from boundcalc.empirical.kernels.written.programs import on_balls, on_floats
from boundcalc.errors import InputError, excerpt
from boundcalc.language.grammar import parse
from boundcalc.language.prose import prose
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call, name, number, substitute
from boundcalc.numeric.enclosures import enclose
from boundcalc.runtime.precision import working_precision

MAX_COORDINATES = 16
_R = ("r",)
_UNPROVED = "which is not proved here and is yours to check"


def expression_kernel(expression: str, length_scale: Real | None = None) -> Kernel:
    """The kernel of an expression in r = |x − y|/ℓ, in x and y, or in x1, y1, x2, y2, …."""
    if parse(expression).names <= {"r"}:
        return RadialExpression(expression, 1 if length_scale is None else length_scale)
    if length_scale is not None:
        raise InputError("only a kernel written in r takes a length scale")
    return CoordinateExpression(expression)


@dataclass(frozen=True)
class _Written(Kernel):
    """What a user's kernels share. Positive definiteness may be refuted, and is never proved."""

    expression: str

    _largest_nu = "its largest nu that could be shown"
    entry_error_is_sampled = True

    @cached_property
    def tree(self) -> Node:
        return parse(self.expression)

    def entry_error(self, d: int) -> float:
        return _sampled_error(self, d)

    def ball_cost(self, d: int) -> int:
        return 1 + self.tree.size // 4

    def _finite(self, values: Array) -> Array:
        if not np.isfinite(values).all():
            raise InputError(f"the {self} is undefined or infinite at some pair of points")
        return values


@dataclass(frozen=True)
class RadialExpression(_Written, RadialKernel):
    """φ(r), such as "(1 + r)*exp(-r)". It must be positive definite on all of ℝ^d."""

    length_scale: Real = Fraction(1)

    is_steep = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.tree.names <= {"r"}:
            raise InputError(f"{excerpt(self.expression)} must depend on r alone")
        if not holds_at_zero("gt", self.tree):
            raise InputError(f"the {self.family} must be finite and positive at r = 0")
        if not 0 < on_floats(self.tree, _R, np.zeros(1))[0] < math.inf:
            raise InputError(f"float64 cannot compute the {self.family} at r = 0")

    @property
    def assumption(self) -> str:
        return prose("the kernel is positive definite on all of $ℝ^d$, {}", _UNPROVED)

    def check_domain(self, X: Array) -> None:
        super().check_domain(X)
        if radial_is_refuted(self.tree, min(d := X.shape[1], 64)):
            raise InputError(f"the {self.family} is not positive definite on ℝ^{d}")

    @property
    def family(self) -> str:
        return prose("kernel {}", self.tree)

    @property
    def max_nu(self) -> int | None:
        return radial_smoothness(self.tree)

    @property
    def searched_nu(self) -> int:
        return 7 if is_elementary(self.tree) else 0

    def profile(self, squares: Array, d: int) -> Array:
        r = root_in_place(squares, self.inverse_square_scale)
        return self._finite(on_floats(self.tree, _R, r))

    def ball_profile(self, d: int) -> Callable[[arb], arb]:
        function = on_balls(self.tree, _R)
        return lambda square: function(square.nonnegative_part().sqrt())

    def slope(self, j: int, r: arb, d: int) -> arb:
        function = on_balls(radial_derivative(self.tree, j, divided=True), _R)
        if r.is_exact():
            return function(r)
        # The mean value theorem gives a far narrower ball where the terms cancel.
        rate = r * on_balls(radial_derivative(self.tree, j + 1, divided=True), _R)(r)
        return min(function(r), function(r.mid()) + rate * (r - r.mid()), key=arb.rad)

    def even_moment(self, j: int, d: int) -> Fraction:
        return _even_moment(self.tree, j).upper

    def _constant(self, nu: int, d: int) -> Constant:
        self(_samples(min(d, 64))[0])  # Refuses a formula that is indefinite, or undefined.
        found = super()._constant(nu, d)
        if nu % 2 or not found.upper:
            return found
        moment = _even_moment(self.tree, nu // 2)  # The constant is a multiple of it.
        return Constant(found.upper * moment.lower / moment.upper, found.upper)


@lru_cache(maxsize=1024)
def _even_moment(tree: Node, j: int) -> Constant:
    """A bracket on (−1)^j φ^(2j)(0)/(2j − 1)!!.

    It is a moment of the spectral measure. So it is positive, unless that lies at 0 and φ is
    constant.
    """
    moment = call("mul", number((-1) ** j), derivative_at_zero(tree, 2 * j))
    size = enclose(moment, {})
    if size.ball < 0 or (size.rational == 0 and radial_varies(tree)):
        raise InputError(
            f"the kernel {to_text(tree)} is not positive definite: its derivative of order "
            f"{2 * j} at r = 0 would be {'negative' if j % 2 else 'positive'}"
        )
    with working_precision(96):
        if size.rational is None:
            bracket = Constant(fraction_below(size.ball), fraction_above(size.ball))
        else:
            bracket = Constant(size.rational, size.rational)
    return bracket / odd_factorial(j)


@dataclass(frozen=True)
class CoordinateExpression(_Written):
    """K(x, y) on a line, such as "min(x, y)", or in d dimensions, such as "exp(x1*y1 + x2*y2)"."""

    def __post_init__(self) -> None:
        self(_samples(len(self.inputs) // 2)[0])  # Refuses a formula that is undefined.
        if fault := two_point_fault(self.tree, self.inputs):
            raise InputError(f"the {self} is not {fault}")

    @property
    def assumption(self) -> str:
        return f"the kernel is symmetric and positive definite on the cube, {_UNPROVED}"

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The names of x's coordinates, then y's."""
        names = self.tree.names
        if names <= {"x", "y"}:
            return ("x", "y")
        for word in sorted(names):
            if not re.fullmatch(r"[xy][1-9]\d?", word) or int(word[1:]) > MAX_COORDINATES:
                raise InputError(
                    f"a kernel is written in r, or in x and y, or in x1, y1 up to "
                    f"x{MAX_COORDINATES}, y{MAX_COORDINATES}: {excerpt(word)} does not belong"
                )
        d = max(int(word[1:]) for word in names)
        return tuple(f"{letter}{k + 1}" for letter in "xy" for k in range(d))

    @property
    def description(self) -> str:
        return prose("kernel {}", self.tree)

    @cached_property
    def max_nu(self) -> int | None:
        return None if is_analytic_on_cube(self.tree, self.inputs) else 0

    def check_domain(self, X: Array) -> None:
        self._require_dimension(X.shape[1])
        super().check_domain(X)

    def matrix(self, X: Array, Y: Array) -> Array:
        matrix = np.empty((len(X), len(Y)))
        for rows in slices(len(X), 2**15 // max(len(Y), 1)):
            matrix[rows] = on_floats(self.tree, self.inputs, *X[rows].T[:, :, None], *Y.T)
        return self._finite(matrix)

    def variances(self, X: Array) -> Array:
        return self._finite(on_floats(self.tree, self.inputs, *X.T, *X.T))

    def ball_function(self, d: int) -> BallFunction:
        function = on_balls(self.tree, self.inputs)
        return lambda x, y: function(*x, *y)

    def _constant(self, nu: int, d: int) -> Constant:
        self._require_dimension(d)
        xs, ys = self.inputs[:d], self.inputs[d:]
        if nu and is_stationary(self.tree, xs, ys):
            # Then x − y is all that matters, which halves the dimension of the search.
            gaps = {x: parse(f"2*{x} - 1") for x in xs} | {y: number(0) for y in ys}
            return largest_derivative(substitute(self.tree, gaps), xs, nu, split_weight) / 2**nu
        if nu:
            return largest_derivative(self.tree, self.inputs, nu, math.factorial)
        diagonal = substitute(self.tree, {y: name(x) for x, y in zip(xs, ys, strict=True)})
        return largest_derivative(diagonal, xs, 0, math.factorial, smooth=self.max_nu is None)

    def _require_dimension(self, d: int) -> None:
        if 2 * d != len(self.inputs):
            raise InputError(f"the {self} is written for d = {len(self.inputs) // 2}, not d = {d}")


def _samples(d: int) -> list[Array]:
    """Points spread over the cube, and ever tighter clusters of them."""
    X = np.random.default_rng(0).random((24, d))
    return [X, *(0.5 + (X - 0.5) * 10.0**-k for k in (1, 2, 4))]


@lru_cache(maxsize=64)
def _sampled_error(kernel: Kernel, d: int) -> float:
    """Eight times the worst error on a sample, since an expression may cancel anywhere."""
    X = np.vstack([sample[:8] for sample in _samples(d)])
    matrix, points = kernel.matrix(X, X), ball_points(X)
    with working_precision(256):
        entry = kernel.ball_function(d)
        exact = np.array([[float(entry(x, y)) for y in points[::3]] for x in points])
    worst = np.nanmax(np.abs(matrix[:, ::3] - exact)) / (np.abs(matrix).max() or 1)
    return (8 + d) * EPSILON + 8 * float(worst)
