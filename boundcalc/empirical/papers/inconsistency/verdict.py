"""Corollary 3.8 of Inconsistency, decided exactly: in which norms interpolation is inconsistent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from boundcalc.answers.answer import Answer, Record
from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Status, Word
from boundcalc.empirical.kernels.registry import family_of
from boundcalc.empirical.released_names import in_released_names
from boundcalc.errors import InputError
from boundcalc.language.grammar import parse
from boundcalc.language.prose import join, maths, prose
from boundcalc.language.tree import Node, call, name, number, substitute
from boundcalc.numeric.context import Context
from boundcalc.numeric.digits import estimate_text
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, decide
from boundcalc.numeric.evaluation import evaluate
from boundcalc.numeric.parameters import Bindings
from boundcalc.numeric.results import Result

if TYPE_CHECKING:
    from boundcalc.empirical.spectral.decay import DecayFit

_EXPONENTS = {
    "threshold": prose("threshold of $gamma$"),
    "exponent": prose("exponent of $n$"),
    "log_exponent": prose("exponent of $log n$"),
}
_M_FINITE = prose("$M$ is finite at $alpha_star$, so the power of $log n$ applies")
_M_UNKNOWN = prose(
    "$M$ is not known to be finite at $alpha_star$, so the exponent loses any $epsilon > 0$"
)
_ZETA_ABOVE_ONE = prose("a finite $M$ at $alpha_star = 1/beta$ needs $zeta > 1$")
_LOW_ZETA = prose("at the threshold, a low enough $zeta$ means inconsistent")


class Generalisation(Word):
    """What a theorem says of interpolating noisy data."""

    INCONSISTENT = "inconsistent"
    POOR = "generalizes poorly"
    NO_CONCLUSION = "no conclusion"


INCONSISTENT, POOR, NO_CONCLUSION = Generalisation


@dataclass(frozen=True)
class Conclusion(Record):
    """What one theorem says. `verdict` is None if it depends on an unset gamma: see `ranges`."""

    verdict: Generalisation | None
    threshold: Result
    exponent: Result
    log_exponent: Result | None  # only where M is finite at alpha_star
    ranges: Mapping[Generalisation, str]  # the values of gamma for each verdict that occurs

    json_keys = "verdict ranges"

    def as_dict(self) -> dict[str, Any]:
        record = super().as_dict()
        for key in _EXPONENTS:
            record[key], record[f"{key}_exact"] = self._texts(key)
        return record

    def _texts(self, key: str) -> tuple[str | None, str | None]:
        """The decimal, if there is one, and the exact form."""
        result: Result | None = getattr(self, key)
        exact = None if result is None or result.exact is None else str(result.exact)
        return str(result.enclosure) if result and result.enclosure else exact, exact

    def cell(self, key: str, is_estimate: bool = False) -> str:
        decimal, exact = self._texts(key)
        if is_estimate and decimal and (value := getattr(self, key).value) is not None:
            return prose("about ${}$", estimate_text(value, 3))
        return maths(exact or decimal or "")


@dataclass(frozen=True)
class Inconsistency(Conclusion, Answer):
    """The printed theorem's conclusion, with that of our sharper one in `sharp`."""

    sharp: Conclusion
    parameters: Mapping[str, str]
    notes: tuple[str, ...]
    assumes: tuple[str, ...]  # of both theorems; without noise, neither says anything
    estimate: "DecayFit | None" = None  # of beta, if the verdict rests on one

    json_keys = "verdict ranges sharp parameters assumes notes"

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | ({"estimate": self.estimate.as_dict()} if self.estimate else {})

    def as_table(self) -> Table:
        both = (self, self.sharp)
        rows: list[tuple[str, ...]] = [
            (label, *(side.cell(key, bool(self.estimate)) for side in both))
            for key, label in _EXPONENTS.items()
            if self.cell(key)
        ]
        if "gamma" in self.parameters:
            rows.insert(0, ("verdict", *(side.verdict or "" for side in both)))
        else:
            verdicts = dict.fromkeys([*self.ranges, *self.sharp.ranges])
            rows += [(v, *(side.ranges.get(v, "never") for side in both)) for v in verdicts]
        rows.append(("needs", "noise", "noise"))  # A row, since CSV has no notes.
        if self.estimate:
            rows.append(("rests on", "an estimate", "an estimate"))
        notes = [
            "The exponents are asymptotic, and the sharper theorem is model-written and "
            "unrefereed.",
            *(prose("Assumes: {}.", text) for text in self.assumes),
            *(prose("Note: {}.", text) for text in self.notes),
        ]
        title = join(", ", (prose("${} = {}$", *pair) for pair in self.parameters.items()))
        return Table(("", "Theorem 3.7", "sharper (ours)"), rows, title, notes)

    @property
    def stated_results(self) -> list[Result]:
        """What LaTeX and notebooks set as equations, above `stated_remarks`."""
        return [result for key in _EXPONENTS if (result := getattr(self, key)) is not None]

    @property
    def stated_remarks(self) -> list[str]:
        ranges = join("; ", (prose("{} for {}", *pair) for pair in self.ranges.items()))
        return [
            prose("The verdict on interpolation: {}.", self.verdict or ranges),
            prose("This assumes that {}.", join("; ", self.assumes)),
        ]


