"""When the page is written during a run. The clock is made up, so no test depends on speed."""

import re
from itertools import count
from pathlib import Path

import pytest

import arena
from arena.errors import ArenaError
from arena.report import live_page, page
from arena.results.storage import store
from arena.results.summary import Summary
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss
from driving import SMALL, record, tournament, unpacked
from simulated import SimulatedRun, by_chance, by_name, names, saved


class Run:
    """A run whose clock moves only while it waits, and while its page is drawn."""

    def __init__(self, monkeypatch, seconds_a_write):
        self.now, self.writes, self.messages, self.games = 0.0, [], [], 0

        def render(summary, *_):
            self.writes.append(self.now)
            self.now += seconds_a_write(len(self.writes))
            return str(summary.run.count)

        monkeypatch.setattr(live_page, "monotonic", lambda: self.now)
        monkeypatch.setattr(page, "render", render)
        stored = saved(SimulatedRun(RoundRobin(2), names(2), by_name), [])
        self.page = live_page.LivePage(stored, self.messages.append)

    def wait(self, seconds, games_come=True):
        with store.writing(Path()) as writer:
            for _ in range(seconds):
                self.games += games_come
                writer.add([record(self.games)])
                self.now += 1
                self.page.update_if_due()


@pytest.mark.parametrize("cost", [lambda n: 0.1, lambda n: 0.1 * 1.3**n])
def test_writing_takes_at_most_a_twentieth_of_the_time_at_any_moment(monkeypatch, cost):
    run = Run(monkeypatch, cost)
    run.wait(120)
    assert len(run.writes) >= 8
    for number, started in enumerate(run.writes, 1):
        assert sum(map(cost, range(1, number + 1))) <= 0.05 * (started + cost(number))
    assert run.messages == ["To follow the run, open report.html"]


def test_the_last_games_are_shown_while_no_more_come_and_then_nothing_is_written(monkeypatch):
    run = Run(monkeypatch, lambda n: 0.1)
    run.wait(6)
    run.wait(30, games_come=False)
    assert (Path("report.html").read_text(), len(run.writes)) == ("6", 2)


@pytest.mark.parametrize("error", [ArenaError, PermissionError])
def test_a_page_that_cannot_be_written_does_not_stop_the_run_and_is_tried_again(monkeypatch, error):
    def fail_at_first(number):
        if number < 3:
            raise error
        return 0.1

    run = Run(monkeypatch, fail_at_first)
    run.wait(20)
    assert (len(run.messages), [*map(str, Path().glob("*report*"))]) == (1, ["report.html"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind",
    [
        RoundRobin(2),
        RoundRobin(2, rank_by="score"),
        Gauntlet(2, frozenset({"p00"})),
        Swiss(2, 3),
        Knockout(2, tuple(names(5))),
        Adaptive(2, 2, 60),
    ],
    ids=lambda kind: kind.name,
)
def test_every_format_has_a_page_at_any_point(kind):
    run = SimulatedRun(kind, names(5), by_chance(1))
    for stored in (0, 1, 3, run.count - 1):
        html = page.render(Summary(saved(run, range(stored + 1))), more_moves=0)
        assert f" · {stored} of" in html
        body = html.partition("<body>")[2].partition("<script")[0]
        assert not re.search(r"\b(nan|inf|None)\b", body)


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_a_run_writes_its_page_and_keeps_the_replays_that_it_has_shown(monkeypatch, capsys):
    seen, update = [], live_page.LivePage.update_if_due

    def update_and_read(self):
        update(self)
        if Path("run/report.html").exists():
            seen.append(unpacked(Path("run/report.html").read_text()))

    monkeypatch.setattr(live_page.LivePage, "update_if_due", update_and_read)
    monkeypatch.setattr(live_page, "_SHARE", 10)
    monkeypatch.setattr(live_page, "monotonic", count(step=10).__next__)
    arena.run(tournament("random", "scatter", games_per_pair=50, rules=SMALL, workers=1), out="run")
    _, first = next(each for each in seen if len(each) == 2)
    data, *chunks = seen[-1]
    assert (data["stored"] < 50, chunks[0], len(chunks) > 1) == (True, first, True)
    assert "To follow the run, open run/report.html" in capsys.readouterr().err
