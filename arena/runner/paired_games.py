"""A run's openings and pairs: from the settings to checked `Conditions`."""

import inspect
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError, error_prefix
from arena.game import Game
from arena.referee import openings
from arena.referee.conditions import Book, Conditions
from arena.referee.openings import TRIES_BEFORE_A_RUN, Unplayable
from arena.referee.own_game import defining_class
from arena.referee.plugins.games import game_errors
from arena.results.storage.folders import display_path
from arena.tournament.config import values
from arena.tournament.config.book import read_book
from arena.tournament.config.settings import Settings


def with_pairs(conditions: Conditions, settings: Settings, game: Game) -> Conditions:
    """Add the openings and the pairing, or raise `InputError` if they cannot be played."""
    with game_errors(conditions.game, game):
        wanted = _games_own(game) if settings.openings is None else settings.openings
        if not (wanted or settings.paired):
            return conditions
        cause = "openings" if wanted else "paired deals"
        if len(game.seats) != 2:
            cure = "Set openings = 0" if wanted else "Leave paired out"
            raise InputError(
                f"{cause} need a game for two, and this one has {len(game.seats)} seats. {cure}."
            )
        if settings.paired is False:
            raise InputError(
                "each opening is played from both seats, so openings do not go with paired = "
                "false. Leave paired out, or set openings = 0."
            )
        if conditions.isolation == "none" and (game.has_secrets or openings.has_chance(game)):
            raise InputError(
                f'{cause} need isolation "process" or "sandbox" in a game with chance or secrets. '
                'Under "none", a strategy could use what it saw in one game of a pair in the other.'
            )
        return replace(conditions, paired=True, openings=_checked(wanted, game))


def require_whole_pairs(conditions: Conditions, label: str, games: int) -> None:
    if conditions.paired and games % 2:
        what = "opening" if conditions.openings else "deal"
        raise InputError(
            f"{label} is {games}, but each {what} is played from both seats, so it must be even. "
            f"Make it {games + 1}."
        )


def _games_own(game: Game) -> int | str:
    try:
        own = values.openings(game.openings)
    except ValueError as error:
        raise ValueError(f"openings {error}") from None
    if isinstance(own, int):
        return own
    return str(Path(inspect.getfile(defining_class(game))).parent / own)


def _checked(wanted: int | str | Book, game: Game) -> int | Book:
    if isinstance(wanted, str):
        with error_prefix(f"the book {display_path(Path(wanted))}"):
            return tuple(_line(game, *each) for each in read_book(Path(wanted)).items())
    if wanted and isinstance(wanted, int):
        try:
            openings.random_opening(game, 0, wanted, "", TRIES_BEFORE_A_RUN)
        except Unplayable as error:
            raise InputError(
                f"openings = {wanted} is more moves than this game lasts. In "
                f"{TRIES_BEFORE_A_RUN} tries, {error}. Lower it."
            ) from None
    return wanted


def _line(game: Game, place: str, moves: list[str]) -> tuple[str, ...]:
    try:
        return openings.book_opening(game, 0, moves, TRIES_BEFORE_A_RUN)[1]
    except Unplayable as error:
        hint = " Put commas between the moves." if len(moves) == 1 and " " in moves[0] else ""
        raise InputError(f"{place}: {str(error).removesuffix('.')}.{hint}") from None
