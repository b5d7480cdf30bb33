"""The program that tries a user's game, in a process of its own."""

import json
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from math import ceil
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from arena.errors import ArenaError
from arena.game import Game
from arena.game.places import place, place_of
from arena.game.simple.adapter import SimpleAdapter
from arena.referee import game_modules
from arena.referee.own_game import GameCode, defining_class
from arena.referee.plugins.games import find_game
from arena.runner.game_trial import conformance, leaks
from arena.runner.game_trial.playouts import Playout
from arena.sandbox.orphans import exit_with_parent

STUCK_SECONDS, _LOADING_SECONDS = 10, 30
_PLAYOUT_MOVES, _MOST_GAMES, _SECONDS_A_PART = 500, 20, 4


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
    digests: tuple[str, ...] = ()
    """One for each quick game."""


def try_game(job: Job) -> Findings:
    try:
        name, game = job.code.name, find_game(job.code.name, job.rules, job.code)
        playouts: list[Playout] = []
        for seed in _seeds(job.seed):
            playouts.append(conformance.play_out(name, game, seed))
            if sum(each.moves for each in playouts) >= _PLAYOUT_MOVES:
                break
        length, games = max(sum(each.moves for each in playouts) / len(playouts), 1), 0
        for seed in islice(_seeds(job.seed), ceil(job.moves / length)):
            conformance.check(name, game, [seed])
            games += 1
        movers = set().union(*(each.movers for each in playouts))
        warnings = _warnings(game, movers) if job.warns else ()
    except ArenaError as error:
        return Findings(str(error))
    return Findings("", warnings, games, tuple(each.digest for each in playouts))


def _seeds(first: int) -> Iterator[int]:
    """Yield at least one, and more while there is time."""
    deadline = time.monotonic() + _SECONDS_A_PART
    for seed in range(first, first + _MOST_GAMES):
        yield seed
        if time.monotonic() > deadline:
            return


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
    if job.code.files:
        sys.addaudithook(partial(_check_open, job.code, answer))
    _finish(answer, try_game(job))


def _check_open(code: GameCode, answer: int, event: str, arguments: tuple[Any, ...]) -> None:
    """End the trial if the game reads a file beside it that a run or a kit would lack."""
    if event != "open" or not isinstance(arguments[0], str | os.PathLike):
        return
    given, is_written = Path(arguments[0]), arguments[2] & (os.O_WRONLY | os.O_RDWR)
    path = Path(os.path.abspath(given))  # noqa: PTH100
    if is_written or path.suffix in (".py", ".pyc") or path.is_relative_to(sys.prefix):
        return
    is_left_out = path.is_relative_to(code.folder) and path not in code.paths
    if (is_left_out or not given.is_absolute()) and (frames := _own_frames(sys._getframe())):
        name = (path.relative_to(code.folder) if is_left_out else given).as_posix()
        error = (
            f"{place(frames[0][0].f_code.co_filename, frames[0][1])}: the game would not find "
            f"{name} in a strategy's process, on a cluster or in a kit. Keep it in the game's "
            f'folder, and name it in one string: Path(__file__).parent / "{name}"'
        )
        _finish(answer, Findings(error))


def _own_frames(innermost: FrameType) -> list[tuple[FrameType, int]]:
    return [
        (frame, line)
        for frame, line in walk_stack(innermost)
        if str(frame.f_globals.get("__name__")).startswith(game_modules.PREFIX)
    ]


def _finish(answer: int, findings: Findings) -> NoReturn:
    with open(answer, "w", encoding="ascii") as stream:
        json.dump(findings, stream)
    os._exit(0)


def _watch(thread: int, answer: int) -> None:
    """End the trial if one call of the game's code does not return."""
    call: FrameType | None = None
    ticks, most = 0, STUCK_SECONDS
    while ticks < most:
        time.sleep(1)
        frames = _own_frames(sys._current_frames()[thread])
        outermost = frames[-1][0] if frames else None
        call, ticks = outermost, ticks + 1 if outermost and outermost is call else 0
        is_loading = call is not None and call.f_code.co_name == "<module>"
        most = _LOADING_SECONDS if is_loading else STUCK_SECONDS
    (frame, line), what = frames[0], "importing it" if is_loading else frames[-1][0].f_code.co_name
    error = (
        f"{place(frame.f_code.co_filename, line)}: the game does not end: {what} has not returned "
        f"after {most} seconds. Look for a loop there that never stops."
    )
    _finish(answer, Findings(error))
