"""Checks on symbols of a scope of format 2, whose keys depend on the entry that is asked about."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from boundcalc.catalogue.catalogue import Formula
from boundcalc.catalogue.records import bare
from boundcalc.empirical.checks import choices
from boundcalc.empirical.checks.exact_values import Exact, as_float
from boundcalc.empirical.checks.experiment import Case, Experiment
from boundcalc.empirical.checks.record import Check, Rows
from boundcalc.empirical.checks.spaces import DESIGNS, CaseSpace
from boundcalc.errors import InputError
from boundcalc.numeric.parameters import read_value

_SCOPES = ("noise", "tails")
_KERNELS = {"kernel": "matern32 matern12 matern52 gaussian", "length_scale": "1 1/20 1/4 4"}


def key_of(formula: Formula, name: str) -> str:
    """The entry's own parameter of this bare name, so that a user's letter can stand for it."""
    own = sorted(key for key in formula.statement.parameters if bare(key) == bare(name))
    if own[1:]:
        raise InputError(f"a check cannot tell whether {bare(name)} is {' or '.join(own)}")
    return own[0] if own else formula.catalogue.key(name)


def uses(formula: Formula, name: str) -> bool:
    return key_of(formula, name) in formula.statement.parameters


@dataclass(frozen=True)
class NamedCase:
    """A case, read by the qualified names of the built-in files."""

    experiment: Experiment
    values: Case

    def exact(self, name: str) -> Fraction:
        value = self.values[key_of(self.experiment.formula, name)]
        if not isinstance(value, int | Fraction):
            raise InputError(f"this check needs a rational {bare(name)}")
        return Fraction(value)

    def real(self, name: str) -> float:
        """Kept to where float64 resolves the experiment."""
        value = as_float(self.values[key_of(self.experiment.formula, name)])
        if not 1e-6 <= value <= 1e6:
            raise InputError(f"this check needs {bare(name)} from 1e-6 to 1e6")
        return value

    def size(self, most: int) -> int:
        if (n := int(self.exact("n"))) > most:
            raise InputError(f"this check is limited to n = {most:,}")
        return n

    def measured(self, found: Mapping[str, Exact]) -> Case:
        """The case, with those of these values that it has or the entry uses."""
        formula = self.experiment.formula
        keyed = {key_of(formula, name): value for name, value in found.items()}
        wanted = keyed.keys() & {*self.values, *formula.statement.parameters}
        exact = {key: Fraction(v) if isinstance(v, float) else v for key, v in keyed.items()}
        return self.values | {key: value for key, value in exact.items() if key in wanted}


@dataclass(frozen=True, kw_only=True)
class ScopedCheck:
    """Called with an entry, it gives the `Check`. A name's first value is its default."""

    needs: Mapping[str, str]  # what the experiment reads, with the values that `audit` tries
    optional: Mapping[str, str] = field(default_factory=dict)  # what only an entry may use
    measures: str = ""
    rows: Rows[Experiment]
    notes: Callable[[Experiment], Iterable[str]] = lambda _: ()
    has_kernel: bool = False  # or else it builds its own example
    has_rate: bool = True

    def __call__(self, formula: Formula) -> Check[Experiment]:
        used = {name: text for name, text in self.optional.items() if uses(formula, name)}
        values = {key_of(formula, name): text for name, text in {**self.needs, **used}.items()}
        measured = " ".join(key_of(formula, name) for name in self.measures.split())
        return Check(
            needs=" ".join(values),
            apart=measured,
            choose=lambda asked: self._chosen(asked, values),
            rows=self.rows,
            notes=self.notes,
            finish=lambda _, result: result if self.has_rate else replace(result, rate=None),
            space=CaseSpace((_KERNELS | DESIGNS if self.has_kernel else {}) | values, measured),
        )

    def _chosen(self, asked: Experiment, values: Mapping[str, str]) -> Experiment:
        name = asked.formula.name
        if not asked.is_upper:
            raise InputError(
                f"the check of {name} seeks the worst case, so it needs an upper bound"
            )
        for key in sorted(asked.apart & asked.parameters.keys()):
            raise InputError(f"this check measures {key}, so it cannot be set")
        symbols = asked.formula.catalogue.symbols
        for key in sorted(asked.formula.statement.parameters - asked.needs - asked.apart):
            if symbols[key].scope in _SCOPES:  # The example would not meet what the symbol says.
                raise InputError(f"the experiment for this quantity has no {bare(key)}")
        if self.has_kernel:
            asked = choices.with_kernel(asked)
        elif asked.kernel or asked.design or asked.points is not None:
            raise InputError(
                f"the check of {name} builds its own example: give no kernel or design"
            )
        return asked.choosing(**{key: [read_value(v.split()[0])] for key, v in values.items()})
