"""`proofread`: from a paper's file to a verdict on each link."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from boundcalc.errors import InputError, UndecidedError
from boundcalc.files import PathLike
from boundcalc.language.symbols import Symbol
from boundcalc.language.text import to_text
from boundcalc.numeric.context import Context, Macros
from boundcalc.runtime.timelimit import check_time_limit, run_limited
from boundcalc.symbolic.proofreading.judging import DIFFERENT_THINGS, Judgement, judge_link
from boundcalc.symbolic.proofreading.links import A_DEFINITION, A_HYPOTHESIS, Link, LinkFinder
from boundcalc.symbolic.proofreading.manuscript import Manuscript
from boundcalc.symbolic.proofreading.premises import Ground
from boundcalc.symbolic.proofreading.report import PaperStep, Proofreading, StepVerdict

_LONG_RUN = 2  # seconds, after which more workers pay for their start


def proofread(
    path: PathLike,
    /,
    *,
    assume: str | Iterable[str] = (),
    macros: Macros = None,
    time_limit: float = 2.0,
    jobs: int | None = 1,
    progress: Callable[[int, int], None] | None = None,
) -> Proofreading:
    """Check each link of each chain of relations in a LaTeX or Markdown file.

    `assume` holds throughout the paper. `time_limit` is in seconds for each link, and `jobs` is
    the number of processes: -1 for one a core, or None for that once the run proves long.
    """
    check_time_limit(time_limit)
    if jobs not in (None, -1) and not (isinstance(jobs, int) and jobs > 0):
        raise InputError("jobs must be a positive integer, or -1 for one a core")
    manuscript = Manuscript(path, Context().with_macros(macros).macros)
    finder = LinkFinder(manuscript, [assume] if isinstance(assume, str) else list(assume))
    links = _marked(sorted(finder.links(), key=lambda link: link.place), manuscript)
    ranges = finder.quantities.symbols

    def step(link: Link) -> PaperStep:
        found = judged_in_time(link, ranges, time_limit)
        claim = to_text(link.test) if link.test else link.latex
        words = re.findall(r"\w+", " ".join([claim, found.reason, *found.uses]))
        return PaperStep(
            *manuscript.origin(manuscript.line_at(link.place)),
            claim,
            link.latex,
            quantities={key: ranges[key].latex for key in words if key in ranges},
            required=link.required,
            **found._asdict(),
        )

    # Each thread has a worker process of its own. With no thread, the worker can be a fork.
    cores, steps, started = os.cpu_count() or 1, list[PaperStep](), time.monotonic()
    pool = ThreadPoolExecutor(min(jobs, cores) if jobs and jobs > 0 else cores)

    def judged() -> Iterator[PaperStep]:
        rest = iter(links)
        for link in rest if jobs in (None, 1) else ():
            yield step(link)
            if jobs is None and cores > 1 and time.monotonic() - started > _LONG_RUN:
                break
        yield from pool.map(step, rest)

    try:
        for done in judged():
            steps.append(done)
            if progress:
                progress(len(steps), len(links))
    finally:
        pool.shutdown(cancel_futures=True)
    return Proofreading(tuple(steps), tuple(dict.fromkeys(manuscript.unread)))


def _marked(links: list[Link], manuscript: Manuscript) -> list[Link]:
    """A comment marks the links of its line, or else the next, or a whole display after it."""
    lines = [manuscript.line_at(link.place) for link in links]
    for line, verb, text in manuscript.directives:
        if verb == "assume":
            continue
        first = next((at for at, other in enumerate(lines) if other >= line), None)
        if first is None:
            raise InputError("{}:{}: no step follows this comment".format(*manuscript.origin(line)))
        passage = links[first].passage
        is_whole = lines[first] > line and manuscript.line_at(passage) > line
        marked = [
            at
            for at, link in enumerate(links)
            if lines[at] == lines[first] or (is_whole and link.passage == passage)
        ]
        if verb == "skip":
            skipped = ": ".join(filter(None, ["marked by the author", text]))
            for at in marked:
                links[at] = replace(links[at], skipped=skipped)
        else:
            steps = [at for at in marked if links[at].skipped not in (A_DEFINITION, A_HYPOTHESIS)]
            for at in steps or marked:
                links[at] = replace(links[at], required=True)
    return links


def judged_in_time(link: Link, ranges: Mapping[str, Symbol], seconds: float) -> Judgement:
    if link.skipped or not link.test:
        return Judgement(StepVerdict.SKIPPED, link.skipped)
    left, right = link.test.args
    stated = [premise for premise in link.premises if premise.ground is not Ground.ASSERTED]
    if not link.required:
        if any(premise.test is link.test for premise in stated):
            return Judgement(StepVerdict.SKIPPED, "it repeats a definition or a hypothesis")
        known = {key for premise in stated for key in premise.test.names}
        if (
            left.names
            and right.names
            and not left.names & right.names
            and not known & link.test.names
        ):
            is_naming = link.test.op == "eq" and left.op == "name"
            return Judgement(StepVerdict.SKIPPED, A_DEFINITION if is_naming else DIFFERENT_THINGS)
    names = link.test.names.union(*(premise.test.names for premise in stated))
    try:
        own = {key: ranges[key] for key in names & ranges.keys()}
        return run_limited(judge_link, link, own, seconds=seconds)
    except UndecidedError as error:
        return Judgement(StepVerdict.UNDECIDED, str(error))
