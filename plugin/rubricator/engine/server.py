"""One OpenSearch server in one folder: its settings, its process and its log."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from rubricator.engine import account, programs
from rubricator.engine.relay import READY, Plan

if TYPE_CHECKING:
    import psutil

PACKAGE = "opensearch 3.5.*"
STOP_SECONDS = 60

_INNER_PORT = 9200

_SETTINGS = {
    "cluster.name": "rubricator",
    "node.name": "private",
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "transport.port": "0",
    "node.portsfile": True,
    "cluster.default_number_of_replicas": 0,
    # The defaults are shares of the disk, and would stop all writing on a laptop that has 50 GB left.
    "cluster.routing.allocation.disk.watermark.low": "300mb",
    "cluster.routing.allocation.disk.watermark.high": "200mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "100mb",
    # The parallel collector lets garbage fill the heap, which this breaker would take for overload.
    "indices.breaker.total.use_real_memory": False,
}

_LOGGING = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%-5p][%c{1.}] [%node_name] %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""

# In place of bin/opensearch, which starts four other JVMs to work these out and fills the whole heap at once.
_JAVA_OPTIONS = (
    "-Xms256m",
    "-Xss1m",
    "-XX:+UseParallelGC",
    "-XX:-UsePerfData",
    "-XX:+ExitOnOutOfMemoryError",
    "-javaagent:agent/opensearch-agent.jar",
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
    "-Dopensearch.bundled_jdk=true",
)

_CAUSE = re.compile(r"^(?:Caused by: |Likely root cause: )?(?:[\w$]+\.)+(\w*(?:Exception|Error)\b.*)", re.MULTILINE)


@dataclass(frozen=True)
class EngineServer:
    """`folder` holds programs/, data/, engine.log, and run/, which is made anew at each start."""

    folder: Path

    @property
    def programs(self) -> Path:
        return self.folder / "programs"

    @property
    def log(self) -> Path:
        return self.folder / "engine.log"

    @property
    def _run(self) -> Path:
        return self.folder / "run"

    @property
    def _signature(self) -> str:
        return f"-Dopensearch.path.conf={self._run}"

    @property
    def _relay_signature(self) -> str:
        return f"--relay-of={self._run}"

    @property
    def _relay_port(self) -> Path:
        return self._run / "relay.port"

    @property
    def _hindrance(self) -> Path:
        return self._run / "open-to-others.txt"

    def launch(self, java_options: Sequence[str]) -> "psutil.Process":
        """Starts the server detached, behind the relay where the system allows. What it returns ends when it does."""
        import psutil

        home = self.programs / "libexec" / "opensearch"
        for lacking in (home / "plugins", home / "logs"):
            lacking.mkdir(exist_ok=True)
            lacking.chmod(0o755)
        java = programs.java_home(self.programs) / "bin" / "java"
        command = [str(java), *_JAVA_OPTIONS, *java_options, self._signature, f"-Dopensearch.path.home={home}"]
        command += [f"-Djava.io.tmpdir={self._run / 'tmp'}", f"-XX:ErrorFile={self._run / 'crash.log'}"]
        command += ["-cp", str(home / "lib" / "*"), "org.opensearch.bootstrap.OpenSearch"]
        options = {"cwd": str(home), "env": {"PATH": os.defpath, "LC_ALL": "C.UTF-8"}, **account.process_options()}
        self.log.unlink(missing_ok=True)
        self.log.touch(0o600)
        with self.log.open("ab") as log:
            with self._listen() as listener:
                port = listener.getsockname()[1]
                self._configure({"http.port": _INNER_PORT, "http.publish_port": port})
                self._relay_port.write_text(str(port))
                child = self._start_relay(Plan(listener.fileno(), _INNER_PORT, command, options), log)
            if isinstance(child, str):
                self._configure({"http.port": f"{port}-{min(port + 100, 65535)}"})
                self._hindrance.write_text(child)
                child = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options
                )
        process = psutil.Process(child.pid)
        threading.Thread(target=child.wait, daemon=True).start()
        return process

    def process(self) -> "psutil.Process | None":
        return _find(self._signature, account.runs)

    def is_intact(self) -> bool:
        """False if its folder was deleted under it, or its relay was killed."""
        has_folders = self._run.is_dir() and (self.folder / "data").is_dir()
        return has_folders and (not self._relay_port.exists() or self._relay() is not None)

    def url(self) -> str | None:
        """Where the server listens, or last listened."""
        try:
            address = (self._run / "logs" / "http.ports").read_text().strip()
        except FileNotFoundError:
            return None
        with contextlib.suppress(FileNotFoundError):
            address = f"127.0.0.1:{self._relay_port.read_text()}"
        return f"http://{address}" if re.fullmatch(r"127\.0\.0\.1:\d+", address) else None

    def open_to_others(self) -> str | None:
        """Why other users of the machine can reach the running server, if they can."""
        if self._relay_port.exists():
            return None
        return self._hindrance.read_text() if self._hindrance.exists() else "it has to be restarted to be closed"

    def stop(self) -> bool:
        server, relay = self.process(), self._relay()
        for process in filter(None, (server, relay)):
            _end(process)
        return server is not None

    def last_words(self) -> str:
        """The deepest cause in the log, or else its last line."""
        text = self.log.read_text(errors="replace") if self.log.exists() else ""
        lines = _CAUSE.findall(text) or text.strip().splitlines() or ["it left no message"]
        return " ".join(lines[-1].split())[:300]

    def _relay(self) -> "psutil.Process | None":
        return _find(self._relay_signature, lambda uid: uid == os.geteuid())

    def _start_relay(self, plan: Plan, log: IO[bytes]) -> subprocess.Popen[bytes] | str:
        """The relay's process, or why there can be none. Its argument serves only to find it by."""
        if sys.platform != "linux":
            return "only Linux has the network namespaces that close it"
        command = [sys.executable, "-P", "-S", str(Path(__file__).with_name("relay.py")), self._relay_signature]
        pipe = subprocess.PIPE
        child = subprocess.Popen(
            command, cwd="/", stdin=pipe, stdout=pipe, stderr=log, pass_fds=[plan.listener], start_new_session=True
        )
        assert child.stdin and child.stdout
        with contextlib.suppress(BrokenPipeError), child.stdin:
            child.stdin.write(json.dumps(plan).encode())
        with child.stdout:
            answer = child.stdout.readline().decode().strip()
        if answer == READY:
            return child
        child.wait()
        return f"this system does not allow the network namespace that closes it ({answer or 'see the log'})"

    def _listen(self) -> socket.socket:
        """On the last port if that is free, so that a worker or a notebook finds the engine again."""
        if last_url := self.url():
            with contextlib.suppress(OSError):
                return socket.create_server(("127.0.0.1", int(last_url.rpartition(":")[2])), backlog=socket.SOMAXCONN)
        return socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)

    def _configure(self, ports: Mapping[str, object]) -> None:
        run, data = self._run, self.folder / "data"
        if run.exists():
            shutil.rmtree(run)
        for folder in (data, run, run / "logs", run / "tmp"):
            folder.mkdir(mode=0o700, exist_ok=True)
        paths = {"path.data": str(data), "path.logs": str(run / "logs")}
        settings = {**_SETTINGS, **paths, **ports}
        (run / "opensearch.yml").write_text(json.dumps(settings, indent=2, ensure_ascii=False), encoding="utf-8")
        (run / "log4j2.properties").write_text(_LOGGING)
        account.hand_over(*run.iterdir(), run, data)


def is_alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        # In a container without an init, nobody reaps the process. Its last thread still holds the data's lock.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def _find(argument: str, is_owner: Callable[[int], bool]) -> "psutil.Process | None":
    """By its account and an argument, never by a remembered id that may since have gone to another."""
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if is_owner(process.uids().real) and argument in process.cmdline():
                return process
    return None


def _end(process: "psutil.Process") -> None:
    import psutil

    deadline = time.monotonic() + STOP_SECONDS
    with contextlib.suppress(psutil.NoSuchProcess):
        process.terminate()
        while is_alive(process):
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.05)
