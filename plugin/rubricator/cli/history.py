import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json, show_table, tell


@click.command()
@click.option("--undo", metavar="ID", help="Undo the change with this id.")
@click.option("--size", default=20, show_default=True, type=click.IntRange(1, 10_000), help="How many to show.")
@json_option
def history(undo: str | None, size: int, as_json: bool) -> None:
    """Show who changed what, or undo a change.

    \b
    Examples:
      rubricator history
      rubricator history --undo 3f2a9c41d07b
    """
    journal = open_project().history
    if undo and (delayed := journal.undo(undo).delayed):
        tell(f"The document has not followed yet: {delayed}")
    entries = journal.entries(size=1 if undo else size).items
    if as_json:
        show_json(entries)
    elif undo:
        show(entries[0].summary)
    else:
        rows = (
            (e.id if e.undoable and not e.undone else "", f"{e.at:%Y-%m-%d %H:%M} UTC", e.author, e.summary)
            for e in entries
        )
        show_table(("id", "when", "who", "what"), rows, left=4)
