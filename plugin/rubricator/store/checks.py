"""Editors' verdicts on documents that were drawn at random."""

from dataclasses import dataclass
from datetime import datetime

from rubricator.core.documents import Document, Example, digest
from rubricator.store.collection import Kind


@dataclass(frozen=True, slots=True)
class SpotCheck:
    """Where a document belongs, which holds for any model: nowhere if `concepts` is empty, and unknown if None.

    `reviewed` says that it was an editor's example before it was drawn.
    """

    index: str
    id: str
    title: str
    text: str
    concepts: tuple[str, ...] | None
    reviewed: bool
    author: str
    at: datetime

    @property
    def example(self) -> Example:
        return Example(self.id, self.title, self.text, self.concepts or (), origin="spot-check")


def check_key(index: str, document: Document) -> str:
    return digest(index, document.id, document.fingerprint)


CHECKS = Kind("checks", SpotCheck, lambda check: check_key(check.index, check.example.document))
