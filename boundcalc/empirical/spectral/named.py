"""The kernels with known expansions, by the names that `--kernel` takes."""

from collections.abc import Callable
from fractions import Fraction

from boundcalc.empirical.arguments import Real, exact, whole
from boundcalc.empirical.spectral.base import SpectralKernel
from boundcalc.empirical.spectral.brownian import Brownian
from boundcalc.empirical.spectral.neural_tangent import NeuralTangent
from boundcalc.empirical.spectral.periodic import PeriodicSobolev
from boundcalc.empirical.spectral.sphere import MAX_DIMENSION, SphereSobolev
from boundcalc.errors import InputError


def _beta(order: Real | None, beta: Real | None, d: int) -> Fraction:
    """β = 2·order/d, from whichever is given."""
    if order is None:
        if beta is None:
            raise InputError("this kernel needs --beta, or its Sobolev order as --smoothness")
        return exact(beta, "beta")
    implied = 2 * exact(order, "order") / d
    if implied <= 1:
        raise InputError(f"the order must be above {Fraction(d, 2)}, not {order}")
    if beta is not None and exact(beta, "beta") != implied:
        raise InputError(f"order {order} means beta = {implied}, not {beta}: give only one")
    return implied


def _require_line(name: str, d: Real, hint: str = "") -> None:
    if exact(d, "d") != 1:
        raise InputError(f"the {name} kernel has d = 1, not {d}{hint}")


def _circle(*, order: Real | None = None, beta: Real | None = None, d: Real = 1) -> SpectralKernel:
    _require_line("periodic-sobolev", d, "; its products are the torus kernel")
    return PeriodicSobolev(_beta(order, beta, 1))


def _torus(*, order: Real | None = None, beta: Real | None = None, d: Real = 2) -> SpectralKernel:
    return PeriodicSobolev(_beta(order, beta, 1), d)


def _brownian(*, d: Real = 1) -> SpectralKernel:
    _require_line("brownian", d)
    return Brownian()


def _sphere(*, order: Real | None = None, beta: Real | None = None, d: Real = 2) -> SpectralKernel:
    return SphereSobolev(_beta(order, beta, whole(d, "d", 1, MAX_DIMENSION)), d)


def _neural_tangent(*, d: Real = 2) -> SpectralKernel:
    return NeuralTangent(d)


NAMED_KERNELS: dict[str, Callable[..., SpectralKernel]] = {
    "periodic-sobolev": _circle,
    "torus": _torus,
    "brownian": _brownian,
    "sphere": _sphere,
    "ntk": _neural_tangent,
}
