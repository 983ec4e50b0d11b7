from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from boundcalc.answers.answer import Answer
from boundcalc.cli.declaring import subcommand


@subcommand(
    "proofread",
    example='boundcalc proofread paper.tex\nboundcalc proofread notes.md --assume "n >= 3" --all',
    takes="assume macros step_limit jobs progress",
)
@click.argument("file", type=click.Path())
@click.option("--all", "shows_all", is_flag=True, help="List proved and skipped links too.")
def command(
    file: str,
    macros: tuple[Path, ...],
    shows_all: bool,
    time_limit: float,
    jobs: int | None,
    assume: tuple[str, ...],
    progress: Callable[[int, int], None] | None,
) -> Answer:
    """Check the steps in a paper's LaTeX or Markdown source.

    Each link of each chain of relations is proved, needs a condition, is refuted, is undecided or
    is skipped. The exit status is 1 if one is refuted, or is marked as required and not proved.
    """
    from boundcalc.symbolic.proofreading.proofread import proofread

    found = proofread(
        file, assume=assume, macros=macros, time_limit=time_limit, jobs=jobs, progress=progress
    )
    return replace(found, shows_all=shows_all)
