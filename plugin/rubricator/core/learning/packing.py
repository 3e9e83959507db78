"""Serialisation: a model as plain data, ready to be stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b
from io import BytesIO
from math import prod
from typing import Any

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from rubricator.core.encoder import EncoderInfo
from rubricator.core.rules.rule import TargetKind

_PREAMBLE = 10
"""The bytes with which a `.npy` header begins. The last two give the length of the rest."""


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

    A part whose name begins with a dot is an extra: it quotes or names examples. No filing needs it, nor does the id.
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
    """One after the other, each in NumPy's `.npy` format."""
    return b"".join(part for array in arrays for part in (_header(array.dtype, array.shape), array.tobytes()))


def unpack_arrays(data: bytes) -> list[NDArray[Any]]:
    arrays, at = [], 0
    while at < len(data):
        start = at + _PREAMBLE + int.from_bytes(data[at + _PREAMBLE - 2 : at + _PREAMBLE], "little")
        shape, by_column, dtype = _layout(data[at:start])
        array = np.frombuffer(data, dtype, prod(shape), start)
        arrays.append(array.reshape(shape, order="F" if by_column else "C").copy())
        at = start + array.nbytes
    return arrays


# A large model has an array for each concept, and NumPy takes longer over a header than over the data.
@lru_cache(maxsize=4096)
def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    buffer = BytesIO()
    npy.write_array_header_1_0(buffer, {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape})
    return buffer.getvalue()


@lru_cache(maxsize=4096)
def _layout(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    npy.read_magic(buffer := BytesIO(header))
    shape, by_column, dtype = npy.read_array_header_1_0(buffer)
    return shape, by_column, dtype
