"""Formulas and results as Jupyter shows them."""

from typing import Any

from boundcalc.catalogue.formula import Formula
from boundcalc.publish.formulas import latex


def mime_bundle(shown: object) -> dict[str, Any]:
    if isinstance(shown, Formula):
        return {"text/latex": f"$${latex(shown, catalogue=shown.catalogue)}$$"}
    return {}
