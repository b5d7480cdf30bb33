"""`arena.play_game`: one game in this process, for tests and notebooks."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from arena.errors import InputError
from arena.players.game_code import GivenGame
from arena.players.in_process_imports import private_imports
from arena.players.naming import distinct_names
from arena.players.pipeline import Intake
from arena.players.player import Runnable
from arena.players.resolve import resolve
from arena.referee.conditions import Limits
from arena.referee.loop import Referee
from arena.referee.plugins.games import DEFAULT_GAME
from arena.referee.record import Record
from arena.referee.seeds import game_seeds
from arena.sandbox.host import functions
from arena.sandbox.host.generators import saved_generators
from arena.sandbox.host.shared_process import load_beside_others
from arena.sandbox.host.source import load
from arena.sandbox.host.strategy import LoadedStrategy
from arena.tournament.config.settings import checked_game, parse_player


def play_game(
    first: object,
    second: object,
    *others: object,
    seed: int | str | None = None,
    game: GivenGame = DEFAULT_GAME,
    rules: Any = None,
) -> Record:
    """Play one game in this process, and return its record.

    No limit is enforced, and a strategy's exception reaches the caller. An illegal move forfeits.

    Args:
        first: The player in the first seat: a class, an instance, a function or a name.
        second: The player in the second seat.
        others: The players in any further seats.
        seed: A number or text. The same seed gives the same deal, whoever plays it.
        game: The game's name, file or class.
        rules: Changes to the game's rules, as a dict or as the game's `Rules`.

    >>> arena.play_game("random", "deducer", seed=1).winner
    'deducer'
    """
    rules = asdict(rules) if is_dataclass(rules) and not isinstance(rules, type) else rules
    name, chosen = checked_game(game, rules)
    given = first, second, *others
    if len(given) != len(chosen.seats):
        raise InputError(f"{name} has {len(chosen.seats)} seats, so it needs as many players.")
    entered = [_resolved(each) if isinstance(each, str) else each for each in given]
    players = [player for player in entered if isinstance(player, Runnable)]
    # The seats' names stand in for the players', so that a seed is one deal whoever plays it.
    seed = secrets.token_hex(16) if seed is None else str(seed)
    seeds = game_seeds(seed, chosen.seats, 1, {})
    with private_imports(players):
        names, seats = zip(*(_name_and_seat(e, chosen.observer) for e in entered), strict=True)
        with _global_generators_restored():
            return Referee(
                chosen, distinct_names(names), seats, seeds, rank_by=chosen.rank_by
            ).play()


def _resolved(given: str) -> Runnable:
    def refuse(name: str, _: object = None) -> NoReturn:
        raise InputError(f"{name} is a program, which needs a process. Use arena.duel.")

    player = resolve(parse_player(given), Path.cwd(), Intake(building=refuse))
    if not isinstance(player, Runnable):
        raise InputError(f"{player.name}: {player.exclusion and player.exclusion.message}")
    if player.program:
        refuse(player.name)
    return player


def _name_and_seat(given: object, observer: str) -> tuple[str, LoadedStrategy]:
    if not isinstance(given, Runnable):
        make = functions.strategy_factory(given, lambda: given)
        return functions.name_of(given), LoadedStrategy(make, observer, Limits())
    source, params = given.source, given.spec.params

    def loaded() -> LoadedStrategy:
        return LoadedStrategy(partial(load(source), **params), observer, Limits())

    return given.name, load_beside_others(source, loaded)


@contextmanager
def _global_generators_restored() -> Iterator[None]:
    """A game seeds the global generators, and the caller's random numbers must not repeat."""
    restore = saved_generators()
    try:
        yield
    finally:
        restore()
