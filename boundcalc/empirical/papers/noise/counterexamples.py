"""A counterexample to the printed bound on the effective dimension."""

from fractions import Fraction

from boundcalc.catalogue.catalogue import Catalogue
from boundcalc.empirical.audit.errata import Evidence
from boundcalc.empirical.audit.facts import Value, compared, formula_value, upheld
from boundcalc.empirical.papers.noise.spectrum_checks import power_law_dimension
from boundcalc.language.prose import prose


def effective_dimension_scale(catalogue: Catalogue) -> list[Evidence]:
    c, beta, lam = Fraction(1, 10), Fraction(2), Fraction(1, 1000)
    ends = power_law_dimension(c, beta, lam).ends
    assert ends is not None
    printed = formula_value(f"({c * beta / (beta - 1)})*({lam})^(-1/({beta}))")
    against = compared(
        Value("the effective dimension", ends[0]), ">", Value("the printed bound", printed)
    )
    repaired = upheld(
        catalogue.key("noise.effective_dimension_power"), catalogue, c=c, beta=beta, lam=lam
    )
    where = prose(f"$c = {c}$, $beta = {beta}$, $lam = {lam}$, eigenvalues on the power law")
    return [Evidence(where, (against,), (repaired,))]
