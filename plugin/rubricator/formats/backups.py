"""A backup file: gzipped JSON Lines with a header, a line for each stored item, and a closing count."""

import gzip
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import msgspec

from rubricator.errors import Hint, InputError
from rubricator.formats.archives import GZIP_ERRORS, writing_archive

_LONGEST_LINE = 128 * 2**20
_OPENING = b'{"rubricator_format":'


@dataclass(frozen=True, slots=True)
class Header:
    rubricator_format: int
    project: str = ""
    created: datetime | None = None


@dataclass(frozen=True, slots=True)
class BackupItem:
    kind: str
    key: str
    value: dict[str, Any]


def write_backup(path: str | os.PathLike[str], header: Header, items: Iterable[BackupItem]) -> None:
    """The file appears only once it is whole, and only its owner can read it: it holds the accounts."""
    with writing_archive(path, _OPENING, "backup", level=6) as file:
        file.write(msgspec.json.encode(header) + b"\n")
        count = sum(bool(file.write(msgspec.json.encode(item) + b"\n")) for item in items)
        file.write(b"%d\n" % count)


@dataclass(frozen=True, slots=True)
class Backup:
    name: str
    copy: IO[bytes]

    def format(self) -> int:
        """Ask only once `items` has found the file whole."""
        self.copy.seek(0)
        with gzip.GzipFile(mode="rb", fileobj=self.copy) as file:
            return msgspec.json.decode(file.readline(_LONGEST_LINE), type=Header).rubricator_format

    def items(self, newest_format: int) -> Iterator[BackupItem]:
        """A file that is cut short or damaged raises InputError, at the latest after its last item."""
        self.copy.seek(0)
        try:
            with gzip.GzipFile(mode="rb", fileobj=self.copy) as file:
                version = msgspec.json.decode(file.readline(_LONGEST_LINE), type=Header).rubricator_format
                if version > newest_format:
                    raise InputError(
                        f"{self.name} has format {version}, and this release reads up to {newest_format}: "
                        "upgrade Rubricator"
                    )
                decoder: msgspec.json.Decoder[BackupItem | int] = msgspec.json.Decoder(BackupItem | int)
                count = 0
                while isinstance(item := decoder.decode(file.readline(_LONGEST_LINE)), BackupItem):
                    count += 1
                    yield item
                if item != count or file.read(1):
                    raise EOFError
        except (*GZIP_ERRORS, msgspec.DecodeError):
            raise InputError(f"{self.name} is not a whole backup", Hint("make one", command="backup")) from None


@contextmanager
def open_backup(path: str | os.PathLike[str]) -> Iterator[Backup]:
    """A private copy, since a backup is read once to check it and once to restore it, and may come from a pipe."""
    piped = os.fspath(path) == "-"
    with tempfile.TemporaryFile() as copy:
        try:
            with nullcontext(sys.stdin.buffer) if piped else Path(path).open("rb") as source:
                shutil.copyfileobj(source, copy)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        yield Backup("standard input" if piped else os.fspath(path), copy)
