"""`arena check FILE`: a tryout of every player, and how long the tournament would take."""

import secrets
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from arena.authoring.checks.estimate import Estimate, Timings
from arena.authoring.checks.jobs import Allowance, Budget, Deadline, jobs_at_once, side_by_side
from arena.authoring.checks.repeats import Repeating, find_repeating
from arena.authoring.checks.same_moves import MoveComparison, compare_moves
from arena.authoring.checks.tryout import Tryout, against_random, run_tryout
from arena.errors import InputError, Mistakes, error_prefix
from arena.results.storage.run_spec import RunSpec
from arena.runner.listener import Listener
from arena.runner.prepare import prepare_run
from arena.tournament.config.roster_matching import match_roster
from arena.tournament.config.settings import checked_options, read_settings

_GAMES = 4


class TournamentCheck(NamedTuple):
    spec: RunSpec
    tryouts: list[Tryout]
    estimate: Estimate | None
    """`None` if too few players can start to fill the seats, or the file has mistakes."""
    comparison: MoveComparison
    repeating: Repeating | None
    mistakes: Mistakes
    """In the file. They did not keep the other players from their tryouts."""

    def passes(self, strict: bool) -> bool:
        return self.estimate is not None and all(tryout.passes(strict) for tryout in self.tryouts)


def check_tournament(
    file: str, seed: str | None, isolation: str | None, listener: Listener, game: str | None = None
) -> TournamentCheck:
    # Not the file's seed: nobody should see the tournament's deals before it is held.
    options = checked_options(seed=seed or secrets.token_hex(16), isolation=isolation)
    settings = read_settings(file, game)
    mistakes = Mistakes()
    try:
        spec = prepare_run(settings, options, listener, mistakes=mistakes)
    except InputError:
        mistakes.raise_any()  # The players who are missing may well be the cause.
        raise
    for warning in match_roster(spec.roster, spec.players).warnings:
        listener.warn(warning)
    budget = Budget(len(spec.players))
    tryouts = [tryout for tryout in _run_tryouts(spec, listener) if not tryout.player.is_omitted]
    starters = {tryout.player.name: tryout for tryout in tryouts if tryout.records}
    estimate = repeating = None

    def step(share: float) -> Deadline:
        return Deadline(budget.for_step(estimate.seconds if estimate else 0, share))

    can_play = len(starters) >= len(spec.seats) and spec.format.max_games(list(starters))
    if can_play and not mistakes.found:
        with mistakes.collected(), error_prefix(settings.place):
            schedule = spec.format.for_field(list(starters), len(tryouts), listener.warn)
            timings = Timings(spec, starters)
            estimate = timings.estimate(schedule)  # The budget needs a first guess.
            timings = timings.with_samples(schedule, step(0.4), listener)
            estimate = timings.estimate(schedule)
            repeating = find_repeating(timings, schedule, step(0.8), listener)
    with listener.status("Comparing the moves"):
        comparison = compare_moves(spec, tryouts, step(1))
    return TournamentCheck(spec, tryouts, estimate, comparison, repeating, mistakes)


def _run_tryouts(spec: RunSpec, listener: Listener) -> list[Tryout]:
    games, at_once, deadline = _games_by_player(spec), jobs_at_once(spec), Deadline()
    jobs = []
    for player in spec.players:
        allowance = Allowance.of(games.get(player.name, 0), at_once)
        match = against_random(spec, player)
        tryout = Tryout(match, same_deals=True, allowance=allowance, deadline=deadline)
        jobs.append((f"Checking {player.name}", partial(run_tryout, tryout, _GAMES)))
    return side_by_side(jobs, at_once, deadline, listener)


def _games_by_player(spec: RunSpec) -> dict[str, float]:
    """Return about how many games each player has in the run, if all of them start."""
    if len(spec.names) >= len(spec.seats):
        with suppress(InputError):  # It is reported once it is known who starts.
            schedule = spec.format.for_field(spec.names, len(spec.players), lambda warning: None)
            lineups, games = schedule.sample(spec.names), schedule.planned_games(spec.names)
            counts = Counter(name for lineup in lineups for name in lineup)
            return {name: games * count / len(lineups) for name, count in counts.items()}
    return {}
