from contextlib import closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

import arena
from arena.runner.workers import tasks
from arena.runner.workers.state import WorkerState
from arena.tournament.formats.blocks import block_of
from driving import SMALL, forfeits, match, play, strategy, tournament

pytestmark = pytest.mark.slow


@pytest.mark.processes("all", reports=False)
def test_a_strategy_in_the_workers_own_process_reads_utf_8_in_any_locale(monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    Path("word.txt").write_text("žába", encoding="utf-8")
    reader = strategy("reader", move="assert len(open('word.txt').read()) == 4")
    assert forfeits(play(reader, isolation="none")) == []


@pytest.mark.processes("players", reports=False)
def test_a_small_machine_restarts_large_players_and_gets_the_same_games(monkeypatch):
    top = "WEIGHTS = b'w' * 50 * 2**20; print('i', file=open('imports', 'a'))"
    players = [strategy(name, top) for name in "abc"]

    def run():
        Path("imports").write_text("")
        results = arena.run(tournament(*players, rules=SMALL, isolation="process", workers=1))
        return len(Path("imports").read_text().split()), (results.folder / "games.csv").read_bytes()

    few, games = run()
    monkeypatch.setattr("arena.players.seats.pool.usable_bytes", lambda: 240 * 2**20)
    more, same_games = run()
    assert len(players) == few < more
    assert same_games == games


@pytest.mark.parametrize(("is_short", "games"), [(False, 1), (True, 5)])
def test_a_worker_that_is_short_of_memory_stays_longer_with_its_players(
    monkeypatch, is_short, games
):
    monkeypatch.setattr(tasks, "time", SimpleNamespace(monotonic=count(step=3).__next__))
    spec = match("random", "scatter", isolation="process")
    worker = WorkerState(spec)
    worker.seat_pool.is_short_of_memory = is_short
    with closing(worker.seat_pool):
        result = tasks.PlayBlock(block_of(spec.names, range(1, 9))).run(worker)
    assert (len(result.records), len(result.unplayed)) == (games, 8 - games)
