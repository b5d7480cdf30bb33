"""How often the 95% intervals are right, in made-up runs whose truth is known."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from math import log
from pathlib import Path
from random import Random
from statistics import NormalDist

from arena.game import Termination
from arena.players.player import Player, PlayerSpec
from arena.referee.conditions import Conditions, Limits
from arena.referee.openings import pair_of
from arena.referee.record import Record, Timing
from arena.results.storage import store
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.statistics.scale import ELO

_Play = Callable[[int], tuple[float, object, object]]
"""Gives the score of player a in a round, what tells its moves from others, and its deal."""
_STRENGTH = 0.2  # The mean score of a. One game's standard deviation is 1.


def paired_intervals_hold(luck: float, has_chance: bool, rng: Random) -> Iterator[bool]:
    """Yield whether the lead in Elo, the win rate and the lead in score hold the truth.

    `luck` is the share of the variance that a deal or an opening gives to the first seat. Below 0,
    it goes to one of the players in either seat.
    """
    deals = {pair_of(number): rng.gauss() for number in range(1, 61)}

    def by_score(number: int) -> tuple[float, object, object]:
        deal, side = deals[pair_of(number)], 1 if number % 2 or luck < 0 else -1
        noise = abs(luck) ** 0.5 * deal * side + (1 - abs(luck)) ** 0.5 * rng.gauss()
        return _STRENGTH + noise, deal, deal if has_chance else None

    def by_wins(number: int) -> tuple[float, object, object]:
        score, line, deal = by_score(number)
        return 1 if score > 0 else -1, line, deal

    rate = NormalDist().cdf(_STRENGTH)
    leader, low, high, rates = _lead(by_wins, 60, "wins", paired=True)
    yield low <= ELO * log(rate / (1 - rate)) * (1 if leader == "a" else -1) <= high
    yield rates[0] <= (rate if leader == "a" else 1 - rate) <= rates[1]
    leader, low, high, _ = _lead(by_score, 60, "score", paired=True)
    yield low <= 2 * _STRENGTH * (1 if leader == "a" else -1) <= high


def repeating_equals_are_settled(lines: int, rank_by: str, rng: Random) -> bool:
    """Each seat order has this many games that differ, and a coin decides once who wins each."""
    scores = {(side, line): rng.choice([-1, 1]) for side in (0, 1) for line in range(lines)}

    def play(number: int) -> tuple[float, object, object]:
        line = rng.randrange(lines)
        return scores[number % 2, line], line, None

    return _lead(play, 200, rank_by, paired=False)[1] > 0


def _lead(
    play: _Play, games: int, rank_by: str, paired: bool
) -> tuple[str, float, float, tuple[float, float]]:
    """Store the games. Return the leader, the ends of its lead, and those of its win rate."""

    def record(number: int) -> Record:
        (score, line, deal), order = play(number), 1 if number % 2 else -1
        players, scores = ("a", "b")[::order], (score, -score)[::order]
        timing, moves = (Timing(1, 0, 0),) * 2, (str(line), "b", "c")
        game = Record(
            players,
            scores,
            termination=Termination.FINISHED,
            setup=deal,
            moves=moves,
            timing=timing,
        )
        return game.numbered(number, number, pair=pair_of(number) if paired else None)

    players = tuple(Player(name, PlayerSpec(name)) for name in "ab")
    conditions = Conditions("frogfinder", {}, Limits(), "none", "seed", paired=paired)
    kind = RoundRobin(games, rank_by=rank_by)
    spec = RunSpec("cup", conditions, players, kind, ("x", "y"), 1, ".", {}, {}, {})
    with tempfile.TemporaryDirectory() as folder:
        store.create(Path(folder), replace(spec, rank_by=rank_by, zero_sum=True))
        with store.writing(Path(folder)) as writer:
            writer.add(map(record, range(1, games + 1)))
        row = Summary(SavedRun(Path(folder))).standings.iloc[0]
    return row.player, row.lead_low, row.lead_high, (row.win_rate_low, row.win_rate_high)
