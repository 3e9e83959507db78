"""The account that runs the server. OpenSearch refuses root, so root hands it to `nobody`."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_NOBODY = 65534


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def process_options() -> dict[str, Any]:
    """The arguments with which `subprocess` starts a program under the account."""
    return {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if is_root() else {}


def can_enter(folder: Path) -> bool:
    return not is_root() or subprocess.run(["test", "-x", folder], cwd="/", **process_options()).returncode == 0


def hand_over(*paths: Path) -> None:
    if is_root():
        for path in paths:
            os.chown(path, _NOBODY, _NOBODY, follow_symlinks=False)


def runs(uid: int) -> bool:
    """Whether a process of this user can be one that we started."""
    return uid == (_NOBODY if is_root() else os.geteuid())
