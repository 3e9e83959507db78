from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from rubricator.core.dossiers.notes import MAX_KEYWORDS, MAX_SCORE, Keyword, Note, Sharing
from rubricator.core.paging import Page
from rubricator.workflows.journal import revision
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import (
    Given,
    Name,
    Names,
    OneDocument,
    PagedInIndex,
    Revision,
    Text,
    shown,
)
from rubricator_admin.reading import desk

routes = Resource("Notes", "Your keywords on documents. They are private unless you share them.")


class NoteOptions(PagedInIndex, kw_only=True):
    document: Names = ()


class ScoredKeyword(Given, kw_only=True):
    text: Name
    score: Annotated[float, Meta(gt=0, le=MAX_SCORE)] = 3


class WrittenNote(OneDocument, kw_only=True):
    keywords: Annotated[tuple[ScoredKeyword, ...], Meta(max_length=MAX_KEYWORDS)] = ()
    comment: Text = ""
    sharing: Sharing = "private"
    team: Name | None = None
    revision: Revision | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownNote(Note):
    revision: str


@routes.get("/notes", "reader")
def list_notes(query: NoteOptions) -> Page[ShownNote]:
    """Your notes and those shared with you, the latest first."""
    page = query.cut(desk().notes.visible(query.attached(), query.document or None))
    return Page(page.total, tuple(map(_shown, page.items)))


@routes.put("/notes", "reader")
def write_note(body: WrittenNote) -> ShownNote:
    """Write your note on a document.

    To replace the one that you have there, send its `revision`.
    """
    note = desk().notes.write(
        body.attached(),
        body.document,
        [Keyword(each.text, float(each.score)) for each in body.keywords],
        comment=body.comment,
        sharing=body.sharing,
        team=body.team,
        seen=body.revision or revision(None),
    )
    return _shown(note)


@routes.delete("/notes", "reader")
def delete_note(query: OneDocument) -> None:
    """Delete your note on a document."""
    desk().notes.delete(query.attached(), query.document)


def _shown(note: Note) -> ShownNote:
    return shown(ShownNote, note, revision=revision(note))
