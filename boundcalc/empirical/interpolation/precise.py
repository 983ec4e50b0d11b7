"""The fit in ball arithmetic, at whatever precision the matrix needs."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
from flint import arb, arb_mat

from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.interpolation.ball_system import BallSystem, around_zero, length_above
from boundcalc.empirical.kernels.base import Kernel, ball_points
from boundcalc.empirical.sampling.trials import Progress, reported
from boundcalc.errors import InputError, UndecidedError
from boundcalc.numeric.digits import binary_exponent
from boundcalc.runtime.precision import working_precision

MAX_POINTS = 2000
MAX_BITS = 2**16
# Work is counted from sizes, never from a clock. One unit is roughly a second.
MAX_WORK = 120.0

_QUERY_BLOCK = 48
_Answer = TypeVar("_Answer")


class PreciseFit:
    """Enclosures of the interpolant, its norm and its power function, as tight as is asked."""

    def __init__(
        self,
        kernel: Kernel,
        X: Array,
        y: Array,
        ridge: float = 0.0,
        max_work: float = MAX_WORK,
        mean: float = 0.0,
    ) -> None:
        self.kernel, self.X, self.y, self.ridge, self.max_work = kernel, X, y, ridge, max_work
        self.mean = mean  # What is fitted is y − mean, with no rounding.
        self.bits = 0
        self._system: BallSystem | None = None
        self._solved: tuple[arb_mat, arb] | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        # Balls cannot be pickled.
        return PreciseFit, (self.kernel, self.X, self.y, self.ridge, self.max_work, self.mean)

    def work(self, queries: int, power: bool, bits: int = 192) -> float:
        """The cost of the kernel's values, the factorisation and two products for each query."""
        n, d = self.X.shape
        entries = 2e-6 * self.kernel.ball_cost(d) * n * (n / 2 + queries)
        inverts = (power and queries > _QUERY_BLOCK) or not (self.ridge or self.kernel.floor)
        products = 2.5e-9 * n**2 * (n * (5 if inverts else 1) + 6 * queries * power)
        return (entries + products) * (bits / 128) ** 1.2

    def values(self, Z: Array, tolerance: float, progress: Progress | None = None) -> list[arb]:
        """s(z), within tolerance·max|y|. The residual adds at most √(K(z, z)/λ)·|r|."""

        def attempt(system: BallSystem) -> list[arb] | None:
            weights, residual = self._weights(system)
            balls = []
            for rows in reported(slices(len(Z), _QUERY_BLOCK), progress):
                sums = (self.kernel.ball_matrix(Z[rows], self.X) * weights).entries()
                for total, variance in zip(sums, self._variances(Z[rows]), strict=True):
                    reach = (variance / system.floor).abs_upper().sqrt()
                    balls.append(total + around_zero(reach * residual))
                if not all(ball.rad() <= allowed for ball in balls[rows]):
                    return None
            return balls

        allowed = tolerance * float(np.abs(self.y - self.mean).max())
        return self._escalate(attempt, len(Z), power=False)

    def power(self, Z: Array, tolerance: float, progress: Progress | None = None) -> list[arb]:
        """P(z), within a relative tolerance unless it is too small for a float."""

        def attempt(system: BallSystem) -> list[arb] | None:
            if len(Z) > _QUERY_BLOCK:
                system.invert()
            balls: list[arb] = []
            for rows in reported(slices(len(Z), _QUERY_BLOCK), progress):
                columns = self.kernel.ball_matrix(self.X, Z[rows])
                squares = system.schur_complements(columns, self._variances(Z[rows]))
                balls += map(self._root, squares)
                if not all(_tight(ball, tolerance) for ball in balls[rows]):
                    return None
            return balls

        return self._escalate(attempt, len(Z), power=True)

    def norm(self, tolerance: float) -> arb:
        """‖s‖, which is √(αᵀKα) up to the norm of the residual's fit, at most |r|/√λ."""

        def attempt(system: BallSystem) -> arb | None:
            weights, residual = self._weights(system)
            square = (weights.transpose() * (system.matrix * weights - weights * self.ridge))[0, 0]
            norm = self._root(square) + around_zero(residual / system.floor.sqrt())
            return norm if _tight(norm, tolerance) else None

        return self._escalate(attempt, 0, power=False)

    def energy(self, tolerance: float) -> arb:
        """yᵀ(K + ridge·I)⁻¹y, for y less its mean."""

        def attempt(system: BallSystem) -> arb | None:
            energy = -system.schur_complements(self._data(), [arb(0)])[0]
            return energy if _tight(energy, tolerance) else None

        return self._escalate(attempt, 0, power=False)

    def leave_one_out(self) -> Array:
        """α_i/(K⁻¹)_ii, as estimates."""

        def attempt(system: BallSystem) -> Array:
            inverse = system.invert()
            weights = (inverse * self._data()).entries()
            return np.array([float(weight / inverse[i, i]) for i, weight in enumerate(weights)])

        return self._escalate(attempt, len(self.X), power=True)

    def weights(self, digits: int) -> list[arb]:
        """The coefficients α, each to that many digits of the largest."""

        def attempt(system: BallSystem) -> list[arb] | None:
            balls = system.enclose_solution(self._data())
            allowed = max(abs(ball.mid()) for ball in balls) / arb(10) ** digits
            return balls if all(ball.rad() <= allowed for ball in balls) else None

        return self._escalate(attempt, 0, power=False, least_bits=math.ceil(digits * 3.33) + 64)

    def _data(self) -> arb_mat:
        return arb_mat([[arb(value) - self.mean] for value in self.y.tolist()])

    def _root(self, square: arb) -> arb:
        if square < 0:
            raise InputError(f"the {self.kernel} is not positive definite on these points")
        return square.nonnegative_part().sqrt()

    def _weights(self, system: BallSystem) -> tuple[arb_mat, arb]:
        if self._solved is None:
            weights, residual = system.solve(self._data())
            self._solved = weights, length_above(residual)
        return self._solved

    def _variances(self, Z: Array) -> list[arb]:
        entry = self.kernel.ball_function(Z.shape[1])
        return [entry(z, z) for z in ball_points(Z)]

    @cached_property
    def _floor(self) -> arb | None:
        with working_precision(64):
            if self.ridge:
                return arb(self.ridge)
            return self.kernel.floor(self.X) if self.kernel.floor else None

    def _escalate(
        self,
        attempt: Callable[[BallSystem], _Answer | None],
        queries: int,
        power: bool,
        least_bits: int = 0,
    ) -> _Answer:
        """Raise the precision until the attempt succeeds, or the work passes its limit."""
        if len(self.X) > MAX_POINTS:
            raise self._refusal(f"higher precision is limited to {MAX_POINTS:,} points")
        self._require_affordable(queries, power, 128)
        bits = max(self.bits or self._first_bits(), least_bits)
        while True:
            self._require_affordable(queries, power, bits)
            try:
                with working_precision(bits):
                    if self._system is None or bits != self.bits:
                        self._system, self._solved, self.bits = None, None, bits
                        matrix = self.kernel.ball_matrix(self.X) + self.ridge  # on its diagonal
                        self._system = BallSystem(matrix, self._floor)
                    if (answer := attempt(self._system)) is not None:
                        return answer
            except ZeroDivisionError:
                pass
            bits += bits // 2

    def _first_bits(self) -> int:
        """A precision to suit ‖K⁻¹‖, found by single solves, which cost far less than a failure."""
        if self._floor is not None:
            return _whole_words(64 - binary_exponent(self._floor))
        return _whole_words(64 + 3 * self._condition_bits(self.X) // 2)

    def _condition_bits(self, X: Array) -> int:
        """log₂ of the condition number. A slab of the points gives a quick lower bound on it."""
        slab = X[np.argsort(X[:, 0])[: len(X) // 3]]
        bits = _whole_words(64 + 3 * self._condition_bits(slab) // 2 if len(X) > 150 else 0)
        probe = arb_mat(np.random.default_rng(0).standard_normal((len(X), 1)).tolist())
        while True:
            self._require_affordable(0, False, bits)
            with working_precision(bits):
                matrix = self.kernel.ball_matrix(X)
                size = length_above(matrix.solve(probe, algorithm="approx", nonstop=True))
                condition = size * matrix.trace()
                if condition > 0 and binary_exponent(condition) < bits - 24:
                    return binary_exponent(condition)
            bits *= 2

    def _require_affordable(self, queries: int, power: bool, bits: int) -> None:
        if bits > MAX_BITS:
            raise self._refusal(f"the matrix is singular even to {MAX_BITS:,} bits")
        if self.work(queries, power, bits) > self.max_work:
            extra = f" and {queries:,} queries" if queries > 1 else ""
            raise self._refusal(f"{bits:,} bits or more{extra} are past the limit on work")

    def _refusal(self, reason: str) -> UndecidedError:
        return UndecidedError(
            f"float64 cannot resolve the {self.kernel} on these {len(self.X):,} points, and "
            f"{reason}; use fewer points, a shorter length scale, a rougher kernel or a ridge"
        )


def _tight(ball: arb, tolerance: float) -> bool:
    return bool(ball.rad() <= tolerance * ball.mid() or ball < math.ulp(0.0))


def _whole_words(bits: int) -> int:
    return max(128, -(-bits // 64) * 64)
