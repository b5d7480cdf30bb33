"""Following a tuning: its progress, and its two files."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from rich.progress import TextColumn

from arena.authoring.tuning.candidates import Candidate
from arena.authoring.tuning.space import Choices, Range
from arena.authoring.tuning.tuner import TuningListener
from arena.report import files
from arena.report.listener import ReportListener, progress_bar
from arena.text import counted, one_line

if TYPE_CHECKING:
    from arena.authoring.tuning.search import Search


class TuningReportListener(ReportListener, TuningListener):
    _best_so_far = ""

    @contextmanager
    def searching(self, search: "Search") -> Iterator[Callable[[], None]]:
        ranges = "; ".join(f"{name}, {_described(v)}" for name, v in search.space.items())
        self.inform(f"Searching in {counted(search.games, 'game')}: {ranges}.")
        bar = progress_bar(self._console, "left", TextColumn("{task.description}", markup=False))
        task = bar.add_task("", total=search.games)

        def advance() -> None:
            bar.update(task, advance=1, description=self._best_so_far)
            if self._is_time_for_a_line():
                done = f"{bar.tasks[0].completed:,.0f} of {search.games:,} games"
                self.inform(f"{done}. {self._best_so_far}".strip())

        with bar if self._live else nullcontext():
            yield advance

    def trials_changed(self, folder: Path, search: "Search", best: Candidate | None) -> None:
        with files.replacing(folder / "trials.csv") as stream:
            files.write_frame(trials_frame(search, best), stream)
        if not best:
            (folder / "best.json").unlink(missing_ok=True)
            return
        self._best_so_far = f"Best so far: {one_line(best.setting, 60)}"
        with files.replacing(folder / "best.json") as stream:
            stream.write(json.dumps(search.all_params(best), indent=2) + "\n")


def trials_frame(search: "Search", best: Candidate | None) -> pd.DataFrame:
    """A param that is named like one of the other columns gets `param_` before its name."""
    each = search.candidates
    statuses = ["best" if c is best else c.status.value for c in each]
    fixed = {
        "trial": pd.Series([c.number for c in each], dtype="int64"),
        "status": pd.Series(statuses, dtype="string"),
        "games": pd.Series([len(c.results) for c in each], dtype="int64"),
        "mean": pd.Series([c.mean for c in each], dtype="float64"),
        "estimate": pd.Series([c.estimate for c in each], dtype="float64"),
        "error": pd.Series([c.error for c in each], dtype="float64"),
        "forfeits": pd.Series([c.forfeits for c in each], dtype="int64"),
        "reason": pd.Series([c.reason or None for c in each], dtype="string"),
    }
    params = {
        f"param_{name}" if name in fixed else name: pd.Series([c.params[name] for c in each])
        for name in search.space
    }
    return pd.DataFrame({"trial": fixed["trial"], **params, **fixed})


def _described(values: Range | Choices) -> str:
    if isinstance(values, Choices):
        return one_line(" or ".join(map(repr, values.options)), 80)
    span = f"from {values.low} to {values.high}"
    return f"whole numbers {span}" if values.is_whole else span
