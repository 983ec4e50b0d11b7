"""Induction in an integer symbol. After logarithms, a difference of steps is a ratio of terms."""

from functools import partial

from boundcalc.language.prose import prose
from boundcalc.numeric.normal_form.forms import Form, variable
from boundcalc.numeric.normal_form.region import End, Region
from boundcalc.numeric.normal_form.rewriting import at, form_of
from boundcalc.symbolic.proving.goal import Attempts, Goal, Lemma
from boundcalc.symbolic.proving.monotonicity import limit_lemma


def _is_worthwhile(form: Form, key: str) -> bool:
    """Where the symbol is only in algebraic terms and logarithms, a derivative does as well."""
    for monomial in form.terms:
        for atom, exponent in monomial:
            in_atom = key in atom.tree.names
            if key in exponent.names or (in_atom and atom.op in ("gamma", "loggamma", "opaque")):
                return True
            if in_atom and any(_is_worthwhile(arg, key) for arg in atom.args):
                return True
    return False


def by_induction(goal: Goal) -> Attempts:
    region = goal.region
    for key in sorted(goal.form.names, reverse=True):
        if region.symbols[key].integer and _is_worthwhile(goal.form, key):
            for end in (*region.ends_of(key, -1), *region.ends_of(key, 1)):
                if region.is_integer(end.form) and not end.strict:
                    yield partial(_by_steps, goal, end)
            yield partial(_from_infinity, goal, key)


def _step(goal: Goal, key: str, lows: list[End], highs: list[End]) -> tuple[Form, Form, Region]:
    """The form at v and at v + 1, on the region where both lie between the ends."""
    earlier = [end._replace(form=end.form - 1) for end in highs]
    path = goal.region.along(key, [*lows, *earlier], integer=True)
    return form_of(goal.form.tree, path), at(goal.form, key, variable(key) + 1, path), path


def _by_steps(goal: Goal, end: End) -> Lemma:
    key, base = end.key, at(goal.form, end.key, end.form, goal.region)
    goal.expect(base, goal.strict)
    behind = goal.region.ends_of(key, -end.side)
    now, after, path = _step(goal, key, *(([end], behind) if end.side < 0 else (behind, [end])))
    gain = ((after - now) * -end.side).expanded
    goal.expect(gain, False, path)
    change = "fall" if end.side < 0 else "rise"
    reason = prose(
        "by induction, since the difference does not {0} from ${1}$ to ${1} + 1$", change, key
    )
    return goal.by(reason, goal.need_at(end, base), goal.need(gain, False, path))


def _from_infinity(goal: Goal, key: str) -> Lemma:
    now, after, path = _step(goal, key, goal.region.ends_of(key, -1), [])
    loss = (now - after).expanded
    goal.expect(loss, goal.strict, path)
    lemmas = limit_lemma(goal, goal.form.tree, key), goal.need(loss, None, path)
    reason = prose("the difference falls from ${0}$ to ${0} + 1$, so let ${0}$ tend to $oo$", key)
    return goal.by(reason, *lemmas)
