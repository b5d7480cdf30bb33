"""`arena check PLAYER`: a tryout, and the evidence for its first fault."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.authoring.checks.jobs import Allowance
from arena.authoring.checks.tryout import SlowestMove, Tryout, against_random, run_tryout
from arena.errors import ArenaError
from arena.players.files.hand_in import HandIn
from arena.players.installed import undeclared_modules
from arena.players.player import RANDOM, Runnable
from arena.referee.record import Record
from arena.referee.seat import Cause
from arena.results.storage import folders
from arena.runner.listener import Listener
from arena.runner.match import prepare_match
from arena.runner.recording import new_run, recording
from arena.text import listed, one_line
from arena.tournament.config.settings import Settings
from arena.tournament.formats.round_robin import RoundRobin

_GAMES = 12
_UPLOAD_SECONDS = 3  # A slow bot takes longer, since it always plays a whole game.
_SLOW_SECONDS, _SLOW_SHARE = 0.1, 0.25  # A move is slow above 0.1 s or 25% of its limit.
_BUILD_LINES = 40  # A compiler's first errors are the ones that count.


class FaultEvidence(NamedTuple):
    output: str
    """What the player printed in that game, which is where the trace of a crash is."""
    traceback: str
    refused_by_sandbox: bool


class PlayerCheck(NamedTuple):
    tryout: Tryout
    evidence: FaultEvidence | None

    @property
    def forfeited(self) -> Record | None:
        """The last game, if it has a forfeit."""
        last = self.tryout.records[-1] if self.tryout.records else None
        return last if self.evidence and last and last.forfeits else None

    @property
    def slow_move(self) -> SlowestMove | None:
        """The slowest move, if it is slow enough to be worth a profile."""
        slowest, limit = self.tryout.slowest_move, self.tryout.spec.conditions.limits.move_seconds
        is_slow = slowest and slowest.seconds > min(_SLOW_SECONDS, _SLOW_SHARE * limit)
        can_be_profiled = not (self.tryout.player.is_program or self.tryout.spec.network_players)
        return slowest if is_slow and can_be_profiled else None


def check_player(
    given: str,
    seed: str,
    config: str | None,
    isolation: str | None,
    listener: Listener,
    game: str | None = None,
) -> PlayerCheck:
    options: dict[str, Any] = {"game": game, "seed": seed, "isolation": isolation}
    spec = prepare_match("check", (given, RANDOM), config, listener, **options)
    player = spec.players[0]
    if isinstance(player, Runnable) and (player.source.library or player.spec.package):
        # The organizer will not have whatever else happens to be in the author's environment.
        libraries = [player.source.library] if player.source.library else []
        hidden = undeclared_modules([*libraries, *player.source.import_path])
        player = replace(player, source=replace(player.source, hidden=hidden))
    if isinstance(player, Runnable) and (helpers := _helpers(player)):
        note = f"It imports {one_line(listed(helpers))}. To hand it in, put them all in a zip file."
        player = replace(player, notes=(*player.notes, note))
    with listener.status(f"Checking {player.name}"):
        tryout = run_tryout(Tryout(against_random(spec, player)), _GAMES)
    return PlayerCheck(tryout, _evidence(tryout))


def check_upload(upload: HandIn, settings: Settings, out: Path, listener: Listener) -> PlayerCheck:
    """Try a team's upload as the tournament in `out` will play it, while its author waits."""
    options: dict[str, Any] = {"seed": secrets.token_hex(16), "isolation": "sandbox"}
    spec = prepare_match("check", (upload, RANDOM), settings, listener, out, **options)
    match = against_random(spec, spec.players[0])
    # The replays could only add a warning, and would double everyone's wait.
    tryout = Tryout(match, with_replays=False, allowance=Allowance(_UPLOAD_SECONDS))
    run_tryout(tryout, _GAMES)
    return PlayerCheck(tryout, _evidence(tryout))


def _helpers(player: Runnable) -> list[str]:
    """Name what a single file imports from beside it, which a class's run would not have."""
    source = player.source
    main = source.modules.get(source.target.partition(":")[0])
    if player.package or source.adapter:
        return []
    return sorted(Path(path).name for path in source.texts.keys() - {main, *source.files})


def _evidence(tryout: Tryout) -> FaultEvidence | None:
    if (exclusion := tryout.player.exclusion) and exclusion.output:
        start = exclusion.output.splitlines(keepends=True)[:_BUILD_LINES]
        return FaultEvidence("", "".join(start), refused_by_sandbox=False)
    log = tryout.own_log
    for fault in log:
        if fault.forfeit:
            output = "".join(e.text for e in log if e.game == fault.game and not e.is_fault)
            is_refused = fault.forfeit.cause is Cause.REFUSED
            return FaultEvidence(output, fault.forfeit.traceback, is_refused)
    return None


def save_evidence(check: PlayerCheck, listener: Listener) -> Path | None:
    """Save the games as a run if one is forfeited or slow, so that it can be replayed."""
    if check.forfeited:
        return _save(check.tryout, listener, None)
    if check.slow_move:
        try:  # The strategy may be fit, so this must neither fail it nor hide a tournament's run.
            home, name = Path(check.tryout.spec.home), check.tryout.spec.name
            return _save(check.tryout, listener, folders.create(home, name, None, "slow"))
        except (OSError, ArenaError) as error:
            listener.warn(f"The slow game is not saved. {error}")
    return None


def _save(tryout: Tryout, listener: Listener, out: Path | None) -> Path:
    schedule = RoundRobin(len(tryout.records), seats=len(tryout.spec.seats))
    spec = replace(tryout.spec, format=schedule)
    with (
        new_run(spec, tryout.loads, listener, out) as folder,
        recording(folder, listener) as recorder,
    ):
        recorder.add(tryout.records, tryout.log)
    return folder