def _holds(relation: str, left: Node, right: Node, bindings: Bindings) -> bool:
    return decide(bindings.statement(call(relation, left, right)).tree, bindings.numbers)


def _conclusion(bindings: Bindings, suffix: str, finite_m: bool, digits: int) -> Conclusion:
    threshold, exponent, log_exponent = (
        name(f"inconsistency_{part}{suffix}") for part in ("threshold", "exponent", "log_exponent")
    )
    results = [Result.of(tree, bindings, digits) for tree in (threshold, exponent)]
    # At the threshold the power of n is 0, so the power of log n decides.
    at_threshold = POOR
    if finite_m and "zeta" in bindings.given:
        there = Node("at", (threshold,), (log_exponent.value, ("gamma",)))
        at_threshold = INCONSISTENT if _holds("gt", there, number(0), bindings) else POOR
    ranges = _ranges(results[0], at_threshold, bindings)
    verdict = next(iter(ranges)) if len(ranges) == 1 else None
    if "gamma" in bindings.given:
        if results[1].status is Status.INVALID or _holds("lt", exponent, number(0), bindings):
            verdict = NO_CONCLUSION
        else:
            verdict = INCONSISTENT if _holds("gt", exponent, number(0), bindings) else at_threshold
    logarithmic = Result.of(log_exponent, bindings, digits) if finite_m else None
    return Conclusion(verdict, results[0], results[1], logarithmic, ranges)


def _ranges(
    threshold: Result, at_threshold: Generalisation, bindings: Bindings
) -> dict[Generalisation, str]:
    if _holds("ge", threshold.written, number(1), bindings):
        return {NO_CONCLUSION: maths("0 <= gamma < 1")}
    edge = threshold.exact if threshold.exact is not None else threshold.name
    ranges: dict[Generalisation, str] = {}
    if _holds("gt", threshold.written, number(0), bindings):
        ranges[NO_CONCLUSION] = prose("$0 <= gamma < {}$", edge)
    if at_threshold == POOR:
        ranges[POOR] = prose("$gamma = {}$", edge)
    relation = "<" if at_threshold == POOR else "<="
    return ranges | {INCONSISTENT: prose("${} {} gamma < 1$", edge, relation)}


def _with_family(question: Context, kernel: str, smoothness: Any) -> tuple[Context, str]:
    """The question with the indices that the kernel has, and the reason that it has them."""
    family, given = family_of(kernel), question.parameters
    key, decay = family.name, family.decay
    if isinstance(decay, str):
        raise InputError(f"the theorem needs a power law, and for the {key} kernel {decay}")
    settled = {"alpha_star", *(("beta", "zeta") if decay.beta or decay.of_kernel else ())}
    for fixed in sorted((settled - {*family.options}) & given.keys()):
        raise InputError(f"the kernel {key} fixes {fixed}, so it cannot be given too")
    indices: dict[str, Any] = {"alpha_star": "embedding_index_bounded"}
    if decay.of_kernel:
        formula, zeta = decay.of_kernel(family.make_for(given, smoothness=smoothness))
        indices |= {"beta": _beta(key, str(formula), None, question), "zeta": zeta}
    elif decay.beta:
        if smoothness is None:
            smoothness, question = given.get("r_besov"), question.without("r_besov")
        indices |= {"beta": _beta(key, decay.beta, smoothness, question), "zeta": 0}
    return question.with_values(indices), decay.reason


