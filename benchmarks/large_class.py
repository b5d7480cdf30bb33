"""From a learning platform's zip file to the published results, for a class of any size."""

import csv
import io
import os
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks.runs import ARENA, command_seconds

_TOURNAMENT = """\
tournament = {format = "gauntlet", games_per_pair = 2, seed = "long enough for no warning"}
players = [{submissions = "class.zip"}, {strategy = "scatter", baseline = true}]
"""
_STRATEGY = """\
import json
from arena_strategies.scatter import Scatter
class Bot(Scatter):
    def choose_move(self, view, rng):
        print("team", json.load(open("team.json")))
        return super().choose_move(view, rng)
"""


class Seconds(NamedTuple):
    run: float
    publish: float


def class_seconds(submissions: int) -> Seconds:
    """Each submission is a zip file with a folder in it, and the cache is empty."""
    with (
        tempfile.TemporaryDirectory() as temporary,
        mock.patch.dict(os.environ, XDG_CACHE_HOME=f"{temporary}/cache"),
    ):
        file, run, site = (f"{temporary}/{name}" for name in ("class.toml", "run", "site"))
        Path(file).write_text(_TOURNAMENT)
        with zipfile.ZipFile(f"{temporary}/class.zip", "w") as download:
            for team in range(1, submissions + 1):
                name = f"Team {team}_{100_000 + team}_assignsubmission_file_lab.zip"
                download.writestr(name, _submission(team))
        seconds = Seconds(
            command_seconds(ARENA, "run", file, "--out", run, "--quiet"),
            command_seconds(ARENA, "publish", run, "--out", site, "--anonymous"),
        )
        with Path(site, "grades.csv").open() as grades:
            rows = [(row["games"], row["forfeits"]) for row in csv.DictReader(grades)]
        if rows != [("2", "0")] * submissions:
            raise RuntimeError("a player did not play, so the run measures something else")
        return seconds


def _submission(team: int) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("lab/bot.py", _STRATEGY)
        archive.writestr("lab/team.json", str(team))
    return data.getvalue()
