"""What a project keeps for its readers."""

from dataclasses import dataclass
from datetime import datetime

from rubricator.core.clustering.profile import Profile
from rubricator.core.documents import digest
from rubricator.core.dossiers.dossier import Dossier
from rubricator.core.dossiers.news import Visit
from rubricator.core.dossiers.notes import Note
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.store.collection import Kind


@dataclass(frozen=True, slots=True)
class StoredNote:
    index: str
    note: Note
    at: datetime


@dataclass(frozen=True, slots=True)
class StoredProfile:
    reader: str
    profile: Profile


@dataclass(frozen=True, slots=True)
class Ban:
    label: str


def note_key(index: str, reader: str, document: str) -> str:
    return digest(index, reader, document)


def profile_key(reader: str) -> str:
    return digest(reader)


def visit_key(dossier: str, reader: str) -> str:
    return digest(dossier, reader)


def ban_key(label: str) -> str:
    return digest(fold_label(label))


NOTES = Kind("notes", StoredNote, lambda kept: note_key(kept.index, kept.note.reader, kept.note.document))
PROFILES = Kind("profiles", StoredProfile, lambda kept: profile_key(kept.reader))
BANS = Kind("bans", Ban, lambda ban: ban_key(ban.label))
DOSSIERS = Kind("dossiers", Dossier, lambda dossier: dossier.id)
VISITS = Kind("visits", Visit, lambda visit: visit_key(visit.dossier, visit.reader))
