"""Signs of terms and of factors."""

from functools import partial

from boundcalc.language.prose import maths, prose
from boundcalc.numeric.normal_form.forms import ONE, ZERO, Form, linear_in, product
from boundcalc.numeric.normal_form.polynomials import factored, without_cosine_squares
from boundcalc.numeric.normal_form.presentation import tidy
from boundcalc.numeric.normal_form.region import Fact, Region
from boundcalc.symbolic.algebra.function_facts import is_removed_by_derivative
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma, Stuck


def at_a_glance(fact: Fact, region: Region) -> Lemma | None:
    """A proof that needs no lemma."""
    form, strict = fact
    if form is ZERO and not strict:
        return Lemma("the two sides are equal")
    if region.ranges(form).is_above_zero(strict):
        reason = "by the ranges of its terms" if form.names else "by arithmetic"
    elif form.expanded is ZERO and not strict:
        reason = "the two sides are equal, once multiplied out"
    elif fact in region.facts or Fact(form, True) in region.facts:
        reason = "by hypothesis"
    else:
        return None
    return Lemma(reason, (), fact, region)


def by_factors(goal: Goal) -> Attempts:
    """Clear denominators and factor. Factors of known sign drop out, and the others are lemmas."""
    form = factored(goal.form, goal.region.ranges)
    if form is ZERO:
        if not goal.strict:
            yield lambda: goal.by("the two sides are equal, over a common denominator")
        return
    coefficient, monomial = form.as_product
    sign, open_factors = 1 if coefficient > 0 else -1, []
    for atom, exponent in monomial:
        span = goal.region.ranges.power(atom, exponent)
        if (-span).is_above_zero(goal.strict):
            sign = -sign
        elif not span.is_above_zero(goal.strict):
            open_factors.append((atom.form, exponent.integer))
    if len(open_factors) == 1 and open_factors[0][1] == 1:
        lemma = open_factors[0][0] * sign
        if lemma * goal.form.content is goal.form or _is_isolated(goal.form):
            return
    yield partial(_by_factors, goal, form, sign, open_factors)


def _is_isolated(form: Form) -> bool:
    """Whether a logarithm or the like stands alone, so that a derivative would remove it."""
    alone = (m[0] for m in form.terms if len(m) == 1)
    return any(is_removed_by_derivative(a.op) and p is ONE and a.tree.names for a, p in alone)


def _by_factors(goal: Goal, form: Form, sign: int, factors: list[tuple[Form, int | None]]) -> Lemma:
    lemmas = []
    for position, (factor, count) in enumerate(factors):
        is_odd = count is not None and count % 2 == 1
        if is_odd and position == len(factors) - 1:
            own = sign
        else:
            own = 1 if goal.is_plausible(Fact(factor, goal.strict), goal.region) else -1
        sign *= own if is_odd else 1
        lemmas.append(factor * own)
        goal.expect(lemmas[-1], goal.strict)
    if sign < 0:
        raise Stuck
    steps = [goal.need(lemma) for lemma in lemmas]
    shown = maths(tidy(form, goal.region))
    if len(shown) < 50 or not steps:
        return goal.by(prose("the difference is {}", shown), *steps)
    return goal.by("cancel the factors whose signs are known", *steps)


def by_terms(goal: Goal) -> Attempts:
    """A sum is not negative if two parts of it are not."""
    form = goal.form.expanded
    if (sines := without_cosine_squares(form)) is not form:
        yield lambda: goal.by("write squares of cosines with sines", goal.need(sines))
    if form is not goal.form and any(atom.op not in ("name", "prime") for atom in form.atoms):
        yield lambda: goal.by("multiply out", goal.need(form))
    elif len(form.terms) > 1:
        for atom in form.atoms:
            if atom.tree.names and (split := linear_in(form, atom)) and split[1] is not ZERO:
                yield partial(_add, goal, split[0] * product(1, [(atom, ONE)]), split[1])
        for part in form.parts if len(form.terms) <= 4 else ():
            if part.names and not goal.region.ranges(part).is_above_zero(False):
                yield partial(_add, goal, part, form - part)
        larger, smaller = (side.parts for side in form.sides)
        if 1 < len(larger) <= 3 and 1 < len(smaller) <= 3:
            for part in larger:
                yield partial(_add, goal, part - smaller[0], form - part + smaller[0])


def _add(goal: Goal, first: Form, second: Form) -> Lemma:
    goal.expect(first)
    goal.expect(second)
    if goal.strict and not goal.is_plausible(Fact(second, True), goal.region):
        first, second = second, first
    return goal.by("add these", goal.need(first, False), goal.need(second))