def _beta(kernel: str, formula: str, smoothness: Any, question: Context) -> Node:
    """A formula in d and r_besov, with their values put in."""
    catalogue = question.catalogue
    if ("r_besov" in catalogue.statement(formula).parameters) != (smoothness is not None):
        fault = "needs a" if smoothness is None else "has no"
        raise InputError(f"the kernel {kernel} {fault} smoothness")
    beta = evaluate(
        formula, catalogue=catalogue, d=question.parameters.get("d"), r_besov=smoothness
    )
    if beta.status is Status.INVALID:
        raise InputError(f"{kernel} is no RKHS: {next(c for c in beta.conditions if not c.holds)}")
    if beta.unset:
        raise InputError(f"the kernel {kernel} needs the dimension d")
    values = {key: number(value) for key, value in beta.numbers.items()}
    return substitute(beta.statement.tree, values)


def inconsistency(
    *,
    kernel: Any = None,
    smoothness: Any = None,
    points: Any = None,
    eigenvalues: Any = None,
    finite_m: bool = False,
    digits: int = DEFAULT_DIGITS,
    **context: Any,
) -> Inconsistency:
    """The verdict from beta, alpha_star, zeta and gamma, or from a kernel's name.

    `finite_m` states that the embedding is bounded at alpha_star itself. It always is at 1.
    With a kernel and `points`, or with `eigenvalues`, beta is estimated, and so is the verdict.
    """
    question, notes = in_released_names(Context.of(context)), list[str]()
    if points is not None or eigenvalues is not None:
        if (points is None) != (kernel is None) or not (points is None or eigenvalues is None):
            raise InputError("to estimate beta, give a kernel with points, or else eigenvalues")
        if points is not None and isinstance(kernel, str):
            kernel = family_of(kernel).make_for(question.parameters, smoothness=smoothness)
        fit = _fitted(eigenvalues if points is None else kernel, points, question)
        return _from_estimate(fit, question, finite_m, digits)
    if kernel is not None:
        question, reason = _with_family(question, str(kernel), smoothness)
        notes.append(prose("for {}, $alpha_star = 1/beta$", reason))
    elif smoothness is not None:
        raise InputError("a smoothness needs a kernel")
    given = question.parameters
    if missing := [key for key in ("beta", "alpha_star") if key not in given]:
        raise InputError(f"give {' and '.join(missing)}{'' if kernel else ', or a kernel'}")
    bindings = question.bind()
    shown = {
        key: Result.of(key, bindings, DEFAULT_DIGITS)
        for key in ("beta", "alpha_star", "zeta", "gamma")
    }
    for key, result in shown.items():
        if key in given and result.enclosure is None:
            raise InputError(f"{key} must be a number in its domain: {result}")
    finite_m = _is_m_finite(bindings, finite_m, kernel is not None)
    notes.append(_M_FINITE if finite_m else _M_UNKNOWN)
    if finite_m and "zeta" not in given:
        is_least = _holds("eq", name("alpha_star"), parse("1/beta"), bindings)
        notes.append(prose("$zeta$ is not given: {}", _ZETA_ABOVE_ONE if is_least else _LOW_ZETA))
    printed, sharp = (_conclusion(bindings, suffix, finite_m, digits) for suffix in ("", "_sharp"))
    notes += [c.sentence for c in printed.exponent.conditions if c.holds is False]
    notes += bindings.notes(printed.exponent.statement)
    values = {
        key: str(result.exact or result.enclosure) for key, result in shown.items() if key in given
    }
    assumes = printed.exponent.statement.assumes
    return Inconsistency(
        **vars(printed), sharp=sharp, parameters=values, notes=tuple(notes), assumes=assumes
    )


