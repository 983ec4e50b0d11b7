"""Where next: further points for a design, so many or until the certified error is reached."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Outcome
from boundcalc.empirical.arguments import Real, between, whole
from boundcalc.empirical.arrays import Array, require_size
from boundcalc.empirical.certification.cells import PowerBracket, max_power, require_certifiable
from boundcalc.empirical.designs import (
    GREEDY,
    MAX_GREEDY_POINTS,
    DesignListing,
    design_domain,
    greedy_points,
    require_greedy,
)
from boundcalc.empirical.domain import BoxLike
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.invariant import Sorted
from boundcalc.empirical.sampling.trials import Progress, generator
from boundcalc.errors import InputError
from boundcalc.numeric.digits import outward

USUAL_LIMIT = 2000
BUDGET = 20.0

_MAX_CERTIFICATES = 8
_LEAST_BATCH = 512


@dataclass(frozen=True, eq=False)
class ExtendedDesign(DesignListing):
    """`points` are the given ones, then the `added`. `power` brackets their worst-case error.

    With a `ridge` it brackets the largest posterior standard deviation.
    """

    added: int
    target: float | None = None
    power: PowerBracket | None = None
    obstacle: str = ""  # why the target was not reached
    ridge: float = 0.0

    @property
    def new_points(self) -> Array:
        return self.points[len(self.points) - self.added :]

    @property
    def reached(self) -> bool:
        return not self.obstacle

    @property
    def outcome(self) -> Outcome:
        return Outcome.ANSWERED if self.reached else Outcome.UNDECIDED

    @property
    def sentence(self) -> str:
        added = f"added {self.added:,} point{'s' * (self.added != 1)}, for {len(self.points):,}"
        if self.power is None:
            return f"{added} in all"
        lower, upper = outward(self.power, 4).values()
        what = "largest posterior sd" if self.ridge else "worst-case error for ‖f‖ ≤ 1"
        error = f"{added} in all: the certified {what} is"
        if self.reached:
            return f"{error} at most {upper}"
        return f"{self.target:g} was not reached {self.obstacle}; {error} from {lower} to {upper}"

    def as_table(self) -> Table:
        return replace(super().as_table(), notes=[self.sentence])

    def as_dict(self) -> dict[str, Any]:
        record = {**super().as_dict(), "added": str(self.added)}
        if self.power is not None:
            record |= {"until": repr(self.target), "reached": self.reached, **outward(self.power)}
        return record | {"notes": [self.sentence]}


def extend_design(
    X: ArrayLike | None,
    kernel: Kernel | None = None,
    *,
    n: int | None = None,
    until: Real | None = None,
    name: str = "power-greedy",
    d: int | None = None,
    sorted: bool = False,
    box: BoxLike = None,
    ridge: Real = 0,
    budget: float = BUDGET,
    seed: int = 0,
    progress: Progress | None = None,
) -> ExtendedDesign:
    """X with n more points, or with enough that the certified error for ‖f‖ ≤ 1 is at most `until`.

    With both, n is the most to add; it is 2,000 by default. With no X, give the dimension d.
    For noisy runs give the fit's `ridge`: `until` then bounds the posterior standard deviation.
    `budget` limits the work of each certificate, in rough seconds.
    """
    ridge = float(between(ridge, "the ridge", 0, 1e100))
    if name != "power-greedy" and (until is not None or ridge):
        raise InputError("--until and --ridge need the design power-greedy")
    if name not in GREEDY:
        raise InputError("--extend needs the design power-greedy or farthest")
    if n is None and until is None:
        raise InputError("say how many points to add with --n, or the error to reach with --until")
    domain = design_domain(sorted or bool(kernel and kernel.domain.is_sorted), box, kernel)
    if X is not None:
        points = domain.box.points(X)
    elif d is not None:
        require_size(1, d)
        points = np.empty((0, d))
    else:
        raise InputError("give the dimension with --d, or points to extend")
    if d not in (None, points.shape[1]):
        raise InputError(f"the points have {points.shape[1]} coordinates, not {d}")
    (start, d), n = points.shape, whole(USUAL_LIMIT if n is None else n, "n", 1, MAX_GREEDY_POINTS)
    require_greedy(name, start + n, kernel)
    if kernel and name == "power-greedy":
        if not np.array_equal(domain.box.corners(d), kernel.domain.box.corners(d)):
            raise InputError("the box must be the kernel's own: make the kernel with box=")
        kernel = Sorted(kernel) if sorted and not kernel.domain.is_sorted else kernel
    further = partial(greedy_points, domain, name, rng=generator(seed), kernel=kernel, ridge=ridge)
    if until is None or kernel is None:
        new = further(points, n, progress=progress)
        return ExtendedDesign(name, seed, np.vstack([points, new]), len(new))

    # The candidates only propose when to stop. If the certificate disagrees, aim lower.
    aim = target = float(between(until, "the error to reach", 1e-100, 1e100))
    require_certifiable(kernel, budget)
    obstacle, before = "within the work of certifying, which --budget sets", np.inf
    worst: list[tuple[float, ...]] = []  # Where certificates found the error largest.
    for _ in range(_MAX_CERTIFICATES):
        while (room := start + n - len(points)) > 0:
            batch = min(room, max(len(points), _LEAST_BATCH)) if len(points) else 1
            new = further(points, batch, until=aim if len(points) else 0.0, hints=worst)
            points = np.vstack([points, new])
            if progress:
                progress(len(points) - start, n)
            if len(new) < batch:
                break
        power = max_power(kernel, points, ridge=ridge, target=target, budget=budget)
        if power.upper <= target or len(points) == start + n:
            obstacle = f"within the limit of {n:,} more points, which --n sets"
            break
        if not power.converged and power.upper > 0.95 * before:
            break
        worst, before = [*worst, power.point], power.upper
        aim = min(aim, power.lower or aim) * float(np.clip(target / power.upper, 0.5, 0.98))
    obstacle = obstacle if power.upper > target else ""
    return ExtendedDesign(name, seed, points, len(points) - start, target, power, obstacle, ridge)
