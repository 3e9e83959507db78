"""The relay, before a server that sends back what it gets."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from rubricator.engine import relay
from rubricator.engine.server import is_alive
from support.accounts import OWNER, STRANGER, as_user, fetch_as, need_namespaces, need_root
from support.waiting import eventually

ECHO = """
import socketserver, sys
class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(65536):
            self.request.sendall(b"{}" if data.startswith(b"GET") else data)
socketserver.ThreadingTCPServer.request_queue_size = 128
server = socketserver.ThreadingTCPServer(("127.0.0.1", 9200), Echo)
print("listening", flush=True)
server.serve_forever()
"""


@contextmanager
def relayed(user, python=sys.executable):
    need_namespaces(user)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, plan = listener.getsockname()[1], relay.Plan(listener.fileno(), 9200, [python, "-c", ECHO], {})
        command = [python, "-c", Path(relay.__file__).read_text()]
        child = subprocess.Popen(command, cwd="/", text=True, pass_fds=[plan.listener], **pipes, **as_user(user))
    with child:
        try:
            child.stdin.write(json.dumps(plan))
            child.stdin.close()
            assert (child.stdout.readline(), child.stderr.readline()) == ("ready\n", "listening\n")
            yield psutil.Process(child.pid), port
        finally:
            child.kill()


@pytest.fixture
def running():
    with relayed(os.geteuid()) as process_and_port:
        yield process_and_port


def echoed(port, data, host="127.0.0.1"):
    with socket.create_connection((host, port), 30) as link, ThreadPoolExecutor(1) as pool, link.makefile("rb") as file:
        reply = pool.submit(file.read)
        link.sendall(data)
        link.shutdown(socket.SHUT_WR)
        return reply.result()


def test_many_large_exchanges_at_once_arrive_whole_and_leave_nothing_open(running):
    process, port = running
    idle = process.num_fds()
    messages = [bytes([number]) * 2**20 for number in range(40)]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda data: echoed(port, data), messages)) == messages
    eventually(lambda: process.num_fds() <= idle)


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="no IPv6")
def test_an_owners_ipv6_socket_is_known_too(running):
    assert echoed(running[1], b"as Java connects", "::ffff:127.0.0.1") == b"as Java connects"


def test_an_ordinary_users_relay_serves_them_and_no_other_user():
    need_root()
    if not Path(python := "/usr/bin/python3").exists():
        pytest.skip("no Python that every user can run")
    with relayed(OWNER, python) as (_, port):
        assert fetch_as(OWNER, port) == fetch_as(0, port) == "{}\n"
        assert "belongs to another user" in fetch_as(STRANGER, port)


def test_a_connection_that_was_closed_already_is_nobodys():
    need_namespaces()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = socket.create_connection(listener.getsockname())
        with client, listener.accept()[0] as link:
            owners = relay.Owners()
            assert owners.of_peer(link) == os.geteuid()
            client.close()
            assert owners.of_peer(link) is None


def test_the_server_ends_with_its_relay(running):
    (server,) = running[0].children()
    running[0].kill()
    eventually(lambda: not is_alive(server))
