"""From the power function P to a bound on |f − s| in the data's units.

The data are y = f(X) + e, with ‖f − mean‖ ≤ B. With the ridge ρ, the Gram matrix A and the weights
u = (A + ρI)⁻¹k(z), let Q = (y − mean)ᵀ(A + ρI)⁻¹(y − mean), which is ‖s‖² if ρ = 0. The fit is an
orthogonal projection of (f, e) in the norm ‖f‖² + |e|²/ρ, so at every point

    |f − s|² ≤ P²·(B² + |e|²/ρ − Q).

For σ-sub-Gaussian noise, |e|² − ρQ ≤ σ²(G + 2 log(1/δ)) with probability 1 − δ, where
G = log det(I + A/ρ): Ville's inequality for a mixture of exponential supermartingales, as in
Abbasi-Yadkori (2013) and Flynn and Reeb (2024). The points may be chosen adaptively.
"""

import math
from contextlib import suppress
from dataclasses import astuple, dataclass

import numpy as np
from flint import arb
from scipy.spatial import KDTree

from boundcalc.empirical.arguments import Real, between
from boundcalc.empirical.arrays import Array, slices
from boundcalc.empirical.interpolation.ball_system import float_bounds
from boundcalc.empirical.interpolation.cholesky import PanelCholesky
from boundcalc.empirical.interpolation.precise import PreciseFit
from boundcalc.empirical.interpolation.upper_bounds import LEAST_SIZE, rounding_share
from boundcalc.empirical.kernels.base import EPSILON, Kernel
from boundcalc.errors import InputError, UndecidedError
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import estimate_text, float_text
from boundcalc.runtime.precision import working_precision

# Past this many points, Q is bounded from a part of them and G from blocks of them.
_BLOCK = 4000
_NEIGHBOURS = 500
_PRECISE_WORK = 3.0
# Random noise contradicts the premises if they give the data less than this chance.
_RISK = 1e-6
_SURE = 0.999999999999


@dataclass(frozen=True)
class ErrorPremises:
    """‖f − mean‖ ≤ `norm`, and each error in the data is 0, at most `noise_bound`, or random."""

    norm: float
    noise_bound: float = 0.0
    noise: float = 0.0
    confidence: float = 0.95

    @classmethod
    def of(
        cls,
        norm: Real | None,
        noise_bound: Real | None = None,
        noise: Real | None = None,
        confidence: Real | None = None,
    ) -> "ErrorPremises | None":
        """From a user's options, or None if none of them is given."""
        if noise is not None and noise_bound is not None:
            raise InputError("give --noise or --noise-bound, not both")
        if confidence is not None and noise is None:
            raise InputError("--confidence needs --noise")
        if norm is None:
            if noise is None and noise_bound is None:
                return None
            raise InputError("a bound for noisy data needs --norm, a bound on the function's norm")
        chance = 0.95 if confidence is None else confidence
        return cls(
            float(between(norm, "the norm", 0, 1e100)),
            float(between(noise_bound or 0, "the noise bound", 0, 1e100)),
            float(between(noise or 0, "the noise", 0, 1e100)),
            float(between(chance, "the confidence", 0.5, _SURE)),
        )

    def statement(self, mean: float = 0.0) -> str:
        """The hypotheses, as a clause that starts with "if"."""
        norm, bound, noise, chance = (estimate_text(x, 15) for x in astuple(self))
        size = prose("$‖f‖ ≤ {}$", norm)
        if mean:
            size = prose("f minus {} has norm at most {}", estimate_text(mean, 15), norm)
        if self.noise:
            return prose(
                "if {}, the noise is independent, centred and Gaussian with standard deviation at "
                "most {} (or sub-Gaussian with that parameter), and the kernel, ridge and mean "
                "were fixed before the values were seen; with probability at least {}",
                size,
                noise,
                chance,
            )
        if self.noise_bound:
            return prose("if {} and no value is off by over {}", size, bound)
        return prose("if {} and the values are exact", size)

    def require_ridge(self, ridge: float | Array, n: int) -> None:
        if (level := self.noise or self.noise_bound) and not np.min(ridge) > 0:
            # This keeps the noise's share of the factor near B². G grows far more slowly than n.
            count = min(n, 100) if self.noise else n
            usual = 4 * count * (level / (self.norm or 1)) ** 2
            raise InputError(f"a bound for noisy data needs a ridge, such as --ridge {usual:.1g}")

    def noise_energy(self, n: int, risk: float) -> arb:
        """A bound on |e|² for n values. Random noise exceeds it with at most that chance."""
        if not self.noise:
            return n * arb(self.noise_bound) ** 2
        t = -arb(risk).log()  # Hsu, Kakade and Zhang (2012)
        return arb(self.noise) ** 2 * (n + 2 * (n * t).sqrt() + 2 * t)

    def require_room(self, needed: arb) -> None:
        """Refuse the norm if the data show that its square is at least `needed`."""
        if arb(self.norm) ** 2 < needed:
            least = float_text(float_bounds(needed.sqrt())[0], 4, "down")
            excuse = "or more noise" if self.noise or self.noise_bound else "unless they have noise"
            raise InputError(
                f"the data contradict the norm {self.norm:.15g}: with this kernel they need at "
                f"least {least}, {excuse}"
            )


