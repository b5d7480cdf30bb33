"""Names that tell nothing about a player to anyone who lacks the run's key."""

import hmac
import json
from enum import IntEnum

from arena.players.naming import free_name
from arena.results.storage.run_spec import RunSpec

# With no vowels, they spell no word, and none looks like another.
_SYMBOLS = "BCDFGHJKMNPQRSTVWXZ2345679"
_LENGTH = 6


class Hidden(IntEnum):
    """Whose names are replaced. Each level hides all that the one before does."""

    NOBODY = 0
    SUBMISSIONS = 1
    ALL_BUT_BASELINES = 2

    def covers(self, is_submitted: bool, is_baseline: bool) -> bool:
        if is_submitted:
            return self >= Hidden.SUBMISSIONS
        return self is Hidden.ALL_BUT_BASELINES and not is_baseline


def pseudonym(key: str, name: str, author_id: str) -> str:
    message = json.dumps(["pseudonym", name, author_id])
    digest = hmac.digest(key.encode(), message.encode(), "sha256")
    return "Player " + "".join(_SYMBOLS[byte % len(_SYMBOLS)] for byte in digest[:_LENGTH])


def pseudonyms(spec: RunSpec, hidden: Hidden) -> dict[str, str]:
    """Map each hidden player to a pseudonym of its own."""
    taken = {player.name for player in spec.players}
    found: dict[str, str] = {}
    for player in spec.players:
        if hidden.covers(bool(player.spec.submissions), player.spec.baseline):
            wanted = pseudonym(spec.pseudonym_key, player.name, player.id)
            found[player.name] = free_name(wanted, taken)
            taken.add(found[player.name])
    return found
