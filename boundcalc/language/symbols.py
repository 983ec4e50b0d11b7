"""A named parameter and its domain."""

from dataclasses import dataclass
from fractions import Fraction

from boundcalc.language.prose import join, maths


@dataclass(frozen=True)
class Symbol:
    """A parameter, with its one meaning and its one domain."""

    name: str
    meaning: str = ""
    latex: str = ""
    integer: bool = False
    lower: Fraction | int | None = None
    lower_open: bool = False
    upper: Fraction | int | None = None
    upper_open: bool = False
    requires: tuple[str, ...] = ()  # the part of the domain that involves other symbols
    scale: bool = False  # --unit sets it to 1
    fallback: str = ""  # a symbol that stands in for this one when only that one is set
    role: str = ""
    follows: tuple[str, ...] = ()  # the symbols on which its value depends, for a given kernel
    scope: str = ""  # the paper whose symbol it is; empty for the common vocabulary
    assumed: frozenset[str] = frozenset()  # which of lower, upper and integer the question gave

    def admits(self, value: Fraction | int) -> bool:
        lower, upper = self.lower, self.upper
        return (
            (not self.integer or value.denominator == 1)
            and (lower is None or (value > lower if self.lower_open else value >= lower))
            and (upper is None or (value < upper if self.upper_open else value <= upper))
        )

    @property
    def is_positive(self) -> bool:
        return self.lower is not None and (self.lower > 0 or (self.lower == 0 and self.lower_open))

    @property
    def limits(self) -> tuple[str, ...]:
        """The ends of the domain, as comparisons in the formula language."""
        ends = [
            (">" if self.lower_open else ">=", self.lower),
            ("<" if self.upper_open else "<=", self.upper),
        ]
        return tuple(f"{self.name} {sign} {end}" for sign, end in ends if end is not None)

    @property
    def domain(self) -> str:
        """The domain in words."""
        sort = "an integer" if self.integer else "a real number"
        tests = join(" and ", map(maths, (*self.limits, *self.requires)))
        return join(" with ", filter(None, [sort, tests]))
