import shutil
from pathlib import Path

import pandas as pd

import arena
from arena.report import files
from arena.results import moves, typed_frames
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.tournament.statistics import standings
from driving import ROOT

EXAMPLE = ROOT / "tests/stores/format-1"


def test_a_frame_is_the_same_however_it_is_cut_into_chunks(monkeypatch):
    columns = {"a": "score", "b": "score", "c": "category", "d": "Int64", "e": "string"}
    rows = [(1, 2, None, None, None)] * 2 + [(3, 4, "z", 1, "x"), (5, 0.5, "b", 2, "y")]
    whole = typed_frames.typed_frame(SavedRun(EXAMPLE), rows, columns)
    monkeypatch.setattr(typed_frames, "_MIN_CHUNK_ROWS", 1)
    pd.testing.assert_frame_equal(typed_frames.typed_frame(SavedRun(EXAMPLE), rows, columns), whole)
    assert list(map(str, whole.dtypes)) == ["float64", "float64", "category", "Int64", "string"]
    assert list(whole.c.cat.categories) == ["b", "z"]


def test_moves_holds_only_a_chunk_of_its_rows_at_a_time(monkeypatch):
    """`python -m benchmarks frames` measures the memory."""
    read, read_at_each_chunk = [], []
    move_rows, score_dtype = moves.move_rows, typed_frames._score_dtype

    def counted_rows(*arguments):
        for row in move_rows(*arguments):
            read.append(row)
            yield row

    def watched(scores):
        if scores.name == "score_1":
            read_at_each_chunk.append(len(read))
        return score_dtype(scores)

    monkeypatch.setattr(moves, "move_rows", counted_rows)
    monkeypatch.setattr(typed_frames, "_score_dtype", watched)
    monkeypatch.setattr(typed_frames, "_MIN_CHUNK_ROWS", 20)
    assert len(arena.load(EXAMPLE).moves()) == len(read)
    assert read_at_each_chunk[:3] == [20, 40, 60]


def test_all_reports_share_one_fit_of_the_ratings(monkeypatch):
    fits, fit = [], standings.fit
    monkeypatch.setattr(standings, "fit", lambda *given: fits.append(1) or fit(*given))
    files.write_all(Summary(SavedRun(Path(shutil.copytree(EXAMPLE, "run")))))
    assert len(fits) == 1
