"""Entries state their setting, and refuse parameters that no kernel has."""

import mpmath
import numpy as np
import pytest

import boundcalc as bc
from boundcalc.empirical.spectral.summary import spectrum_of
from boundcalc.errors import InputError

CATALOGUE = bc.load()
WITH_SPECTRUM_AND_M = [
    name for name, f in CATALOGUE.items() if {"M_alpha", "beta"} <= set(f.parameters)
]
AT = {"n": 10**12, "gamma": 0.5, "tau": 3, "lam": 0.01}


@pytest.mark.parametrize("name", WITH_SPECTRUM_AND_M)
def test_the_embedding_is_at_least_what_the_eigenvalues_sum_to(name):
    least = float(mpmath.sqrt(mpmath.zeta(1.2)))
    at = {**AT, "beta": 2, "zeta": 0, "alpha_embed": 0.6}
    assert bc.evaluate(name, **at, M_alpha=least * 1.0001).status == "valid"
    assert bc.evaluate(name, **at, M_alpha=least * 0.9999).status == "invalid"


@pytest.mark.parametrize("name", ["variance_lower_bound_sharp", "sampling_gap", "proof_s_min"])
def test_the_least_index_needs_a_summable_logarithm(name):
    at = {**AT, "beta": 2, "alpha_embed": 0.5, "M_alpha": 9}
    assert bc.evaluate(name, **at, zeta=2).status == "valid"
    for zeta in (0, 1):
        with pytest.raises(InputError, match="zeta > 1"):
            bc.evaluate(name, **at, zeta=zeta)


@pytest.mark.parametrize("source", [np.array([0.6, 0.3, 0.1 + 1e-15]), "2^(-i)"])
def test_a_spectrum_of_trace_one_needs_an_embedding_of_one(source):
    at = {**AT, **spectrum_of(source).arguments, "alpha_embed": 1}
    assert bc.evaluate("operator_deviation", **at, M_alpha=1).status == "valid"
    assert bc.evaluate("operator_deviation", **at, M_alpha=0.999).status == "invalid"


def test_every_statement_of_inconsistency_needs_noise():
    names = [name for name in CATALOGUE if name.startswith("inconsistency_")]
    assert [n for n in names if "noise" not in " ".join(CATALOGUE[n].assumes)] == []


def test_every_bound_in_the_dimension_states_its_domain():
    bounds = [f for f in CATALOGUE.values() if f.kind != "constant" and "d" in f.parameters]
    silent = {f.name for f in bounds if "the domain is" not in " ".join(f.assumes)}
    assert silent == {"pointwise_error_local", "boundary_fraction_bound"}  # These need none.


@pytest.mark.parametrize("name", ["l2_error_group", "pointwise_error_sort"])
def test_a_bound_that_speaks_of_cells_states_their_side(name):
    assert r"8\nu^{2}(\sqrt{d} + 1)h_" in bc.latex(name, form="theorem")


def test_a_bound_without_eigenvalues_is_held_to_them_once_they_are_known():
    at = {**AT, "alpha_embed": 0.6, "M_alpha": 1}
    assert bc.evaluate("sampling_gap", **at).status == "valid"
    for spectrum in ({"beta": 2, "zeta": 0}, spectrum_of("1/i^2").arguments):
        assert bc.evaluate("sampling_gap", **at, **spectrum).status == "invalid"


def test_the_power_law_does_not_pass_for_a_kernels_spectrum(run, refused):
    flags = "--kernel matern32 --nu 2 --d 1 --lam 1e-3"
    assert "eigenvalues" in refused(f"eval effective_dimension {flags} --beta 10 --zeta 0")
    assert "effective_dimension" not in run(f"eval {flags} --beta 10 --zeta 0").out
    assert run(f"eval effective_dimension {flags} --spectrum 1/i^2").status == 0


@pytest.fixture
def binders(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        "format = 2\n[symbols]\np = {above = 0, at_most = 1}\nx = {}\n"
        '[decay]\nexpr = "exp(-p)"\n[multiple]\nexpr = "sum(k*x, k, 1, 3)"'
    )
    return bc.load(path)


def test_a_domain_holds_at_every_index_of_an_infinite_sum(binders):
    assert bc.evaluate("sum(decay(p = k), k, 1, oo)", catalogue=binders).status == "invalid"
    assert bc.evaluate("sum(decay(p = 1/k)/k^2, k, 1, oo)", catalogue=binders).status == "valid"


def test_an_index_captures_no_substituted_letter(binders):
    printed = bc.latex("multiple(x = k)", catalogue=binders, form="math")
    assert float(bc.evaluate(printed, k=5).value) == 1 * 5 + 2 * 5 + 3 * 5
