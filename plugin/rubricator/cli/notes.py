import click

from rubricator.cli.options import index_option, json_option
from rubricator.cli.output import show, show_json, show_table
from rubricator.cli.reading_as import SHARING, desk_options, team_option
from rubricator.core.dossiers.notes import Note, Sharing
from rubricator.workflows.readers.desk import Desk
from rubricator.workflows.readers.notes import written_keywords


@click.group()
def notes() -> None:
    """Keep keywords with scores on documents, for yourself, your team or everyone.

    \b
    Examples:
      rubricator notes write 32005R0001 transport=5 "journey log" --index acts
      rubricator notes write 32005R0001 --share team --team vets --index acts
      rubricator notes list --index acts
    """


@notes.command()
@click.argument("document")
@click.argument("keywords", nargs=-1, metavar="[KEYWORD[=SCORE]]...")
@index_option
@click.option("--comment", metavar="TEXT", help="A remark to keep with the keywords.")
@click.option("--share", "sharing", type=SHARING, help="Who may read it. A new note is private.")
@team_option
@json_option
@desk_options
def write(
    desk: Desk,
    document: str,
    keywords: tuple[str, ...],
    index: str,
    comment: str | None,
    sharing: Sharing | None,
    with_team: str | None,
    as_json: bool,
) -> None:
    """Write your note on a document. Scores go up to 5, and are 3 unless given. What you do not give stays."""
    sharing = sharing or ("team" if with_team else None)
    note = desk.notes.write(
        index, document, ",".join(keywords) or None, comment=comment, sharing=sharing, team=with_team
    )
    if as_json:
        show_json(note)
    else:
        show(f"Noted on {document}; {_audience(note)} can read it.")


@notes.command("list")
@click.argument("documents", nargs=-1)
@index_option
@json_option
@desk_options
def list_notes(desk: Desk, documents: tuple[str, ...], index: str, as_json: bool) -> None:
    """List your notes and those shared with you, on some documents or on all."""
    found = desk.notes.visible(index, documents or None)
    if as_json:
        show_json(found)
        return
    rows = ((n.document, n.reader, _audience(n), written_keywords(n.keywords), n.comment) for n in found)
    show_table(("document", "by", "for", "keywords", "comment"), rows, left=5)


@notes.command()
@click.argument("document")
@index_option
@desk_options
def delete(desk: Desk, document: str, index: str) -> None:
    """Delete your note on a document."""
    desk.notes.delete(index, document)
    show("Deleted.")


def _audience(note: Note) -> str:
    return {"private": f"only {note.reader}", "team": f"the team {note.team}", "everyone": "everyone"}[note.sharing]
