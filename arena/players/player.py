"""A player: what the user wrote, what a store keeps of it, and what a worker runs."""

import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from typing import Any, NamedTuple, Self

from arena.errors import ArenaError, CannotPlay, CannotRunHere
from arena.players.files.snapshot import Snapshot
from arena.referee.notes import OWN_GAME_BYTES, STRANGERS_GAME_BYTES
from arena.sandbox.host.source import Source
from arena.sandbox.runtimes import Runtime
from arena.text import one_line

MAX_PLAYERS = 1000
WAIT_SECONDS = 120.0
OWN_PROTOCOL, UCI = "arena", "uci"
PROTOCOLS = (OWN_PROTOCOL, UCI)
NOT_RUN = "not_run"
UPLOADS = "uploads"
"""On a server, the `submissions` that stand for the teams."""
RANDOM = "frog-arena/random"
"""The built-in that plays any game, whatever else is installed under its name."""


@dataclass(frozen=True)
class PlayerSpec:
    """What the user wrote: one `[[players]]` table."""

    strategy: str = ""
    name: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    package: str = ""
    build: bool = False
    baseline: bool = False
    command: tuple[str, ...] = ()
    submissions: str = ""
    platform: str = ""
    main: str = ""
    adapter: str = ""
    protocol: str = ""
    """The dialect that a program speaks, if the table names one."""
    network: bool = False
    env: tuple[str, ...] = ()
    """The names of the variables that its process gets. Their values are never stored."""
    wait_seconds: float = WAIT_SECONDS
    """How long a network player may take over one answer."""
    number: int = field(default=0, compare=False)
    """Which table of the file it is. A store keeps neither this nor `is_default`."""
    is_default: bool = field(default=False, compare=False)
    """The tournament names no players, so every installed strategy is entered."""

    @property
    def code(self) -> str:
        """The strategy or the command, for a report."""
        return self.strategy or shlex.join(self.command)


class Person(NamedTuple):
    """A student, as a learning platform or a roster has them. What is not known is empty."""

    name: str
    id: str = ""
    email: str = ""


class Submission(NamedTuple):
    """How a player was handed in."""

    author: str
    """The player's name, without the number that tells namesakes apart."""
    id: str
    """The learning platform's number for its author, if there is one."""
    source: str
    """The names of its files or folders among the submissions."""
    main: str = ""
    """What plays: `path/file.py:Class`, or a program's `path/bot.toml`."""
    copy: str = ""
    """The name of its private copy in the cache."""
    rejected: str = ""
    """On a ladder, why a newer version does not play in its place."""
    members: tuple[Person, ...] = ()
    """Who handed it in, where the learning platform tells more than `author` and `id`."""

    @property
    def played(self) -> str:
        return self.main.removesuffix(":")


class Program(NamedTuple):
    """How to run a player that speaks the line protocol. Its files are those of its `Source`."""

    command: tuple[str, ...]
    runtime: Runtime | None
    """What the command's first word stands for, or `None` if that is one of its own files."""
    protocol: str = OWN_PROTOCOL


class ExclusionKind(Enum):
    OTHER_GAME = auto()
    FAILED = auto()
    """It cannot be installed or loaded. A store gives this kind for `OTHER_GAME` too."""
    NOT_RUN = auto()
    """This machine cannot run it, through no fault of its own."""


class Exclusion(NamedTuple):
    """Why a player does not play."""

    kind: ExclusionKind
    message: str
    output: str = ""
    """What its build printed, for its log."""

    @classmethod
    def of(cls, error: CannotPlay) -> "Exclusion":
        kind = ExclusionKind.NOT_RUN if isinstance(error, CannotRunHere) else ExclusionKind.FAILED
        output = error.output.removesuffix("\n") + "\n" if error.output else ""
        return cls(kind, one_line(str(error), 800), output)

    @property
    def outcome(self) -> str:
        """It completes a sentence that starts with the player's name."""
        return "could not be run here" if self.kind is ExclusionKind.NOT_RUN else "did not start"

    def __str__(self) -> str:
        return f"{self.outcome}: {self.message}"


