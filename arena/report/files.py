"""The files in a run's folder that derive from the store."""

import csv
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from arena.errors import ArenaError, InputError
from arena.referee.stand_in import has_stand_ins
from arena.report import page, pgn
from arena.results.moves import move_table
from arena.results.storage import manifest
from arena.results.storage.folders import display_path
from arena.results.storage.saved_run import SavedRun
from arena.results.storage.store import FILE_NAME
from arena.results.summary import Summary
from arena.results.typed_frames import match_frame
from arena.text import FORMULA_STARTS

PAGE = "report.html"
_MOVES_WHEN_STOPPED = 3_000
Writer = Callable[[TextIO], object]


def write_all(summary: Summary, stopped: bool = False) -> None:
    """Write every report that can be written, and then raise if any could not.

    A stopped run's page gets fewer replays, so that stopping is quick.
    """
    run, moves = summary.run, _MOVES_WHEN_STOPPED if stopped else inf
    writers: dict[str, Writer] = {
        "run.json": partial(_write_run_json, run),
        **table_writers(summary),
        PAGE: lambda stream: stream.write(page.render(summary, moves, is_stopped=stopped)),
    }
    names_by_cause = defaultdict(list)
    for name, write in writers.items():
        try:
            with replacing(run.folder / name) as stream:
                write(stream)
        except OSError as error:
            names_by_cause[f"{error.strerror or error}."].append(name)
        except ArenaError as error:
            names_by_cause[str(error)].append(name)
    if names_by_cause:
        failures = [
            f"{', '.join(names)} in {display_path(run.folder)} cannot be written: {cause}"
            for cause, names in names_by_cause.items()
        ]
        raise ArenaError("\n".join(failures))


def table_writers(summary: Summary) -> dict[str, Writer]:
    """Return what writes each of a run's CSV files."""
    run = summary.run
    writers: dict[str, Writer] = {
        "standings.csv": partial(write_frame, summary.standings),
        "pairs.csv": partial(write_frame, summary.pairs),
        "seats.csv": partial(write_frame, summary.seats),
        "timing.csv": partial(write_frame, summary.timing),
        "games.csv": lambda stream: write_csv(stream, run.game_columns, run.game_rows()),
    }
    if summary.matches is not None:
        writers["matches.csv"] = partial(write_frame, match_frame(run, summary.matches))
    return writers


def write_run_json(run: SavedRun) -> None:
    with replacing(run.folder / "run.json") as stream:
        _write_run_json(run, stream)


def _write_run_json(run: SavedRun, stream: TextIO) -> None:
    status = "complete" if run.is_complete else "incomplete"
    about = {"format": run.store_version, "status": status, **manifest.encode(run.spec, run)}
    stream.write(_strict_json(about, indent=2, ensure_ascii=False) + "\n")


def _strict_json(value: object, **options: Any) -> str:
    """JSON has no infinity and no NaN, so they are written as text, in TOML's spelling."""
    try:
        return json.dumps(value, allow_nan=False, **options)
    except ValueError:
        spelled = json.loads(json.dumps(value), parse_constant=lambda name: str(float(name)))
        return json.dumps(spelled, **options)


def write_frame(frame: pd.DataFrame, stream: TextIO) -> None:
    """Like `write_csv`, but converts a column at a time: `pairs` may have a million rows."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(frame.columns)
    columns = (
        column.tolist() if column.dtype == "int64" else map(_cell, column.tolist())
        for _, column in frame.items()
    )
    writer.writerows(zip(*columns, strict=True))


def export(run: SavedRun, form: str, stream: TextIO, player: str | None = None) -> None:
    """Stream the games with their moves, as `jsonl`, `csv` or `pgn`: all, or one player's."""
    read = run.records if player is None else partial(run.records_of, player)
    if form == "pgn":
        pgn.write_games(run, read(), stream)
        return
    if form == "csv":
        with run.game_errors():
            write_csv(stream, *move_table(run, read))
        return
    keys = ("game", "players", "setup", "moves", "scores", "winner", "termination")
    for record in read():
        line = {key: getattr(record, key) for key in keys}
        if has_stand_ins(len(record.players), run.spec.rank_by):
            line["points"] = record.points
            line["forfeits"] = [forfeit._asdict() for forfeit in record.forfeits]
        if record.opening:
            line["opening"] = record.opening
        if record.seat_notes:
            line["notes"] = record.notes
        stream.write(_strict_json(line) + "\n")


def export_to(run: SavedRun, form: str, path: Path, player: str | None = None) -> None:
    if path.name.startswith(FILE_NAME) or path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"{path} cannot take the export. Name a file in a folder that exists, and not a run's"
            " store."
        )
    # A device or a pipe cannot be replaced.
    is_special = path.exists() and not path.is_file()
    with path.open("w", encoding="utf-8", newline="") if is_special else replacing(path) as stream:
        export(run, form, stream, player)


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    return None if value is pd.NA or value != value else value


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Replace a file atomically."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
