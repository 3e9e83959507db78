"""What a project remembers about the user's indices."""

from dataclasses import dataclass
from typing import Literal

from rubricator.core.documents import Fields
from rubricator.store.collection import Kind

Versioning = Literal["internal", "external"]


@dataclass(frozen=True, slots=True)
class Attachment:
    """An index, alias, pattern or data stream that belongs to the project, and where its documents keep their text.

    One that the proxy attached is `proxied`: its documents are another program's, though no versioning is known.
    """

    index: str
    fields: Fields
    versioning: Versioning | None = None
    proxied: bool = False

    @property
    def is_external(self) -> bool:
        return self.versioning == "external"


ATTACHMENTS = Kind("attachments", Attachment, lambda attachment: attachment.index)
