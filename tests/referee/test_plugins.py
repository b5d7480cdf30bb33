"""Games of every kind, through the conformance test and through the whole program."""

import pytest

import arena
from driving import code_blocks, tournament
from in_process import invoke, processes

pytestmark = pytest.mark.processes("none", reports=False)

PLAYERS = "random", {"strategy": "random", "name": "other"}


@pytest.fixture(autouse=True)
def plugins(pig, install):
    files = {"matches.py": code_blocks("docs/reference/games.md", "python")[0]}
    install("matches", files, {"matches": "matches"}, group="arena.plugins")


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("frogfinder", {"size": 6}),
        ("prisoners_dilemma", {"turns": 25, "noise": 0.2}),
        ("pig", {}),
        ("matches", {}),
    ],
)
@pytest.mark.slow
def test_the_projects_own_games_keep_the_promises(name, rules):
    arena.check_game(name, rules, games=5)


@pytest.mark.parametrize("name", ["pig", "matches", "openspiel:kuhn_poker"])
@pytest.mark.slow
def test_a_game_goes_through_the_whole_program(name):
    document = tournament(*PLAYERS, game=name, games_per_pair=12)
    with processes("all"):
        results = arena.run(document, out="run", workers=1)
    assert results.games.equals(arena.run(document, isolation="none", workers=1).games)
    assert set(results.games.termination) == {"finished"}
    last = results.moves().groupby("game").last()
    assert list(last.score_1) == list(results.games.score_1)
    assert list(last.ply) == list(results.games.moves)
    assert f"Move {last.ply[1]} of" in invoke("replay", "run", 1).stdout
    rows = invoke("export", "run", "--format", "csv").stdout.splitlines()
    assert len(rows) == results.games.moves.sum() + 1
    assert ",-bank" not in "".join(rows)


def test_turns_repeat_the_second_seat_starts_and_scores_are_fractions():
    results = arena.run(tournament(*PLAYERS, game="pig", games_per_pair=20), workers=1)
    moves = results.moves()
    assert list(moves.query("ply == 1").player) == list(results.games.player_2)
    assert (moves.groupby("game").player.shift() == moves.player).any()
    assert (results.games.score_1 % 1 != 0).any()


def test_a_game_that_is_no_subclass_is_told_to_be_one(install):
    code = code_blocks("docs/reference/games.md", "python")[0].replace("Matches(Game)", "Matches")
    code = code.replace('"matches"', '"duck"') + (
        "Matches.seats, Matches.observer = ('a', 'b'), Game.observer\n"
        "Matches.rules = Matches.move_columns = {}\n"
        "Matches.with_rules = lambda self, rules: self"
    )
    install("duck", {"duck.py": code}, {"duck": "duck"}, group="arena.plugins")
    with pytest.raises(arena.ArenaError, match=r"must be a subclass of arena\.game\.Game"):
        arena.play_game("random", "random", game="duck")
