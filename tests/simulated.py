"""Formats played out with made-up results, by the benchmark's simulation."""

import runpy
from dataclasses import replace
from io import StringIO
from pathlib import Path
from random import Random

from rich.console import Console

from arena.players.player import Player, PlayerSpec
from arena.referee.conditions import Conditions, Limits
from arena.report import tables
from arena.results.storage import store
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from driving import ROOT, record

_simulation = runpy.run_path(str(ROOT / "benchmarks/simulation.py"))
SimulatedRun, by_elo = _simulation["SimulatedRun"], _simulation["by_elo"]


def names(count):
    return [f"p{number:02}" for number in range(count)]


def by_name(players):
    """The earlier name always finishes ahead."""
    return tuple(sum(own < other for other in players) / (len(players) - 1) for own in players)


def drawn(players):
    return (0.5,) * len(players)


def by_chance(seed):
    rng = Random(seed)
    return lambda players: rng.choice([(1.0, 0.0), (0.0, 1.0), (0.5, 0.5)])


def saved(run, games=None, scores=lambda players, points: points):
    """Put a simulated run, or only these of its games, in a real store in the current folder."""
    players = tuple(Player(name, PlayerSpec(name)) for name in run.names)
    conditions = Conditions("frogfinder", {}, Limits(), "none", run.secret)
    seats = tuple("abcdefgh"[: run.format.seats])
    spec = RunSpec("cup", conditions, players, run.format, seats, 1, ".", {}, {}, {})
    store.create(Path(), replace(spec, rank_by=run.format.rank_by))
    with store.writing(Path()) as writer:
        writer.add(
            record(game, players, scores(players, points), round_number=round_number)
            for (game, round_number, players), points in run.games.values()
            if games is None or game in games
        )
    return SavedRun(Path())


def printed(run):
    """Return a saved run's terminal report, with single spaces."""
    out = Console(file=StringIO(), width=200)
    tables.print_run(out, Summary(run))
    return "\n".join(" ".join(line.split()) for line in out.file.getvalue().splitlines())
