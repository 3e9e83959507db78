"""A reader's notes on documents. Every read goes through one filter, so a private note has no other way out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from rubricator.core.dossiers.dossier import clean_comment
from rubricator.core.dossiers.notes import Keyword, Note, Reader, Sharing
from rubricator.core.taxonomy.concepts import clean_label, fold_label
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.queries import (
    MAX_WINDOW,
    all_of,
    any_of,
    field_is,
)
from rubricator.store.readers import NOTES, StoredNote, note_key
from rubricator.workflows.journal import revision
from rubricator.workflows.readers.extracts import Shelf
from rubricator.workflows.workspace import Workspace

SHARINGS: tuple[Sharing, ...] = ("private", "team", "everyone")
_DECIMAL_COMMA = re.compile(r"(=\s*\d),(?=\d{1,2}\s*(?:,|$))", re.MULTILINE)


class Notes:
    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        self._workspace = workspace
        self._reader = reader
        self._stored = workspace.collection(NOTES)

    def visible(self, index: str, documents: Sequence[str] | None = None) -> list[Note]:
        """The reader's own notes and those shared with them, on some documents or on all; the latest first."""
        allowed = any_of(
            field_is("note.reader", self._reader.name),
            field_is("note.sharing", "everyone"),
            all_of(field_is("note.sharing", "team"), field_is("note.team", self._reader.teams)),
        )
        on_documents = None if documents is None else field_is("note.document", documents)
        query = all_of(field_is("index", index), allowed, on_documents)
        page = self._stored.page(query, size=MAX_WINDOW)
        found = page.items if page.total <= MAX_WINDOW else self._stored.scan(query)
        return [kept.note for kept in sorted(found, key=lambda kept: kept.at, reverse=True)]

    def own(self, index: str, document: str) -> Note | None:
        kept = self._stored.get(note_key(index, self._reader.name, document))
        return kept.note if kept else None

    def write(
        self,
        index: str,
        document: str,
        keywords: Iterable[Keyword] | str | None = None,
        *,
        comment: str | None = None,
        sharing: Sharing | None = None,
        team: str | None = None,
        seen: str | None = None,
    ) -> Note:
        """Write the reader's note on a document; what is not given stays. `seen` is a `journal.revision` of `own`."""
        Shelf(self._workspace, index).require([document])
        key = note_key(index, self._reader.name, document)
        kept, version = self._stored.get_versioned([key]).get(key, (None, None))
        if seen is not None and seen != revision(kept.note if kept else None):
            raise ConflictError("you changed this note elsewhere in the meantime: look at it again, then repeat")
        note = kept.note if kept else Note(self._reader.name, document)
        if keywords is not None:
            note = replace(note, keywords=_distinct(read_keywords(keywords) if isinstance(keywords, str) else keywords))
        if comment is not None:
            note = replace(note, comment=clean_comment(comment))
        if sharing is not None:
            note = replace(note, sharing=sharing, team=team_for(self._reader, sharing, team))
        if not (note.keywords or note.comment):
            raise InputError("the note is empty: give a keyword or a comment")
        self._stored.put_if(StoredNote(index, note, datetime.now(UTC)), version)
        return note

    def delete(self, index: str, document: str) -> None:
        if self.own(index, document) is None:
            raise NotFoundError(f'you have no note on "{document}"')
        self._stored.delete(note_key(index, self._reader.name, document))


def read_keywords(written: str) -> list[Keyword]:
    """Keywords as people type them: "slaughter=5, transport". A score may have a decimal comma."""
    keywords = []
    for part in filter(str.strip, _DECIMAL_COMMA.sub(r"\1.", written).replace("\n", ",").split(",")):
        text, equals, score = part.rpartition("=")
        try:
            keywords.append(Keyword(text.strip(), float(score)) if equals else Keyword(part.strip()))
        except ValueError:
            raise InputError(f'"{part.strip()}" needs a number after "=", as in slaughter=5') from None
    return keywords


def written_keywords(keywords: Iterable[Keyword]) -> str:
    return ", ".join(f"{each.text}={each.score:g}" for each in keywords)


def team_for(reader: Reader, sharing: Sharing, team: str | None) -> str | None:
    """The team to share with. To share with their only team, readers need not name it."""
    if sharing not in SHARINGS:
        raise InputError(f'there is no sharing "{sharing}": choose from {", ".join(SHARINGS)}')
    if sharing == "private":
        return None
    if team and team not in reader.teams:
        raise InputError(f'you are not in the team "{team}"')
    if sharing == "everyone":
        return team or None
    if not (team := team or (reader.teams[0] if len(reader.teams) == 1 else None)):
        raise InputError(f"name the team to share with: you are in {', '.join(reader.teams) or 'none'}")
    return team


def _distinct(keywords: Iterable[Keyword]) -> tuple[Keyword, ...]:
    return tuple({fold_label(each.text): replace(each, text=clean_label(each.text)) for each in keywords}.values())
