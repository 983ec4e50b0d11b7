"""What a kernel means for the built-in entries that are about one family of kernels."""

from collections.abc import Iterator
from fractions import Fraction

from boundcalc.catalogue.roles import Role
from boundcalc.empirical.kernels.capabilities import RadialProfile
from boundcalc.empirical.kernels.rationals import odd_factorial

_MATERN = "Q_patch Q_patch_sort Q_axis_matern Q_cell_rough matern_tail"
_GAUSSIAN = (
    "Q_axis_chebyshev Q_axis_gaussian Q_axis_fine gaussian_tail Q_line_gaussian "
    "gaussian_eigenvalue_floor"
)
_UNSORTED = (
    "Q_patch Q_axis_matern Q_axis_chebyshev Q_axis_gaussian Q_axis_fine axis_growth "
    "rough_grid_error matern_least_error gaussian_least_error "
    "matern_least_error_invariant gaussian_least_error_invariant"
)


def shape_values(profile: RadialProfile | None) -> dict[str, Fraction]:
    """The length scale, and a Matérn kernel's smoothness."""
    if profile is None:
        return {}
    smoothness = getattr(profile.mixture, "s", None)
    return {"designs.ell": profile.scale} | ({"designs.s": smoothness} if smoothness else {})


def moment(profile: RadialProfile, k: int, d: int) -> Fraction:
    """|φ^(2k)(0)|, or a little more."""
    return odd_factorial(k) * profile.even_moment(k, d)


def objections(
    kernel: str, profile: RadialProfile | None, is_sorted: bool
) -> Iterator[tuple[str, str]]:
    """The entries that are not about the kernel, each with the reason."""
    advice = "give them with --spectrum (in Python, spectrum_of), or leave out the kernel"
    yield Role.EIGENVALUE, f"the power law does not give this kernel's eigenvalues: {advice}"
    is_gaussian = profile and profile.mixture and profile.mixture.is_gaussian
    for names, fits, subject in (
        (
            f"{_MATERN} {_GAUSSIAN} Q_axis_radial",
            profile,
            "a radial kernel on the unit cube, with amplitude 1 and one length scale",
        ),
        (_MATERN, "designs.s" in shape_values(profile), "Matérn's kernels"),
        (_GAUSSIAN, is_gaussian, "the Gaussian"),
        (_UNSORTED, not is_sorted, "a kernel without sorting"),
    ):
        why = f"this entry is about {subject}, not the {kernel}; try boundcalc points"
        yield from ((f"designs.{name}", why) for name in names.split() if not fits)
