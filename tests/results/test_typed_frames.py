import shutil
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.report import files
from arena.results import typed_frames
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.tournament.statistics import standings
from driving import ROOT, tournament

EXAMPLE = ROOT / "tests/stores/format-1"


def test_a_frame_is_the_same_however_it_is_cut_into_chunks(monkeypatch):
    columns = {"a": "score", "b": "score", "c": "category", "d": "Int64", "e": "string"}
    rows = [(1, 2, None, None, None)] * 2 + [(3, 4, "z", 1, "x"), (5, 0.5, "b", 2, "y")]
    whole = typed_frames.typed_frame(SavedRun(EXAMPLE), rows, columns)
    monkeypatch.setattr(typed_frames, "_MIN_CHUNK_ROWS", 1)
    pd.testing.assert_frame_equal(typed_frames.typed_frame(SavedRun(EXAMPLE), rows, columns), whole)
    assert list(map(str, whole.dtypes)) == ["float64", "float64", "category", "Int64", "string"]
    assert list(whole.c.cat.categories) == ["b", "z"]


@pytest.mark.slow
def test_moves_allocates_at_most_twice_its_frame():
    results = arena.run(tournament("random", "scatter", games_per_pair=600, isolation="none"))
    results.moves([1])
    tracemalloc.start()
    frame = results.moves()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * frame.memory_usage(deep=True).sum()


def test_all_reports_share_one_fit_of_the_ratings(monkeypatch):
    fits, fit = [], standings.fit
    monkeypatch.setattr(standings, "fit", lambda *given: fits.append(1) or fit(*given))
    files.write_all(Summary(SavedRun(Path(shutil.copytree(EXAMPLE, "run")))))
    assert len(fits) == 1
