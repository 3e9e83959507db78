import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write the whole project to one file. Your documents' indices are not part of it.

    \b
    Examples:
      rubricator backup help-centre.backup
    """
    show_counts(f"Saved to {file}", open_project().backup(file), as_json)


def show_counts(done: str, counts: dict[str, int], as_json: bool) -> None:
    if as_json:
        show_json(counts)
    else:
        show(f"{done}: " + ", ".join(f"{kind} {count:,}" for kind, count in counts.items()))
