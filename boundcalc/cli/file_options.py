"""The flags of every command that reads points, values or eigenvalues from a file."""

import click

header_option = click.option(
    "--header/--no-header",
    default=None,
    help="Whether a file's first row, such as 0,1, names its columns. Needed only in doubt.",
)
