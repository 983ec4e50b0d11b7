"""A radial kernel on a box, measured in its length scales, and the catalogue's formulas for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from flint import arb

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.catalogue.statement import Statement
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.capabilities import RadialProfile
from boundcalc.empirical.kernels.design_entries import moment
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.empirical.kernels.rationals import fraction_below
from boundcalc.errors import InputError
from boundcalc.numeric.balls import fraction
from boundcalc.numeric.enclosures import decide, enclose
from boundcalc.runtime.precision import working_precision

_OCTAVES = 2048


@dataclass(frozen=True, eq=False)
class DesignProblem:
    """K = variance·φ(|x − y|), on a box with sides `lengths`."""

    profile: RadialProfile
    lengths: tuple[Fraction, ...]
    variance: Fraction
    is_sorted: bool
    catalogue: Catalogue
    statements: dict[str, Statement] = field(default_factory=dict)  # of the entries read so far

    @classmethod
    def of(cls, kernel: Kernel, d: int, catalogue: Catalogue) -> "DesignProblem | None":
        """None unless the kernel is radial, or is such a one sorted."""
        domain = kernel.domain
        if (kernel.symmetry and not domain.is_sorted) or not (shape := kernel.plain.stretched(d)):
            return None
        if kernel.symmetry:
            kernel.plain.require_symmetry(kernel.symmetry, d)
        profile, scales, variance = shape
        sides = zip(domain.box.sides(d), scales, strict=True)
        lengths = tuple(side / (scale * profile.scale) for side, scale in sides)
        return cls(profile, lengths, variance, domain.is_sorted and d > 1, catalogue)

    @property
    def d(self) -> int:
        return len(self.lengths)

    @property
    def smoothness(self) -> Fraction | None:
        """Of a Matérn kernel."""
        return self.profile.s if isinstance(self.profile, Matern) else None

    @property
    def is_gaussian(self) -> bool:
        return bool(self.profile.mixture and self.profile.mixture.is_gaussian)

    def moment(self, k: int) -> Fraction:
        """|φ^(2k)(0)|, or a little more."""
        return moment(self.profile, k, self.d)

    def peak(self) -> tuple[Fraction, Fraction]:
        """Two ends around φ(0)."""
        if self.profile.mixture:
            return Fraction(1), Fraction(1)
        with working_precision(64):
            value = self.profile.ball_profile(self.d)(arb(0))
            lower = fraction(value.fmpq()) if value.is_exact() else fraction_below(value)
        return lower, self.moment(0)

    def value(self, name: str, **values: Fraction | int) -> arb:
        """The entry at these values. Outside its conditions it is nan, which meets no test."""
        if name not in self.statements:
            self.statements[name] = self.catalogue[f"designs.{name}"].statement
        statement, given = self.statements[name], {"d": self.d, "s": self.smoothness, **values}
        numbers = {key: given.get(key.rpartition(".")[2]) for key in statement.parameters}
        if unset := [key for key, value in numbers.items() if value is None]:
            raise InputError(f"{name} needs {', '.join(unset)}, which points cannot supply")
        known = {key: value for key, value in numbers.items() if value is not None}
        if not all(decide(condition.test, known) for condition in statement.conditions):
            return arb.nan()
        return arb(enclose(statement.tree, known, 12).ball)


def last_spacing(holds: Callable[[Fraction], bool], sign: int) -> Fraction | None:
    """About the largest spacing at which `holds`, or for sign −1 the least. It does hold there."""

    def spacing(octaves: float) -> Fraction:
        whole, part = divmod(sign * octaves, 1)
        return Fraction(2**part) * Fraction(2) ** int(whole)

    good = bad = 0.0
    if holds(spacing(0)):
        while holds(spacing(bad := 2 * good + 1)):
            good = bad
            if good > _OCTAVES:
                return spacing(good)
    else:
        while not holds(spacing(good := 2 * bad - 1)):
            bad = good
            if bad < -_OCTAVES:
                return None
    while bad - good > 2**-26:
        middle = (good + bad) / 2
        good, bad = (middle, bad) if holds(spacing(middle)) else (good, middle)
    return spacing(good)
