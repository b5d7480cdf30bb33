"""A game for three, through the whole program."""

import json
from pathlib import Path

import pandas as pd
import pytest

import arena
from driving import bot, flat, strategy, tournament, write
from in_process import invoke, processes

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

KUHN = "openspiel:kuhn_poker(players=3)"
RELAY = """
import arena
from arena.game import Game, Picture, State
ORDER = [0, *[1, 2] * 60, 0]
class Relay(Game, State):
    seats, scores, setup, ply = ("a", "b", "c"), (0, 0, 0), None, 0
    to_move = property(lambda self: ORDER[self.ply])
    termination = property(lambda self: "finished" if self.ply == len(ORDER) else None)
    start = restore = lambda self, _: Relay()
    news_for = lambda self, seat: {"legal_moves": ["go"]}
    picture = lambda self, seat: Picture()
    def apply(self, move):
        self.ply += 1
        return move
@arena.hookimpl
def arena_game(name):
    return Relay() if name == "relay" else None
"""


def randoms(count):
    return [{"strategy": "random", "name": f"r{number}"} for number in range(count)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Four players, of whom one gives up whenever it holds the lowest card."""
    home = tmp_path_factory.mktemp("home")
    quitter = strategy(str(home / "quitter"), move="assert view.information_state[0] != '0'")
    write(tournament(quitter, *randoms(3), game=KUHN, games_per_pair=12), home / "t.toml")
    with processes("none"):
        return arena.run(home / "t.toml", out=home / "run")


def test_random_kuhn_poker_gives_each_seat_its_exact_mean_return():
    document = tournament(*randoms(3), game=KUHN, games_per_pair=12_000, isolation="none")
    means = arena.run(document).games[["score_1", "score_2", "score_3"]].mean()
    # That is three standard errors.
    assert list(means) == pytest.approx([15 / 64, -3 / 64, -3 / 16], abs=0.06)


def test_the_tables_follow_from_the_games(results):
    games, sides = results.games, results.player_games
    assert list(pd.read_csv(results.folder / "games.csv"))[-6:] == [
        *("detail", "player_3", "score_3", "points_1", "points_2", "points_3")
    ]
    assert (len(games), len(sides), sides.opponent.count()) == (48, 144, 0)
    assert set(sides.groupby(["player", "seat"], observed=True).size()) == {12}
    assert list(games.result) == list(sides.points[sides.seat == "first"])

    best = sides.groupby("game").points.transform("max")
    sides = sides.assign(
        wins=sides.points == 1, losses=sides.points < best, forfeits=sides.forfeited
    )
    own = sides.groupby("player", observed=True)
    table = results.standings.set_index("player").sort_index()
    for column in ("points", "wins", "losses", "forfeits"):
        assert list(table[column]) == list(own[column].sum())
    assert list(table.mean_score) == pytest.approx(list(own.score.mean()))
    assert list(table.mean_score_against) == pytest.approx(list(own.score_against.mean()))
    assert results.standings.mean_score.is_monotonic_decreasing

    met = sides.merge(sides, on="game").query("player_x != player_y")
    ahead = (met.points_x > met.points_y).groupby([met.player_x, met.player_y], observed=True).sum()
    assert list(results.pairs.wins) == list(ahead)
    wins = [(games.winner == games[f"player_{seat}"]).sum() for seat in (1, 2, 3)]
    assert list(results.seats.games) == [*wins, games.winner.isna().sum()]

    rated = arena.ratings(games).set_index("player").sort_index()
    assert list(table.elo_high) == pytest.approx(list(rated.elo_high))


def test_an_offender_is_last_with_the_worst_score_and_its_stand_ins_moves_are_not_its_own(results):
    forfeits = results.player_games.query("forfeited")
    assert len(forfeits) > 3
    assert set(zip(forfeits.player, forfeits.score, forfeits.points, strict=True)) == {
        ("quitter", -2, 0)
    }
    game, moves = forfeits.game.iloc[0], results.moves()
    assert set(moves.game[moves.player.isna()]) == set(forfeits.game)
    assert results.timing.moves.sum() == moves.player.count() + results.standings.forfeits.sum()

    text = flat(invoke("replay", results.folder, game, "--as", "third").stdout)
    assert "(stand-in)" in text
    assert "A stand-in took over" in text
    won = moves.groupby("game").last().join(results.games.set_index("game").player_1)
    game_won = won.query("game in @forfeits.game and player_1 == 'quitter' and score_1 != -2")
    text = invoke("replay", results.folder, game_won.index[0]).stdout
    assert text.rpartition("quitter (first) ")[2].startswith("-2,")
    line = json.loads(invoke("export", results.folder).stdout.splitlines()[game - 1])
    assert (line["forfeits"][0]["termination"], min(line["points"])) == ("error", 0)
    debugged = invoke("replay", results.folder, game, "--debug", "quitter", status=1)
    assert f"At move {line['forfeits'][0]['ply'] + 1}, the record says" in debugged.stdout


def test_the_games_are_the_same_with_one_worker_and_after_a_late_entry(results, capsys):
    home = results.folder.parent
    quitter = {"strategy": str(home / "quitter.py"), "name": "quitter"}
    small = arena.run(tournament(quitter, *randoms(2), game=KUHN, games_per_pair=7), workers=1)
    with processes("players", reports=False):
        again = arena.run(home / "t.toml", reuse=small.folder, workers=1, out="again")
    messages = capsys.readouterr().err
    assert "Copied 7 games" in messages
    assert messages.count("equally often") == messages.count("With 9, they would") == 1
    assert (again.folder / "games.csv").read_bytes() == (results.folder / "games.csv").read_bytes()


def test_eight_seats_fit_the_terminal():
    file = write(tournament(*randoms(8), game="openspiel:kuhn_poker(players=8)", games_per_pair=8))
    text = invoke("run", file, "--isolation", "none", "--workers", 1).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "eighth won" in text
    assert "games for each set of eight" in flat(text)


@pytest.mark.processes("players", reports=False)
def test_a_seat_is_watched_while_the_others_give_quick_answers(install):
    """The swelling starts 0.1 s after its move, and is over before its next."""
    install("relay", {"relay.py": RELAY}, {"relay": "relay"}, group="arena.plugins")
    swells = {**bot("faulty/swells_between_turns"), "name": "a"}
    busy = [{**bot("harmless/ponders", params={"busy": 0.006}), "name": name} for name in "bc"]
    document = tournament(swells, *busy, game="relay", games_per_pair=1, limits={"memory_mb": 60})
    assert arena.run(document).games.detail[0] == "a used more than its 60 MB of memory"


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["run", "two.toml"], "needs at least three players, one for each seat, and this has 2"),
        (["run", "default.toml"], "needs at least three players, and this game has 1 installed"),
        (["run", "huge.toml"], "more than the limit of 1,000,000,000. That is for 50"),
        (["duel", "random", "random", "--game", KUHN], "this game has 3 seats"),
        (["check", "random", "--game", KUHN, "--config", "frogs.toml"], 'has no key "size"'),
        (["new", "bot", "--game", "nothing"], 'no game "nothing"'),
    ],
)
def test_what_cannot_be_seated_gets_one_message_and_writes_nothing(command, why):
    write(tournament(*randoms(2), game=KUHN), "two.toml")
    write(tournament(game=KUHN), "default.toml")
    write(tournament(*randoms(50), game="openspiel:kuhn_poker(players=8)"), "huge.toml")
    write(tournament(rules={"size": 4}), "frogs.toml")
    [message] = invoke(*command, status=2).stderr.splitlines()
    assert why in message
    assert {path.suffix for path in Path().iterdir()} == {".toml"}


def test_check_tries_every_seat_and_shows_the_position_of_a_forfeit():
    text = invoke("check", "random", "--game", KUHN, "--strict").stdout
    assert "plays legal moves as first, as second and as third" in text
    strategy("late", move="assert view.seat < 2")
    text = flat(invoke("check", "late.py", "--game", KUHN, status=1).stdout)
    assert "The position before move 3, as third saw it" in text
    assert "--game 'openspiel:kuhn_poker(players=3)'" in text
    [saved] = Path("results").iterdir()
    assert arena.load(saved).is_complete
    quick = tournament(*randoms(3), game=KUHN, games_per_pair=12, isolation="none", workers=1)
    assert "12 games will take" in invoke("check", write(quick)).stdout


def test_a_person_plays_on_against_a_stand_in():
    strategy("late", move="assert view.seat < 2")
    options = "--game", KUHN, "--as", "second", "--seed", 1
    text = flat(invoke("play", "late.py", *options, input="1\n").stdout)
    assert "Bot (first) 0, you (second) 0, Bot (2) (third) 0" in text
    assert "Bot (2) raised AssertionError. A stand-in plays on." in text
    assert text.endswith("Bot wins.")


def test_play_game_needs_a_player_for_each_seat():
    with pytest.raises(ValueError, match="has 3 seats"):
        arena.play_game("random", "random", game=KUHN)
    players = arena.play_game("random", "random", "random", game=KUHN).players
    assert players == ("random", "random (2)", "random (3)")
