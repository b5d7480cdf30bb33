"""How a game begins: the deal that a pair of games shares, and the opening's moves."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from hashlib import sha256
from random import Random

from arena.game import Game, IllegalMove, Observer, State
from arena.referee.conditions import Conditions
from arena.referee.observer import import_object
from arena.referee.seeds import GameSeeds, game_seeds
from arena.referee.values import to_json
from arena.text import counted, one_line

TRIES_BEFORE_A_RUN = 100
_TRIES_IN_A_RUN = 10_000  # Far more, so that an opening that passed the check cannot stop a run.
_GAMES_TO_FIND_CHANCE, _MOVES_TO_FIND_CHANCE = 8, 300


class Unplayable(ValueError):
    """No game can begin with this opening. The message says why."""


def pair_of(round_number: int) -> int:
    """Rounds 1 and 2 are the first pair, rounds 3 and 4 the second, and so on."""
    return (round_number + 1) // 2


def beginning(
    game: Game,
    conditions: Conditions,
    names: Sequence[str],
    round_number: int,
    revisions: Mapping[str, int],
) -> GameSeeds:
    """Return the seeds and the opening of a run's game between players in this seat order."""
    seed, openings = conditions.phase_seed, conditions.openings
    seeds = game_seeds(seed, names, round_number, revisions)
    if not conditions.paired:
        return seeds
    pair = pair_of(round_number)
    deal, moves = game_seeds(seed, sorted(names), 2 * pair - 1, revisions).deal, tuple[str, ...]()
    # The names have no part in the opening, so that every two players get the same ones.
    if not isinstance(openings, int):
        line = openings[_book_order(seed, len(openings))[(pair - 1) % len(openings)]]
        deal, moves = book_opening(game, deal, line)
    elif openings:
        deal, moves = random_opening(game, deal, openings, json.dumps([seed, pair]))
    return GameSeeds(deal, seeds.players, moves)


def book_opening(
    game: Game, deal: int, line: Sequence[str], tries: int = _TRIES_IN_A_RUN
) -> tuple[int, tuple[str, ...]]:
    """Return a deal that allows this line, and the line's moves as the game records them."""
    return _first_playable(game, deal, lambda state, _: _follow(state, line), tries)


def random_opening(
    game: Game, deal: int, length: int, key: str, tries: int = _TRIES_IN_A_RUN
) -> tuple[int, tuple[str, ...]]:
    """Return a deal, and this many random moves that do not end its game."""

    def draw(state: State, attempt: int) -> list[str]:
        moves = _random_moves(game, state, length, f"{key} {attempt}")
        if state.termination is not None:
            raise Unplayable(
                f"random moves ended the game each time, once after {counted(len(moves), 'move')}"
            )
        return moves

    return _first_playable(game, deal, draw, tries)


def has_chance(game: Game) -> bool:
    """Say whether chance deals anything, as far as a few random games show."""
    setups = set()
    for number in range(_GAMES_TO_FIND_CHANCE):
        state = game.start(Random(number))
        _random_moves(game, state, _MOVES_TO_FIND_CHANCE, str(number))
        setups.add(to_json(state.setup))
        if len(setups) > 1:
            return True
    return False


def _first_playable(
    game: Game, first_deal: int, play: Callable[[State, int], list[str]], tries: int
) -> tuple[int, tuple[str, ...]]:
    """Each try has a new deal too, since a deal may allow no such opening."""
    for attempt in range(tries):
        deal = first_deal + attempt
        try:
            return deal, tuple(play(game.start(Random(deal)), attempt))
        except Unplayable as error:
            failure = error
    raise failure


def _follow(state: State, line: Sequence[str]) -> list[str]:
    moves = []
    for number, move in enumerate(line, 1):
        named = f'move {number}, "{one_line(move, 40)}",'
        try:
            moves.append(state.apply(move))
        except IllegalMove as error:
            raise Unplayable(f"{named} is illegal: {one_line(str(error))}") from None
        if state.termination is not None:
            raise Unplayable(f"{named} ends the game, so the players would have no move")
    return moves


def _random_moves(game: Game, state: State, most: int, key: str) -> list[str]:
    """Take the legal move with the lowest hash, which is mostly the same move on another deal."""
    observers: list[Observer] = [import_object(game.observer)() for _ in game.seats]
    moves: list[str] = []
    while len(moves) < most and state.termination is None:
        observer = observers[state.to_move]
        legal = map(observer.spell, observer.observe(state.news_for(state.to_move)).legal_moves)
        moves.append(state.apply(min(legal, key=partial(_lot, f"{key} {len(moves)}"))))
    return moves


def _lot(key: str, choice: object) -> bytes:
    return sha256(f"{key} {choice}".encode(errors="replace")).digest()


@lru_cache(1)
def _book_order(seed: str, lines: int) -> list[int]:
    return sorted(range(lines), key=partial(_lot, json.dumps([seed, "book"])))
