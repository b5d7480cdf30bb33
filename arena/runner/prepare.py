"""From settings to a job for the workers, and to the manifest of those who turn up."""

import hashlib
import os
import platform
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from math import comb
from pathlib import Path
from typing import Any

import arena
from arena.config.settings import MAX_GAMES, Settings
from arena.errors import ArenaError, InputError, error_prefix
from arena.game import Game
from arena.host.strategy import OTHER_GAME
from arena.players.player import Entrant
from arena.players.resolve import MAX_PLAYERS
from arena.plugins import hooks
from arena.plugins.games import find_game
from arena.report.progress import Messages
from arena.runner import isolation
from arena.storage import folders
from arena.storage.manifest import DID_NOT_START, PLAYED, Manifest, Participant
from arena.text import counted
from arena.workers.pool import usable_cores
from arena.workers.tasks import Job, LoadResult

_SHORT_SEED = 20


@dataclass(frozen=True)
class Plan:
    settings: Settings
    game: Game
    entrants: Sequence[Entrant]
    job: Job
    lineage: Mapping[str, tuple[str, int]]
    options: Mapping[str, Any] = field(default_factory=dict)

    def roster(self, auditions: Mapping[str, LoadResult]) -> tuple[Participant, ...]:
        """Say who plays. A strategy for another game is left out unless it was asked for."""
        players = []
        for entrant in self.entrants:
            reason = auditions[entrant.name].reason if entrant.name in auditions else ""
            if reason != OTHER_GAME or self.settings.entries is not None:
                players.append(participant(entrant, reason and f"it {reason}"))
        return tuple(players)

    def manifest(self, players: tuple[Participant, ...], folder: Path) -> Manifest:
        settings, job = self.settings, self.job
        return Manifest(
            name=settings.name,
            game=settings.game,
            seats=self.game.seats,
            rules=settings.rules,
            limits=settings.limits,
            games_per_pair=settings.games_per_pair,
            workers=job.workers,
            seed=job.seed,
            isolation=job.isolation,
            players=players,
            versions=_versions(),
            home=os.path.relpath(settings.home, folder.resolve()),
            options=self.options,
            lineage=self.lineage,
        )


def make_plan(
    settings: Settings,
    entrants: Sequence[Entrant],
    messages: Messages,
    *,
    level: str,
    earlier: Manifest | None = None,
    runs: Iterable[Path | None] = (),
    options: Mapping[str, Any] | None = None,
) -> Plan:
    """Check that these entrants can meet. `runs` are more folders to keep secret from them."""
    game = find_game(settings.game, settings.rules)
    games = comb(len(entrants), 2) * settings.games_per_pair
    with error_prefix(settings.place):
        _check_size(len(entrants), games)
        if level == "sandbox":
            hidden = [settings.file, settings.home / folders.RESULTS, *runs]
            isolation.check_secrets(entrants, game, filter(None, hidden))
        elif level == "none":
            isolation.check_one_process(entrants)

    seed = settings.seed or (earlier.seed if earlier else secrets.token_hex(16))
    if len(seed) < _SHORT_SEED and any(entrant.entry.package for entrant in entrants):
        messages.warn(
            "A short seed can be found by trying, and gives away every deal. Leave it out for a"
            " secret one."
        )
    lineage = _lineage(entrants, earlier.lineage if earlier else {})
    job = Job(
        settings.game,
        settings.rules,
        settings.limits,
        level,
        seed,
        revisions={name: revision for name, (_, revision) in lineage.items()},
        sources={entrant.name: entrant.source for entrant in entrants if entrant.source},
        params={entrant.name: entrant.entry.params for entrant in entrants},
        workers=min(settings.workers or usable_cores(), games),
    )
    return Plan(settings, game, entrants, job, lineage, options or {})


def participant(entrant: Entrant, reason: str = "") -> Participant:
    reason = entrant.reason or reason
    return Participant(
        entrant.name,
        DID_NOT_START if reason else PLAYED,
        reason,
        entrant.code_hash,
        entrant.package,
        entrant.version,
        asdict(entrant.entry),
    )


def require_two(players: Sequence[Participant]) -> None:
    absent = [
        f"{player.name} did not start: {player.reason}" for player in players if player.reason
    ]
    if (present := len(players) - len(absent)) >= 2:
        return
    if not absent:
        raise InputError(
            f"A tournament needs at least two players, and this game has {present} installed. "
            "Enter one strategy twice, under two names, or install another."
        )
    summary = f"A match needs two players, and only {counted(present, 'player')} can start."
    raise ArenaError("\n".join([summary, *absent, "For a traceback, run: arena check PLAYER"]))


def _check_size(players: int, games: int) -> None:
    if players < 2:
        raise InputError(
            f"a tournament needs at least two players, and this has {players}. "
            'Add [[players]] with, say, strategy = "deducer".'
        )
    if players > MAX_PLAYERS:
        raise InputError(f"{players:,} players are more than the limit of {MAX_PLAYERS:,}.")
    if games > MAX_GAMES:
        raise InputError(f"{games:,} games are more than the limit of {MAX_GAMES:,}.")


def _lineage(
    entrants: Sequence[Entrant], earlier: Mapping[str, tuple[str, int]]
) -> dict[str, tuple[str, int]]:
    """Give each changed entrant a new revision. Those who left are kept, for they may return."""
    lineage = dict(earlier)
    for entrant in entrants:
        identity = participant(entrant).identity
        before, revision = earlier.get(entrant.name, (identity, 0))
        if before != identity:
            # Not a count, or two resubmissions that reuse the same run would share their deals.
            revision = int.from_bytes(
                hashlib.sha256(f"{revision} {identity}".encode()).digest()[:6]
            )
        lineage[entrant.name] = (identity, revision)
    return lineage


def _versions() -> dict[str, str]:
    versions = {package.name: package.version for package, _ in hooks.installed().values()}
    return {**versions, "frog-arena": arena.__version__, "python": platform.python_version()}