def error_factor(
    premises: ErrorPremises,
    kernel: Kernel,
    X: Array,
    y: Array | None,
    *,
    ridge: float | Array = 0.0,
    mean: float = 0.0,
) -> float:
    """A certified c with |f − s| ≤ c·P everywhere at once. Contradicted premises are refused.

    X is as `kernel.points` returns it, and distinct if there is no ridge. y may be unknown.
    """
    premises.require_ridge(ridge, len(X))
    n, least_ridge = len(X), float(np.min(ridge))
    energy = 0.0 if y is None else _energy_below(kernel, X, y, ridge, mean)
    with working_precision(128):
        square = arb(premises.norm) ** 2
        noise = premises.noise_energy(n, _RISK) / least_ridge if least_ridge else arb(0)
        premises.require_room(energy - noise)
        if y is not None and (np.any(ridge) or n > _BLOCK):
            _confront(premises, kernel, X, y - mean)
        if premises.noise:
            share = arb(premises.noise) ** 2 / least_ridge
            surprise = -(1 - arb(premises.confidence)).log()
            square += share * (_log_determinant_above(kernel, X, ridge) + 2 * surprise)
        else:
            square += noise - energy
        return float_bounds(square.abs_upper().sqrt())[1]


def weighted_bound(premises: ErrorPremises, power: Array, weights: Array, ridge: float) -> Array:
    """B·√(P² − ρ|u|²), plus the noise in u·e. `weights` has the u of each point in a column.

    Bounded noise adds ε·Σ|u_i|, which is attained. Random noise adds σ|u|·√(2 log(2/δ)), by
    Hoeffding's inequality: that holds at one point, for a design that ignores the values.
    """
    slack = 1e-5  # for the rounding of u
    squares = np.einsum("ij,ij->j", weights, weights)
    bias = premises.norm * np.sqrt(np.maximum(power**2 - (1 - slack) * ridge * squares, 0))
    if premises.noise:
        spread = premises.noise * np.sqrt(2 * math.log(2 / (1 - premises.confidence)) * squares)
    else:
        spread = premises.noise_bound * np.abs(weights).sum(axis=0)
    return bias + (1 + slack) * spread


