"""Taking the names of players' files out of reasons. They often hold an author's name or number."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache, partial
from importlib import metadata
from pathlib import PurePath

from arena.players.player import Exclusion, Player
from arena.referee.record import SeatForfeit

_HIDDEN = "[file]"
_STANDARD = ("bot.toml", "requirements.txt", "pyproject.toml")
_SUFFIXES = (
    "py[cdwx]?|ipynb|zip|whl|gz|tar|txt|json|csv|toml|ya?ml|pkl|pickle|np[yz]|pth?|onnx|bin|dat|so"
    "|[cm]?js|java|jar|class|c|cc|cpp|hp?p?|rs|go|rb|sh|exe|pdf"
)
_END = r"\.[A-Za-z]\w{0,6}(?::[\w.]+)?"
_FILE_NAME = re.compile(
    rf"""
      (?<=No\ module\ named\ )'(?P<missing>[^']*)'
    | (?:(?<=module\ )|(?<=from\ )|(?<=named\ ))'(?P<module>[^']*)'  # It is a file's name too.
    | "[^"]*{_END}" | (?<!\w)'[^']*{_END}'
    | (?<=\()(?:[^()]|\(\d+\))+(?=,\ line\ \d+\))       # Where a syntax error is.
    | (?:(?<=directory:\ )|(?<=denied:\ ))['"].*
    | [^\s"'(]+\.(?i:{_SUFFIXES})(?!\w)
    """,
    re.VERBOSE,
)


class FileNames:
    """Without any players, it hides nothing."""

    def __init__(self, players: Iterable[Player] = ()) -> None:
        self._known = {player.name: _known(player) for player in players}

    def hidden_in(self, name: str, reason: str) -> str:
        """The player's own name may start the reason, and stays, whatever it looks like."""
        if name not in self._known:
            return reason
        start = name if reason.startswith(f"{name} ") else ""
        rest = reason.removeprefix(start)
        for known in self._known[name]:
            rest = rest.replace(known, _HIDDEN)
        return start + _FILE_NAME.sub(partial(_replacement, [name, *self._known[name]]), rest)

    def hidden_in_exclusions(self, exclusions: Mapping[str, Exclusion]) -> list[tuple[str, str]]:
        return [(name, self.hidden_in(name, str(each))) for name, each in exclusions.items()]

    def hidden_in_forfeits(
        self, names: tuple[str, ...], forfeits: Iterable[SeatForfeit]
    ) -> tuple[SeatForfeit, ...]:
        return tuple(f._replace(detail=self.hidden_in(names[f.seat], f.detail)) for f in forfeits)


def _known(player: Player) -> list[str]:
    """Return the names that the run knows, the longest first. They may have spaces in them."""
    paths = [*player.origin.split("; "), player.submission.main if player.submission else ""]
    files = (re.sub(r":[\w.]*$", "", path) for path in paths)
    names = {form for file in files if "." in file for form in (file, PurePath(file).name)}
    return sorted({*names, player.id} - {"", *_STANDARD}, key=len, reverse=True)


def _replacement(known: list[str], found: re.Match[str]) -> str:
    if found["missing"]:
        return _HIDDEN if _is_named_after(found["missing"], known) else found[0]
    is_library = found["module"] and found["module"].partition(".")[0] in _libraries()
    return found[0] if is_library or found[0] in _STANDARD else _HIDDEN


def _is_named_after(module: str, known: list[str]) -> bool:
    """A missing module may be a helper that was not handed in, such as `ida_berg_tools`.

    A name of one word must match in full, since `torch_bot.py` may well lack `torch`.
    """
    words = _words(module.partition(".")[0])
    names = [_words(PurePath(name).stem) for name in known]
    return any(words == name or (len(words) > 1 and words & name) for name in names)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


@cache
def _libraries() -> set[str]:
    return {*sys.stdlib_module_names, *metadata.packages_distributions()}
