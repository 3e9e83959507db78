"""What backups and model files share: gzip, an opening that says which of them it is, and writing whole."""

import gzip
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rubricator.errors import InputError

GZIP_ERRORS = (gzip.BadGzipFile, zlib.error, EOFError)


@contextmanager
def writing_archive(path: str | os.PathLike[str], opening: bytes, kind: str, level: int) -> Iterator[gzip.GzipFile]:
    """The file appears only once it is whole, and only its owner can read it. It replaces only one of its `kind`."""
    try:
        if os.fspath(path) == "-":
            with _compressing(sys.stdout.buffer, level) as file:
                yield file
            return
        target = Path(path).resolve()
        if target.exists() and not _may_be_replaced(target, opening):
            raise InputError(f"{path} exists and is not a {kind}: give another name")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".rubricator-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with draft.open("wb") as stream, _compressing(stream, level) as file:
                yield file
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _compressing(stream: IO[bytes], level: int) -> Iterator[gzip.GzipFile]:
    with gzip.GzipFile("", "wb", compresslevel=level, fileobj=stream, mtime=0) as file:
        yield file
    stream.flush()


def _may_be_replaced(target: Path, opening: bytes) -> bool:
    """An empty file may, too."""
    if not target.is_file():
        return False
    try:
        with gzip.open(target, "rb") as file:
            return file.read(len(opening)) in (opening, b"")
    except GZIP_ERRORS:
        return False
