"""The games that the page can replay, in chunks. A browser unpacks only the one that it shows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from arena.game import Game
from arena.referee.record import Record
from arena.report.page.encoding import Encoder
from arena.report.page.file_names import FileNames
from arena.report.page.templating import pack
from arena.results.storage.saved_run import Outcome, SavedRun

_MOVES_A_CHUNK = 75_000
_LEAST_CHUNKS = 4
"""A chunk that does not fit is dropped whole, so none may take much of the room."""
_MARKUP_BYTES = 80


class Chunk(NamedTuple):
    """Games that are compressed together."""

    games: str
    """Their numbers, separated by spaces."""
    data: str

    @classmethod
    def of(cls, encoder: Encoder) -> "Chunk":
        return cls(" ".join(encoder.games), pack(encoder.data()))

    @property
    def size(self) -> int:
        return len(self.games) + len(self.data) + _MARKUP_BYTES


class Replays:
    def __init__(self, file_names: FileNames) -> None:
        self._file_names = file_names
        self.chunks: list[Chunk] = []
        self.moves = 0
        self._is_full = False

    @property
    def games(self) -> set[int]:
        return {int(number) for chunk in self.chunks for number in chunk.games.split()}

    def fill(
        self, run: SavedRun, games: Iterable[Outcome], max_bytes: int, max_moves: float
    ) -> None:
        """Add these games in order, up to the first that does not fit."""
        batches = () if self._is_full else _batches(games, max_moves - self.moves)
        for chunk in self._drawn(run, batches, max_bytes // _LEAST_CHUNKS):
            self.chunks.append(chunk)
            if self._size > max_bytes:
                break
        while self.chunks and self._size > max_bytes:  # The rest of a live page grows too.
            self.chunks.pop()
            self._is_full = True

    def _drawn(self, run: SavedRun, batches: Iterable[list[Outcome]], size: int) -> Iterator[Chunk]:
        # The page may be shown to a class, so it has a stranger's notes only in their own feedback.
        authors = {run.spec.owner, *(p.name for p in run.spec.players if not p.is_strangers)}
        for batch in batches:
            self.moves += sum(map(_cost, batch))
            with run.game_errors():
                records = {r.game: r for r in run.records_among(game.game for game in batch)}
                in_order = (records[game.game].with_notes_of(authors) for game in batch)
                yield from _chunks(run.game, map(self._without_file_names, in_order), size)

    def _without_file_names(self, record: Record) -> Record:
        forfeits = self._file_names.hidden_in_forfeits(record.players, record.forfeits)
        return replace(record, forfeits=forfeits)

    @property
    def _size(self) -> int:
        return sum(chunk.size for chunk in self.chunks)


def _cost(game: Outcome) -> int:
    """Return its drawing cost, where 1 is a move of a two-seat game, drawn for 3 viewers."""
    return (game.moves + 1) * (len(game.players) + 1) // 3


def _batches(games: Iterable[Outcome], max_moves: float) -> Iterator[list[Outcome]]:
    batch, in_batch = [], 0
    for game in games:
        max_moves -= _cost(game)
        if max_moves < 0:
            break
        batch.append(game)
        in_batch += _cost(game)
        if in_batch >= _MOVES_A_CHUNK:
            yield batch
            batch, in_batch = [], 0
    if batch:
        yield batch


def _chunks(game: Game, records: Iterable[Record], size: int) -> Iterator[Chunk]:
    """Start a new chunk once the pictures have about this `size` before compression."""
    encoder = Encoder(game)
    for record in records:
        if encoder.games and encoder.size > size:
            yield Chunk.of(encoder)
            encoder = Encoder(game)
        encoder.add(record)
    yield Chunk.of(encoder)
