"""`arena replay --debug`: feed a recorded game to a player's present code."""

import os
import pickle
import signal
import subprocess
import tempfile
from itertools import islice, zip_longest
from pathlib import Path

from arena.authoring.debug_program import run_program, write_input
from arena.errors import ArenaError, InputError, error_prefix
from arena.host.debugger import Script, Turn
from arena.host.strategy import HostConfig
from arena.players import builds
from arena.players.player import Player
from arena.players.resolve import resolve
from arena.players.submissions.entries import resolve_again
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.seeds import game_seeds
from arena.report.listener import ReportListener
from arena.sandbox import interpreter
from arena.seats import isolation
from arena.seats.pool import host_config
from arena.seats.program.messages import Messages
from arena.storage.saved_run import SavedRun
from arena.text import suggest


def debug_game(
    run: SavedRun, record: Record, name: str, ply: int | None, input_file: str | None = None
) -> int:
    """Run the player on the user's terminal, or write its input. Return the exit status."""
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

    seed = spec.conditions.phase_seed
    seeds = game_seeds(seed, record.players, record.round_number, spec.revision_numbers)
    forfeit = record.forfeit_of(seat)
    script = Script(
        seeds.players[seat], seat, turns, last_news, ply, forfeit.detail if forfeit else ""
    )
    stored = next(player for player in spec.players if player.name == name)
    messages = Messages(spec.conditions, run.game, stored.spec.params)
    if input_file:
        with run.game_errors():
            write_input(script, messages, Path(input_file))
        print(f"Wrote {name}'s input in game {record.game} to {input_file}.")
        return 0

    player = _present_code(run, stored)
    if player.program and ply:
        raise InputError(
            f"{name} is a program, so --ply goes with --write-input FILE. Run it on that file in "
            "your own debugger."
        )
    ReportListener().warn(
        f"{name}'s code now runs unconfined, with your rights and with no limits."
    )
    if player.program:
        return run_program(script, messages, player)
    return _run_strategy(script, host_config(player, spec.conditions, run.game))


def _present_code(run: SavedRun, stored: Player) -> Player:
    home = (run.folder.resolve() / run.spec.home).resolve()
    with error_prefix(f"{stored.name}, in {home}"):
        home = home if home.is_dir() else Path.cwd()
        in_a_class = stored.spec.submissions
        player = resolve_again(stored, home) if in_a_class else resolve(stored.spec, home)
    conditions = run.spec.conditions
    sandboxed = conditions.isolation == "sandbox" and not isolation.why_unavailable("sandbox")
    player = builds.install(player, conditions.limits, sandboxed, hidden=())
    if exclusion := player.exclusion:
        raise ArenaError(f"{exclusion.output}{stored.name} cannot start: {exclusion.message}")
    return player


def _run_strategy(script: Script, config: HostConfig) -> int:
    with tempfile.TemporaryDirectory(prefix="arena-debug-") as folder:
        Path(folder, "script").write_bytes(pickle.dumps((config, script)))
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
    if record.time_left:
        left = record.time_left[seat]
        turns = [
            turn._replace(time_left=time) for turn, time in zip_longest(turns, left[: len(turns)])
        ]
    return turns, state.news_for(seat)
