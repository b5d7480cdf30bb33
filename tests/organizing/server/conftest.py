"""A server in the test's own process. Its helpers' jobs run at once, when a test takes a step."""

import csv
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from arena.organizing.ladder import arrivals
from arena.organizing.publishing.output import claimed
from arena.organizing.server import checks, course, helper, jobs, leaderboard, scheduler
from arena.organizing.server.routes import application
from arena.organizing.server.term import Term
from classroom import code
from driving import SMALL, write
from in_process import through_a_pipe

ROSTER = """\
name,id,team
Ida Berg,1001,Frogs
Bo Ek,1002,Frogs
Cyrus Lund,1003,
Diana Holm,1004,
"""


class _HelperHere:
    def __init__(self, niceness):
        pass

    def submit(self, job):
        future = Future()
        outcome = through_a_pipe(helper.outcome_of(through_a_pipe(job)))
        (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)
        return future

    def close(self):
        pass


class Served:
    """By default, the teams are Frogs, Cyrus Lund and Diana Holm, and `random` plays too."""

    def __init__(self):
        self.log, self.url = [], "http://testserver/"
        self.settings = {"roster": "class.csv", "games_per_pair": 2, "workers": 1}
        self.settings["seed"] = "long enough to be a secret"
        self.tables = {"players": [{"submissions": "uploads"}, "random"], "rules": SMALL}
        Path("class.csv").write_text(ROSTER)

    def start(self, **changes):
        """Calling it again is a restart that nothing has prepared for, as after a kill."""
        from starlette.testclient import TestClient

        self._write(changes)
        jobs._ladder.cache_clear()
        with claimed(Path("term")) as output:
            self.term = Term(course.read_course("t.toml"), output, self.url)
        self.scheduler = scheduler.Scheduler(self.term, "t.toml", self.log.append)
        self.client = TestClient(application(self.scheduler, self.log.append))
        return self

    def _write(self, changes):
        self.tables |= {key: changes.pop(key) for key in {"uploads", "players"} & changes.keys()}
        self.settings = {k: v for k, v in (self.settings | changes).items() if v is not None}
        write({"tournament": self.settings, **self.tables})

    def edit(self, roster=None, **changes):
        self._write(changes)
        if roster:
            Path("class.csv").write_text(roster)
        self.scheduler._follow_files()

    @property
    def links(self):
        with Path("term/links.csv").open(encoding="utf-8") as rows:
            return {row["team"]: row["link"] for row in csv.DictReader(rows)}

    @property
    def organizer(self):
        return Path("term/organizer-link.txt").read_text().strip()

    def get(self, team, path=""):
        return self.client.get(self.links[team] + path)

    def upload(self, team, text=None, name="bot.py", status=202):
        file = name, code() if text is None else text
        answer = self.client.post(f"{self.links[team]}submit", files={"file": file})
        assert answer.status_code == status, answer.text
        return answer.json()

    def status(self, team):
        return self.get(team, "status.json").json()

    def verdicts(self, team):
        return [version["status"] for version in self.status(team)["versions"]]

    def check(self):
        """Try each waiting upload once, as if any pause before that were over."""
        queue = self.scheduler.checks
        queue._troubles = {key: t._replace(next_try=0) for key, t in queue._troubles.items()}
        queue.step()
        while queue._running:
            queue.step()

    def play(self):
        """Do all that there is to do, and return the grades."""
        self.check()
        for _ in range(3):
            self.scheduler.step()
        with suppress(FileNotFoundError):
            return pd.read_csv("term/grades.csv").set_index("student")


@pytest.fixture
def served(monkeypatch):
    """A server that a test has yet to start. Its kit is a stand-in, since a real one is slow."""
    for module in (checks, leaderboard):
        monkeypatch.setattr(module, "Helper", _HelperHere)
    monkeypatch.setattr(course, "kit_files", lambda settings: {"README.md": b"A kit"})
    monkeypatch.setattr("arena.authoring.checks.player._GAMES", 1)
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)
    monkeypatch.setattr(scheduler, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(scheduler, "_RETRY_SECONDS", 0)
    return Served()
