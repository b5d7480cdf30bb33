"""Loading a game from its name and parameters, and judging whether Arena can play it."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import pyspiel

from arena.game import ORDINALS
from arena.text import counted, one_line

Parameters = dict[str, Any]
"""A wrapper's inner game is a nested dict, with the game's `name` among its parameters."""


@cache
def kinds() -> dict[str, Any]:
    """Map each game's name to what OpenSpiel says of it before it is loaded."""
    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def playable_by_default() -> list[str]:
    # Loading them all would take a second, so only those are loaded whose players are in doubt.
    names = []
    for name, kind in kinds().items():
        if kind.default_loadable and kind.max_num_players > 1 and not _unfit_kind(kind):
            with suppress(ValueError):
                if kind.min_num_players < 2 or kind.max_num_players > len(ORDINALS):
                    check_playable(load(name, {}), name, {})
                names.append(name)
    return names


def parse(spelling: str) -> tuple[str, Parameters]:
    """Read a game string, such as `hex(board_size=5)`."""
    with _openspiel_errors():
        parameters = dict(pyspiel.game_parameters_from_string(spelling))
    return parameters.pop("name"), parameters


def spell(name: str, parameters: Parameters) -> str:
    return str(pyspiel.game_parameters_to_string({**parameters, "name": name}))


def load(name: str, parameters: Parameters) -> Any:
    with _openspiel_errors():
        return pyspiel.load_game(name, parameters)


def loads_as(spelling: str, game: Any) -> bool:
    """Say whether a game string gives this game. A comma in a value, for one, cannot be spelled."""
    with suppress(ValueError), _openspiel_errors():
        other = pyspiel.load_game(spelling)
        other.new_initial_state(), game.new_initial_state()  # Some read parameters only now.
        return bool(other.get_parameters() == game.get_parameters())
    return False


def with_inner_games(name: str, parameters: Mapping[str, Any]) -> Iterator[str]:
    """Yield the game's name, and the names of the games that it wraps."""
    yield name
    for value in parameters.values():
        if isinstance(value, dict):
            yield from with_inner_games(value.get("name", ""), value)


def check_playable(game: Any, name: str, parameters: Parameters) -> None:
    """Raise `ValueError` with the reason if Arena cannot play a loaded game."""
    if not 2 <= (players := game.num_players()) <= len(ORDINALS):
        raise ValueError(
            f"it has {counted(players, 'player')}, and Arena seats 2 to {len(ORDINALS)}"
        )
    if reason := _unfit_kind(game.get_type()):
        raise ValueError(reason)
    if "add_noise" in with_inner_games(name, parameters):
        raise ValueError("its noise depends on the games played before, so no seed can repeat it")


def _unfit_kind(kind: Any) -> str:
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it samples chance inside itself, which no seed of ours can repeat"
    if not (kind.provides_information_state_string or kind.provides_observation_string):
        return "it cannot say in text what a player may know"
    return ""


@contextmanager
def _openspiel_errors() -> Iterator[None]:
    """Raise OpenSpiel's errors as `ValueError`, and keep it from printing them as well."""
    if sys.stderr:
        sys.stderr.flush()
    standard_error = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    except (RuntimeError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"OpenSpiel says: {one_line(str(error)).removesuffix('.')}") from None
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
