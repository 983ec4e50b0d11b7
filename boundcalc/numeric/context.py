"""What a question is asked in: a catalogue, values for parameters, and perhaps a kernel."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from boundcalc.answers.notes import NoteKind, note
from boundcalc.catalogue.catalogue import Catalogue, Expression, Formula, as_tree, builtin
from boundcalc.catalogue.reading import located
from boundcalc.catalogue.scopes import renamed_tree
from boundcalc.errors import InputError, excerpt
from boundcalc.files import PathLike
from boundcalc.language.assumptions import statements
from boundcalc.language.grammar import parse, parse_any, parse_claim, without_orders
from boundcalc.language.latex_input import is_latex
from boundcalc.language.letters import plain_name
from boundcalc.language.tree import Node, name
from boundcalc.numeric.free_letters import Asked, letters_of
from boundcalc.numeric.namesakes import letter_and_entry, plain_names, without_namesakes

if TYPE_CHECKING:
    from boundcalc.numeric.parameters import Bindings, ParameterSource

Assumptions: TypeAlias = "Expression | Iterable[Expression]"
Macros: TypeAlias = "PathLike | list[Any] | tuple[Any, ...] | None"


@dataclass(frozen=True)
class Context:
    """The parameters are as the user gave them, so some may still be ranges of values."""

    catalogue: Catalogue = field(default_factory=builtin)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    unit: bool = False  # the unset scale constants are 1
    kernel: "ParameterSource | None" = None
    assumptions: tuple[Node, ...] = ()  # the user's own, once `about` has read them
    macros: Mapping[str, Any] = field(default_factory=dict)  # the author's, for LaTeX input
    remarks: tuple[str, ...] = ()  # what an answer must say of the user's letters
    read_as_latex: tuple[Node, ...] = ()  # so that the answer can show what was read
    pasted_letters: frozenset[str] = frozenset()  # the user's, though entries have their names

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Context":
        """From the `**context` of a public function: parameters, and what is not one.

        That is `catalogue`, `unit`, `kernel` and `macros`.
        A caller that has a `Context` already passes it as `context=`.
        """
        parameters = dict(keywords)
        is_passed = isinstance(parameters.get("context"), Context)
        base: Context = parameters.pop("context") if is_passed else cls()
        catalogue = parameters.pop("catalogue", None) or base.catalogue
        if not isinstance(catalogue, Catalogue):
            raise InputError(f"catalogue must be one that bc.load gives, not {excerpt(catalogue)}")
        unit, kernel = parameters.pop("unit", base.unit), parameters.pop("kernel", base.kernel)
        # A formula file may have a symbol of that name.
        macros = None if "macros" in catalogue.symbols else parameters.pop("macros", None)
        given = {key: value for key, value in parameters.items() if value is not None}
        base = replace(base, catalogue=catalogue, unit=unit, kernel=kernel)
        return base.with_macros(macros).with_values(given)

    def reading(
        self,
        expression: Expression,
        *,
        test: bool | None = False,
        orders: bool = False,
        near: Iterable[Node] = (),
    ) -> tuple["Context", Node]:
        """The context that knows how it was read, and the tree of what a user wrote.

        With `test` that is a comparison, and with None either. With `orders` too, the comparison
        may be one up to a constant, such as A <~ B. `near` is the rest of the question, which
        tells whose letters those of a LaTeX formula are.
        """
        context = self
        if not isinstance(expression, str):
            if test is None:
                kinds = ("is_Relational", "is_Boolean")
                test = any(getattr(expression, kind, False) for kind in kinds)
            return self, self.catalogue.resolved(as_tree(expression, test=test))
        if self._is_latex(expression):
            context, tree = self._reading_latex(expression, test, near)
        elif test is None:
            tree = parse_any(expression)
        else:
            tree = parse_claim(expression) if test else parse(expression)
        tree = self.catalogue.resolved(tree)
        return context, tree if orders or test is False else without_orders(tree)

    def letter(self, text: object, *near: Node) -> str:
        """The name of an unknown, typed or in LaTeX, as the trees of its question have it."""
        word = str(text).strip()
        if not is_latex(word) or word in self.catalogue.symbols:
            return plain_name(word)
        if (tree := self.reading(word, near=near)[1]).op != "name":
            raise InputError(f"{excerpt(word)} is not one letter")
        return str(tree.value)

    def _is_latex(self, text: str) -> bool:
        return is_latex(text) and is_latex(text, {*self.catalogue.symbols, *self.catalogue})

    def _reading_latex(
        self, text: str, test: bool | None, near: Iterable[Node]
    ) -> tuple["Context", Node]:
        from boundcalc.catalogue.latex_reading import latex_tree

        given, own, earlier = self.parameters, self.pasted_letters, self.read_as_latex
        names = {key for tree in (*near, *earlier) for key in tree.names} - own
        tree = latex_tree(text, self.catalogue, self.macros, test=test, given=given, near=names)
        for key in sorted(own & tree.names & self.catalogue.keys()):
            raise letter_and_entry(key)
        spelt = tree.names.union(*(other.names for other in earlier)) - own
        if plain := plain_names(tree, self.catalogue, spelt, {*names, *given}):
            own = own.union(plain.values())
            tree = renamed_tree(tree, lambda key: plain.get(key, key))
        return replace(self, read_as_latex=(*earlier, tree), pasted_letters=own), tree

    def asking(
        self, *expressions: Expression, assume: Assumptions = ()
    ) -> tuple["Context", list[Node]]:
        """`reading` each expression, and then `about` them all."""
        context, trees = self, []
        for expression in expressions:
            context, tree = context.reading(expression)
            trees.append(tree)
        return context.about(*trees, assume=assume), trees

    def about(self, *questions: Node, assume: Assumptions = ()) -> "Context":
        """The context for these trees: their free letters declared, and the assumptions read."""
        context, said, sorts = self._assuming(assume, questions)
        tests = tuple(dict.fromkeys((*self.assumptions, *said)))
        formulas = [tree for value in self.parameters.values() if (tree := _formula(value))]
        context = context._focused([*questions, *formulas], tests)
        asked = Asked(questions, tests, sorts, context.parameters, formulas, context.read_as_latex)
        catalogue, notes = without_namesakes(asked, context.catalogue, context.pasted_letters)
        letters, remarks = letters_of(asked, catalogue, self.kernel is not None)
        notes += remarks
        if not (letters or tests or notes):
            return context
        return replace(
            context,
            catalogue=catalogue.declaring(tuple(letters)),
            assumptions=tests,
            remarks=tuple(dict.fromkeys((*self.remarks, *notes))),
        )

    def _focused(self, questions: list[Node], tests: Iterable[Node]) -> "Context":
        """With each bare name given to the paper that the question is about."""
        spelt_out = [key for key in self.parameters if "." in key]
        if not (spelt_out or self.catalogue.contents.scopes):
            return self
        kept = (name(key) for key in spelt_out if key in self.catalogue.symbols)
        catalogue = self.catalogue.focused(*questions, also=[*tests, *kept])
        values: dict[str, Any] = {}
        for word, value in self.parameters.items():
            if (key := catalogue.key(word)) in values:
                raise InputError(f"{key} is given two values")
            values[key] = value
        return replace(self, catalogue=catalogue, parameters=values)

    def _assuming(
        self, assume: Assumptions, near: Iterable[Node]
    ) -> tuple["Context", list[Node], dict[str, str]]:
        """As `reading`: the comparisons, and the names that are said to be integer or real."""
        is_several = isinstance(assume, Iterable) and not isinstance(assume, str)
        several: Any = assume if is_several else [assume]
        context, tests, sorts = self, [], dict[str, str]()
        for one in several:
            for text, sort in statements(one) if isinstance(one, str) else [(one, "")]:
                context, tree = context.reading(text, test=not sort, near=near)
                if not sort:
                    tests.append(tree)
                elif tree.op != "name":
                    raise InputError(f"only a letter can be called {sort}, not {excerpt(text)}")
                elif sorts.get(tree.value) != "integer":
                    sorts[tree.value] = sort
        return context, tests, sorts

    def with_values(self, values: Mapping[str, Any]) -> "Context":
        """A key may be a Greek character, or lambda_ for the letter that Python keeps to itself."""
        given = {}
        for typed, value in values.items():
            key = "lambda" if typed == "lambda_" else plain_name(typed)
            if key in given:
                raise InputError(f"{key} is given two values")
            given[key] = value
        parameters = {**self.parameters, **given}
        context = replace(self, parameters=parameters)
        for key, value in given.items():
            if isinstance(value, str) and self._is_latex(value):
                with located(key):
                    context, parameters[key] = context.reading(value)
        return context

    def with_macros(self, sources: Macros) -> "Context":
        """With more macros for LaTeX input: definitions as text, files as paths, or several."""
        several = sources if isinstance(sources, list | tuple) else [sources]
        if not any(several):
            return self
        from boundcalc.language.latex_input.macros import load_macros, read_macros

        macros = dict(self.macros)
        for source in several:
            if not isinstance(source, str | os.PathLike):
                raise InputError(f"macros are definitions or a path, not {excerpt(source)}")
            is_text = isinstance(source, str) and "\\" in source and not os.path.isfile(source)
            macros |= read_macros(str(source)) if is_text else load_macros(source)
        return replace(self, macros=macros)

    def without(self, *keys: str) -> "Context":
        return replace(self, parameters={k: v for k, v in self.parameters.items() if k not in keys})

    def bind(self) -> "Bindings":
        """The parameters, read exactly and checked. Each must have a single value."""
        from boundcalc.numeric.parameters import bind  # Listing formulas needs no arithmetic.

        bindings = bind(self.catalogue, self.parameters, unit=self.unit, kernel=self.kernel)
        trees = dict.fromkeys(self.read_as_latex)
        read = [note(NoteKind.READING, "the LaTeX was read as {}", tree) for tree in trees]
        remarks = (*read, *self.remarks)
        return replace(bindings, remarks=remarks) if remarks else bindings


def _formula(value: Any) -> Node | None:
    """The tree of a parameter's value, if that is a formula. `bind` refuses a bad one."""
    if isinstance(value, str | Node | Formula) or hasattr(value, "free_symbols"):
        with suppress(InputError):
            return as_tree(value)
    return None
