"""Expanding an expression down to parameters, while collecting everything that it rests on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from boundcalc.catalogue.events import Event, failure_of
from boundcalc.catalogue.records import Contents, Entry, bare
from boundcalc.catalogue.statement import Condition, Statement, conjuncts, domain_tests
from boundcalc.errors import InputError, unknown
from boundcalc.language.grammar import parse, parse_test
from boundcalc.language.prose import prose
from boundcalc.language.signs import is_evident
from boundcalc.language.tree import (
    MAX_DEPTH,
    Node,
    call,
    infinite_sign,
    joined,
    name,
    negated,
    number,
    substitute,
)


class Expander:
    """Expands expressions in one catalogue. `given` are the parameters that need no default."""

    def __init__(self, contents: Contents) -> None:
        self._entries, self._symbols = contents.entries, contents.symbols
        self._contents, self._roles = contents, contents.roles
        self._asking: set[str] = set()
        self._done: dict[tuple[str, frozenset[str]], Statement] = {}
        self._defaulted = frozenset(key for e in self._entries.values() for key in e.defaults)
        self._defaulted |= {key for key, symbol in self._symbols.items() if symbol.fallback}
        requirements = (r for entry in self._entries.values() for r in entry.requires)
        self._defaulted |= {key for requirement in requirements for key in requirement.once_set}

    def statement(
        self, written: Node, given: frozenset[str], bound: Mapping[str, Node]
    ) -> Statement:
        """`bound` are parameters set to expressions, which may use each other."""
        frame = _Frame(given & self._defaulted)
        try:
            statement = self._expand(written, frame)
            for _ in range(len(bound) + 1):
                statement = self._with_fallbacks(statement, given)
                due = {key: bound[key] for key in sorted(statement.parameters) if key in bound}
                if not due:
                    return replace(statement, roles=self._roles)
                statement = self._put(statement, due, frame)
        except RecursionError:
            raise InputError("the entries are nested too deeply") from None
        raise InputError(f"the value of {min(due)} depends on itself")

    def _with_fallbacks(self, statement: Statement, given: frozenset[str]) -> Statement:
        for key in sorted(statement.parameters - given):
            if (fallback := self._symbols[key].fallback) in given:
                statement = _substituted(statement, {key: name(fallback)})
                statement = replace(statement, defaults={**statement.defaults, key: name(fallback)})
        return statement

    def settable(self, key: str) -> frozenset[str]:
        """The parameters of an entry, those with a default too."""
        statement = self._entry(key, _Frame(frozenset()))
        every = self._entry(key, _Frame(self._defaulted))
        return statement.parameters.union(statement.defaults, every.parameters)

    def values_in(self, written: Node) -> dict[str, Node]:
        """What a substitution sets, by key. Of namesakes, a keyword means the entry's own."""
        values = {}
        for word, value in zip(written.value[1] if written.args else (), written.args, strict=True):
            key = self._contents.key(word)
            if self._contents.scopes and written.value[0] in self._entries:
                namesakes = {record.name for record in self._contents.namesakes.get(bare(word), ())}
                if namesakes - {key}:
                    key = self._keyword(written.value[0], word, key, namesakes)
            if key in values:
                raise InputError(f"{written.value[0]}(...) sets {key} twice")
            values[key] = value
        return values

    def _keyword(self, entry: str, word: str, key: str, namesakes: set[str]) -> str:
        if entry in self._asking:  # The entries form a cycle, which `_entry` reports.
            return key
        self._asking.add(entry)
        try:
            found = sorted(namesakes & self.settable(entry))
        finally:
            self._asking.remove(entry)
        if key in found or not found:
            return key
        if found[1:]:
            raise InputError(f"{word} could be {' or '.join(found)} in {entry}(...): write which")
        return found[0]

    def substitute_written(self, written: Node, values: Mapping[str, Node]) -> Node:
        """Substitute under the names of entries too: with nu = 2, P becomes P(nu = 2)."""
        if index := written.binds:
            inner = {key: value for key, value in values.items() if key != index}
            while any(index in inner[key].names for key in inner.keys() - {written.binds}):
                index += "_"  # It must not capture a name in a value.
                inner[written.binds] = name(index)
            ends = (self.substitute_written(end, values) for end in written.outer_args)
            return Node(written.op, (self.substitute_written(written.args[0], inner), *ends), index)
        is_at = written.op == "at"
        entry, own = (written.value[0], self.values_in(written)) if is_at else (written.value, {})
        args = [self.substitute_written(arg, values) for arg in written.args]
        if written.op not in ("name", "at"):
            return written.with_args(args)
        if entry not in self._entries:
            return values.get(entry, written)
        used = self._entry(entry, _Frame(frozenset(values) & self._defaulted)).tree.names
        added = [key for key in values if key in used and key not in own]
        if not (own or added):
            return written
        return Node("at", (*args, *(values[key] for key in added)), (entry, (*own, *added)))

    def _expand(self, node: Node, frame: "_Frame") -> Statement:
        if not node.names:
            return Statement(node)
        if node.op == "name":
            return self._name(node, frame)
        if node.op == "at":
            return self._substitution(node, frame)
        if node.binds:
            return self._binder(node, frame)
        parts = [self._expand(arg, frame) for arg in node.args]
        tree = node.with_args(part.tree for part in parts)
        return _combined(tree, _guarded(parts, node.args) if node.op == "cases" else parts)

    def _name(self, node: Node, frame: "_Frame") -> Statement:
        if node.value in frame.local:
            return Statement(frame.local[node.value])
        if node.value in self._symbols:
            return Statement(node)
        return self._entry(node.value, frame)

    def _entry(self, key: str, frame: "_Frame") -> Statement:
        if (known := self._done.get((key, frame.given))) is not None:
            return known
        if key not in self._entries:
            raise unknown("name", key, [*self._entries, *self._symbols])
        if key in frame.path:
            cycle = (*frame.path[frame.path.index(key) :], key)
            raise InputError(f"the entries form a cycle: {' -> '.join(cycle)}")
        if len(frame.path) >= MAX_DEPTH:
            raise InputError(f"the entries are nested more than {MAX_DEPTH} levels deep")
        entry, inner = self._entries[key], _Frame(frame.given, (*frame.path, key))
        # An entry's own default overrides those of the entries that it uses.
        body = replace(inner, given=frame.given | frozenset(entry.defaults))
        value = self._expand(parse(entry.expr), body)
        parts = [value]
        for requirement in (r for r in entry.requires if frame.given.issuperset(r.once_set)):
            for written in conjuncts(parse_test(requirement.test)):
                test = self._expand(written, replace(body, local={key: value.tree}))
                own = Condition(
                    test.tree, written, key, requirement.label, is_range=requirement.is_range
                )
                parts.append(replace(test, conditions=(*test.conditions, own)))
        if entry.probability:
            parts.append(self._event(entry, _combined(value.tree, parts), body))
        statement = _combined(value.tree, [*parts, Statement(value.tree, rests_on=(entry,))])
        for parameter, text in entry.defaults.items():
            if parameter not in frame.given:
                statement = self._put(statement, {parameter: parse(text)}, inner)
                defaults = {**statement.defaults, parameter: parse(text)}
                statement = replace(statement, defaults=defaults)
        self._done[key, frame.given] = statement
        return statement

    def _event(self, entry: Entry, stated: Statement, frame: "_Frame") -> Statement:
        """The entry's own event. One probability above 1 must not make up for another's."""
        chance = self._expand(parse(entry.probability), frame)
        failure = failure_of(chance.tree)
        at = tuple(map(name, sorted(stated.parameters | chance.parameters)))
        test = call("ge", failure, number(0))
        label = prose("the probability of ${}$ is at most 1:", entry.name)
        is_sure = is_evident(test, self._symbols) or failure is number(0)
        own = () if is_sure else (Condition(test, test, entry.name, label),)
        events = (*chance.events, Event(entry.name, failure, at))
        return replace(chance, conditions=(*chance.conditions, *own), events=events)

    def _put(self, statement: Statement, values: Mapping[str, Node], frame: "_Frame") -> Statement:
        """Substitute values, which bring their own conditions and must lie in the domains."""
        used = statement.parameters
        domains = [
            Condition(test, test, label=prose("the domain of ${}$:", key), domain=True)
            for key in sorted(used & self._symbols.keys())
            for test in domain_tests(self._symbols[key])
            if test.names <= used and not test.names.isdisjoint(values)
        ]
        parts = {key: self._expand(value, frame) for key, value in values.items()}
        result = _substituted(
            replace(statement, conditions=(*statement.conditions, *domains)),
            {key: part.tree for key, part in parts.items()},
        )
        needed = (
            c for c in result.conditions if not (c.domain and is_evident(c.test, self._symbols))
        )
        return _combined(result.tree, [*parts.values(), replace(result, conditions=tuple(needed))])

    def _substitution(self, node: Node, frame: "_Frame") -> Statement:
        key, values = node.value[0], self.values_in(node)
        given = frame.given | (self._defaulted & values.keys())
        inner = self._entry(key, replace(frame, given=given))
        for parameter in values.keys() - self._symbols.keys():
            raise unknown("parameter", parameter, self._symbols)
        for parameter in sorted(inner.parameters & self._symbols.keys() - given):
            if (fallback := self._symbols[parameter].fallback) in values:
                values[parameter] = values[fallback]
        # A value that the formula does not show, such as an arm's number, still tells events apart.
        apart = tuple(name(word) for word in sorted(values.keys() - inner.parameters))
        shown = replace(
            inner,
            events=tuple(replace(event, at=(*event.at, *apart)) for event in inner.events),
            conditions=tuple(
                replace(
                    c,
                    written=self.substitute_written(c.written, values),
                    where=c.where and self.substitute_written(c.where, values),
                )
                for c in inner.conditions
            ),
            defaults={k: self.substitute_written(v, values) for k, v in inner.defaults.items()},
        )
        return self._put(shown, values, frame)

    def _binder(self, node: Node, frame: "_Frame") -> Statement:
        index = node.value
        if index in self._entries:
            raise InputError(f"the entry {index} cannot be the index of a sum")
        term = self._expand(node.args[0], replace(frame, local={**frame.local, index: name(index)}))
        first, last = (self._expand(arg, frame) for arg in node.args[1:])
        conditions = list(term.conditions)
        if index in self._symbols and index in term.tree.names and term.rests_on:
            if self._symbols[index].integer and not node.binds_integer:
                raise InputError(f"{index} is an integer, so no entry is integrated over it")
            label = prose("the domain of ${}$:", index)
            limits = map(parse_test, self._symbols[index].limits)
            conditions += [Condition(test, test, label=label, domain=True) for test in limits]
        tree = node.with_args([term.tree, first.tree, last.tree])
        if node.binds_integer:
            over = tuple(_for_all(c, index, first.tree, last.tree) for c in conditions)
        else:
            over = tuple(part for c in conditions for part in _throughout(c, tree))
        events = tuple(event.for_all(tree, self._symbols) for event in term.events)
        return _combined(tree, [replace(term, conditions=over, events=events), first, last])


