"""`arena replay --debug`: feed a recorded game to a player's present code."""

import os
import pickle
import signal
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

from arena.errors import ArenaError, InputError, error_prefix
from arena.host.debugger import Script, Turn
from arena.players.resolve import resolve
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.seeds import game_seeds
from arena.report.listener import ReportListener
from arena.sandbox import interpreter
from arena.seats.pool import host_config
from arena.storage.saved_run import SavedRun
from arena.text import suggest


def debug_game(run: SavedRun, record: Record, name: str, ply: int | None) -> int:
    """Run the player on the user's terminal, and return the exit status."""
    if name not in record.players:
        raise InputError(
            f'"{name}" did not play in game {record.game}. {suggest(name, record.players)}'
        )
    spec, seat = run.spec, record.players.index(name)
    with run.game_errors():
        turns, last_news = _turns(run, record, seat)
    if ply and ply not in [turn.ply for turn in turns]:
        plies = ", ".join(
            str(turn.ply) for turn in sorted(turns, key=lambda t: abs(t.ply - ply))[:2]
        )
        raise InputError(f"Move {ply} was not {name}'s. The nearest that were: {plies or 'none'}.")

    ReportListener().warn(
        f"{name}'s code now runs unconfined, with your rights and with no limits."
    )
    stored = next(player for player in spec.players if player.name == name)
    home = (run.folder.resolve() / spec.home).resolve()
    with error_prefix(f"{name}, in {home}"):
        player = resolve(stored.spec, home if home.is_dir() else Path.cwd())
    if player.exclusion:
        raise ArenaError(f"{name} cannot start: {player.exclusion.message}")
    seed = spec.conditions.phase_seed
    seeds = game_seeds(seed, record.players, record.round_number, spec.revision_numbers)
    config = host_config(player, spec.conditions, run.game)
    forfeit = record.forfeit_of(seat)
    script = Script(
        config, seeds.players[seat], turns, last_news, ply, forfeit.detail if forfeit else ""
    )

    with tempfile.TemporaryDirectory(prefix="arena-debug-") as folder:
        Path(folder, "script").write_bytes(pickle.dumps(script))
        # Ctrl-C is for the debugger. A handler, unlike SIG_IGN, is not inherited.
        signal.signal(signal.SIGINT, lambda *_: None)
        status = subprocess.call(
            [*interpreter.command("arena.host.debugger"), str(Path(folder, "script"))],
            cwd=config.source.home,
            env={**os.environ, **interpreter.DETERMINISTIC_ENV},
        )
    return status if status in (0, 130) else 1


def _turns(run: SavedRun, record: Record, seat: int) -> tuple[list[Turn], object]:
    """Return what the seat was told and played on each turn, and the news at the end."""
    turns, forfeit = [], record.forfeit_of(seat)
    end = forfeit.ply if forfeit else len(record.moves)  # After a forfeit, a stand-in has the seat.
    for ply, _, state in islice(replay.steps(run.game, record), end + 1):
        if ply < end:
            if state.to_move == seat:
                turns.append(Turn(ply + 1, state.news_for(seat), record.moves[ply]))
        elif forfeit and state.to_move == seat:
            turns.append(Turn(ply + 1, state.news_for(seat), None))
    return turns, state.news_for(seat)
