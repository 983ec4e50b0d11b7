"""Positive definite systems in ball arithmetic.

They are solved without error bounds, which is ten times faster, and certified afterwards from
the residual r and a lower bound λ on the matrix's eigenvalues.
"""

import math

from flint import arb, arb_mat

from boundcalc.runtime.precision import working_precision


class BallSystem:
    """A positive definite matrix of balls. Use it inside `working_precision`.

    It raises ZeroDivisionError where the precision cannot tell the matrix from a singular one.
    """

    def __init__(self, matrix: arb_mat, floor: arb | None = None) -> None:
        self.matrix = matrix
        self._inverse: arb_mat | None = None
        self.floor = self._verified_floor() if floor is None else floor

    def invert(self) -> arb_mat:
        """An approximate inverse, which later solves use."""
        if self._inverse is None:
            identity = arb_mat(self.matrix.nrows(), self.matrix.nrows(), 1)
            self._inverse = self.matrix.solve(identity, algorithm="approx").mid()
        return self._inverse

    def _verified_floor(self) -> arb:
        """‖K⁻¹‖ ≤ ‖R‖/(1 − ‖I − RK‖), for any R that makes the denominator positive."""
        inverse = self.invert()
        defect = length_above(inverse * self.matrix - 1)  # A number stands for a multiple of I.
        if not defect < 0.5:
            raise ZeroDivisionError
        return (1 - defect) / length_above(inverse)

    def solve(self, right: arb_mat) -> tuple[arb_mat, arb_mat]:
        """An approximate solution U, and an enclosure of its residual."""
        if self._inverse is None:
            solution = self.matrix.solve(right, algorithm="approx").mid()
        else:
            solution = (self._inverse * right).mid()
        return solution, right - self.matrix * solution

    def enclose_solution(self, right: arb_mat) -> list[arb]:
        """Enclosures of K⁻¹y for one column y, from |K⁻¹r| ≤ |r|/λ."""
        solution, residual = self.solve(right)
        doubt = around_zero(length_above(residual) / self.floor)
        return [entry + doubt for entry in solution.entries()]

    def schur_complements(self, right: arb_mat, corners: list[arb]) -> list[arb]:
        """c − kᵀK⁻¹k for each column k: it is c − u·(k + r) − rᵀK⁻¹r, with rᵀK⁻¹r ≤ |r|²/λ."""
        solution, residual = self.solve(right)
        explained = solution.transpose() * (right + residual)
        lengths = residual.transpose() * residual
        return [
            corner - explained[i, i] + around_zero(lengths[i, i] / self.floor)
            for i, corner in enumerate(corners)
        ]


def around_zero(size: arb) -> arb:
    """The ball of all numbers no larger than `size` in magnitude."""
    return arb(0, size.abs_upper())


def float_bounds(ball: arb) -> tuple[float, float]:
    """Floats below and above a ball that encloses a nonnegative number."""
    if not ball.is_finite():
        return 0.0, math.inf
    with working_precision(64):
        lower, upper = float(ball.lower()), float(ball.upper())
    return max(0.0, math.nextafter(lower, -math.inf)), math.nextafter(upper, math.inf)


def length_above(matrix: arb_mat) -> arb:
    """An upper bound on the Frobenius norm."""
    return sum((entry * entry for entry in matrix.entries()), arb(0)).abs_upper().sqrt()
