"""The private engine. A start takes half a minute, so one engine is followed through its life, in order."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner

from rubricator.cli import main
from rubricator.engine import PrivateEngine
from rubricator.engine.private import OPEN_TO_OTHERS
from rubricator.errors import EngineError, InputError
from rubricator.store.connection import Connection, connect
from support.accounts import STRANGER, fetch_as, need_namespaces, need_root
from support.homes import QUICK_JAVA, temporary_home


def run(home, *arguments, **environment):
    return CliRunner().invoke(main, ["engine", *arguments], env={"RUBRICATOR_HOME": str(home), **environment})


@pytest.fixture(scope="module")
def home():
    """Closed to other users, as root's own folder is."""
    with temporary_home("rubricator tést ", mode=0o700) as folder:
        yield folder


@pytest.fixture(scope="module")
def first_start(home):
    """The URLs that three starts at once return, and all that they say."""
    said = []
    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(lambda _: PrivateEngine(home, said.append, java_options=QUICK_JAVA).start(), range(3))
        ), said


@pytest.fixture
def engine(home, first_start):
    return PrivateEngine(home, java_options=QUICK_JAVA)


def test_starts_at_the_same_time_install_and_launch_one_engine(first_start):
    urls, said = first_start
    assert len(set(urls)) == 1
    said = [message for message in said if not message.startswith(OPEN_TO_OTHERS)]
    assert [message.split()[0] for message in said[-2:]] == ["Installing", "Starting"]
    assert len(said) == (3 if os.geteuid() == 0 else 2)


def test_the_server_is_not_root_and_only_its_relay_listens_on_the_machine(engine):
    need_namespaces()
    port = urlsplit(engine.start()).port
    server = psutil.Process(engine.status().pid)
    links = [*server.net_connections(), *server.parent().net_connections()]
    assert [tuple(link.laddr) for link in links if not link.raddr] == [("127.0.0.1", port)]
    assert server.uids().effective != 0
    assert "Closed to other users" in run(engine.home, "status").stdout


def test_another_user_is_refused_at_the_url_that_serves_the_owner(engine):
    need_root()
    need_namespaces()
    port = urlsplit(engine.start()).port
    assert '"cluster_name"' in fetch_as(0, port)
    assert fetch_as(STRANGER, port).startswith("HTTP/1.1 403")


def test_the_home_stays_closed_to_others(engine):
    assert engine.home.stat().st_mode & 0o077 == 0
    assert (engine.home / "engine" / "data").stat().st_mode & 0o077 == 0


def test_the_commands_print_the_url_of_the_running_engine(engine):
    url = engine.start()
    assert run(engine.home, "start").stdout == f"{url}\n"
    assert url in run(engine.home, "status").stdout
    assert json.loads(run(engine.home, "status", "--json").stdout)["url"] == url


def test_stopping_another_home_leaves_this_engine_running(engine, tmp_path):
    engine.start()
    assert "was not running" in run(tmp_path, "stop").stderr
    assert engine.status().running


def test_data_outlives_a_crash_and_the_loss_of_the_port(engine):
    url = engine.start()
    connect(Connection(url)).index(index="kept", id="1", document={"n": 1})
    server = psutil.Process(engine.status().pid)
    server.kill()
    server.wait(30)
    assert not engine.status().running
    with socket.create_server(("127.0.0.1", urlsplit(url).port)):
        moved = engine.start()
    assert moved != url
    assert connect(Connection(moved)).get(index="kept", id="1")["_source"] == {"n": 1}


def test_an_engine_whose_relay_was_killed_starts_again_and_says_if_it_cannot_be_closed(engine, monkeypatch):
    need_namespaces()
    url, said = engine.start(), []
    relay = psutil.Process(engine.status().pid).parent()
    relay.kill()
    relay.wait(30)
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    assert PrivateEngine(engine.home, said.append, java_options=QUICK_JAVA).start() == url
    assert connect(Connection(url)).get(index="kept", id="1")["found"]
    assert said[-1].startswith(f"{OPEN_TO_OTHERS}: this system does not allow")
    assert said[-1] in run(engine.home, "status").stdout
    hosts = [link.laddr.ip for link in psutil.Process(engine.status().pid).net_connections() if not link.raddr]
    assert [host.removeprefix("::ffff:") for host in hosts] == ["127.0.0.1"] * 2


def test_stop_ends_the_server_once(engine):
    port = urlsplit(engine.start()).port
    status = json.loads(run(engine.home, "stop", "--json").stdout)
    assert (status["running"], status["url"], status["pid"]) == (False, None, None)
    socket.create_server(("127.0.0.1", port)).close()
    assert not engine.stop()


def test_a_failed_start_is_one_line_with_the_cause_and_the_log(engine):
    engine.stop()
    result = run(engine.home, "start", RUBRICATOR_ENGINE_HEAP="1m")
    assert result.exit_code == 1
    last_line = result.stderr.splitlines()[-1]
    assert "could not start" in last_line
    assert "heap" in last_line
    assert engine.status().log in last_line


def test_status_and_stop_create_nothing(tmp_path):
    assert run(tmp_path / "home", "status").stdout.startswith("Stopped")
    assert run(tmp_path / "home", "stop").exit_code == 0
    assert not (tmp_path / "home").exists()


def test_a_home_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EngineError, match=r"cannot use .*file.*RUBRICATOR_HOME"):
        PrivateEngine(tmp_path / "file").start()


def test_a_malformed_heap_size_is_refused(monkeypatch):
    monkeypatch.setenv("RUBRICATOR_ENGINE_HEAP", "lots")
    with temporary_home() as folder, pytest.raises(InputError, match="such as 512m"):
        PrivateEngine(folder).start()


def test_without_the_extra_the_command_names_what_to_install():
    hidden = "import sys; sys.modules.update(dict.fromkeys(['rattler', 'psutil', 'filelock', 'platformdirs']))"
    program = f"{hidden}; from rubricator.cli import main; main(['engine', 'start'])"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert 'pip install ".[local]"' in line
