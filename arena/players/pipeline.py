"""Entering a player: copy the hand-in, find its strategy, install or build it, and hash it."""

import re
import tempfile
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.errors import ArenaError, CannotPlay, CannotRunHere, InputError
from arena.players import builds, installed, programs, sources
from arena.players.bot_file import BOT_FILE
from arena.players.downloads.collection import authors_within
from arena.players.files import cache
from arena.players.files.archives import InvalidSubmission
from arena.players.files.hand_in import HandIn
from arena.players.files.listing import content_hash
from arena.players.files.snapshot import Snapshot, json_hash
from arena.players.files.unpacking import Unpacker
from arena.players.finding.definitions import CodeReader
from arena.players.finding.finder import SeveralStrategies, entry_in_file, find_entry
from arena.players.installing import installer, wheels
from arena.players.installing.dependencies import requirements_of
from arena.players.naming import safe_name
from arena.players.player import OWN_PROTOCOL, Player, PlayerSpec, Submission
from arena.players.sources import Code
from arena.players.spec_paths import Rivals, listed_files, must_exist
from arena.referee.conditions import Limits
from arena.sandbox import scratch
from arena.sandbox.blame.installs import machine_errors
from arena.sandbox.host.source import METHOD
from arena.sandbox.runtimes import Runtime
from arena.text import describe_error, one_line, suggest

_KIND = "submissions"


@dataclass(frozen=True)
class Intake:
    """The settings for entering players, other than their own `[[players]]` tables."""

    hidden: Container[Path] = ()
    """The paths that are left out of every submission."""
    limits: Limits = field(default_factory=Limits)
    sandboxed: bool = True
    building: Callable[[str, Runtime | None], AbstractContextManager[object]] = (
        lambda name, compiler: nullcontext()
    )
    """Surrounds the build of a program, and may refuse it."""
    inform: Callable[[str], None] = lambda text: None
    rivals: Rivals = field(default_factory=Rivals)
    earlier: Sequence[Player] = ()
    """The players of the run that this one goes on from."""
    arriving: Container[Path] = ()
    """The files and folders that are still being copied."""
    uploads: Sequence[HandIn] | None = None
    """On a server, what the table with `submissions = "uploads"` stands for."""


def enter(spec: PlayerSpec, home: Path, hand_in: HandIn, intake: Intake) -> Player:
    """Return the player, under its author's name. It is excluded if anything is wrong with it."""
    author, source = safe_name(hand_in.author), one_line(hand_in.source, 1000)
    submission = Submission(author, hand_in.id, source, members=hand_in.members)
    with machine_errors(hand_in.author):
        try:
            with _own_bugs_as_not_run():
                copy, main = _private_copy(spec, home, hand_in)
        except CannotPlay as error:
            return Player(hand_in.author, spec, submission=submission).excluded(error)
    submission = submission._replace(main=main, copy=copy.name)
    return _from_copy(Player(hand_in.author, spec), submission, home, copy, intake)


def enter_again(spec: PlayerSpec, home: Path, earlier: Player, intake: Intake) -> Player:
    """Return the player as an earlier run had it, from its copy in the cache."""
    submission = earlier.submission
    if submission and submission.copy and (copy := cache.existing(_KIND, submission.copy)):
        return _from_copy(Player(earlier.name, spec), submission, home, copy, intake)
    if earlier.exclusion:
        return replace(earlier, spec=spec, code_hash="")
    return replace(earlier, spec=spec).excluded(InvalidSubmission("it is still being copied"))


def enter_file(spec: PlayerSpec, home: Path, relative: str, name: str, intake: Intake) -> Player:
    """A single file stays where it is. Its private copy is the text that the player keeps."""
    if not (file := must_exist(home, relative)).is_file():
        raise InputError(f'"{relative}" is not a file.')
    if name:
        _require_mention(file, name)
    given = listed_files(spec, home)
    try:
        name = name or entry_in_file(file, spec, given).name
        player = Player(spec.name or (file.stem if name in ("", METHOD) else name), spec)
        code = sources.of_file(file, name, home, given, intake.rivals, Snapshot())
        requirements, notes = requirements_of(file, [])
        player = replace(player, notes=tuple(notes))
        return _with_dependencies(player, home, code, requirements, intake)
    except SeveralStrategies as error:
        choices = " or ".join(f'"{choice}"' for choice in error.choices)
        raise InputError(f"{file.name} defines several strategies. Write {choices}.") from None
    except CannotPlay as error:
        return Player(spec.name or name or file.stem, spec).excluded(error)


