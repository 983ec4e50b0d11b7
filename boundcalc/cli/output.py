"""Writing a result in the format that was asked for."""

import json
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from boundcalc.publish.tables import Table

ANSWERED, NEGATIVE, BAD_INPUT, UNDECIDED = range(4)
FORMATS = ("table", "json", "csv", "markdown", "latex")

_RICH_ROWS = 300  # rich takes about a millisecond a row, so a longer table is aligned by hand
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str = "", *, indent: int = 0, bold: bool = False, colour: str | None = None) -> None:
    """One paragraph, wrapped at spaces only, so that a long number stays in one piece."""
    import shutil
    import textwrap

    lines = textwrap.wrap(
        printable(text),
        shutil.get_terminal_size().columns,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.secho("\n".join(lines), bold=bold or None, fg=colour)


def show_table(table: "Table") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    if table.title:
        say(table.title, bold=True)
    if len(table.rows) > _RICH_ROWS:
        rows = [table.columns, *table.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        click.echo(
            printable("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
        )
    elif table.rows:
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for column in table.columns:
            grid.add_column(Text(printable(column)), overflow="fold")
        for row in table.rows:
            grid.add_row(*(Text(printable(cell)) for cell in row))
        console = Console()
        # A number that is folded cannot be copied, so the table grows to fit the longest words.
        least = console.measure(grid, options=console.options.update_width(10**7)).minimum
        console.width = max(console.width, least)
        with console.capture() as captured:
            console.print(grid)
        click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
    for note in table.notes:
        say(note)


def emit(
    output_format: str,
    data: Callable[[], Mapping[str, Any]],
    table: Callable[[], "Table"],
    view: Callable[[], None] | None = None,
) -> None:
    """Print `data()` as JSON, or `table()` in any other format. `view` may draw the terminal's."""
    from boundcalc.publish import tables

    if output_format == "json":
        click.echo(json.dumps(data(), indent=2))
    elif output_format == "table":
        view() if view else show_table(table())
    else:
        writers = {"csv": tables.to_csv, "markdown": tables.to_markdown}
        click.echo(printable(writers.get(output_format, tables.to_latex_table)(table())))
