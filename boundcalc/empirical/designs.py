"""Seeded designs in a box: random, regular, greedy, and some that are bad on purpose."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from boundcalc.answers.answer import Answer
from boundcalc.answers.document import Table
from boundcalc.empirical.arrays import Array, coordinate_names, every_digit, require_size
from boundcalc.empirical.densities import DENSITIES, Density
from boundcalc.empirical.domain import CUBE, BoxLike, Domain
from boundcalc.empirical.fill import FillDistance
from boundcalc.empirical.sampling.trials import Progress, generator
from boundcalc.errors import InputError, unknown

if TYPE_CHECKING:
    from boundcalc.empirical.kernels.base import Kernel

Generator = np.random.Generator

MAX_GREEDY_POINTS = 20_000
GRIDS = ("grid", "sorted-grid")
GREEDY = ("farthest", "power-greedy")


@dataclass(frozen=True, eq=False)
class DesignListing(Answer):
    """A design's points, with the name and seed that give them again."""

    name: str
    seed: int
    points: Array
    heading: Sequence[str] = field(default=(), kw_only=True)
    unlisted: int = field(default=0, kw_only=True)  # how many of the first points are not shown

    @property
    def listed(self) -> Array:
        return self.points[self.unlisted :]

    def as_table(self) -> Table:
        names = self.heading or coordinate_names(self.points.shape[1])
        return Table(names, list(map(every_digit, self.listed)))

    def as_dict(self) -> dict[str, Any]:
        (n, d), rows = map(str, self.points.shape), self.as_table().rows
        return {"design": self.name, "n": n, "d": d, "seed": str(self.seed), "points": rows}


def grid_fill_distance(q: int, d: int, domain: Domain = CUBE) -> FillDistance:
    """Half a cell's diagonal, √d/(2q) in the unit cube, for the grid and the sorted grid."""
    square = sum(side**2 for side in domain.box.sides(d)) / Fraction(4 * q * q)
    return FillDistance.exactly(domain, domain.grid_size(q, d), square, domain.box.corners(d)[0])


def vertex_grid(q: int, d: int, domain: Domain = CUBE) -> Array:
    """q equally spaced values on each axis, ends included, as far as they lie in the domain."""
    if q < 2:
        raise InputError(f"a vertex grid has at least {domain.grid_size(2, d):,} points here")
    return _tensor_grid(lambda cells: cells / (q - 1), q, d, domain)


def chebyshev_grid(q: int, d: int, domain: Domain = CUBE) -> Array:
    """The q zeros of Chebyshev's T_q on each axis, as far as they lie in the domain."""
    return _tensor_grid(lambda j: (1 + np.sin(np.pi * (2 * j + 1 - q) / (2 * q))) / 2, q, d, domain)


TENSOR_GRIDS = {"vertex-grid": vertex_grid, "chebyshev": chebyshev_grid}


def _tensor_grid(node: Callable[[Array], Array], q: int, d: int, domain: Domain) -> Array:
    """`node` gives the places in [0, 1] of the indices 0 to q − 1."""
    cells = (Domain(group=domain.group).grid(q, d) * q).astype(np.intp)
    return domain.canonical(domain.box.from_unit(node(np.arange(q, dtype=float))[cells]))


def sobol(n: int, d: int, rng: Generator) -> Array:
    """The first n points of a scrambled Sobol sequence."""
    from scipy.stats import qmc

    return qmc.Sobol(d, rng=rng).random_base2((n - 1).bit_length())[:n]


def _farthest_rows(candidates: Array, known: int, n: int, progress: Progress | None) -> list[int]:
    """n rows after the first `known`, or from the most central, each farthest from those before."""
    columns = np.ascontiguousarray(candidates.T)
    norms = (columns**2).sum(axis=0)
    squares = np.full(len(candidates), np.inf)
    central = int(((candidates - candidates.mean(axis=0)) ** 2).sum(axis=1).argmin())
    chosen = [0 if known else central]
    for _ in range(known + n - 1):
        last = chosen[-1]
        np.minimum(squares, norms + norms[last] - (2 * candidates[last]) @ columns, out=squares)
        chosen.append(len(chosen) if len(chosen) < known else int(squares.argmax()))
        if progress:
            progress(len(chosen), known + n)
    return chosen[known:]


def _corners(n: int, d: int, rng: Generator) -> Array:
    """Points within 1/10 of the corners, in each coordinate."""
    return np.abs(rng.integers(0, 2, (n, d)) - rng.random((n, d)) / 10)


