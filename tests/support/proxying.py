"""Rubricator's proxy, on a thread of the test or as the command."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from threading import Event, Thread

from rubricator.workflows.proxy.server import listening


@contextmanager
def proxying(project, *indices, certificate=None, also=()):
    """Gives its URL."""
    server, up, stop = project.proxy(indices, also=also), Event(), Event()
    with listening("127.0.0.1", 0, certificate) as listener:
        thread = Thread(target=server.run, args=(listener, lambda: (up.set(), stop.wait())))
        url = listener.url
        thread.start()
        try:
            assert up.wait(120)
            yield url
        finally:
            stop.set()
            thread.join()


@contextmanager
def proxy_command(engine_url, project, *arguments):
    """Gives the process and its URL."""
    command = [sys.executable, "-c", "from rubricator.cli import main; main()", "proxy", "--port", "0", *arguments]
    environment = os.environ | {"RUBRICATOR_URL": engine_url, "RUBRICATOR_PROJECT": project}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            started = re.search(r" at (\S+), ", process.stdout.readline())
            assert started, "the proxy did not start"
            yield process, started[1]
        finally:
            process.kill()
