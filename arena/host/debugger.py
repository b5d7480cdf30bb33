"""The program that `arena replay --debug` starts, in an interpreter like a tournament's."""

import bdb
import pdb
import pickle
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Protocol

from arena.host.faults import as_forfeit
from arena.host.methods import Method
from arena.host.profiler import ProfiledStrategy
from arena.host.script import Script, Turn
from arena.host.strategy import LoadedStrategy
from arena.referee.bank import TimeBank
from arena.text import counted, one_line, printable


class Replayed(Protocol):
    """A player to whom a script is fed."""

    @property
    def view(self) -> Any: ...

    def begin(self, seed: int, seat: int) -> None: ...

    def catch_up(self, told: Sequence[Any]) -> None: ...

    def take_turn(self, turn: Turn) -> str: ...

    def is_legal(self, move: str) -> bool: ...

    def game_over(self, news: Any) -> None: ...


class _DebuggedStrategy(LoadedStrategy):
    view: Any
    stop_at: int | None = None

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        super().begin(seed)
        self._choose = partial(self._choose_in_debugger, self._choose)

    def take_turn(self, turn: Turn) -> str:
        self._in_debugger = turn.ply == self.stop_at
        if turn.time_left is not None:
            self.set_time_left(turn.time_left)
        return self.choose_move(turn.news)

    def _choose_in_debugger(self, choose: Method, view: Any, rng: Random) -> Any:
        self.view = view
        if not self._in_debugger:
            return choose(view, rng)
        move = pdb.Pdb(skip=["arena.*"]).runcall(choose, view, rng)
        if move is None:  # That is how runcall returns after "quit".
            raise bdb.BdbQuit
        return move

    def is_legal(self, move: str) -> bool:
        return move in map(self._observer.spell, self.view.legal_moves)


def main() -> None:
    config, script, profile = pickle.loads(Path(sys.argv.pop()).read_bytes())
    sys.dont_write_bytecode = True
    try:
        if profile:
            ProfiledStrategy.load(config).profile(script)
            status = 0
        else:
            player = _DebuggedStrategy.load(config)
            player.stop_at = script.stop_at
            status = replay(script, player, "To stop in the debugger there, add --ply {}.")
    except bdb.BdbQuit:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except BaseException as error:
        fault = as_forfeit(error)
        print(fault.traceback or f"It {fault.reason}", file=sys.stderr)
        status = 1
    sys.exit(status)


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
