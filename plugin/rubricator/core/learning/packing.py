"""Serialisation: a model as plain data, ready to be stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from io import BytesIO
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rubricator.core.encoder import EncoderInfo
from rubricator.core.rules.rule import TargetKind


@dataclass(frozen=True, slots=True)
class WeightedTerm:
    term: str
    weight: float


@dataclass(frozen=True, slots=True)
class Centroid:
    """The weighted terms of one concept or attribute: all of them packed, and the strongest readable."""

    kind: TargetKind
    target: str
    label: str
    top_terms: tuple[WeightedTerm, ...]
    weights: bytes


@dataclass(frozen=True, slots=True)
class PackedModel:
    """The centroids, and the rest of a model in named parts. Parts are JSON or plain arrays, never pickles.

    A part whose name begins with a dot is an extra: it quotes examples, and neither a filing nor the id depends on it.
    """

    parts: Mapping[str, bytes]
    centroids: Sequence[Centroid]

    @property
    def encoder(self) -> EncoderInfo | None:
        """The encoder is kept apart, and this part names it, so that the model's id covers its digest."""
        return msgspec.json.decode(self.parts["encoder"], type=EncoderInfo) if "encoder" in self.parts else None

    def without_extras(self) -> "PackedModel":
        return replace(self, parts={name: part for name, part in self.parts.items() if not name.startswith(".")})

    def digest(self) -> str:
        """The model's id: the same content always has the same one."""
        pieces = list(self.without_extras().parts.items())
        pieces += [(f"{centroid.kind}:{centroid.target}", centroid.weights) for centroid in self.centroids]
        return digest_parts(pieces, size=6)


def digest_parts(parts: Iterable[tuple[str, bytes]], size: int = 16) -> str:
    running = blake2b(digest_size=size)
    for name, data in sorted(parts):
        running.update(f"{name}:{len(data)}:".encode())
        running.update(data)
    return running.hexdigest()


def pack_arrays(*arrays: NDArray[Any]) -> bytes:
    buffer = BytesIO()
    for array in arrays:
        np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def unpack_arrays(data: bytes) -> list[NDArray[Any]]:
    buffer = BytesIO(data)
    arrays = []
    while buffer.tell() < len(data):
        arrays.append(np.load(buffer, allow_pickle=False))
    return arrays
