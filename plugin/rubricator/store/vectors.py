"""The cache of an encoder's vectors, by a digest of their texts. Losing any of it costs only time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

from rubricator.store.collection import Collection, Kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.queries import field_is, none_of

KEY_BYTES = 16
BLOCK_SIZE = 500
"""Vectors are kept in blocks, since training reads nearly all of them, and a document for each would be slow."""

_SPARE_BLOCKS = 20


@dataclass(frozen=True, slots=True)
class _Block:
    """`model` is the encoder's digest, and `data` has `number` keys, each followed by its vector."""

    model: str
    number: int
    data: bytes

    @property
    def key(self) -> str:
        return f"{self.model}:{blake2b(self.data, digest_size=8).hexdigest()}"


_VECTORS = Kind("vectors", _Block, lambda block: block.key)


class VectorStore:
    def __init__(self, indices: ProjectIndices) -> None:
        self._blocks = Collection(indices, _VECTORS)

    def all(self, encoder: str) -> dict[bytes, bytes]:
        vectors = {}
        for block in self._blocks.scan(field_is("model", encoder), size=10):
            width = len(block.data) // block.number
            for at in range(0, len(block.data), width):
                vectors[block.data[at : at + KEY_BYTES]] = block.data[at + KEY_BYTES : at + width]
        return vectors

    def add(self, encoder: str, vectors: Mapping[bytes, bytes]) -> list[str]:
        """Returns the keys of the new blocks."""
        entries, keys = (key + vector for key, vector in vectors.items()), []
        while some := list(islice(entries, BLOCK_SIZE)):
            self._blocks.put(block := _Block(encoder, len(some), b"".join(some)))
            keys.append(block.key)
        return keys

    def compact(self, encoder: str, used: Mapping[bytes, bytes]) -> None:
        """Keep only the vectors in use, once they would fit into less than half of the blocks."""
        old = self._blocks.keys(field_is("model", encoder))
        if len(old) > 2 * len(used) // BLOCK_SIZE + _SPARE_BLOCKS:
            self._blocks.delete(*set(old).difference(self.add(encoder, used)))

    def keep_only(self, encoders: Iterable[str]) -> None:
        self._blocks.delete(*self._blocks.keys(none_of(field_is("model", encoders))))
