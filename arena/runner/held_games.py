"""Games that have been played, but that the format does not count yet.

A duel counts its games in order. If it stops while one is missing, the later ones are put aside for
`--resume`, if they were paid for.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from arena.referee.record import Record
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun

_FOLDER = "held-games"


@contextmanager
def held_games(run: SavedRun) -> Iterator[dict[int, Record]]:
    """Yield them by number. The caller adds those that arrive, and removes those that it stores."""
    folder = run.folder / _FOLDER
    records = SavedRun(folder).records() if (folder / store.FILE_NAME).exists() else ()
    held = {record.game: record for record in records if record.game <= run.planned_games}
    is_stopped = True
    try:
        yield held
        is_stopped = False
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if is_stopped and held and run.spec.network_players:
            folder.mkdir()
            store.save(folder, run.spec, held.values())
