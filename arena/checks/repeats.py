"""Finding out before a run whether its games would only repeat."""

from collections.abc import Sequence
from dataclasses import replace
from math import factorial
from typing import NamedTuple

from arena.analysis.repeats import RepeatCounter
from arena.checks.trial import Trial
from arena.formats.base import Format
from arena.formats.blocks import Pairing
from arena.formats.matches import GameDigest
from arena.players.naming import distinct_names
from arena.plugins.games import find_game, game_errors
from arena.referee import openings
from arena.runner import dispatch, interrupts
from arena.storage.run_spec import RunSpec
from arena.workers.pool import WorkerPool, local_pool
from arena.workers.state import Variants
from arena.workers.tasks import PlayBlock

_MOST_GAMES, _MOST_OPENINGS = 20, 100
_ENOUGH_VARIETY = 0.8
"""The share of the games that must differ."""


class Repeating(NamedTuple):
    players: list[str]
    """Those who repeat their games against a copy of themselves."""
    games: int
    """How many games some players have together, at most."""
    beginnings: int
    """How many different openings and seat orders those have."""


def find_repeating(spec: RunSpec, kind: Format, trials: Sequence[Trial]) -> Repeating | None:
    """Return `None` unless enough players repeat themselves to fill the seats of a game."""
    sound = [each.player.name for each in trials if each.records and not each.records[-1].forfeits]
    games = kind.max_games(spec.names) if kind.stops_early else kind.games_per_pair
    game = find_game(spec.conditions.game, spec.conditions.rules)
    with game_errors(spec.conditions.game, game):
        if len(sound) < len(spec.seats) or openings.has_chance(game):
            return None
        rounds = range(1, min(games, 2 * _MOST_OPENINGS) + 1, 2)
        drawn = (openings.beginning(game, spec.conditions, ["", ""], n, {}) for n in rounds)
        different = len({seeds.opening for seeds in drawn})
    if isinstance(book := spec.conditions.openings, tuple):
        different = len(set(book))
    elif book and different > _ENOUGH_VARIETY * len(rounds):
        return None
    beginnings = factorial(len(spec.seats)) * different
    if beginnings > _ENOUGH_VARIETY * games:
        return None
    plain = replace(spec.conditions, openings=0, paired=False)
    with interrupts.deferred(), local_pool(replace(spec, conditions=plain, workers=1)) as workers:
        players = [name for name in sound if _repeats_itself(spec, name, workers)]
    return Repeating(players, games, beginnings) if len(players) >= len(spec.seats) else None


def _repeats_itself(spec: RunSpec, name: str, workers: WorkerPool) -> bool:
    """Play it against copies of itself with new seeds: for about a second, but at least twice."""
    copies = distinct_names([*spec.names, *[name] * (len(spec.seats) - 1)])[len(spec.names) :]
    variants = Variants(name, {copy: {} for copy in copies})
    block = [Pairing(number, number, (name, *copies)) for number in range(1, _MOST_GAMES + 1)]
    counter, played = RepeatCounter(), 0
    while played < 2:
        for record in dispatch.run_task(
            workers, PlayBlock(block[played:], False, variants)
        ).records:
            game, played = GameDigest.of(record), played + 1
            counter.add(game.players, game.deal, game.play, game.moves, game.points[0])
    return counter.distinct <= _ENOUGH_VARIETY * played
