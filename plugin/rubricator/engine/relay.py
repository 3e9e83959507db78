"""Run as a program, on Linux: a server in a network namespace of its own, behind a relay for its owner's connections.

The server has no login, and every user of a machine can connect to loopback. In the namespace nobody can reach it but
this process, which holds the one socket outside, and asks the kernel whose each connection is.

Standard input gives the `Plan` as JSON. Standard output gets one line: `READY`, or why the system does not allow this.
Each process ends when the other does. Only the standard library is used, so that the relay stays small.
"""

import ctypes
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

READY = "ready"

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_PR_SET_PDEATHSIG = 1
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_AF_NETLINK, _NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 16, 4, 20, 1

_REASON = b'{"error":{"type":"security_exception","reason":"this private engine belongs to another user"},"status":403}'
_REFUSAL = b"HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Type: application/json\r\n"
_REFUSAL += b"Content-Length: %d\r\n\r\n%b" % (len(_REASON), _REASON)


class Plan(NamedTuple):
    """`listener` is an inherited socket, `port` the server's inside, and `options` are for `subprocess.Popen`."""

    listener: int
    port: int
    command: list[str]
    options: dict[str, Any]


class Owners:
    """Tells whose a TCP connection is, by sock_diag(7). It keeps seeing the namespaces that it was made in."""

    def __init__(self) -> None:
        self._kernel = socket.socket(_AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG)

    def of_peer(self, link: socket.socket) -> int | None:
        """The user who holds the other end; None if nobody does any more."""
        (peer, peer_port), (own, own_port) = link.getpeername(), link.getsockname()
        ports = struct.pack("!HH", peer_port, own_port)
        ends = struct.pack("=4s16s16sIq", ports, socket.inet_aton(peer), socket.inet_aton(own), 0, -1)
        request = struct.pack("=BBxxi", socket.AF_INET, socket.IPPROTO_TCP, -1) + ends
        self._kernel.send(
            struct.pack("=IHHII", 16 + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + request
        )
        reply = self._kernel.recv(8192)
        if struct.unpack_from("=4xH", reply) != (_SOCK_DIAG_BY_FAMILY,):
            return None
        found_ports, user, inode = struct.unpack_from("=20x4s56xII", reply)
        # For an end that is gone the kernel offers a listener on its port, and one that was closed passes for root's.
        return int(user) if found_ports == ports and inode else None

    def check(self) -> None:
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            socket.create_connection(listener.getsockname()),
            listener.accept()[0] as link,
        ):
            if self.of_peer(link) != os.geteuid():
                raise OSError(0, "the kernel does not tell whose a connection is")


def _system(function: str, *arguments: int) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*map(ctypes.c_ulong, arguments)):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _leave_the_network() -> None:
    """An ordinary user may do so only in a user namespace, where they stay who they are."""
    import fcntl  # Windows lacks it, and imports this module too.

    user, group = os.geteuid(), os.getegid()
    _system("unshare", _CLONE_NEWNET | (_CLONE_NEWUSER if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _admit(listener: socket.socket, owners: Owners, port: int) -> None:
    welcome = (os.geteuid(), 0)
    while True:
        try:
            client = listener.accept()[0]
        except OSError:  # Out of file descriptors, for now.
            time.sleep(0.1)
            continue
        with suppress(OSError, RuntimeError):
            if owners.of_peer(client) in welcome:
                Thread(target=_relay, args=(client, port), daemon=True).start()
                continue
            client.send(_REFUSAL, socket.MSG_DONTWAIT)
        client.close()


def _relay(client: socket.socket, port: int) -> None:
    with suppress(OSError, RuntimeError), client, socket.socket() as server:
        server.connect(("127.0.0.1", port))
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        replies = Thread(target=_copy, args=(server, client), daemon=True)
        replies.start()
        _copy(client, server)
        replies.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    """Each direction ends by itself, since a server may refuse a request that is still being sent."""
    with suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _main(plan: Plan) -> None:
    import resource

    listener = socket.socket(fileno=plan.listener)
    try:
        owners = Owners()
        owners.check()
        _leave_the_network()
        server = subprocess.Popen(
            plan.command,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            preexec_fn=lambda: _system("prctl", _PR_SET_PDEATHSIG, signal.SIGTERM),
            **plan.options,
        )
    except OSError as error:
        print(error.strerror, flush=True)
        return
    print(READY, flush=True)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    Thread(target=_admit, args=(listener, owners, plan.port), daemon=True).start()
    # The port is free again by the time that the server is seen to be gone.
    os.waitid(os.P_PID, server.pid, os.WEXITED | os.WNOWAIT)
    listener.shutdown(socket.SHUT_RDWR)
    server.wait()


if __name__ == "__main__":
    _main(Plan(*json.load(sys.stdin)))
