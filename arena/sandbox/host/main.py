"""The program that runs in a strategy's process. It imports neither pandas, rich nor click."""

import _thread
import ctypes
import faulthandler
import gc
import os
import pickle
import signal
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from marshal import loads
from os import read, write
from typing import Any, TextIO

from arena.sandbox import confinement
from arena.sandbox.host import protocol, substitutes
from arena.sandbox.host.faults import as_forfeit
from arena.sandbox.host.protocol import (
    AFTER_OPENING,
    BEGIN,
    CHOOSE_MOVE,
    CHOOSE_WITH_BANK,
    COLLECT_GARBAGE,
    GAME_OVER,
    LOAD,
    RETRY,
    SET_UP,
    SHORT_REQUEST,
)
from arena.sandbox.host.strategy import LoadedStrategy, Retry
from arena.sandbox.limits import MB, inherited_limit, set_resource_limits
from arena.sandbox.orphans import exit_with_parent

Flush = Callable[[], None]
_THREAD_STACK_BYTES = 8 * MB


def flushes_of_used(*streams: TextIO) -> list[Flush]:
    """Return a list that gains each stream's `flush` when the stream is first written to.

    Flushing both streams after every move would slow a fast strategy by about 6%.
    """
    flushes: list[Flush] = []
    for stream in streams:
        for layer in (stream, stream.buffer):
            _add_on_first_write(layer, stream.flush, flushes)
    return flushes


def _add_on_first_write(layer: Any, flush: Flush, flushes: list[Flush]) -> None:
    write = layer.write

    def first_write(data: Any) -> Any:
        if layer.write is first_write:  # A strategy may have kept this function, or replaced it.
            del layer.write
        if flush not in flushes:
            flushes.append(flush)
        return write(data)

    layer.write = first_write


def main() -> None:
    parent, *pipes = map(int, sys.argv[1:4])
    del sys.argv[1:]
    exit_with_parent(parent, signal.SIGKILL)
    # The lowest free numbers, so that no game depends on what else the worker had open.
    requests_fd, replies_fd = map(os.dup, pipes)
    for descriptor in pipes:
        os.close(descriptor)
    faulthandler.register(signal.SIGUSR2, replies_fd)  # A timeout's log has the stacks.
    _serve(requests_fd, replies_fd)
    os._exit(0)


def _serve(requests_fd: int, replies_fd: int) -> None:
    """Answer requests until their pipe is closed. A move's path makes as few calls as it can."""
    reply = lru_cache(512)(protocol.reply)  # The same moves come again and again.
    strategy: Any = None
    flushes = flushes_of_used(sys.stdout, sys.stderr)
    while data := read(requests_fd, SHORT_REQUEST):
        if len(data) == SHORT_REQUEST:
            data = protocol.read_long_request(requests_fd, data)
        kind, argument = loads(data)
        if kind == SET_UP:
            # Pickle is safe in this direction: the worker wrote it.
            config, rlimits, readable = pickle.loads(argument)
            prepare(rlimits, readable, network=bool(config.wait_seconds))
        try:
            if kind == AFTER_OPENING:
                told, kind, argument = argument
                strategy.catch_up(told)
            if kind == CHOOSE_WITH_BANK:
                kind, (argument, time_left) = CHOOSE_MOVE, argument
                strategy.set_time_left(time_left)
            elif kind == RETRY:
                kind, argument = CHOOSE_MOVE, Retry(argument)
            if kind == CHOOSE_MOVE:
                try:
                    message = reply(strategy.choose_move(argument))
                finally:
                    if strategy.notes:  # Also those of a move that has failed.
                        write(replies_fd, protocol.note_frame(strategy.notes.popitem()[1]))
                for flush in flushes:  # An unfinished line belongs to this move.
                    with suppress(OSError, ValueError):  # The strategy has closed the stream.
                        flush()
                write(replies_fd, message)
                continue
            if kind == LOAD:
                strategy = LoadedStrategy.load(config)
            elif kind == BEGIN:
                strategy.begin(argument)
            elif kind == GAME_OVER:
                try:
                    strategy.game_over(argument)
                finally:
                    _cancel_timers()
            elif kind == COLLECT_GARBAGE:
                strategy.release()
                _cancel_timers()
                _free_memory()
            message = reply(protocol.done(kind))
        except BaseException as error:
            message = protocol.fault_reply(as_forfeit(error, sandboxed=readable is not None))
        with suppress(Exception):
            sys.stdout.flush()  # An unfinished line belongs to this game, not to the next.
            sys.stderr.flush()
        write(replies_fd, message)


def prepare(rlimits: dict[int, int], readable: list[str] | None, network: bool = False) -> None:
    """Do all that must be done before the strategy's first line runs."""
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    faulthandler.enable()
    site.setquit()  # With -S, the interpreter leaves out `exit`, `quit` and `help`.
    site.sethelper()
    set_resource_limits(rlimits)
    if inherited_limit("RLIMIT_STACK") > _THREAD_STACK_BYTES:  # Each thread would reserve as much.
        _thread.stack_size(_THREAD_STACK_BYTES)
    confinement.prepare()
    if readable is not None:
        confinement.confine(readable, writable=[os.environ["TMPDIR"]], network=network)
        substitutes.install(os.environ["TMPDIR"])


def _cancel_timers() -> None:
    """An alarm that the last game set must not go off in the next."""
    for timer in (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF):
        signal.setitimer(timer, 0)


def _free_memory() -> None:
    gc.collect()
    with suppress(AttributeError):  # glibc keeps freed memory resident, and only it has this.
        ctypes.CDLL(None).malloc_trim(0)