@dataclass(frozen=True)
class _Frame:
    given: frozenset[str]
    path: tuple[str, ...] = ()  # the entries being expanded, to find a cycle
    local: Mapping[str, Node] = field(default_factory=dict)


def _substituted(statement: Statement, trees: Mapping[str, Node]) -> Statement:
    conditions = tuple(
        replace(c, test=substitute(c.test, trees), guard=c.guard and substitute(c.guard, trees))
        for c in statement.conditions
    )
    events = tuple(event.mapped(lambda node: substitute(node, trees)) for event in statement.events)
    tree = substitute(statement.tree, trees)
    return replace(statement, tree=tree, conditions=conditions, events=events)


def _reached(tests: Sequence[Node], position: int, inner: Node | None) -> Node:
    """When the argument of `cases` at this position, and a branch `inner` within it, is used."""
    passed = [negated(test) for test in tests[: position - position % 2 : 2]]
    own = [tests[position - 1]] if position % 2 else []
    return joined("and", [*passed, *own, *filter(None, [inner])])


def _guarded(parts: list[Statement], written: Sequence[Node]) -> list[Statement]:
    """The parts of `cases`, each with its conditions limited to where that part is reached."""
    trees = [part.tree for part in parts]
    guarded = parts[:1]
    for position, part in enumerate(parts[1:], 1):
        conditions = tuple(
            replace(
                c,
                guard=_reached(trees, position, c.guard),
                where=_reached(written, position, c.where),
            )
            for c in part.conditions
        )
        events = tuple(event.where(_reached(trees, position, None)) for event in part.events)
        guarded.append(replace(part, conditions=conditions, events=events))
    return guarded


