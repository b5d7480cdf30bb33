"""The program that `arena replay --debug` starts, in an interpreter like a tournament's."""

import bdb
import os
import pdb
import pickle
import signal
import sys
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Protocol

from arena.referee.bank import TimeBank
from arena.referee.seat import Cause
from arena.sandbox.host.faults import as_forfeit
from arena.sandbox.host.main import prepare
from arena.sandbox.host.methods import Method
from arena.sandbox.host.profiler import ProfiledStrategy
from arena.sandbox.host.script import Script, Turn
from arena.sandbox.host.strategy import HostConfig
from arena.sandbox.host.watchdog import Watchdog, WatchedStrategy
from arena.sandbox.orphans import exit_with_parent
from arena.text import counted, one_line, printable

WANTS_INPUT = b"\0"
"""A process that has no terminal prints this before it reads a line."""
IF_TRUSTED = "If you trust the code, --unconfined runs it outside the sandbox."


class Job(NamedTuple):
    """All that the process is told. It must never hold the run's seed."""

    config: HostConfig
    script: Script
    profile: bool
    report: Path
    """The watchdog's file."""
    parent: int
    sandbox: tuple[dict[int, int], list[str]] | None
    """The resource limits and the readable paths."""


class Replayed(Protocol):
    """A player to whom a script is fed."""

    @property
    def view(self) -> Any: ...

    def begin(self, seed: int, seat: int) -> None: ...

    def catch_up(self, told: Sequence[Any]) -> None: ...

    def take_turn(self, turn: Turn) -> str: ...

    def is_legal(self, move: str) -> bool: ...

    def game_over(self, news: Any) -> None: ...


class _DebuggedStrategy(WatchedStrategy):
    stop_at: int | None = None

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        super().begin(seed)
        self._choose = partial(self._choose_in_debugger, self._choose)

    def take_turn(self, turn: Turn) -> str:
        self._in_debugger = turn.ply == self.stop_at
        return super().take_turn(turn)

    def _choose_in_debugger(self, choose: Method, view: Any, rng: Random) -> Any:
        if not self._in_debugger:
            return choose(view, rng)
        move = pdb.Pdb(skip=["arena.*"]).runcall(choose, view, rng)
        if move is None:  # That is how runcall returns after "quit".
            raise bdb.BdbQuit
        return move


def main() -> None:
    job: Job = pickle.loads(Path(sys.argv.pop()).read_bytes())
    config, script, watchdog = job.config, job.script, Watchdog(job.report)
    sys.dont_write_bytecode = True
    if job.sandbox:
        exit_with_parent(job.parent, signal.SIGKILL)
        prepare(*job.sandbox)
        sys.addaudithook(_announce_input)
    try:
        if job.profile:
            ProfiledStrategy.load_watched(config, watchdog).profile(script)
            status = 0
        else:
            player = _DebuggedStrategy.load_watched(config, watchdog)
            player.stop_at = script.stop_at
            status = replay(script, player, "To stop in the debugger there, add --ply {}.")
    except bdb.BdbQuit:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except BaseException as error:
        fault = as_forfeit(error, sandboxed=bool(job.sandbox))
        advice = IF_TRUSTED if fault.cause is Cause.REFUSED else ""
        print((fault.traceback + advice) or f"It {fault.reason}", file=sys.stderr)
        status = 1
    if sum(not thread.daemon for thread in threading.enumerate()) > 1:
        sys.stdout.flush()
        os._exit(status)  # The interpreter would wait for the strategy's threads, perhaps forever.
    sys.exit(status)


def _announce_input(event: str, arguments: object) -> None:
    if event == "builtins.input":
        os.write(1, WANTS_INPUT)


def replay(script: Script, player: Replayed, advice: str) -> int:
    """Report the first move that differs, with `advice` for its number. Return an exit status."""
    player.begin(script.seed, script.seat)
    player.catch_up(script.opening)
    same = True
    for turn in script.turns:
        ply, recorded = turn.ply, turn.recorded
        if recorded is None:
            print(printable(f"At move {ply}, the record says: {script.detail}"), flush=True)
        move = player.take_turn(turn)
        if same and move != recorded:
            same, legal = False, player.is_legal(move)
            was = f"it played {recorded}" if recorded else "it forfeited"
            now = f"it plays {one_line(move)}" + ("" if legal else ", which is illegal")
            finding = f"is the first that differs: {was}, and now {now}"
            if not (recorded or legal) and f"illegal move: {move}:" in script.detail:
                finding = f"fails as it did: {now}"
            print(f"{player.view}\nMove {ply} {finding}.")
            if not script.stop_at:
                print(advice.format(ply))
            if not legal:
                return 1
        if not same and ply >= (script.stop_at or 0):
            return 0
    player.game_over(script.last_news)
    print(f"No move differs: it repeats its {counted(len(script.turns), 'move')} as recorded.")
    return 0
