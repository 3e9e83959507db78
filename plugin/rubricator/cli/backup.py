import sys

import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write the whole project to one file. Your documents' indices are not part of it.

    \b
    Examples:
      rubricator backup help-centre.backup
    """
    if file == "-" and sys.stdout.isatty():
        raise click.UsageError("A backup is not text: name a file, or pipe it.")
    counts = open_project().backup(file)
    if file != "-":
        show_counts(f"Saved to {file}", counts, as_json)


def show_counts(done: str, counts: dict[str, int], as_json: bool) -> None:
    if as_json:
        show_json(counts)
    else:
        show(f"{done}: " + ", ".join(f"{kind} {count:,}" for kind, count in counts.items()))
