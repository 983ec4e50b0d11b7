"""An experiment's design: its points, its fill distances, and whether the entry speaks of it."""

from dataclasses import dataclass, replace
from functools import cached_property

from numpy.random import Generator

from boundcalc.catalogue.catalogue import Formula
from boundcalc.empirical.arrays import Array, require_size
from boundcalc.empirical.checks.exact_values import at_most, ends_of
from boundcalc.empirical.checks.experiment import FILL_DISTANCES, Case, Experiment
from boundcalc.empirical.checks.observations import Observation
from boundcalc.empirical.checks.rows import CheckRow, CheckVerdict
from boundcalc.empirical.densities import DENSITIES, Density
from boundcalc.empirical.designs import GRIDS, design_in, grid_fill_distance
from boundcalc.empirical.domain import CUBE, SIMPLEX, Domain
from boundcalc.empirical.fill.distance import WIDTH, FillDistance, fill_distance
from boundcalc.language.prose import prose
from boundcalc.numeric.digits import float_text

NOT_RANDOM = "the bound is for independent random points"


def design_name(experiment: Experiment) -> str | Density | None:
    """The design asked for, or the one that suits the entry. None for the user's own points."""
    if experiment.points is not None:
        return None
    is_random = experiment.setting["design"] == "random" or _may_fail(experiment)
    return experiment.design or ("uniform" if is_random else "grid")


def _may_fail(experiment: Experiment) -> bool:
    return experiment.formula.statement.probability is not None


def has_random_design(experiment: Experiment) -> bool:
    return isinstance(name := design_name(experiment), Density) or name in DENSITIES


def trial_count(experiment: Experiment) -> int:
    """Grids and the user's own points are the same in every trial."""
    usual = 200 if _may_fail(experiment) and has_random_design(experiment) else 1
    return 1 if design_name(experiment) in (None, *GRIDS) else experiment.trials or usual


def distinct_designs(experiment: Experiment, cases: list[Case]) -> list[Case]:
    """The cases, with one only of those that lead to the same grid."""
    if design_name(experiment) not in GRIDS:
        return cases
    domain, distinct = _drawn_in(experiment), {}
    for case in cases:
        require_size(case["n"], case["d"])
        distinct[*(case | {"n": domain.grid_side(case["n"], case["d"])}).values()] = case
    return list(distinct.values())


def design_note(experiment: Experiment) -> str:
    name, trials = design_name(experiment), trial_count(experiment)
    if name is None:
        return f"design: the points {f'in {experiment.source}' if experiment.source else 'given'}"
    if name in GRIDS:
        grid = "sorted grid" if _drawn_in(experiment).is_sorted else "grid"
        return f"design: the largest {grid} within the size asked"
    worst = f", the worst of {trials:,} trials" if trials > 1 and not _may_fail(experiment) else ""
    return f"design: {getattr(name, 'name', name)}, seed {experiment.seed}{worst}"


def _drawn_in(experiment: Experiment) -> Domain:
    """An entry that compares the two fill distances needs its points unsorted."""
    if experiment.design == "sorted-grid":
        return SIMPLEX
    return CUBE if experiment.domain.is_sorted and "h" in experiment.uses else experiment.domain


@dataclass(frozen=True, eq=False)
class MeasuredDesign:
    experiment: Experiment
    points: Array
    width: float = WIDTH

    @classmethod
    def draw(cls, experiment: Experiment, n: int, d: int, rng: Generator) -> "MeasuredDesign":
        if (name := design_name(experiment)) is None:
            assert experiment.points is not None
            return cls(experiment, experiment.points)
        kernel = experiment.interpolating_kernel() if name == "power-greedy" else None
        points = design_in(_drawn_in(experiment), name, n, d, seed=rng, kernel=kernel)
        return cls(experiment, points)

    @cached_property
    def fill(self) -> FillDistance:
        """The fill distance in the entry's own domain."""
        return self._fill_in(self.experiment.domain)

    def _fill_in(self, domain: Domain) -> FillDistance:
        """A built-in grid's is that of its exact centres, before they are rounded to floats."""
        (n, d), drawn_in = self.points.shape, _drawn_in(self.experiment)
        if design_name(self.experiment) in GRIDS and (drawn_in in (domain, CUBE) or d == 1):
            return grid_fill_distance(drawn_in.grid_side(n, d), d)
        return fill_distance(self.points, domain.is_sorted, box=domain.box, width=self.width)

    def judge(self, case: Case, observed: Observation) -> CheckRow:
        """The verdict at this design's fill distance, if the entry speaks of such a design."""
        experiment = self.experiment
        if "n" in case:
            case = case | {"n": len(self.points)}
        own = "h_sort" if experiment.domain.is_sorted else "h"
        fills = {own: ends_of(self.fill)}
        for key in FILL_DISTANCES & experiment.uses - {own}:
            fills[key] = ends_of(self._fill_in(Domain.of(key == "h_sort")))
        row = experiment.judge(case, observed, fills)
        if row.verdict is CheckVerdict.NOT_APPLICABLE or not (objection := self._objection(case)):
            return row
        verdict, reason = objection
        return replace(row, verdict=verdict, reason=reason, bound=None, slack=None, vacuous=None)

    def _objection(self, case: Case) -> tuple[CheckVerdict, str] | None:
        """A bound in n alone assumes a fill distance, and says nothing of a worse design."""
        experiment, wanted = self.experiment, self.experiment.setting["design"]
        silent = CheckVerdict.NOT_APPLICABLE
        if wanted == "random" and not has_random_design(experiment):
            return silent, NOT_RANDOM
        is_grid = design_name(experiment) in GRIDS
        if wanted not in ("covering", "grid") or (wanted == "grid" and is_grid):
            return None
        if not (promises := _promised_fill(experiment)):
            return silent, f"the bound is for a {wanted} design"
        for name in promises:
            assumed = experiment.evaluate({"n": len(self.points)} | case, name)
            if assumed.enclosure is None:
                return silent, prose("${}$, which the bound assumes, has no value here", name)
            tree = assumed.statement.tree
            lower, upper = (at_most(end, tree, assumed) for end in ends_of(self.fill))
            if not upper:
                words = "the design's fill distance, ${}$, is above the ${}$ of ${}$ that the bound"
                numbers = float_text(self.fill.upper, 4, "up"), assumed.enclosure.rounded("down", 4)
                reason = prose(f"{words} assumes", *numbers, name)
                return silent if lower is False else CheckVerdict.INCONCLUSIVE, reason
        return None


def _promised_fill(experiment: Experiment) -> list[str]:
    """The bounds on h in n that the entry rests on, or else those for its kind of design."""
    catalogue, wanted = experiment.formula.catalogue, experiment.setting

    def promises(formula: Formula) -> bool:
        return (
            formula.quantity is not None
            and (formula.quantity.check, formula.kind) == ("fill_distance", "upper")
            and all(formula.statement.setting[key] == wanted[key] for key in ("domain", "design"))
        )

    used = [name for name in experiment.formula.rests_on if promises(catalogue[name])]
    return used or [name for name in catalogue if promises(catalogue[name])]
