"""Putting a question by name, as `boundcalc latex` and an export file both do."""

from collections.abc import Mapping, Sequence
from typing import Any

import boundcalc
from boundcalc.errors import InputError

_WITH_VARIABLE = ("solve", "optimize", "asymptotic")
_WITH_ASSUMPTIONS = ("simplify", "prove", "asymptotic")


def ask(
    kind: str,
    subjects: Sequence[str],
    variable: Any,
    parameters: Mapping[str, Any],
    assume: Sequence[str] = (),
    **context: Any,
) -> Any:
    """The result of the public function `kind`. `context` is its other keywords."""
    if assume and kind not in _WITH_ASSUMPTIONS:
        raise InputError(f"{kind} takes no assumptions")
    for key in parameters:
        context["catalogue"].symbol(key)
    function = getattr(boundcalc, kind)
    keys = {**context, **parameters, **({"assume": assume} if assume else {})}
    if kind == "sweep":
        keys.pop("time_limit", None)
        return [function(subject, **keys) for subject in subjects]
    return function(*subjects, *[variable] * (kind in _WITH_VARIABLE), **keys)
