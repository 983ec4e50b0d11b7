"""A fit at some points, shown so that only a bound is taken for a bound on the error."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Table
from boundcalc.empirical.arrays import Array, coordinate_names, every_digit
from boundcalc.empirical.interpolation.error_bounds import ErrorPremises
from boundcalc.empirical.interpolation.interpolant import Interpolant
from boundcalc.empirical.interpolation.validation import LeaveOneOut
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import UndecidedError
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import float_text, sure_text

_DIGITS = 7
_NORM = "norm of the fit $≈ {}$: only a lower bound on $‖f‖$, and none if the data have noise"


class FitReport(Answer):
    """`columns` has each column of answers, with the errors that rounding may have left in it."""

    def __init__(
        self,
        fit: Interpolant,
        Z: Array,
        power: bool = True,
        *,
        premises: ErrorPremises | None = None,
        left_out: LeaveOneOut | None = None,
        heading: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> None:
        self.fit, self.Z, self.premises, self.left_out = fit, Z, premises, left_out
        self.heading = heading or coordinate_names(Z.shape[1])
        self.bounds: dict[str, Array] = {}
        self.power_name = "posterior_sd" if fit.ridge else "power"
        if power:
            found = fit.predict(Z, progress)
            if premises:
                self.bounds["bound"], alone = fit.bounds(Z, found, premises)
                self.bounds |= {"bound_alone": alone} if premises.noise else {}
            self.columns = {
                "value": (found.values, found.value_errors),
                self.power_name: (found.power, found.power_errors),
            }
        else:
            self.columns = {"value": fit.values_and_errors(Z, progress)}
        self.norm, self.norm_error = fit.norm_and_error

    def instability(self) -> str:
        """A warning, if one is due. Where float64 sufficed, the data's rounding is harmless too."""
        fit = self.fit
        with suppress(UndecidedError):
            change = fit.sensitivity(self.Z).max() if fit.raised_precision else 0
            if change > 1e-6 * abs(fit.y).max():
                return (
                    f"the data's 16th digits alone move the fit by about {change:.1g}; "
                    "a shorter length scale, a rougher kernel or --ridge would steady it"
                )
        return ""

    @property
    def notes(self) -> list[str]:
        notes: list[str] = [prose(_NORM, sure_text(self.norm, self.norm_error, most=4))]
        if self.premises:
            claim = "the fit is within bound of f at all points at once, {}"
            alone = (
                "bound_alone holds with that probability at any one point, "
                "if no point was chosen by looking at values"
            )
            claim = prose(claim, self.premises.statement(self.fit.mean))
            notes[:0] = [claim, alone] if self.premises.noise else [claim]
            notes.append("the bounds' allowance for rounding is an estimate; certify needs none")
        elif "power" in self.columns:
            bound = "for exact data, error ≤ power·$‖f‖$; the fit's norm cannot stand in for $‖f‖$"
            notes.append(prose(bound))
        if "posterior_sd" in self.columns:
            notes.append(
                "posterior_sd (power, with a ridge) is no error bound for noisy data: it is a "
                "Gaussian process's standard deviation, if the noise has variance "
                f"{self.fit.ridge:g}"
            )
        if self.fit.mean:
            notes.append(f"norms are those of the function less its mean, {self.fit.mean:.15g}")
        notes += self.left_out.notes if self.left_out else []
        if assumption := self.fit.kernel.assumption:
            notes.append(prose("all of this assumes that {}", assumption))
        return notes

    def as_table(self) -> Table:
        fit, notes, answers = self.fit, self.notes, self.columns.values()
        formats = fit.kernel.domain.box.formats(self.Z.shape[1], _DIGITS)
        shown = [list(map(sure_text, found.tolist(), errors.tolist())) for found, errors in answers]
        if self.bounds:
            finest = np.min(list(self.bounds.values()), axis=0)
            shown[0] = list(map(_text_beside, *self.columns["value"], finest))
        cells = [
            *([format(x, f) for x in z] for z, f in zip(self.Z.T.tolist(), formats, strict=True)),
            *shown,
            *([float_text(x, 4, "up") for x in column.tolist()] for column in self.bounds.values()),
        ]
        if any((errors > abs(found) / 2 / 10**_DIGITS).any() for found, errors in answers):
            notes.append(
                "digits that rounding may have changed are left out; --tolerance asks for more"
            )
        method = f"ridge regression (ridge {fit.ridge:g})" if fit.ridge else "interpolant"
        title = prose("The {} of {} points: {}", method, f"{len(fit.X):,}", fit.kernel.description)
        names = [*self.heading, *self.columns, *self.bounds]
        return Table(names, list(zip(*cells, strict=True)), title, notes)

    def as_records(self) -> Table:
        found, errors = zip(*self.columns.values(), strict=True)
        cells = [*map(every_digit, (*self.Z.T, *found)), *map(_two_digits, errors)]
        names = [*coordinate_names(self.Z.shape[1]), *self.columns]
        names += [f"{name}_error" for name in self.columns]
        cells += map(every_digit, self.bounds.values())
        return Table([*names, *self.bounds], list(zip(*cells, strict=True)))

    def as_dict(self) -> dict[str, Any]:
        (values, errors), power = self.columns["value"], self.columns.get(self.power_name)
        bounds = {name: every_digit(column) for name, column in self.bounds.items()}
        return {
            "kernel": str(self.fit.kernel),
            "n": str(len(self.fit.X)),
            "ridge": repr(self.fit.ridge),
            "norm": repr(self.norm),
            "norm_error": float_text(self.norm_error, 2, "up"),
            "points": list(map(every_digit, self.Z)),
            "values": every_digit(values),
            "value_errors": _two_digits(errors),
            "power": power and every_digit(power[0]),
            "power_errors": power and _two_digits(power[1]),
            "mean": repr(self.fit.mean),
            "bounds": bounds.get("bound"),
            "bounds_alone": bounds.get("bound_alone"),
            "leave_one_out": self.left_out and self.left_out.as_dict(),
            "notes": [*self.notes, "the errors listed are those of rounding only"],
        }


def _text_beside(value: float, error: float, bound: float) -> str:
    """With digits enough that leaving out the rest changes it by far less than its bound."""
    gap = math.log10(abs(value)) - math.log10(bound) if value and bound else 0
    return sure_text(value, error, min(max(_DIGITS, math.ceil(gap) + 4), 15))


def _two_digits(errors: Array) -> list[str]:
    return [float_text(error, 2, "up") for error in errors.tolist()]
