"""The organizer's end of sending the players' files: listing them, and reading them in pieces."""

import hashlib
import io
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.players.files.snapshot import Snapshot, contents, file_hash
from arena.players.player import Runnable, runnable
from arena.results.storage.run_spec import RunSpec
from arena.sandbox.blame.forfeits import raise_if_code_changed

PIECE_BYTES = 2 * 2**20
_FILES_AT_A_TIME = 2000


class FileEntry(NamedTuple):
    name: str
    """The path within the batch's root; "." if that is the file itself."""
    sha256: str


class Batch(NamedTuple):
    """Some of the files at or under one path on the organizer's machine."""

    root: str
    entries: list[FileEntry]
    links: Mapping[str, str] = {}
    """The links to folders within the root, with their targets."""


class Piece(NamedTuple):
    sha256: str
    offset: int
    data: bytes
    is_last: bool


class Shipment:
    """Each file is hashed once, however many workers ask. No file's contents are kept."""

    def __init__(self, spec: RunSpec) -> None:
        self.players = runnable(spec.players)
        self.spec = replace(spec, players=tuple(map(_without_files, self.players)))
        """What a worker is told of the run."""
        self._batches: dict[str, list[Batch]] = {}
        self._entries: dict[FileEntry, FileEntry] = {}  # Many players have the same libraries.
        self._listing = threading.Lock()

    def batches(self, player: Runnable) -> list[Batch]:
        with self._listing:
            if player.name not in self._batches:
                try:
                    self._batches[player.name] = list(self._list(player))
                finally:
                    changed = player.snapshot.changed_path(thoroughly=True)
                    raise_if_code_changed(player.name, changed)
            return self._batches[player.name]

    def _list(self, player: Runnable) -> Iterator[Batch]:
        for root in shipped_paths(player):
            entries = [
                FileEntry(file.relative_to(root).as_posix(), _hash(player.snapshot, file))
                for file in contents(Path(root))
            ]
            shared = [self._entries.setdefault(entry, entry) for entry in entries]
            for start in range(0, len(shared), _FILES_AT_A_TIME):
                yield Batch(root, shared[start : start + _FILES_AT_A_TIME])
            if links := dict(_folder_links(Path(root))):
                yield Batch(root, [], links)


def _folder_links(root: Path) -> Iterator[tuple[str, str]]:
    for link in root.rglob("*") if root.is_dir() else ():
        if link.is_symlink() and link.is_dir() and (real := link.resolve()).is_relative_to(root):
            yield link.relative_to(root).as_posix(), os.path.relpath(real, link.parent)


def shipped_paths(player: Runnable) -> list[str]:
    """Return the paths to send. An installed strategy must be installed on the workers too."""
    if player.is_installed:
        return list(player.source.files)
    built_ins = player.source.modules.get("arena_strategies")
    return [path for path in dict.fromkeys(player.source.paths) if path != built_ins]


def messages(player: Runnable, batch: Batch, wanted: Iterable[str]) -> Iterator[list[Piece]]:
    """Yield the files that have these hashes, about `PIECE_BYTES` at a time."""
    files = {entry.sha256: Path(batch.root, entry.name) for entry in batch.entries}
    message, size = [], 0
    for sha256 in wanted:
        for piece in _pieces(player, files[sha256], sha256):
            message.append(piece)
            size += len(piece.data)
            if size >= PIECE_BYTES:
                yield message
                message, size = [], 0
    if message:
        yield message


def _pieces(player: Runnable, file: Path, sha256: str) -> Iterator[Piece]:
    text, total = player.snapshot.texts.get(str(file)), hashlib.sha256()
    offset, is_last = 0, False
    try:
        with file.open("rb") if text is None else io.BytesIO(text) as stream:
            while not is_last:
                data = stream.read(PIECE_BYTES)
                total.update(data)
                is_last = len(data) < PIECE_BYTES
                if is_last and total.hexdigest() != sha256:
                    raise_if_code_changed(player.name, str(file))
                yield Piece(sha256, offset, data, is_last)
                offset += len(data)
    except FileNotFoundError:
        raise_if_code_changed(player.name, str(file))


def _hash(snapshot: Snapshot, file: Path) -> str:
    if (text := snapshot.texts.get(str(file))) is not None:
        return hashlib.sha256(text).hexdigest()
    stamp = snapshot.stamps.get(str(file))
    return stamp.sha256 if stamp and stamp.sha256 else file_hash(file)


def _without_files(player: Runnable) -> Runnable:
    return replace(player, source=replace(player.source, texts={}), snapshot=Snapshot())
