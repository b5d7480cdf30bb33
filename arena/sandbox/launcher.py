"""The process that limits and confines itself, and then becomes a program or a build.

So programs and builds have seccomp profiles of their own, and a Python strategy needs no `execve`.
Address space is never limited, since Java reserves gigabytes that it does not use.
"""

import errno
import json
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from arena.sandbox import confinement, interpreter
from arena.sandbox.limits import set_resource_limits
from arena.sandbox.orphans import exit_with_parent
from arena.sandbox.syscalls import SYSTEM_SIGNALS, Profile

READY = b"arena 0 ready\n"
GO = b"\n"
"""The launcher writes `READY` and waits for this. Only a later failure is the program's."""
_CANNOT_RUN = 126  # As in a shell.
_HINTS = {
    errno.ENOEXEC: (
        ' A script needs its runtime first, as in "node bot.js". A compiled program must be built '
        "for this kind of machine."
    ),
    errno.EACCES: ' If that only starts the runtime, name the runtime itself, as in "node bot.js".',
}


class Launch(NamedTuple):
    folder: str
    """The launcher starts elsewhere, or a relative LD_LIBRARY_PATH would load code from here."""
    executable: str
    options: Sequence[str]
    """Arena's own. Here and in `environment`, `$TMPDIR` stands for the temporary folder."""
    arguments: Sequence[str]
    environment: Mapping[str, str]
    rlimits: Sequence[tuple[int, int]]
    sandboxed: bool
    readable: Sequence[str]
    runnable: Sequence[str]
    closed: Sequence[str] = ()
    is_build: bool = False
    """A build may start processes, write in its working directory, and run what it writes."""
    network: bool = False

    def command(self) -> list[str]:
        """It takes three more arguments: the caller's id, and descriptors for input and output."""
        return [*interpreter.command(__name__), json.dumps(self)]


def main() -> None:
    launch = Launch(*json.loads(sys.argv[1]))
    parent, input_fd, output_fd = map(int, sys.argv[2:5])
    if launch.is_build:
        _supervise(launch, parent, output_fd)
    else:
        exit_with_parent(parent, signal.SIGKILL)
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores the last two.
        signal.signal(number, signal.SIG_DFL)
    for descriptor, standard in ((input_fd, 0), (output_fd, 1)):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    os.chdir(launch.folder)
    set_resource_limits(dict(launch.rlimits))
    confinement.prepare()
    if launch.sandboxed:
        writable, runnable, profile = [os.environ["TMPDIR"]], launch.runnable, Profile.PROGRAM
        if launch.is_build:
            writable.append(".")
            runnable, profile = [*runnable, *writable], Profile.BUILD
        confinement.confine(
            launch.readable, writable, runnable, profile, launch.closed, launch.network
        )
    os.write(1, READY)
    os.read(0, len(GO))
    _become(launch)


def _become(launch: Launch) -> NoReturn:
    command = [launch.executable, *map(os.path.expandvars, launch.options), *launch.arguments]
    added = {name: os.path.expandvars(value) for name, value in launch.environment.items()}
    try:
        os.execve(launch.executable, command, {**os.environ, **added})
    except OSError as error:
        hint = _HINTS.get(error.errno or 0, "")
        print(f"{launch.executable} cannot be run: {error.strerror}.{hint}", file=sys.stderr)
        os._exit(_CANNOT_RUN)


def _supervise(launch: Launch, parent: int, output_fd: int) -> None:
    """Fork, and return in the child. This process stays, to kill the build if `parent` dies."""
    # Imported here, so that no program waits for them at each start.
    import socket
    import threading
    from pathlib import Path

    from arena.sandbox import supervised_calls

    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    exit_with_parent(parent, signal.SIGTERM)
    if sys.platform == "linux":
        # Tools start a process or thread for each core that they may use, and would pass the limit.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[os.getpid() % len(cores)]})
    ours, theirs = socket.socketpair()
    if child := os.fork():
        os.close(output_fd)
        theirs.close()
        folders = [Path(folder).resolve() for folder in (launch.folder, os.environ["TMPDIR"])]
        threading.Thread(target=supervised_calls.serve, args=(ours, folders), daemon=True).start()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if -status in SYSTEM_SIGNALS:
            os.killpg(0, signal.SIGKILL)
        os._exit(status if status >= 0 else 128 - status)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    ours.close()
    if launch.sandboxed:
        supervised_calls.hand_over(theirs)
