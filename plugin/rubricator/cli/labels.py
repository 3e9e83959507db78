import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json


@click.group()
def labels() -> None:
    """Ban labels from the clusters of every reader.

    \b
    Examples:
      rubricator labels ban "EEA relevance"
      rubricator labels list
    """


@labels.command()
@click.argument("label")
def ban(label: str) -> None:
    """Ban a label, in any spelling. Its clusters take their next best."""
    open_project().banned_labels.ban(label)
    show("Banned.")


@labels.command()
@click.argument("label")
def allow(label: str) -> None:
    """Lift a ban."""
    open_project().banned_labels.allow(label)
    show("Allowed again.")


@labels.command("list")
@json_option
def list_labels(as_json: bool) -> None:
    """List the banned labels."""
    banned = open_project().banned_labels.all()
    if as_json:
        show_json(banned)
    else:
        show("\n".join(banned) or "No label is banned.")
