"""Starting, stopping and finding the private engine."""

import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rubricator.engine import account, programs
from rubricator.engine.server import PACKAGE, EngineServer, is_alive
from rubricator.errors import EngineError, InputError
from rubricator.store.health import is_ready

if TYPE_CHECKING:
    import psutil

START_SECONDS = 300
DEFAULT_HEAP = "2g"
OPEN_TO_OTHERS = "Other users of this machine can read and change all that is in the private engine"

_EXTRA = ("filelock", "platformdirs", "psutil", "rattler")
_SYSTEM_FOLDER = Path("/var/lib/rubricator")


@dataclass(frozen=True)
class EngineStatus:
    """`url` is None while the engine is stopped, and in the first seconds of its start.

    `open_to_others` says why other users of the machine can reach the running engine, if they can.
    """

    running: bool
    url: str | None
    pid: int | None
    home: str
    log: str
    open_to_others: str | None = None


class PrivateEngine:
    """The engine in `home`: by default RUBRICATOR_HOME, or the user's data folder. `say` hears of slow steps."""

    def __init__(
        self,
        home: str | Path | None = None,
        say: Callable[[str], object] = lambda _: None,
        *,
        java_options: Sequence[str] = (),
    ) -> None:
        if sys.platform == "win32":
            raise EngineError("The private engine needs Linux, macOS or WSL: name your own server with --url.")
        if not all(map(find_spec, _EXTRA)):
            raise EngineError(
                'The private engine is not installed: run pip install ".[local]" in the Rubricator folder, '
                "or name your own server with --url."
            )
        import platformdirs

        chosen = home or os.environ.get("RUBRICATOR_HOME") or platformdirs.user_data_dir("rubricator")
        self.home = Path(chosen).expanduser().resolve()
        self._say = say
        self._java_options = java_options

    def start(self) -> str:
        """Returns the URL once the engine answers, after installing and launching it if need be."""
        with self._lock():
            self._make_folder()
            server = self._server()
            if not server.is_intact():
                server.stop()
            return _wait_for(server, server.process() or self._launch(server))

    def stop(self) -> bool:
        """Returns whether it was running. The data stays."""
        if not self.status().running:
            return False
        with self._lock():
            return self._server().stop()

    def status(self) -> EngineStatus:
        with self._file_errors():
            server = self._server()
            process = server.process()
            url, pid = (server.url(), process.pid) if process else (None, None)
            open_to_others = server.open_to_others() if process else None
        return EngineStatus(process is not None, url, pid, str(self.home), str(server.log), open_to_others)

    def _launch(self, server: EngineServer) -> "psutil.Process":
        heap = _heap()
        if not programs.is_installed(server.programs, PACKAGE):
            self._say(f"Installing the private engine, OpenSearch from conda-forge, in {server.folder} …")
            programs.install(server.programs, PACKAGE)
        self._say("Starting the private engine, which takes about half a minute …")
        server.stop()  # The relay of one that crashed a moment ago may still hold the port.
        process = server.launch([f"-Xmx{heap}", *self._java_options])
        if reason := server.open_to_others():
            self._say(f"{OPEN_TO_OTHERS}: {reason}.")
        return process

    def _server(self) -> EngineServer:
        return EngineServer((self.home / "engine").resolve())

    def _make_folder(self) -> None:
        folder = self.home / "engine"
        if folder.is_dir():
            return
        if account.can_enter(self.home):
            folder.mkdir()
        else:
            # Opening up root's own folders is not ours to do.
            _SYSTEM_FOLDER.mkdir(exist_ok=True)
            _SYSTEM_FOLDER.chmod(0o755)
            place = tempfile.mkdtemp(prefix="engine-", dir=_SYSTEM_FOLDER)
            folder.unlink(missing_ok=True)
            folder.symlink_to(place)
            self._say(f"The engine runs as nobody, who cannot enter {self.home}, so {folder} links to {place}.")
        folder.chmod(0o755)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock

        with self._file_errors():
            self.home.mkdir(parents=True, exist_ok=True)
            with FileLock(self.home / "engine.lock"):
                yield

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EngineError(
                f"The private engine cannot use {error.filename or self.home} ({error.strerror}): "
                "set RUBRICATOR_HOME to a folder of your own, or name your own server with --url."
            ) from error


def _heap() -> str:
    heap = os.environ.get("RUBRICATOR_ENGINE_HEAP") or DEFAULT_HEAP
    if not re.fullmatch(r"[1-9]\d*[mg]", heap, re.IGNORECASE):
        raise InputError(f"RUBRICATOR_ENGINE_HEAP is {heap!r}: give a size such as 512m or 4g.")
    return heap


def _wait_for(server: EngineServer, process: "psutil.Process") -> str:
    deadline = time.monotonic() + START_SECONDS
    while is_alive(process):
        url = server.url()
        if url and is_ready(url):
            return url
        if time.monotonic() > deadline:
            raise EngineError(
                f"The private engine did not answer within {START_SECONDS} seconds: "
                f"see {server.log}, then run `rubricator engine stop` and try again."
            )
        time.sleep(0.25)
    raise EngineError(f"The private engine could not start ({server.last_words()}): see {server.log}.")
