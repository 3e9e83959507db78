import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json, show_table


@click.group()
def queries() -> None:
    """Steer `understand` and `search`: pin a query to a concept. Changes apply at once.

    \b
    Examples:
      rubricator queries pin "white goods" Kitchen
      rubricator queries list
    """


@queries.command()
@click.argument("query")
@click.argument("concept")
def pin(query: str, concept: str) -> None:
    """Say which concept a query is after."""
    open_project().query_pins.pin(query, concept)
    show("Pinned.")


@queries.command()
@click.argument("query")
def unpin(query: str) -> None:
    """Take back a query's pin."""
    open_project().query_pins.unpin(query)
    show("Taken back.")


@queries.command("list")
@click.argument("concept", required=False)
@json_option
def list_pins(concept: str | None, as_json: bool) -> None:
    """List the pinned queries."""
    pins = open_project().query_pins.all(concept)
    if as_json:
        show_json(pins)
    else:
        show_table(("query", "concept"), ((each.query, each.concept) for each in pins), left=2)