def _clusters(n: int, d: int, rng: Generator) -> Array:
    """Groups of about 8 points, each far smaller than the spaces between them."""
    groups = -(-n // 8)
    side = groups ** (-1 / d) / 20
    return (1 - side) * rng.random((groups, d))[np.arange(n) % groups] + side * rng.random((n, d))


def _hole(n: int, d: int, rng: Generator) -> Array:
    """Even points but for an empty ball, twice their spacing in radius, about a random point.

    The centre is often on the boundary, where interpolation has to extrapolate.
    """
    centre = np.clip(2 * rng.random(d) - 0.5, 0, 1)
    candidates = sobol(2 * n, d, rng)
    distances = np.linalg.norm(candidates - centre, axis=1)
    radius = min(2 * np.sqrt(d) * n ** (-1 / d), np.sort(distances)[n])
    return candidates[distances >= radius][:n]


UNFAVOURABLE: dict[str, Callable[[int, int, Generator], Array]] = {
    "corners": _corners,
    "clusters": _clusters,
    "hole": _hole,
}
DESIGNS = (*DENSITIES, *GRIDS, *TENSOR_GRIDS, "sobol", *GREEDY, *UNFAVOURABLE)


def design(
    name: str | Density,
    n: int,
    d: int,
    *,
    sorted: bool = False,
    box: BoxLike = None,
    seed: int | Generator = 0,
    kernel: "Kernel | None" = None,
    progress: Progress | None = None,
) -> Array:
    """n points of the design `name`, one a row; a grid is the largest with at most n points.

    They lie in `box` = (lo, hi), or else the kernel's box or the unit cube. With `sorted`, they lie
    in its sorted simplex, and no two are in one orbit.
    """
    domain = design_domain(sorted, box, kernel)
    return design_in(domain, name, n, d, seed=seed, kernel=kernel, progress=progress)


def design_domain(sorted: bool, box: BoxLike, kernel: "Kernel | None") -> Domain:
    return Domain.of(sorted, kernel.domain.box if kernel and box is None else box)


def design_in(
    domain: Domain,
    name: str | Density,
    n: int,
    d: int,
    *,
    seed: int | Generator = 0,
    kernel: "Kernel | None" = None,
    progress: Progress | None = None,
) -> Array:
    require_size(n, d)
    n, d = int(n), int(d)
    rng = seed if isinstance(seed, Generator) else generator(seed)
    if name in GRIDS:
        domain = Domain.of(True, domain.box) if name == "sorted-grid" else domain
        return domain.grid(domain.grid_side(n, d), d)
    if isinstance(name, str) and name in TENSOR_GRIDS:
        return TENSOR_GRIDS[name](domain.grid_side(n, d), d, domain)
    if isinstance(name, str) and name in GREEDY:
        require_greedy(name, n, kernel)
        return greedy_points(domain, name, np.empty((0, d)), n, rng, kernel, progress=progress)
    if isinstance(name, Density):
        points = name.sample(n, d, rng)
    elif name in DENSITIES:
        points = DENSITIES[name].sample(n, d, rng)
    elif name in DESIGNS:
        points = UNFAVOURABLE.get(name, sobol)(n, d, rng)
    else:
        raise unknown("design", str(name), DESIGNS)
    return domain.canonical(domain.box.from_unit(points))


def _candidates(domain: Domain, n: int, d: int, rng: Generator) -> Array:
    """Enough points to choose n from."""
    # Stretching puts some candidates on the boundary, where the farthest points tend to be.
    count = max(8 * n, 4096)
    stretched = np.clip(0.5 + (sobol(count, d, rng) - 0.5) * (1 + count ** (-1 / d)), 0, 1)
    inner = domain.canonical(domain.box.from_unit(stretched))
    return np.unique(np.vstack([domain.vertices(d), inner]), axis=0)


def require_greedy(name: str, n: int, kernel: "Kernel | None") -> None:
    if n > MAX_GREEDY_POINTS:
        raise InputError(f"the design {name} is limited to {MAX_GREEDY_POINTS:,} points")
    if name == "power-greedy" and kernel is None:
        raise InputError("the design power-greedy needs a kernel")


def greedy_points(
    domain: Domain,
    name: str,
    given: Array,
    n: int,
    rng: Generator,
    kernel: "Kernel | None",
    *,
    ridge: float = 0.0,
    until: float = 0.0,
    hints: Sequence[Sequence[float]] = (),
    progress: Progress | None = None,
) -> Array:
    """n points to follow the `given`, or fewer once P ≤ `until` at the `hints` and candidates."""
    known, d = given.shape
    pool = np.vstack([domain.canonical(given), *hints, _candidates(domain, known + n, d, rng)])
    if kernel is None or name == "farthest":
        form = kernel.plain.stretched(d) if kernel else None
        units = np.array(form.scales if form else domain.box.sides(d), float)
        return pool[_farthest_rows((pool - domain.box.lower) / units, known, n, progress)]
    from boundcalc.empirical.greedy import further_points
    from boundcalc.empirical.kernels.ridged import with_ridges

    # A candidate is a noisy run too, so its squared power is larger by the ridge.
    if ridge:
        kernel, pool = with_ridges(kernel.plain, kernel.points(pool), np.full(len(pool), ridge))
        until = until and math.sqrt(until**2 + ridge)
    return further_points(kernel, pool[:known], pool[known:], n, until, progress)[:, :d]
