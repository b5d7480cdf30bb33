"""A module with a function `choose_move` is a strategy."""

import importlib.util
from pathlib import Path

import pytest

import arena
from classroom import lay_out
from driving import SMALL, flat, forfeits, log, play
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)

SHORTEST = "def choose_move(view):\n    return view.legal_moves[0]\n"
WITH_PARAMS = """\
def choose_move(view, rng, index, seen=()):
    seen.append(index)
    print("seen", len(seen) == (len(view.history) + 2) // 2)
    return view.legal_moves[index]

def game_over(view):
    print("over")
"""


def game(first):
    return arena.play_game(first, "random", rules=SMALL, seed=1)


def test_a_file_a_module_and_a_function_play_the_same_game_under_their_own_names():
    Path("first.py").write_text(SHORTEST)
    spec = importlib.util.spec_from_file_location("other", "first.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    games = [
        game(each) for each in ("first.py", "first.py:choose_move", module, module.choose_move)
    ]
    assert [each.players[0] for each in games] == ["first", "first", "first", "choose_move"]
    assert len({each.moves for each in games}) == 1
    assert games[0].termination == "finished"


def test_a_function_that_has_slipped_out_of_its_class_is_told_so():
    Path("bot.py").write_text("class Bot: ...\n" + SHORTEST.replace("(view", "(self, view"))
    with pytest.raises(TypeError, match=r'bot\.choose_move takes "self".*Indent it'):
        game("bot.py")


@pytest.mark.slow
def test_params_are_its_keywords_and_fresh_for_each_game():
    lay_out(".", {"last.py": WITH_PARAMS, "chess.py": f"plays = 'chess'\n{SHORTEST}"})
    right = {"strategy": "last.py", "params": {"index": -1, "seen": []}}
    wrong = {"strategy": "last.py", "name": "typo", "params": {"indx": 0}}
    results = play(right, wrong, "chess.py")
    assert forfeits(results) == []
    assert log(results, "last").count("over") == 2
    assert "seen True" in log(results, "last") and "seen False" not in log(results, "last")
    reasons = results.players.set_index("player").reason
    assert 'takes no param "indx". Did you mean "index"?' in reasons["typo"]
    assert "does not play this game" in reasons["chess"]


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_an_entry_point_may_name_the_module_or_the_function(install):
    text = SHORTEST.replace(":\n", ':\n    """Takes the first."""\n')
    install("pond", {"pond.py": text}, {"newt": "pond", "toad": "pond:choose_move"})
    results = play("newt", "toad")
    assert (len(results.standings), forfeits(results)) == (3, [])
    assert flat(invoke("list").stdout).count("pond 1.0 Takes the first.") == 2


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_a_function_in_memory_plays_a_duel():
    def greedy(view):
        return view.legal_moves[0]

    results = arena.duel(greedy, "random", config={"rules": SMALL}, max_games=2, workers=1).results
    assert (sorted(results.standings.player), forfeits(results)) == (["greedy", "random"], [])