def _for_all(condition: Condition, index: str, first: Node, last: Node) -> Condition:
    """A condition on a sum's term, required at every index."""
    obligation = condition.obligation
    if index not in obligation.names:
        return condition
    # In an infinite sum the failures are weighted, so that their total is finite.
    weight = call("pow", number(2), call("neg", name(index))) if last.op == "oo" else number(1)
    failures = Node("sum", (call("cases", obligation, number(0), weight), first, last), index)
    return replace(condition, test=call("eq", failures, number(0)), guard=None)


def _throughout(condition: Condition, integral: Node) -> list[Condition]:
    """A limit on an integral's variable holds between the ends if it holds at both."""
    variable, test = name(integral.value), condition.obligation
    if integral.value not in test.names:
        return [condition]
    others = [side for side in test.args if side is not variable]
    is_limit = test.op in ("lt", "le", "gt", "ge") and len(others) == 1
    if is_limit and integral.value not in others[0].names:
        is_lower = test.op.startswith("g") == (test.args[0] is variable)
        ends = [end for end in integral.outer_args if infinite_sign(end) != (1 if is_lower else -1)]
        if not any(map(infinite_sign, ends)):
            # An end itself adds nothing to an integral, so a strict limit may be met there.
            weak = call(test.op[0] + "e", *test.args)
            tests = (substitute(weak, {integral.value: end}) for end in ends)
            return [replace(condition, test=t, written=t, guard=None, where=None) for t in tests]
    raise InputError(f"{condition} cannot be checked at every {integral.value} of an integral")


def _combined(tree: Node, parts: Iterable[Statement]) -> Statement:
    conditions: dict[Node, Condition] = {}
    entries: dict[str, Entry] = {}
    defaults: dict[str, Node] = {}
    events: dict[Event, None] = {}
    for part in parts:
        for condition in part.conditions:
            known = conditions.setdefault(condition.obligation, condition)
            if known.domain and not condition.domain:
                conditions[condition.obligation] = condition
        entries |= {entry.name: entry for entry in part.rests_on}
        defaults |= part.defaults
        events |= dict.fromkeys(part.events)
    stated = tuple(conditions.values()), tuple(entries.values())
    return Statement(tree, *stated, defaults, events=tuple(events))
