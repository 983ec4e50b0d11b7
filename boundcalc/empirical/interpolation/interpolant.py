"""The minimum-norm interpolant and kernel ridge regression."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb
from numpy.typing import ArrayLike, NDArray

from boundcalc.empirical.arguments import Real, between, whole
from boundcalc.empirical.arrays import Array, slices, value_column
from boundcalc.empirical.domain import BoxLike
from boundcalc.empirical.interpolation.data_points import (
    data_points,
    distinct_points,
    distinct_rows,
    label_array,
    on_box,
)
from boundcalc.empirical.interpolation.error_bounds import (
    ErrorPremises,
    error_factor,
    weighted_bound,
)
from boundcalc.empirical.interpolation.precise import PreciseFit
from boundcalc.empirical.interpolation.rounded import rounded_fit
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import InputError, UndecidedError

MAX_POINTS = 20_000
# Leaving out each point costs three times the fit.
_MAX_LEFT_OUT, _LEFT_OUT_WORK = 3000, 2.0

# The dearer it is to raise the precision, the larger the estimated error that is let pass.
_CHEAP_WORK, _AIM = 0.3, 1e-8
_FAIR_WORK, _FAIR_TOLERANCE = 10.0, 1e-6
_VALUE_TOLERANCE, _POWER_TOLERANCE = 1e-4, 1e-3


@dataclass(frozen=True, eq=False)
class Prediction:
    """Values and power function at query points, each with the error that rounding may have left.

    An error is a certified bound where the precision was raised, and an estimate elsewhere.
    It is not the distance from the function behind the data: see `Interpolant.power`.
    `bits` is the highest precision used: 53 means float64 throughout.
    """

    values: Array
    value_errors: Array
    power: Array
    power_errors: Array
    bits: int


class Interpolant:
    """s = K(·, X)(K(X, X) + ridge·I)⁻¹y: the interpolant of least norm, or the ridge regression.

    With a constant `mean`, it is the mean plus the fit of y − mean, and norms are of f − mean.
    The points lie in `box`, which is (lower, upper), or else in the kernel's own.

    Nothing is added to the matrix but `ridge`. Where float64 cannot give an answer, it is computed
    in ball arithmetic, or refused with `UndecidedError` past the limits on size. Values are good
    to 1e-4 of max|y| and the power function to 1e-3 of its largest value in the call, and on small
    problems each to 1e-8. A `tolerance` replaces these, and holds for each power value separately.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        kernel: Kernel,
        *,
        ridge: float = 0.0,
        tolerance: float | None = None,
        mean: float = 0.0,
        box: BoxLike = None,
        progress: Progress | None = None,
    ) -> None:
        self.kernel = kernel = on_box(kernel, box)
        self.mean = float(between(mean, "the mean", -1e100, 1e100))
        self.X = data_points(kernel, X).copy()
        self.y = value_column(y, len(self.X))
        self.ridge = float(between(ridge, "the ridge", 0, 1e100))
        self.tolerance = None
        if tolerance is not None:
            self.tolerance = float(between(tolerance, "the tolerance", 1e-15, 1))
        if len(self.X) > MAX_POINTS:
            raise InputError(
                f"{len(self.X):,} points are past the limit of {MAX_POINTS:,} for a kernel matrix; "
                "nearby points still bound the power function"
            )
        self._row_of = {} if self.ridge else distinct_rows(kernel, self.X)
        # Dividing by a power of two is exact, and keeps the weights from overflowing.
        self._unit = math.ldexp(0.5, math.frexp(np.abs(self.y).max(initial=abs(self.mean)))[1])
        scaled, offset = self.y / self._unit, self.mean / self._unit
        self._scaled = scaled - offset
        self._rounded = rounded_fit(kernel, self.X, self._scaled, self.ridge, progress)
        self._precise = PreciseFit(kernel, self.X, scaled, self.ridge, mean=offset)

    def __repr__(self) -> str:
        return f"<Interpolant of {len(self.X):,} points with the {self.kernel}>"

    def __call__(self, Z: ArrayLike) -> Array:
        """s(z) for each row of Z."""
        Z = self._queries(Z)
        return self._values(Z, self._value_tolerance(len(Z)))[0]

    def values_and_errors(
        self, Z: ArrayLike, progress: Progress | None = None
    ) -> tuple[Array, Array]:
        """s(z), and the error that rounding may have left in it, as in `Prediction`."""
        return self._values(self._queries(Z), 0.0, progress)

    def power(self, Z: ArrayLike) -> Array:
        """P(z), the largest |f(z) − s(z)| over ‖f‖ ≤ 1, if the data are exact values of f.

        With a ridge R it is the posterior standard deviation of a Gaussian process whose noise has
        variance R. That is no bound on the error of data with noise e, for which
        |f(z) − s(z)| ≤ P(z)·√(‖f‖² + Σe²/R).
        """
        return self.power_and_errors(Z)[0]

    def power_and_errors(self, Z: ArrayLike) -> tuple[Array, Array]:
        """P(z), and the error that rounding may have left in it, as in `Prediction`."""
        Z = self._queries(Z)
        *_, power, errors = self._rounded_prediction(Z)
        self._refine_power(Z, power, errors, None)
        return power, errors

    def predict(self, Z: ArrayLike, progress: Progress | None = None) -> Prediction:
        """Values and power function in one pass, with their errors."""
        Z = self._queries(Z)
        values, value_errors, power, power_errors = self._rounded_prediction(Z, progress)
        bits = max(
            self._refine_values(Z, values, value_errors, progress),
            self._refine_power(Z, power, power_errors, progress),
        )
        return Prediction(*self._with_mean(values, value_errors), power, power_errors, bits)

    def error_bound(
        self,
        Z: ArrayLike,
        norm: Real,
        *,
        noise_bound: Real | None = None,
        noise: Real | None = None,
        confidence: Real | None = None,
    ) -> Array:
        """Bounds on |f(z) − s(z)| that hold together, if ‖f − mean‖ ≤ `norm`.

        The data are exact, or each within `noise_bound`, or have independent Gaussian noise with
        standard deviation `noise`: then the bounds hold with probability `confidence`, by
        default 0.95, if the kernel, ridge and mean were fixed beforehand. A norm that the data
        contradict is refused. The bounds allow for rounding as `Prediction` gives it.
        """
        if (premises := ErrorPremises.of(norm, noise_bound, noise, confidence)) is None:
            raise InputError("an error bound needs a bound on the function's norm")
        return self.bounds(Z, self.predict(Z), premises)[0]

    def bounds(
        self, Z: ArrayLike, found: Prediction, premises: ErrorPremises
    ) -> tuple[Array, Array]:
        """From the prediction at Z: bounds that hold together, and bounds for each point alone.

        They differ only for random noise, where the second need a design that ignores the values.
        """
        Z, power = self._queries(Z), (found.power + found.power_errors) * (1 + 4 * EPSILON)
        factor = error_factor(
            premises, self.kernel, self.X, self.y, ridge=self.ridge, mean=self.mean
        )
        together, alone = factor * power, factor * power
        if self.ridge and self._rounded and self._rounded.weight_error < 1e-6:
            for rows in slices(len(Z), 512):
                weights = self._rounded.cardinal(Z[rows])
                alone[rows] = weighted_bound(premises, power[rows], weights, self.ridge)
        if not premises.noise:
            together = alone = np.minimum(together, alone)
        return together + found.value_errors, alone + found.value_errors

    def leave_one_out(self) -> Array | None:
        """Each value less the fit of all the others, as estimates. None if that is too dear."""
        if not 1 < len(self.X) <= _MAX_LEFT_OUT:
            return None
        if self._rounded and self._rounded.weight_error < 1e-2:
            return self._in_units(self._rounded.leave_one_out())
        with suppress(UndecidedError):
            fit = PreciseFit(self.kernel, self.X, self.y, self.ridge, _LEFT_OUT_WORK, self.mean)
            return fit.leave_one_out()
        return None

    @property
    def raised_precision(self) -> bool:
        """Whether any answer so far has needed more than float64."""
        return self._precise.bits > 0

    @property
    def norm(self) -> float:
        """‖s‖ in the kernel's Hilbert space: only a lower bound on ‖f‖, and none for noisy data.

        So `power` times `norm` is no bound on the error.
        """
        return self.norm_and_error[0]

    @cached_property
    def norm_and_error(self) -> tuple[float, float]:
        """‖s‖, and the error that rounding may have left in it."""
        norm, error = self._in_units(np.array(self._scaled_norm())).tolist()
        return norm, error

    def _scaled_norm(self) -> tuple[float, float]:
        if self._rounded:
            weights = self._rounded.weights
            fitted = self.kernel.apply(self.X, self.X, weights) if self.ridge else self._scaled
            square = float(weights @ fitted)
            doubt = float((self._rounded.noise * weights) @ weights)
            usual = _AIM if self._precise.work(0, power=False) <= _CHEAP_WORK else _POWER_TOLERANCE
            if doubt < (self.tolerance or usual) * square:
                return math.sqrt(square), doubt / math.sqrt(square)
        norm = float(self._precise.norm(EPSILON)) if self._scaled.any() else 0.0
        return norm, 2 * EPSILON * norm

    def sensitivity(self, Z: ArrayLike) -> Array:
        """About how far s(z) moves when each of the data moves by a unit in its last place.

        However exactly s is computed, it describes the function behind the data no better.
        """
        signs = np.random.default_rng(0).choice([-1.0, 1.0], len(self.y))
        changes = signs * np.spacing(self.y) * (self.y != 0)
        return np.abs(Interpolant(self.X, changes, self.kernel, ridge=self.ridge)(Z))

    def certified_weights(self, digits: int = 15) -> list[arb]:
        """Balls around the coefficients α of s = Σ α_i K(·, x_i), to `digits` of the largest."""
        digits = whole(digits, "the number of digits", 1, 10_000)
        return PreciseFit(self.kernel, self.X, self.y, self.ridge, mean=self.mean).weights(digits)

    def _queries(self, Z: ArrayLike) -> Array:
        return self.kernel.points(Z, d=self.X.shape[1])

    def _values(
        self, Z: Array, enough: float, progress: Progress | None = None
    ) -> tuple[Array, Array]:
        fit = self._rounded
        values, errors = fit.values(Z, enough, progress) if fit else _unknown(2, len(Z))
        self._refine_values(Z, values, errors, progress)
        return self._with_mean(values, errors)

    def _with_mean(self, values: Array, errors: Array) -> tuple[Array, Array]:
        if self.mean:
            offset = self.mean / self._unit
            values, errors = values + offset, errors + EPSILON * (np.abs(values) + abs(offset))
        return self._in_units(values), self._in_units(errors)

    def _in_units(self, scaled: Array) -> Array:
        if not math.isfinite(float(np.abs(scaled).max(initial=0)) * self._unit):
            raise UndecidedError("the fit or its norm is too large for float64")
        return scaled * self._unit

    def _rounded_prediction(self, Z: Array, progress: Progress | None = None) -> tuple[Array, ...]:
        return self._rounded.values_and_power(Z, progress) if self._rounded else _unknown(4, len(Z))

    def _refine_values(
        self, Z: Array, values: Array, errors: Array, progress: Progress | None
    ) -> int:
        """Recompute in place the values that are in doubt, and return the precision used."""
        doubtful, known, rows = self._split_off_data(Z, errors > self._value_tolerance(len(Z)))
        values[known], errors[known] = self._scaled[rows], 0
        if not len(doubtful):
            return 53
        balls = self._precise.values(Z[doubtful], EPSILON, progress)
        values[doubtful], errors[doubtful] = _midpoints_and_errors(balls)
        return self._precise.bits

    def _value_tolerance(self, queries: int) -> float:
        work = self._precise.work(queries, power=False)
        usual = _FAIR_TOLERANCE if work <= _FAIR_WORK else _VALUE_TOLERANCE
        share = self.tolerance or (_AIM if work <= _CHEAP_WORK else usual)
        return share * float(np.abs(self._scaled).max())

    def _refine_power(
        self, Z: Array, power: Array, errors: Array, progress: Progress | None
    ) -> int:
        """Recompute in place the power values that are in doubt, and return the precision used."""
        doubtful, known, _ = self._split_off_data(Z, errors > (self.tolerance or _AIM) * power)
        power[known] = errors[known] = 0
        if not self.tolerance and self._precise.work(len(doubtful), power=True) > _CHEAP_WORK:
            largest = np.max(power - errors, initial=0)
            doubtful = doubtful[errors[doubtful] > _POWER_TOLERANCE * largest]
        if not len(doubtful):
            return 53
        balls = self._precise.power(Z[doubtful], EPSILON, progress)
        power[doubtful], errors[doubtful] = _midpoints_and_errors(balls)
        return self._precise.bits

    def _split_off_data(self, Z: Array, mask: NDArray[np.bool_]) -> tuple[NDArray[np.intp], ...]:
        """Of the masked queries: those that are new, those that are data, and the latter's rows."""
        masked = np.flatnonzero(mask)
        labels = label_array(self.kernel, Z[masked]).tolist()
        rows = np.array([self._row_of.get(label, -1) for label in labels], dtype=np.intp)
        rows[~self.kernel.are_alike(Z[masked], self.X[rows])] = -1
        return masked[rows < 0], masked[rows >= 0], rows[rows >= 0]


def power_function(kernel: Kernel, X: ArrayLike, Z: ArrayLike) -> Array:
    """The worst-case error at each row of Z, of interpolation on X, over the unit ball."""
    points = distinct_points(kernel, X)
    return Interpolant(points, np.zeros(len(points)), kernel).power(Z)


def _unknown(arrays: int, length: int) -> tuple[Array, ...]:
    """Answers, each followed by its error, when float64 has none to give."""
    return tuple(np.full(length, np.inf if i % 2 else 0.0) for i in range(arrays))


def _midpoints_and_errors(balls: list[arb]) -> tuple[Array, Array]:
    midpoints = np.array([float(ball) for ball in balls])
    radii = np.array([float(ball.rad()) for ball in balls])
    return midpoints, radii + EPSILON * abs(midpoints) + math.ulp(0.0)
