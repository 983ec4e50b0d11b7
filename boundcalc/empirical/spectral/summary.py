"""Everything that a spectrum determines at given parameters, with an estimate of its decay."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.answers.answer import Answer, jsonable
from boundcalc.answers.document import Block, Detail, Document, Headline, Paragraph, Table
from boundcalc.answers.plots import Axis, Panel, Plot, Scale, Stroke, Trace
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.catalogue.roles import Role
from boundcalc.empirical.arguments import whole
from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.released_names import in_released_names
from boundcalc.empirical.spectral.base import spectral_kernel
from boundcalc.empirical.spectral.decay import LEAST_RANKS, DecayFit, NoFitError, estimate_beta
from boundcalc.empirical.spectral.listed import listed_spectrum, positive_eigenvalues
from boundcalc.empirical.spectral.lower_bound import best_lower_bound
from boundcalc.empirical.spectral.spectra import Spectrum, formula_spectrum
from boundcalc.errors import InputError
from boundcalc.language.prose import join, maths, prose
from boundcalc.numeric.context import Context
from boundcalc.numeric.digits import estimate_text
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.evaluation import evaluate
from boundcalc.numeric.parameters import Derived
from boundcalc.numeric.results import Result, Results

MAX_COUNT = 100_000
_BOUND = "variance_lower_bound"
_ENTRIES = ("operator_norm", "M_alpha", "effective_dimension", "B_lambda", "V2", _BOUND)
_TRUSTED = 0.05
_NO_SUMS = "the sums need every eigenvalue, so none is given; a spectrum of your own supplies them"
_TOO_SMOOTH = prose(
    "there is no $beta$: the eigenvalues of an infinitely smooth kernel fall faster than any "
    "power, and the theorem on inconsistency needs a power law, so it does not apply"
)


@dataclass(frozen=True)
class SpectrumSummary(Answer):
    """`results` are certified. `eigenvalues`, the leading ones, and their `fit` are estimates."""

    description: str
    results: tuple[Result, ...]
    eigenvalues: Array = field(repr=False)
    fit: DecayFit | None
    notes: tuple[str, ...] = ()

    @property
    def outcome(self) -> Outcome:
        return max((result.outcome for result in self.results), default=Outcome.ANSWERED)

    def remarks(self) -> list[str]:
        """The leading eigenvalues and their fit in words, and then the notes."""
        leading = join(", ", (maths(estimate_text(value, 4)) for value in self.eigenvalues[:6]))
        vacuous = [
            prose("${}$ is vacuous: it is not above 0", result.name)
            for result in self.results
            if result.rounding == "down" and result.value is not None and result.value <= 0
        ]
        fitted = [self.fit.sentence] if self.fit else []
        return [prose("largest eigenvalues: {}", leading), *fitted, *vacuous, *self.notes]

    def as_dict(self) -> dict[str, Any]:
        numbers = self.results[0].numbers if self.results else {}
        return {
            "spectrum": jsonable(self.description),
            "lam": str(numbers["lam"]) if "lam" in numbers else None,
            "results": jsonable(self.results),
            "fit": jsonable(self.fit),
            "eigenvalues": [f"{value:.12g}" for value in self.eigenvalues],
            "notes": jsonable(self.remarks()),
        }

    def as_document(self) -> Document:
        blocks: list[Block] = [Headline(self.description)]
        for result in self.results:
            blocks.append(Paragraph(prose("${}$ {}", result.name, result.verdict)))
            is_bound = result.entry and result.entry.kind != "constant"
            if is_bound or result.status is Status.INVALID:
                blocks += [checked.as_detail() for checked in result.conditions]
        assumes = dict.fromkeys(text for r in self.results for text in r.statement.assumes)
        blocks += [Detail("assumes", text) for text in assumes]
        return [*blocks, *map(Paragraph, self.remarks())]

    def as_table(self) -> Table:
        table = Results(self.results).as_table()
        return replace(table, title=self.description, notes=[*table.notes, *self.remarks()])

    def as_records(self) -> Table:
        return Results(self.results).as_records()

    def as_plot(self) -> Plot:
        """The leading eigenvalues, and the fitted power law over its range."""
        values, fit = self.eigenvalues, self.fit
        traces = [Trace(np.arange(1, len(values) + 1), values, "eigenvalues", Stroke.POINTS)]
        if fit and fit.is_power_law:
            shown = estimate_text(fit.beta, 3), estimate_text(fit.uncertainty, 2)
            label = prose("fit: $beta = {} ± {}$", *shown)
            traces.append(Trace(*fit.curve(values), label, Stroke.DASHED, None))
        x, y = Axis(maths("i"), Scale.LOG), Axis(maths("mu_i"), Scale.LOG)
        return Plot([Panel(x, y, traces, self.description)])


def spectrum_of(source: Any = None, catalogue: Catalogue | None = None) -> Spectrum:
    """The entries of a kernel, an expression in i, a list of eigenvalues, or the power law."""
    if source is None:
        return Spectrum("power law", catalogue or builtin())
    if isinstance(source, Kernel):
        return spectral_kernel(source).spectrum(catalogue)
    is_formula = isinstance(source, str) or hasattr(source, "free_symbols")
    return (formula_spectrum if is_formula else listed_spectrum)(source, catalogue)


def spectrum(
    source: Any = None,
    /,
    *,
    points: ArrayLike | None = None,
    count: int | None = None,
    ranks: tuple[int, int] | None = None,
    digits: int = DEFAULT_DIGITS,
    **context: Any,
) -> SpectrumSummary:
    """Each spectral entry that the parameters determine, and β fitted to `count` eigenvalues.

    If lam is unset and the lower bound on the variance has all else that it needs, lam is the one
    that makes that bound largest. `ranks` are the first and last eigenvalue to fit.
    With `points`, the eigenvalues are those of the kernel's Gram matrix there, over n.
    """
    count = None if count is None else whole(count, "count", 1, MAX_COUNT)
    count = count or (ranks and min(ranks[1], MAX_COUNT))
    question = in_released_names(Context.of(context))
    if source is not None and question.kernel is not None:
        raise InputError("give --kernel or --spectrum, not both")
    source = question.kernel if source is None else source
    if points is not None:
        if not isinstance(source, Kernel):
            raise InputError("the spectrum on your own points needs a kernel")
        return _sampled(source, points, count, ranks, question.parameters)
    if isinstance(source, Kernel) and not source.expansion:
        return _computed(source, count or 128, ranks, question.parameters)
    chosen = spectrum_of(source, question.catalogue)
    question, notes = chosen.applied_to(Context(question.catalogue, question.parameters)), []
    unset = _unset(_BOUND, question)
    if unset == {"lam"}:
        best = best_lower_bound(digits=digits, context=question)
        question = question.with_values({"lam": (lam := best.numbers["lam"])})
        how = "none is better" if best.status is Status.INVALID else "a search found none better"
        notes.append(prose("$lam = {}$: for the lower bound, {}", estimate_text(float(lam)), how))
    elif unset:
        others = join(", ", map(maths, sorted(unset - {"lam"})))
        notes.append(prose("${}$ also needs {}", _BOUND, others))
    names = [key for key in _ENTRIES if key in question.catalogue]
    ready = [key for key in names if not _unset(key, question)]
    if not ready:
        needs = ", ".join(sorted(_unset(names[0], question)))
        raise InputError(f"the {chosen.description} needs {needs}; or name a kernel or a spectrum")
    bindings = question.bind()
    results = tuple(Result.of(key, bindings, digits) for key in ready)
    is_list = not isinstance(source, Kernel) and isinstance(chosen.eigenvalue, Derived)
    if isinstance(source, Kernel):
        values = spectral_kernel(source).eigenvalues(count or 4096)
    elif is_list:
        values = _usable(positive_eigenvalues(source)[:count])
    else:
        mu, indices = question.catalogue.named(Role.EIGENVALUE), range(1, (count or 256) + 1)
        values = _usable([evaluate(mu, context=question, i=i).value or 0 for i in indices])
    d = bindings.numbers.get("d") if is_list else None
    zeta = bindings.numbers.get("zeta", 0)
    fit, why = _fit(values, ranks, zeta, not is_list, whole(d, "d", 1, 10**6) if d else None)
    return SpectrumSummary(chosen.description, results, values, fit, (*why, *notes))


def _unset(entry: str, question: Context) -> frozenset[str]:
    bindings = question.bind()
    used = bindings.statement(entry).parameters
    followed = [source.needs for key, source in bindings.derived.items() if key in used]
    return used.union(*followed) - bindings.given


def _usable(eigenvalues: Iterable[Any]) -> Array:
    """Those that are positive and finite as floats, from the largest down."""
    floats = np.sort([float(value) for value in eigenvalues])[::-1]
    return floats[np.isfinite(floats) & (floats > 0)]


def _fit(
    values: Array, ranks: tuple[int, int] | None, zeta: Any, of_operator: bool, d: int | None
) -> tuple[DecayFit | None, list[str]]:
    """The fit, or the reason that there is none."""
    if ranks is None and len(values) <= LEAST_RANKS:
        return None, []
    try:
        return estimate_beta(values, zeta, *ranks or (), of_operator=of_operator, d=d), []
    except NoFitError as error:
        return None, [prose("no estimate of $beta$: {}", error)]


def _computed(
    kernel: Kernel, count: int, ranks: tuple[int, int] | None, parameters: Mapping[str, Any]
) -> SpectrumSummary:
    """A kernel on the cube with no known expansion: only its decay can be estimated."""
    from boundcalc.empirical.interpolation.eigenvalues import operator_eigenvalues

    if parameters.get("d") is None:
        raise InputError(f"the eigenvalues of the {kernel} need the dimension d")
    d = whole(parameters["d"], "d", 1, 1000)
    found = operator_eigenvalues(kernel, d, count)
    values = found.values[np.logical_and.accumulate(found.errors < _TRUSTED * found.values)]
    fit, why = _fit(values, ranks, parameters.get("zeta") or 0, True, d)
    if kernel.max_nu is None:
        fit, why = None if fit and fit.is_power_law else fit, [_TOO_SMOOTH]
    how = f"of {count} eigenvalues by Nyström's method, the first {len(values)} are good to 5%"
    return _estimated(kernel, values, fit, *why, how)


def _sampled(
    kernel: Kernel,
    X: ArrayLike,
    count: int | None,
    ranks: tuple[int, int] | None,
    parameters: Mapping[str, Any],
) -> SpectrumSummary:
    """K(X, X)/n, whose leading eigenvalues estimate the operator's under the points' own law."""
    from boundcalc.empirical.interpolation.eigenvalues import gram_eigenvalues

    points = kernel.points(X)
    n, d = points.shape
    if kernel.expansion is None and parameters.get("d") is not None:
        kernel.points(X, whole(parameters["d"], "d", 1, 1000))
    values, used = gram_eigenvalues(kernel, points)
    decay = kernel.expansion.decay if kernel.expansion else None
    zeta = parameters.get("zeta") or (decay[1] if decay else 0)
    fit, why = None, list[str]()
    if kernel.max_nu is None:
        why = [_TOO_SMOOTH]
    elif len(values) <= LEAST_RANKS:
        why = [prose("no estimate of $beta$: the Gram matrix has too few eigenvalues")]
    else:
        fit, why = _fit(values, ranks, zeta, False, d)
    which = f"{used:,} of your {n:,}" if used < n else f"your {n:,}"
    how = f"the eigenvalues are estimates, from the Gram matrix of {which} points in dimension {d}"
    shown = values[: max(count or len(values), fit.last if fit else 0)]
    return _estimated(kernel, shown, fit, *why, how)


def _estimated(kernel: Kernel, values: Array, fit: DecayFit | None, *how: str) -> SpectrumSummary:
    assumed = [prose("assumes that {}", kernel.assumption)] * bool(kernel.assumption)
    return SpectrumSummary(kernel.description, (), values, fit, (*how, _NO_SUMS, *assumed))
