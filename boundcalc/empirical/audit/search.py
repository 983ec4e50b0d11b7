"""The search for a counterexample: seeded draws, then changes to the closest call so far."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from boundcalc.catalogue.catalogue import Formula
from boundcalc.empirical.audit.attempts import KERNEL_OPTIONS, Attempt, SearchReport
from boundcalc.empirical.checks import check
from boundcalc.empirical.checks.choices import applies_on_a_grid
from boundcalc.empirical.checks.engine import unenforced
from boundcalc.empirical.checks.observations import Measured
from boundcalc.empirical.checks.registry import check_of
from boundcalc.empirical.checks.rows import CheckVerdict
from boundcalc.empirical.checks.spaces import CaseSpace, Options
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.registry import make_kernel
from boundcalc.empirical.sampling.trials import generator
from boundcalc.errors import BoundcalcError
from boundcalc.numeric.context import Context

_DRAWS = 100
_SLOPE_ALLOWANCE = 1.25
_SAMPLED = (Measured.FREQUENCY, Measured.QUANTILE)


@dataclass(frozen=True)
class Searcher:
    """`fixed` holds the parameters that the user set, and `kernel` the user's kernel."""

    formula: Formula
    fixed: Mapping[str, Any]
    kernel: Kernel | None
    seed: int

    def search(self, cases: int, seconds: float) -> SearchReport:
        """Up to `cases` different cases. It stops at a counterexample, or after `seconds`."""
        rng, start = generator(self.seed), time.monotonic()
        tried: list[tuple[Options, Attempt]] = []
        seen: list[Options] = []
        errors: list[BoundcalcError] = []
        notes = []
        for count in range(cases):
            if count and time.monotonic() - start > seconds:
                notes.append(f"the time limit stopped the search after {count} of {cases} cases")
                break
            near = _closest_call(tried) if count >= cases // 2 else None
            if (drawn := self._draw(near, seen, rng)) is None:
                break
            seen.append(self._space.options(drawn, self.fixed))
            try:
                tried.append((drawn, self._confirmed(seen[-1])))
            except BoundcalcError as error:
                errors.append(error)
                continue
            if tried[-1][1].row.verdict is CheckVerdict.VIOLATED:
                break
        if not tried:
            raise errors[0]
        if errors:
            notes.append(f"{len(errors)} more could not be run, the first because {errors[0]}")
        if self._space.fits_slope or self.formula.statement.asymptotic:
            notes.append("it is asymptotic, so no case can refute it, whatever the ratio")
        attempts = tuple(attempt for _, attempt in tried)
        if attempts[-1].row.verdict is CheckVerdict.VIOLATED:
            notes += unenforced(self.formula)
        if {each.row.vacuous for each in attempts if each.row.verdict is CheckVerdict.HOLDS} == {
            True
        }:
            notes.append("it was vacuous wherever it held, so no case put it to the test")
        allowance = _SLOPE_ALLOWANCE if self._space.fits_slope else 1
        return SearchReport(self.formula.name, attempts, tuple(notes), allowance)

    @cached_property
    def _space(self) -> CaseSpace:
        return check_of(self.formula).space

    def _draw(
        self, near: Options | None, seen: list[Options], rng: np.random.Generator
    ) -> Options | None:
        """A new case, inside the entry's conditions if one is found. None if all have been seen."""
        settled = {*self.fixed, *((*KERNEL_OPTIONS, "spare") if self.kernel else ())}
        space = {k: v for k, v in self._space.for_entry(self.formula).items() if k not in settled}
        outside = None
        for attempt in range(_DRAWS):
            drawn = {key: values[rng.integers(len(values))] for key, values in space.items()}
            if not (seen or attempt):
                drawn = {key: values[0] for key, values in space.items()}
            elif near and attempt < _DRAWS // 2:
                changed = rng.choice(list(drawn), 1 + attempt // 10)
                drawn = near | {str(key): drawn[key] for key in changed}
            if self._space.options(drawn, self.fixed) not in seen:
                if self._may_apply(drawn):
                    return drawn
                outside = drawn
        return None if seen else outside

    def _may_apply(self, drawn: Options) -> bool:
        symbols = self.formula.catalogue.symbols
        case = {key: value for key, value in drawn.items() if key in symbols} | dict(self.fixed)
        largest = self.kernel.max_nu if self.kernel else None
        if largest is not None and int(case.get("nu", 0)) > largest:
            return False
        return applies_on_a_grid(self.formula, case)

    def _confirmed(self, options: Options) -> Attempt:
        """Among many cases one may pass its confidence limit by chance, but hardly twice."""
        attempt = self._attempt(options, self.seed)
        seen = attempt.row.observed
        if attempt.row.verdict is CheckVerdict.VIOLATED and seen and seen.kind in _SAMPLED:
            return self._attempt(options, self.seed + 1)
        return attempt

    def _attempt(self, options: Options, seed: int) -> Attempt:
        values, kernel = dict[str, Any](options), self.kernel
        if "kernel" in values:
            shape = {key: values.pop(key, None) for key in KERNEL_OPTIONS[1:]}
            kernel = make_kernel(values.pop("kernel"), **shape)
        design, trials = values.pop("design", None), int(values.pop("trials", 0)) or None
        context = Context(self.formula.catalogue, {**values, **self.fixed}, kernel=kernel)
        result = check(self.formula.name, design=design, trials=trials, seed=seed, context=context)
        fixed = {key: str(value) for key, value in self.fixed.items()}
        return Attempt(options | fixed | ({"seed": str(seed)} if seed else {}), result.gravest)


def _closest_call(tried: list[tuple[Options, Attempt]]) -> Options | None:
    """The case with the largest ratio of truth to bound. A wide bracket is no sign of failure."""
    best, largest = None, 0.0
    for drawn, attempt in tried:
        seen, holds = attempt.row.observed, attempt.row.verdict is CheckVerdict.HOLDS
        if (attempt.ratio or 0) > largest and (
            holds or not seen or seen.kind is not Measured.BRACKET
        ):
            best, largest = drawn, attempt.ratio or 0
    return best
