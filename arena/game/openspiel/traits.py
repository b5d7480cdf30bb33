"""What OpenSpiel does not say of a game: how its wins count, its partners and its public moves."""

import re
from collections.abc import Sequence, Set
from typing import Any

from arena.game.protocol import Teams

# Most games that are only won or lost pay from -1 to 1. These are the exceptions, both ways.
_WINNER_TAKES_ALL = {"chinese_checkers", "maedn", "quoridor"}
_PAY_FRACTIONS = {"skat", "efg_game", "nfg_game"}
_ADD_UP_GAMES = {"repeated_game"}

_PARTNERS_SIT_OPPOSITE = {"bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p"}
_SIDES_CHANGE = {"dou_dizhu", "skat", "social_deduction"}
_ALL = ".*"
PUBLIC_MOVES = {
    **dict.fromkeys(["bridge", "tiny_bridge_2p", "tiny_bridge_4p", "oh_hell", "spades"], _ALL),
    **dict.fromkeys(["liars_dice", "liars_dice_ir", "crazy_eights", "go_fish"], _ALL),
    **dict.fromkeys(["bargaining", "tiny_hanabi"], _ALL),
    "battleship": ".*shoot.*",
    "cribbage": r"Choose \w\w",
    "lewis_signaling": "Message.*",
    "sheriff": "(Bribe|Inspection).*",
    "trade_comm": "Utter.*",
}
"""For each game but the pokers, a pattern for the names of its public moves."""


def is_zero_sum(game: Any, names: Set[str]) -> bool:
    """Cribbage is listed as general-sum, but its bonus for the win dwarfs the rest of the score."""
    return game.get_type().utility.name in ("ZERO_SUM", "CONSTANT_SUM") or "cribbage" in names


def wins_are_alike(game: Any, names: Set[str]) -> bool:
    """`names` are those of a zero-sum game and of the games that it wraps."""
    if names & (_PAY_FRACTIONS | _ADD_UP_GAMES):
        return False
    return bool(names & _WINNER_TAKES_ALL) or (game.min_utility(), game.max_utility()) == (-1, 1)


def fixed_teams(game: Any, names: Set[str]) -> Teams:
    return ((0, 2), (1, 3)) if game.num_players() == 4 and names & _PARTNERS_SIT_OPPOSITE else ()


def sides(name: str, returns: Sequence[float]) -> Teams:
    """Where the deal or the bidding decides who are partners, they are those who score alike."""
    if name not in _SIDES_CHANGE or len(set(returns)) < 2:
        return ()
    return tuple(
        tuple(seat for seat, own in enumerate(returns) if own == score) for score in set(returns)
    )


def is_public(game: str, move: str, seats_text: str) -> bool:
    """Say whether a seat saw another's move. In doubt it did not, since a person may be playing."""
    if game == "hearts":  # A card has the same name whether it is played, or passed face down.
        return move in seats_text.split()
    return game in PUBLIC_MOVES and bool(re.fullmatch(PUBLIC_MOVES[game], move))
