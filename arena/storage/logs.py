"""The players' logs: what each printed, and its tracebacks."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from arena.referee.seat import Forfeit
from arena.seats.notices import Notice
from arena.text import file_name, printable

_MAX_BYTES = 1_000_000
_CAPPED = "[arena] This log is capped at {} MB: from here on, {} dropped.\n"


class LogEntry(NamedTuple):
    """Text for a player's log."""

    player: str
    game: int | None
    """`None` for the start-up."""
    text: str
    is_fault: bool = False
    forfeit: Forfeit | None = None
    """The fault itself, where a worker has just caught it."""
    notice: Notice | None = None


def log_paths(names: Sequence[str]) -> dict[str, Path]:
    """Map each player to its log, within the run's folder whatever the name."""
    spellings = Counter(name.casefold() for name in names)  # Some file systems ignore case.
    paths = {}
    for name in names:
        stem = file_name(name)
        if stem != name or spellings[name.casefold()] > 1:
            stem += "." + hashlib.sha256(name.encode()).hexdigest()[:8]
        paths[name] = Path("logs", f"{stem}.log")
    return paths


class Logs:
    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder = folder / "logs"
        self._paths = {name: folder / path for name, path in log_paths(names).items()}

    def create_folder(self) -> None:
        self._folder.mkdir(exist_ok=True)

    def read(self, name: str) -> list[LogEntry]:
        """Return a player's entries for its games, or none if its log cannot be read."""
        try:
            text = self._paths[name].read_text("utf-8", errors="replace")
        except OSError:
            return []
        lines = re.findall(r"^\[game (\d{1,18})\] (.*)$", text, re.MULTILINE)
        # The two kinds cannot be told apart now, so all get the higher cap.
        return [
            LogEntry(name, int(game), "".join(f"{line}\n" for _, line in group), is_fault=True)
            for game, group in groupby(lines, key=lambda found: found[0])
        ]

    def add(self, entries: Iterable[LogEntry]) -> None:
        for entry in entries:
            # Faults have a higher cap, so that printing cannot use up their space.
            megabytes = 2 if entry.is_fault else 1
            with self._paths[entry.player].open("ab") as log:
                room = megabytes * _MAX_BYTES - log.tell()
                if room <= 0:
                    continue
                mark = f"[game {entry.game}]" if entry.game else "[start-up]"
                lines = printable(entry.text).removesuffix("\n").split("\n")
                data = "".join(f"{mark} {line}\n" for line in lines).encode()
                log.write(data[:room].decode(errors="ignore").encode())
                if len(data) >= room:
                    dropped = "everything is" if entry.is_fault else "what the player prints is"
                    log.write(f"\n{_CAPPED.format(megabytes, dropped)}".encode())
