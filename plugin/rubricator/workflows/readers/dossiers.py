"""Making, arranging, sharing, reading and exporting dossiers."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import BinaryIO

from rubricator.core.dossiers import arranging
from rubricator.core.dossiers.consolidation import Consolidation
from rubricator.core.dossiers.dossier import MAX_ENTRIES, TOP, Comment, Dossier, DossierEntry, Query, clean_comment
from rubricator.core.dossiers.news import News
from rubricator.core.dossiers.notes import Note, Reader, Sharing
from rubricator.core.taxonomy.concepts import clean_label, fold_label, listed
from rubricator.errors import ConflictError, InputError, NotAllowedError, NotFoundError
from rubricator.formats.dossiers import write_dossier
from rubricator.store.queries import (
    any_of,
    field_is,
)
from rubricator.store.readers import DOSSIERS
from rubricator.store.updating import update
from rubricator.workflows.journal import revision
from rubricator.workflows.readers.browsing import browse
from rubricator.workflows.readers.consolidating import Consolidator
from rubricator.workflows.readers.notes import Notes, team_for
from rubricator.workflows.readers.queries import settled
from rubricator.workflows.readers.viewpoints import Viewpoint
from rubricator.workflows.readers.visits import Visits
from rubricator.workflows.workspace import Workspace

DEFAULT_HITS = 20
_BY_NOTES = ("reader", "team", "combined")


@dataclass(frozen=True, slots=True)
class Opened:
    """A dossier as one reader sees it: `notes` are those that they may read."""

    view: Consolidation
    news: News
    notes: tuple[Note, ...]


def heading_revision(dossier: Dossier) -> str:
    """The `seen` of `Dossiers.describe`."""
    return revision((dossier.title, dossier.description))


def check_same_index(dossier: Dossier, index: str) -> None:
    """Two indices may use one id for different documents."""
    if index != dossier.index:
        raise InputError(
            f'the dossier "{dossier.title}" holds documents of "{dossier.index}", not of "{index}": choose another'
        )


class Dossiers:
    """A dossier is named by its id or an unambiguous title. One that the reader may not see does not exist."""

    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        self._workspace = workspace
        self._reader = reader
        self._stored = workspace.collection(DOSSIERS)
        self._notes = Notes(workspace, reader)
        self._visits = Visits(workspace, reader.name)

    def all(self, index: str | None = None) -> list[Dossier]:
        """The reader's own and those shared with them, the latest changed first."""
        reader = self._reader
        query = any_of(field_is("owner", reader.name), field_is("sharing", "everyone"), field_is("team", reader.teams))
        page = self._stored.page(query, size=1000)
        found = page.items if len(page.items) == page.total else self._stored.scan(query)
        visible = (each for each in found if each.is_visible_to(reader) and index in (None, each.index))
        return sorted(visible, key=lambda each: each.changed, reverse=True)

    def get(self, name: str) -> Dossier:
        if (dossier := self._stored.get(name) if name else None) and dossier.is_visible_to(self._reader):
            return dossier
        titled = [each for each in self.all() if fold_label(each.title) == fold_label(name)]
        if len(titled) > 1:
            raise InputError(f'several dossiers are called "{name}": give one of {", ".join(d.id for d in titled)}')
        if not titled:
            raise NotFoundError(f'there is no dossier "{name}" for you')
        return titled[0]

    def create(self, title: str, index: str, description: str = "") -> Dossier:
        """A private, empty dossier for documents of one index."""
        self._workspace.index(index).mappings()
        dossier = Dossier(secrets.token_hex(6), _clean_title(title), index, self._reader.name, datetime.now(UTC))
        self._stored.put(dossier := replace(dossier, description=clean_comment(description)))
        return dossier

    def describe(
        self, name: str, *, title: str | None = None, description: str | None = None, seen: str | None = None
    ) -> Dossier:
        """Text that is typed over needs `seen`, or it may replace a colleague's."""

        def describe(old: Dossier) -> Dossier:
            new = replace(
                old,
                title=old.title if title is None else _clean_title(title),
                description=old.description if description is None else clean_comment(description),
            )
            if new != old and seen not in (None, heading_revision(old)):
                raise ConflictError("someone else changed the title or description meanwhile: look again, then repeat")
            return new

        return self._change(name, describe)

    def share(self, name: str, sharing: Sharing, team: str | None = None) -> Dossier:
        """The team may change the dossier; shared with everyone, the others may only read it."""
        team = team_for(self._reader, sharing, team)

        def share(old: Dossier) -> Dossier:
            new = replace(old, sharing=sharing, team=team)
            if noted := [folder.name for folder in new.folders if folder.from_note]:
                new.check_keeps_secret(self._notes.visible(new.index), noted, "share the note, or rename the folder")
            return new

        return self._change(self._own(name).id, share)

    def delete(self, name: str) -> None:
        dossier = self._own(name)
        self._stored.delete(dossier.id)
        self._visits.forget(dossier.id)

    def add(self, name: str, documents: Sequence[str], folder: str = TOP) -> Dossier:
        """Documents that the dossier already holds move to a `folder` that is named."""
        dossier = self._open(name)
        entries = self._entries(dossier, listed(documents))
        return self._gather(dossier, entries, lambda old: arranging.put(old, list(entries.values()), folder))

    def add_search(
        self,
        name: str,
        query: Query | str,
        *,
        size: int = DEFAULT_HITS,
        folder: str = TOP,
        among: Sequence[str] | None = None,
    ) -> Dossier:
        """Add the best `size` hits of a search, perhaps `among` some ids, and remember it with its folder.

        With a size of 0 it is only remembered.
        """
        if not 0 <= size <= MAX_ENTRIES:
            raise InputError(f"take 0 to {MAX_ENTRIES:,} hits, not {size:,}")
        dossier = self._open(name)
        search = settled(self._workspace, dossier.index, query)
        hits = browse(self._workspace, dossier.index, search, among=among, size=size).hits
        entries = self._entries(dossier, [hit.id for hit in hits])

        def gather(old: Dossier) -> Dossier:
            return arranging.remember(arranging.add(old, entries.values(), folder), search, folder)

        return self._gather(dossier, entries, gather, search)

    def add_clusters(self, name: str, viewpoint: Viewpoint, labels: Iterable[str] = ()) -> Dossier:
        """Add all clusters or the named ones, each as a folder, and remember the search.

        A document that is in several goes to the first.
        """
        check_same_index(dossier := self._open(name), viewpoint.index)
        clusters = [viewpoint.named(label) for label in listed(labels)] or viewpoint.clusters
        folders = {each.label: each.ids for each in clusters}
        entries = self._entries(dossier, [document for ids in folders.values() for document in ids])
        noted = list({*viewpoint.titles, *entries})
        notes = self._notes.visible(dossier.index, noted) if viewpoint.algorithm in _BY_NOTES else []
        dossier.check_keeps_secret(notes, folders, "share the note, or choose another point of view")
        keywords = {fold_label(keyword.text) for note in notes for keyword in note.keywords}

        def gather(old: Dossier) -> Dossier:
            for folder, documents in folders.items():
                added = (entries[document] for document in documents)
                old = arranging.add(old, added, folder, from_note=fold_label(folder) in keywords)
            return arranging.remember(old, viewpoint.query)

        return self._gather(dossier, entries, gather, viewpoint.query)

    def forget_search(self, name: str, key: str) -> Dossier:
        return self._change(name, lambda old: arranging.forget(old, key))

    def remove(self, name: str, document: str) -> Dossier:
        return self._change(name, lambda old: arranging.remove(old, document))

    def move(self, name: str, document: str, folder: str | None = None, position: int | None = None) -> Dossier:
        return self._change(name, lambda old: arranging.move(old, document, folder, position))

    def rank(self, name: str, document: str, stars: int) -> Dossier:
        return self._change(name, lambda old: arranging.rank(old, document, stars))

    def sort(self, name: str, order: str, folder: str | None = None) -> Dossier:
        return self._change(name, lambda old: arranging.sort(old, order, folder))

    def comment(self, name: str, document: str, text: str) -> Comment:
        new = Comment(secrets.token_hex(4), self._reader.name, clean_comment(text), datetime.now(UTC))
        self._change(name, lambda old: arranging.comment(old, document, new))
        return new

    def delete_comment(self, name: str, document: str, comment: str) -> Dossier:
        return self._change(name, lambda old: arranging.delete_comment(old, document, comment, self._reader.name))

    def add_folder(self, name: str, folder: str) -> Dossier:
        return self._change(name, lambda old: arranging.add_folder(old, clean_label(folder)))

    def rename_folder(self, name: str, folder: str, new_name: str) -> Dossier:
        return self._change(name, lambda old: arranging.rename_folder(old, folder, new_name))

    def move_folder(self, name: str, folder: str, position: int) -> Dossier:
        return self._change(name, lambda old: arranging.move_folder(old, folder, position))

    def remove_folder(self, name: str, folder: str) -> Dossier:
        return self._change(name, lambda old: arranging.remove_folder(old, folder))

    def consolidate(self, name: str) -> Consolidation:
        """The consolidated view. It does not count as a visit."""
        dossier = self.get(name)
        return Consolidator(self._workspace, dossier.index).view(dossier)

    def open(self, name: str) -> Opened:
        """Visit a dossier. Its news stay until `mark_seen`, or until the reader has been away for `news.PAUSE`."""
        view = self.consolidate(name)
        documents = [entry.document for entry in view.dossier.entries()]
        notes = self._notes.visible(view.dossier.index, documents)
        return Opened(view, self._visits.record(view), tuple(notes))

    def news(self, name: str) -> News:
        """What `open` would show as new. It does not count as a visit."""
        return self._visits.peek(self.consolidate(name))

    def mark_seen(self, name: str) -> None:
        """Clear the news that `open` last showed; anything that came since stays new."""
        self._visits.end(self.get(name).id)

    def export(self, name: str, stream: BinaryIO, form: str = "html") -> None:
        """Notes are left out: the file may go to people who are not meant to read them."""
        write_dossier(self.consolidate(name), form, stream)

    def _entries(self, dossier: Dossier, documents: Sequence[str]) -> dict[str, DossierEntry]:
        ids = list(dict.fromkeys(documents))
        if len(ids) > MAX_ENTRIES:
            raise InputError(f"a dossier may hold {MAX_ENTRIES:,} documents, not {len(ids):,}: take fewer")
        found = Consolidator(self._workspace, dossier.index).shelf.require(ids)
        return {each.id: DossierEntry(each.id, each.title, each.date, self._reader.name) for each in found}

    def _gather(
        self,
        dossier: Dossier,
        entries: Mapping[str, DossierEntry],
        change: Callable[[Dossier], Dossier],
        query: Query | None = None,
    ) -> Dossier:
        changed = self._change(dossier.id, change)
        self._visits.start_watching(changed, list(entries.values()), [query] if query else [])
        return changed

    def _change(self, name: str, change: Callable[[Dossier], Dossier]) -> Dossier:
        def checked(old: Dossier | None) -> Dossier:
            if old is None:
                raise NotFoundError(f'the dossier "{name}" has been deleted')
            new = change(self._check_open(old))
            return old if new == old else replace(new, changed=datetime.now(UTC))

        return update(self._stored, self.get(name).id, checked)

    def _open(self, name: str) -> Dossier:
        return self._check_open(self.get(name))

    def _check_open(self, dossier: Dossier) -> Dossier:
        if not dossier.is_open_to(self._reader):
            raise NotAllowedError(f'you may only read the dossier "{dossier.title}": ask {dossier.owner} to change it')
        return dossier

    def _own(self, name: str) -> Dossier:
        if (dossier := self.get(name)).owner != self._reader.name:
            raise NotAllowedError(f'only {dossier.owner} may share or delete the dossier "{dossier.title}"')
        return dossier


def _clean_title(title: str) -> str:
    if not title.strip():
        raise InputError("a dossier needs a title")
    return clean_label(title)
