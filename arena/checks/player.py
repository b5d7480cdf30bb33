"""`arena check PLAYER`: a trial, and the evidence for its first fault."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.checks.trial import Trial, run_trial
from arena.formats.round_robin import RoundRobin
from arena.players.installed import undeclared_modules
from arena.referee.record import Record
from arena.referee.seat import Cause
from arena.runner.listener import Listener
from arena.runner.match import RANDOM, prepare_match
from arena.runner.recording import new_run, recording

_GAMES = 12
_BUILD_LINES = 40  # A compiler's first errors are the ones that count.


class Evidence(NamedTuple):
    output: str
    """What the player printed in that game, which is where the trace of a crash is."""
    traceback: str
    refused_by_sandbox: bool


class PlayerCheck(NamedTuple):
    trial: Trial
    evidence: Evidence | None

    @property
    def forfeited(self) -> Record | None:
        """The last game, if it has a forfeit."""
        last = self.trial.records[-1] if self.trial.records else None
        return last if self.evidence and last and last.at_fault is not None else None


def check_player(
    given: str,
    seed: str,
    config: str | None,
    isolation: str | None,
    listener: Listener,
    game: str | None = None,
) -> PlayerCheck:
    options = {"game": game, "seed": seed, "isolation": isolation}
    spec = prepare_match("check", (given, RANDOM), config, listener, **options)
    player = spec.players[0]
    if player.source and player.source.library:
        # The organizer will not have whatever else happens to be in the author's environment.
        hidden = undeclared_modules([player.source.library, *player.source.import_path])
        player = replace(player, source=replace(player.source, hidden=hidden))
    with listener.status(f"Checking {player.name}"):
        trial = run_trial(spec, player, _GAMES)
    return PlayerCheck(trial, _evidence(trial))


def _evidence(trial: Trial) -> Evidence | None:
    if (exclusion := trial.player.exclusion) and exclusion.output:
        start = exclusion.output.splitlines(keepends=True)[:_BUILD_LINES]
        return Evidence("", "".join(start), refused_by_sandbox=False)
    log = trial.own_log
    for fault in log:
        if fault.forfeit:
            output = "".join(e.text for e in log if e.game == fault.game and not e.is_fault)
            is_refused = fault.forfeit.cause is Cause.REFUSED
            return Evidence(output, fault.forfeit.traceback, is_refused)
    return None


def save_trial(trial: Trial, listener: Listener) -> Path:
    """Save the games as a run, so that they can be replayed."""
    spec = replace(trial.spec, format=RoundRobin(len(trial.records), seats=len(trial.spec.seats)))
    with new_run(spec, trial.loads, listener) as folder, recording(folder, listener) as recorder:
        recorder.add(trial.records, trial.log)
    return folder
