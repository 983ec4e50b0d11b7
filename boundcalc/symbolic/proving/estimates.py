"""Replacing a function by a known bound, on the side that its coefficient's sign calls for."""

import itertools
from functools import partial
from typing import NamedTuple

from boundcalc.numeric.normal_form.forms import ONE, Atom, Form, linear_in
from boundcalc.numeric.normal_form.polynomials import factored
from boundcalc.numeric.normal_form.powers import inverse, logarithm
from boundcalc.numeric.normal_form.rewriting import applied
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck


class Estimate(NamedTuple):
    """lower <= function <= upper at x, wherever `where` is not negative."""

    function: str
    lower: str
    upper: str
    strict: tuple[bool, bool] = (True, True)
    where: str = "1"
    source: str = ""

    def __str__(self) -> str:
        below, above = ("<" if strict else "<=" for strict in self.strict)
        where = "" if self.where == "1" else f" for {self.where} >= 0"
        return f"{self.source}{self.lower} {below} {self.function} {above} {self.upper}{where}"


_STIRLING = "(x - 1/2)*log(x) - x + log(2*pi)/2"

# The series for log gamma and digamma envelop them at every x > 0 (DLMF 5.11(ii)). So does that
# for zeta(2, x), the Laplace transform of t/(1 - exp(-t)), which is 1 + t/2 + (0 to t^2/12).
ESTIMATES = (
    Estimate("floor(x)", "x - 1", "x", (True, False)),
    Estimate("floor(x)", "x/2", "x", (True, False), "x - 1"),
    Estimate("floor(x)", "2*x/3", "x", (True, False), "x - 2"),
    Estimate("ceil(x)", "x", "x + 1", (False, True)),
    Estimate("ceil(x)", "x", "2*x", (False, False), "x - 1/2"),
    Estimate("loggamma(x)", _STIRLING, f"{_STIRLING} + 1/(12*x)", source="Stirling: "),
    Estimate(
        "loggamma(x)",
        f"{_STIRLING} + 1/(12*x) - 1/(360*x^3)",
        f"{_STIRLING} + 1/(12*x) - 1/(360*x^3) + 1/(1260*x^5)",
        source="Stirling: ",
    ),
    Estimate("digamma(x)", "log(x) - 1/(2*x) - 1/(12*x^2)", "log(x) - 1/(2*x)"),
    Estimate("zeta(2, x)", "1/x + 1/(2*x^2)", "1/x + 1/(2*x^2) + 1/(6*x^3)"),
    Estimate(
        "erfc(x)",
        "2*exp(-x^2)/(sqrt(pi)*(x + sqrt(x^2 + 2)))",
        "2*exp(-x^2)/(sqrt(pi)*(x + sqrt(x^2 + 4/pi)))",
        (True, False),
        "x",
        "Mills' ratio (DLMF 7.8.2): ",
    ),
    Estimate("zeta(x)", "1/(x - 1)", "x/(x - 1)", source="the integral test: "),
    Estimate("sin(x)", "-x", "x", (False, False), "x"),
    Estimate("log(x)", "1 - 1/x", "x - 1", (False, False)),
)


def _is_instance(atom: Atom, estimate: Estimate) -> bool:
    if atom.op == "zeta" and len(atom.args) == 2:
        return estimate.function == "zeta(2, x)" and atom.args[0].integer == 2
    return estimate.function == f"{atom.op}(x)"


def by_estimates(goal: Goal) -> Attempts:
    form = goal.form.expanded
    for estimate in ESTIMATES:
        atoms = [atom for atom in form.atoms if _is_instance(atom, estimate) and atom.tree.names]
        if atoms:
            yield partial(_estimate, goal, form, estimate, atoms)


def by_log_ratio(goal: Goal) -> Attempts:
    """(a - b)/a <= log a - log b, for two logarithms with opposite coefficients."""
    form = goal.form.expanded
    logs = {a: split[0] for a in form.atoms if a.op == "log" and (split := linear_in(form, a))}
    for a, b in itertools.permutations(logs, 2):
        if logs[a] is -logs[b] and goal.region.ranges(logs[a]).low >= 0:
            yield partial(_log_ratio, goal, form, logs[a], a, b)


def _log_ratio(goal: Goal, form: Form, slope: Form, a: Atom, b: Atom) -> Lemma:
    rest = (form - slope * (a.form - b.form)).expanded
    bound = ONE - b.args[0] * inverse(a.args[0], goal.region)
    reason = f"by {a.form} - {b.form} >= {factored(bound, goal.region.ranges)}"
    return goal.by(reason, goal.need((rest + slope * bound).expanded))


def by_binomials(goal: Goal) -> Attempts:
    """((a + b)/b)^b <= (a + b)!/(a! b!) <= 2^(a + b) for integers a, b >= 0, in logarithms."""
    form = goal.form.expanded
    factorials = [a for a in form.atoms if a.op == "loggamma" and goal.region.is_integer(a.args[0])]
    for first, second in itertools.product(factorials, repeat=2):
        top = Atom("loggamma", (first.args[0] + second.args[0] - 1,))
        if top in factorials and (split := linear_in(form, top)):
            rest = form - split[0] * (top.form - first.form - second.form)
            yield partial(_binomial, goal, split[0], rest, top.args[0] - 1, second.args[0] - 1)


def _binomial(goal: Goal, slope: Form, rest: Form, n: Form, k: Form) -> Lemma:
    region = goal.region
    if not (sign := region.sign(slope)):
        raise Stuck
    base, exponent = (n * inverse(k, region), k) if sign > 0 else (ONE * 2, n)
    bound = exponent * logarithm(base, region)
    reason = f"by log(binomial({n}, {k})) {'>=' if sign > 0 else '<='} {bound}"
    return goal.by(reason, goal.need((rest + slope * bound).expanded))


def by_integers(goal: Goal) -> Attempts:
    """For an integer k, floor(x) >= k if x >= k, and floor(x) <= k if x < k + 1. So for ceil."""
    form = goal.form * (1 / goal.form.content)
    for atom in form.atoms:
        split = linear_in(form, atom) if atom.op in ("floor", "ceil") else None
        if split and split[0].integer in (1, -1) and goal.region.is_integer(split[1]):
            yield partial(_unround, goal, atom, *split)


def _unround(goal: Goal, atom: Atom, sign: Form, rest: Form) -> Lemma:
    rounds_up = (atom.op == "ceil") == (sign.integer == 1)
    lemma = sign * atom.args[0] + rest - int(goal.strict) + int(rounds_up)
    return goal.by(f"{atom.op} is compared with an integer", goal.need(lemma, rounds_up))


def _estimate(goal: Goal, form: Form, estimate: Estimate, atoms: list[Atom]) -> Lemma:
    region, strict, start = goal.region, goal.strict, form
    for atom in atoms:
        if not (split := linear_in(form, atom)) or not (sign := region.sign(split[0])):
            continue
        (slope, rest), x = split, atom.args[-1]
        region.require(applied(estimate.where, x, region))
        bound = applied(estimate.lower if sign > 0 else estimate.upper, x, region)
        form = (slope * bound + rest).expanded
        strict = strict and not (estimate.strict[sign < 0] and region.shows(slope * sign, True))
    if form is start:
        raise Stuck
    return goal.by(f"by {estimate}", goal.need(form, strict))
