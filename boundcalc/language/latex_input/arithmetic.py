"""What a row means where it stands for a number: sums, products and the reach of each operator."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from boundcalc.language.functions import FUNCTIONS, SPELLINGS
from boundcalc.language.juxtaposition import may_be_applied
from boundcalc.language.latex import concatenate
from boundcalc.language.latex_input.layout import Row, TexItem, split, written
from boundcalc.language.latex_input.names import label_and_power, letter_name, without_power
from boundcalc.language.latex_input.tokens import Gap, RefusalError, ambiguity
from boundcalc.language.latex_input.vocabulary import Vocabulary
from boundcalc.language.tree import BINDER_NOTATION, Node, call, joined, negated, number

_ONE = (TexItem("number", "1"),)
_TIMES, _OVER = (r"\cdot", r"\times", "*"), ("/", r"\div")
_BRACKETS = ("( )", "[ ]", r"\{ \}")
_CASES = r"\begin{cases} \end{cases}"
_IMAGINARY_UNIT = re.compile(r"i|\\imath")
_FENCES = {"| |": "abs", r"\lfloor \rfloor": "floor", r"\lceil \rceil": "ceil"}
_BINDERS = {re.split(r"[_ ]", binder.latex)[0]: op for op, binder in BINDER_NOTATION.items()}
_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech")
_RECIPROCALS = {"sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh"}
_PRINTED = {re.sub(r"\\(operatorname|mathrm)|[{}]", "", f.latex): op for op, f in FUNCTIONS.items()}
_OPERATORS = (
    {word: word for word in (*FUNCTIONS, *_RECIPROCALS)}
    | SPELLINGS
    | {word.partition("_0")[0]: op for word, op in _PRINTED.items()}  # J_0(1) is a template
    | {f"arc{op[1:]}": op for op in ("asinh", "acosh", "atanh")}
)
_COMMANDS = {*_TRIGONOMETRIC, "log", "ln", "exp", "min", "max", "arcsin", "arccos", "arctan", "erf"}
_ADVICE = {
    r"\lg": r"\lg could mean \log_2 or \log_{10}",
    r"\pm": r"\pm could mean + or -",
    r"\infty": r"\infty can only be a limit of a sum, a product or an integral",
    r"\top": "a transpose is not a number",
    "|": "this | has no partner",
} | dict.fromkeys((r"\dots", r"\ldots", r"\cdots"), r"dots leave terms unsaid; write \sum or \prod")


class Cursor:
    def __init__(self, row: Row) -> None:
        self.row, self.at = row, 0

    def peek(self, ahead: int = 0) -> TexItem | None:
        return self.row[self.at + ahead] if self.at + ahead < len(self.row) else None

    @property
    def sign(self) -> str:
        return item.sign if (item := self.peek()) else ""

    @property
    def at_factor(self) -> bool:
        return bool(self.peek()) and self.sign not in ("+", "-", *_TIMES, *_OVER)

    def take(self) -> TexItem:
        if not (item := self.peek()):
            raise RefusalError(self.row[-1].place, f"nothing follows {written(self.row[-1])}")
        self.at += 1
        return item

    def since(self, start: int) -> str:
        return written(*self.row[start : self.at])


def _operator(item: TexItem | None) -> str:
    """The function that an item names, if any."""
    if item and item.kind == "word":
        return _OPERATORS.get(item.text, "")
    is_command = item and item.kind == "symbol" and item.text[1:] in _COMMANDS
    return _OPERATORS[item.text[1:]] if item and is_command else ""


def _is_operator(item: TexItem) -> bool:
    return bool(_operator(item)) or item.text in _BINDERS


def _is_bracket(item: TexItem | None) -> bool:
    return bool(item and item.text in _BRACKETS)


def _is_sum(row: Row) -> bool:
    return any(item.sign in ("+", "-") for item in row[1:])


def _is_integer(row: Row) -> bool:
    return len(row) == 1 and row[0].text.isdigit() and not row[0].sup


def _is_d(item: TexItem) -> bool:
    return bool(re.fullmatch("d|ⅆ", item.text))


def _differential(row: Row, at: int) -> bool:
    """Whether d and a letter stand here, as in dx."""
    is_d = _is_d(row[at]) and row[at] == row[at].bare and at + 1 < len(row)
    return is_d and letter_name(row[at + 1]) is not None


class RowReader:
    """Reads the rows of one formula. `test` reads the conditions of cases."""

    def __init__(self, vocabulary: Vocabulary, test: Callable[[Row, int], Node]) -> None:
        self._vocabulary, self._test = vocabulary, test

    def value(self, row: Row, place: int) -> Node:
        if not row:
            raise RefusalError(place, "a number is missing here")
        for sign, op in ((r"\vee", "max"), (r"\wedge", "min")):
            if len(parts := split(row, sign)) > 1:
                if any(len(part) != 1 for part in parts):
                    raise RefusalError(
                        row[0].place, f"the reach of {sign} is unclear; write \\{op}"
                    )
                return call(op, *(self.value(part, place) for part in parts))
        cursor, terms = Cursor(row), []
        indices: dict[str, TexItem] = {}
        while cursor.peek():
            start = cursor.at
            terms.append(self._signed(cursor, self._term))
            for index in terms[-1].names & indices.keys():
                binder = written(indices[index])
                readings = f"{binder}(... {cursor.since(start)})", f"another {index} outside it"
                raise ambiguity(
                    row[start].place, f"{cursor.since(start)} after {binder}", *readings
                )
            for item in row[start : cursor.at]:
                if item.text in (r"\sum", r"\prod") and item in self._vocabulary.indices:
                    indices[self._vocabulary.indices[item]] = item
        return joined("add", terms)

    def _signed(self, cursor: Cursor, operand: Callable[[Cursor], Node]) -> Node:
        if cursor.sign not in ("+", "-"):
            return operand(cursor)
        is_negative, node = cursor.take().sign == "-", self._signed(cursor, operand)
        return call("neg", node) if is_negative else node

    def _term(self, cursor: Cursor) -> Node:
        start = cursor.at
        factors = [self._factor(cursor)]
        while (item := cursor.peek()) and item.sign not in ("+", "-"):
            if item.sign in _OVER:
                cursor.take()
                below = cursor.at
                factors = [call("div", joined("mul", factors), self._signed(cursor, self._operand))]
                if cursor.at_factor:
                    raise self._open_quotient(cursor, start, below)
            elif item.sign in _TIMES:
                cursor.take()
                factors.append(self._signed(cursor, self._factor))
            else:
                self._check_neighbours(cursor.row[cursor.at - 1], item)
                factors.append(self._factor(cursor))
        return joined("mul", factors)

    def _operand(self, cursor: Cursor) -> Node:
        """A divisor or an argument without brackets, whose own end must be clear."""
        start, node = cursor.at, self._factor(cursor)
        first, *others = cursor.row[start : cursor.at]
        is_open = node.binds and any(item.sign in (*_TIMES, *_OVER) for item in others)
        is_raised = _operator(first) and others and _is_bracket(others[-1]) and others[-1].sup
        if is_open or (is_raised and _operator(cursor.row[start - 1])):
            readings = "that its end belongs to it", "to what stands before it; add brackets"
            raise ambiguity(first.place, cursor.since(start), *readings)
        return node

    def _open_quotient(self, cursor: Cursor, start: int, below: int) -> RefusalError:
        above, divisor = written(*cursor.row[start : below - 1]), cursor.since(below)
        rest = cursor.at
        self._factor(cursor)
        tail = cursor.since(rest)
        readings = f"{above}/({divisor} {tail})", f"({above}/{divisor}) {tail}"
        return ambiguity(cursor.row[below - 1].place, cursor.since(start), *readings)

    def _check_neighbours(self, first: TexItem, second: TexItem) -> None:
        """Two items side by side, which are about to be multiplied."""
        one, other = written(first), written(second)
        product = rf"{one} \cdot {other}"
        if second.gap == Gap.WIDE:
            raise ambiguity(second.place, rf"{one} \quad {other}", product, "two formulas")
        if first.kind == "number" and not first.sup:
            if second.kind == "number":
                raise ambiguity(second.place, f"{one} {other}", product, one + other)
            if second.text == r"\frac" and all(map(_is_integer, second.rows)) and not second.sup:
                raise ambiguity(first.place, one + other, product, f"{one} + {other}")
        is_fraction = first.text == r"\frac" and _is_integer(first.rows[1])
        if is_fraction and second.kind == "number" and not (second.gap or second.sup):
            raise ambiguity(second.place, one + other, product, "a longer denominator")
        if first.sign == r"\Delta" and second.text in list("txyz"):
            raise ambiguity(first.place, f"{one} {other}", product, f"a change in {other}")

    def _factor(self, cursor: Cursor) -> Node:
        item = cursor.peek() or cursor.take()
        if known := self._vocabulary.known(cursor.row, cursor.at):
            node, length, power = known
            cursor.at += length
            node = self._raised(node, power, item)
        elif item.kind == "symbol" and item.text in _BINDERS:
            return self._binder(cursor)
        elif _operator(item) or self._is_special(cursor):
            node = self._function(cursor)
        elif letter_name(item) or item.kind == "word":
            node = self._letter(cursor)
        else:
            node = self._compound(cursor)
        if (mark := cursor.peek()) and mark.text == "!" and not mark.sub:
            cursor.take()
            if cursor.sign == "!":
                raise ambiguity(mark.place, "!!", "a double factorial", "(...!)!")
            node = self._raised(call("factorial", node), mark.sup, mark)
        return node

    def _raised(self, base: Node, power: Row, item: TexItem) -> Node:
        if not power:
            return base
        if written(*power) == "T" and not self._vocabulary.is_number(power[0], besides=power[0]):
            is_latin = base.op == "name" and len(base.value.partition("_")[0]) == 1
            if (is_latin and item.kind != "fence") or base.op == "mul":
                raise ambiguity(item.place, written(item), "a power", "a transpose")
        exponent = self.value(power, item.place)
        if base.op == "e":
            self._check_real(power)
        return call("pow", base, exponent)

    def _check_real(self, exponent: Row) -> None:
        row = exponent[1:] if exponent[0].sign == "-" else exponent
        row = row[0].rows[0] if row and row[0].text == r"\frac" else row
        for at, item in enumerate(row):
            has_pi = any(other.sign == r"\pi" for other in row)
            is_first = at == 0 and row[1:] and row[1].sign not in ("+", "-", *_OVER)
            is_unit = _IMAGINARY_UNIT.fullmatch(item.sign) and item not in self._vocabulary.bound
            if is_unit and (has_pi or is_first):
                readings = "the imaginary unit, which is not read", "a real number (rename it)"
                raise ambiguity(item.place, f"{item.text} in this exponent", *readings)

    def _opaque(self, cursor: Cursor, start: int, refusal: RefusalError) -> Node:
        """The items since `start` as one atom, if the caller takes such."""
        *items, last = cursor.row[start : cursor.at]
        label, power = label_and_power(last.sup)
        if items and items[0].kind != "symbol":  # E[X]^2 is read both ways.
            label, power = last.sup, ()
        atom = self._vocabulary.opaque((*items, replace(last, sup=label)), refusal)
        return self._raised(atom, power, last)

    def _letter(self, cursor: Cursor) -> Node:
        start, item = cursor.at, cursor.take()
        following = cursor.peek()
        if problem := self._vocabulary.problem(item):
            is_operator = item.kind == "word" or item.text == r"\mathbb"
            if following and following.kind == "fence" and (is_operator or _is_bracket(following)):
                cursor.take()
            elif is_operator and cursor.at_factor:
                raise RefusalError(item.place, problem)
            return self._opaque(cursor, start, RefusalError(item.place, problem))
        power = label_and_power(item.sup)[1]
        if following and _is_bracket(following) and self._is_applied(item, following):
            cursor.take()
            product = rf"{written(item)} \cdot {written(following)}"
            refusal = ambiguity(item.place, cursor.since(start), product, "an unknown function")
            if len(split(following.rows[0], ",", ";", "|", r"\mid")) > 1:
                refusal = RefusalError(item.place, f"{written(item)} is an unknown function")
            if re.fullmatch("(O|Omega|Theta)(_cal)?", letter_name(item) or ""):
                problem = f"{written(item)}(...) can only end a comparison, as in f = g + O(h)"
                refusal = RefusalError(item.place, problem)
            return self._opaque(cursor, start, refusal)
        node = self._vocabulary.letter(without_power(item))
        is_index = len(power) == 1 and power[0].text in ("( )", r"\pi") and not power[0].sup
        if is_index and node.op == "name":
            refusal = ambiguity(item.place, written(item), "a power (bracket its base)", "an index")
            return self._vocabulary.opaque((item,), refusal)
        return self._raised(node, power, item)

    def _is_applied(self, letter: TexItem, bracket: TexItem) -> bool:
        inside = bracket.rows[0]
        if len(split(inside, ",", ";", "|", r"\mid", "=", "<", ">", r"\leq", r"\geq")) > 1:
            return True
        if bracket.gap >= Gap.THIN or self._vocabulary.is_whole(inside):
            return False
        try:
            node = self._once(inside, bracket.place)
        except RefusalError:
            if self._vocabulary.takes_opaque and not _is_sum(inside):
                return True
            raise
        is_number = self._vocabulary.is_number(letter) or letter.text in (r"\pi", "e")
        is_function_too = letter.text in (r"\Gamma", r"\zeta") and not letter.sub
        if node.args and is_number and (bracket.sup or not is_function_too):
            return False
        return may_be_applied(letter_name(letter) or "", node, bool(bracket.sup))

    def _once(self, row: Row, place: int) -> Node:
        """A bracket's content is looked at twice, which nested brackets would make exponential."""
        key = row, self._vocabulary.bound
        if key not in self._vocabulary.values:
            self._vocabulary.values[key] = self.value(row, place)
        return self._vocabulary.values[key]

    def _compound(self, cursor: Cursor) -> Node:
        start, item = cursor.at, cursor.take()
        is_positive_part = item.text in _BRACKETS and written(*item.sub) == "+"
        if item.kind == "symbol":
            if item.text == r"\Pr" and _is_bracket(cursor.peek()):
                cursor.take()
                return self._opaque(cursor, start, _unknown(item))
            raise _unknown(item)
        is_norm = item.text == "| |" and [inner.text for inner in item.rows[0]] == ["| |"]
        is_closed = item.kind != "fence" or item.text in (*_BRACKETS, *_FENCES, _CASES)
        is_accent = item.kind == "command" and item.text not in (r"\frac", r"\binom", r"\sqrt")
        is_labelled = (item.sub and not is_positive_part) or any(
            mark.kind != "fence" for mark in label_and_power(item.sup)[0]
        )
        if is_norm or is_accent or is_labelled or not is_closed:
            problem = f"{written(item)[:60]} is not a number that can be computed"
            return self._opaque(cursor, start, RefusalError(item.place, problem))
        if item.kind == "number":
            self._check_digits(item, cursor)
            node = Node("number", value=Fraction(Decimal(item.text)))
        elif item.kind == "command":
            node = self._command(item)
        elif item.text == _CASES:
            node = self._cases(item)
        else:
            node = self._once(item.rows[0], item.place)
            self._check_group(item, cursor, node)
            node = call(_FENCES[item.text], node) if item.text in _FENCES else node
        node = call("max", node, number(0)) if is_positive_part else node
        return self._raised(node, item.sup, item)

    def _check_digits(self, item: TexItem, cursor: Cursor) -> None:
        if re.match(r"0\d", item.text):
            raise RefusalError(
                item.place, f"{item.text} starts with 0; write thousands as 1{{,}}000"
            )
        run = [other for other in cursor.row[cursor.at : cursor.at + 3] if not other.gap]
        if (found := re.match(r"[eE]([-+]?\d+)", written(*run))) and run[0] is cursor.peek():
            power = rf"{item.text} \times 10^{{{found[1]}}}"
            raise ambiguity(
                item.place, item.text + found[0], power, f"a product with {run[0].text}"
            )

    def _check_group(self, item: TexItem, cursor: Cursor, node: Node) -> None:
        inside = item.rows[0]
        if item.kind == "group":
            before = cursor.row[cursor.at - 2].sign if cursor.at > 1 else "+"
            is_term = before == "+" and (not cursor.peek() or cursor.sign in ("+", "-"))
            has_sign = _is_sum(inside) or inside[0].sign == "-"
            is_split = (item.sup or cursor.sign == "!") and node.op in ("mul", "div", "add", "neg")
            if (has_sign and not is_term) or (is_split and len(inside) > 1):
                text = written(*inside)
                raise ambiguity(item.place, written(item), f"({text})", f"{text}, as TeX shows it")
        elif item.text in _BRACKETS[1:] and not node.args and not item.sub:
            raise ambiguity(item.place, written(item), written(*inside), "a set or a part of it")

    def _command(self, item: TexItem) -> Node:
        if item.text == r"\frac" and all(item.rows):
            top, bottom = item.rows
            if _is_d(top[0]) and len(bottom) == 2 and _differential(bottom, 0):
                raise ambiguity(
                    item.place, written(item), "a derivative", r"a quotient (use \cdot)"
                )
        first, *others = (self.value(row, item.place) for row in item.rows)
        if item.text != r"\sqrt":
            return call("div" if item.text == r"\frac" else "binomial", first, *others)
        return (
            call("pow", first, call("div", number(1), *others)) if others else call("sqrt", first)
        )

    def _cases(self, item: TexItem) -> Node:
        lines = [split(line, "&") for line in split(item.rows[0], "\\\\") if line]
        parts: list[Node] = []
        for count, cells in enumerate(lines, 1):
            cells = [cell[:-1] if cell and cell[-1].sign in (",", ".") else cell for cell in cells]
            if len(cells) != 2 or not cells[1]:
                raise RefusalError(item.place, "each case is written value & condition")
            value, test = self.value(cells[0], item.place), cells[1]
            word = test[0].text.rstrip(".,") if test[0].kind == "word" else ""
            if word in ("otherwise", "else") and len(test) == 1 and 1 < count == len(lines):
                return call("cases", *parts, value)
            test = test[1:] if word in ("if", "else if", "for", "when") else test
            parts += [self._test(test, item.place), value]
        if len(parts) == 4 and negated(parts[0]) is parts[2]:
            return call("cases", *parts[:2], parts[3])
        raise RefusalError(item.place, r"the last case must be \text{otherwise}")

    def _is_special(self, cursor: Cursor) -> bool:
        """Whether it is the gamma or the zeta function, whose letters are also numbers."""
        item, bracket = cursor.row[cursor.at], cursor.peek(1)
        if item.text not in (r"\Gamma", r"\zeta") or item.sub or label_and_power(item.sup)[0]:
            return False
        if not bracket or bracket.text != "( )" or self._vocabulary.is_number(item):
            return False
        return item.text == r"\Gamma" or not _is_sum(bracket.rows[0])

    def _function(self, cursor: Cursor) -> Node:
        start, item = cursor.at, cursor.take()
        op, power, sub = _operator(item) or _OPERATORS[item.text], item.sup, item.sub
        if branch := _PRINTED.get(f"{item.text}_{written(*sub)}"):
            op, sub = branch, ()
        if written(*power) == "-1":
            if sub or not (inverse := _PRINTED.get(f"{item.text}^-1")):
                bare = written(item.bare)
                raise ambiguity(item.place, written(item), f"the inverse of {bare}", f"1/{bare}")
            op, power = inverse, ()
        has_index = op == "log" or op.startswith("bessel")
        if label_and_power(power)[0] or (sub and not has_index):
            raise RefusalError(item.place, f"{written(item)} is not a known function")
        arguments, outer = self._arguments(cursor, start, op)
        index = [self.value(sub, item.place)] if sub else []
        arguments = arguments if op == "log" else index + arguments
        record = FUNCTIONS[_RECIPROCALS.get(op, op)]
        if not record.least <= len(arguments) <= record.most:
            problem = f"{written(item)} does not take {len(arguments)} argument(s)"
            raise RefusalError(item.place, problem)
        node = call(_RECIPROCALS.get(op, op), *arguments)
        if op in _RECIPROCALS:
            node = call("div", number(1), node)
        elif op == "log" and index:
            node = call("div", node, call("log", *index))
        return self._raised(self._raised(node, power, item), outer, item)

    def _arguments(self, cursor: Cursor, start: int, op: str) -> tuple[list[Node], Row]:
        """A function's arguments, and a power of its value."""
        function, item = cursor.since(start), cursor.peek() or cursor.take()
        if not (_is_bracket(item) or item.kind == "group") or item.sub:
            return [self._unbracketed(cursor, start, op)], ()
        cursor.take()
        arguments = [self.value(part, item.place) for part in split(item.rows[0], ",")]
        if op == "exp":
            self._check_real(item.rows[0])
        following = cursor.peek()
        # These are also written without brackets, which may then belong to the argument.
        if op in ("log", *_TRIGONOMETRIC) and (arguments[0].args or item.kind == "group"):
            is_product = following and following.text == item.text == "( )" and not following.gap
            is_product = is_product and following and _is_sum(following.rows[0])
            if item.sup or cursor.sign == "!" or (is_product and _is_sum(item.rows[0])):
                tail = f"^{{{written(*item.sup)}}}" if item.sup else written(cursor.take())
                inner = written(item.bare)
                readings = f"({function}{inner}){tail}", f"{function}({inner}{tail})"
                raise ambiguity(item.place, cursor.since(start), *readings)
        return arguments, item.sup

    def _unbracketed(self, cursor: Cursor, start: int, op: str) -> Node:
        function, first, item = cursor.since(start), cursor.at, cursor.row[cursor.at]
        factors = [self._operand(cursor)]
        if item.is_braced:
            return factors[0]
        # As in sin 2 pi x and log 2n: a constant alone would have been written in front.
        is_angle = op in _TRIGONOMETRIC
        while factors[0].op == "number" or (is_angle and factors[0].op == "pi"):
            following = cursor.peek()
            widest = Gap.TYPED if is_angle else Gap.NONE
            if not (following and letter_name(following)) or following.gap > widest:
                break
            if following.text == "e" or not (is_angle or len(factors) == 1):
                break
            factors.append(self._factor(cursor))
        argument, inner, end = joined("mul", factors), cursor.since(first), cursor.at
        following = cursor.peek()
        if cursor.sign in _OVER:
            if item.text == r"\frac" or _operator(cursor.peek(1)):
                return argument
            cursor.take()
            divisor = self._factor(cursor)
            # Nobody writes log(1)/x or log(n/n).
            if argument is number(1) and not cursor.at_factor:
                return call("div", argument, divisor)
            if divisor is argument:
                cursor.at = end
                return argument
        elif not (following and cursor.at_factor) or _is_operator(following):
            return argument
        else:
            self._factor(cursor)
        rest = cursor.since(end)
        readings = f"{function}({concatenate(inner, rest)})", f"{function}({inner}){rest}"
        raise ambiguity(cursor.row[start].place, cursor.since(start), *readings)

    def _limit(self, row: Row, place: int) -> Node:
        text = written(*row)
        if text.lstrip("+-") != r"\infty":
            return self.value(row, place)
        return call("neg", Node("oo")) if text[0] == "-" else Node("oo")

    def _range(self, item: TexItem) -> tuple[Row, Row, Row]:
        """A sum's index and limits."""
        equal, above, below = (split(item.sub, sign) for sign in ("=", r"\geq", r"\leq"))
        member = split(item.sub, r"\in")
        if len(equal) == 2 and item.sup:
            return equal[0], equal[1], item.sup
        if len(above) == 2 and not item.sup:
            return above[0], above[1], (TexItem("symbol", r"\infty"),)
        if len(below) == 3 and not item.sup:
            return below[1], below[0], below[2]
        if len(member) == 2 and [part.text for part in member[1]] == ["[ ]"] and not item.sup:
            return member[0], _ONE, member[1][0].rows[0]
        raise RefusalError(item.place, f"write the limits as in {item.text}_{{k=1}}^{{n}}")

    def _binder(self, cursor: Cursor) -> Node:
        start, item = cursor.at, cursor.take()
        is_integral = item.text == r"\int"
        if is_integral and not (item.sub and item.sup):
            raise RefusalError(item.place, r"write the limits as in \int_{a}^{b}")
        body, index = _integrand(cursor, item) if is_integral else ((), ())
        index, first, last = (index, item.sub, item.sup) if is_integral else self._range(item)
        limits = self._limit(first, item.place), self._limit(last, item.place)
        if limits[0].op == "oo" or (
            not is_integral and Node("oo") in limits[0].args + limits[1].args
        ):
            raise RefusalError(item.place, r"only the upper limit can be \infty")
        with self._vocabulary.binding(index, item) as bound:
            term = self.value(body, item.place) if is_integral else self._term(cursor)
        if not is_integral and term.op in ("mul", "div") and cursor.at > start + 2:
            # Where the end has no index, it matters to a product, or to a quotient of sums.
            end = term.args[-1]
            is_slash = term.op == "div" and any(i.sign in _OVER for i in cursor.row[start:])
            if bound not in end.names and (item.text == r"\prod" or (is_slash and end.binds)):
                readings = "that its last factor is inside it", "outside; add brackets"
                raise ambiguity(item.place, cursor.since(start), *readings)
        return Node(_BINDERS[item.text], (term, *limits), bound)


