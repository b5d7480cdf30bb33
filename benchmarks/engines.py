"""Two chess engines at a fixed depth, driven by Arena and by a plain loop over python-chess."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import chess.engine
import chess.pgn

ENGINES = ("stockfish", "ethereal-chess")
_ARENA = str(Path(sys.executable).with_name("arena"))


def installed(name: str) -> str:
    """Return an engine's path, or `""`. Debian's are not on root's PATH."""
    return shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/games") or ""


def read_games(pgn: str) -> list[chess.pgn.Game]:
    stream = io.StringIO(pgn)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def played_again(games: Sequence[chess.pgn.Game], depth: int) -> Iterator[list[chess.Move]]:
    """Have python-chess drive the same players from the same openings, and yield the moves."""
    with ExitStack() as stack:
        start = chess.engine.SimpleEngine.popen_uci
        engines = {name: stack.enter_context(start(installed(name))) for name in ENGINES}
        for game in games:
            yield _play(engines, game, chess.engine.Limit(depth=depth))


def _play(
    engines: Mapping[str, chess.engine.SimpleEngine],
    game: chess.pgn.Game,
    limit: chess.engine.Limit,
) -> list[chess.Move]:
    board = chess.Board()
    for node in game.mainline():
        if "book" in node.comments:
            board.push(node.move)
    # OpenSpiel claims a draw as soon as a player could.
    while not (board.is_game_over() or board.halfmove_clock >= 100 or board.is_repetition()):
        engine = engines[game.headers["White" if board.turn else "Black"]]
        board.push(engine.play(board, limit, game=game).move or chess.Move.null())
    return board.move_stack


def seconds_both_ways(depth: int, games: int) -> tuple[float, float]:
    """Time a whole `arena run` with one worker, and then python-chess on the same games."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "engines.toml"), Path(folder, "run")
        file.write_text(_tournament(depth, games))
        started = time.perf_counter()
        command = [_ARENA, "run", str(file), "--out", str(out), "--quiet"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        arena_seconds = time.perf_counter() - started
        export = [_ARENA, "export", str(out), "--format=pgn"]
        recorded = read_games(subprocess.check_output(export, text=True))
    started = time.perf_counter()
    moves = list(played_again(recorded, depth))
    peer_seconds = time.perf_counter() - started
    if moves != [list(game.mainline_moves()) for game in recorded]:
        raise RuntimeError("the games differ, so the times cannot be compared")
    return arena_seconds, peer_seconds


def _tournament(depth: int, games: int) -> str:
    players = (
        f'[[players]]\nname = "{name}"\ncommand = ["{installed(name) or name}"]\n'
        f'protocol = "uci"\nparams = {{ depth = {depth} }}\n'
        for name in ENGINES
    )
    return (
        '[tournament]\ngame = "openspiel:chess"\nopenings = 4\nseed = 1\nworkers = 1\n'
        f"games_per_pair = {games}\n{''.join(players)}"
    )
