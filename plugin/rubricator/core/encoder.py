"""The sentence encoder, as the core sees it: a pretrained model that gives a text a vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rubricator.core.documents import Document
from rubricator.core.text.markup import plain_text

Vectors = NDArray[np.float32]
"""A row for each text."""

MAX_CHARACTERS = 4096
"""How much of a text an encoder is shown. It holds more tokens than any of them reads."""


@dataclass(frozen=True, slots=True)
class EncoderInfo:
    """`digest` covers all that the vectors depend on. `name` is for people."""

    name: str
    digest: str
    dimensions: int


class Encoder(Protocol):
    """Safe to share between threads."""

    @property
    def info(self) -> EncoderInfo: ...

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Vectors of unit length, to half precision. A text's is the same, bit for bit, alone as in any batch."""
        ...


def text_of(document: Document) -> str:
    """What an encoder reads of a document."""
    return "\n".join(filter(None, map(opening, (document.title, document.text))))[:MAX_CHARACTERS]


def opening(text: str) -> str:
    """The start of a text, without markup."""
    return plain_text(text).strip()[:MAX_CHARACTERS].rstrip()
