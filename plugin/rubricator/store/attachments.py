"""What a project remembers about the user's indices and their documents."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from rubricator.core.documents import Fields, digest
from rubricator.store.collection import Kind

Versioning = Literal["internal", "external"]


@dataclass(frozen=True, slots=True)
class Attachment:
    """An index, alias, pattern or data stream that belongs to the project, and where its documents keep their text."""

    index: str
    fields: Fields
    versioning: Versioning | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """An editor's word on a document. Without `concepts` it belongs nowhere; without `attribute`, the model chooses."""

    index: str
    id: str
    fingerprint: str
    concepts: tuple[str, ...]
    attribute: str | None
    author: str
    at: datetime

    @property
    def key(self) -> str:
        return correction_key(self.index, self.id)


def correction_key(index: str, document: str) -> str:
    return digest(index, document)


ATTACHMENTS = Kind("attachments", Attachment, lambda attachment: attachment.index)
CORRECTIONS = Kind("corrections", Correction, lambda correction: correction.key)
