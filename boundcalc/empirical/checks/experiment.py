"""What a check is asked to do: an entry, its parameters, a kernel, a design and its trials."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self

from boundcalc.catalogue.catalogue import Formula
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.checks.exact_values import Exact, as_float, as_inputs
from boundcalc.empirical.checks.observations import Observation
from boundcalc.empirical.checks.rows import CheckRow
from boundcalc.empirical.checks.verdicts import judge
from boundcalc.empirical.densities import DENSITIES, UNIFORM, Density
from boundcalc.empirical.domain import Domain
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.empirical.sampling.trials import Workers
from boundcalc.errors import InputError
from boundcalc.language.prose import join, maths, prose
from boundcalc.numeric.context import Context
from boundcalc.numeric.digits import estimate_text
from boundcalc.numeric.evaluation import evaluate
from boundcalc.numeric.results import Result

Case = dict[str, Any]

MAX_ROWS = 2000
FILL_DISTANCES = frozenset({"h", "h_sort"})  # measured on the design
SUPPLIED = frozenset({"C_K", "C_K0", "f_norm", "rho_min", "rho_max"})


def domain_of(formula: Formula) -> Domain:
    return Domain.of(formula.statement.setting["domain"] == "simplex")


@dataclass(frozen=True, eq=False)
class Experiment:
    """`parameters` holds each given parameter's values, read exactly. None means not given."""

    formula: Formula
    parameters: Mapping[str, tuple[Any, ...]]
    kernel: Kernel | None = None
    design: str | Density | None = None
    trials: int | None = None
    seed: int = 0
    workers: Workers = field(default_factory=Workers)
    points: Array | None = None  # the user's own design
    source: str | None = None  # the file that it came from
    header: bool | None = None
    columns: str | None = None
    needs: frozenset[str] = frozenset()  # these two start as in the check's record
    apart: frozenset[str] = frozenset()
    chosen: tuple[str, ...] = ()  # what the user left out and the check filled in

    @property
    def setting(self) -> dict[str, str]:
        return self.formula.statement.setting

    @property
    def domain(self) -> Domain:
        return domain_of(self.formula)

    @property
    def context(self) -> Context:
        """What the entry is evaluated in: the kernel's constants, the density's, and ‖f‖ = 1."""
        supplied = {"f_norm": 1, "rho_min": self.density.rho_min, "rho_max": self.density.rho_max}
        return Context(self.formula.catalogue, supplied, kernel=self.kernel)

    @property
    def uses(self) -> frozenset[str]:
        """The parameters of the entry and of its conditions."""
        return self.context.catalogue.statement(self.formula.name, self.parameters).parameters

    @property
    def is_upper(self) -> bool:
        """A constant claims that the truth is on the side to which it may safely be rounded."""
        entry = self.formula.entry
        if entry.kind == "constant" and entry.safe not in ("up", "down"):
            raise InputError(f"{entry.name} is neither an upper nor a lower bound: set its kind")
        return entry.safe == "up" if entry.kind == "constant" else entry.kind == "upper"

    @property
    def density(self) -> Density:
        """The measure of the errors and eigenvalues: the design's own, or else the uniform one."""
        if isinstance(self.design, Density):
            return self.design
        return DENSITIES.get(self.design or "", UNIFORM)

    def choosing(self, **defaults: Iterable[Any]) -> Self:
        """This experiment, with these values for the parameters that have none."""
        new = {key: tuple(values) for key, values in defaults.items() if key not in self.parameters}
        return replace(self, parameters={**self.parameters, **new}, chosen=(*self.chosen, *new))

    def interpolating_kernel(self) -> Kernel:
        """The kernel, sorted if the entry is about the simplex."""
        name, is_sorted = self.formula.name, self.domain.is_sorted
        if self.kernel is None:
            raise InputError(f"checking {name} needs a kernel, such as --kernel matern32")
        if is_sorted and self.kernel.domain.is_sorted:
            return self.kernel
        if self.kernel.symmetry is not None:
            raise InputError(f"{name} is not about the {self.kernel}; give the plain kernel")
        return Sorted(self.kernel) if is_sorted else self.kernel

    def cases(self) -> list[Case]:
        """Each combination of values of the parameters that the entry uses or the check needs."""
        for key in sorted(FILL_DISTANCES & self.parameters.keys()):
            raise InputError(f"a check measures {key} on its design, so {key} cannot be set")
        wanted = (self.uses | self.needs) - FILL_DISTANCES
        if wanted & {"C_K", "C_K0"} - self.parameters.keys():
            self.interpolating_kernel()
            wanted |= {"d", "nu"} if "C_K" in wanted else {"d"}
        cases = self.combinations(wanted - SUPPLIED.difference(self.parameters))
        for case in cases:
            self._refuse_false_constants(case)
        return cases

    def combinations(self, keys: frozenset[str]) -> list[Case]:
        """Each combination of the values of these parameters, but for those set apart."""
        keys -= self.apart
        if missing := sorted(keys.difference(self.parameters)):
            raise InputError(f"checking {self.formula.name} needs a value for {', '.join(missing)}")
        given = {key: values for key, values in self.parameters.items() if key in keys}
        if math.prod(map(len, given.values())) > MAX_ROWS:
            raise InputError(f"a check is limited to {MAX_ROWS:,} combinations of parameters")
        return [dict(zip(given, values, strict=True)) for values in product(*given.values())]

    def _refuse_false_constants(self, case: Case) -> None:
        """A bound fed a constant on the wrong side of the truth could fail through no fault."""
        if self.kernel is not None and "nu" in case:
            self.kernel.require_nu(case["nu"])
        truths = {"rho_min": self.density.rho_min, "rho_max": self.density.rho_max}
        for key, order in (("C_K", case.get("nu")), ("C_K0", 0)):
            if key in case and self.kernel is not None and order is not None and "d" in case:
                with suppress(InputError):  # Not every kernel knows its constants.
                    truths[key] = self.kernel.derivative_bound(order, case["d"])
        for key in truths.keys() & case.keys():
            ratio = as_float(case[key]) / float(truths[key])
            if ratio > 1 if key == "rho_min" else ratio < 1 - 1e-6:
                verb = "may be" if key.startswith("C_K") else "is"
                raise InputError(
                    f"{key} {verb} {estimate_text(float(truths[key]), 7)} here; leave it unset"
                )

    def evaluate(self, case: Case, name: str | None = None) -> Result:
        """The entry, or another, at this case."""
        return evaluate(name or self.formula.name, context=self.context.with_values(case))

    def judge(
        self, case: Case, observed: Observation, measured: Mapping[str, Sequence[Exact]] = {}
    ) -> CheckRow:
        """The verdict at this case, and at both ends of each `measured` bracket."""
        corners = product(*(dict.fromkeys(ends) for ends in measured.values()))
        bounds = [self.evaluate(case | dict(zip(measured, at, strict=True))) for at in corners]
        inputs = case | {key: ends[-1] for key, ends in measured.items()}
        return judge(bounds, self.is_upper, observed, as_inputs(inputs))

    def notes(self, own: Iterable[str]) -> Iterator[str]:
        """The check's `own` notes, and what a reader of any check must know."""
        yield from own
        if self.chosen:
            yield prose("not given, so chosen: {}", join("; ", map(self._choice, self.chosen)))
        if self.kernel and self.kernel.assumption:
            yield prose("assumes that {}", self.kernel.assumption)
        if replaced := self.formula.statement.replaced:
            yield prose("rests on a replaced entry: {}", join(", ", map(maths, replaced)))

    def _choice(self, key: str) -> str:
        values = self.parameters.get(key, ())
        shown = [v if v.denominator < 100 else estimate_text(float(v)) for v in values]
        return join(", ", map(maths, [f"{key} = {shown[0]}", *shown[1:]])) if values else key


def norm_of(case: Case) -> float:
    """‖f‖, kept to where the errors that it scales cannot overflow."""
    if not 1e-50 <= (norm := as_float(case.get("f_norm", 1))) <= 1e50:
        raise InputError("a check needs f_norm from 1e-50 to 1e50")
    return norm
