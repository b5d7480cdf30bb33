"""Four simple players of Leduc poker, and what pairing the deals saves in a duel between them."""

import re
import tempfile
from pathlib import Path
from random import Random
from typing import Any

import arena

FOLD, CALL = 0, 1
_KING, _JACK = 2, 0


class Tight:
    """Raises with a king or a pair, folds a jack to a bet, and otherwise calls."""

    def choose_move(self, view: Any) -> int:
        cards = re.findall(r"(?:Private|Public): (\d)", view.information_state)
        own, *public = (int(card) // 2 for card in cards)
        if own == _KING or own in public:
            return int(max(view.legal_moves))
        return FOLD if own == _JACK and FOLD in view.legal_moves else CALL


class Caller:
    def choose_move(self, view: Any) -> int:
        return CALL


class Raiser:
    def choose_move(self, view: Any) -> int:
        return int(max(view.legal_moves))


class Loose:
    """Never folds, and raises one time in five."""

    def choose_move(self, view: Any, rng: Random) -> int:
        return int(max(view.legal_moves)) if rng.random() < 0.2 else CALL


OPPONENTS = ("Caller", "Raiser", "Loose")


def games_to_a_verdict(opponent: str, paired: bool, seed: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        duel = arena.duel(
            f"{__file__}:Tight",
            f"{__file__}:{opponent}",
            game="openspiel:leduc_poker",
            paired=paired,
            seed=seed,
            workers=1,
            out=Path(folder, "duel"),
            quiet=True,
        )
        return duel.games
