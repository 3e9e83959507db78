"""Installing programs from conda-forge, once."""

import shutil
import subprocess
import sys
from pathlib import Path

from rubricator.errors import EngineError

_RECEIPT = "installed.txt"


def is_installed(prefix: Path, spec: str) -> bool:
    receipt = prefix / _RECEIPT
    return receipt.is_file() and receipt.read_text() == spec


def install(prefix: Path, spec: str) -> None:
    """The receipt is written last, so an interrupted installation is done again."""
    shutil.rmtree(prefix, ignore_errors=True)
    command = [sys.executable, "-P", str(Path(__file__).with_name("conda.py")), str(prefix), spec]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", umask=0o022)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2][:300] or f"exit status {done.returncode}"
        raise EngineError(
            f"Cannot install {spec} from conda-forge ({cause}): "
            "check the network and the free disk space, or name your own server with --url."
        )
    (prefix / _RECEIPT).write_text(spec)


def java_home(prefix: Path) -> Path:
    return prefix / "lib" / "jvm"
