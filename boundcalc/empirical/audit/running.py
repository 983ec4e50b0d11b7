"""What `audit` does with its arguments."""

import importlib
import inspect
from typing import Any

from boundcalc.catalogue.catalogue import Catalogue, builtin
from boundcalc.catalogue.records import bare
from boundcalc.empirical import papers
from boundcalc.empirical.audit.errata import ErratumFinding
from boundcalc.empirical.audit.facts import Recomputation
from boundcalc.empirical.audit.results import Audit
from boundcalc.empirical.audit.search import Searcher
from boundcalc.empirical.checks.engine import kernel_of
from boundcalc.empirical.checks.registry import check_of, checkable, why_unchecked
from boundcalc.empirical.released_names import for_experiment, in_released_names
from boundcalc.empirical.sampling.trials import Progress
from boundcalc.errors import InputError, unknown
from boundcalc.numeric.context import Context
from boundcalc.numeric.parameters import bind

MAX_CASES = 10_000


def recomputations() -> dict[str, Recomputation]:
    """Each function of every paper's counterexamples that has the name of an erratum."""
    modules, catalogue = map(importlib.import_module, papers.modules("*counterexamples")), builtin()
    found = (pair for module in modules for pair in inspect.getmembers(module, inspect.isfunction))
    keyed = {_erratum_key(catalogue, name): function for name, function in found}
    return {key: function for key, function in keyed.items() if key in catalogue.errata}


def _erratum_key(catalogue: Catalogue, name: str) -> str:
    """An erratum from a file of format 2 answers to its bare name, if no other has that."""
    namesakes = [key for key in catalogue.errata if bare(key) == name]
    return namesakes[0] if len(namesakes) == 1 else name


def audit(
    *names: str,
    cases: int = 60,
    time_limit: float = 10.0,
    seed: int = 0,
    progress: Progress | None = None,
    **context: Any,
) -> Audit:
    """Recompute the named errata, and search for counterexamples to the named entries.

    With no names it takes every erratum or, in a catalogue with entries of your own, every bound
    that is yours or rests on yours. `kernel=` and parameters fix what a search would vary. Each
    search tries up to `cases` cases, and starts no new one after `time_limit` seconds.
    """
    asked = Context.of(context)
    catalogue, kernel = asked.catalogue, kernel_of(asked)
    if not (isinstance(cases, int) and 1 <= cases <= MAX_CASES):
        raise InputError(f"cases must be a whole number from 1 to {MAX_CASES:,}")
    if not time_limit > 0:
        raise InputError("the time limit must be above 0")
    errata, entries, unchecked = _named(catalogue, names) if names else _unnamed(catalogue)
    if (asked.parameters or kernel) and not entries:
        raise InputError("an erratum has its own input; name an entry to search at these values")
    findings, searches = [], []
    for done, name in enumerate((*errata, *entries)):
        if progress:
            progress(done, len(errata) + len(entries))
        if done < len(errata):
            findings.append(_recomputed(name, in_released_names(asked).catalogue))
        else:
            own, key = for_experiment(asked, name)
            searcher = Searcher(own.catalogue[key], _fixed(own), kernel, seed)
            searches.append(searcher.search(cases, time_limit))
    return Audit(tuple(findings), tuple(searches), tuple(unchecked))


def _recomputed(name: str, catalogue: Catalogue) -> ErratumFinding:
    erratum, recompute = catalogue.errata[name], recomputations().get(name)
    evidence = tuple(recompute(catalogue)) if recompute else ()
    return ErratumFinding(erratum, evidence, catalogue.papers.get(erratum.paper))


def _fixed(context: Context) -> dict[str, Any]:
    """The given parameters, with each rational one read, so that 1e3 is the integer 1000."""
    catalogue, given = context.catalogue, context.parameters
    numbers = bind(catalogue, given).numbers
    for key in given.keys() - numbers.keys():
        if catalogue.symbols[key].integer:
            raise InputError(f"a search needs a number for {key}, not a formula")
    return {key: numbers.get(key, value) for key, value in given.items()}


def _named(catalogue: Catalogue, names: tuple[str, ...]) -> tuple[list[str], list[str], list[str]]:
    """A name may be both an erratum's and an entry's, and is then audited as both."""
    errata, entries, searchable = [], [], checkable(catalogue)
    for name in map(catalogue.key, names):
        if (key := _erratum_key(catalogue, name)) in catalogue.errata:
            errata.append(key)
        elif name in catalogue:
            check_of(catalogue[name])
        else:
            raise unknown("formula or erratum", name, [*catalogue, *catalogue.errata])
        entries += [name] * (name in searchable)
    return [*dict.fromkeys(errata)], [*dict.fromkeys(entries)], []


def _unnamed(catalogue: Catalogue) -> tuple[list[str], list[str], list[str]]:
    own = {name for name, entry in catalogue.entries.items() if entry.custom}
    if not own:
        return list(catalogue.errata), [], []
    searchable = checkable(catalogue)
    entries = [name for name in searchable if own & {name, *catalogue[name].rests_on}]
    covered = {used for name in entries for used in (name, *catalogue[name].rests_on)}
    unchecked = [
        f"{name} has no check: {why_unchecked(catalogue[name])}"
        for name in catalogue
        if name in own - covered
    ]
    if not entries:
        raise InputError(f"there is nothing to search: {unchecked[0]}")
    return [], entries, unchecked
