"""The cache of compiled kernels: beside Python's own bytecode, or else in the user's cache folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def _folders() -> Iterator[Path]:
    yield Path(__file__).with_name("__pycache__")
    import platformdirs

    yield Path(platformdirs.user_cache_dir("rubricator"), "kernels")


def read(name: str) -> bytes | None:
    """A file begins with its own digest, since damaged code would crash the process."""
    for folder in _folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                return stored[32:]
    return None


def write(name: str, code: bytes) -> None:
    """Into the first folder that takes it, whole or not at all. With none, the next process compiles again."""
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{name}.{os.urandom(8).hex()}"
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(folder / name)
            return
