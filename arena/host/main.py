"""The program that runs in a strategy's process. It imports neither pandas, rich nor click."""

import faulthandler
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

from arena.host import protocol
from arena.host.strategy import HostConfig, LoadedStrategy, as_forfeit
from arena.sandbox import confinement
from arena.sandbox.orphans import exit_with_parent


def main() -> None:
    parent, *inherited = map(int, sys.argv[1:4])
    del sys.argv[1:]
    exit_with_parent(parent, signal.SIGKILL)
    # The lowest free numbers, so that no game depends on what else the worker had open.
    requests_fd, replies_fd = map(os.dup, inherited)
    for descriptor in inherited:
        os.close(descriptor)
    requests = os.fdopen(requests_fd, "rb")

    # Pickle is safe in this direction: the worker wrote it.
    config, rlimits, readable = pickle.loads(protocol.read_request(requests)[1])
    _prepare(config, rlimits, readable)
    os.write(replies_fd, protocol.reply(""))

    while True:
        try:
            kind, argument = protocol.read_request(requests)
        except EOFError:
            os._exit(0)
        try:
            answer = ""
            if kind == protocol.LOAD:
                strategy = LoadedStrategy.load(config)
            elif kind == protocol.CHOOSE_MOVE:
                answer = strategy.choose_move(argument)
            elif kind == protocol.BEGIN:
                strategy.begin(argument)
            else:
                strategy.game_over(argument)
            message = protocol.reply(answer)
        except BaseException as error:
            message = protocol.fault_reply(as_forfeit(error))
        if kind != protocol.CHOOSE_MOVE:
            with suppress(Exception):
                sys.stdout.flush()  # An unfinished line belongs to this game, not to the next.
        os.write(replies_fd, message)


def _prepare(config: HostConfig, rlimits: dict[int, int], readable: list[str] | None) -> None:
    """Do all that must be done before the strategy's first line runs."""
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    faulthandler.enable()
    for kind, wanted in rlimits.items():
        hard = resource.getrlimit(kind)[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (value, value))
    if readable is not None:
        confinement.confine(readable, writable=os.environ["TMPDIR"])

    # A submission that brings its own pluggy should get that one.
    if config.source.library and Path(config.source.library, "pluggy").exists():
        for name in [name for name in sys.modules if name.partition(".")[0] == "pluggy"]:
            del sys.modules[name]
