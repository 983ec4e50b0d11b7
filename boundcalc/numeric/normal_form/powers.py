"""Powers, logarithms and gamma in normal form. Each law is used only where its signs are proved."""

import math
from fractions import Fraction
from functools import lru_cache

from flint import fmpz

from boundcalc.numeric.normal_form.forms import (
    HALF,
    MAX_BITS,
    ONE,
    PI,
    ZERO,
    Atom,
    E,
    Form,
    constant,
    product,
    total,
)
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.region import Region, Unsure

MAX_SHIFT = 24  # gamma(x + k) is written out as a product for k up to this
MAX_FACTORIAL = 300


@lru_cache(maxsize=1024)
def _primes(value: Fraction) -> tuple[tuple[Atom, Form], ...]:
    """A positive rational as powers of primes. A large cofactor is taken as one."""
    return tuple(
        (Atom("prime", value=int(prime)), constant(sign * int(count)))
        for sign, whole in ((1, value.numerator), (-1, value.denominator))
        for prime, count in fmpz(whole).factor_smooth(12)
    )


def _positive_factors(base: Form, region: Region, strictly: bool) -> list[tuple[Atom, Form]]:
    """A base that is positive, or not negative, as a product of powers of such atoms."""
    coefficient, monomial = factored(base, region.ranges).as_product
    factors, unsigned = [], []
    for atom, exponent in monomial:
        if exponent.integer is None or region.shows(atom.form, strictly):
            factors.append((atom, exponent))
        elif region.shows(-atom.form, strictly):
            factors.append((Atom("group", (-atom.form,)), exponent))
            coefficient *= -1 if exponent.integer % 2 else 1
        elif exponent.integer % 2 == 0 and not strictly:
            factors.append((Atom("abs", (atom.form,)), exponent))
        else:
            unsigned.append((atom, exponent))
    if unsigned or coefficient <= 0:
        # The rest has the base's sign only if the other factors are not 0.
        if not coefficient or not (strictly or all(region.shows(a.form, True) for a, _ in factors)):
            return [(Atom("group", (base,)), ONE)]
        factors.append((Atom("group", (product(1 if coefficient > 0 else -1, unsigned),)), ONE))
    return [*_primes(abs(coefficient)), *factors]


def power(base: Form, exponent: Form, region: Region) -> Form:
    """base^exponent, with 0^0 = 1."""
    exponent = exponent.expanded
    if exponent is ZERO or base is ONE:
        return ONE
    if (count := exponent.integer) is not None:
        if count < 0:
            region.require_nonzero(base)
        coefficient, monomial = base.as_product
        factors = [(_unsigned(atom, p * count), p * count) for atom, p in monomial]
        size = max(abs(coefficient.numerator), coefficient.denominator).bit_length() - 1
        if size * abs(count) <= MAX_BITS:
            return product(coefficient**count, factors)
        sign = -1 if coefficient < 0 and count % 2 else 1
        return product(sign, [*factors, *((a, p * count) for a, p in _primes(abs(coefficient)))])
    strictly = region.shows(base, True)
    if not strictly:
        region.require(base)
        vanishes = region.shows(-base)
        if not (vanishes or region.shows(exponent, True)):
            region.require(base, True)
        if vanishes and not region.shows(exponent, True) and region.shows(-exponent):
            region.require(exponent)
            return ONE
        region.require(exponent, True)
        if vanishes:
            return ZERO
    result = ONE
    for atom, p in _positive_factors(base, region, strictly):
        new = (p * exponent).expanded
        result *= exponential(new) if atom is E else product(1, [(atom, new)])
    return result


def _unsigned(atom: Atom, exponent: Form) -> Atom:
    """An even power of |x| is that of x."""
    is_even = exponent.integer is not None and exponent.integer % 2 == 0
    is_plain = atom.op == "abs" and is_even and atom.args[0].content == 1
    return _as_atom(atom.args[0]) if is_plain else atom


def inverse(form: Form, region: Region) -> Form:
    return power(form, -ONE, region)


def exponential(x: Form) -> Form:
    """exp(x), with exp(c log a) = a^c."""
    factors = []
    for monomial, coefficient in x.expanded.terms.items():
        logs = [pair for pair in monomial if pair[0].op in ("log", "loggamma")]
        if len(logs) == 1 and logs[0][1] is ONE:
            atom = logs[0][0]
            base = _as_atom(atom.args[0]) if atom.op == "log" else Atom("gamma", atom.args)
            factors.append((base, product(coefficient, (p for p in monomial if p != logs[0]))))
        else:
            factors.append((E, Form([(monomial, coefficient)])))
    return product(1, factors)


def _as_atom(form: Form) -> Atom:
    if form.integer is not None:
        return Atom("prime", value=form.integer)
    if len(form.atoms) == 1 and form.atoms[0].form is form:
        return form.atoms[0]
    return Atom("group", (form,))


def logarithm(x: Form, region: Region) -> Form:
    """log(x), as a sum over the factors of x."""
    region.require(x, True)

    def of_atom(atom: Atom) -> Form:
        if atom.op == "gamma":
            return Atom("loggamma", atom.args).form
        return ONE if atom is E else Atom("log", (atom.form,)).form

    return total(of_atom(atom) * p for atom, p in _positive_factors(x, region, True))


def rising(x: Form, count: int) -> Form:
    """x (x + 1) ... (x + count - 1)."""
    return math.prod((x + k for k in range(count)), start=ONE)


def gamma(x: Form, region: Region) -> Form:
    """Gamma at x > 0, moved by gamma(x + 1) = x gamma(x) to a standard argument.

    Gammas whose arguments differ by an integer then cancel, which makes a binomial a product.
    """
    x = x.expanded
    region.require(x, True)
    count = math.ceil(x.offset) - 1
    if x.rational is not None and x.rational <= MAX_FACTORIAL:
        start = x - count
        known = {ONE: ONE, HALF: product(1, [(PI, HALF)])}
        return known.get(start, Atom("gamma", (start,)).form) * rising(start, count)
    if abs(count) > MAX_SHIFT:
        return Atom("gamma", (x,)).form
    while count > 0 and not region.shows(x - count, True):
        count -= 1
    standard = Atom("gamma", (x - count,)).form
    if count >= 0:
        return standard * rising(x - count, count)
    return standard * inverse(rising(x, -count), region)


def binomial(n: Form, k: Form, region: Region) -> Form:
    """A polynomial in n at a small k; 0 for an integer k outside 0..n; else three gammas."""
    rest = (n - k).expanded
    if k.integer is not None and 0 <= k.integer <= MAX_SHIFT:
        return rising(rest + 1, k.integer) * Fraction(1, math.factorial(k.integer))
    try:
        below = gamma(k + 1, region) * gamma(rest + 1, region)
    except Unsure:
        if region.is_integer(k) and region.shows(-k, True):
            return ZERO
        if region.is_integer(rest) and region.shows(-rest, True) and region.shows(n):
            return ZERO
        raise
    return gamma(n + 1, region) * inverse(below, region)
