from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

from arena.results.storage import manifest
from arena.runner.run import play_run
from arena.tournament import formats
from arena.tournament.formats.round_robin import RoundRobin
from driving import match
from support import FirstToThree

pytestmark = pytest.mark.processes("none")


class Events(list):
    def warn(self, text):
        self.append(("warning", text))

    def status(self, text):
        return nullcontext()

    def run_created(self, run):
        self.append(("created", run.count))

    @contextmanager
    def playing(self, run):
        yield lambda records: self.append(("games", [record.game for record in records]))

    def stage_started(self, stored, planned):
        pass

    def waiting(self):
        pass

    def run_ended(self, summary, stopped):
        self.append(("ended", summary.run.count, stopped))


def play(run_format):
    events, spec = (
        Events(),
        replace(match("deducer", "random", isolation="none"), format=run_format),
    )
    return events, play_run(spec, events, advice=str, out=Path("run"))


def test_the_runner_tells_its_listener_and_neither_prints_nor_writes_reports(capfd):
    events, _ = play(RoundRobin(1))
    assert events == [("created", 0), ("games", [1]), ("ended", 1, False)]
    assert capfd.readouterr() == ("", "")
    assert sorted(path.name for path in Path("run").iterdir()) == ["games.sqlite", "logs"]


def test_a_format_can_plan_each_stage_from_the_results_so_far(monkeypatch):
    monkeypatch.setattr(manifest, "FORMATS", (*formats.FORMATS, FirstToThree))
    events, summary = play(FirstToThree(99))
    games = summary.run.count
    assert events[1:-1] == [("games", [number]) for number in range(1, games + 1)]
    assert (summary.standings.wins.max(), summary.run.is_complete) == (3, True)
