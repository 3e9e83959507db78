"""Acting as other users of this machine, which takes root."""

import os
import subprocess
import sys

import pytest

OWNER, STRANGER = 61001, 61002

_FETCH = """
import encodings.idna, os, socket, sys
user, port = map(int, sys.argv[1:])
os.setuid(user)
with socket.create_connection(("127.0.0.1", port), 30) as link:
    link.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
    reply = b""
    while not reply.endswith((b"}", b"}\\n")) and (part := link.recv(65536)):
        reply += part
print(reply.decode())
"""


def as_user(user):
    return {} if user == os.geteuid() else {"user": user, "group": user, "extra_groups": []}


def need_root():
    if os.geteuid():
        pytest.skip("only root can act as another user")


def need_namespaces(user=None):
    user = os.geteuid() if user is None else user
    command = ["unshare", "--net", *(["--map-root-user"] if user else []), "true"]
    if sys.platform != "linux" or subprocess.run(command, cwd="/", capture_output=True, **as_user(user)).returncode:
        pytest.skip("this system allows no network namespace")


def fetch_as(user, port):
    """The reply to a request for "/" that this user sends."""
    command = [sys.executable, "-S", "-c", _FETCH, str(user), str(port)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
