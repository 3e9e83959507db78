import json
import os
import pty
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.request import urlopen

import pytest

from rubricator.errors import ConflictError
from rubricator.store.progress import HEARTBEATS, Heartbeat
from support.projects import json_lines
from support.waiting import eventually


@pytest.fixture
def process(owner, engine_url):
    @contextmanager
    def start(*arguments, **streams):
        command = [sys.executable, "-c", "from rubricator.cli import main; main()", "worker", "--index", owner.index]
        command += ["--url", engine_url, "--project", owner.project.name, *map(str, arguments)]
        with subprocess.Popen(command, text=True, stdout=subprocess.PIPE, **streams) as started:
            try:
                yield started
            finally:
                started.kill()

    return start


def test_once_reports_on_standard_output_and_logs_json_on_standard_error(owner, cli):
    owner.fill(4)
    result = cli(owner.project, "worker", "--index", owner.index, "--versioning", "internal", "--once", "--json")
    assert result.exit_code == 0 and json.loads(result.stdout)["counts"]["written"] == 4
    assert [line["event"] for line in json_lines(result.stderr)] == ["started", "index followed", "stopped"]


def test_named_fields_are_remembered(owner, cli):
    owner.put("a", {"post": {"body": owner.article(0)["text"]}})
    cli(owner.project, "worker", "--index", owner.index, "--versioning", "internal", "--once", "--fields", "post.body")
    owner.put("b", {"post": {"body": owner.article(0)["text"]}})
    assert "1 written" in cli(owner.project, "worker", "--index", owner.index, "--once").stdout
    assert owner.rubric("b")["guess"] and owner.rubric("b") == owner.rubric("a")


def test_without_a_terminal_the_missing_versioning_is_an_error(owner, cli):
    result = cli(owner.project, "worker", "--index", owner.fill(1).index, "--once")
    assert result.exit_code == 1 and "--versioning" in result.stderr and not owner.rubric("0")


def test_on_a_terminal_the_versioning_is_asked_for(owner, process):
    owner.fill(1)
    keyboard, terminal = pty.openpty()
    with process("--once", stdin=terminal, stderr=terminal) as worker:
        os.write(keyboard, b"external\n")
        assert worker.wait(60) == 0
    os.close(keyboard)
    os.close(terminal)
    assert owner.indices.status(owner.index).indices[0].versioning == "external"


def test_a_missing_index_is_an_error_and_is_not_made(owner, cli):
    result = cli(owner.project, "worker", "--index", owner.index, "--versioning", "internal")
    assert result.exit_code == 1 and "no index" in result.stderr
    assert not owner.client.indices.exists(index=owner.index)


def test_a_dry_run_shows_the_changes_and_writes_nothing_anywhere(owner, cli, proxy):
    before = owner.fill(3).seq_nos()
    result = cli(owner.project, "worker", "--index", owner.index, "--dry-run", "--url", proxy.url)
    assert result.stdout.count("no rubric → ") == 3 and "3 documents would be written" in result.stderr
    assert owner.seq_nos() == before
    reads = ("_search", "_mget")
    assert all(each.method in ("GET", "HEAD") or any(read in each.path for read in reads) for each in proxy.requests)


def test_status_shows_the_backlog_and_the_failures(owner, cli):
    owner.create({"dynamic": False}).fill(3).put("odd", {"text": {"a": "b"}})
    assert cli(owner.project, "worker", "--index", owner.index, "--versioning", "internal", "--once").exit_code == 1
    owner.fill(2, start=3).hits()
    status = json.loads(cli(owner.project, "status", "--index", owner.index, "--json").stdout)
    (index,) = status["indices"]
    assert status["model"] == owner.rubric("0")["model"]
    assert (index["documents"], index["backlog"], index["failed"], index["workers"]) == (6, 2, 1, [])
    assert 'failed: odd: "text" holds an object' in cli(owner.project, "status", "--index", owner.index).stdout


def test_status_adds_up_the_rates_of_the_workers(owner, cli):
    owner.fill(1).worker()
    now = datetime.now(UTC)
    beats = [Heartbeat(name, owner.index, "host", 1, now, now, rate=rate) for name, rate in (("a", 900.4), ("b", 350))]
    owner.project.workspace.collection(HEARTBEATS).put(*beats)
    lines = cli(owner.project, "status", "--index", owner.index).stdout.splitlines()
    assert next(line for line in lines if line.startswith(owner.index)).split()[-2:] == ["2", "1,250"]


def test_status_names_an_attached_index_that_is_gone(owner, cli):
    owner.fill(1).worker()
    owner.client.indices.delete(index=owner.index)
    assert "there is no index" in cli(owner.project, "status", "--index", owner.index).stdout
    assert cli(owner.project, "detach", "--index", owner.index).exit_code == 0
    assert cli(owner.project, "status", "--index", owner.index).exit_code == 1


def test_detach_takes_the_rubrics_out_and_a_later_worker_starts_afresh(owner, cli):
    owner.create(number_of_shards=2).fill(120).catch_up()
    assert "120 documents" in cli(owner.project, "detach", "--index", owner.index).stdout
    assert all(hit["_source"] == owner.article(int(id_)) for id_, hit in owner.hits().items())
    assert owner.index not in [attachment.index for attachment in owner.indices.list()]
    assert owner.catch_up().counts.written == 120


def test_a_live_worker_shows_in_status_serves_metrics_and_stops_on_sigterm(owner, process):
    owner.fill(3)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with process("--versioning", "internal", "--metrics-port", port, stderr=subprocess.PIPE) as worker:
        eventually(lambda: owner.rubric("2"), 60)
        assert [each.pid for each in owner.indices.status(owner.index).indices[0].workers] == [worker.pid]
        written = f'rubricator_documents_total{{index="{owner.index}",outcome="written"}} 3.0'
        eventually(lambda: written in urlopen(f"http://127.0.0.1:{port}/metrics").read().decode())
        assert b'"status": "ok"' in urlopen(f"http://127.0.0.1:{port}/_rubricator/health").read()
        with pytest.raises(ConflictError, match="stop it first"):
            owner.indices.detach(owner.index)
        worker.send_signal(signal.SIGTERM)
        _, log = worker.communicate(timeout=30)
    assert worker.returncode == 0 and json_lines(log)[-1]["event"] == "stopped"
    assert owner.indices.status(owner.index).indices[0].workers == ()
