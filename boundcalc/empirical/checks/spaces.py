"""Where `audit` looks for a counterexample: the values of a check's options to choose from.

Values are text, as on the command line, so that any case can be run again from its options.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from boundcalc.catalogue.catalogue import Formula
from boundcalc.empirical.checks.choices import roughest_elementary
from boundcalc.empirical.checks.experiment import FILL_DISTANCES, SUPPLIED
from boundcalc.language.symbols import Symbol

Options = dict[str, str]

_SMALL = 20
_LEAST_ERROR = 3e-4
_SCALES = ("1/20", "1/4", "1", "4", "100")
_NORMS = ("1", "1", "1/100", "100")  # A wrong power of the norm is right at 1.
_USUAL = ("1", "2", "3", "10", "1/2", "1/10", "0", "-1")

# A bound for C^nu is hardest on a Matérn kernel that is barely C^nu: `spare` is how much smoother.
KERNELS = {
    "nu": "1 1 2 2 3 4",
    "spare": "oo 1/20 1/20 1/2",
    "length_scale": " ".join(("1", *_SCALES)),
}
DESIGNS = {"design": "grid grid grid uniform farthest corners clusters hole"}
RADII = "1/1000 1/50 1/10 1/5 1/3 1/2 3/4 1 7/5 2"
DIMENSIONS = "1 2 3 4 5 8 12"


def with_kernel_named(drawn: Options, fixed: Mapping[str, Any]) -> Options:
    """The options of `boundcalc check`, with `spare` turned into a kernel of class C^nu.

    Bessel functions and ball arithmetic take seconds on a large case. So that gets an elementary
    Matérn kernel, and a length scale ℓ at which float64 still sees errors like (h/ℓ)^smoothness.
    """
    options, case = dict(drawn), {**drawn, **fixed}
    if (spare := options.pop("spare", None)) is None:
        return options
    nu, d, size = int(case["nu"]), int(case["d"]), int(case.get("j") or case["n"])
    if size > _SMALL or ("j" in case and d > 1):
        smoothness = roughest_elementary(nu)
    elif spare == "oo":
        return {"kernel": "gaussian", **options}
    else:
        smoothness = Fraction(nu, 2) + Fraction(spare)
    longest = math.exp(-math.log(size) / d) * _LEAST_ERROR ** (-1 / smoothness)
    shorter = (scale for scale in reversed(_SCALES) if Fraction(scale) <= longest)
    if Fraction(options["length_scale"]) > longest:
        options["length_scale"] = next(shorter, _SCALES[0])
    return {"kernel": "matern", "smoothness": str(smoothness), **options}


@dataclass(frozen=True)
class CaseSpace:
    """The first `values` make the first case. One that is written twice is drawn twice as often."""

    values: Mapping[str, str]
    provided: str = "n"  # what the check chooses or measures itself, unless `values` has it
    options: Callable[[Options, Mapping[str, Any]], Options] = with_kernel_named  # of a draw
    fits_slope: bool = False  # and a slope may fall a little short of its limit at any finite n

    def for_entry(self, formula: Formula) -> dict[str, tuple[str, ...]]:
        """The options that matter to this entry, and values for the entry's own symbols."""
        space = {key: tuple(text.split()) for key, text in self.values.items()}
        statement = formula.statement
        if statement.setting["design"] != "any" or statement.probability is not None:
            space.pop("design", None)  # A bound that assumes a design says nothing of any other.
        if "f_norm" in statement.parameters and any(entry.custom for entry in statement.rests_on):
            space["f_norm"] = _NORMS
        settled = {*space, *self.provided.split(), *SUPPLIED, *FILL_DISTANCES}
        own = sorted(statement.parameters - settled)
        return space | {key: _values_in(formula.catalogue.symbols[key]) for key in own}


def _values_in(symbol: Symbol) -> tuple[str, ...]:
    """Usual numbers in the symbol's domain, and some near its ends."""
    if symbol.scale:
        return ("1",)
    lower, upper = symbol.lower, symbol.upper
    ends = [end + step for end in (lower, upper) if end is not None for step in (-1, 0, 1)]
    middle = [] if lower is None or upper is None else [Fraction(lower + upper, 2)]
    candidates = dict.fromkeys([*map(Fraction, _USUAL), *ends, *middle])
    return tuple(str(value) for value in candidates if symbol.admits(value))