def _confront(premises: ErrorPremises, kernel: Kernel, X: Array, y: Array) -> None:
    """Q ≤ B² + |e|²/ρ holds for every ρ and any of the points; the fit's own ρ may hide a fault.

    Data that pass at ρ = |e|²/B² are explained by √2 times the norm and √2 times the noise.
    """
    if kernel.entry_error_is_sampled:
        return
    parts = [np.arange(len(X))]
    if len(X) > _BLOCK:  # A value is contradicted soonest by its neighbours.
        order = KDTree(kernel.search_coordinates(X)).indices
        parts = [order[rows] for rows in slices(len(X), _NEIGHBOURS)]
    for rows in parts:
        noise = premises.noise_energy(len(rows), _RISK / len(parts))
        ridge = min(float(noise) / max(premises.norm**2, LEAST_SIZE), 1e100)
        if ridge or noise == 0:
            energy, _ = _energy_in_float(kernel, X[rows], y[rows], np.full(len(rows), ridge))
            premises.require_room(energy - noise / (ridge or 1))


def _energy_below(kernel: Kernel, X: Array, y: Array, ridge: float | Array, mean: float) -> float:
    """A lower bound on Q. Leaving out points, or raising the ridge, only lowers Q."""
    if (y == mean).all():
        return 0.0
    rows = slice(None, None, -(-len(X) // _BLOCK))
    X, y, ridges = X[rows], y[rows], np.broadcast_to(ridge, len(X))[rows]
    lower, is_tight = 0.0, False
    if not kernel.entry_error_is_sampled:
        lower, is_tight = _energy_in_float(kernel, X, y - mean, ridges)
    if not is_tight:
        with suppress(UndecidedError):
            fit = PreciseFit(kernel, X, y, float(ridges.max()), _PRECISE_WORK, mean)
            lower = max(lower, float_bounds(fit.energy(1e-12))[0])
    return lower


def _energy_in_float(kernel: Kernel, X: Array, y: Array, ridges: Array) -> tuple[float, bool]:
    """Q ≥ (α·y)²/αᵀ(A + ρI)α for any α, by Cauchy–Schwarz. Also whether rounding cost little."""
    share, size = rounding_share(kernel, *X.shape), kernel.variances(X).max(initial=LEAST_SIZE)
    if (factor := PanelCholesky.of(kernel, X, ridges + share * size)) is None:
        return 0.0, False
    weights = factor.solve((y / np.abs(y).max(initial=LEAST_SIZE))[:, None])[:, 0]
    weights /= np.abs(weights).max(initial=LEAST_SIZE)
    along = weights @ y - share * (np.abs(weights) @ np.abs(y))
    square = weights @ kernel.apply(X, X, weights) + (1 + share) * (ridges @ weights**2)
    allowance = 2 * share * size * np.abs(weights).sum() ** 2
    if not (along > 0 and square + allowance > 0):
        return 0.0, False
    with working_precision(64):
        lower = arb(float(along)) ** 2 / float(square + allowance) * (1 - 8 * EPSILON)
    return float_bounds(lower)[0], bool(allowance < 1e-7 * square)


def _log_determinant_above(kernel: Kernel, X: Array, ridge: float | Array) -> arb:
    """G is at most its sum over blocks of points, by Fischer's inequality.

    In float64, LLᵀ = A + ρI + 2δI + E with ‖E‖ ≤ δ, so the factor's determinant is the larger.
    """
    ridges, total = np.broadcast_to(ridge, len(X)), arb(0)
    for rows in slices(len(X), 200 if kernel.entry_error_is_sampled else _BLOCK):
        points, own = X[rows], ridges[rows]
        if kernel.entry_error_is_sampled:
            matrix = kernel.ball_matrix(points)
            for i, entry in enumerate(own.tolist()):
                matrix[i, i] += entry
            with working_precision(512):
                total += matrix.det().abs_upper().log()
        else:
            size = kernel.variances(points).max() + own.max()
            delta = len(points) * rounding_share(kernel, *points.shape) * size
            if (factor := PanelCholesky.of(kernel, points, own + 2 * delta)) is None:
                raise InputError(f"the {kernel} is not positive definite on these points")
            total += 2 * sum(arb(pivot).log() for pivot in factor.pivots.tolist())
        total -= sum(arb(entry).log() for entry in own.tolist())
    return total
