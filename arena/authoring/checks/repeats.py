"""Finding out before a run whether its games would only repeat."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import factorial
from typing import NamedTuple

from arena.authoring.checks.estimate import Timings
from arena.authoring.checks.jobs import Deadline, OutOfTime, jobs_at_once, side_by_side
from arena.players.naming import distinct_names
from arena.referee import openings
from arena.referee.plugins.games import game_errors, game_of
from arena.results.storage.run_spec import RunSpec
from arena.runner import dispatch
from arena.runner.listener import Listener
from arena.runner.workers.pool import WorkerPool
from arena.runner.workers.state import Variants
from arena.runner.workers.tasks import PlayBlock
from arena.tournament.formats.base import Format
from arena.tournament.formats.blocks import Pairing
from arena.tournament.formats.matches import GameDigest
from arena.tournament.statistics.repeats import RepeatCounter

_MOST_GAMES, _MOST_OPENINGS = 20, 100
_ENOUGH_VARIETY = 0.8
"""The share of the games that must differ."""


class Repeating(NamedTuple):
    players: list[str]
    """Those who repeat their games against a copy of themselves."""
    untried: list[str]
    """Those for whom there was no time to find out."""
    games: int
    """How many games some players have together, at most."""
    beginnings: int
    """How many different openings and seat orders those have."""


def find_repeating(
    timings: Timings, schedule: Format, deadline: Deadline, listener: Listener
) -> Repeating | None:
    """Return `None` unless enough players may repeat themselves to fill the seats of a game."""
    spec, seats = timings.spec, len(timings.spec.seats)
    sound = [name for name, tryout in timings.tryouts.items() if not tryout.records[-1].forfeits]
    games = schedule.max_games(spec.names) if schedule.stops_early else schedule.games_per_pair
    game = game_of(spec.conditions)
    with game_errors(spec.conditions.game, game):
        if len(sound) < seats or openings.has_chance(game):
            return None
        rounds = range(1, min(games, 2 * _MOST_OPENINGS) + 1, 2)
        drawn = (openings.beginning(game, spec.conditions, ["", ""], n, {}) for n in rounds)
        different = len({seeds.opening for seeds in drawn})
    if isinstance(book := spec.conditions.openings, tuple):
        different = len(set(book))
    elif book and different > _ENOUGH_VARIETY * len(rounds):
        return None
    beginnings = factorial(seats) * different
    if beginnings > _ENOUGH_VARIETY * games:
        return None
    plain = replace(spec, conditions=replace(spec.conditions, openings=0, paired=False), workers=1)

    def repeats(name: str) -> bool | None:
        if timings.has_time_for((name,) * seats, 2, deadline):
            with suppress(OutOfTime), deadline.pool(plain) as workers:
                return _repeats_itself(spec, name, workers)
        return None

    order = sorted(sound, key=lambda name: timings.seconds_a_game((name,) * seats))
    jobs = [("Looking for repeated games", partial(repeats, name)) for name in order]
    results = side_by_side(jobs, jobs_at_once(spec), deadline, listener)
    found = dict(zip(order, results, strict=True))
    players, untried = [n for n in sound if found[n]], [n for n in sound if found[n] is None]
    if len(players) + len(untried) < seats:
        return None
    return Repeating(players, untried, games, beginnings)


def _repeats_itself(spec: RunSpec, name: str, workers: WorkerPool) -> bool:
    """Play it against copies of itself with new seeds: for about a second, but at least twice."""
    copies = distinct_names([*spec.names, *[name] * (len(spec.seats) - 1)])[len(spec.names) :]
    variants = Variants(name, {copy: {} for copy in copies})
    block = [Pairing(number, number, (name, *copies)) for number in range(1, _MOST_GAMES + 1)]
    counter, played = RepeatCounter(), 0
    while played < 2:
        records = dispatch.run_task(workers, PlayBlock(block[played:], variants=variants)).records
        played += len(records)
        for game in map(GameDigest.of, records):
            counter.add(game.players, game.deal, game.play, game.moves, game.points[0])
    return counter.distinct <= _ENOUGH_VARIETY * played
