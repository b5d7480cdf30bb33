"""Openings and paired deals in real runs."""

import json
import re
from pathlib import Path

import pytest

import arena
from arena.results.storage.saved_run import SavedRun
from driving import SMALL, flat, log, program, require_sandbox, strategy, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

REMEMBERS = """
import glob, json, os, tempfile
from arena.frogfinder import Square, guess

SEEN = []

class Bot:
    def __init__(self):
        self.tries = None

    def choose_move(self, view, rng):
        if self.tries is None:
            folder = tempfile.gettempdir()
            for file in glob.glob(f"{folder}/*.json") + glob.glob(f"{folder}/../*/*.json"):
                SEEN.append(json.load(open(file)))
            print("remembers", json.dumps(SEEN))
            self.tries = [Square.parse(name) for name in (SEEN[-1] if SEEN else [])]
            SEEN.append(sorted(map(str, view.my_frogs)))
            json.dump(SEEN[-1], open(f"{folder}/{len(SEEN):04}.json", "w"))
        untried = [each for each in self.tries if each in set(view.open_squares) - view.missed]
        return guess(untried[0]) if untried else rng.choice(view.legal_moves)
"""


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.processes("all", reports=False)
def test_a_strategy_that_stores_every_deal_never_has_the_other_side_of_this_one(workers):
    require_sandbox()
    Path("cheat.py").write_text(REMEMBERS)
    document = tournament("cheat=cheat.py", "scatter", paired=True, games_per_pair=8)
    results = arena.run(document, workers=workers)
    records = list(SavedRun(results.folder).records())
    assert [record.setup for record in records[::2]] == [record.setup for record in records[1::2]]
    printed = dict(re.findall(r"game (\d+).* remembers (.*)", log(results, "cheat")))
    memories = [json.loads(printed[str(record.game)]) for record in records]
    assert any(memories)
    for record, memory in zip(records, memories, strict=True):
        enemy = record.setup["blue" if record.players[0] == "cheat" else "red"]
        assert sorted(enemy) not in memory


def counting(name):
    return strategy(name, move="print('left', view.left)")


@pytest.mark.parametrize("isolation", ["none", "sandbox"])
@pytest.mark.processes("players", reports=False)
def test_every_kind_of_seat_and_the_debugger_know_what_the_opening_did(nim, isolation):
    require_sandbox()
    players = (
        counting("python"),
        program("shell", move="print('left', *message['view.left'], file=sys.stderr)"),
    )
    document = tournament(*players, game="nim", openings=5, isolation=isolation)
    results = arena.run(document | {"limits": {"game_seconds": 20}}, workers=1, out="run")
    moves = results.moves()
    assert list(moves.player.isna()) == list(moves.ply <= 5)
    taken = moves.move.astype(int)
    moves["left"] = 21 - taken.groupby(moves.game).cumsum() + taken
    for name in ("python", "shell"):
        own = moves[moves.player == name]
        told = re.findall(r"game (\d)\] \[move (\d+)\] left (\d+)", log(results, name))
        assert [list(map(int, each)) for each in told] == own[
            ["game", "ply", "left"]
        ].values.tolist()
        if isolation == "sandbox":
            done = invoke("replay", "run", 1, "--debug", name)
            first = own[own.game == 1].left
            assert re.findall(r"left (\d+)", done.stdout + done.stderr) == list(map(str, first))
            assert f"it repeats its {len(first)} moves" in done.stdout
    assert "Move 5 of" in (replay := invoke("replay", "run", 1).stdout)
    assert replay.count("(opening)") == 5
    assert json.loads(invoke("export", "run").stdout.splitlines()[0])["opening"] == 5


def test_a_stand_in_knows_it_too_whenever_it_takes_over(nim):
    late = strategy("late", move="assert view.left > 8")
    early = strategy("early", top="games = []", init="games.append(1); assert len(games) < 2")
    document = tournament(late, early, game="nim", openings=3, rank_by="score", isolation="none")
    games = arena.run(document, workers=1).games
    assert games.detail.str.contains("late").all() and games.detail.str.contains("early").all()


