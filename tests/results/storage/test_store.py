import json
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import arena
from arena.game import Termination
from arena.players.player import Exclusion, ExclusionKind, Player, PlayerSpec
from arena.referee.conditions import Conditions, Limits
from arena.referee.record import SeatForfeit
from arena.results.storage import manifest, store
from arena.results.storage.run_spec import Revision, RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.round_robin import RoundRobin
from driving import crashes, record

HERE = Path()
SPEC = RunSpec(
    name="vår",
    conditions=Conditions("frogfinder", {"size": 5}, Limits(0.5, 7.0, 64), "process", "s"),
    players=(
        Player("a", PlayerSpec("x", "a", {"k": [1]}, ("f",), "a.whl", True), "p", "1.0", "h"),
        Player("b", PlayerSpec("b.py")),
        Player("c", PlayerSpec("c.py"), exclusion=Exclusion(ExclusionKind.FAILED, "it fell")),
    ),
    format=RoundRobin(4),
    seats=("red", "blue"),
    workers=3,
    home="..",
    versions={"python": "3"},
    options={"seed": "s"},
    revisions={"a": Revision("h {}", 17)},
    pseudonym_key="k",
)
GAMES = [
    record(1, ("a", "b"), (7, -2), setup={"red": ["A1"]}, moves=("shoot A2", "guess B1")),
    record(2, ("b", "a"), (9, 0.5), **crashes(0, detail="b fell")),
    record(3, ("a", "b"), (1, 1), termination=Termination.MOVE_LIMIT),
    record(4, ("b", "a"), (0, 0), **crashes(0, detail="b again")),
]


@pytest.fixture
def writer():
    store.create(HERE, SPEC)
    with store.writing(HERE) as writer:
        yield writer


@pytest.mark.parametrize("kind", [RoundRobin(4), DuelFormat(9, ("b", "a"), -1, 2, 0.1, 0.2)])
def test_a_spec_comes_back_as_it_was_stored(kind):
    store.create(HERE, replace(SPEC, format=kind))
    assert SavedRun(HERE).spec == replace(SPEC, format=kind)


def test_a_key_that_a_later_version_added_is_ignored():
    data = json.loads(json.dumps(manifest.encode(SPEC)))
    for table in (
        data,
        data["settings"]["limits"],
        data["players"][0],
        data["players"][0]["entry"],
    ):
        table["new"] = 1
    assert manifest.decode(data) == SPEC


@pytest.mark.parametrize("text", ["", "[]", '{"settings": {}}'])
def test_a_manifest_that_cannot_be_read_is_damage(text):
    store.create(HERE, SPEC)
    with closing(sqlite3.connect(store.FILE_NAME)) as database, database:
        database.execute("UPDATE run SET manifest = ?", [text])
    with pytest.raises(arena.ArenaError, match="is damaged: its manifest cannot be read"):
        SavedRun(HERE)


def test_games_come_back_whole_in_the_order_of_their_numbers(writer):
    writer.add(reversed(GAMES))
    run = SavedRun(HERE)
    assert [vars(game) for game in run.records()] == [vars(game) for game in GAMES]
    assert list(run.records([4, 2])) == list(run.forfeited_records()) == GAMES[1::2]


def test_a_game_is_stored_once(writer):
    writer.add(GAMES[:2])
    assert writer.add([replace(GAMES[0], scores=(0, 0)), GAMES[2]]) == [GAMES[2]]
    assert list(SavedRun(HERE).records()) == GAMES[:3]
    assert writer.among([3, 4, 1]) == {1, 3}


def test_a_batch_is_stored_whole_or_not_at_all(writer):
    with pytest.raises(TypeError):
        writer.add([GAMES[0], record(2, setup=object())])
    assert writer.among([1, 2]) == set()


def test_a_saved_run_keeps_to_the_games_that_it_was_opened_with(writer):
    writer.add(GAMES[2:])
    early = SavedRun(HERE)
    writer.add(GAMES[:2])
    assert (early.count, early.is_complete, list(early.records())) == (2, False, GAMES[2:])
    assert (early.planned_games, SavedRun(HERE).is_complete) == (4, True)


def winners(run):
    column = list(run.game_columns).index("winner")
    return Counter(row[column] for row in run.game_rows())


def test_the_summaries_count_forfeits_and_draws(writer):
    writer.add(reversed(GAMES))
    run = SavedRun(HERE)
    assert (winners(run), run.draws()) == ({"a": 3, None: 1}, 1)
    assert run.forfeits() == [("b", "crash", 2, 2, "b fell")]
    assert run.score_range() == (-2, 9, False)
    assert set(run.score_histogram(-2, 6)) == {("a", 0, 3), ("a", 1, 1), ("b", 0, 3), ("b", 1, 1)}
    assert {("b", "a", 2, 0, 0, 2, 9, 0.5), ("b", "a", 2, 0, 1, 1, -1, 8)} < set(run.pair_totals())
    totals = [row[:12] for row in run.seat_totals()]
    assert ("b", 0, 2, 0, 0, 2, 2, 6, 1.0, 0.25, 0, 0) in totals
    assert ("b", 1, 2, 0, 1, 1, 0, 4, 0.25, 0.0625, 0, 0) in totals


def test_each_seat_of_a_larger_game_keeps_its_own_result():
    kind = RoundRobin(2, seats=3, rank_by="score")
    spec = replace(SPEC, seats=("n", "e", "s"), format=kind, rank_by="score")
    forfeits = (
        SeatForfeit(0, 2, Termination.TIMEOUT, "c slept"),
        SeatForfeit(4, 0, Termination.ERROR, "a raised"),
    )
    games = [
        record(1, tuple("abc"), (0, 0, 0), termination=Termination.TIMEOUT, forfeits=forfeits),
        record(2, tuple("bca"), (5, 1.5, 5)),
    ]
    store.create(HERE, spec)
    with store.writing(HERE) as writer:
        writer.add(games)
    run = SavedRun(HERE)
    assert (run.spec, [vars(game) for game in run.records()]) == (spec, [*map(vars, games)])
    assert run.forfeits() == [("a", "error", 1, 1, "a raised"), ("c", "timeout", 1, 1, "c slept")]
    assert (winners(run), run.draws()) == ({"b": 1, None: 1}, 1)
    assert list(run.player_game_rows())[3:] == [
        (2, "b", None, "n", 5, 3.25, 0.75, False),
        (2, "c", None, "e", 1.5, 5, 0, False),
        (2, "a", None, "s", 5, 3.25, 0.75, False),
    ]
