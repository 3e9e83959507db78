import sys

import click

from rubricator.cli.options import FILE, index_option, json_option, open_project
from rubricator.cli.output import show, show_json, show_table
from rubricator.cli.running import finish, reading
from rubricator.core.taxonomy.concepts import format_path
from rubricator.workflows.queries.understanding import UnderstoodQuery


@click.command()
@click.argument("query", nargs=-1)
@click.option("--file", type=FILE, help='Understand a file with a {"query": ...} a line, as JSON lines.')
@index_option
@json_option
def understand(query: tuple[str, ...], file: str | None, index: str, as_json: bool) -> None:
    """Find the concepts and the attribute that a query is after.

    The JSON also has "boost" and "filter": clauses for bool.should and bool.filter in your own search.

    \b
    Examples:
      rubricator understand "door seal" --index articles --json
      rubricator understand --file queries.jsonl --index articles
    """
    if bool(query) == bool(file):
        raise click.UsageError("Give either a query or --file.")
    project = open_project()
    if file is None:
        (show_json if as_json else _show)(project.understand(index, " ".join(query)))
        return
    with reading("Understanding", quiet=sys.stdout.isatty()) as tally:
        for understood in project.understand_all(index, file, tally=tally):
            show_json(understood)
    finish(tally)


def _show(understood: UnderstoodQuery) -> None:
    if not understood.concepts:
        show("No concept fits this query.")
        return
    show_table(("concept", "probability"), ((format_path(c.path), f"{c.probability:.0%}") for c in understood.concepts))
    if understood.attribute:
        show(f"Attribute: {understood.attribute}")
    if understood.pinned:
        show("An editor has pinned this query.")
    else:
        show("Sure enough to filter." if understood.filter else "Not sure enough to filter: boost only.")