def test_a_games_own_openings_are_the_default_and_0_turns_them_off(nim):
    nim.write_text(
        nim.read_text().replace("    observer =", '    openings = "lines.txt"\n    observer =')
    )
    nim.with_name("lines.txt").write_text("3, 3, 3\n")
    document = tournament("random", "b=random", game="nim", isolation="none")
    assert arena.run(document, workers=1).moves().player.isna().sum() == 6
    document["tournament"]["openings"] = 0
    assert arena.run(document, workers=1).moves().player.notna().all()


def test_a_book_is_found_beside_the_file_and_no_other_openings_are_resumed_or_reused():
    Path("cup").mkdir()
    Path("cup/book.txt").write_text("x(1,1), o(0,0)\n")
    settings = {"game": "openspiel:tic_tac_toe", "openings": "book.txt", "isolation": "none"}
    file = write(tournament("random", "b=random", **settings), "cup/t.toml")
    assert list(arena.run(file, out="run", workers=1).moves().move[:2]) == ["4", "0"]
    Path("cup/book.txt").write_text("4;0")  # The same moves.
    assert "Copied 2 games" in invoke("run", file, "--reuse", "run", "--workers=1").stderr
    Path("cup/book.txt").write_text("4, 1")
    with pytest.raises(ValueError, match="openings changed from a book of 1 line"):
        arena.run(file, resume="run")


def test_a_resumed_duel_keeps_its_openings_and_plays_the_games_of_one_longer_duel():
    options = {"game": "openspiel:connect_four", "seed": 1, "workers": 1, "isolation": "none"}
    invoke(
        "duel",
        "random",
        "random",
        "--openings=4",
        "--max-games=4",
        "--out=short",
        *(f"--{k}={v}" for k, v in options.items()),
    )
    resumed = arena.duel(resume="short", max_games=8).results
    whole = arena.duel("random", "random", openings=4, max_games=8, **options).results
    assert resumed.moves().equals(whole.moves())
    assert whole.moves().player.isna().sum() == 32


def test_an_anonymous_site_keeps_the_pairs_and_hides_the_book():
    Path("book.txt").write_text("shoot A1\nshoot B2\nshoot C3\nshoot D4\n")
    document = tournament("random", "scatter", "deducer", rules=SMALL, openings="book.txt")
    results = arena.run(document, games_per_pair=6, out="run", workers=1)
    invoke("publish", "run", "--out=site", "--anonymous")
    lows = Path("site/public/standings.csv").read_text()
    assert all(repr(low)[:12] in lows for low in results.standings.win_rate_low.tolist())
    for store in Path("site/feedback").glob("*/games.sqlite"):
        run = SavedRun(store.parent)
        assert (run.spec.conditions.openings, {each.opening for each in run.records()}) == (
            ((),),
            {1},
        )


FIXED = (
    "import random\nclass Bot:\n    def __init__(self, seed=0): self.rng = random.Random(seed)\n"
)
FIXED += "    def choose_move(self, view): return self.rng.choice(view.legal_moves)\n"


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({}, "a and b repeat their moves from game to game. Where they meet, as few as 2 of the"),
        ({"openings": 1}, "as few as 14 of the 100 games will differ"),
        ({"openings": 6}, None),
    ],
)
def test_check_says_before_the_run_that_its_games_will_repeat(settings, warning, monkeypatch):
    monkeypatch.setattr("arena.authoring.checks.jobs._SECONDS_A_PLAYER", 1000)
    Path("fixed.py").write_text(FIXED)
    players = "a=fixed.py", "random", "b=fixed.py(seed=1)"
    settings |= {"game": "openspiel:connect_four", "games_per_pair": 100, "isolation": "none"}
    report = flat(invoke("check", write(tournament(*players, **settings))).stdout)
    assert warning in report if warning else "Repeated games" not in report


def test_tuning_a_deterministic_strategy_claims_nothing_and_points_to_openings():
    Path("fixed.py").write_text(FIXED)
    options = "--game=openspiel:connect_four", "--isolation=none", "--seed=1", "--workers=1"
    arguments = "tune", "fixed.py", "--param=seed=1:30", "--games=200", *options
    report = flat(invoke(*arguments).stdout)
    assert "are not shown to be better than the defaults: too few games differ." in report
    assert "Only 2 of the best setting's" in report and "--openings 4" in report
    assert "games differ, so the search" not in flat(invoke(*arguments, "--openings=6").stdout)