def _integrand(cursor: Cursor, integral: TexItem) -> tuple[Row, Row]:
    """What stands up to the differential, and the variable."""
    row = cursor.row[cursor.at :]
    found = [at for at in range(len(row)) if _differential(row, at)]
    marked = [at for at in found if row[at].kind == "word" or row[at].gap >= Gap.THIN]
    last = [at for at in found if not row[at + 2 :] or row[at + 2].sign in ("+", "-", *_TIMES)]
    inner = 0
    for at, item in enumerate(row):
        inner += item.text == r"\int"
        if at in (marked or last or found) or (at in last and inner):
            if not inner and (at or at in last):
                cursor.at += at + 2
                return row[:at] or _ONE, row[at + 1 : at + 2]
            inner -= 1
    if row and row[0].text == r"\frac" and not row[0].sup:
        top, bottom = row[0].rows
        if len(top) > 1 and _differential(top, len(top) - 2):
            cursor.take()
            return (replace(row[0], rows=(top[:-2] or _ONE, bottom)),), top[-1:]
    raise RefusalError(integral.place, r"this integral does not end in a differential such as \,du")


def _unknown(item: TexItem) -> RefusalError:
    is_command = re.fullmatch(r"\\[A-Za-z]+", item.text) and item.text not in _TIMES
    problem = f"unexpected {item.text if item.text.isprintable() else ascii(item.text)}"
    if is_command:
        problem = f"{item.text} is not read; if it is a macro of yours, give its definition"
    return RefusalError(item.place, _ADVICE.get(item.text, problem))
