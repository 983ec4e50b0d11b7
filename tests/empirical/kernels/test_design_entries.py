import pytest

import boundcalc as bc
from boundcalc.catalogue.catalogue import builtin
from boundcalc.empirical import Sorted, make_kernel
from boundcalc.empirical.kernels.design_entries import objections


def test_a_kernel_supplies_its_shape():
    kernel = make_kernel("matern32", length_scale="1/2")
    found = bc.evaluate("matern_axes_error", kernel=kernel, d=2, q=9, unit=True)
    assert float(found.enclosure.value) == pytest.approx(2 * ((3**0.5 / 4) ** 3 / 12) ** 0.5)
    found = bc.evaluate("radial_grid_error", kernel=kernel, d=2, q=9, stencil=1, unit=True)
    assert float(found.enclosure.value) == pytest.approx(3**0.5 / 4)  # φ″(0) = −3


@pytest.mark.parametrize(
    ("name", "kernel", "values", "cause"),
    [
        ("matern_grid_error", make_kernel("gaussian"), {}, "about Matérn"),
        ("gaussian_chebyshev_error", make_kernel("matern12"), {}, "about the Gaussian"),
        ("matern_grid_error", make_kernel("matern32", amplitude=10), {}, "amplitude 1"),
        ("matern_grid_error", make_kernel("matern32", box=(0, 9)), {}, "unit cube"),
        ("matern_grid_error", Sorted(make_kernel("matern32")), {}, "without sorting"),
        ("matern_grid_error", make_kernel("matern32"), {"s": "5/2"}, "s is 3/2"),
        ("matern_grid_error", make_kernel("matern32"), {"ell": 2}, "ell is 1"),
        ("radial_grid_error", make_kernel("matern32"), {"stencil": 2}, "too large"),
    ],
)
def test_an_entry_is_refused_for_another_kernel(name, kernel, values, cause):
    with pytest.raises(bc.InputError, match=cause):
        bc.evaluate(name, kernel=kernel, d=2, q=9, unit=True, **values)


def test_every_entry_that_a_kernel_can_rule_out_exists():
    names = [name for name, _ in objections("kernel", None, True) if name.startswith("designs.")]
    assert len(set(names)) > 15
    assert all(builtin()[name].name == builtin().key(name) for name in names)