def _fitted(source: Any, points: Any, question: Context) -> "DecayFit":
    from boundcalc.empirical.spectral.summary import spectrum

    if "beta" in question.parameters and not getattr(source, "expansion", None):
        raise InputError("beta is to be estimated, so it cannot be given too")
    given: dict[str, Any] = {key: question.parameters.get(key) for key in ("zeta", "d")}
    summary = spectrum(source, points=points, **given)
    if summary.fit is None:
        raise InputError(summary.notes[0] if summary.notes else "there are too few eigenvalues")
    if not summary.fit.is_power_law:
        raise InputError(f"the theorem needs a power law, and there is {summary.fit.sentence}")
    return summary.fit


def _from_estimate(
    fit: "DecayFit", question: Context, finite_m: bool, digits: int
) -> Inconsistency:
    """The verdict at the estimate of β, kept only if it is the same at both ends of the interval.

    Each threshold rises with β, so the ends decide. β is above 1, and at least 1/α*.
    """
    assumes = [prose("the eigenvalues follow the estimated power law at every later rank")]
    least = 1.001
    if "alpha_star" in question.parameters:
        index = evaluate("alpha_star", context=question.with_values({"beta": f"{fit.beta:.3f}"}))
        is_fixed = evaluate("alpha_star", context=question.without("beta")).value is not None
        least = max(least, 1 / float(index.value) + 0.001) if is_fixed and index.value else least
    else:
        question = question.with_values({"alpha_star": "1/beta"})
        why = "as for bounded eigenfunctions: no eigenvalues can show it"
        assumes.append(prose("$alpha_star = 1/beta$, {}", why))
    if least > fit.beta + fit.uncertainty:
        raise InputError(f"alpha_star is at least 1/beta, which is too large here: {fit.sentence}")
    betas = [f"{max(least, fit.beta + k * fit.uncertainty):.3f}" for k in (-1, 0, 1)]
    at_betas = (question.with_values({"beta": Fraction(beta)}) for beta in betas)
    low, middle, high = (
        inconsistency(finite_m=finite_m, digits=digits, context=q) for q in at_betas
    )
    notes = [prose("the verdict rests on an estimate, and proves nothing; {}", fit.sentence)]
    key = "exponent" if "gamma" in question.parameters else "threshold"
    for beta, end in ((betas[0], low), (betas[2], high)):
        cells = (side.cell(key, True) or "none" for side in (end, end.sharp))
        words = "at $beta = {}$, the {} is {}, and ours is {}"
        notes.append(prose(words, beta, _EXPONENTS[key], *cells))

    def cautious(*sides: Conclusion) -> dict[str, Any]:
        """The ranges of γ are those at the largest β, where the theorem says least."""
        otherwise = NO_CONCLUSION if "gamma" in question.parameters else None
        verdict = sides[0].verdict if len({side.verdict for side in sides}) == 1 else otherwise
        return {"verdict": verdict, "ranges": sides[-1].ranges}

    if middle.ranges != high.ranges:
        notes.append(prose("the verdicts are those at the largest $beta$, where least follows"))
    return replace(
        middle,
        **cautious(low, middle, high),
        sharp=replace(middle.sharp, **cautious(low.sharp, middle.sharp, high.sharp)),
        parameters={**middle.parameters, "beta": betas[1]},
        notes=(*notes, *middle.notes),
        assumes=(*middle.assumes, *assumes),
        estimate=fit,
    )


def _is_m_finite(bindings: Bindings, stated: bool, from_family: bool) -> bool:
    """At alpha_star = 1/beta a finite M needs zeta > 1, and in the families that is enough."""
    if _holds("eq", name("alpha_star"), number(1), bindings):
        return True
    if "zeta" in bindings.given and _holds("eq", name("alpha_star"), parse("1/beta"), bindings):
        summable = _holds("gt", name("zeta"), number(1), bindings)
        if stated and not summable:
            raise InputError("M cannot be finite at alpha_star = 1/beta unless zeta > 1")
        return summable and (stated or from_family)
    return stated
