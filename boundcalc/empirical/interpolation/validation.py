"""The leave-one-out error, which shows whether a kernel suits the data. It is no bound."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.kernels.invariant import InvariantKernel
from boundcalc.numeric.digits import estimate_text


@dataclass(frozen=True)
class LeaveOneOut:
    """Root mean squares, but for `largest`."""

    error: float
    largest: float
    spread: float  # of the values about their average
    without_symmetry: float | None  # the error of an invariant kernel's base

    @classmethod
    def of(cls, fit: Interpolant, X: ArrayLike) -> "LeaveOneOut | None":
        """X holds the points as the user gave them, unsorted. None if it is too dear."""
        if (errors := fit.leave_one_out()) is None:
            return None
        plain = None
        if isinstance(fit.kernel, InvariantKernel):
            base = Interpolant(X, fit.y, fit.kernel.base, ridge=fit.ridge, mean=fit.mean)
            plain = base.leave_one_out()
        spread = _size(fit.y - np.sum(fit.y / len(fit.y)))
        largest = float(np.abs(errors).max())
        return cls(_size(errors), largest, spread, None if plain is None else _size(plain))

    @property
    def notes(self) -> list[str]:
        shown = self.as_dict()
        words = "{error} rms, {largest} at most; the values vary by {spread} rms".format(**shown)
        notes = [f"leave-one-out error (an estimate): {words}"]
        if (plain := self.without_symmetry) is not None:
            doubt = ": the data do not seem to have it" * (self.error > 2 * plain)
            notes.append(f"without the symmetry it is {shown['without_symmetry']} rms{doubt}")
        elif self.error > self.spread > 0:
            notes.append(
                "the fit predicts worse than the values' average does: try other length scales, "
                "in the inputs' units, or a mean near that average"
            )
        return notes

    def as_dict(self) -> dict[str, str | None]:
        return {key: estimate_text(x, 3) for key, x in vars(self).items()}


def _size(values: Array) -> float:
    return math.hypot(*(values / math.sqrt(len(values))))
