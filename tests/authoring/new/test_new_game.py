"""`arena new-game`, and `arena.toml` as the default for an author's commands."""

import runpy
from pathlib import Path

import pytest

import arena
from driving import write
from in_process import invoke
from own_games import RACE, save

pytestmark = pytest.mark.processes("none", reports=False)


@pytest.mark.slow
def test_all_of_a_new_game_runs_at_once(monkeypatch):
    invoke("new-game", "my-game")
    monkeypatch.chdir("my-game")
    tests = runpy.run_path(str(Path("test_my_game.py").resolve()))
    for name in ("test_it_follows_the_rules_for_every_game", "test_the_bot_plays_a_whole_game"):
        tests[name]()
    assert "as x and as o" in invoke("check", "bot.py").stdout
    invoke("run", "--games-per-pair", 1, "--seed", 1, "--out", "run")
    table = arena.load("run").standings
    assert (table.player.iloc[-1], len(table), table.forfeits.sum()) == ("random", 3, 0)


@pytest.mark.parametrize("name", ["bot", "random", "9", "taken"])
def test_a_name_that_cannot_work_is_refused_and_nothing_is_overwritten(name):
    save("mine", "taken/taken.py")
    invoke("new-game", name, status=2)
    assert [path.read_text() for path in Path().rglob("*.*")] == ["mine"]


@pytest.fixture
def arena_toml():
    write({"tournament": {"game": save(RACE)}, "rules": {"goal": 3}}, "arena.toml")


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--game", "./game.py"]], ids=["alone", "with its game"])
def test_arena_toml_is_the_default_config(arena_toml, options):
    assert "goal: 3" in invoke("play", "random", "--isolation", "none", *options).stdout
    invoke("duel", "random", "random", "--max-games", 2, "--out", "run", *options)
    assert next(arena.load("run").views()).view.goal == 3


@pytest.mark.slow
def test_without_it_a_check_says_why_it_shows_frogs():
    save("def choose_move(view):\n    return view.totals", "bot.py")
    assert "No game was named" in invoke("check", "bot.py", status=1).stdout
    assert "No game" not in invoke("check", "bot.py", "--game", save(RACE), status=1).stdout


def test_it_is_left_aside_for_another_game(arena_toml):
    assert (
        "You are red"
        in invoke("play", "random", "--isolation", "none", "--game", "frogfinder").stdout
    )


@pytest.mark.slow
def test_tune_takes_it_too(arena_toml):
    save(
        "def choose_move(view, far=0):\n    return ['walk', 'roll'][far and view.goal == 3]",
        "bot.py",
    )
    invoke("tune", "bot.py", "--param", "far=0:1", "--games", 60, "--seed", 1, "--out", "tuned")
    assert '"far": 1' in Path("tuned/best.json").read_text()


def test_a_new_strategy_gets_the_game_and_the_rules_in_its_own_folder(arena_toml, monkeypatch):
    assert "--game" not in invoke("new", "racer").stdout
    monkeypatch.chdir("racer")
    assert "goal: 3" in invoke("play", "src/racer/__init__.py", "--isolation", "none").stdout
