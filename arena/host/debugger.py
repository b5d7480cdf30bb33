"""The program that `arena replay --debug` starts, in an interpreter like a tournament's."""

import bdb
import pdb
import pickle
import sys
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from arena.host.faults import as_forfeit
from arena.host.methods import Method
from arena.host.strategy import HostConfig, LoadedStrategy
from arena.text import counted, printable


class Turn(NamedTuple):
    ply: int
    news: Any
    recorded: str | None
    """`None` for the turn on which the player forfeited."""


class Script(NamedTuple):
    config: HostConfig
    seed: int
    turns: list[Turn]
    last_news: Any
    stop_at: int | None
    detail: str


class _DebuggedStrategy(LoadedStrategy):
    view: Any
    in_debugger = False

    def begin(self, seed: int) -> None:
        super().begin(seed)
        self._choose = partial(self._choose_in_debugger, self._choose)

    def _choose_in_debugger(self, choose: Method, view: Any, rng: Random) -> Any:
        self.view = view
        if not self.in_debugger:
            return choose(view, rng)
        move = pdb.Pdb(skip=["arena.*"]).runcall(choose, view, rng)
        if move is None:  # That is how runcall returns after "quit".
            raise bdb.BdbQuit
        return move

    def is_legal(self, move: str) -> bool:
        return move in map(self._observer.spell, self.view.legal_moves)


def main() -> None:
    script: Script = pickle.loads(Path(sys.argv.pop()).read_bytes())
    sys.dont_write_bytecode = True
    try:
        status = _replay(script)
    except bdb.BdbQuit:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except BaseException as error:
        fault = as_forfeit(error)
        print(fault.traceback or f"It {fault.reason}", file=sys.stderr)
        status = 1
    sys.exit(status)


def _replay(script: Script) -> int:
    player = _DebuggedStrategy.load(script.config)
    player.begin(script.seed)
    same = True
    for ply, news, recorded in script.turns:
        if recorded is None:
            print(printable(f"At move {ply}, the record says: {script.detail}"), flush=True)
        player.in_debugger = ply == script.stop_at
        move = player.choose_move(news)
        if same and move != recorded:
            same, legal = False, player.is_legal(move)
            was = f"it played {recorded}" if recorded else "it forfeited"
            now = f"it plays {move}" + ("" if legal else ", which is illegal")
            print(f"{player.view}\nMove {ply} is the first that differs: {was}, and now {now}.")
            if not script.stop_at:
                print(f"To stop in the debugger there, add --ply {ply}.")
            if not legal:
                return 1
        if not same and ply >= (script.stop_at or 0):
            return 0
    player.game_over(script.last_news)
    print(f"No move differs: it repeats its {counted(len(script.turns), 'move')} as recorded.")
    return 0
