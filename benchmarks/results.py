"""What is read from a whole run's results: who wins, and the memory that its moves take."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import arena
from arena.results.frames import Results


@contextmanager
def _match(player: str, opponent: str, games: int, game: str = "frogfinder") -> Iterator[Results]:
    document = {"tournament": {"game": game}, "players": [player, opponent]}
    with tempfile.TemporaryDirectory() as folder:
        yield arena.run(document, out=Path(folder, "run"), games_per_pair=games, quiet=True)


def share_of_points(player: str, opponent: str, games: int, game: str) -> float:
    with _match(player, opponent, games, game) as results:
        return float(results.standings.set_index("player")["points"][player] / games)


def peak_for_moves(games: int) -> float:
    """Return the most that `Results.moves` allocates, as a multiple of the frame that it gives."""
    with _match("random", "scatter", games) as results:
        results.moves([1])  # Whatever it imports is not counted.
        tracemalloc.start()
        frame = results.moves()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return float(peak / frame.memory_usage(deep=True).sum())
