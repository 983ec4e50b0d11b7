"""Designs smaller than the formulas' grid. Estimates propose one, which is then certified."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from boundcalc.empirical.arrays import Array, tensor
from boundcalc.empirical.certification.cells import is_within
from boundcalc.empirical.domain import Domain
from boundcalc.empirical.greedy import power_greedy
from boundcalc.empirical.interpolation.upper_bounds import FloatUpperBound
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.empirical.points.gaussian_axis import chebyshev_like
from boundcalc.empirical.points.problem import DesignProblem
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import UndecidedError

_MOST_GRADED, _MOST_GREEDY, _GREEDY_A_SECOND = 4000, 400, 200
_LEAST_ERROR = 1e-6  # Below this share of the amplitude, float64 cannot propose a design.
# The gap from a face to the first point, and the next gap, as shares of the inner gaps.
_ENDS = ((0, 1), (0, 0.85), (0, 0.7), (0.1, 0.9), (0.1, 0.75), (0.16, 0.9), (0.22, 1), (0.3, 1))
_BLOCK = 7

T = TypeVar("T")


class Built(NamedTuple):
    """`make` gives the points in the unit cube, whose worst error is at most the one asked for."""

    size: int
    source: str
    make: Callable[[], Array]


@dataclass
class Builder:
    """Of designs with at least `least` points. A certificate may spend half the budget left."""

    kernel: Kernel
    problem: DesignProblem
    error: Fraction
    least: int
    budget: float
    progress: Progress | None

    @property
    def target(self) -> float:
        return math.nextafter(float(self.error), 0)

    def smaller_than(self, below: float) -> Built | None:
        problem, best = self.problem, None
        is_coarse = self.target >= _LEAST_ERROR * math.sqrt(problem.variance)
        methods = [self._greedy] * is_coarse
        if not problem.is_sorted:
            methods[:0] = [self._product] if problem.is_gaussian else [self._graded] * is_coarse
        for done, method in enumerate(methods if self.least < below else ()):
            if self.progress:
                self.progress(done, len(methods))
            with suppress(UndecidedError):
                if (found := method(below - 1)) and found.size < below:
                    best, below = found, found.size
        return best

    def _first_certified(
        self, designs: Sequence[T], estimate: Callable[[T], float], make: Callable[[T], Array]
    ) -> tuple[T, Array] | None:
        """Of ever larger designs. Estimates need a margin, since a near miss is slow to certify."""
        for margin in (1.03, 1.2) if self.problem.d <= 2 else (1.08, 1.3):
            first = bisect_left(designs, -self.target / margin, key=lambda key: -estimate(key))
            for key in designs[first : first + 1]:
                X = self.kernel.domain.box.from_unit(U := make(key))
                if len(np.unique(X, axis=0)) == len(X) and self.budget > 0:
                    holds, work = is_within(self.kernel, X, self.target, self.budget / 2)
                    self.budget -= work
                    if holds:
                        return key, U
        return None

    def _graded(self, most: float) -> Built | None:
        """Tensor grids with unequal sides and shorter gaps at the ends, where P is largest."""
        if self.problem.d > (3 if self.budget >= 1 else 2):  # Estimates take a second at d = 3.
            return None
        growing = _growing(self.problem.lengths, min(most, _MOST_GRADED))

        @cache
        def best(sides: tuple[int, ...]) -> tuple[float, tuple[float, float]]:
            return min((_near_a_corner(self.kernel, sides, ends), ends) for ends in _ENDS)

        found = self._first_certified(
            [sides for sides in growing if math.prod(sides) >= self.least],
            lambda sides: best(sides)[0],
            lambda sides: tensor(_graded_axis(q, best(sides)[1]) for q in sides),
        )
        if found is None:
            return None
        sides, U = found
        return Built(len(U), f"a graded grid of {' × '.join(map(str, sides))}", U.copy)

    def _product(self, most: float) -> Built | None:
        """For the Gaussian, U3 adds up squared errors that are certified on each axis alone."""
        problem, axes = self.problem, {}
        share = self.target / math.sqrt(problem.variance * problem.d) * (1 - 1e-12)
        lengths = Counter(problem.lengths)
        # The axes are certified on [0, 1], so the box's floats must be fine enough to copy them.
        if len(lengths) > 8 or EPSILON * self.kernel.domain.box.remoteness(problem.d).max() > 1e-10:
            return None
        for length in lengths:
            if (axis := chebyshev_like(length, share, self.budget / 2 / len(lengths))) is None:
                return None
            axes[length] = axis
        size = math.prod(len(axes[length]) ** count for length, count in lengths.items())
        words = "a product of designs on the axes (U3)"
        return Built(size, words, lambda: tensor(axes[length] for length in problem.lengths))

    def _greedy(self, most: float) -> Built | None:
        """The shortest start of the power-greedy sequence that seems to do."""
        kernel, d = self.kernel, self.problem.d
        most = int(min(most, _MOST_GREEDY, _GREEDY_A_SECOND * self.budget))
        if d > 4 or self.least > min(most, 0.75 * _MOST_GREEDY):  # It never comes that close.
            return None
        shares = np.clip(1.2 * np.random.default_rng(0).random((4096, d)) - 0.1, 0, 1)
        U = np.unique(Domain.of(self.problem.is_sorted).canonical(shares), axis=0)
        X, order = kernel.domain.box.from_unit(U), np.empty(0, np.intp)

        @cache
        def estimate(n: int) -> float:
            return 1.03 * float(FloatUpperBound(kernel, X[order[:n]])(X)[0].max())

        # In small steps, since far past the target the choice would need more precision.
        while len(order) < most and not (len(order) and estimate(len(order)) * 1.35 <= self.target):
            order = power_greedy(kernel, X, min(most, max(self.least, len(order) * 5 // 4 + 1)))
        sizes = range(max(self.least, 1), len(order) + 1)
        found = self._first_certified(sizes, estimate, lambda n: U[order[:n]])
        return found and Built(found[0], "power-greedy points", found[1].copy)


def _growing(lengths: tuple[Fraction, ...], most: float) -> Iterator[tuple[int, ...]]:
    """The sides of ever larger grids, each with one more point on its coarsest axis."""
    sides, reach = [1] * len(lengths), [float(length) for length in lengths]
    while math.prod(sides) <= most:
        yield tuple(sides)
        sides[max(range(len(sides)), key=lambda a: reach[a] / max(sides[a] - 1, 0.1))] += 1


def _graded_axis(q: int, ends: tuple[float, float]) -> Array:
    if q == 1:
        return np.full(1, 0.5)
    gaps = [*ends, *[1] * (q - 3), *ends[::-1]] if q > 2 else [ends[0], 1, ends[0]]
    places = np.cumsum(gaps)
    return places[:-1] / places[-1]


def _near_a_corner(kernel: Kernel, sides: tuple[int, ...], ends: tuple[float, float]) -> float:
    """An estimate of the largest power function, from the first few cells of each axis."""
    axes, box = [_graded_axis(q, ends)[:_BLOCK] for q in sides], kernel.domain.box
    tried = [np.append(0, np.interp([0.47, 1.5, 2.5], np.arange(len(a)), a)) for a in axes]
    power = FloatUpperBound(kernel, box.from_unit(tensor(axes)))
    return float(power(box.from_unit(tensor(tried)))[0].max())
