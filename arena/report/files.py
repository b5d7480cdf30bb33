"""The files in a run's folder that derive from the store."""

import csv
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from arena.errors import InputError
from arena.report import page
from arena.results.moves import move_columns, move_rows
from arena.results.summary import Summary
from arena.storage import manifest
from arena.storage.saved_run import GAME_COLUMNS, SavedRun
from arena.storage.store import FILE_NAME, FORMAT
from arena.text import FORMULA_STARTS


def write_all(summary: Summary, stopped: bool = False) -> None:
    """Write every report. A stopped run's page gets fewer replays, so that stopping is quick."""
    run = summary.run
    write_run_json(run)
    frames = {
        "standings.csv": summary.standings,
        "pairs.csv": summary.pairs,
        "seats.csv": summary.seats,
        "timing.csv": summary.timing,
    }
    for name, frame in frames.items():
        with replacing(run.folder / name) as stream:
            write_csv(stream, frame.columns, frame.itertuples(index=False))
    with replacing(run.folder / "games.csv") as stream:
        write_csv(stream, GAME_COLUMNS, run.game_rows())
    with replacing(run.folder / "report.html") as stream:
        stream.write(page.render(summary, stopped))


def write_run_json(run: SavedRun) -> None:
    status = "complete" if run.is_complete else "incomplete"
    with replacing(run.folder / "run.json") as stream:
        about = {"format": FORMAT, "status": status, **manifest.encode(run.spec, run)}
        stream.write(json.dumps(about, indent=2, ensure_ascii=False) + "\n")


def export(run: SavedRun, form: str, stream: TextIO) -> None:
    """Stream the games with their moves, as `jsonl` or `csv`."""
    if form == "csv":
        write_csv(stream, move_columns(run.game), move_rows(run.game, run.records()))
        return
    for record in run.records():
        keys = ("game", "players", "setup", "moves", "scores", "winner", "termination")
        stream.write(json.dumps({key: getattr(record, key) for key in keys}) + "\n")


def export_to(run: SavedRun, form: str, path: Path) -> None:
    if path.name.startswith(FILE_NAME) or path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"{path} cannot take the export. Name a file in a folder that exists, and not a run's"
            " store."
        )
    # A device or a pipe cannot be replaced.
    is_special = path.exists() and not path.is_file()
    with path.open("w", encoding="utf-8", newline="") if is_special else replacing(path) as stream:
        export(run, form, stream)


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    return value if value == value else None


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Replace a file atomically."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
