"""Certified evaluation against sympy and mpmath, which certify nothing and check no condition."""

import random
import sys
from collections.abc import Iterator

import mpmath
import sympy

import boundcalc as bc
from benchmarks.harness import Row, process_usage, seconds

FORMULAS = {
    "omega": "d",
    "P": "nu d",
    "C_tilde": "nu d",
    "l2_rate": "nu d n",
    "l2_rate_sort": "nu d n",
}
ONES = dict.fromkeys(bc.symbols("C_K f_norm rho_max"), 1)

PLAIN_SCRIPT = """
from sympy import Rational, Symbol, asin, binomial, gamma, pi, sqrt
nu, d, C, rho = Rational(2), Rational(5), Symbol("C_K"), Symbol("rho_max")
for value in (
    8 * binomial(nu + 2*d, 2*d) * C * (16 * nu**2 * d)**nu,
    8 * rho * 2**nu * nu**2 * d**(2*nu + Rational(5, 2)),
    pi**(d/2) / gamma(d/2 + 1),
    asin(1 / sqrt(d)), Rational(1, 2), asin(1 / d**Rational(3, 2)), 1 / (2*d + 2),
    1 / (2 + (d - 1) * sqrt(2)), 1 / (16 * nu**2 * (sqrt(d) + 1)),
    1 / (16 * nu**2 * (d + 1) * (d**Rational(3, 2) + 1)),
):
    print(value, value.evalf(15))
"""


def points(names: str, count: int) -> list[list[int]]:
    """Seeded points at which the bounds apply."""
    generator = random.Random(names)
    ranges = {"nu": (1, 9), "d": (2, 13), "n": (10**80, 10**90)}
    return [[generator.randrange(*ranges[key]) for key in names.split()] for _ in range(count)]


def compiled_row(name: str, names: str, digits: int) -> Row:
    ours = bc.compile(name, names, digits=digits, unit=True)
    symbols = [bc.symbols(key) for key in names.split()]
    peer = sympy.lambdify(symbols, bc.formula(name).expr.subs(ONES), "mpmath")
    inputs = points(names, max(5, 20_000 // digits))
    with mpmath.workdps(digits + 5):
        # With Python's integers the peer would divide in floats, and lose its digits.
        as_mpf = [[mpmath.mpf(value) for value in point] for point in inputs]
        assert abs(ours(*inputs[0]).value / peer(*as_mpf[0]) - 1) < mpmath.mpf(10) ** (1 - digits)
        peer_seconds = seconds(lambda: [peer(*point) for point in as_mpf])
    ours_seconds = seconds(lambda: [ours(*point) for point in inputs])
    work = f"compiled {name}, {digits:,} digits"
    return Row(work, "lambdify to mpmath", ours_seconds / len(inputs), peer_seconds / len(inputs))


def evaluate_row(name: str, names: str) -> Row:
    expr, symbols = bc.formula(name).expr, [bc.symbols(key) for key in names.split()]
    inputs = points(names, 40)

    def ours() -> list[mpmath.mpf | None]:
        return [
            bc.evaluate(name, unit=True, **dict(zip(names.split(), p, strict=True))).value
            for p in inputs
        ]

    def peer() -> list[sympy.Expr]:
        sympy.core.cache.clear_cache()  # or a repeat would only look its answers up
        return [expr.subs(ONES | dict(zip(symbols, p, strict=True))).evalf(15) for p in inputs]

    assert all(abs(a / mpmath.mpf(b) - 1) < 1e-13 for a, b in zip(ours(), peer(), strict=True))
    times = (seconds(work) / len(inputs) for work in (ours, peer))
    return Row(f"bc.evaluate {name}", "subs + evalf", *times, target=10)


def process_seconds(*arguments: str) -> float:
    return min(process_usage(sys.executable, *arguments)[0] for _ in range(7))


def rows() -> Iterator[Row]:
    for name, names in FORMULAS.items():
        for digits in (15, 100, 1000, 10_000):
            yield compiled_row(name, names, digits)
    for name, names in FORMULAS.items():
        yield evaluate_row(name, names)
    ours = process_seconds("-m", "boundcalc", "eval", "--nu", "2", "--d", "5")
    peer = process_seconds("-c", PLAIN_SCRIPT)
    yield Row("cold `eval --nu 2 --d 5`", "a plain sympy script", ours, peer, target=1.5)
