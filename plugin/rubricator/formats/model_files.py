"""A model file: gzip around one line of JSON, the header, and the model in MessagePack. It holds no pickle."""

import gzip
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import IO

import msgspec

from rubricator.core.editing.changes import Snapshot
from rubricator.core.learning.packing import PackedModel, digest_parts
from rubricator.core.questions.lexicon import Lexicon
from rubricator.errors import Hint, InputError
from rubricator.formats.archives import GZIP_ERRORS, writing_archive

FORMAT = 1
MAX_BYTES = 8 * 2**30
_OPENING = b'{"rubricator_model":'
_LONGEST_HEADER = 4096


@dataclass(frozen=True, slots=True)
class ModelFile:
    """A model, with its `encoder` and with what its project keeps beside it. `renamings` are as the store has them."""

    project: str
    trained: datetime
    packed: PackedModel
    encoder: Mapping[str, bytes]
    snapshot: Snapshot
    lexicon: Lexicon
    renamings: tuple[dict[str, str | int | bool], ...]


@dataclass(frozen=True, slots=True)
class _Header:
    """`size` is that of the rest, unpacked."""

    rubricator_model: int
    release: str = ""
    model: str = ""
    size: int = 0


def write_model_file(path: str | os.PathLike[str], content: ModelFile) -> None:
    """The same model gives the same bytes."""
    with writing_archive(path, _OPENING, "model file", level=1) as file:
        file.writelines(_pieces(content))


def model_file_bytes(content: ModelFile) -> bytes:
    """For handing to another process, so it is not compressed."""
    return gzip.compress(b"".join(_pieces(content)), compresslevel=0, mtime=0)


def _pieces(content: ModelFile) -> tuple[bytes, bytes]:
    body = msgspec.msgpack.encode(content)
    header = _Header(FORMAT, version("rubricator"), content.packed.digest(), len(body))
    return msgspec.json.encode(header) + b"\n", body


def read_model_file(source: str | os.PathLike[str] | bytes) -> ModelFile:
    """From a path, or from the file's bytes. All of it is checked against its digests."""
    if isinstance(source, bytes):
        return _read(BytesIO(source), "the data")
    if os.fspath(source) == "-":
        return _read(sys.stdin.buffer, "standard input")
    try:
        with Path(source).open("rb") as stream:
            return _read(stream, os.fspath(source))
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None


def _read(stream: IO[bytes], name: str) -> ModelFile:
    damaged = InputError(f"{name} is damaged or cut short", Hint("copy it again, or make it anew", (), "models export"))
    with gzip.GzipFile(mode="rb", fileobj=stream) as file:
        header = _header(file, name)
        try:
            content = msgspec.msgpack.decode(file.read(header.size), type=ModelFile)
            # Reading past the end makes gzip compare its checksum.
            surplus, encoder = file.read(1), content.packed.encoder
        except (*GZIP_ERRORS, msgspec.DecodeError, UnicodeDecodeError):
            raise damaged from None
    has_encoder = encoder is None or digest_parts(content.encoder.items()) == encoder.digest
    if surplus or content.packed.digest() != header.model or not has_encoder:
        raise damaged
    return content


def _header(file: gzip.GzipFile, name: str) -> _Header:
    try:
        header = msgspec.json.decode(file.readline(_LONGEST_HEADER), type=_Header)
    except (*GZIP_ERRORS, msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(f"{name} is not a model file", Hint("make one", command="models export")) from None
    # A later release may have added a part, and to file without it would void the error rate.
    if header.rubricator_model > FORMAT or _series(header.release) > _series(version("rubricator")):
        raise InputError(f"{name} comes from the newer release {header.release}: upgrade Rubricator here first")
    if not 0 <= header.size <= MAX_BYTES:
        raise InputError(f"{name} holds more than the {MAX_BYTES // 2**30} GB that a model may have")
    return header


def _series(release: str) -> list[int]:
    """0.2 of 0.2.1."""
    return [int(number) for number in re.findall(r"[0-9]{1,9}", release)[:2]]
