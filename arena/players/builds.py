"""Giving a submitted program a private copy in the cache, and building it there."""

import errno
import re
import secrets
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path

from arena.blame import programs as blame
from arena.blame.installs import machine_errors, not_its_fault
from arena.errors import CannotPlay
from arena.players import build_scripts, private_copy
from arena.players.archives import InvalidSubmission
from arena.players.cache import cached
from arena.players.player import Player, Program
from arena.players.programs import not_installed
from arena.players.snapshot import contents, count_files, json_hash
from arena.referee.conditions import Limits
from arena.sandbox import batch, launches, scratch
from arena.sandbox.batch import BatchLimits
from arena.sandbox.launches import REFUSAL
from arena.text import one_line

MIN_SECONDS, MIN_MEMORY_MB, DISK_MB, TASKS = 20, 2048, 1024, 128
_ERROR_LINE = re.compile(r"(?im)^.*\b(error|undefined reference)\b.*$")
_NO_SHELL = 'No shell reads the build. For a *, write it as in ["sh", "-c", "g++ -o bot *.cpp"].\n'
_SANDBOX = (
    "The sandbox may have refused something. A build has only its own folder and the system's "
    "tools. It cannot use the network.\n"
)


def install(player: Player, limits: Limits, sandboxed: bool, hidden: Container[Path]) -> Player:
    """Return the player ready to run, or excluded. The `hidden` files are left out of its copy."""
    program, source = player.program, player.source
    if not (program and program.folder and source):
        return player
    with machine_errors(player.name):
        try:
            code, folder = _Builder(player.name, program, limits, sandboxed).cached(hidden)
            command = _built_command(program, folder)
        except CannotPlay as error:
            return player.excluded(error)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            return player.excluded(InvalidSubmission("it has a path that is too long"))
    player.snapshot.file_counts[str(folder)] = count_files(folder)
    player.snapshot.watch(contents(folder))
    return replace(
        player,
        source=replace(source, home=str(folder), files=(str(folder), *source.files)),
        program=Program(command, program.runtime),
        code_hash=json_hash([code, player.code_hash]),
    )


def _built_command(program: Program, folder: Path) -> tuple[str, ...]:
    """Return its command, which must start with a runtime or with a file of the built folder."""
    if program.runtime:
        return program.command
    first, *arguments = program.command
    if (folder / first).is_file():
        return (first if "/" in first else f"./{first}", *arguments)
    if "/" not in first:
        raise not_installed(first)
    made = " after its build" * bool(program.build)
    raise InvalidSubmission(f"its command runs {first}, which is not there{made}")


class _Builder:
    def __init__(self, name: str, program: Program, limits: Limits, sandboxed: bool) -> None:
        self._name = name
        self._program = program
        self._sandboxed = sandboxed
        self._limits = BatchLimits(
            seconds=max(4 * limits.startup_seconds, MIN_SECONDS),
            memory_mb=max(limits.memory_mb, MIN_MEMORY_MB),
            disk_mb=DISK_MB,
            tasks=TASKS,
        )

    def cached(self, hidden: Container[Path]) -> tuple[str, Path]:
        """Return the hash of the submission's files, and the folder in which they are built."""
        root, compiler = self._program.folder, self._program.compiler
        assert root
        listing = private_copy.list_submission(root, hidden)
        files = private_copy.content_hash(root, listing)
        links = private_copy.inner_links(root, listing)
        code = json_hash([files, links]) if links else files

        def copy_to(target: Path) -> None:
            private_copy.copy(root, listing, target)
            if private_copy.content_hash(target, private_copy.make_runnable(target)) != files:
                raise not_its_fault(self._name, "its files changed while they were copied")
            for link, destination in links.items():
                (target / link).unlink(missing_ok=True)
                (target / link).symlink_to(destination)

        def fill(target: Path, work: Path) -> None:
            place = work.with_name(f"{key}.{secrets.token_hex(4)}")
            try:
                copy_to(place)
                if self._program.build:
                    self._build(place, copy_to)
                    private_copy.keep_links_inside(place)
                    private_copy.make_runnable(place)
                place.rename(target)
            except BaseException:
                scratch.remove(str(place))  # A build may leave what `rmtree` cannot remove.
                raise
            if self._program.build:  # What it built may know this path, as of its own libraries.
                place.symlink_to(key)

        # Outside the sandbox, a build may have read anything, and a program may change its copy.
        parts: list[object] = [code, self._sandboxed]
        for tool in (compiler, *compiler.helpers) if compiler else ():
            status = Path(tool.executable).stat()
            parts += tool.executable, status.st_size, status.st_mtime
        key = json_hash(parts)
        return code, cached("programs", key, fill)

    def _build(self, folder: Path, copy_to: Callable[[Path], None]) -> None:
        command, compiler, limits = self._program.build, self._program.compiler, self._limits
        scripts = build_scripts.text_of(command, folder)
        launch = launches.for_build(command, compiler, str(folder), limits, self._sandboxed)
        outcome = batch.run(launch, limits)
        if outcome.failure:
            blame.confirm_build_failure(
                self._name, outcome, launch, limits, compiler, scripts, copy_to
            )
            first_error = _ERROR_LINE.search(outcome.output.replace(f"{folder}/", ""))
            cause = f": {one_line(first_error[0])}" if first_error else ""
            output = self._hint(outcome.output) + outcome.output
            raise InvalidSubmission(f"its build {outcome.failure}{cause}", output)

    def _hint(self, output: str) -> str:
        if any("*" in word and word in output for word in self._program.build):
            return _NO_SHELL
        return _SANDBOX if self._sandboxed and REFUSAL.search(output) else ""
