"""The value of an expression. Its digits and exact form are worked out on request."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

from boundcalc.answers.answer import Answer
from boundcalc.answers.statuses import Status
from boundcalc.catalogue.catalogue import Expression, as_tree
from boundcalc.catalogue.records import Entry
from boundcalc.catalogue.roles import Role
from boundcalc.catalogue.statement import Statement
from boundcalc.errors import UndecidedError
from boundcalc.language.prose import maths
from boundcalc.language.text import to_text
from boundcalc.language.tree import Node, call, number
from boundcalc.numeric.brackets import Brackets, WideEnclosure, decide_within, enclose_within
from boundcalc.numeric.conditions import CheckedCondition, status_under
from boundcalc.numeric.digits import Rounded
from boundcalc.numeric.enclosures import DEFAULT_DIGITS, Enclosure, Numbers, bits_for, with_numbers
from boundcalc.numeric.parameters import Bindings
from boundcalc.numeric.plan import plan_for
from boundcalc.numeric.scaling import homogeneity, monomial

if TYPE_CHECKING:
    import mpmath
    import sympy

_SIGNS = {"up": "≤", "down": "≥", "nearest": "≈"}


@dataclass(frozen=True, eq=False)
class Evaluated(Answer):
    """What was evaluated, whether at one point or over a grid."""

    written: Node
    statement: Statement
    bindings: Bindings

    @property
    def name(self) -> str:
        return to_text(self.written)

    @property
    def entry(self) -> Entry | None:
        return self.bindings.catalogue.entry_of(self.written)

    @property
    def rounding(self) -> str:
        """The safe direction: up, down or nearest."""
        return self.entry.rounding if self.entry and not self.statement.asymptotic else "nearest"


@dataclass(frozen=True, eq=False)
class Evaluation(Evaluated):
    """One expression at given parameters, with its hypotheses."""

    numbers: Numbers  # those of the bindings, and the derived ones
    digits: int
    status: Status
    conditions: tuple[CheckedCondition, ...]
    enclosure: Enclosure | None
    brackets: Brackets = field(default_factory=dict)  # derived parameters that are not in `numbers`

    @classmethod
    def of(cls, expression: Expression, bindings: Bindings, digits: int = DEFAULT_DIGITS) -> Self:
        written = as_tree(expression)
        plan = plan_for(written, bindings)
        statement, numbers, bits = plan.statement, bindings.numbers, bits_for(digits)
        brackets: Brackets = {}
        if bindings.derived:
            used = statement.parameters
            numbers, brackets = bindings.values(used), bindings.brackets(used)
        if brackets:
            safe = Evaluated(written, statement, bindings).rounding
            verdicts, enclosure = plan.run_within(numbers, brackets, digits, safe)
        else:
            verdicts, enclosure = plan.run(numbers, digits, bits)
        checked = plan.checked(verdicts, numbers)
        status = status_under(statement, checked)
        found = numbers, digits, status, checked, enclosure, brackets
        return cls(written, statement, bindings, *found)

    @property
    def rounding(self) -> str:
        """As for any `Evaluated`; but where no digit is certain, the upper end is quoted."""
        way = super().rounding
        is_vague = self.brackets and self.scaled and not self.scaled[0].has_digits
        return "up" if way == "nearest" and is_vague else way

    @property
    def is_wide(self) -> bool:
        """Whether it depends on a parameter that is known only by a bracket."""
        return bool(self.brackets and self.scaled and isinstance(self.scaled[0], WideEnclosure))

    @property
    def value(self) -> "mpmath.mpf | None":
        return self.enclosure.value if self.enclosure and self.enclosure.has_digits else None

    @property
    def lower(self) -> "mpmath.mpf | None":
        return self.enclosure and self.enclosure.lower

    @property
    def upper(self) -> "mpmath.mpf | None":
        return self.enclosure and self.enclosure.upper

    @cached_property
    def _with_values(self) -> Node | None:
        """The tree with its parameters set; None if it has no exact value."""
        if self.status is Status.INVALID or self.is_wide:
            return None
        if self.enclosure and (rational := self.enclosure.exact_rational()) is not None:
            return number(rational)
        return with_numbers(self.statement.tree, self.numbers)

    @cached_property
    def exact(self) -> "sympy.Expr | None":
        """The exact form; None if it is too large to read, or the bound does not apply."""
        from boundcalc.numeric.exact import readable_form

        tree = self._with_values
        return tree and readable_form(tree, self.bindings.catalogue.symbols)

    def exact_text(self, width: int) -> str:
        """The exact form in the formula language, or nothing if it is longer than this."""
        from boundcalc.numeric.exact_trees import exact_text, exact_tree, only_restates

        if (tree := self._with_values) is None or only_restates(tree):
            return ""
        text = exact_text(exact_tree(tree, self.bindings.catalogue.symbols))
        return maths(text) if len(text) <= width else ""

    @property
    def unset(self) -> tuple[str, ...]:
        """The parameters that the value still depends on."""
        return tuple(sorted(self.statement.tree.names - self.numbers.keys() - self.brackets.keys()))

    @property
    def parameters(self) -> dict[str, str]:
        """The set parameters that it uses, exactly."""
        trees = self.bindings.trees
        used = self.statement.parameters
        values = {key: number(value) for key, value in self.numbers.items() if key in used}
        return {key: to_text(tree) for key, tree in {**values, **trees}.items()}

    @cached_property
    def scaled(self) -> tuple[Enclosure, Node | None] | None:
        """The value as a number times a product of unset scale constants, if it is one."""
        if self.enclosure or self.status is Status.INVALID:
            return (self.enclosure, None) if self.enclosure else None
        return self.split_scale(self.statement.tree, self.numbers, self.digits)

    def split_scale(
        self, tree: Node, numbers: Numbers, digits: int
    ) -> tuple[Enclosure, Node | None] | None:
        brackets = self.bindings.brackets(tree.names)
        unset = tree.names - numbers.keys() - brackets.keys()
        if not all(self.bindings.catalogue.symbols[key].scale for key in unset):
            return None
        if (powers := homogeneity(tree, numbers, unset)) is None:
            return None
        coefficient = enclose_within(tree, {**numbers, **dict.fromkeys(unset, 1)}, brackets, digits)
        return coefficient, monomial(powers) if powers else None

    def safe(self, digits: int | None = None) -> Rounded | None:
        """The decimal to quote: of the value, or of its coefficient if scale constants remain."""
        return self.scaled and self.scaled[0].rounded(self.rounding, digits)

    def quoted(self, digits: int | None = None) -> str:
        """Such as "≤ 4.48e6*rho_max": true as it stands. Empty if there is no decimal."""
        safe = self.safe(digits)
        if safe is None or self.scaled is None:
            return ""
        factor = f"*{to_text(self.scaled[1])}" if self.scaled[1] else ""
        return maths(f"{'=' if safe.is_exact else _SIGNS[self.rounding]} {safe}{factor}")

    @cached_property
    def vacuous(self) -> bool | None:
        """Whether an upper bound is no better than the trivial one; None if that is unknown."""
        entry, catalogue = self.entry, self.bindings.catalogue
        if not entry or entry.kind != "upper" or self.status in (Status.INVALID, Status.ASYMPTOTIC):
            return None
        quantity = catalogue.quantities.get(entry.quantity)
        if not quantity or not quantity.trivial or self.written.op == "at":
            return None
        trivial = self.bindings.statement(quantity.trivial).tree
        numbers = {**self.bindings.values(trivial.names), **self.numbers}
        if (rank := catalogue.named(Role.RANK)) in trivial.names - numbers.keys():
            numbers[rank] = 1  # the weakest trivial bound on an eigenvalue of unknown rank
        ratio = call("div", self.statement.tree, trivial)
        brackets = self.bindings.brackets(ratio.names)
        unset = ratio.names - numbers.keys() - brackets.keys()
        if unset and (not (scaled := self.split_scale(ratio, numbers, 3)) or scaled[1]):
            return None
        numbers |= dict.fromkeys(unset, 1)
        try:
            return decide_within(call("ge", ratio, number(1)), numbers, brackets)
        except UndecidedError:
            return None
