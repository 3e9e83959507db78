"""Named runs of bytes of any size, each kept as documents of under a megabyte."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from rubricator.store.collection import Collection, Kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.queries import field_is

Parts = Mapping[str, bytes]

_CHUNK_BYTES = 750_000
"""In Base64, that still passes a gateway which allows one megabyte, as nginx does by default."""


@dataclass(frozen=True, slots=True)
class _Chunk:
    """`model` is the id of the model or the asset that it belongs to."""

    model: str
    part: str
    number: int
    data: bytes


def _key(owner: str, part: str, number: int) -> str:
    return f"{owner}:{part}:{number}"


_PARTS = Kind("parts", _Chunk, lambda chunk: _key(chunk.model, chunk.part, chunk.number))


class PartStore:
    def __init__(self, indices: ProjectIndices) -> None:
        self._chunks = Collection(indices, _PARTS)

    def put(self, owner: str, parts: Parts) -> dict[str, int]:
        """Returns the number of chunks of each part, which reading it takes."""
        counts = {}
        for name, whole in parts.items():
            data = zlib.compress(whole, level=1)
            starts = range(0, len(data), _CHUNK_BYTES)
            chunks = ((number, data[at : at + _CHUNK_BYTES]) for number, at in enumerate(starts))
            self._chunks.write(((_key(owner, name, n), _Chunk(owner, name, n, d)) for n, d in chunks), refresh=False)
            counts[name] = len(starts)
        self._chunks.refresh()
        return counts

    def get(self, owner: str, name: str, count: int) -> bytes | None:
        """None if the part is damaged."""
        inflater = zlib.decompressobj()
        chunks = (self._chunks.get(_key(owner, name, number)) for number in range(count))
        try:
            data = b"".join(inflater.decompress(chunk.data) for chunk in chunks if chunk)
        except zlib.error:
            return None
        return data if inflater.eof else None

    def delete(self, owner: str) -> None:
        self._chunks.delete(*self._chunks.keys(field_is("model", owner)))
