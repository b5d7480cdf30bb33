"""OpenSpiel's text for a position, with words that say what it is."""

import re
from collections.abc import Sequence

_KUHN_BETS = {"p": "pass", "b": "bet"}


def explained(game: str, text: str, seats: Sequence[str], seat: int | None) -> str:
    """`text` is the whole state, or else all that `seat` knows of it."""
    if game == "kuhn_poker":
        return _kuhn_poker(text, seats, seats if seat is None else [seats[seat]])
    about = "the whole position" if seat is None else f"what {seats[seat]} knows"
    return f"OpenSpiel's text for {about}:\n{text}" if text else ""


def _kuhn_poker(text: str, seats: Sequence[str], shown: Sequence[str]) -> str:
    """The text has the cards that can be seen, and then a letter for each move: `1 2 bp`."""
    cards = (f"{seat} has {n}" for seat, n in zip(shown, re.findall(r"\d+", text), strict=True))
    bets = ", ".join(_KUHN_BETS[letter] for letter in re.findall("[pb]", text))
    return f"Cards, from 0 up to {len(seats)}: {', '.join(cards)}\nMoves so far: {bets or 'none'}"
