"""Quick random games of a user's game, which find the commonest mistakes and name their lines."""

import random
import sys
from collections.abc import Iterator
from copy import deepcopy
from hashlib import sha256
from random import Random
from typing import Any, NamedTuple

from arena.errors import GameError
from arena.game import Game, Observer, SimpleGame, State, Termination
from arena.game.places import last_frame_in, place
from arena.game.simple.adapter import SimpleAdapter, progress_of, random_move
from arena.game.simple.mistakes import mistake
from arena.game.views import is_plain
from arena.referee.observer import import_object
from arena.referee.own_game import defining_class

_COPIES_A_GAME = 20


class Turn(NamedTuple):
    state: State
    """One object for the whole game."""
    view: Any
    legal_moves: list[str]


class Playout(NamedTuple):
    moves: int
    movers: set[int]
    digest: str
    """Of the legal moves and the scores. It must be the same in every process."""


def turns(game: Game, state: State, seed: int) -> Iterator[Turn]:
    """Make random moves, and yield each position before its move."""
    observers: list[Observer] = [import_object(game.observer)() for _ in game.seats]
    rng = Random(f"moves {seed}")
    while state.termination is None:
        if isinstance(game, SimpleAdapter):
            progress_of(state).require_plain(state.to_move)
        observer = observers[state.to_move]
        view = observer.observe(state.news_for(state.to_move))
        legal = sorted(map(observer.spell, view.legal_moves))
        yield Turn(state, view, legal)
        state.apply(rng.choice(legal))


def play_out(game: Game, seed: int, max_moves: int) -> Playout:
    definition, generator = defining_class(game), random.getstate()
    class_values = _class_values(definition)
    try:
        playout = _play_out(game, seed, max_moves)
    finally:  # Either of these can be the cause of any other error.
        if random.getstate() != generator:
            _refuse_global_random(game, seed, max_moves)
        for name, value in _class_values(definition).items():
            if value != class_values.get(name, value):
                text = (
                    f"{name} is set in the class, so all games share it, and a game changes it. "
                    f"Set self.{name} in __init__ instead. If it is only a cache, call it _{name}."
                )
                raise mistake(definition, "", text)
    return playout


def _play_out(game: Game, seed: int, max_moves: int) -> Playout:
    state, digest, moves, movers = game.start(Random(seed)), sha256(), 0, set()
    for moves, turn in enumerate(turns(game, state, seed), 1):
        if moves > max_moves:
            cure = "Set termination once it is over, or to Termination.MOVE_LIMIT."
            raise _endless(game, max_moves, cure)
        movers.add(state.to_move)
        digest.update(ascii((state.to_move, turn.legal_moves)).encode())
        if isinstance(game, SimpleAdapter) and not game.has_secrets and moves <= _COPIES_A_GAME:
            _check_copy(turn.view.state())
    is_cut_off = state.termination == Termination.MOVE_LIMIT
    if is_cut_off and isinstance(game, SimpleAdapter) and not game.has_move_limit:
        cure = (
            "legal_moves must return no moves once the game is over. If play can go on for ever, "
            "set a limit in the class, as in max_moves = 200."
        )
        raise _endless(game, progress_of(state).turns, cure)
    digest.update(ascii(list(state.scores)).encode())
    return Playout(moves, movers, digest.hexdigest())


def _endless(game: Game, moves: int, cure: str) -> GameError:
    text = f"the game does not end: it is not over after {moves:,} random moves. {cure}"
    return mistake(defining_class(game), "legal_moves", text)


def _class_values(definition: type) -> dict[str, Any]:
    values = {name: getattr(definition, name) for name in dir(definition) if name[0] != "_"}
    return {n: repr(v) for n, v in values.items() if type(v) in (list, dict, set)}


def _check_copy(game: SimpleGame) -> None:
    before, twin = deepcopy(_public(game)), game.copy()
    if type(twin) is not type(game) or twin is game or _public(twin) != before:
        raise mistake(type(game), "copy", "copy() must return a new game at the same position.")
    twin.play(random_move(twin, Random(0)))
    if _public(game) != before:
        text = "a move in a copy changes the original too. Copy each row of a board, not the board."
        raise mistake(type(game), "copy", text)


def _public(game: SimpleGame) -> dict[str, Any]:
    return {name: v for name, v in vars(game).items() if name[0] != "_" and is_plain(v)}


class _GlobalRandom(BaseException):
    """It is no `Exception`, so that the game does not catch it."""


def _refuse_global_random(game: Game, seed: int, max_moves: int) -> None:
    """Play the game again, and stop it where it first calls the generator of `random`."""

    def watch(frame: object, event: str, function: object) -> None:
        if event == "c_call" and getattr(function, "__self__", None) is generator:
            raise _GlobalRandom

    generator, profiler = getattr(random.random, "__self__", None), sys.getprofile()
    definition, frame = defining_class(game), None
    sys.setprofile(watch)
    try:
        _play_out(game, seed, max_moves)
    except _GlobalRandom as error:
        frame = last_frame_in(definition.__module__, error)
    finally:
        sys.setprofile(profiler)
    text = (
        "the game uses the global random module, so it could not be replayed. Take all chance "
        "from the rng that the game is given, as in rng.randint(1, 6). To draw later in the "
        "game, keep it as self.rng."
    )
    if frame:
        raise GameError(f"{place(frame.filename, frame.lineno)}: {text}\n    {frame.line}")
    raise mistake(definition, "", text)
