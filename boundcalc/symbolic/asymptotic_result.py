"""What `asymptotic` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from boundcalc.catalogue.statement import Condition
from boundcalc.catalogue.text import to_text
from boundcalc.catalogue.tree import Node
from boundcalc.symbolic.simplify_result import Rewritten

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Asymptotic(Rewritten):
    """`written` divided by `tree` tends to 1 as `variable` tends to `towards`, oo or 0.

    The status is invalid also where a condition fails in the limit. `tree` then describes the
    formula, which is no bound there.
    """

    variable: str
    towards: Node
    limit_tree: Node | None = None  # may be oo or -oo; None if it depends on other symbols' signs
    relative_error: Node | None = None  # the ratio is 1 + O(this); None if the two are equal
    # Each condition on the variable, and whether it holds near the limit; None is undecided.
    eventually: tuple[tuple[Condition, bool | None], ...] = ()
    check: str = ""  # the certified comparison of the two that was made

    @cached_property
    def limit(self) -> "sympy.Expr | None":
        from boundcalc.catalogue.to_sympy import to_sympy

        return to_sympy(self.limit_tree, self.catalogue.symbols) if self.limit_tree else None

    def as_dict(self) -> dict[str, Any]:
        words = {True: "holds", False: "fails", None: "unknown"}
        return {
            **super().as_dict(),
            "variable": self.variable,
            "towards": to_text(self.towards),
            "limit": self.limit_tree and to_text(self.limit_tree),
            "relative_error": self.relative_error and to_text(self.relative_error),
            "eventually": [
                {"condition": str(condition), "status": words[holds]}
                for condition, holds in self.eventually
            ],
            "check": self.check,
        }

    def __str__(self) -> str:
        if self.tree is None:
            return self.refusal(to_text(self.written))
        where = f"as {self.variable} -> {to_text(self.towards)}"
        caveat = ", where it does not apply" if self.status == "invalid" else ""
        return f"{to_text(self.written)} ~ {to_text(self.tree)} {where}{caveat}"
