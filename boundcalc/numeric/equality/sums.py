"""Closed forms of sums whose terms are r^i times a rational function, perhaps over a factorial.

Each rule gives a tail T with T(n) − T(n + 1) = term(n). A finite sum is a difference of two tails.
An infinite sum that converges is its first tail, where the tails are known to tend to 0.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq, fmpq_poly

from boundcalc.language.tree import Node, call, joined, number
from boundcalc.numeric.balls import exact
from boundcalc.numeric.equality.identities import filled
from boundcalc.numeric.equality.signs import sign_of
from boundcalc.numeric.normal_form.forms import ONE, Atom, Form, linear_in, product, variable
from boundcalc.numeric.normal_form.region import Region

_MAX_DEGREE = 40
_MAX_SKIPPED = 1000  # terms before the first, in a series that is known from 0
_I = fmpq_poly([0, 1])


class NoRule(Exception):
    """The terms are of another kind."""


@dataclass
class _Hypergeometric:
    """scale · ratio^i · top(i)/bottom(i), over gamma(`factorial`) or times (i + a)^`exponent`."""

    scale: Form
    ratio: Form
    top: fmpq_poly
    bottom: fmpq_poly
    factorial: fmpq_poly | None = None
    exponent: Form | None = None
    is_geometric: bool = False  # the formula for a polynomial times ratio^i applies


def _polynomial(form: Form, index: Atom) -> fmpq_poly:
    total = fmpq_poly()
    for monomial, coefficient in form.expanded.terms.items():
        degree = dict(monomial).get(index, ONE * 0).integer
        if degree is None or not 0 <= degree <= _MAX_DEGREE or len(monomial) > (degree > 0):
            raise NoRule
        total += exact(coefficient) * _I**degree
    return total


def _read(part: Form, index: Atom) -> _Hypergeometric:
    coefficient, monomial = part.as_product
    term = _Hypergeometric(ONE * coefficient, ONE, fmpq_poly([1]), fmpq_poly([1]))
    for atom, exponent in monomial:
        count = exponent.integer
        if index.value not in atom.tree.names:
            slope, offset = linear_in(exponent, index) or (exponent, exponent)
            if index.value in slope.names | offset.names:
                raise NoRule
            term.ratio *= product(1, [(atom, slope)])
            term.scale *= product(1, [(atom, offset)])
        elif count is not None and atom.tree is call("pow", number(-1), index.tree):
            term.ratio *= -1 if count % 2 else 1
        elif atom.op == "gamma" and count == -1 and term.factorial is None:
            term.factorial = _polynomial(atom.args[0], index)
        elif count is not None and abs(count) <= _MAX_DEGREE:
            factor = _polynomial(atom.form, index) ** abs(count)
            term.top *= factor if count > 0 else 1
            term.bottom *= 1 if count > 0 else factor
        elif sum(index.value in a.tree.names for a, _ in monomial) == 1 and not exponent.names:
            term.top, term.exponent = _polynomial(atom.form, index), exponent
        else:
            raise NoRule
    return term


def _differences(polynomial: fmpq_poly, start: int) -> Iterator[tuple[int, fmpq]]:
    """(k, Δ^k P(start)), by which P(start + j) = Σ Δ^k P(start) · binomial(j, k)."""
    for k in range(polynomial.degree() + 1):
        yield k, polynomial(start)
        polynomial = polynomial(_I + 1) - polynomial


def _polynomial_tail(polynomial: fmpq_poly, ratio: Form, n: int) -> Iterator[Node]:
    """Σ_j C(j, k) r^j = r^k/(1 − r)^(k + 1), and Σ_{i<n} C(i, k) = C(n, k + 1)."""
    for k, difference in _differences(polynomial, 0 if ratio is ONE else n):
        if ratio is ONE:
            yield filled("-x*binomial(y, z + 1)", difference, n, k)
        else:
            geometric = filled("x^(y + z)/(1 - x)^(z + 1)", ratio, n, k)
            yield filled("x*y", difference, geometric)


def _pole_tail(a: fmpq, order: Node, ratio: Form, n: int) -> Node:
    """The tail of r^i/(i + a)^order. For r = 1 and order 1 it is right up to a constant."""
    if n + a <= 0 and a.q == 1:
        raise NoRule
    hurwitz = "-digamma(y)" if order is number(1) else "zeta(x, y)"
    if ratio is ONE:
        return filled(hurwitz, order, n + a)
    if ratio is -ONE:
        even, odd = (filled(hurwitz, order, (n + a + k) / 2) for k in (0, 1))
        return filled("(x - y)*z", even, odd, filled("(-1)^x/2^y", n, order))
    is_small = sign_of((ONE - ratio * ratio).tree) > 0
    if not (order is number(1) and a.q == 1 and n + a <= _MAX_SKIPPED and is_small):
        raise NoRule
    skipped = (filled("-x^y/y", ratio, j) for j in range(1, int(n + a)))
    rest = joined("add", [filled("-log(1 - x)", ratio), *skipped])
    return filled("x/y^z", rest, ratio, a)


def _quadratic_tail(factor: fmpq_poly, n: int) -> Node:
    """Of 1/((i + a)² + b²) at an integer a: Σ_{j≥1} 1/(j² + b²) = π coth(πb)/2b − 1/2b²."""
    a = factor[1] / 2
    square = factor[0] - a * a
    if factor.degree() != 2 or a.q != 1 or square <= 0 or abs(n + a) > _MAX_SKIPPED:
        raise NoRule
    start = int(n + a)
    change = sum((1 / (j * j + square) for j in range(min(start, 1), max(start, 1))), fmpq(0))
    whole = "pi/(2*sqrt(x)*tanh(pi*sqrt(x))) - 1/(2*x) + y"
    return filled(whole, square, change if start < 1 else -change)


def _rational_tail(term: _Hypergeometric, n: int) -> Iterator[Node]:
    """By partial fractions."""
    whole, top = divmod(term.top, bottom := term.bottom)
    if whole != 0 and not term.is_geometric:
        raise NoRule
    yield from _polynomial_tail(whole, term.ratio, n)
    for factor, multiplicity in term.bottom.factor()[1]:
        factor /= factor.leading_coefficient()
        for order in range(multiplicity, 0, -1):
            others = bottom // factor**order
            share = top * others.xgcd(factor)[1] % factor
            top, bottom = (top - share * others) // factor, bottom // factor
            if factor.degree() == 1:
                tail = _pole_tail(factor[0], number(order), term.ratio, n)
            elif share.degree() <= 0 and order == 1 and term.ratio is ONE:
                tail = _quadratic_tail(factor, n)
            else:
                raise NoRule
            yield filled("x*y", share[0], tail)


def _factorial_tail(term: _Hypergeometric, argument: fmpq_poly, n: int) -> Iterator[Node]:
    """As Σ Q(j) z^j/j! over j = m·i + d, with m = 1 or 2: derivatives of exp, cosh or cos."""
    m, top, bottom, side = argument[1], term.top, term.bottom, sign_of(term.ratio.tree)
    is_real = side or (m == 1 and term.ratio.names)
    if argument.degree() != 1 or m not in (1, 2) or argument[0].q != 1 or not is_real:
        raise NoRule
    for _ in range(_MAX_DEGREE):
        if top % bottom != 0:
            top, argument = top * argument, argument + 1
    d, step = int(argument[0] - 1), int(m)
    if top % bottom != 0 or not 0 <= step * n + d <= _MAX_SKIPPED:
        raise NoRule
    z = term.ratio.tree if step == 1 else call("sqrt", (term.ratio * side).tree)
    in_j = (top // bottom)((_I - d) / m)
    for k, difference in _differences(in_j, 0):
        hyperbolic = "sinh(x)" if (k - d) % 2 else "cosh(x)"
        derivative = "exp(x)" if step == 1 else hyperbolic if side > 0 else "cos(x + y*pi/2)"
        factor = filled("x*y^z", difference / math.factorial(k), z, k - d)
        yield call("mul", factor, filled(derivative, z, k - d))
    for i in range(-(d // step), n):
        j = step * i + d
        yield filled("-x*y^z", in_j(j) / math.factorial(j), term.ratio, i)


def _tail(term: _Hypergeometric, n: int) -> Iterator[Node]:
    if term.factorial is not None:
        yield from _factorial_tail(term, term.factorial, n)
    elif term.exponent is None:
        yield from _rational_tail(term, n)
    else:
        slope, order = term.top[1], -term.exponent
        if term.top.degree() != 1 or slope < 0 or sign_of((order - 1).tree) <= 0:
            raise NoRule
        pole = _pole_tail(term.top[0] / slope, order.tree, term.ratio, n)
        yield filled("x/y^z", pole, slope, order.tree)


def closed_form(term: Form, index: str, first: int, last: int | None, region: Region) -> Node:
    """With no `last`, the sum must converge. Raises `NoRule`.

    Harmonic tails do not tend to 0, but every other kind converges, so they must cancel.
    """
    pieces = [number(0)]
    for part in term.expanded.parts:
        read = _read(part, variable(index).atoms[0])
        if last is None:
            read.is_geometric = region.shows(ONE - read.ratio * read.ratio, True)
        else:
            read.is_geometric = read.ratio is ONE or bool(sign_of((read.ratio - 1).tree))
        pieces += (call("mul", read.scale.tree, t) for t in _tail(read, first))
        beyond = () if last is None else _tail(read, last + 1)
        pieces += (call("mul", (-read.scale).tree, t) for t in beyond)
    return joined("add", pieces)
