"""Counterexamples to the Sorting paper's statements on cones, subcubes and fill distances."""

from fractions import Fraction
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.audit.errata import Evidence, EvidenceBasis, EvidenceItem
from boundcalc.empirical.audit.facts import Value, compared, excluded, formula_value, upheld
from boundcalc.empirical.checks.exact_values import ends_of
from boundcalc.empirical.domain import SIMPLEX
from boundcalc.empirical.fill import fill_distance
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.papers.sorting.reproductions.table1 import table1
from boundcalc.language.prose import prose

_STANDARD_ERRORS = 4


def cone_projection(catalogue: Catalogue) -> list[Evidence]:
    """A cone at the origin is inside only if its sine is at most ⟨axis, normal⟩ at each wall."""

    def evidence(d: int) -> Evidence:
        axis = SIMPLEX.vertices(d).sum(axis=0).astype(int)
        room = formula_value(f"{axis[0] - axis[1]}/sqrt(2*{axis @ axis})")
        leaves = compared(
            Value("the sine of the cone's angle", formula_value("sin(theta_sort)", d=d)),
            ">",
            Value("the largest that clears the wall x1 = x2", room),
        )
        repaired = upheld("theta_sort", catalogue, d=d), upheld("r_sort", catalogue, d=d)
        return Evidence(prose(f"$d = {d}$"), (leaves,), repaired)

    return [evidence(2), evidence(3)]


# A grid of 170 points has h = 1/340, which meets both (7) and (9).
_LINE = {"nu": 2, "d": 1}
_POINTS = 170
_FILL = Fraction(1, 2 * _POINTS)
_ON_THE_LINE = prose(
    f"$nu = 2$, $d = 1$, Matérn 3/2, a grid of {_POINTS} points with $h = {_FILL}$"
)


def subcube_tiling(catalogue: Catalogue) -> list[Evidence]:
    reach = formula_value("subcube_count*side_length_sort", h_sort=_FILL, **_LINE)
    short = compared(Value("the length that they cover", reach), "<", Value("the cube's side", 1))
    repaired = upheld("pointwise_error", catalogue, kernel=Matern(), n=_POINTS, **_LINE)
    return [Evidence(_ON_THE_LINE, (short,), (repaired,))]


def boundary_cell_sign(catalogue: Catalogue) -> list[Evidence]:
    """The cell (17, 17, 0) has one corner coordinate near each end of [0, 1]."""
    at = {"nu": 1, "d": 3, "h_sort": "h_max_sort", "f_norm": 1, "C_K": 1}

    def value(label: str, expression: str) -> Value:
        return Value(label, formula_value(expression, **at))

    rising = value("the first coordinate with +1", "17*side_length_sort + side_length_boundary")
    falling = value("the last coordinate with -1", "0*side_length_sort - side_length_boundary")
    against = (
        compared(value("the last index of a cell", "subcube_count - 1"), "==", Value("q1", 17)),
        compared(rising, ">", Value("the cube's upper end", 1)),
        compared(falling, "<", Value("its lower end", 0)),
    )
    sharp = Value.of("pointwise_error_sort_sharp", catalogue, **at)
    printed = Value.of("pointwise_error_boundary", catalogue, **at)
    where = prose("$nu = 1$, $d = 3$, $h_sort = h_max_sort$, the cell (17, 17, 0), unit constants")
    return [Evidence(where, against, (compared(sharp, "<=", printed),))]


def subcube_count(catalogue: Catalogue) -> list[Evidence]:
    count = formula_value("subcube_count", h_sort=_FILL, **_LINE)
    claimed = formula_value("1/(16*nu^2*sqrt(d)*h_sort)", h_sort=_FILL, **_LINE)
    fewer = compared(Value("q", count), "<", Value("the printed lower bound", claimed))
    repaired = upheld("l2_error_sort", catalogue, kernel=Matern(), n=_POINTS, **_LINE)
    return [Evidence(_ON_THE_LINE, (fewer,), (repaired,))]


def far_corner(catalogue: Catalogue) -> list[Evidence]:
    def evidence(d: int) -> Evidence:
        X = SIMPLEX.grid(8, d)
        lower, upper = ends_of(fill_distance(X))
        near = compared(Value("the fill distance", upper), "<", Value("the printed lower bound", 1))
        distance = Value.of("far_corner_distance", catalogue, d=d)
        repaired = compared(Value("the fill distance", lower), ">=", distance)
        return Evidence(prose(f"$d = {d}$, a sorted grid of {len(X)} points"), (near,), (repaired,))

    return [evidence(2), evidence(3)]


def sorted_design_small_n(catalogue: Catalogue) -> list[Evidence]:
    """Of n + 1 vertices of the simplex, two share their nearest point of the design."""

    def evidence(d: int, n: int) -> Evidence:
        spread = SIMPLEX.vertices(d)[:: d // n][: n + 1]
        half_gap = formula_value(f"sqrt({pdist(spread, 'sqeuclidean').min():.0f})/2")
        impossible = compared(
            Value("a distance that every design leaves", half_gap),
            ">",
            Value("the printed bound", formula_value("fill_design_sort", d=d, n=n)),
        )
        repaired = (
            excluded("fill_design_sort", catalogue, d=d, n=n),
            upheld("fill_design_sort_sharp", catalogue, d=d, n=n),
        )
        return Evidence(prose(f"$d = {d}$, $n = {n}$"), (impossible,), repaired)

    return [evidence(4, 1), evidence(12, 12)]


def tail_range(catalogue: Catalogue) -> list[Evidence]:
    """One point is at least half the diagonal from one of its ends, so it always leaves a hole."""
    at = {"d": 8, "n": 1, "eps": Fraction(7, 5), "rho_min": 1}
    half_diagonal = Value("a distance that every design leaves", formula_value("sqrt(d)/2", **at))
    certain = Value("the probability", 1)
    against = (
        compared(half_diagonal, ">", Value.of("eps", catalogue, **at)),
        compared(certain, ">", Value("the formula", formula_value("fill_tail_sort", **at))),
    )
    sharp = Value.of("fill_tail_sort_sharp", catalogue, **at)
    repaired = excluded("fill_tail_sort", catalogue, **at), compared(certain, "<=", sharp)
    return [Evidence(prose("$d = 8$, $n = 1$, $eps = 1.4$, uniform points"), against, repaired)]


def table_low(_: Catalogue) -> list[Evidence]:
    d, n, trials = 3, 5000, 60
    first, second = (table1([d], [n], trials=trials, seed=seed)[0] for seed in (0, 1))
    assert first.printed is not None
    above = first.mean - first.printed > _STANDARD_ERRORS * first.error
    agree = abs(first.mean - second.mean) < _STANDARD_ERRORS * np.hypot(first.error, second.error)
    mean, other = (f"{s.mean:.4f} (standard error {s.error:.4f})" for s in (first, second))
    estimate = partial(EvidenceItem, basis=EvidenceBasis.ESTIMATED)
    low = estimate(f"the mean fill distance is {mean}, above the printed {first.printed}", above)
    again = estimate(f"{trials} other designs agree: {other}", bool(agree))
    return [Evidence(prose(f"$d = {d}$, $n = {n}$, {trials} uniform designs"), (low,), (again,))]
