from typing import BinaryIO

import click

from rubricator.cli import dossier_text
from rubricator.cli.options import export_format, index_option, json_option
from rubricator.cli.output import show, show_json, show_table
from rubricator.cli.reading_as import SHARING, Narrowed, desk_options, filter_options, team_option
from rubricator.core.dossiers.arranging import ORDERS
from rubricator.core.dossiers.dossier import MAX_RANK, TOP, Dossier
from rubricator.core.dossiers.notes import Sharing
from rubricator.formats.dossiers import FORMATS
from rubricator.workflows.figures import counted
from rubricator.workflows.readers.desk import Desk
from rubricator.workflows.readers.dossiers import DEFAULT_HITS

_dossier = click.argument("dossier")
_document = click.argument("document")
_into_folder = click.option("--folder", default=TOP, metavar="NAME", help="The folder, which is made if need be.")


@click.group()
def dossiers() -> None:
    """Gather documents into a file that follows their references and stays current.

    A dossier is named by its title or its id.

    \b
    Examples:
      rubricator dossiers create "Animal welfare" --index acts
      rubricator dossiers search "Animal welfare" animal transport --folder Transport
      rubricator dossiers news "Animal welfare"
      rubricator dossiers export "Animal welfare" --output welfare.docx
    """


@dossiers.command()
@click.argument("title")
@index_option
@click.option("--description", default="", metavar="TEXT", help="What it is about.")
@json_option
@desk_options
def create(desk: Desk, title: str, index: str, description: str, as_json: bool) -> None:
    """Start a private dossier."""
    made = desk.dossiers.create(title, index, description)
    if as_json:
        show_json(made)
    else:
        show(f'Made "{made.title}" with the id {made.id}.')


@dossiers.command("list")
@json_option
@desk_options
def list_dossiers(desk: Desk, as_json: bool) -> None:
    """List your dossiers and those shared with you."""
    found = desk.dossiers.all()
    if as_json:
        show_json(found)
        return
    rows = ((each.id, each.title, each.index, each.owner, each.sharing, each.size) for each in found)
    show_table(("id", "title", "index", "owner", "sharing", "documents"), rows, left=5)


@dossiers.command("show")
@_dossier
@click.option("--passages", is_flag=True, help="Also print the passages that make each change.")
@json_option
@desk_options
def show_dossier(desk: Desk, dossier: str, passages: bool, as_json: bool) -> None:
    """Show the consolidated view: each document with what amends, corrects or repeals it."""
    view = desk.dossiers.consolidate(dossier)
    if as_json:
        show_json(view)
    else:
        show("\n".join(dossier_text.view_lines(view, passages=passages)))


@dossiers.command()
@_dossier
@click.option("--keep", is_flag=True, help="Do not mark the news as seen.")
@json_option
@desk_options
def news(desk: Desk, dossier: str, keep: bool, as_json: bool) -> None:
    """Show what is new or changed since your last visit."""
    opened = desk.dossiers.open(dossier)
    if as_json:
        show_json(opened.news)
    else:
        show("\n".join(dossier_text.news_lines(opened.view, opened.news)))
    if not keep:
        desk.dossiers.mark_seen(opened.view.dossier.id)


@dossiers.command()
@_dossier
@click.option("--format", "form", type=click.Choice(list(FORMATS)), help="By the file's name, or else html.")
@click.option("--output", type=click.File("wb", atomic=True), default="-", help="A file to write instead of printing.")
@desk_options
def export(desk: Desk, dossier: str, form: str | None, output: BinaryIO) -> None:
    """Write the consolidated view with contents, extracts and cross-references."""
    desk.dossiers.export(dossier, output, export_format(form, output, FORMATS, "html"))


@dossiers.command()
@_dossier
@click.argument("documents", nargs=-1, required=True)
@_into_folder
@desk_options
def add(desk: Desk, dossier: str, documents: tuple[str, ...], folder: str) -> None:
    """Add documents by their ids."""
    _report(desk.dossiers.add(dossier, documents, folder))


@dossiers.command()
@_dossier
@click.argument("query", nargs=-1)
@filter_options
@click.option("--size", default=DEFAULT_HITS, show_default=True, help="How many hits to add; 0 only watches for new.")
@_into_folder
@desk_options
def search(desk: Desk, dossier: str, query: tuple[str, ...], narrowed: Narrowed, size: int, folder: str) -> None:
    """Add the best hits of a search, and remember the search. `explore --dossier` adds clusters."""
    _report(desk.dossiers.add_search(dossier, narrowed(query), size=size, folder=folder))


