"""The variance in the γ-norm, and certified spectral sums."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import mpmath
import numpy as np
from scipy.special import zeta

from benchmarks.harness import Row, seconds
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.regression.equispaced import equispaced_variance
from boundcalc.empirical.spectral.variance import variance
from boundcalc.numeric.evaluation import evaluate
from boundcalc.runtime.precision import working_precision


def rows() -> Iterator[Row]:
    yield _random_points(n=24, digits=6)
    yield _random_points(n=24, digits=12)
    yield _ill_conditioned(n=400)
    for n in (10**4, 10**6):
        yield _equispaced(n)
    for beta, log_power, lam in [
        ("2", "0", "1e-6"),
        ("2", "0", "1e-12"),
        ("1.1", "0", "0.01"),
        ("2.5", "1.5", "1e-6"),
    ]:
        yield from _spectral_sum(beta, log_power, lam, digits=15)
    yield from _spectral_sum("2", "0", "1e-6", digits=50)


def _random_points(n: int, digits: int) -> Row:
    """The peer inverts in floats where that gives the digits, which is the faster for it."""
    beta, gamma, x = 2.5, 0.25, np.random.default_rng(0).random(n)
    answers = {}

    def gram(s: float) -> mpmath.matrix:
        matrix = mpmath.ones(n) * (1 + 2 * mpmath.zeta(s))
        for i, j in zip(*(places.tolist() for places in np.triu_indices(n, 1)), strict=True):
            angle = 2 * mpmath.pi * (mpmath.mpf(x[i]) - x[j])
            matrix[i, j] = matrix[j, i] = 1 + 2 * mpmath.re(mpmath.clcos(s, angle))
        return matrix

    def plain() -> None:
        with mpmath.workdps(digits + 9):
            K, G = gram(beta), gram(beta * (2 - gamma))
            if digits <= 6:
                K, G = (np.array(matrix.tolist(), dtype=float) for matrix in (K, G))
                product = np.linalg.inv(K) @ G @ np.linalg.inv(K)
            else:
                inverse = K**-1
                product = inverse * G * inverse
            answers["peer"] = float(sum(product[i, i] for i in range(n)))

    def ours() -> None:
        answers["ours"] = variance(PeriodicSobolev(beta), x, gamma, digits=digits).value

    # Our first call is the one timed, so that it pays for its series' coefficients.
    times = seconds(ours, 1), seconds(plain, 1)
    assert math.isclose(answers["ours"], answers["peer"], rel_tol=10.0**-digits), answers
    work = f"V(0), {n} random points, β = {beta}, {digits} digits"
    return Row(work, "mpmath Clausen values, dense inverse", *times, target=20)


def _ill_conditioned(n: int) -> Row:
    kernel, x = PeriodicSobolev(4), np.random.default_rng(0).random((n, 1))
    answers = {}

    def plain() -> None:
        with working_precision(160):
            inverse = kernel.ball_matrix(x).inv()
            trace = (inverse * inverse * kernel.ball_matrix(x, None, Fraction(9, 5))).trace()
        answers["peer"] = float(trace)

    def ours() -> None:
        answers["ours"] = variance(kernel, x, "1/5").value

    times = seconds(ours, 1), seconds(plain, 1)
    assert math.isclose(answers["ours"], answers["peer"], rel_tol=1e-6), answers
    return Row(f"V(0), {n} random points, β = 4, certified", "Arb's dense inverse", *times)


def _equispaced(n: int) -> Row:
    beta, gamma = 2.5, 0.25

    def plain() -> float:
        x = np.arange(1, n) / n

        def aliased(s: float) -> np.ndarray:
            halves = zeta(s, x)
            return np.append(n**-s * (halves + halves[::-1]), 1 + 2 * zeta(s) * n**-s)

        return float(np.mean(aliased(beta * (2 - gamma)) / aliased(beta) ** 2))

    def ours() -> float:
        return equispaced_variance(beta, n, gamma).value

    assert math.isclose(ours(), plain(), rel_tol=1e-12)
    return Row(f"V(0), {n:,} equispaced points", "scipy's Hurwitz ζ", seconds(ours), seconds(plain))


def _spectral_sum(beta: str, log_power: str, lam: str, digits: int) -> Iterator[Row]:
    """Against mpmath as it comes, where that is right; and against `sumem` tuned to the sum."""
    head = digits + 5

    def ours() -> mpmath.mpf:
        parameters = {"beta": beta, "zeta": log_power, "lam": lam}
        return evaluate("effective_dimension", digits=digits, **parameters).value

    def summed(method: str, extra_digits: int) -> mpmath.mpf:
        with mpmath.workdps(digits + extra_digits):
            b, z, ridge = map(mpmath.mpf, (beta, log_power, lam))

            def term(x: mpmath.mpf) -> mpmath.mpf:
                return 1 / (1 + ridge * (x * mpmath.log(x) ** z if z else x) ** b)

            def stretched(u: mpmath.mpf) -> mpmath.mpf:
                x = mpmath.exp(u)
                return term(x) * x

            if method == "nsum":
                return 1 / (1 + ridge) + mpmath.nsum(term, [2, mpmath.inf], method="e")
            places = [mpmath.log(head), -mpmath.log(ridge) / b, mpmath.inf]
            integral = mpmath.quad(stretched, places) if method == "logarithms" else None
            rest = mpmath.sumem(term, [head, mpmath.inf], integral=integral)
            return 1 / (1 + ridge) + mpmath.fsum(map(term, range(2, head))) + rest

    def fastest(*methods: str) -> float | None:
        ways = [(method, extra) for method in methods for extra in (0, 5)]
        with mpmath.workdps(digits + 10):
            right = [way for way in ways if abs(summed(*way) / ours() - 1) < 10.0 ** (1 - digits)]
        return min((seconds(partial(summed, *way), 5) for way in right), default=None)

    work = f"effective dimension, β = {beta}, ζ = {log_power}, λ = {lam}, {digits} digits"
    time, stock, tuned = seconds(ours, 5), fastest("nsum"), fastest("sumem", "logarithms")
    assert tuned, "mpmath did not agree"
    if stock:
        yield Row(work, "mpmath's nsum, by Euler–Maclaurin", time, stock, target=5)
    note = "the peer is uncertified" + "; nsum gets the digits wrong" * (not stock)
    yield Row(work, "mpmath's sumem, tuned to this sum", time, tuned, note=note)