def _require_mention(file: Path, name: str) -> None:
    """Catch a misspelled class before the run. The file may also import the class, or make it."""
    text = file.read_text(errors="replace")
    if "import *" not in text and not re.search(rf"\b{re.escape(name)}\b", text):
        hint = suggest(name, CodeReader().outline(file).definitions)
        raise InputError(f'{file.name} has no class "{name}". {hint}')


def enter_installed(
    spec: PlayerSpec, home: Path, strategy: installed.Strategy, intake: Intake
) -> Player:
    if spec.main or spec.adapter:
        raise InputError("main and adapter go with a file or a submission, and this is installed.")
    player = Player(spec.strategy, spec, strategy.distribution.name, strategy.distribution.version)
    return sources.hashed(player, home, sources.of_installed(strategy, home), intake.rivals)


@contextmanager
def _own_bugs_as_not_run() -> Iterator[None]:
    """A bug that odd files cause in Arena must not stop the class, or cost their author marks."""
    try:
        yield
    except (ArenaError, CannotPlay, OSError):
        raise
    except Exception as error:
        raise CannotRunHere(f"Arena fails to read it: {describe_error(error)}") from None


def _private_copy(spec: PlayerSpec, home: Path, hand_in: HandIn) -> tuple[Path, str]:
    """Return the copy and what plays in it. Its name hashes the files, not their zip file."""
    folder = cache.cache_folder(_KIND)
    folder.mkdir(parents=True, exist_ok=True)
    work = tempfile.mkdtemp(prefix="partial-", dir=folder)
    root = Path(work, "files")
    try:
        root.mkdir()
        unpacker = Unpacker(root)
        unpacker.add(hand_in)
        # It is not split up, since any author could then hand in files under a classmate's name.
        if not hand_in.id and (authors := authors_within(root)) > 1:
            raise InvalidSubmission(
                f"it has the submissions of {authors:,} authors. To enter them all, give it a "
                '[[players]] table of its own, with submissions = "its path"'
            )
        file, name = find_entry(root, unpacker, spec, listed_files(spec, home))
        unpacker.make_links()
        code = content_hash(root)
        key = json_hash([hand_in.id or hand_in.author, code])
        # Outside the sandbox, a strategy can write to its copy.
        if (kept := cache.existing(_KIND, key)) and content_hash(kept) != code:
            scratch.remove(str(kept))
        main = f"{file.relative_to(root).as_posix()}:{name}"
        return cache.cached(_KIND, key, lambda target, _: root.rename(target)), main
    finally:
        scratch.remove(work)


def _from_copy(
    player: Player, submission: Submission, home: Path, copy: Path, intake: Intake
) -> Player:
    path, _, name = submission.main.rpartition(":")
    player, file = replace(player, submission=submission), copy / path
    folders = [folder for folder in file.parents if folder.is_relative_to(copy)]
    try:
        if file.name == BOT_FILE:
            return _built(player, home, file.parent, intake)
        if wheel := next(filter(wheels.strategies_in, folders), None):
            folders = [] if player.spec.package else folders[folders.index(wheel) :]
        requirements, notes = requirements_of(file, folders)
        player = replace(player, notes=tuple(notes))
        if wheel:
            offered = wheels.strategies_in(wheel)[0]
            player = _in_package(player, offered)
            requirements += wheels.requirements(offered)
        code = sources.of_copy(file, name, copy, wheel)
        if player.spec.package:  # Its `files` are named from the tournament file's folder.
            code = replace(code, source=replace(code.source, home=str(home)))
        return _with_dependencies(player, home, code, requirements, intake)
    except CannotPlay as error:
        return player.excluded(error)


def _in_package(player: Player, strategy: installed.Strategy) -> Player:
    package, spec = strategy.distribution, player.spec
    if spec.package:
        spec = replace(spec, strategy=spec.strategy or strategy.name)
    name, version = one_line(package.name, 100), one_line(package.version or "", 100)
    return replace(player, spec=spec, package=name, version=version)


def _with_dependencies(
    player: Player, home: Path, code: Code, requirements: Sequence[str], intake: Intake
) -> Player:
    if requirements:
        code = code.with_library(installer.install(requirements, home, player.name, player.package))
    return sources.hashed(player, home, code, intake.rivals)


def _built(player: Player, home: Path, folder: Path, intake: Intake) -> Player:
    recipe = programs.recipe_in(folder, player.spec.protocol)
    if recipe.protocol != OWN_PROTOCOL:  # A store keeps the table, but not the recipe.
        player = replace(player, spec=replace(player.spec, protocol=recipe.protocol))
    with intake.building(player.name, recipe.compiler) if recipe.build else nullcontext():
        code = builds.build(player.name, folder, recipe, intake.limits, intake.sandboxed)
    return sources.hashed(player, home, code, intake.rivals)
