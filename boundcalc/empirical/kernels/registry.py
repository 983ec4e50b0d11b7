"""Kernels by name, as `--kernel` takes them."""

import inspect
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from boundcalc.empirical.arguments import Real
from boundcalc.empirical.kernels.base import Kernel
from boundcalc.empirical.kernels.classical import Gaussian, InverseMultiquadric, Wendland
from boundcalc.empirical.kernels.matern import Matern
from boundcalc.errors import InputError, excerpt, unknown

Factory = Callable[..., Kernel]


def _matern(*, smoothness: Real | None = None, length_scale: Real = 1) -> Kernel:
    if smoothness is None:
        raise InputError("the matern kernel needs a smoothness; matern32 and matern52 have theirs")
    if str(smoothness).strip().lower() in ("inf", "oo"):
        return Gaussian(length_scale)
    return Matern(smoothness, length_scale)


_RADIAL_KERNELS: dict[str, Factory] = {
    "gaussian": Gaussian,
    "matern": _matern,
    **{f"matern{k}2": partial(Matern, Fraction(k, 2)) for k in (1, 3, 5, 7, 9)},
    "inverse-multiquadric": InverseMultiquadric,
    "wendland": Wendland,
}
_ALIASES = {
    "rbf": "gaussian",
    "squared-exponential": "gaussian",
    "exponential": "matern12",
    "laplace": "matern12",
    "imq": "inverse-multiquadric",
}


def named_kernels() -> dict[str, Factory]:
    """Every name, with the function that makes its kernel from keyword options."""
    from boundcalc.empirical.spectral.named import NAMED_KERNELS

    return {**_RADIAL_KERNELS, **NAMED_KERNELS}


def make_kernel(name: str, **options: object) -> Kernel:
    """The kernel with this name or expression, such as make_kernel("matern32", length_scale=0.5).

    Options that are None count as not given. So does `d`, for a kernel of every dimension.
    """
    if not isinstance(name, str):
        raise InputError(f"a kernel's name is text, such as 'matern32', not {excerpt(name)}")
    key = name.strip().lower().replace("é", "e").replace("_", "-").replace(" ", "-")
    key = re.sub(r"^matern-?(\d)/?2$", r"matern\g<1>2", _ALIASES.get(key, key))
    factory: Factory | None
    if re.search(r"[(^*+]", name):
        from boundcalc.empirical.kernels.expression import expression_kernel

        key, factory = "expression", partial(expression_kernel, name)
    else:
        factory = _RADIAL_KERNELS.get(key) or named_kernels().get(key)
    if factory is None:
        raise unknown("kernel", name, [*named_kernels(), *_ALIASES])
    accepted = inspect.signature(factory).parameters
    given = {option: value for option, value in options.items() if value is not None}
    if "d" not in accepted:
        given.pop("d", None)
    if "order" in accepted and "smoothness" in given and "order" not in given:
        given["order"] = given.pop("smoothness")
    for option in given:
        if option not in accepted:
            raise InputError(f"the {key} kernel takes no {option.replace('_', ' ')}")
    return factory(**given)
