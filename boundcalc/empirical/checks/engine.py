"""Running any check: from what the user asked, through its record, to a result."""

import os
from dataclasses import replace
from itertools import islice
from numbers import Integral
from typing import Any, cast

from numpy.typing import ArrayLike

from boundcalc.catalogue.catalogue import Catalogue, Formula
from boundcalc.catalogue.roles import Role
from boundcalc.catalogue.statement import probability_note
from boundcalc.empirical.checks.exact_values import as_real
from boundcalc.empirical.checks.experiment import MAX_ROWS, SUPPLIED, Experiment
from boundcalc.empirical.checks.rates import fitted_rate, main_first
from boundcalc.empirical.checks.record import Check
from boundcalc.empirical.checks.registry import check_of
from boundcalc.empirical.checks.results import CheckResult
from boundcalc.empirical.checks.rows import CheckVerdict, counts_failures
from boundcalc.empirical.densities import Density
from boundcalc.empirical.designs import DESIGNS
from boundcalc.empirical.domain import CUBE
from boundcalc.empirical.kernels.base import Kernel, require_kernel
from boundcalc.empirical.pointfiles import read_points
from boundcalc.empirical.released_names import for_experiment
from boundcalc.empirical.sampling.trials import Progress, Workers
from boundcalc.errors import InputError, unknown
from boundcalc.files import PathLike
from boundcalc.language.prose import prose
from boundcalc.numeric.context import Context
from boundcalc.numeric.parameters import bind, read_value
from boundcalc.numeric.value_lists import is_range, read_values


def check(
    name: str,
    /,
    *,
    design: str | Density | None = None,
    points: ArrayLike | PathLike | None = None,
    header: bool | None = None,
    columns: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **context: Any,
) -> CheckResult:
    """Test the entry `name` against the truth, at each combination of the parameters' values.

    The design is a built-in one, a `Density` to draw from, or your own `points` (an array or a
    file, read with `header` and `columns`). The check measures h, and takes C_K and C_K0 from
    `kernel=`. `unit=True` sets the other scale constants to 1. Whatever else is left out is chosen,
    and named in the result's notes.
    """
    asked, name = for_experiment(Context.of(context), name)
    formula = asked.catalogue[name]
    record = check_of(formula)
    if design is not None and not isinstance(design, str | Density):
        raise InputError("a design is a name or a Density; give your own as points=")
    if isinstance(design, str) and design not in DESIGNS:
        raise unknown("design", design, DESIGNS)
    if trials is not None and not (isinstance(trials, Integral) and trials >= 1):
        raise InputError("trials must be a whole number, 1 or more")
    workers = Workers(jobs, scheduler, progress)
    experiment = Experiment(
        formula, _parameters(asked, formula), kernel_of(asked), design, trials, seed, workers
    )
    if points is not None:
        experiment = _on_points(replace(experiment, header=header, columns=columns), points)
    return _run(record, experiment)


def _run(record: Check[Any], asked: Experiment) -> CheckResult:
    needs, apart = frozenset(record.needs.split()), frozenset(record.apart.split())
    experiment = record.choose(replace(asked, needs=needs, apart=apart))
    rows = tuple(record.rows(experiment, experiment.cases()))
    notes = tuple(filter(None, experiment.notes(record.notes(experiment))))
    if (chance := asked.formula.statement.probability) is not None:
        how = ": a frequency of failure is set beside what that allows" * counts_failures(rows)
        notes += (prose(f"The bound holds {{}}{how}.", probability_note(chance)),)
    if any(row.verdict is CheckVerdict.VIOLATED for row in rows):
        notes += unenforced(asked.formula)
    ranges = (key for key, values in experiment.parameters.items() if len(values) > 1)
    varying = main_first([key for key in ranges if key in rows[0].inputs])
    name, quantity = asked.formula.name, asked.formula.quantity
    title = quantity.title or quantity.name if quantity else ""
    rate = fitted_rate(rows, varying)
    result = CheckResult(name, title, rows, rate, notes, varying, asked.formula, experiment.kernel)
    return record.finish(experiment, result)


def unenforced(formula: Formula) -> tuple[str, ...]:
    """What a counterexample may have ignored: the hypotheses that a user gave in words."""
    own = (text for entry in formula.statement.rests_on if entry.custom for text in entry.assumes)
    words = "no experiment can enforce this hypothesis, so see that the case meets it: {}"
    return tuple(prose(words, text) for text in own)


def kernel_of(context: Context) -> Kernel | None:
    if context.kernel is not None:
        require_kernel(context.kernel)
    return cast(Kernel | None, context.kernel)


def _parameters(context: Context, formula: Formula) -> dict[str, tuple[Any, ...]]:
    catalogue = context.catalogue
    given = {key: _values(catalogue, key, values) for key, values in context.parameters.items()}
    for key, symbol in catalogue.symbols.items():
        # An author's N and our n are one size, whichever of them the bound is written in.
        is_unused = key in given and key not in formula.statement.parameters
        if is_unused and symbol.role and (own := catalogue.named(Role(symbol.role))) != key:
            given.setdefault(own, given.pop(key))
        if context.unit and symbol.scale and key not in SUPPLIED:
            given.setdefault(key, (1,))
    return given


def _values(catalogue: Catalogue, key: str, given: Any) -> tuple[Any, ...]:
    """One value or several, each read exactly and inside the parameter's domain."""
    if not is_range(given):
        values = [given]
    else:
        values = read_values(given) if isinstance(given, str) else list(islice(given, MAX_ROWS + 1))
    if not 1 <= len(values) <= MAX_ROWS:
        raise InputError(f"{key} needs from 1 to {MAX_ROWS:,} values")
    for value in values:
        bind(catalogue, {key: value})
        as_real(read_value(value))
    return tuple(dict.fromkeys(map(read_value, values)))


def _on_points(experiment: Experiment, points: Any) -> Experiment:
    if experiment.design is not None:
        raise InputError("give a design or your own points, not both")
    source = os.fspath(points) if isinstance(points, str | os.PathLike) else None
    if source is None:
        own = CUBE.points(points)
    else:
        own = read_points(source, header=experiment.header, columns=experiment.columns)
    given = dict(experiment.parameters)
    for key, size in zip(("n", "d"), own.shape, strict=True):
        if given.setdefault(key, (size,)) != (size,):
            raise InputError(f"the points have {key} = {size}; leave {key} unset")
    return replace(experiment, parameters=given, points=own, source=source)
