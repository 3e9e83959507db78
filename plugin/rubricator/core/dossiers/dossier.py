"""A dossier as its readers arranged it."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rubricator.core.documents import digest
from rubricator.core.dossiers.notes import Note, Reader, Sharing
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.errors import InputError, NotFoundError

MAX_ENTRIES = 1000
MAX_FOLDERS = 200
MAX_QUERIES = 20
MAX_COMMENTS = 100
MAX_COMMENT_LENGTH = 5000
MAX_RANK = 5

TOP = ""
"""The name of the folder that holds the documents which are in no other."""


@dataclass(frozen=True, slots=True)
class Comment:
    id: str
    author: str
    text: str
    at: datetime.datetime


@dataclass(frozen=True, slots=True)
class DossierEntry:
    """`title` and `date` are as they were when the document was added. A `rank` of 0 means unranked."""

    document: str
    title: str = ""
    date: datetime.date | None = None
    added_by: str = ""
    rank: int = 0
    comments: tuple[Comment, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.rank <= MAX_RANK:
            raise InputError(f"a rank must lie between 1 and {MAX_RANK}, or be 0 for none, not {self.rank}")
        if len(self.comments) > MAX_COMMENTS:
            raise InputError(f"a document may have {MAX_COMMENTS} comments: delete some first")


@dataclass(frozen=True, slots=True)
class Folder:
    """One that is `from_note` took its name from a reader's keyword, and so is no more public than that note.

    `searches` are the keys of the remembered searches whose new matches belong here.
    """

    name: str
    entries: tuple[DossierEntry, ...] = ()
    from_note: bool = False
    searches: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Query:
    """A search: words, and the concepts and attributes to keep to."""

    text: str = ""
    concepts: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return digest(fold_label(self.text), *sorted(self.concepts), "", *sorted(self.attributes))


@dataclass(frozen=True, slots=True)
class Dossier:
    """Once it is shared, the members of `team` may change it; with everyone, the others may read it.

    `removed` keeps the entries that were taken out, so that adding one again brings back its rank and comments.
    """

    id: str
    title: str
    index: str
    owner: str
    changed: datetime.datetime
    description: str = ""
    sharing: Sharing = "private"
    team: str | None = None
    folders: tuple[Folder, ...] = (Folder(TOP),)
    queries: tuple[Query, ...] = ()
    removed: tuple[DossierEntry, ...] = ()

    def __post_init__(self) -> None:
        sizes = {
            "documents": (self.size, MAX_ENTRIES),
            "folders": (len(self.folders) - 1, MAX_FOLDERS),
            "searches": (len(self.queries), MAX_QUERIES),
        }
        for what, (size, limit) in sizes.items():
            if size > limit:
                raise InputError(f"a dossier may hold {limit:,} {what}, not {size:,}: start another")

    @property
    def size(self) -> int:
        return sum(len(folder.entries) for folder in self.folders)

    def entries(self) -> Iterator[DossierEntry]:
        return (entry for folder in self.folders for entry in folder.entries)

    def holds(self, document: str) -> bool:
        return any(entry.document == document for entry in self.entries())

    def folder(self, name: str) -> Folder | None:
        return next((folder for folder in self.folders if fold_label(folder.name) == fold_label(name)), None)

    def folder_of(self, query: Query) -> str:
        """Where the new matches of a remembered search belong."""
        return next((folder.name for folder in self.folders if query.key in folder.searches), TOP)

    def locate(self, document: str) -> tuple[Folder, DossierEntry]:
        for folder in self.folders:
            for entry in folder.entries:
                if entry.document == document:
                    return folder, entry
        raise NotFoundError(f'the dossier "{self.title}" does not hold the document "{document}"')

    def is_open_to(self, reader: Reader) -> bool:
        """Whether the reader may change what it holds."""
        return reader.name == self.owner or (self.sharing != "private" and self.team in reader.teams)

    def is_visible_to(self, reader: Reader) -> bool:
        return self.sharing == "everyone" or self.is_open_to(reader)

    def check_keeps_secret(self, notes: Iterable[Note], names: Iterable[str], advice: str) -> None:
        """No name may be the keyword of a note that some of those with whom the dossier is shared may not read."""
        secret = {fold_label(each.text) for note in notes if not self._may_show(note) for each in note.keywords}
        if name := next((name for name in names if fold_label(name) in secret), None):
            raise InputError(f'"{name}" comes from a note that not all readers of this dossier may see: {advice}')

    def _may_show(self, note: Note) -> bool:
        for_same_team = self.sharing == note.sharing == "team" and self.team == note.team
        return self.sharing == "private" or note.sharing == "everyone" or for_same_team


def clean_comment(text: str) -> str:
    if len(text := text.replace("\r\n", "\n").strip()) > MAX_COMMENT_LENGTH:
        raise InputError(f"a comment may have {MAX_COMMENT_LENGTH:,} characters, not {len(text):,}")
    return text.encode(errors="replace").decode()
