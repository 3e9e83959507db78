"""The cache of compiled kernels: beside Python's own bytecode, in the user's cache folder, or in the temporary one."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_DIGEST_SIZE = 32


def read(name: str) -> bytes | None:
    """A file begins with its own digest, since damaged code would crash the process."""
    for folder in _folders():
        with suppress(OSError):
            if _is_private(folder.stat()):
                with (folder / name).open("rb") as file:
                    # The open file is checked too, since the folder could be exchanged meanwhile.
                    stored = file.read() if _is_private(os.fstat(file.fileno())) else b""
                if stored[:_DIGEST_SIZE] == _digest(name, stored[_DIGEST_SIZE:]):
                    return stored[_DIGEST_SIZE:]
    return None


def write(name: str, code: bytes) -> None:
    """Into the first folder that takes it, whole or not at all. With none, the next process compiles again."""
    for folder in _folders():
        draft = folder / f"{name}.{os.urandom(8).hex()}"
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            if _is_private(folder.stat()):
                try:
                    draft.touch(0o644, exist_ok=False)
                    draft.write_bytes(_digest(name, code) + code)
                    draft.replace(folder / name)
                finally:
                    draft.unlink(missing_ok=True)
                return


def _folders() -> Iterator[Path]:
    yield Path(__file__).with_name("__pycache__") / "kernels"
    import tempfile

    import platformdirs

    with suppress(RuntimeError):  # A user may have no home.
        if (cache := Path(platformdirs.user_cache_dir("rubricator"))).is_absolute():
            yield cache / "kernels"
    with suppress(OSError):
        yield Path(tempfile.gettempdir(), f"rubricator-kernels-{_user()}")


def _is_private(found: os.stat_result) -> bool:
    """Whether only those can write it who could change the program anyway. Windows tells neither owner nor mode."""
    trusted = found.st_uid in (_user(), 0, Path(__file__).stat().st_uid)
    return os.name == "nt" or (trusted and not found.st_mode & (stat.S_IWGRP | stat.S_IWOTH))


def _user() -> int:
    return 0 if os.name == "nt" else os.geteuid()


def _digest(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()
