"""One named computation as macros: its number, that with its sign, and the whole statement."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from boundcalc.answers.document import Table
from boundcalc.answers.statuses import Outcome, Status
from boundcalc.errors import InputError, NotApplicableError, UndecidedError
from boundcalc.language.latex import Printer
from boundcalc.language.tree import TRUTH_OPS
from boundcalc.numeric.context import Context
from boundcalc.numeric.enclosures import DEFAULT_DIGITS
from boundcalc.numeric.results import Result
from boundcalc.publish.export.reading import KINDS, Computation
from boundcalc.publish.latex.documents import typeset
from boundcalc.publish.latex.typesetter import Typesetter
from boundcalc.publish.passages.chains import Chain
from boundcalc.publish.passages.passage import DIGITS, Passage
from boundcalc.publish.passages.subjects import content
from boundcalc.publish.passages.wording import in_sentences, is_probability, listed
from boundcalc.publish.questions import ask

_TEXT_KEYS = ("form", "label", "where", "width")
_MIRRORED = {r"\leq": r"\geq", r"\geq": r"\leq", "<": ">", ">": "<"}


class Macros(NamedTuple):
    bodies: Mapping[str, str]  # by the suffix of each macro's name
    remarks: tuple[str, ...] = ()  # what the author must know before quoting them


def _kernel(options: Mapping[str, Any]) -> Any:
    shape = {key: str(options[key]) for key in ("length_scale", "smoothness") if key in options}
    if "kernel" not in options:
        if shape:
            raise InputError("length_scale and smoothness need a kernel")
        return None
    from boundcalc.empirical.kernels.registry import make_kernel

    return make_kernel(options["kernel"], **shape)


def _require_number(result: Result) -> None:
    if result.status is Status.INVALID:
        raise NotApplicableError(str(result))
    needed = result.statement.parameters - result.numbers.keys() - result.brackets.keys()
    if result.status is Status.CONDITIONAL or result.scaled is None:
        raise InputError(f"{result.name} and its conditions need {', '.join(sorted(needed))}")


def _require_answer(said: Passage | Table, answer: Any) -> None:
    for sweep in answer if isinstance(answer, list) else ():
        if sweep.outcome is Outcome.UNDECIDED:
            raise UndecidedError(f"{sweep.name} is undecided at some points of this sweep")
        if sweep.outcome is Outcome.NEGATIVE:
            raise NotApplicableError(f"{sweep.name} applies nowhere in this sweep")
    if isinstance(said, Passage) and said.outcome is Outcome.UNDECIDED:
        raise UndecidedError(str(answer))
    if isinstance(said, Passage) and said.outcome is Outcome.NEGATIVE:
        failing = "; ".join(item.words.lstrip("— ") for item in said.items).rstrip(".")
        why = f"{answer} does not hold here{': ' * bool(failing)}{failing}"
        raise NotApplicableError(why if isinstance(answer, str) else str(answer))


def _quotable(chain: Chain, passage: Passage, spell: Mapping[str, str]) -> dict[str, str]:
    if len(chain.links) != 1:
        raise InputError("a number is quoted from one comparison of two sides")
    setter = Typesetter(passage, spell)
    show = Printer(setter.spelled)
    left, (sign, right) = chain.first, chain.links[0]
    if right.names and not left.names:
        left, sign, right = right, _MIRRORED.get(sign, sign), left
    value = show(right, True)
    formulas = {"": value, "Rel": f"{sign} {value}", "Full": f"{show(left, True)} {sign} {value}"}
    bodies = {suffix: rf"\ensuremath{{{text}}}" for suffix, text in formulas.items()}
    given = [f"{show(c.first)} {c.links[0][0]} {show(c.links[0][1], True)}" for c in passage.given]
    bodies["At"] = listed([rf"\ensuremath{{{text}}}" for text in given]) if given else ""
    if chances := [text for text in passage.remarks if is_probability(text)]:
        bodies["Full"] += f" {setter.prose(chances[0])}"
    return bodies | {"Note": " ".join(map(setter.prose, in_sentences(passage.remarks)))}


def macros_of(computation: Computation, shared: Context, spell: Mapping[str, str]) -> Macros:
    kind, options, subject = computation.kind, computation.options, computation.subjects[0]
    keywords = {"context": shared, "unit": options.get("unit", False), "kernel": _kernel(options)}
    context = Context.of(keywords).with_values(computation.parameters)
    shaping = {key: options[key] for key in ("digits", "expand", "steps") if key in options}
    answer: Any = subject
    if kind == "eval":
        reader, written = context.reading(subject, test=None)
        if written.op in TRUTH_OPS:
            shaping.setdefault("digits", DIGITS)
        else:
            answer = Result.of(written, reader.about(written).bind(), DEFAULT_DIGITS)
            _require_number(answer)
    elif kind != "formula":
        variable, assume = options.get(KINDS[kind], ""), options.get("assume", ())
        limit = {"time_limit": float(options["time_limit"])} if "time_limit" in options else {}
        rate = {"rate_in": options["rate_in"]} if "rate_in" in options else {}
        answer = ask(kind, computation.subjects, variable, context, assume, **limit, **rate)
    said = content(answer, context if answer is subject else None, **shaping)
    _require_answer(said, answer)
    has_value = kind in ("eval", "solve") or (kind == "optimize" and hasattr(answer, "result"))
    if has_value and isinstance(said, Passage) and said.statement.asymptotic:
        raise NotApplicableError(f"{subject} is asymptotic, so it is no bound at given values")
    if isinstance(said, Table) or not has_value or "form" in options or options.get("steps"):
        layout = {key: options[key] for key in _TEXT_KEYS if key in options}
        layout |= {"width": float(layout["width"])} if "width" in layout else {}
        return Macros(
            {"": typeset(said, spell=spell, contents=shared.catalogue.contents, **layout)}
        )
    return _number_macros(computation, answer, said, spell)


def _number_macros(
    computation: Computation, answer: Any, said: Passage, spell: Mapping[str, str]
) -> Macros:
    kind, subject = computation.kind, computation.subjects[0]
    remarks = tuple(in_sentences(said.remarks))
    if kind == "solve":
        if answer.status != "solved" or said.conditions:
            raise InputError(
                f"there is no one number to quote ({answer}); set a form, or more values"
            )
        return Macros(_quotable(said.claims[0], said, spell), remarks)
    if said.conditions:
        raise InputError(f"a condition of {subject} depends on a parameter that is not set")
    bodies = _quotable(said.claims[0], said, spell)
    if kind == "optimize":
        best = next(chain for chain in said.given if chain.first.value == answer.unknown)
        return Macros(bodies | {"Best": _quotable(best, said, spell)[""]}, remarks[1:])
    return Macros(bodies, remarks)
