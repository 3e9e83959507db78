"""Throwaway homes for the private engine."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from rubricator.engine import PrivateEngine, account

QUICK_JAVA = ("-XX:TieredStopAtLevel=1",)
"""Tests are over before the optimising compiler would repay its work."""

_MEMORY = Path("/dev/shm")


@contextmanager
def data_folder():
    """A server's data, in memory where there is room: making and deleting indices waits mostly for the disk."""
    roomy = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > 2**31
    with tempfile.TemporaryDirectory(prefix="rubricator-data-", dir=_MEMORY if roomy else None) as folder:
        account.hand_over(Path(folder))
        yield Path(folder)


@contextmanager
def quick_home():
    """A temporary home whose engine keeps its data in `data_folder`."""
    with data_folder() as data, temporary_home() as home:
        (home / "engine").mkdir()
        (home / "engine").chmod(0o755)
        (home / "engine" / "data").symlink_to(data)
        yield home


@contextmanager
def temporary_home(prefix="rubricator-test-", mode=0o755):
    """A folder that an unprivileged user can enter, unlike pytest's. Its engine is stopped and deleted afterwards."""
    home = Path(tempfile.mkdtemp(prefix=prefix))
    home.chmod(mode)
    try:
        yield home
    finally:
        if (home / "engine").exists():
            PrivateEngine(home).stop()
            shutil.rmtree((home / "engine").resolve())
        shutil.rmtree(home)
