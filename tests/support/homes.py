"""Throwaway homes for the private engine."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from rubricator.engine import PrivateEngine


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
