"""Forfeits in games that go on: with more than two seats, or ranked by score."""

from functools import partial

import pytest

from arena.dilemma.view import Observer
from arena.game import Termination
from arena.referee import loop, replay
from arena.referee.conditions import Limits
from arena.referee.plugins.games import find_game
from arena.referee.seat import Forfeit
from arena.referee.seeds import game_seeds
from arena.sandbox.host.strategy import LoadedStrategy
from arena_strategies.dilemma import Cooperator
from arena_strategies.random import RandomMoves

DILEMMA = find_game("prisoners_dilemma", {"turns": 50, "sucker": -1})
KUHN = find_game("openspiel:kuhn_poker", {"players": 3})
FROGS = find_game("frogfinder", {"size": 5, "frogs": 2})


class Quits(Cooperator):
    """Crashes after this many moves, or while it is constructed."""

    def __init__(self, after, endings=None):
        if after is None:
            raise Forfeit(Termination.ERROR, "never began")
        self.left, self.endings = after, [] if endings is None else endings

    def choose_move(self, view):
        if not self.left:
            raise Forfeit(Termination.CRASH, "crashed")
        self.left -= 1
        return view.legal_moves[0]

    def game_over(self, view):
        self.endings.append(view)


def play(game, *strategies, rank_by="score", seed="1"):
    names = tuple("abc"[: len(strategies)])
    seats = [LoadedStrategy(make, game.observer, Limits()) for make in strategies]
    return loop.Referee(game, names, seats, game_seeds(seed, names, 1, {}), rank_by=rank_by).play()


def test_the_other_player_plays_a_whole_game_and_the_offender_gets_the_worst_score():
    endings = []
    game = play(DILEMMA, Cooperator, partial(Quits, 3, endings))
    played = game.moves[1::2]
    assert (len(game.moves), played[:3], set(played[3:])) == (100, ("C",) * 3, {"C", "D"})
    assert game.scores == (3 * played.count("C") - played.count("D"), -50)
    assert (game.termination, game.forfeits) == ("crash", ((7, 1, "crash", "b crashed"),))
    assert [len(view.my_moves) for view in endings] == [3]
    assert replay.ending(game).endswith(
        "A stand-in took over at move 8 (crash): b crashed. As the penalty, b gets the lowest "
        "score, whatever the position shows."
    )
    assert [ply for ply in range(2, 12, 2) if not game.chooser(1, ply)] == [8, 10]


def test_two_seats_that_play_for_the_win_stop_at_the_forfeit():
    game = play(DILEMMA, Cooperator, partial(Quits, 3), rank_by="wins")
    assert (len(game.moves), game.scores, game.winner) == (7, (9, 9), "a")
    assert replay.ending(game) == "a wins by forfeit (crash): b crashed"


@pytest.mark.parametrize("seed", "123")
@pytest.mark.parametrize("after", [None, 0])
def test_a_stand_in_plays_as_random_would_with_that_seats_seed(seed, after):
    healthy = play(KUHN, RandomMoves, RandomMoves, RandomMoves, rank_by="wins", seed=seed)
    game = play(KUHN, RandomMoves, partial(Quits, after), RandomMoves, rank_by="wins", seed=seed)
    assert game.moves == healthy.moves
    assert (game.scores, game.points[1]) == ((healthy.scores[0], -2, healthy.scores[2]), 0)


def test_a_stand_in_catches_up_on_news_that_is_sent_only_once():
    games = [play(FROGS, partial(Quits, 4), RandomMoves, seed=str(seed)) for seed in range(20)]
    late = [game for game in games if game.forfeits and len(game.moves) > 10]
    assert len(late) > 5
    for game in late:
        *_, (_, _, last) = replay.steps(FROGS, game)
        # Frog Finder declares no worst score, so the offender gets the lowest at the table.
        assert game.scores == (min(last.scores), last.scores[1])
        assert (game.winner, last.termination) == ("b", "finished")


def test_a_stand_in_observes_each_turn_once(monkeypatch):
    turns, observe = [], Observer.observe

    def noting(observer, news):
        turns.append((observer, len(news["my_moves"])))
        return observe(observer, news)

    monkeypatch.setattr(Observer, "observe", noting)
    play(DILEMMA, partial(Quits, 3), Cooperator)
    stand_ins = list(dict(turns))[-1]
    assert [turn for observer, turn in turns if observer is stand_ins] == list(range(50))


def test_offenders_share_last_place():
    game = play(KUHN, partial(Quits, 0), RandomMoves, partial(Quits, None))
    assert (game.points, game.forfeits[0].seat, game.termination) == ((0.25, 1, 0.25), 0, "crash")
    assert game.detail == "a crashed; c never began"
