"""Which moves every seat sees, in the games that hide something. OpenSpiel does not say."""

import re

_ALL = ".*"
PUBLIC_MOVES = {
    **dict.fromkeys(["kuhn_poker", "leduc_poker", "repeated_leduc_poker", "universal_poker"], _ALL),
    **dict.fromkeys(["bridge", "tiny_bridge_2p", "tiny_bridge_4p", "oh_hell", "spades"], _ALL),
    **dict.fromkeys(["liars_dice", "liars_dice_ir", "crazy_eights", "go_fish"], _ALL),
    **dict.fromkeys(["bargaining", "tiny_hanabi"], _ALL),
    "battleship": ".*shoot.*",
    "cribbage": r"Choose \w\w",
    "lewis_signaling": "Message.*",
    "sheriff": "(Bribe|Inspection).*",
    "trade_comm": "Utter.*",
}
"""For each game, a pattern for the names of its public moves."""


def is_public(game: str, move: str, seats_text: str) -> bool:
    """Say whether a seat saw another's move. In doubt it did not, since a person may be playing."""
    if game == "hearts":  # A card has the same name whether it is played, or passed face down.
        return move in seats_text.split()
    return game in PUBLIC_MOVES and bool(re.fullmatch(PUBLIC_MOVES[game], move))
