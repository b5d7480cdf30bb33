"""Odd input gets a quick `ArenaError` with the cause, or is kept as it is."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

import arena
from driving import play, tournament

pytestmark = pytest.mark.processes("none", reports=False)

GAMES = pd.DataFrame({"player_1": ["a"], "player_2": ["b"], "result": [1]})


@pytest.mark.parametrize(
    ("player", "why"),
    [
        ({"strategy": "~no-such-user/bot.py"}, "does not exist"),
        ({"strategy": "x" * 300 + ".py"}, "File name too long"),
        ({"strategy": "x" * 300}, "no strategy"),
        ({"package": "x" * 300 + "*.whl"}, "no file matches"),
        ({"strategy": "bayes", "params": {"x": [10**4300]}}, "4,300 digits"),
        (f"bayes(x=0x{'f' * 4000})", "4,300 digits"),
        (f"bayes(x={'-' * 100_000}1)", "Python literals"),
        ({"strategy": "bayes", "files": ["pipe.whl"]}, "neither a file nor a folder"),
        ({"strategy": "bayes", "files": ["/dev/zero"]}, "neither a file nor a folder"),
        ({"package": "pipe.whl"}, "neither a file nor a folder"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_player_that_cannot_be_read(player, why):
    os.mkfifo("pipe.whl")
    with pytest.raises(arena.ArenaError, match=why):
        arena.run(tournament(player, "random"))


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (lambda: arena.duel({}, "random"), "a value of type dict"),
        (lambda: arena.duel("scatter", "random", elo1="9"), "must be numbers"),
        (lambda: arena.sprt("5", 0, 1), "must be numbers"),
        (lambda: arena.sprt(10**400, 0, 1), "zero or more, up to"),
        (lambda: arena.ratings(GAMES, prior=1e18), "up to the limit"),
        (lambda: arena.ratings(GAMES, prior="1"), "prior must be"),
        (lambda: arena.run(5), "a path or a dict"),
    ],
)
def test_an_argument_of_the_wrong_kind(call, why):
    with pytest.raises(arena.ArenaError, match=why):
        call()


def test_infinite_params_reach_the_strategy_and_run_json_stays_json():
    Path("bot.py").write_text(
        "from arena_strategies.scatter import Scatter\nclass Bot(Scatter):\n"
        "    def __init__(self, x):\n        assert x[0] > 1e308"
    )
    player = {"strategy": "bot.py", "params": {"x": [float("inf"), float("nan")]}}
    folder = play(player).folder
    written = json.loads((folder / "run.json").read_text(), parse_constant=pytest.fail)
    assert written["players"][0]["entry"]["params"] == {"x": ["inf", "nan"]}
    assert play(player, resume=folder).is_complete


def test_names_that_look_the_same_get_a_warning(capsys):
    names = "a b", "a  b", "a\u00a0b", "a b\u200b", "ab"
    play(*({"strategy": "random", "name": name} for name in names), games=1, isolation="none")
    assert capsys.readouterr().err.count("look the same in the reports") == 3


def test_a_download_in_place_of_the_tournament_file_gets_the_line_to_write():
    with pytest.raises(ValueError, match=r'submissions = "lab2\.zip"'):
        arena.run("lab2.zip")
