"""A backup file: gzipped JSON Lines with a header, a line for each stored item, and a closing count."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from rubricator.errors import InputError

_LONGEST_LINE = 128 * 2**20


@dataclass(frozen=True, slots=True)
class Header:
    rubricator_format: int
    project: str = ""
    created: datetime | None = None


@dataclass(frozen=True, slots=True)
class Item:
    kind: str
    key: str
    value: dict[str, Any]


def write_backup(path: str | os.PathLike[str], header: Header, items: Iterable[Item]) -> None:
    """The file appears only once it is whole, and only its owner can read it: it holds the accounts."""
    target = Path(path)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with gzip.open(draft, "wb", compresslevel=6) as file:
                file.write(msgspec.json.encode(header) + b"\n")
                count = sum(bool(file.write(msgspec.json.encode(item) + b"\n")) for item in items)
                file.write(b"%d\n" % count)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None


def read_backup(path: str | os.PathLike[str], newest_format: int) -> Iterator[Item]:
    """The items. A file that is cut short or damaged raises InputError, at the latest after its last item."""
    try:
        with gzip.open(path, "rb") as file:
            version = msgspec.json.decode(file.readline(_LONGEST_LINE), type=Header).rubricator_format
            if version > newest_format:
                raise InputError(
                    f"{path} has format {version}, and this release reads up to {newest_format}: upgrade Rubricator"
                )
            decoder: msgspec.json.Decoder[Item | int] = msgspec.json.Decoder(Item | int)
            count = 0
            while isinstance(item := decoder.decode(file.readline(_LONGEST_LINE)), Item):
                count += 1
                yield item
            if item != count or file.read(1):
                raise EOFError
    except (gzip.BadGzipFile, zlib.error, EOFError, msgspec.DecodeError):
        raise InputError(f"{path} is not a whole backup: give a file that `rubricator backup` wrote") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
