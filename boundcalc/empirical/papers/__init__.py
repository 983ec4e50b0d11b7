"""What only one source needs, in a folder of its own. Nothing outside that folder names it.

- `*checks.py` offers `CHECKS`, as `checks.registry` describes.
- `*counterexamples.py` has a function named after each erratum that it recomputes.
- `reproductions/NAME.py` offers `REPRODUCTION`, the `Recipe` of `boundcalc reproduce NAME`.
"""

from pathlib import Path


def modules(pattern: str) -> list[str]:
    """The names of every paper's modules that match, found without importing them."""
    root = Path(__file__).parent
    paths = (path.relative_to(root) for path in sorted(root.glob(f"*/{pattern}.py")))
    return [".".join([__name__, *p.parent.parts, p.stem]) for p in paths if p.stem != "__init__"]


def reproductions() -> dict[str, str]:
    """The module of each table or figure that can be recomputed."""
    return {module.rpartition(".")[2]: module for module in modules("reproductions/*")}
