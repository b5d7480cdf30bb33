"""Noticing that one seat's view of a simple game shows what was dealt to another."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import islice, permutations
from random import Random
from typing import Any

from arena.game.places import place_of
from arena.game.simple.adapter import SimpleAdapter, progress_of
from arena.runner.game_trial.playouts import turns

_DEALS, _MOVES = 8, 40


def warnings(game: SimpleAdapter) -> Iterator[str]:
    """A secret is taken to be an attribute with an entry for each seat, which chance fills.

    One seat's entry is replaced by that of another deal, and the other seats' views are compared.
    """
    seats = range(len(game.seats))
    deals = [vars(progress_of(game.start(Random(seed))).game) for seed in range(_DEALS)]
    for name in deals[0]:
        values = [deal.get(name) for deal in deals]
        if all(_is_by_seat(value, seats) for value in values) and (
            key := _leak(game, name, values)
        ):
            yield (
                f"{place_of(game.definition, 'view')}: a seat's view changes with what self.{name} "
                f"has for another seat, in {key}. If that is a secret, show only "
                f"self.{name}[seat]."
            )


def _is_by_seat(value: Any, seats: range) -> bool:
    if isinstance(value, dict):
        return value.keys() == set(seats)
    return isinstance(value, list | tuple) and len(value) == len(seats)


def _leak(game: SimpleAdapter, name: str, deals: list[Any]) -> str:
    seats = range(len(game.seats))
    for seed in range(_DEALS):
        for turn in islice(turns(game, game.start(Random(seed)), seed), _MOVES):
            played = progress_of(turn.state).game
            for viewer, owner in permutations(seats, 2):
                other = deals[seed - 1][owner]
                # A game may fail on entries that no deal could give together.
                with suppress(Exception):
                    # Once a move has changed the entry, its size and the change may be public.
                    is_as_dealt = getattr(played, name)[owner] == deals[seed][owner]
                    if is_as_dealt and (key := _difference(played, name, owner, other, viewer)):
                        return key
    return ""


def _difference(game: Any, name: str, owner: int, other: Any, viewer: int) -> str:
    entries, twin = getattr(game, name), copy(game)
    changed: Any = dict(entries) if isinstance(entries, dict) else list(entries)
    changed[owner] = other
    setattr(twin, name, tuple(changed) if isinstance(entries, tuple) else changed)
    seen, now = game.view(viewer), twin.view(viewer)
    return next((f'"{key}"' for key in seen if seen[key] != now.get(key)), "")
