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
from arena.results.frames import GAME_COLUMNS, Results
from arena.storage.store import FILE_NAME, FORMAT
from arena.text import FORMULA_STARTS


def write_all(results: Results, stopped: bool = False) -> None:
    """Write every report. In a hurry, the page gets fewer replays."""
    write_manifest(results)
    for name in ("standings", "pairs", "seats", "timing"):
        frame = getattr(results, name)
        with replacing(results.folder / f"{name}.csv") as stream:
            write_csv(stream, frame.columns, frame.itertuples(index=False))
    with replacing(results.folder / "games.csv") as stream:
        write_csv(stream, GAME_COLUMNS, results._game_rows())
    with replacing(results.folder / "report.html") as stream:
        stream.write(page.render(results, stopped))


def write_manifest(results: Results) -> None:
    status = "complete" if results.is_complete else "incomplete"
    with replacing(results.folder / "run.json") as stream:
        about = {"format": FORMAT, "status": status, **results._manifest.to_json()}
        stream.write(json.dumps(about, indent=2, ensure_ascii=False) + "\n")


def export(results: Results, form: str, stream: TextIO) -> None:
    """Stream the games with their moves, as `jsonl` or `csv`."""
    if form == "csv":
        write_csv(stream, results._move_columns, results._move_rows())
        return
    for record in results._snapshot.records():
        keys = ("game", "players", "setup", "moves", "scores", "winner", "termination")
        stream.write(json.dumps({key: getattr(record, key) for key in keys}) + "\n")


def export_to(results: Results, form: str, path: Path) -> None:
    if path.name.startswith(FILE_NAME) or path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"{path} cannot take the export. Name a file in a folder that exists, and not a run's"
            " store."
        )
    # A device or a pipe cannot be replaced.
    is_special = path.exists() and not path.is_file()
    with path.open("w", encoding="utf-8", newline="") if is_special else replacing(path) as stream:
        export(results, form, stream)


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
    """Write a file that a reader finds either as it was or whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
