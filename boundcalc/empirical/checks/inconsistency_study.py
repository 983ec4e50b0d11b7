"""What the checks of the Inconsistency paper share: a kernel, its spectrum and their defaults."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from boundcalc.empirical.checks.experiment import MAX_ROWS, Case, Experiment, as_inputs
from boundcalc.empirical.checks.results import CheckResult, Observation, Row, decimal
from boundcalc.empirical.checks.verdicts import judge
from boundcalc.empirical.spectral.base import SpectralKernel
from boundcalc.empirical.spectral.kernel_spectra import kernel_spectrum, require_agreement
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.spectra import Spectrum
from boundcalc.empirical.trials import run_trials
from boundcalc.errors import InputError
from boundcalc.numeric.evaluation import evaluate
from boundcalc.numeric.results import Result


class Study:
    """An experiment, with a spectrum that supplies beta, zeta, alpha_star and M_alpha.

    A parameter that is not given takes its value in `defaults`, and the result says so.
    """

    def __init__(
        self, experiment: Experiment, spectrum: Spectrum, defaults: Mapping[str, Iterable[Any]]
    ) -> None:
        self.experiment, self.spectrum = experiment, spectrum
        given = experiment.parameters
        if "M_alpha" in given and "M_alpha" in spectrum.catalogue:
            raise InputError("a check takes M_alpha from the kernel; leave it unset")
        self._chosen = {key: tuple(values) for key, values in defaults.items() if key not in given}
        self.values = {**self._chosen, **given}
        self._used: set[str] = set()

    def cases(self, *needs: str, apart: Iterable[str] = ()) -> list[Case]:
        """Each combination of the parameters that the entry uses or the check `needs`.

        Those set `apart` are left to the check.
        """
        name = self.experiment.formula.name
        uses = self.spectrum.catalogue.statement(name, self.experiment.parameters).parameters
        self._used = {*uses, *needs}
        wanted = self._used - self.spectrum.parameters.keys() - {*apart}
        if missing := sorted(wanted - self.values.keys()):
            raise InputError(f"checking {name} needs a value for {', '.join(missing)}")
        given = {key: values for key, values in self.values.items() if key in wanted}
        if math.prod(map(len, given.values())) > MAX_ROWS:
            raise InputError(f"a check is limited to {MAX_ROWS:,} combinations of parameters")
        return [dict(zip(given, values, strict=True)) for values in product(*given.values())]

    def evaluate(self, case: Case, expression: str | None = None) -> Result:
        name = expression or self.experiment.formula.name
        return evaluate(name, **(self.spectrum.arguments | case))

    def judge(self, case: Case, observed: Observation) -> Row:
        return judge([self.evaluate(case)], self.experiment.is_upper, observed, as_inputs(case))

    def repeat(
        self, trial: Callable[[int, np.random.Generator], Any], n: int, trials: int
    ) -> list[Any]:
        experiment = self.experiment
        return run_trials(trial, [n], trials, seed=experiment.seed, workers=experiment.workers)[0]

    def result(self, rows: Iterable[Row], *notes: str) -> CheckResult:
        chosen = "; ".join(
            f"{key} = {', '.join(map(_shown, values))}"
            for key, values in self._chosen.items()
            if key in self._used
        )
        notes = (self.spectrum.description, chosen and f"not given, so chosen: {chosen}", *notes)
        return replace(self.experiment, parameters=self.values).result(rows, *notes)


class KernelStudy(Study):
    """A study on uniform random points. With no kernel named, `usual` serves, or the circle's."""

    def __init__(
        self,
        experiment: Experiment,
        defaults: Mapping[str, Iterable[Any]],
        usual: SpectralKernel | None = None,
    ) -> None:
        given, kernel = experiment.parameters, experiment.kernel
        if kernel is None:
            circle = PeriodicSobolev(given.get("beta", (2,))[0])
            kernel = usual if usual and "beta" not in given else circle
        spectrum = kernel_spectrum(kernel, experiment.formula.catalogue)
        assert isinstance(kernel, SpectralKernel)
        for key, values in given.items():
            for value in values:
                require_agreement(kernel, key, value)
        if experiment.points is not None or experiment.design not in (None, "uniform"):
            raise InputError(f"the check of {experiment.formula.name} draws uniform random points")
        self.kernel = kernel
        super().__init__(experiment, spectrum, defaults)


def _shown(value: Fraction | int) -> str:
    return str(value if value.denominator < 10 else decimal(float(value)))