@dossiers.command()
@_dossier
@click.argument("number", type=click.IntRange(1))
@desk_options
def forget(desk: Desk, dossier: str, number: int) -> None:
    """Stop watching a remembered search, by its number in `show`."""
    if number > len(queries := desk.dossiers.get(dossier).queries):
        raise click.ClickException(f"the dossier remembers no search number {number}")
    desk.dossiers.forget_search(dossier, queries[number - 1].key)
    show("Forgotten.")


@dossiers.command()
@_dossier
@_document
@desk_options
def remove(desk: Desk, dossier: str, document: str) -> None:
    """Take a document out. Adding it again brings back its rank and comments."""
    _report(desk.dossiers.remove(dossier, document))


@dossiers.command()
@_dossier
@_document
@click.option("--folder", metavar="NAME", help='Another folder, which is made if need be; "" for none.')
@click.option("--position", type=click.IntRange(1), help="Its place in the folder; the last unless given.")
@desk_options
def move(desk: Desk, dossier: str, document: str, folder: str | None, position: int | None) -> None:
    """Put a document in another folder or place."""
    desk.dossiers.move(dossier, document, folder, position)
    show("Moved.")


@dossiers.command()
@_dossier
@_document
@click.argument("stars", type=click.IntRange(0, MAX_RANK))
@desk_options
def rank(desk: Desk, dossier: str, document: str, stars: int) -> None:
    """Say how much a document matters, from 1 to 5; 0 takes the rank away."""
    desk.dossiers.rank(dossier, document, stars)
    show("Ranked.")


@dossiers.command()
@_dossier
@click.argument("order", type=click.Choice(list(ORDERS)))
@click.option("--folder", metavar="NAME", help="Sort only this folder.")
@desk_options
def sort(desk: Desk, dossier: str, order: str, folder: str | None) -> None:
    """Sort the documents within their folders."""
    desk.dossiers.sort(dossier, order, folder)
    show("Sorted.")


@dossiers.command()
@_dossier
@_document
@click.argument("text")
@click.option("--delete", is_flag=True, help="Delete your comment whose id is TEXT.")
@desk_options
def comment(desk: Desk, dossier: str, document: str, text: str, delete: bool) -> None:
    """Comment on a document, for all who can read the dossier."""
    if delete:
        desk.dossiers.delete_comment(dossier, document, text)
        show("Deleted.")
    else:
        show(f"Added with the id {desk.dossiers.comment(dossier, document, text).id}.")


@dossiers.command()
@_dossier
@click.argument("name")
@click.option("--rename", metavar="NAME", help="Give the folder another name.")
@click.option("--position", type=click.IntRange(1), help="Its place among the folders.")
@click.option("--remove", is_flag=True, help="Remove the folder. Its documents stay in the dossier.")
@desk_options
def folder(desk: Desk, dossier: str, name: str, rename: str | None, position: int | None, remove: bool) -> None:
    """Make a folder, or rename, move or remove one."""
    if position:
        desk.dossiers.move_folder(dossier, name, position)
    if remove:
        desk.dossiers.remove_folder(dossier, name)
    elif rename:
        desk.dossiers.rename_folder(dossier, name, rename)
    elif not position:
        desk.dossiers.add_folder(dossier, name)
    show("Folders: " + (", ".join(each.name for each in desk.dossiers.get(dossier).folders[1:]) or "none"))


@dossiers.command()
@_dossier
@click.option("--title", metavar="TEXT", help="Another title.")
@click.option("--description", metavar="TEXT", help="Another description.")
@desk_options
def describe(desk: Desk, dossier: str, title: str | None, description: str | None) -> None:
    """Change the title or the description."""
    _report(desk.dossiers.describe(dossier, title=title, description=description))


@dossiers.command()
@_dossier
@click.argument("sharing", type=SHARING)
@team_option
@desk_options
def share(desk: Desk, dossier: str, sharing: Sharing, with_team: str | None) -> None:
    """Share a dossier with a team, which may change it, or with everyone, who may read it."""
    show(dossier_text.audience(desk.dossiers.share(dossier, sharing, with_team)))


@dossiers.command()
@_dossier
@click.confirmation_option(prompt="Delete the dossier for good?", help="Delete without asking.")
@desk_options
def delete(desk: Desk, dossier: str) -> None:
    """Delete a dossier of yours. Its documents stay in the index."""
    desk.dossiers.delete(dossier)
    show("Deleted.")


def _report(dossier: Dossier) -> None:
    show(f'"{dossier.title}" holds {counted(dossier.size, "document")}.')
