"""The program that tries a user's game, in a process of its own."""

import json
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Mapping
from traceback import walk_stack
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from arena.errors import ArenaError
from arena.game import Game
from arena.game.places import place, place_of
from arena.game.simple.adapter import SimpleAdapter
from arena.referee import game_modules
from arena.referee.game_code import GameCode, defining_class
from arena.referee.plugins.games import find_game
from arena.runner.game_trial import conformance, leaks
from arena.runner.game_trial.playouts import Playout
from arena.sandbox.orphans import exit_with_parent

STUCK_SECONDS = 10
_PLAYOUTS, _PLAYOUT_MOVES, _MOST_GAMES = 20, 500, 20


class Job(NamedTuple):
    code: GameCode
    rules: Mapping[str, Any]
    moves: int
    """About how many moves get the whole conformance test."""
    seed: int = 0
    warns: bool = False
    sandbox: tuple[dict[int, int], list[str]] | None = None
    """The resource limits and the readable paths."""


class Findings(NamedTuple):
    error: str = ""
    warnings: tuple[str, ...] = ()
    games: int = 0
    """How many had the conformance test."""
    digest: str = ""


def try_game(job: Job) -> Findings:
    try:
        name, game = job.code.name, find_game(job.code.name, job.rules, job.code)
        playouts: list[Playout] = []
        while len(playouts) < _PLAYOUTS and sum(p.moves for p in playouts) < _PLAYOUT_MOVES:
            playouts.append(conformance.play_out(name, game, job.seed + len(playouts)))
        length = max(sum(each.moves for each in playouts) / len(playouts), 1)
        games = min(-int(-job.moves // length), _MOST_GAMES)
        conformance.check(name, game, range(job.seed, job.seed + games))
        movers = set().union(*(each.movers for each in playouts))
        warnings = _warnings(game, movers) if job.warns else ()
    except ArenaError as error:
        return Findings(str(error))
    return Findings("", warnings, games, " ".join(each.digest for each in playouts))


def _warnings(game: Game, movers: set[int]) -> tuple[str, ...]:
    found = [
        f"{place_of(defining_class(game), 'play')}: the seat {name} never had a move. If it "
        "should, set to_move after each move."
        for seat, name in enumerate(game.seats)
        if seat not in movers
    ]
    if isinstance(game, SimpleAdapter) and game.has_secrets:
        found += leaks.warnings(game)
    return tuple(found)


def main() -> None:
    exit_with_parent(int(sys.argv[1]), getattr(signal, "SIGKILL", signal.SIGTERM))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    job, answer = pickle.load(sys.stdin.buffer), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The game may print.
    if job.sandbox:
        from arena.sandbox.host.main import prepare  # It needs a Unix.

        prepare(*job.sandbox)
    threading.Thread(target=_watch, args=(threading.get_ident(), answer), daemon=True).start()
    _finish(answer, try_game(job))


def _finish(answer: int, findings: Findings) -> NoReturn:
    with open(answer, "w", encoding="ascii") as stream:
        json.dump(findings, stream)
    os._exit(0)


def _watch(thread: int, answer: int) -> None:
    """End the trial if one call of the game's code does not return."""
    call: FrameType | None = None
    ticks = 0
    while ticks < STUCK_SECONDS:
        time.sleep(1)
        frames = [
            (frame, line)
            for frame, line in walk_stack(sys._current_frames()[thread])
            if str(frame.f_globals.get("__name__")).startswith(game_modules.PREFIX)
        ]
        is_loading = bool(frames) and frames[-1][0].f_code.co_name == "<module>"
        outermost = frames[-1][0] if frames and not is_loading else None
        call, ticks = outermost, ticks + 1 if outermost and outermost is call else 0
    (frame, line), name = frames[0], frames[-1][0].f_code.co_name
    error = (
        f"{place(frame.f_code.co_filename, line)}: the game does not end: {name} has not returned "
        f"after {STUCK_SECONDS} seconds. Look for a loop there that never stops."
    )
    _finish(answer, Findings(error))
