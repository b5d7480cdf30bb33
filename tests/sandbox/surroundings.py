"""The things that a test sets up for a player to reach for."""

import socket
import subprocess
import sys
from contextlib import chdir, contextmanager


@contextmanager
def bystanders():
    """Yield the id of a process, and the ports of a TCP and a UDP socket on loopback."""
    process = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with (
        process,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        try:
            yield process.pid, tcp.getsockname()[1], udp.getsockname()[1]
        finally:
            process.kill()


@contextmanager
def furnished(folder, files):
    """Work in a folder that has these files, some others, and a Unix socket."""
    others = ["results/old/run.json", "victim.txt", "doomed.txt", "data/spare.txt"]
    for name, text in (dict.fromkeys(others, "x") | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with chdir(folder), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix:
        unix.bind("unix.sock")
        yield
