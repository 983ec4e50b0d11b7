"""A million points, against sympy's lambdify to scipy. Ours includes the conditions."""

from collections.abc import Iterator

import numpy as np
import sympy

import boundcalc as bc
from benchmarks.harness import Row, seconds


def compare(name: str, arrays: dict[str, np.ndarray]) -> Row:
    ones = dict.fromkeys(bc.symbols("C_K C_K0 f_norm rho_min rho_max"), 1)
    peer = sympy.lambdify(
        [bc.symbols(key) for key in arrays], bc.formula(name).expr.subs(ones), "scipy"
    )
    as_floats = [array.astype(float) for array in arrays.values()]
    with np.errstate(all="ignore"):
        theirs, peer_seconds = peer(*as_floats), seconds(lambda: peer(*as_floats))
        ours = bc.sweep(name, unit=True, **arrays)
        lost = ~np.isfinite(theirs) | (theirs == 0)
        # The peer also goes wrong short of overflow, so the two are compared at small d.
        both = ours.valid & ~lost & (arrays["d"] <= 20) & (np.abs(ours.unmasked_log10) < 200)
        np.testing.assert_allclose(np.asarray(ours.values)[both], theirs[both], rtol=1e-8)
    assert both.any() and np.isfinite(ours.unmasked_log10).all()
    return Row(
        f"{name}, {ours.valid.size:,} points",
        "lambdify to scipy",
        seconds(lambda: bc.sweep(name, unit=True, **arrays).log10),
        peer_seconds,
        target=5,
        note=f"the peer has nan, inf or 0 at {lost.mean():.0%} of them",
    )


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for size in (10**6, 10**7):
        nu, d = random.integers(1, 11, size), random.integers(1, 501, size)
        n = np.floor(10 ** random.uniform(3, 60, size))
        yield compare("l2_rate", {"nu": nu, "d": d, "n": n})
        if size == 10**6:
            yield compare("l2_rate_sort", {"nu": nu, "d": d, "n": n})
            yield compare("C_tilde", {"nu": nu, "d": d})
            yield compare("l2_error", {"nu": nu, "d": d, "h": 10 ** random.uniform(-9, -2, size)})