@dataclass(frozen=True)
class Player:
    """What a store keeps of a player."""

    name: str
    spec: PlayerSpec
    """The table that enters this player alone, or for a submission, its `submissions` table."""
    package: str = ""
    version: str = ""
    code_hash: str = ""
    exclusion: Exclusion | None = None
    submission: Submission | None = None
    passed_over: tuple[str, ...] = ()
    """The other wheels of its package that a pattern matched."""
    notes: tuple[str, ...] = ()
    """Sentences for its author, such as which requirements were skipped."""

    def with_params(self, name: str, changes: Mapping[str, Any]) -> Self:
        """Return another player with the same code, and these changes to its params."""
        params = {**self.spec.params, **changes}
        return replace(self, name=name, spec=replace(self.spec, name=name, params=params))

    def stored(self) -> "Player":
        return Player(**{each.name: getattr(self, each.name) for each in fields(Player)})

    def excluded(self, error: CannotPlay) -> "Player":
        return replace(self.stored(), code_hash="", exclusion=Exclusion.of(error))

    @property
    def id(self) -> str:
        return self.submission.id if self.submission else ""

    @property
    def origin(self) -> str:
        """What was handed in, or what the tournament file names."""
        handed_in = self.submission.source if self.submission else ""
        return self.spec.package or self.spec.code or handed_in

    @property
    def passed_over_notes(self) -> list[str]:
        return [f"{file} is passed over for {self.spec.package}." for file in self.passed_over]

    @property
    def identity(self) -> str:
        """Text that changes whenever the player's games might."""
        # A network player never forfeits for lack of a variable, so its `env` may change.
        access = ["network"] if self.spec.network else self.spec.env
        return " ".join([self.code_hash, json.dumps(self.spec.params, sort_keys=True), *access])

    @property
    def status(self) -> str:
        if self.was_not_run:
            return NOT_RUN
        return "did_not_start" if self.exclusion else "played"

    @property
    def was_not_run(self) -> bool:
        return bool(self.exclusion and self.exclusion.kind is ExclusionKind.NOT_RUN)

    @property
    def is_installed(self) -> bool:
        """Whether the code comes from the organizer's environment."""
        return bool(self.package) and not self.is_strangers

    @property
    def is_strangers(self) -> bool:
        """Whether someone else handed the code in."""
        return bool(self.submission or self.spec.package)

    @property
    def note_bytes(self) -> int:
        """The room for its notes in one game. A stranger must not be able to fill the disk."""
        return STRANGERS_GAME_BYTES if self.is_strangers else OWN_GAME_BYTES

    @property
    def is_program(self) -> bool:
        return isinstance(self, Runnable) and self.program is not None

    @property
    def is_built_in(self) -> bool:
        return self.is_installed and self.package == "frog-arena"

    @property
    def is_omitted(self) -> bool:
        """Whether reports leave the player out: nobody asked for it, and it plays another game."""
        kind = self.exclusion.kind if self.exclusion else None
        return self.spec.is_default and kind is ExclusionKind.OTHER_GAME


@dataclass(frozen=True, kw_only=True)
class Runnable(Player):
    """A player with all that a worker needs to run it."""

    source: Source
    snapshot: Snapshot = field(default_factory=Snapshot, compare=False, repr=False)
    """Its files, as they were when `code_hash` was taken."""
    program: Program | None = None
    """`None` for a Python strategy."""


def runnable(players: Iterable[Player]) -> list[Runnable]:
    """Leave out those whose code could not be installed."""
    return [player for player in players if isinstance(player, Runnable)]


def require_runnable(player: Player) -> Runnable:
    """For a command with a single player, which cannot go on without it."""
    if isinstance(player, Runnable) and not player.exclusion:
        return player
    why = player.exclusion or Exclusion(ExclusionKind.FAILED, "its code is not at hand")
    raise ArenaError(f"{why.output}{player.name} cannot start: {why.message}")
