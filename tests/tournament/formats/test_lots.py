"""Without the secret, nothing that can be seen of a run's order tells who is who."""

from collections import Counter
from functools import cache
from itertools import combinations, permutations
from pathlib import Path
from unittest.mock import patch

import pytest

from arena.players.player import Player, PlayerSpec
from arena.results.summary import Summary
from arena.runner.prepare import chosen_format
from arena.tournament.config.settings import Settings
from arena.tournament.formats import Adaptive, Gauntlet, Knockout, RoundRobin, Swiss
from arena.tournament.formats.lots import Lots
from simulated import SimulatedRun, drawn, names, saved

NAMES = names(5)
SECRETS = [f"secret {number}" for number in range(60)]


def order_of_play(kind, secret):
    """Return the lineups of a run of draws, in which no result can break a tie."""
    lineups, next_blocks = [], type(kind).next_blocks

    def watched(*arguments):
        for block in next_blocks(*arguments):
            lineups.extend(game.players for game in block)
            yield block

    with (
        patch.object(SimulatedRun, "secret", secret),
        patch.object(type(kind), "next_blocks", watched),
    ):
        SimulatedRun(kind, NAMES, lambda players: (1 / len(players),) * len(players))
    return lineups


def signs(lineups, one, other):
    """Return what could set two players apart: 1 where it points to `one`, and -1 to `other`."""

    def sign(value):
        return (value > 0) - (value < 0)

    together = [sign(g.index(other) - g.index(one)) for g in lineups if one in g and other in g]
    games = [[n for n, lineup in enumerate(lineups) if name in lineup] for name in (one, other)]
    return {
        "sits first in their first game": together[0] if together else 0,
        "sits first more often": sign(sum(together)),
        "plays earlier": sign(games[1][0] - games[0][0]),
        "finishes earlier": sign(games[1][-1] - games[0][-1]),
        "plays more": sign(len(games[0]) - len(games[1])),
    }


def knockout(games, secret):
    players = [Player(name, PlayerSpec(package="*.whl")) for name in NAMES]
    settings = Settings("cup", Path(), format="knockout", games_per_pair=games)
    return chosen_format(settings, players, None, 2, "wins", secret)


FORMATS = {
    "round robin": lambda games, _: RoundRobin(games),
    "three seats": lambda games, _: RoundRobin(games, seats=3),
    "swiss": lambda games, _: Swiss(games, 2),
    "swiss for three": lambda games, _: Swiss(games, 2, seats=3),
    "knockout": knockout,
    "adaptive": lambda games, _: Adaptive(games, game_limit=24 * games),
}


@pytest.mark.slow
@pytest.mark.parametrize("games", [2, 3])
@pytest.mark.parametrize("kind", FORMATS)
def test_no_seat_pairing_or_order_of_play_favors_a_name(kind, games, monkeypatch):
    monkeypatch.setattr("arena.tournament.formats.knockout._TIE_BREAK_GAMES", 2)
    runs = [order_of_play(FORMATS[kind](games, secret), secret) for secret in SECRETS]
    for one, other in combinations(NAMES, 2):
        found = [signs(lineups, one, other) for lineups in runs]
        for what in found[0]:
            values = [each[what] for each in found]
            assert sum(values) ** 2 <= 13 * sum(map(abs, values)), (one, other, what)
    first_to_meet = Counter(frozenset(lineups[0]) for lineups in runs)
    assert max(first_to_meet.values()) < len(runs) / 3


def test_a_gauntlet_does_not_tell_whose_name_comes_before_the_baselines():
    runs = [order_of_play(Gauntlet(3, frozenset({"p01", "p02"})), secret) for secret in SECRETS]
    for name in ("p00", "p04"):
        for what in ("sits first in their first game", "sits first more often"):
            assert abs(sum(signs(lineups, name, "p02")[what] for lineups in runs)) < 25
    assert abs(sum(signs(lineups, "p00", "p04")["plays earlier"] for lineups in runs)) < 25


def test_an_even_round_robin_for_two_has_the_same_games_under_every_secret():
    def games(secret, **options):
        with patch.object(SimulatedRun, "secret", secret):
            return SimulatedRun(RoundRobin(4, **options), NAMES, drawn).games

    assert all(games(secret) == games("", has_old_rules=True) for secret in SECRETS[:5])


def test_players_who_tie_in_the_seeding_run_draw_lots_for_their_seeds(monkeypatch):
    monkeypatch.setattr("arena.runner.prepare.Summary", cache(Summary))
    seeding = saved(SimulatedRun(RoundRobin(2), NAMES[:3], drawn))
    players = [Player(name, PlayerSpec(name, number=n)) for n, name in enumerate(NAMES[:3])]
    settings = Settings("cup", Path(), format=Knockout.name)
    seeds = {chosen_format(settings, players, seeding, 2, "wins", s).seeds for s in SECRETS[:25]}
    assert seeds == set(permutations(NAMES[:3]))


def test_lots_with_no_secret_are_those_that_earlier_runs_were_planned_by():
    assert Lots().shuffled("abcde") == list("adbec")
