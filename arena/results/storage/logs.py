"""The players' logs: what each printed, and its tracebacks."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

from arena.errors import ArenaError
from arena.game import Game
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.notices import Notice
from arena.referee.record import Record
from arena.referee.replay import plies_of
from arena.referee.seat import Forfeit
from arena.sandbox.output import BEFORE_PLAY
from arena.text import file_name, printable

_MAX_BYTES = 1_000_000
_LINE = re.compile(r"(?m)^\[(?:start-up|game (\d{1,18}))\] (?:\[move (\d{1,9})\] )?(.*)$")
_CAPPED = "[arena] This log is capped at {} MB: from here on, {} dropped.\n"
_CAPPED_COPY = "This log reached its cap on size, so some games lack their lines."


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
    ply: int | None = None
    """The number of the move that the player was choosing, or 0 while it was constructed."""


def printed_in(game: Game, record: Record, seats: Mapping[str, HostedSeat]) -> list[LogEntry]:
    """Take what these players printed in a game, with the move that each was choosing."""
    entries = []
    for name, seat in seats.items():
        printed = seat.take_output()
        plies: dict[int | None, int] = {BEFORE_PLAY: 0}
        if any(turn not in (BEFORE_PLAY, None) for turn, _ in printed):
            with suppress(ArenaError):  # The reports say so if the game cannot be replayed.
                plies.update(enumerate(plies_of(game, record, record.players.index(name))))
        entries += [LogEntry(name, record.game, text, ply=plies.get(t)) for t, text in printed]
    return entries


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
        """Return a player's entries, or none if its log cannot be read."""
        entries = []
        for (game, ply), lines in groupby(_LINE.findall(self.text(name)), lambda found: found[:2]):
            text = "".join(f"{line}\n" for *_, line in lines)
            # A log does not mark which lines are faults, so all get the faults' higher cap.
            entry = LogEntry(name, int(game) if game else None, text, is_fault=True)
            entries.append(entry._replace(ply=int(ply)) if ply else entry)
        return entries

    def text(self, name: str) -> str:
        try:
            return self._paths[name].read_text("utf-8", errors="replace")
        except OSError:
            return ""

    def is_capped(self, name: str) -> bool:
        text = self.text(name)
        return len(text.encode()) >= _MAX_BYTES or _CAPPED_COPY in text

    def mark_capped(self, name: str) -> None:
        """Note that this is a copy of a log that lacks some lines."""
        if _CAPPED_COPY not in self.text(name):
            self.add([LogEntry(name, None, _CAPPED_COPY, is_fault=True)])

    def add(self, entries: Iterable[LogEntry]) -> None:
        for name, own in groupby(entries, key=lambda entry: entry.player):
            with self._paths[name].open("ab") as log:
                for entry in own:
                    _append(log, entry)


def _append(log: BinaryIO, entry: LogEntry) -> None:
    # Faults have a higher cap, so that printing cannot use up their space.
    megabytes = 2 if entry.is_fault else 1
    room = megabytes * _MAX_BYTES - log.tell()
    if room <= 0:
        return
    mark = f"[game {entry.game}]" if entry.game else "[start-up]"
    mark += "" if entry.ply is None else f" [move {entry.ply}]"
    lines = printable(entry.text).removesuffix("\n").split("\n")
    data = "".join(f"{mark} {line}\n" for line in lines).encode()
    log.write(data[:room].decode(errors="ignore").encode())
    if len(data) >= room:
        dropped = "everything is" if entry.is_fault else "what the player prints is"
        log.write(f"\n{_CAPPED.format(megabytes, dropped)}".encode())
