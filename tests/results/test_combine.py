import gc
import shutil
from pathlib import Path

import pytest

import arena
from driving import ROOT, SMALL, strategy, tournament
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)


def run(out, *players, reuse=None, rules=SMALL, **settings):
    document = tournament(*players, rules=rules, isolation="none", workers=1, **settings)
    return arena.run(document, out=out, reuse=reuse, quiet=True)


@pytest.mark.slow
def test_versions_of_one_name_stay_apart_and_a_reused_game_counts_once():
    monday = run("monday", strategy("mine", move="print(1)"), "deducer", "random")
    tuesday = run("tuesday", strategy("mine"), "deducer", "random", reuse="monday")
    bolder = {"strategy": "bayes", "name": "deducer", "params": {"threshold": 0.1}}
    run("friday", bolder, "random", seed=2)
    both = arena.combine(["monday", tuesday, Path("friday")])
    assert dict(both.standings[["player", "games"]].values) == {
        "mine (monday)": 4,
        "mine (tuesday)": 4,
        "deducer (monday)": 6,
        "deducer (friday)": 2,
        "random": 8,
    }
    assert list(both.games.game) == list(range(1, 13))
    assert dict(both.games.run.value_counts()) == {"monday": 6, "tuesday": 4, "friday": 2}
    assert both.standings.elo.is_monotonic_decreasing
    players = both.players.set_index("player")
    assert list(players.run[["mine (monday)", "mine (tuesday)"]]) == ["monday", "tuesday"]
    assert players.log["mine (monday)"] == monday.players.set_index("player").log["mine"]

    row = both.games[both.games.run == "tuesday"].iloc[-1]
    moves = both.moves([row.game])
    assert list(moves.move) == list(tuesday.moves([row.run_game]).move)
    for frame in (moves, both.setups([row.game]), both.player_games.query("game == @row.game")):
        assert set(zip(frame.run, frame.run_game, strict=True)) == {("tuesday", row.run_game)}


@pytest.mark.slow
def test_other_seeds_count_again_even_where_the_moves_are_the_same():
    options = {"game": "prisoners_dilemma", "rules": {"turns": 2}}
    for folder, seed in (("a", 1), ("b", 2), ("c", 1)):
        run(folder, "defector", "pavlov", seed=seed, **options)
    together = arena.combine(["a", "b", "c"])
    assert list(together.games.run) == ["a", "a", "b", "b"]
    assert "Place goes by mean score" in repr(together)


@pytest.mark.slow
def test_place_goes_by_rating_where_wins_would_mislead():
    run("a", "deducer", "bayes", games_per_pair=40, rules={"size": 6, "frogs": 3})
    run("b", "deducer", "random", games_per_pair=400, rules={"size": 6, "frogs": 3})
    table = arena.combine(["a", "b"]).standings
    assert list(table.player) == ["bayes", "deducer", "random"]
    assert table.win_rate[0] < table.win_rate[1]


def test_players_that_no_games_connect_get_no_ratings_and_it_says_so():
    run("a", "deducer", "bayes")
    run("b", "scatter", "random")
    assert "No chain of games connects all the players" in repr(arena.combine(["a", "b"]))


@pytest.mark.slow
def test_it_warns_of_other_limits_and_names_one_code_under_two_names():
    run("a", "deducer", "old=bayes")
    run("b", "deducer", "new=bayes", limits={"move_seconds": 2})
    with pytest.warns(UserWarning, match=r"a and b have different \[limits\]"):
        assert "new and old have the same code and params" in repr(arena.combine(["a", "b"]))


def test_runs_of_other_games_or_rules_are_refused():
    run("a", "deducer", "random")
    run("b", "deducer", "random", rules={**SMALL, "size": 5})
    run("c", "defector", "pavlov", game="prisoners_dilemma", rules={"turns": 2})
    for given, message in [
        (["a", "b"], "a and b cannot be combined: size is 4 in the first, and 5 in the second"),
        (["a", "c"], "the game is frogfinder in the first, and prisoners_dilemma in the second"),
        (["a", "nowhere"], "nowhere is not a run"),
        ("a", "takes a list of runs"),
        ([], "at least one run"),
    ]:
        with pytest.raises(ValueError, match=message):
            arena.combine(given)


def test_one_released_run_combines_to_itself_and_leaves_no_folder_behind():
    for name in ("format-1", "format-1-unfinished"):
        shutil.copytree(ROOT / "tests/stores" / name, name)
    alone, combined = arena.load("format-1"), arena.combine(["format-1", "format-1"])
    assert combined.games.drop(columns=["run", "run_game"]).equals(alone.games)
    assert combined.pairs.equals(alone.pairs)
    assert (combined.is_complete, arena.combine(["format-1-unfinished"]).is_complete) == (
        True,
        False,
    )
    folder = combined.folder
    del combined
    gc.collect()
    assert not folder.exists()


@pytest.mark.slow
@pytest.mark.processes("none")
def test_it_is_published_by_rating_and_is_not_resumed_as_a_round_robin():
    both = arena.combine([run("a", "deducer", "random"), run("b", "scatter", "random")])
    shutil.copytree(both.folder, "both")
    invoke("publish", "both", "--out", "site")
    assert "Place goes by rating" in Path("site/public/index.html").read_text()
    with pytest.raises(arena.ArenaError, match="not the folder of a tournament or a duel"):
        arena.run(tournament("deducer", "random", "scatter", rules=SMALL), resume="both")
