"""What an environment does not say of itself. Arena knows it only for the classic games."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

from arena.game import Picture
from arena.game.pettingzoo import pictures


class Traits(NamedTuple):
    """The defaults claim nothing, so they are right for any environment."""

    rank_by: Literal["wins", "score"] = "score"
    zero_sum: bool = False
    has_secrets: bool = True
    has_chance: bool | None = None
    """`None` if only play can show it."""
    seed_bits: int = 31
    """Some environments, such as Hanabi, hand their seed to C++ as an int."""
    worst_score: Callable[[Mapping[str, Any]], float | None] = lambda rules: None
    seats: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """The packages besides PettingZoo that have its rules."""
    move_help: str = ""
    move_name: Callable[[Any, int, int], str] = lambda env, seat, action: str(action)
    """Takes the bare environment before the action."""
    picture: Callable[[Any, int | None, str], Picture] | None = None
    """Takes the bare environment, the viewer and the last move's name."""


def _numbered(traits: Traits, *names: str) -> Traits:
    listing = ", ".join(f"{number} ({name})" for number, name in enumerate(names))
    return traits._replace(
        move_help=f"Type an action's number or name: {listing}.",
        move_name=lambda env, seat, action: names[action],
    )


def _chess_move(env: Any, seat: int, action: int) -> str:
    from pettingzoo.classic.chess.chess_utils import action_to_move

    return str(action_to_move(env.board, action, seat))


def _rps_move(env: Any, seat: int, action: int) -> str:
    names = ("rock", "paper", "scissors", "spock", "lizard")
    return names[action] if action < len(names) else str(action)


def _hanabi_move(env: Any, seat: int, action: int) -> str:
    return str(env.hanabi_env.game_state.action_to_string(seat, action)).strip("()")


_board = partial(
    Traits, "wins", zero_sum=True, has_secrets=False, has_chance=False, worst_score=lambda rules: -1
)
# With a short seed, a bot could look up the whole deal from the cards that it sees.
_POKER = Traits(
    zero_sum=True, has_chance=True, seed_bits=63, libraries=("rlcard",), picture=pictures.poker
)
_LIMIT_POKER = _numbered(_POKER, "call", "raise", "fold", "check")

CLASSICS: Mapping[str, Traits] = {
    "tictactoe_v3": _board(
        move_help="Type a square's number. They count down each column, from 0 to 8.",
        picture=pictures.tic_tac_toe,
    ),
    "connect_four_v3": _board(colors=("red", "gold"), picture=pictures.connect_four),
    "chess_v6": _board(
        seats=("white", "black"),
        libraries=("chess",),
        move_help="Type a move such as e2e4, or e7e8q to promote.",
        move_name=_chess_move,
        picture=pictures.chess,
    ),
    "go_v6": _board(
        seats=("black", "white"),
        move_help="Type a point such as d4, or pass.",
        move_name=pictures.go_move,
        picture=pictures.go,
    ),
    "rps_v2": Traits(
        zero_sum=True,
        has_secrets=False,
        has_chance=False,
        worst_score=lambda rules: -max(rules["max_cycles"], 1),
        move_help="Type an action's number or name: 0 (rock), 1 (paper), 2 (scissors).",
        move_name=_rps_move,
        picture=lambda env, seat, move: Picture(move),
    ),
    # The limit games count big blinds, and the most is lost when every round is raised to its cap.
    "leduc_holdem_v4": _LIMIT_POKER._replace(worst_score=lambda rules: -7),
    "texas_holdem_v4": _LIMIT_POKER._replace(worst_score=lambda rules: -25),
    "texas_holdem_no_limit_v6": _numbered(
        _POKER, "fold", "check or call", "raise half the pot", "raise the pot", "all in"
    )._replace(worst_score=lambda rules: -100),
    "hanabi_v5": Traits(
        has_chance=True,
        worst_score=lambda rules: 0,
        libraries=("shimmy", "open_spiel"),
        move_help='Type a move such as "Play 0", "Discard 4" or "Reveal player +1 color R".',
        move_name=_hanabi_move,
        picture=pictures.hanabi,
    ),
}
