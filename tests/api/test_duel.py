import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import arena
from driving import ROOT, SMALL, flat, strategy, tournament, write
from in_process import invoke, processes

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]


def test_a_duel_ends_with_a_verdict_and_saves_just_the_games_that_it_counted():
    test = arena.duel("scatter", "deducer", seed=1)
    assert test.verdict == "H0"
    assert test.llr == arena.sprt(test.wins, test.draws, test.losses).llr
    assert arena.sprt(test.wins, 0, test.losses - 1).verdict is None
    assert list(test.results.games.game) == list(range(1, test.wins + test.losses + 1))
    about = json.loads((test.results.folder / "run.json").read_text())
    assert (about["status"], about["settings"]["games_per_pair"]) == (
        "complete",
        test.wins + test.losses,
    )
    assert about["duel"] == {
        "players": ["scatter", "deducer"],
        **{"elo0": 0, "elo1": 20, "alpha": 0.05, "beta": 0.05, "max_games": 20_000},
        **{"paired": False, "zero_sum": False, "verdict": "H0"},
    }


@pytest.mark.processes("none")
def test_a_saved_duel_is_reported_as_a_duel_and_is_not_resumed_as_a_round_robin():
    config = tournament("deducer", "random", rules=SMALL, games_per_pair=99, workers=1)
    arena.duel("deducer", "random", config=config, seed=1, elo1=100, max_games=99, out="run")
    for text in (flat(invoke("report", "run").stdout), Path("run/report.html").read_text()):
        assert "deducer is stronger than random" in text
        assert "a lead of 100 Elo or more" in text
        assert "Log-likelihood ratio +" in text

    with closing(sqlite3.connect("run/games.sqlite")) as store:
        store.executescript("DELETE FROM plays WHERE id > 3; DELETE FROM games WHERE id > 3")
    assert "The duel is undecided so far, after 3 games." in invoke("report", "run").stdout
    with pytest.raises(ValueError, match="format changed from duel to round_robin"):
        arena.run(config, resume="run")
    assert arena.run(config, reuse="run").games[:3].equals(arena.load("run").games)


def test_a_seed_gives_one_verdict_although_games_come_in_out_of_order(tmp_path):
    (tmp_path / "uneven.py").write_text(
        """
import time
class Uneven:
    def __init__(self, pause=0):
        time.sleep(pause)
    def choose_move(self, view, rng):
        return rng.choice(view.legal_moves)
"""
    )
    options = {"seed": 1, "elo1": 120, "config": {"rules": SMALL}}
    one = arena.duel("uneven.py(pause=0.001)", "uneven.py", workers=1, **options)
    with processes("all", reports=False):
        three = arena.duel("uneven.py(pause=0.001)", "uneven.py", workers=3, **options)
    assert one.players == ("uneven(pause=0.001)", "Uneven")
    assert (one.verdict, one.llr) == (three.verdict, three.llr)
    assert one.results.games.equals(three.results.games)
    assert len(one.results.games) > 20


def test_the_command_speaks_plainly():
    config = write(tournament(rules=SMALL, isolation="none", workers=1))
    stronger = flat(invoke("duel", "deducer", "random", "--config", config, "--seed", 1).stdout)
    assert "deducer is stronger than random" in stronger
    assert "The files are in results/duel-" in stronger
    assert (
        "random is weaker than"
        in invoke("duel", "random", "deducer", "--config", config, "--seed", 1).stdout
    )
    assert "undecided after 6 games" in invoke("duel", "random", "random", "--max-games", 6).stdout
    assert "elo0 must be less" in invoke("duel", "random", "random", "--elo1", -5, status=2).stderr


QUICK = "--isolation", "none", "--workers", 1, "--seed", 1


@pytest.fixture
def versions():
    for name in ("v1", "v2"):
        strategy(name, top=f"NAME = {name!r}")
    return "--config", write(tournament(rules=SMALL)), *QUICK


@pytest.mark.processes("none")
def test_it_says_which_namesake_is_which_and_how_long_each_thinks(versions):
    said = flat(invoke("duel", "v1.py", "v2.py", "--max-games", 2, "--out", "a", *versions).stdout)
    for text in (said, flat(invoke("report", "a").stdout)):
        assert "Bot is v1.py, and Bot (2) is v2.py." in text
        assert re.search(r"Bot \(2\) takes [\d.]+ ms a move, and [\d.]+ ms at most", text)
    assert "v2.py" not in Path("a/report.html").read_text()  # The page may go on a projector.
    named = invoke("duel", "old=v1.py", "v2.py", "--max-games", 2, *versions).stdout
    assert ("old takes" in named, "v1.py" in named) == (True, False)


def test_an_undecided_ten_to_nothing_says_how_likely_the_first_is_stronger():
    said = flat(invoke("duel", "deducer", "random", "--max-games", 10, "--out", "a", *QUICK).stdout)
    assert "W 10 D 0 L 0" in said
    assert "The chance that deducer is stronger than random is over 99.9%." in said
    assert "arena duel --resume a --max-games 1000" in said


def test_a_resumed_duel_plays_the_games_of_one_longer_duel(versions, monkeypatch):
    players = "old=v1.py", "v2.py", "--elo1", 30
    invoke("duel", *players, "--max-games", 20, "--out", "long", *versions)
    invoke("duel", *players, "--max-games", 5, "--out", "short", *versions)
    invoke("duel", *players, "--max-games", 9, "--resume", "short", *versions)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    invoke("duel", "--resume", "../short", "--max-games", 20, "--workers", 1)
    for name in ("games.csv", "run.json"):
        assert Path("../short", name).read_text() == Path("../long", name).read_text()


def test_any_other_change_is_refused_and_leaves_the_duel_as_it_was(versions):
    invoke("duel", "v1.py", "v2.py", "--max-games", 4, "--out", "a", *versions)
    before = Path("a/games.sqlite").read_bytes()
    for arguments, message in [
        (["v2.py", "v1.py"], 'the code or files of "Bot" have changed'),
        (["--seed", 2], "the seed has changed"),
        (["--elo1", 5], "elo1 changed from 20.0 to 5.0"),
        (["--game", "prisoners_dilemma"], "game changed from frogfinder"),
        (["--max-games", 3], "less than the 4 games"),
        (["--out", "b"], "takes no --out"),
        (["v1.py"], "takes two players"),
    ]:
        said = invoke("duel", "--resume", "a", "--max-games", 8, *arguments, status=2).stderr
        assert message in said
    assert Path("a/games.sqlite").read_bytes() == before
    shutil.copytree(ROOT / "tests/stores/format-1", "cup")
    assert "cup is no duel" in invoke("duel", "--resume", "cup", status=2).stderr
