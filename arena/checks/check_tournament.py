"""`arena check FILE`: the whole field, and how long its tournament would take."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import comb
from statistics import fmean

from rich.console import Console

from arena.checks.trial import Trial, against_random, examine
from arena.config.settings import checked_options, read_settings
from arena.errors import error_prefix
from arena.host.strategy import OTHER_GAME
from arena.players.resolve import gather
from arena.report.progress import Messages
from arena.report.terminal import Column, paragraph, print_table
from arena.runner import interrupts, isolation
from arena.runner.prepare import Plan, make_plan
from arena.text import counted
from arena.workers import pool
from arena.workers.tasks import Block

_GAMES = 4
_SAMPLE_GAMES = 40


def check_field(out: Console, file: str, strict: bool, seed: str | None, level: str | None) -> bool:
    """Print the roster, and say whether everyone is fit."""
    messages = Messages()
    # Not the file's seed: nobody should see the tournament's deals before it is held.
    options = checked_options(seed=seed or secrets.token_hex(16), isolation=level)
    settings = replace(read_settings(file), **options)
    with error_prefix(settings.place), messages.status("Preparing the players"):
        entrants = gather(settings.entries, settings.home, messages.say)
    plan = make_plan(
        settings, entrants, messages, level=isolation.choose(settings.isolation, messages.warn)
    )

    trials = []
    for entrant in entrants:
        trial = Trial(against_random(plan, entrant))
        with messages.status(f"Checking {entrant.name}"):
            [first, *_] = examine(trial, _GAMES)
        if settings.entries is not None or not first.text.endswith(OTHER_GAME):
            trials.append(trial)

    faults = [[finding for finding in trial.findings if finding.level != "ok"] for trial in trials]
    players = [trial.plan.entrants[0] for trial in trials]
    columns = [
        Column("Package", [player.package or player.entry.strategy for player in players], True),
        Column("Version", [player.version or "-" for player in players], True),
        Column("Status", [found[-1].level if found else "ok" for found in faults], True),
    ]
    print_table(out, "Roster", [Column("Player", [trial.name for trial in trials], True)], columns)
    for trial, found in zip(trials, faults, strict=True):
        for finding in found:
            paragraph(out, f"{trial.name} {finding.text}")

    starters = [trial.name for trial in trials if trial.records]
    if len(starters) < 2:
        paragraph(out, "Fewer than two players can start.", "bold")
        return False
    games = comb(len(starters), 2) * settings.games_per_pair
    with messages.status("Timing some games"):
        seconds = (
            games * _seconds_a_game(plan, starters) / min(plan.job.workers, pool.usable_cores())
        )
    workers = counted(plan.job.workers, "worker")
    paragraph(
        out,
        f"{counted(games, 'game')} will take about {_duration(seconds)} with {workers}.",
        "bold",
    )
    unfit = sum(not trial.passes(strict) for trial in trials)
    paragraph(out, f"Not fit: {unfit} of {len(trials)}." if unfit else "All are fit.", "bold")
    return not unfit


def _seconds_a_game(plan: Plan, names: Sequence[str]) -> float:
    """Time a sample in which everyone meets two others."""
    rounds = range(1, max(_SAMPLE_GAMES // len(names), 2) + 1)
    ring = [Block(pair, rounds) for pair in pairwise([*names, names[0]])]
    paces = []
    with interrupts.deferred(), pool.local_pool(plan.job) as workers:
        for block in ring:
            # One block of each pair is enough, and its first game pays for starting processes.
            ends = next(pool.play(workers, [block])).seconds
            paces.append((ends[-1] - ends[0]) / (len(ends) - 1) if len(ends) > 1 else ends[0])
    return fmean(paces)


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")
