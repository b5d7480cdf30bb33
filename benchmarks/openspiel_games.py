"""Every OpenSpiel game that Arena can play: checked, played, stored, exported and replayed."""

import io
import json
import tempfile
import traceback
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

import arena
from arena.game.openspiel.loading import playable_by_default
from arena.report import files
from arena.report.listener import ReportListener
from arena.report.replay import print_replay
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from arena.runner.match import prepare_match
from arena_strategies.random import RandomMoves

WITH_RULES: dict[str, dict[str, Any]] = {
    "cached_tree": {"game": "kuhn_poker"},
    "efg_game": {"filename": "game.efg"},
    "misere": {"game": "tic_tac_toe"},
    "nfg_game": {"filename": "game.nfg"},
    "normal_form_extensive_game": {"game": "coordinated_mp"},
    "pathfinding": {"grid": "A.b\n...\nB.a\n", "horizon": 30},
    "repeated_game": {"stage_game": "matrix_pd", "num_repetitions": 5},
    "repeated_poker": {
        "max_num_hands": 3,
        "reset_stacks": True,
        "rotate_dealer": True,
        "universal_poker_game_string": "universal_poker",
    },
    "restricted_nash_response": {"game": "kuhn_poker"},
    "start_at": {"game": "tic_tac_toe", "history": "4;0"},
    "turn_based_simultaneous_game": {"game": "goofspiel"},
    "zerosum": {"game": "bargaining"},
}
_FILES = {
    "game.efg": """EFG 2 R "In or out" { "A" "B" } ""
p "" 1 1 "a" { "in" "out" } 0
p "" 2 1 "b" { "share" "fight" } 0
t "" 1 "" { 2.0 2.0 }
t "" 2 "" { 0.0 0.0 }
t "" 3 "" { 1.0 4.0 }
""",
    "game.nfg": 'NFG 1 R "Meet"\n{ "A" "B" } { 2 2 }\n\n2 1 0 0 0 0 1 2\n',
}


def games() -> dict[str, dict[str, Any]]:
    return {name: {} for name in playable_by_default()} | WITH_RULES


def failing_games() -> int:
    failures = 0
    for name, rules in games().items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            try:
                check(name, rules)
            except Exception as error:
                error.add_note(f"The game is {name}.")
                traceback.print_exception(error)
                failures += 1
    return failures


def check(short_name: str, rules: dict[str, Any]) -> None:
    """Raise unless the game works. This writes files in the current folder."""
    name, here = f"openspiel:{short_name}", Path()
    for file, text in _FILES.items():
        Path(file).write_text(text)
    arena.check_game(name, rules, games=1)

    config, players = {"rules": rules}, ("random", "random")
    spec = prepare_match("sweep", players, config, ReportListener(), game=name, isolation="none")
    record = arena.play_game(*[RandomMoves] * len(spec.seats), game=name, rules=rules, seed=1)
    store.create(here, spec)
    with store.writing(here) as writer:
        writer.add([replace(record, players=tuple(spec.names))])

    run, lines, rows, shown = SavedRun(here), io.StringIO(), io.StringIO(), io.StringIO()
    files.export(run, "jsonl", lines)
    files.export(run, "csv", rows)
    assert json.loads(lines.getvalue())["moves"] == list(record.moves)
    last_move = arena.load(here).moves().iloc[-1]
    assert tuple(last_move.filter(like="score_")) == record.scores
    if len(record.moves) < 200:  # Printing the longest games would take a minute in all.
        [stored] = run.records()
        print_replay(Console(file=shown), run, stored, viewer=1)
        assert f"Move {len(record.moves)} of" in shown.getvalue()
