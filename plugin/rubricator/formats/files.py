"""Opening a file or standard input, packed or not, as bytes or as text."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TextIO, cast

from rubricator.core.limits import MAX_MARKUP_BYTES, MAX_PACKING_RATIO, MAX_RECORD_BYTES, MAX_UNPACKED_BYTES
from rubricator.errors import InputError

FilePath = str | os.PathLike[str]
ByteProgress = Callable[[int, int | None], None]
"""Told how many bytes have been read, and how many there are; a pipe has no total."""

TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB: split it"
UNDECODABLE = "some bytes are not text in the file's encoding: save the file as UTF-8"

_HEAD_BYTES = 2**20
_PIECE_BYTES = 2**17
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class TooLargeError(InputError):
    """A file that is past a limit of size."""


@dataclass(frozen=True)
class Input:
    """An open file, unpacked. `head` holds its first bytes, which `stream` has yet to give.

    `size` is that of the file as it lies, perhaps packed; a pipe has none. `closing` ends with the reading.
    `given_encoding` is the one that the user named, which overrules what the bytes suggest.
    """

    name: str
    suffix: str
    head: bytes
    stream: io.BufferedReader
    size: int | None
    closing: ExitStack
    given_encoding: str | None = None

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return self.given_encoding
        import chardet  # Slow to load, and most files are UTF-8.

        found = chardet.detect(self.head, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_HEAD_BYTES)
        # Past an ASCII head, only UTF-8 will show whether the rest is read rightly.
        return "utf-8" if found["encoding"] in ("ascii", None) else str(found["encoding"])

    @property
    def is_archive(self) -> bool:
        return self.head.startswith(b"PK\x03\x04")

    def text(self, encoding: str | None = None) -> TextIO:
        """Bytes that do not decode are kept as escapes, so that only the record which holds them is lost."""
        text = io.TextIOWrapper(self.stream, self.given_encoding or encoding or self.encoding, errors="surrogateescape")
        # It reads past the stream's buffer, by default 8 kB at a time, and each read tells of the progress.
        text._CHUNK_SIZE = _PIECE_BYTES  # type: ignore[attr-defined]
        return text

    def opening(self) -> str:
        """The first lines, well enough decoded to tell formats apart."""
        return self.head[:65536].decode(self.given_encoding or json.detect_encoding(self.head), "replace").lstrip()

    def whole(self) -> IO[bytes]:
        """A copy to seek in, on disk if it is large. It lasts as long as the file is open."""
        self.check_size(self.size or 0)
        copy = self.closing.enter_context(SpooledTemporaryFile(MAX_RECORD_BYTES))  # noqa: SIM115
        while piece := self.stream.read(_HEAD_BYTES):
            self.check_size(copy.tell() + len(piece))
            copy.write(piece)
        copy.seek(0)
        return copy

    def whole_text(self, limit: int = MAX_MARKUP_BYTES) -> str:
        """Reading stops as soon as the text, counted as UTF-8, is past the limit."""
        text, pieces, size = self.text(), [], 0
        while piece := text.read(_HEAD_BYTES):
            if is_undecodable(piece):
                raise InputError(f"{self.name}: {UNDECODABLE}")
            self.check_size(size := size + len(piece.encode(errors="replace")), limit)
            pieces.append(piece)
        return "".join(pieces)

    def archive(self, xml_limit: int | None = None) -> IO[bytes]:
        """An Office file, once it is known to unpack within the limits. `xml_limit` spares its pictures."""
        data = self.whole()
        if not zipfile.is_zipfile(data):
            raise InputError(f"{self.name} is damaged, has a password or is no {self.suffix} file: save it again")
        members = zipfile.ZipFile(data).infolist()
        self.check_size(sum(member.file_size for member in members))
        self.check_size(sum(each.file_size for each in members if each.filename.endswith((".xml", ".rels"))), xml_limit)
        return data

    def check_size(self, size: int, limit: int | None = None) -> None:
        """`size` is what the file has unpacked to so far."""
        if limit and size > limit:
            raise TooLargeError(f"{self.name} is larger than the limit of {limit >> 20} MB: split it")
        if size > MAX_UNPACKED_BYTES:
            raise TooLargeError(
                f"{self.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB: split it"
            )
        if self.size and size > max(MAX_MARKUP_BYTES, MAX_PACKING_RATIO * self.size):
            raise TooLargeError(
                f"{self.name} unpacks to more than the limit of {MAX_PACKING_RATIO} times its size: split it"
            )


@contextmanager
def open_input(path: FilePath, progress: ByteProgress | None = None, encoding: str | None = None) -> Iterator[Input]:
    """Whatever goes wrong with the file while it is open becomes an InputError."""
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else printable(os.fspath(path))
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if piped else stack.enter_context(Path(path).open("rb"))
            stream: io.BufferedReader[Any] = io.BufferedReader(_Metered(raw, file_size(path), progress), _HEAD_BYTES)
            if stream.peek().startswith(b"\x1f\x8b"):
                stream = io.BufferedReader(gzip.GzipFile(fileobj=stream), _HEAD_BYTES)
            if not stream.peek():
                raise InputError(f"{name} is empty")
            yield Input(
                name, suffix_of(path), stream.peek(), stream, file_size(path), stack, encoding and _codec(encoding)
            )
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        raise InputError(f"{name} is cut short or damaged: copy or pack it again") from None
    except UnicodeError:
        raise InputError(f"{name}: {UNDECODABLE}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {(error.strerror or str(error)).lower()}") from None


def _codec(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise InputError(f'there is no encoding "{name}": name one such as utf-8 or windows-1250') from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def is_undecodable(text: str) -> bool:
    return not text.isascii() and _ESCAPED_BYTE.search(text) is not None


def printable(file_name: str) -> str:
    return os.fsencode(file_name).decode(errors="backslashreplace")


def suffix_of(path: FilePath) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def file_size(path: FilePath) -> int | None:
    """None for a pipe, a folder or a file that is out of reach."""
    with suppress(OSError):
        if os.fspath(path) != "-" and Path(path).is_file():
            return Path(path).stat().st_size
    return None


@contextmanager
def needing_extra(extra: str, file: Input) -> Iterator[None]:
    try:
        yield
    except ImportError:
        command = f'pip install ".[{extra}]"'
        raise InputError(f"{file.name} needs a reader that is not installed: run {command} in the checkout") from None


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], total: int | None, progress: ByteProgress | None) -> None:
        # It gives what a pipe holds now, so records flow while the writer is still at work.
        self._read_into: Callable[[Any], int] = cast(io.BufferedIOBase, stream).readinto1
        self._total = total
        self._progress = progress
        self._done = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._done += (size := self._read_into(buffer))
        if self._progress:
            self._progress(self._done, self._total)
        return size
